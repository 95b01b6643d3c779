//! The form of a manifest, and how its mistakes are shown.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};
use serde::Deserialize;
use toml::Spanned;

use crate::suggest::did_you_mean;
use crate::{Convention, Cpu, Error, files};

const LARGEST_FILE: u64 = 16 << 20;

pub(super) type Text = Spanned<String>;
pub(super) type Ranges = BTreeMap<Text, Spanned<[Bound; 2]>>;

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Manifest {
    pub(super) original: Option<Spanned<PathBuf>>,
    pub(super) port: Paths,
    pub(super) symbols: Paths,
    pub(super) cpu: Option<Cpu>,
    pub(super) convention: Option<Convention>,
    pub(super) base: Option<Spanned<u32>>,
    pub(super) cases: Option<Spanned<u64>>,
    pub(super) seed: Option<u64>,
    pub(super) limit: Option<u64>,
    pub(super) ignore: Vec<Text>,
    pub(super) all_stand_ins: bool,
    pub(super) load: Vec<Dump>,
    pub(super) overlays: Vec<Overlay>,
    pub(super) registers: BTreeMap<Text, i64>,
    pub(super) hardware: BTreeMap<Text, u32>,
    pub(super) stand_ins: BTreeMap<Text, Text>,
    pub(super) types: BTreeMap<Text, Text>,
    pub(super) globals: BTreeMap<Text, Text>,
    pub(super) ranges: Ranges,
    pub(super) game: Option<Game>,
    pub(super) functions: BTreeMap<Text, Function>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Game {
    pub(super) frames: Spanned<u64>,
    pub(super) disc: Option<Spanned<PathBuf>>,
    pub(super) state: Option<Spanned<PathBuf>>,
    #[serde(default)]
    pub(super) presses: Vec<Text>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Dump {
    pub(super) file: Spanned<PathBuf>,
    pub(super) address: u32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Overlay {
    pub(super) name: Text,
    pub(super) file: Option<Spanned<PathBuf>>,
    pub(super) address: Option<u32>,
    #[serde(default)]
    pub(super) symbols: Paths,
    #[serde(default)]
    pub(super) port: Paths,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Function {
    #[serde(rename = "type")]
    pub(super) signature: Option<Text>,
    pub(super) ranges: Ranges,
    pub(super) ignore: Vec<Text>,
    pub(super) cases: Option<Spanned<u64>>,
    pub(super) limit: Option<u64>,
    pub(super) aliasing: bool,
    pub(super) skip: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(untagged, expecting = "a range is two numbers, such as [0, 100]")]
pub(super) enum Bound {
    Whole(i64),
    Float(f64),
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "this must be a path in quotes, or a list of them")]
enum OneOrMore {
    One(PathBuf),
    More(Vec<PathBuf>),
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "Spanned<OneOrMore>")]
pub(super) struct Paths(pub(super) Vec<Spanned<PathBuf>>);

impl From<Spanned<OneOrMore>> for Paths {
    fn from(paths: Spanned<OneOrMore>) -> Self {
        let span = paths.span();
        let paths = match paths.into_inner() {
            OneOrMore::One(path) => vec![path],
            OneOrMore::More(paths) => paths,
        };
        Self(paths.into_iter().map(|path| Spanned::new(span.clone(), path)).collect())
    }
}

/// A value that was given by a call or an option, not by a manifest.
pub(super) fn given<T>(value: T) -> Spanned<T> {
    Spanned::new(0..0, value)
}

/// A manifest's text, to point at.
#[derive(Clone, Debug, Default)]
pub(super) struct Source {
    pub(super) path: PathBuf,
    text: String,
}

impl Source {
    pub(super) fn read(path: &Path) -> Result<(Self, Manifest), Error> {
        let source = Self { path: path.into(), text: files::decode(&files::read_bytes(path, LARGEST_FILE)?) };
        let spoilt = |text: &str| text.contains([char::REPLACEMENT_CHARACTER, '\0']);
        // The table has no comments, where such bytes do no harm.
        if spoilt(&source.text)
            && source.text.parse::<toml::Table>().ok().is_none_or(|table| spoilt(&format!("{table:?}")))
        {
            return Err(Error::format(path.display(), files::NOT_UNICODE));
        }
        let manifest = toml::from_str(&source.text).map_err(|error| source.misread(&error))?;
        Ok((source, manifest))
    }

    /// Serde quotes the unknown word, and then those that it knows.
    fn misread(&self, error: &toml::de::Error) -> Error {
        let (message, span) = (error.message().trim(), error.span().unwrap_or(0..1));
        let span = span.start..span.end.max(span.start + 1);
        let quoted: Vec<_> = message.split('`').skip(1).step_by(2).collect();
        let what =
            [("unknown field", "key"), ("unknown variant", "value")].into_iter().find(|it| message.starts_with(it.0));
        let (Some((_, what)), Some((word, known))) = (what, quoted.split_first()) else {
            return self.mistake(span, message.replace("missing field", "missing key"), None);
        };
        let help = did_you_mean(word, known).unwrap_or_else(|| format!("choose from {}", known.join(", ")));
        self.mistake(span, format!("unknown {what} `{word}` in this manifest"), Some(help))
    }

    pub(super) fn mistake(&self, span: Range<usize>, problem: impl ToString, help: Option<String>) -> Error {
        let problem = problem.to_string();
        if span.is_empty() {
            return Error::Invalid(help.map_or(problem.clone(), |help| format!("{problem}; {help}")));
        }
        let span = self.text.floor_char_boundary(span.start)..self.text.ceil_char_boundary(span.end);
        let before = &self.text[..span.start];
        let (line, column) =
            (before.matches('\n').count() + 1, before.chars().rev().take_while(|&it| it != '\n').count() + 1);
        let report = (Level::ERROR.no_name().primary_title(problem))
            .element(Snippet::source(&self.text).annotation(AnnotationKind::Primary.span(span)))
            .elements(help.map(|help| Level::HELP.message(help)));
        Error::format(format!("{}:{line}:{column}", self.path.display()), Renderer::plain().render(&[report]))
    }

    /// Puts an error at the value that led to it.
    pub(super) fn blame<T, V>(&self, value: &Spanned<V>, result: Result<T, Error>) -> Result<T, Error> {
        result.map_err(|error| if value.span().is_empty() { error } else { self.mistake(value.span(), error, None) })
    }

    /// A manifest's paths start from its folder. Those written on Windows work everywhere.
    pub(super) fn resolve(&self, path: &Spanned<PathBuf>) -> PathBuf {
        match (path.span().is_empty(), self.path.parent()) {
            (false, Some(folder)) => folder.join(path.get_ref().to_string_lossy().replace('\\', "/")),
            _ => path.get_ref().clone(),
        }
    }
}
