//! Finding the deepest hollow in a part, and cutting the part along it.
//!
//! A *lid* is a face of the hull that the model does not cover. The triangles under it that face it make a
//! valley, which runs square to the way in which their normals differ most.

use alloc::vec::Vec;

use fearless_simd::{Level, dispatch, f32x8, prelude::*};

use super::part::{Part, Plane, Surface, area_vector};
use crate::Vec3;
use crate::wide::{Lanes, WIDTH};

const NONE: u32 = u32::MAX;
/// A triangle faces the same way as a face of the hull if the cosine between them is above this.
const FACING: f32 = 0.3;
/// No corner of another piece goes far into a hollow whose lid is less than this many squares of the least depth.
const LEAST_LID: f32 = 8.0;

#[derive(Clone, Copy)]
pub(super) struct Hollow {
    pub depth: f32,
    pub valley: Plane,
}

/// A triangle that is not on the hull.
struct Inner {
    corners: [u32; 3],
    normal: Vec3,
    doubled_area: f32,
    depth: f32,
}

/// Keeps its memory from one part to the next.
#[derive(Default)]
pub(super) struct Splitter {
    /// Each with twice its uncovered area.
    faces: Vec<(Plane, f32)>,
    inner: Vec<Inner>,
    heights: Vec<f32>,
    renumbered: Vec<u32>,
}

impl Splitter {
    /// The largest hollow, if it is at least `least_depth` deep. A sheet is solid from both sides.
    pub(super) fn hollow(
        &mut self,
        level: Level,
        part: &Part,
        is_sheet: bool,
        tolerance: f32,
        least_depth: f32,
    ) -> Option<Hollow> {
        if part.faces.len() < 4 {
            return None;
        }
        // A cut is against another hull, so nothing is hollow towards it.
        let is_cut = |plane: &Plane| part.surface.cuts.iter().any(|cut| cut.normal.dot(plane.normal) > 0.98);
        self.faces.clear();
        self.faces
            .extend(part.faces.iter().filter(|face| !is_cut(&face.plane)).map(|face| (face.plane, face.doubled_area)));
        self.inner.clear();
        for side in [1.0, -1.0].into_iter().take(1 + usize::from(is_sheet)) {
            for triangles in part.surface.triangles.chunks(WIDTH) {
                dispatch!(level, simd => self.cover(simd, &part.surface, triangles, side, tolerance));
            }
        }
        let &(lid, doubled_area) = self.faces.iter().reduce(|best, next| if next.1 > best.1 { next } else { best })?;
        let floor = || self.inner.iter().filter(|triangle| triangle.normal.dot(lid.normal) > FACING);
        // The middle of a side of a valley is about two thirds of the way down.
        let depth = floor().fold(0.0, |depth, triangle| triangle.depth.max(depth)) * 1.3;
        if depth < least_depth || doubled_area < 2.0 * LEAST_LID * least_depth * least_depth {
            return None;
        }
        let bottom = floor().flat_map(|triangle| part.surface.at(triangle.corners));
        let bottom = bottom.reduce(|best, next| if lid.height(next) < lid.height(best) { next } else { best })?;
        let sides = self.inner.iter().filter(|triangle| triangle.normal.dot(lid.normal) > -FACING);
        let normal = steepest_way(sides, lid.normal)?;
        Some(Hollow { depth, valley: Plane { normal, offset: normal.dot(bottom) } })
    }

