//! Pieces as rigid bodies, which land on their real shape and on each other.
//!
//! A body is a flight: it has a record in the pool, and is seen through the same views. Its state is integers.
//! Inside a step it is floats, in metres and steps, and `flinders-body` does the geometry and the solving.

mod active;
mod ahead;
mod escape;
mod finish;
mod group;
mod level;
mod memory;
mod pairs;
mod params;
mod set;
mod sleep;
mod step;
mod stored;
mod unbury;
mod wake;

pub(crate) use params::{BodyParams, Scale, box_about};
pub(crate) use set::{Awake, Bodies, Body, BodySet};
pub(crate) use step::{BodyBuffers, Surroundings};
pub(crate) use stored::{StoredBody, StoredContacts};

use crate::space::METRE;

/// A unit of position, in metres.
pub(crate) const UNIT: f32 = 1.0 / METRE as f32;
/// A unit of velocity in metres a step, and of spin in radians a step.
pub(crate) const FINE: f32 = UNIT / 256.0;
/// In radians a step: just under a quarter of a turn.
pub(crate) const GREATEST_SPIN: f32 = 1.55;
/// Room for contacts is taken ahead for at most this many bodies.
const MOST_RESERVED: usize = 4096;
