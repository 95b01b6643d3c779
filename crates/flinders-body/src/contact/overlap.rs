//! Whether shapes overlap, for queries.

use super::distance::come_within;
use crate::{Placed, Vec3};

/// All that is within a radius of the convex hull of a few points: a ball, a capsule, a box or a triangle.
#[derive(Clone, Copy)]
pub struct Rounded<'a> {
    /// At least one.
    pub points: &'a [Vec3],
    /// About them.
    pub radius: f32,
}

impl Rounded<'_> {
    /// The farthest of its points in a direction.
    pub fn support(&self, direction: Vec3) -> Vec3 {
        let farther = |best: Vec3, next: Vec3| if next.dot(direction) > best.dot(direction) { next } else { best };
        self.points.iter().copied().reduce(farther).unwrap_or_default()
    }

    /// Whether it has a point in common with another.
    pub fn overlaps(&self, other: &Self) -> bool {
        come_within(|way| self.support(way), |way| other.support(way), self.radius + other.radius)
    }

    /// Whether it has a point in common with a body whose centre is at `origin`.
    pub fn overlaps_body(&self, body: &Placed<'_>, origin: Vec3) -> bool {
        body.hulls()
            .any(|hull| come_within(|way| self.support(way), |way| hull.plain_support(way) + origin, self.radius))
    }
}
