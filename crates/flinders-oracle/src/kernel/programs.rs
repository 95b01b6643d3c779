//! Starting programs: the first, and those that a game loads from its disc.

use super::layout::{ARGUMENT, EXE_HEADER, Routine, VECTOR_CODE};
use super::{Call, FAILED};
use crate::cpu::{GP, RA, SP, V0};
use crate::disc::{Configuration, DATA};
use crate::{Error, Machine};

const S0: usize = 16;
const FP: usize = 30;
/// The part of an executable's header that `Load` copies: 15 words from its entry point on.
type Header = [u32; 15];
/// `Exec` keeps its caller's registers in the last five.
const KEPT: [usize; 5] = [SP, FP, GP, RA, S0];
const KEPT_AT: u32 = 40;

/// Games read the first words of RAM through null pointers, and some need this one not to be 0. A BIOS leaves 3.
///
/// This is the address of a free block at the far end of the work area's stack. Much homebrew calls
/// Psy-Q's `malloc3` without `InitHeap3`, follows this word, and has only ever been run on emulators.
pub(crate) const FIRST_WORD: u32 = 0x00a0_0010;
/// That block's size, in units of 8 bytes.
const SPARE_UNITS: u32 = 0x1_8000;

impl Machine {
    /// Leaves the first 64 KB of RAM as a game finds them.
    pub(crate) fn start_kernel(&mut self, configuration: &Configuration) -> Result<(), Error> {
        let mut call = Call::new(self);
        call.install(configuration);
        call.set_words(0, &[FIRST_WORD, VECTOR_CODE[1], VECTOR_CODE[2]]);
        call.set_words(FIRST_WORD, &[0, SPARE_UNITS]);
        let argument = configuration.argument.as_bytes();
        self.write_bytes(ARGUMENT, &argument[..argument.len().min(127)])
    }

    /// Says whether the `break` that is next is one of those by which Psy-Q's programs call their debugger.
    pub(crate) fn serve_debugger_call(&mut self) -> bool {
        let (pc, own) = (self.core.pipeline.pc, self.has_own_kernel());
        let mut call = Call::new(self);
        match call.word(pc) >> 6 {
            _ if !own => return false,
            // `main` has returned.
            1 => call.jump(call.machine.core.memory.map.return_address()),
            // `pollhost`.
            0x400 => call.jump(pc + 4),
            // `PCinit`, `PCopen` and the rest, which find no files.
            0x101..=0x107 => {
                [V0, V0 + 1].into_iter().for_each(|number| call.set_register(number, FAILED));
                call.jump(pc + 4);
            }
            _ => return false,
        }
        call.finish().is_ok()
    }

    /// The game has ended. As on a console, its last picture stays, and interrupts go on.
    pub(crate) fn halt(&mut self) {
        let mut call = Call::new(self);
        call.kernel().exit_status = Some(call.register(V0) as i32);
        call.jump(Routine::Halt.address());
    }
}

impl Call<'_> {
    /// Copies the header of the executable that the first argument names to `place`, and loads its body too if asked.
    pub(super) fn load(&mut self, place: u32, whole: bool) -> Result<u32, Error> {
        let Some((disc, file)) = self.find_on_disc(&self.text(self.arguments[0])?)? else { return Ok(0) };
        self.machine.write_bytes(place, &disc.data(file.sector)?[16..16 + size_of::<Header>()])?;
        let [entry, _, address, size, ..]: Header = self.machine.read(place)?;
        if !whole {
            return Ok(entry);
        }
        self.read_sectors(file.sector + 1, size.div_ceil(DATA as u32), address).map(u32::from)
    }

    pub(super) fn execute(&mut self, place: u32, arguments: [u32; 2]) -> Result<(), Error> {
        let [entry, globals, _, _, _, _, zeroed, zeroed_size, stack, stack_size, ..]: Header =
            self.machine.read(place)?;
        self.machine.write(place + KEPT_AT, &KEPT.map(|number| self.register(number)))?;
        self.machine.core.memory.slice_mut(zeroed, zeroed_size as usize)?.fill(0);
        if stack != 0 {
            [SP, FP].into_iter().for_each(|number| self.set_register(number, stack.wrapping_add(stack_size)));
        }
        for (number, value) in [(GP, globals), (S0, place), (4, arguments[0]), (5, arguments[1])] {
            self.set_register(number, value);
        }
        self.call(entry, Routine::AfterProgram);
        Ok(())
    }

    pub(super) fn after_program(&mut self) {
        let kept = self.register(S0).wrapping_add(KEPT_AT);
        (0..).zip(KEPT).for_each(|(index, number)| self.set_register(number, self.word(kept.wrapping_add(4 * index))));
        self.give(1);
    }

    pub(super) fn load_and_execute(&mut self) -> Result<(), Error> {
        if self.load(EXE_HEADER, true)? == 0 {
            return Err(Error::Invalid(format!(
                "the game runs `{}`, which is not on its disc",
                self.text(self.arguments[0])?
            )));
        }
        // The stack that a wait would use may be under the new program.
        self.wait = 0;
        self.set_words(EXE_HEADER + 32, &[self.arguments[1], self.arguments[2]]);
        self.set_register(RA, self.machine.core.memory.map.return_address());
        self.execute(EXE_HEADER, [1, 0])
    }
}
