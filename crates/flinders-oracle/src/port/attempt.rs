//! One case: whether it is valid, and whether the two sides agree on it.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use super::Job;
use super::bench::{Bench, Disturbance, FIRST_BLOCK, Run, Trial};
use super::judge::Judge;
use super::undefined;
use super::usage::{Side, Usage};
use crate::check::{Code, Difference, View};
use crate::cpu::{Coverage, Register};
use crate::link::{Class, Piece};
use crate::memory::Touch;
use crate::{Cause, Error, Return};

/// A rebuilt function may be far less optimised than the original.
const PORT_LIMIT_FACTOR: u64 = 16;
/// A null pointer with an offset below this is taken for one.
const NULL_PAGE: u32 = 0x1000;
/// What setting up a case is worth, in instructions; and each of its inputs.
const CASE_WORK: u64 = 200;
const LEAF_WORK: u64 = 4;
/// And following one instruction alone.
const STEP_WORK: u64 = 5;

pub(super) enum Outcome {
    Agree,
    Differ(Difference),
    Invalid(Invalid),
}

/// Why a case says nothing about the port.
#[derive(Clone, Debug)]
pub(super) enum Invalid {
    Stopped(Cause, String),
    Null,
    /// The original wrote over code or a constant.
    ReadOnly,
    Overrun(String),
    /// The original used memory that the port is loaded over.
    Overlap(u32),
    /// The two sides differ, but the original did this first.
    Undefined(String),
    /// The two sides differ, and the port has this state that the captured call could not give it.
    Unpaired(String),
    /// The two sides differ, but the original does not agree with itself a moment later.
    Timing,
    /// The port needs a name that neither side has.
    Missing(String),
    /// The port has an instruction that the processor lacks.
    Foreign(String),
}

/// Runs the cases of one function.
pub(super) struct Runner<'a> {
    pub(super) job: &'a Job<'a>,
    pub(super) bench: &'a mut Bench,
    /// The function's, at the original's addresses.
    pub(super) code: Code,
    view: View,
    registers: Vec<Register>,
    /// By [`Side`], of the valid cases.
    pub(super) coverage: [Coverage; 2],
    /// Where the original went in the others.
    pub(super) strayed: BTreeSet<((u32, u32), u8)>,
    pub(super) usage: Usage,
    /// How many instructions the original may run.
    pub(super) limit: u64,
    /// In instructions.
    pub(super) work: u64,
    /// What could not be compared in cases that otherwise agreed.
    pub(super) unpaired: Option<String>,
    /// Of the last case, by [`Side`].
    pub(super) last: [Option<Run>; 2],
}

impl<'a> Runner<'a> {
    pub(super) fn new(job: &'a Job, bench: &'a mut Bench, code: Code, limit: u64) -> Self {
        let mut registers = Register::of_cop2(bench.machines[0].cpu());
        registers.retain(|register| !job.settings.ignored_registers.contains(&register.name()));
        let view = View {
            registers: registers.iter().map(|it| it.name()).collect(),
            ignores_output: job.settings.ignores_output,
            ..View::default()
        };
        let usage = Usage::default();
        Self {
            job,
            bench,
            code,
            view,
            registers,
            coverage: Default::default(),
            strayed: BTreeSet::new(),
            usage,
            limit,
            work: 0,
            unpaired: None,
            last: [None, None],
        }
    }

    fn run(&mut self, side: Side, trial: Trial) -> Result<Run, Error> {
        let function = if side == Side::Port { self.job.piece.addresses.start } else { self.job.original };
        let run = self.bench.run(side, trial, function, &self.registers, &mut self.coverage[side as usize])?;
        self.work += run.instructions + CASE_WORK + LEAF_WORK * trial.ranks.len() as u64;
        let map = self.bench.machines[0].core.memory.map;
        self.usage.note(side, &run.effects.touches, trial.inputs, self.job.unit, map);
        Ok(run)
    }

