//! A quick first look at triangles, eight at once.
//!
//! It decides nothing: it only rules out triangles that
//! are farther away than its own error, which the integer tests would rule out too.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};
use flinders_math::Vector;

use super::facet::Facet;
use super::path::{Clearance, Path, SLACK};

/// Triangles in a group.
pub(super) const GROUP: usize = 8;
/// The most groups that are filtered in one go.
pub(super) const MOST_FILTERED: usize = u64::BITS as usize / GROUP;

/// A group's own planes and those through their edges: for each, its x, y, z and offset.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Prefilter([[[f32; GROUP]; 4]; 4]);

impl Prefilter {
    pub(super) fn new<'a>(facets: impl Iterator<Item = &'a Facet>) -> Self {
        // An empty lane is far from everything.
        let mut prefilter = [[0.0, 0.0, 0.0, 1e18].map(|value| [value; GROUP]); 4];
        for (lane, facet) in facets.enumerate() {
            for ([x, y, z, offsets], (normal, offset)) in prefilter.iter_mut().zip(facet.planes()) {
                (x[lane], y[lane], z[lane], offsets[lane]) =
                    (normal.x as f32, normal.y as f32, normal.z as f32, offset as f32);
            }
        }
        Self(prefilter)
    }
}

/// A move to filter triangles by, in world units and steps.
pub(super) struct Probe {
    to: [f32; 3],
    /// From its end to its start.
    back: [f32; 3],
    velocity: [f32; 3],
    pull: [f32; 3],
    reach: f32,
    /// At least the move's length.
    travel: f32,
    /// Gaps beyond this do not matter.
    range: f32,
    /// The most that a distance can be out by.
    error: f32,
}

type Lanes<S> = f32x8<S>;

#[inline(always)]
fn spread<S: Simd>(simd: S, [x, y, z]: [f32; 3]) -> [Lanes<S>; 3] {
    [Lanes::splat(simd, x), Lanes::splat(simd, y), Lanes::splat(simd, z)]
}

impl Prefilter {
    /// `offset` plus a vector's length along the normals of one plane of each triangle.
    #[inline(always)]
    fn along<S: Simd>(&self, simd: S, plane: usize, [x, y, z]: [Lanes<S>; 3], offset: Lanes<S>) -> Lanes<S> {
        let row = |index: usize| Lanes::from_slice(simd, &self.0[plane][index]);
        row(0).mul_add(x, row(1).mul_add(y, row(2).mul_add(z, offset)))
    }

    /// A bit for each triangle whose planes let it reach into a cube.
    #[inline(always)]
    pub(super) fn reaching<S: Simd>(&self, simd: S, centre: Vector, half_side: i64) -> u64 {
        let point = spread(simd, [centre.x as f32, centre.y as f32, centre.z as f32]);
        let (half_side, error) = (half_side as f32, (((centre.max_abs() + half_side) >> 19) + SLACK) as f32);
        let [x, y, z, _] = &self.0[0];
        let slant =
            Lanes::from_slice(simd, x).abs() + Lanes::from_slice(simd, y).abs() + Lanes::from_slice(simd, z).abs();
        let (height, outside) = self.measure(simd, point);
        (height.abs().simd_le(slant * half_side + error) & outside.simd_le(1.75 * half_side + error)).to_bitmask()
    }

    /// How far a point is in front of each triangle, and at least how far outside it.
    #[inline(always)]
    fn measure<S: Simd>(&self, simd: S, point: [Lanes<S>; 3]) -> (Lanes<S>, Lanes<S>) {
        let distance = |plane: usize| self.along(simd, plane, point, Lanes::from_slice(simd, &self.0[plane][3]));
        (distance(0), distance(1).max(distance(2)).max(distance(3)))
    }
}

impl Probe {
    #[inline(always)]
    pub(super) fn new(path: &Path, reach: i64, travel: i64, range: i64) -> Self {
        let floats = |Vector { x, y, z }, unit: f32| [x as f32 * unit, y as f32 * unit, z as f32 * unit];
        Self {
            to: floats(path.to, 1.0),
            back: floats(path.from - path.to, 1.0),
            velocity: floats(path.velocity, Path::FINE),
            pull: floats(path.pull, Path::FINE),
            reach: reach as f32,
            travel: travel as f32,
            range: range as f32,
            error: ((path.to.max_abs() + range) >> 19) as f32,
        }
    }

