//! Pieces that fall as one body until one of them lands.
//!
//! Each is still a body of its own. They keep their places because all have one spin, and each is given the pull
//! towards their common centre that a rigid body's own stiffness would give.

use flinders_body::Vec3;
use flinders_math::{ONE, Vector, digest};

use super::set::Mode;
use super::step::Step;
use super::{Bodies, Body, BodyParams, BodySet, FINE, UNIT};
use crate::flight::{Launches, limit_speed};

/// On landing each piece keeps this share of its velocity, and gains up to the second at random, which is less energy.
const KEPT: f32 = 0.9;
const SCATTER: f32 = 0.3;

#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Group {
    /// The serial of its first member. The rest follow.
    first: u32,
    count: u32,
    /// Its centre of mass, where its break was placed.
    pivot: [i32; 3],
    /// Only within a step.
    #[serde(skip)]
    has_landed: bool,
}

digest!(Group { first, count, pivot, has_landed });

impl Group {
    fn has(&self, body: &Body) -> bool {
        body.serial.wrapping_sub(self.first) < self.count
    }

    /// From the centre of mass to a member, in metres.
    fn arm(&self, launches: &Launches, body: &Body) -> Vec3 {
        let first = BodyParams::of(launches, body).broken.centre_of(body.part) - self.pivot.into();
        body.rotation().to_matrix().apply(Vec3::from_units(first.narrow(), UNIT))
    }
}

fn add(velocity: &mut [i32; 3], change: Vec3) {
    *velocity = limit_speed(Vector::from(*velocity) + change.at_most(30.0).to_units(1.0 / FINE).into()).narrow();
}

impl Bodies {
    pub(crate) fn is_bound(&self, slot: u32) -> bool {
        self.get(slot).1.is_some_and(|awake| awake.mode == Mode::Bound)
    }

    /// Has a body that a structure has just freed pass through what stands, until it is clear.
    pub(crate) fn loose(&mut self, slot: u32) {
        self.awake_mut(slot).into_iter().for_each(|awake| awake.mode = Mode::Loosed);
    }
}

impl BodySet<'_> {
    /// Makes a group of bodies that have just been added, one after another. `spin` is in radians a step.
    pub(crate) fn bind(&mut self, slots: &[u32], first: u32, pivot: [i32; 3], spin: Vec3) {
        let group = Group { first, count: slots.len() as u32, pivot, has_landed: false };
        for &slot in slots {
            let swing = spin.cross(group.arm(self.launches, &self.bodies.slots[slot as usize]));
            if let Some(awake) = self.bodies.awake_mut(slot) {
                awake.mode = Mode::Bound;
                awake.set_spin(spin);
                add(&mut awake.velocity, swing - spin.cross(swing) * 0.5);
            }
        }
        self.bodies.groups.extend((!slots.is_empty()).then_some(group));
    }
}

impl Step<'_> {
    /// Before the step: bends each member's way about its group's centre.
    pub(super) fn hold_groups(&mut self) {
        let Bodies { slots, awake, groups, .. } = &mut *self.set.bodies;
        if groups.is_empty() {
            return;
        }
        // One with no member left is over.
        groups.iter_mut().for_each(|group| group.has_landed = true);
        for awake in awake.iter_mut().filter(|awake| awake.mode == Mode::Bound) {
            let (body, spin) = (&slots[awake.slot as usize], awake.spin());
            if let Some(group) = groups.iter_mut().find(|group| group.has(body)) {
                add(&mut awake.velocity, spin.cross(spin.cross(group.arm(self.set.launches, body))));
                group.has_landed = false;
            }
        }
        groups.retain(|group| !group.has_landed);
    }

    /// Frees the members of each group of which one is about to meet the level, or has met anything.
    pub(super) fn land_groups(&mut self) {
        let Bodies { slots, awake, groups, .. } = &mut *self.set.bodies;
        if groups.is_empty() {
            return;
        }
        for (awake, active) in awake.iter().zip(&self.buffers.actives) {
            if awake.mode == Mode::Bound && (active.is_landing || active.is_touching) {
                let own = groups.iter_mut().filter(|group| group.has(&slots[awake.slot as usize]));
                own.for_each(|group| group.has_landed = true);
            }
        }
        for awake in awake.iter_mut().filter(|awake| awake.mode == Mode::Bound) {
            if groups.iter().find(|group| group.has(&slots[awake.slot as usize])).is_none_or(|group| group.has_landed) {
                awake.mode = Mode::Plain;
            }
        }
    }

    /// After the step: the shock of a landing shakes its group apart.
    pub(super) fn scatter_groups(&mut self) {
        self.land_groups();
        let Bodies { slots, awake, groups, .. } = &mut *self.set.bodies;
        for group in groups.iter().filter(|group| group.has_landed) {
            for awake in
                awake.iter_mut().filter(|awake| awake.mode == Mode::Plain && group.has(&slots[awake.slot as usize]))
            {
                let (body, velocity) = (&slots[awake.slot as usize], Vec3::from_units(awake.velocity, FINE));
                let mut stream = self.set.launches[body.launch].flight_stream(body.part).branch(self.around.now.into());
                let way = Vec3::from_units(stream.direction().narrow(), SCATTER / ONE as f32);
                add(&mut awake.velocity, way.cross(velocity) - velocity * (1.0 - KEPT));
            }
        }
        groups.retain(|group| !group.has_landed);
    }
}
