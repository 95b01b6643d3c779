//! Fixed point, angles, generators and colour that give the same bits on every machine.
//!
//! Everything here is integers, in and out. Rounding is symmetric about zero, so that mirrored
//! inputs give mirrored results, except in [`classic`], which rounds as a 1990s console game did.

#![no_std]

extern crate alloc;

pub mod classic;
mod digest;
mod hull;
mod quaternion;
mod random;
mod scalar;
mod trig;
mod vector;

pub use digest::{Digest, Digester};
pub use hull::{ConvexHull, HullBuilder};
pub use quaternion::Quaternion;
pub use random::Stream;
pub use scalar::{ONE, UNIT_BITS, div_round, isqrt, mul_unit, saturate, shift_round};
pub use trig::sin_cos;
pub use vector::Vector;
