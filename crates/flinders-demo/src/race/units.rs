//! The demo's integers: metres, seconds and factors, each with 16 fraction bits. y is up.
//!
//! Floats carry them to the library and back, by exactly rounded operations only.

use flinders_math::{ONE, UNIT_BITS, Vector, shift_round};

pub(super) const UNIT: i64 = 1 << 16;
pub(super) const UP: Vector = Vector::new(0, ONE, 0);

pub(super) const fn fixed(value: f64) -> i64 {
    (value * UNIT as f64).round() as i64
}

pub(super) fn float(value: i64) -> f64 {
    value as f64 / UNIT as f64
}

pub(super) fn mul(a: i64, b: i64) -> i64 {
    shift_round(a * b, 16)
}

/// `divisor` must be positive.
pub(super) fn div(value: i64, divisor: i64) -> i64 {
    flinders_math::div_round(value * UNIT, divisor)
}

pub(super) fn sqrt(value: i64) -> i64 {
    flinders_math::isqrt((value.max(0) * UNIT) as u64) as i64
}

pub(super) fn times(vector: Vector, factor: i64) -> Vector {
    (vector * factor).shift_round(16)
}

pub(super) fn point_in(point: [f64; 3]) -> Vector {
    point.map(fixed).into()
}

pub(super) fn point_out(point: Vector) -> [f64; 3] {
    point.to_array().map(float)
}

pub(super) fn point_f32(point: Vector) -> [f32; 3] {
    point_out(point).map(|value| value as f32)
}

pub(super) fn unit_in(direction: [f32; 3]) -> Vector {
    direction.map(|value| (f64::from(value) * ONE as f64) as i64).into()
}

pub(super) fn unit_out(unit: Vector) -> [f32; 3] {
    unit.to_array().map(|value| value as f32 / ONE as f32)
}

/// The cross product of two unit vectors.
pub(super) fn cross(a: Vector, b: Vector) -> Vector {
    a.cross(b).shift_round(UNIT_BITS)
}

pub(super) fn flat(vector: Vector) -> Vector {
    Vector { y: 0, ..vector }
}

/// To the right of a level heading.
pub(super) fn right_of(heading: Vector) -> Vector {
    Vector::new(-heading.z, 0, heading.x)
}

pub(super) fn raised(point: Vector, height: i64) -> Vector {
    Vector { y: point.y + height, ..point }
}

/// A unit vector moved a share of the way to another.
pub(super) fn ease(from: Vector, to: Vector, share: i64) -> Vector {
    (from + times(to - from, share)).try_normalize().unwrap_or(to)
}
