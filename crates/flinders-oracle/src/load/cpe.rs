//! Psy-Q's CPE files: a list of things for the debugger to load and set.

use super::{Program, Segment};
use crate::Cpu;
use crate::reader::Reader;

pub(super) const MAGIC: &[u8] = b"CPE\x01";
const PROGRAM_COUNTER: u32 = 0x90;

pub(super) fn parse(bytes: &[u8]) -> Result<Program, String> {
    let mut reader = Reader::new(bytes, MAGIC.len());
    let (mut segments, mut entry, mut run_address) = (Vec::<Segment>::new(), None, None);
    loop {
        match reader.number(1)? {
            0 => break,
            1 => {
                let (address, size) = (reader.number(4)?, reader.number(4)?);
                let bytes = reader.bytes(size as usize)?;
                // The linker writes a chunk for each function, and code runs on from one into the next.
                match segments.last_mut().filter(|last| last.address.checked_add(last.size) == Some(address)) {
                    Some(last) => {
                        last.bytes.extend(bytes);
                        last.size += size;
                    }
                    None => segments.push(Segment { address, bytes: bytes.to_vec(), size }),
                }
            }
            2 => run_address = Some(reader.number(4)?),
            kind @ 3..=6 => {
                let (register, value) = (reader.number(2)?, reader.number([4, 2, 1, 3][kind as usize - 3])?);
                entry = if register == PROGRAM_COUNTER { Some(value) } else { entry };
            }
            // The workspace and the unit choose among a development kit's targets.
            7 => reader.skip(4)?,
            8 => reader.skip(1)?,
            kind => return Err(reader.unknown(kind)),
        }
    }
    let first = segments.first().ok_or("it has nothing to load")?.address;
    Ok(Program {
        name: String::new(),
        cpu: Cpu::R3000,
        convention: None,
        entry: entry.or(run_address).unwrap_or(first),
        gp: None,
        segments,
        overlays: Vec::new(),
        symbols: Vec::new(),
        startup: Default::default(),
    })
}
