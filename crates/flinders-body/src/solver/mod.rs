//! Finding the impulses that keep contacts from closing, by projected Gauss-Seidel.
//!
//! Eight contacts that share no body are solved at once. Each body still meets its contacts in the order in which
//! they were given, so the result is that of solving them one by one. Overlap is undone by a second pass that moves
//! bodies and gives them no speed, so it adds no energy.

mod batch;
mod rebound;
mod rows;

use alloc::vec::Vec;

use fearless_simd::{Level, Simd, dispatch};

pub use rebound::rebound;

use crate::wide::WIDTH;
use crate::{Symmetric, Vec3};
use batch::Batch;
use rows::Row;

/// Stands for whatever a contact cannot move.
pub const FIXED: u32 = u32::MAX;

const ROUNDS: usize = 8;
const PUSH_ROUNDS: usize = 3;

/// How a body answers an impulse, in the world's directions.
#[derive(Clone, Copy, Debug, Default)]
pub struct Mass {
    /// One over the mass.
    pub inverse: f32,
    /// The inverse of the inertia tensor.
    pub inverse_inertia: Symmetric,
}

/// A body's move and turn in one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Velocity {
    /// Of its centre.
    pub linear: Vec3,
    /// The axis times the angle.
    pub angular: Vec3,
}

impl Velocity {
    /// That of a point of the body.
    #[inline(always)]
    pub fn at(&self, offset: Vec3) -> Vec3 {
        self.linear + self.angular.cross(offset)
    }

    /// Applies an impulse at a point of the body.
    #[inline(always)]
    pub fn apply(&mut self, mass: &Mass, offset: Vec3, impulse: Vec3) {
        self.linear += impulse * mass.inverse;
        self.angular += mass.inverse_inertia.apply(offset.cross(impulse));
    }
}

/// A point at which a body must not go into something.
#[derive(Clone, Copy, Debug, Default)]
pub struct Contact {
    /// Its place among the solver's bodies.
    pub body: u32,
    /// Another, or [`FIXED`].
    pub other: u32,
    /// From the body's centre.
    pub offset: Vec3,
    /// From the other's centre; or, if it is fixed, how far its surface moves in the step.
    pub beyond: Vec3,
    /// Of unit length, and towards the body.
    pub normal: Vec3,
    /// How far it may close; below 0 if they overlap.
    pub gap: f32,
    /// An overlap that is left alone, so that a contact at rest stays closed.
    pub slop: f32,
    /// The coefficient of friction.
    pub friction: f32,
    /// On the body: a first guess, and then the answer.
    pub impulse: Vec3,
}

/// The bodies of one step, and storage that is kept from step to step.
#[derive(Clone, Default)]
pub struct Solver {
    masses: Vec<Mass>,
    velocities: Vec<Row>,
    pushes: Vec<Row>,
    /// Those between two bodies, and then those against what is fixed, which so has the last word.
    batches: Vec<Batch>,
    /// How many contacts each batch has.
    counts: Vec<u8>,
    /// The first batch that each body's next contact may go in.
    next: Vec<u32>,
}

impl Solver {
    /// Makes room ahead of time.
    pub fn reserve(&mut self, bodies: usize, contacts: usize) {
        self.masses.reserve(bodies + 1);
        self.velocities.reserve(bodies + 1);
        self.pushes.reserve(bodies + 1);
        self.next.reserve(bodies + 1);
        self.batches.reserve(contacts / WIDTH);
        self.counts.reserve(contacts / WIDTH);
    }

    /// Forgets every body.
    pub fn clear(&mut self) {
        self.masses.clear();
        self.velocities.clear();
        // The unused places of a batch refer to this one, which nothing can move.
        self.add(Mass::default(), Velocity::default());
    }

    /// Adds a body, and gives its place.
    #[inline(always)]
    pub fn add(&mut self, mass: Mass, velocity: Velocity) -> u32 {
        self.masses.push(mass);
        self.velocities.push(Row::from(velocity));
        self.masses.len() as u32 - 1
    }

    /// As it was added.
    #[inline(always)]
    pub fn mass(&self, body: u32) -> &Mass {
        &self.masses[body as usize]
    }

    /// As it was added, or has been solved.
    #[inline(always)]
    pub fn velocity(&self, body: u32) -> Velocity {
        self.velocities[body as usize].into()
    }

    /// How it must move besides, to get out of what it is in.
    #[inline(always)]
    pub fn push(&self, body: u32) -> Velocity {
        self.pushes[body as usize].into()
    }

    /// Solves one step. No overlap is undone by more than `most_push`.
    pub fn solve(&mut self, level: Level, contacts: &mut [Contact], most_push: f32) {
        self.pushes.clear();
        self.pushes.resize(self.masses.len(), Row::default());
        self.counts.clear();
        self.schedule(contacts, false);
        let paired = self.counts.len();
        self.schedule(contacts, true);
        dispatch!(level, simd => self.iterate(simd, paired, most_push));
        for (batch, &count) in self.batches.iter().zip(&self.counts) {
            (0..count.into()).for_each(|lane| batch.answer(lane, contacts));
        }
    }

