//! Taking a port that is already linked.

use twox_hash::XxHash64;

use super::file::{File, Home};
use super::{Class, Image, WINDOW, pieces};
use crate::Machine;
use crate::cpu::GP;

pub(super) fn adopt(file: &File, original: &Machine) -> Result<Image, String> {
    let (Some(program), map) = (&file.linked, original.core.memory.map) else { return Ok(Image::default()) };
    let mut image = Image { segments: program.segments.clone(), ..Image::default() };
    let loaded = |name: &str| original.symbols.overlays.iter().any(|overlay| overlay.name == name);
    // Of the sections that share an address, the one that the original has there; or else the first.
    let mut overlays: Vec<_> = program.overlays.iter().collect();
    overlays.sort_by_key(|(name, segment)| (segment.address, !loaded(name)));
    overlays.dedup_by_key(|(_, segment)| segment.address);
    image.segments.extend(overlays.iter().map(|(_, segment)| segment.clone()));
    image.segments.iter_mut().for_each(|segment| segment.address = map.canonical(segment.address));
    if let Some(outside) =
        image.segments.iter().find(|segment| map.span(segment.address, segment.size as usize).is_none())
    {
        return Err(format!(
            "{} bytes at {:#010x} do not fit in the {}'s memory",
            outside.size,
            outside.address,
            original.cpu()
        ));
    }
    for (index, section) in file.sections.iter().enumerate().filter(|(_, section)| section.address != 0) {
        let is_named = |(name, _): &(String, _)| name == section.name.trim_start_matches('.');
        if overlays.iter().copied().any(is_named) || !program.overlays.iter().any(is_named) {
            let start = map.canonical(section.address);
            image.pieces.extend(pieces::of_section(file, index, start).into_iter().map(|mut piece| {
                let offsets = (piece.addresses.start - start) as usize..(piece.addresses.end - start) as usize;
                piece.digest =
                    XxHash64::oneshot(piece.addresses.start.into(), section.bytes.get(offsets).unwrap_or(&[]));
                piece
            }));
        }
    }
    pieces::pair(&mut image.pieces, &[file], original);
    image.pieces.sort_by_key(|piece| piece.addresses.start);
    let mut functions = image.pieces.iter().filter(|piece| piece.class == Class::Code);
    image.replaces_original =
        functions.any(|piece| piece.original_address().is_some_and(|at| image.index_at(at).is_some()));
    if let Some(name) = file.symbols.iter().find(|entry| entry.home == Home::Undefined && entry.is_needed()) {
        return Err(format!(
            "it was linked without `{}`, and cannot be linked again: give its objects, or the original's symbols to the linker",
            name.name
        ));
    }
    match program.gp().filter(|&gp| gp != original.core.registers.low[GP] as u32) {
        gp if image.replaces_original => image.gp = gp,
        Some(gp) => free_from_gp(&mut image, gp, original)?,
        None => {}
    }
    Ok(image)
}

/// The original's functions need their own `$gp`, so the port's small data is reached through the window.
fn free_from_gp(image: &mut Image, gp: u32, original: &Machine) -> Result<(), String> {
    let (map, mut users) = (original.core.memory.map, Vec::new());
    for (index, segment) in image.segments.iter().enumerate() {
        for (position, word) in segment.bytes.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).enumerate() {
            let piece = || image.piece_at(map.canonical(segment.address + 4 * position as u32));
            // `addiu`, or a load or a store.
            if word >> 21 & 31 == GP as u32
                && matches!(word >> 26, 0x09 | 0x19 | 0x1a | 0x1b | 0x1e..)
                && piece().is_some_and(|piece| piece.class == Class::Code && !piece.name.is_empty())
            {
                users.push((index, 4 * position, word));
            }
        }
    }
    // Rounded down, so that every address keeps its alignment.
    let least = users.iter().map(|&(_, _, word)| i32::from(word as i16)).min().unwrap_or(0);
    let start = gp.wrapping_add_signed(least) & !15;
    for (index, offset, word) in users {
        let distance = gp.wrapping_add_signed((word as i16).into()).wrapping_sub(start);
        if distance >= WINDOW.wrapping_neg() {
            return Err("it has a $gp of its own, and over 32 KB of small data: compile it with -G0".into());
        }
        let patched = word & 0xfc1f_0000 | (WINDOW + distance) & 0xffff;
        image.segments[index].bytes[offset..offset + 4].copy_from_slice(&patched.to_le_bytes());
        image.window = vec![(WINDOW..u32::MAX, start)];
    }
    Ok(())
}
