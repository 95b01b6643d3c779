//! Names for addresses.

mod ghidra;
mod lists;
mod psyq;
mod table;

use std::path::Path;

pub(crate) use table::{Overlay, Table};

use crate::{Error, files};

const LARGEST_FILE: u64 = 256 << 20;

/// A name for an address.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Symbol {
    /// The name.
    pub name: String,
    /// The address.
    pub address: u32,
    /// The size in bytes, or 0 if it is not known.
    pub size: u32,
    /// The overlay, segment or section that it belongs to, if the file says.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub overlay: Option<String>,
    /// Whether it is private to one source file, so that a global of the same name comes first.
    #[serde(skip)]
    pub(crate) local: bool,
}

impl Symbol {
    /// A symbol that belongs to no overlay. Give a `size` of 0 if it is not known.
    pub fn new(name: impl Into<String>, address: u32, size: u32) -> Self {
        Self { name: name.into(), address, size, overlay: None, local: false }
    }

    /// The symbols of a [`SymbolFile`], without its warnings.
    pub fn read_file(path: impl AsRef<Path>) -> Result<Vec<Self>, Error> {
        SymbolFile::open(path).map(|file| file.symbols)
    }

    /// As [`read_file`](Self::read_file), from text.
    pub fn parse(text: &str) -> Result<Vec<Self>, Error> {
        SymbolFile::parse(text.as_bytes()).map(|file| file.symbols)
    }

    pub(crate) fn within(self, overlay: Option<&str>) -> Self {
        Self { overlay: overlay.map(|name| name.trim_start_matches('.').into()), ..self }
    }
}

/// What a symbol file holds.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SymbolFile {
    /// The symbols, of which there may be none.
    pub symbols: Vec<Symbol>,
    /// A message for each line that was skipped.
    pub warnings: Vec<String>,
}

impl SymbolFile {
    /// Reads a symbol file, whose format it tells from the bytes.
    ///
    /// It knows an ELF file's own, splat's `symbol_addrs.txt`, a GNU ld map, Psy-Q's SYM and MAP, Ghidra's exports (a CSV of the
    /// symbol table or of the functions, XML, and `name address` lines), `address name` lines, and the output
    /// of `nm` and of `nm -f posix`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::named(&path.as_ref().display().to_string(), &files::read_bytes(&path, LARGEST_FILE)?)
    }

    /// As [`open`](Self::open), from bytes.
    pub fn parse(bytes: &[u8]) -> Result<Self, Error> {
        Self::named("symbols", bytes)
    }

    fn named(name: &str, bytes: &[u8]) -> Result<Self, Error> {
        let read = if bytes.starts_with(psyq::MAGIC) {
            psyq::parse(bytes).map(Self::whole)
        } else if bytes.starts_with(b"\x7fELF") {
            return Ok(Self::whole(crate::Program::named(name.into(), bytes)?.symbols));
        } else {
            Self::from_text(&files::decode(bytes))
        };
        let mut file = read.map_err(|problem| Error::format(name, problem))?;
        file.warnings.iter_mut().for_each(|warning| *warning = format!("{name}: {warning}, and is skipped"));
        Ok(file)
    }

    const fn whole(symbols: Vec<Symbol>) -> Self {
        Self { symbols, warnings: Vec::new() }
    }

    fn from_text(text: &str) -> Result<Self, String> {
        if text.contains('\0') {
            return Err(format!("it is no SYM or ELF file, and {}", files::NOT_UNICODE));
        }
        let text = &text.replace("\r\n", "\n").replace('\r', "\n");
        let file = match lists::linker_map(text) {
            Some(symbols) => Self::whole(symbols),
            None if text.trim_start().starts_with('<') => ghidra::xml(text)?,
            None => ghidra::table(text).unwrap_or_else(|| lists::lines(text)),
        };
        let spoilt = (file.symbols.iter().flat_map(|symbol| symbol.overlay.iter().chain([&symbol.name])))
            .find(|name| name.contains(char::REPLACEMENT_CHARACTER));
        match (spoilt, &file.warnings[..]) {
            (Some(name), _) => Err(format!("in the name `{name}`, {}", files::NOT_UNICODE)),
            // Nothing but odd lines is some other kind of file.
            (None, [first, _, ..]) if file.symbols.is_empty() => Err(format!("it holds no symbols: {first}")),
            _ => Ok(file),
        }
    }

    fn skip(&mut self, number: u64, line: &str, problem: &str) {
        self.warnings.push(format!("line {number}: `{:.60}` {problem}", line.trim()));
    }
}
