//! A step of the flights: moving them, and acting on what happened to each.

use alloc::vec::Vec;

use flinders_math::{Stream, Vector};

use super::contact::ContactContext;
use super::sweep::Stepper;
use super::{Fate, Flights, Impact, Launches, Outcome, Phase, Pool, Record, Thresholds, Trajectory};
use crate::body::{BodyBuffers, FINE, Surroundings};
use crate::collide::{DAMAGEABLE, Level};
use crate::context::Context;
use crate::effect::{Chains, Nozzle};
use crate::event::{EventData, HitPicker, RawHit};
use crate::settings::Settings;
use crate::space::METRE;
use crate::span::{FIXED_BITS, FIXED_ONE, Purpose};
use crate::structure::Knock;
use crate::time::{Birth, TICK};
use crate::{Effect, EndCause, EndsOn, FlightId, LaunchId, Simd};

/// An effect that a hit starts comes from this far off the surface, so that what it throws is on the right side.
const CLEAR_OF_SURFACE: i64 = METRE / 100;

/// All that a step of the flights needs.
pub(crate) struct StepContext<'a> {
    pub context: &'a mut Context,
    pub flights: &'a mut Flights,
    pub level: Level<'a>,
    pub chains: &'a mut Chains,
    pub buffers: &'a mut StepBuffers,
    pub simd: Simd,
}

/// Storage that is kept from step to step, and what this step has used of its limits.
#[derive(Clone, Default)]
pub(crate) struct StepBuffers {
    outcomes: Vec<Outcome>,
    /// Indices of records.
    pub due: Vec<u32>,
    /// This step's hits on structures, each with its flight's launch; and its hard landings.
    pub knocks: Vec<(LaunchId, Knock)>,
    pub landed: Vec<(FlightId, [i32; 3])>,
    hit_picker: HitPicker,
    reported_hits: usize,
    bodies: BodyBuffers,
}

impl StepBuffers {
    pub(crate) fn reserve(&mut self, flights: usize) {
        self.outcomes.reserve(flights);
        self.due.reserve(flights);
        self.hit_picker.reserve(flights);
        self.bodies.reserve(flights);
    }
}

