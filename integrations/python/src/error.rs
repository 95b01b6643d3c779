//! Errors on their way between Rust and Python.

use std::cell::RefCell;

use flinders_oracle::{Cause, Counterexample, Error, Fault, Location};
use pyo3::exceptions::{PyKeyboardInterrupt, PyOSError};
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::types::number;

thread_local! {
    /// An exception from Python that is passing through the oracle as [`Error::Interrupted`].
    static PASSING: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// Ends the run, so that the exception reaches whoever started it. The first is kept.
pub(crate) fn pass_on(exception: PyErr) -> Error {
    PASSING.set(PASSING.take().or(Some(exception)));
    Error::Interrupted
}

/// Lets Ctrl-C in, and ends a run in which a hardware hook has failed.
pub(crate) fn poll() -> Result<(), Error> {
    if PASSING.with_borrow(Option::is_some) {
        return Err(Error::Interrupted);
    }
    Python::attach(|py| py.check_signals()).map_err(pass_on)
}

/// The outcome of a run, unless Python raised something during it.
pub(crate) fn finish<T>(py: Python, outcome: Result<T, Error>) -> PyResult<T> {
    match PASSING.take() {
        Some(exception) => Err(exception),
        None => outcome.map_err(|error| exception(py, error).unwrap_or_else(|failure| failure)),
    }
}

/// An instance of one of the package's Python classes.
pub(crate) fn make<'py>(
    py: Python<'py>,
    class: &str,
    arguments: impl pyo3::call::PyCallArgs<'py>,
) -> PyResult<Bound<'py, PyAny>> {
    py.import("flinders_oracle._results")?.getattr(class)?.call1(arguments)
}

pub(crate) fn location<'py>(py: Python<'py>, location: &Location) -> PyResult<Bound<'py, PyAny>> {
    let (symbol, offset) = location.symbol.clone().unzip();
    make(py, "Location", (location.address, symbol, offset.unwrap_or(0)))
}

fn exception(py: Python, error: Error) -> PyResult<PyErr> {
    let message = error.to_string();
    Ok(PyErr::from_value(match error {
        Error::Interrupted => return Ok(PyKeyboardInterrupt::new_err(())),
        // Python picks the subclass, such as `FileNotFoundError`, by the number.
        Error::File { path, problem, .. } => {
            return Ok(match problem.raw_os_error().filter(|_| cfg!(unix)) {
                Some(code) => PyOSError::new_err((
                    code,
                    py.import("os")?.call_method1("strerror", (code,))?.unbind(),
                    path.into_os_string(),
                )),
                None => std::io::Error::new(problem.kind(), message).into(),
            });
        }
        Error::Format { .. } => make(py, "FormatError", (message,))?,
        Error::NoSymbol { name, .. } => make(py, "UnknownSymbol", (message, name))?,
        Error::Memory(cause) => make(py, "Fault", (message, kind(cause), address(cause)))?,
        Error::Fault(found) => fault(py, &found)?,
        Error::Mismatch(found) => mismatch(py, &found)?,
        _ => make(py, "OracleError", (message,))?,
    }))
}

/// The name of the variant, as Python would spell it: `bad_address`.
fn kind(cause: Cause) -> String {
    let name = format!("{cause:?}");
    let letters = name.chars().take_while(char::is_ascii_alphanumeric).enumerate();
    letters
        .flat_map(|(index, letter)| {
            (index > 0 && letter.is_uppercase()).then_some('_').into_iter().chain(letter.to_lowercase())
        })
        .collect()
}

const fn address(cause: Cause) -> Option<u32> {
    match cause {
        Cause::BadAddress { address, .. }
        | Cause::PastEnd { address, .. }
        | Cause::Unaligned { address, .. }
        | Cause::Hardware { address, .. }
        | Cause::NoCode { address } => Some(address),
        _ => None,
    }
}

pub(crate) fn fault<'py>(py: Python<'py>, fault: &Fault) -> PyResult<Bound<'py, PyAny>> {
    let calls = fault.call_stack.iter().map(|call| location(py, call)).collect::<PyResult<Vec<_>>>()?;
    let (calls, recent, at) =
        (PyTuple::new(py, calls)?, PyTuple::new(py, &fault.recent)?, location(py, &fault.location)?);
    make(
        py,
        "Fault",
        (fault.to_string(), kind(fault.cause), address(fault.cause), at, calls, recent, fault.instructions),
    )
}

fn mismatch<'py>(py: Python<'py>, found: &Counterexample) -> PyResult<Bound<'py, PyAny>> {
    let args = found.args.iter().map(|&value| number(py, value)).collect::<PyResult<Vec<_>>>()?;
    let inputs = pyo3::types::PyDict::new(py);
    found.inputs.iter().try_for_each(|(name, value)| inputs.set_item(name, number(py, *value)?))?;
    let difference = &found.difference;
    make(
        py,
        "Mismatch",
        (
            found.to_string(),
            &found.function,
            PyTuple::new(py, args)?,
            inputs,
            &difference.what,
            &difference.original,
            &difference.other,
        ),
    )
}
