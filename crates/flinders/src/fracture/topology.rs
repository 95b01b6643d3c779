//! Which triangles of a mesh meet, whatever seams its texture coordinates and normals have.

use alloc::{vec, vec::Vec};

use flinders_math::{ONE, UNIT_BITS, Vector};
use hashbrown::HashMap;

use super::geometry::{Triangle, normal, triangle_at};
use crate::Mesh;
use flinders_solid::{Buckets, NONE, Sets};

/// An edge with more triangles than this on it joins none of them.
const MOST_ON_EDGE: usize = 16;

/// Side `3 * t + k` runs from corner `k` of triangle `t` to its next corner.
pub(super) struct Topology {
    /// The side that runs the other way along each, or [`NONE`].
    pub twins: Vec<u32>,
    /// Each corner's point. Solids that only touch do not share points.
    pub corner_points: Vec<u32>,
    pub positions: Vec<[i32; 3]>,
    /// Each triangle's unit normal, or zero.
    pub normals: Vec<[i32; 3]>,
    /// Each triangle's connected part, or [`NONE`] if two of its corners coincide.
    pub parts: Vec<u32>,
    /// Whether each part has no free edge.
    pub closed: Vec<bool>,
}

impl Topology {
    pub(super) fn of(mesh: &Mesh) -> Self {
        let unit_normal = |&corners| normal(triangle_at(mesh, corners)).try_normalize().unwrap_or_default().narrow();
        let normals: Vec<_> = mesh.triangles().iter().map(unit_normal).collect();
        let welded = weld(mesh);
        let twins = pair_sides(mesh, &welded, &normals);

        let (mut corners, mut triangles) = (Sets::new(twins.len()), Sets::new(normals.len()));
        for (side, &twin) in (0..).zip(&twins).filter(|&(_, &twin)| twin != NONE) {
            corners.join(side, next_corner(twin));
            triangles.join(side / 3, twin / 3);
        }
        let (corner_points, point_count) = corners.numbered();
        let mut positions = vec![[0; 3]; point_count];
        for (&point, &vertex) in corner_points.iter().zip(mesh.triangles().as_flattened()) {
            positions[point as usize] = mesh.data().positions[vertex as usize];
        }
        let (mut parts, part_count) = triangles.numbered();
        let mut closed = vec![true; part_count];
        for ((part, twins), &corners) in parts.iter_mut().zip(twins.as_chunks::<3>().0).zip(&welded) {
            closed[*part as usize] &= !twins.contains(&NONE);
            if is_collapsed(corners) {
                *part = NONE;
            }
        }
        Self { twins, corner_points, positions, normals, parts, closed }
    }

    /// The triangles that have three separate corners.
    pub(super) fn triangles(&self) -> impl Iterator<Item = u32> + Clone {
        (0..self.parts.len() as u32).filter(|&triangle| self.parts[triangle as usize] != NONE)
    }

    #[inline]
    pub(super) fn points(&self, triangle: u32) -> [u32; 3] {
        self.corner_points.as_chunks().0[triangle as usize]
    }

    #[inline]
    pub(super) fn triangle(&self, triangle: u32) -> Triangle {
        let [a, b, c] = self.points(triangle);
        [self.position(a), self.position(b), self.position(c)]
    }

    #[inline]
    pub(super) fn position(&self, point: u32) -> Vector {
        self.positions[point as usize].into()
    }

    #[inline]
    pub(super) fn normal(&self, triangle: u32) -> Vector {
        self.normals[triangle as usize].into()
    }
}

fn next_corner(corner: u32) -> u32 {
    if corner % 3 == 2 { corner - 2 } else { corner + 1 }
}

fn is_collapsed([a, b, c]: [u32; 3]) -> bool {
    a == b || b == c || c == a
}

/// The triangles, with each vertex replaced by the first that is in the same place.
fn weld(mesh: &Mesh) -> Vec<[u32; 3]> {
    let positions = &mesh.data().positions;
    let mut firsts = HashMap::with_capacity(positions.len());
    let welded: Vec<u32> = (0..).zip(positions).map(|(index, &at)| *firsts.entry(at).or_insert(index)).collect();
    mesh.triangles().iter().map(|corners| corners.map(|vertex| welded[vertex as usize])).collect()
}

fn pair_sides(mesh: &Mesh, welded: &[[u32; 3]], normals: &[[i32; 3]]) -> Vec<u32> {
    let vertices = welded.as_flattened();
    let ends = |side: u32| (vertices[side as usize], vertices[next_corner(side) as usize]);
    let lesser_end = |side: u32| match ends(side) {
        _ if is_collapsed(welded[side as usize / 3]) => NONE,
        (from, to) => from.min(to),
    };
    let stars = Buckets::new(mesh.vertex_count() as usize, (0..vertices.len() as u32).map(lesser_end));
    let (mut twins, mut star) = (vec![NONE; vertices.len()], Vec::new());
    for sides in stars.iter() {
        star.clear();
        star.extend(
            sides.iter().map(|&side| (ends(side), side)).map(|((from, to), side)| (from.max(to), from > to, side)),
        );
        star.sort_unstable();
        for edge in star.chunk_by(|a, b| a.0 == b.0).filter(|edge| edge.len() <= MOST_ON_EDGE) {
            let (forward, backward) = edge.split_at(edge.partition_point(|side| !side.1));
            for &(.., side) in forward {
                let free = backward.iter().map(|side| side.2).filter(|&other| twins[other as usize] == NONE);
                let angle = |&other: &u32| if edge.len() == 2 { 0 } else { inner_angle(mesh, normals, side, other) };
                if let Some(twin) = free.min_by_key(angle) {
                    (twins[side as usize], twins[twin as usize]) = (twin, side);
                }
            }
        }
    }
    twins
}

/// Grows with the angle behind one side's triangle to another's on the same edge. Triangles that
/// lie on each other count as a whole turn apart, as they belong to two solids that touch.
fn inner_angle(mesh: &Mesh, normals: &[[i32; 3]], side: u32, other: u32) -> i64 {
    let corners = triangle_at(mesh, mesh.triangles()[side as usize / 3]);
    let along = corners[next_corner(side) as usize % 3] - corners[side as usize % 3];
    let along = along.try_normalize().unwrap_or_default();
    let [own, others] = [side, other].map(|side| Vector::from(normals[side as usize / 3]));
    let (cos, sin) = (-own.along(others), -own.along(along.cross(others).shift_round(UNIT_BITS)));
    if sin > ONE >> 12 { ONE - cos } else { 3 * ONE + cos }
}
