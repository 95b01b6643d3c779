//! Where a body touches the level: its vertices on the faces, and its hull on the edges that stand out.
//!
//! An edge between triangles that are flat or hollow is never tested, so seams do not steer a body.

use alloc::vec::Vec;

use fearless_simd::{Level, Simd, dispatch};

use super::reduce::reduce;
use super::triangle::Vertices;
use super::{Point, Rod, Travel, Triangle};
use crate::shape::Hull;
use crate::vector::{greater, lesser};
use crate::wide::each_bit;
use crate::{Placed, Vec3};

/// A centre within this share of its body's size of a plane may be on the wrong side of it.
const LOW: f32 = 0.12;

/// All of the level that is near one body.
#[derive(Clone, Default)]
pub struct Surfaces {
    /// In an order that does not depend on how they were found.
    pub triangles: Vec<Triangle>,
    /// Likewise.
    pub rods: Vec<Rod>,
    /// The ridges near one hull, each once, with a triangle that has it.
    ridges: Vec<([Vec3; 2], u32)>,
    /// Whether the last body to [touch](Self::touch) them came near any.
    pub has_met_ridge: bool,
}

impl Surfaces {
    /// Makes room for some triangles.
    pub fn reserve(&mut self, triangles: usize) {
        self.triangles.reserve(triangles);
        self.rods.reserve(triangles / 16);
        self.ridges.reserve(triangles);
    }

    /// The box about a body's centre whose surfaces matter, but for its way. `bounds` hold it while it turns.
    #[inline(always)]
    pub fn extent(body: &Placed<'_>, [least, greatest]: [Vec3; 2], travel: &Travel) -> [Vec3; 2] {
        let (margin, low) = (body.skin + travel.margin + travel.way.length() / 2.0, LOW * body.size);
        [least.map(|along| lesser(along - margin, -low)), greatest.map(|along| greater(along + margin, low))]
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
        let under = heights.filter(|(triangle, height)| height.abs() < low && triangle.holds(point, 1e-4));
        let (triangle, height) = (sides == 3).then(|| under.min_by(|a, b| a.1.abs().total_cmp(&b.1.abs())))??;
        Some(if height < 0.0 { -triangle.normal } else { triangle.normal })
    }

    /// Adds the points where a body touches them. Gives a distance that each of its
    /// [centres](Placed::centres) can go without meeting any.
    pub fn touch(&mut self, level: Level, body: &Placed<'_>, travel: &Travel, points: &mut Vec<Point>) -> f32 {
        let (start, mut room) = (points.len(), f32::MAX);
        self.has_met_ridge = false;
        for hull in body.hulls() {
            room = room.min(dispatch!(level, simd => self.touch_faces(simd, (body, &hull), travel, points)));
            self.has_met_ridge |= !self.ridges.is_empty();
            for &(ends, index) in &self.ridges {
                let Triangle { way, source, .. } = self.triangles[index as usize];
                Rod { ends, radius: 0.0, way, source }.touch(
                    level,
                    (body, &hull),
                    travel,
                    Some(&self.triangles),
                    points,
                );
            }
            for rod in &self.rods {
                let clear = (rod.nearest_to(hull.centre()) - hull.centre()).length() - rod.radius;
                // As with a box, a body that starts inside may leave.
                if clear > 0.0 {
                    room = room.min(clear);
                    rod.touch(level, (body, &hull), travel, None, points);
                }
            }
        }
        reduce(points, start, body);
        room
    }

    /// Also lists the ridges that the hull may touch. Gives its centre's room.
    #[inline(always)]
    fn touch_faces<S: Simd>(
        &mut self,
        simd: S,
        (body, hull): (&Placed<'_>, &Hull<'_>),
        travel: &Travel,
        points: &mut Vec<Point>,
    ) -> f32 {
        let (centre, swing, mut room) = (hull.centre(), travel.turn.length() * body.radius, f32::MAX);
        let (ground, speed) = (self.ground_under(centre, LOW * body.size), travel.way.length());
        self.ridges.clear();
        for block in 0..hull.blocks.len() {
            let (offsets, real) = hull.turned_block(simd, block);
            let vertices = Vertices { body, travel, centre, offsets, real };
            for (index, triangle) in self.triangles.iter().enumerate() {
                let Some(side) = triangle.side_of(centre, ground, hull.radius()) else { continue };
                let (clear, way) = (side.height + side.normal.dot(centre), travel.way - triangle.way);
                let beyond = [triangle.beyond(0, centre), triangle.beyond(1, centre), triangle.beyond(2, centre)];
                let outside = greater(greater(beyond[0], beyond[1]), beyond[2]);
                room = lesser(room, greater(clear.abs(), outside - body.skin));
                // A hit at one end brings the other down faster.
                let closing = greater(-way.dot(side.normal), 0.0);
                let margin = body.skin + travel.margin + closing / 2.0;
                let reach = hull.radius() + swing + margin;
                if (clear > reach + closing) | (outside > reach + speed + triangle.way.taxicab())
                    || !side.touch(simd, &vertices, margin, &self.triangles, points)
                {
                    continue;
                }
                for edge in each_bit(side.ridges.into()) {
                    let [from, to] = [triangle.corners[edge], triangle.corners[(edge + 1) % 3]];
                    let is_known = || self.ridges.iter().any(|(ends, _)| *ends == [to, from] || *ends == [from, to]);
                    if triangle.is_straddled(simd, edge, hull, way, swing + body.skin + travel.margin) && !is_known() {
                        self.ridges.push(([from, to], index as u32));
                    }
                }
            }
        }
        room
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
        let triangle = |corners| {
            let mut triangle = Triangle::new(corners, Vec3::Y, depth);
            triangle.ridges = 0o33;
            triangle
        };
        surfaces.triangles.extend([[a, b, c], [c, d, a]].map(triangle));
    }

    fn touching(surfaces: &mut Surfaces, way: Vec3) -> Vec<Point> {
        let (shapes, mut points) = (cuboid([0.5, 0.1, 0.3]), Vec::new());
        let travel = Travel { way, heading: way, turn: Vec3::ZERO, margin: 0.01 };
        surfaces.touch(Level::baseline(), &placed(&shapes, &Mat3::IDENTITY), &travel, &mut points);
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
        surfaces.triangles.push(Triangle::new(corners, -Vec3::new(1.0, 0.0, 0.0), x));
        surfaces.touch(
            Level::baseline(),
            &placed(&shapes, &axes),
            &Travel { margin: 0.01, ..Travel::default() },
            &mut points,
        );
        assert!(!points.is_empty() && points.iter().all(|point| point.normal.y > 0.9), "{points:?}");
    }

    #[test]
    fn a_corner_that_slides_into_a_valley_meets_its_far_side() {
        // The far side is level, and begins a centimetre ahead of the slab's front corners, which slide 5 cm.
        let mut surfaces = Surfaces::default();
        tile(&mut surfaces, [0.51, 5.0], 0.104);
        surfaces.triangles[0].ridges &= !1;
        let points = touching(&mut surfaces, Vec3::new(0.05, -0.03, 0.0));
        assert!(points.len() == 2 && points.iter().all(|point| point.offset.x > 0.49), "{points:?}");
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
