use core::{fmt, ops::RangeInclusive};

use flinders_math::{Stream, digest};

use crate::definition::field::Numbers;
use crate::error::{Error, in_range};

/// Fraction bits of a number in a definition.
pub(crate) const FIXED_BITS: u32 = 24;
/// 1.0 in a definition.
pub(crate) const FIXED_ONE: i64 = 1 << FIXED_BITS;
const NOT_A_NUMBER: i64 = i64::MIN;

/// A number, or a range from which each flight picks its own. Made from `2.0` or `1.0..=3.0`.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Span {
    pub(crate) least: i64,
    pub(crate) greatest: i64,
}

/// Along x, y and z. Its setter takes numbers or ranges.
pub(crate) type Spans = [Span; 3];

digest!(Span { least, greatest });

pub(crate) fn to_fixed(value: impl Into<f64>) -> i64 {
    let value = value.into();
    if value.is_nan() { NOT_A_NUMBER } else { (libm::round(value * FIXED_ONE as f64) as i64).max(NOT_A_NUMBER + 1) }
}

pub(crate) fn from_fixed(value: i64) -> f64 {
    if value == NOT_A_NUMBER { f64::NAN } else { value as f64 / FIXED_ONE as f64 }
}

/// The product of a number and a fixed-point factor, to the nearest and alike on both sides of 0.
pub(crate) fn times_fixed(value: i64, factor: i64) -> i64 {
    let product = i128::from(value) * i128::from(factor);
    ((product + (1 << (FIXED_BITS - 1)) + (product >> 127)) >> FIXED_BITS) as i64
}

impl Span {
    /// The range between two numbers, in either order.
    pub fn new(one: f32, other: f32) -> Self {
        let (one, other) = (to_fixed(one), to_fixed(other));
        Self { least: one.min(other), greatest: one.max(other) }
    }

    /// The low end.
    pub fn least(self) -> f32 {
        from_fixed(self.least) as f32
    }

    /// The high end.
    pub fn greatest(self) -> f32 {
        from_fixed(self.greatest) as f32
    }

    /// The next value from a stream, in fixed point.
    #[inline]
    pub(crate) fn next(self, stream: &mut Stream) -> i64 {
        stream.between(self.least, self.greatest)
    }

    /// The value that a stream gives for one purpose, the same each time that it is asked.
    #[inline]
    pub(crate) fn pick(self, stream: Stream, purpose: Purpose) -> i64 {
        if self.least == self.greatest { self.least } else { self.next(&mut purpose.branch(stream)) }
    }
}

/// What a random number is for. Traits that never change are drawn again when they are needed,
/// each from its own branch, and so take no room in the state.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Life = 1,
    Size,
    Growth,
    Aspect,
    Radius,
    Bounce,
    Friction,
    Look,
    Colour,
    Brightness,
    Fade,
    Streak,
    Damage,
    Count,
    Rate,
    Start,
    Duration,
    Every,
    Shape,
    Outward,
    Spin,
    Roll,
    Orbit,
    Radial,
    Lightness,
    Reach,
    Light,
    Spacing,
    Prewarm,
    Carried,
    Decal,
    Ribbon,
    Force,
}

impl Purpose {
    #[inline]
    pub(crate) fn branch(self, stream: Stream) -> Stream {
        stream.branch(self as u64 | 1 << 63)
    }

    /// An index below `count`, which must not be 0.
    pub(crate) fn choose(self, stream: Stream, count: usize) -> usize {
        if count == 1 { 0 } else { self.branch(stream).between(0, count as i64 - 1) as usize }
    }
}

impl Numbers for Span {
    fn check(&self, name: &'static str, range: &RangeInclusive<f64>) -> Result<(), Error> {
        let [least, greatest] = [self.least, self.greatest].map(from_fixed);
        // Fixed point cannot hold a limit such as 0.001, so its nearest stands for it.
        let lowest = if self.least == to_fixed(*range.start()) { least } else { *range.start() };
        in_range(name, least, lowest, *range.end())?;
        in_range(name, greatest, lowest, *range.end())?;
        // Only a damaged file has them out of order.
        in_range(name, greatest, least, *range.end()).map(drop)
    }
}

impl From<f32> for Span {
    fn from(value: f32) -> Self {
        Self::new(value, value)
    }
}

impl From<RangeInclusive<f32>> for Span {
    fn from(range: RangeInclusive<f32>) -> Self {
        Self::new(*range.start(), *range.end())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}..={}", self.least(), self.greatest())
    }
}
