//! Centre lines, as spreadsheets and scripts save them.

mod columns;
mod numbers;
mod rows;

use flinders::track::{PathPoint, Track, TrackDef, Up};

use super::{DEFAULT_WIDTH, distance};
use columns::{Columns, Role};
use numbers::{DecimalMark, Doubt};
use rows::{Row, rows, split};

/// The header and any title must be among this many lines that are not blank.
const LEADING_LINES: usize = 100;
/// In order of preference. A space stands for any run of white space.
const DELIMITERS: [char; 5] = [';', '\t', '|', ',', ' '];
/// A row that begins with one of these has lost a value, and is not a comment.
const SPREADSHEET_ERRORS: [&str; 12] =
    ["#N/A", "#NV", "#DIV/0", "#VALUE", "#WERT", "#REF", "#BEZUG", "#NAME", "#NUM", "#NULL", "#ERROR", "#SPILL"];

pub(super) fn read(text: &str, warnings: &mut Vec<String>) -> Result<TrackDef, String> {
    let lines = || (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty());
    if lines().count() > Track::MAX_POINTS + LEADING_LINES {
        return Err(format!("it has more lines than the limit of {} points", Track::MAX_POINTS));
    }
    let leading: Vec<(usize, &str)> = lines().take(LEADING_LINES).collect();
    let delimiter = choose_delimiter(&leading);
    let header = leading.iter().take_while(|(_, line)| is_comment(line) || !is_data(&split(line, delimiter)));
    let header: Vec<_> = header.collect();
    // Such a row would be passed over as a title.
    if let Some((line, text)) =
        header.iter().find(|(_, text)| text.starts_with(|first: char| first.is_ascii_digit() || first == '-'))
    {
        crate::text::check(text).map_err(|fault| format!("line {line}: {fault}"))?;
    }
    let first_data = leading.get(header.len()).ok_or_else(|| match crate::text::check(text) {
        Ok(()) => "it has no rows of numbers: a track needs x and y for each point".into(),
        Err(fault) => fault.to_string(),
    })?;
    let columns = Columns::find(&header, split(first_data.1, delimiter).len(), delimiter, warnings)?;
    let mut rows = rows(lines().filter(|&(line, text)| line > columns.header_line && !is_comment(text)), delimiter);
    rows.retain(|row| !row.cells.is_empty() && !columns.is_heading(&row.cells));
    // A note may run over several lines, but one that takes in rows of numbers has lost its closing quote.
    let swallows = |cell: &String| cell.lines().skip(1).any(|line| is_data(&split(line, delimiter)));
    if let Some(row) = rows.iter().find(|row| row.cells.iter().any(swallows)) {
        return Err(format!("line {}: a quote is opened and not closed", row.line));
    }
    let mark = DecimalMark::find(rows.iter().flat_map(|row| columns.used(&row.cells)), delimiter);
    let mark = weigh_points(mark, &rows, &columns, delimiter, warnings);
    let points =
        rows.iter().map(|row| point(row, &columns, mark).map_err(|cause| format!("line {}: {cause}", row.line)));
    circuit(points.collect::<Result<_, _>>()?, &columns, warnings)
}

/// Where spreadsheets put semicolons or tabs between values, they may also write 1200 as 1.200.
fn weigh_points(
    mark: DecimalMark,
    rows: &[Row],
    columns: &Columns,
    delimiter: char,
    warnings: &mut Vec<String>,
) -> DecimalMark {
    if mark != DecimalMark::Point || !matches!(delimiter, ';' | '\t') {
        return mark;
    }
    match Doubt::about_points(rows.iter().flat_map(|row| columns.used(&row.cells).enumerate())) {
        Doubt::None => mark,
        Doubt::Slight(cell) => {
            warnings
                .push(format!("the point in numbers such as \"{cell}\" is taken to mark decimals, and not thousands"));
            mark
        }
        Doubt::Real => DecimalMark::UnclearPoint,
    }
}

