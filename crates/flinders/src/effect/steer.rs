//! Flights that do more than fall: those that go with their emitter, orbit it, feel a layer's forces or change speed.
//!
//! Each is given a velocity for the coming step that has all of that in it, and is then stepped as any other. So it
//! collides along the way that it really goes, and no other flight pays for it.

use alloc::vec::Vec;

use flinders_math::{Vector, digest};

use super::{Cursor, Emitter, Emitters, Layer, NUMBER_BITS};
use crate::FlightId;
use crate::context::Context;
use crate::flight::{Drag, FlightState, Flights, Launch, Motion, Phase, Record, limit_speed};
use crate::force::{Field, Forces};
use crate::geometry::{Affine, Vec3};
use crate::space::{EXTENT, GREATEST_VELOCITY, METRE};
use crate::span::{FIXED_ONE, Purpose, from_fixed};
use crate::time::TICK;

/// Units of velocity in a unit of position a step.
const FINE: f64 = 256.0;
/// A bounce is not undone by dividing by a factor of speed that is less than this.
const LEAST_FACTOR: f64 = 0.05;

/// What was added to a flight's own velocity for the last step.
#[derive(Clone, Copy)]
pub(crate) struct Steered {
    pub flight: FlightId,
    /// By its emitter's move, its orbit and its radial speed.
    drift: [i32; 3],
    /// By its curve of speed.
    boost: [i32; 3],
}

digest!(Steered { flight, drift, boost });
stored!(Steered as StoredSteered { flight: FlightId, drift: [i32; 3], boost: [i32; 3] });

impl Steered {
    pub(super) fn new(flight: FlightId) -> Self {
        Self { flight, drift: [0; 3], boost: [0; 3] }
    }
}

/// What the flights of one layer share in one step.
pub(super) struct Pilot<'a> {
    launch: &'a Launch,
    layer: &'a Layer,
    rate: f64,
    /// The emitter's mouth at the start of the step, and the layer's aim.
    centre: Vec3,
    axis: Vec3,
    /// Of a layer in local space.
    carry: Option<Affine>,
    /// Each with the index of its definition.
    fields: &'a [(Field, u32)],
}

impl<'a> Pilot<'a> {
    /// For the step that ends when the emitter is of this age.
    pub(super) fn new(
        context: &Context,
        launch: &'a Launch,
        part: u32,
        age: u64,
        fields: &'a mut Vec<(Field, u32)>,
    ) -> Option<Self> {
        let (Emitter { nozzle, course, .. }, layer, rate) =
            (launch.as_emitter()?, launch.layer(part)?, context.settings.step_rate);
        let seconds = (age as f64 / TICK as f64 - 0.5).max(0.0) / f64::from(rate);
        let stream = Purpose::Force.branch(launch.stream.branch(!u64::from(part >> NUMBER_BITS)));
        let field =
            |(index, def)| Some((Field::new(def, nozzle, stream.branch(u64::from(index)), seconds, rate)?, index));
        fields.clear();
        fields.extend((0u32..).zip(&layer.forces).filter_map(field));
        let (course, is_local) = (course.as_ref()?, layer.local);
        let frame = course.frames[usize::from(!is_local)];
        let axis = Vec3::of_unit(super::Nozzle { axes: frame.axes, ..*nozzle }.axis(layer));
        let carry = course.carry().filter(|_| is_local);
        Some(Self { launch, layer, rate: rate.into(), centre: Vec3::of(frame.origin), axis, carry, fields })
    }

    /// The motion for the step that starts at `now`.
    pub(super) fn steer(&self, steered: &mut Steered, record: &Record, entry: &FlightState, now: u32) -> Motion {
        let (layer, motion, stream) = (self.layer, entry.motion, self.launch.flight_stream(record.part));
        let ticks = f64::from(now.wrapping_sub(record.born)) + f64::from(entry.head_start) / TICK as f64;
        let life = from_fixed(self.launch.life(record.part)) * self.rate;
        let share = |ticks: f64| if life > 0.0 { (ticks / life) as f32 } else { 0.0 };
        let factor = |ticks: f64| f64::from(layer.speed_curve.at(share(ticks))[0]);

        let kept = kept_by(entry.drag);
        let mut own = Vec3::of(motion.velocity) - Vec3::of(steered.drift) * kept;
        own = match entry.tumble.since == now && steered.boost != [0; 3] {
            true => own / factor(ticks - 0.5).max(LEAST_FACTOR),
            false => own - Vec3::of(steered.boost) * kept,
        };
        let position = Vec3::of(motion.position);
        let in_metres = self.rate / FIXED_ONE as f64;
        for (field, index) in self.fields {
            let [strength] = layer.forces[*index as usize].strength_curve.at(field.share.unwrap_or(share(ticks + 0.5)));
            own +=
                field.acceleration(position / METRE as f64, own * in_metres, strength.into()) / (in_metres * self.rate);
        }

        let fall = Vec3::Y * f64::from(motion.gravity / 2);
        let mut boost = (own + fall) * (factor(ticks + 0.5) - 1.0);
        let mut drift = self.circling(position - self.centre, stream) * factor(ticks + 0.5);
        let mut start = Vector::from(motion.position);
        if let Some(carry) = &self.carry {
            let way = carry.apply(position) - position;
            [own, boost, drift] = [own, boost, drift].map(|vector| carry.turn(vector));
            // An emitter that jumps takes its flights along, faster than any can fly.
            if way.length() * FINE > (GREATEST_VELOCITY / 2) as f64 {
                start = clamped(position + way);
            } else {
                drift += way;
            }
        }
        let [own, boost, drift] = [own, boost, drift * FINE].map(|vector| limit_speed(vector.round()));
        (steered.drift, steered.boost) = (drift.narrow(), boost.narrow());
        Motion { position: start.narrow(), velocity: limit_speed(own + boost + drift).narrow(), ..motion }
    }

