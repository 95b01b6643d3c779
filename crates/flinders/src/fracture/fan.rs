//! The fan cut: a triangle from each edge of a face to its centre.

use alloc::vec::Vec;

use flinders_math::{ONE, Vector};
use hashbrown::HashMap;

use super::geometry::{Bounds, Mass, Triangle, doubled_area, fraction, normal, triangle_at, wide_dot};
use super::surface::{CutSurface, Spot};
use super::topology::Topology;
use crate::Mesh;

/// How many of a concave face's triangles are tried for a point that sees every edge.
const MOST_TRIES: usize = 64;

pub(super) struct Fan {
    hubs: Vec<Hub>,
    pub count: u32,
}

/// Where the triangles of one fan meet.
struct Hub {
    triangle: u32,
    at: [i64; 2],
    /// Whether the fan is of the triangle's whole face, or only of the triangle.
    whole_face: bool,
}

impl Fan {
    pub(super) fn within(mesh: &Mesh, budget: u32) -> Option<Self> {
        let mut fan = Self { hubs: Vec::new(), count: 0 };
        for face in 0..mesh.face_count() {
            let triangles =
                mesh.face_triangles(face).map(|index| (index, triangle_at(mesh, mesh.triangles()[index as usize])));
            let triangles: Vec<_> = triangles.filter(|&(_, triangle)| doubled_area(triangle) > 0).collect();
            let outline: Vec<Vector> =
                mesh.face_corners(face).iter().map(|&vertex| mesh.data().positions[vertex as usize].into()).collect();
            if let Some(hub) = (outline.len() > 3).then(|| face_hub(&outline, &triangles)).flatten() {
                fan.count += edges(&outline).filter(|(from, to)| from != to).count() as u32;
                fan.hubs.push(hub);
            } else {
                fan.count += 3 * triangles.len() as u32;
                fan.hubs.extend(triangles.iter().map(|&(triangle, _)| Hub {
                    triangle,
                    at: [ONE / 3; 2],
                    whole_face: false,
                }));
            }
            if fan.count > budget {
                return None;
            }
        }
        Some(fan)
    }

    pub(super) fn cut(&self, surface: &mut CutSurface<'_>, topology: &Topology) {
        for hub in &self.hubs {
            let spots = surface.spots(&surface.whole(topology, hub.triangle, 0));
            let centre = Spot::within(&spots, hub.at);
            let outline = if hub.whole_face { face_outline(surface, topology, hub.triangle) } else { spots.to_vec() };
            for (from, to) in edges(&outline).filter(|(from, to)| from.position != to.position) {
                surface.add_piece(&[from, to, centre], hub.triangle);
            }
        }
    }
}

fn edges<T: Copy>(outline: &[T]) -> impl Iterator<Item = (T, T)> {
    outline.iter().copied().zip(outline.iter().copied().cycle().skip(1))
}

fn face_outline(surface: &CutSurface<'_>, topology: &Topology, triangle: u32) -> Vec<Spot> {
    let (mesh, face) = (surface.source, surface.source.triangle_face(triangle));
    let spots = mesh.face_triangles(face).flat_map(|triangle| surface.spots(&surface.whole(topology, triangle, 0)));
    let offsets: HashMap<_, _> =
        spots.filter(|spot| spot.offset != Vector::ZERO).map(|spot| (spot.position, spot.offset)).collect();
    let spot = |&vertex: &u32| {
        let position = mesh.data().positions[vertex as usize].into();
        let offset = offsets.get(&position).copied().unwrap_or_default();
        Spot { position, offset, shading: mesh.data().shading[vertex as usize] }
    };
    mesh.face_corners(face).iter().map(spot).collect()
}

/// A point whose fan covers exactly the face, if one is found.
fn face_hub(outline: &[Vector], triangles: &[(u32, Triangle)]) -> Option<Hub> {
    let mut mass = Mass::default();
    triangles.iter().for_each(|&(_, triangle)| mass.add(triangle));
    let (_, largest) = *triangles.iter().max_by_key(|&&(_, triangle)| doubled_area(triangle))?;
    let up = normal(largest).try_normalize()?;
    // Allows for corners that were written as 32-bit floats or as six decimals.
    let tolerance = Bounds::around(outline.iter().copied()).diagonal() / 20_000 + 64;
    if outline.iter().any(|&corner| (corner - largest[0]).along(up).abs() > tolerance) {
        return bent_quad_hub(outline, triangles);
    }
    let mean = outline.iter().fold(Vector::ZERO, |sum, &corner| sum + corner).div_round(outline.len() as i64);
    let inner = triangles.iter().take(MOST_TRIES).flat_map(|&(_, [a, b, c])| {
        [a + b + c, a * 4 + b + c, a + b * 4 + c, a + b + c * 4].into_iter().zip([3, 6, 6, 6])
    });
    let sees_every_edge =
        |&hub: &Vector| edges(outline).all(|(from, to)| from == to || wide_dot(normal([from, to, hub]), up) > 0);
    let hub = [mean, mass.centre()?]
        .into_iter()
        .chain(inner.map(|(sum, parts)| sum.div_round(parts)))
        .find(sees_every_edge)?;
    let located = triangles.iter().filter_map(|&(index, [a, b, c])| {
        let areas = [[hub, b, c], [a, hub, c], [a, b, hub]].map(|part| wide_dot(normal(part), up));
        let (least, whole) = (areas.into_iter().min()?, areas.iter().sum::<i128>());
        (whole > 0 && least >= -whole).then(|| (least, index, [fraction(areas[1], whole), fraction(areas[2], whole)]))
    });
    located.max().map(|(_, triangle, at)| Hub { triangle, at, whole_face: true })
}

/// The middle of the crease, which is the only hub that keeps a bent quad's shape.
fn bent_quad_hub(outline: &[Vector], triangles: &[(u32, Triangle)]) -> Option<Hub> {
    let (&[(triangle, first), (_, second)], 4) = (triangles, outline.len()) else { return None };
    let tip = first.iter().position(|corner| !second.contains(corner))?;
    Some(Hub { triangle, at: [1, 2].map(|corner| if corner == tip { 0 } else { ONE / 2 }), whole_face: true })
}
