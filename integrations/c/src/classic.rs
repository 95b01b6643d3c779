//! One flight from a raw flag word.

use flinders::ClassicLaunch;

use crate::boundary::{Out, definition, initialise};
use crate::effect::FlnEffect;
use crate::handle::Handle;
use crate::status::{FLN_ERROR_INVALID, FlnStatus, Outcome, fail, guard};
use crate::world::{FlnFlightId, FlnWorld};

/// A launch under classic rules, in the game's own numbers. docs/reference/classic.md describes them.
#[repr(C)]
pub struct FlnClassicLaunchDef {
    size: u32,
    flags: u32,
    position: [i32; 3],
    /// In 4096ths. Default: up.
    direction: [i32; 3],
    speed: i32,
    half_size: [i32; 2],
    radius: i32,
    growth: i32,
    delay_ms: i32,
    life_ms: i32,
    bounce: i32,
    spin: i32,
    spin_axis: [i32; 3],
    /// Default: 0xc0800000.
    face_word: u32,
    damage: u32,
    /// Default: 255.
    colour: [u8; 3],
    /// An effect whose first classic layer has the sprite, the sequence or the model that the flags' kind needs.
    art: FlnEffect,
    /// Default: none.
    on_hit: FlnEffect,
    /// Default: none.
    on_end: FlnEffect,
    tag: u64,
}

impl Default for FlnClassicLaunchDef {
    fn default() -> Self {
        let def = ClassicLaunch::default();
        Self {
            size: own_size!(),
            flags: def.flags,
            position: def.position,
            direction: def.direction,
            speed: def.speed,
            half_size: def.half_size,
            radius: def.radius,
            growth: def.growth,
            delay_ms: def.delay_ms,
            life_ms: def.life_ms,
            bounce: def.bounce,
            spin: def.spin,
            spin_axis: def.spin_axis,
            face_word: def.face_word,
            damage: def.damage,
            colour: def.colour,
            art: FlnEffect::new(0),
            on_hit: FlnEffect::new(0),
            on_end: FlnEffect::new(0),
            tag: def.tag,
        }
    }
}

impl FlnClassicLaunchDef {
    fn resolve(&self) -> Outcome<ClassicLaunch> {
        let mut def = ClassicLaunch::default();
        if let Some(art) = self.art.get_any()? {
            let layer = art
                .def()
                .classic_layers
                .first()
                .ok_or_else(|| fail(FLN_ERROR_INVALID, "`art` has no classic layer"))?;
            def = layer.launch.clone();
            def.sprite = def.sprite.or_else(|| layer.sprites.first().cloned());
        }
        (def.flags, def.position, def.direction, def.speed) = (self.flags, self.position, self.direction, self.speed);
        (def.half_size, def.radius, def.growth, def.bounce) = (self.half_size, self.radius, self.growth, self.bounce);
        (def.delay_ms, def.life_ms, def.spin, def.spin_axis) = (self.delay_ms, self.life_ms, self.spin, self.spin_axis);
        (def.face_word, def.damage, def.colour, def.tag) = (self.face_word, self.damage, self.colour, self.tag);
        (def.on_hit, def.on_end) = (self.on_hit.get_any()?, self.on_end.get_any()?);
        Ok(def)
    }
}

/// See `fln_classic_launch_def()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_classic_launch_def_init(def: *mut FlnClassicLaunchDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// Launches one flight. The world must have classic rules, and a free record.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_launch_classic(
    world: FlnWorld,
    def: *const FlnClassicLaunchDef,
    flight: *mut FlnFlightId,
) -> FlnStatus {
    guard(|| unsafe {
        let def = definition(def, "def")?.resolve()?;
        Out::new(flight, "flight")?.put(world.run(|world| world.launch_classic(&def))?.to_bits())
    })
}
