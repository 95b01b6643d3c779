//! Flames, sparks and the like.

use std::ffi::c_char;

use flinders::{ColliderId, Effect, EmitDef, FlightId, LaunchId, Tuning};
use flinders_assets::{EffectFile, Source};

use crate::boundary::{Out, definition, initialise, one, text};
use crate::collider::FlnColliderId;
use crate::handle::Handle;
use crate::status::{FlnStatus, guard, warned};
use crate::vector::{FlnTransform, FlnVec3};
use crate::world::{FlnFlightId, FlnLaunchId, FlnWorld};

/// An effect, ready to fire in any world.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FlnEffect {
    id: u64,
}

handle!(FlnEffect, Effect, "effect");

/// Factors, from 0 to 1000, by which a game changes an effect while it runs. It never grows.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FlnTuning {
    /// Multiplies how many flights are thrown from now on.
    rate: f32,
    /// Multiplies the speed of those thrown from now on, and all that the effect's own forces do.
    speed: f32,
    /// Multiplies the size of all its flights, ribbons and lights, and that of new decals.
    size: f32,
    /// Multiplies their sRGB colour and alpha.
    colour: [f32; 4],
}

impl From<FlnTuning> for Tuning {
    fn from(FlnTuning { rate, speed, size, colour }: FlnTuning) -> Self {
        Self::default().rate(rate).speed(speed).size(size).colour(colour)
    }
}

/// The tuning that changes nothing.
#[unsafe(no_mangle)]
pub extern "C" fn fln_tuning() -> FlnTuning {
    let Tuning { rate, speed, size, colour, .. } = Tuning::default();
    FlnTuning { rate, speed, size, colour }
}

/// Where and how to fire an effect.
#[repr(C)]
pub struct FlnEmitDef {
    size: u32,
    /// The emitter's frame, such as a bone's. Its scale is ignored. Default: at zero, unturned.
    transform: FlnTransform,
    /// Where in that frame the effect comes from.
    offset: FlnVec3,
    /// The direction in that frame to throw in. Default: zero, for up.
    toward: FlnVec3,
    /// The velocity that flights may inherit, until the emitter is moved.
    velocity: FlnVec3,
    /// Makes the whole effect larger or smaller. Default: 1.
    scale: f32,
    /// Whether its bursts fire in every step until it is stopped.
    each_step: bool,
    /// Whether each flight's end is an event.
    reports_ends: bool,
    has_key: bool,
    /// If `has_key`, firings of one effect with the same key fly alike.
    key: u64,
    /// Comes back in events.
    tag: u64,
    /// A flight or a piece that it rides on until that ends, in place of the transform. Default: 0, for none.
    rides: FlnFlightId,
    /// Default: `fln_tuning()`.
    tuning: FlnTuning,
    /// If `has_target`, the point at which its beams end.
    target: FlnVec3,
    has_target: bool,
}

impl Default for FlnEmitDef {
    fn default() -> Self {
        let def = EmitDef::default();
        Self {
            size: own_size!(),
            transform: def.transform.into(),
            offset: def.offset.into(),
            toward: FlnVec3::default(),
            velocity: def.velocity.into(),
            scale: def.scale,
            each_step: def.each_step,
            reports_ends: def.reports_ends,
            has_key: false,
            key: 0,
            tag: def.tag,
            rides: 0,
            tuning: fln_tuning(),
            target: FlnVec3::default(),
            has_target: false,
        }
    }
}

impl From<FlnEmitDef> for EmitDef {
    fn from(given: FlnEmitDef) -> Self {
        let mut def = Self::default()
            .transform(given.transform.into())
            .offset(given.offset)
            .velocity(given.velocity)
            .scale(given.scale)
            .each_step(given.each_step)
            .reports_ends(given.reports_ends)
            .tag(given.tag)
            .tuning(given.tuning.into());
        def.rides = (given.rides != 0).then(|| FlightId::from_bits(given.rides));
        def.target = given.has_target.then(|| given.target.into());
        def.toward = Some(given.toward.into()).filter(|toward| *toward != [0.0; 3]);
        def.key = given.has_key.then_some(given.key);
        def
    }
}

