//! What to draw. Floats start again here, and nothing flows back to the state.

mod batch;
mod cast;
mod list;
mod marks;
mod part;
mod viewpoint;

pub use batch::{Batch, BatchVertex, Batcher};
pub use cast::MeshHit;
pub use list::{DrawContents, DrawList, DrawMesh, DrawSprite, DrawStyle, SpriteFacing};
pub use marks::{DecalVertex, DrawDecal, DrawLight, DrawRibbon, RibbonPoint};
pub use viewpoint::Viewpoint;

/// Set in the identity of whatever is not a flight.
pub(crate) const NOT_A_FLIGHT: u64 = 1 << 63;
