//! Running the processor, and serving whatever makes it pause: hooks, the kernel, and the devices' clock.

use super::Machine;
use crate::cpu::{CYCLES_PER_INSTRUCTION, INTERRUPT, INTERRUPTS_ON, Idle, Pause, Pipeline, STATUS};
use crate::kernel::FIRST_WORD;
use crate::{Access, Cause, Cpu, Error, Writer};

/// The instructions from one look for an idle loop to the next, which doubles while none is found.
const SHORTEST_LOOK: u64 = 128;
const LONGEST_LOOK: u64 = 16384;
/// Skipping fewer instructions than this does not repay the look.
const WORTH_SKIPPING: u64 = 1024;

/// In instructions: what a console runs in half a second.
const LONGEST_STANDSTILL: u64 = 1 << 23;
/// In instructions: about a hundredth of a second.
const POLL_INTERVAL: u64 = 1 << 22;

/// When to look for an idle loop. It changes no result.
pub(crate) struct Looks {
    interval: u64,
    left: u64,
}

impl Default for Looks {
    fn default() -> Self {
        Self { interval: SHORTEST_LOOK, left: SHORTEST_LOOK }
    }
}

impl Machine {
    pub(super) fn run_to_return(&mut self) -> Result<(), Error> {
        if let Some(poll) = self.poll {
            return self.run_polling(poll);
        }
        loop {
            let pause = self.run_to_pause();
            if self.serve(pause)? {
                return Ok(());
            }
        }
    }

    #[inline(always)]
    fn run_to_pause(&mut self) -> Result<Pause, Cause> {
        match self.core.deadline {
            Some(_) => self.run_to_event(),
            None if self.is_booted() && !self.checking => self.run_between_frames(),
            None => self.core.run(&mut self.blocks),
        }
    }

    /// A call that goes on for long without using a device is waiting for an interrupt, so the clock starts.
    fn run_between_frames(&mut self) -> Result<Pause, Cause> {
        let held = self.core.budget.saturating_sub(LONGEST_STANDSTILL.saturating_sub(self.instructions()));
        self.core.set_budget(self.core.budget - held);
        let outcome = self.core.run(&mut self.blocks);
        self.core.set_budget(self.core.budget + held);
        if outcome == Err(Cause::InstructionLimit) && held > 0 {
            self.core.synchronise();
            return Ok(Pause::Event);
        }
        outcome
    }

    fn run_polling(&mut self, poll: fn() -> Result<(), Error>) -> Result<(), Error> {
        let mut polled_at = self.core.budget;
        loop {
            let spare = self.core.budget.saturating_sub(POLL_INTERVAL);
            self.move_allowance(spare.wrapping_neg());
            let pause = self.run_to_pause();
            self.move_allowance(spare);
            if (pause != Err(Cause::InstructionLimit) || spare == 0) && self.serve(pause)? {
                return Ok(());
            }
            if polled_at.saturating_sub(self.core.budget) >= POLL_INTERVAL {
                polled_at = self.core.budget;
                poll()?;
            }
        }
    }

    /// A check leaves interrupts out, or they would fall in other places on its two sides.
    fn takes_interrupts(&self) -> bool {
        !self.checking && (self.has_own_kernel() || self.has_real_bios())
    }

    pub(crate) fn can_expect_interrupt(&mut self) -> bool {
        let enabled = self.core.registers.system[STATUS] & INTERRUPTS_ON == INTERRUPTS_ON;
        enabled && self.takes_interrupts() && self.core.memory.console_mut().interrupts.mask != 0
    }

    /// Takes any interrupt that is due, and runs no further than the devices' next event.
    pub(crate) fn run_to_event(&mut self) -> Result<Pause, Cause> {
        self.core.synchronise();
        self.follow_script();
        // A game may go on without its files, but a lone call would give a wrong answer.
        let (booted, console) = (self.is_booted(), self.core.memory.console_mut());
        if !booted && std::mem::take(&mut console.drive.missed_disc) {
            return Err(Cause::NoDisc);
        }
        let (line, mut slice) =
            (console.interrupts.pending() != 0, (console.next_event - console.now).div_ceil(CYCLES_PER_INSTRUCTION));
        if self.core.sense_interrupts(line) && self.takes_interrupts() {
            if self.core.can_be_interrupted() { self.core.raise(INTERRUPT) } else { slice = 1 }
        }
        let (whole, looks) = (self.core.budget, self.looks.left == 0);
        let slice = if looks { slice } else { slice.min(self.looks.left) }.min(whole);
        self.core.set_budget(slice);
        let outcome = if looks { self.look_for_idle_loop() } else { self.core.run(&mut self.blocks) };
        let (left, ran) = (self.core.budget, slice - self.core.budget);
        self.core.set_budget(whole - ran);
        self.looks.left = if looks { self.looks.interval } else { self.looks.left - ran };
        match outcome {
            // What is due comes before the hooks of the next instruction.
            Ok(Pause::Stop) | Err(Cause::InstructionLimit) if left == 0 && slice < whole => Ok(Pause::Event),
            outcome => outcome,
        }
    }

