//! Changing how one flight moves.

use flinders_body::{Vec3, Velocity};
use flinders_math::Vector;
use mint::Vector3;

use super::{Flights, Motion, Phase, Tumble, limit_speed};
use crate::body::{BodyParams, FINE, GREATEST_SPIN, UNIT};
use crate::world::Command;
use crate::{Error, FlightId, World};

impl World {
    /// Strikes a piece, at its centre or else at a point, which also spins it. The impulse is its
    /// [mass](crate::Flight::mass) times the change in its velocity. It wakes, and so does all that lies on it.
    ///
    /// ```
    /// use flinders::{CutDef, Fracture, Mesh, ShatterDef, World};
    ///
    /// let mut world = World::default();
    /// world.shatter(&Fracture::new(&Mesh::cuboid([1.0; 3])?, &CutDef::default())?, &ShatterDef::default())?;
    /// let piece = world.flights().next().unwrap();
    /// let (id, mass, before) = (piece.id(), piece.mass().unwrap(), piece.velocity());
    /// world.apply_impulse(id, [3.0 * mass, 0.0, 0.0], None)?;
    /// assert!((world.flight(id).unwrap().velocity()[0] - before[0] - 3.0).abs() < 1e-3);
    /// # Ok::<(), flinders::Error>(())
    /// ```
    pub fn apply_impulse(
        &mut self,
        piece: FlightId,
        impulse: impl Into<Vector3<f32>>,
        point: Option<[f32; 3]>,
    ) -> Result<(), Error> {
        let (flight, space) = (self.flight(piece).ok_or(Error::StaleId("flight"))?, &self.state.context.settings.space);
        let mass = flight.mass().ok_or(Error::Invalid("only a piece of a break has a mass"))?;
        let velocity =
            space.velocity(<[f32; 3]>::from(impulse.into()).map(|part| part / mass.max(f32::MIN_POSITIVE)))?;
        let point = point.map(|point| space.point("the point struck", point)).transpose()?;
        let mut change = Velocity::default();
        if let (Some(slot), Some(point)) = (flight.record.body(), point) {
            let body = flight.flights.pool.bodies.get(slot).0;
            let placed = BodyParams::of(&flight.flights.launches, body).placed(body);
            change.apply(&placed.mass(1.0), body.offset_to(point), Vec3::from_units(velocity, FINE));
        }
        let spin = change.angular.at_most(2.0 * GREATEST_SPIN).to_units(1.0 / UNIT);
        self.run(Command::Push { flight: piece, velocity, spin }).map(drop)
    }
}

impl Flights {
    /// Adds to a flight's stored velocity and to its spin, in radians a step. It wakes, with all that it holds up.
    pub(crate) fn push(&mut self, index: u32, velocity: Vector, spin: Vec3, now: u32) {
        if let Some(slot) = self.pool.record(index).body() {
            return self.bodies().push(slot, velocity, spin);
        }
        let phase = self.pool.record(index).phase();
        let mut entry = self.pool.take(index);
        entry.motion =
            Motion { velocity: limit_speed(velocity + entry.motion.velocity.into()).narrow(), ..entry.motion };
        if spin != Vec3::ZERO {
            let spin = Vector::from(entry.tumble.spin) + spin.to_units(1.0 / Tumble::RADIANS).into();
            entry.tumble = Tumble::new(entry.tumble.attitude_at(now), spin, now);
        }
        self.pool.put(index, if phase == Phase::Asleep { Phase::Colliding } else { phase }, &entry, now);
    }
}
