//! What a sweep is asked about, and the room that it finds.

use flinders_math::Vector;

/// What rounding may add to any distance that a search relies on.
pub(super) const SLACK: i64 = 24;

/// At least a vector's length, and at most a sixth more.
#[inline(always)]
pub(crate) fn rough_length(vector: Vector) -> i64 {
    (vector.x.abs() + vector.y.abs() + vector.z.abs() + vector.max_abs() + 1) >> 1
}

/// One step's move, and the arc on which it would go on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Path {
    pub from: Vector,
    pub to: Vector,
    /// In [`FINE`](Self::FINE) units a step.
    pub velocity: Vector,
    /// Added to the velocity in each step.
    pub pull: Vector,
    /// Whether the room at its end matters.
    pub goes_on: bool,
}

impl Path {
    pub(super) const FINE: f32 = 1.0 / 256.0;

    /// A move whose future does not matter.
    #[inline(always)]
    pub(crate) fn straight(from: Vector, to: Vector) -> Self {
        Self { from, to, velocity: Vector::ZERO, pull: Vector::ZERO, goes_on: true }
    }
}

/// How far the end of a move could go on before it touched anything new.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clearance {
    /// In any direction.
    pub any_way: i64,
    /// Along its arc, within `steps`, while the level keeps still.
    pub ahead: i64,
    pub steps: i64,
}

impl Clearance {
    /// Over a longer arc, the rounding of a turned collider's pull could pass [`SLACK`].
    pub(crate) const MOST_STEPS: i64 = 48;

    #[inline(always)]
    pub(super) fn all_round(distance: i64) -> Self {
        Self { any_way: distance, ahead: distance, steps: Self::MOST_STEPS }
    }

    #[inline(always)]
    pub(super) fn min(self, other: Self) -> Self {
        Self {
            any_way: self.any_way.min(other.any_way),
            ahead: self.ahead.min(other.ahead),
            steps: self.steps.min(other.steps),
        }
    }

    #[inline(always)]
    pub(super) fn less(self, margin: i64) -> Self {
        Self { any_way: self.any_way - margin, ahead: self.ahead - margin, ..self }
    }
}
