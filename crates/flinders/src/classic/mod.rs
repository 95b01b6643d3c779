//! Flights as a 1998 PlayStation game launched and stepped them.
//!
//! They live in the same pool, move by the same integrator and meet the same colliders as any
//! other. What they have besides is a [`ClassicRecord`] of the values that the original stepped one by one.

mod appearance;
mod flags;
mod launch;
mod record;
mod rulebook;
mod step;
mod stored;
mod throw;

use flags::Flags;
pub use launch::{ClassicLaunch, ClassicLayer};
pub use record::ClassicFlight;
pub(crate) use record::{ClassicRecord, ClassicState};
pub(crate) use rulebook::Classic;
pub(crate) use throw::launch_raw;

/// +y points down, and 4096 is 1.
const UP: [i32; 3] = [0, -4096, 0];
