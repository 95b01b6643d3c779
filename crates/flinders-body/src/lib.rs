//! The arithmetic of rigid bodies: convex shapes, their contacts and a solver. It keeps no state from
//! step to step, and is the inside of `flinders`: its names may change in any release.
//!
//! Lengths are in metres and times in steps. Every point is measured from a body's centre, so that an
//! `f32` is as good far from the origin as near it. Only exactly rounded operations are used, in a
//! fixed order, so the results have the same bits on every machine and at every vector width.

#![no_std]

extern crate alloc;

mod contact;
mod shape;
mod solver;
mod sweep;
mod tree;
mod vector;
mod wide;

pub use contact::{Point, Rod, Rounded, Sides, Surfaces, Travel, Triangle, are_within, overlap_along, touch_bodies};
pub use shape::{Placed, Shape, ShapeBuilder, Shapes};
pub use solver::{Contact, FIXED, Mass, Solver, Velocity, rebound};
pub use sweep::Sweep;
pub use tree::{Aabb, Leaf, Tree};
pub use vector::{Mat3, Quat, Symmetric, Vec3};
pub use wide::each_bit;
