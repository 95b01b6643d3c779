//! Reading a function's code: for its constants, and for the branches that no case took.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::ops::Range;

use crate::cpu::{Coverage, Flow, GP, Kind, Op, SP, Word, decode};
use crate::{Location, Machine};

const MOST_INSTRUCTIONS: usize = 1 << 18;

/// What no input did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Missed {
    /// Took this branch.
    Taken,
    /// Fell through this branch.
    NotTaken,
    /// Came to this branch at all.
    Branch,
    /// Came to this entry of a jump table. It is found only in a function whose symbol has a size.
    Case,
}

/// A part of the original that no valid input reached.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Unreached {
    /// Where the instruction is.
    pub location: Location,
    /// The instruction, as assembly.
    pub instruction: String,
    /// What never happened there.
    pub missed: Missed,
}

impl fmt::Display for Missed {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Taken => "never taken",
            Self::NotTaken => "always taken",
            Self::Branch => "never reached",
            Self::Case => "never jumped to",
        })
    }
}

impl fmt::Display for Unreached {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: `{}` was {}", self.location, self.instruction, self.missed)
    }
}

/// The instructions that can be reached from some addresses.
struct Walk<'a> {
    machine: &'a Machine,
    code: BTreeMap<u32, Op>,
    /// Apart from `code`, since control goes on from one only if something also jumps to it.
    delay_slots: BTreeMap<u32, Op>,
    /// The one function to keep to, if those that it calls are left out.
    within: Option<Range<u32>>,
}

impl<'a> Walk<'a> {
    fn new(machine: &'a Machine, function: u32, within: Option<Range<u32>>) -> Self {
        let mut walk = Self { machine, code: BTreeMap::new(), delay_slots: BTreeMap::new(), within };
        walk.follow(function);
        walk
    }

    fn op(&self, address: u32) -> Option<Op> {
        let word = self.machine.core.memory.peek_word(address).filter(|_| address.is_multiple_of(4))?;
        let op = decode(self.machine.cpu(), Word(word), address.wrapping_add(4));
        // The BIOS's tables, and a function that has been replaced, are not the original's code.
        let foreign = self.machine.is_replaced(address) || self.machine.is_bios(address);
        let is_own =
            self.within.as_ref().is_none_or(|within| within.contains(&self.machine.core.memory.map.canonical(address)));
        (op.kind != Kind::Unknown && !foreign && is_own).then_some(op)
    }

    fn follow(&mut self, start: u32) {
        let mut pending = vec![start];
        while let Some(address) = pending.pop().filter(|_| self.code.len() < MOST_INSTRUCTIONS) {
            let Some(op) = self.op(address).filter(|_| !self.code.contains_key(&address)) else { continue };
            self.code.insert(address, op);
            let (next, after) = (address.wrapping_add(4), address.wrapping_add(8));
            match op.flow() {
                Flow::Next => pending.push(next),
                Flow::Call(_) if self.within.is_some() => pending.push(after),
                Flow::Either(target) | Flow::Call(Some(target)) => pending.extend([target, after]),
                Flow::Jump(target) => pending.push(target),
                Flow::Call(None) => pending.push(after),
                Flow::Computed | Flow::Return => {}
            }
            if op.flow() != Flow::Next {
                self.delay_slots.extend(self.op(next).map(|op| (next, op)));
            }
        }
    }

    /// Follows the code that only a jump table leads to, and gives where each piece starts.
    fn follow_cases(&mut self) -> Vec<u32> {
        let symbols = &self.machine.symbols;
        let jumps = self.code.iter().filter(|(_, op)| op.flow() == Flow::Computed);
        let functions: BTreeSet<_> = jumps
            .filter_map(|(&jump, _)| {
                symbols.containing(jump).map(|(symbol, offset)| (jump.wrapping_sub(offset), symbol.size))
            })
            .collect();
        let words = functions.into_iter().flat_map(|(start, size)| (start..start.saturating_add(size)).step_by(4));
        let mut cases = Vec::new();
        for address in words.take(MOST_INSTRUCTIONS) {
            let known = self.code.contains_key(&address) || self.delay_slots.contains_key(&address);
            if !known && self.machine.core.memory.peek_word(address) != Some(0) && self.op(address).is_some() {
                cases.push(address);
                self.follow(address);
            }
        }
        cases
    }
}

/// What can be read off a function and those that it calls.
pub(crate) struct Code {
    /// The numbers that they build from immediates. Inputs like them reach rare branches.
    pub(crate) constants: Vec<u32>,
    pub(crate) addresses: BTreeSet<u32>,
    pub(crate) uses_cop2: bool,
}

