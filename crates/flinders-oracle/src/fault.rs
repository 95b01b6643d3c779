//! Why guest code stopped, and where.

use std::fmt;

use rabbitizer::{Instruction, InstructionDisplayFlags, InstructionFlags, IsaExtension, Vram};

use crate::Cpu;
use crate::cpu::{Flow, Word, decode};

const FRAMES_SHOWN: usize = 16;

/// What an address was used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Access {
    /// A load.
    Read,
    /// A store.
    Write,
    /// Fetching an instruction.
    Execute,
}

impl fmt::Display for Access {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Read => "read of",
            Self::Write => "write to",
            Self::Execute => "jump to",
        })
    }
}

/// Why a call stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// The word is not an instruction of this processor.
    #[error("unknown instruction {word:#010x}")]
    UnknownInstruction {
        /// The instruction word.
        word: u32,
    },
    /// There is no memory at the address.
    #[error("{access} bad address {address:#010x}")]
    BadAddress {
        /// The address.
        address: u32,
        /// What it was used for.
        access: Access,
    },
    /// A run of bytes starts in memory and does not end there.
    #[error("{access} {length} bytes at {address:#010x}, which run past the end of memory")]
    PastEnd {
        /// The first address.
        address: u32,
        /// How many bytes.
        length: u64,
        /// What they were used for.
        access: Access,
    },
    /// The address is not a multiple of the access's size.
    #[error("{access} unaligned address {address:#010x}, which must be a multiple of {size}")]
    Unaligned {
        /// The address.
        address: u32,
        /// The size of the access, in bytes.
        size: u32,
        /// What it was used for.
        access: Access,
    },
    /// The address is a hardware register that neither a device nor a hook serves.
    #[error("{access} unhooked hardware register {address:#010x}")]
    Hardware {
        /// The address.
        address: u32,
        /// What it was used for.
        access: Access,
    },
    /// The code went where nothing has been loaded.
    #[error("there is no code at {address:#010x}: load the program or overlay that holds it, or hook the function")]
    NoCode {
        /// The address.
        address: u32,
    },
    /// The code reached for a global through `$gp`, which is 0.
    #[error("$gp is not known: give a symbol `_gp` or `__SN_GP_BASE`, or set the register")]
    NoGlobalPointer,
    /// A lone call tried to read the disc.
    #[error("there is no disc in the drive: open the disc as the program, or insert it")]
    NoDisc,
    /// The code waits for something that cannot happen.
    #[error("nothing can end this wait for {0}")]
    EndlessWait(&'static str),
    /// The call ran for longer than its limit.
    #[error("the instruction limit was reached: an endless loop, or a limit that is too low")]
    InstructionLimit,
    /// A trapping addition or subtraction overflowed.
    #[error("integer overflow in a trapping instruction")]
    Overflow,
    /// The condition of a trap instruction held.
    #[error("a trap instruction's condition held")]
    Trap,
    /// A `break` ran.
    #[error("break {code}{}", meaning_of_break(*code))]
    Break {
        /// The instruction's code.
        code: u32,
    },
    /// The code called `abort`.
    #[error("abort was called")]
    Abort,
    /// The code asked the kernel for something that has no stand-in.
    #[error("system call {number} ({:#x}) has no stand-in: hook the function that makes it", number.unsigned_abs())]
    SystemCall {
        /// The call's number.
        number: i32,
    },
    /// The code called a function of the PlayStation's BIOS that has no stand-in.
    #[error(
        "BIOS function {table}({number:#04x}) has no stand-in: hook `{table}({number:02X}h)`, or the function that calls it"
    )]
    Bios {
        /// `A`, `B` or `C`.
        table: char,
        /// Its number in that table.
        number: u32,
    },
    /// The code tried to reach the PS2's I/O processor, which serves files, pads and sound.
    #[error("there is no I/O processor: hook the library function that asks for it, such as `write`")]
    IoProcessor,
    /// The code started a program on a vector unit.
    #[error("VU micro mode is not supported: hook the function that starts the microprogram")]
    MicroMode,
    /// The code did something else that these machines leave out.
    #[error("{0} is not supported")]
    Unsupported(&'static str),
}

const fn meaning_of_break(code: u32) -> &'static str {
    match code {
        1 => ", which the PlayStation's startup code runs if `main` returns",
        6 => ", which compilers use for a division that overflows",
        7 => ", which compilers use for division by zero",
        _ => "",
    }
}

/// An address, with the symbol that it lies in.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The address.
    pub address: u32,
    /// The symbol's name, and how far into it the address is.
    pub symbol: Option<(String, u32)>,
}

impl fmt::Display for Location {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.symbol {
            Some((name, 0)) => write!(formatter, "{name} ({:#010x})", self.address),
            Some((name, offset)) => write!(formatter, "{name}+{offset:#x} ({:#010x})", self.address),
            None => write!(formatter, "{:#010x}", self.address),
        }
    }
}

/// A call that stopped before it returned.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fault {
    /// Why.
    pub cause: Cause,
    /// The instruction that could not run.
    pub location: Location,
    /// The last instructions, oldest first, with their addresses. The one that could not run is last, if it exists.
    pub recent: Vec<(u32, String)>,
    /// The calls that led here, innermost first.
    pub call_stack: Vec<Location>,
    /// How many instructions had run.
    pub instructions: u64,
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}\n  at {}, after {} instructions", self.cause, self.location, self.instructions)?;
        if !self.recent.is_empty() {
            write!(formatter, "\nlast instructions:")?;
        }
        for (index, (address, text)) in self.recent.iter().enumerate() {
            let stopped = index + 1 == self.recent.len() && *address == self.location.address;
            write!(formatter, "\n{} {address:08x}  {text}", if stopped { ">" } else { " " })?;
        }
        write!(formatter, "\ncall stack:\n  {}", self.location)?;
        for call in self.call_stack.iter().take(FRAMES_SHOWN) {
            write!(formatter, "\n  {call}")?;
        }
        if self.call_stack.len() > FRAMES_SHOWN {
            write!(formatter, "\n  and more")?;
        }
        Ok(())
    }
}

impl std::error::Error for Fault {}

/// One instruction as assembly. `name` spells the target of a branch.
pub(crate) fn disassemble(cpu: Cpu, word: u32, address: u32, name: impl Fn(u32) -> String) -> String {
    let extension = if cpu == Cpu::Ee { IsaExtension::R5900EE } else { IsaExtension::R3000GTE };
    let instruction = Instruction::new(word, Vram::new(address), InstructionFlags::new_extension(extension));
    let target = match decode(cpu, Word(word), address.wrapping_add(4)).flow() {
        Flow::Either(target) | Flow::Jump(target) | Flow::Call(Some(target)) => Some(name(target)),
        _ => None,
    };
    let text = instruction.display(&InstructionDisplayFlags::new(), target, 0).to_string();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}
