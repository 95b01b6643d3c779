//! Checks against a Python function, and of a whole port.

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;

use flinders_oracle::{self as oracle, Agreement, Error, Input, Port, Recording, Value};
use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyTuple};

use crate::error::{fault, finish, make, pass_on, poll};
use crate::hooks::{Callback, Captures};
use crate::machine::{Machine, Where};
use crate::types::Type;

/// A part of an input, and its least and greatest values.
type Limit<'py> = (String, Bound<'py, PyAny>, Bound<'py, PyAny>);

#[pyclass(unsendable, module = "flinders_oracle._native")]
pub(crate) struct Check(oracle::Check);

impl Check {
    fn update(&mut self, change: impl FnOnce(oracle::Check) -> oracle::Check) {
        self.0 = change(std::mem::replace(&mut self.0, oracle::Check::new(0)));
    }
}

fn agreement<'py>(py: Python<'py>, found: &Agreement) -> PyResult<Bound<'py, PyAny>> {
    let unreached = PyTuple::new(py, found.unreached.iter().map(ToString::to_string))?;
    let first_fault = found.first_fault.as_ref().map(|first| fault(py, first)).transpose()?;
    make(py, "Agreement", (found.cases, found.discarded, found.branches, unreached, first_fault, found.to_string()))
}

/// A port in Python. What it raises is a difference like any other, and is shrunk.
struct PythonPort {
    callback: Callback,
    returns: Option<Py<Type>>,
    /// By its message.
    raised: Vec<(String, PyErr)>,
}

impl PythonPort {
    fn run(&mut self, py: Python, machine: &mut oracle::Machine) -> Result<Option<Value>, Error> {
        match self.callback.call(py, machine)? {
            Ok(result) => Type::result(self.returns.as_ref(), &result).map_err(pass_on),
            Err(exception) if exception.is_instance_of::<PyException>(py) => {
                let message = exception.to_string();
                self.raised.retain(|(known, _)| *known != message);
                self.raised.push((message.clone(), exception));
                Err(Error::Invalid(message))
            }
            Err(exception) => Err(pass_on(exception)),
        }
    }

    /// Gives a mismatch the port's exception as its cause, so that its traceback shows.
    fn finish<T>(self, py: Python, outcome: Result<T, Error>) -> PyResult<T> {
        let ending =
            if let Err(Error::Mismatch(found)) = &outcome { found.difference.other.clone() } else { String::new() };
        let cause =
            self.raised.into_iter().rfind(|(message, _)| ending.ends_with(message)).map(|(_, exception)| exception);
        finish(py, outcome)
            .inspect_err(|mismatch| cause.into_iter().for_each(|cause| mismatch.set_cause(py, Some(cause))))
    }
}

#[pymethods]
impl Check {
    #[new]
    fn new(function: Where, cases: u64, seed: u64, limit: u64) -> Self {
        Self(oracle::Check::new(&function).cases(cases).seed(seed).instruction_limit(limit))
    }

    fn add(
        &mut self,
        role: &str,
        name: &str,
        layout: &Type,
        limits: Vec<Limit>,
        points: Vec<(String, String)>,
    ) -> PyResult<()> {
        let mut input =
            points.iter().fold(Input::from(layout.layout.clone()), |input, (part, target)| input.points(part, target));
        for (part, least, greatest) in limits {
            input = match (least.extract::<i64>(), greatest.extract::<i64>()) {
                (Ok(least), Ok(greatest)) => input.field(&part, least..=greatest),
                _ if least.is_instance_of::<PyFloat>() || greatest.is_instance_of::<PyFloat>() => {
                    input.field(&part, least.extract::<f64>()?..=greatest.extract()?)
                }
                _ => input.field(&part, least.extract::<u64>()?..=greatest.extract()?),
            };
        }
        self.update(|check| match role {
            "global" => check.global(name, input),
            "block" => check.block(name, input),
            "register" => check.register(name, input),
            _ => check.arg(name, input),
        });
        Ok(())
    }

    fn ignore(&mut self, name: &str) {
        self.update(|check| check.ignore(name));
    }

    fn compare(&mut self, register: &str) {
        self.update(|check| check.compare(register));
    }

    fn start_from(&mut self, captures: &Captures) {
        self.update(|check| check.starting_from(&captures.0));
    }

    /// The callback may adjust the state, and gives false to discard the case.
    fn prepare(&mut self, machine: &Machine, callback: &Bound<PyAny>, args: Vec<Py<Type>>) -> PyResult<()> {
        let (callback, is_valid) = (Callback::new(machine, callback, args)?, Rc::new(Cell::new(true)));
        let verdict = Rc::clone(&is_valid);
        let adjust = move |machine: &mut oracle::Machine, ()| {
            Python::attach(|py| {
                callback
                    .call(py, machine)?
                    .and_then(|valid| valid.is_truthy())
                    .map(|valid| verdict.set(valid))
                    .map_err(pass_on)
            })
        };
        self.update(|check| check.prepare(adjust).assume(move |_, ()| Ok(is_valid.get())));
        Ok(())
    }

    fn against<'py>(
        &self,
        machine: &Machine,
        port: &Bound<'py, PyAny>,
        args: Vec<Py<Type>>,
        returns: Option<Py<Type>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (py, mut port) =
            (port.py(), PythonPort { callback: Callback::new(machine, port, args)?, returns, raised: Vec::new() });
        let outcome = machine.home.with(|machine| self.0.against(machine, |machine, ()| port.run(py, machine)))?;
        agreement(py, &port.finish(py, outcome)?)
    }

    fn record<'py>(&self, py: Python<'py>, machine: &Machine, path: PathBuf) -> PyResult<Bound<'py, PyAny>> {
        let (recording, found) = machine.with(py, |machine| self.0.record(machine))?;
        finish(py, recording.save(path)).and_then(|()| agreement(py, &found))
    }
}

/// `machine` has none of its own, and is lent the recording's.
#[pyfunction]
pub(crate) fn check_recording(
    path: PathBuf,
    machine: &Machine,
    port: &Bound<PyAny>,
    args: Vec<Py<Type>>,
    returns: Option<Py<Type>>,
) -> PyResult<u64> {
    let (py, mut port) =
        (port.py(), PythonPort { callback: Callback::new(machine, port, args)?, returns, raised: Vec::new() });
    let outcome = Recording::open(path).and_then(|recording| recording.against(|machine, ()| port.run(py, machine)));
    port.finish(py, outcome)
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(crate) struct PortOptions {
    files: Vec<PathBuf>,
    symbols: Vec<PathBuf>,
    only: Vec<String>,
    presses: Vec<String>,
    cases: Option<u64>,
    seed: Option<u64>,
    frames: Option<u64>,
}

/// Gives the report as JSON, as text and as JUnit's XML.
#[pyfunction]
pub(crate) fn check_port(py: Python, original: PathBuf, options: PortOptions) -> PyResult<(String, String, String)> {
    let is_manifest = original.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"));
    let mut port = if is_manifest { finish(py, Port::open(original))? } else { Port::new(original) };
    port = options.files.iter().fold(port, Port::file);
    port = options.symbols.iter().fold(port, Port::symbols);
    port = options.only.iter().fold(port, |port, function| port.only(function));
    port = options.presses.iter().fold(port, |port, script| port.press(script));
    port = options.cases.into_iter().fold(port, Port::cases);
    port = options.seed.into_iter().fold(port, Port::seed);
    port = options.frames.into_iter().fold(port, Port::frames);
    let report = finish(py, py.detach(|| port.check_with(|_| poll())))?;
    Ok((report.to_json(), report.to_string(), report.to_junit()))
}
