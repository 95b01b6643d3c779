//! Guest values as Python's: numbers, lists, and objects with attributes.

use flinders_oracle::{Argument, Layout, Scalar, Shape, Value};
use pyo3::IntoPyObjectExt;
use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyFloat, PyInt, PyList, PyString};

use crate::error::finish;
use crate::float::EeFloat;

/// No memory is larger, and a type's size is allocated to encode it.
const LARGEST: u32 = 64 << 20;

/// What stands for each part of a layout in Python, beyond what the layout says.
enum Class {
    Plain,
    EeFloat,
    Array(Py<Type>),
    Structure(Py<PyAny>, Vec<Py<Type>>),
}

/// A layout in guest memory, and how it appears in Python.
#[pyclass(frozen, module = "flinders_oracle._native")]
pub(crate) struct Type {
    pub(crate) layout: Layout,
    class: Class,
}

pub(crate) fn number(py: Python, value: Value) -> PyResult<Bound<PyAny>> {
    match value.kind() {
        Scalar::F32 => f32::from_value(value).into_bound_py_any(py),
        Scalar::F64 => f64::from_value(value).into_bound_py_any(py),
        Scalar::U64 => value.bits().into_bound_py_any(py),
        _ => (value.bits() as i64).into_bound_py_any(py),
    }
}

/// An integer is cut to the type's bits, as an assignment in C would.
pub(crate) fn value(kind: Scalar, object: &Bound<PyAny>) -> PyResult<Value> {
    Ok(match kind {
        Scalar::F32 => match object.cast::<EeFloat>() {
            Ok(float) => float.get().0.into(),
            Err(_) => object.extract::<f32>()?.into(),
        },
        Scalar::F64 => object.extract::<f64>()?.into(),
        _ => match object.extract::<i64>() {
            Ok(small) => Value::new(kind, small as u64),
            Err(_) if object.is_instance_of::<PyInt>() => Value::new(kind, object.bitand(u64::MAX)?.extract()?),
            Err(error) => return Err(error),
        },
    })
}

/// An argument with no declared type: a word, or a float.
pub(crate) fn untyped(object: &Bound<PyAny>) -> PyResult<Option<Value>> {
    if object.is_instance_of::<PyFloat>() || object.is_instance_of::<EeFloat>() {
        return value(Scalar::F32, object).map(Some);
    }
    match object.extract::<i128>() {
        Ok(word @ -0x8000_0000..=0xffff_ffff) => Ok(Some((word as u32).into())),
        Ok(wide) => Err(PyValueError::new_err(format!("{wide} does not fit in 32 bits: give the call's `types`"))),
        Err(_) => Ok(None),
    }
}

fn decode<'py>(py: Python<'py>, layout: &Layout, class: &Class, bytes: &[u8]) -> PyResult<Bound<'py, PyAny>> {
    match layout.shape() {
        Shape::Scalar(kind) => {
            let bits = bytes[..kind.size() as usize].iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
            class.number(py, Value::new(*kind, bits))
        }
        Shape::Array(element, count) => {
            let at = |index: u32| decode(py, element, class.part(0), &bytes[(index * element.size()) as usize..]);
            Ok(PyList::new(py, (0..*count).map(at).collect::<PyResult<Vec<_>>>()?)?.into_any())
        }
        Shape::Structure(fields) => {
            let values = PyDict::new(py);
            for (index, (name, offset, field)) in fields.iter().enumerate() {
                values.set_item(name, decode(py, field, class.part(index), &bytes[*offset as usize..])?)?;
            }
            match class {
                Class::Structure(class, _) => class.bind(py).call((), Some(&values)),
                _ => Ok(values.into_any()),
            }
        }
    }
}

