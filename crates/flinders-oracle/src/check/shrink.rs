//! Making a failing case simpler while it still fails.

use super::generate::Case;
use super::plan::Limits;
use crate::{Error, Scalar, Value};

/// Says whether a case still fails, or `None` once there is no time for more.
pub(crate) type Test<'a> = dyn FnMut(&Case) -> Result<Option<bool>, Error> + 'a;

impl Limits {
    fn simplest(self) -> i128 {
        self.clamp(0)
    }

    const fn fraction_bits(self) -> u32 {
        if matches!(self.kind, Scalar::F32) { 23 } else { 52 }
    }

    fn one(self) -> i128 {
        Value::from_f64(self.kind, 1.0).rank()
    }

    /// Lower is simpler: an integer near zero, or a float with few digits near one.
    fn complexity(self, rank: i128) -> (u32, u128, bool) {
        if !self.kind.is_float() || rank == self.simplest() {
            return (0, rank.abs_diff(self.simplest()), rank < 0);
        }
        let magnitude = rank.max(!rank);
        let digits = self.fraction_bits().saturating_sub(magnitude.trailing_zeros());
        (1 + digits, magnitude.abs_diff(self.one()), rank < 0)
    }

    /// Simpler values to try, simplest first.
    fn candidates(self, rank: i128) -> Vec<i128> {
        let mut candidates = vec![self.simplest()];
        if self.kind.is_float() {
            let (magnitude, bits) = (rank.max(!rank), self.fraction_bits());
            let power = (magnitude >> bits) - (self.one() >> bits);
            let shorter =
                (1..=bits).flat_map(|place| [magnitude >> place << place, ((magnitude >> place) + 1) << place]);
            let nearer = (0..11).map(|place| magnitude - ((power / (1 << place)) << bits));
            let magnitudes = shorter.chain(nearer).chain([self.one(), magnitude]);
            candidates.extend(magnitudes.flat_map(|magnitude| [magnitude, !magnitude]));
        } else {
            let distance = rank - self.simplest();
            let smaller = (0..8 * self.kind.size()).flat_map(|place| {
                [
                    distance / (1 << place),
                    distance - distance / (1 << place),
                    distance.signum() * (distance.abs() & !(1 << place)),
                ]
            });
            candidates.extend((-3..=3).chain([-distance]).chain(smaller).map(|distance| self.simplest() + distance));
        }
        candidates.retain(|&other| self.allow(other) && self.complexity(other) < self.complexity(rank));
        candidates.sort_by_key(|&other| self.complexity(other));
        candidates.dedup();
        candidates
    }
}

struct Shrinker<'a, 'b> {
    case: Case,
    limits: &'a [Limits],
    test: &'a mut Test<'b>,
    exhausted: bool,
}

pub(crate) fn shrink(case: Case, limits: &[Limits], test: &mut Test) -> Result<Case, Error> {
    let mut shrinker = Shrinker { case, limits, test, exhausted: false };
    loop {
        let before = shrinker.case.ranks.clone();
        shrinker.clear(0, limits.len())?;
        for index in 0..limits.len() {
            while shrinker.simplify(index)? {}
        }
        if shrinker.exhausted || shrinker.case.ranks == before {
            return Ok(shrinker.case);
        }
    }
}

impl Shrinker<'_, '_> {
    /// Keeps a change if the case still fails.
    fn attempt(&mut self, changes: impl IntoIterator<Item = (usize, i128)>) -> Result<bool, Error> {
        if self.exhausted {
            return Ok(false);
        }
        let mut changed = self.case.clone();
        changes.into_iter().for_each(|(index, rank)| changed.ranks[index] = rank);
        let verdict = (self.test)(&changed)?;
        self.exhausted = verdict.is_none();
        if verdict == Some(true) {
            self.case = changed;
        }
        Ok(verdict == Some(true))
    }

    /// Sets whole stretches to their simplest, halving those that matter.
    fn clear(&mut self, start: usize, end: usize) -> Result<(), Error> {
        let limits = self.limits;
        let done = (start..end).all(|index| self.case.ranks[index] == limits[index].simplest());
        if done || self.attempt((start..end).map(|index| (index, limits[index].simplest())))? || end - start == 1 {
            return Ok(());
        }
        self.clear(start, start.midpoint(end))?;
        self.clear(start.midpoint(end), end)
    }

    /// Tries one leaf alone, and together with those that equal it.
    fn simplify(&mut self, index: usize) -> Result<bool, Error> {
        let (limits, rank) = (self.limits[index], self.case.ranks[index]);
        if self.exhausted || rank == limits.simplest() {
            return Ok(false);
        }
        let twins: Vec<_> = (0..self.limits.len())
            .filter(|&other| (self.case.ranks[other], self.limits[other]) == (rank, limits))
            .collect();
        for candidate in limits.candidates(rank) {
            if self.attempt([(index, candidate)])?
                || twins.len() > 1 && self.attempt(twins.iter().map(|&twin| (twin, candidate)))?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
