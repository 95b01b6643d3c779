use alloc::vec::Vec;

use super::{ContactParams, Drag, Motion, Tumble};
use crate::collide::Feature;
use crate::error::{Error, ensure};
use crate::time::NEVER;

/// Flights in a block: a whole number of vectors at any width, and one bit each of a `u32`.
pub(super) const WIDTH: usize = 32;

pub(super) type Row = [i32; WIDTH];

/// The columns that every step reads, for [`WIDTH`] flights. Unused places hold zeroes.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(super) struct Block {
    pub position: [Row; 3],
    pub velocity: [Row; 3],
    pub carry: Row,
    pub gravity: Row,
}

impl Block {
    #[inline(always)]
    pub(super) fn get(&self, index: usize) -> Motion {
        let index = index % WIDTH;
        Motion {
            position: [self.position[0][index], self.position[1][index], self.position[2][index]],
            velocity: [self.velocity[0][index], self.velocity[1][index], self.velocity[2][index]],
            carry: self.carry[index],
            gravity: self.gravity[index],
        }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, index: usize, motion: &Motion) {
        let index = index % WIDTH;
        for axis in 0..3 {
            self.position[axis][index] = motion.position[axis];
            self.velocity[axis][index] = motion.velocity[axis];
        }
        (self.carry[index], self.gravity[index]) = (motion.carry, motion.gravity);
    }
}

/// All that changes about one flight.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FlightState {
    pub motion: Motion,
    pub tumble: Tumble,
    pub drag: Drag,
    /// The tick at which its delay or its life ends.
    pub alarm: u32,
    /// See [`Birth`](crate::time::Birth).
    pub head_start: u16,
}

flinders_math::digest!(FlightState { motion, tumble, drag, alarm, head_start });

/// What only contact and drawing read.
#[derive(Clone, Copy)]
pub(super) struct ColdData {
    pub record: u32,
    pub tumble: Tumble,
    pub head_start: u16,
}

/// What has been worked out about a flight that collides. Losing it changes no result.
#[derive(Clone, Copy, Default)]
pub(super) struct ContactCache {
    pub contact_params: ContactParams,
    /// Where it was before its latest contact, for drawing between steps.
    pub before_contact: Option<([i32; 3], Tumble)>,
    /// The one thing that it touched in the last step, and how far it can go before it may touch another.
    pub last_contact: (Feature, i32),
}

/// Flights that are stepped alike, in no order.
#[derive(Default)]
pub(super) struct Lane {
    pub blocks: Vec<Block>,
    pub drags: Vec<Row>,
    pub alarms: Vec<u32>,
    pub cold: Vec<ColdData>,
    pub dragged_count: u32,
    /// How many ticks can pass before any alarm needs a look.
    pub quiet_ticks: u32,
    /// How far each flight can go before it needs a look. Losing these changes no result.
    pub clearances: Vec<Row>,
    pub caches: Vec<ContactCache>,
}

impl Clone for Lane {
    fn clone(&self) -> Self {
        let mut copy = Self::default();
        copy.clone_from(self);
        copy
    }

    fn clone_from(&mut self, source: &Self) {
        let Self { blocks, drags, alarms, cold, dragged_count, quiet_ticks, clearances: _, caches: _ } = source;
        self.blocks.clone_from(blocks);
        self.drags.clone_from(drags);
        self.alarms.clone_from(alarms);
        self.cold.clone_from(cold);
        (self.dragged_count, self.quiet_ticks) = (*dragged_count, *quiet_ticks);
        self.clearances.clear();
        self.caches.clear();
    }
}

impl Lane {
    pub(super) fn len(&self) -> usize {
        self.cold.len()
    }

    pub(super) fn reserve(&mut self, flights: usize) {
        self.blocks.reserve(flights.div_ceil(WIDTH));
        self.drags.reserve(flights.div_ceil(WIDTH));
        self.alarms.reserve(flights);
        self.cold.reserve(flights);
    }

    pub(super) fn state_bytes(&self) -> usize {
        size_of_val(&*self.blocks) + size_of_val(&*self.drags) + size_of_val(&*self.alarms) + size_of_val(&*self.cold)
    }

