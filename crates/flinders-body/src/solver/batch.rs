//! Eight contacts that share no body. `PAIRED` says whether each has a second body.

use fearless_simd::{f32x8, prelude::*};

use super::rows::{Row, Velocities};
use super::{Contact, FIXED, Mass};
use crate::wide::{Lanes, WIDTH, Wide};
use crate::{Symmetric, Vec3};

/// The share of an overlap that is undone in a step. More would make a heap tremble.
const PUSH: f32 = 0.4;
/// Keeps a division from being by zero, and is far below anything that matters.
const TINY: f32 = 1e-30;

/// One side of each contact.
#[derive(Clone, Copy, Default)]
struct Side {
    bodies: [u32; WIDTH],
    /// For a fixed side, how far its surface moves.
    offset: Vec3<Lanes>,
    inverse_mass: Lanes,
    inverse_inertia: Symmetric<Lanes>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Batch {
    own: Side,
    normal: Vec3<Lanes>,
    /// What a unit of impulse along the normal does to the velocity across it.
    coupling: Vec3<Lanes>,
    normal_mass: Lanes,
    /// The least in any direction across the normal. One number for all keeps friction straight against the slip.
    slip_mass: Lanes,
    friction: Lanes,
    gap: Lanes,
    normal_impulse: Lanes,
    slip_impulse: Vec3<Lanes>,
    other: Side,
    /// And then the speed at which the push is to open the contact.
    slop: Lanes,
    push_impulse: Lanes,
    contacts: [u32; WIDTH],
}

impl Side {
    #[inline(always)]
    fn set(&mut self, lane: usize, body: u32, offset: Vec3, masses: &[Mass]) {
        self.offset.set(lane, offset);
        if body != FIXED {
            let Mass { inverse, inverse_inertia } = masses[body as usize];
            (self.bodies[lane], self.inverse_mass.0[lane]) = (body, inverse);
            self.inverse_inertia.diagonal.set(lane, inverse_inertia.diagonal);
            self.inverse_inertia.products.set(lane, inverse_inertia.products);
        }
    }

    /// What an impulse at the contact does to the velocity there.
    #[inline(always)]
    fn response<S: Simd>(&self, simd: S, impulse: Wide<S>) -> Wide<S> {
        let offset = self.offset.load(simd);
        impulse * self.inverse_mass.load(simd)
            + self.inverse_inertia.load(simd).apply(offset.cross(impulse)).cross(offset)
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, mut velocities: Velocities<S>, impulse: Wide<S>, rows: &mut [Row]) {
        velocities.linear += impulse * self.inverse_mass.load(simd);
        velocities.angular += self.inverse_inertia.load(simd).apply(self.offset.load(simd).cross(impulse));
        velocities.scatter(rows, &self.bodies);
    }
}

/// The velocities of both sides, and the difference between them at each contact.
struct Meeting<S: Simd> {
    own: Velocities<S>,
    other: Option<Velocities<S>>,
    relative: Wide<S>,
}

impl Batch {
    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, index: u32, contact: &Contact, masses: &[Mass]) {
        let lane = lane % WIDTH;
        self.own.set(lane, contact.body, contact.offset, masses);
        self.other.set(lane, contact.other, contact.beyond, masses);
        self.normal.set(lane, contact.normal);
        self.slip_impulse.set(lane, contact.impulse);
        (self.friction.0[lane], self.gap.0[lane], self.slop.0[lane]) = (contact.friction, contact.gap, contact.slop);
        self.contacts[lane] = index;
    }

    #[inline(always)]
    pub(super) fn answer(&self, lane: usize, contacts: &mut [Contact]) {
        let lane = lane % WIDTH;
        contacts[self.contacts[lane] as usize].impulse =
            self.normal.get(lane) * self.normal_impulse.0[lane] + self.slip_impulse.get(lane);
    }

    /// A fixed side's own move is left out.
    #[inline(always)]
    fn meet<S: Simd, const PAIRED: bool>(&self, simd: S, rows: &[Row]) -> Meeting<S> {
        let own = Velocities::gather(simd, rows, &self.own.bodies);
        let relative = own.linear + own.angular.cross(self.own.offset.load(simd));
        if !PAIRED {
            return Meeting { own, other: None, relative };
        }
        let other = Velocities::gather(simd, rows, &self.other.bodies);
        let relative = relative - (other.linear + other.angular.cross(self.other.offset.load(simd)));
        Meeting { own, other: Some(other), relative }
    }

    #[inline(always)]
    fn relative<S: Simd, const PAIRED: bool>(&self, simd: S, meeting: &Meeting<S>) -> Wide<S> {
        if PAIRED { meeting.relative } else { meeting.relative - self.other.offset.load(simd) }
    }

