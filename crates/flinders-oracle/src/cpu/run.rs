//! The two ways of running: whole blocks, and single steps with every delay spelled out.

use super::blocks::Block;
use super::decode::LIKELY;
use super::threaded::{End, run_steps};
use super::{Blocks, Core, Cpu, Exit, Kind, Pipeline, RA, Word, decode};
use crate::{Access, Cause};

/// Holds a delayed load's value until it lands.
const IN_FLIGHT: u8 = 33;
const NOT_TAKEN: u64 = u64::MAX;

/// Why the core handed control back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pause {
    /// It is about to run an address that was marked as a stop.
    Stop,
    /// It has just passed a `syscall`.
    Syscall,
    /// The instruction that it has just run touched a device, the status register or watched memory.
    Attention,
    /// The machine has cut the run short, since a device has something to do.
    Event,
}

impl Core {
    /// Runs until a pause or a fault. A fault leaves the program counter at its instruction.
    pub(crate) fn run(&mut self, blocks: &mut Blocks) -> Result<Pause, Cause> {
        loop {
            if self.pipeline.target.is_none() {
                if self.pipeline.load.is_none() {
                    if self.coverage.is_some() {
                        self.run_blocks::<true>(blocks)
                    } else {
                        self.run_blocks::<false>(blocks)
                    }?;
                }
                let pc = self.pipeline.pc;
                if pc == self.memory.map.return_address()
                    || self.pipeline.target.is_none() && blocks.stops_at(pc, &self.memory)
                {
                    return Ok(Pause::Stop);
                }
            }
            if let Some(pause) = self.step()? {
                return Ok(pause);
            }
        }
    }

    #[inline(never)]
    fn run_blocks<const COVERS: bool>(&mut self, blocks: &mut Blocks) -> Result<(), Cause> {
        let mut pc = self.pipeline.pc;
        self.in_block = true;
        self.polled.clear();
        let outcome = loop {
            let block = blocks.find(pc, self.cpu, &mut self.memory);
            let mut count = u32::from(block.length);
            if count == 0 || self.budget < count.into() {
                break Ok(());
            }
            self.block_length = count;
            let (how, next) = run_steps(self, block.steps.iter(), pc.wrapping_add(4 * count), 0);
            if how != End::Finished {
                if how == End::Failed {
                    let outcome;
                    (pc, outcome) = self.abandon_block(block, next);
                    break outcome;
                }
                count -= 1;
            }
            self.budget -= u64::from(count);
            self.history.ran(pc, count);
            if COVERS && let Some(coverage) = &mut self.coverage {
                coverage.note(pc, block.length_to_branch.into(), next != block.end());
            }
            pc = next;
        };
        (self.pipeline.pc, self.in_block) = (pc, false);
        outcome
    }

    /// Accounts for the part of a block that ran before a step failed, and gives that step's address.
    #[cold]
    #[inline(never)]
    fn abandon_block(&mut self, block: &Block, steps_left: u32) -> (u32, Result<(), Cause>) {
        let ((done, previous), start) = (block.before(steps_left), block.address);
        self.pipeline.target = (done == block.length_to_branch).then_some(self.destination);
        self.budget -= u64::from(done);
        self.history.ran(start, done.into());
        let address = start.wrapping_add(4 * u32::from(done));
        if std::mem::take(&mut self.needs_step) {
            if let Some(coverage) = self.coverage.as_mut().filter(|_| done > 0) {
                coverage.note(start, done.into(), self.destination != block.end());
            }
            return (address, Ok(()));
        }
        // A call or return has not happened until its delay slot is over.
        match previous.map(|op| op.kind) {
            Some(Kind::Jal | Kind::Jalr) => self.history.leave(),
            Some(Kind::Return) => self.history.enter(self.registers.low[RA] as u32),
            _ => {}
        }
        (address, Err(self.cause))
    }

