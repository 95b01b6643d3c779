//! A kernel for the PlayStation, in place of its BIOS.
//!
//! Its functions run on the host. Its tables lie in RAM where games expect them, and whatever it
//! has under way while guest code runs is in guest registers and stacks, so a run can pause anywhere.

mod cards;
mod events;
mod exceptions;
mod files;
mod functions;
mod heap;
mod layout;
mod pads;
mod programs;
mod threads;

use serde::{Deserialize, Serialize};

pub(crate) use layout::{BIOS_TABLES, RAND_STATE, STOPS, entry_named, holds_saved_registers};
pub(crate) use programs::FIRST_WORD;

use crate::cpu::{Pipeline, RA, SP, V0, extend};
use crate::{Cause, Cpu, Error, Machine};
use functions::Function;
use layout::{Routine, Target};

const A0: usize = 4;
/// Holds the number of the function that is called.
const T1: usize = 9;
/// Holds the low word of the cycle at which a wait ends.
const T8: usize = 24;
const FAILED: u32 = u32::MAX;
/// About what a short function of the BIOS takes.
const CALL_CYCLES: u64 = 64;
/// What the kernel puts on the stack to call guest code: room for its arguments, and how to go on.
const CALLBACK_FRAME: u32 = 32;

/// What the BIOS keeps where no game looks.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Kernel {
    /// The tables in RAM are this kernel's, and not those of a dump.
    pub(crate) installed: bool,
    /// What the game gave `exit`, or returned.
    pub(crate) exit_status: Option<i32>,
    /// The jump buffer that ends each exception.
    exit_hook: u32,
    /// A bit for each root counter whose interrupt the kernel leaves for the game to acknowledge.
    counters_left: u32,
    /// A bit for each interrupt that the last handler acknowledges.
    acknowledged: u32,
    pads: pads::Pads,
    cards: cards::Cards,
    files: files::Files,
}

/// A call of the kernel that is being served.
struct Call<'a> {
    machine: &'a mut Machine,
    arguments: [u32; 4],
    /// Guest functions to run, and cycles to wait, before going on.
    callbacks: Vec<u32>,
    wait: u64,
}

impl<'a> Call<'a> {
    fn new(machine: &'a mut Machine) -> Self {
        let arguments = std::array::from_fn(|index| machine.core.registers.low[A0 + index] as u32);
        Self { machine, arguments, callbacks: Vec::new(), wait: 0 }
    }

    fn kernel(&mut self) -> &mut Kernel {
        &mut self.machine.core.memory.console_mut().kernel
    }

    fn register(&self, number: usize) -> u32 {
        self.machine.core.registers.low[number] as u32
    }

    fn set_register(&mut self, number: usize, value: u32) {
        self.machine.core.registers.low[number] = extend(value);
    }

    /// A word of the kernel's own, which is no part of what a call is reported to read.
    fn word(&self, address: u32) -> u32 {
        self.machine.core.memory.peek_word(address).unwrap_or(0)
    }

    fn set_word(&mut self, address: u32, word: u32) {
        self.set_words(address, &[word]);
    }

    fn set_words(&mut self, address: u32, words: &[u32]) {
        self.machine.unseen(|machine| {
            for (index, &word) in (0..).zip(words) {
                machine.core.memory.write_word(address.wrapping_add(4 * index), word);
            }
        });
    }

    fn text(&self, address: u32) -> Result<String, Error> {
        Ok(self.machine.string(address, 256)?.into_iter().map(char::from).collect())
    }

    fn input(&mut self, register: u32) -> Result<u32, Error> {
        self.machine.core.synchronise();
        self.machine.read(register)
    }

    fn output(&mut self, register: u32, value: u32) -> Result<(), Error> {
        self.machine.core.synchronise();
        self.machine.write(register, &value)
    }

    fn jump(&mut self, address: u32) {
        self.machine.core.pipeline = Pipeline::at(address);
    }

    fn give(&mut self, result: u32) {
        self.set_register(V0, result);
        self.machine.return_to_caller();
    }

    /// Calls guest code, which returns to a routine of the kernel.
    fn call(&mut self, function: u32, then: Routine) {
        let then = then.address();
        self.set_register(RA, then);
        self.machine.core.history.enter(then);
        self.jump(function);
    }

    /// Has a function run before what would run next.
    fn interpose(&mut self, function: u32) {
        let frame = self.register(SP).wrapping_sub(CALLBACK_FRAME);
        self.set_words(frame.wrapping_add(16), &[self.machine.core.pipeline.pc, self.register(RA), self.register(V0)]);
        self.set_register(SP, frame);
        self.call(function, Routine::Resume);
    }

