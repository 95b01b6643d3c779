//! The quarter cut: each face in four, until the parts are small enough.

use alloc::vec::Vec;

use super::geometry::{doubled_area, triangle_at};
use super::surface::{CutSurface, Spot};
use super::topology::Topology;
use crate::Mesh;

pub(super) struct Quarter {
    tiles: Vec<Tile>,
    size: i64,
    pub count: u32,
}

/// A triangle, or a quad made of two.
struct Tile {
    triangle: u32,
    /// For a quad, the corner of this triangle and of the next that is off their shared edge.
    tips: Option<[usize; 2]>,
    longest_edge: i64,
}

impl Tile {
    fn depth(&self, size: i64) -> u32 {
        (self.longest_edge as u64).div_ceil(size as u64).next_power_of_two().ilog2()
    }
}

impl Quarter {
    /// The finest quartering, down to `size`, that is within the budget.
    pub(super) fn within(mesh: &Mesh, size: u32, budget: u32) -> Option<Self> {
        let tiles: Vec<_> =
            (0..mesh.face_count()).flat_map(|face| tiles(mesh, face)).take(budget as usize + 1).collect();
        if tiles.len() > budget as usize {
            return None;
        }
        let mut size = i64::from(size.max(1));
        loop {
            let count: u128 = tiles.iter().map(|tile| 1 << (2 * tile.depth(size))).sum();
            if count <= budget.into() {
                return Some(Self { tiles, size, count: count as u32 });
            }
            size += size / 8 + 1;
        }
    }

    pub(super) fn cut(&self, surface: &mut CutSurface<'_>, topology: &Topology) {
        for tile in &self.tiles {
            let spots = |triangle| surface.spots(&surface.whole(topology, triangle, 0));
            let first = spots(tile.triangle);
            let corners = match tile.tips {
                Some([tip, far]) => {
                    [first[(tip + 2) % 3], first[tip], first[(tip + 1) % 3], spots(tile.triangle + 1)[far]].to_vec()
                }
                None => first.to_vec(),
            };
            divide(surface, &corners, tile.depth(self.size), tile.triangle);
        }
    }
}

fn tiles(mesh: &Mesh, face: u32) -> Vec<Tile> {
    let vertices = |triangle: u32| mesh.triangles()[triangle as usize];
    let longest_edge = |corners: &[u32]| {
        let at =
            |index: usize| flinders_math::Vector::from(mesh.data().positions[corners[index % corners.len()] as usize]);
        (0..corners.len()).map(|index| (at(index + 1) - at(index)).length()).max().unwrap_or(0)
    };
    let has_area = |&triangle: &u32| doubled_area(triangle_at(mesh, vertices(triangle))) > 0;
    let triangles: Vec<u32> = mesh.face_triangles(face).filter(has_area).collect();
    if let (&[first, second], 4) = (&triangles[..], mesh.face_corners(face).len()) {
        let tip = |of, other| vertices(of).iter().position(|vertex| !vertices(other).contains(vertex));
        if let (Some(tip), Some(far)) = (tip(first, second), tip(second, first)) {
            let longest_edge = longest_edge(mesh.face_corners(face));
            return alloc::vec![Tile { triangle: first, tips: Some([tip, far]), longest_edge }];
        }
    }
    triangles
        .into_iter()
        .map(|triangle| Tile { triangle, tips: None, longest_edge: longest_edge(&vertices(triangle)) })
        .collect()
}

fn divide(surface: &mut CutSurface<'_>, corners: &[Spot], depth: u32, triangle: u32) {
    if depth == 0 {
        return surface.add_piece(corners, triangle);
    }
    // A quad's centre is on the edge between its triangles, so that a bent one keeps its shape.
    for part in quarters(corners, Spot::midway, || corners[0].midway(corners[2])) {
        divide(surface, &part, depth - 1, triangle);
    }
}

/// A triangle's three corner triangles and then its middle one, or the four quads about a quad's centre.
pub(super) fn quarters(
    corners: &[Spot],
    midway: impl Fn(Spot, Spot) -> Spot,
    centre: impl Fn() -> Spot,
) -> [Vec<Spot>; 4] {
    let (a, b, c) = (corners[0], corners[1], corners[2]);
    let (ab, bc) = (midway(a, b), midway(b, c));
    if let Some(&d) = corners.get(3) {
        let (cd, da, centre) = (midway(c, d), midway(d, a), centre());
        [[a, ab, centre, da], [ab, b, bc, centre], [centre, bc, c, cd], [da, centre, cd, d]].map(Vec::from)
    } else {
        let ca = midway(c, a);
        [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]].map(Vec::from)
    }
}
