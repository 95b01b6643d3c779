//! From the one nearest point of two shapes to the patch over which they touch.

use crate::Vec3;
use crate::shape::Polygon;

/// Two polygons of eight corners meet in at most this many.
const MOST_CLIPPED: usize = 16;

/// Corners, in order round a polygon or along a segment.
pub(super) struct Patch {
    corners: [Vec3; MOST_CLIPPED],
    count: usize,
}

impl Patch {
    #[inline(always)]
    pub(super) fn corners(&self) -> &[Vec3] {
        &self.corners[..self.count]
    }

    /// The part of a polygon or a segment, moved by `shift`, that is over a face as seen along `outwards`.
    #[inline(always)]
    pub(super) fn over(face: &Polygon, outwards: Vec3, corners: &[Vec3], shift: Vec3) -> Self {
        let mut patch = Self { corners: [Vec3::ZERO; MOST_CLIPPED], count: corners.len() };
        patch.corners.iter_mut().zip(corners).for_each(|(corner, &given)| *corner = given + shift);
        let (mut from, axis) = (face.corners[face.count - 1], outwards * face.winding);
        for &to in &face.corners[..face.count] {
            let side = (to - from).cross(axis);
            patch.keep_behind(side, side.dot(from));
            from = to;
        }
        patch
    }

    /// Sutherland and Hodgman's clip.
    #[inline(always)]
    fn keep_behind(&mut self, normal: Vec3, offset: f32) {
        let (mut heights, mut is_cut) = ([0.0; MOST_CLIPPED], false);
        for (height, corner) in heights.iter_mut().zip(self.corners()) {
            *height = corner.dot(normal) - offset;
            is_cut |= *height > 0.0;
        }
        if !is_cut {
            return;
        }
        let (corners, count) = (self.corners, core::mem::take(&mut self.count));
        let mut from = count - 1;
        for to in 0..count {
            // A segment's two ends are joined once.
            if (heights[from] > 0.0) != (heights[to] > 0.0) && (count > 2 || to == 1) {
                self.push(
                    corners[from] + (corners[to] - corners[from]) * (heights[from] / (heights[from] - heights[to])),
                );
            }
            if heights[to] <= 0.0 {
                self.push(corners[to]);
            }
            from = to;
        }
    }

    #[inline(always)]
    fn push(&mut self, corner: Vec3) {
        if let Some(place) = self.corners.get_mut(self.count) {
            (*place, self.count) = (corner, self.count + 1);
        }
    }
}

impl Polygon {
    /// How far a point must go against `outwards` to reach its plane.
    #[inline(always)]
    pub(super) fn height_along(&self, outwards: Vec3, point: Vec3) -> f32 {
        (point - self.corners[0]).dot(self.normal) / outwards.dot(self.normal)
    }
}
