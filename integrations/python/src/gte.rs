//! The PlayStation's GTE.

#![expect(unsafe_op_in_unsafe_fn, reason = "PyO3 writes `__setitem__` so when it is called from a macro")]

use std::cell::RefCell;
use std::rc::Rc;

use flinders_console::GteCommand;
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyList, PyTuple};

use crate::loan::Home;

/// The geometry coprocessor, alone or a machine's. Index it with a register's number, from 0 to 63.
#[pyclass(frozen, unsendable, module = "flinders_oracle")]
pub(crate) struct Gte {
    own: RefCell<flinders_console::Gte>,
    machine: Option<Rc<Home>>,
}

impl Gte {
    pub(crate) fn of(machine: Rc<Home>) -> Self {
        Self { machine: Some(machine), ..Self::new() }
    }

    fn with<T>(&self, body: impl FnOnce(&mut flinders_console::Gte) -> T) -> PyResult<T> {
        match &self.machine {
            Some(home) => home.with(|machine| body(machine.gte_mut())),
            None => Ok(body(&mut self.own.borrow_mut())),
        }
    }
}

/// Tuples all the way down, so that assigning to an element of a copy fails and is not lost.
fn frozen(value: Bound<PyAny>) -> PyResult<Bound<PyAny>> {
    if !value.is_instance_of::<PyList>() && !value.is_instance_of::<PyBytes>() {
        return Ok(value);
    }
    Ok(PyTuple::new(value.py(), value.try_iter()?.map(|item| frozen(item?)).collect::<PyResult<Vec<_>>>()?)?.into_any())
}

fn register(number: i64) -> PyResult<u8> {
    u8::try_from(number)
        .ok()
        .filter(|&number| number < 64)
        .ok_or_else(|| PyIndexError::new_err("the GTE's registers are 0 to 63"))
}

fn command(command: &Bound<PyAny>) -> PyResult<GteCommand> {
    use GteCommand as C;
    const ALL: [C; 22] = [
        C::RTPS,
        C::NCLIP,
        C::OP,
        C::DPCS,
        C::INTPL,
        C::MVMVA,
        C::NCDS,
        C::CDP,
        C::NCDT,
        C::NCCS,
        C::CC,
        C::NCS,
        C::NCT,
        C::SQR,
        C::DCPL,
        C::DPCT,
        C::AVSZ3,
        C::AVSZ4,
        C::RTPT,
        C::GPF,
        C::GPL,
        C::NCCT,
    ];
    let found = match command.extract::<String>() {
        Ok(name) => ALL.into_iter().find(|known| known.name().eq_ignore_ascii_case(&name)),
        Err(_) => C::from_word(command.extract()?),
    };
    found.ok_or_else(|| {
        PyValueError::new_err(format!("{command} is not a command: choose from {}", ALL.map(C::name).join(", ")))
    })
}

macro_rules! methods {
    ($($field:ident $setter:ident: $type:ty),*) => {
        #[pymethods]
        impl Gte {
            #[new]
            fn new() -> Self {
                Self { own: RefCell::default(), machine: None }
            }

            /// Runs a command, given by its name or as the operand of `cop2`. `sf` and `lm` override its usual bits.
            #[pyo3(signature = (name, /, *, sf = None, lm = None))]
            fn execute(&self, name: &Bound<PyAny>, sf: Option<bool>, lm: Option<bool>) -> PyResult<()> {
                let command = lm.into_iter().fold(sf.into_iter().fold(command(name)?, GteCommand::sf), GteCommand::lm);
                self.with(|gte| gte.execute(command))
            }

            fn __getitem__(&self, number: i64) -> PyResult<u32> {
                register(number).and_then(|number| self.with(|gte| gte.read(number)))
            }

            fn __setitem__(&self, number: i64, value: i64) -> PyResult<()> {
                register(number).and_then(|number| self.with(|gte| gte.write(number, value as u32)))
            }

            #[getter]
            fn flag(&self) -> PyResult<u32> {
                self.with(|gte| gte.flag())
            }

            $(
                #[getter]
                fn $field<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
                    frozen(self.with(|gte| gte.$field)?.into_bound_py_any(py)?)
                }

                #[setter]
                fn $setter(&self, value: $type) -> PyResult<()> {
                    self.with(|gte| gte.$field = value)
                }
            )*
        }
    };
}

methods!(
    vectors set_vectors: [[i16; 3]; 3],
    colour set_colour: [u8; 4],
    ordering_z set_ordering_z: u16,
    ir0 set_ir0: i16,
    ir set_ir: [i16; 3],
    screen_xy set_screen_xy: [[i16; 2]; 3],
    screen_z set_screen_z: [u16; 4],
    colours set_colours: [[u8; 4]; 3],
    mac0 set_mac0: i32,
    mac set_mac: [i32; 3],
    rotation set_rotation: [[i16; 3]; 3],
    translation set_translation: [i32; 3],
    light_directions set_light_directions: [[i16; 3]; 3],
    background_colour set_background_colour: [i32; 3],
    light_colours set_light_colours: [[i16; 3]; 3],
    far_colour set_far_colour: [i32; 3],
    screen_offset set_screen_offset: [i32; 2],
    projection_distance set_projection_distance: u16,
    depth_cue_slope set_depth_cue_slope: i16,
    depth_cue_offset set_depth_cue_offset: i32,
    z_scale3 set_z_scale3: i16,
    z_scale4 set_z_scale4: i16
);