    #[inline(always)]
    fn apply<S: Simd>(&self, simd: S, meeting: Meeting<S>, impulse: Wide<S>, rows: &mut [Row]) {
        self.own.apply(simd, meeting.own, impulse, rows);
        if let Some(other) = meeting.other {
            self.other.apply(simd, other, -impulse, rows);
        }
    }

    #[inline(always)]
    fn response<S: Simd, const PAIRED: bool>(&self, simd: S, impulse: Wide<S>) -> Wide<S> {
        let own = self.own.response(simd, impulse);
        if PAIRED { own + self.other.response(simd, impulse) } else { own }
    }

    /// Works out the masses, and applies the first guess.
    #[inline(always)]
    pub(super) fn start<S: Simd, const PAIRED: bool>(&mut self, simd: S, rows: &mut [Row]) {
        let (zero, one, tiny) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0), f32x8::splat(simd, TINY));
        let normal = self.normal.load(simd);
        let response = self.response::<S, PAIRED>(simd, normal);
        let along = response.dot(normal);
        self.normal_mass.store(one / along.max(tiny));
        self.coupling.store(response - normal * along);

        let is_along_x = normal.x.abs().simd_gt(0.6);
        let first = Vec3::new(
            is_along_x.select(normal.y, zero),
            is_along_x.select(-normal.x, normal.z),
            is_along_x.select(zero, -normal.y),
        );
        let (second, square) = (normal.cross(first), first.square());
        let (by_first, by_second) = (self.response::<S, PAIRED>(simd, first), self.response::<S, PAIRED>(simd, second));
        let (a, b, product) = (by_first.dot(first), by_second.dot(second), by_first.dot(second));
        let greatest = (a + b + ((a - b) * (a - b) + product * product * 4.0).sqrt()) * 0.5;
        self.slip_mass.store(square / greatest.max(tiny));

        let guess = self.slip_impulse.load(simd);
        let (pressing, slip) = (guess.dot(normal).max(zero), guess - normal * guess.dot(normal));
        self.normal_impulse.store(pressing);
        self.slip_impulse.store(slip);
        self.apply(simd, self.meet::<S, PAIRED>(simd, rows), normal * pressing + slip, rows);
    }

    #[inline(always)]
    pub(super) fn solve<S: Simd, const PAIRED: bool>(&mut self, simd: S, rows: &mut [Row]) {
        let (meeting, normal) = (self.meet::<S, PAIRED>(simd, rows), self.normal.load(simd));
        let relative = self.relative::<S, PAIRED>(simd, &meeting);
        let (opening, pressed) = (relative.dot(normal), self.normal_impulse.load(simd));
        let pressing = (pressed - (opening + self.gap.load(simd).max(0.0)) * self.normal_mass.load(simd)).max(0.0);
        let change = pressing - pressed;

        let (slip, held) =
            (relative - normal * opening + self.coupling.load(simd) * change, self.slip_impulse.load(simd));
        let holding = held - slip * self.slip_mass.load(simd);
        let holding = holding * (pressing * self.friction.load(simd) / (holding.square() + TINY).sqrt()).min(1.0);
        self.normal_impulse.store(pressing);
        self.slip_impulse.store(holding);
        self.apply(simd, meeting, normal * change + (holding - held), rows);
    }

    /// Gives whether any of them will overlap by more than its slop at the end of the step.
    #[inline(always)]
    pub(super) fn aim_push<S: Simd, const PAIRED: bool>(&mut self, simd: S, rows: &[Row], most: f32) -> bool {
        let opening = self.relative::<S, PAIRED>(simd, &self.meet::<S, PAIRED>(simd, rows)).dot(self.normal.load(simd));
        let overlap = -(self.gap.load(simd) + opening + self.slop.load(simd));
        self.slop.store(overlap.min(overlap * PUSH).min(most));
        self.push_impulse = Lanes::default();
        overlap.simd_gt(0.0).any_true()
    }

    #[inline(always)]
    pub(super) fn push<S: Simd, const PAIRED: bool>(&mut self, simd: S, rows: &mut [Row]) {
        let (meeting, normal) = (self.meet::<S, PAIRED>(simd, rows), self.normal.load(simd));
        let (lack, pushed) = (self.slop.load(simd) - meeting.relative.dot(normal), self.push_impulse.load(simd));
        let pushing = (pushed + lack * self.normal_mass.load(simd)).max(0.0);
        self.push_impulse.store(pushing);
        self.apply(simd, meeting, normal * (pushing - pushed), rows);
    }
}
