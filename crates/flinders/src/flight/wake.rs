//! What a change in the level does to the flights that sleep near it.

use alloc::vec::Vec;

use super::lane::WIDTH;
use super::{Flights, Phase, Pool, Thresholds};
use crate::collide::Collider;
use crate::context::Context;
use crate::geometry::Bounds;

impl Flights {
    /// Wakes what a collider that moves or goes may touch. `due` is an empty buffer, and is left so.
    pub(crate) fn wake_touching(&mut self, context: &Context, collider: &Collider, due: &mut Vec<u32>) {
        self.bodies().wake_touching(collider);
        self.find_sleeping_points(context, collider.bounds(), due);
        due.drain(..).for_each(|index| self.wake(index, context.now()));
    }

    /// Wakes what reaches into a box. `due` is an empty buffer, and is left so.
    pub(crate) fn wake_within(&mut self, context: &Context, bounds: &Bounds, due: &mut Vec<u32>) {
        self.bodies().wake_within(&(*bounds).into());
        self.find_sleeping_points(context, bounds, due);
        due.drain(..).for_each(|index| self.wake(index, context.now()));
    }

    /// Clears the way for a collider that is new, or has a new shape. `old` is what it was.
    pub(crate) fn make_way_for(
        &mut self,
        context: &Context,
        (collider, old): (&Collider, Option<&Collider>),
        colliders: &[Collider],
        due: &mut Vec<u32>,
    ) {
        old.into_iter().for_each(|old| self.wake_touching(context, old, due));
        self.bodies().make_way_for(collider, old, colliders, context.settings.step_rate);
    }

    /// Wakes a flight, if it sleeps, and all that it holds up.
    pub(crate) fn wake(&mut self, index: u32, now: u32) {
        let record = *self.pool.record(index);
        if let Some(slot) = record.body() {
            self.bodies().unsettle(slot);
        } else if record.phase() == Phase::Asleep {
            let entry = self.pool.take(index);
            self.pool.put(index, Phase::Colliding, &entry, now);
        }
    }

    /// Adds the records of the sleeping points that reach into a box, in no order.
    pub(crate) fn find_sleeping_points(&mut self, context: &Context, bounds: &Bounds, found: &mut Vec<u32>) {
        let (Pool { lanes, records, sleeping_points, .. }, wanted) = (&mut self.pool, (*bounds).into());
        let (lane, thresholds) = (&lanes[Phase::Asleep as usize], Thresholds::new(context.settings.step_rate));
        sleeping_points.update(lane.len(), |place| {
            let (record, place) = (&records[lane.cold[place as usize].record as usize], place as usize);
            let centre = lane.blocks[place / WIDTH].get(place).position.into();
            // Its centre was rounded, and so was the collider's box.
            let reach = self.launches[record.launch].contact_params(record.part, &thresholds).hull.reach() + 8;
            Some(Bounds::between(centre, centre).grow(reach).into())
        });
        sleeping_points
            .tree()
            .meeting(crate::simd::BASELINE, &wanted, |place| found.push(lane.cold[place as usize].record));
    }
}
