//! What a firing sets going besides its flights, and the effects that ride on flights.
//!
//! It needs the level, so it waits until the command or the step that fired the effect is over.

use alloc::vec::Vec;
use core::ops::RangeInclusive;

use flinders_math::{Quaternion, Stream, Vector};

use super::emitter::Link;
use super::steer::{Pilot, Steered};
use super::{Effect, Emitters, Firing, Guide, Nozzle, Tuned};
use crate::collide::Level;
use crate::context::Context;
use crate::event::EventData;
use crate::flight::{Detonation, Flights, Phase, Record, Source, Trajectory};
use crate::geometry::{Affine, Vec3};
use crate::rules::Rounding;
use crate::space::EXTENT;
use crate::span::Purpose;
use crate::time::TICK;
use crate::world::{Scratch, State};
use crate::{FlightId, LaunchId};

/// The way that a flight would have come is held against the level in chords of this many ticks.
const CHORD_TICKS: u32 = 4;

/// An effect that has just been fired. Its launch may be over already.
#[derive(Clone)]
pub(crate) struct Fired {
    pub launch: LaunchId,
    pub tag: u64,
    pub effect: Effect,
    pub nozzle: Nozzle,
    pub stream: Stream,
    pub tuned: Tuned,
    /// The ids of what it threw.
    pub flights: RangeInclusive<u64>,
}

impl State {
    /// Finishes what the last command began.
    pub(crate) fn settle_effects(&mut self, scratch: &mut Scratch) {
        let mut boarded = 0;
        loop {
            let mut fired = core::mem::take(&mut self.emitters.fired);
            fired.drain(..).for_each(|fired| self.set_going(scratch, &fired));
            self.emitters.fired = fired;
            let room = self.context.settings.most_chained - boarded;
            match self.emitters.board(&mut self.context, &mut self.flights, room) {
                0 => return self.emitters.ribbons.keep_newest(self.context.settings.most_ribbons as usize),
                count => boarded += count,
            }
        }
    }

    fn set_going(&mut self, scratch: &mut Scratch, fired: &Fired) {
        self.leave_decals(fired);
        for blast in &fired.effect.def().blasts {
            let (centre, scale) = (fired.nozzle.position.into(), fired.nozzle.scale);
            self.detonate(scratch, &Detonation { blast, centre, scale, spares_newborn: true });
        }
        if let Some(slot) = self.flights.launches.find(fired.launch) {
            self.emitters.ribbons.add_of_emitter(&mut self.context, &self.flights, &self.flights.launches[slot]);
        }
        let is_warm = fired.effect.def().prewarm.greatest > 0;
        for id in fired.flights.clone().map(FlightId).take_while(|_| is_warm || fired.effect.has_followers()) {
            let Some(index) = self.flights.pool.find(id) else { continue };
            let (mut steered, mut path) = (Steered::new(id), Vec::new());
            if is_warm && !self.catch_up(index, &mut steered, &mut path) {
                self.flights.end(&mut self.context, index, None);
            } else {
                self.emitters.adopt(&mut self.context, &self.flights, index, steered);
                self.emitters.ribbons.set_past(id, &path);
            }
        }
    }

    /// Flies one that was thrown before its effect was fired up to the present, and notes its path if it has a trail.
    /// Gives false if it would have hit something.
    fn catch_up(&mut self, index: u32, steered: &mut Steered, path: &mut Vec<[i32; 3]>) -> bool {
        let (record, now) = (*self.flights.pool.record(index), self.context.now());
        let (launch, mut entry) = (&self.flights.launches[record.launch], self.flights.pool.entry(&record));
        let (Some(emitter), Some(layer)) = (launch.as_emitter(), launch.layer(record.part)) else { return true };
        if record.phase() == Phase::Waiting {
            return true;
        }
        let (mut from, mut fields) = (Vector::from(entry.motion.position), Vec::new());
        let (way, onward) = Trajectory::of(&entry.motion, entry.drag).after(f64::from(entry.head_start) / TICK as f64);
        entry.motion = onward.start_at(from + way).0;
        for left in (0..=now.wrapping_sub(record.born)).rev() {
            let to = Vector::from(entry.motion.position);
            path.extend(layer.trail.as_ref().map(|_| entry.motion.position));
            if to.max_abs() > EXTENT {
                return false;
            } else if left.is_multiple_of(CHORD_TICKS) {
                let mut colliders = self.colliders.list.iter().filter(|collider| collider.is_in(layer.mask()));
                if colliders.any(|collider| collider.first_surface(from, to).is_some()) {
                    return false;
                }
                from = to;
            }
            if left > 0 {
                let age = emitter.age.saturating_sub(u64::from(left - 1) * TICK);
                if layer.is_steered()
                    && let Some(pilot) = Pilot::new(&self.context, launch, record.part, age, &mut fields)
                {
                    entry.motion = pilot.steer(steered, &record, &entry, now.wrapping_sub(left));
                }
                entry.motion.advance(1, Rounding::MODERN);
                entry.motion.drag(entry.drag);
            }
        }
        self.flights.pool.redirect(index, &entry.motion);
        true
    }
}

