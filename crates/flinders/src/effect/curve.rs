use alloc::vec::Vec;
use core::ops::RangeInclusive;

use flinders_math::{Digest, Digester};

use crate::definition::field::Numbers;
use crate::error::{Error, at_most, in_range};

/// Far more than a hand writes, and few enough to search for every flight that is drawn.
const MOST_KEYS: usize = 256;

/// `N` factors that change over a flight's life, in straight lines between keys.
/// With no keys, the default, every factor is 1.
///
/// ```
/// use flinders::Curve;
///
/// let swell_and_shrink = Curve::new([(0.0, [0.0]), (0.5, [2.0]), (1.0, [0.0])]);
/// assert_eq!(swell_and_shrink.at(0.25), [1.0]);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Curve<const N: usize> {
    keys: Vec<(f32, [f32; N])>,
}

impl<const N: usize> Curve<N> {
    /// A curve through keys of (fraction of life, factors), in order.
    pub fn new(keys: impl IntoIterator<Item = (f32, [f32; N])>) -> Self {
        Self { keys: keys.into_iter().collect() }
    }

    /// The keys.
    pub fn keys(&self) -> &[(f32, [f32; N])] {
        &self.keys
    }

    /// The factors at a fraction of life.
    pub fn at(&self, fraction: f32) -> [f32; N] {
        let after = self.keys.partition_point(|(time, _)| *time <= fraction);
        match (after.checked_sub(1).map(|before| self.keys[before]), self.keys.get(after)) {
            (Some((start, from)), Some((end, to))) => core::array::from_fn(|index| {
                from[index] + (to[index] - from[index]) * (fraction - start) / (end - start)
            }),
            (Some((_, only)), None) | (None, Some(&(_, only))) => only,
            (None, None) => [1.0; N],
        }
    }
}

impl Curve<1> {
    /// The area under it, from the start of life to a fraction of life.
    pub(crate) fn area_to(&self, fraction: f32) -> f32 {
        let times = self.keys.iter().map(|key| key.0).take_while(|&time| time < fraction).chain([fraction]);
        let add = |(from, area): (f32, f32), to: f32| (to, area + (to - from) * self.at((from + to) / 2.0)[0]);
        times.fold((0.0, 0.0), add).1
    }
}

impl<const N: usize> Numbers for Curve<N> {
    fn check(&self, name: &'static str, range: &RangeInclusive<f64>) -> Result<(), Error> {
        at_most("keys of a curve", self.keys.len(), MOST_KEYS)?;
        let mut earliest = 0.0;
        for (time, factors) in &self.keys {
            earliest = in_range("the time of a curve's key", *time, earliest, 1.0)?;
            factors.check(name, range)?;
        }
        Ok(())
    }
}

impl<const N: usize> Digest for Curve<N> {
    fn digest(&self, digester: &mut Digester) {
        digester.word(self.keys.len() as u64);
        self.keys.iter().for_each(|(time, factors)| (time.to_bits(), factors.map(f32::to_bits)).digest(digester));
    }
}
