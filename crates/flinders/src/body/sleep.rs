//! Falling asleep. A body sleeps by itself, once it and all that it touches are calm, and is then as fixed as the
//! level until something wakes it.

use flinders_body::Vec3;

use super::active::{Active, MARGIN};
use super::set::Mode;
use super::step::{BodyBuffers, Manifold, Step};
use super::wake::Spread;
use super::{Awake, BodyParams, UNIT};

/// A body is calm while it stays within this share of its radius of where it was, between two limits in metres.
const CALM: f32 = 0.008;
const CALM_LIMITS: [f32; 2] = [0.000_3, 0.001_5];
/// One that cannot settle is allowed more as time passes: as much again in so many seconds, up to a limit that
/// keeps its last move under a centimetre.
const PATIENCE: f32 = 0.4;
const MOST_PATIENCE: f32 = 12.0;
/// The share of that allowance by which it may also stray before it wakes those that lean on it.
const STRAYING: f32 = 0.35;
const LONGEST_STRIDE: f32 = 0.007;
/// After this long it no longer waits for its neighbours, so that a heap sets from the bottom up.
const WAITING_SECONDS: f32 = 2.0;
/// It must be calm for the time that gravity gives to this length, or to its own size: 0.17 s on Earth.
const WATCHED_LENGTH: f32 = 0.3;
/// A step in which it moves under one of these shares of its allowance counts as so many: it cannot be gathering speed.
const STILL: [(f32, u16); 2] = [(1.0 / 32.0, 4), (1.0 / 10.0, 2)];
/// It does not sleep this share of its size into the level or into another body, unless it has tried for some seconds.
const SUNK_IN_LEVEL: f32 = 0.01;
const SUNK_IN_BODY: f32 = 0.04;
const TRYING_SECONDS: f32 = 3.0;

/// For how many steps a body must be calm.
#[inline(always)]
fn watch(active: &Active, size: f32, step: f32) -> u16 {
    libm::sqrtf(size.max(WATCHED_LENGTH) / active.fall.max(1e-9)).clamp(2.0, 2.0 / step) as u16
}

/// The level directions in which a point is from the centre, as bits.
#[inline(always)]
fn footing(offset: Vec3, normal: Vec3, up: f32) -> u8 {
    let ways = [offset.x, offset.x + offset.z, offset.z, offset.z - offset.x];
    let bits = ways.iter().enumerate().fold(0, |bits, (index, &way)| bits | if way > 0.0 { 1 } else { 16 } << index);
    if normal.y * up > 0.3 { bits } else { 0 }
}