    fn fetch(&self, address: u32) -> Result<Word, Cause> {
        if !address.is_multiple_of(4) {
            return Err(Cause::Unaligned { address, size: 4, access: Access::Execute });
        }
        match self.memory.instruction(address) {
            Some(0) if self.has_strayed(address) => Err(Cause::NoCode { address }),
            word => word.map(Word).ok_or(Cause::BadAddress { address, access: Access::Execute }),
        }
    }

    /// Whether the zero at the program counter is no `nop`, but memory into which nothing was loaded.
    fn has_strayed(&self, address: u32) -> bool {
        let jumped = self.history.recent().next() != Some(address.wrapping_sub(4));
        (self.wary || self.deadline.is_some())
            && self.pipeline.target.is_none()
            && self.memory.lacks_code(address)
            && (jumped || self.memory.is_untouched(address.wrapping_sub(4)))
    }

    /// Runs one instruction, whether or not it is a stop.
    pub(crate) fn step(&mut self) -> Result<Option<Pause>, Cause> {
        let Pipeline { pc, target: earlier_target, load: landing } = self.pipeline;
        let budget = self.budget.checked_sub(1).ok_or(Cause::InstructionLimit)?;
        let mut next = earlier_target.unwrap_or(pc.wrapping_add(4));
        // In a delay slot, the R3000A counts a branch from where it is going, and the R5900 from where it is.
        let mut op = decode(self.cpu, self.fetch(pc)?, if self.cpu == Cpu::Ee { pc.wrapping_add(4) } else { next });
        if op.leans_on_gp() && self.lacks_gp() {
            return Err(Cause::NoGlobalPointer);
        }
        let (written, delayed) = (op.d, op.is_delayed_load(self.cpu));
        if delayed {
            op.d = IN_FLIGHT;
            // `lwl` and `lwr` merge with a load that has not yet landed.
            if let Some((_, value)) = landing.filter(|&(register, _)| register == written) {
                (op.t, self.registers.low[usize::from(IN_FLIGHT)]) = (IN_FLIGHT, value);
            }
        }
        let mut target = NOT_TAKEN;
        match self.execute::<false>(op.kind, &op, [None; 2], next.wrapping_add(4), &mut target) {
            Ok(()) => {}
            Err(Exit::Annul) if earlier_target.is_some() => {}
            Err(Exit::Annul) => next = next.wrapping_add(4),
            Err(Exit::Fault) => return Err(self.cause),
        }
        if let Some((register, value)) = landing.filter(|&(register, _)| register != written) {
            self.registers.low[usize::from(register)] = value;
        }
        self.budget = budget;
        self.history.ran(pc, 1);
        if let Some(coverage) = &mut self.coverage {
            coverage.note(pc, 1, target != NOT_TAKEN);
        }
        // A branch in a delay slot is taken after one instruction at the first one's target. Consoles
        // show one exception: on the R5900, a plain branch on a coprocessor takes the first one's place.
        if self.cpu == Cpu::Ee
            && op.kind == Kind::BranchOnCoprocessor
            && op.immediate & LIKELY == 0
            && target != NOT_TAKEN
        {
            next = pc.wrapping_add(4);
        }
        self.pipeline = Pipeline {
            pc: next,
            target: (target != NOT_TAKEN).then_some(target as u32),
            load: delayed.then(|| (written, self.registers.low[usize::from(IN_FLIGHT)])),
        };
        let attention = std::mem::take(&mut self.attention).then_some(Pause::Attention);
        Ok(if op.kind == Kind::Syscall { Some(Pause::Syscall) } else { attention })
    }

    /// Lands a delayed load now, for the host to see. Gives what the register held.
    pub(crate) fn land_load(&mut self) -> Option<(u8, u64)> {
        let (register, value) = self.pipeline.load.take()?;
        Some((register, std::mem::replace(&mut self.registers.low[usize::from(register)], value)))
    }

    /// Undoes [`land_load`](Self::land_load), so that the code goes on as if nobody had looked.
    pub(crate) fn delay_load(&mut self, landed: Option<(u8, u64)>) {
        self.pipeline.load = landed;
        self.pipeline.load = self.land_load();
    }
}
