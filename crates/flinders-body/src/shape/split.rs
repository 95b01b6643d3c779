//! Finding the deepest hollow in a part, and cutting the part along it.
//!
//! A *lid* is a face of the hull that the model does not cover. The triangles under it that face it make a
//! valley, which runs square to the way in which their normals differ most.

use alloc::vec::Vec;

use super::build::{Corners, Part, area_vector};
use crate::Vec3;

/// A triangle faces the same way as a face of the hull if the cosine between them is above this.
const FACING: f32 = 0.3;
/// No corner of another piece goes far into a hollow whose lid is less than this many squares of the least depth.
const LEAST_LID: f32 = 8.0;

#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub normal: Vec3,
    pub offset: f32,
}

impl Plane {
    pub(super) fn height(&self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.offset
    }
}

#[derive(Clone, Copy)]
pub(super) struct Hollow {
    pub depth: f32,
    pub valley: Plane,
}

/// A triangle that is not on the hull.
struct Inner {
    corners: Corners,
    normal: Vec3,
    doubled_area: f32,
    depth: f32,
}

/// The largest hollow, if it is at least `least_depth` deep. A sheet is solid from both sides.
pub(super) fn concavity(part: &Part, is_sheet: bool, tolerance: f32, least_depth: f32) -> Option<Hollow> {
    if part.faces.len() < 4 {
        return None;
    }
    // Each face with its uncovered area. A cut is against another hull, so nothing is hollow towards it.
    let is_cut = |plane: &Plane| part.cuts.iter().any(|cut| cut.normal.dot(plane.normal) > 0.98);
    let faces = part.faces.iter().filter(|face| !is_cut(&face.plane));
    let mut faces: Vec<_> = faces.map(|face| (face.plane, face.doubled_area)).collect();
    let mut inner = Vec::new();
    for &corners in &part.triangles {
        let (vector, middle) = (area_vector(corners), (corners[0] + corners[1] + corners[2]) * (1.0 / 3.0));
        let Some(front) = (vector * 1e6).try_normalize() else { continue };
        for normal in [front, -front].into_iter().take(1 + usize::from(is_sheet)) {
            let (mut depth, mut nearest) = (f32::MAX, 0);
            for (index, (plane, _)) in faces.iter().enumerate() {
                let below = -plane.height(middle);
                if (below < depth) & (plane.normal.dot(normal) > FACING) {
                    (depth, nearest) = (below, index);
                }
            }
            let doubled_area = vector.dot(front);
            if depth < 1.5 * tolerance {
                faces[nearest].1 -= doubled_area;
            } else if depth < f32::MAX {
                inner.push(Inner { corners, normal, doubled_area, depth });
            }
        }
    }
    let (lid, doubled_area) = faces.into_iter().reduce(|best, next| if next.1 > best.1 { next } else { best })?;
    if doubled_area < 2.0 * LEAST_LID * least_depth * least_depth {
        return None;
    }

    let floor = || inner.iter().filter(|triangle| triangle.normal.dot(lid.normal) > FACING);
    // The middle of a side of a valley is about two thirds of the way down.
    let depth = floor().fold(0.0, |depth, triangle| triangle.depth.max(depth)) * 1.3;
    if depth < least_depth {
        return None;
    }
    let bottom = floor().flat_map(|triangle| triangle.corners);
    let bottom = bottom.reduce(|best, next| if lid.height(next) < lid.height(best) { next } else { best })?;
    let sides = inner.iter().filter(|triangle| triangle.normal.dot(lid.normal) > -FACING);
    let normal = steepest_way(sides, lid.normal)?;
    Some(Hollow { depth, valley: Plane { normal, offset: normal.dot(bottom) } })
}

/// The direction in a lid along which the normals under it have most of their length.
fn steepest_way<'a>(sides: impl Iterator<Item = &'a Inner>, up: Vec3) -> Option<Vec3> {
    let (first, second) = (up.across(), up.cross(up.across()));
    let (mut difference, mut product, mut total) = (0.0, 0.0, 0.0);
    for side in sides {
        let (x, y) = (side.normal.dot(first), side.normal.dot(second));
        difference += side.doubled_area * (x * x - y * y);
        product += side.doubled_area * 2.0 * x * y;
        total += side.doubled_area;
    }
    // These are the cosine and sine of twice its angle.
    let doubled = (Vec3::new(difference, product, 0.0) * (1.0 / f32::max(total, 1e-20))).try_normalize()?;
    if doubled.x < -0.9999 { Some(second) } else { (first * (1.0 + doubled.x) + second * doubled.y).try_normalize() }
}

/// The triangles and cuts of the two sides of a plane, unless one would be too thin to matter.
pub(super) fn split(part: &Part, plane: Plane, tolerance: f32) -> Option<[(Vec<Corners>, Vec<Plane>); 2]> {
    let side = |cut: Plane| {
        let is_thick = part.triangles.as_flattened().iter().any(|&point| cut.height(point) < -3.0 * tolerance);
        let mut kept = Vec::with_capacity(part.triangles.len());
        for &corners in &part.triangles {
            let heights = corners.map(|corner| cut.height(corner));
            // One that lies in the plane bounds the side that it faces away from.
            if heights.iter().all(|height| height.abs() < tolerance / 4.0) {
                kept.extend((area_vector(corners).dot(cut.normal) > 0.0).then_some(corners));
            } else if heights.iter().any(|&height| height <= -tolerance / 4.0) {
                clip(corners, heights, &mut kept);
            }
        }
        is_thick.then(|| (kept, part.cuts.iter().copied().chain([cut]).collect()))
    };
    Some([side(plane)?, side(Plane { normal: -plane.normal, offset: -plane.offset })?])
}

/// Adds the part of a triangle whose height is not above 0.
fn clip(corners: Corners, heights: [f32; 3], kept: &mut Vec<Corners>) {
    let (mut polygon, mut count) = ([Vec3::ZERO; 4], 0);
    for (from, to) in [(0, 1), (1, 2), (2, 0)] {
        if heights[from] <= 0.0 {
            (polygon[count], count) = (corners[from], count + 1);
        }
        if (heights[from] <= 0.0) != (heights[to] <= 0.0) {
            let share = heights[from] / (heights[from] - heights[to]);
            (polygon[count], count) = (corners[from] + (corners[to] - corners[from]) * share, count + 1);
        }
    }
    kept.extend((2..count).map(|last| [polygon[0], polygon[last - 1], polygon[last]]));
}