impl Emitters {
    /// Takes on a new flight, if its layer asks for more than a flight is.
    pub(super) fn adopt(&mut self, context: &mut Context, flights: &Flights, index: u32, steered: Steered) {
        let record = flights.pool.record(index);
        let Some(layer) = flights.launches[record.launch].layer(record.part) else { return };
        self.steered.extend(layer.is_steered().then_some(steered));
        self.carriers.extend(layer.carries.as_ref().map(|_| record.id));
        if layer.trail.is_some() {
            self.ribbons.add_of_flight(context, flights, record);
        }
    }

    /// Fires the effects of up to `room` carriers that have begun to fly, and gives how many. The rest wait.
    fn board(&mut self, context: &mut Context, flights: &mut Flights, room: u32) -> u32 {
        let (mut carriers, mut count) = (core::mem::take(&mut self.carriers), 0);
        carriers.retain(|&id| {
            let Some(record) = flights.pool.find(id).map(|index| *flights.pool.record(index)) else { return false };
            if record.phase() == Phase::Waiting || count == room {
                return true;
            }
            let (parent, position) = (&flights.launches[record.launch], flights.pool.entry(&record).motion.position);
            let effect = parent.layer(record.part).and_then(|layer| layer.carries.clone());
            let (Some(effect), Some(emitter)) = (effect, parent.as_emitter()) else { return false };
            count += 1;
            if parent.depth >= context.settings.chain_depth {
                if count == 1 {
                    context.notify(parent, record.part, position, EventData::ChainLimit);
                }
                return false;
            }
            let nozzle = Nozzle { scale: parent.scale(), ..Nozzle::at(position.into(), Vec3::Y.to_unit()) };
            let guide = Guide { rides: Some(id), ..emitter.guide.handed_on() };
            let stream = Purpose::Carried.branch(parent.flight_stream(record.part));
            let (firing, link) =
                (Firing::once(effect, nozzle, parent.tag), Link { stream, depth: parent.depth + 1, age: 0 });
            self.fire(context, flights, Firing { guide, ..firing }, link);
            false
        });
        self.carriers = carriers;
        count
    }

    /// Aims each emitter that rides a flight at where that will be after the next step, and stops those whose flights
    /// have ended.
    pub(super) fn ride(&mut self, flights: &mut Flights, level: &Level<'_>) {
        for position in 0..self.followed.len() {
            let launch = self.followed[position];
            let slot = flights.launches.find(launch);
            let Some(flight) = slot.and_then(|slot| flights.launches[slot].as_emitter()?.guide.rides) else { continue };
            match (slot, flights.pool.find(flight)) {
                (Some(slot), Some(index)) => lead(flights, slot, index, Some(level)),
                // It may have nothing more to throw.
                _ => _ = self.stop(flights, launch),
            }
        }
    }
}

/// The axes of an emitter on a flight: those that it had, turned as little as brings its y along the flight's way.
fn axes_along(axes: [[i32; 3]; 3], velocity: [i32; 3]) -> [[i32; 3]; 3] {
    let Some(heading) = Vector::from(velocity).try_normalize() else { return axes };
    let own = Affine::linear(axes.map(Vec3::of_unit)).rotation();
    let rotation = own.then(Quaternion::between(own.rotate(Vec3::Y.to_unit().into()), heading)).renormalize();
    [Vec3::X, Vec3::Y, Vec3::Z].map(|axis| rotation.rotate(axis.to_unit().into()).narrow())
}

impl Nozzle {
    /// The same on a flight.
    pub(super) fn on(self, flights: &Flights, record: &Record) -> Self {
        let motion = flights.pool.entry(record).motion;
        let position = Self::at(motion.position.into(), self.toward).position;
        Self { position, axes: axes_along(self.axes, motion.velocity), velocity: motion.velocity, ..self }
    }
}

/// Moves an emitter to where its flight is going, or to the surface that is in the way.
pub(super) fn lead(flights: &mut Flights, slot: u32, index: u32, level: Option<&Level<'_>>) {
    let record = flights.pool.record(index);
    let (motion, is_flying) =
        (flights.pool.entry(record).motion, record.phase() != Phase::Asleep && record.phase() != Phase::Waiting);
    let mut next = motion;
    next.advance(is_flying.into(), Rounding::MODERN);
    let (from, to) = (Vector::from(motion.position), Vector::from(next.position));
    let level = level.filter(|_| is_flying && record.phase() != Phase::Free);
    let layer = flights.launches[record.launch].layer(record.part);
    let to = (level.zip(layer))
        .and_then(|(level, layer)| level.cast(from, to, layer.mask()))
        .map_or(to, |hit| hit.point + (from - hit.point).shift_round(4));
    if let Source::Emitter(emitter) = &mut flights.launches[slot].source {
        let axes = axes_along(emitter.nozzle.axes, if is_flying { next.velocity } else { [0; 3] });
        emitter.move_to(Nozzle::at(to, [0; 3]).position, axes);
    }
}
