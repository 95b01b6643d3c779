//! A level as its triangles, and how far a piece is in it.

use flinders::Mesh;
use glam::Vec3A;

use crate::Piece;
use crate::triangle::{Bounds, Triangle, crossing, intersect, normal};

/// The depths that are told apart, as shares of a piece's size.
const DEPTHS: [f32; 10] = [0.01, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5];

/// Triangles, in a tree of boxes.
pub struct Level {
    triangles: Vec<Triangle>,
    /// As a heap: each node's triangles are halved between its two children.
    boxes: Vec<Bounds>,
}

impl Level {
    /// A mesh as it is, in metres.
    pub fn new(mesh: &Mesh) -> Self {
        let corners = |corners: &[u32; 3]| corners.map(|corner| Vec3A::from(mesh.vertex(corner).position));
        let triangles: Vec<_> =
            mesh.triangles().iter().map(corners).filter(|&face| normal(face) != Vec3A::ZERO).collect();
        let mut level = Self { boxes: vec![Bounds::around([]); 4 * triangles.len()], triangles };
        level.build(1, 0, level.triangles.len());
        level
    }

    fn build(&mut self, node: usize, start: usize, end: usize) {
        let own = &mut self.triangles[start..end];
        self.boxes[node] = Bounds::around(own.as_flattened().iter().copied());
        if own.len() > 1 {
            let middle = |[a, b, c]: &Triangle| *a + *b + *c;
            let Bounds(least, greatest) = Bounds::around(own.iter().map(middle));
            let axis = (greatest - least).max_position();
            own.sort_by(|one, other| middle(one)[axis].total_cmp(&middle(other)[axis]));
            self.build(2 * node, start, start.midpoint(end));
            self.build(2 * node + 1, start.midpoint(end), end);
        }
    }

    pub(crate) fn near(&self, bounds: Bounds) -> Vec<Triangle> {
        let (mut found, mut stack) = (Vec::new(), vec![(1, 0, self.triangles.len())]);
        while let Some((node, start, end)) = stack.pop() {
            match end - start {
                _ if !self.boxes[node].meets(bounds) => {}
                1 => found.push(self.triangles[start]),
                _ => stack.extend([(2 * node, start, start.midpoint(end)), (2 * node + 1, start.midpoint(end), end)]),
            }
        }
        found
    }

    /// The height of the highest ground under a point, down to 100 m below it.
    pub fn ground_under(&self, point: [f32; 3]) -> Option<f32> {
        let way = [Vec3A::from(point), Vec3A::from(point) - 100.0 * Vec3A::Y];
        let shares = self.near(Bounds::around(way)).into_iter().filter_map(|triangle| crossing(way, triangle));
        shares.reduce(f32::min).map(|share| point[1] - 100.0 * share)
    }

    /// Whether a point is in a level of closed solids, by the solid angle of its triangles.
    pub fn holds(&self, point: [f32; 3]) -> bool {
        let angle = |triangle: &Triangle| {
            let [a, b, c] = triangle.map(|corner| (corner - Vec3A::from(point)).as_dvec3().normalize());
            2.0 * a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
        };
        self.triangles.iter().map(angle).sum::<f64>() > std::f64::consts::TAU
    }

    /// How far a piece must be moved to be free of the triangle that it is deepest in, as a share of its size. It is
    /// rounded up, to at least 0.01.
    pub fn depth(&self, piece: &Piece) -> f32 {
        let mut depth = DEPTHS[0];
        for triangle in self.near(piece.bounds) {
            let heights = piece.points.iter().map(|&point| normal(triangle).dot(point - triangle[0]));
            let (below, above) = heights.fold((0f32, 0f32), |(below, above), at| (below.max(-at), above.max(at)));
            let is_in =
                |shift: Vec3A| piece.triangles().any(|own| intersect(own, triangle.map(|corner| corner - shift)));
            if below.min(above) <= depth * piece.size || !is_in(Vec3A::ZERO) {
                continue;
            }
            let frees = |share: f32| {
                below.min(above) <= share * piece.size || ways().any(|way| !is_in(way * share * piece.size))
            };
            depth = DEPTHS.into_iter().filter(|&share| share >= depth).find(|&share| frees(share)).unwrap_or(1.0);
        }
        depth
    }

    /// Whether all of a piece has gone through the level since it was last seen.
    pub fn was_passed(&self, before: &Piece, after: &Piece) -> bool {
        let crosses =
            |way: [Vec3A; 2]| self.near(Bounds::around(way)).into_iter().any(|face| crossing(way, face).is_some());
        crosses([before.centre, after.centre])
            && before.points.iter().zip(&after.points).all(|(&from, &to)| crosses([from, to]))
    }
}

/// 26 unit vectors.
fn ways() -> impl Iterator<Item = Vec3A> {
    (0..27u8)
        .filter_map(|index| (Vec3A::from([index / 9, index / 3 % 3, index % 3].map(f32::from)) - 1.0).try_normalize())
}
