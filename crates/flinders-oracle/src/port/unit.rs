//! The port as linked against the original with one overlay loaded, and how their memories correspond.

use std::collections::HashMap;
use std::ops::Range;

use crate::link::{Class, File, Image, Piece, original_symbol, source_name};
use crate::memory::Redirects;
use crate::types::{Type, TypeId, Types};
use crate::{Cpu, Error, Machine};

/// The longest text that is compared to tell whether two pointers mean the same.
const LONGEST_STRING: usize = 4096;

/// Something with a type, at the original's address.
#[derive(Clone, Debug)]
pub(super) struct Object {
    /// A variable, or the pointer that leads to it.
    pub(super) name: String,
    pub(super) addresses: Range<u32>,
    pub(super) ty: TypeId,
    pub(super) shape: Shape,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    Variable,
    /// So many in a row, behind a pointer.
    Elements(u32),
}

impl Object {
    pub(super) fn parts(&self, types: &Types, wanted: &dyn Fn(Range<u32>) -> bool) -> Vec<crate::types::Part> {
        let (name, start) = (&self.name, self.addresses.start);
        match self.shape {
            Shape::Variable => types.parts(self.ty, name, start, wanted),
            Shape::Elements(1) => types.parts(self.ty, &format!("*{name}"), start, wanted),
            Shape::Elements(count) => types.parts_of_elements((self.ty, count), name, start, wanted),
        }
    }
}

/// A variable of which the port has its own copy.
pub(super) struct Twin {
    pub(super) from: u32,
    pub(super) to: u32,
    /// What the original's starts as, if the port's has first contents of its own.
    pub(super) first: Option<Vec<u8>>,
    pub(super) size: usize,
}

/// A byte that the port's source starts with another value.
pub(super) struct Patch {
    pub(super) address: u32,
    pub(super) original: u8,
    pub(super) port: u8,
}

pub(super) struct Unit {
    pub(super) overlay: Option<String>,
    pub(super) image: Image,
    pub(super) to_port: Redirects,
    pub(super) to_original: Redirects,
    /// Whether the port is a rebuilt game with everything where the original has it, named or not.
    pub(super) is_in_place: bool,
    /// In order of address.
    pub(super) variables: Vec<Object>,
    pub(super) copies: Vec<Twin>,
    pub(super) patches: Vec<Patch>,
    /// The words that the two sides start with other contents, in order. Generating them would hide that.
    pub(super) unlike: Vec<u32>,
    pub(super) warnings: Vec<String>,
}

impl Unit {
    /// `is_dump` says that the original's variables no longer hold what they started with.
    pub(super) fn link(
        overlay: Option<String>,
        files: &[&File],
        original: &Machine,
        types: &Types,
        is_dump: bool,
    ) -> Result<Self, Error> {
        let image = Image::link(files, original, &|name| types.variable(name).map_or(0, |id| types.size(id)))?;
        let moves = image.moves(original, |_| true);
        let mut unit = Self {
            overlay,
            to_original: Redirects::new(moves.iter().map(|(from, to)| (*to..to + from.len() as u32, from.start))),
            is_in_place: image.replaces_original && moves.is_empty(),
            to_port: Redirects::new(moves),
            variables: variables(&image, original, types),
            image,
            copies: Vec::new(),
            patches: Vec::new(),
            unlike: Vec::new(),
            warnings: Vec::new(),
        };
        let paired = unit.image.pieces.iter().filter(|piece| piece.class != Class::Code).cloned().collect::<Vec<_>>();
        paired.iter().for_each(|piece| unit.compare_first_contents(piece, original, is_dump));
        unit.unlike.sort_unstable();
        Ok(unit)
    }

    fn compare_first_contents(&mut self, piece: &Piece, original: &Machine, is_dump: bool) {
        let Some(start) = piece.original_address() else { return };
        let symbol = original.symbols.find_anywhere(&piece.name).ok();
        let size = symbol.filter(|symbol| symbol.size > 0).map_or(piece.size(), |symbol| symbol.size.min(piece.size()))
            as usize;
        let overlay = symbol.and_then(|symbol| symbol.overlay.as_deref());
        let theirs = original.core.memory.peek(start, size).filter(|_| original.symbols.is_visible(overlay, start));
        let Some(theirs) = theirs else { return };
        let has_contents = piece.is_initialised && !(is_dump && piece.class == Class::Variable);
        let bound = self.image.bound.iter().find(|bound| bound.address == start && !self.image.replaces_original);
        let is_bound = piece.addresses.start == start && !self.image.holds(start);
        if piece.class == Class::Variable && !is_bound {
            self.copies.push(Twin {
                from: start,
                to: piece.addresses.start,
                first: has_contents.then(|| theirs.to_vec()),
                size,
            });
        }
        let ours = bound.map(|bound| &bound.bytes[..]).or_else(|| self.image.bytes_from(piece.addresses.start));
        let Some(ours) = ours.filter(|_| has_contents).map(|ours| ours[..size.min(ours.len())].to_vec()) else {
            return;
        };
        let mut is_told = false;
        for ((theirs, ours), address) in theirs.chunks(4).zip(ours.chunks(4)).zip((start..).step_by(4)) {
            let words = theirs
                .first_chunk()
                .zip(ours.first_chunk())
                .map(|(a, b)| (u32::from_le_bytes(*a), u32::from_le_bytes(*b)));
            if theirs == ours || words.is_some_and(|(theirs, ours)| self.same_pointer(original, theirs, ours)) {
                continue;
            }
            self.unlike.extend([address & !3, (address + ours.len() as u32 - 1) & !3]);
            let bytes = theirs.iter().zip(ours).zip(address..).filter(|_| is_bound);
            self.patches.extend(bytes.map(|((&original, &port), address)| Patch { address, original, port }));
            if !is_told && words.is_none_or(|(_, ours)| !self.image.holds(ours)) {
                let (name, offset) = (source_name(&piece.name), address - start);
                self.warnings
                    .push(format!("the port gives `{name}` other contents than the original has, near byte {offset}"));
                is_told = true;
            }
        }
    }