    /// Finds the nearest face that each of up to eight triangles looks towards. It covers that, or is an inner one.
    #[inline(always)]
    fn cover<S: Simd>(&mut self, simd: S, surface: &Surface, triangles: &[[u32; 3]], side: f32, tolerance: f32) {
        let (mut vectors, mut middles) = (Vec3::<Lanes>::default(), Vec3::<Lanes>::default());
        for (lane, &corners) in (0..WIDTH).zip(triangles) {
            let corners @ [a, b, c] = surface.at(corners);
            vectors.set(lane, area_vector(corners) * (1e6 * side));
            middles.set(lane, (a + b + c) * (1.0 / 3.0));
        }
        let (lengths, middles) = ((vectors.load(simd).square() + 1e-30).sqrt(), middles.load(simd));
        let normals = vectors.load(simd) * lengths.recip();
        let (mut depths, mut nearest) = (f32x8::splat(simd, f32::MAX), f32x8::splat(simd, 0.0));
        for (index, (plane, _)) in self.faces.iter().enumerate() {
            let normal = plane.normal.splat(simd);
            let below = -middles.dot(normal) + plane.offset;
            let is_nearer = below.simd_lt(depths) & normals.dot(normal).simd_gt(FACING);
            depths = is_nearer.select(below, depths);
            nearest = is_nearer.select(f32x8::splat(simd, index as i32 as f32), nearest);
        }
        let normals = normals.to_lanes();
        for (lane, &corners) in (0..WIDTH).zip(triangles) {
            let (depth, doubled_area) = (depths[lane], lengths[lane] * 1e-6);
            if depth < 1.5 * tolerance {
                self.faces[nearest[lane] as u8 as usize].1 -= doubled_area;
            } else if depth < f32::MAX {
                self.inner.push(Inner { corners, normal: normals.get(lane), doubled_area, depth });
            }
        }
    }

    /// The two sides of a plane, unless one would be too thin to matter.
    pub(super) fn split(&mut self, whole: &Surface, plane: Plane, tolerance: f32) -> Option<[Surface; 2]> {
        self.heights.clear();
        self.heights.extend(whole.points.iter().map(|&point| plane.height(point)));
        let is_thick = |side: f32| self.heights.iter().any(|height| height * side > 3.0 * tolerance);
        if !(is_thick(1.0) && is_thick(-1.0)) {
            return None;
        }
        let front = self.behind(whole, plane, tolerance / 4.0);
        self.heights.iter_mut().for_each(|height| *height = -*height);
        Some([front, self.behind(whole, Plane { normal: -plane.normal, offset: -plane.offset }, tolerance / 4.0)])
    }

    /// The part whose heights are not above 0. A triangle that is within `flat` of the cut lies in it.
    fn behind(&mut self, whole: &Surface, cut: Plane, flat: f32) -> Surface {
        let (mut points, mut triangles) =
            (Vec::with_capacity(whole.points.len() + 32), Vec::with_capacity(whole.triangles.len()));
        self.renumbered.clear();
        self.renumbered.resize(whole.points.len(), NONE);
        for &corners @ [a, b, c] in &whole.triangles {
            let height = |corner: u32| self.heights[corner as usize];
            let lies_in = (height(a).abs() < flat) & (height(b).abs() < flat) & (height(c).abs() < flat);
            // One that lies in the plane bounds the side that it faces away from.
            let is_kept = (height(a) <= -flat) | (height(b) <= -flat) | (height(c) <= -flat)
                || lies_in && area_vector(whole.at(corners)).dot(cut.normal) > 0.0;
            if !is_kept {
                continue;
            }
            let (mut polygon, mut count) = ([0; 4], 0);
            for (from, to) in [(a, b), (b, c), (c, a)] {
                let (start, number) = (whole.points[from as usize], &mut self.renumbered[from as usize]);
                if lies_in || height(from) <= 0.0 {
                    if *number == NONE {
                        *number = points.len() as u32;
                        points.push(start);
                    }
                    (polygon[count], count) = (*number, count + 1);
                }
                if !lies_in && (height(from) <= 0.0) != (height(to) <= 0.0) {
                    (polygon[count], count) = (points.len() as u32, count + 1);
                    points.push(
                        start + (whole.points[to as usize] - start) * (height(from) / (height(from) - height(to))),
                    );
                }
            }
            triangles.extend((2..count).map(|last| [polygon[0], polygon[last - 1], polygon[last]]));
        }
        Surface { points, triangles, cuts: whole.cuts.iter().copied().chain([cut]).collect() }
    }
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
