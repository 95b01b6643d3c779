//! Finding room for a body that is in the level: a piece of a model that overlapped it, or one that is wedged.

use alloc::vec::Vec;

use flinders_body::{Placed, Point, Travel, Vec3};
use flinders_math::Vector;

use super::escape::{FARTHEST, LEVEL_WAYS};
use super::level::{CLEAR, point_at, way_clear_of};
use super::step::{BodyBuffers, Step};
use super::{BodyParams, UNIT};
use crate::collide::{LEVEL, Mask, Nearby, NearbyLevel, Outlook, Search, Sight};
use crate::simd::BASELINE;

/// A body that is this share of its size in the level is moved. The solver sees to less.
pub(super) const DEEP: f32 = 0.08;
/// The open air is looked for at so many of a model's pieces.
const SAMPLES: usize = 64;
/// Room is looked for at distances that grow by this factor, from a share of the body's size.
const GROWTH: f32 = 1.35;
const NEAREST: f32 = 0.2;
/// Room behind something is taken only if there is none in sight within this many times the distance.
const DETOUR: f32 = 4.0;

/// A body, and the level in which it needs room.
struct Berth<'a> {
    outlook: Outlook<'a>,
    placed: Placed<'a>,
    near: &'a mut NearbyLevel,
    points: &'a mut Vec<Point>,
}

/// Up, all round, and up at a slant.
fn ways(up: f32) -> impl Iterator<Item = Vec3> {
    let round = |rise: f32, run: f32| LEVEL_WAYS.map(move |[x, z]| Vec3::new(x * run, rise * up, z * run));
    [Vec3::Y * up].into_iter().chain(round(0.0, 1.0)).chain(round(0.6, 0.8))
}

impl Berth<'_> {
    /// Where each of its hulls would be. They are taken a little low, so that one which lies on the ground is lifted.
    fn sights(&self, at: Vector) -> impl Iterator<Item = (Vector, Sight)> {
        let low = Vector::new(0, -CLEAR * self.outlook.up, 0);
        let centres = self.placed.centres().map(move |centre| point_at(at.narrow(), centre));
        centres.map(move |centre| (centre, self.outlook.sight(centre + low)))
    }

    /// Whether any hull would be hidden. `None` if one would be buried, or a surface would pass between two.
    fn is_hidden(&self, at: Vector) -> Option<bool> {
        let (mut last, Outlook { level, mask, .. }) = (None, self.outlook);
        self.sights(at).try_fold(false, |is_hidden, (centre, sight)| {
            let is_hidden = is_hidden || matches!(sight, Sight::Hidden);
            let is_parted =
                last.replace(centre).is_some_and(|last| is_hidden && level.cast(last, centre, mask).is_some());
            (!is_parted && !matches!(sight, Sight::Buried(_))).then_some(is_hidden)
        })
    }

    /// The place at or near a point where it fits, and whether that is hidden.
    fn fit(&mut self, start: Vector) -> Option<(Vector, bool)> {
        let (placed, level, travel) = (self.placed, self.outlook.level, Travel::default());
        let (mut at, mut is_hidden) = (start, self.is_hidden(start)?);
        for _ in 0..3 {
            let search = Search::new(at, &placed, placed.bounds(BASELINE), &travel, self.outlook.mask);
            self.near.gather(&level, &Search { is_at_end: true, ..search }, &mut Nearby::default());
            self.points.clear();
            self.near.surfaces.touch(BASELINE, &placed, &travel, self.points);
            self.points.retain(|point| !level.collider(self.near.feature(point)).is_stand_in());
            let allowed = if at == start { DEEP } else { DEEP / 4.0 } * placed.size + placed.skin;
            if self.points.iter().all(|point| point.gap > -allowed) {
                return Some((at, is_hidden));
            }
            at = point_at(at.narrow(), way_clear_of(self.points, placed.skin).at_most(placed.radius));
            is_hidden = self.is_hidden(at)?;
        }
        None
    }

    /// The nearest place where it fits, by choice in sight.
    fn room_near(&mut self, start: Vector) -> Option<Vector> {
        if let Some((at, _)) = self.fit(start) {
            return Some(at);
        }
        // Most often it need only come straight out of the surface that it is behind.
        let lifted = (0..self.placed.centres().count()).fold(start, |at, hull| match self.sights(at).nth(hull) {
            Some((centre, Sight::Buried(face))) => {
                at + face.normal.scale((face.point - centre).along(face.normal).max(0) + 2 * CLEAR)
            }
            _ => at,
        });
        if let Some((at, false)) = self.fit(lifted) {
            return Some(at);
        }
        let Vector { x, y, z } = self.outlook.eye - start;
        let to_eye = Vec3::new(x as f32, y as f32, z as f32) * UNIT;
        let (mut distance, mut farthest, mut hidden) =
            (NEAREST * self.placed.size, to_eye.length() + FARTHEST.max(2.0 * self.placed.size), None);
        while distance < farthest {
            for way in
                [to_eye.at_most(distance)].into_iter().chain(ways(self.outlook.up as f32).map(|way| way * distance))
            {
                match self.fit(point_at(start.narrow(), way)) {
                    Some((at, false)) => return Some(at),
                    Some((at, true)) if hidden.is_none() => {
                        (hidden, farthest) = (Some(at), farthest.min(DETOUR * distance))
                    }
                    _ => {}
                }
            }
            distance *= GROWTH;
        }
        hidden
    }
}

