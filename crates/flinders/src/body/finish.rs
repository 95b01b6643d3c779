//! The end of a body's step: it moves as the solver has found, bounces, and reports its hit.

use alloc::vec::Vec;

use flinders_body::{Contact, Vec3, Velocity, rebound};
use flinders_math::{ONE, Vector};

use super::active::TOUCHING_SPIN;
use super::level::point_at;
use super::set::Mode;
use super::step::{BodyBuffers, Step, presses};
use super::{Awake, Body, BodyParams, FINE};
use crate::flight::{Drag, Fate, Impact, Motion, Outcome, limit_speed};
use crate::rules::Rounding;
use crate::span::from_fixed;

/// What stops a round piece rolling or twirling for ever: a torque of this share of its weight times its radius,
/// and a loss of this share of its spin each second.
const ROLLING_RESISTANCE: f32 = 0.04;
const SPIN_DAMPING: f32 = 1.2;
/// A hull keeps the corners that real rubble loses as it tumbles, so the loss grows by so much for each second that
/// it has touched things, up to a limit.
const WEAR: f32 = 4.0;
const MOST_DAMPING: f32 = 6.0;

/// A body that strays by less than this share of its size from the way that was searched is simply lifted out.
pub(super) const SWERVE: f32 = 0.06;

/// As a velocity is stored, from metres a step.
#[inline(always)]
pub(crate) fn stored_velocity(velocity: Vec3) -> [i32; 3] {
    limit_speed(velocity.at_most(100.0).to_units(1.0 / FINE).into()).narrow()
}

