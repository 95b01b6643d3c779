//! Where something was written, so that a mistake can point at itself.

use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::lookalike::Lookalike;
use crate::text::line_at;
use crate::{Error, ErrorKind};

const LONGEST_NAME_SHOWN: usize = 100;
const MOST_CHOICES_SHOWN: usize = 50;

struct Text {
    path: PathBuf,
    contents: String,
}

/// A stretch of a file.
#[derive(Clone)]
pub(super) struct Place {
    text: Rc<Text>,
    pub bytes: Range<usize>,
}

impl Place {
    /// The start of a file.
    pub(super) fn new(path: &Path, contents: String) -> Self {
        Self { text: Rc::new(Text { path: path.to_owned(), contents }), bytes: 0..0 }
    }

    /// Another stretch of the same file.
    pub(super) fn part(&self, bytes: Range<usize>) -> Self {
        Self { text: self.text.clone(), bytes }
    }

    pub(super) fn path(&self) -> &Path {
        &self.text.path
    }

    /// The whole file.
    pub(super) fn contents(&self) -> &str {
        &self.text.contents
    }

    /// The line that it starts on, and what part of that line it is.
    fn line(&self) -> (usize, &str, Range<usize>) {
        let contents = self.contents();
        let start = contents.floor_char_boundary(self.bytes.start.min(contents.trim_end_matches('\n').len()));
        let line_start = contents[..start].rfind('\n').map_or(0, |end| end + 1);
        let line = contents[line_start..].lines().next().unwrap_or_default();
        let end = line.ceil_char_boundary(self.bytes.end - line_start);
        (line_at(contents, start), line, start - line_start..end)
    }

    pub(super) fn mistake(&self, message: impl Display, help: impl Display) -> Error {
        self.error(ErrorKind::Invalid, message, help)
    }

    pub(super) fn error(&self, kind: ErrorKind, message: impl Display, help: impl Display) -> Error {
        let ((number, line, marked), help) = (self.line(), help.to_string());
        let column = line[..marked.start].chars().count() + 1;
        let is_table = line[marked.clone()].contains('=');
        let lookalike =
            Lookalike::find(&line[marked.clone()]).filter(|found| !is_table && !help.starts_with(found.remedy));
        let snippet = Snippet::source(line).line_start(number).annotation(AnnotationKind::Primary.span(marked));
        let report = Group::with_level(Level::ERROR)
            .element(snippet)
            .elements(lookalike.map(|found| Level::NOTE.message(format!("it holds {}", found.name))))
            .elements((!help.is_empty()).then(|| Level::HELP.message(help)));
        let cause = format!("{message}\n{}", Renderer::plain().render(&[report]));
        Error::new(self.path(), kind, cause).at(number, column)
    }

    /// For what is not TOML. A character that only looks right is the likeliest cause.
    pub(super) fn syntax_error(&self, message: &str) -> Error {
        let (_, line, marked) = self.line();
        let Some(found) = Lookalike::find_unquoted(line) else {
            return self
                .mistake(message, "write `key = value` once on a line, with text in quotes and lists in brackets");
        };
        let help = match self.contents().matches(found.letter).count() - 1 {
            0 => found.remedy.into(),
            more => format!("{}; the file has {more} more", found.remedy),
        };
        let at = self.bytes.start.min(self.contents().trim_end_matches('\n').len()) - marked.start + found.at;
        self.part(at..at + 1).mistake(format_args!("this is {}", found.name), help)
    }

    /// For a name that is none of the `known`.
    pub(super) fn unknown<'a>(&self, what: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
        self.mistake(format_args!("unknown {what} {}", ticked(name)), suggest(name, known))
    }
}

/// A name from a file, made fit for a message.
pub(super) fn ticked(name: &str) -> String {
    format!("`{}`", String::from_iter(name.chars().take(LONGEST_NAME_SHOWN)).replace(char::is_control, " "))
}

/// The likeliest of the `known` names, or else all of them.
pub(super) fn suggest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known = Vec::from_iter(known);
    let plain = |name: &str| name.chars().take(LONGEST_NAME_SHOWN).collect::<String>().to_lowercase().replace('-', "_");
    let name = plain(name);
    let distance = |other: &str| {
        let other = plain(other);
        let (edits, allowed) = (strsim::osa_distance(&name, &other), name.len().max(other.len()).div_ceil(3));
        let overlaps = name.len().min(other.len()) >= 3 && (name.contains(&other) || other.contains(&name));
        (edits <= allowed || overlaps).then_some(edits)
    };
    match known.iter().filter_map(|other| Some((distance(other)?, other))).min() {
        Some((_, nearest)) => format!("did you mean {}?", ticked(nearest)),
        None if known.is_empty() => "there are none to choose from".into(),
        None => {
            let shown = Vec::from_iter(known.iter().take(MOST_CHOICES_SHOWN).map(|name| ticked(name)));
            format!("choose from {}", shown.join(", "))
        }
    }
}
