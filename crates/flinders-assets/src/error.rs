use std::fmt::Display;
use std::path::{Path, PathBuf};

/// A file that could not be read or written. The message names the file and the cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}{}: {cause}", path.display(), place.map(|[line, column]| format!(":{line}:{column}")).unwrap_or_default())]
pub struct Error {
    path: PathBuf,
    place: Option<[usize; 2]>,
    kind: ErrorKind,
    cause: String,
}

/// What sort of thing went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The file, or one that it needs, does not exist.
    Missing,
    /// The system refused to read or write it.
    Io,
    /// It is empty, cut short or against its format's rules.
    Invalid,
    /// It uses a format, a version or an extension that Flinders lacks.
    Unsupported,
    /// It is past one of the stated limits.
    TooLarge,
}

impl Error {
    pub(crate) fn new(path: impl AsRef<Path>, kind: ErrorKind, cause: impl Display) -> Self {
        Self { path: path.as_ref().to_owned(), place: None, kind, cause: cause.to_string() }
    }

    pub(crate) fn at(self, line: usize, column: usize) -> Self {
        Self { place: Some([line, column]), ..self }
    }

    /// For a mistake in an effect or a scene, its line and column, counted from 1.
    pub fn line_and_column(&self) -> Option<[usize; 2]> {
        self.place
    }

    /// The file at fault.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What sort of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }
}

/// An [`Error`] that has yet to be given its file.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{cause}")]
pub(crate) struct Fault {
    pub kind: ErrorKind,
    cause: String,
}

pub(crate) type Parsed<T> = Result<T, Fault>;

impl Fault {
    pub(crate) fn new(kind: ErrorKind, cause: impl Display) -> Self {
        Self { kind, cause: cause.to_string() }
    }

    /// Says where in the file it is.
    pub(crate) fn within(self, place: impl Display) -> Self {
        Self::new(self.kind, format_args!("{place}: {}", self.cause))
    }

    pub(crate) fn of(self, path: &Path) -> Error {
        Error::new(path, self.kind, self.cause)
    }
}

pub(crate) fn invalid(cause: impl Display) -> Fault {
    Fault::new(ErrorKind::Invalid, cause)
}

pub(crate) fn unsupported(cause: impl Display) -> Fault {
    Fault::new(ErrorKind::Unsupported, cause)
}

/// For a file that another one names.
impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::new(error.kind, error)
    }
}

impl From<flinders::Error> for Fault {
    fn from(error: flinders::Error) -> Self {
        let too_many = matches!(error, flinders::Error::TooMany { .. });
        Self::new(if too_many { ErrorKind::TooLarge } else { ErrorKind::Invalid }, error)
    }
}

/// For one in reading.
impl From<std::io::Error> for Fault {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::NotFound | std::io::ErrorKind::NotADirectory => {
                Self::new(ErrorKind::Missing, "no such file")
            }
            _ => Self::new(ErrorKind::Io, format_args!("cannot read it: {error}")),
        }
    }
}

impl From<serde_json::Error> for Fault {
    fn from(error: serde_json::Error) -> Self {
        let state = if error.is_eof() { "cut short" } else { "wrong" };
        invalid(format_args!("its JSON is {state}: {error}"))
    }
}
