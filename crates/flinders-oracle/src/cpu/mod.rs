//! One interpreter for both processors.
//!
//! The R3000A's registers are kept sign-extended to 64 bits, where its instructions and the
//! R5900's agree. The decoder decides which instructions exist.

mod blocks;
mod coprocessor;
mod decode;
mod exception;
mod execute;
mod fpu;
mod history;
mod idle;
mod integer;
mod mmi;
mod mmi_multiply;
mod polled;
mod registers;
mod run;
mod threaded;
mod vu0;
mod vu0_float;

use std::fmt;
use std::str::FromStr;

pub(crate) use blocks::Blocks;
pub(crate) use coprocessor::{CAUSE, STATUS};
pub(crate) use decode::{Flow, Kind, Op, Word, decode};
pub(crate) use exception::{EPC, INTERRUPT, INTERRUPTS_ON, SYSTEM_CALL};
pub(crate) use history::{Coverage, History};
pub(crate) use idle::Idle;
pub(crate) use registers::{GP, RA, Register, Registers, SP, V0};
pub(crate) use run::Pause;

use crate::memory::Memory;
use crate::{Cause, Error};

/// A console takes one cycle for most instructions, and several for a load or a miss of its cache.
pub(crate) const CYCLES_PER_INSTRUCTION: u64 = 2;

/// Which console's processor a machine has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Cpu {
    /// The PlayStation's R3000A, with the GTE.
    R3000,
    /// The PlayStation 2's Emotion Engine: an R5900 with its FPU, and VU0 in macro mode.
    Ee,
}

impl FromStr for Cpu {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_ascii_lowercase().as_str() {
            "r3000" | "r3000a" | "ps1" | "psx" => Ok(Self::R3000),
            "ee" | "r5900" | "ps2" => Ok(Self::Ee),
            _ => Err(Error::Invalid(format!("`{name}` is not a processor: choose r3000 or ee"))),
        }
    }
}

impl fmt::Display for Cpu {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::R3000 => "r3000",
            Self::Ee => "ee",
        })
    }
}

/// Why an instruction did not simply pass on to the next.
enum Exit {
    /// A likely branch was not taken, so its delay slot is skipped.
    Annul,
    /// The cause is left in the core, so that results stay in the host's registers.
    Fault,
}

/// What is in flight between two instructions.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Pipeline {
    pub(crate) pc: u32,
    /// Set in the delay slot of a branch that was taken.
    target: Option<u32>,
    /// A register, and what a load gives it after one more instruction.
    pub(crate) load: Option<(u8, u64)>,
}

impl Pipeline {
    pub(crate) const fn at(pc: u32) -> Self {
        Self { pc, target: None, load: None }
    }

    const fn is_settled(self) -> bool {
        self.target.is_none() && self.load.is_none()
    }
}

pub(crate) struct Core {
    pub(crate) cpu: Cpu,
    pub(crate) registers: Registers,
    pub(crate) memory: Memory,
    pub(crate) pipeline: Pipeline,
    /// How many more instructions may run.
    pub(crate) budget: u64,
    /// Why an instruction last failed.
    cause: Cause,
    /// Where the block that failed would have gone.
    destination: u32,
    /// A block is running, so neither the time nor the program counter is up to date.
    in_block: bool,
    /// The instructions of the block that is running.
    block_length: u32,
    polled: polled::Polled,
    /// An instruction of a block has failed only because it must be stepped.
    needs_step: bool,
    /// The instruction being stepped has done something that the machine must look at.
    attention: bool,
    /// While the clock runs: the cycle at which the budget will be used up.
    pub(crate) deadline: Option<u64>,
    /// Stop at what is surely a mistake of the host's, though a console would go on: `$gp` or code is missing.
    pub(crate) wary: bool,
    pub(crate) history: History,
    pub(crate) coverage: Option<Coverage>,
}

impl Core {
    pub(crate) fn new(cpu: Cpu) -> Self {
        Self {
            cpu,
            registers: Registers::new(cpu),
            memory: Memory::new(cpu),
            pipeline: Pipeline::default(),
            budget: 0,
            cause: Cause::InstructionLimit,
            destination: 0,
            in_block: false,
            block_length: 0,
            polled: polled::Polled::default(),
            needs_step: false,
            attention: false,
            deadline: None,
            wary: false,
            history: History::default(),
            coverage: None,
        }
    }

    /// In cycles. The clock stands still until something needs a device.
    pub(crate) fn now(&self) -> u64 {
        match self.deadline {
            Some(deadline) => deadline.wrapping_sub(self.budget.wrapping_mul(CYCLES_PER_INSTRUCTION)),
            None => self.memory.console().map_or(0, |console| console.now),
        }
    }

    /// Starts the clock if it stands, and brings the devices up to it.
    pub(crate) fn synchronise(&mut self) {
        let now = self.now();
        self.deadline = Some(now.wrapping_add(self.budget.wrapping_mul(CYCLES_PER_INSTRUCTION)));
        self.memory.console_mut().advance(now);
    }

    /// Changes the budget with no time passing.
    #[inline]
    pub(crate) const fn set_budget(&mut self, budget: u64) {
        if let Some(deadline) = &mut self.deadline {
            *deadline = deadline.wrapping_add(budget.wrapping_sub(self.budget).wrapping_mul(CYCLES_PER_INSTRUCTION));
        }
        self.budget = budget;
    }
}

/// A word as a 64-bit register holds it.
#[inline(always)]
pub(crate) const fn extend(word: u32) -> u64 {
    word as i32 as u64
}
