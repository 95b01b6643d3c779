//! Where traces and printed text go.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Context;
use flinders_assets::OutputFile;
use flinders_oracle::Machine;

pub(super) fn is_standard_output(path: Option<&Path>) -> bool {
    path == Some(Path::new("-"))
}

/// A file that appears whole, or standard output.
pub(super) struct Sink(pub(super) Option<OutputFile>);

impl Sink {
    pub(super) fn create(path: &Path, json: bool) -> anyhow::Result<Self> {
        if is_standard_output(Some(path)) {
            anyhow::ensure!(!json, "--json needs standard output to itself: give a file in place of -");
            return Ok(Self(None));
        }
        Ok(Self(Some(OutputFile::create(path)?)))
    }

    pub(super) fn write(&mut self, bytes: &[u8]) -> anyhow::Result<()> {
        match &mut self.0 {
            Some(file) => file.write_all(bytes).with_context(|| file.path().display().to_string()),
            None => Ok(io::stdout().write_all(bytes)?),
        }
    }
}

/// Sends what the program has printed to its sink, or else to standard error.
pub(super) fn pass_on_output(machine: &mut Machine, sink: Option<&mut Sink>) -> anyhow::Result<()> {
    match sink {
        Some(sink) => sink.write(&machine.take_output()),
        None => Ok(io::stderr().write_all(&machine.take_output())?),
    }
}
