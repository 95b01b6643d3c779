//! From a function's types, and what it has been seen to touch, to its inputs.

use std::collections::{BTreeSet, VecDeque};
use std::ops::Range;

use super::bench::{CALLBACK_RESULT, FIRST_BLOCK, callback};
use super::inputs::{Choice, Home, Inputs, Leaf, Passing, Returning};
use super::unit::{Object, Shape};
use super::usage::{GAP, ObjectUsage, Usage};
use super::{Job, path};
use crate::check::Limits;
use crate::cpu::Register;
use crate::types::{Number, Part, PartKind, Type, TypeId};
use crate::{Cpu, Error, Machine, Scalar, Value};

/// All of an object this small is generated. Of a larger one, only what has been touched.
const SMALL_OBJECT: usize = 128;
/// How many pointers in a row are followed, and so how long a generated list is.
const DEEPEST: u32 = 4;
const MOST_OBJECTS: usize = 64;
const MOST_LEAVES: usize = 1024;
/// A string's length to begin with.
const TEXT: u32 = 16;
/// A pointer's choices: mostly its own object, and now and then null or another's.
const OWN_WEIGHT: usize = 10;
const OTHER_WEIGHT: usize = 2;
const MOST_ALIASES: usize = 4;
const LARGEST_BLOCK: u32 = 256 << 10;

/// A generated pointer whose other choices are not yet known.
struct Pointer {
    leaf: usize,
    object: usize,
    /// Whether it lies in something of the type that it points to.
    is_link: bool,
}

struct Planner<'a> {
    job: &'a Job<'a>,
    /// In the state that the cases start from.
    machine: &'a Machine,
    source: Source<'a>,
    inputs: Inputs,
    /// Objects whose parts have still to be added, and how many pointers led to each.
    pending: VecDeque<(Object, u32)>,
    pointers: Vec<Pointer>,
    free: u32,
}

