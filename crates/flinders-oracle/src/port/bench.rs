//! The two machines of a check: the original alone, and the original with the port linked in.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use super::Port;
use super::inputs::Inputs;
use super::unit::Unit;
use super::usage::Side;
use crate::check::{Translation, values_of};
use crate::cpu::{Coverage, GP, Register, extend};
use crate::machine::{Cursor, Effects};
use crate::memory::Redirects;
use crate::symbols::Table;
use crate::types::{Signature, Types};
use crate::{Error, Machine, Return, Scalar, Snapshot, Symbol, Value};

/// The start of the area for inputs holds the functions that generated pointers lead to, and what they return.
const CALLBACKS: usize = 12;
const MOST_WORDS: usize = 8;
pub(super) const CALLBACK_RESULT: u32 = 0x400;
pub(super) const FIRST_BLOCK: u32 = 0x1000;
/// Enough for any function; an endless loop must not fill the host's memory.
const MOST_CALLS: usize = 4096;
/// `$a0` to `$t9`, which a function must not rely on unless they hold its arguments.
const UNSAVED: Range<usize> = 4..26;
/// How much of the stack is filled to see whether a function reads what it has not written.
const JUNK_STACK: u32 = 2048;
/// In cycles: over two lines of the picture, so that every timer has moved.
const DELAY: u64 = 5003;

/// A call that leaves no other trace: through a generated pointer, or of a function that was stubbed out.
#[derive(Clone, PartialEq)]
pub(super) struct Call {
    /// The original's address.
    pub(super) callee: u32,
    pub(super) words: Vec<u32>,
}

type Calls = Rc<RefCell<Vec<Call>>>;

/// All that one side did in a case.
pub(super) struct Run {
    pub(super) ending: Result<Return, Error>,
    pub(super) effects: Effects,
    pub(super) registers: Vec<u128>,
    pub(super) calls: Vec<Call>,
    /// How much of the limit it used: its instructions, and the work and the waits of the kernel and the stand-ins.
    pub(super) instructions: u64,
    /// At the function's entry.
    pub(super) stack_pointer: u32,
}

/// The state that cases start from, on each side.
#[derive(Clone)]
pub(super) struct Start {
    pub(super) states: [Snapshot; 2],
    /// The original's memory that the port has taken the place of.
    pub(super) lost: Vec<Range<u32>>,
    /// In which frame of the game the call was captured, if it was.
    pub(super) frame: Option<u64>,
}

/// One case on one side.
#[derive(Clone, Copy)]
pub(super) struct Trial<'a> {
    pub(super) start: &'a Start,
    pub(super) inputs: &'a Inputs,
    pub(super) ranks: &'a [i128],
    pub(super) disturbance: Option<Disturbance>,
}

/// A change that should make no difference to a call, made to see whether it does.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Disturbance {
    /// Other junk in the registers and the stack that hold no input.
    Junk,
    /// Starting a little later.
    Delay,
}

pub(super) struct Bench {
    /// By [`Side`].
    pub(super) machines: [Machine; 2],
    /// As loaded.
    pub(super) fresh: Start,
    calls: Calls,
    to_port: Redirects,
}

/// The RAM that is not the kernel's, the scratchpad, and the heap of the stand-in `malloc`.
pub(super) fn is_game_memory(machine: &Machine, address: u32) -> bool {
    let map = machine.core.memory.map;
    (map.address_of(0x1_0000)..map.ram_end()).contains(&address)
        || map.heap().contains(&address)
        || matches!(address >> 20, 0x1f8 | 0x700)
}

/// How many words of general registers and stack a function's arguments take.
fn words_of(signature: &Signature, types: &Types, machine: &Machine) -> usize {
    let kinds = signature.parameters.iter().map_while(|(_, id)| types.scalar(*id));
    let is_word =
        |kind: &Scalar| kind.size() <= 4 && (!kind.is_float() || machine.convention == crate::Convention::O32);
    kinds.take_while(is_word).count().min(MOST_WORDS)
}

/// The address of a made-up function that notes its arguments.
pub(super) fn callback(machine: &Machine, index: usize, signature: &Signature, types: &Types) -> u32 {
    callback_at(machine, index % CALLBACKS, words_of(signature, types, machine))
}

fn callback_at(machine: &Machine, index: usize, words: usize) -> u32 {
    machine.core.memory.map.inputs().start + 8 * (index * (MOST_WORDS + 1) + words) as u32
}

/// Puts at `address` a function that notes its arguments, and gives what `result` does.
fn note_calls(
    machine: &mut Machine,
    address: u32,
    call: Call,
    calls: &Calls,
    result: impl Fn(&Machine) -> Result<i32, Error> + 'static,
) -> Result<(), Error> {
    let calls = Rc::clone(calls);
    machine.replace(address.into(), move |machine| {
        let (mut call, mut cursor) = (call.clone(), Cursor::new(machine.convention));
        for word in &mut call.words {
            *word = machine.argument(&mut cursor, Scalar::U32)?.bits() as u32;
        }
        let mut calls = calls.borrow_mut();
        let has_room = calls.len() < MOST_CALLS;
        calls.extend(has_room.then_some(call));
        machine.set_result(Some(result(machine)?.into()))
    })
}