impl Step<'_> {
    /// Puts a new piece in the open, on the side where its model was. Till now it could not be seen, so it does not slide.
    #[inline(never)]
    pub(super) fn unbury(&mut self, index: usize) {
        let body = &mut self.set.bodies.slots[self.set.bodies.awake[index].slot as usize];
        let (piece, up) = (BodyParams::of(self.set.launches, body), body.up());
        // A structure's own faces are no ground, and its middle may be storeys away.
        if piece.broken.home.is_some() {
            let (mask, rise) = (Mask { kinds: piece.mask().kinds & LEVEL, ..piece.mask() }, piece.unturned().radius);
            if let Some(room) = self.room_by_itself(index, mask, rise) {
                self.set.bodies.slots[self.set.bodies.awake[index].slot as usize].position = room.narrow();
            }
            return;
        }
        let BodyBuffers { near, points, eye, .. } = &mut *self.buffers;
        let middle = piece.broken.middle + Vector::new(0, CLEAR * up as i64, 0);
        let mut outlook = Outlook { level: self.around.level, mask: piece.mask(), up: up as i64, eye: middle };
        match *eye {
            Some((launch, known)) if launch == (body.launch, outlook.up) => outlook.eye = known,
            _ => {
                let count = piece.broken.fracture.pieces().len();
                outlook.surface(
                    (0..count as u32).step_by(count.div_ceil(SAMPLES)).map(|part| piece.broken.centre_of(part)),
                );
                *eye = Some(((body.launch, outlook.up), outlook.eye));
            }
        }
        let room = Berth { outlook, placed: piece.placed(body), near, points }.room_near(body.position.into());
        body.position = room.map_or(body.position, Vector::narrow);
    }

    /// Starts a body on its way out of a place that is too tight for it.
    #[inline(never)]
    pub(super) fn unwedge(&mut self, index: usize) {
        let slot = self.set.bodies.awake[index].slot;
        let body = self.set.bodies.slots[slot as usize];
        if let Some(room) = self.room_by_itself(index, BodyParams::of(self.set.launches, &body).mask(), 0.0) {
            let way = body.offset_to(room.narrow());
            self.buffers.escapes.extend((way != Vec3::ZERO).then_some((body.serial, slot, way)));
        }
    }

    /// Room for a body, as seen from some height above its centre.
    fn room_by_itself(&mut self, index: usize, mask: Mask, rise: f32) -> Option<Vector> {
        let body = &self.set.bodies.slots[self.set.bodies.awake[index].slot as usize];
        let (placed, up) = (BodyParams::of(self.set.launches, body).placed(body), body.up());
        let eye = point_at(body.position, Vec3::Y * (up * rise));
        let mut outlook = Outlook { level: self.around.level, mask, up: up as i64, eye };
        outlook.surface(ways(up).map(|way| point_at(body.position, way * (3.0 * placed.radius))));
        let BodyBuffers { near, points, .. } = &mut *self.buffers;
        Berth { outlook, placed, near, points }.room_near(body.position.into())
    }
}
