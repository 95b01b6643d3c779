//! The state of every body.

use alloc::vec::Vec;

use flinders_body::{Quat, Vec3};
use flinders_math::{Digest, Digester, Quaternion, Vector, clone_in_place, digest};

use super::group::Group;
use super::memory::Memory;
use super::wake::WakeBuffers;
use super::{FINE, GREATEST_SPIN, UNIT};
use crate::error::{Error, ensure};
use crate::flight::{Drag, FlightState, Journal, Launches, Motion, Phase, Record, SleeperIndex, Tumble, limit_speed};
use crate::time::NEVER;

/// The record of a slot that is free, and the place among the awake of a sleeper.
const NONE: u32 = u32::MAX;

/// What every body has.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Body {
    pub record: u32,
    /// The low bits of its flight's id, which put bodies in an order that does not depend on their slots.
    pub serial: u32,
    /// These two repeat its record.
    pub launch: u32,
    pub part: u32,
    pub(super) awake: u32,
    pub position: [i32; 3],
    /// Since its launch.
    pub rotation: [i32; 4],
    pub gravity: i32,
    pub drag: Drag,
    pub alarm: u32,
    /// Whether it slept with its centre outside what is under it, so that it needs its other neighbours too.
    pub(super) is_pinned: bool,
}

/// How a body treats what it meets.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(super) enum Mode {
    #[default]
    Plain,
    /// It is flying from its break, and passes through its fellows and others like it.
    Thrown,
    /// It is sliding out of a collider, and passes through everything.
    Escaping,
    /// It is thrown, and passes through the structure that it came from too, until it is clear.
    Loosed,
    /// It falls in a [`Group`].
    Bound,
}

digest!(enum Mode);

/// What only a body that is awake has.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Awake {
    #[serde(skip)]
    pub slot: u32,
    /// These two are a [`Motion`]'s.
    #[serde(skip)]
    pub velocity: [i32; 3],
    #[serde(skip)]
    pub carry: i32,
    /// The axis times the rate, in units of [`FINE`].
    pub spin: [i32; 3],
    /// Its last move, and its last turn in units of [`Self::TURN_UNIT`], for drawing between steps.
    pub moved: [i32; 3],
    pub turned: [i16; 3],
    /// How far its centre and its rim have gone since it became calm, in units of position.
    pub(super) drift: [[i16; 3]; 2],
    /// For how many steps it has been calm; or, while it escapes, how many are left.
    pub(super) calm: u16,
    /// For how many steps it has touched something since it woke.
    pub(super) restless: u16,
    /// If a sleeper may lean on it, how far it has gone since then, in units of position.
    pub(super) strayed: Option<u16>,
    pub(super) mode: Mode,
    /// These two are of the last step.
    pub(super) is_touching: bool,
    pub(super) is_driven: bool,
}

impl Digest for Awake {
    fn digest(&self, digester: &mut Digester) {
        // The velocity and the carry are hashed with the flight.
        let Self { slot: _, velocity: _, carry: _, spin, moved, turned, drift, calm, restless, strayed, mode, .. } =
            self;
        ((spin, moved, turned, drift), (calm, restless, strayed), (mode, self.is_touching, self.is_driven))
            .digest(digester);
    }
}

impl Awake {
    /// In radians.
    pub(crate) const TURN_UNIT: f32 = 1.0 / 16_384.0;

    /// In radians a step.
    #[inline(always)]
    pub(crate) fn spin(&self) -> Vec3 {
        Vec3::from_units(self.spin, FINE)
    }

    #[inline(always)]
    pub(crate) fn set_spin(&mut self, spin: Vec3) {
        self.spin = spin.at_most(GREATEST_SPIN).to_units(1.0 / FINE);
    }
}

/// The bodies of a pool. A slot is reused, so it must not reach a result.
#[derive(Default)]
pub(crate) struct Bodies {
    pub(super) slots: Vec<Body>,
    free: Vec<u32>,
    /// In no order.
    pub(super) awake: Vec<Awake>,
    /// The impulses of the last step, against the level and between bodies.
    pub(super) level_memory: Memory,
    pub(super) pair_memory: Memory,
    /// In launch order.
    pub(super) groups: Vec<Group>,
    /// How many ticks can pass before any alarm needs a look.
    quiet_ticks: u32,
    pub(super) sleepers: SleeperIndex,
    pub(super) buffers: WakeBuffers,
}

