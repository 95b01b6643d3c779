//! Wind, attractors, vortices and turbulence.

mod def;
mod field;

use alloc::vec::Vec;

use flinders_math::Vector;

pub use def::{Force, ForceKind};
pub(crate) use field::Field;

use crate::LaunchId;
use crate::context::Context;
use crate::flight::{Flights, Launch, Motion, Phase, limit_speed};
use crate::geometry::{Bounds, Vec3};
use crate::space::METRE;
use crate::span::{FIXED_ONE, Purpose, from_fixed};
use crate::time::TICK;

/// A piece of this radius or less, in metres, is as light as a sprite. Area over mass falls with the radius from there.
const LIGHT_RADIUS: f64 = 0.06;
/// A sleeper is tried once in this many steps.
const WAKING_STEPS: u64 = 8;
/// The coefficient of friction that a force must beat to wake one.
const STICTION: f64 = 0.6;

/// The forces that effects have placed in the world, as they are in this step. They follow from the emitters.
#[derive(Clone, Default)]
pub(crate) struct Forces {
    /// Each with its box, and what its curve multiplies it by.
    fields: Vec<(Field, Bounds, f64)>,
    /// Room for those of one layer.
    pub of_layer: Vec<(Field, u32)>,
}

impl Forces {
    pub(crate) fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    /// A box round each, in the world's units. Outside them all there is no acceleration.
    pub(crate) fn bounds(&self) -> impl Iterator<Item = &Bounds> {
        self.fields.iter().map(|(_, bounds, _)| bounds)
    }

    /// In metres a second squared, at a point in metres from the world's origin, on something with this velocity in
    /// metres a second. A sprite's lightness is 1, and a piece's is [`lightness_of`] its radius.
    pub(crate) fn acceleration(&self, point: [f64; 3], velocity: [f64; 3], lightness: f64) -> [f64; 3] {
        let each =
            |(field, _, curve): &(Field, _, f64)| field.acceleration(point.into(), velocity.into(), lightness * curve);
        self.fields.iter().map(each).fold(Vec3::ZERO, |sum, push| sum + push).to_array()
    }

    /// Finds those of the effects that are still running, once they have been stepped.
    pub(crate) fn gather(&mut self, context: &Context, flights: &Flights, running: impl Iterator<Item = LaunchId>) {
        self.fields.clear();
        for launch in running.filter_map(|id| flights.launches.find(id)).map(|slot| &flights.launches[slot]) {
            let Some(emitter) = launch.as_emitter() else { continue };
            let rate = context.settings.step_rate;
            let seconds = (emitter.age as f64 / TICK as f64 - 0.5) / f64::from(rate);
            for (index, def) in emitter.effect.def().forces.iter().enumerate() {
                let stream = Purpose::Force.branch(launch.stream).branch(index as u64);
                self.fields.extend(Field::new(def, &emitter.nozzle, stream, seconds, rate).map(|field| {
                    let [curve] = def.strength_curve.at(field.share.unwrap_or(0.0));
                    (field, field.bounds(), f64::from(curve) * from_fixed(emitter.guide.tuned.speed))
                }));
            }
        }
    }

    /// Changes the velocities of the flights that they reach, and wakes those that they could move.
    pub(crate) fn stir(&self, context: &Context, flights: &mut Flights) {
        if self.is_empty() {
            return;
        }
        let rate = f64::from(context.settings.step_rate);
        for index in 0..flights.pool.record_count() {
            let record = *flights.pool.record(index);
            let is_due = || context.steps.wrapping_add(record.id.0).is_multiple_of(WAKING_STEPS);
            if record.has_ended() || !matches!(record.phase(), Phase::Free | Phase::Colliding | Phase::Asleep) {
                continue;
            }
            let is_asleep = record.phase() == Phase::Asleep;
            if is_asleep && !is_due() {
                continue;
            }
            let motion = flights.pool.entry(&record).motion;
            if self.bounds().all(|bounds| bounds.gap_to(motion.position.into()) > 0) {
                continue;
            }
            let (point, velocity) =
                (Vec3::of(motion.position) / METRE as f64, Vec3::of(motion.velocity) * (rate / FIXED_ONE as f64));
            let lightness = lightness(&flights.launches[record.launch], record.part);
            let push = Vec3::from(self.acceleration(point.to_array(), velocity.to_array(), lightness));
            let change = push * (FIXED_ONE as f64 / (rate * rate));
            let weight = f64::from(motion.gravity.abs()) - change.y * f64::from(-motion.gravity.signum());
            if change.round() == Vector::ZERO || (is_asleep && change.reject(Vec3::Y).length() <= STICTION * weight) {
                continue;
            }
            if is_asleep {
                flights.wake(index, context.now());
            }
            match record.body() {
                Some(slot) => flights.pool.bodies.accelerate(slot, change.round()),
                None => {
                    let velocity = limit_speed(Vector::from(motion.velocity) + change.round()).narrow();
                    flights.pool.redirect(index, &Motion { velocity, ..motion });
                }
            }
        }
    }
}

/// How much forces move a piece of this radius, in metres.
pub(crate) fn lightness_of(radius: f64) -> f64 {
    (LIGHT_RADIUS / radius).min(1.0)
}

fn lightness(launch: &Launch, part: u32) -> f64 {
    match (launch.layer(part), launch.as_break()) {
        (Some(layer), _) => from_fixed(layer.lightness.pick(launch.flight_stream(part), Purpose::Lightness)),
        (_, Some(broken)) => {
            let radius = broken.distortion.length(broken.fracture.pieces()[part as usize].body.radius);
            lightness_of(radius as f64 / METRE as f64)
        }
        _ => 0.0,
    }
}
