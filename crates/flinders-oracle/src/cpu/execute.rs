//! The common instructions.

use flinders_console::EeFloat;

use super::decode::LIKELY;
use super::polled::Reading;
use super::{CYCLES_PER_INSTRUCTION, Core, Cpu, Exit, GP, Kind, Op, SP, Word, extend};
use crate::{Access, Cause};

/// A PS2 maps nothing below this for programs. What the host has put there is let through, but for the first page.
const UNMAPPED: u32 = 0x8_0000;
const NULL_PAGE: u32 = 0x1000;

impl Core {
    /// Runs one operation, of the `kind` given. A jump writes `target`, and a call leaves `link` in its register.
    ///
    /// `known` has what the registers `s` and `t` hold, if the caller has that at hand. When `QUICK`, an access that
    /// needs care fails with no cause, having done nothing.
    #[inline(always)]
    pub(super) fn execute<const QUICK: bool>(
        &mut self,
        kind: Kind,
        op: &Op,
        known: [Option<u64>; 2],
        link: u32,
        target: &mut u64,
    ) -> Result<(), Exit> {
        use Kind::*;
        // Macros, so that each arm loads only the operands that it uses.
        macro_rules! s {
            () => {
                known[0].unwrap_or(self.registers.low[usize::from(op.s)])
            };
        }
        macro_rules! t {
            () => {
                known[1].unwrap_or(self.registers.low[usize::from(op.t)])
            };
        }
        macro_rules! d {
            () => {
                self.registers.low[usize::from(op.d)]
            };
        }
        macro_rules! address {
            () => {
                (s!() as u32).wrapping_add(op.immediate)
            };
        }
        match kind {
            Nop => {}
            Addiu => d!() = extend(address!()),
            Slti => d!() = u64::from((s!() as i64) < extend(op.immediate) as i64),
            Sltiu => d!() = u64::from(s!() < extend(op.immediate)),
            Andi => d!() = s!() & u64::from(op.immediate),
            Ori => d!() = s!() | u64::from(op.immediate),
            Xori => d!() = s!() ^ u64::from(op.immediate),
            Lui => d!() = extend(op.immediate),
            Daddiu => d!() = s!().wrapping_add(extend(op.immediate)),
            Addu => d!() = extend(s!().wrapping_add(t!()) as u32),
            Subu => d!() = extend(s!().wrapping_sub(t!()) as u32),
            And => d!() = s!() & t!(),
            Or => d!() = s!() | t!(),
            Xor => d!() = s!() ^ t!(),
            Nor => d!() = !(s!() | t!()),
            Slt => d!() = u64::from((s!() as i64) < t!() as i64),
            Sltu => d!() = u64::from(s!() < t!()),
            Daddu => d!() = s!().wrapping_add(t!()),
            Dsubu => d!() = s!().wrapping_sub(t!()),
            Movz => d!() = if t!() == 0 { s!() } else { d!() },
            Movn => d!() = if t!() != 0 { s!() } else { d!() },
            Sll => d!() = extend((t!() as u32).wrapping_shl(op.immediate)),
            Srl => d!() = extend((t!() as u32).wrapping_shr(op.immediate)),
            Sra => d!() = (t!() as i32).wrapping_shr(op.immediate) as u64,
            Sllv => d!() = extend((t!() as u32).wrapping_shl(s!() as u32)),
            Srlv => d!() = extend((t!() as u32).wrapping_shr(s!() as u32)),
            Srav => d!() = (t!() as i32).wrapping_shr(s!() as u32) as u64,
            Dsll => d!() = t!().wrapping_shl(op.immediate),
            Dsrl => d!() = t!().wrapping_shr(op.immediate),
            Dsra => d!() = (t!() as i64).wrapping_shr(op.immediate) as u64,
            Dsllv => d!() = t!().wrapping_shl(s!() as u32),
            Dsrlv => d!() = t!().wrapping_shr(s!() as u32),
            Dsrav => d!() = (t!() as i64).wrapping_shr(s!() as u32) as u64,
            Mfhi => d!() = self.registers.hi[0],
            Mflo => d!() = self.registers.lo[0],
            Mult => d!() = self.registers.set_product(0, super::integer::product(s!(), t!(), true)),
            Multu => d!() = self.registers.set_product(0, super::integer::product(s!(), t!(), false)),
            Lb => d!() = i8::from_le_bytes(self.load::<QUICK, _>(address!())?) as u64,
            Lbu => d!() = u8::from_le_bytes(self.load::<QUICK, _>(address!())?).into(),
            Lh => d!() = i16::from_le_bytes(self.load::<QUICK, _>(address!())?) as u64,
            Lhu => d!() = u16::from_le_bytes(self.load::<QUICK, _>(address!())?).into(),
            Lw => d!() = i32::from_le_bytes(self.load::<QUICK, _>(address!())?) as u64,
            Lwu => d!() = u32::from_le_bytes(self.load::<QUICK, _>(address!())?).into(),
            Ld => d!() = u64::from_le_bytes(self.load::<QUICK, _>(address!())?),
            Lq => {
                let quad = u128::from_le_bytes(self.load::<QUICK, _>(address!() & !15)?);
                self.registers.set_quad(op.d.into(), quad);
            }
            Lwc1 => {
                let bits = u32::from_le_bytes(self.load::<QUICK, _>(address!())?);
                self.registers.fpu.values[usize::from(op.t & 31)] = EeFloat::from_bits(bits);
            }
            Sb => self.store::<QUICK, _>(address!(), [t!() as u8])?,
            Sh => self.store::<QUICK, _>(address!(), (t!() as u16).to_le_bytes())?,
            Sw => self.store::<QUICK, _>(address!(), (t!() as u32).to_le_bytes())?,
            Sd => self.store::<QUICK, _>(address!(), t!().to_le_bytes())?,
            Sq => self.store::<QUICK, _>(address!() & !15, self.registers.quad(op.t.into()).to_le_bytes())?,
            Swc1 => self.store::<QUICK, _>(
                address!(),
                self.registers.fpu.values[usize::from(op.t & 31)].to_bits().to_le_bytes(),
            )?,
            Beq => branch(op, s!() == t!(), target)?,
            Bne => branch(op, s!() != t!(), target)?,
            Blez => branch(op, s!() as i64 <= 0, target)?,
            Bgtz => branch(op, s!() as i64 > 0, target)?,
            Bltz => branch(op, (s!() as i64) < 0, target)?,
            Bgez => branch(op, s!() as i64 >= 0, target)?,
            Bltzal | Bgezal => {
                let taken = (s!() as i64 >= 0) == (kind == Bgezal);
                d!() = extend(link);
                if taken {
                    self.history.enter(link);
                }
                branch(op, taken, target)?;
            }
            BranchOnCoprocessor => branch(op, self.condition(op.s) == (op.t == 1), target)?,
            J => *target = op.immediate.into(),
            Jr => *target = (s!() as u32).into(),
            Jal | Jalr => {
                *target = if kind == Jal { op.immediate } else { s!() as u32 }.into();
                d!() = extend(link);
                self.history.enter(link);
            }
            Return => {
                *target = (s!() as u32).into();
                self.history.leave();
            }
            Gte => self.gte(op).map_err(|cause| self.fail(cause))?,
            Integer => self.integer(op).map_err(|cause| self.fail(cause))?,
            PartialLoad => self.partial_load(op).map_err(|cause| self.fail(cause))?,
            Syscall | Mmi | Cop0 | Fpu | Vu0 | Unknown => self.execute_from_word(op)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn execute_from_word(&mut self, op: &Op) -> Result<(), Exit> {
        let word = Word(op.immediate);
        let outcome = match op.kind {
            Kind::Mmi => self.registers.mmi(word).ok_or(word.unknown()),
            Kind::Cop0 => self.cop0(op),
            Kind::Fpu => self.registers.cop1(op).ok_or(word.unknown()),
            Kind::Vu0 => self.vu0(op),
            // The machine serves `syscall` once the instruction has been passed.
            Kind::Syscall => Ok(()),
            _ => Err(word.unknown()),
        };
        outcome.map_err(|cause| self.fail(cause))
    }

    #[inline(always)]
    pub(super) const fn lacks_gp(&self) -> bool {
        self.registers.low[GP] == 0 && self.wary
    }

    /// For an instruction that needs the exact time or place. Within a block it fails, and is then stepped.
    pub(super) const fn call_for_attention(&mut self) -> Result<(), Cause> {
        self.needs_step = self.in_block;
        self.attention = !self.in_block;
        if self.in_block { Err(Cause::InstructionLimit) } else { Ok(()) }
    }

    pub(super) fn fail(&mut self, cause: Cause) -> Exit {
        self.cause = cause;
        Exit::Fault
    }

    #[inline(always)]
    fn load<const QUICK: bool, const N: usize>(&mut self, address: u32) -> Result<[u8; N], Exit> {
        match self.memory.read_quickly(address) {
            Some(bytes) => Ok(bytes),
            None if QUICK => Err(Exit::Fault),
            None => self.load_slowly(address),
        }
    }

    #[cold]
    #[inline(never)]
    fn load_slowly<const N: usize>(&mut self, address: u32) -> Result<[u8; N], Exit> {
        match self.poll(address, N) {
            Some(value) => Ok(std::array::from_fn(|index| value.to_le_bytes()[index % 4])),
            None => self.read(address).map_err(|cause| self.fail(cause)),
        }
    }

    /// Reads a register that gives the same wherever in the block it is read, so that the exact time is not needed.
    fn poll(&mut self, address: u32, size: usize) -> Option<u32> {
        self.deadline?;
        // What is stepped may follow anything.
        if !self.in_block {
            self.polled.clear();
            self.block_length = 0;
        }
        let end = self.now() + u64::from(self.block_length) * CYCLES_PER_INSTRUCTION;
        self.polled.get(address, size, end).or_else(|| {
            if address as usize & (size - 1) != 0 || !self.memory.reaches_devices(address, size) {
                return None;
            }
            self.synchronise();
            let physical = self.memory.map.canonical(address);
            let until = self.memory.steady_until(physical).filter(|&until| until > end)?;
            let value = self.memory.console_mut().read(physical, size).ok()?;
            self.polled.keep(Reading { address, size, value, until });
            Some(value)
        })
    }

    #[inline(always)]
    fn store<const QUICK: bool, const N: usize>(&mut self, address: u32, bytes: [u8; N]) -> Result<(), Exit> {
        match self.memory.write_quickly(address, bytes) {
            true => Ok(()),
            false if QUICK => Err(Exit::Fault),
            false => self.store_slowly(address, bytes),
        }
    }

    #[cold]
    #[inline(never)]
    fn store_slowly<const N: usize>(&mut self, address: u32, bytes: [u8; N]) -> Result<(), Exit> {
        self.write(address, bytes).map_err(|cause| self.fail(cause))
    }

    /// An aligned read of anything: memory that is being traced, the scratchpad, or hardware.
    pub(super) fn read<const N: usize>(&mut self, address: u32) -> Result<[u8; N], Cause> {
        let mut bytes = [0; N];
        self.begin_slow_access(address, N, Access::Read)?;
        self.memory.read(address, &mut bytes).map(|()| bytes)
    }

    pub(super) fn write<const N: usize>(&mut self, address: u32, bytes: [u8; N]) -> Result<(), Cause> {
        self.begin_slow_access(address, N, Access::Write)?;
        if self.memory.isolated { Ok(()) } else { self.memory.write(address, &bytes) }
    }

    #[inline]
    pub(super) fn begin_slow_access(&mut self, address: u32, size: usize, access: Access) -> Result<(), Cause> {
        self.memory.note_stack_pointer(self.registers.low[SP] as u32);
        if address as usize & (size - 1) != 0 {
            return Err(Cause::Unaligned { address, size: size as u32, access });
        }
        if self.cpu == Cpu::Ee
            && self.wary
            && address < UNMAPPED
            && (address < NULL_PAGE || self.memory.is_untouched(address))
        {
            return Err(Cause::BadAddress { address, access });
        }
        if self.memory.reaches_devices(address, size) {
            self.call_for_attention()?;
            self.synchronise();
        } else if access == Access::Write && self.memory.is_watched(address) {
            self.call_for_attention()?;
        }
        Ok(())
    }

    /// The address that a load or store kept as a word refers to.
    pub(super) fn address(&self, word: Word) -> u32 {
        (self.registers.low[word.rs()] as u32).wrapping_add(word.signed())
    }
}

#[inline(always)]
fn branch(op: &Op, taken: bool, target: &mut u64) -> Result<(), Exit> {
    if taken {
        *target = (op.immediate & !LIKELY).into();
    } else if op.immediate & LIKELY != 0 {
        return Err(Exit::Annul);
    }
    Ok(())
}

impl Word {
    pub(super) const fn unknown(self) -> Cause {
        Cause::UnknownInstruction { word: self.0 }
    }
}
