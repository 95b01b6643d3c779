//! What the code that [`definition!`] writes needs of a field.

use alloc::sync::Arc;
use core::ops::RangeInclusive;

use flinders_math::{Digest, Digester};

use crate::error::{Error, in_range};

/// The name of a sound, for the host to play.
pub(crate) type Cue = Arc<str>;

/// Which fields' setters were called, for the defaults that depend on other fields. A value alone
/// cannot say, since it may have been set to the usual default.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Given(u128);

impl Given {
    pub(crate) const NONE: Self = Self(0);
    /// For a definition whose defaults have been settled.
    pub(crate) const ALL: Self = Self(u128::MAX);

    pub(crate) fn add(&mut self, bit: u8) {
        self.0 |= 1 << bit;
    }

    pub(crate) fn has(self, bit: u8) -> bool {
        self.0 >> bit & 1 != 0
    }
}

/// Definitions are compared by their values.
impl PartialEq for Given {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

pub(crate) fn differ<T: Digest>(one: &T, other: &T) -> bool {
    Digester::of(one) != Digester::of(other)
}

/// A field that may have a range.
pub(crate) trait Numbers {
    /// Refuses any number in it that is outside the range.
    fn check(&self, name: &'static str, range: &RangeInclusive<f64>) -> Result<(), Error>;
}

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Numbers for $type {
            fn check(&self, name: &'static str, range: &RangeInclusive<f64>) -> Result<(), Error> {
                in_range(name, *self, *range.start(), *range.end()).map(drop)
            }
        }
    )*};
}

numbers!(f32, u16, u32, i32);

impl<T: Numbers> Numbers for Option<T> {
    fn check(&self, name: &'static str, range: &RangeInclusive<f64>) -> Result<(), Error> {
        self.iter().try_for_each(|value| value.check(name, range))
    }
}

impl<T: Numbers, const N: usize> Numbers for [T; N] {
    fn check(&self, name: &'static str, range: &RangeInclusive<f64>) -> Result<(), Error> {
        self.iter().try_for_each(|value| value.check(name, range))
    }
}