clone_in_place!(Bodies { slots, free, awake, level_memory, pair_memory, groups, quiet_ticks, sleepers, buffers });

/// The bodies, with all that waking one needs.
pub(crate) struct BodySet<'a> {
    pub bodies: &'a mut Bodies,
    pub records: &'a mut [Record],
    pub launches: &'a Launches,
    pub journal: &'a mut Journal,
}

impl Body {
    #[inline(always)]
    pub(crate) fn is_asleep(&self) -> bool {
        self.awake == NONE && self.record != NONE
    }

    #[inline(always)]
    pub(crate) fn rotation(&self) -> Quat {
        Quat::from_units(self.rotation)
    }

    /// From its centre to a point, in metres.
    #[inline(always)]
    pub(crate) fn offset_to(&self, [x, y, z]: [i32; 3]) -> Vec3 {
        let along = |to: i32, axis: usize| (i64::from(to) - i64::from(self.position[axis])) as f32 * UNIT;
        Vec3::new(along(x, 0), along(y, 1), along(z, 2))
    }

    /// 1 or -1: the sign of y against its gravity.
    #[inline(always)]
    pub(super) fn up(&self) -> f32 {
        if self.gravity > 0 { -1.0 } else { 1.0 }
    }
}

impl Bodies {
    pub(crate) fn reserve(&mut self, count: usize) {
        self.slots.reserve(count);
        self.free.reserve(count);
        self.awake.reserve(count);
        let count = count.min(super::MOST_RESERVED);
        self.level_memory.list.reserve(4 * count);
        self.pair_memory.list.reserve(8 * count);
        self.sleepers.reserve(count);
        self.buffers.reserve(count);
    }

    pub(crate) fn awake_count(&self) -> u32 {
        self.awake.len() as u32
    }

    pub(crate) fn asleep_count(&self) -> u32 {
        (self.slots.len() - self.free.len() - self.awake.len()) as u32
    }

    pub(crate) fn state_bytes(&self) -> usize {
        let lists = size_of_val(&*self.slots) + size_of_val(&*self.free) + size_of_val(&*self.awake);
        lists + size_of_val(&*self.groups) + self.level_memory.state_bytes() + self.pair_memory.state_bytes()
    }

    /// Adds one that is awake, and gives its slot.
    pub(crate) fn add(&mut self, index: u32, record: &Record, entry: &FlightState, now: u32) -> u32 {
        let FlightState { motion: Motion { position, velocity, carry, gravity }, tumble, drag, alarm, .. } = *entry;
        let body = Body {
            record: index,
            serial: record.id.0 as u32,
            launch: record.launch,
            part: record.part,
            awake: self.awake.len() as u32,
            position,
            rotation: tumble.attitude_at(now).narrow(),
            gravity,
            drag,
            alarm,
            is_pinned: false,
        };
        let slot = self.free.pop().unwrap_or(self.slots.len() as u32);
        match self.slots.get_mut(slot as usize) {
            Some(vacant) => *vacant = body,
            None => self.slots.push(body),
        }
        let mut awake = Awake { slot, velocity, carry, mode: Mode::Thrown, ..Awake::default() };
        awake.set_spin(Vec3::from_units(tumble.spin.map(i32::from), Tumble::RADIANS));
        self.awake.push(awake);
        if alarm != NEVER {
            self.quiet_ticks = self.quiet_ticks.min(alarm.wrapping_sub(now).saturating_sub(1));
        }
        slot
    }

    pub(crate) fn remove(&mut self, slot: u32) {
        self.stop(slot);
        self.slots[slot as usize].record = NONE;
        self.free.push(slot);
    }

    /// Takes a body out of those that are stepped, if it is one.
    pub(super) fn stop(&mut self, slot: u32) {
        let index = core::mem::replace(&mut self.slots[slot as usize].awake, NONE);
        if index != NONE {
            self.awake.swap_remove(index as usize);
            if let Some(moved) = self.awake.get(index as usize) {
                self.slots[moved.slot as usize].awake = index;
            }
        }
        self.sleepers.note(slot, self.slots.len());
    }

