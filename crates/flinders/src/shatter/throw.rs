use flinders_math::{Quaternion, Stream, Vector, digest};

use super::ShatterDef;
use crate::collide::Mask;
use crate::error::Error;
use crate::flight::{FlightState, Trajectory, Tumble};
use crate::space::{EXTENT, GREATEST_VELOCITY, Space, unit_vector};
use crate::span::{FIXED_ONE, Purpose, to_fixed};
use crate::stored::{UNIT, about_zero};
use crate::time::{Birth, Timebase};
use crate::{Effect, Meets, Span};

/// A [`ShatterDef`] in integers, but for its transform.
#[derive(Clone, Debug)]
pub(crate) struct Throw {
    pub velocity: [i32; 3],
    pub struck: Option<[i32; 3]>,
    pub toward: Option<[i32; 3]>,
    pub speed: Span,
    pub lift: Span,
    pub scatter: Span,
    pub spin: Span,
    pub gravity: Span,
    pub drag: Span,
    pub bounce: Span,
    pub friction: Span,
    /// Whether those two come before a substance's.
    pub sets_bounce: bool,
    pub sets_friction: bool,
    pub life: Span,
    pub meets: Meets,
    pub grit: bool,
    pub collision_layers: u32,
    pub collision_mask: u32,
    pub on_hit: Option<Effect>,
    pub on_hit_speed: i64,
    pub rebreak_speed: Option<i64>,
    pub least_size: i64,
    pub collectable: bool,
    pub classic_speed: i32,
    pub reports_ends: bool,
    pub key: Option<u64>,
    pub tag: u64,
}

digest!(Throw {
    velocity,
    struck,
    toward,
    speed,
    lift,
    scatter,
    spin,
    gravity,
    drag,
    bounce,
    friction,
    sets_bounce,
    sets_friction,
    life,
    meets,
    grit,
    collision_layers,
    collision_mask,
    on_hit,
    on_hit_speed,
    rebreak_speed,
    least_size,
    collectable,
    classic_speed,
    reports_ends,
    key,
    tag,
});

impl Default for Throw {
    fn default() -> Self {
        Self::at_rest(&ShatterDef::default())
    }
}

impl Throw {
    pub(crate) fn new(def: &ShatterDef, space: &Space) -> Result<Self, Error> {
        def.check_ranges()?;
        let velocity = space.velocity(def.velocity)?;
        let struck = def.struck.map(|point| space.point("the point struck", point)).transpose()?;
        let toward = def.toward.map(|toward| unit_vector("toward", toward)).transpose()?;
        Ok(Self { velocity, struck, toward, ..Self::at_rest(def) })
    }

    /// All of a definition that does not depend on the world's units.
    fn at_rest(def: &ShatterDef) -> Self {
        let ShatterDef { speed, lift, scatter, spin, gravity, drag, bounce, friction, life, meets, .. } = *def;
        let ShatterDef { collectable, classic_speed, reports_ends, key, tag, .. } = *def;
        let usual = ShatterDef::default();
        Self {
            velocity: [0; 3],
            struck: None,
            toward: None,
            speed,
            lift,
            scatter,
            spin,
            gravity,
            drag,
            bounce,
            friction,
            sets_bounce: def.was_given("bounce") || bounce != usual.bounce,
            sets_friction: def.was_given("friction") || friction != usual.friction,
            life,
            meets,
            grit: def.grit,
            collision_layers: def.collision_layers,
            collision_mask: def.collision_mask,
            on_hit: def.on_hit.clone(),
            on_hit_speed: to_fixed(def.on_hit_speed),
            rebreak_speed: def.rebreak_speed.map(to_fixed),
            least_size: to_fixed(def.least_size),
            collectable,
            classic_speed,
            reports_ends,
            key,
            tag,
        }
    }

    #[inline(always)]
    pub(crate) fn mask(&self) -> Mask {
        Mask { kinds: self.meets.mask(), layers: self.collision_mask }
    }

    /// What a hit at a stored speed fires.
    pub(crate) fn effect_of_hit(&self, speed: i32, timebase: Timebase) -> Option<&Effect> {
        self.on_hit.as_ref().filter(|_| i64::from(speed) >= timebase.speed(self.on_hit_speed))
    }

    pub(crate) fn piece(
        &self,
        centre: Vector,
        away: Vector,
        stream: Stream,
        timebase: Timebase,
        now: u32,
    ) -> FlightState {
        let mut draws = stream;
        let draws = &mut draws;
        let velocity = Vector::from(self.velocity)
            + timebase.velocity(away, self.speed.next(draws))
            + Vector::new(0, timebase.speed(self.lift.next(draws)), 0)
            + Vector::from([(); 3].map(|()| timebase.speed(self.scatter.next(draws))));
        let spin = draws.direction().scale(timebase.spin(self.spin.next(draws)));
        let gravity = timebase.gravity(self.gravity.next(draws));
        let (motion, drag) = Trajectory::new(velocity, gravity, timebase.drag(self.drag.next(draws))).start_at(centre);
        let alarm = timebase.alarm(Birth::after(now, 0), self.life.pick(stream, Purpose::Life));
        FlightState { motion, tumble: Tumble::new(Quaternion::IDENTITY, spin, now), drag, alarm, head_start: 0 }
    }
}

stored_defaults!(StoredThrow: Throw::default());
stored!(#[serde(default)] Throw as StoredThrow {
    velocity: [i32; 3] = about_zero(GREATEST_VELOCITY),
    struck: Option<[i32; 3]> = about_zero(EXTENT),
    speed: Span, lift: Span, scatter: Span, spin: Span, gravity: Span, drag: Span, bounce: Span, friction: Span,
    toward: Option<[i32; 3]> = about_zero(UNIT), sets_bounce: bool, sets_friction: bool,
    life: Span, meets: Meets, grit: bool, collision_layers: u32, collision_mask: u32,
    on_hit: Option<Effect>, on_hit_speed: i64 = 0..=1000 * FIXED_ONE,
    rebreak_speed: Option<i64> = 0..=1000 * FIXED_ONE, least_size: i64 = FIXED_ONE / 1024..=10_000 * FIXED_ONE, collectable: bool,
    classic_speed: i32 = about_zero(32_767),
    reports_ends: bool, key: Option<u64>, tag: u64,
}, check_throw);

fn check_throw(throw: &Throw, _is_classic: bool) -> Result<(), Error> {
    let Throw { speed, lift, scatter, spin, gravity, drag, bounce, friction, life, .. } = *throw;
    ShatterDef { speed, lift, scatter, spin, gravity, drag, bounce, friction, life, ..ShatterDef::default() }
        .check_ranges()
}
