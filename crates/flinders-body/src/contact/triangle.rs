//! Where a hull's vertices touch one triangle of the level.

use alloc::vec::Vec;

use fearless_simd::{f32x8, prelude::*};

use super::{Point, Travel};
use crate::shape::{Block, Hull, ROWS};
use crate::vector::{greater, lesser};
use crate::wide::{WIDTH, each_bit};
use crate::{Placed, Vec3};

/// A vertex is under a face that it has sunk into by less than this share of its body's size. A deeper one may
/// be round a corner, so the line to it from the centre must pass through the face.
const SHALLOW: f32 = 0.03;

/// The sides from which a triangle is solid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sides {
    /// A body is kept on the side where its centre is.
    Both,
    /// A body behind it may leave.
    Front,
    /// A body behind it is pushed out.
    HalfSpace,
}

/// A triangle of the level, measured from a body's centre.
#[derive(Clone, Copy, Debug)]
pub struct Triangle {
    pub(super) corners: [Vec3; 3],
    /// Of unit length.
    pub(super) normal: Vec3,
    /// How far the body's centre is in front of it.
    pub(super) height: f32,
    /// The planes that face out through its edges.
    rim: [(Vec3, f32); 3],
    /// How far it moves in this step, where the body is.
    pub way: Vec3,
    /// A bit for each edge that stands out as seen from the front, and then three for the back.
    pub ridges: u8,
    /// From where it is solid.
    pub sides: Sides,
    /// Comes back in points.
    pub source: u32,
}

/// Some vertices of a hull, in the world's directions.
pub(super) struct Vertices<'a> {
    pub body: &'a Placed<'a>,
    pub travel: &'a Travel,
    /// Of their hull.
    pub centre: Vec3,
    pub offsets: Block,
    /// A bit for each that is no repeat.
    pub real: u64,
}

/// A triangle from the side that a hull is on.
pub(super) struct Side<'a> {
    triangle: &'a Triangle,
    pub normal: Vec3,
    pub height: f32,
    pub ridges: u8,
    /// A bit for each edge that is the bottom of a valley.
    valleys: u8,
}

impl<'a> Side<'a> {
    #[inline(always)]
    fn new(triangle: &'a Triangle, is_front: bool) -> Self {
        let Triangle { normal, height, ridges, .. } = *triangle;
        let (front, back) = (ridges & 7, ridges >> 3);
        match is_front {
            true => Self { triangle, normal, height, ridges: front, valleys: back & !front },
            false => Self { triangle, normal: -normal, height: -height, ridges: back, valleys: front & !back },
        }
    }
}

impl Triangle {
    /// One that keeps still, is solid from both sides and has no ridges. Its corners are anticlockwise from the front.
    #[inline(always)]
    pub fn new(corners: [Vec3; 3], normal: Vec3, height: f32) -> Self {
        let plane = |from: usize, to: usize| {
            let outwards = (corners[to] - corners[from]).cross(normal);
            let outwards = outwards * (1.0 / libm::sqrtf(outwards.square() + 1e-30));
            (outwards, outwards.dot(corners[from]))
        };
        let rim = [plane(0, 1), plane(1, 2), plane(2, 0)];
        Self { corners, normal, height, rim, way: Vec3::ZERO, ridges: 0, sides: Sides::Both, source: 0 }
    }

    /// At least how far the body's centre is outside its edges.
    #[inline(always)]
    pub fn outside(&self) -> f32 {
        -lesser(lesser(self.rim[0].1, self.rim[1].1), self.rim[2].1)
    }

    /// How far a point is outside an edge.
    #[inline(always)]
    pub(super) fn beyond(&self, edge: usize, point: Vec3) -> f32 {
        self.rim[edge].0.dot(point) - self.rim[edge].1
    }

    /// Whether a point is over it or under it.
    #[inline(always)]
    pub(super) fn holds(&self, point: Vec3, tolerance: f32) -> bool {
        (self.beyond(0, point) <= tolerance)
            & (self.beyond(1, point) <= tolerance)
            & (self.beyond(2, point) <= tolerance)
    }

    /// Whether a hull comes within a margin of an edge's plane as it moves.
    #[inline(always)]
    pub(super) fn is_straddled<S: Simd>(&self, simd: S, edge: usize, hull: &Hull<'_>, way: Vec3, margin: f32) -> bool {
        let (outwards, offset) = self.rim[edge];
        let moved = outwards.dot(way);
        hull.spans(simd, outwards, offset + margin - moved.min(0.0), offset - margin - moved.max(0.0))
    }

    #[inline(always)]
    pub(super) fn height_of(&self, point: Vec3) -> f32 {
        self.height + self.normal.dot(point)
    }