    fn resume(&mut self) {
        let frame = self.register(SP);
        let [next, return_address, result] = [16, 20, 24].map(|offset| self.word(frame.wrapping_add(offset)));
        self.set_register(SP, frame.wrapping_add(CALLBACK_FRAME));
        self.set_register(RA, return_address);
        self.set_register(V0, result);
        self.jump(next);
    }

    fn finish(mut self) -> Result<(), Error> {
        while let Some(callback) = self.callbacks.pop() {
            self.interpose(callback);
        }
        if self.wait > 0 && self.machine.core.deadline.is_some() {
            self.set_register(T8, (self.machine.core.now() + self.wait.min(i32::MAX as u64)) as u32);
            self.interpose(Routine::Wait.address());
        }
        Ok(self.machine.pass_time(CALL_CYCLES)?)
    }

    fn wait_out(&mut self) -> Result<(), Error> {
        match self.register(T8).wrapping_sub(self.machine.core.now() as u32) as i32 {
            ..=0 => self.machine.return_to_caller(),
            left => self.machine.idle(left as u64)?,
        }
        Ok(())
    }

    /// Stays where it is until the next event, if an interrupt can come to change anything.
    fn wait_for_interrupt(&mut self, what: &'static str) -> Result<(), Error> {
        if !self.machine.can_expect_interrupt() {
            return Err(Cause::EndlessWait(what).into());
        }
        Ok(self.machine.idle(u64::MAX)?)
    }
}

impl Machine {
    pub(crate) fn has_real_bios(&self) -> bool {
        self.core.memory.console().is_some_and(|console| console.rom.image.is_some())
    }

    pub(crate) fn has_own_kernel(&self) -> bool {
        self.core.memory.console().is_some_and(|console| console.kernel.installed)
    }

    fn kernel_target(&self, address: u32) -> Option<Target> {
        Target::at(address).filter(|_| self.cpu() == Cpu::R3000 && self.serves_bios)
    }

    pub(crate) fn is_bios(&self, address: u32) -> bool {
        self.kernel_target(address).is_some()
    }

    /// Says whether the kernel has taken the place of the code at `pc`.
    pub(crate) fn serve_bios(&mut self, pc: u32) -> Result<bool, Error> {
        let Some(target) = self.kernel_target(pc) else { return Ok(false) };
        if self.has_real_bios() {
            return self.pass_to_real_bios(target);
        }
        match target {
            Target::Table(table) => {
                let number = self.core.registers.low[T1] as u32;
                let entry = table.entry(number).ok_or(Cause::Bios { table: table.letter(), number })?;
                let patched = self.has_own_kernel().then(|| table.patched_entry(number, &self.core.memory)).flatten();
                match patched.or(self.is_hooked(entry).then_some(entry)) {
                    Some(address) => Call::new(self).jump(address),
                    None => self.serve_function(table, number)?,
                }
            }
            Target::Function(table, number) => self.serve_function(table, number)?,
            Target::Routine(routine) if self.has_own_kernel() || !routine.is_in_ram() => {
                let mut call = Call::new(self);
                call.run_routine(routine)?;
                call.finish()?;
            }
            Target::Routine(_) => return Ok(false),
        }
        Ok(true)
    }

    fn serve_function(&mut self, table: layout::Table, number: u32) -> Result<(), Error> {
        let (name, function) = functions::find(table, number).ok_or(Cause::Bios { table: table.letter(), number })?;
        let mut call = Call::new(self);
        match function {
            Function::Library if call.refuses_null(table, number) => call.give(0),
            Function::Library => {
                call.machine.run_library_function(name)?;
                call.machine.return_to_caller();
            }
            Function::Gives(body) => {
                call.prepare(name);
                body(&mut call).map(|result| call.give(result))?;
            }
            Function::Jumps(body) => {
                call.prepare(name);
                body(&mut call)?;
            }
        }
        call.finish()
    }

    /// The user's BIOS does the work. Its functions can still be hooked, and what it prints is kept.
    fn pass_to_real_bios(&mut self, target: Target) -> Result<bool, Error> {
        let mut call = Call::new(self);
        match target {
            Target::Table(table) => {
                let number = call.register(T1);
                match (table.letter(), number) {
                    ('A', 0x3c) | ('B', 0x3d) => call.machine.print([call.arguments[0] as u8]),
                    ('A', 0x40) => return call.give_up().map(|()| true),
                    _ => {}
                }
                let hooked = table.entry(number).filter(|&entry| call.machine.is_hooked(entry));
                return Ok(hooked.map(|entry| call.jump(entry)).is_some());
            }
            Target::Function(table, number) => {
                call.set_register(T1, number);
                call.jump(table.vector());
            }
            Target::Routine(_) => {}
        }
        Ok(false)
    }
}
