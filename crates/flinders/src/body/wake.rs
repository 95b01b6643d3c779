//! Waking the sleepers that have lost what held them up.

use alloc::vec::Vec;

use flinders_body::{Aabb, Point, Travel, Vec3, touch_bodies};

use super::active::MARGIN;
use super::params::box_about;
use super::{Bodies, Body, BodyParams, BodySet, UNIT};
use crate::collide::{Collider, NearbyLevel, Search};
use crate::flight::Launches;
use crate::simd::BASELINE;

/// A sleeper leans on a body unless the normal towards it points this far down, and lies on it if it points this
/// far up.
const LEANS: f32 = -0.5;
const LIES_ON: f32 = 0.15;

/// How far waking goes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Spread {
    /// Those that lean on the body. They wake others only if they move.
    Neighbours,
    /// Also all that lie on those, and so on up. Otherwise two sleepers could hold each other in the air.
    Upwards,
}

/// Storage that is no part of the state, and is not copied.
#[derive(Default)]
pub(super) struct WakeBuffers {
    /// Those that something has reached, and then those near each of them.
    pub reached: Vec<u32>,
    found: Vec<u32>,
    queue: Vec<u32>,
    pub points: Vec<Point>,
    pub near: NearbyLevel,
}

impl WakeBuffers {
    pub(super) fn reserve(&mut self, bodies: usize) {
        [&mut self.reached, &mut self.found, &mut self.queue].into_iter().for_each(|list| list.reserve(bodies));
        self.points.reserve(256);
        self.near.reserve();
    }
}

impl Clone for WakeBuffers {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {}
}

impl Bodies {
    /// Visits, in no order, those whose boxes pass a test, and perhaps others.
    pub(crate) fn search(&self, launches: &Launches, passes: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(&Body)) {
        let is_near = |body: &&Body| {
            let placed = BodyParams::of(launches, body).unturned();
            passes(&box_about(body.position, [Vec3::ZERO; 2], placed.radius + placed.skin))
        };
        self.awake.iter().map(|awake| &self.slots[awake.slot as usize]).filter(is_near).for_each(&mut visit);
        if self.sleepers.is_current() {
            self.sleepers.tree().search(&passes, |slot| visit(&self.slots[slot as usize]));
        } else {
            self.sleepers().filter(is_near).for_each(visit);
        }
    }
}