impl Bench {
    pub(super) fn new(port: &Port, unit: &Unit, types: &Types) -> Result<Self, Error> {
        let mut machines = [port.load_original(unit.overlay.as_deref())?, port.load_original(unit.overlay.as_deref())?];
        let state = machines[0].save();
        let fresh = Start { states: [state.clone(), state.clone()], lost: Vec::new(), frame: None };
        let mut bench = Self { machines, fresh, calls: Calls::default(), to_port: unit.to_port.clone() };
        bench.add_stand_ins(port, unit, types)?;
        for machine in &mut bench.machines {
            port.fix_hardware(machine)?;
            let cell = machine.core.memory.map.inputs().start + CALLBACK_RESULT;
            for (index, words) in (0..CALLBACKS).flat_map(|index| (0..=MOST_WORDS).map(move |words| (index, words))) {
                let callee = callback_at(machine, index, words);
                note_calls(machine, callee, Call { callee, words: vec![0; words] }, &bench.calls, move |machine| {
                    machine.read(cell)
                })?;
            }
            machine.checking = true;
        }
        let [original, ported] = &mut bench.machines;
        ported.core.memory.redirects = unit.image.redirects(original);
        if unit.image.replaces_original {
            ported.symbols = Table::new(original.core.memory.map);
        }
        let named = unit.image.pieces.iter().filter(|piece| !piece.name.is_empty());
        ported.symbols.extend(named.map(|piece| Symbol::new(&piece.name, piece.addresses.start, piece.size())));
        bench.fresh = bench.start(unit, &state, None)?;
        Ok(bench)
    }

    fn add_stand_ins(&mut self, port: &Port, unit: &Unit, types: &Types) -> Result<(), Error> {
        let ([original, ported], image) = (&mut self.machines, &unit.image);
        let all = if port.manifest.all_stand_ins { original.bind_stand_ins()? } else { Vec::new() };
        // Compilers call `memcpy` and its like unasked.
        let needed = image.missing.iter().filter(|name| Machine::stand_in_names().any(|known| known == *name));
        let implied = all.into_iter().map(String::from).chain(needed.cloned()).map(super::manifest::given);
        let listed = port.manifest.stand_ins.iter().map(|(place, name)| (place.clone(), name.clone()));
        for (place, name) in implied.map(|name| (name.clone(), name)).chain(listed) {
            let missing = image.missing_address(place.get_ref());
            let address = match crate::link::original_symbol(original, place.get_ref()).and_then(Result::ok).or(missing)
            {
                Some(address) => address,
                None => port.source.blame(&place, original.address(place.get_ref()))?,
            };
            let address = original.core.memory.map.canonical(address);
            let words = types.signature(place.get_ref()).map_or(0, |signature| words_of(signature, types, original));
            let put = |machine: &mut Machine, at: u32| match name.get_ref().as_str() {
                // What the original lacks, it cannot be seen to call.
                kind @ ("nop" | "fail") if missing.is_none() => {
                    let result = if kind == "nop" { 0 } else { -1 };
                    note_calls(machine, at, Call { callee: address, words: vec![0; words] }, &self.calls, move |_| {
                        Ok(result)
                    })
                }
                other if Machine::stand_in_names().any(|known| known == other) => {
                    port.source.blame(&place, machine.stand_in(at, other))
                }
                other => Err(port.source.mistake(
                    name.span(),
                    format!("there is no stand-in `{other}`"),
                    crate::suggest::did_you_mean(other, Machine::stand_in_names()),
                )),
            };
            put(original, address)?;
            put(ported, unit.to_port.address(address))?;
            if !image.replaces_original && unit.to_port.address(address) != address {
                put(ported, address)?;
            }
        }
        Ok(())
    }

    pub(super) fn reset(&mut self) -> Result<(), Error> {
        self.machines.iter_mut().zip(&self.fresh.states).try_for_each(|(machine, state)| machine.restore(state))
    }

    /// Makes the port's side of one of the original's states.
    pub(super) fn start(&mut self, unit: &Unit, state: &Snapshot, frame: Option<u64>) -> Result<Start, Error> {
        let ([original, ported], image) = (&mut self.machines, &unit.image);
        original.restore(state)?;
        let state = &original.save();
        ported.restore(state)?;
        let redirects = std::mem::take(&mut ported.core.memory.redirects);
        image.segments.iter().try_for_each(|segment| ported.load_segment(segment))?;
        let mut lost: Vec<_> = image
            .segments
            .iter()
            .map(|segment| segment.addresses(original.core.memory.map))
            .filter(|_| !image.replaces_original)
            .collect();
        if image.replaces_original && frame.is_some() {
            let map = original.core.memory.map;
            let changes = state.memory.changes_since(&self.fresh.states[0].memory);
            let (kept, dropped): (Vec<_>, Vec<_>) =
                changes.partition(|&(offset, _)| unit.is_shared(map.address_of(offset)));
            Translation::from(unit.to_port.clone()).carry_over(original, kept.into_iter(), ported)?;
            lost = crate::machine::spans(dropped.into_iter().map(|(offset, byte)| (map.address_of(offset), byte)))
                .iter()
                .map(|span| span.address..span.address + span.bytes.len() as u32)
                .collect();
        } else {
            copy_variables(unit, original, ported)?;
        }
        ported.core.registers.low[GP] = image.gp.map_or(ported.core.registers.low[GP], extend);
        ported.core.memory.redirects = redirects;
        Ok(Start { states: [state.clone(), ported.save()], lost, frame })
    }