/// See `fln_emit_def()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_emit_def_init(def: *mut FlnEmitDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// Makes the preset of this name, such as "flame", or else reads a TOML file and the pictures and models that it names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_effect_load(name_or_path: *const c_char, effect: *mut FlnEffect) -> FlnStatus {
    unsafe { FlnEffect::create(effect, || Ok(effect_of(EffectFile::load(text(name_or_path, "name_or_path")?)?))) }
}

fn effect_of(file: EffectFile) -> Effect {
    warned(file.effect, &file.warnings)
}

/// Reads an effect from TOML in memory, as if that were in the file at `path`, which need not exist.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_effect_parse(
    toml: *const c_char,
    path: *const c_char,
    effect: *mut FlnEffect,
) -> FlnStatus {
    unsafe {
        FlnEffect::create(effect, || {
            let (toml, path) = (text(toml, "toml")?, text(path, "path")?);
            Ok(effect_of(EffectFile::read(&Source::disk().with_file(path, toml.as_bytes()), path)?))
        })
    }
}

/// Lets go of an effect.
#[unsafe(no_mangle)]
pub extern "C" fn fln_effect_destroy(effect: FlnEffect) -> FlnStatus {
    effect.destroy()
}

/// Fires an effect. A full pool is not an error here, but an event.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_emit(
    world: FlnWorld,
    effect: FlnEffect,
    def: *const FlnEmitDef,
    launch: *mut FlnLaunchId,
) -> FlnStatus {
    guard(|| unsafe {
        let (effect, def) = (effect.get()?, definition(def, "def")?.into());
        Out::new(launch, "launch")?.put(world.run(|world| world.emit(&effect, &def))?.to_bits())
    })
}

/// Moves an effect that is still throwing, or has flights in local space, so that it follows a bone or a car.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_move_emitter(
    world: FlnWorld,
    launch: FlnLaunchId,
    transform: *const FlnTransform,
) -> FlnStatus {
    guard(|| {
        let transform = (*unsafe { one(transform, "transform") }?).into();
        world.run(|world| world.move_emitter(LaunchId::from_bits(launch), &transform))
    })
}

/// Changes the rate, speed, size and colour of an effect of which anything is left.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_tune_emitter(
    world: FlnWorld,
    launch: FlnLaunchId,
    tuning: *const FlnTuning,
) -> FlnStatus {
    guard(|| {
        let tuning = (*unsafe { one(tuning, "tuning") }?).into();
        world.run(|world| world.tune_emitter(LaunchId::from_bits(launch), &tuning))
    })
}

/// Moves the point at which an effect's beams end.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_aim_emitter(world: FlnWorld, launch: FlnLaunchId, target: FlnVec3) -> FlnStatus {
    guard(|| world.run(|world| world.aim_emitter(LaunchId::from_bits(launch), target)))
}

/// Has the pieces of a break take along the decals of the collider that stood for the model. Call it between
/// `fln_world_shatter` and `fln_world_remove_collider`.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_pass_decals(world: FlnWorld, collider: FlnColliderId, launch: FlnLaunchId) -> FlnStatus {
    guard(|| world.run(|world| world.pass_decals(ColliderId::from_bits(collider), LaunchId::from_bits(launch))))
}

/// Stops an effect that is still throwing. What it has thrown flies on.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_stop(world: FlnWorld, launch: FlnLaunchId) -> FlnStatus {
    guard(|| world.run(|world| world.stop(LaunchId::from_bits(launch))))
}

/// Whether an effect has more to throw. One that has ended has not.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_is_emitting(world: FlnWorld, launch: FlnLaunchId, emitting: *mut bool) -> FlnStatus {
    guard(|| {
        unsafe { Out::new(emitting, "emitting") }?
            .put(world.run(|world| Ok(world.is_emitting(LaunchId::from_bits(launch))))?)
    })
}

/// Whether an effect can still be moved: it has more to throw, or flights that go by where it is.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_is_following(
    world: FlnWorld,
    launch: FlnLaunchId,
    following: *mut bool,
) -> FlnStatus {
    guard(|| {
        unsafe { Out::new(following, "following") }?
            .put(world.run(|world| Ok(world.is_following(LaunchId::from_bits(launch))))?)
    })
}