    /// Whether the line between two points passes through it.
    #[inline(always)]
    fn parts(&self, [from, to]: [Vec3; 2], tolerance: f32) -> bool {
        let [start, end] = [self.height_of(from), self.height_of(to)];
        (start < 0.0) != (end < 0.0) && self.holds(from + (to - from) * (start / (start - end)), tolerance)
    }

    /// `ground` is what `Surfaces::ground_under` gave, for a hull of this centre and radius.
    #[inline(always)]
    pub(super) fn side_of(&self, point: Vec3, ground: Option<Vec3>, radius: f32) -> Option<Side<'_>> {
        let height = self.height_of(point);
        let is_front = height >= 0.0 || self.sides == Sides::HalfSpace;
        // Whether this goes on from the ground under the point, and has only curved away behind it.
        let curves_away = |up: Vec3| {
            (if is_front { -self.normal } else { self.normal }).dot(up) > 0.7
                && height.abs() < radius * self.normal.cross(up).length()
        };
        match self.sides {
            Sides::Both => Some(Side::new(self, is_front != ground.is_some_and(curves_away))),
            Sides::Front | Sides::HalfSpace => is_front.then(|| Side::new(self, true)),
        }
    }
}

impl Side<'_> {
    /// Adds the points of those vertices that are within a margin of the face, or will be. Gives whether any is that
    /// near its plane.
    #[inline(always)]
    pub(super) fn touch<S: Simd>(
        &self,
        simd: S,
        vertices: &Vertices<'_>,
        margin: f32,
        all: &[Triangle],
        points: &mut Vec<Point>,
    ) -> bool {
        let (&Self { triangle, normal, .. }, &Vertices { body, travel, centre, .. }) = (self, vertices);
        let (closing, tolerance) = ((triangle.way - travel.way).dot(normal), body.skin / 4.0);
        let (heights, rises) = (
            vertices.offsets.dots(simd, normal.splat(simd)),
            vertices.offsets.dots(simd, normal.cross(travel.turn).splat(simd)),
        );
        let mut near = 0;
        for row in 0..ROWS {
            let heights = heights[row] + self.height;
            near |= (heights.simd_lt(margin) | (heights + rises[row]).simd_lt(margin + closing)).to_bitmask()
                << (row * WIDTH);
        }
        if near == 0 {
            return false;
        }
        let (heading, above) = (travel.heading - triangle.way, self.height + normal.dot(centre));
        // With its centre under the face too, no vertex is round a corner.
        let [sunk_below, deep_below] = if above < 0.0 { [f32::MIN; 2] } else { [0.0, -SHALLOW * body.size] };
        let (mut rim, mut over, mut deep) = (triangle.rim, 0, 0);
        // One that slides down the other side of a valley may get here within the step.
        for edge in each_bit(self.valleys.into()) {
            rim[edge].1 += greater(-heading.dot(rim[edge].0), 0.0) + travel.turn.length() * body.radius;
        }
        for row in 0..ROWS {
            let offsets = vertices.offsets.row(simd, row);
            let swings = travel.turn.splat(simd).cross(offsets);
            let (heights, rises) = (heights[row] + self.height, rises[row]);
            // One that is still far off is judged by where it will land.
            let gaps = heights - body.skin;
            let times = gaps / (-rises - heading.dot(normal)).max(gaps).max(1e-9);
            let times = gaps.simd_gt(travel.margin).select(times, f32x8::splat(simd, 0.0));
            let places = offsets + (swings + heading.splat(simd)) * times;
            let beyond = |(outwards, offset): (Vec3, f32)| places.dot(outwards.splat(simd)) - offset;
            let is_over = beyond(rim[0]).max(beyond(rim[1])).max(beyond(rim[2])).simd_le(tolerance);
            over |= is_over.to_bitmask() << (row * WIDTH);
            deep |= heights.simd_le(deep_below).to_bitmask() << (row * WIDTH);
        }
        for index in each_bit((over & near | deep) & vertices.real) {
            let offset = vertices.offsets.get(index);
            let height = offset.dot(normal) + self.height;
            let is_over = if height >= sunk_below {
                true
            } else if deep >> index & 1 == 0 {
                // One that hangs over the nose of a stair is behind the riser, as seen from a centre above the tread.
                all.iter().any(|any| any.parts([centre, offset], tolerance))
            } else {
                let is_past = |edge: usize| self.ridges >> edge & 1 != 0 && triangle.beyond(edge, offset) > tolerance;
                triangle.holds(centre + (offset - centre) * (above / (above - height)), tolerance)
                    && !(0..3).any(is_past)
            };
            if is_over {
                // A turn that would lift it may well be undone by the other contacts.
                let gap = height - body.skin;
                let coming_gap = gap - closing + travel.turn.cross(offset).dot(normal).min(0.0);
                points.push(Point { offset, normal, gap, coming_gap, source: triangle.source });
            }
        }
        true
    }
}
