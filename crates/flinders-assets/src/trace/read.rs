//! A trace is read a line at a time, since a long one may not fit in memory.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use encoding_rs_io::DecodeReaderBytesBuilder;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::VERSION;
use crate::error::{Fault, Parsed, invalid, unsupported};
use crate::{Error, ErrorKind, text};

const LONGEST_LINE: u64 = 1 << 30;

pub(super) struct Line {
    pub text: String,
    /// Counted from 1, blank lines too.
    pub number: u64,
    /// Its `step` field, or else its place in the trace.
    pub step: i64,
    pub names_its_step: bool,
}

#[derive(Deserialize)]
struct Heading {
    version: Option<Value>,
    step: Option<Value>,
}

pub(super) struct Reader<'a> {
    path: &'a Path,
    input: Box<dyn BufRead + 'a>,
    decoded: VecDeque<String>,
    line_count: u64,
    step_count: i64,
}

impl<'a> Reader<'a> {
    /// Pipes are welcome, so that a run can be compared as it goes.
    pub(super) fn open(path: &'a Path) -> Result<Self, Error> {
        Self::new(path, File::open(path).map_err(|error| Fault::from(error).of(path))?)
    }

    pub(super) fn new(path: &'a Path, input: impl Read + 'a) -> Result<Self, Error> {
        let utf8 = DecodeReaderBytesBuilder::new().utf8_passthru(true).build(input);
        let mut input = Box::new(BufReader::with_capacity(1 << 16, utf8));
        // A file of zeros has no line end to stop at.
        if input.fill_buf().is_ok_and(|start| start.starts_with(&[0])) {
            return Err(invalid(format_args!("it is not text: {}", text::SAVE_AS_UTF8)).of(path));
        }
        Ok(Self { path, input, decoded: VecDeque::new(), line_count: 0, step_count: 0 })
    }

    /// The next line that is not blank.
    pub(super) fn next(&mut self) -> Result<Option<Line>, Error> {
        loop {
            match self.decoded.pop_front() {
                Some(text) => {
                    self.line_count += 1;
                    if !text.trim().is_empty() {
                        return self.line(text).map(Some).map_err(|fault| self.at(self.line_count, fault));
                    }
                }
                None if self.decode_more().map_err(|fault| fault.of(self.path))? => {}
                None if self.step_count == 0 => return Err(invalid("it is empty").of(self.path)),
                None => return Ok(None),
            }
        }
    }

    pub(super) fn fields(&self, line: &Line) -> Result<Map<String, Value>, Error> {
        serde_json::from_str(&line.text).map_err(|error| self.at(line.number, not_json(&line.text, &error)))
    }

    fn at(&self, number: u64, fault: Fault) -> Error {
        fault.within(format_args!("line {number}")).of(self.path)
    }

    /// Up to the next LF, which is many lines if they end in CR.
    fn decode_more(&mut self) -> Parsed<bool> {
        let mut bytes = Vec::new();
        if (&mut self.input).take(LONGEST_LINE + 1).read_until(b'\n', &mut bytes)? as u64 > LONGEST_LINE {
            return Err(Fault::new(ErrorKind::TooLarge, "a line may have at most 1 GiB"));
        }
        self.decoded.extend(text::tidy(&String::from_utf8_lossy(&bytes)).lines().map(str::to_owned));
        Ok(!bytes.is_empty())
    }

    fn line(&mut self, text: String) -> Parsed<Line> {
        text::check(&text)?;
        if text.contains('\0') {
            return Err(invalid(format_args!("it holds a zero byte: {} text", text::SAVE_AS_UTF8)));
        }
        if !text.trim_start().starts_with('{') {
            return Err(invalid("it is not a JSON object, as each line of a trace must be"));
        }
        let heading: Heading = serde_json::from_str(&text).map_err(|error| not_json(&text, &error))?;
        if let Some(version) = heading.version.and_then(|version| version.as_u64()).filter(|&found| found > VERSION) {
            return Err(unsupported(format_args!(
                "it is a trace of version {version}, and this release reads up to version {VERSION}: update Flinders"
            )));
        }
        self.step_count += 1;
        let whole = |step: &Value| step.as_f64().filter(|step| step.fract() == 0.0 && step.abs() < 9e15);
        let step = match &heading.step {
            Some(step) => whole(step).ok_or_else(|| invalid("its step is not a whole number"))? as i64,
            None => self.step_count,
        };
        Ok(Line { text, number: self.line_count, step, names_its_step: heading.step.is_some() })
    }
}

fn not_json(text: &str, error: &serde_json::Error) -> Fault {
    if let Some(cause) = crate::json::lookalike(text, error) {
        return invalid(format_args!("its JSON is wrong: {cause}"));
    }
    if error.is_eof() {
        return invalid("its JSON is cut short");
    }
    let message = error.to_string();
    let cause = message.split(" at line ").next().unwrap_or_default();
    invalid(format_args!("its JSON is wrong at column {}: {cause}", error.column()))
}