    /// Sets a case up, and lets `body` run the function. It is told how much stack the arguments take.
    pub(super) fn enter<T>(
        &mut self,
        side: Side,
        trial: Trial,
        body: impl FnOnce(&mut Machine, u32) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let (machine, unmoved) = (&mut self.machines[side as usize], Redirects::default());
        machine.restore(&trial.start.states[side as usize])?;
        machine.output.clear();
        if trial.disturbance == Some(Disturbance::Delay) {
            let later = machine.cycles() + DELAY;
            machine.core.memory.console_mut().advance(later);
        }
        self.calls.borrow_mut().clear();
        let slots =
            trial.inputs.write(machine, trial.ranks, if side == Side::Port { &self.to_port } else { &unmoved })?;
        if trial.start.frame.is_none() {
            // Not zeros, with which a port that lacks an argument could agree.
            let last_argument = if machine.convention.is_narrow() { 7 } else { 11 };
            for number in UNSAVED {
                let junk = if trial.disturbance == Some(Disturbance::Junk) && number > last_argument {
                    0x0c5a_0a5c
                } else {
                    0x0ca5_05a4
                };
                machine.core.registers.low[number] = junk + 0x1234 * number as u64;
            }
        }
        let body = |machine: &mut Machine, stack| {
            if trial.disturbance == Some(Disturbance::Junk) {
                let below = machine.stack_pointer().wrapping_sub(JUNK_STACK);
                machine
                    .core
                    .memory
                    .slice_mut(below, JUNK_STACK as usize)
                    .into_iter()
                    .for_each(|bytes| bytes.fill(0x5a));
            }
            body(machine, stack)
        };
        if trial.start.frame.is_none() {
            return machine.in_frame(&slots, body);
        }
        let mut cursor = Cursor::new(machine.convention);
        for (&value, &captured) in slots.iter().zip(&trial.inputs.slots) {
            // The rest stay as they were, and on the port's side they may have been translated.
            let slot = cursor.next(value.kind());
            if value != captured {
                machine.put(slot, value)?;
            }
        }
        body(machine, cursor.stack_size())
    }

    /// Runs one side of a case, and leaves what it newly reached unsettled in `coverage`.
    pub(super) fn run(
        &mut self,
        side: Side,
        trial: Trial,
        function: u32,
        registers: &[Register],
        coverage: &mut Coverage,
    ) -> Result<Run, Error> {
        let ((ending, effects), stack_pointer) = self.enter(side, trial, |machine, stack| {
            let stack_pointer = machine.stack_pointer();
            machine.core.coverage = Some(std::mem::take(coverage));
            let observed = machine.observe(stack, |machine| Ok(machine.run_function(function)));
            *coverage = machine.core.coverage.take().unwrap_or_default();
            Ok((observed?, stack_pointer))
        })?;
        let machine = &self.machines[side as usize];
        let (calls, instructions) = (self.calls.take(), machine.limit.saturating_sub(machine.core.budget));
        Ok(Run { ending, effects, registers: values_of(machine, registers), calls, instructions, stack_pointer })
    }
}

/// Gives the port's variables what the game has put in the original's. The rest keeps the port's first contents.
fn copy_variables(unit: &Unit, original: &Machine, ported: &mut Machine) -> Result<(), Error> {
    for copy in &unit.copies {
        for (index, word) in original.read_bytes(copy.from, copy.size)?.chunks(4).enumerate() {
            if copy.first.as_ref().is_none_or(|first| !first[4 * index..].starts_with(word)) {
                let moved = word
                    .first_chunk()
                    .filter(|_| unit.image.replaces_original)
                    .map(|word| unit.to_port.address(u32::from_le_bytes(*word)).to_le_bytes());
                ported.write_bytes(copy.to + 4 * index as u32, moved.as_ref().map_or(word, |moved| moved))?;
            }
        }
    }
    for word in unit.patches.chunk_by(|first, second| first.address / 4 == second.address / 4) {
        if word.iter().all(|patch| original.read::<u8>(patch.address).is_ok_and(|byte| byte == patch.original)) {
            word.iter().try_for_each(|patch| ported.write(patch.address, &patch.port))?;
        }
    }
    Ok(())
}

impl Call {
    pub(super) fn arguments(&self) -> String {
        self.words
            .iter()
            .map(|&word| {
                if word < 0x1_0000 || word >> 16 == 0xffff {
                    Value::from(word as i32).to_string()
                } else {
                    format!("{word:#x}")
                }
            })
            .collect::<Vec<_>>()
            .join(", ")
    }
}
