//! Shapes that engines have and colliders lack.

use flinders::Mesh;
use flinders_math::ConvexHull;

use crate::Error;

/// A hull stops growing at this many corners.
const MOST_CORNERS: usize = 256;

/// The convex hull of some points, as a mesh for a collider.
pub fn hull(points: &[[f32; 3]]) -> Result<Mesh, Error> {
    let reach = points.as_flattened().iter().fold(f32::MIN_POSITIVE, |reach, along| along.abs().max(reach));
    let whole: Vec<_> = points.iter().map(|point| point.map(|along| (along / reach * 1e6) as i32)).collect();
    Ok(Mesh::from_triangles(points, &ConvexHull::new(&whole, MOST_CORNERS, 1.0).triangles)?)
}
