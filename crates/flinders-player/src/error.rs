use std::fmt::Display;
use std::path::{Path, PathBuf};

/// What the player could not do.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read.
    #[error(transparent)]
    File(#[from] flinders_assets::Error),
    /// A file was read, but what it describes cannot be played.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Unplayable {
        /// The file, or the built-in name.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// A step of a run failed.
    #[error("at {seconds:.2} s: {cause}")]
    #[non_exhaustive]
    Step {
        /// When it began.
        seconds: f64,
        /// What went wrong.
        cause: flinders::Error,
    },
    /// A run has more in it than a baked file may.
    #[error("the run is too big to bake, so make it shorter: {0}")]
    TooBigToBake(String),
    /// A run has more in it than a film may.
    #[error("the run is too big to draw, so make it shorter or give it fewer frames: {0}")]
    TooBigToFilm(String),
    /// There is no desktop to open a window on.
    #[error("there is no display to open a window on: {0}")]
    NoDisplay(String),
    /// The desktop refused the window, or its pixels.
    #[error("the window failed: {0}")]
    Window(String),
}

impl Error {
    pub(crate) fn unplayable(path: &Path, cause: impl Display) -> Self {
        Self::Unplayable { path: path.to_owned(), cause: cause.to_string() }
    }
}
