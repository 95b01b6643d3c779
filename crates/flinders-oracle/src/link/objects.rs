//! Placing a port's objects, and giving their names addresses.

use std::collections::HashMap;
use std::hash::{Hash, Hasher};

use twox_hash::XxHash64;

use super::file::{Binding, Entry, File, Home};
use super::relocate::{self, Use};
use super::{Class, Image, WINDOW, original_symbol, pieces};
use crate::cpu::GP;
use crate::load::Segment;
use crate::{Error, Machine};

/// The most that the hardware asks for. A larger alignment changes no result.
const MOST_ALIGNMENT: u32 = 64;
/// The usual limit on the size of small data.
const SMALL: u32 = 8;

#[derive(Clone, Copy)]
struct Definition {
    address: u32,
    size: u32,
    binding: Binding,
    file: usize,
    is_code: bool,
}

/// A relocation's place and where it led, for the digests.
struct Link {
    place: u32,
    target: u32,
}

struct Linker<'a> {
    files: &'a [&'a File],
    original: &'a Machine,
    size_of: &'a dyn Fn(&str) -> u32,
    /// Of each section of each file.
    addresses: Vec<Vec<u32>>,
    globals: HashMap<&'a str, Definition>,
    image: Image,
    links: Vec<Link>,
}

pub(super) fn link(files: &[&File], original: &Machine, size_of: &dyn Fn(&str) -> u32) -> Result<Image, Error> {
    let (addresses, segment) = place(files, original)?;
    let image = Image { segments: vec![segment], ..Image::default() };
    let mut linker = Linker { files, original, size_of, addresses, globals: HashMap::new(), image, links: Vec::new() };
    linker.define_globals()?;
    let mut unlinked = linker.image.segments[0].clone();
    for (index, file) in files.iter().enumerate() {
        linker.relocate(index, &mut unlinked).map_err(|problem| Error::format(&file.name, problem))?;
    }
    linker.take_digests(&unlinked);
    linker.bind_variables();
    Ok(linker.image)
}

/// Lays the sections out at the far end of the oracle's heap.
fn place(files: &[&File], original: &Machine) -> Result<(Vec<Vec<u32>>, Segment), Error> {
    let heap = original.core.memory.map.heap();
    let (mut bytes, mut offsets) = (Vec::new(), Vec::new());
    for file in files {
        let mut own = vec![0; file.sections.len()];
        for (section, offset) in file.sections.iter().zip(&mut own).filter(|(section, _)| section.class.is_some()) {
            // The gap keeps the end of one section from being the start of the next.
            let start = (bytes.len() + 4).next_multiple_of(section.alignment.clamp(4, MOST_ALIGNMENT) as usize);
            if start + section.size as usize > heap.len() * 3 / 4 {
                return Err(Error::format(
                    &file.name,
                    format!("with it, the port is larger than {} bytes", heap.len() * 3 / 4),
                ));
            }
            bytes.resize(start, 0);
            bytes.extend(&section.bytes);
            bytes.resize(start + section.size as usize, 0);
            *offset = start as u32;
        }
        offsets.push(own);
    }
    let size = bytes.len() as u32 + 4;
    let address = (heap.end - size) & !0xfff;
    offsets.iter_mut().flatten().for_each(|offset| *offset += address);
    Ok((offsets, Segment { address, bytes, size }))
}

