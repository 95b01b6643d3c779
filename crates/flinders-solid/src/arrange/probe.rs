//! Lines through closed surfaces.

use alloc::{vec, vec::Vec};

use super::SoupTriangle;
use super::winding::{self, Windings};
use crate::sets::NONE;
use crate::space::{Bounds, Point, Projection, corners_at, turn};
use crate::tree::Tree;

/// The moved surfaces, through which lines can be drawn.
pub(crate) struct Probe {
    pub(super) points: Vec<Point>,
    pub(super) triangles: Vec<SoupTriangle>,
    pub(super) tree: Tree,
    /// Each part's box, and a tree of those.
    parts: (Vec<Bounds>, Tree),
    pub(super) windings: Windings,
    /// For each triangle, whether some of it has no body on either side.
    pub is_bare: Vec<bool>,
}

/// Where a line along an axis meets a triangle, and whether it comes out of the front there.
pub(crate) fn pierce(at: [Point; 3], through: Point, axis: usize) -> Option<(f64, bool)> {
    let projection = Projection::along(crate::space::AXES[axis]);
    let ([a, b, c], line) = (at.map(|corner| projection.of(corner)), projection.of(through));
    let [u, v, w] = [turn(line, b, c), turn(line, c, a), turn(line, a, b)];
    let is_within = (u > 0.0 && v > 0.0 && w > 0.0) || (u < 0.0 && v < 0.0 && w < 0.0);
    is_within.then(|| ((at[0][axis] * u + at[1][axis] * v + at[2][axis] * w) / (u + v + w), u > 0.0))
}

impl Probe {
    pub(super) fn new(points: Vec<Point>, triangles: &[SoupTriangle], hollow: &[bool]) -> Self {
        let boxes = Vec::from_iter(triangles.iter().map(|it| Bounds::around(corners_at(&points, it.corners))));
        let mut parts = vec![Bounds::EMPTY; triangles.iter().map(|it| it.part as usize + 1).max().unwrap_or(0)];
        for (triangle, &bounds) in triangles.iter().zip(&boxes) {
            parts[triangle.part as usize] = parts[triangle.part as usize].with(bounds);
        }
        let (tree, part_tree, is_bare) = (Tree::new(&boxes), Tree::new(&parts), vec![false; triangles.len()]);
        let (triangles, windings) = (triangles.to_vec(), Windings::new(hollow));
        Self { points, triangles, tree, parts: (parts, part_tree), windings, is_bare }
    }

    #[inline]
    pub(super) fn at(&self, triangle: u32) -> [Point; 3] {
        corners_at(&self.points, self.triangles[triangle as usize].corners)
    }

    /// Each triangle on a line along an axis, in order: where, whether the line leaves it, and which. A part winds round
    /// nothing outside its box, so those that are out of `reach` along the line are passed over.
    pub(super) fn hits(&self, through: Point, axis: usize, reach: f64) -> Vec<(f64, bool, u32)> {
        let (mut near, mut hits) = (Bounds { min: through, max: through }, Vec::new());
        (near.min.0[axis], near.max.0[axis]) = (through[axis] - reach, through[axis] + reach);
        let (mut line, (parts, part_tree)) = (near, &self.parts);
        part_tree.search(&near, |part| {
            let Bounds { min, max } = line.with(parts[part as usize]);
            (line.min.0[axis], line.max.0[axis]) = (min[axis], max[axis]);
        });
        self.tree.search(&line, |triangle| {
            if parts[self.triangles[triangle as usize].part as usize].meets(&near) {
                hits.extend(pierce(self.at(triangle), through, axis).map(|(at, leaves)| (at, leaves, triangle)));
            }
        });
        hits.sort_by(|a, b| a.0.total_cmp(&b.0));
        hits
    }

    /// Whether a point is in a body. It looks along the shortest way through them all.
    pub(crate) fn holds(&self, point: Point) -> bool {
        let (bounds, mut is_inside) = (self.tree.bounds(), false);
        let axis = (bounds.size() - Point([bounds.size().length(); 3])).longest_axis();
        self.chords(point, axis, 1.0, |_, [from, to]| is_inside |= from[axis] < point[axis] && point[axis] < to[axis]);
        is_inside
    }

    /// Visits each stretch of a line along an axis that is in a body, with the body. They are right within `reach`.
    pub(crate) fn chords(&self, through: Point, axis: usize, reach: f64, mut visit: impl FnMut(u32, [Point; 2])) {
        let mut counts = Vec::new();
        let (mut start, mut inside) = (through, NONE);
        for (at, leaves, triangle) in self.hits(through, axis, reach) {
            winding::count(&mut counts, self.triangles[triangle as usize].body, !leaves);
            let (mut here, owner) = (through, self.windings.owner_of(&counts));
            here.0[axis] = at;
            if owner != inside {
                if inside != NONE {
                    visit(inside, [start, here]);
                }
                (start, inside) = (here, owner);
            }
        }
    }
}
