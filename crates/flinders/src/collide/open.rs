//! Telling the open air from the inside of the level, about a model that may overlap it.
//!
//! A level is any triangles, which may be open, overlap or face the wrong way. So no point is inside by itself: it is
//! only more inside than some point of the model that is taken to be in the open.

use flinders_math::{ONE, Vector};

use super::{Cast, Level, Mask};
use crate::space::METRE;

/// A roof, a floor or the far side of a solid is looked for at these distances.
const REACHES: [i64; 4] = [METRE / 2, 2 * METRE, 8 * METRE, 32 * METRE];

/// A point in the open, and the level round it.
#[derive(Clone, Copy)]
pub(crate) struct Outlook<'a> {
    pub level: Level<'a>,
    pub mask: Mask,
    /// The sign of y against gravity.
    pub up: i64,
    pub eye: Vector,
}

/// Where a point is, from an [`Outlook`].
#[derive(Clone, Copy)]
pub(crate) enum Sight {
    Seen,
    /// It is in the open, behind something.
    Hidden,
    /// It is in a solid or under the ground. This is the first surface on the way to it.
    Buried(Cast),
}

impl Outlook<'_> {
    /// If the eye is itself buried, moves it to the highest of some points that are least so. With none less buried
    /// than it is, the solid is taken for a room.
    pub(crate) fn surface(&mut self, points: impl Iterator<Item = Vector>) {
        let Self { level, mask, up, eye } = *self;
        let leaves = |[x, y, z]: [i64; 3]| {
            REACHES.into_iter().any(|reach| level.winding(eye, eye + Vector::new(x, y, z) * reach, mask) < 0)
        };
        let is_walled = || [[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]].into_iter().all(leaves);
        // An awning is left on the way up too.
        if !leaves([0, up, 0]) || (self.has_floor(eye) && !is_walled()) {
            return;
        }
        let outside = points.filter(|&point| matches!(self.sight(point), Sight::Hidden));
        let ranked = outside.map(|point| ((level.winding(eye, point, mask), -point.y * up), point));
        self.eye =
            ranked.filter(|((winding, _), _)| *winding < 0).min_by_key(|(rank, _)| *rank).map_or(eye, |best| best.1);
    }

    pub(crate) fn sight(&self, point: Vector) -> Sight {
        let Some(first) = self.level.cast(self.eye, point, self.mask) else { return Sight::Seen };
        // Ground is ground whichever way it faces, unless there is a storey below.
        let is_under_ground = || first.normal.y * self.up > ONE / 4 && !self.has_floor(point);
        match self.level.winding(self.eye, point, self.mask) > 0 || is_under_ground() {
            true => Sight::Buried(first),
            false => Sight::Hidden,
        }
    }

    /// Whether the first thing under a point is the top of something.
    fn has_floor(&self, point: Vector) -> bool {
        let down = |length: i64| Vector::new(0, -self.up * length, 0);
        let floor = self.level.cast(point, point + down(REACHES[3]), self.mask);
        floor.is_some_and(|floor| self.level.winding(point, floor.point + down(METRE / 200), self.mask) > 0)
    }
}
