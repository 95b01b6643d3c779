//! Runs of instructions, decoded once.
//!
//! A block ends after a branch's delay slot, or before anything that needs care: a stop, a load
//! whose delay can be seen, a branch in a delay slot. An empty block is left to the single stepper.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::threaded::Step;
use super::{Cpu, Flow, Kind, Op, Word, decode};
use crate::memory::Memory;

const SLOTS: usize = 4096;
/// In instructions. With a delay slot after them, each has a bit of [`Block::kept`].
const LONGEST: u8 = 63;
const MOST_BLOCKS: usize = 1 << 17;
/// No instruction is there, and its block is empty, so a match is harmless.
const VACANT: u32 = 1;

#[derive(Clone)]
pub(super) struct Block {
    pub(super) address: u32,
    /// In instructions.
    pub(super) length: u8,
    /// Up to and including its branch.
    pub(super) length_to_branch: u8,
    /// A bit for each instruction that has a step. A `nop` needs none.
    kept: u64,
    pub(super) steps: Arc<[Step]>,
}

impl Block {
    fn empty(address: u32) -> Self {
        Self { address, length: 0, length_to_branch: 0, kept: 0, steps: Arc::default() }
    }

    pub(super) const fn end(&self) -> u32 {
        self.address.wrapping_add(4 * self.length as u32)
    }

    /// Of the step that `left` more follow: how many instructions come before it, and the step before it.
    pub(super) fn before(&self, left: u32) -> (u8, Option<Op>) {
        let earlier = &self.steps[..self.steps.len() - left as usize - 1];
        let kept_from_it = earlier.iter().fold(self.kept, |kept, _| kept & (kept - 1));
        (kept_from_it.trailing_zeros() as u8, earlier.last().map(|step| step.op))
    }
}

pub(crate) struct Blocks {
    slots: Box<[Block; SLOTS]>,
    all: HashMap<u32, Block>,
    /// The canonical addresses at which the machine wants control back.
    stops: BTreeSet<u32>,
    /// By the low bits of an address, whether any stop has them, which spares nearly every search.
    maybe_stops: Box<[bool; SLOTS]>,
}

const fn slot(address: u32) -> usize {
    (address >> 2 ^ address >> 14) as usize % SLOTS
}

impl Default for Blocks {
    fn default() -> Self {
        Self {
            slots: vec![Block::empty(VACANT); SLOTS].try_into().unwrap_or_else(|_| unreachable!("it has that length")),
            all: HashMap::new(),
            stops: BTreeSet::new(),
            maybe_stops: Box::new([false; SLOTS]),
        }
    }
}

impl Blocks {
    pub(crate) fn stop_at(&mut self, address: u32, memory: &mut Memory) {
        self.maybe_stops[address as usize / 4 % SLOTS] = true;
        memory.code_changed |= self.stops.insert(memory.map.canonical(address));
    }

    pub(super) fn stops_at(&self, address: u32, memory: &Memory) -> bool {
        memory.map.kernel_entries().contains(&address)
            || self.maybe_stops[address as usize / 4 % SLOTS] && self.stops.contains(&memory.map.canonical(address))
    }

    #[inline(always)]
    pub(super) fn find(&mut self, address: u32, cpu: Cpu, memory: &mut Memory) -> &Block {
        if self.slots[slot(address)].address != address || memory.code_changed {
            self.fill_slot(address, cpu, memory);
        }
        &self.slots[slot(address)]
    }

    #[cold]
    #[inline(never)]
    fn fill_slot(&mut self, address: u32, cpu: Cpu, memory: &mut Memory) {
        if memory.code_changed || self.all.len() > MOST_BLOCKS {
            for address in std::mem::take(&mut self.all).into_keys() {
                self.slots[slot(address)] = Block::empty(VACANT);
            }
            memory.forget_code();
        }
        if !self.all.contains_key(&address) {
            self.all.insert(address, self.translate(address, cpu, memory));
        }
        self.slots[slot(address)] = self.all[&address].clone();
    }

    fn translate(&self, address: u32, cpu: Cpu, memory: &mut Memory) -> Block {
        let (mut ops, mut branches) = (Vec::new(), false);
        // The stepper says whether empty memory is a fault.
        let missing = memory.fetch_for_decoding(address) == Some(0) && memory.lacks_code(address);
        while !branches && !missing && ops.len() < LONGEST.into() {
            let at = address.wrapping_add(4 * ops.len() as u32);
            let (Some(op), after) = (self.plain_op(at, cpu, memory), at.wrapping_add(4)) else { break };
            if op.flow() != Flow::Next {
                let delay_slot = self.plain_op(after, cpu, memory);
                let Some(next) = delay_slot.filter(|next| next.flow() == Flow::Next && !next.is_delayed_load(cpu))
                else {
                    break;
                };
                ops.extend([op, next]);
                branches = true;
            } else if op.is_delayed_load(cpu)
                && memory.fetch_for_decoding(after).is_none_or(|next| may_use(Word(next), op.d))
            {
                break;
            } else {
                ops.push(op);
            }
        }
        let (length, mut latest) = (ops.len() as u8, None);
        Block {
            address,
            length,
            length_to_branch: length - u8::from(branches),
            kept: ops.iter().rfold(0, |kept, op| kept << 1 | u64::from(op.kind != Kind::Nop)),
            steps: ops.iter().filter(|op| op.kind != Kind::Nop).map(|&op| Step::new(op, &mut latest)).collect(),
        }
    }

    fn plain_op(&self, address: u32, cpu: Cpu, memory: &mut Memory) -> Option<Op> {
        if self.stops_at(address, memory) {
            return None;
        }
        let op = decode(cpu, Word(memory.fetch_for_decoding(address)?), address.wrapping_add(4));
        (op.kind != Kind::Syscall).then_some(op)
    }
}

/// Errs towards yes, which costs only speed.
fn may_use(word: Word, register: u8) -> bool {
    [word.rs(), word.rt()].contains(&register.into())
}
