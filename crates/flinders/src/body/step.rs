//! One step of every body that is awake.

use alloc::vec::Vec;
use core::ops::Range;

use flinders_body::{Aabb, Contact, Point, Solver, Sweep, Vec3};
use flinders_math::Vector;

use super::active::{Active, Tuning};
use super::ahead::Ahead;
use super::memory::Subject;
use super::pairs::Pair;
use super::{BodyParams, BodySet, MOST_RESERVED};
use crate::Simd;
use crate::collide::{Feature, Level, Nearby, NearbyLevel};
use crate::flight::Outcome;
use crate::settings::Settings;

/// An impulse is kept for the next step only up to this many times the last, and this many weights more. The rest
/// was a blow, which would throw the bodies apart if it were given again.
const IMPULSE_GROWTH: f32 = 1.5;
const NEW_WEIGHTS: f32 = 3.0;

/// All that a step of the bodies reads besides them.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub settings: &'a Settings,
    pub level: Level<'a>,
    pub simd: Simd,
    /// The tick at the end of the step.
    pub now: u32,
}

/// What the step knows of a contact besides what the solver does.
#[derive(Clone, Copy)]
pub(super) struct Link {
    /// What it is on, for a contact with the level.
    pub feature: Feature,
    /// The strength of the impulse that it started from.
    pub recalled: f32,
}

/// The contacts between two bodies.
#[derive(Clone)]
pub(super) struct Manifold {
    pub subject: Subject,
    /// Slots, of which the first is awake.
    pub bodies: [u32; 2],
    /// Whether the subject is the second, which is then asleep.
    pub is_flipped: bool,
    /// The weight of the heavier, as an impulse.
    pub weight: f32,
    /// Of the smaller.
    pub size: f32,
    pub contacts: Range<u32>,
}

/// Storage that is kept from step to step. Losing it changes no result.
#[derive(Clone, Default)]
pub(crate) struct BodyBuffers {
    /// These two have an entry for each body that is awake, in the same order.
    pub(super) actives: Vec<Active>,
    pub(super) boxes: Vec<Aabb>,
    /// Each one's serial above its index, sorted.
    pub(super) order: Vec<u64>,
    pub(super) sweep: Sweep,
    pub(super) overlaps: Vec<[u32; 2]>,
    pub(super) pairs: Vec<Pair>,
    pub(super) manifolds: Vec<Manifold>,
    pub(super) points: Vec<Point>,
    /// Those with the level, and then the rest.
    pub(super) contacts: Vec<Contact>,
    pub(super) links: Vec<Link>,
    pub(super) rebounds: Vec<Contact>,
    pub(super) solver: Solver,
    pub(super) ahead: Ahead,
    pub(super) near: NearbyLevel,
    /// By slot.
    pub(super) nearby: Vec<Nearby>,
    /// Slots, with how restless each is to be, and whether each is pinned.
    pub(super) to_wake: Vec<(u32, u16)>,
    pub(super) to_sleep: Vec<(u32, bool)>,
    pub(super) leaving: Vec<u32>,
    /// The serial, slot and way out of each that is trapped.
    pub(super) escapes: Vec<(u32, u32, Vec3)>,
    pub(super) counts: Vec<u16>,
    /// The last launch to be unburied in this step, with its way up, and the point of it that is in the open.
    pub(super) eye: Option<((u32, i64), Vector)>,
}

impl BodyBuffers {
    /// Makes room for some bodies that lie in heaps. Memory that is never touched costs nothing.
    pub(crate) fn reserve(&mut self, bodies: usize) {
        let bodies = bodies.min(MOST_RESERVED);
        self.actives.reserve(bodies);
        self.boxes.reserve(bodies);
        self.order.reserve(bodies);
        self.sweep.reserve(bodies);
        self.overlaps.reserve(8 * bodies);
        self.pairs.reserve(8 * bodies);
        self.manifolds.reserve(4 * bodies);
        self.points.reserve(256);
        self.contacts.reserve(12 * bodies);
        self.links.reserve(12 * bodies);
        self.rebounds.reserve(64);
        self.solver.reserve(bodies, 12 * bodies);
        self.near.reserve();
        self.nearby.reserve(bodies);
        self.to_wake.reserve(bodies);
        self.to_sleep.reserve(bodies);
        self.leaving.reserve(bodies);
        self.escapes.reserve(64);
        self.counts.reserve(bodies);
    }
}

pub(super) struct Step<'a> {
    pub set: BodySet<'a>,
    pub around: Surroundings<'a>,
    pub tuning: Tuning,
    pub buffers: &'a mut BodyBuffers,
}

