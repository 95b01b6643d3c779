//! Cutting a picture's outline from triangles.
//!
//! All is in a projector's frame: the picture runs from -1 to 1 along y, the surface that was hit is at z = 0, and
//! +z is out of it.

use alloc::vec::Vec;

use crate::geometry::{Affine, Vec3};

/// A triangle that leans further over than this is the far side of something.
const LEAST_FACING: f64 = -0.2;
/// One that faces the projector less than this is a wall or a riser.
const STEEP: f64 = 0.5;
/// So that a picture on a very fine mesh cannot take a frame to draw.
const MOST_TRIANGLES: usize = 4096;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Corner {
    pub position: Vec3,
    /// Where it is in the picture, each from -1 to 1, with +y up.
    pub place: [f64; 2],
}

/// A convex polygon: a triangle, with a corner more for each plane that has cut it.
#[derive(Clone, Copy, Default)]
pub(super) struct Polygon {
    corners: [Corner; 10],
    count: usize,
}

impl Polygon {
    pub(super) fn new(triangle: [Corner; 3]) -> Self {
        let mut polygon = Self::default();
        triangle.into_iter().for_each(|corner| polygon.push(corner));
        polygon
    }

    fn push(&mut self, corner: Corner) {
        if let Some(slot) = self.corners.get_mut(self.count) {
            *slot = corner;
            self.count += 1;
        }
    }

    /// Keeps the part where `height` is not negative.
    fn keep(&mut self, height: impl Fn(&Corner) -> f64) {
        if self.corners[..self.count].iter().all(|corner| height(corner) >= 0.0) {
            return;
        }
        let (corners, count) = (self.corners, core::mem::take(&mut self.count));
        for index in 0..count {
            let (from, to) = (corners[index], corners[(index + 1) % count]);
            let is_in = height(&from) >= 0.0;
            if is_in {
                self.push(from);
            }
            if is_in != (height(&to) >= 0.0) {
                // Always from the inside out, so that a neighbour cuts the edge at the same point.
                let (inner, outer) = if is_in { (from, to) } else { (to, from) };
                let share = height(&inner) / (height(&inner) - height(&outer));
                let place = [0, 1].map(|axis| inner.place[axis] + (outer.place[axis] - inner.place[axis]) * share);
                self.push(Corner { position: inner.position.lerp(outer.position, share), place });
            }
        }
    }

    /// Keeps the part between the least and the greatest corner of a rectangle of the picture.
    pub(super) fn crop(&mut self, [least, greatest]: [[f64; 2]; 2]) {
        for axis in 0..2 {
            self.keep(|corner| corner.place[axis] - least[axis]);
            self.keep(|corner| greatest[axis] - corner.place[axis]);
        }
    }

    pub(super) fn triangles(&self) -> impl Iterator<Item = [Corner; 3]> {
        (2..self.count).map(|last| [self.corners[0], self.corners[last - 1], self.corners[last]])
    }
}

/// One triangle of a picture, anticlockwise from its front.
#[derive(Clone, Copy, Debug)]
pub(super) struct Facet {
    pub corners: [Corner; 3],
    pub normal: Vec3,
}

/// Gathers the facets of one picture.
pub(super) struct Cutter {
    /// From the triangles' frame to the projector's.
    to_projector: Affine,
    is_reversed: bool,
    aspect: f64,
    depth: f64,
    pub facets: Vec<Facet>,
}

impl Cutter {
    /// `is_reversed` says that the triangles were hit from behind.
    pub(super) fn new(projector: &Affine, is_reversed: bool, aspect: f64, depth: f64) -> Option<Self> {
        let is_reversed = is_reversed != (projector.determinant() < 0.0);
        Some(Self { to_projector: projector.inverse()?, is_reversed, aspect, depth, facets: Vec::new() })
    }

    pub(super) fn add(&mut self, triangle: [Vec3; 3]) {
        let [a, b, c] = triangle.map(|point| self.to_projector.apply(point));
        let (b, c) = if self.is_reversed { (c, b) } else { (b, c) };
        let is_beyond = |axis: fn(&Vec3) -> f64, limit: f64| {
            [1.0, -1.0].iter().any(|side| [a, b, c].iter().all(|point| axis(point) * side > limit))
        };
        if is_beyond(|point| point.x, self.aspect) || is_beyond(|point| point.y, 1.0) {
            return;
        }
        let Some(normal) = (b - a).cross(c - a).try_normalize().filter(|normal| normal.z > LEAST_FACING) else {
            return;
        };
        // The picture is folded on to the triangle about the line where their planes meet, so it is never stretched.
        let corner = |position: Vec3| {
            let flat = position - normal * (position.z / (1.0 + normal.z));
            Corner { position, place: [flat.x / self.aspect, flat.y] }
        };
        let mut polygon = Polygon::new([a, b, c].map(corner));
        // It folds up a wall that faces it and down a riser that faces away, and not up the far side of that wall.
        let (is_steep, faces_it) = (normal.z < STEEP, normal.dot(a) < 0.0);
        let [below, above] =
            [faces_it, !faces_it].map(|is_hidden| if is_steep && is_hidden { 0.0 } else { self.depth });
        polygon.keep(|corner| corner.position.z + below);
        polygon.keep(|corner| above - corner.position.z);
        polygon.crop([[-1.0; 2], [1.0; 2]]);
        let has_area =
            |[a, b, c]: &[Corner; 3]| (b.position - a.position).cross(c.position - a.position).length() > 1e-9;
        let room = MOST_TRIANGLES - self.facets.len();
        self.facets.extend(polygon.triangles().filter(has_area).take(room).map(|corners| Facet { corners, normal }));
    }
}
