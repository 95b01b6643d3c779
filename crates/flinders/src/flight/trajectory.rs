//! Free flight under gravity and drag, by its formula.
//!
//! A step moves by `velocity + gravity / 2`, adds the gravity, and takes away a share of the velocity.
//! With drag, a flight is given the velocity and gravity for which that lands on the formula's curve
//! at every step, at any step rate. They are then not the true ones, which [`Trajectory::of`] gives.

use flinders_math::Vector;

use super::Motion;
use super::motion::limit_speed;
use crate::space::to_floats;

/// Going back through more drag than this would magnify the rounding of a velocity past a millimetre.
const MOST_UNDONE: f64 = 9.0;

/// The share of its velocity that a flight loses in a step.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Drag(pub i32);

impl Drag {
    pub(crate) const NONE: Self = Self(0);
    /// All of it. Every share is exact in an `f32`.
    pub(crate) const WHOLE: i32 = 1 << 24;
}

impl flinders_math::Digest for Drag {
    #[inline]
    fn digest(&self, digester: &mut flinders_math::Digester) {
        self.0.digest(digester);
    }
}

/// In ticks, and in the units of a [`Motion`]'s velocity.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Trajectory {
    pub velocity: [f64; 3],
    /// Along y.
    pub gravity: f64,
    /// The speed falls by a factor of e this many times a tick.
    pub drag: f64,
}

fn nearest(vector: [f64; 3]) -> Vector {
    vector.map(|component| libm::rint(component) as i64).into()
}

impl Trajectory {
    pub(crate) fn new(velocity: Vector, gravity: i32, drag: f64) -> Self {
        Self { velocity: to_floats(limit_speed(velocity)), gravity: gravity.into(), drag }
    }

    pub(crate) fn of(motion: &Motion, drag: Drag) -> Self {
        let mut own = Self { velocity: motion.velocity.map(f64::from), gravity: motion.gravity.into(), drag: 0.0 };
        if drag != Drag::NONE {
            let loss = f64::from(drag.0.min(Drag::WHOLE - 1)) / f64::from(Drag::WHOLE);
            own.drag = -libm::log1p(-loss);
            let (coast, stepped_gravity) = (loss / own.drag, own.gravity);
            own.gravity *= (2.0 - loss) / (2.0 * coast);
            own.velocity[1] += stepped_gravity / 2.0 - own.gravity * (1.0 - coast) / own.drag;
            own.velocity = own.velocity.map(|component| component / coast);
        }
        own
    }

    /// What the velocity and the gravity are multiplied by to give the way gone in a time.
    fn factors(&self, ticks: f64) -> [f64; 2] {
        if self.drag == 0.0 {
            return [ticks, ticks * ticks / 2.0];
        }
        let coast = -libm::expm1(-self.drag * ticks) / self.drag;
        [coast, (ticks - coast) / self.drag]
    }

    /// The way that it goes in a time, in units of position, and how it flies on. The time may be below 0.
    pub(crate) fn after(&self, ticks: f64) -> (Vector, Self) {
        let [coast, fall] = self.factors(ticks.max(-MOST_UNDONE / self.drag));
        let mut way = self.velocity.map(|component| component * coast);
        let mut velocity = self.velocity.map(|component| component * (1.0 - self.drag * coast));
        way[1] += self.gravity * fall;
        velocity[1] += self.gravity * coast;
        (nearest(way.map(|fine| fine / 256.0)), Self { velocity, ..*self })
    }

    pub(crate) fn velocity(&self) -> Vector {
        limit_speed(nearest(self.velocity))
    }

    /// What to step so as to follow it from a point.
    pub(crate) fn start_at(&self, position: Vector) -> (Motion, Drag) {
        let [coast, fall] = self.factors(1.0);
        let loss = self.drag * coast;
        let half_gravity = libm::rint(self.gravity * coast / (2.0 - loss));
        let mut velocity = self.velocity.map(|component| component * coast);
        velocity[1] += self.gravity * fall - half_gravity;
        let drag = Drag(libm::rint(loss * f64::from(Drag::WHOLE)) as i32);
        (Motion::new(position, nearest(velocity), 2 * half_gravity as i32), drag)
    }
}
