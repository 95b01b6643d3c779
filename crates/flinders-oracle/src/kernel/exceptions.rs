//! The exception handler, its four chains of handlers, and the system calls.

use super::layout::{CHAINS, EXCEPTION_STACK, LINKS, Routine, Table, VECTOR, VECTOR_CODE};
use super::{A0, Call};
use crate::console::Irq;
use crate::cpu::{CAUSE, GP, INTERRUPT, INTERRUPTS_ON, RA, SP, STATUS, SYSTEM_CALL, V0};
use crate::{Cause, Error, Machine};

/// While a chain is walked, these hold its priority and the link whose turn it is. Handlers keep them.
const PRIORITY: usize = 19;
const LINK: usize = 22;
/// The registers in a `jmp_buf`, in order.
const SAVED: [usize; 12] = [RA, SP, 30, 16, 17, 18, 19, 20, 21, 22, 23, GP];
/// Far more links than a game has, for a chain that has become a ring.
const LONGEST_CHAIN: usize = 256;

/// By root counter. The fourth counts vertical blanks.
pub(super) const COUNTER_IRQS: [u32; 4] =
    [Irq::Timer0 as u32, Irq::Timer1 as u32, Irq::Timer2 as u32, Irq::Blank as u32];
const SYSTEM_CALL_LINK: u32 = LINKS + 0x40;
const LAST_LINK: u32 = LINKS + 0x50;
pub(super) const PAD_LINK: u32 = LINKS + 0x60;

// Classes of events, and what is said to have happened.
const COUNTER_EVENTS: u32 = 0xf200_0000;
const HARDWARE_EVENTS: u32 = 0xf000_0000;
const EXCEPTION_EVENTS: u32 = 0xf000_0010;
const INTERRUPTED: u32 = 2;
const GENERAL: u32 = 0x1000;
const UNKNOWN_CALL: u32 = 0x4000;
/// By interrupt.
const HARDWARE_CLASSES: [u32; 11] = [1, 2, 3, 4, 5, 6, 6, 8, 11, 9, 10];

impl Call<'_> {
    pub(super) fn run_routine(&mut self, routine: Routine) -> Result<(), Error> {
        match routine {
            Routine::Exception => self.enter_exception(),
            Routine::ChangeClearPad => self.change_clear_pad().map(|result| self.give(result))?,
            Routine::SetPadOutput => self.give(0),
            Routine::EnablePads | Routine::DisablePads => {
                self.kernel().pads.enabled = routine == Routine::EnablePads;
                self.give(0);
            }
            Routine::Resume => self.resume(),
            Routine::Wait => self.wait_out()?,
            Routine::Halt => self.machine.idle(u64::MAX)?,
            Routine::AfterTest => match self.word(self.register(LINK).wrapping_add(4)) {
                handler @ 1.. if self.register(V0) != 0 => {
                    self.set_register(A0, self.register(V0));
                    self.call(handler, Routine::AfterHandler);
                }
                _ => self.walk_from(self.word(self.register(LINK))),
            },
            Routine::AfterHandler => self.walk_from(self.word(self.register(LINK))),
            Routine::AfterProgram => self.after_program(),
            Routine::SystemCall => self.handle_cause(),
            Routine::TestCounter => {
                let counter = self.register(LINK).wrapping_sub(LINKS) / 16 % 4;
                let raised = self.pending() & COUNTER_IRQS[counter as usize];
                if raised != 0 {
                    self.deliver(COUNTER_EVENTS + counter, INTERRUPTED);
                }
                self.give(raised);
            }
            Routine::EndCounter => {
                let raised = self.arguments[0];
                if self.kernel().counters_left & raised == 0 {
                    self.acknowledge(raised);
                    self.return_from_exception();
                } else {
                    self.give(0);
                }
            }
            Routine::TestPads => self.test_pads()?,
            Routine::EndPads => self.end_pads(),
            Routine::LastHandler => {
                let (pending, acknowledged) = (self.pending(), self.kernel().acknowledged);
                let raised = (0..).zip(HARDWARE_CLASSES).filter(|(bit, _)| pending >> bit & 1 != 0);
                raised.for_each(|(_, class)| self.deliver(HARDWARE_EVENTS + class, GENERAL));
                self.acknowledge(pending & acknowledged);
                self.give(0);
            }
        }
        Ok(())
    }

    pub(super) fn pending(&mut self) -> u32 {
        self.machine.core.memory.console_mut().interrupts.pending()
    }

    pub(super) fn acknowledge(&mut self, interrupts: u32) {
        self.machine.core.memory.console_mut().interrupts.status &= !interrupts;
    }

    pub(super) fn link_own_handlers(&mut self) {
        let counters =
            (0..4).map(|counter| (1, LINKS + 16 * counter, Routine::TestCounter, Routine::EndCounter.address()));
        let others = [(0, SYSTEM_CALL_LINK, Routine::SystemCall, 0), (3, LAST_LINK, Routine::LastHandler, 0)];
        for (priority, link, test, handler) in counters.chain(others) {
            self.set_words(link, &[0, handler, test.address()]);
            self.enqueue(priority, link);
        }
        self.set_words(PAD_LINK, &[0, Routine::EndPads.address(), Routine::TestPads.address()]);
    }

    fn chain(&self, priority: u32) -> u32 {
        self.word(CHAINS).wrapping_add(priority % 4 * 8)
    }

    pub(super) fn enqueue(&mut self, priority: u32, link: u32) {
        self.dequeue(priority, link);
        self.set_word(link, self.word(self.chain(priority)));
        self.set_word(self.chain(priority), link);
    }

    /// Gives the link, or 0 if it was not in the chain.
    pub(super) fn dequeue(&mut self, priority: u32, link: u32) -> u32 {
        let holders = std::iter::successors(Some(self.chain(priority)), |&holder| {
            Some(self.word(holder)).filter(|&next| next != 0)
        });
        let holder = holders.take(LONGEST_CHAIN).find(|&holder| self.word(holder) == link);
        holder.map(|holder| self.set_word(holder, self.word(link))).map_or(0, |()| link)
    }

    pub(super) fn enter_exception(&mut self) {
        self.save_thread();
        self.set_register(SP, EXCEPTION_STACK - 16);
        self.set_register(PRIORITY, 0);
        self.walk_from(self.word(self.chain(0)));
    }

    /// Calls the first test from `link` on, or else leaves the exception.
    fn walk_from(&mut self, mut link: u32) {
        while link == 0 && self.register(PRIORITY) < 3 {
            self.set_register(PRIORITY, self.register(PRIORITY) + 1);
            link = self.word(self.chain(self.register(PRIORITY)));
        }
        self.set_register(LINK, link);
        match (link, self.word(link.wrapping_add(8)), self.kernel().exit_hook) {
            (0, _, 0) => self.return_from_exception(),
            (0, _, hook) => {
                for (index, number) in (0..).zip(SAVED) {
                    self.set_register(number, self.word(hook.wrapping_add(4 * index)));
                }
                self.set_register(V0, 1);
                self.jump(self.register(RA));
            }
            (_, 0, _) => self.jump(Routine::AfterHandler.address()),
            (_, test, _) => self.call(test, Routine::AfterTest),
        }
    }

    /// The kernel's link of the first chain, for all that is not an interrupt.
    fn handle_cause(&mut self) {
        let return_from_exception = Table::B.entry(0x17).unwrap_or(0);
        match self.machine.core.registers.system[CAUSE] >> 2 & 31 {
            INTERRUPT => self.give(0),
            SYSTEM_CALL => {
                if !self.serve_saved_system_call() {
                    self.deliver(EXCEPTION_EVENTS, UNKNOWN_CALL);
                }
                self.jump(return_from_exception);
            }
            _ => {
                self.deliver(EXCEPTION_EVENTS, GENERAL);
                self.set_register(RA, return_from_exception);
                self.jump(self.word(Table::A.list() + 4 * 0x40));
            }
        }
    }

    /// Stops with the fault that no handler has dealt with.
    pub(super) fn give_up(&mut self) -> Result<(), Error> {
        Err(self
            .machine
            .unhandled
            .take()
            .unwrap_or_else(|| Cause::Unsupported("going on after an unresolved exception").into()))
    }

    pub(super) fn allow_interrupts(&mut self) {
        self.machine.core.registers.system[STATUS] |= INTERRUPTS_ON;
    }

    pub(super) fn set_jump(&mut self) -> Result<u32, Error> {
        self.machine.write(self.arguments[0], &SAVED.map(|number| self.register(number))).map(|()| 0)
    }

    pub(super) fn long_jump(&mut self) -> Result<u32, Error> {
        let saved: [u32; SAVED.len()] = self.machine.read(self.arguments[0])?;
        SAVED.into_iter().zip(saved).for_each(|(number, value)| self.set_register(number, value));
        Ok(self.arguments[1])
    }

    /// Gives whether the kernel acknowledged that counter's interrupt until now.
    pub(super) fn change_clear_counter(&mut self, counter: u32, clears: bool) -> u32 {
        let (bit, left) = (COUNTER_IRQS[counter as usize % 4], &mut self.kernel().counters_left);
        u32::from(std::mem::replace(left, if clears { *left & !bit } else { *left | bit }) & bit == 0)
    }
}

