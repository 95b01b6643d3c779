//! A machine's symbols, by name and by address.

use std::collections::HashMap;
use std::ops::Range;

use super::Symbol;
use crate::Error;
use crate::memory::Map;

/// How far a symbol of unknown size is taken to reach, if no other follows.
const LONGEST_GUESS: u32 = 0x1_0000;
/// How many labels, and symbols of other overlays, may lie between an address and its symbol.
const LONGEST_SEARCH: usize = 256;

/// An overlay that is in memory.
#[derive(Clone)]
pub(crate) struct Overlay {
    pub(crate) name: String,
    /// Canonical.
    pub(crate) addresses: Range<u32>,
}

pub(crate) struct Table {
    map: Map,
    /// By canonical address. Where several share one, the best name is last.
    sorted: Vec<(u32, Symbol)>,
    by_name: HashMap<String, Vec<usize>>,
    pub(crate) overlays: Vec<Overlay>,
    /// About the lines that the symbol files' readers skipped.
    pub(crate) warnings: Vec<String>,
}

/// Whether it is what a linker script calls the edge of a section, which is a poor name for the code there.
fn is_boundary(name: &str) -> bool {
    ["_START", "_END", "_VRAM", "_SIZE", "_org", "_orgend", "_obj", "_objend"].iter().any(|end| name.ends_with(end))
}

impl Table {
    pub(crate) fn new(map: Map) -> Self {
        Self { map, sorted: Vec::new(), by_name: HashMap::new(), overlays: Vec::new(), warnings: Vec::new() }
    }

    pub(crate) fn extend(&mut self, symbols: impl IntoIterator<Item = Symbol>) {
        let map = self.map;
        // Splat puts such a marker beside each name that is still in assembly.
        let symbols = symbols.into_iter().filter(|symbol| !symbol.name.ends_with(".NON_MATCHING"));
        self.sorted.extend(symbols.map(|symbol| (map.canonical(symbol.address), symbol)));
        self.sorted.sort_by_key(|(address, Symbol { name, size, .. })| {
            (*address, *size > 0, !is_boundary(name), !name.starts_with('_'))
        });
        self.by_name.clear();
        for (index, (_, symbol)) in self.sorted.iter().enumerate() {
            self.by_name.entry(symbol.name.clone()).or_default().push(index);
        }
    }

    pub(crate) fn overlay_at(&self, address: u32) -> Option<&str> {
        let address = self.map.canonical(address);
        self.overlays.iter().find(|overlay| overlay.addresses.contains(&address)).map(|overlay| overlay.name.as_str())
    }

    /// A symbol is hidden while another overlay is in its place.
    pub(crate) fn is_visible(&self, overlay: Option<&str>, address: u32) -> bool {
        overlay.zip(self.overlay_at(address)).is_none_or(|(own, loaded)| own == loaded)
    }

    fn shows(&self, symbol: &Symbol) -> bool {
        self.is_visible(symbol.overlay.as_deref(), symbol.address)
    }

    /// Those that overlays do not hide, in order of address.
    pub(crate) fn visible(&self) -> impl Iterator<Item = &Symbol> {
        self.sorted.iter().map(|(_, symbol)| symbol).filter(|symbol| self.shows(symbol))
    }

    /// The symbol of that name, though it be hidden if no other is.
    pub(crate) fn find_anywhere(&self, name: &str) -> Result<&Symbol, Error> {
        let indices = self.by_name.get(name).ok_or_else(|| self.missing(name))?;
        let merit = |symbol: &Symbol| {
            let loaded = symbol.overlay.is_some() && symbol.overlay.as_deref() == self.overlay_at(symbol.address);
            (self.shows(symbol), loaded, !symbol.local)
        };
        let candidates = || indices.iter().map(|&index| &self.sorted[index]);
        let (address, best) = candidates().max_by_key(|(_, symbol)| merit(symbol)).ok_or_else(|| self.missing(name))?;
        match candidates().find(|(other, symbol)| other != address && merit(symbol) == merit(best)) {
            Some((_, rival)) => Err(Error::Invalid(format!(
                "`{name}` is at both {:#010x} and {:#010x}: give the address",
                rival.address, best.address
            ))),
            None => Ok(best),
        }
    }

    pub(crate) fn find(&self, name: &str) -> Result<&Symbol, Error> {
        let symbol = self.find_anywhere(name)?;
        match symbol.overlay.as_deref().zip(self.overlay_at(symbol.address)) {
            Some((own, loaded)) if own != loaded => {
                Err(Error::Invalid(format!("`{name}` belongs to the overlay `{own}`, but `{loaded}` is loaded there")))
            }
            _ => Ok(symbol),
        }
    }

    pub(crate) fn has(&self, name: &str) -> bool {
        self.by_name.contains_key(name)
    }

    fn missing(&self, name: &str) -> Error {
        let wanted = name.to_lowercase();
        let names = self.sorted.iter().map(|(_, symbol)| &symbol.name);
        let stripped = names.clone().all(|name| name.starts_with("oracle."));
        let skipped =
            self.warnings.iter().find(|warning| warning.split_once('`').is_some_and(|(_, line)| line.contains(name)));
        let hint = match names.filter(|known| known.to_lowercase().contains(&wanted)).min_by_key(|known| known.len()) {
            _ if skipped.is_some() => skipped.map(|warning| format!("; {warning}")).unwrap_or_default(),
            _ if stripped => {
                "; the program has no symbols, so load a symbol file, or give a 0x address or `entry`".into()
            }
            Some(similar) => format!("; is it `{similar}`?"),
            None => String::new(),
        };
        Error::NoSymbol { name: name.into(), hint }
    }

    /// The symbol that an address lies in, and how far in.
    pub(crate) fn containing(&self, address: u32) -> Option<(&Symbol, u32)> {
        let address = self.map.canonical(address);
        let before = &self.sorted[..self.sorted.partition_point(|(start, _)| *start <= address)];
        // A linker's sizes are numbers, not addresses.
        let is_size = |name: &str| name.ends_with("_SIZE") || name.starts_with("__") && name.ends_with("size");
        let near = before
            .iter()
            .rev()
            .take(LONGEST_SEARCH)
            .filter(|(_, symbol)| self.shows(symbol) && (symbol.size > 0 || !is_size(&symbol.name)));
        let mut near = near.map(|(start, symbol)| (symbol, address - start)).peekable();
        let label = near.peek().copied().filter(|&(symbol, offset)| symbol.size == 0 && offset < LONGEST_GUESS);
        near.find(|(symbol, _)| symbol.size > 0).filter(|&(symbol, offset)| offset < symbol.size).or(label)
    }

    /// The canonical addresses that a symbol covers: its size, or else up to the next symbol.
    pub(crate) fn extent(&self, symbol: &Symbol) -> Range<u32> {
        let start = self.map.canonical(symbol.address);
        let after = &self.sorted[self.sorted.partition_point(|(address, _)| *address <= start)..];
        let gap = || after.iter().find(|(_, next)| self.shows(next)).map_or(LONGEST_GUESS, |(next, _)| next - start);
        start..start.saturating_add(if symbol.size > 0 { symbol.size } else { gap().min(LONGEST_GUESS) })
    }
}