impl<'a> BodySet<'a> {
    /// Steps the bodies, and adds what happened to them.
    pub(crate) fn step(mut self, around: Surroundings<'a>, buffers: &'a mut BodyBuffers, outcomes: &mut Vec<Outcome>) {
        if self.bodies.awake.is_empty() {
            self.bodies.level_memory.list.clear();
            self.bodies.pair_memory.list.clear();
            self.bodies.groups.clear();
            return self.update_sleepers();
        }
        let mut step = Step { set: self, around, tuning: Tuning::new(around.settings.step_rate), buffers };
        step.hold_groups();
        step.begin();
        step.meet_sleepers();
        step.put_in_order();
        step.touch_level();
        step.land_groups();
        step.touch_each_other();
        let BodyBuffers { solver, contacts, .. } = &mut *step.buffers;
        solver.solve(around.simd.or_baseline(), contacts, step.tuning.most_push);
        step.remember();
        step.finish(outcomes);
        step.scatter_groups();
        step.sleep_and_wake();
        step.start_escapes();
        step.set.update_sleepers();
    }
}

impl Step<'_> {
    fn begin(&mut self) {
        let BodyBuffers { actives, boxes, pairs, manifolds, contacts, links, solver, .. } = &mut *self.buffers;
        actives.clear();
        boxes.clear();
        pairs.clear();
        manifolds.clear();
        contacts.clear();
        links.clear();
        solver.clear();
        self.buffers.eye = None;
        self.buffers.nearby.resize(self.set.bodies.slots.len(), Nearby::default());
        (0..self.set.bodies.awake.len()).for_each(|index| self.leave_break(index));
        self.activate();
    }

    /// Readies those that have woken since this was last called.
    pub(super) fn activate(&mut self) {
        let BodyBuffers { actives, boxes, .. } = &mut *self.buffers;
        for awake in &self.set.bodies.awake[actives.len()..] {
            let body = &self.set.bodies.slots[awake.slot as usize];
            let (active, bounds) =
                Active::new(self.around.simd.or_baseline(), &BodyParams::of(self.set.launches, body), body, awake);
            actives.push(active);
            boxes.push(bounds);
        }
    }

    fn put_in_order(&mut self) {
        let (bodies, order) = (&*self.set.bodies, &mut self.buffers.order);
        let serials = bodies.awake.iter().map(|awake| u64::from(bodies.slots[awake.slot as usize].serial));
        order.clear();
        order.extend(serials.zip(0..).map(|(serial, index)| serial << 32 | index));
        order.sort_unstable();
    }

    /// Keeps the impulses for the next step, and notes who touches what.
    fn remember(&mut self) {
        let BodyBuffers { actives, order, manifolds, contacts, links, solver, .. } = &mut *self.buffers;
        let bodies = &mut *self.set.bodies;
        let kept = |index: u32, weight: f32| {
            contacts[index as usize]
                .impulse
                .at_most(IMPULSE_GROWTH * links[index as usize].recalled + NEW_WEIGHTS * weight)
        };
        bodies.level_memory.list.clear();
        for &key in order.iter() {
            let (index, serial) = (key as u32 as usize, (key >> 32) as u32);
            let active = &mut actives[index];
            if !active.level_contacts.is_empty() {
                let piece = BodyParams::of(self.set.launches, &bodies.slots[bodies.awake[index].slot as usize]);
                let mass = 1.0 / solver.mass(active.solved).inverse;
                let subject = Subject { bodies: [serial; 2], radius: piece.unturned().radius, mass };
                for index in active.level_contacts.clone() {
                    let contact = &contacts[index as usize];
                    active.is_touching |= presses(contact, mass);
                    bodies.level_memory.keep(&subject, contact.offset, kept(index, mass * active.fall));
                }
            }
        }
        bodies.pair_memory.list.clear();
        for Manifold { subject, bodies: slots, is_flipped, weight, contacts: range, .. } in manifolds.iter() {
            let [one, other] = slots.map(|slot| &bodies.slots[slot as usize]);
            let mut is_touching = false;
            for index in range.clone() {
                let (offset, impulse) = (contacts[index as usize].offset, kept(index, *weight));
                is_touching |= presses(&contacts[index as usize], subject.mass);
                let (offset, impulse) =
                    if *is_flipped { (offset + other.offset_to(one.position), -impulse) } else { (offset, impulse) };
                bodies.pair_memory.keep(subject, offset, impulse);
            }
            for body in [one, other] {
                actives.get_mut(body.awake as usize).into_iter().for_each(|active| active.is_touching |= is_touching);
            }
        }
    }
}

/// Whether a contact's impulse is enough to change a stored velocity.
#[inline(always)]
pub(super) fn presses(contact: &Contact, mass: f32) -> bool {
    contact.impulse.dot(contact.normal) > mass * super::FINE
}

/// Adds an impulse from the last step to a contact's first guess.
#[inline(always)]
pub(super) fn recall(contact: &mut Contact, link: &mut Link, impulse: Vec3) {
    contact.impulse += impulse;
    link.recalled += impulse.length();
}
