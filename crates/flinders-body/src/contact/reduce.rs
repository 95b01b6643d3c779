//! Keeping the few points of a patch that hold a body up.

use alloc::vec::Vec;

use super::Point;
use crate::Placed;

/// Points whose normals have a greater cosine between them are of one patch.
const ALIKE: f32 = 0.95;
/// Besides the four that span what touches, this many of those that may touch next.
const SPARE: usize = 2;
/// A body on rubble or a fine mesh could have any number of patches.
const MOST_PATCHES: usize = 8;

/// Thins out the points from `start` on, deepest patch first.
#[inline(always)]
pub(super) fn reduce(points: &mut Vec<Point>, start: usize, body: &Placed<'_>) {
    if points.len() > start + 1 {
        let kept = reduce_patches(&mut points[start..], body.skin, body.size / 40.0);
        points.truncate(start + kept);
    }
}

/// Moves those to keep to the front, and counts them. Points less than `grain` apart count as one.
fn reduce_patches(points: &mut [Point], skin: f32, grain: f32) -> usize {
    let (mut kept, mut rest) = (0, 0);
    for _ in 0..MOST_PATCHES {
        if rest == points.len() {
            break;
        }
        bring_forward(&mut points[rest..], |point| -point.coming_gap, f32::MIN);
        let mut end = rest + 1;
        for index in rest + 1..points.len() {
            if points[index].normal.dot(points[rest].normal) > ALIKE {
                points.swap(index, end);
                end += 1;
            }
        }
        let count = reduce_patch(&mut points[rest..end], skin, grain);
        if kept != rest {
            points.copy_within(rest..rest + count, kept);
        }
        (kept, rest) = (kept + count, end);
    }
    kept
}

/// Swaps the point with the highest score into first place, if that is above `least`.
#[inline(always)]
fn bring_forward(points: &mut [Point], score: impl Fn(&Point) -> f32, least: f32) -> bool {
    let mut best = (least, usize::MAX);
    for (index, point) in points.iter().enumerate() {
        let score = score(point);
        best = core::hint::select_unpredictable(score > best.0, (score, index), best);
    }
    let is_found = best.1 < points.len();
    if is_found {
        points.swap(0, best.1);
    }
    is_found
}

/// The first point is the deepest.
fn reduce_patch(points: &mut [Point], skin: f32, grain: f32) -> usize {
    let (first, mut count) = (points[0], 1);
    // A raised corner is often farther out than those that bear the weight, and must not displace them.
    let bears = |point: &Point| point.coming_gap < first.coming_gap.max(first.coming_gap / 2.0) + skin / 2.0;
    let score = |point: &Point, score: f32| if bears(point) { score } else { 0.0 };
    if points.len() > 4
        && bring_forward(&mut points[1..], |point| score(point, (point.offset - first.offset).square()), grain * grain)
    {
        let side = (points[1].offset - first.offset).cross(first.normal);
        let least = grain * side.length();
        count = 2;
        for side in [side, -side] {
            let width = |point: &Point| score(point, (point.offset - first.offset).dot(side));
            count += usize::from(bring_forward(&mut points[count..], width, least));
        }
    }
    for _ in 0..if count == 1 { 3 } else { SPARE } {
        let (kept, rest) = points.split_at_mut(count);
        let is_new = |point: &Point| kept.iter().all(|kept| (kept.offset - point.offset).square() > grain * grain);
        if !bring_forward(rest, |point| if is_new(point) { -point.coming_gap } else { f32::MIN }, f32::MIN) {
            break;
        }
        count += 1;
    }
    count
}
