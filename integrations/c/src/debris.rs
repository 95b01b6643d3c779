//! Acting on debris.

use flinders::{Blast, FlightId, LaunchId};

use crate::boundary::{Out, definition, initialise, optional_point};
use crate::status::{FlnStatus, guard};
use crate::vector::{FlnSpan, FlnVec3};
use crate::world::{FlnFlightId, FlnLaunchId, FlnWorld};

/// What throws and spins the debris near a point, asleep or not, and hits structures. Lengths are in metres.
#[repr(C)]
pub struct FlnBlastDef {
    size: u32,
    /// Default: 4.
    radius: FlnSpan,
    /// What it gives to something light at its centre. Below 0 it pulls. Default: 7 to 10.
    speed: FlnSpan,
    /// The share of the radius that is left is raised to this power. Default: 1.
    falloff: FlnSpan,
    /// How far each throw is turned upwards; 1 is by 45 degrees. Default: 0.6.
    lift: FlnSpan,
    /// Degrees a second. Default: 300 to 900.
    spin: FlnSpan,
    /// A piece of eight times these kilograms is thrown half as fast. Default: 10.
    light_mass: FlnSpan,
    /// What it does to a structure at its centre, in kPa. Default: 3,000.
    strength: FlnSpan,
    /// The layers whose pieces it throws, and whose colliders give shelter. Default: all.
    collision_mask: u32,
    /// Whether colliders shelter what is behind them. Default: yes.
    sheltered: bool,
}

impl Default for FlnBlastDef {
    fn default() -> Self {
        let def = Blast::default();
        Self {
            size: own_size!(),
            radius: def.radius.into(),
            speed: def.speed.into(),
            falloff: def.falloff.into(),
            lift: def.lift.into(),
            spin: def.spin.into(),
            light_mass: def.light_mass.into(),
            strength: def.strength.into(),
            collision_mask: def.collision_mask,
            sheltered: def.sheltered,
        }
    }
}

impl From<FlnBlastDef> for Blast {
    fn from(given: FlnBlastDef) -> Self {
        Self::default()
            .radius(given.radius)
            .speed(given.speed)
            .falloff(given.falloff)
            .lift(given.lift)
            .spin(given.spin)
            .light_mass(given.light_mass)
            .strength(given.strength)
            .collision_mask(given.collision_mask)
            .sheltered(given.sheltered)
    }
}

/// See `fln_blast_def()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_blast_def_init(def: *mut FlnBlastDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// Sets off a blast. It shows nothing: an effect does that.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_blast(world: FlnWorld, position: FlnVec3, def: *const FlnBlastDef) -> FlnStatus {
    guard(|| {
        let blast = unsafe { definition(def, "def") }?.into();
        world.run(|world| world.blast(position, &blast))
    })
}

/// Pushes one piece, by kilograms times your units a second. A null `point` stands for its centre.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_apply_impulse(
    world: FlnWorld,
    piece: FlnFlightId,
    impulse: FlnVec3,
    point: *const FlnVec3,
) -> FlnStatus {
    guard(|| {
        let point = unsafe { optional_point(point, "point") }?;
        world.run(|world| world.apply_impulse(FlightId::from_bits(piece), impulse, point))
    })
}

/// Breaks a piece into a few smaller ones, which part from `struck`, or from its middle if that is null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_break_piece(
    world: FlnWorld,
    piece: FlnFlightId,
    struck: *const FlnVec3,
    launch: *mut FlnLaunchId,
) -> FlnStatus {
    guard(|| {
        let (struck, launch) = unsafe { (optional_point(struck, "struck")?, Out::new(launch, "launch")?) };
        launch.put(world.run(|world| world.break_piece(FlightId::from_bits(piece), struck))?.to_bits())
    })
}

/// Has a launch shrink away over some seconds.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_fade(world: FlnWorld, launch: FlnLaunchId, seconds: f32) -> FlnStatus {
    guard(|| world.run(|world| world.fade(LaunchId::from_bits(launch), seconds)))
}
