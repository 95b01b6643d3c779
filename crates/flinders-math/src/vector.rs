use core::ops::{Add, AddAssign, Index, Mul, Neg, Sub, SubAssign};

use crate::{UNIT_BITS, div_round, isqrt, saturate, shift_round};

/// Three wide integers, for working. State is stored narrower, as `[i32; 3]`.
///
/// A *unit* vector has length [`ONE`](crate::ONE). Products must fit an `i64`: a unit vector
/// times any `[i32; 3]` does.
///
/// ```
/// use flinders_math::{ONE, Vector};
///
/// let way = Vector::new(300, 0, -400);
/// assert_eq!(way.length(), 500);
/// assert_eq!(way.scale(ONE / 4), Vector::new(75, 0, -100));
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Vector {
    /// The first component.
    pub x: i64,
    /// The second component.
    pub y: i64,
    /// The third component.
    pub z: i64,
}

impl Vector {
    /// All zeroes.
    pub const ZERO: Self = Self::splat(0);

    /// A vector of these components.
    #[inline(always)]
    pub const fn new(x: i64, y: i64, z: i64) -> Self {
        Self { x, y, z }
    }

    /// A vector with every component `value`.
    #[inline(always)]
    pub const fn splat(value: i64) -> Self {
        Self::new(value, value, value)
    }

    /// Applies `change` to each component.
    #[inline(always)]
    pub fn map(self, change: impl Fn(i64) -> i64) -> Self {
        Self::new(change(self.x), change(self.y), change(self.z))
    }

    /// Combines two vectors component by component.
    #[inline(always)]
    pub fn zip(self, other: Self, combine: impl Fn(i64, i64) -> i64) -> Self {
        Self::new(combine(self.x, other.x), combine(self.y, other.y), combine(self.z, other.z))
    }

    /// The dot product, with no shift.
    #[inline(always)]
    pub const fn dot(self, other: Self) -> i64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The length of `self` along a unit vector.
    #[inline(always)]
    pub const fn along(self, unit: Self) -> i64 {
        shift_round(self.dot(unit), UNIT_BITS)
    }

    /// The cross product, with no shift.
    #[inline(always)]
    pub const fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// Divides by `2^bits` as [`shift_round`] does.
    #[inline(always)]
    pub fn shift_round(self, bits: u32) -> Self {
        self.map(|value| shift_round(value, bits))
    }

    /// Divides by a positive number as [`div_round`] does.
    #[inline]
    pub fn div_round(self, divisor: i64) -> Self {
        self.map(|value| div_round(value, divisor))
    }

    /// Multiplies by a fraction of [`ONE`](crate::ONE); or gives a unit vector the length `factor`.
    #[inline(always)]
    pub fn scale(self, factor: i64) -> Self {
        (self * factor).shift_round(UNIT_BITS)
    }

    /// The size of the largest component.
    #[inline(always)]
    pub fn max_abs(self) -> i64 {
        self.x.abs().max(self.y.abs()).max(self.z.abs())
    }

    /// The length, rounded down. Above 2^31 it keeps 30 significant bits.
    #[inline]
    pub fn length(self) -> i64 {
        let excess = (self.max_abs() >> 31).checked_ilog2().map_or(0, |log| log + 1);
        let square = |value: i64| (value.unsigned_abs() >> excess).pow(2);
        (isqrt(square(self.x) + square(self.y) + square(self.z)) as i64) << excess
    }

    /// The unit vector in this direction, or `None` for zero. Any size of input will do.
    #[inline]
    pub fn try_normalize(self) -> Option<Self> {
        let log = self.max_abs().checked_ilog2()?;
        let shorten = |value: i64| (value.abs() >> (log - UNIT_BITS)) * value.signum();
        let sized = if log > UNIT_BITS { self.map(shorten) } else { self * (1 << (UNIT_BITS - log)) };
        let length = sized.length();
        Some(sized.map(|value| div_round(value << UNIT_BITS, length)))
    }

    /// The components as stored, each [`saturate`]d.
    #[inline(always)]
    pub fn narrow(self) -> [i32; 3] {
        [saturate(self.x), saturate(self.y), saturate(self.z)]
    }

    /// The components in order.
    #[inline(always)]
    pub const fn to_array(self) -> [i64; 3] {
        [self.x, self.y, self.z]
    }
}

impl<T: Into<i64>> From<[T; 3]> for Vector {
    #[inline(always)]
    fn from([x, y, z]: [T; 3]) -> Self {
        Self::new(x.into(), y.into(), z.into())
    }
}

impl Index<usize> for Vector {
    type Output = i64;

    #[inline(always)]
    fn index(&self, axis: usize) -> &i64 {
        [&self.x, &self.y, &self.z][axis]
    }
}

impl Add for Vector {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }
}

impl Sub for Vector {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a - b)
    }
}

impl Neg for Vector {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.map(|value| -value)
    }
}

impl Mul<i64> for Vector {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: i64) -> Self {
        self.map(|value| value * factor)
    }
}

impl AddAssign for Vector {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl SubAssign for Vector {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ONE;

    #[test]
    fn vectors_of_any_size_normalise() {
        for size in [1, 1000, 1 << 31, 1 << 58] {
            let vector = Vector::new(2, -3, 6) * size;
            assert_eq!(vector.length(), 7 * size);
            let error = vector.try_normalize().unwrap() - (Vector::new(2, -3, 6) * ONE).div_round(7);
            assert!(error.max_abs() <= 1, "{size}: {error:?}");
        }
        assert_eq!(Vector::ZERO.try_normalize(), None);
    }
}
