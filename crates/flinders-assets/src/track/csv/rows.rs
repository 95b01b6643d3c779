//! From lines to cells.

use crate::lookalike::{CURLY_QUOTES, INVISIBLE};

/// Each costs a pass over the line, so only so many are tried as the start of a comment.
const MOST_HASHES: usize = 16;

pub(super) struct Row {
    /// Where it starts, counted from 1.
    pub line: usize,
    /// Unquoted and trimmed, without any empty ones at the end.
    pub cells: Vec<String>,
}

/// Each line comes with its number. A space as the delimiter stands for any run of white space.
pub(super) fn rows<'a>(lines: impl Iterator<Item = (usize, &'a str)>, delimiter: char) -> Vec<Row> {
    let lines = lines.map(|(number, line)| (number, as_strict_csv(line, delimiter)));
    let (numbers, text): (Vec<usize>, String) = lines.filter(|(_, line)| line != "\n").unzip();
    let mut options = csv::ReaderBuilder::new();
    let reader = options.has_headers(false).flexible(true).delimiter(delimiter as u8).from_reader(text.as_bytes());
    // Text in memory, in rows of any length, cannot fail to be read.
    let rows = reader.into_records().flatten().map(|record| {
        let mut cells = Vec::from_iter(record.iter().map(|cell| cell.trim().to_owned()));
        cells.truncate(cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1));
        Row { line: record.position().map_or(0, |start| numbers[start.line() as usize - 1]), cells }
    });
    rows.collect()
}

/// One line's cells.
pub(super) fn split(line: &str, delimiter: char) -> Vec<String> {
    rows([(0, line)].into_iter(), delimiter).pop().map(|row| row.cells).unwrap_or_default()
}

/// Without what people type and CSV lacks: a comment at the end, curly quotes, and spaces before a quote.
fn as_strict_csv(line: &str, delimiter: char) -> String {
    let line =
        line.replace(|letter| CURLY_QUOTES.contains(letter), "\"").replace(|letter| INVISIBLE.contains(letter), "");
    let is_delimiter = |letter: char| letter == delimiter || delimiter == ' ' && letter.is_whitespace();
    let starts_comment = |before: &str| {
        before.ends_with(' ') && before.trim().contains(is_delimiter) && before.matches('"').count().is_multiple_of(2)
    };
    let line = line
        .match_indices('#')
        .take(MOST_HASHES)
        .map(|(at, _)| &line[..at])
        .find(|before| starts_comment(before))
        .unwrap_or(&line);
    let parts = line.split(is_delimiter).map(str::trim_start).filter(|part| delimiter != ' ' || !part.is_empty());
    Vec::from_iter(parts).join(delimiter.encode_utf8(&mut [0; 4])) + "\n"
}