    /// Gives a bit for each triangle of the listed groups that the move may touch, and the room
    /// that the others leave.
    #[inline(always)]
    pub(super) fn prefilter(&self, simd: Level, prefilters: &[Prefilter], groups: &[u32]) -> (u64, Clearance) {
        dispatch!(simd, simd => {
            let (near, any_way) = self.near(simd, prefilters, groups);
            let mut room = Clearance::all_round(any_way as i64);
            if near == 0 && any_way < self.range - self.reach {
                (room.ahead, room.steps) = self.ahead(simd, prefilters, groups);
            }
            (near, room.less(self.error as i64))
        })
    }

    /// The bits, and the least gap of the triangles that have none.
    #[inline(always)]
    fn near<S: Simd>(&self, simd: S, prefilters: &[Prefilter], groups: &[u32]) -> (u64, f32) {
        let splat = |value: f32| Lanes::splat(simd, value);
        let (to, back) = (spread(simd, self.to), spread(simd, self.back));
        let (reach, farthest) = (splat(self.reach), splat(self.range));
        let (tolerance, crossing_limit) =
            (splat(self.error + SLACK as f32), splat(self.error + SLACK as f32 + self.travel));
        let (mut near, mut least) = (0, farthest);
        for &group in groups.iter().rev() {
            let prefilter = &prefilters[group as usize];
            let (end, outside) = prefilter.measure(simd, to);
            let lowest = end.abs().min(prefilter.along(simd, 0, back, end) * splat(1.0).copysign(end));
            let gap = (end.abs() - reach).max(outside);
            let is_near = gap.simd_lt(tolerance) | (lowest.simd_lt(tolerance) & outside.simd_lt(crossing_limit));
            near = near << GROUP | is_near.to_bitmask();
            least = least.min(is_near.select(farthest, gap));
        }
        (near, least.reduce_min())
    }

    /// A distance and a number of steps within which the arc touches none. Each triangle counts
    /// towards one or the other: its gap, or the time that the arc takes to reach its plane.
    #[inline(always)]
    fn ahead<S: Simd>(&self, simd: S, prefilters: &[Prefilter], groups: &[u32]) -> (i64, i64) {
        let splat = |value: f32| Lanes::splat(simd, value);
        let size = |[x, y, z]: [f32; 3]| x.abs() + y.abs() + z.abs();
        let usual_speed = splat(size(self.velocity) + 4.0 * size(self.pull));
        // Taking each approach as a little faster outweighs the rounding of its time.
        let haste = usual_speed.mul_add(1.0 / 1024.0, 1.0 / 16.0);
        let (to, velocity, pull) = (spread(simd, self.to), spread(simd, self.velocity), spread(simd, self.pull));
        let (zero, reach, margin) = (splat(0.0), splat(self.reach), splat(self.reach + self.error + SLACK as f32));
        let (farthest, longest) = (splat(self.range), splat(Clearance::MOST_STEPS as f32));
        let (mut distance, mut steps) = (farthest, longest);
        for &group in groups {
            let prefilter = &prefilters[group as usize];
            let (height, outside) = prefilter.measure(simd, to);
            let (side, gap) = (splat(1.0).copysign(height), (height.abs() - reach).max(outside));
            let rise = prefilter.along(simd, 0, velocity, zero) * side - haste;
            // A pull away from the plane is not counted on.
            let sag = (prefilter.along(simd, 0, pull, zero) * -side).max(zero);
            let twice_above = ((height.abs() - margin) * 2.0).max(zero);
            let time = twice_above / (rise.mul_add(rise, sag * twice_above).sqrt() - rise).max(1e-6);
            let time_is_longer = (time * usual_speed).simd_gt(gap);
            steps = steps.min(time_is_longer.select(time, longest));
            distance = distance.min(time_is_longer.select(farthest, gap));
        }
        (distance.reduce_min() as i64, steps.reduce_min() as i64)
    }
}
