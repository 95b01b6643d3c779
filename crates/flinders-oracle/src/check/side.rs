//! One machine's part in a check.

use super::difference::{Answer, Comparison, Declared, Outcome};
use super::generate::{Case, Space};
use super::plan::Plan;
use super::translate::Translation;
use super::{Check, Difference};
use crate::cpu::Register;
use crate::machine::Cursor;
use crate::{Error, Machine, Return, Snapshot};

pub(super) struct Start {
    state: Snapshot,
    pub(super) plan: Plan,
    pub(super) space: Space,
}

impl AsRef<Space> for Start {
    fn as_ref(&self) -> &Space {
        &self.space
    }
}

/// Dropping it leaves the machine as it was found.
pub(super) struct Side<'a> {
    check: &'a Check,
    pub(super) machine: &'a mut Machine,
    pub(super) starts: Vec<Start>,
    /// Instructions run, and about as many as setting up the cases was worth.
    pub(super) work: u64,
    pub(super) is_recording: bool,
    found: Found,
}

struct Found {
    state: Snapshot,
    limit: u64,
    output: Vec<u8>,
}

impl<'a> Side<'a> {
    fn new(check: &'a Check, machine: &'a mut Machine) -> Result<Self, Error> {
        if machine.depth > 0 || machine.checking {
            return Err(Error::Invalid("a check cannot start inside a hook or another check".into()));
        }
        let found = Found { state: machine.save(), limit: machine.limit, output: machine.take_output() };
        (machine.limit, machine.checking) = (check.limit, true);
        Ok(Self { check, machine, starts: Vec::new(), work: 0, is_recording: false, found })
    }

    pub(super) fn original(check: &'a Check, machine: &'a mut Machine, all_of_cop2: bool) -> Result<Self, Error> {
        let mut side = Self::new(check, machine)?;
        let states = check
            .captures
            .as_ref()
            .map_or_else(|| vec![side.found.state.clone()], |captures| captures.calls.borrow().clone());
        if states.is_empty() {
            return Err(Error::Invalid(format!("no call of `{}` was captured", check.function)));
        }
        for state in states {
            side.machine.restore(&state)?;
            side.add_start(all_of_cop2)?;
        }
        Ok(side)
    }

    /// The other binary, with each of the original's captured states carried over to it.
    pub(super) fn other(
        check: &'a Check,
        machine: &'a mut Machine,
        original: &mut Side,
        translation: &Translation,
    ) -> Result<Self, Error> {
        let mut side = Self::new(check, machine)?;
        for start in &original.starts {
            side.machine.restore(&side.found.state)?;
            if let Some(captures) = &check.captures {
                original.machine.restore(&start.state)?;
                let changes = start.state.memory.changes_since(&captures.before.memory);
                translation.carry_over(original.machine, changes, side.machine)?;
            }
            side.add_start(true)?;
        }
        Ok(side)
    }

    fn add_start(&mut self, all_of_cop2: bool) -> Result<(), Error> {
        let plan = Plan::new(self.check, self.machine, all_of_cop2)?;
        let captured = self.check.captures.as_ref().map(|_| plan.read(self.machine)).transpose()?;
        let space = Space { limits: plan.leaves.iter().map(|leaf| leaf.limits).collect(), captured };
        self.starts.push(Start { state: self.machine.save(), plan, space });
        Ok(())
    }

    pub(super) fn plan(&self, case: &Case) -> &Plan {
        &self.starts[case.start].plan
    }

    /// Sets a case up for `body`, which is told how much stack the arguments take. `None` if an assumption fails.
    pub(super) fn enter<T>(
        &mut self,
        case: &Case,
        body: impl FnOnce(&mut Machine, u32) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        let (Start { state, plan, space }, check) = (&self.starts[case.start], self.check);
        self.machine.restore(state)?;
        self.machine.output.clear();
        plan.write(self.machine, &case.ranks)?;
        let prepared = |machine: &mut Machine, stack| {
            for step in &check.steps {
                if !step(machine)? {
                    return Ok(None);
                }
            }
            body(machine, stack).map(Some)
        };
        let arguments = plan.arguments(&case.ranks);
        if space.captured.is_none() {
            return self.machine.in_frame(&arguments, prepared);
        }
        let mut cursor = Cursor::new(self.machine.convention);
        arguments.iter().try_for_each(|&value| self.machine.put(cursor.next(value.kind()), value))?;
        prepared(self.machine, cursor.stack_size())
    }

    /// Runs one side of a case, and notes what it does.
    pub(super) fn run<T>(
        &mut self,
        case: &Case,
        body: impl FnOnce(&mut Machine) -> Result<T, Error>,
    ) -> Result<Option<Outcome<T>>, Error> {
        let observed = self.enter(case, |machine, stack| machine.observe(stack, body));
        self.work += self.machine.instructions() + 500 + 20 * case.ranks.len() as u64;
        let registers = &self.plan(case).registers;
        Ok(observed?.map(|(result, effects)| Outcome {
            result,
            effects,
            registers: values_of(self.machine, registers),
        }))
    }

    /// Compares the original's outcome with the one that this machine has just given.
    pub(super) fn judge(
        &self,
        case: &Case,
        expected: &Outcome<Return>,
        answer: Result<Option<Outcome<Answer>>, Error>,
        translation: &Translation,
    ) -> Result<Option<Difference>, Error> {
        let discarded = || Err(Error::Invalid("an assumption that held for the original did not hold".into()));
        let answer = answer.transpose().unwrap_or_else(discarded);
        let view = &self.plan(case).view;
        Comparison { machine: self.machine, view, correspondence: &Declared { view, translation } }
            .judge(expected, answer)
    }
}

pub(crate) fn values_of(machine: &Machine, registers: &[Register]) -> Vec<u128> {
    registers.iter().map(|&register| machine.core.registers.get(machine.cpu(), register)).collect()
}

impl Drop for Side<'_> {
    fn drop(&mut self) {
        let Found { state, limit, output } = &mut self.found;
        (self.machine.limit, self.machine.checking, self.machine.output) = (*limit, false, std::mem::take(output));
        self.machine.core.coverage = None;
        // Its own snapshot is never refused.
        let _ = self.machine.restore(state);
    }
}
