//! The rarer integer instructions: division, traps and the halves of unaligned accesses.

use super::{Core, Cpu, Op, Registers, Word, extend};
use crate::{Access, Cause};

/// Of the registers' low words.
#[inline(always)]
pub(super) fn product(s: u64, t: u64, signed: bool) -> u64 {
    if signed { extend(s as u32).wrapping_mul(extend(t as u32)) } else { u64::from(s as u32) * u64::from(t as u32) }
}

/// The quotient and remainder. Dividing by zero does not trap: it gives -1, or 1 for a negative dividend.
pub(super) fn divide(dividend: u32, divisor: u32, signed: bool) -> (u32, u32) {
    let (s, t) = (dividend as i32, divisor as i32);
    match (divisor, signed) {
        (0, _) => (if signed && s < 0 { 1 } else { u32::MAX }, dividend),
        (_, true) => (s.wrapping_div(t) as u32, s.wrapping_rem(t) as u32),
        (_, false) => (dividend / divisor, dividend % divisor),
    }
}

impl Registers {
    /// Splits a product over a pipeline's HI and LO, and gives LO.
    #[inline(always)]
    pub(super) fn set_product(&mut self, pipeline: usize, product: u64) -> u64 {
        (self.hi[pipeline], self.lo[pipeline]) = (extend((product >> 32) as u32), extend(product as u32));
        self.lo[pipeline]
    }

    pub(super) fn divide(&mut self, pipeline: usize, dividend: u64, divisor: u64, signed: bool) {
        let (quotient, remainder) = divide(dividend as u32, divisor as u32, signed);
        (self.hi[pipeline], self.lo[pipeline]) = (extend(remainder), extend(quotient));
    }
}

/// `tge`, `tgeu`, `tlt`, `tltu`, `teq` or `tne`, by the low bits of its code.
fn trap(code: u32, s: u64, t: u64) -> Result<(), Cause> {
    let met = match code & 7 {
        0 => s as i64 >= t as i64,
        1 => s >= t,
        2 => (s as i64) < t as i64,
        3 => s < t,
        4 => s == t,
        _ => s != t,
    };
    if met { Err(Cause::Trap) } else { Ok(()) }
}

/// What a left or right access moves: the first address, and the bytes of the register.
fn partial(address: u32, size: usize, left: bool) -> (u32, std::ops::Range<usize>) {
    let within = address as usize % size;
    if left { (address - within as u32, size - 1 - within..size) } else { (address, 0..size - within) }
}

/// `target`, with `count` of its bytes from `to` on replaced by those of `source` from `from` on.
const fn splice(target: u32, to: usize, source: u32, from: usize, count: usize) -> u32 {
    let mask = u32::MAX >> (32 - 8 * count) << (8 * to);
    target & !mask | source >> (8 * from) << (8 * to) & mask
}

impl Core {
    #[inline(never)]
    pub(super) fn integer(&mut self, op: &Op) -> Result<(), Cause> {
        let word = Word(op.immediate);
        let registers = &mut self.registers;
        let (s, t, immediate) = (registers.low[word.rs()], registers.low[word.rt()], extend(word.signed()));
        let result = &mut registers.low[usize::from(op.d)];
        let narrow = |sum: Option<i32>| sum.map(|sum| sum as u64).ok_or(Cause::Overflow);
        let wide = |sum: Option<i64>| sum.map(|sum| sum as u64).ok_or(Cause::Overflow);
        match (word.opcode(), word.function()) {
            (0x00, 0x0d) => return Err(Cause::Break { code: break_code(word) }),
            (0x00, 0x11) => registers.hi[0] = s,
            (0x00, 0x13) => registers.lo[0] = s,
            (0x00, 0x1a) => registers.divide(0, s, t, true),
            (0x00, 0x1b) => registers.divide(0, s, t, false),
            (0x00, 0x20) => *result = narrow((s as i32).checked_add(t as i32))?,
            (0x00, 0x22) => *result = narrow((s as i32).checked_sub(t as i32))?,
            (0x00, 0x28) => *result = registers.shift_amount.into(),
            (0x00, 0x29) => registers.shift_amount = s as u32 & 15,
            (0x00, 0x2c) => *result = wide((s as i64).checked_add(t as i64))?,
            (0x00, 0x2e) => *result = wide((s as i64).checked_sub(t as i64))?,
            (0x00, code) => trap(code, s, t)?,
            (0x01, _) => match word.rt() {
                0x18 => registers.shift_amount = (s ^ immediate) as u32 & 15,
                0x19 => registers.shift_amount = ((s ^ immediate) as u32 & 7) * 2,
                code => trap(code as u32, s, immediate)?,
            },
            (0x08, _) => *result = narrow((s as i32).checked_add(immediate as i32))?,
            (0x18, _) => *result = wide((s as i64).checked_add(immediate as i64))?,
            _ => self.partial_store(word)?,
        }
        Ok(())
    }

    /// `swl`, `swr`, `sdl` and `sdr`.
    #[inline(never)]
    fn partial_store(&mut self, word: Word) -> Result<(), Cause> {
        let size = if matches!(word.opcode(), 0x2c | 0x2d) { 8 } else { 4 };
        let (address, part) = partial(self.address(word), size, matches!(word.opcode(), 0x2a | 0x2c));
        if let Some(whole) = self.memory.read_quickly(address & !3).filter(|_| size == 4) {
            let value = self.registers.low[word.rt()] as u32;
            let merged = splice(u32::from_le_bytes(whole), address as usize % 4, value, part.start, part.len());
            if self.memory.write_quickly(address & !3, merged.to_le_bytes()) {
                return Ok(());
            }
        }
        self.begin_slow_access(address, 1, Access::Write)?;
        if self.memory.isolated {
            Ok(())
        } else {
            self.memory.write(address, &self.registers.low[word.rt()].to_le_bytes()[part])
        }
    }

    /// `lwl`, `lwr`, `ldl` and `ldr`.
    #[inline(never)]
    pub(super) fn partial_load(&mut self, op: &Op) -> Result<(), Cause> {
        let word = Word(op.immediate);
        let size = if word.opcode() < 0x20 { 8 } else { 4 };
        let (address, part) = partial(self.address(word), size, matches!(word.opcode(), 0x1a | 0x22));
        let extends = size == 4 && (part.end == 4 || self.cpu == Cpu::R3000);
        let old = self.registers.low[usize::from(op.t)];
        let merged = if let Some(whole) = self.memory.read_quickly(address & !3).filter(|_| size == 4) {
            let low = splice(old as u32, part.start, u32::from_le_bytes(whole), address as usize % 4, part.len());
            old >> 32 << 32 | u64::from(low)
        } else {
            let mut bytes = old.to_le_bytes();
            self.begin_slow_access(address, 1, Access::Read)?;
            self.memory.read(address, &mut bytes[part])?;
            u64::from_le_bytes(bytes)
        };
        self.registers.low[usize::from(op.d)] = if extends { extend(merged as u32) } else { merged };
        Ok(())
    }
}

/// Assemblers put a short code in either half of the field.
fn break_code(word: Word) -> u32 {
    let code = word.0 >> 6 & 0xf_ffff;
    if code & 0x3ff == 0 { code >> 10 } else { code }
}
