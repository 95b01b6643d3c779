//! Where bodies touch, or are about to. A contact is found while there is still a gap, which the solver
//! lets close and no more, so fast bodies need no substeps.

mod bodies;
mod clip;
mod distance;
mod edge;
mod overlap;
mod reduce;
mod simplex;
mod surface;
mod triangle;

pub use bodies::{are_within, overlap_along, touch_bodies};
pub use edge::Rod;
pub use overlap::Rounded;
pub use surface::Surfaces;
pub use triangle::{Sides, Triangle};

use crate::Vec3;

/// A place where a body touches something.
#[derive(Clone, Copy, Debug, Default)]
pub struct Point {
    /// From the body's centre, at the start of the step.
    pub offset: Vec3,
    /// Of unit length, and towards the body.
    pub normal: Vec3,
    /// Between the skins; below 0 if they overlap.
    pub gap: f32,
    /// What the gap would be at the end of the step, if nothing were done.
    pub coming_gap: f32,
    /// Which of some [`Surfaces`] it is on.
    pub source: u32,
}

/// How a body would go in this step, and how near counts as touching.
#[derive(Clone, Copy, Debug, Default)]
pub struct Travel {
    /// Its centre's move.
    pub way: Vec3,
    /// That move without this step's gravity. A sliding body aims by this, and not into the floor.
    pub heading: Vec3,
    /// Its turn: the axis times the angle.
    pub turn: Vec3,
    /// Points whose gap will be less than this are wanted.
    pub margin: f32,
}