impl Linker<'_> {
    fn own_address(&self, file: usize, entry: &Entry) -> Option<u32> {
        match entry.home {
            Home::Section(section) => Some(self.addresses[file][section].wrapping_add(entry.value)),
            Home::Absolute => Some(entry.value),
            Home::Undefined => None,
        }
    }

    fn define_globals(&mut self) -> Result<(), Error> {
        for (index, &file) in self.files.iter().enumerate() {
            for entry in file.symbols.iter().filter(|entry| entry.binding != Binding::Local && !entry.name.is_empty()) {
                let Some(address) = self.own_address(index, entry) else { continue };
                let is_code = matches!(entry.home, Home::Section(at) if file.sections[at].class == Some(Class::Code));
                let new = Definition { address, size: entry.size, binding: entry.binding, file: index, is_code };
                let known = self.globals.entry(&entry.name).or_insert(new);
                // Old compilers let every file that includes a header define its variables.
                if known.file != index && is_code && [known.binding, new.binding] == [Binding::Global; 2] {
                    let other = &self.files[known.file].name;
                    return Err(Error::format(&file.name, format!("it defines `{}`, and so does {other}", entry.name)));
                }
                let is_initialised = matches!(entry.home, Home::Section(at) if !file.sections[at].bytes.is_empty());
                if new.binding > known.binding || new.binding == known.binding && !is_code && is_initialised {
                    *known = new;
                }
            }
            for section in 0..file.sections.len() {
                self.image.pieces.extend(pieces::of_section(file, section, self.addresses[index][section]));
            }
        }
        let is_used = |name: &str, start| self.globals.get(name).is_none_or(|global| global.address == start);
        self.image.pieces.retain(|piece| !piece.is_global || is_used(&piece.name, piece.addresses.start));
        pieces::pair(&mut self.image.pieces, self.files, self.original);
        Ok(())
    }

    /// Calls go to the port's functions. Every other use of a name that the original has means the original's.
    fn address_of(&mut self, file: usize, entry: &Entry, is_call: bool) -> u32 {
        if entry.binding == Binding::Local {
            return self.own_address(file, entry).unwrap_or(0);
        }
        let own = self.globals.get(entry.name.as_str());
        let original = || original_symbol(self.original, &entry.name)?.ok();
        let found = own.filter(|own| is_call && own.is_code).map(|own| own.address).or_else(original);
        let found = found.or(own.map(|own| own.address)).or_else(|| self.image.missing_address(&entry.name));
        found.unwrap_or_else(|| {
            self.image.missing.push(entry.name.clone());
            self.image.missing_address(&entry.name).unwrap_or(0)
        })
    }

    /// Where the window shows the start of a symbol or a section.
    fn in_window(&mut self, file: usize, entry: &Entry, address: u32, reach: u32) -> Result<u32, String> {
        let size = match entry.home {
            Home::Section(section) if entry.binding == Binding::Local => self.files[file].sections[section].size,
            _ => self.globals.get(entry.name.as_str()).map_or(0, |global| global.size).max((self.size_of)(&entry.name)),
        };
        let (size, window) = (size.max(reach.saturating_add(SMALL)), &mut self.image.window);
        if let Some((known, _)) = window.iter().find(|(known, to)| *to == address && known.len() >= size as usize) {
            return Ok(known.start);
        }
        let free = window.last().map_or(WINDOW, |(last, _)| last.end);
        let start = free.checked_next_multiple_of(16).map(|start| start + address % 16);
        let (start, end) = (start.and_then(|start| Some((start, start.checked_add(size)?))))
            .ok_or("the port has too much small data beyond the reach of the original's $gp: compile it with -G0")?;
        window.push((start..end, address));
        Ok(start)
    }

    /// Also clears, in `unlinked`, the bits that relocations fill.
    fn relocate(&mut self, index: usize, unlinked: &mut Segment) -> Result<(), String> {
        let (file, gp) = (self.files[index], self.original.core.registers.low[GP] as u32);
        for (section, start) in file.sections.iter().zip(self.addresses[index].clone()) {
            for position in (0..section.relocations.len()).filter(|_| section.class.is_some()) {
                let Some(found) = Use::read(file, section, position)? else { continue };
                let entry = &file.symbols[section.relocations[position].symbol];
                let place = start + section.relocations[position].offset;
                let symbol = self.address_of(index, entry, found.is_call());
                let target = symbol.wrapping_add(found.addend);
                let word = match found.is_from_gp() && (gp == 0 || !relocate::reaches(gp, target)) {
                    true => found.rebased_on_zero(
                        self.in_window(index, entry, symbol, found.addend)?.wrapping_add(found.addend),
                    ),
                    false => found
                        .apply(place, target, gp)
                        .ok_or_else(|| format!("`{}` is out of a branch's reach", entry.name))?,
                };
                let offset = (place - unlinked.address) as usize;
                self.image.segments[0].bytes[offset..offset + 4].copy_from_slice(&word.to_le_bytes());
                unlinked.bytes[offset..offset + 4].copy_from_slice(&found.cleared().to_le_bytes());
                self.links.push(Link { place, target });
            }
        }
        Ok(())
    }

    /// A digest covers where a piece's relocations lead by name, so that a change elsewhere does not alter it.
    fn take_digests(&mut self, unlinked: &Segment) {
        let image = &self.image;
        let mut hashers: Vec<_> = image.pieces.iter().map(|_| XxHash64::default()).collect();
        let bytes = |at: &std::ops::Range<u32>| &unlinked.bytes[(at.start - unlinked.address) as usize..][..at.len()];
        for (index, link) in self.links.iter().filter_map(|link| Some((image.index_at(link.place)?, link))) {
            let hasher = &mut hashers[index];
            match image.piece_at(link.target) {
                Some(piece) => {
                    (&piece.key, link.target - piece.addresses.start).hash(hasher);
                    // A string may be compared without being read.
                    (piece.class == Class::Constant).then(|| bytes(&piece.addresses)).hash(hasher);
                }
                None => image.missing_at(link.target).ok_or(link.target).hash(hasher),
            }
        }
        for (piece, mut hasher) in self.image.pieces.iter_mut().zip(hashers) {
            bytes(&piece.addresses).hash(&mut hasher);
            piece.digest = hasher.finish();
        }
    }

    /// Moves each global object that the original has to where the port's code now looks for it.
    fn bind_variables(&mut self) {
        let Image { pieces, segments, bound, .. } = &mut self.image;
        for piece in pieces.iter_mut().filter(|piece| piece.is_global && piece.class != Class::Code) {
            let Some(address) = piece.original_address() else { continue };
            if piece.is_initialised {
                let bytes = &segments[0].bytes[(piece.addresses.start - segments[0].address) as usize..];
                bound.push(Segment { address, bytes: bytes[..piece.addresses.len()].to_vec(), size: piece.size() });
            }
            piece.addresses = address..address.saturating_add(piece.size());
        }
    }
}
