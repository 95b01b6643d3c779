//! Where a body touches the level: its vertices on the faces, and its hull on the edges that stand out.
//!
//! An edge between triangles that are flat or hollow is never tested, so seams do not steer a body.

use alloc::vec::Vec;

use super::reduce::reduce;
use super::{Point, Travel};
use crate::shape::Hull;
use crate::{Placed, Vec3};

/// A vertex is under a face that it has sunk into by less than this share of its body's size. A deeper one may
/// be round a corner, so the line to it from the centre must pass through the face.
const SHALLOW: f32 = 0.03;
/// A centre within this share of its body's size of a plane may be on the wrong side of it.
const LOW: f32 = 0.12;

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
    /// Anticlockwise from the front.
    pub corners: [Vec3; 3],
    /// Of unit length.
    pub normal: Vec3,
    /// How far the body's centre is in front of it.
    pub height: f32,
    /// How far it moves in this step, where the body is.
    pub way: Vec3,
    /// A bit for each edge that stands out as seen from the front, and then three for the back.
    pub ridges: u8,
    /// From where it is solid.
    pub sides: Sides,
    /// Comes back in points.
    pub source: u32,
}

/// A capsule or a ball, measured from a body's centre.
#[derive(Clone, Copy, Debug)]
pub struct Rod {
    /// Of its axis.
    pub ends: [Vec3; 2],
    /// About its axis.
    pub radius: f32,
    /// How far it moves in this step, where the body is.
    pub way: Vec3,
    /// Comes back in points.
    pub source: u32,
}

/// All of the level that is near one body.
#[derive(Clone, Default)]
pub struct Surfaces {
    /// In an order that does not depend on how they were found.
    pub triangles: Vec<Triangle>,
    /// Likewise.
    pub rods: Vec<Rod>,
    /// The ridges near one hull, each once, with a triangle that has it.
    ridges: Vec<([Vec3; 2], u32)>,
}

/// The planes that face out through a triangle's edges.
pub(super) struct Rim([(Vec3, f32); 3]);

impl Rim {
    #[inline(always)]
    pub(super) fn of(Triangle { corners, normal, .. }: &Triangle) -> Self {
        let plane = |from: usize, to: usize| {
            let outwards = (corners[to] - corners[from]).cross(*normal).try_normalize().unwrap_or(Vec3::ZERO);
            (outwards, outwards.dot(corners[from]))
        };
        Self([plane(0, 1), plane(1, 2), plane(2, 0)])
    }

    #[inline(always)]
    fn beyond(&self, edge: usize, point: Vec3) -> f32 {
        self.0[edge].0.dot(point) - self.0[edge].1
    }

    /// Whether a hull comes within a margin of an edge's plane as it moves.
    #[inline(always)]
    fn is_straddled(&self, edge: usize, hull: &Hull<'_>, way: Vec3, margin: f32) -> bool {
        let (outwards, offset) = self.0[edge];
        let ([least, greatest], moved) = (hull.extent(outwards), outwards.dot(way));
        (least + moved.min(0.0) - margin < offset) & (greatest + moved.max(0.0) + margin > offset)
    }

    #[inline(always)]
    pub(super) fn holds(&self, point: Vec3, tolerance: f32) -> bool {
        (self.beyond(0, point) <= tolerance)
            & (self.beyond(1, point) <= tolerance)
            & (self.beyond(2, point) <= tolerance)
    }
}

/// A triangle from the side that a hull is on.
struct Side<'a> {
    triangle: &'a Triangle,
    normal: Vec3,
    height: f32,
    ridges: u8,
}

impl<'a> Side<'a> {
    #[inline(always)]
    fn new(triangle: &'a Triangle, is_front: bool) -> Self {
        let Triangle { normal, height, ridges, .. } = *triangle;
        match is_front {
            true => Self { triangle, normal, height, ridges: ridges & 7 },
            false => Self { triangle, normal: -normal, height: -height, ridges: ridges >> 3 },
        }
    }
}

impl Triangle {
    #[inline(always)]
    fn height_of(&self, point: Vec3) -> f32 {
        self.height + self.normal.dot(point)
    }

    /// Whether the line between two points passes through it.
    #[inline(always)]
    fn parts(&self, [from, to]: [Vec3; 2], tolerance: f32) -> bool {
        let [start, end] = [self.height_of(from), self.height_of(to)];
        (start < 0.0) != (end < 0.0) && Rim::of(self).holds(from + (to - from) * (start / (start - end)), tolerance)
    }

    /// `ground` is what [`Surfaces::ground_under`] gave, for a hull of this centre and radius.
    #[inline(always)]
    fn side_of(&self, point: Vec3, ground: Option<Vec3>, radius: f32) -> Option<Side<'_>> {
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

impl Surfaces {
    /// Makes room for some triangles.
    pub fn reserve(&mut self, triangles: usize) {
        self.triangles.reserve(triangles);
        self.rods.reserve(triangles / 16);
        self.ridges.reserve(triangles);
    }

