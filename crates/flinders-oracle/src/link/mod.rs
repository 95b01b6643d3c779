//! Linking a port against the original, so that each can use the other's functions and variables.
//!
//! Objects go in the oracle's own memory, and their global variables are the original's. What cannot be bound so (a
//! static variable, or anything in a file that is already linked) stays where the port has it, paired by name.

mod file;
mod names;
mod objects;
mod pieces;
mod program;
mod relocate;

use std::ops::Range;

pub(crate) use file::File;
pub(crate) use names::{original_symbol, source_name};

use crate::load::Segment;
use crate::memory::Redirects;
use crate::{Error, Machine};

/// Where a name that neither side has is linked: unmapped on both consoles, and within reach of a `jal`.
const MISSING: u32 = 0x0d00_0000;
const MISSING_SIZE: u32 = 0x1000;
/// The addresses that an offset from `$zero` reaches, where there is no memory. What `$gp` cannot reach is seen here.
const WINDOW: u32 = 0xffff_8000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Class {
    Code,
    Constant,
    Variable,
}

/// A function or an object of the port's, or the nameless bytes between them.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    /// Empty if it has none.
    pub(crate) name: String,
    /// The same from one build to the next.
    pub(crate) key: String,
    pub(crate) class: Class,
    /// Where the port's code finds it.
    pub(crate) addresses: Range<u32>,
    pub(crate) is_global: bool,
    /// Whether the file gives it contents. If not it starts as zeros.
    pub(crate) is_initialised: bool,
    /// Its address in the original, or why its name does not tell.
    pub(crate) original: Option<Result<u32, String>>,
    /// Of its contents, wherever they were linked.
    pub(crate) digest: u64,
}

impl Piece {
    pub(crate) fn original_address(&self) -> Option<u32> {
        self.original.clone()?.ok()
    }

    pub(crate) fn size(&self) -> u32 {
        self.addresses.len() as u32
    }
}

/// A linked port.
#[derive(Default)]
pub(crate) struct Image {
    pub(crate) segments: Vec<Segment>,
    /// In order of address.
    pub(crate) pieces: Vec<Piece>,
    /// What the port's sources give as the first contents of the variables that are bound to the original's.
    pub(crate) bound: Vec<Segment>,
    /// From the window to what it shows.
    pub(crate) window: Vec<(Range<u32>, u32)>,
    /// Names that the port uses and neither side has.
    pub(crate) missing: Vec<String>,
    /// Whether it lies over the original's code, as a rebuilt game does.
    pub(crate) replaces_original: bool,
    /// The port's own `$gp`, if it is to run with that.
    pub(crate) gp: Option<u32>,
}

impl Image {
    /// `original` has the game and its symbols loaded. `size_of` gives the size of a variable, or 0.
    pub(crate) fn link(files: &[&File], original: &Machine, size_of: &dyn Fn(&str) -> u32) -> Result<Self, Error> {
        let mut image = match (files, files.iter().find(|file| file.linked.is_some())) {
            (_, None) => objects::link(files, original, size_of)?,
            ([file], _) => program::adopt(file, original).map_err(|problem| Error::format(&file.name, problem))?,
            (_, Some(file)) => {
                return Err(Error::format(&file.name, "it is already linked, so it must be the port's only file"));
            }
        };
        image.pieces.sort_by_key(|piece| (piece.addresses.start, piece.addresses.end));
        Ok(image)
    }

    pub(crate) fn index_at(&self, address: u32) -> Option<usize> {
        let index = self.pieces.partition_point(|piece| piece.addresses.start <= address).checked_sub(1)?;
        self.pieces[index].addresses.contains(&address).then_some(index)
    }

    pub(crate) fn piece_at(&self, address: u32) -> Option<&Piece> {
        self.index_at(address).map(|index| &self.pieces[index])
    }

    /// Whether one of its segments has the address.
    pub(crate) fn holds(&self, address: u32) -> bool {
        self.segments.iter().any(|segment| address.wrapping_sub(segment.address) < segment.size)
    }

    /// What its file has from an address to the end of that segment.
    pub(crate) fn bytes_from(&self, address: u32) -> Option<&[u8]> {
        let rests = self
            .segments
            .iter()
            .rev()
            .filter_map(|segment| segment.bytes.get(address.checked_sub(segment.address)? as usize..));
        { rests }.find(|rest| !rest.is_empty())
    }

    /// Where a name that neither side has was linked.
    pub(crate) fn missing_address(&self, name: &str) -> Option<u32> {
        let index = self.missing.iter().position(|known| known == name)? as u32;
        Some(self.segments.first()?.address & 0xf000_0000 | MISSING.wrapping_add(MISSING_SIZE.wrapping_mul(index)))
    }

    /// The missing name that an address stands for.
    pub(crate) fn missing_at(&self, address: u32) -> Option<&str> {
        // Rounded, since code may reach a little below a name.
        let offset = (address & 0x7fff_ffff).checked_sub(MISSING - MISSING_SIZE / 2)?;
        self.missing.get((offset / MISSING_SIZE) as usize).map(String::as_str)
    }

    /// From the original's addresses to those of the port's pieces that `wanted` picks.
    pub(crate) fn moves(&self, original: &Machine, wanted: impl Fn(&Piece) -> bool) -> Vec<(Range<u32>, u32)> {
        let pair = |piece: &Piece| {
            let start = piece.original_address().filter(|&start| start != piece.addresses.start)?;
            let known = original.symbols.containing(start).filter(|(symbol, offset)| *offset == 0 && symbol.size > 0);
            let size = match piece.class {
                // Only the start of a function has a counterpart.
                Class::Code => 1,
                _ => known.map_or(piece.size(), |(symbol, _)| symbol.size.min(piece.size())),
            };
            Some((start..start.saturating_add(size), piece.addresses.start))
        };
        self.pieces.iter().filter(|piece| wanted(piece)).filter_map(pair).collect()
    }

    /// What makes the port's machine see one copy of each variable.
    pub(crate) fn redirects(&self, original: &Machine) -> Redirects {
        let shared = self.moves(original, |piece| piece.class == Class::Variable && !self.replaces_original);
        Redirects::new(shared.into_iter().chain(self.window.iter().cloned()))
    }
}
