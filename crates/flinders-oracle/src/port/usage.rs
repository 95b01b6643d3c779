//! What a function has been seen to touch, which decides what is worth generating for it.

use std::collections::{BTreeMap, BTreeSet};

use super::inputs::Inputs;
use super::unit::{Shape, Unit};
use crate::memory::{Map, Touch};
use crate::types::Types;

/// Between generated objects, so that running off the end of one is seen as that.
pub(super) const GAP: u32 = 4096;
/// How many bytes of one object, or of memory with no type, are generated at most.
const MOST_BYTES: usize = 512;
/// A pointer leads to at most so many elements, or to so many bytes of them.
const MOST_ELEMENTS: u32 = 64;
const MOST_ELEMENT_BYTES: u32 = 512;
/// Unless no call stays within that.
const LARGEST_BLOCK: u32 = 16 << 10;
const PAGE: u32 = 1024;

#[derive(Default)]
pub(super) struct ObjectUsage {
    pub(super) offsets: BTreeSet<u32>,
    /// How far the original went, if that was past the end.
    overrun: u32,
    pub(super) count: u32,
}

/// How a byte with no type was used.
#[derive(Clone, Copy, Default)]
pub(super) struct ByteUsage {
    pub(super) read_by_original: bool,
    pub(super) read_by_port: bool,
}

#[derive(Default)]
pub(super) struct Usage {
    /// By the name of a pointer.
    pub(super) blocks: BTreeMap<String, ObjectUsage>,
    /// By the address of a variable.
    pub(super) variables: BTreeMap<u32, ObjectUsage>,
    pub(super) untyped: BTreeMap<u32, ByteUsage>,
    /// Whether the port keeps state where the original's cannot be found.
    pub(super) has_private_state: bool,
    /// The indices of the port's pieces that were touched.
    pub(super) pieces: BTreeSet<usize>,
    pub(super) has_news: bool,
    /// What has been noted already, by page: for each byte, a bit for each side and for whether it was read.
    seen: BTreeMap<u32, Box<[u8; PAGE as usize]>>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Original,
    Port,
}

impl Usage {
    /// For when the generated objects have moved.
    pub(super) fn start_over(&mut self) {
        self.seen.clear();
    }

    pub(super) fn note(&mut self, side: Side, touches: &[Touch], inputs: &Inputs, unit: &Unit, map: Map) {
        for touches in touches.chunk_by(|first, second| first.address / PAGE == second.address / PAGE) {
            let seen = self.seen.entry(touches[0].address / PAGE).or_insert_with(|| Box::new([0; PAGE as usize]));
            let is_new = |touch: &&Touch| {
                let (marks, mark) =
                    (&mut seen[(touch.address % PAGE) as usize], 1 << (2 * side as u8 + u8::from(touch.read)));
                std::mem::replace(marks, *marks | mark) & mark == 0
            };
            for touch in touches.iter().filter(is_new).collect::<Vec<_>>() {
                self.note_byte(side, touch, inputs, unit, map);
            }
        }
    }

    fn note_byte(&mut self, side: Side, touch: &Touch, inputs: &Inputs, unit: &Unit, map: Map) {
        self.has_news = true;
        let mut address = touch.address;
        if side == Side::Port {
            self.pieces.extend(unit.image.index_at(address));
            self.has_private_state |= unit.private_variable(address).is_some();
            address = unit.to_original.address(address);
        }
        let add = |usage: &mut ObjectUsage, offset| {
            usage.offsets.extend((usage.offsets.len() < MOST_BYTES).then_some(offset))
        };
        if map.inputs().contains(&address) {
            let Some(block) = inputs.objects.iter().rfind(|block| block.addresses.start <= address) else { return };
            let (usage, offset) = (self.blocks.entry(block.name.clone()).or_default(), address - block.addresses.start);
            if address < block.addresses.end + GAP / 2 {
                add(usage, offset);
            }
            if side == Side::Original && (block.addresses.end..block.addresses.end + GAP - 64).contains(&address) {
                usage.overrun = usage.overrun.max(offset + 1);
            }
        } else if let Some(variable) = unit.variable_at(address) {
            add(self.variables.entry(variable.addresses.start).or_default(), address - variable.addresses.start);
        } else if self.untyped.len() < MOST_BYTES || self.untyped.contains_key(&address) {
            let usage = self.untyped.entry(address).or_default();
            *if side == Side::Port { &mut usage.read_by_port } else { &mut usage.read_by_original } |= touch.read;
        }
    }

    /// Lengthens what the original ran off the end of, since a pointer may be to the first of many.
    pub(super) fn grow(&mut self, inputs: &Inputs, types: &Types, any_valid: bool) {
        for block in &inputs.objects {
            let (Some(usage), Shape::Elements(count)) = (self.blocks.get_mut(&block.name), block.shape) else {
                continue;
            };
            let size = types.size(block.ty).max(1);
            let most = if any_valid { MOST_ELEMENTS.max(MOST_ELEMENT_BYTES / size) } else { u32::MAX }
                .min(LARGEST_BLOCK / size);
            usage.count = usage.overrun.div_ceil(size).next_power_of_two().min(most).max(count);
        }
    }
}