#[derive(Clone, Copy)]
enum Source<'a> {
    Generated(&'a Usage),
    /// The addresses that the call touched.
    Captured(&'a BTreeSet<u32>),
}

/// Inputs that are all made up. `code` is the original's, which must not be written over.
pub(super) fn generated(job: &Job, machine: &Machine, usage: &Usage, code: &crate::check::Code) -> Inputs {
    let slots = job.frame.slots().map(|kind| Value::new(kind, 0)).collect();
    let mut planner = Planner::new(job, machine, Source::Generated(usage), slots);
    planner.add_arguments();
    planner.add_variables(usage.variables.keys().copied());
    planner.add_aliases();
    if !planner.inputs.callbacks.is_empty() {
        let home = Home::Memory(machine.core.memory.map.inputs().start + CALLBACK_RESULT);
        planner.add_number("what a function pointer returns".into(), home, Scalar::I32.into());
    }
    if !usage.has_private_state {
        planner.add_untyped(usage, code);
    }
    if code.uses_cop2 {
        planner.add_cop2();
    }
    planner.inputs
}

/// The inputs of a real call, and their values. Its pointers stay as they were.
pub(super) fn captured(job: &Job, machine: &Machine, touched: &BTreeSet<u32>) -> Result<(Inputs, Vec<i128>), Error> {
    let mut planner = Planner::new(job, machine, Source::Captured(touched), job.frame.read(machine)?);
    planner.add_arguments();
    let variables: BTreeSet<_> =
        touched.iter().filter_map(|&address| job.unit.variable_at(address)).map(|it| it.addresses.start).collect();
    planner.add_variables(variables.into_iter());
    let ranks = planner.inputs.leaves.iter().map(|leaf| planner.read(leaf.home, leaf.limits.kind).rank()).collect();
    Ok((planner.inputs, ranks))
}

impl<'a> Planner<'a> {
    fn new(job: &'a Job, machine: &'a Machine, source: Source<'a>, slots: Vec<Value>) -> Self {
        let (inputs, free) =
            (Inputs { slots, ..Inputs::default() }, machine.core.memory.map.inputs().start + FIRST_BLOCK);
        Self { job, machine, source, inputs, pending: VecDeque::new(), pointers: Vec::new(), free }
    }

    fn read(&self, home: Home, kind: Scalar) -> Value {
        match home {
            Home::Memory(address) => {
                Value::from_bytes(kind, self.machine.core.memory.peek(address, kind.size() as usize).unwrap_or(&[0; 8]))
            }
            Home::Argument { slot, offset } => Value::new(kind, self.inputs.slots[slot].bits() >> (8 * offset)),
            Home::Register { .. } => Value::new(kind, 0),
        }
    }

    fn add_arguments(&mut self) {
        let (job, mut slot) = (self.job, 0);
        if let Returning::Memory(id) = job.frame.result {
            self.add_copy("result", id, slot);
            slot += 1;
        }
        for (name, id, passing) in &job.frame.arguments {
            let (width, count) = match *passing {
                Passing::Number(kind) => (kind.size(), 1),
                Passing::Pieces(kind, count) => (kind.size(), count),
                Passing::Reference => {
                    self.add_copy(name, *id, slot);
                    slot += 1;
                    continue;
                }
            };
            for part in job.types.parts(*id, name, 0, &|_| true) {
                let (index, offset) = (part.address / width, part.address % width);
                // A packed structure's member may lie across two.
                if index < count && offset + part.scalar().size() <= width {
                    self.add_part(part, Home::Argument { slot: slot + index as usize, offset }, None, 0);
                }
            }
            slot += count as usize;
        }
        self.add_pending();
    }

    /// A structure that is passed or returned by address.
    fn add_copy(&mut self, name: &str, ty: TypeId, slot: usize) {
        let size = self.job.types.size(ty);
        let start = match self.source {
            Source::Generated(_) => self.allocate(size).unwrap_or(0),
            Source::Captured(_) => self.inputs.slots[slot].bits() as u32,
        };
        self.inputs.slots[slot] = start.into();
        self.add_object(
            Object { name: name.into(), addresses: start..start.saturating_add(size), ty, shape: Shape::Variable },
            0,
        );
    }

    fn allocate(&mut self, size: u32) -> Option<u32> {
        let (start, end) = (self.free, (self.free + size.min(LARGEST_BLOCK) + GAP).next_multiple_of(64));
        let fits = size <= LARGEST_BLOCK && end <= self.machine.core.memory.map.inputs().end;
        fits.then(|| std::mem::replace(&mut self.free, end)).and(Some(start))
    }

    fn add_object(&mut self, object: Object, depth: u32) {
        self.inputs.objects.push(object.clone());
        self.pending.push_back((object, depth));
    }

    fn add_variables(&mut self, addresses: impl Iterator<Item = u32>) {
        let Job { unit, types, .. } = self.job;
        let variables = addresses.filter_map(|address| unit.variable_at(address));
        self.pending
            .extend(variables.filter(|variable| !types.is_constant(variable.ty)).map(|variable| (variable.clone(), 0)));
        self.add_pending();
    }

    fn add_pending(&mut self) {
        let none = ObjectUsage::default();
        while let Some((object, depth)) = self.pending.pop_front() {
            let (start, types) = (object.addresses.start, self.job.types);
            let (touched, base) = match self.source {
                Source::Captured(touched) => (touched, 0),
                Source::Generated(usage) => {
                    (&usage.variables.get(&start).or(usage.blocks.get(&object.name)).unwrap_or(&none).offsets, start)
                }
            };
            let is_touched = |at: Range<u32>| {
                touched
                    .range(at.start.wrapping_sub(base)..)
                    .next()
                    .is_some_and(|&first| first < at.end.wrapping_sub(base))
            };
            let whole = matches!(self.source, Source::Generated(_)) && object.addresses.len() <= SMALL_OBJECT;
            // A string's last byte stays 0.
            let is_text = object.shape != Shape::Variable
                && matches!(types.get(object.ty), Type::Number(Number { is_text: true, .. }));
            let end = object.addresses.end - u32::from(is_text);
            for part in object.parts(types, &|at| at.start < end && (whole || is_touched(at))) {
                let is_needed = matches!(part.kind, PartKind::Number(_)) || is_touched(part.addresses());
                if is_needed && part.addresses().end <= end && !self.job.unit.starts_unlike(&part.addresses()) {
                    let home = Home::Memory(part.address);
                    self.add_part(part, home, Some(object.ty), depth);
                }
            }
        }
    }

    fn add_part(&mut self, Part { name, kind, .. }: Part, home: Home, owner: Option<TypeId>, depth: u32) {
        let target = match kind {
            PartKind::Number(number) => return self.add_number(name, home, number),
            PartKind::Pointer(target) => target,
        };
        let now = self.read(home, Scalar::U32).bits() as u32;
        match self.source {
            _ if depth >= DEEPEST || self.inputs.objects.len() >= MOST_OBJECTS => {}
            Source::Captured(touched) => self.follow(name, target, now, touched, depth),
            // A global that starts by pointing somewhere goes on doing so.
            Source::Generated(_) if now != 0 => {}
            Source::Generated(usage) => self.add_pointer(name, home, (target, owner), usage, depth),
        }
    }

    fn add_number(&mut self, name: String, home: Home, number: Number) {
        let (kind, (lowest, highest)) = (number.kind, number.kind.ranks());
        let given = self.job.settings.ranges.iter().rfind(|(pattern, _)| path::picks(pattern, &name));
        let rank = |bound: Value| bound.convert(kind).map_or(bound.to_f64() as i128, Value::rank);
        let (least, greatest) = given
            .map(|(_, [least, greatest])| (rank(*least), rank(*greatest)))
            .or(number.limits)
            .unwrap_or((lowest, highest));
        let limits = Limits { kind, least: least.clamp(lowest, highest), greatest: greatest.clamp(lowest, highest) };
        let is_new = |leaves: &[Leaf]| {
            matches!(self.source, Source::Generated(_)) || leaves.iter().all(|leaf| leaf.home != home)
        };
        if self.inputs.leaves.len() < MOST_LEAVES && is_new(&self.inputs.leaves) {
            self.inputs.leaves.push(Leaf { name, home, limits, choices: Vec::new() });
        }
    }

    /// Takes a real pointer to lead to as many elements as the call touched in a row.
    fn follow(&mut self, name: String, ty: TypeId, address: u32, touched: &BTreeSet<u32>, depth: u32) {
        let (map, size) = (self.machine.core.memory.map, self.job.types.size(ty));
        let start = map.canonical(address);
        let is_used = |index: &u32| {
            let first = start.saturating_add(index.saturating_mul(size));
            // Past the first, a variable there is known by its own name.
            touched.range(first..first.saturating_add(size)).next().is_some()
                && (*index == 0 || self.job.unit.variable_at(first).is_none())
        };
        let count = if self.job.types.scalar(ty).is_some() {
            (0..MOST_LEAVES as u32).take_while(is_used).count() as u32
        } else {
            1
        }
        .max(1);
        let is_known = self.inputs.objects.iter().any(|object| object.addresses.contains(&start));
        let is_constant =
            self.job.unit.variable_at(start).is_some_and(|variable| self.job.types.is_constant(variable.ty));
        if size > 0 && address != 0 && !is_known && !is_constant && map.span(start, (size * count) as usize).is_some() {
            self.add_object(
                Object { name, addresses: start..start + size * count, ty, shape: Shape::Elements(count) },
                depth + 1,
            );
        }
    }

    fn add_pointer(
        &mut self,
        name: String,
        home: Home,
        (target, owner): (TypeId, Option<TypeId>),
        usage: &Usage,
        depth: u32,
    ) {
        let types = self.job.types;
        let address = if let Type::Function(signature) = types.get(target) {
            let address = callback(self.machine, self.inputs.callbacks.len(), signature, types);
            self.inputs.callbacks.push((address, name.clone()));
            address
        } else {
            // What has no known size is taken as words.
            let ty = if types.size(target) == 0 { crate::types::Types::WORD } else { target };
            let least = if matches!(types.get(ty), Type::Number(Number { is_text: true, .. })) { TEXT } else { 1 };
            let count = usage.blocks.get(&name).map_or(0, |usage| usage.count).max(least);
            let size = types.size(ty).saturating_mul(count);
            let Some(start) = self.allocate(size) else { return };
            let is_link = owner.is_some_and(|owner| types.same(owner, ty));
            self.pointers.push(Pointer { leaf: self.inputs.leaves.len(), object: self.inputs.objects.len(), is_link });
            self.add_object(
                Object { name: name.clone(), addresses: start..start + size, ty, shape: Shape::Elements(count) },
                depth + 1,
            );
            start
        };
        self.inputs.leaves.push(Leaf {
            name,
            home,
            limits: Limits { kind: Scalar::U8, least: 0, greatest: 0 },
            choices: Vec::new(),
        });
        let leaf = self.inputs.leaves.len() - 1;
        self.add_choice(leaf, Choice { address, text: None }, OWN_WEIGHT);
        self.add_choice(leaf, Choice { address: 0, text: Some("NULL".into()) }, OTHER_WEIGHT);
    }

    fn add_choice(&mut self, leaf: usize, choice: Choice, weight: usize) {
        let leaf = &mut self.inputs.leaves[leaf];
        leaf.choices.extend(std::iter::repeat_n(choice, weight));
        leaf.limits.greatest = leaf.choices.len() as i128 - 1;
    }

    /// Code for lists compares pointers to nodes, so they may be equal. A node's own links never form a loop.
    fn add_aliases(&mut self) {
        let (types, pointers) = (self.job.types, std::mem::take(&mut self.pointers));
        for pointer in pointers.iter().filter(|pointer| !pointer.is_link) {
            let ty = self.inputs.objects[pointer.object].ty;
            if !self.job.settings.aliasing && !types.is_node(ty) {
                continue;
            }
            let others = pointers
                .iter()
                .filter(|other| other.object != pointer.object)
                .map(|other| &self.inputs.objects[other.object]);
            let choice = |other: &Object| Choice { address: other.addresses.start, text: Some(other.name.clone()) };
            let choices: Vec<_> =
                others.filter(|other| types.same(other.ty, ty)).take(MOST_ALIASES).map(choice).collect();
            choices.into_iter().for_each(|choice| self.add_choice(pointer.leaf, choice, OTHER_WEIGHT));
        }
    }

    /// A port that leaves out a variable has no type for it, and with zeros in memory nothing would show.
    fn add_untyped(&mut self, usage: &Usage, code: &crate::check::Code) {
        let (machine, unit) = (self.machine, self.job.unit);
        let is_small_and_zero = |address: u32| {
            let extent = machine.symbols.containing(address).map(|(symbol, _)| machine.symbols.extent(symbol));
            extent
                .filter(|at| at.len() <= 8)
                .and_then(|at| machine.core.memory.peek(at.start, at.len()))
                .is_some_and(|bytes| bytes.iter().all(|&byte| byte == 0))
        };
        for (&address, used) in &usage.untyped {
            let is_wanted = !used.read_by_port && (!used.read_by_original || is_small_and_zero(address));
            let is_data = !code.addresses.contains(&(address & !3)) && super::bench::is_game_memory(machine, address);
            if is_wanted && is_data && unit.is_shared(address) && !unit.starts_unlike(&(address..address + 1)) {
                self.add_number(
                    format!("the byte at {}", machine.locate(address)),
                    Home::Memory(address),
                    Scalar::U8.into(),
                );
                self.inputs.has_untyped = true;
            }
        }
    }

    /// With zeros in its registers, the coprocessor gives the same for most mistakes.
    fn add_cop2(&mut self) {
        for register in Register::of_cop2(self.machine.cpu()) {
            match (self.machine.cpu(), register) {
                (Cpu::R3000, _) => {
                    self.add_number(register.name(), Home::Register { register, offset: 0 }, Scalar::I32.into())
                }
                (_, Register::Vector(1..)) => {
                    for (lane, offset) in ["x", "y", "z", "w"].into_iter().zip((0..).step_by(4)) {
                        self.add_number(
                            format!("{}.{lane}", register.name()),
                            Home::Register { register, offset },
                            Scalar::F32.into(),
                        );
                    }
                }
                _ => {}
            }
        }
    }
}