impl BodySet<'_> {
    pub(super) fn update_sleepers(&mut self) {
        let Bodies { slots, sleepers, .. } = &mut *self.bodies;
        sleepers.update(slots.len(), |slot| {
            let body = Some(&slots[slot as usize]).filter(|body| body.is_asleep())?;
            let placed = BodyParams::of(self.launches, body).placed(body);
            Some(box_about(body.position, placed.bounds(BASELINE), placed.skin))
        });
    }

    /// Adds the slots of the bodies that may be in a box, in launch order.
    pub(crate) fn find(&mut self, bounds: &Aabb, with_awake: bool, found: &mut Vec<u32>) {
        self.update_sleepers();
        self.bodies.sleepers.tree().meeting(BASELINE, bounds, |slot| found.push(slot));
        for awake in self.bodies.awake.iter().filter(|_| with_awake) {
            let body = &self.bodies.slots[awake.slot as usize];
            let radius = BodyParams::of(self.launches, body).unturned().radius;
            found.extend(box_about(body.position, [Vec3::ZERO; 2], radius).meets(bounds).then_some(awake.slot));
        }
        found.sort_unstable_by_key(|&slot| self.bodies.slots[slot as usize].serial);
    }

    /// Wakes a body that is about to be moved or taken away, and all that it holds up.
    pub(crate) fn unsettle(&mut self, slot: u32) {
        self.wake(slot);
        self.wake_leaning_on(slot, Spread::Upwards);
    }

    /// Wakes those that may lean on a body which is awake, and is moving off.
    pub(super) fn wake_leaning_on(&mut self, slot: u32, spread: Spread) {
        if self.bodies.asleep_count() == 0 {
            self.bodies.awake_mut(slot).into_iter().for_each(|awake| awake.strayed = None);
            return;
        }
        let mut buffers = core::mem::take(&mut self.bodies.buffers);
        let WakeBuffers { found, queue, points, .. } = &mut buffers;
        queue.push(slot);
        while let Some(slot) = queue.pop() {
            let Some(awake) = self.bodies.awake_mut(slot) else { continue };
            let Some(strayed) = awake.strayed.take() else { continue };
            let restless = if spread == Spread::Neighbours { awake.restless } else { 0 };
            let (back, body) = (Vec3::from_units(awake.moved, -UNIT), self.bodies.slots[slot as usize]);
            let placed = BodyParams::of(self.launches, &body).placed(&body);
            // It is looked at where it was before its last step.
            let gone = (f32::from(strayed) * UNIT - back.length()).max(0.0);
            let travel = Travel { margin: MARGIN * placed.radius + gone.min(placed.radius), ..Travel::default() };
            let bounds = placed.bounds(BASELINE).map(|corner| corner + back);
            self.find(&box_about(body.position, bounds, placed.skin + travel.margin), false, found);
            for other in found.drain(..) {
                let sleeper = self.bodies.slots[other as usize];
                let origin = sleeper.offset_to(body.position) + back;
                points.clear();
                touch_bodies(
                    BASELINE,
                    &BodyParams::of(self.launches, &sleeper).placed(&sleeper),
                    &placed,
                    origin,
                    &travel,
                    points,
                );
                let rise = points.iter().map(|point| point.normal.y * sleeper.up()).reduce(f32::max);
                if rise.is_some_and(|rise| rise > LEANS || sleeper.is_pinned) {
                    self.rouse(other, restless);
                    queue.extend((spread == Spread::Upwards && rise > Some(LIES_ON)).then_some(other));
                }
            }
        }
        self.bodies.buffers = buffers;
    }

    /// Wakes the sleepers that a collider touches, or will as it moves, and all that they hold up.
    pub(crate) fn wake_touching(&mut self, collider: &Collider) {
        if self.bodies.asleep_count() == 0 {
            return;
        }
        let mut found = core::mem::take(&mut self.bodies.buffers.reached);
        self.find(&collider.bounds().grow(crate::space::METRE / 50).into(), false, &mut found);
        found.retain(|&slot| self.deepest_in(slot, collider).is_some());
        found.iter().for_each(|&slot| _ = self.wake(slot));
        self.unsettle_all(found);
    }

    /// Wakes the sleepers that reach into a box, and all that they hold up.
    pub(crate) fn wake_within(&mut self, bounds: &Aabb) {
        let mut found = core::mem::take(&mut self.bodies.buffers.reached);
        self.find(bounds, false, &mut found);
        found.iter().for_each(|&slot| _ = self.wake(slot));
        self.unsettle_all(found);
    }

    /// Wakes what lies on some bodies that are awake, and takes back the buffer that names them.
    pub(super) fn unsettle_all(&mut self, mut slots: Vec<u32>) {
        slots.drain(..).for_each(|slot| self.wake_leaning_on(slot, Spread::Upwards));
        self.bodies.buffers.reached = slots;
    }

    /// The deepest point at which a body that keeps still touches a collider.
    pub(super) fn deepest_in(&mut self, slot: u32, collider: &Collider) -> Option<Point> {
        let (body, WakeBuffers { points, near, .. }) = (&self.bodies.slots[slot as usize], &mut self.bodies.buffers);
        let piece = BodyParams::of(self.launches, body);
        let placed = piece.placed(body);
        let travel = Travel { margin: MARGIN * placed.radius, ..Travel::default() };
        near.gather_one(
            collider,
            &Search::new(body.position.into(), &placed, placed.bounds(BASELINE), &travel, piece.mask()),
        );
        points.clear();
        near.surfaces.touch(BASELINE, &placed, &travel, points);
        points.iter().copied().reduce(|best, next| if next.gap < best.gap { next } else { best })
    }
}
