//! Executables: ELF, PS-X EXE and CPE.

mod cpe;
mod elf;

use std::fmt;
use std::path::Path;

pub(crate) use elf::{elf_header, elf_target};

use crate::cpu::{Flow, GP, Kind, Word, decode};
use crate::disc::Configuration;
use crate::{Convention, Cpu, Disc, Error, Region, Symbol};

pub(crate) const LARGEST_FILE: u64 = 1 << 30;
const EXE_MAGIC: &[u8] = b"PS-X EXE";
const EXE_HEADER: usize = 0x800;

/// An executable that has been read: an ELF file, stripped or not, a PS-X EXE, or Psy-Q's CPE.
#[derive(Clone)]
pub struct Program {
    pub(crate) name: String,
    cpu: Cpu,
    /// What the file says, if it does.
    convention: Option<Convention>,
    entry: u32,
    gp: Option<u32>,
    pub(crate) segments: Vec<Segment>,
    /// Sections that share addresses, by name.
    pub(crate) overlays: Vec<(String, Segment)>,
    pub(crate) symbols: Vec<Symbol>,
    pub(crate) startup: Startup,
}

/// What only booting a program needs.
#[derive(Clone, Default)]
pub(crate) struct Startup {
    pub(crate) stack: Option<u32>,
    /// The address and the size of what is cleared.
    pub(crate) zeroed: [u32; 2],
    pub(crate) region: Option<Region>,
    /// The disc that boots it.
    pub(crate) disc: Option<(Disc, Configuration)>,
}

#[derive(Clone)]
pub(crate) struct Segment {
    pub(crate) address: u32,
    pub(crate) bytes: Vec<u8>,
    /// In memory: what the bytes do not fill is zero.
    pub(crate) size: u32,
}

impl Segment {
    /// Canonical.
    pub(crate) fn addresses(&self, map: crate::memory::Map) -> std::ops::Range<u32> {
        map.canonical(self.address)..map.canonical(self.address).saturating_add(self.size)
    }
}

impl Program {
    /// Reads a file, whose format it tells from the bytes. For a [`Disc`], it is the program that the disc boots.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        if Disc::is_at(path.as_ref()) {
            return Disc::open(path)?.program();
        }
        Self::named(path.as_ref().display().to_string(), &crate::files::read_bytes(&path, LARGEST_FILE)?)
    }

    /// As [`open`](Self::open), from bytes.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        Self::named("the program".into(), bytes)
    }

    pub(crate) fn named(name: String, bytes: &[u8]) -> Result<Self, Error> {
        let parsed = if bytes.starts_with(b"\x7fELF") {
            elf::parse(bytes)
        } else if bytes.starts_with(EXE_MAGIC) {
            parse_exe(bytes)
        } else if bytes.starts_with(cpe::MAGIC) {
            cpe::parse(bytes)
        } else {
            Err("it is neither an ELF file, a PS-X EXE nor a CPE; a raw dump needs the address to load it at".into())
        };
        match parsed {
            Ok(program) => Ok(Self { name, ..program }),
            Err(problem) => Err(Error::format(name, problem)),
        }
    }

    /// The processor that the file is for.
    pub const fn cpu(&self) -> Cpu {
        self.cpu
    }

    /// Where the program starts.
    pub const fn entry(&self) -> u32 {
        self.entry
    }

    /// The convention on `cpu`, which the user may have chosen over the file's own word.
    pub(crate) fn convention(&self, cpu: Cpu) -> Convention {
        match (cpu, self.convention) {
            (Cpu::Ee, Some(convention)) => convention,
            _ => Convention::usual(cpu),
        }
    }

    pub(crate) fn gp(&self) -> Option<u32> {
        self.gp.filter(|&gp| gp != 0).or_else(|| self.gp_from_startup_code())
    }

    /// Follows the constants that the first instructions build, until one reaches `$gp`.
    fn gp_from_startup_code(&self) -> Option<u32> {
        let code = self.segments.iter().find_map(|segment| {
            segment.bytes.get(self.entry.checked_sub(segment.address)? as usize..).filter(|code| !code.is_empty())
        })?;
        let mut known = [None::<u32>; 33];
        known[0] = Some(0);
        for word in code.as_chunks::<4>().0.iter().take(512) {
            let op = decode(Cpu::Ee, Word(u32::from_le_bytes(*word)), 0);
            let (s, t) = (known[usize::from(op.s)], known[usize::from(op.t)]);
            known[usize::from(op.d)] = match op.kind {
                Kind::Lui => Some(op.immediate),
                Kind::Addiu | Kind::Daddiu => s.map(|s| s.wrapping_add(op.immediate)),
                Kind::Ori => s.map(|s| s | op.immediate),
                Kind::Addu | Kind::Daddu | Kind::Or if op.s == 0 || op.t == 0 => s.zip(t).map(|(s, t)| s | t),
                _ if op.flow() == Flow::Return => break,
                _ => None,
            };
        }
        known[GP].filter(|&gp| gp != 0)
    }
}

impl fmt::Debug for Program {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Program").field("name", &self.name).field("cpu", &self.cpu).finish_non_exhaustive()
    }
}

/// Where the header of a PS-X EXE says to start, and its `$gp`.
fn exe_registers(header: &[u8]) -> Option<(u32, u32)> {
    let words = header.strip_prefix(EXE_MAGIC)?.as_chunks().0;
    Some((u32::from_le_bytes(*words.get(2)?), u32::from_le_bytes(*words.get(3)?)))
}

fn parse_exe(bytes: &[u8]) -> Result<Program, String> {
    let (header, body) = bytes.split_at_checked(EXE_HEADER).ok_or("it is cut short within its header")?;
    let word = |offset: usize| u32::from_le_bytes(header.as_chunks().0[offset / 4]);
    let (address, size) = (word(0x18), word(0x1c));
    // The header counts whole sectors, which some tools do not write in full.
    if (size as usize).saturating_sub(body.len()) >= EXE_HEADER {
        return Err(format!("it is cut short: its header promises {size} bytes of code, and {} follow", body.len()));
    }
    let (entry, gp) = exe_registers(header).unwrap_or_default();
    Ok(Program {
        name: String::new(),
        cpu: Cpu::R3000,
        convention: None,
        entry,
        gp: Some(gp),
        segments: vec![Segment { address, bytes: body[..body.len().min(size as usize)].to_vec(), size }],
        overlays: Vec::new(),
        symbols: Vec::new(),
        startup: Startup {
            stack: Some(word(0x30)).filter(|&stack| stack != 0).map(|stack| stack.wrapping_add(word(0x34))),
            zeroed: [word(0x28), word(0x2c)],
            region: Region::named_in(&header[0x4c..0x100]),
            disc: None,
        },
    })
}