impl StepContext<'_> {
    pub(crate) fn move_flights(&mut self) {
        self.buffers.reported_hits = 0;
        self.with_stepper(|stepper, pool, _, outcomes| stepper.step(pool, outcomes));
        let (settings, now) = (&self.context.settings, self.context.now());
        let around = Surroundings { settings, level: self.level, simd: self.simd, now };
        self.flights.bodies().step(around, &mut self.buffers.bodies, &mut self.buffers.outcomes);
    }

    fn with_stepper(&mut self, work: impl FnOnce(&Stepper<'_>, &mut Pool, &Launches, &mut Vec<Outcome>)) {
        let (settings, launches) = (&self.context.settings, &self.flights.launches);
        let thresholds = Thresholds::new(settings.step_rate);
        let contact = ContactContext { simd: self.simd, level: self.level, thresholds, now: self.context.now() };
        let &Settings { bounds, least_hit_speed, step_rate, .. } = settings;
        let stepper = Stepper { contact, launches, bounds, least_hit_speed, step_rate };
        work(&stepper, &mut self.flights.pool, launches, &mut self.buffers.outcomes);
    }

    /// Sets off the flights that were born during this step.
    pub(crate) fn start_newborns(&mut self) {
        let (mut due, now, timebase) =
            (core::mem::take(&mut self.buffers.due), self.context.now(), self.context.settings.timebase);
        self.flights.pool.ring_alarms(&[Phase::Waiting], now, &mut due);
        due.sort_unstable();
        self.with_stepper(|stepper, pool, launches, outcomes| {
            for index in due.drain(..) {
                let record = *pool.record(index);
                let launch = &launches[record.launch];
                let phase = launch.layer(record.part).map_or(Phase::Free, |layer| Phase::flying(layer.meets));
                let mut entry = pool.take(index);
                stepper.start(index, &record, &mut entry, phase, outcomes);
                entry.alarm =
                    timebase.alarm(Birth { tick: now, head_start: entry.head_start }, launch.life(record.part));
                pool.put(index, phase, &entry, now);
            }
        });
        self.buffers.due = due;
    }

    pub(crate) fn act_on_outcomes(&mut self) {
        let mut outcomes = core::mem::take(&mut self.buffers.outcomes);
        let group_of = |index| {
            let record = self.flights.pool.record(index);
            self.flights.launches[record.launch].sound_group(record.part)
        };
        let room = self.context.settings.most_hits as usize - self.buffers.reported_hits;
        self.buffers.reported_hits +=
            self.buffers.hit_picker.pick(&mut outcomes, self.context.settings.least_hit_speed, room, group_of);
        outcomes.retain(|outcome| outcome.reacts || outcome.fate != Fate::Flies || outcome.is_reported);
        outcomes.sort_unstable_by_key(|outcome| (outcome.record, outcome.fate == Fate::LeavesTheWorld));
        for outcome in outcomes.drain(..) {
            if !self.flights.pool.record(outcome.record).has_ended() {
                self.act_on(&outcome);
            }
        }
        self.buffers.outcomes = outcomes;
    }

    fn act_on(&mut self, outcome: &Outcome) {
        let record = *self.flights.pool.record(outcome.record);
        let launch = &self.flights.launches[record.launch];
        let (layer, stream) = (launch.layer(record.part), launch.flight_stream(record.part));
        let ends_on = layer.map_or(EndsOn::Nothing, |layer| layer.ends_on);
        if let Some(impact) = &outcome.impact {
            let damage = layer
                .map_or(0, |layer| (layer.damage.pick(stream, Purpose::Damage) + FIXED_ONE / 2) >> FIXED_BITS)
                as u32;
            let does_damage = damage > 0 && self.level.colliders[impact.item.collider as usize].mask & DAMAGEABLE != 0;
            let (sound, effect) = layer.map_or((None, None), |layer| (layer.hit_sound.clone(), layer.on_hit.clone()));
            let sound = sound.or_else(|| launch.as_break()?.substance(record.part).hit_sound.clone());
            let timebase = self.context.settings.timebase;
            let effect = effect.or_else(|| launch.as_break()?.throw.effect_of_hit(impact.speed, timebase).cloned());
            self.note_knock(&record, impact, damage);
            if outcome.is_reported || does_damage {
                self.report_hit(&record, impact, damage);
                if let Some(cue) = sound {
                    self.context.notify(
                        &self.flights.launches[record.launch],
                        record.part,
                        impact.point,
                        EventData::Sound(cue),
                    );
                }
            }
            if let Some(effect) = effect {
                let clear_of_surface = Vector::from(impact.point) + Vector::from(impact.normal).scale(CLEAR_OF_SURFACE);
                self.chain(&record, effect, Nozzle::at(clear_of_surface, impact.normal), stream, 0);
            }
        }
        let is_hit = outcome.impact.is_some();
        match (outcome.fate, ends_on) {
            (Fate::LeavesTheWorld, _) => self.flights.end(self.context, outcome.record, Some(EndCause::LeftTheWorld)),
            (Fate::IsCrushed, _) => self.flights.end(self.context, outcome.record, Some(EndCause::Contact)),
            (Fate::Rests, EndsOn::Rest | EndsOn::Hit) => self.expire(outcome.record, EndCause::Contact),
            (Fate::Flies, EndsOn::Hit) if is_hit => self.expire(outcome.record, EndCause::Contact),
            (Fate::Rests, _) => {
                let entry = self.flights.pool.take(outcome.record);
                self.flights.pool.put(outcome.record, Phase::Asleep, &entry, self.context.now());
            }
            (Fate::Flies, _) => {}
        }
    }

    /// Keeps a hit that may break the structure that it is on, or the piece itself.
    fn note_knock(&mut self, record: &Record, &Impact { item, point, normal, speed }: &Impact, damage: u32) {
        let (launch, settings) = (&self.flights.launches[record.launch], &self.context.settings);
        let (broken, metres_a_second) = (launch.as_break(), speed as f32 * FINE * settings.step_rate as f32);
        let energy = broken.map_or(0.0, |broken| broken.mass_of(record.part) * metres_a_second * metres_a_second / 2.0);
        if self.level.collider(item).is_structure() && (damage > 0 || energy >= Knock::LEAST_ENERGY) {
            let radius =
                broken.map_or(0, |it| it.distortion.length(it.fracture.pieces()[record.part as usize].body.radius));
            let generation = broken.and_then(|broken| broken.home).map_or(0, |home| home.generation);
            let knock = Knock { point, normal, damage, energy, speed: metres_a_second, radius, generation };
            self.buffers.knocks.push((launch.id, knock));
        }
        let is_hard = |least: i64| i64::from(speed) >= settings.timebase.speed(least);
        if broken.is_some_and(|it| it.throw.rebreak_speed.is_some_and(is_hard) && it.can_break_again(record.part)) {
            self.buffers.landed.push((record.id, point));
        }
    }

    pub(crate) fn report_hit(&mut self, record: &Record, impact: &Impact, damage: u32) {
        let collider = &self.level.colliders[impact.item.collider as usize];
        let [face, surface] = collider.source(impact.item.part);
        let hit = RawHit {
            flight: record.id,
            normal: impact.normal,
            speed: impact.speed,
            collider: collider.id,
            collider_tag: collider.tag,
            face,
            surface,
            damage: if collider.mask & DAMAGEABLE == 0 { 0 } else { damage },
        };
        self.context.notify(&self.flights.launches[record.launch], record.part, impact.point, EventData::Hit(hit));
    }

    pub(crate) fn end_lives(&mut self) {
        let mut due = core::mem::take(&mut self.buffers.due);
        self.flights.pool.ring_alarms(&[Phase::Free, Phase::Colliding, Phase::Asleep], self.context.now(), &mut due);
        self.flights.pool.bodies.ring_alarms(self.context.now(), &mut due);
        due.sort_unstable();
        due.drain(..).for_each(|index| self.expire(index, EndCause::Age));
        self.buffers.due = due;
    }

    /// Ends a flight in a way that starts its effect.
    fn expire(&mut self, index: u32, cause: EndCause) {
        let record = *self.flights.pool.record(index);
        let launch = &self.flights.launches[record.launch];
        if let Some(effect) = launch.layer(record.part).and_then(|layer| layer.on_end.clone()) {
            let (entry, now) = (self.flights.pool.entry(&record), self.context.now());
            let flown = u64::from(now.wrapping_sub(record.born)) * TICK + u64::from(entry.head_start);
            let overrun =
                flown.saturating_sub(self.context.settings.timebase.time(launch.life(record.part))).min(TICK - 1);
            let overrun = if cause == EndCause::Age { overrun } else { 0 };
            // Going back along its arc from a contact could go through the surface.
            let is_free = record.phase() != Phase::Asleep && entry.tumble.since != now;
            let back = if is_free { overrun as f64 / TICK as f64 } else { 0.0 };
            let (way, then) = Trajectory::of(&entry.motion, entry.drag).after(-back);
            let nozzle = Nozzle::at(Vector::from(entry.motion.position) + way, self.context.rulebook().up());
            let nozzle = Nozzle { velocity: then.velocity().narrow(), ..nozzle };
            self.chain(&record, effect, nozzle, launch.flight_stream(record.part).branch(0), overrun);
        }
        self.flights.end(self.context, index, Some(cause));
    }

    /// Has a flight start an effect, a fine time before the end of the step.
    pub(crate) fn chain(&mut self, record: &Record, effect: Effect, nozzle: Nozzle, stream: Stream, age: u64) {
        let launch = &self.flights.launches[record.launch];
        if self.chains.add(self.context, launch, effect, nozzle, stream, age) {
            self.context.notify(launch, record.part, nozzle.position, EventData::ChainLimit);
        }
    }
}