    /// `is_real` says that the game itself made this call, so that whatever the original does is right.
    pub(super) fn attempt(&mut self, trial: Trial, is_real: bool) -> Result<Outcome, Error> {
        self.bench.machines[0].limit = self.limit;
        let theirs = self.run(Side::Original, trial)?;
        let (outcome, ours) = match self.validate(trial, &theirs, is_real) {
            Err(invalid) => (Outcome::Invalid(invalid), None),
            Ok(expected) => {
                self.bench.machines[1].limit = self.limit.saturating_mul(PORT_LIMIT_FACTOR);
                let ours = self.run(Side::Port, trial)?;
                (self.compare(trial, (expected, &theirs), &ours, is_real)?, Some(ours))
            }
        };
        let is_valid = !matches!(outcome, Outcome::Invalid(_));
        if !is_valid {
            self.strayed.extend(&self.coverage[0].unsettled);
        }
        self.coverage.iter_mut().for_each(|coverage| coverage.settle(is_valid));
        self.last = [Some(theirs), ours];
        Ok(outcome)
    }

    fn validate(&self, trial: Trial, run: &Run, is_real: bool) -> Result<Return, Invalid> {
        let map = self.bench.machines[0].core.memory.map;
        let (blocks, null) =
            (map.inputs().start + FIRST_BLOCK / 2..map.inputs().end, map.address_of(0)..map.address_of(NULL_PAGE));
        let (objects, mut known) = (&trial.inputs.objects, 0..0);
        for &Touch { address, written, .. } in &run.effects.touches {
            if known.contains(&address) {
                continue;
            }
            if blocks.contains(&address) {
                let block = objects.iter().rfind(|block| block.addresses.start <= address + 64).or(objects.first());
                known = block.map_or(0..0, |block| block.addresses.clone());
                if !known.contains(&address) {
                    return Err(Invalid::Overrun(block.map(|block| block.name.clone()).unwrap_or_default()));
                }
            } else if null.contains(&address) && !is_real {
                return Err(Invalid::Null);
            } else if trial.start.lost.iter().any(|lost| lost.contains(&address)) {
                return Err(Invalid::Overlap(address));
            } else if written && !is_real && self.is_read_only(address) {
                return Err(Invalid::ReadOnly);
            }
        }
        match &run.ending {
            Ok(result) => Ok(*result),
            Err(Error::Fault(fault)) => Err(Invalid::Stopped(fault.cause, fault.location.to_string())),
            Err(other) => Err(Invalid::Stopped(Cause::Abort, other.to_string())),
        }
    }

    /// Whether the original has code or a constant there, of which the port has its own.
    fn is_read_only(&self, address: u32) -> bool {
        let unit = self.job.unit;
        let is_fixed = |piece: &Piece| piece.class != Class::Variable && piece.original.is_some();
        self.code.addresses.contains(&(address & !3))
            || unit.to_port.address(address) != address
                && unit.image.piece_at(unit.to_port.address(address)).is_some_and(is_fixed)
    }

    fn judge<'b>(&'b self, trial: Trial<'b>, run: &Run) -> Judge<'b> {
        let [original, ported] = &self.bench.machines;
        Judge {
            job: self.job,
            inputs: trial.inputs,
            view: &self.view,
            original,
            ported,
            stack_pointer: run.stack_pointer,
            unpaired: RefCell::default(),
        }
    }

