//! The PS2's floats.

use flinders_console::{Accumulator, EeFloat as Float};
use pyo3::basic::CompareOp;
use pyo3::prelude::*;
use pyo3::types::PyInt;

/// A float that computes as the PS2's FPU and VU0 do. Keep operands in the instruction's order.
#[pyclass(frozen, module = "flinders_oracle")]
pub(crate) struct EeFloat(pub(crate) Float);

/// An `EeFloat`; or an int, as `cvt.s.w` takes it; or a float, as a compiler takes a literal.
pub(crate) struct Operand(Float);

impl<'py> FromPyObject<'_, 'py> for Operand {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        Ok(Self(match object.cast::<EeFloat>() {
            Ok(float) => float.get().0,
            Err(_) if object.is_instance_of::<PyInt>() => Float::from_int(object.extract()?),
            Err(_) => Float::from_f32(object.extract()?),
        }))
    }
}

#[pymethods]
impl EeFloat {
    #[new]
    #[pyo3(signature = (value = Operand(Float::ZERO)))]
    const fn new(value: Operand) -> Self {
        Self(value.0)
    }

    #[staticmethod]
    const fn from_bits(bits: u32) -> Self {
        Self(Float::from_bits(bits))
    }

    /// `vitof`.
    #[staticmethod]
    const fn from_fixed(value: i32, fraction_bits: u8) -> Self {
        Self(Float::from_fixed(value, fraction_bits))
    }

    #[getter]
    const fn bits(&self) -> u32 {
        self.0.to_bits()
    }

    /// `vftoi`.
    const fn to_fixed(&self, fraction_bits: u8) -> i32 {
        self.0.to_fixed(fraction_bits)
    }

    fn sqrt(&self) -> Self {
        Self(self.0.sqrt())
    }

    /// This over the root of `radicand`.
    fn rsqrt(&self, radicand: Operand) -> Self {
        Self(self.0.rsqrt(radicand.0))
    }

    const fn max(&self, other: Operand) -> Self {
        Self(self.0.max(other.0))
    }

    const fn min(&self, other: Operand) -> Self {
        Self(self.0.min(other.0))
    }

    /// `madd`, with this in the accumulator.
    fn madd(&self, left: Operand, right: Operand) -> Self {
        Self(Accumulator::from(self.0).madd(left.0, right.0))
    }

    /// `msub`, with this in the accumulator.
    fn msub(&self, left: Operand, right: Operand) -> Self {
        Self(Accumulator::from(self.0).msub(left.0, right.0))
    }

    fn __add__(&self, other: Operand) -> Self {
        Self(self.0 + other.0)
    }

    fn __radd__(&self, other: Operand) -> Self {
        Self(other.0 + self.0)
    }

    fn __sub__(&self, other: Operand) -> Self {
        Self(self.0 - other.0)
    }

    fn __rsub__(&self, other: Operand) -> Self {
        Self(other.0 - self.0)
    }

    fn __mul__(&self, other: Operand) -> Self {
        Self(self.0 * other.0)
    }

    fn __rmul__(&self, other: Operand) -> Self {
        Self(other.0 * self.0)
    }

    fn __truediv__(&self, other: Operand) -> Self {
        Self(self.0 / other.0)
    }

    fn __rtruediv__(&self, other: Operand) -> Self {
        Self(other.0 / self.0)
    }

    fn __neg__(&self) -> Self {
        Self(-self.0)
    }

    const fn __abs__(&self) -> Self {
        Self(self.0.abs())
    }

    /// `cvt.w.s`, which truncates and saturates.
    const fn __int__(&self) -> i32 {
        self.0.to_int()
    }

    /// Exact: a Python float holds every one of the PS2's.
    const fn __float__(&self) -> f64 {
        self.0.to_f64()
    }

    const fn __bool__(&self) -> bool {
        !self.0.is_zero()
    }

    fn __richcmp__(&self, other: Operand, operation: CompareOp) -> bool {
        self.0.partial_cmp(&other.0).is_some_and(|order| operation.matches(order))
    }

    fn __hash__(&self, py: Python) -> PyResult<isize> {
        pyo3::types::PyFloat::new(py, self.0.to_f64()).hash()
    }

    fn __repr__(&self) -> String {
        let single = self.0.to_f32();
        if single.is_normal() || single == 0.0 {
            format!("EeFloat({single:?})")
        } else {
            format!("EeFloat.from_bits({:#010x})", self.0.to_bits())
        }
    }
}