impl Code {
    pub(crate) fn of(machine: &Machine, function: u32) -> Self {
        let mut walk = Walk::new(machine, function, None);
        walk.follow_cases();
        walk.code.append(&mut walk.delay_slots);
        let is_cop2 = |&address: &u32| {
            machine
                .core
                .memory
                .peek_word(address)
                .is_some_and(|word| matches!(word >> 26, 0x12 | 0x32 | 0x36 | 0x3a | 0x3e))
        };
        Self {
            constants: constants(&walk),
            uses_cop2: walk.code.keys().any(is_cop2),
            addresses: walk.code.into_keys().collect(),
        }
    }
}

fn constants(walk: &Walk) -> Vec<u32> {
    let (mut upper, mut constants) = ([0; 33], BTreeSet::new());
    for op in walk.code.values().filter(|op| op.kind == Kind::Lui || ![SP, GP].contains(&op.s.into())) {
        match op.kind {
            Kind::Lui => upper[usize::from(op.d)] = op.immediate,
            Kind::Addiu | Kind::Daddiu | Kind::Ori => {
                constants.extend([upper[usize::from(op.s)].wrapping_add(op.immediate)])
            }
            Kind::Slti | Kind::Sltiu | Kind::Andi | Kind::Xori => {}
            _ => continue,
        }
        constants.insert(op.immediate);
    }
    constants.into_iter().collect()
}

/// How many ways a function's own branches can go, and how many of them some case went.
pub(crate) struct OwnBranches {
    pub(crate) ways: u64,
    pub(crate) reached: u64,
    pub(crate) unreached: Vec<Unreached>,
}

pub(crate) fn own_branches(machine: &Machine, function: u32, coverage: &Coverage) -> OwnBranches {
    let named = machine.symbols.containing(function).filter(|(_, offset)| *offset == 0);
    let within = named.map_or(function..u32::MAX, |(symbol, _)| machine.symbols.extent(symbol));
    let (branches, unreached) = missed_in(Walk::new(machine, function, Some(within)), coverage);
    let cases = unreached.iter().filter(|unreached| unreached.missed == Missed::Case).count() as u64;
    let missed: u64 = unreached.iter().map(|unreached| if unreached.missed == Missed::Branch { 2 } else { 1 }).sum();
    OwnBranches { ways: 2 * branches + cases, reached: 2 * branches + cases - missed, unreached }
}

/// The count of conditional branches, with those of the functions that it calls, and what was missed.
pub(super) fn unreached(machine: &Machine, function: u32, coverage: &Coverage) -> (u64, Vec<Unreached>) {
    missed_in(Walk::new(machine, function, None), coverage)
}

fn missed_in(mut walk: Walk, coverage: &Coverage) -> (u64, Vec<Unreached>) {
    let (machine, mut ways) = (walk.machine, BTreeMap::<u32, u8>::new());
    // Only a computed jump leads to code of the function's own that has not been found yet.
    let has_more = walk.within.is_none() || walk.code.values().any(|op| op.flow() == Flow::Computed);
    for (&(first, count), &seen) in coverage.runs.iter().filter(|(_, seen)| **seen != 0) {
        // A delay slot that was stepped alone is not a place to go on from.
        if has_more && (count > 1 || !walk.delay_slots.contains_key(&first)) {
            walk.follow(first);
        }
        *ways.entry(first.wrapping_add(4 * (count - 1))).or_default() |= seen;
    }
    let mut missed: BTreeMap<_, _> = walk.follow_cases().into_iter().map(|address| (address, Missed::Case)).collect();
    let forks =
        |(address, op): &(&u32, &Op)| matches!(op.flow(), Flow::Either(target) if target != address.wrapping_add(8));
    // A compiler's check for division by zero only ever goes one way in a case that is valid.
    let is_break = |address: u32| machine.core.memory.peek_word(address).is_some_and(|word| word & 0xfc00_003f == 0x0d);
    let counts = |address: &u32| walk.within.is_none() || !is_break(address.wrapping_add(8));
    let branches: Vec<_> = walk.code.iter().filter(forks).map(|(&address, _)| address).filter(counts).collect();
    for &address in &branches {
        let seen = ways.get(&address).map_or(0, |&ways| usize::from(ways));
        missed.extend([Missed::Branch, Missed::Taken, Missed::NotTaken].get(seen).map(|&missed| (address, missed)));
    }
    let describe = |(address, missed)| Unreached {
        location: machine.locate(address),
        instruction: machine.disassemble(address).unwrap_or_default(),
        missed,
    };
    (branches.len() as u64, missed.into_iter().map(describe).collect())
}
