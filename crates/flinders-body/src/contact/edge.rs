//! Where a hull touches an edge of the level, a capsule or a ball.

use alloc::vec::Vec;

use fearless_simd::{Level, Simd, dispatch};

use super::bodies::SQUARE_ON;
use super::clip::Window;
use super::distance::{Approach, Pair};
use super::{Point, Travel, Triangle};
use crate::shape::Hull;
use crate::{Placed, Vec3};

/// The sine of the angle by which a normal may lean over a face beside its edge.
const LEAN: f32 = 0.03;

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

impl Rod {
    /// The nearest point of its axis.
    #[inline(always)]
    pub fn nearest_to(&self, point: Vec3) -> Vec3 {
        let along = self.ends[1] - self.ends[0];
        self.ends[0] + along * ((point - self.ends[0]).dot(along) / along.square().max(1e-20)).clamp(0.0, 1.0)
    }

    /// The part of its axis that is within a distance of a point. A far end would spoil the precision.
    #[inline(always)]
    fn near(&self, point: Vec3, reach: f32) -> Option<[Vec3; 2]> {
        let nearest = self.nearest_to(point);
        let is_near = (nearest - point).square() < reach * reach;
        is_near.then(|| {
            [nearest + (self.ends[0] - nearest).at_most(reach), nearest + (self.ends[1] - nearest).at_most(reach)]
        })
    }

    /// `around` is the triangles that an edge may be among.
    pub(super) fn touch(
        &self,
        level: Level,
        part: (&Placed<'_>, &Hull<'_>),
        travel: &Travel,
        around: Option<&[Triangle]>,
        points: &mut Vec<Point>,
    ) {
        dispatch!(level, simd => self.add_points(simd, part, travel, around, points));
    }

    #[inline(always)]
    fn add_points<S: Simd>(
        &self,
        simd: S,
        (body, hull): (&Placed<'_>, &Hull<'_>),
        travel: &Travel,
        around: Option<&[Triangle]>,
        points: &mut Vec<Point>,
    ) {
        let (way, centre, skins) = (travel.way - self.way, hull.centre(), body.skin + self.radius);
        let slack = travel.margin + travel.turn.length() * body.radius;
        let Some(ends) = self.near(centre + way * 0.5, hull.radius() + skins + slack + way.length() / 2.0) else {
            return;
        };
        let pair = Pair { hull, other: &ends, origin: Vec3::ZERO, skins, skin: body.skin };
        let Some(approach) = pair.approach(simd, centre - self.nearest_to(centre), way, slack) else { return };
        let Approach { normal: nearest_way, gap, on_other, shift } = approach;
        let allowed = |around| allowed_normal(around, on_other, nearest_way, centre + shift, body.skin / 4.0);
        let count = points.len();
        if let Some(normal) = around.map_or(Some(nearest_way), allowed) {
            self.add_along(simd, (body, hull), travel, (ends, approach), normal, points);
        }
        // An edge that is inside the hull is no seam. At a fold in a sheet's rim, every way out leans over some face.
        if gap < -skins && points.len() == count {
            let (offset, gap) = (on_other + nearest_way * (gap + skins) - shift, gap - shift.dot(nearest_way));
            let coming_gap = gap + (way + travel.turn.cross(offset)).dot(nearest_way);
            points.push(Point { offset, normal: nearest_way, gap, coming_gap, source: self.source });
        }
    }

    /// Adds the points of an approach to the part of its axis between some ends, with a normal that they can have.
    #[inline(always)]
    fn add_along<S: Simd>(
        &self,
        simd: S,
        (body, hull): (&Placed<'_>, &Hull<'_>),
        travel: &Travel,
        (ends, approach): ([Vec3; 2], Approach),
        normal: Vec3,
        points: &mut Vec<Point>,
    ) {
        let Approach { normal: nearest_way, gap: least_gap, on_other, shift } = approach;
        let (way, skins) = (travel.way - self.way, body.skin + self.radius);
        let gone = shift.dot(normal);
        let mut add = |on_other: Vec3, gap: f32| {
            let (offset, gap) = (on_other + normal * (gap + skins) - shift, gap - gone);
            let coming_gap = gap + (way + travel.turn.cross(offset)).dot(normal);
            let is_wanted = gap.min(coming_gap) < travel.margin + (gap - coming_gap).max(0.0) / 2.0;
            points.extend(is_wanted.then_some(Point { offset, normal, gap, coming_gap, source: self.source }));
        };
        let is_nearest_way = normal == nearest_way;
        let mut needs_nearest = is_nearest_way;
        if let Some(face) = hull.face_toward(simd, -nearest_way).filter(|face| -face.normal.dot(normal) > SQUARE_ON) {
            let (from, to) = ((ends[0] - shift).splat(simd), (ends[1] - shift).splat(simd));
            let (clipped, _) = Window::new(simd, &face, -normal).clip(simd, from, to);
            for end in clipped.iter().filter(|end| end.lanes != 0) {
                let (corner, gap) = (end.points.get(0), (end.heights.0[0] - skins).max(least_gap));
                needs_nearest &= gap > least_gap + body.skin / 8.0;
                add(corner + shift, gap);
            }
        }
        if needs_nearest {
            add(on_other, least_gap);
        }
    }
}

/// The normal that a point on an edge can have. If the one that was found leans over a face that goes on from
/// there, the point is on a seam or the face is in the way, and it can have only a face's own normal.
fn allowed_normal(around: &[Triangle], point: Vec3, normal: Vec3, centre: Vec3, tolerance: f32) -> Option<Vec3> {
    let at_point = || {
        let in_plane =
            around.iter().filter(|triangle| (triangle.height + triangle.normal.dot(point)).abs() < tolerance);
        in_plane.filter(|triangle| triangle.holds(point, tolerance))
    };
    let leans = |normal: Vec3| {
        at_point().any(|triangle| {
            let towards = |corner: &Vec3| normal.dot(*corner - point) > LEAN * (*corner - point).length() + tolerance;
            let level = normal - triangle.normal * normal.dot(triangle.normal);
            let sine = level.length();
            triangle.corners.iter().any(towards)
                || (sine > LEAN && triangle.holds(point + level * (16.0 * tolerance / sine), -tolerance))
        })
    };
    if !leans(normal) {
        return Some(normal);
    }
    let facing = |triangle: &Triangle| {
        if triangle.height + triangle.normal.dot(centre) < 0.0 { -triangle.normal } else { triangle.normal }
    };
    let faces = at_point().map(facing).filter(|&face| !leans(face));
    faces.reduce(|best, next| if next.dot(normal) > best.dot(normal) { next } else { best })
}
