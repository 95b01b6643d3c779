//! Psy-Q's SYM files. Each record is a value, a kind, and what that kind has.

use std::collections::{HashMap, HashSet};

use super::Symbol;
use crate::reader::Reader;

pub(super) const MAGIC: &[u8] = b"MND\x01";
const HEADER: usize = 8;
/// COFF's storage classes, which the definitions use.
const EXTERNAL: u32 = 2;
const STATIC: u32 = 3;

pub(super) fn parse(bytes: &[u8]) -> Result<Vec<Symbol>, String> {
    let mut reader = Reader::new(bytes, HEADER);
    let (mut labels, mut defined, mut function, mut overlay) = (Vec::new(), Vec::new(), None::<Symbol>, None);
    while !reader.is_done() {
        let (value, kind) = (reader.number(4)?, reader.number(1)?);
        let symbol = |name, size, local| Symbol { local, ..Symbol::new(name, value, size) }.within(overlay.as_deref());
        match kind {
            // A constant or an address; global, or local.
            0x01 | 0x02 | 0x05 | 0x06 => labels.push(symbol(reader.text()?, 0, kind > 2)),
            // Line numbers, and the ends of blocks.
            0x80 | 0x8a => {}
            0x82 => reader.skip(1)?,
            0x84 => reader.skip(2)?,
            0x86 | 0x90 | 0x92 => reader.skip(4)?,
            0x88 => reader.skip(4).and_then(|()| reader.text()).map(drop)?,
            // A function: its frame, its line and its file come before its name.
            0x8c | 0x9c => {
                reader.skip(if kind == 0x8c { 20 } else { 28 })?;
                reader.text()?;
                function = Some(symbol(reader.text()?, 0, true));
            }
            0x8e => {
                reader.skip(4)?;
                defined
                    .extend(function.take().map(|start| Symbol { size: value.saturating_sub(start.address), ..start }));
            }
            // A definition; the second kind has an array's dimensions and a structure's tag.
            0x94 | 0x96 => {
                let (class, _type, size) = (reader.number(2)?, reader.number(2)?, reader.number(4)?);
                if kind == 0x96 {
                    let dimensions = reader.number(2)?;
                    reader.skip(4 * dimensions as usize)?;
                    reader.text()?;
                }
                let name = reader.text()?;
                // What a function holds is given from the start of its section, not as an address.
                if function.is_none() && size > 0 && value != 0 && matches!(class, EXTERNAL | STATIC) {
                    defined.push(symbol(name, size, class == STATIC));
                }
            }
            // An overlay's length and number; and the overlay that the next records belong to.
            0x98 => reader.skip(8)?,
            0x9a => overlay = (value != 0).then(|| value.to_string()),
            _ => return Err(reader.unknown(kind)),
        }
    }
    Ok(merged(labels, defined))
}

/// The linker's labels with the compiler's sizes, and then what only the compiler named.
fn merged(mut labels: Vec<Symbol>, mut defined: Vec<Symbol>) -> Vec<Symbol> {
    let key = |symbol: &Symbol| (symbol.name.clone(), symbol.address);
    let by_key: HashMap<_, _> = defined.iter().map(|symbol| (key(symbol), symbol.clone())).collect();
    for label in &mut labels {
        if let Some(known) = by_key.get(&key(label)) {
            (label.size, label.overlay) = (known.size, known.overlay.clone());
        }
    }
    let mut seen: HashSet<_> = labels.iter().map(key).collect();
    defined.retain(|symbol| seen.insert(key(symbol)));
    labels.append(&mut defined);
    labels
}