impl Machine {
    /// Whether exceptions go to other code than this kernel's.
    pub(crate) fn has_foreign_handler(&self) -> bool {
        let vector = [0, 4, 8].map(|offset| self.core.memory.peek_word(VECTOR + offset).unwrap_or(0));
        self.has_real_bios() || self.has_own_kernel() && vector != VECTOR_CODE[..3]
    }

    /// Whether the game has set anything up that might deal with a fault.
    pub(crate) fn may_handle_faults(&mut self) -> bool {
        let patched = Table::A.patched_entry(0x40, &self.core.memory).is_some();
        let (foreign, own) = (self.has_foreign_handler(), self.has_own_kernel());
        let call = Call::new(self);
        foreign || own && (patched || call.word(call.chain(0)) != SYSTEM_CALL_LINK || call.awaits(EXCEPTION_EVENTS))
    }

    /// Serves the `syscall` that has just been passed. The usual two need no exception.
    pub(crate) fn serve_r3000_system_call(&mut self, at: crate::cpu::Pipeline) -> Result<(), Error> {
        let number = self.core.registers.low[A0] as i32;
        if self.has_foreign_handler() || !matches!(number, 1 | 2) && (self.is_booted() || number == 3) {
            if !self.has_real_bios() {
                Call::new(self).prepare("syscall");
            }
            self.core.pipeline = at;
            self.core.raise(SYSTEM_CALL);
            return Ok(());
        }
        let mut call = Call::new(self);
        let status = call.machine.core.registers.system[STATUS];
        let name = match number {
            1 => {
                call.machine.core.registers.system[STATUS] &= !INTERRUPTS_ON;
                call.set_register(V0, u32::from(status & INTERRUPTS_ON == INTERRUPTS_ON));
                "EnterCriticalSection"
            }
            2 => {
                call.allow_interrupts();
                "ExitCriticalSection"
            }
            _ => return Err(Cause::SystemCall { number }.into()),
        };
        *call.machine.stand_ins_called.entry(name).or_default() += 1;
        call.finish()
    }
}
