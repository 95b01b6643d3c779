//! The R3000A's exceptions and interrupts.

use super::coprocessor::{CAUSE, STATUS};
use super::{Core, Pipeline};
use crate::{Access, Cause};

const BAD_ADDRESS: usize = 8;
pub(crate) const EPC: usize = 14;
/// In the status: interrupts are enabled, and the controller's line is let through.
pub(crate) const INTERRUPTS_ON: u32 = 0x401;
const VECTORS_IN_ROM: u32 = 1 << 22;
const CONTROLLER_LINE: u32 = 1 << 10;
const SOFTWARE_LINES: u32 = 0x300;

/// The codes in the cause register.
pub(crate) const INTERRUPT: u32 = 0;
pub(crate) const SYSTEM_CALL: u32 = 8;

impl Core {
    /// Shows the controller's line in the cause register, and says whether the processor would take an interrupt.
    pub(crate) fn sense_interrupts(&mut self, line: bool) -> bool {
        let system = &mut self.registers.system;
        system[CAUSE] = system[CAUSE] & !CONTROLLER_LINE | if line { CONTROLLER_LINE } else { 0 };
        system[STATUS] & 1 != 0 && system[STATUS] & system[CAUSE] & (CONTROLLER_LINE | SOFTWARE_LINES) != 0
    }

    /// An interrupt waits out a delay slot, and a GTE command, which handlers take to have run already.
    pub(crate) fn can_be_interrupted(&self) -> bool {
        self.pipeline.target.is_none()
            && self.memory.instruction(self.pipeline.pc).is_none_or(|word| word >> 25 != 0x25)
    }

    /// Goes to the exception vector in place of running the next instruction.
    pub(crate) fn raise(&mut self, code: u32) {
        self.land_load();
        let (system, in_delay_slot) = (&mut self.registers.system, self.pipeline.target.is_some());
        system[EPC] = self.pipeline.pc.wrapping_sub(if in_delay_slot { 4 } else { 0 });
        system[CAUSE] = system[CAUSE] & (CONTROLLER_LINE | SOFTWARE_LINES) | code << 2 | u32::from(in_delay_slot) << 31;
        system[STATUS] = system[STATUS] & !0x3f | (system[STATUS] & 0xf) << 2;
        self.history.enter_exception(self.pipeline.pc);
        self.pipeline = Pipeline::at(if system[STATUS] & VECTORS_IN_ROM == 0 { 0x8000_0080 } else { 0xbfc0_0180 });
    }

    /// Raises the exception that a console would for a fault, if there is one.
    pub(crate) fn raise_for(&mut self, cause: Cause) -> bool {
        let code = match cause {
            Cause::Unaligned { address, access, .. } => {
                self.registers.system[BAD_ADDRESS] = address;
                if access == Access::Write { 5 } else { 4 }
            }
            Cause::BadAddress { access: Access::Execute, .. } => 6,
            Cause::BadAddress { .. } => 7,
            Cause::Break { .. } => 9,
            Cause::UnknownInstruction { word } if matches!(word >> 26 & 0x1d, 0x11) => 11,
            Cause::UnknownInstruction { .. } => 10,
            Cause::Overflow => 12,
            _ => return false,
        };
        self.raise(code);
        true
    }

    /// `rfe`.
    pub(crate) fn leave_exception(&mut self) {
        let status = &mut self.registers.system[STATUS];
        *status = *status & !0xf | *status >> 2 & 0xf;
        self.history.leave_exception();
    }
}
