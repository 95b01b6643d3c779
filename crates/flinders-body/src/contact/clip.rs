//! From the one nearest point of two shapes to the patch over which they touch.

use fearless_simd::{f32x8, prelude::*};

use crate::Vec3;
use crate::shape::Polygon;
use crate::wide::{Lanes, Wide};

/// A polygon that is more aslant than this cosine has no corner of another over it.
const EDGE_ON: f32 = 0.05;

/// Some corners of a patch.
pub(super) struct Corners {
    pub points: Vec3<Lanes>,
    /// How far each must go against `outwards` to reach the face.
    pub heights: Lanes,
    /// A bit for each lane that has one.
    pub lanes: u64,
}

/// A face, as it is seen along a direction that is nearly its normal.
pub(super) struct Window<'a> {
    face: &'a Polygon,
    outwards: Vec3,
    /// The planes that face out through its edges.
    sides: Vec3<Lanes>,
    offsets: Lanes,
    /// An offset from the face, along this, is a height.
    rise: Vec3,
}

/// Each corner's next.
#[inline(always)]
fn following<S: Simd>(Vec3 { x, y, z }: Wide<S>) -> Wide<S> {
    Vec3::new(x.rotate_elements_left::<1>(), y.rotate_elements_left::<1>(), z.rotate_elements_left::<1>())
}

impl<'a> Window<'a> {
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, face: &'a Polygon, outwards: Vec3) -> Self {
        let corners = face.corners.load(simd);
        let sides = (following(corners) - corners).cross((outwards * face.winding).splat(simd));
        let (offsets, rise) = (Lanes(sides.dot(corners).to_array()), face.normal * (1.0 / outwards.dot(face.normal)));
        Self { face, outwards, sides: sides.to_lanes(), offsets, rise }
    }

    #[inline(always)]
    fn beyond<S: Simd>(&self, simd: S, side: usize, points: Wide<S>) -> f32x8<S> {
        points.dot(self.sides.get(side).splat(simd)) - self.offsets.0[side]
    }

    #[inline(always)]
    fn heights<S: Simd>(&self, simd: S, points: Wide<S>) -> f32x8<S> {
        (points - self.face.corners.get(0).splat(simd)).dot(self.rise.splat(simd))
    }

    /// Where each of some segments starts to be over the face, and where it stops; and a bit for each that stops
    /// before its end. It is Cyrus and Beck's clip.
    #[inline(always)]
    pub(super) fn clip<S: Simd>(&self, simd: S, from: Wide<S>, to: Wide<S>) -> ([Corners; 2], u64) {
        let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        let (mut enters, mut leaves) = (zero, one);
        for side in 0..self.face.count {
            let (start, end) = (self.beyond(simd, side, from), self.beyond(simd, side, to));
            let (starts_out, ends_out) = (start.simd_gt(zero), end.simd_gt(zero));
            let share = start.abs() / (start - end).abs().max(1e-20);
            enters = starts_out.select(ends_out.select(one + one, share).max(enters), enters);
            leaves = ends_out.select(share.min(leaves), leaves);
        }
        let lanes = enters.simd_le(leaves).to_bitmask();
        let (first, last) = (from + (to - from) * enters, from + (to - from) * leaves);
        let ends = [
            Corners { points: first.to_lanes(), heights: Lanes(self.heights(simd, first).to_array()), lanes },
            Corners { points: last.to_lanes(), heights: Lanes(self.heights(simd, last).to_array()), lanes },
        ];
        (ends, leaves.simd_lt(one).to_bitmask())
    }

    /// The corners of the part of a polygon, moved by `shift`, that is over the face.
    #[inline(always)]
    pub(super) fn patch<S: Simd>(&self, simd: S, other: &Polygon, shift: Vec3) -> [Corners; 3] {
        let from = other.corners.load(simd) + shift.splat(simd);
        let ([mut starts, mut stops], is_cut) = self.clip(simd, from, following(from));
        starts.lanes &= (1 << other.count) - 1;
        stops.lanes = starts.lanes & is_cut;

        let mut under = Corners { points: self.face.corners, heights: Lanes::default(), lanes: 0 };
        if -other.normal.dot(self.outwards) > EDGE_ON {
            let (other, corners) = (Window::new(simd, other, -self.outwards), self.face.corners.load(simd));
            let moved = corners - shift.splat(simd);
            under.lanes = (1 << self.face.count) - 1;
            for side in 0..other.face.count {
                under.lanes &= other.beyond(simd, side, moved).simd_le(0.0).to_bitmask();
            }
            let heights = other.heights(simd, moved);
            under.points.store(corners + self.outwards.splat(simd) * heights);
            under.heights.store(heights);
        }
        [starts, stops, under]
    }
}
