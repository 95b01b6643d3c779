//! The faces, in a tree of boxes, for finding ground and walls.

use alloc::vec::Vec;

use flinders_math::Vector;

use super::Face;
use super::fixed::{along, mul_div};
use super::shape::StoredFace;
use crate::geometry::{Bounds, line_meets};
use crate::space::to_floats;

const LEAF: usize = 4;

#[derive(Debug)]
struct Triangle {
    corners: [Vector; 3],
    face: u32,
    bits: u32,
}

/// A point on a face.
#[derive(Clone, Copy, Debug)]
pub(super) struct FacePoint {
    pub face: u32,
    pub position: Vector,
    /// A unit vector, towards the side from which it was touched.
    pub normal: Vector,
}

/// Node n of the tree has children 2n + 1 and 2n + 2, which halve its triangles.
#[derive(Debug, Default)]
pub(super) struct FaceTree {
    triangles: Vec<Triangle>,
    boxes: Vec<Bounds>,
}

impl Triangle {
    /// Twice the area that each corner's opposite edge makes with a point, seen along an axis.
    fn weights(&self, point: Vector, axis: usize) -> [i128; 3] {
        let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
        let offsets = self.corners.map(|corner| corner - point);
        [(1, 2), (2, 0), (0, 1)].map(|(a, b): (usize, usize)| {
            i128::from(offsets[a][u]) * i128::from(offsets[b][v])
                - i128::from(offsets[a][v]) * i128::from(offsets[b][u])
        })
    }

    fn covers(weights: [i128; 3]) -> bool {
        weights.iter().all(|&weight| weight >= 0) != weights.iter().all(|&weight| weight <= 0)
    }

    fn normal(&self) -> Vector {
        let areas = [0, 1, 2].map(|axis| self.weights(self.corners[0], axis)[0]);
        let excess = areas.iter().map(|area| area.unsigned_abs() >> 60).max().and_then(u128::checked_ilog2);
        let sized = areas.map(|area| (area / (1 << excess.map_or(0, |log| log + 1))) as i64);
        Vector::from(sized).try_normalize().unwrap_or_default()
    }

    fn height_at(&self, point: Vector) -> Option<i64> {
        let (weights, [a, b, c]) = (self.weights(point, 1), self.corners);
        Self::covers(weights).then(|| {
            let rise = weights[1] * i128::from(b.y - a.y) + weights[2] * i128::from(c.y - a.y);
            a.y + (rise / weights.iter().sum::<i128>()) as i64
        })
    }

    fn crossing(&self, from: Vector, to: Vector) -> Option<FacePoint> {
        let normal = self.normal();
        let [before, after] = [from, to].map(|end| along(end - self.corners[0], normal));
        if before == after || before.signum() * after.signum() > 0 {
            return None;
        }
        let position = from + (to - from).map(|change| mul_div(change, before, before - after));
        // In floats, as a track's coordinates have too many bits for the exact test.
        line_meets(self.corners.map(|corner| to_floats(corner - from)), to_floats(to - from))?;
        let normal = if before > after { normal } else { -normal };
        Some(FacePoint { face: self.face, position, normal })
    }
}

impl FaceTree {
    pub(super) fn new<'a>(faces: impl Iterator<Item = &'a StoredFace>) -> Self {
        let mut triangles = Vec::new();
        for (face, &StoredFace { ref corners, bits }) in (0..).zip(faces) {
            if bits & (Face::GROUND | Face::WALL) != 0 {
                let fan = corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]].map(Vector::from));
                triangles.extend(fan.map(|corners| Triangle { corners, face, bits }));
            }
        }
        let mut boxes = Vec::new();
        split(&mut triangles, 0, &mut boxes);
        Self { triangles, boxes }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.triangles.is_empty()
    }

    fn visit<'a>(&self, node: usize, triangles: &'a [Triangle], query: &Bounds, each: &mut impl FnMut(&'a Triangle)) {
        if self.boxes[node].gap(query) > 0 {
        } else if triangles.len() <= LEAF {
            triangles.iter().for_each(each);
        } else {
            let (first, second) = triangles.split_at(triangles.len() / 2);
            self.visit(2 * node + 1, first, query, each);
            self.visit(2 * node + 2, second, query, each);
        }
    }

    /// The ground nearest in height to a point, no more than `above` over it or `below` under it.
    pub(super) fn ground(&self, point: Vector, above: i64, below: i64) -> Option<FacePoint> {
        let (low, high) = (point.y - below, point.y + above);
        let mut best: Option<(_, &Triangle)> = None;
        self.visit(
            0,
            &self.triangles,
            &Bounds { min: Vector { y: low, ..point }, max: Vector { y: high, ..point } },
            &mut |triangle| {
                if triangle.bits & Face::GROUND != 0
                    && let Some(height) = triangle.height_at(point).filter(|height| (low..=high).contains(height))
                {
                    // The whole rank is compared, so the order of the tree never shows.
                    let rank = ((height - point.y).abs(), triangle.face, height, triangle.corners);
                    if best.is_none_or(|(least, _)| rank < least) {
                        best = Some((rank, triangle));
                    }
                }
            },
        );
        best.map(|((_, face, y, _), triangle)| {
            let normal = triangle.normal();
            FacePoint { face, position: Vector { y, ..point }, normal: if normal.y < 0 { -normal } else { normal } }
        })
    }

    /// The first wall on a straight line.
    pub(super) fn wall(&self, from: Vector, to: Vector) -> Option<FacePoint> {
        let rank = |touch: &FacePoint| ((touch.position - from).max_abs(), touch.face, touch.position, touch.normal);
        let (query, mut best) = (Bounds::between(from, to), None);
        self.visit(0, &self.triangles, &query, &mut |triangle| {
            if triangle.bits & Face::WALL != 0 && Bounds::around(triangle.corners).gap(&query) <= 0 {
                best = best.into_iter().chain(triangle.crossing(from, to)).min_by_key(rank);
            }
        });
        best
    }
}

fn split(triangles: &mut [Triangle], node: usize, boxes: &mut Vec<Bounds>) {
    let bounds = Bounds::around(triangles.iter().flat_map(|triangle| triangle.corners));
    if boxes.len() <= node {
        boxes.resize(node + 1, Bounds::default());
    }
    boxes[node] = bounds;
    if triangles.len() > LEAF {
        let (axis, half) = (bounds.longest_axis(), triangles.len() / 2);
        triangles.select_nth_unstable_by_key(half, |triangle| triangle.corners.iter().map(|at| at[axis]).sum::<i64>());
        let (first, second) = triangles.split_at_mut(half);
        split(first, 2 * node + 1, boxes);
        split(second, 2 * node + 2, boxes);
    }
}