    #[inline]
    pub(super) fn get(&self, index: usize) -> FlightState {
        FlightState {
            motion: self.blocks[index / WIDTH].get(index),
            tumble: self.cold[index].tumble,
            drag: Drag(self.drags[index / WIDTH][index % WIDTH]),
            head_start: self.cold[index].head_start,
            alarm: self.alarms[index],
        }
    }

    #[inline]
    fn set_columns(&mut self, index: usize, entry: &FlightState) {
        self.blocks[index / WIDTH].set(index, &entry.motion);
        self.drags[index / WIDTH][index % WIDTH] = entry.drag.0;
    }

    pub(super) fn push(&mut self, entry: &FlightState, record: u32, now: u32) -> usize {
        let index = self.len();
        if index.is_multiple_of(WIDTH) {
            self.blocks.push(Block::default());
            self.drags.push([0; WIDTH]);
        }
        self.set_columns(index, entry);
        self.alarms.push(entry.alarm);
        self.cold.push(ColdData { record, tumble: entry.tumble, head_start: entry.head_start });
        self.dragged_count += u32::from(entry.drag != Drag::NONE);
        if entry.alarm != NEVER {
            self.quiet_ticks = self.quiet_ticks.min(entry.alarm.wrapping_sub(now).saturating_sub(1));
        }
        index
    }

    /// Removes a flight by moving the last into its place. Gives the record of the one that moved.
    pub(super) fn swap_remove(&mut self, index: usize) -> Option<u32> {
        let last = self.len() - 1;
        self.dragged_count -= u32::from(self.get(index).drag != Drag::NONE);
        self.set_columns(index, &self.get(last));
        self.set_columns(last, &FlightState::default());
        self.alarms.swap_remove(index);
        self.cold.swap_remove(index);
        self.blocks.truncate(last.div_ceil(WIDTH));
        self.drags.truncate(last.div_ceil(WIDTH));
        if index < self.caches.len() {
            self.caches[index] = self.caches.get(last).copied().unwrap_or_default();
            self.caches.truncate(last);
        }
        for place in [index, last] {
            if let Some(row) = self.clearances.get_mut(place / WIDTH) {
                row[place % WIDTH] = 0;
            }
        }
        self.cold.get(index).map(|cold| cold.record)
    }

    pub(super) fn check_invariants(&self, now: u32) -> Result<(), Error> {
        let entries = || (0..self.len()).map(|index| self.get(index));
        ensure(
            entries().filter(|entry| entry.drag != Drag::NONE).count() == self.dragged_count as usize,
            "drags are miscounted",
        )?;
        let is_in_time = |entry: FlightState| entry.alarm == NEVER || entry.alarm.wrapping_sub(now) > self.quiet_ticks;
        ensure(entries().all(is_in_time), "an alarm has been missed, or will be")?;
        let mut unused = self.len()..self.blocks.len() * WIDTH;
        ensure(
            unused.all(|index| self.blocks[index / WIDTH].get(index) == Motion::default()),
            "an unused place is not zero",
        )
    }

    /// Lets a tick pass, and adds the records whose alarm it is.
    pub(super) fn ring_alarms(&mut self, now: u32, due: &mut Vec<u32>) {
        if let Some(left) = self.quiet_ticks.checked_sub(1) {
            self.quiet_ticks = left;
            return;
        }
        let wait = |alarm: u32| if alarm == NEVER { u32::MAX } else { alarm.wrapping_sub(now) };
        self.quiet_ticks = u32::MAX;
        for (alarms, cold) in self.alarms.chunks(2 * WIDTH).zip(self.cold.chunks(2 * WIDTH)) {
            let soonest = alarms.iter().fold(u32::MAX, |soonest, &alarm| soonest.min(wait(alarm)));
            if soonest == 0 {
                due.extend(alarms.iter().zip(cold).filter(|(alarm, _)| **alarm == now).map(|(_, cold)| cold.record));
            }
            self.quiet_ticks = self.quiet_ticks.min(soonest.saturating_sub(1));
        }
    }
}
