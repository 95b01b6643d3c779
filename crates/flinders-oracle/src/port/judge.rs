//! Comparing what the two sides did in one case.

use std::cell::RefCell;
use std::ops::Range;

use super::bench::{Call, Run, is_game_memory};
use super::inputs::{Inputs, Returning};
use super::undefined::Extent;
use super::unit::{Object, Shape};
use super::{Job, path};
use crate::check::{Comparison, Correspondence, Difference, View};
use crate::data::Field;
use crate::kernel::holds_saved_registers;
use crate::link::{Class, Piece, source_name};
use crate::memory::{MEGABYTE, Touch};
use crate::types::Part;
use crate::{Machine, Return, Value};

pub(super) struct Judge<'a> {
    pub(super) job: &'a Job<'a>,
    pub(super) inputs: &'a Inputs,
    pub(super) view: &'a View,
    pub(super) original: &'a Machine,
    pub(super) ported: &'a Machine,
    /// At the function's entry.
    pub(super) stack_pointer: u32,
    /// A thing of the port's that could not be compared, since the original has no symbol for it.
    pub(super) unpaired: RefCell<Option<String>>,
}

pub(super) fn describe(piece: &Piece) -> String {
    if piece.name.is_empty() { format!("data in {}", piece.key) } else { format!("`{}`", source_name(&piece.name)) }
}

impl Judge<'_> {
    /// The first difference between two runs that returned.
    pub(super) fn compare(
        &self,
        (expected, theirs): (Return, &Run),
        (actual, ours): (Return, &Run),
    ) -> Option<Difference> {
        let comparison = Comparison { machine: self.ported, view: self.view, correspondence: self };
        let results = || match self.job.frame.result {
            _ if self.job.settings.ignores_result => None,
            Returning::Nothing | Returning::Memory(_) => None,
            Returning::Number(kind) => comparison.result(expected, Some(actual.value(kind))),
            Returning::Registers(id) => self.job.types.parts(id, "result", 0, &|_| true).into_iter().find_map(|part| {
                let value = |Return { general, .. }| {
                    Value::new(
                        part.scalar(),
                        ((u128::from(general[1]) << 64 | u128::from(general[0])) >> (8 * part.address)) as u64,
                    )
                };
                comparison.values(&part.name, value(expected), value(actual))
            }),
        };
        (results().or_else(|| self.memory(&comparison, &theirs.effects.touches, &ours.effects.touches)))
            .or_else(|| self.calls(&theirs.calls, &ours.calls))
            .or_else(|| comparison.registers(&theirs.registers, &ours.registers))
            .or_else(|| comparison.outputs(&theirs.effects, &ours.effects))
    }

    /// What the port writes to variables of its own may be what the original writes where it has no symbol.
    fn memory(&self, comparison: &Comparison, theirs: &[Touch], ours: &[Touch]) -> Option<Difference> {
        let private = |touch: &Touch| self.job.unit.private_variable(touch.address).filter(|_| touch.written);
        let Some(piece) = ours.iter().find_map(private) else { return comparison.memory(theirs, ours) };
        let ours: Vec<_> = ours.iter().filter(|touch| private(touch).is_none()).copied().collect();
        let is_excused = |touch: &Touch| {
            let named = self
                .original
                .symbols
                .containing(touch.address)
                .is_some_and(|(symbol, offset)| symbol.size > 0 || offset < 4);
            let is_global = is_game_memory(self.original, touch.address) && self.object_at(touch.address).is_none();
            touch.written
                && is_global
                && !named
                && ours.binary_search_by_key(&touch.address, |touch| touch.address).is_err()
        };
        let (excused, theirs): (Vec<_>, Vec<_>) = theirs.iter().copied().partition(is_excused);
        if !excused.is_empty() {
            self.unpaired.replace(Some(describe(piece)));
        }
        comparison.memory(&theirs, &ours)
    }

    fn calls(&self, theirs: &[Call], ours: &[Call]) -> Option<Difference> {
        let same = |(theirs, ours): &(&Call, &Call)| {
            theirs.callee == ours.callee
                && theirs.words.iter().zip(&ours.words).all(|(&a, &b)| a == b || self.same_pointer(a, b))
        };
        let index = theirs.iter().zip(ours).take_while(same).count();
        let text = |call: &Call| {
            let pointer =
                self.inputs.callbacks.iter().find(|(address, _)| *address == call.callee).map(|(_, name)| name.clone());
            let name = pointer.or(self.original.locate(call.callee).symbol.map(|(name, _)| name));
            format!("{}({})", name.unwrap_or_else(|| format!("{:#010x}", call.callee)), call.arguments())
        };
        let [original, other] = [theirs, ours].map(|calls| calls.get(index).map_or("none".into(), text));
        (index < theirs.len().max(ours.len())).then(|| Difference {
            what: format!("outgoing call {}", index + 1),
            original,
            other,
        })
    }

    fn object_at(&self, address: u32) -> Option<&Object> {
        self.inputs
            .objects
            .iter()
            .find(|object| object.addresses.contains(&address))
            .or_else(|| self.job.unit.variable_at(address))
    }

    /// For one of the original's addresses: `None` outside what has a type, and `Some(None)` in padding.
    fn part_at(&self, address: u32) -> Option<Option<Part>> {
        Some(self.object_at(address)?.parts(self.job.types, &|at| at.contains(&address)).pop())
    }

    /// The array or structure that one of the original's addresses lies in. `touches` are the port's.
    pub(super) fn extent_at(
        job: &Job,
        inputs: &Inputs,
        original: &Machine,
        touches: &[Touch],
        address: u32,
    ) -> Option<Extent> {
        let (unit, map) = (job.unit, original.core.memory.map);
        let whole = |object: &Object| (object.name.clone(), object.addresses.clone());
        let block = || {
            inputs
                .objects
                .iter()
                .find(|block| map.inputs().contains(&address) && block.addresses.contains(&address))
                .map(whole)
        };
        let symbol = || {
            let (symbol, offset) = original.symbols.containing(address).filter(|(symbol, _)| symbol.size > 0)?;
            Some((symbol.name.clone(), address - offset..(address - offset).saturating_add(symbol.size)))
        };
        // Decompiled code often indexes from a lone number that is really the first of an array.
        let variable = || {
            unit.variable_at(address)
                .filter(|it| it.shape != Shape::Variable || job.types.scalar(it.ty).is_none())
                .map(whole)
        };
        let is_touched = |at: Range<u32>| {
            touches
                .get(touches.partition_point(|touch| touch.address < at.start))
                .is_some_and(|touch| touch.address < at.end)
        };
        if let Some((name, addresses)) = block().or_else(symbol).or_else(variable) {
            let start = unit.to_port.address(addresses.start);
            return Some(Extent {
                is_shared: is_touched(start..start.saturating_add(addresses.len() as u32)),
                name,
                addresses,
            });
        }
        // A table with no name in the original is found there by its contents.
        let tables = unit
            .image
            .pieces
            .iter()
            .filter(|piece| piece.class != Class::Code && !piece.name.is_empty() && piece.original.is_none());
        let found = tables.filter_map(|piece| {
            let bytes = unit.image.bytes_from(piece.addresses.start)?.get(..piece.addresses.len())?;
            let starts = (0..piece.size())
                .map(|offset| address.wrapping_sub(offset))
                .filter(|_| bytes.len() >= 4 && bytes.iter().any(|&byte| byte != 0));
            let start = { starts }.find(|&start| original.core.memory.peek(start, bytes.len()) == Some(bytes))?;
            Some(Extent {
                name: source_name(&piece.name).into(),
                addresses: start..start + piece.size(),
                is_shared: is_touched(piece.addresses.clone()),
            })
        });
        found.max_by_key(|extent| extent.addresses.len())
    }
}