    fn compare(&mut self, trial: Trial, theirs: (Return, &Run), ours: &Run, is_real: bool) -> Result<Outcome, Error> {
        let (unit, judge) = (self.job.unit, self.judge(trial, theirs.1));
        let difference = match &ours.ending {
            Ok(actual) => judge.compare(theirs, (*actual, ours)),
            Err(error) => {
                if let Error::Fault(fault) = error {
                    match fault.cause {
                        Cause::BadAddress { address, .. } | Cause::NoCode { address }
                            if unit.image.missing_at(address).is_some() =>
                        {
                            return Ok(Outcome::Invalid(Invalid::Missing(
                                unit.image.missing_at(address).unwrap_or_default().into(),
                            )));
                        }
                        Cause::UnknownInstruction { .. }
                            if unit
                                .image
                                .piece_at(fault.location.address)
                                .is_some_and(|piece| piece.class == Class::Code) =>
                        {
                            return Ok(Outcome::Invalid(Invalid::Foreign(format!(
                                "{}, at {}",
                                fault.cause, fault.location
                            ))));
                        }
                        _ => {}
                    }
                }
                Some(Difference {
                    what: "how the call ended".into(),
                    original: "it returned".into(),
                    other: format!("it stopped: {error}"),
                })
            }
        };
        let unpaired = judge.unpaired.into_inner();
        let Some(difference) = difference else {
            self.unpaired = self.unpaired.take().or(unpaired);
            return Ok(Outcome::Agree);
        };
        let private = ours
            .effects
            .touches
            .iter()
            .filter(|touch| touch.read)
            .find_map(|touch| unit.private_variable(touch.address));
        if let Some(piece) = private.filter(|_| trial.start.frame.is_some() || self.job.is_dump) {
            return Ok(Outcome::Invalid(Invalid::Unpaired(super::judge::describe(piece))));
        }
        if self.depends_on_time(trial, theirs)? {
            return Ok(Outcome::Invalid(Invalid::Timing));
        }
        let undefined = if is_real { None } else { self.undefined(trial, theirs, ours, &difference)? };
        Ok(undefined.map_or(Outcome::Differ(difference), |what| Outcome::Invalid(Invalid::Undefined(what))))
    }

    /// Code of another length comes to a timer at another time.
    fn depends_on_time(&mut self, trial: Trial, (result, run): (Return, &Run)) -> Result<bool, Error> {
        if self.bench.machines[0].core.memory.console().is_none() {
            return Ok(false);
        }
        let trial = Trial { disturbance: Some(Disturbance::Delay), ..trial };
        let later =
            self.bench.run(Side::Original, trial, self.job.original, &self.registers, &mut Coverage::default())?;
        self.work += later.instructions;
        let written = |run: &Run| {
            run.effects
                .touches
                .iter()
                .filter(|touch| touch.written)
                .map(|touch| (touch.address, touch.after))
                .collect::<Vec<_>>()
        };
        let same_result = |later: &Return| match self.job.frame.result {
            super::inputs::Returning::Number(kind) => later.value(kind) == result.value(kind),
            _ => true,
        };
        Ok(!later.ending.as_ref().is_ok_and(same_result)
            || written(&later) != written(run)
            || later.effects.hardware_writes != run.effects.hardware_writes)
    }

    /// What the original does in this case that no port is bound to match.
    fn undefined(
        &mut self,
        trial: Trial,
        theirs: (Return, &Run),
        ours: &Run,
        difference: &Difference,
    ) -> Result<Option<String>, Error> {
        let (job, mut known) = (self.job, HashMap::new());
        let mut extent_at = |machine: &_, address| {
            let find = || Judge::extent_at(job, trial.inputs, machine, &ours.effects.touches, address);
            known.entry(address).or_insert_with(find).clone()
        };
        let most = 2 * theirs.1.instructions + CASE_WORK;
        self.work += STEP_WORK * most;
        let wrong = self.bench.enter(Side::Original, trial, |machine, _| {
            Ok(undefined::find(machine, job.original, most, &mut extent_at))
        })?;
        if wrong.is_some() {
            return Ok(wrong);
        }
        // The port's machine is as its run left it, so the original can be held against it again.
        let trial = Trial { disturbance: Some(Disturbance::Junk), ..trial };
        let again = self.bench.run(Side::Original, trial, job.original, &self.registers, &mut Coverage::default())?;
        let is_steady = match (&again.ending, &ours.ending) {
            (Ok(expected), Ok(actual)) => {
                let judge = self.judge(trial, &again);
                // Junk that is only copied, as padding is, may show first. It must not hide the real difference.
                judge
                    .compare((*expected, &again), (*actual, ours))
                    .is_some_and(|found| found == *difference || found.what != difference.what)
            }
            (ending, _) => ending.is_ok(),
        };
        Ok((!is_steady)
            .then(|| format!("{} depends on a register or stack slot that nothing has set", difference.what)))
    }
}
