//! The level: what flights bounce off, and finding it quickly.

mod broad;
mod collider;
mod def;
mod facet;
mod grid;
mod info;
mod level;
mod mesh;
mod near;
mod open;
mod path;
mod prefilter;
mod ridge;
mod round;
mod set;
mod shape;
mod stored;
#[cfg(test)]
mod tests;

use crate::geometry::Bounds;
use broad::Broad;
pub(crate) use collider::{Collider, ColliderPose, Touch};
pub use def::{ColliderDef, Meets};
pub(crate) use def::{DAMAGEABLE, LEVEL, Mask, OBJECTS};
pub use info::ColliderInfo;
pub(crate) use level::{Cast, Feature, Level, first_hit, shelters};
pub(crate) use near::{Nearby, NearbyLevel, Search};
pub(crate) use open::{Outlook, Sight};
pub(crate) use path::{Clearance, Path, rough_length};
pub(crate) use set::{Colliders, LevelCache};
pub(crate) use shape::MeshCache;
pub(crate) use shape::Shape;
