//! The system coprocessor, as far as functions touch it, and the way in to the GTE.

use flinders_console::GteCommand;

use super::{Core, Cpu, Op, Word, extend};
use crate::Cause;

const COUNT: usize = 9;
pub(crate) const STATUS: usize = 12;
pub(crate) const CAUSE: usize = 13;
const ISOLATE_CACHE: u32 = 1 << 16;
const INTERRUPTS_ENABLED: u32 = 1 << 16;

impl Core {
    /// What `bc0t`, `bc1t` and `bc2t` test: no DMA is under way, and no vector unit is running.
    pub(super) fn condition(&self, coprocessor: u8) -> bool {
        match coprocessor {
            0 => self.cpu == Cpu::Ee,
            1 => self.registers.fpu.condition(),
            _ => false,
        }
    }

    #[inline]
    pub(crate) fn follow_status(&mut self) {
        self.memory.set_isolated(self.cpu == Cpu::R3000 && self.registers.system[STATUS] & ISOLATE_CACHE != 0);
    }

    pub(super) fn cop0(&mut self, op: &Op) -> Result<(), Cause> {
        let (word, ee) = (Word(op.immediate), self.cpu == Cpu::Ee);
        let (value, system) = (self.registers.low[word.rt()] as u32, &mut self.registers.system);
        match (word.rs(), word.function()) {
            (0, _) => {
                // There is no clock, but a loop that waits on Count must end.
                if ee && word.rd() == COUNT {
                    system[COUNT] = system[COUNT].wrapping_add(64);
                }
                self.registers.low[usize::from(op.d)] = extend(system[word.rd()]);
            }
            (4, _) if ee => system[word.rd()] = value,
            // Either may let an interrupt in.
            (4, _) | (16, 0x10) if !ee => {
                self.call_for_attention()?;
                match (word.rs(), word.rd()) {
                    (16, _) => self.leave_exception(),
                    (_, CAUSE) => self.registers.system[CAUSE] = self.registers.system[CAUSE] & !0x300 | value & 0x300,
                    (_, number) => self.registers.system[number] = value,
                }
                self.follow_status();
            }
            (16, 0x38) if ee => system[STATUS] |= INTERRUPTS_ENABLED,
            (16, 0x39) if ee => system[STATUS] &= !INTERRUPTS_ENABLED,
            (16, 0x01 | 0x02 | 0x06 | 0x08 | 0x18) if ee => return Err(Cause::Unsupported("a kernel instruction")),
            _ => return Err(word.unknown()),
        }
        Ok(())
    }

    #[inline(never)]
    pub(super) fn gte(&mut self, op: &Op) -> Result<(), Cause> {
        let word = Word(op.immediate);
        let register = word.rd() as u8 + if word.rs() & 2 == 0 { 0 } else { 32 };
        match (word.opcode(), word.rs()) {
            (0x32, _) => {
                let value = u32::from_le_bytes(
                    self.memory.read_quickly(self.address(word)).map_or_else(|| self.read(self.address(word)), Ok)?,
                );
                self.registers.gte.write(op.t, value);
            }
            (0x3a, _) => {
                let (address, bytes) = (self.address(word), self.registers.gte.read(op.t).to_le_bytes());
                if !self.memory.write_quickly(address, bytes) {
                    self.write(address, bytes)?;
                }
            }
            (_, 0 | 2) => self.registers.low[usize::from(op.d)] = extend(self.registers.gte.read(register)),
            (_, 4 | 6) => self.registers.gte.write(register, self.registers.low[word.rt()] as u32),
            (_, 16..) => self.registers.gte.execute(GteCommand::from_word(word.0).ok_or(word.unknown())?),
            _ => return Err(word.unknown()),
        }
        Ok(())
    }
}
