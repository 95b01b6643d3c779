//! Symbol files with a symbol on a line: splat's, the linkers' and `nm`'s.

use super::{Symbol, SymbolFile};
use crate::data::{parse_address, parse_integer};

fn is_name(word: &str) -> bool {
    let allowed = |letter: char| letter.is_alphanumeric() || "_.$@:<>~?!-\u{fffd}".contains(letter);
    word.chars().all(allowed) && word.starts_with(|letter: char| !letter.is_ascii_digit()) && word != "."
}

/// `None` if the text is not a GNU ld map.
pub(super) fn linker_map(text: &str) -> Option<Vec<Symbol>> {
    let (_, body) = text.split_once("Linker script and memory map")?;
    let (mut section, mut symbols) = (None, Vec::new());
    for line in body.lines().take_while(|line| !line.starts_with("Cross Reference Table")) {
        let words: Vec<_> = line.split_whitespace().collect();
        match words[..] {
            [name, ..] if line.starts_with(name) => {
                section = Some(name).filter(|name| !["LOAD", "START", "END"].contains(name))
            }
            [address, ref rest @ ..] if address.starts_with("0x") => {
                let (name, overlay) = match rest {
                    // An assignment may stand in any section, or in none.
                    [name, "=", ..] | ["PROVIDE" | "HIDDEN", name, "=", ..] => (name.trim_start_matches('('), None),
                    // A C++ name comes with its parameters.
                    [name, ..] => (name.split('(').next().unwrap_or(name), section),
                    [] => continue,
                };
                let address = parse_address(address).filter(|_| is_name(name) && name != "ASSERT");
                symbols.extend(address.map(|address| Symbol::new(name, address, 0).within(overlay)));
            }
            _ => {}
        }
    }
    Some(symbols)
}

/// Replaces each `/* comment */` with its line breaks, so that lines keep their numbers.
fn without_block_comments(mut text: &str) -> String {
    let mut kept = String::new();
    while let Some((before, rest)) = text.split_once("/*") {
        let in_line_comment = before.rsplit('\n').next().is_some_and(|line| line.contains("//"));
        let (comment, after) = rest.split_once(if in_line_comment { "\n" } else { "*/" }).unwrap_or((rest, ""));
        kept += before;
        kept.extend(comment.matches('\n').chain(in_line_comment.then_some("\n")));
        text = after;
    }
    kept + text
}

/// What a line holds.
enum Line {
    Symbol(Symbol),
    Nothing,
    Odd,
}

impl From<Option<Symbol>> for Line {
    fn from(symbol: Option<Symbol>) -> Self {
        symbol.map_or(Self::Odd, Self::Symbol)
    }
}

pub(super) fn lines(text: &str) -> SymbolFile {
    let mut file = SymbolFile::default();
    for (line, number) in without_block_comments(text).lines().zip(1..) {
        match read_line(line) {
            Line::Symbol(symbol) => file.symbols.push(symbol),
            Line::Nothing => {}
            Line::Odd => file.skip(number, line, "is not a symbol, such as `name = 0x80010000;`"),
        }
    }
    file
}

fn read_line(line: &str) -> Line {
    let (code, comment) = line.split_once("//").or_else(|| line.split_once('#')).unwrap_or((line, ""));
    let words: Vec<_> = code.split_whitespace().collect();
    match words[..] {
        [] => Line::Nothing,
        [first, ..] if first.starts_with('#') => Line::Nothing,
        // What `nm` prints for a symbol with no address, and before each file's symbols.
        ["U" | "w" | "v", _] | [_, "U" | "w" | "v"] | [_, "U", "0", ..] => Line::Nothing,
        [file] if file.ends_with(':') => Line::Nothing,
        // The headings and the sections of a Psy-Q map.
        ["Start", "Stop", ..] | ["Address", "Names", ..] | ["Program", "entry", "point", ..] => Line::Nothing,
        [_, _, _, _, _, ..] if words[..4].iter().all(|word| address(word).is_some()) => Line::Nothing,
        _ => assignment(code, comment).or_else(|| columns(&words)).or_else(|| address_first(&words)).into(),
    }
}

/// Fewer than six digits would as likely be a word.
fn address(word: &str) -> Option<u32> {
    parse_address(word).filter(|_| word.len() >= 6)
}

fn number(text: &str) -> Option<u32> {
    u32::try_from(parse_integer(text.trim())?).ok()
}

/// `name = 0x80010000; // size:0x20 segment:level1`. Splat allows any name, such as `989snd_init`.
fn assignment(code: &str, comment: &str) -> Option<Symbol> {
    let code = code.trim().trim_end_matches([';', ' ']);
    let provided = code.strip_prefix("PROVIDE").and_then(|rest| rest.trim().strip_prefix('(')?.strip_suffix(')'));
    let (name, value) = provided.unwrap_or(code).rsplit_once('=')?;
    let name = name.trim().trim_matches('"');
    let attribute = |key: &str| comment.split_whitespace().find_map(|word| word.strip_prefix(key));
    let size = attribute("size:").and_then(number).unwrap_or(0);
    let named = !name.is_empty() && name != "." && !name.contains(char::is_whitespace);
    named.then_some(Symbol::new(name, number(value)?, size).within(attribute("segment:")))
}

/// From `nm`, `80010000 T name` or `80010000 00000020 T name`; from `nm -f posix`, `name T 80010000 20`;
/// from Ghidra, `name 80010000 f`.
fn columns(words: &[&str]) -> Option<Symbol> {
    let is_kind = |word: &str| word.len() == 1 && word.starts_with(|letter: char| !letter.is_ascii_digit());
    // A name can be all hexadecimal digits, but an address that `nm` prints first has 8 or 16.
    let padded = |word: &str| address(word).filter(|_| word.len() >= 8 || !is_name(word));
    let (name, start, size, kind) = match *words {
        [start, kind, name] if is_kind(kind) && padded(start).is_some() => (name, padded(start)?, 0, kind),
        [start, size, kind, name] if is_kind(kind) && padded(start).is_some() => {
            (name, padded(start)?, address(size)?, kind)
        }
        [name, kind, start] if is_kind(kind) => (name, parse_address(start)?, 0, kind),
        [name, kind, start, size] if is_kind(kind) => (name, parse_address(start)?, parse_address(size)?, kind),
        [name, start] | [name, start, "f" | "l"] if is_name(name) => (name, address(start)?, 0, ""),
        _ => return None,
    };
    Some(Symbol { local: ["t", "d", "b", "r", "g", "s"].contains(&kind), ..Symbol::new(name, start, size) })
}

/// `80010000 name`, and after a `0x` address any notes: `0x80010000 update func size=0x20`.
fn address_first(words: &[&str]) -> Option<Symbol> {
    let [start, name, notes @ ..] = words else { return None };
    let size = notes.iter().find_map(|note| number(note.strip_prefix("size=").or(note.strip_prefix("size:"))?));
    let plain = is_name(name) && (notes.is_empty() || start.starts_with("0x"));
    plain.then_some(Symbol::new(*name, address(start)?, size.unwrap_or(0)))
}
