//! Calling a function and running it to its return.

use super::convention::{Slot, join};
use super::{Convention, Cursor, Machine, Place};
use crate::cpu::{GP, Pipeline, RA, SP, V0, extend};
use crate::{Access, Argument, Arguments, Cause, Error, Fault, Scalar, Value};

/// Position-independent code finds its own address here.
const T9: usize = 25;
const INSTRUCTIONS_SHOWN: usize = 8;

/// What a function left in the result registers, and how long it ran.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Return {
    pub(crate) general: [u64; 2],
    pub(crate) float: u32,
    pub(crate) convention: Convention,
    pub(crate) instructions: u64,
}

impl Return {
    /// The result, as the type that the function returns.
    #[inline]
    pub fn get<T: Argument>(&self) -> T {
        T::from_value(self.value(T::KIND))
    }

    /// As [`get`](Self::get), for a type known at run time.
    #[inline]
    pub fn value(&self, kind: Scalar) -> Value {
        let bits = match self.convention.result_slot(kind) {
            Slot::Float(_) => self.float.into(),
            Slot::Pair(_) => join(self.general[0], self.general[1]),
            _ => self.general[0],
        };
        Value::new(kind, bits)
    }

    /// How many instructions ran, delay slots included.
    pub const fn instructions(&self) -> u64 {
        self.instructions
    }
}