    /// Puts each contact of one kind in the first batch with room that comes after its bodies' others.
    fn schedule(&mut self, contacts: &[Contact], is_fixed: bool) {
        let mut first_open = self.counts.len();
        self.next.clear();
        self.next.resize(self.masses.len(), 0);
        for (index, contact) in contacts.iter().enumerate().filter(|(_, contact)| (contact.other == FIXED) == is_fixed)
        {
            let (body, other) = (contact.body as usize, if is_fixed { contact.body } else { contact.other } as usize);
            let mut batch = first_open.max(self.next[body].max(self.next[other]) as usize);
            while self.counts.get(batch) == Some(&(WIDTH as u8)) {
                first_open += usize::from(batch == first_open);
                batch += 1;
            }
            if batch == self.counts.len() {
                self.counts.push(0);
                if batch == self.batches.len() {
                    self.batches.push(Batch::default());
                }
            }
            self.batches[batch].set(self.counts[batch].into(), index as u32, contact, &self.masses);
            self.counts[batch] += 1;
            (self.next[body], self.next[other]) = (batch as u32 + 1, batch as u32 + 1);
        }
        let nothing = Contact { other: if is_fixed { FIXED } else { 0 }, gap: 1.0, ..Contact::default() };
        for (batch, &count) in self.batches.iter_mut().zip(&self.counts).skip(first_open) {
            (count.into()..WIDTH).for_each(|lane| batch.set(lane, 0, &nothing, &self.masses));
        }
    }

    #[inline(always)]
    fn iterate<S: Simd>(&mut self, simd: S, paired: usize, most_push: f32) {
        let Self { velocities, pushes, batches, counts, .. } = self;
        let (pairs, fixed) = batches[..counts.len()].split_at_mut(paired);
        for batch in &mut *pairs {
            batch.start::<S, true>(simd, velocities);
        }
        for batch in &mut *fixed {
            batch.start::<S, false>(simd, velocities);
        }
        for _ in 0..ROUNDS {
            for batch in &mut *pairs {
                batch.solve::<S, true>(simd, velocities);
            }
            for batch in &mut *fixed {
                batch.solve::<S, false>(simd, velocities);
            }
        }
        let mut overlaps = false;
        for batch in &mut *pairs {
            overlaps |= batch.aim_push::<S, true>(simd, velocities, most_push);
        }
        for batch in &mut *fixed {
            overlaps |= batch.aim_push::<S, false>(simd, velocities, most_push);
        }
        for _ in 0..if overlaps { PUSH_ROUNDS } else { 0 } {
            for batch in &mut *pairs {
                batch.push::<S, true>(simd, pushes);
            }
            for batch in &mut *fixed {
                batch.push::<S, false>(simd, pushes);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ball(mass: f32) -> Mass {
        let moment = 1.0 / (0.4 * mass);
        Mass {
            inverse: 1.0 / mass,
            inverse_inertia: Symmetric { diagonal: Vec3::new(moment, moment, moment), products: Vec3::ZERO },
        }
    }

    fn moving(x: f32, y: f32) -> Velocity {
        Velocity { linear: Vec3::new(x, y, 0.0), angular: Vec3::ZERO }
    }

    #[test]
    fn balls_that_meet_keep_their_momentum_and_close_their_gap() {
        let mut solver = Solver::default();
        solver.clear();
        let (body, other) = (solver.add(ball(1.0), moving(0.0, -1.0)), solver.add(ball(3.0), moving(0.0, 0.0)));
        let contact =
            Contact { body, other, offset: -Vec3::Y, beyond: Vec3::Y, normal: Vec3::Y, gap: 0.2, ..Contact::default() };
        solver.solve(Level::baseline(), &mut [contact], 1.0);
        let [one, other] = [body, other].map(|body| solver.velocity(body).linear.y);
        assert!((one + 3.0 * other + 1.0).abs() < 1e-6 && (other - one - 0.2).abs() < 1e-6);
    }

    #[test]
    fn a_skidding_ball_that_grips_rolls_at_five_sevenths_of_its_speed() {
        for (friction, expected) in [(10.0, 5.0 / 7.0), (0.1, 0.9)] {
            let mut solver = Solver::default();
            solver.clear();
            let body = solver.add(ball(2.0), moving(1.0, -1.0));
            let contact =
                Contact { body, other: FIXED, offset: -Vec3::Y, normal: Vec3::Y, friction, ..Contact::default() };
            solver.solve(Level::baseline(), &mut [contact], 1.0);
            assert!((solver.velocity(body).linear - Vec3::new(expected, 0.0, 0.0)).length() < 1e-5);
        }
    }
}
