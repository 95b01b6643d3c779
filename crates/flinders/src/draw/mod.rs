//! What to draw. Floats start again here, and nothing flows back to the state.

mod batch;
mod cast;
mod geometry;
mod instancer;
mod list;
mod marks;
mod part;
mod viewpoint;

pub use batch::{Batch, BatchVertex, Batcher};
pub use cast::MeshHit;
pub use geometry::Geometry;
pub use instancer::{Instance, Instancer};
pub use list::{DrawContents, DrawList, DrawMesh, DrawSprite, DrawStyle, SpriteFacing};
pub use marks::{DecalVertex, DrawDecal, DrawLight, DrawRibbon, RibbonPoint};
pub use viewpoint::Viewpoint;

/// Set in the identity of whatever is not a flight.
pub(crate) const NOT_A_FLIGHT: u64 = 1 << 63;

/// How many ticks before the present a fraction of the last step is.
pub(crate) fn lag_of(fraction: f32) -> f64 {
    if fraction < 1.0 { 1.0 - f64::from(fraction.max(0.0)) } else { 0.0 }
}