impl Machine {
    /// Calls a function and runs it until it returns.
    ///
    /// What it does to memory and registers stays, even if it stops with a [`Fault`]; only `$sp` and `$gp`
    /// are put back. Inside a hook, all the general and float registers are.
    ///
    /// Between a game's frames, every register is put back, the call has a stack of its own, and no time passes
    /// unless it uses a device or runs for half a second. So only what it writes to memory or to devices reaches the game, and in
    /// [`aside`](Self::aside) nothing does.
    #[inline]
    pub fn call<'a>(&mut self, function: impl Into<Place<'a>>, arguments: impl Arguments) -> Result<Return, Error> {
        let address = match function.into() {
            Place::Address(address) => address,
            name => self.function_at(name)?,
        };
        self.in_frame(arguments.values().as_ref(), |machine, _| machine.run_function(address))
    }

    /// The address of a function, unless memory is empty there, where a call would slide into other code.
    pub(crate) fn function_at(&self, function: Place) -> Result<u32, Error> {
        let address = self.address(function)?;
        if self.core.memory.peek(address, 256) == Some(&[0; 256])
            && !self.is_replaced(address)
            && !self.is_bios(address)
        {
            return Err(Error::Invalid(format!("there is no code at {}: memory is empty there", self.locate(address))));
        }
        Ok(address)
    }

    /// Sets up the arguments of a call for `body`, which is told how much stack they take.
    #[inline]
    pub(crate) fn in_frame<T>(
        &mut self,
        arguments: &[Value],
        body: impl FnOnce(&mut Self, u32) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let between_frames = self.depth == 0 && self.is_booted();
        let outer = (self.depth > 0 || between_frames).then(|| Box::new(self.core.registers.clone()));
        let kept = [GP, SP].map(|number| self.core.registers.low[number]);
        if between_frames {
            self.leave_games_stack();
        }
        let outcome = self.push_arguments(arguments).map_err(Error::from).and_then(|size| body(self, size));
        let registers = &mut self.core.registers;
        [registers.low[GP], registers.low[SP]] = kept;
        match outer {
            // A check compares registers afterwards, and then restores everything.
            Some(_) if between_frames && self.checking => {}
            Some(outer) if between_frames => registers.copy_from(&outer),
            Some(outer) => (registers.low, registers.fpu.values) = (outer.low, outer.fpu.values),
            None => {}
        }
        outcome
    }

    fn push_arguments(&mut self, arguments: &[Value]) -> Result<u32, Cause> {
        // Eight bytes each is always enough, and spares a pass to measure them.
        let size = (self.convention.home_space() + 8 * arguments.len() as u32).next_multiple_of(16);
        self.core.registers.low[SP] = extend(self.stack_pointer().wrapping_sub(size) & !15);
        let mut cursor = Cursor::new(self.convention);
        arguments.iter().try_for_each(|&value| self.put(cursor.next(value.kind()), value)).map(|()| size)
    }

    /// Runs from `address`, with the arguments already in place.
    pub(crate) fn run_function(&mut self, address: u32) -> Result<Return, Error> {
        if self.depth == 0 {
            self.begin(self.limit);
            self.core.wary = true;
            self.enter_main_thread();
            self.core.history.clear();
            self.hooks.forget_returns();
        } else {
            self.core.history.enter(self.core.pipeline.pc.wrapping_add(8));
        }
        let (outer, start) = (self.core.pipeline, self.instructions());
        self.core.pipeline = Pipeline::at(address);
        self.core.registers.low[RA] = extend(self.core.memory.map.return_address());
        self.core.registers.low[T9] = extend(address);
        // A game has no limit, but a call from one of its hooks has.
        let spare = if self.playing { self.core.budget.saturating_sub(self.limit) } else { 0 };
        self.move_allowance(spare.wrapping_neg());
        self.depth += 1;
        let outcome = self.run_to_return().map_err(|error| self.explain(error, false));
        self.depth -= 1;
        self.move_allowance(spare);
        self.core.pipeline = outer;
        if self.depth == 0 {
            self.stop_clock();
        }
        outcome.map(|()| self.result_since(start))
    }

    /// Sets up for an outermost call or run.
    #[inline]
    pub(crate) fn begin(&mut self, allowance: u64) {
        // A running clock is told by the budget, so a new budget would make it leap.
        self.stop_clock();
        (self.core.budget, self.allowance, self.charged) = (allowance, allowance, 0);
        // The host's own writes have no writer to name.
        self.core.memory.watches.hits.clear();
    }

    #[inline]
    pub(super) fn move_allowance(&mut self, change: u64) {
        if change != 0 {
            self.allowance = self.allowance.wrapping_add(change);
            self.core.set_budget(self.core.budget.wrapping_add(change));
        }
    }

    #[inline]
    pub(crate) fn stop_clock(&mut self) {
        if self.core.deadline.is_some() {
            self.core.synchronise();
            self.core.deadline = None;
        }
    }

    /// Since the outermost call or the game began.
    pub(crate) const fn instructions(&self) -> u64 {
        self.allowance.saturating_sub(self.core.budget).saturating_sub(self.charged)
    }

    pub(crate) fn result_since(&self, start: u64) -> Return {
        let registers = &self.core.registers;
        Return {
            general: [registers.low[V0], registers.low[V0 + 1]],
            float: registers.fpu.values[0].to_bits(),
            convention: self.convention,
            instructions: self.instructions().saturating_sub(start),
        }
    }

    /// Counts the host's work against the limit, so that no loop around a stand-in can hang. No time passes.
    pub(crate) fn charge(&mut self, work: u64) -> Result<(), Cause> {
        self.core.set_budget(self.core.budget.checked_sub(work).ok_or(Cause::InstructionLimit)?);
        self.charged += work;
        Ok(())
    }

    /// Does what `jr $ra` would.
    pub(crate) fn return_to_caller(&mut self) {
        self.core.pipeline = Pipeline::at(self.core.registers.low[RA] as u32);
        self.core.history.leave();
    }

    /// A system call fails after its instruction has been passed.
    #[cold]
    pub(crate) fn explain(&self, error: Error, in_system_call: bool) -> Error {
        let Error::Memory(cause) = error else { return error };
        let (pc, history) = (self.core.pipeline.pc, &self.core.history);
        let mut addresses: Vec<_> = history.recent().take(INSTRUCTIONS_SHOWN).collect();
        addresses.reverse();
        let at = if in_system_call { addresses.pop().unwrap_or(pc) } else { pc };
        if !matches!(
            cause,
            Cause::Bios { .. } | Cause::NoCode { .. } | Cause::BadAddress { access: Access::Execute, .. }
        ) && at.is_multiple_of(4)
            && !self.is_bios(at)
        {
            addresses.push(at);
        }
        Error::Fault(Box::new(Fault {
            cause,
            location: self.locate(at),
            recent: addresses.into_iter().filter_map(|address| Some((address, self.disassemble(address)?))).collect(),
            call_stack: history.calls().map(|address| self.locate(address)).collect(),
            instructions: self.instructions(),
        }))
    }
}
