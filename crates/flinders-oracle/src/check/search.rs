//! The loop of a check: generate, run the original, ask the other side, and shrink what differs.

use std::fmt;

use super::branches::{self, Unreached};
use super::difference::Outcome;
use super::generate::{Case, Generator};
use super::shrink::shrink;
use super::side::Side;
use super::witness::Witnesses;
use super::{Check, Counterexample, Difference};
use crate::cpu::Coverage;
use crate::{Cause, Error, Fault, Machine, Return};

/// A check gives up when it has discarded this many inputs for each valid one, after a start of `PATIENCE`.
const DISCARDS_FOR_EACH: u64 = 200;
const PATIENCE: u64 = 25;
/// What running out of instructions counts as, in discards.
const TIMEOUT_WEIGHT: u64 = 100;
/// In instructions: a few seconds.
const SHRINKING_WORK: u64 = 1_000_000_000;
const UNREACHED_SHOWN: usize = 30;

/// Gives the other side's first difference from the original's outcome.
pub(super) type Rival<'a> = dyn FnMut(&mut Side, &Case, &Outcome<Return>) -> Result<Option<Difference>, Error> + 'a;

/// A check that found no difference, and what it did not try.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Agreement {
    /// How many cases were compared.
    pub cases: u64,
    /// How many inputs were discarded: by an assumption, or because the original could not run on them.
    pub discarded: u64,
    /// How the original stopped on the first input that it could not run on.
    pub first_fault: Option<Fault>,
    /// How many conditional branches the original has, with those of the functions that it calls.
    pub branches: u64,
    /// Where no valid input went. Agreement says nothing of that code.
    pub unreached: Vec<Unreached>,
}

impl fmt::Display for Agreement {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} {}", self.cases, if self.cases == 1 { "case agrees" } else { "cases agree" })?;
        if self.discarded > 0 {
            write!(formatter, "; {} more inputs were discarded", self.discarded)?;
        }
        if let Some(fault) = &self.first_fault {
            write!(formatter, "\nthe original could not run on some, first at {}: {}", fault.location, fault.cause)?;
        }
        if self.unreached.is_empty() {
            return write!(formatter, "\nevery branch went both ways ({} in all)", self.branches);
        }
        write!(formatter, "\nnot reached, so not checked:")?;
        self.unreached.iter().take(UNREACHED_SHOWN).try_for_each(|unreached| write!(formatter, "\n  {unreached}"))?;
        if self.unreached.len() > UNREACHED_SHOWN {
            write!(formatter, "\n  and {} more", self.unreached.len() - UNREACHED_SHOWN)?;
        }
        Ok(())
    }
}

enum Verdict {
    Agree,
    Differ(Difference),
    Invalid(Option<Box<Fault>>),
}

/// Whether a fault is the input's doing. The rest are limits of the machine, which the user must hear of.
pub(crate) fn blames_input(cause: Cause) -> bool {
    use Cause::*;
    matches!(
        cause,
        BadAddress { .. }
            | PastEnd { .. }
            | Unaligned { .. }
            | InstructionLimit
            | Overflow
            | Trap
            | Break { .. }
            | Abort
    )
}

struct Search<'a, 'b, 'c> {
    side: &'a mut Side<'b>,
    rival: &'a mut Rival<'c>,
    function: u32,
    coverage: Coverage,
}

