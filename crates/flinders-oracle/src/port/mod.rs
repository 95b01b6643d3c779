//! Checking every function of a port that is compiled for the console.

mod attempt;
mod bench;
mod cache;
mod game;
mod inputs;
mod judge;
mod junit;
mod manifest;
mod path;
mod plan;
mod project;
mod report;
mod search;
mod settings;
mod setup;
mod tally;
mod undefined;
mod unit;
mod usage;
mod workers;

use std::path::{Path, PathBuf};

pub use report::{Failure, FunctionReport, PortReport, Verdict};

use crate::link::Piece;
use crate::types::Types;
use crate::{Cpu, Error, Snapshot};
use manifest::{Game, Manifest, Source, given};

/// A check of a whole port: MIPS objects, or one linked ELF file, against the original executable.
///
/// It compares every function that both have, on inputs made from the types in the port's DWARF. What is not ported
/// yet runs from the original.
///
/// ```
/// use flinders_oracle::{Port, Verdict};
///
/// let port = Port::new("tests/fixtures/game.exe").symbols("tests/fixtures/symbol_addrs.txt");
/// let report = port.file("tests/fixtures/faulty.o").only("heal").check()?;
/// assert!(matches!(report.functions[0].verdict, Verdict::Differs { .. }), "{report}");
/// # Ok::<(), flinders_oracle::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Port {
    manifest: Manifest,
    source: Source,
    only: Vec<String>,
    cache: Option<PathBuf>,
    threads: usize,
}

/// How far a check has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Progress<'a> {
    /// The game is running, for its calls to be captured.
    #[non_exhaustive]
    Playing {
        /// How many frames have run.
        done: u64,
        /// How many will.
        total: u64,
    },
    /// A function is being taken up.
    #[non_exhaustive]
    Checking {
        /// Its name.
        name: &'a str,
        /// How many have been checked.
        done: u64,
        /// How many will be.
        total: u64,
    },
}

/// One function to check, and all that is known of it.
struct Job<'a> {
    piece: &'a Piece,
    /// Its address in the original.
    original: u32,
    frame: inputs::Frame,
    settings: &'a settings::Settings,
    unit: &'a unit::Unit,
    types: &'a Types,
    /// Whether the original is a dump of a game that has been running.
    is_dump: bool,
    /// Of the original's files, and of what the manifest says of them.
    files_digest: u64,
}

/// A call that the running game made.
struct Capture {
    state: Snapshot,
    frame: u64,
}

impl Port {
    /// A check against this executable, with none of the port's files yet.
    pub fn new(original: impl AsRef<Path>) -> Self {
        Self {
            manifest: Manifest { original: Some(given(original.as_ref().into())), ..Manifest::default() },
            ..Self::default()
        }
    }

    /// Reads a manifest, which names the files and says what they cannot.
    pub fn open(manifest: impl AsRef<Path>) -> Result<Self, Error> {
        Source::read(manifest.as_ref()).map(|(source, manifest)| Self { manifest, source, ..Self::default() })
    }

    /// Adds one of the port's objects, a folder of them, or its linked ELF file.
    #[must_use]
    pub fn file(mut self, path: impl AsRef<Path>) -> Self {
        self.manifest.port.0.push(given(path.as_ref().into()));
        self
    }

    /// Adds a symbol file for the original.
    #[must_use]
    pub fn symbols(mut self, path: impl AsRef<Path>) -> Self {
        self.manifest.symbols.0.push(given(path.as_ref().into()));
        self
    }

    /// Sets the processor, where the original's file does not say or is wrong.
    #[must_use]
    pub const fn cpu(mut self, cpu: Cpu) -> Self {
        self.manifest.cpu = Some(cpu);
        self
    }

    /// Sets how many valid cases to generate for each function. It starts at 5,000.
    #[must_use]
    pub fn cases(mut self, cases: u64) -> Self {
        self.manifest.cases = Some(given(cases));
        self
    }

    /// Sets the seed. The same seed gives the same report on every host, with any number of threads.
    #[must_use]
    pub const fn seed(mut self, seed: u64) -> Self {
        self.manifest.seed = Some(seed);
        self
    }

    fn game(&mut self) -> &mut Game {
        self.manifest.game.get_or_insert_with(|| Game {
            frames: given(600),
            disc: None,
            state: None,
            presses: Vec::new(),
        })
    }

    /// Also runs the game for so many frames, and checks each function on the calls that it gets there.
    #[must_use]
    pub fn frames(mut self, frames: u64) -> Self {
        self.game().frames = given(frames);
        self
    }

    /// Presses buttons while the game runs, as [`Machine::press_script`](crate::Machine::press_script) does.
    #[must_use]
    pub fn press(mut self, script: &str) -> Self {
        self.game().presses.push(given(script.into()));
        self
    }

    /// Checks this function, and any others that are named so, in place of all.
    #[must_use]
    pub fn only(mut self, function: &str) -> Self {
        self.only.push(function.into());
        self
    }

    /// Keeps agreements in a file, and checks again only the functions that a change could affect.
    #[must_use]
    pub fn changed_since(mut self, record: impl AsRef<Path>) -> Self {
        self.cache = Some(record.as_ref().into());
        self
    }

    /// Sets how many threads to use. 0, as it starts, is one for each core.
    #[must_use]
    pub const fn threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self
    }

    /// Runs the check. A function that differs is part of the report, not an error.
    pub fn check(&self) -> Result<PortReport, Error> {
        self.check_with(|_| Ok(()))
    }

    /// As [`check`](Self::check), telling a closure on this thread how far it has come. An error from that stops it.
    pub fn check_with(&self, mut progress: impl FnMut(Progress) -> Result<(), Error>) -> Result<PortReport, Error> {
        project::Project::load(self)?.check(&mut progress)
    }
}