impl Step<'_> {
    /// Adds the step that a body has just made to its drift.
    #[inline(always)]
    pub(super) fn note_calm(&mut self, index: usize, turn: Vec3) {
        let (awake, active) = (&mut self.set.bodies.awake[index], &self.buffers.actives[index]);
        if awake.mode == Mode::Escaping {
            return;
        }
        if !active.is_touching && awake.strayed.is_none() && awake.calm == 0 {
            return;
        }
        let radius = BodyParams::of(self.set.launches, &self.set.bodies.slots[awake.slot as usize]).unturned().radius;
        let [moved, turned] = awake.drift.map(|[x, y, z]| Vec3::from_units([x.into(), y.into(), z.into()], UNIT));
        let (moved, turned) = (moved + Vec3::from_units(awake.moved, UNIT), turned + turn * radius);
        let drift = moved.length() + turned.length();
        let patience = (1.0 + f32::from(awake.restless) * self.tuning.step / PATIENCE).min(MOST_PATIENCE);
        awake.restless = if active.is_driven { 0 } else { awake.restless.saturating_add(active.is_touching.into()) };
        let stride = Vec3::from_units(awake.moved, UNIT).length() + turn.length() * radius;
        let allowance = (CALM * radius).clamp(CALM_LIMITS[0], CALM_LIMITS[1]);
        let is_calm = stride < LONGEST_STRIDE && drift < allowance * patience;
        if is_calm && !active.is_driven && (active.is_touching || awake.calm > 0) {
            awake.drift = [moved, turned].map(|drift| drift.to_units(1.0 / UNIT).map(|units| units as i16));
            let still = STILL.into_iter().find(|&(share, _)| stride < share * allowance);
            awake.calm = awake.calm.saturating_add(still.map_or(1, |(_, steps)| steps));
            return;
        }
        (awake.drift, awake.calm) = Default::default();
        if let Some(strayed) = &mut awake.strayed {
            *strayed = strayed.saturating_add((drift / UNIT) as u16);
            if f32::from(*strayed) * UNIT > (1.5 * MARGIN * radius).min(0.01) * (patience * STRAYING).max(1.0) {
                self.buffers.leaving.push(awake.slot);
            }
        }
    }

    pub(super) fn sleep_and_wake(&mut self) {
        self.look_at_neighbours();
        self.choose_sleepers();
        let BodyBuffers { manifolds, to_sleep, to_wake, leaving, .. } = &mut *self.buffers;
        if !to_sleep.is_empty() {
            manifolds.retain(|manifold| !self.set.bodies.slots[manifold.bodies[1] as usize].is_asleep());
            to_sleep.drain(..).for_each(|(slot, is_pinned)| self.set.put_to_sleep(slot, is_pinned));
            // A new sleeper may lean on a neighbour that is still awake.
            for &Manifold { bodies: [one, other], .. } in manifolds.iter() {
                for [sleeper, neighbour] in [[one, other], [other, one]] {
                    if self.set.bodies.slots[sleeper as usize].is_asleep()
                        && let Some(awake) = self.set.bodies.awake_mut(neighbour)
                    {
                        awake.strayed.get_or_insert(0);
                    }
                }
            }
        }
        // The most restless comes first, whatever the order of the contacts.
        to_wake.sort_unstable_by_key(|&(slot, restless)| (core::cmp::Reverse(restless), slot));
        to_wake.drain(..).for_each(|(slot, restless)| self.set.rouse(slot, restless));
        leaving.sort_unstable_by_key(|&slot| self.set.bodies.slots[slot as usize].serial);
        for slot in leaving.drain(..) {
            self.set.wake_leaning_on(slot, Spread::Neighbours);
        }
    }

    fn look_at_neighbours(&mut self) {
        let BodyBuffers { actives, manifolds, contacts, to_wake, .. } = &mut *self.buffers;
        let bodies = &*self.set.bodies;
        let is_trying = |awake: &Awake| f32::from(awake.restless) * self.tuning.step < TRYING_SECONDS;
        for manifold in manifolds.iter() {
            let contacts = &contacts[manifold.contacts.start as usize..manifold.contacts.end as usize];
            let ((one, Some(awake)), (other, others)) =
                (bodies.get(manifold.bodies[0]), bodies.get(manifold.bodies[1]))
            else {
                continue;
            };
            let gap = contacts.iter().fold(f32::MAX, |gap, contact| contact.gap.min(gap));
            let is_sunk = gap < -SUNK_IN_BODY * manifold.size - 2.0 * contacts[0].slop;
            if is_sunk && others.is_none() && is_trying(awake) {
                to_wake.push((manifold.bodies[1], awake.restless));
            }
            let touching = || contacts.iter().filter(|contact| contact.gap < 2.0 * contact.slop);
            let is_touching = gap < 2.0 * contacts[0].slop;
            if awake.calm > 0 {
                let active = &mut actives[one.awake as usize];
                active.is_sunk |= is_sunk;
                active.has_restless_neighbour |= is_touching && others.is_some_and(|others| others.calm < 3);
                touching().for_each(|contact| active.footing |= footing(contact.offset, contact.normal, one.up()));
            }
            if others.is_some_and(|others| others.calm > 0) {
                let active = &mut actives[other.awake as usize];
                active.is_sunk |= is_sunk;
                active.has_restless_neighbour |= is_touching && awake.calm < 3;
                touching().for_each(|contact| active.footing |= footing(contact.beyond, -contact.normal, other.up()));
            }
        }
    }

    fn choose_sleepers(&mut self) {
        let BodyBuffers { actives, contacts, to_sleep, .. } = &mut *self.buffers;
        for (awake, active) in self.set.bodies.awake.iter().zip(actives) {
            let is_waiting =
                active.has_restless_neighbour && f32::from(awake.restless) * self.tuning.step < WAITING_SECONDS;
            if awake.calm < 2
                || matches!(awake.mode, Mode::Escaping | Mode::Loosed)
                || !active.is_touching
                || is_waiting
            {
                continue;
            }
            let body = &self.set.bodies.slots[awake.slot as usize];
            let placed = BodyParams::of(self.set.launches, body).unturned();
            let steps = watch(active, placed.size, self.tuning.step);
            if awake.calm < steps {
                continue;
            }
            for contact in &contacts[active.level_contacts.start as usize..active.level_contacts.end as usize] {
                active.is_sunk |= contact.gap < -placed.skin - SUNK_IN_LEVEL * placed.size;
                active.footing |=
                    if contact.gap < placed.skin { footing(contact.offset, contact.normal, body.up()) } else { 0 };
            }
            // One that is not over its footing may be starting to topple, which is slow at first.
            let is_pinned = active.footing != u8::MAX;
            let is_trying = f32::from(awake.restless) * self.tuning.step < TRYING_SECONDS;
            if !(active.is_sunk && is_trying) && (!is_pinned || awake.calm >= 2 * steps) {
                to_sleep.push((awake.slot, is_pinned));
            }
        }
    }
}
