//! Ghidra's exports: a table as CSV, and a program as XML.

use csv::StringRecord;

use super::{Symbol, SymbolFile};
use crate::data::{parse_address, parse_integer};

/// How far down a header may be, under a title or notes.
const HEADER_WITHIN: usize = 20;

/// A symbol at `80010000`, `ram:80010000` or `OVERLAY::80010000`.
fn located(name: &str, location: &str, size: u32) -> Option<Symbol> {
    let (space, address) = location.rsplit_once(':').unwrap_or(("ram", location));
    let overlay = Some(space.trim_end_matches(':')).filter(|&space| space != "ram");
    Some(Symbol::new(name, parse_address(address)?, size).within(overlay))
}

fn rows(text: &str, separator: u8) -> impl Iterator<Item = StringRecord> {
    let mut builder = csv::ReaderBuilder::new();
    // Ghidra escapes commas and quotes with a backslash.
    builder.delimiter(separator).escape(Some(b'\\')).has_headers(false).flexible(true).trim(csv::Trim::All);
    // Text in memory, in rows of any length, leaves the reader nothing to refuse.
    builder.from_reader(text.as_bytes()).into_records().flatten()
}

/// A quote after a space is not one to the reader.
fn cell(row: &StringRecord, column: usize) -> &str {
    row.get(column).unwrap_or_default().trim_matches('"')
}

struct Columns {
    name: usize,
    location: usize,
    size: Option<usize>,
    kind: Option<usize>,
}

impl Columns {
    fn of(header: &StringRecord) -> Option<Self> {
        let find = |names: &[&str]| {
            names.iter().find_map(|name| (0..header.len()).find(|&at| cell(header, at).eq_ignore_ascii_case(name)))
        };
        Some(Self {
            name: find(&["name", "label"])?,
            location: find(&["location", "address"])?,
            size: find(&["function size", "size"]),
            kind: find(&["type", "symbol type"]),
        })
    }

    fn names_nothing_in_memory(&self, row: &StringRecord) -> bool {
        let kind = self.kind.map_or("", |column| cell(row, column));
        ["Parameter", "Local Var", "Namespace", "Class", "External"].iter().any(|other| kind.starts_with(other))
            || cell(row, self.location).contains('[')
            || row.iter().all(str::is_empty)
            || Self::of(row).is_some()
    }

    fn symbol(&self, row: &StringRecord) -> Option<Symbol> {
        let (name, size) = (cell(row, self.name), self.size.map_or("", |column| cell(row, column)));
        let size = if size.is_empty() { 0 } else { u32::try_from(parse_integer(size)?).ok()? };
        located(name, cell(row, self.location), size).filter(|_| !name.is_empty())
    }
}

/// `None` if no header near the top has a name and a location.
pub(super) fn table(text: &str) -> Option<SymbolFile> {
    b",;\t|".iter().find_map(|&separator| {
        let mut rows = rows(text, separator);
        let columns = rows.by_ref().take(HEADER_WITHIN).find_map(|row| Columns::of(&row))?;
        let mut file = SymbolFile::default();
        for row in rows.filter(|row| !columns.names_nothing_in_memory(row)) {
            match columns.symbol(&row) {
                Some(symbol) => file.symbols.push(symbol),
                None => file.skip(
                    row.position().map_or(0, csv::Position::line),
                    &row.iter().collect::<Vec<_>>().join(","),
                    "lacks a name, a hexadecimal address or a whole size",
                ),
            }
        }
        Some(file)
    })
}

pub(super) fn xml(text: &str) -> Result<SymbolFile, String> {
    let options = roxmltree::ParsingOptions { allow_dtd: true, ..Default::default() };
    let document = roxmltree::Document::parse_with_options(text.trim_start(), options)
        .map_err(|error| format!("it is not a whole program exported from Ghidra as XML: {error}"))?;
    if !document.root_element().has_tag_name("PROGRAM") {
        return Err("it is XML, but not a program exported from Ghidra: there is no <PROGRAM>".into());
    }
    let (mut file, mut line, mut counted) = (SymbolFile::default(), 1, 0);
    for node in document.descendants().filter(|node| node.has_tag_name("SYMBOL") || node.has_tag_name("FUNCTION")) {
        let location = node.attribute("ADDRESS").or_else(|| node.attribute("ENTRY_POINT"));
        match node.attribute("NAME").zip(location).and_then(|(name, location)| located(name, location, 0)) {
            Some(symbol) => file.symbols.push(symbol),
            None => {
                // An element that an entity brought lies before those already counted.
                let (source, start) = (document.input_text(), node.range().start.max(counted));
                line += source[std::mem::replace(&mut counted, start)..start].matches('\n').count() as u64;
                file.skip(line, &source[node.range()], "has no name or address");
            }
        }
    }
    Ok(file)
}