/// Padding is left as it is.
pub(crate) fn encode(layout: &Layout, object: &Bound<PyAny>, bytes: &mut [u8]) -> PyResult<()> {
    match layout.shape() {
        Shape::Scalar(kind) => {
            let size = kind.size() as usize;
            bytes[..size].copy_from_slice(&value(*kind, object)?.bits().to_le_bytes()[..size]);
        }
        Shape::Array(element, count) => {
            if object.len()? != *count as usize {
                return Err(PyValueError::new_err(format!(
                    "the array has {count} elements, and {} were given",
                    object.len()?
                )));
            }
            for (index, item) in (0..*count).zip(object.try_iter()?) {
                encode(element, &item?, &mut bytes[(index * element.size()) as usize..])?;
            }
        }
        Shape::Structure(fields) => {
            for (name, offset, field) in fields {
                let item =
                    if object.is_instance_of::<PyDict>() { object.get_item(name)? } else { object.getattr(name)? };
                encode(field, &item, &mut bytes[*offset as usize..])?;
            }
        }
    }
    Ok(())
}

impl Class {
    fn part(&self, index: usize) -> &Self {
        match self {
            Self::Array(element) => &element.get().class,
            Self::Structure(_, fields) => &fields[index].get().class,
            _ => &Self::Plain,
        }
    }

    fn number<'py>(&self, py: Python<'py>, value: Value) -> PyResult<Bound<'py, PyAny>> {
        match self {
            Self::EeFloat => EeFloat(Argument::from_value(value)).into_bound_py_any(py),
            _ => number(py, value),
        }
    }
}

impl Type {
    fn of(layout: Layout, class: Class) -> PyResult<Self> {
        if layout.size() > LARGEST {
            return Err(PyValueError::new_err(format!("a type may have at most {LARGEST} bytes")));
        }
        Ok(Self { layout, class })
    }

    /// How it is passed: an array or a structure goes by its address.
    pub(crate) const fn scalar(&self) -> Scalar {
        if let Shape::Scalar(kind) = self.layout.shape() { *kind } else { Scalar::U32 }
    }

    pub(crate) fn number<'py>(&self, py: Python<'py>, value: Value) -> PyResult<Bound<'py, PyAny>> {
        self.class.number(py, value)
    }

    /// What a hook or a port has returned, as the type that it was declared to.
    pub(crate) fn result(declared: Option<&Py<Self>>, object: &Bound<PyAny>) -> PyResult<Option<Value>> {
        match declared {
            Some(_) if object.is_none() => {
                Err(PyTypeError::new_err("the function returned None: if it has no result, pass returns=None"))
            }
            _ => declared.map(|declared| value(declared.get().scalar(), object)).transpose(),
        }
    }
}

#[pymethods]
impl Type {
    #[staticmethod]
    fn parse(text: &Bound<PyString>) -> PyResult<Self> {
        Self::of(finish(text.py(), text.to_cow()?.parse())?, Class::Plain)
    }

    #[staticmethod]
    fn ee_float() -> Self {
        Self { layout: Scalar::F32.into(), class: Class::EeFloat }
    }

    #[staticmethod]
    fn structure(factory: Py<PyAny>, fields: Vec<(String, Py<Self>)>) -> PyResult<Self> {
        let layout = Layout::structure(fields.iter().map(|(name, field)| (name, field.get().layout.clone())));
        Self::of(layout, Class::Structure(factory, fields.into_iter().map(|(_, field)| field).collect()))
    }

    fn array(this: Py<Self>, count: u32) -> PyResult<Self> {
        Self::of(this.get().layout.clone().array(count), Class::Array(this))
    }

    #[getter]
    const fn size(&self) -> u32 {
        self.layout.size()
    }

    pub(crate) fn decode<'py>(&self, py: Python<'py>, data: &[u8]) -> PyResult<Bound<'py, PyAny>> {
        if data.len() < self.layout.size() as usize {
            return Err(PyValueError::new_err(format!(
                "the type has {} bytes, and {} were given",
                self.layout.size(),
                data.len()
            )));
        }
        decode(py, &self.layout, &self.class, data)
    }

    fn encode<'py>(&self, value: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyBytes>> {
        PyBytes::new_with(value.py(), self.layout.size() as usize, |bytes| encode(&self.layout, value, bytes))
    }
}
