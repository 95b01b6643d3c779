//! Tangents for normal maps. Viewers make their own where there are none, but not all alike.

use std::collections::HashMap;

use flinders::Vertex;
use glam::{Vec2, Vec3};

use super::shape::Primitive;

/// Gives glTF's tangent for each vertex: the direction of rising u, and which way round the map lies.
/// A vertex on the seam of a mirrored map is split in two.
pub(super) fn generate(primitive: &mut Primitive, uv: impl Fn(&Vertex) -> [f32; 2]) -> Vec<[f32; 4]> {
    let Primitive { vertices, indices } = primitive;
    let (mut split, mut sums, mut numbers) = (Vec::new(), Vec::new(), HashMap::new());
    for triangle in indices.as_chunks_mut::<3>().0 {
        let corners = triangle.map(|index| vertices[index as usize]);
        let points = corners.map(|corner| Vec3::from(corner.position));
        let [a, b, c] = corners.map(|corner| Vec2::from(uv(&corner)));
        // v runs down the picture, so an unmirrored triangle is clockwise in it.
        let is_mirrored = (b - a).perp_dot(c - a) > 0.0;
        let handedness = if is_mirrored { -1.0 } else { 1.0 };
        let along_u = ((points[2] - points[0]) * (b - a).y - (points[1] - points[0]) * (c - a).y) * handedness;
        for (at, index) in triangle.iter_mut().enumerate() {
            *index = *numbers.entry((*index, is_mirrored)).or_insert_with(|| {
                split.push(corners[at]);
                sums.push((Vec3::ZERO, handedness));
                split.len() as u32 - 1
            });
            // Weighing by angle, as MikkTSpace does, leaves the result the same however a face is divided.
            let [next, last] = [1, 2].map(|step| (points[(at + step) % 3] - points[at]).normalize_or_zero());
            sums[*index as usize].0 += along_u.normalize_or_zero() * next.dot(last).clamp(-1.0, 1.0).acos();
        }
    }
    *vertices = split;
    let tangent = |(vertex, (sum, handedness)): (&Vertex, (Vec3, f32))| {
        let normal = Vec3::from(vertex.normal);
        let direction = sum.reject_from_normalized(normal).try_normalize();
        direction.unwrap_or_else(|| normal.any_orthonormal_vector()).extend(handedness).to_array()
    };
    vertices.iter().zip(sums).map(tangent).collect()
}
