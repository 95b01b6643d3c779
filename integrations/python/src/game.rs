//! Running games.

use std::path::PathBuf;

use flinders_oracle::{Boot, Disc, Error, Machine, Program, Writer};
use pyo3::prelude::*;

use crate::error::{location, make, poll};
use crate::machine::Where;

pub(crate) fn boot(path: PathBuf, disc: Option<PathBuf>, bios: Option<PathBuf>) -> Result<Machine, Error> {
    let boot = disc.map(Disc::open).transpose()?.into_iter().fold(Boot::new(Program::open(path)?), Boot::disc);
    Machine::boot_with(bios.into_iter().try_fold(boot, Boot::bios)?)
}

/// A frame at a time, to let Ctrl-C in.
pub(crate) fn run_to(machine: &mut Machine, place: &Where, most_frames: u64) -> Result<bool, Error> {
    for _ in 0..most_frames {
        poll()?;
        if machine.run_to(place, 1)? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// The latest writes to some memory.
#[pyclass(frozen, unsendable, module = "flinders_oracle")]
pub(crate) struct Writes(pub(crate) flinders_oracle::Writes);

#[pymethods]
impl Writes {
    /// Those since this was last called, oldest first.
    fn take<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let describe = |write: flinders_oracle::Write| {
            let writer = match write.writer {
                Writer::Dma(channel) => format!("dma{channel}"),
                other => format!("{other:?}").to_lowercase(),
            };
            make(
                py,
                "Write",
                (write.frame, write.address, write.before, write.after, writer, location(py, &write.location)?),
            )
        };
        self.0.take().into_iter().map(describe).collect()
    }
}