fn is_comment(line: &str) -> bool {
    let line = line.trim_start().trim_start_matches('"');
    let is_too_narrow = line.starts_with("##") && line.trim_start_matches('#').starts_with([',', ';', '\t']);
    let is_broken_cell = is_too_narrow || SPREADSHEET_ERRORS.iter().any(|error| line.starts_with(error));
    line.starts_with(['#', '%']) && !is_broken_cell || line.starts_with("//")
}

fn count_numbers(cells: &[String]) -> usize {
    cells.iter().filter(|cell| numbers::looks_numeric(cell)).count()
}

fn is_data(cells: &[String]) -> bool {
    let count = count_numbers(cells);
    count >= 2 && 2 * count >= cells.iter().filter(|cell| !cell.is_empty()).count()
}

/// The first that splits about as many lines into numbers as any does.
fn choose_delimiter(lines: &[(usize, &str)]) -> char {
    let score = |delimiter| {
        let rows = lines.iter().filter(|(_, line)| !is_comment(line)).map(|(_, line)| split(line, delimiter));
        // "1.5, 2.5" is not two numbers with a space between them.
        rows.filter(|cells| is_data(cells) && !cells.iter().any(|cell| cell.ends_with(','))).count()
    };
    let scores = DELIMITERS.map(score);
    let best = scores.into_iter().max().unwrap_or(0);
    let spaced_decimal_commas = scores[4] == best && lines.last().is_some_and(|(_, line)| !line.contains('.'));
    let chosen = DELIMITERS.into_iter().zip(scores).find(|&(_, score)| 2 * score > best);
    match chosen {
        Some((',', _)) if spaced_decimal_commas => ' ',
        chosen => chosen.map_or(',', |(delimiter, _)| delimiter),
    }
}

fn point(row: &Row, columns: &Columns, mark: DecimalMark) -> Result<PathPoint, String> {
    if row.cells.len() > columns.count {
        return Err(format!(
            "it has {} values, but there are {} columns; name every column, and with decimal commas put semicolons \
             between the values",
            row.cells.len(),
            columns.count
        ));
    }
    let value = |role: Role| {
        let Some((index, name)) = columns.get(role) else { return Ok(None) };
        let cell = row.cells.get(index).filter(|cell| !cell.is_empty()).ok_or(format!("it has no value for {name}"))?;
        crate::text::check(cell).map_err(|fault| format!("{name}: {fault}"))?;
        let value = mark.parse(cell).map_err(|cause| format!("{name} is \"{}\", which {cause}", shorten(cell)))?;
        if value < 0.0 && matches!(role, Role::Left | Role::Right | Role::Width) {
            return Err(format!("{name} is {value}, but a width cannot be negative"));
        }
        Ok(Some(value))
    };
    let position = [value(Role::X)?, value(Role::Y)?, value(Role::Z)?].map(Option::unwrap_or_default);
    let half = value(Role::Width)?.unwrap_or(DEFAULT_WIDTH) / 2.0;
    Ok(PathPoint::at(position).widths([value(Role::Left)?.unwrap_or(half), value(Role::Right)?.unwrap_or(half)]))
}

fn shorten(text: &str) -> String {
    text.chars().take(40).flat_map(char::escape_debug).collect()
}

fn circuit(points: Vec<PathPoint>, columns: &Columns, warnings: &mut Vec<String>) -> Result<TrackDef, String> {
    let [first, _, .., last] = points[..] else {
        return Err(format!("a circuit needs at least 3 points, and it has {}", points.len()));
    };
    let longest = points.windows(2).map(|pair| distance(pair[0].position, pair[1].position)).fold(0.0, f64::max);
    let closing = distance(first.position, last.position);
    if closing > 10.0 * longest {
        warnings
            .push(format!("the last point is {closing:.1} from the first, and is joined to it: is the file whole?"));
    }
    let up = columns.up.unwrap_or_else(|| super::likely_up(points.iter().map(|point| point.position), Up::Z));
    if up == Up::Y && columns.up.is_none() {
        warnings.push("y is taken to be height, as it varies far less than z".into());
    }
    Ok(TrackDef::circuit(points).up(up))
}
