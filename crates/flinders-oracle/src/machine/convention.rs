//! Where arguments and results go.

use std::str::FromStr;

use flinders_console::EeFloat;

use super::Machine;
use crate::cpu::{SP, V0, extend};
use crate::{Cause, Cpu, Error, Parameters, Scalar, Value};

const FIRST_ARGUMENT: usize = 4;
const FIRST_FLOAT_ARGUMENT: usize = 12;

/// How a function takes its arguments and gives its result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Convention {
    /// The PlayStation's: four words in registers and the rest on the stack, with floats as their bits.
    O32,
    /// The same, but up to two leading `f32` arguments and an `f32` result are in the FPU.
    O32Float,
    /// PS2 games': eight integers and eight floats in registers, counted apart.
    Eabi,
    /// Recent PS2 homebrew's: the first eight arguments in integer or float registers, by position.
    N32,
}

impl Convention {
    pub(crate) const fn usual(cpu: Cpu) -> Self {
        match cpu {
            Cpu::R3000 => Self::O32,
            Cpu::Ee => Self::Eabi,
        }
    }

    pub(crate) const fn is_narrow(self) -> bool {
        matches!(self, Self::O32 | Self::O32Float)
    }

    /// The stack that a callee may use above its stack pointer, whatever its arguments.
    pub(crate) const fn home_space(self) -> u32 {
        if self.is_narrow() { 16 } else { 0 }
    }

    pub(super) const fn result_slot(self, kind: Scalar) -> Slot {
        match kind {
            Scalar::F32 if !matches!(self, Self::O32) => Slot::Float(0),
            _ if kind.size() == 8 && self.is_narrow() => Slot::Pair(V0),
            _ => Slot::General(V0),
        }
    }
}

impl FromStr for Convention {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_ascii_lowercase().as_str() {
            "o32" => Ok(Self::O32),
            "o32-float" => Ok(Self::O32Float),
            "eabi" => Ok(Self::Eabi),
            "n32" => Ok(Self::N32),
            _ => Err(Error::Invalid(format!("`{name}` is not a convention: choose o32, o32-float, eabi or n32"))),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Slot {
    General(usize),
    /// This register and the next, low word first.
    Pair(usize),
    Float(usize),
    /// At this offset from the stack pointer.
    Stack(u32),
}

/// Walks a function's arguments in order.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    convention: Convention,
    /// Words or registers used; under `Eabi`, by integers alone.
    position: usize,
    floats: usize,
    stack: u32,
}

impl Cursor {
    pub(crate) const fn new(convention: Convention) -> Self {
        Self { convention, position: 0, floats: 0, stack: convention.home_space() }
    }

    /// How much stack the arguments so far take.
    pub(crate) const fn stack_size(self) -> u32 {
        self.stack
    }

    #[inline]
    pub(crate) fn next(&mut self, kind: Scalar) -> Slot {
        let float = kind == Scalar::F32;
        if self.convention.is_narrow() {
            return self.next_words(kind.size().div_ceil(4) as usize, float && self.convention == Convention::O32Float);
        }
        let counter = if float && self.convention == Convention::Eabi { &mut self.floats } else { &mut self.position };
        *counter += 1;
        match *counter - 1 {
            index @ ..8 if float => Slot::Float(FIRST_FLOAT_ARGUMENT + index),
            index @ ..8 => Slot::General(FIRST_ARGUMENT + index),
            _ => {
                self.stack += 8;
                Slot::Stack(self.stack - 8)
            }
        }
    }

    #[inline]
    fn next_words(&mut self, words: usize, float: bool) -> Slot {
        let first = self.position + (self.position & (words - 1));
        self.position = first + words;
        if float && first == self.floats && first < 2 {
            self.floats += 1;
            Slot::Float(FIRST_FLOAT_ARGUMENT + first)
        } else if first >= 4 {
            self.stack = 4 * self.position as u32;
            Slot::Stack(4 * first as u32)
        } else if words == 2 {
            Slot::Pair(FIRST_ARGUMENT + first)
        } else {
            Slot::General(FIRST_ARGUMENT + first)
        }
    }
}

impl Machine {
    pub(crate) const fn stack_pointer(&self) -> u32 {
        self.core.registers.low[SP] as u32
    }

    #[inline]
    pub(crate) fn put(&mut self, slot: Slot, value: Value) -> Result<(), Cause> {
        let wide = value.kind().size() == 8;
        let bits = if wide { value.bits() } else { extend(value.bits() as u32) };
        let registers = &mut self.core.registers;
        match slot {
            Slot::General(number) => registers.low[number] = bits,
            Slot::Pair(number) => {
                [registers.low[number], registers.low[number + 1]] = [bits, bits >> 32].map(|half| extend(half as u32))
            }
            Slot::Float(number) => registers.fpu.values[number] = EeFloat::from_bits(bits as u32),
            Slot::Stack(offset) => {
                let size = if wide || !self.convention.is_narrow() { 8 } else { 4 };
                self.core.memory.write(self.stack_pointer().wrapping_add(offset), &bits.to_le_bytes()[..size])?;
            }
        }
        Ok(())
    }

    /// The next argument of the function that is about to run.
    pub(crate) fn argument(&self, cursor: &mut Cursor, kind: Scalar) -> Result<Value, Error> {
        let registers = &self.core.registers;
        Ok(match cursor.next(kind) {
            Slot::General(number) => Value::new(kind, registers.low[number]),
            Slot::Pair(number) => Value::new(kind, join(registers.low[number], registers.low[number + 1])),
            Slot::Float(number) => Value::new(kind, registers.fpu.values[number].to_bits().into()),
            Slot::Stack(offset) => Value::from_bytes(
                kind,
                self.read_bytes(self.stack_pointer().wrapping_add(offset), kind.size() as usize)?,
            ),
        })
    }

    /// In a hook or a port, the function's arguments, by types that are known only at run time.
    pub fn arguments(&self, kinds: impl IntoIterator<Item = Scalar>) -> Result<Vec<Value>, Error> {
        let mut cursor = Cursor::new(self.convention);
        kinds.into_iter().map(|kind| self.argument(&mut cursor, kind)).collect()
    }

    pub(crate) fn parameters<P: Parameters>(&self) -> Result<P, Error> {
        let mut cursor = Cursor::new(self.convention);
        P::take(|kind| self.argument(&mut cursor, kind))
    }

    pub(crate) fn set_result(&mut self, result: Option<Value>) -> Result<(), Error> {
        Ok(result.map_or(Ok(()), |value| self.put(self.convention.result_slot(value.kind()), value))?)
    }
}

pub(super) const fn join(low: u64, high: u64) -> u64 {
    high << 32 | low & 0xffff_ffff
}
