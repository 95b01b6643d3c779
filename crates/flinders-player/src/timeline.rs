//! The recent past: a snapshot now and then, and what the user did in every step since the oldest.

use std::collections::VecDeque;
use std::ops::RangeInclusive;

use flinders::Replay;

use crate::play::{Play, Turn};
use crate::{Run, Simulation, Tally};

const KEPT_SECONDS: u64 = 120;
const KEPT_BYTES: usize = 256 << 20;
const STEPS_BETWEEN_SNAPSHOTS: u64 = 30;

struct Moment {
    run: Run<Play>,
    bytes: usize,
}

pub(crate) struct Timeline {
    run: Run<Play>,
    /// Never empty.
    moments: VecDeque<Moment>,
    /// From the oldest moment on. After a rewind some are in the future.
    turns: VecDeque<Turn>,
}

impl Moment {
    fn new(run: &Run<Play>) -> Self {
        Self { run: run.clone(), bytes: run.simulation.world().snapshot().size_in_bytes() }
    }
}

impl Timeline {
    pub(crate) fn new(start: &Play) -> Self {
        let run = Run::new(start.clone());
        Self { moments: [Moment::new(&run)].into(), run, turns: VecDeque::new() }
    }

    pub(crate) fn now(&self) -> &Play {
        &self.run.simulation
    }

    pub(crate) fn set_reconstructing(&mut self, is_reconstructing: bool) {
        self.run.simulation.set_reconstructing(is_reconstructing);
    }

    pub(crate) fn tally(&self) -> &Tally {
        &self.run.tally
    }

    pub(crate) fn step(&self) -> u64 {
        self.run.steps()
    }

    pub(crate) fn step_rate(&self) -> u32 {
        self.now().world().step_rate()
    }

    /// The steps that can be sought.
    pub(crate) fn span(&self) -> RangeInclusive<u64> {
        self.moments[0].run.steps()..=self.moments[0].run.steps() + self.turns.len() as u64
    }

    /// Takes a new step, in place of any future. One that fails is not taken.
    pub(crate) fn take(&mut self, turn: Turn) -> Result<(), String> {
        let step = self.step();
        if let Err(cause) = self.run.step_by(|play| play.take(&turn)) {
            self.go_from_snapshot(step);
            return Err(cause);
        }
        self.turns.truncate(self.index(step));
        self.moments.truncate(self.moments.partition_point(|moment| moment.run.steps() <= step));
        // A model that was added is slow to cut again.
        if self.step().is_multiple_of(STEPS_BETWEEN_SNAPSHOTS) || turn.added.is_some() {
            self.moments.push_back(Moment::new(&self.run));
        }
        self.turns.push_back(turn);
        self.forget();
        Ok(())
    }

    /// Goes to a step, or as near to it as is kept.
    pub(crate) fn seek(&mut self, step: u64) {
        let step = step.clamp(*self.span().start(), *self.span().end());
        if (self.moment_before(step).run.steps()..=step).contains(&self.step()) {
            self.go_on(step);
        } else {
            self.go_from_snapshot(step);
        }
    }

    /// All that is kept, up to the present, played again for the record.
    pub(crate) fn replay(&self) -> Option<Replay> {
        let mut run = self.moments[0].run.clone();
        run.simulation.world_mut().start_recording();
        for turn in self.turns.range(..self.index(self.step())) {
            run.step_by(|play| play.take(turn)).ok()?;
        }
        run.simulation.world_mut().stop_recording()
    }

    fn index(&self, step: u64) -> usize {
        (step - self.moments[0].run.steps()) as usize
    }

    fn moment_before(&self, step: u64) -> &Moment {
        &self.moments[self.moments.partition_point(|moment| moment.run.steps() <= step) - 1]
    }

    fn go_from_snapshot(&mut self, step: u64) {
        self.run = self.moment_before(step).run.clone();
        self.go_on(step);
    }

    fn go_on(&mut self, step: u64) {
        for turn in self.turns.range(self.index(self.step())..self.index(step)) {
            // It has succeeded before, from the same state.
            self.run.step_by(|play| play.take(turn)).ok();
        }
    }

    fn forget(&mut self) {
        let oldest = self.step().saturating_sub(KEPT_SECONDS * u64::from(self.step_rate()));
        while let Some(next) = self.moments.get(1)
            && (next.run.steps() <= oldest
                || self.moments.iter().map(|moment| moment.bytes).sum::<usize>() > KEPT_BYTES)
        {
            self.turns.drain(..self.index(next.run.steps()));
            self.moments.pop_front();
        }
    }
}