    #[inline(always)]
    pub(crate) fn get(&self, slot: u32) -> (&Body, Option<&Awake>) {
        let body = &self.slots[slot as usize];
        (body, self.awake.get(body.awake as usize))
    }

    #[inline(always)]
    pub(crate) fn awake_mut(&mut self, slot: u32) -> Option<&mut Awake> {
        self.awake.get_mut(self.slots[slot as usize].awake as usize)
    }

    /// Whether it has been woken since the last step, and not pushed.
    pub(crate) fn is_unstirred(&self, slot: u32) -> bool {
        let (body, awake) = self.get(slot);
        let is_still = |it: &Awake| (it.velocity, it.spin, it.moved) == ([0, body.gravity / 2, 0], [0; 3], [0; 3]);
        awake.is_some_and(|awake| awake.is_touching && is_still(awake))
    }

    /// Adds to the stored velocity of one that is awake. It may still fall asleep, if friction holds it.
    pub(crate) fn accelerate(&mut self, slot: u32, velocity: Vector) {
        if let Some(awake) = self.awake_mut(slot).filter(|awake| awake.mode != Mode::Escaping) {
            awake.velocity = limit_speed(Vector::from(awake.velocity) + velocity).narrow();
        }
    }

    /// In no order.
    #[inline(always)]
    pub(crate) fn each_awake(&self) -> impl Iterator<Item = (&Body, &Awake)> {
        self.awake.iter().map(|awake| (&self.slots[awake.slot as usize], awake))
    }

    /// In no order.
    pub(crate) fn sleepers(&self) -> impl Iterator<Item = &Body> {
        self.slots.iter().filter(|body| body.is_asleep())
    }

    pub(crate) fn set_record(&mut self, slot: u32, record: u32) {
        self.slots[slot as usize].record = record;
    }

    /// A body as any flight is seen, but with no spin: its attitude is only that of the present.
    #[inline]
    pub(crate) fn entry(&self, slot: u32) -> FlightState {
        let (&Body { position, rotation, gravity, drag, alarm, .. }, awake) = self.get(slot);
        let (velocity, carry) = awake.map_or(([0; 3], 0), |awake| (awake.velocity, awake.carry));
        let tumble = Tumble::new(rotation.into(), Vector::ZERO, 0);
        FlightState { motion: Motion { position, velocity, carry, gravity }, tumble, drag, alarm, head_start: 0 }
    }

    /// Where and how it is, and was a step ago.
    pub(crate) fn poses(&self, slot: u32, needs_last: bool) -> [([i32; 3], Quaternion); 2] {
        let (body, awake) = self.get(slot);
        let now = (body.position, body.rotation.into());
        let last = |awake: &Awake| {
            let back = Vec3::from_units(awake.turned.map(i32::from), -Awake::TURN_UNIT);
            let position = [0, 1, 2].map(|axis| body.position[axis].saturating_sub(awake.moved[axis]));
            (position, body.rotation().turned(back).to_units().into())
        };
        [now, awake.filter(|_| needs_last).map_or(now, last)]
    }

    /// What is to be taken off the y of its stored velocity. One that lies on something keeps the half step of
    /// gravity with which it would leave it.
    pub(crate) fn false_fall(&self, slot: u32) -> i32 {
        let (body, awake) = self.get(slot);
        if awake.is_some_and(|awake| awake.is_touching) { body.gravity / 2 } else { 0 }
    }

    /// Lets a tick pass, and adds the records whose alarm it is.
    pub(crate) fn ring_alarms(&mut self, now: u32, due: &mut Vec<u32>) {
        if let Some(left) = self.quiet_ticks.checked_sub(1) {
            self.quiet_ticks = left;
            return;
        }
        self.quiet_ticks = u32::MAX;
        for body in self.slots.iter().filter(|body| body.alarm != NEVER && body.record != NONE) {
            due.extend((body.alarm == now).then_some(body.record));
            self.quiet_ticks = self.quiet_ticks.min(body.alarm.wrapping_sub(now).saturating_sub(1));
        }
    }