    /// Empties it for another body.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.triangles.clear();
        self.rods.clear();
    }

    /// Whether there is nothing near.
    #[inline(always)]
    pub fn is_empty(&self) -> bool {
        self.triangles.is_empty() && self.rods.is_empty()
    }

    /// If a point is just in front of some triangles and just behind others, the normal towards it from the nearest that
    /// it is over. A thin piece on a hill is behind the planes of the slopes round it.
    #[inline(always)]
    fn ground_under(&self, point: Vec3, low: f32) -> Option<Vec3> {
        let heights = self.triangles.iter().map(|triangle| (triangle, triangle.height_of(point)));
        let sides = heights
            .clone()
            .fold(0, |sides, (_, height)| sides | u8::from(height.abs() < low) << u8::from(height < 0.0));
        let under = heights.filter(|(triangle, height)| height.abs() < low && Rim::of(triangle).holds(point, 1e-4));
        let (triangle, height) = (sides == 3).then(|| under.min_by(|a, b| a.1.abs().total_cmp(&b.1.abs())))??;
        Some(if height < 0.0 { -triangle.normal } else { triangle.normal })
    }

    /// Adds the points where a body touches them. Gives a distance that each of its
    /// [centres](Placed::centres) can go without meeting any.
    pub fn touch(&mut self, body: &Placed<'_>, travel: &Travel, points: &mut Vec<Point>) -> f32 {
        let (start, mut room) = (points.len(), f32::MAX);
        let swing = travel.turn.length() * body.radius;
        for hull in body.hulls() {
            let (centre, radius) = (hull.centre(), hull.radius());
            let ground = self.ground_under(centre, LOW * body.size);
            self.ridges.clear();
            for (index, triangle) in self.triangles.iter().enumerate() {
                let Some(side) = triangle.side_of(centre, ground, radius) else { continue };
                let (clear, way) = (side.height + side.normal.dot(centre), travel.way - triangle.way);
                room = room.min(clear.abs());
                // A hit at one end brings the other down faster.
                let closing = -way.dot(side.normal);
                let margin = body.skin + travel.margin + closing.max(0.0) / 2.0;
                if clear - radius - swing - closing.max(0.0) > margin {
                    continue;
                }
                let turned = side.normal + side.normal.cross(travel.turn);
                let limits = [margin - side.height, margin - side.height + closing];
                let near = hull.vertices_below([side.normal, turned], limits);
                if near == 0 {
                    continue;
                }
                let rim = Rim::of(triangle);
                side.touch_vertices((&rim, &self.triangles), (body, &hull), near, travel, points);
                let reach = radius + swing + margin + way.length();
                for edge in
                    (0..3).filter(|&edge| side.ridges >> edge & 1 != 0 && rim.beyond(edge, centre).abs() < reach)
                {
                    let [from, to] = [triangle.corners[edge], triangle.corners[(edge + 1) % 3]];
                    let is_known = || self.ridges.iter().any(|(ends, _)| *ends == [to, from] || *ends == [from, to]);
                    if rim.is_straddled(edge, &hull, way, swing + body.skin + travel.margin) && !is_known() {
                        self.ridges.push(([from, to], index as u32));
                    }
                }
            }
            for &(ends, index) in &self.ridges {
                let Triangle { way, source, .. } = self.triangles[index as usize];
                Rod { ends, radius: 0.0, way, source }.touch((body, &hull), travel, Some(&self.triangles), points);
            }
            for rod in &self.rods {
                let clear = (rod.nearest_to(centre) - centre).length() - rod.radius;
                // As with a box, a body that starts inside may leave.
                if clear > 0.0 {
                    room = room.min(clear);
                    rod.touch((body, &hull), travel, None, points);
                }
            }
        }
        reduce(points, start, body);
        room
    }
}

