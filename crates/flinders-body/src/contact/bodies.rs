//! Where two bodies touch.

use alloc::vec::Vec;

use fearless_simd::{Level, dispatch, prelude::*};

use super::clip::Window;
use super::distance::{Approach, Pair};
use super::reduce::reduce;
use super::{Point, Travel};
use crate::shape::Hull;
use crate::wide::each_bit;
use crate::{Placed, Vec3};

/// A face that is more aslant than this cosine touches only at an edge or a corner.
pub(super) const SQUARE_ON: f32 = 0.8;

/// Adds the points where a body touches another, whose centre is at `origin`. `travel` is the first one's as the
/// other sees it, with both their turns in its margin.
pub fn touch_bodies(
    level: Level,
    body: &Placed<'_>,
    other: &Placed<'_>,
    origin: Vec3,
    travel: &Travel,
    points: &mut Vec<Point>,
) {
    let start = points.len();
    approach(level, body, other, origin, travel, Some(points));
    if body.centres().count() + other.centres().count() > 2 {
        untangle(points, start, origin, body.skin + other.skin);
    }
    reduce(points, start, if body.size < other.size { body } else { other });
}

/// Bodies of several hulls can be through each other, and pushed both ways for ever. Then only the points that part
/// their centres are kept.
fn untangle(points: &mut Vec<Point>, start: usize, origin: Vec3, skins: f32) {
    let deepest = points[start..].iter().copied().reduce(|best, next| if next.gap < best.gap { next } else { best });
    let Some(deepest) = deepest.filter(|point| point.gap < -1.5 * skins) else { return };
    let opposes = |point: &Point| point.normal.dot(deepest.normal) < -0.3 && point.gap + deepest.gap < -skins;
    if points[start..].iter().any(opposes) {
        let mut index = 0;
        points.retain(|point| {
            index += 1;
            index <= start || point.normal.dot(origin) < 0.0
        });
    }
}

/// Whether a body comes within its margin of another.
pub fn are_within(body: &Placed<'_>, other: &Placed<'_>, origin: Vec3, travel: &Travel) -> bool {
    approach(Level::baseline(), body, other, origin, travel, None)
}

/// How far a body must move along a unit vector for its skin to be clear of another's.
pub fn overlap_along(body: &Placed<'_>, other: &Placed<'_>, origin: Vec3, normal: Vec3) -> f32 {
    body.reach(-normal) + other.reach(normal) + origin.dot(normal) + body.skin + other.skin
}

/// Adds the points of each two hulls that meet. With nowhere to add them, gives whether any do.
fn approach(
    level: Level,
    body: &Placed<'_>,
    other: &Placed<'_>,
    origin: Vec3,
    travel: &Travel,
    mut points: Option<&mut Vec<Point>>,
) -> bool {
    let (skins, skin) = (body.skin + other.skin, body.skin.min(other.skin));
    let reach = skins + travel.margin + travel.way.length();
    dispatch!(level, simd => {
        for hull in body.hulls() {
            let (centre, reach) = (hull.centre() - origin, reach + hull.radius());
            for other in other.hulls() {
                let (between, reach) = (centre - other.centre(), reach + other.radius());
                let pair = Pair { hull: &hull, other: &other, origin, skins, skin };
                if between.square() < reach * reach
                    && let Some(approach) = pair.approach(simd, between, travel.way, travel.margin)
                {
                    let Some(points) = &mut points else { return true };
                    add_patch(simd, &pair, approach, travel, points);
                }
            }
        }
        false
    })
}