    fn look_for_idle_loop(&mut self) -> Result<Pause, Cause> {
        let found = self.core.skip_idle_turns(&self.blocks);
        let worthwhile = matches!(found, Ok(Idle::Skipped(WORTH_SKIPPING..)));
        self.looks.interval = if worthwhile { SHORTEST_LOOK } else { LONGEST_LOOK.min(2 * self.looks.interval) };
        found.map(|found| if let Idle::Paused(pause) = found { pause } else { Pause::Event })
    }

    /// Counts the kernel's work as time, and against the limit.
    pub(crate) fn pass_time(&mut self, cycles: u64) -> Result<(), Cause> {
        let work = cycles.div_ceil(CYCLES_PER_INSTRUCTION);
        self.core.budget = self.core.budget.checked_sub(work).ok_or(Cause::InstructionLimit)?;
        self.charged += work;
        Ok(())
    }

    /// Lets time pass until the devices' next event, or for `most` cycles.
    pub(crate) fn idle(&mut self, most: u64) -> Result<(), Cause> {
        self.core.synchronise();
        let console = self.core.memory.console_mut();
        let cycles = most.min(console.next_event - console.now);
        self.pass_time(cycles)
    }

    /// Does what a pause calls for, and says whether the code has returned to the host.
    #[inline]
    pub(crate) fn serve(&mut self, mut pause: Result<Pause, Cause>) -> Result<bool, Error> {
        loop {
            match pause {
                Err(cause) => self.take_fault(cause)?,
                Ok(Pause::Event) => {}
                Ok(Pause::Attention) => self.name_writer(Writer::Instruction),
                Ok(Pause::Syscall) => {
                    self.core.land_load();
                    self.serve_system_call().map_err(|error| self.explain(error, true))?;
                }
                Ok(Pause::Stop) => {
                    let (pc, landed) = (self.core.pipeline.pc, self.core.land_load());
                    self.finish_watches()?;
                    if pc == self.core.memory.map.return_address() {
                        return Ok(true);
                    }
                    if !self.serve_stop(pc)? {
                        self.core.delay_load(landed);
                        if let Some(next) = self.core.step().transpose() {
                            pause = next;
                            continue;
                        }
                    }
                }
            }
            return Ok(false);
        }
    }

    /// In a game, a fault goes to the game's own handler if it has one, and is kept in case that gives up.
    #[cold]
    fn take_fault(&mut self, cause: Cause) -> Result<(), Error> {
        if self.playing && matches!(cause, Cause::Break { .. }) && self.serve_debugger_call() {
            return Ok(());
        }
        let fault = self.explain(cause.into(), false);
        if self.playing
            && !self.core.history.is_in_exception()
            && self.may_handle_faults()
            && self.core.raise_for(cause)
        {
            self.unhandled = Some(fault);
            return Ok(());
        }
        Err(fault)
    }

    fn serve_system_call(&mut self) -> Result<(), Error> {
        match self.cpu() {
            Cpu::R3000 => self.serve_r3000_system_call(Pipeline::at(self.core.pipeline.pc.wrapping_sub(4))),
            Cpu::Ee => self.serve_ee_system_call(),
        }
    }

    /// Says whether something took the place of the code at `pc`.
    fn serve_stop(&mut self, pc: u32) -> Result<bool, Error> {
        if self.cpu() == Cpu::Ee && pc == self.core.memory.map.kernel_entries().start {
            return self.end_thread().map(|()| true);
        }
        let caller = self.core.registers.low[crate::cpu::RA] as u32;
        let writer = match self.run_hooks(pc)? {
            true => Some(Writer::Hook),
            false => self.serve_bios(pc)?.then_some(Writer::Kernel),
        };
        self.name_writer_at(writer.unwrap_or(Writer::Hook), caller.wrapping_sub(8));
        // A null function pointer would otherwise run what a kernel leaves there, or slide through empty memory.
        if writer.is_none()
            && self.core.memory.map.locate(pc) == Some(0)
            && matches!(self.core.memory.peek_word(pc), Some(0 | 3 | FIRST_WORD))
        {
            return Err(Cause::BadAddress { address: pc, access: Access::Execute }.into());
        }
        Ok(writer.is_some())
    }
}