impl Side<'_> {
    #[inline(always)]
    fn touch_vertices(
        &self,
        (rim, all): (&Rim, &[Triangle]),
        (body, hull): (&Placed<'_>, &Hull<'_>),
        mut near: u64,
        travel: &Travel,
        points: &mut Vec<Point>,
    ) {
        let (&Self { triangle, normal, .. }, tolerance) = (self, body.skin / 4.0);
        while near != 0 {
            let offset = hull.vertex(near.trailing_zeros() as usize);
            near &= near - 1;
            let (height, swing) = (self.height + normal.dot(offset), travel.turn.cross(offset) - triangle.way);
            let (gap, heading) = (height - body.skin, travel.heading + swing);
            let is_over = if gap > travel.margin {
                rim.holds(offset + heading * (gap / (-heading.dot(normal)).max(gap)), tolerance)
            } else if height >= 0.0 || self.height + normal.dot(hull.centre()) < 0.0 {
                rim.holds(offset, tolerance)
            } else if height > -SHALLOW * body.size {
                // One that hangs over the nose of a stair is behind the riser, as seen from a centre above the tread.
                rim.holds(offset, tolerance) && all.iter().any(|any| any.parts([hull.centre(), offset], tolerance))
            } else {
                let centre = hull.centre();
                let above = self.height + normal.dot(centre);
                let is_past = |edge: usize| self.ridges >> edge & 1 != 0 && rim.beyond(edge, offset) > tolerance;
                rim.holds(centre + (offset - centre) * (above / (above - height)), tolerance) && !(0..3).any(is_past)
            };
            if is_over {
                // A turn that would lift it may well be undone by the other contacts.
                let coming_gap =
                    gap + (travel.way - triangle.way).dot(normal) + travel.turn.cross(offset).dot(normal).min(0.0);
                points.push(Point { offset, normal, gap, coming_gap, source: triangle.source });
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Mat3;
    use crate::shape::tests::{cuboid, placed};

    /// A square of floor, `depth` below the centre, every outer edge of which stands out.
    fn tile(surfaces: &mut Surfaces, [left, right]: [f32; 2], depth: f32) {
        let at = |x: f32, z: f32| Vec3::new(x, -depth, z);
        let [a, b, c, d] = [at(left, -5.0), at(left, 5.0), at(right, 5.0), at(right, -5.0)];
        let (normal, way, sides) = (Vec3::Y, Vec3::ZERO, Sides::Both);
        let triangle = |corners| Triangle { corners, normal, height: depth, way, ridges: 0o33, sides, source: 0 };
        surfaces.triangles.extend([[a, b, c], [c, d, a]].map(triangle));
    }

    fn touching(surfaces: &mut Surfaces, way: Vec3) -> Vec<Point> {
        let (shapes, mut points) = (cuboid([0.5, 0.1, 0.3]), Vec::new());
        let travel = Travel { way, heading: way, turn: Vec3::ZERO, margin: 0.01 };
        surfaces.touch(&placed(&shapes, &Mat3::IDENTITY), &travel, &mut points);
        points
    }

    #[test]
    fn a_slab_over_a_ledge_is_held_by_two_corners_and_the_edge() {
        let mut surfaces = Surfaces::default();
        tile(&mut surfaces, [-5.0, 0.2], 0.102);
        let mut places: Vec<_> =
            touching(&mut surfaces, Vec3::ZERO).iter().map(|point| point.offset.to_units(10.0)).collect();
        places.sort_unstable();
        assert_eq!(places, [[-5, -1, -3], [-5, -1, 3], [2, -1, -3], [2, -1, 3]]);
    }

    #[test]
    fn a_corner_that_hangs_over_a_stair_is_not_pulled_back_through_the_riser() {
        // The slab leans on the nose of a stair that goes down to the left. Its low corners are 4 mm past the riser.
        let (shapes, mut points, mut surfaces) = (cuboid([0.5, 0.1, 0.3]), Vec::new(), Surfaces::default());
        let axes = Mat3([Vec3::new(0.96, 0.28, 0.0), Vec3::new(-0.28, 0.96, 0.0), Vec3::new(0.0, 0.0, 1.0)]);
        let corner = axes.apply(Vec3::new(-0.5, -0.1, 0.0));
        let (x, y) = (corner.x + 0.004, corner.y + 0.000_5);
        tile(&mut surfaces, [x, 5.0], -y);
        let corners = [Vec3::new(x, y, -5.0), Vec3::new(x, y - 1.0, 0.0), Vec3::new(x, y, 5.0)];
        let riser =
            Triangle { corners, normal: -Vec3::new(1.0, 0.0, 0.0), height: x, ridges: 0, ..surfaces.triangles[0] };
        surfaces.triangles.push(riser);
        surfaces.touch(&placed(&shapes, &axes), &Travel { margin: 0.01, ..Travel::default() }, &mut points);
        assert!(!points.is_empty() && points.iter().all(|point| point.normal.y > 0.9), "{points:?}");
    }

    #[test]
    fn a_seam_between_tiles_does_not_trip_a_sliding_slab() {
        for seam in [0.5005, 0.501, 0.505, 0.52, 0.3] {
            let mut surfaces = Surfaces::default();
            tile(&mut surfaces, [-5.0, seam], 0.101);
            tile(&mut surfaces, [seam, 5.0], 0.101);
            let points = touching(&mut surfaces, Vec3::new(0.05, -0.003, 0.0));
            assert!(points.len() >= 4 && points.iter().all(|point| point.normal.y > 0.999), "{seam}: {points:?}");
        }
    }
}