    /// Adds what a body has besides its [`entry`](Self::entry).
    pub(crate) fn digest_one(&self, slot: u32, digester: &mut Digester) {
        let (body, awake) = self.get(slot);
        (body.rotation, body.is_pinned, awake).digest(digester);
    }

    pub(crate) fn digest_contacts(&self, digester: &mut Digester) {
        // A world that has only points is hashed as if there were no such thing as a body.
        if !(self.level_memory.is_empty() && self.pair_memory.is_empty()) {
            (&self.level_memory, &self.pair_memory).digest(digester);
        }
        self.groups.iter().for_each(|group| group.digest(digester));
    }

    pub(crate) fn check_invariants(&self, records: &[Record], now: u32) -> Result<(), Error> {
        let live = || self.slots.iter().zip(0u32..).filter(|(body, _)| body.record != NONE);
        ensure(live().count() + self.free.len() == self.slots.len(), "the free bodies are miscounted")?;
        ensure(live().filter(|(body, _)| !body.is_asleep()).count() == self.awake.len(), "the awake are miscounted")?;
        for (body, slot) in live() {
            let record = &records[body.record as usize];
            let is_its_own = record.body() == Some(slot) && (record.launch, record.part) == (body.launch, body.part);
            ensure(is_its_own && body.serial == record.id.0 as u32, "a body has the wrong record")?;
            ensure(body.is_asleep() == (record.phase() == Phase::Asleep), "a body's record has the wrong phase")?;
            ensure(self.get(slot).1.is_none_or(|awake| awake.slot == slot), "a body has another's motion")?;
            let is_in_time = body.alarm == NEVER || body.alarm.wrapping_sub(now) > self.quiet_ticks;
            ensure(is_in_time, "a body's alarm has been missed, or will be")?;
        }
        ensure(self.level_memory.is_sorted() && self.pair_memory.is_sorted(), "the contacts are out of order")
    }
}

impl BodySet<'_> {
    /// Wakes one body, and none of its neighbours. Gives whether it was asleep.
    pub(crate) fn wake(&mut self, slot: u32) -> bool {
        let Bodies { slots, awake, sleepers, .. } = &mut *self.bodies;
        let (count, body) = (slots.len(), &mut slots[slot as usize]);
        if !body.is_asleep() {
            return false;
        }
        (body.awake, body.is_pinned) = (awake.len() as u32, false);
        let (velocity, carry) = ([0, body.gravity / 2, 0], 0x80_8080);
        awake.push(Awake { slot, velocity, carry, strayed: Some(0), is_touching: true, ..Awake::default() });
        self.records[body.record as usize].set_body_phase(Phase::Colliding);
        sleepers.note(slot, count);
        true
    }

    /// Wakes one as restless as its neighbour. A heap would otherwise start its patience afresh at each slip.
    pub(super) fn rouse(&mut self, slot: u32, restless: u16) {
        if self.wake(slot) {
            self.bodies.awake_mut(slot).into_iter().for_each(|awake| awake.restless = restless);
        }
    }

    /// Adds to a body's stored velocity and to its spin, in radians a step. It wakes, with all that it holds up.
    pub(crate) fn push(&mut self, slot: u32, velocity: Vector, spin: Vec3) {
        self.unsettle(slot);
        self.bodies.accelerate(slot, velocity);
        if let Some(awake) = self.bodies.awake_mut(slot).filter(|awake| awake.mode != Mode::Escaping) {
            awake.set_spin(awake.spin() + spin);
            awake.restless = 0;
            awake.mode = if awake.mode == Mode::Bound { Mode::Plain } else { awake.mode };
        }
    }

    pub(crate) fn put_to_sleep(&mut self, slot: u32, is_pinned: bool) {
        self.bodies.stop(slot);
        let body = &mut self.bodies.slots[slot as usize];
        body.is_pinned = is_pinned;
        self.records[body.record as usize].set_body_phase(Phase::Asleep);
        self.journal.note(self.records[body.record as usize]);
    }
}
