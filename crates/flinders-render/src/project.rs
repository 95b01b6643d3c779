//! Transforming, culling and clipping triangles, for the picture and the shadow map alike.

use glam::{DVec4, Mat4, Vec3, Vec3A, Vec4, Vec4Swizzles};

use crate::camera::NEAR;
use crate::colour::rounded;
use crate::prepared::Meshlet;
use crate::raster::Triangle;

/// How far beyond the grid a corner may be before its triangle is clipped.
const GUARD: f32 = 1024.0;

/// The side of a triangle that is not drawn.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Cull {
    Neither,
    Clockwise,
    Anticlockwise,
}

/// A grid of samples that triangles are projected on to.
#[derive(Clone, Copy)]
pub(crate) struct Grid {
    pub width: f32,
    pub height: f32,
    /// Rows of samples in a row of pixels.
    pub rows_per_pixel: f32,
    /// Whether corners jump to whole pixels.
    pub snap: bool,
}

/// A vertex before and after the divide. `placed.w` is 0 if it needs clipping.
#[derive(Clone, Copy)]
pub(crate) struct Projected {
    whole: Vec4,
    placed: Vec4,
}

impl Grid {
    /// Whether any of a box may be on the grid.
    #[inline]
    pub(crate) fn may_show(&self, matrix: &Mat4, centre: Vec3A, extent: Vec3A) -> bool {
        let inside = |point: Vec4| {
            point.xyxy() * Vec4::new(1.0, 1.0, -1.0, -1.0) + Vec4::new(0.0, 0.0, self.width, self.height) * point.w
        };
        let reach = inside(matrix.x_axis).abs() * extent.x
            + inside(matrix.y_axis).abs() * extent.y
            + inside(matrix.z_axis).abs() * extent.z;
        (inside(*matrix * centre.extend(1.0)) + reach).cmpge(Vec4::ZERO).all()
    }

    /// Gives each triangle of a meshlet that may cover a sample, with its index in the meshlet.
    #[inline]
    pub(crate) fn project_meshlet(
        &self,
        meshlet: &Meshlet,
        matrix: &Mat4,
        cull: Cull,
        scratch: &mut Vec<Projected>,
        mut emit: impl FnMut(usize, Triangle),
    ) {
        if !self.may_show(matrix, meshlet.centre, meshlet.extent) {
            return;
        }
        scratch.clear();
        scratch.extend(meshlet.positions.iter().map(|position| self.project(*matrix * position.extend(1.0))));
        for (index, &[a, b, c]) in meshlet.corners.iter().enumerate() {
            let corners = [&scratch[usize::from(a)], &scratch[usize::from(b)], &scratch[usize::from(c)]];
            self.assemble(corners, cull, |triangle| emit(index, triangle));
        }
    }

    /// Gives the parts of a triangle that may cover a sample.
    pub(crate) fn project_triangle(&self, corners: [Vec4; 3], emit: impl FnMut(Triangle)) {
        self.assemble(corners.map(|corner| self.project(corner)).each_ref(), Cull::Neither, emit);
    }

    /// Gives the parts of a convex quad that may cover a sample.
    pub(crate) fn project_quad(&self, corners: [Vec4; 4], mut emit: impl FnMut(Triangle)) {
        let [a, b, c, d] = corners.map(|corner| self.project(corner));
        self.assemble([&a, &b, &c], Cull::Neither, &mut emit);
        self.assemble([&a, &c, &d], Cull::Neither, &mut emit);
    }

    #[inline(always)]
    fn project(&self, whole: Vec4) -> Projected {
        let placed = self.divide(whole);
        let low = Vec4::new(-GUARD, -GUARD, f32::MIN, 0.0);
        let high = Vec4::new(self.width + GUARD, (self.height + GUARD) * self.rows_per_pixel, f32::MAX, 2.0);
        let safe = whole.w >= NEAR && (placed.cmpge(low) & placed.cmple(high)).all();
        Projected { whole, placed: if safe { placed } else { Vec4::ZERO } }
    }

