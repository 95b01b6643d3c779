//! One machine, shared between the Python object and the run that calls back into Python.
//!
//! A run holds the machine. For a hook to use it through the same Python object, it is swapped with an idle one and
//! back, which needs no pointer that could outlive the hook.

use std::cell::{Cell, RefCell};

use flinders_oracle::{Cpu, Machine};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;

thread_local! {
    /// One for each level of hooks that has been reached.
    static IDLE: RefCell<Vec<Box<Machine>>> = const { RefCell::new(Vec::new()) };
}

/// Where a Python object finds its machine. It is empty while that runs.
#[derive(Default)]
pub(crate) struct Home(Cell<Option<Box<Machine>>>);

/// Puts the machine back when dropped, even by a panic.
struct Taken<'a>(&'a Home, Option<Box<Machine>>);

impl Drop for Taken<'_> {
    fn drop(&mut self) {
        self.0.0.set(self.1.take());
    }
}

impl Home {
    pub(crate) fn set(&self, machine: Machine) {
        self.0.set(Some(Box::new(machine)));
    }

    pub(crate) fn with<T>(&self, body: impl FnOnce(&mut Machine) -> T) -> PyResult<T> {
        let busy = || {
            PyRuntimeError::new_err(
                "the machine cannot be used here: it is in the middle of an instruction, or its check is over",
            )
        };
        Taken(self, self.0.take()).1.as_deref_mut().map(body).ok_or_else(busy)
    }

    /// Lets Python use `machine` through this home while `body` runs.
    pub(crate) fn lend<T>(&self, machine: &mut Machine, body: impl FnOnce() -> T) -> T {
        let mut lent = IDLE.with_borrow_mut(Vec::pop).unwrap_or_else(|| Box::new(Machine::new(Cpu::R3000)));
        std::mem::swap(&mut *lent, machine);
        let before = self.0.replace(Some(lent));
        let outcome = body();
        if let Some(mut lent) = self.0.replace(before) {
            std::mem::swap(&mut *lent, machine);
            IDLE.with_borrow_mut(|idle| idle.push(lent));
        }
        outcome
    }
}