pub(super) fn run(
    check: &Check,
    side: &mut Side,
    mut constants: Vec<u32>,
    rival: &mut Rival,
) -> Result<Agreement, Error> {
    if check.cases == 0 {
        return Err(Error::Invalid("a check needs at least one case".into()));
    }
    let function = side.machine.function_at((&check.function).into())?;
    constants.extend(branches::Code::of(side.machine, function).constants);
    let mut generator = Generator::new(check.seed, constants);
    generator.makes_simple_cases = side.is_recording;
    // With nothing to vary, each starting state is one case.
    let cases = if check.inputs.is_empty() { check.cases.min(side.starts.len() as u64) } else { check.cases };
    let mut search = Search { side, rival, function, coverage: Coverage::default() };
    let (mut agreement, mut wasted) = (Agreement::default(), 0);
    let mut witnesses = Witnesses::new(function);
    while agreement.cases < cases {
        let (case, known) = (generator.next(&search.side.starts), search.coverage.discoveries);
        match search.attempt(&case)? {
            Verdict::Agree => agreement.cases += 1,
            Verdict::Differ(difference) => {
                return Err(search.counterexample(check, case, difference, agreement.cases + 1)?);
            }
            Verdict::Invalid(fault) => {
                let timeout = fault.as_ref().is_some_and(|fault| fault.cause == Cause::InstructionLimit);
                if timeout {
                    generator.note_timeout();
                }
                wasted += if timeout { TIMEOUT_WEIGHT } else { 1 };
                agreement.discarded += 1;
                agreement.first_fault = agreement.first_fault.or(fault.map(|fault| *fault));
            }
        }
        if search.coverage.discoveries > known {
            generator.keep(&case);
            if search.side.is_recording {
                generator.witnesses.extend(witnesses.shrunk_from(&case, search.side)?);
            }
        }
        if wasted > (agreement.cases + PATIENCE) * DISCARDS_FOR_EACH {
            return Err(too_few_valid(check, &agreement));
        }
    }
    (agreement.branches, agreement.unreached) = branches::unreached(search.side.machine, function, &search.coverage);
    Ok(agreement)
}

fn too_few_valid(check: &Check, Agreement { cases, discarded, first_fault, .. }: &Agreement) -> Error {
    let reason =
        first_fault.as_ref().map_or(String::new(), |fault| format!("; on the first, the original stopped: {fault}"));
    let function = &check.function;
    Error::Invalid(format!(
        "{discarded} inputs to {function} were discarded and {cases} were valid, so narrow them{reason}"
    ))
}

/// Adds what the function reaches to `coverage`, unless it stops: a discarded input checks nothing.
pub(super) fn run_covered(machine: &mut Machine, function: u32, coverage: &mut Coverage) -> Result<Return, Error> {
    machine.core.coverage = Some(std::mem::take(coverage));
    let result = machine.run_function(function);
    *coverage = machine.core.coverage.take().unwrap_or_default();
    coverage.settle(result.is_ok());
    result
}

impl Search<'_, '_, '_> {
    fn attempt(&mut self, case: &Case) -> Result<Verdict, Error> {
        match self.side.run(case, |machine| run_covered(machine, self.function, &mut self.coverage)) {
            Ok(Some(expected)) => Ok((self.rival)(self.side, case, &expected)?.map_or(Verdict::Agree, Verdict::Differ)),
            Ok(None) => Ok(Verdict::Invalid(None)),
            Err(Error::Fault(fault)) if blames_input(fault.cause) => Ok(Verdict::Invalid(Some(fault))),
            Err(error) => Err(error),
        }
    }

    fn counterexample(
        &mut self,
        check: &Check,
        case: Case,
        mut difference: Difference,
        number: u64,
    ) -> Result<Error, Error> {
        let limits: Vec<_> = self.side.starts[case.start].space.limits.clone();
        let deadline = self.side.work + SHRINKING_WORK;
        let case = shrink(case, &limits, &mut |case| match self.attempt(case) {
            Ok(Verdict::Differ(found)) if self.side.work < deadline => {
                difference = found;
                Ok(Some(true))
            }
            Ok(_) | Err(Error::Fault(_)) => Ok((self.side.work < deadline).then_some(false)),
            Err(error) => Err(error),
        })?;
        let plan = self.side.plan(&case);
        Ok(Error::Mismatch(Box::new(Counterexample {
            function: check.function.clone(),
            case: number,
            capture: check.captures.as_ref().map(|_| case.start + 1),
            args: plan.arguments(&case.ranks),
            inputs: plan.inputs(&case.ranks).map(|(name, value)| (name.into(), value)).collect(),
            difference,
            notes: Vec::new(),
        })))
    }
}
