//! Threads. An exception saves the registers in the current one's block, and takes them back from the block that is current then.

use super::layout::{PROCESS, THREAD_FREE, THREAD_SIZE, THREAD_USED, THREADS};
use super::{A0, Call, FAILED};
use crate::Machine;
use crate::cpu::{CAUSE, EPC, GP, SP, STATUS, SYSTEM_CALL, V0, extend};

const FIRST_HANDLE: u32 = 0xff00_0000;
// A block's words, counted from its first register.
const NEXT: usize = 32;
const SAVED_STATUS: usize = 35;
/// `INTERRUPTS_ON`, as an exception has pushed it.
const INTERRUPTS_WERE_ON: u32 = 0x404;

const fn slot(thread: u32, word: usize) -> u32 {
    thread.wrapping_add(8 + 4 * word as u32)
}

impl Machine {
    /// The address of the running thread's block, or 0.
    pub(crate) fn current_thread(&self) -> u32 {
        let word = |address| self.core.memory.peek_word(address).filter(|&word| word != 0);
        word(PROCESS).and_then(word).unwrap_or(0)
    }
}

impl Call<'_> {
    pub(super) fn save_thread(&mut self) {
        let registers = &self.machine.core.registers;
        let rest = [
            registers.system[EPC],
            registers.hi[0] as u32,
            registers.lo[0] as u32,
            registers.system[STATUS],
            registers.system[CAUSE],
        ];
        let words: [u32; 37] =
            std::array::from_fn(|index| if index < NEXT { self.register(index) } else { rest[index - NEXT] });
        self.set_words(slot(self.machine.current_thread(), 0), &words);
    }

    pub(super) fn return_from_exception(&mut self) {
        let thread = self.machine.current_thread();
        (1..32).for_each(|number| self.set_register(number, self.word(slot(thread, number))));
        let [next, hi, lo, status] = [0, 1, 2, 3].map(|index| self.word(slot(thread, NEXT + index)));
        let core = &mut self.machine.core;
        (core.registers.hi[0], core.registers.lo[0], core.registers.system[STATUS]) = (extend(hi), extend(lo), status);
        core.leave_exception();
        core.follow_status();
        self.jump(next);
    }

    /// Serves the system call of the thread that has been saved, if it is a known one.
    pub(super) fn serve_saved_system_call(&mut self) -> bool {
        let thread = self.machine.current_thread();
        let [number, argument, next, status] =
            [A0, A0 + 1, NEXT, SAVED_STATUS].map(|word| self.word(slot(thread, word)));
        self.set_word(slot(thread, NEXT), next.wrapping_add(4));
        match number {
            1 => {
                self.set_word(slot(thread, V0), u32::from(status & INTERRUPTS_WERE_ON == INTERRUPTS_WERE_ON));
                self.set_word(slot(thread, SAVED_STATUS), status & !INTERRUPTS_WERE_ON);
            }
            2 => self.set_word(slot(thread, SAVED_STATUS), status | INTERRUPTS_WERE_ON),
            3 => {
                self.set_word(slot(thread, V0), 1);
                self.set_word(self.word(PROCESS), argument);
            }
            _ => {}
        }
        number < 4
    }

    fn thread(&self) -> Option<u32> {
        self.entries(THREADS, THREAD_SIZE).nth(self.arguments[0] as usize & 0xffff)
    }

    pub(super) fn open_thread(&mut self) -> u32 {
        let free = (0..).zip(self.entries(THREADS, THREAD_SIZE)).find(|&(_, thread)| self.word(thread) == THREAD_FREE);
        let Some((index, thread)) = free else { return FAILED };
        let [start, stack, globals, _] = self.arguments;
        self.set_words(thread, &[THREAD_USED, 0x1000]);
        for (word, value) in [(NEXT, start), (SP, stack), (30, stack), (GP, globals)] {
            self.set_word(slot(thread, word), value);
        }
        FIRST_HANDLE + index
    }

    pub(super) fn close_thread(&mut self) -> u32 {
        self.thread().into_iter().for_each(|thread| self.set_word(thread, THREAD_FREE));
        1
    }

    pub(super) fn change_thread(&mut self) {
        let Some(thread) = self.thread() else { return self.give(0) };
        self.give(1);
        self.machine.core.raise(SYSTEM_CALL);
        self.save_thread();
        self.set_word(self.word(PROCESS), thread);
        self.return_from_exception();
    }
}
