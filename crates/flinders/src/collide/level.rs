use flinders_math::Vector;

use super::path::{Clearance, Path, SLACK};
use super::{Bounds, Broad, Collider, Mask, Touch};
use crate::Simd;
use crate::space::{EXTENT, METRE};

/// What falls this far past every collider has left the level, unless it is new: it may have been thrown there.
const LOST_DEPTH: i64 = 20 * METRE;
const LOST_SECONDS: u32 = 2;

/// A triangle of a collider, or the whole of a floor or a ball. Ties go to the least.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Feature {
    pub collider: u32,
    pub part: u32,
}

/// Where a segment first meets the level.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cast {
    pub point: Vector,
    /// The unit normal on the side where the segment began.
    pub normal: Vector,
    pub item: Feature,
}

/// The colliders, ready to be searched.
#[derive(Clone, Copy)]
pub(crate) struct Level<'a> {
    pub colliders: &'a [Collider],
    pub broad: &'a Broad,
    /// The most that any collider moves in this step.
    pub travel: i64,
}

impl Level<'_> {
    #[inline(always)]
    pub(crate) fn collider(&self, item: Feature) -> &Collider {
        &self.colliders[item.collider as usize]
    }

    /// Finds everything that a move touches, some of it perhaps more than once. Gives the room that
    /// all else leaves it.
    #[inline(always)]
    pub(crate) fn sweep(
        &self,
        simd: Simd,
        path: &Path,
        (reach, mask): (i64, Mask),
        mut found: impl FnMut(Feature, Touch),
    ) -> Clearance {
        let mut room = Clearance::all_round(i64::MAX);
        let searched = self.broad.near(self.colliders, &Bounds::between(path.from, path.to), reach + SLACK, |index| {
            let collider = &self.colliders[index as usize];
            if collider.is_in(mask) {
                let found = |part, touch| found(Feature { collider: index, part }, touch);
                room = room.min(collider.sweep(simd, path, reach, found));
            }
        });
        room.min(Clearance::all_round(searched - reach)).less(SLACK)
    }

    /// The first surface that a point passes through in this step.
    pub(crate) fn first_crossing(&self, simd: Simd, from: Vector, to: Vector, mask: Mask) -> Option<(Feature, Touch)> {
        let mut first: Option<(Feature, Touch)> = None;
        self.sweep(simd, &Path { goes_on: false, ..Path::straight(from, to) }, (4, mask), |item, touch| {
            if touch.crossing.is_some() && first.is_none_or(|(best, its)| (touch.crossing, item) < (its.crossing, best))
            {
                first = Some((item, touch));
            }
        });
        first
    }

    /// The most that any collider near a box moves in this step.
    pub(crate) fn travel_near(&self, bounds: &Bounds) -> i64 {
        let mut travel = 0;
        self.broad
            .near(self.colliders, bounds, 0, |index| travel = travel.max(self.colliders[index as usize].travel()));
        travel
    }

    /// The least and greatest y between which nothing [is lost](Self::has_lost).
    #[inline(always)]
    pub(crate) fn heights(&self) -> [i64; 2] {
        self.broad.bounds().map_or([i64::MIN, i64::MAX], |all| [all.min.y - LOST_DEPTH, all.max.y + LOST_DEPTH])
    }

    /// Whether something has fallen out of the level for good. The first three are along y.
    #[inline(always)]
    pub(crate) fn has_lost(&self, height: i32, gravity: i32, speed: i32, seconds: impl FnOnce() -> u32) -> bool {
        let [least, greatest] = self.heights();
        let is_past = if gravity < 0 { i64::from(height) < least } else { i64::from(height) > greatest };
        is_past && gravity != 0 && speed.signum() == gravity.signum() && seconds() >= LOST_SECONDS
    }

    /// The first thing that a segment meets. Outside the world there is nothing.
    pub(crate) fn cast(&self, from: Vector, to: Vector, mask: impl Into<Mask>) -> Option<Cast> {
        let mut search = FirstHit::new(from, to, mask.into())?;
        self.broad
            .near(self.colliders, &search.bounds(), 0, |index| search.try_on(index, &self.colliders[index as usize]));
        search.finish()
    }

    /// How many more of the level's solids one point is in than another. Behind a sheet counts as in one.
    pub(crate) fn winding(&self, from: Vector, to: Vector, mask: Mask) -> i32 {
        let (Some(search), mut winding) = (FirstHit::new(from, to, mask), 0) else { return 0 };
        self.broad.near(self.colliders, &search.bounds(), 0, |index| {
            let collider = &self.colliders[index as usize];
            winding += if collider.is_in(mask) && !collider.is_stand_in() { collider.winding(from, to) } else { 0 };
        });
        winding
    }
}

/// Whether a collider is between a blast and a point.
pub(crate) fn shelters(colliders: &[Collider], blast: Vector, point: Vector, mask: Mask) -> bool {
    /// A surface that is this near a blast is the one that it went off on, and shelters nothing.
    const TOUCHING: i64 = METRE / 250;
    let start = blast + (point - blast).try_normalize().unwrap_or_default().scale(TOUCHING);
    first_hit(colliders, start, point, mask).is_some()
}

/// [`Level::cast`] with no tree. The feature counts the colliders as they are given.
pub(crate) fn first_hit<'a>(
    colliders: impl IntoIterator<Item = &'a Collider>,
    from: Vector,
    to: Vector,
    mask: Mask,
) -> Option<Cast> {
    let mut search = FirstHit::new(from, to, mask)?;
    let bounds = search.bounds();
    let near = (0..).zip(colliders).filter(|(_, collider)| collider.bounds().gap(&bounds) <= 0);
    near.for_each(|(index, collider)| search.try_on(index, collider));
    search.finish()
}

struct FirstHit {
    from: Vector,
    to: Vector,
    mask: Mask,
    first: Option<(i64, Feature, Vector)>,
}

impl FirstHit {
    fn new(from: Vector, to: Vector, mask: Mask) -> Option<Self> {
        (from.max_abs().max(to.max_abs()) <= EXTENT + EXTENT / 8).then_some(Self { from, to, mask, first: None })
    }

    fn bounds(&self) -> Bounds {
        Bounds::between(self.from, self.to)
    }

    fn try_on(&mut self, index: u32, collider: &Collider) {
        if collider.is_in(self.mask)
            && let Some((time, part, normal)) = collider.cast(self.from, self.to)
        {
            let hit = (time, Feature { collider: index, part }, normal);
            self.first = Some(self.first.map_or(hit, |best| best.min(hit)));
        }
    }

    fn finish(self) -> Option<Cast> {
        let Self { from, to, first, .. } = self;
        first.map(|(time, item, normal)| Cast { point: from + (to - from).scale(time), normal, item })
    }
}
