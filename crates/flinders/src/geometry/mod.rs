//! Geometry that every subsystem shares.

mod affine;
mod bounds;
mod ray;

pub(crate) use affine::{Affine, Vec3};
pub(crate) use bounds::Bounds;
pub(crate) use ray::{Meeting, line_meets, line_meets_exactly};