#[inline(always)]
fn add_patch<S: Simd>(
    simd: S,
    pair: &Pair<'_, Hull<'_>>,
    approach: Approach,
    travel: &Travel,
    points: &mut Vec<Point>,
) {
    let Approach { normal, gap: least_gap, on_other, shift } = approach;
    let (gone, closing) = (shift.dot(normal), -travel.way.dot(normal));
    let mut has_nearest = false;
    let mut add = |on_other: Vec3, gap: f32| {
        let (offset, gap) = (on_other + normal * (gap + pair.skins) - shift, gap - gone);
        points.push(Point { offset, normal, gap, coming_gap: gap - closing, source: 0 });
    };
    // One point is enough for bodies that are near, but not yet leaning on each other.
    let is_touching = least_gap - gone - closing < pair.skins;
    if is_touching
        && let Some(own) = pair.hull.face_toward(simd, -normal)
        && let Some(others) = pair.other.face_toward(simd, normal)
    {
        let (own_cosine, others_cosine) = (-own.normal.dot(normal), others.normal.dot(normal));
        let apart = pair.origin - shift;
        // The squarer face gives the heights, and the other is clipped to it.
        let is_own = own_cosine > others_cosine;
        let (face, outwards, clipped, moved) =
            if is_own { (&own, -normal, &others, apart) } else { (&others, normal, &own, -apart) };
        if own_cosine.max(others_cosine) > SQUARE_ON {
            let highest = travel.margin + gone + closing.max(0.0) + pair.skins;
            let (patch, mut wanted) = (Window::new(simd, face, outwards).patch(simd, clipped, moved), 0);
            for (index, corners) in patch.iter().enumerate() {
                wanted |= (corners.lanes & corners.heights.load(simd).simd_lt(highest).to_bitmask()) << (8 * index);
            }
            for (corners, lane) in each_bit(wanted).map(|bit| (&patch[bit / 8], bit % 8)) {
                let (corner, height) = (corners.points.get(lane), corners.heights.0[lane]);
                let gap = (height - pair.skins).max(least_gap);
                has_nearest |= gap < least_gap + pair.skins / 8.0;
                add(if is_own { corner + shift } else { corner + pair.origin - normal * height }, gap);
            }
        }
    }
    if !has_nearest {
        add(on_other, least_gap);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shape::tests::{cuboid, placed};
    use crate::{Mat3, Quat};

    fn touching(rotation: &Mat3, origin: Vec3, way: Vec3) -> (Vec<Point>, f32) {
        let (shapes, mut points) = (cuboid([0.5; 3]), Vec::new());
        let (upper, lower) = (placed(&shapes, rotation), placed(&shapes, &Mat3::IDENTITY));
        touch_bodies(
            Level::baseline(),
            &upper,
            &lower,
            origin,
            &Travel { way, margin: 0.01, ..Travel::default() },
            &mut points,
        );
        (points, upper.skin + lower.skin)
    }

    #[test]
    fn stacked_cubes_touch_at_the_corners_of_what_they_share_at_any_depth() {
        for height in [1.005, 1.0, 0.99, 0.8] {
            let (points, skins) = touching(&Mat3::IDENTITY, Vec3::new(0.3, -height, 0.2), Vec3::ZERO);
            assert_eq!(points.len(), 4, "{height}: {points:?}");
            for Point { offset, normal, gap, .. } in points {
                assert!((normal - Vec3::Y).length() < 1e-3 && (gap + skins - (height - 1.0)).abs() < 1e-4);
                assert!(((offset.x - 0.15).abs() - 0.35).abs() < 1e-3 && ((offset.z - 0.1).abs() - 0.4).abs() < 1e-3);
            }
        }
    }

    #[test]
    fn a_cube_on_its_edge_touches_along_it() {
        let eighth = Quat { vector: Vec3::ZERO, scalar: 1.0 }.turned(Vec3::new(0.0, 0.0, core::f32::consts::FRAC_PI_4));
        let (points, _) = touching(&eighth.to_matrix(), Vec3::new(0.0, -1.21, 0.0), Vec3::ZERO);
        assert_eq!(points.len(), 2);
        assert!(points.iter().all(|point| point.offset.x.abs() < 1e-3 && (point.offset.z.abs() - 0.5).abs() < 1e-3));
    }

    #[test]
    fn a_fast_cube_hits_what_is_in_its_way_and_not_what_it_passes() {
        let way = Vec3::new(10.0, 0.0, 0.0);
        assert!(touching(&Mat3::IDENTITY, Vec3::new(4.0, -1.1, 0.0), way).0.is_empty());
        let (points, skins) = touching(&Mat3::IDENTITY, Vec3::new(4.0, -0.5, 0.0), way);
        assert!(points.len() == 4 && points.iter().all(|point| (point.gap + skins - 3.0).abs() < 1e-3), "{points:?}");
    }
}