impl Correspondence for Judge<'_> {
    fn address(&self, original: u32) -> u32 {
        self.job.unit.to_port.address(original)
    }

    fn same_pointer(&self, theirs: u32, ours: u32) -> bool {
        let (unit, ours) = (self.job.unit, self.ported.core.memory.redirects.address(ours));
        let is_local = |address: u32| self.stack_pointer.wrapping_sub(address).wrapping_sub(1) < MEGABYTE / 16;
        if unit.same_pointer(self.original, theirs, ours) || is_local(theirs) && is_local(ours) {
            return true;
        }
        // Nothing says where the original has such a function or variable.
        let nameless =
            |piece: &&Piece| piece.original_address().is_none() && piece.class != Class::Constant && !unit.is_in_place;
        let named =
            self.original.symbols.containing(theirs).is_some_and(|(symbol, offset)| symbol.size > 0 || offset == 0);
        let piece =
            unit.image.piece_at(ours).filter(nameless).filter(|_| is_game_memory(self.original, theirs) && !named);
        let name = piece.map(describe).or_else(|| {
            unit.image
                .missing_at(ours)
                .filter(|_| ours % 0x1000 == 0 && is_game_memory(self.original, theirs))
                .map(|name| format!("`{name}`"))
        });
        name.map(|name| self.unpaired.replace(Some(name))).is_some()
    }

    fn field_at(&self, address: u32) -> Option<Field> {
        let original = self.job.unit.to_original.address(address);
        let part = self.part_at(original)??;
        Some(Field { kind: part.scalar(), address: address - (original - part.address), name: part.name })
    }

    fn ignores(&self, address: u32) -> bool {
        let (settings, address) = (self.job.settings, self.job.unit.to_original.address(address));
        let is_ignored = |part: Part| settings.ignored_parts.iter().any(|pattern| path::picks(pattern, &part.name));
        // The copy of a structure that was passed by value is the function's to change.
        let is_copy =
            |object: &Object| object.shape == Shape::Variable && (object.name != "result" || settings.ignores_result);
        self.original.is_booted() && holds_saved_registers(address)
            || settings.ignored_bytes.iter().any(|range| range.contains(&address))
            || self.inputs.objects.iter().any(|object| is_copy(object) && object.addresses.contains(&address))
            || self.part_at(address).is_some_and(|part| part.is_none_or(is_ignored))
    }
}
