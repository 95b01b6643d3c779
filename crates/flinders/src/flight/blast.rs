//! Blasts: throwing all the debris that is near a point.

use alloc::vec::Vec;

use flinders_body::{Aabb, Vec3};
use flinders_math::{Digester, ONE, Stream, Vector};
use mint::Vector3;

use super::{Flights, Record, Thresholds, Tumble};
use crate::collide::{Collider, LEVEL, Mask, OBJECTS, shelters};
use crate::context::Context;
use crate::geometry::Bounds;
use crate::span::{FIXED_ONE, from_fixed, times_fixed};
use crate::time::Timebase;
use crate::world::Command;
use crate::{Error, Span, World};

definition! {
    /// What throws and spins the debris near a point, asleep or not: pieces, and flights that collide.
    ///
    /// ```
    /// use flinders::{Blast, ColliderDef, CutDef, Fracture, Mesh, ShatterDef, Transform, World};
    ///
    /// let mut world = World::default();
    /// world.add_collider(&ColliderDef::floor(0.0))?;
    /// let pieces = Fracture::new(&Mesh::cuboid([0.5; 3])?, &CutDef::default().pieces(12))?;
    /// world.shatter(&pieces, &ShatterDef::default().transform(Transform::at([0.0, 0.25, 0.0])))?;
    /// while !world.is_still() {
    ///     world.step();
    /// }
    /// world.blast([0.0, 0.1, 0.0], &Blast::default().radius(10.0))?;
    /// assert_eq!(world.resting_count(), 0);
    /// # Ok::<(), flinders::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    pub struct Blast: Default + Check + Digest + Store + Keys {
        /// How far it reaches.
        pub radius: Span = 4.0, in 0.0..=1000.0, unit "m";
        /// The speed that it gives to something light at its centre. Below 0 it pulls.
        pub speed: Span = 7.0..=10.0, in -1000.0..=1000.0, unit "m/s";
        /// How it dies away: the share of the radius that is left is raised to this power. 0 is not at all.
        pub falloff: Span = 1.0, in 0.0..=16.0;
        /// How far each throw is turned upwards, so that what lies on the ground leaves it. 1 is by 45 degrees.
        pub lift: Span = 0.6, in 0.0..=100.0;
        /// The spin that it gives to something light at its centre, about a random axis.
        pub spin: Span = 300.0..=900.0, in -36_000.0..=36_000.0, unit "degrees/s";
        /// A heavier piece is thrown less: half as fast at eight times this mass.
        pub light_mass: Span = 10.0, in 0.0..=1e9, unit "kg";
        /// What it does to a structure at its centre. That falls with the fourth power of the share of the radius that is left.
        pub strength: Span = 3000.0, in 0.0..=1e10, unit "kPa";
        /// Whether colliders shelter what is behind them.
        pub sheltered: bool = true;
        /// A bit for each layer whose pieces it throws, and whose colliders give shelter.
        pub collision_mask: u32 = u32::MAX;
    }
}

impl World {
    /// Sets off a blast at a point.
    pub fn blast(&mut self, position: impl Into<Vector3<f32>>, blast: &Blast) -> Result<(), Error> {
        blast.check_ranges()?;
        let position = self.state.context.settings.space.point("a blast's position", position.into().into())?;
        self.run(Command::Blast(position, blast.clone())).map(drop)
    }
}

/// A blast as it goes off.
pub(crate) struct Detonation<'a> {
    pub blast: &'a Blast,
    pub centre: Vector,
    /// Multiplies its radius.
    pub scale: i64,
    /// Whether it leaves alone what has only just been thrown, as an effect's does.
    pub spares_newborn: bool,
}

impl Detonation<'_> {
    /// `due` is an empty buffer, and is left so.
    pub(crate) fn throw(&self, context: &Context, flights: &mut Flights, colliders: &[Collider], due: &mut Vec<u32>) {
        let mut stream = context.settings.stream.branch(Digester::of(&(self.centre.narrow(), context.clock)));
        let radius = Timebase::length(times_fixed(self.blast.radius.next(&mut stream), self.scale));
        let bounds = Aabb::from(Bounds::between(self.centre, self.centre).grow(radius));
        flights.pool.search(&flights.launches, |other| other.meets(&bounds), |index| due.push(index));
        due.sort_unstable();
        for index in due.drain(..) {
            let record = *flights.pool.record(index);
            let share = self.share(context, flights, &record, radius, colliders, stream.branch(record.id.0));
            if let Some((velocity, spin)) = share {
                flights.push(index, velocity, spin, context.now());
            }
        }
    }

    /// The velocity and spin that a flight gets.
    fn share(
        &self,
        context: &Context,
        flights: &Flights,
        record: &Record,
        radius: i64,
        colliders: &[Collider],
        mut stream: Stream,
    ) -> Option<(Vector, Vec3)> {
        let (blast, launch, timebase) = (self.blast, &flights.launches[record.launch], context.settings.timebase);
        let (position, broken) = (Vector::from(flights.pool.entry(record).motion.position), launch.as_break());
        let is_masked = broken.is_some_and(|broken| broken.throw.collision_layers & blast.collision_mask == 0);
        let distance = (position - self.centre).length();
        if distance >= radius || is_masked || (self.spares_newborn && context.now().wrapping_sub(record.born) <= 1) {
            return None;
        }
        let up = Vector::new(0, if timebase.gravity < 0 { -ONE } else { ONE }, 0);
        let size = launch.contact_params(record.part, &Thresholds::new(context.settings.step_rate)).hull.radius;
        // One that only shows its top over a wall or a kerb gets half.
        let sights = [(position, 1.0), (position + up.scale(i64::from(size) / 2), 0.5)];
        let (_, exposure) = sights.into_iter().find(|&(point, _)| !self.is_sheltered(point, colliders))?;
        let (light, mass) =
            (from_fixed(blast.light_mass.next(&mut stream)), broken.map(|broken| broken.mass_of(record.part)));
        let lightness = mass.map(f64::from).filter(|&mass| mass > light).map_or(1.0, |mass| libm::cbrt(light / mass));
        let nearness = libm::pow(1.0 - distance as f64 / radius as f64, from_fixed(blast.falloff.next(&mut stream)));
        let share = (exposure * lightness * nearness * FIXED_ONE as f64) as i64;

        let (speed, away) =
            (times_fixed(blast.speed.next(&mut stream), share), (position - self.centre).try_normalize());
        let way =
            away.unwrap_or(up) * speed.signum() + Vector::new(0, times_fixed(up.y, blast.lift.next(&mut stream)), 0);
        let velocity = timebase.velocity(way.try_normalize().unwrap_or(up), speed.abs());
        let rate = timebase.spin(times_fixed(blast.spin.next(&mut stream), share));
        // A sprite turns only about the line of sight.
        let is_sprite = broken.is_none() && launch.model(record.part).is_none();
        let spin = if is_sprite { Vector::ZERO } else { stream.direction().scale(rate) };
        (velocity != Vector::ZERO || spin != Vector::ZERO)
            .then(|| (velocity, Vec3::from_units(spin.narrow(), Tumble::RADIANS)))
    }

    fn is_sheltered(&self, point: Vector, colliders: &[Collider]) -> bool {
        let mask = Mask { kinds: LEVEL | OBJECTS, layers: self.blast.collision_mask };
        self.blast.sheltered && shelters(colliders, self.centre, point, mask)
    }
}