    /// How far its orbit and its radial speed take a flight that is this far from the centre.
    fn circling(&self, offset: Vec3, stream: flinders_math::Stream) -> Vec3 {
        let (orbit, radial) =
            (self.layer.orbit.pick(stream, Purpose::Orbit), self.layer.radial.pick(stream, Purpose::Radial));
        let turned =
            if orbit == 0 { offset } else { offset.turned(self.axis, from_fixed(orbit).to_radians() / self.rate) };
        let out = if self.layer.orbit == crate::Span::default() { turned } else { turned.reject(self.axis) };
        let step = from_fixed(radial) * from_fixed(self.launch.scale()) * METRE as f64 / self.rate;
        let outward = (radial != 0).then(|| out.try_normalize()).flatten();
        turned - offset + outward.map_or(Vec3::ZERO, |unit| unit * step.max(-out.length()))
    }
}

/// The share of a velocity that is left after a step.
fn kept_by(drag: Drag) -> f64 {
    1.0 - f64::from(drag.0) / f64::from(Drag::WHOLE)
}

fn clamped(position: Vec3) -> Vector {
    position.round().map(|coordinate| coordinate.clamp(-EXTENT - 1, EXTENT + 1))
}

impl Emitters {
    /// Gives flights their velocities for the coming step.
    pub(crate) fn steer(&mut self, context: &Context, flights: &mut Flights, forces: &mut Forces) {
        let Flights { pool, launches, .. } = &mut *flights;
        let mut cursor = Cursor::default();
        self.steered.retain(|steered| cursor.find(pool, steered.flight).is_some());
        let mut rest = &mut self.steered[..];
        // Neighbours are mostly of one layer.
        while let Some(first) =
            rest.first().and_then(|steered| pool.find(steered.flight)).map(|index| *pool.record(index))
        {
            let launch = &launches[first.launch];
            let age = launch.as_emitter().and_then(|emitter| emitter.course).map_or(0, |course| course.age);
            let pilot = Pilot::new(context, launch, first.part, age, &mut forces.of_layer);
            let mut done = 0;
            for steered in rest.iter_mut() {
                let Some(index) = cursor.find(pool, steered.flight) else { break };
                let record = *pool.record(index);
                if (record.launch, record.part >> NUMBER_BITS) != (first.launch, first.part >> NUMBER_BITS) {
                    break;
                }
                done += 1;
                let (Some(pilot), entry) = (&pilot, pool.entry(&record)) else { continue };
                match (record.phase(), &pilot.carry) {
                    (Phase::Free | Phase::Colliding, _) => {
                        pool.redirect(index, &pilot.steer(steered, &record, &entry, context.now()))
                    }
                    (Phase::Waiting, Some(carry)) => {
                        let position = clamped(carry.apply(Vec3::of(entry.motion.position))).narrow();
                        let velocity = limit_speed(carry.turn(Vec3::of(entry.motion.velocity)).round()).narrow();
                        pool.set_motion(index, &Motion { position, velocity, ..entry.motion });
                    }
                    _ => *steered = Steered::new(steered.flight),
                }
            }
            rest = &mut rest[done..];
        }
        forces.gather(
            context,
            flights,
            self.followed.iter().copied().filter(|id| self.active.binary_search(id).is_ok()),
        );
        forces.stir(context, flights);
    }

    /// Gives the flights that were born in this step their emitters' moves, so that they are drawn with it.
    pub(super) fn carry_newborns(&mut self, flights: &mut Flights, now: u32) {
        let mut cursor = Cursor::default();
        for steered in &mut self.steered {
            let Some(index) = cursor.find(&flights.pool, steered.flight) else { continue };
            let record = flights.pool.record(index);
            let launch = &flights.launches[record.launch];
            let is_new = record.born == now && matches!(record.phase(), Phase::Free | Phase::Colliding);
            if is_new
                && launch.layer(record.part).is_some_and(|layer| layer.local)
                && let Some(back) = launch.as_emitter().and_then(|emitter| emitter.course?.carry()?.inverse())
            {
                let FlightState { motion, drag, .. } = flights.pool.entry(record);
                let position = Vec3::of(motion.position);
                let drift = ((position - back.apply(position)) * FINE).round();
                // After a jump there is nothing to draw between.
                if drift.max_abs() > GREATEST_VELOCITY / 2 {
                    continue;
                }
                // As if it had been steered through the step, and then dragged.
                let velocity = limit_speed((Vec3::of(drift) * kept_by(drag)).round() + motion.velocity.into());
                steered.drift = drift.narrow();
                flights.pool.redirect(index, &Motion { velocity: velocity.narrow(), ..motion });
            }
        }
    }

    /// Whether no flight will be set moving by its layer.
    pub(super) fn is_steering_over(&self, flights: &Flights) -> bool {
        self.steered.iter().filter_map(|steered| flights.pool.find(steered.flight)).all(|index| {
            let record = flights.pool.record(index);
            record.phase() == Phase::Asleep
                || flights.launches[record.launch].layer(record.part).is_none_or(|layer| !layer.is_driven())
        })
    }
}
