//! The simplest input that goes each way of each branch.
//!
//! Only the original can answer a new input, so a recording is shrunk as it is made. A port's fault lies
//! on some path, and a live check would shrink its input to that path's witness, or to one near it.

use std::collections::BTreeSet;

use super::generate::Case;
use super::search::run_covered;
use super::shrink::shrink;
use super::side::Side;
use crate::Error;
use crate::cpu::Coverage;

/// In instructions, for all of a recording's witnesses: about a second.
const MOST_WORK: u64 = 200_000_000;

/// A run of instructions, and the bit of [`Coverage::runs`] for how it ended.
type Way = ((u32, u32), u8);

pub(super) struct Witnesses {
    function: u32,
    witnessed: BTreeSet<Way>,
    work: u64,
}

impl Witnesses {
    pub(super) const fn new(function: u32) -> Self {
        Self { function, witnessed: BTreeSet::new(), work: 0 }
    }

    /// A witness for each way that a case goes and no earlier witness does.
    pub(super) fn shrunk_from(&mut self, case: &Case, side: &mut Side) -> Result<Vec<Case>, Error> {
        let (limits, mut found) = (side.starts[case.start].space.limits.clone(), Vec::new());
        for way in self.ways(case, side)? {
            if !self.witnessed.contains(&way) {
                let witness = shrink(case.clone(), &limits, &mut |case| {
                    (self.work < MOST_WORK).then(|| Ok(self.ways(case, side)?.contains(&way))).transpose()
                })?;
                let ways = self.ways(&witness, side)?;
                self.witnessed.extend(ways);
                found.push(witness);
            }
        }
        Ok(found)
    }

    /// None, if the case is not valid.
    fn ways(&mut self, case: &Case, side: &mut Side) -> Result<Vec<Way>, Error> {
        let (mut coverage, before) = (Coverage::default(), side.work);
        let outcome = side.run(case, |machine| run_covered(machine, self.function, &mut coverage));
        self.work += side.work - before;
        match outcome {
            Ok(_) | Err(Error::Fault(_)) => {}
            Err(error) => return Err(error),
        }
        let each = coverage.runs.into_iter().flat_map(|(run, ways)| [(run, ways & 1), (run, ways & 2)]);
        Ok(each.filter(|&(_, way)| way != 0).collect())
    }
}