    #[inline(always)]
    fn divide(&self, whole: Vec4) -> Vec4 {
        let exact = whole / whole.wwww();
        let placed = if self.snap { rounded(exact).with_z(exact.z) } else { exact };
        placed * Vec4::new(1.0, self.rows_per_pixel, 1.0, 1.0)
    }

    #[inline(always)]
    fn assemble(&self, [a, b, c]: [&Projected; 3], cull: Cull, mut emit: impl FnMut(Triangle)) {
        if a.placed.w * b.placed.w * c.placed.w == 0.0 {
            self.clip([a.whole, b.whole, c.whole], cull, &mut emit);
        } else if self.is_seen([a.placed, b.placed, c.placed], cull) {
            emit(Triangle::new([a.placed.truncate(), b.placed.truncate(), c.placed.truncate()]));
        }
    }

    #[inline(always)]
    fn is_seen(&self, [a, b, c]: [Vec4; 3], cull: Cull) -> bool {
        // Samples may be anywhere across a pixel when there are several.
        let slack = Vec4::new(if self.rows_per_pixel > 1.0 { 0.5 } else { 0.0 }, 0.0, 0.0, 0.0);
        let first = rounded(a.min(b).min(c) - slack).max(Vec4::ZERO);
        let limit = Vec4::new(self.width, self.height * self.rows_per_pixel, 0.0, 0.0);
        let end = rounded(a.max(b).max(c) + slack).min(limit);
        let turn = (b - a) * (c - a).yxzw();
        let facing = match cull {
            Cull::Neither => turn.x != turn.y,
            Cull::Clockwise => turn.x < turn.y,
            Cull::Anticlockwise => turn.x > turn.y,
        };
        facing & (first.cmplt(end).bitmask() & 3 == 3)
    }

    #[inline(never)]
    fn clip(&self, corners: [Vec4; 3], cull: Cull, emit: &mut dyn FnMut(Triangle)) {
        if !corners.iter().all(|corner| corner.is_finite()) {
            return;
        }
        let [guard, width, height] = [GUARD, self.width, self.height].map(f64::from);
        let planes = [
            (DVec4::W, f64::from(NEAR)),
            (DVec4::new(1.0, 0.0, 0.0, guard), 0.0),
            (DVec4::new(0.0, 1.0, 0.0, guard), 0.0),
            (DVec4::new(-1.0, 0.0, 0.0, width + guard), 0.0),
            (DVec4::new(0.0, -1.0, 0.0, height + guard), 0.0),
        ];
        let mut polygon = Polygon::default();
        corners.iter().for_each(|corner| polygon.push(corner.as_dvec4()));
        for (plane, offset) in planes {
            polygon = polygon.keep(|corner| corner.dot(plane) - offset);
        }
        let placed = |index: usize| self.divide(polygon.corners[index].as_vec4());
        for last in 2..polygon.count {
            let corners = [placed(0), placed(last - 1), placed(last)];
            if self.is_seen(corners, cull) {
                emit(Triangle::new(corners.map(|corner| Vec3::new(corner.x, corner.y, corner.z))));
            }
        }
    }
}

#[derive(Default)]
struct Polygon {
    corners: [DVec4; 9],
    count: usize,
}

impl Polygon {
    fn push(&mut self, corner: DVec4) {
        if let Some(slot) = self.corners.get_mut(self.count) {
            *slot = corner;
            self.count += 1;
        }
    }

    /// The part where `height` is not negative.
    fn keep(&self, height: impl Fn(DVec4) -> f64) -> Self {
        let mut kept = Self::default();
        for index in 0..self.count {
            let (from, to) = (self.corners[index], self.corners[(index + 1) % self.count]);
            let (from_is_in, to_is_in) = (height(from) >= 0.0, height(to) >= 0.0);
            if from_is_in {
                kept.push(from);
            }
            if from_is_in != to_is_in {
                // Always from the inside out, so that a neighbour cuts the edge at the same point.
                let (inner, outer) = if from_is_in { (from, to) } else { (to, from) };
                kept.push(inner + (outer - inner) * (height(inner) / (height(inner) - height(outer))));
            }
        }
        kept
    }
}
