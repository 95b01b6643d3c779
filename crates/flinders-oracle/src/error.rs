use std::fmt;

use crate::{Cause, Counterexample, Fault};

/// What went wrong. Its `Debug` form is its message, so that a test that fails with `?` reads well.
#[derive(thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A file could not be read or written.
    #[error("{}: {problem}", path.display())]
    #[non_exhaustive]
    File {
        /// The file, as it was named.
        path: std::path::PathBuf,
        /// What went wrong.
        problem: std::io::Error,
    },
    /// A program, symbol file or file of cases is malformed.
    #[error("{name}: {problem}")]
    #[non_exhaustive]
    Format {
        /// The file, or what the bytes were meant to be.
        name: String,
        /// What is wrong, and on which line.
        problem: String,
    },
    /// No symbol has that name.
    #[error("there is no symbol `{name}`{hint}")]
    #[non_exhaustive]
    NoSymbol {
        /// The name asked for.
        name: String,
        /// What to try, if anything.
        hint: String,
    },
    /// The host asked for memory that is not there.
    #[error(transparent)]
    Memory(#[from] Cause),
    /// Guest code stopped.
    #[error(transparent)]
    Fault(Box<Fault>),
    /// A check found an input on which the two sides differ.
    #[error(transparent)]
    Mismatch(Box<Counterexample>),
    /// The host stopped the run, from a hook, a port or a [poll](crate::Machine::set_poll). A check does not take it for a difference.
    #[error("the run was interrupted")]
    Interrupted,
    /// A request makes no sense. A hook or a port may also fail with this.
    #[error("{0}")]
    Invalid(String),
}

impl Error {
    pub(crate) fn format(name: impl fmt::Display, problem: impl fmt::Display) -> Self {
        Self::Format { name: name.to_string(), problem: problem.to_string() }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