impl Step<'_> {
    pub(super) fn finish(&mut self, outcomes: &mut Vec<Outcome>) {
        for index in 0..self.set.bodies.awake.len() {
            let slot = self.set.bodies.awake[index].slot as usize;
            let start = self.set.bodies.slots[slot];
            let (turn, impact) = if self.set.bodies.awake[index].mode == Mode::Escaping {
                self.slide_out(index);
                (Vec3::ZERO, None)
            } else {
                self.advance(index, &start)
            };
            let (awake, body) = (&mut self.set.bodies.awake[index], &self.set.bodies.slots[slot]);
            let turn = if body.rotation == start.rotation { Vec3::ZERO } else { turn };
            let ([x, y, z], active) = (turn.to_units(1.0 / Awake::TURN_UNIT), &self.buffers.actives[index]);
            awake.moved = (Vector::from(body.position) - start.position.into()).narrow();
            awake.turned = [x as i16, y as i16, z as i16];
            (awake.is_touching, awake.is_driven) = (active.is_touching, active.is_driven);

            let reacts = impact.is_some_and(|impact| {
                BodyParams::of(self.set.launches, body).broken.reacts()
                    || self.around.level.collider(impact.item).is_structure()
            });
            if let Some(impact) = impact.filter(|impact| reacts || impact.speed >= self.around.settings.least_hit_speed)
            {
                outcomes.push(Outcome {
                    record: body.record,
                    impact: Some(impact),
                    fate: Fate::Flies,
                    reacts,
                    is_reported: false,
                });
            }
            let ([least, greatest], born) =
                (self.around.settings.bounds, || self.set.records[body.record as usize].born);
            let is_outside =
                (0..3).any(|axis| body.position[axis] < least[axis] || body.position[axis] > greatest[axis]);
            let seconds = || self.around.now.wrapping_sub(born()) / self.around.settings.step_rate;
            if is_outside || self.around.level.has_lost(body.position[1], body.gravity, awake.velocity[1], seconds) {
                outcomes.push(Outcome::leaves(body.record));
            }
            self.note_calm(index, turn);
        }
    }

    /// Gives its turn, and its hardest hit.
    #[inline(always)]
    fn advance(&mut self, index: usize, start: &Body) -> (Vec3, Option<Impact>) {
        let (active, solver) = (&self.buffers.actives[index], &self.buffers.solver);
        let awake = &mut self.set.bodies.awake[index];
        let body = &mut self.set.bodies.slots[awake.slot as usize];
        let mut motion =
            Motion { position: body.position, velocity: awake.velocity, carry: awake.carry, gravity: body.gravity };
        let mut velocity = Velocity { linear: active.travel.way, angular: awake.spin() };
        let push = if active.solved == 0 { Velocity::default() } else { solver.push(active.solved) };
        // One that touches nothing flies in integers, exactly as a point does.
        if active.is_touching {
            let solved = solver.velocity(active.solved);
            velocity = Velocity { angular: solved.angular.at_most(TOUCHING_SPIN), ..solved };
            motion.velocity = stored_velocity(velocity.linear - Vec3::Y * (body.gravity as f32 * (FINE / 2.0)));
        }
        motion.advance(1, Rounding::MODERN);
        let push =
            Velocity { linear: push.linear.at_most(2.0 * self.tuning.most_push), angular: push.angular.at_most(0.1) };
        let mut moved = Velocity { linear: velocity.linear + push.linear, angular: velocity.angular + push.angular };
        body.position = point_at(motion.position, push.linear).narrow();
        if moved.angular.square() > FINE * FINE {
            body.rotation = body.rotation().turned(moved.angular).to_units();
        }
        (awake.velocity, awake.carry) = (motion.velocity, motion.carry);

        let mut impact = None;
        if active.solved != 0 || active.room.is_some() {
            let placed = BodyParams::of(self.set.launches, start).unturned();
            let swerve = (moved.linear - active.travel.way).length()
                + (moved.angular - active.travel.turn).length() * placed.radius;
            // Every contact stops the fall that gravity would have given, and a turn bends a straight way.
            let surprise = (swerve - active.fall).max(0.0) + moved.angular.square() * placed.radius / 2.0;
            let is_sinking = active.is_sinking(&self.buffers.contacts, &moved, placed.skin);
            let (has_swerved, is_touching, fall) = (surprise > SWERVE * placed.size, active.is_touching, active.fall);
            if has_swerved && matches!(awake.mode, Mode::Plain | Mode::Thrown) {
                self.cut_short(index, start, &mut moved);
            }
            if is_touching {
                let resistance = ROLLING_RESISTANCE * fall / placed.radius;
                let seconds = f32::from(self.set.bodies.awake[index].restless) * self.tuning.step;
                let damping = (SPIN_DAMPING + WEAR * seconds).min(MOST_DAMPING);
                let spin = velocity.angular * (1.0 - damping * self.tuning.step);
                self.set.bodies.awake[index].set_spin(spin - spin.at_most(resistance));
                impact = self.bounce(index, start, velocity);
            }
            self.keep_out_of_level(index, start, surprise, is_sinking);
        }
        if start.drag != Drag::NONE {
            let awake = &mut self.set.bodies.awake[index];
            motion.velocity = awake.velocity;
            motion.drag(start.drag);
            awake.velocity = motion.velocity;
        }
        (moved.angular, impact)
    }

    /// Takes a body back to where its move would have met the level. It keeps its speed for the next step's solver.
    fn cut_short(&mut self, index: usize, start: &Body, moved: &mut Velocity) {
        let share = self.free_share(index, start, moved);
        if share < 1.0 {
            *moved = Velocity { linear: moved.linear * share, angular: moved.angular * share };
            let body = &mut self.set.bodies.slots[self.set.bodies.awake[index].slot as usize];
            body.position = point_at(start.position, moved.linear).narrow();
            body.rotation = start.rotation().turned(moved.angular).to_units();
        }
    }

    /// If it has hit the level in this step, ends the blow and gives the hardest part of it.
    #[inline(always)]
    fn bounce(&mut self, index: usize, start: &Body, mut velocity: Velocity) -> Option<Impact> {
        let BodyBuffers { actives, contacts, links, rebounds, solver, .. } = &mut *self.buffers;
        let (active, awake) = (&actives[index], &mut self.set.bodies.awake[index]);
        let (body, mass, before) =
            (&self.set.bodies.slots[awake.slot as usize], solver.mass(active.solved), active.velocity());
        let pressing = active.level_contacts.clone().map(|index| (&contacts[index as usize], &links[index as usize]));
        let pressing = pressing.filter(|(contact, _)| presses(contact, 1.0 / mass.inverse));
        let closing = |contact: &Contact| (contact.beyond - before.at(contact.offset)).dot(contact.normal);
        let is_hit = |contact: &Contact| closing(contact) > 2.0 * active.fall + self.tuning.least_hit;
        let hits = pressing.clone().filter(|(contact, _)| is_hit(contact));
        let (hardest, link) = hits.reduce(|best, next| if closing(next.0) > closing(best.0) { next } else { best })?;

        // The speed at the moment of the hit, and not the mean of the step, or a bounce could gain energy.
        let speed = |contact: &Contact| {
            let pull = -contact.normal.y * body.gravity as f32 * FINE;
            let at_first = closing(contact) - pull / 2.0;
            libm::sqrtf((at_first * at_first + 2.0 * pull * contact.gap.max(0.0)).max(0.0))
        };
        let bounce = BodyParams::of(self.set.launches, body).bounce();
        rebounds.clear();
        rebounds.extend(pressing.map(|(contact, link)| {
            let bounce = (bounce * from_fixed(self.around.level.collider(link.feature).bounce) as f32).min(1.0);
            let leaving = if is_hit(contact) { bounce * speed(contact) } else { 0.0 };
            let gap = if leaving > self.tuning.least_bounce.max(active.fall) { leaving } else { 0.0 };
            let offset = (contact.offset + velocity.angular.cross(contact.offset)).at_most(contact.offset.length());
            Contact { offset, gap, impulse: Vec3::ZERO, ..*contact }
        }));
        rebound(mass, &before, &mut velocity, rebounds);
        awake.velocity = stored_velocity(velocity.linear);
        awake.set_spin(velocity.angular.at_most(TOUCHING_SPIN));

        let skin = BodyParams::of(self.set.launches, body).unturned().skin;
        let way = before.at(hardest.offset) * (hardest.gap.max(0.0) / closing(hardest)).min(1.0);
        let point = hardest.offset + way - hardest.normal * (skin + hardest.gap.min(0.0));
        Some(Impact {
            item: link.feature,
            point: point_at(start.position, point).narrow(),
            normal: hardest.normal.to_units(ONE as f32),
            speed: (speed(hardest) / FINE) as i32,
        })
    }
}
