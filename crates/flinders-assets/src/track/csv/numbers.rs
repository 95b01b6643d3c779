//! Numbers with a decimal point or comma, and perhaps with their thousands marked.

use std::collections::BTreeSet;

use crate::lookalike::DASHES;

/// Spaces and apostrophes that can only be marks of thousands.
const SPACERS: [char; 5] = [' ', '\u{A0}', '\u{202F}', '\'', '’'];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum DecimalMark {
    Point,
    Comma,
    /// Every comma is followed by three digits, and nothing else settles it.
    UnclearComma,
    /// The same of points, in a column whose other numbers have none.
    UnclearPoint,
}

/// Whether points that seem to mark decimals might mark thousands.
pub(super) enum Doubt<'a> {
    None,
    /// A column has three digits after the point throughout, as this cell does. Scripts write that.
    Slight(&'a str),
    /// A column has both 1.200 and 500, as it would with its thousands marked.
    Real,
}

impl<'a> Doubt<'a> {
    /// From each cell and its column.
    pub(super) fn about_points(cells: impl Iterator<Item = (usize, &'a str)>) -> Self {
        let (mut example, mut with_point, mut without, mut unmarked) =
            (None, BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for (column, cell) in cells {
            match (cell.contains('.'), is_grouped(&tidy(cell), &['.'])) {
                (true, false) => return Self::None,
                (true, true) => {
                    example.get_or_insert(cell);
                    with_point.insert(column)
                }
                (false, false) if cell.bytes().filter(u8::is_ascii_digit).count() > 3 => unmarked.insert(column),
                (false, _) => without.insert(column),
            };
        }
        match example {
            // A column that has 1200 does not mark its thousands.
            Some(cell) if with_point.is_disjoint(&unmarked) => {
                if with_point.is_disjoint(&without) {
                    Self::Slight(cell)
                } else {
                    Self::Real
                }
            }
            _ => Self::None,
        }
    }
}

fn tidy(cell: &str) -> String {
    let cell = cell.trim_start_matches(['\'', '=']).replace(|letter| DASHES.contains(letter), "-");
    cell.trim().to_owned()
}

pub(super) fn looks_numeric(cell: &str) -> bool {
    let cell = tidy(cell);
    let is_part = |c: char| c.is_ascii_digit() || "+-.,eE".contains(c) || SPACERS.contains(&c);
    cell.contains(|c: char| c.is_ascii_digit()) && cell.chars().all(is_part)
}

/// Whether some digits are grouped in threes by one of the marks.
fn is_grouped(whole: &str, marks: &[char]) -> bool {
    let mut groups = whole.trim_start_matches(['+', '-']).split(marks);
    let leads = groups.next().is_some_and(|first| (1..=3).contains(&first.len()) && !first.starts_with('0'));
    leads && groups.all(|group| group.len() == 3 && group.bytes().all(|byte| byte.is_ascii_digit()))
}

impl DecimalMark {
    /// By the first cell that can be read only one way.
    pub(super) fn find<'a>(cells: impl Iterator<Item = &'a str>, delimiter: char) -> Self {
        let mut has_commas = false;
        for cell in cells {
            let Some(last) = cell.rfind(['.', ',']).map(|at| char::from(cell.as_bytes()[at])) else { continue };
            if !is_grouped(&tidy(cell), &[last]) {
                return if last == ',' { Self::Comma } else { Self::Point };
            }
            if cell.matches(last).count() > 1 {
                return if last == ',' { Self::Point } else { Self::Comma };
            }
            has_commas |= last == ',';
        }
        match (has_commas, delimiter) {
            (false, _) => Self::Point,
            (true, ';') => Self::Comma,
            (true, _) => Self::UnclearComma,
        }
    }

    /// The error goes on from "which".
    pub(super) fn parse(self, cell: &str) -> Result<f64, &'static str> {
        let (decimal, other) = if self == Self::Comma { (',', '.') } else { ('.', ',') };
        let cell = tidy(cell);
        let (whole, fraction) = cell.split_once(decimal).map_or((cell.as_str(), None), |(a, b)| (a, Some(b)));
        let marks = [&SPACERS[..], &[other]].concat();
        if !looks_numeric(&cell) {
            return Err("is not a number");
        }
        if whole.contains(other) && !is_grouped(whole, &marks) || fraction.is_some_and(|digits| digits.contains(other))
        {
            return Err("has another decimal mark than the numbers before it");
        }
        if self == Self::UnclearPoint && fraction.is_some() {
            return Err("could be read with thousands or with decimals; write it without a mark of thousands, or \
                        with a fourth decimal");
        }
        if whole.matches(other).count() == 1 && fraction.is_none() {
            return Err("could be read with thousands or with decimals; write it without a mark of thousands");
        }
        let whole = if is_grouped(whole, &marks) { whole.replace(&marks[..], "") } else { whole.to_owned() };
        let plain = fraction.map_or_else(|| whole.clone(), |fraction| format!("{whole}.{fraction}"));
        let value: f64 = plain.parse().map_err(|_| "is not a number")?;
        if value.abs() <= 16_777_216.0 { Ok(value) } else { Err("is beyond the limit of 16777216") }
    }
}
