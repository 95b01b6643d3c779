//! Cutting a file's sections into functions and objects.

use std::collections::HashMap;

use super::file::{Binding, Entry, File, Home};
use super::{Class, Piece, original_symbol, source_name};
use crate::Machine;

/// The pieces of a section that has been put at `address`. They cover it, and do not overlap.
pub(super) fn of_section(file: &File, index: usize, address: u32) -> Vec<Piece> {
    let section = &file.sections[index];
    let Some(class) = section.class else { return Vec::new() };
    let offset = |entry: &Entry| entry.value.wrapping_sub(section.address);
    // In a linked file, what has neither a type nor a size is a linker script's.
    let is_thing =
        |entry: &Entry| entry.is_typed || entry.size > 0 || file.linked.is_none() && entry.binding != Binding::Local;
    let mut entries: Vec<_> = (file.symbols.iter())
        .filter(|entry| entry.home == Home::Section(index) && !entry.name.is_empty() && is_thing(entry))
        .filter(|entry| offset(entry) < section.size)
        .collect();
    entries.sort_by_key(|entry| (offset(entry), entry.size == 0, entry.binding != Binding::Global));
    let (mut pieces, mut done) = (Vec::new(), 0);
    let mut add = |entry: Option<&Entry>, start: u32, end: u32| {
        let name = entry.map_or(String::new(), |entry| entry.name.clone());
        let class = match entry {
            // A linker script may put everything in one section.
            Some(entry) if class == Class::Code && file.linked.is_some() && entry.is_object => Class::Variable,
            _ => class,
        };
        pieces.extend((start < end).then(|| Piece {
            key: format!("{}:{}", file.name, entry.map_or(&section.name, |entry| &entry.name)),
            name,
            class,
            addresses: address.saturating_add(start)..address.saturating_add(end),
            is_global: entry.is_some_and(|entry| entry.binding != Binding::Local),
            is_initialised: !section.bytes.is_empty(),
            original: None,
            digest: 0,
        }));
    };
    for (position, entry) in entries.iter().enumerate() {
        let start = offset(entry);
        if start >= done {
            let next = entries[position..].iter().map(|entry| offset(entry)).find(|&next| next > start);
            add(None, done, start);
            done = if entry.size > 0 { start.saturating_add(entry.size) } else { next.unwrap_or(section.size) };
            done = done.min(section.size);
            add(Some(entry), start, done);
        }
    }
    add(None, done, section.size);
    pieces
}

/// Finds each piece in the original. A static one is left alone if anything else in the port has its name.
pub(super) fn pair(pieces: &mut [Piece], files: &[&File], original: &Machine) {
    let mut uses = HashMap::<&str, u32>::new();
    for entry in files.iter().flat_map(|file| &file.symbols) {
        *uses.entry(source_name(&entry.name)).or_default() += 1;
    }
    let map = original.core.memory.map;
    for piece in pieces.iter_mut().filter(|piece| !piece.name.is_empty()) {
        let found = original_symbol(original, &piece.name).map(|found| found.map(|address| map.canonical(address)));
        piece.original = match found {
            // What the optimiser split off a function, such as `update.part.0`, has no fixed meaning.
            _ if piece.class == Class::Code && piece.name.contains('.') => None,
            Some(_) if !piece.is_global && uses[source_name(&piece.name)] > 1 => {
                Some(Err(format!("the port has more than one `{}`", piece.name)))
            }
            found => found,
        };
    }
}
