//! The native part of the `flinders_oracle` Python package. What only makes it read like Python is in Python.

mod check;
mod error;
mod float;
mod game;
mod gte;
mod hooks;
mod loan;
mod machine;
mod types;

#[pyo3::pymodule]
mod _native {
    #[pymodule_export]
    use crate::{
        check::{Check, check_port, check_recording},
        float::EeFloat,
        game::Writes,
        gte::Gte,
        hooks::Captures,
        machine::{Machine, Snapshot},
        types::Type,
    };
}
