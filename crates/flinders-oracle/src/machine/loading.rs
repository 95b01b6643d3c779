//! Putting programs, dumps and overlays into a machine.

use std::path::Path;

use flinders_console::Rand;

use super::Machine;
use crate::cpu::{GP, extend};
use crate::kernel::BIOS_TABLES;
use crate::load::{LARGEST_FILE, Segment};
use crate::symbols::Overlay;
use crate::{Error, Program, Symbol, SymbolFile};

/// `jr $ra`
const RETURN: u32 = 0x03e0_0008;
const COMPARED_WORDS: usize = 64;

impl Machine {
    /// The machine that an ELF file or a PS-X EXE is for, with it loaded.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::with_program(&Program::open(path)?)
    }

    /// The machine that a program is for, with it loaded.
    pub fn with_program(program: &Program) -> Result<Self, Error> {
        let mut machine = Self::new(program.cpu());
        machine.load(program)?;
        Ok(machine)
    }

    /// Loads a program, and takes its symbols, its calling convention and its `$gp`.
    ///
    /// Where sections of an ELF file share an address they are overlays, and the first is loaded.
    pub fn load(&mut self, program: &Program) -> Result<(), Error> {
        for segment in program.segments.iter().chain(program.overlays.iter().map(|(_, segment)| segment)) {
            self.check_fit(segment.address, segment.size as usize)
                .map_err(|problem| Error::format(&program.name, problem))?;
        }
        for segment in &program.segments {
            self.load_segment(segment)?;
            // A module for the PS2's I/O processor is linked at 0, where its own code takes the kernel's place.
            if self.serves_bios && BIOS_TABLES[0].wrapping_sub(segment.address & 0x1fff_ffff) < segment.size {
                self.serves_bios = false;
                self.add_symbols([Symbol::new("oracle.rand", self.core.memory.map.rand_state(), 8)]);
                self.set_rand(Rand::new(self.rand_library, 1));
            }
        }
        self.shelf.extend(program.overlays.iter().cloned());
        for (name, _) in program.overlays.iter().rev() {
            self.select_overlay(name)?;
        }
        (self.convention, self.entry) = (program.convention(self.cpu()), Some(program.entry()));
        if let Some(gp) = program.gp() {
            (self.known_gp, self.core.registers.low[GP]) = (gp, extend(gp));
        }
        if let Some((disc, _)) = program.startup.disc.as_ref().filter(|_| self.cpu() == crate::Cpu::R3000) {
            self.insert_disc(disc.clone())?;
        }
        self.add_symbols(program.symbols.iter().cloned());
        Ok(())
    }

    fn check_fit(&self, address: u32, size: usize) -> Result<(), String> {
        let map = self.core.memory.map;
        map.span(address, size).map(drop).ok_or_else(|| {
            let (cpu, start, end) = (self.cpu(), map.address_of(0), map.ram_end());
            format!(
                "{size} bytes at {address:#010x} do not fit in the {cpu}'s memory, whose RAM is {start:#x} to {end:#x}"
            )
        })
    }

    pub(crate) fn load_segment(&mut self, segment: &Segment) -> Result<(), Error> {
        let (filled, rest) =
            self.core.memory.slice_mut(segment.address, segment.size as usize)?.split_at_mut(segment.bytes.len());
        filled.copy_from_slice(&segment.bytes);
        rest.fill(0);
        Ok(())
    }

    fn read_dump(&self, path: &Path, address: u32) -> Result<Vec<u8>, Error> {
        let bytes = crate::files::read_bytes(path, LARGEST_FILE)?;
        let checked = if bytes.is_empty() { Err("it is empty".into()) } else { self.check_fit(address, bytes.len()) };
        checked.map(|()| bytes).map_err(|problem| Error::format(path.display(), problem))
    }

    /// Copies a file as it is to an address: a dump of RAM or of the scratchpad, say.
    pub fn load_dump(&mut self, path: impl AsRef<Path>, address: u32) -> Result<(), Error> {
        self.write_bytes(address, &self.read_dump(path.as_ref(), address)?)
    }

    /// Reads a symbol file in any of the formats of [`SymbolFile::open`].
    pub fn load_symbols(&mut self, path: impl AsRef<Path>) -> Result<(), Error> {
        let file = SymbolFile::open(path)?;
        self.symbols.warnings.extend(file.warnings);
        self.add_symbols(file.symbols);
        Ok(())
    }

    /// A message for each line that was skipped in the symbol files loaded so far.
    pub fn symbol_warnings(&self) -> &[String] {
        &self.symbols.warnings
    }

    /// Reads a symbol file, all of whose symbols belong to one overlay.
    pub fn load_overlay_symbols(&mut self, name: &str, path: impl AsRef<Path>) -> Result<(), Error> {
        let file = SymbolFile::open(path)?;
        self.symbols.warnings.extend(file.warnings);
        self.add_symbols(file.symbols.into_iter().map(|symbol| symbol.within(Some(name))));
        Ok(())
    }

    /// Copies a file to an address as the overlay `name`, in place of any overlays there.
    ///
    /// While it is loaded, the symbols and hooks of other overlays at its addresses are hidden.
    pub fn load_overlay(&mut self, name: &str, path: impl AsRef<Path>, address: u32) -> Result<(), Error> {
        self.add_overlay(name, path, address).and_then(|()| self.select_overlay(name))
    }

    /// Names an overlay that a game will load by itself. A hook on one of its functions then runs
    /// only while that function is in memory, and not for another overlay's at the same address.
    pub fn add_overlay(&mut self, name: &str, path: impl AsRef<Path>, address: u32) -> Result<(), Error> {
        let bytes = self.read_dump(path.as_ref(), address)?;
        self.shelf.push((name.trim_start_matches('.').into(), Segment { address, size: bytes.len() as u32, bytes }));
        Ok(())
    }

    /// Whether an overlay's code is at an address, if that can be told from its bytes.
    pub(super) fn holds_overlay(&self, name: &str, address: u32) -> Option<bool> {
        let (_, segment) = self.shelf.iter().rfind(|(known, _)| known == name)?;
        let map = self.core.memory.map;
        let code = segment.bytes.get(map.canonical(address).checked_sub(map.canonical(segment.address))? as usize..)?;
        // As far as its first return and the delay slot of that, since data that changes may follow.
        let words = code.as_chunks().0.iter().take(COMPARED_WORDS).position(|word| *word == RETURN.to_le_bytes());
        let length = code.len().min(4 * words.map_or(COMPARED_WORDS, |last| last + 2));
        Some(self.core.memory.peek(address, length) == Some(&code[..length]))
    }

    /// Each once, in the order in which they came.
    pub(crate) fn overlay_names(&self) -> Vec<String> {
        let is_first = |index: usize, name: &String| self.shelf[..index].iter().all(|(earlier, _)| earlier != name);
        self.shelf
            .iter()
            .enumerate()
            .filter(|(index, (name, _))| is_first(*index, name))
            .map(|(_, (name, _))| name.clone())
            .collect()
    }

    /// Loads an overlay that came with the program or was loaded before.
    pub fn select_overlay(&mut self, name: &str) -> Result<(), Error> {
        let name = name.trim_start_matches('.');
        let Some((_, segment)) = self.shelf.iter().rfind(|(known, _)| known == name).cloned() else {
            let known: Vec<_> = self.shelf.iter().map(|(known, _)| known.as_str()).collect();
            return Err(Error::Invalid(format!("there is no overlay `{name}`; there are [{}]", known.join(", "))));
        };
        self.load_segment(&segment)?;
        let map = self.core.memory.map;
        let start = map.canonical(segment.address);
        // It also takes the place of the tail of a longer one at the same address.
        let rivals = self.shelf.iter().filter(|(_, rival)| rival.address == segment.address);
        let end = start + rivals.map(|(_, rival)| rival.size).max().unwrap_or(0);
        self.symbols.overlays.retain(|other| other.addresses.end <= start || end <= other.addresses.start);
        self.symbols.overlays.push(Overlay { name: name.into(), addresses: start..end });
        Ok(())
    }
}
