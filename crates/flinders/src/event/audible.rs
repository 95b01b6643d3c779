//! Which of a step's hits are reported, when there are more than a mixer should be given.
//!
//! Hits are grouped by what they sound like: all shards together, and each effect by itself. The
//! smallest groups are reported whole while there is room, and the rest share what is left, hardest
//! first. So rain does not drown a crate, nor a collapse a single bullet.

use alloc::vec::Vec;

use crate::flight::Outcome;

#[derive(Clone, Copy)]
struct Candidate {
    group: u64,
    speed: i32,
    record: u32,
    outcome: u32,
}

/// Buffers, kept from step to step.
#[derive(Clone, Default)]
pub(crate) struct HitPicker {
    candidates: Vec<Candidate>,
    /// The length and start of each run of candidates.
    groups: Vec<(usize, usize)>,
}

impl HitPicker {
    pub(crate) fn reserve(&mut self, flights: usize) {
        self.candidates.reserve(flights);
        self.groups.reserve(64);
    }

    /// Marks at most `room` outcomes as reported, and gives how many. A silent flight has no group.
    pub(crate) fn pick(
        &mut self,
        outcomes: &mut [Outcome],
        least_speed: i32,
        room: usize,
        group_of: impl Fn(u32) -> Option<u64>,
    ) -> usize {
        let Self { candidates, groups } = self;
        candidates.clear();
        candidates.extend(outcomes.iter().zip(0..).filter_map(|(&Outcome { record, impact, .. }, outcome)| {
            let speed = impact.map(|impact| impact.speed).filter(|&speed| speed >= least_speed)?;
            Some(Candidate { group: group_of(record)?, speed, record, outcome })
        }));
        candidates.sort_unstable_by_key(|candidate| candidate.group);
        groups.clear();
        let runs = candidates.chunk_by(|a, b| a.group == b.group);
        groups.extend(runs.scan(0, |start, run| Some((run.len(), core::mem::replace(start, *start + run.len())))));
        groups.sort_unstable();

        let mut left = room;
        for (served, &(length, start)) in groups.iter().enumerate() {
            let run = &mut candidates[start..start + length];
            let share = if length <= left { length } else { left.div_ceil(groups.len() - served) };
            if share < length {
                run.select_nth_unstable_by_key(share, |candidate| (-candidate.speed, candidate.record));
            }
            run[..share].iter().for_each(|candidate| outcomes[candidate.outcome as usize].is_reported = true);
            left -= share;
        }
        room - left
    }
}
