//! Python functions that guest code calls.
//!
//! The machine holds them weakly, and the Python object strongly. Python's collector cannot see into the machine, so
//! a hook that refers to its machine would otherwise keep both for ever.

use std::rc::{Rc, Weak};

use flinders_oracle::{self as oracle, Error, HardwareAccess, Return};
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyWeakrefReference};

use crate::error::pass_on;
use crate::loan::Home;
use crate::machine::{Machine, Where};
use crate::types::Type;

/// The states in which a function was entered.
#[pyclass(frozen, unsendable, module = "flinders_oracle")]
pub(crate) struct Captures(pub(crate) oracle::Captures);

#[pymethods]
impl Captures {
    fn __len__(&self) -> usize {
        self.0.count()
    }
}

/// A Python function that takes a guest function's arguments.
pub(crate) struct Callback {
    home: Weak<Home>,
    function: Py<PyWeakrefReference>,
    args: Vec<Py<Type>>,
}

impl Callback {
    pub(crate) fn new(machine: &Machine, function: &Bound<PyAny>, args: Vec<Py<Type>>) -> PyResult<Self> {
        Ok(Self { home: Rc::downgrade(&machine.home), function: PyWeakrefReference::new(function)?.unbind(), args })
    }

    /// The outer error is the guest's, and the inner one Python's.
    pub(crate) fn call<'py>(
        &self,
        py: Python<'py>,
        machine: &mut oracle::Machine,
    ) -> Result<PyResult<Bound<'py, PyAny>>, Error> {
        let values = machine.arguments(self.args.iter().map(|arg| arg.get().scalar()))?;
        let arguments =
            self.args.iter().zip(values).map(|(arg, value)| arg.get().number(py, value)).collect::<PyResult<Vec<_>>>();
        Ok(arguments
            .and_then(|arguments| self.lend(machine, &self.function.bind(py).call0()?, PyTuple::new(py, arguments)?)))
    }

    fn lend<'py>(
        &self,
        machine: &mut oracle::Machine,
        function: &Bound<'py, PyAny>,
        arguments: Bound<'py, PyTuple>,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.home.upgrade().unwrap_or_default().lend(machine, || function.call1(arguments))
    }
}

pub(crate) fn replace(
    machine: &Machine,
    function: &Where,
    callback: &Bound<PyAny>,
    args: Vec<Py<Type>>,
    returns: Option<Py<Type>>,
) -> PyResult<()> {
    let (py, callback) = (callback.py(), Callback::new(machine, callback, args)?);
    let replacement = move |machine: &mut oracle::Machine, ()| {
        Python::attach(|py| {
            callback.call(py, machine)?.and_then(|result| Type::result(returns.as_ref(), &result)).map_err(pass_on)
        })
    };
    machine.with(py, |machine| machine.hook(function, replacement))
}

/// The callback gives a function to call with the result, or `None`.
pub(crate) fn watch(
    machine: &Machine,
    function: &Where,
    callback: &Bound<PyAny>,
    args: Vec<Py<Type>>,
    returns: Option<Py<Type>>,
) -> PyResult<()> {
    let (py, shared) = (callback.py(), Rc::new((Callback::new(machine, callback, args)?, returns)));
    let on_entry = move |machine: &mut oracle::Machine| {
        let (after, shared) =
            (Python::attach(|py| shared.0.call(py, machine)?.map(Bound::unbind).map_err(pass_on))?, Rc::clone(&shared));
        Ok(move |machine: &mut oracle::Machine, result: Return| {
            let tell = |py: Python| {
                let result =
                    shared.1.as_ref().map(|it| it.get().number(py, result.value(it.get().scalar()))).transpose()?;
                if after.is_none(py) {
                    Ok(())
                } else {
                    shared.0.lend(machine, after.bind(py), PyTuple::new(py, [result])?).map(drop)
                }
            };
            Python::attach(tell).map_err(pass_on)
        })
    };
    machine.with(py, |machine| machine.intercept(function, on_entry))
}

/// An access cannot fail, so an exception ends the run at the next poll or at its end.
pub(crate) fn hardware(machine: &Machine, address: u32, size: u32, callback: &Bound<PyAny>) -> PyResult<()> {
    let (py, callback) = (callback.py(), PyWeakrefReference::new(callback)?.unbind());
    let serve = move |access: HardwareAccess| {
        let ask = |py: Python| {
            callback.bind(py).call0()?.call1((access.address, access.size, access.written))?.extract::<u128>()
        };
        crate::error::poll().and_then(|()| Python::attach(ask).map_err(pass_on)).unwrap_or(0)
    };
    machine.with(py, |machine| machine.hook_hardware(address, size, serve))
}