    /// Whether the port's pointer means what the original's does.
    pub(super) fn same_pointer(&self, original: &Machine, theirs: u32, ours: u32) -> bool {
        let moved = |theirs: u32, ours: u32| {
            // A pointer just past the end of something follows it.
            self.to_port.address(theirs) == ours || self.to_port.address(theirs.wrapping_sub(1)).wrapping_add(1) == ours
        };
        // The GPU's lists hold 24 bits of an address under a length.
        let in_list = |word: u32| word & 0x00ff_ffff | 0x8000_0000;
        moved(theirs, ours)
            || original.cpu() == Cpu::R3000 && theirs >> 24 == ours >> 24 && moved(in_list(theirs), in_list(ours))
            || self.same_contents(original, theirs, ours)
    }

    /// Strings and tables that have no name in common are known by what they hold.
    fn same_contents(&self, original: &Machine, theirs: u32, ours: u32) -> bool {
        let unpaired =
            |piece: &&Piece| piece.original.is_none() && (piece.class == Class::Constant || piece.name.is_empty());
        let Some((piece, bytes)) = self.image.piece_at(ours).filter(unpaired).zip(self.image.bytes_from(ours)) else {
            return false;
        };
        let length = match piece.name.as_str() {
            "" => bytes.iter().take(LONGEST_STRING).position(|&byte| byte == 0).map(|end| end + 1),
            _ => Some((piece.addresses.end - ours) as usize),
        };
        let is_in_game = original.core.memory.map.canonical(theirs) == theirs && theirs & 0x1fff_ffff >= 0x1_0000;
        is_in_game
            && length.is_some_and(|length| {
                bytes.get(..length).is_some_and(|bytes| original.core.memory.peek(theirs, length) == Some(bytes))
            })
    }

    /// The variable of the port's at one of its addresses, if the original has no symbol for it.
    pub(super) fn private_variable(&self, address: u32) -> Option<&Piece> {
        let private = |piece: &&Piece| piece.class == Class::Variable && piece.original_address().is_none();
        self.image.piece_at(address).filter(private).filter(|_| !self.is_in_place)
    }

    /// Whether the port's machine has the original's byte, at the same address or another.
    pub(super) fn is_shared(&self, address: u32) -> bool {
        let paired = || {
            self.image.piece_at(address).is_some_and(|piece| piece.original_address() == Some(piece.addresses.start))
        };
        self.is_in_place || !self.image.holds(address) || self.to_port.address(address) != address || paired()
    }

    pub(super) fn variable_at(&self, address: u32) -> Option<&Object> {
        let before = &self.variables[..self.variables.partition_point(|variable| variable.addresses.start <= address)];
        before.last().filter(|variable| variable.addresses.contains(&address))
    }

    pub(super) fn starts_unlike(&self, addresses: &Range<u32>) -> bool {
        [addresses.start, addresses.end - 1].iter().any(|address| self.unlike.binary_search(&(address & !3)).is_ok())
    }
}

/// The variables that have a type in the port and an address in the original.
fn variables(image: &Image, original: &Machine, types: &Types) -> Vec<Object> {
    let defined: HashMap<_, _> = image.pieces.iter().map(|piece| (source_name(&piece.name), piece)).collect();
    let object = |(name, ty): (&str, TypeId)| {
        let start = match defined.get(name) {
            Some(piece) => piece.original_address()?,
            None => original.core.memory.map.canonical(original_symbol(original, name)?.ok()?),
        };
        let symbol = original.symbols.find_anywhere(name).ok();
        if symbol.is_some_and(|symbol| !original.symbols.is_visible(symbol.overlay.as_deref(), start)) {
            return None;
        }
        let (ty, shape, size) = match *types.get(ty) {
            // `extern int table[];` reaches to the next symbol.
            Type::Array(element, 0) => {
                let count = (original.symbols.extent(symbol?).len() as u32).checked_div(types.size(element))?;
                (element, Shape::Elements(count), count * types.size(element))
            }
            _ => (ty, Shape::Variable, types.size(ty)),
        };
        original.core.memory.map.span(start, size as usize).filter(|_| size > 0)?;
        Some(Object { name: name.into(), addresses: start..start + size, ty, shape })
    };
    let mut variables: Vec<_> = types.variables().filter_map(object).collect();
    variables.sort_by_key(|variable| (variable.addresses.start, variable.addresses.end));
    variables
}
