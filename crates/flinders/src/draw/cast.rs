//! Rays against what is drawn. Only exactly rounded operations are used, so every machine agrees.

use super::DrawMesh;
use crate::geometry::{Meeting, line_meets};

/// Where a ray meets a [`DrawMesh`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MeshHit {
    /// How far along the ray, in lengths of its direction.
    pub distance: f64,
    /// An index into the mesh's triangles.
    pub triangle: u32,
    /// Whether the ray sees the triangle's corners, once transformed, wind anticlockwise.
    pub is_front: bool,
}

impl DrawMesh {
    /// The nearest of its triangles along a ray, from either side. It looks at each of them.
    pub fn cast(&self, origin: [f64; 3], direction: [f64; 3]) -> Option<MeshHit> {
        let point = |index| {
            let point = self.transform.apply(self.mesh.vertex(index).position);
            [0, 1, 2].map(|axis| f64::from(point[axis]) - origin[axis])
        };
        let hits = self.triangles.clone().filter_map(|triangle| {
            let Meeting { volume, approach } =
                line_meets(self.mesh.triangles().get(triangle as usize)?.map(point), direction)?;
            let distance = volume / approach;
            (distance >= 0.0 && distance.is_finite()).then_some(MeshHit {
                distance,
                triangle,
                is_front: approach < 0.0,
            })
        });
        hits.min_by(|a, b| a.distance.total_cmp(&b.distance))
    }
}
