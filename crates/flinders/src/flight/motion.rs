use flinders_math::{Vector, digest};

use super::Drag;
use crate::collide::rough_length;
use crate::rules::Rounding;
use crate::space::{EXTENT, GREATEST_VELOCITY};

/// A flight that is put farther out than this ends in its next step all the same.
const FARTHEST: i64 = EXTENT + EXTENT / 2;
/// Falling stops getting faster here, before a velocity could overflow.
pub(super) const TERMINAL_VELOCITY: i32 = 1 << 30;

/// Below this velocity, a unit of position a step, drag always takes something, so that it can stop a flight.
pub(super) const CRAWL: i32 = 256;

/// A velocity that is too great for a launch is slowed, and keeps its direction.
#[inline(always)]
pub(crate) fn limit_speed(velocity: Vector) -> Vector {
    #[cold]
    fn slowed(velocity: Vector) -> Vector {
        let greatest = i128::from(velocity.max_abs());
        velocity.map(|component| (i128::from(component) * i128::from(GREATEST_VELOCITY) / greatest) as i64)
    }
    if velocity.max_abs() > GREATEST_VELOCITY { slowed(velocity) } else { velocity }
}

/// Where a flight is going. This is the integrator; the vector code must agree with it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Motion {
    pub position: [i32; 3],
    /// Position units a tick, with the rules' fraction bits.
    pub velocity: [i32; 3],
    /// The fraction left over from the last step: a byte for each axis, x lowest.
    pub carry: i32,
    /// Added to the velocity's y each tick. Even under modern rules, so that half of it is exact.
    pub gravity: i32,
}

digest!(Motion { position, velocity, carry, gravity });

impl Motion {
    /// A motion under modern rules.
    #[inline(always)]
    pub(crate) fn new(position: Vector, velocity: Vector, gravity: i32) -> Self {
        let velocity = limit_speed(velocity).to_array().map(|component| component as i32);
        // Starting just either side of a half makes a mirrored throw round the mirrored way.
        let half = |axis: usize, pull: i32| {
            let heading = if velocity[axis] == 0 { pull } else { velocity[axis] };
            (128 - i32::from(heading < 0)) << (8 * axis)
        };
        Self {
            position: position.to_array().map(|coordinate| coordinate.clamp(-FARTHEST, FARTHEST) as i32),
            velocity,
            carry: half(0, 0) | half(1, gravity) | half(2, 0),
            gravity,
        }
    }

    /// Moves on by some ticks. Overflow wraps, as on the console.
    #[inline(always)]
    pub(crate) fn advance(&mut self, ticks: i32, rounding: Rounding) {
        let fall = [0, self.gravity.wrapping_mul(ticks).wrapping_mul(ticks) >> 1, 0];
        let mut carry = 0;
        for (axis, fall) in fall.into_iter().enumerate() {
            let fine =
                self.velocity[axis].wrapping_mul(ticks).wrapping_add(fall).wrapping_add(self.carry >> (8 * axis) & 255);
            self.position[axis] = self.position[axis].wrapping_add(fine >> rounding.fraction_bits);
            carry |= (fine & 255) << (8 * axis);
        }
        self.velocity[1] = self.velocity[1].wrapping_add(self.gravity.wrapping_mul(ticks));
        if rounding.carries {
            self.carry = carry;
            self.velocity[1] = self.velocity[1].clamp(-TERMINAL_VELOCITY, TERMINAL_VELOCITY);
        }
    }

    /// Takes away a share of the velocity.
    pub(crate) fn drag(&mut self, Drag(share): Drag) {
        let lost = |speed: i32| {
            let nearest = (speed as f32 * (share as f32 / Drag::WHOLE as f32) + 0.5) as i32;
            nearest.max(if speed < CRAWL { share.min(1) } else { 0 }).min(speed)
        };
        self.velocity = self.velocity.map(|speed| speed - speed.signum() * lost(speed.abs()));
    }

    /// At most the sum of the [`rough_length`]s of its next moves, in free flight under modern rules.
    #[inline(always)]
    pub(super) fn arc_length(&self, ticks: i64) -> i64 {
        let ([x, y, z], gravity) = (self.velocity.map(i64::from), i64::from(self.gravity));
        if y.abs() + gravity.abs() * ticks >= TERMINAL_VELOCITY.into() {
            return 0;
        }
        let height = |ticks: i64| (y + gravity / 2 * ticks) * ticks;
        let top = if y * gravity < 0 { i64::from(self.velocity[1] / -self.gravity).min(ticks) } else { 0 };
        let up_and_down = height(top).abs() + (height(ticks) - height(top)).abs();
        (rough_length(Vector::new(x * ticks, up_and_down, z * ticks)) >> 8) - 4
    }

    /// Where it was before the last tick under modern rules, if that tick was free flight.
    #[inline(always)]
    pub(crate) fn last_position(&self) -> Vector {
        let fine = Vector::from(self.velocity) - Vector::new(0, (self.gravity >> 1).into(), 0);
        let carry = Vector::from([0, 8, 16].map(|shift| self.carry >> shift & 255));
        Vector::from(self.position) - (fine - carry).map(|value| (value + 255) >> 8)
    }
}
