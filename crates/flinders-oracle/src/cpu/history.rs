//! What has run: lately, for the report of a fault, and ever, for coverage.

use std::collections::BTreeMap;

const RUNS: usize = 16;
const FRAMES: usize = 256;
const LATEST: usize = 512;

#[derive(Clone)]
pub(crate) struct History {
    /// The first address and length of the latest runs of instructions.
    runs: [(u32, u32); RUNS],
    next_run: usize,
    /// The return addresses of the innermost calls.
    frames: [u32; FRAMES],
    depth: usize,
    /// The depth at which an exception was taken, until its handler leaves.
    interrupted: Option<usize>,
}

impl Default for History {
    fn default() -> Self {
        Self { runs: [(0, 0); RUNS], next_run: 0, frames: [0; FRAMES], depth: 0, interrupted: None }
    }
}

impl History {
    pub(crate) const fn clear(&mut self) {
        (self.next_run, self.depth, self.interrupted) = (0, 0, None);
    }

    #[inline(always)]
    pub(super) const fn ran(&mut self, first: u32, count: u32) {
        self.runs[self.next_run % RUNS] = (first, count);
        self.next_run = self.next_run.wrapping_add(1);
    }

    #[inline(always)]
    pub(crate) const fn enter(&mut self, return_address: u32) {
        self.frames[self.depth % FRAMES] = return_address;
        self.depth = self.depth.wrapping_add(1);
    }

    #[inline(always)]
    pub(crate) const fn leave(&mut self) {
        self.depth = self.depth.saturating_sub(1);
    }

    pub(super) const fn enter_exception(&mut self, address: u32) {
        self.interrupted = Some(self.depth);
        self.enter(address.wrapping_add(8));
    }

    /// Handlers leave by long jumps, so their calls are not balanced.
    pub(super) fn leave_exception(&mut self) {
        self.depth = self.interrupted.take().unwrap_or(self.depth);
    }

    pub(crate) const fn is_in_exception(&self) -> bool {
        self.interrupted.is_some()
    }

    /// The addresses of the latest instructions, newest first.
    pub(crate) fn recent(&self) -> impl Iterator<Item = u32> {
        let runs = (0..self.next_run).rev().take(RUNS).map(|run| self.runs[run % RUNS]);
        runs.flat_map(|(first, count)| (0..count).rev().map(move |index| first.wrapping_add(4 * index)))
    }

    /// The addresses of the calls under way, innermost first.
    pub(crate) fn calls(&self) -> impl Iterator<Item = u32> {
        (0..self.depth).rev().take(FRAMES).map(|frame| self.frames[frame % FRAMES].wrapping_sub(8))
    }
}

/// The runs of instructions that have been seen, and how each ended.
#[derive(Default)]
pub(crate) struct Coverage {
    /// By first address and length: bit 0 if it fell through, and bit 1 if it jumped.
    pub(crate) runs: BTreeMap<(u32, u32), u8>,
    /// Grows whenever something new is settled.
    pub(crate) discoveries: u64,
    /// What the call under way has added to `runs`.
    pub(crate) unsettled: Vec<((u32, u32), u8)>,
    /// Some entries of `runs`, which spare a loop the search.
    latest: Vec<((u32, u32), u8)>,
}

impl Coverage {
    /// `count` stops at the run's branch, if it has one.
    #[inline(never)]
    pub(super) fn note(&mut self, first: u32, count: u32, jumped: bool) {
        let (run, way, slot) = ((first, count), 1 << u8::from(jumped), first as usize / 4 % LATEST);
        if self.latest.get(slot).is_none_or(|&(latest, ways)| latest != run || ways & way == 0) {
            let ways = self.runs.entry(run).or_default();
            self.unsettled.extend((*ways & way == 0).then_some((run, way)));
            *ways |= way;
            self.latest.resize(LATEST, Default::default());
            self.latest[slot] = (run, *ways);
        }
    }

    /// Keeps or forgets what has been new since this was last called.
    pub(crate) fn settle(&mut self, keep: bool) {
        for (run, way) in self.unsettled.drain(..) {
            if keep {
                self.discoveries += 1;
            } else {
                self.runs.entry(run).and_modify(|ways| *ways &= !way);
                self.latest.clear();
            }
        }
    }
}
