//! Showing a race that is run elsewhere, as in a replay.

use flinders::World;
use flinders::track::{RaceEvent, Track};
use flinders_math::Vector;

use super::body::{Body, HALF_HEIGHT, Pedals};
use super::units::{UNIT, point_in, unit_in};
use super::{DemoRace, DemoRaceDef};

/// In metres. No track of the demo's reaches so far.
const FARTHEST: f64 = 20_000.0;

impl DemoRace {
    /// The demo's cars, scenery and camera for the race in another world, to [`spectate`](Self::spectate).
    /// `None` if there is no race, or none that the demo could have run as it is.
    pub fn spectator(world: &World) -> Option<Self> {
        let race = world.race()?;
        let def = DemoRaceDef { cars: race.order().len() as u32, countdown: 0, ..DemoRaceDef::default() };
        let mut demo = Self::new(race.track(), &def).ok()?;
        let place = |track: &Track| Some((track.pose_along(0, 0.0)?.position, track.lap_length()));
        let ((start, lap), (fitted_start, fitted_lap)) = (place(race.track())?, place(&demo.setting.track)?);
        let is_unmoved = (0..3).all(|axis| (start[axis] - fitted_start[axis]).abs() < 1.5);
        demo.show(world, true);
        (is_unmoved && (lap - fitted_lap).abs() < 1.0).then_some(demo)
    }

    /// Takes on another world's next step, in place of a [`step`](Self::step) of its own.
    pub fn spectate(&mut self, world: &World) {
        self.show(world, false);
    }

    fn show(&mut self, world: &World, cuts: bool) {
        let Some(race) = world.race().filter(|race| race.order().len() == self.cars.len()) else { return };
        for (index, car) in (0..).zip(&mut self.cars) {
            let Some(pose) = race.status(index).map(|status| status.pose) else { continue };
            let (forward, up) = (unit_in(pose.forward), unit_in(pose.up));
            let centre = point_in(pose.position.map(|value| value.clamp(-FARTHEST, FARTHEST))) + up.scale(HALF_HEIGHT);
            let is_put_back =
                race.events().any(|event| matches!(event, RaceEvent::PutBack { car, .. } if car == index));
            let way = Some(centre - car.body.centre).filter(|way| !cuts && !is_put_back && way.max_abs() < 4 * UNIT);
            let (velocity, is_tumbling) =
                (way.unwrap_or(Vector::ZERO) * i64::from(world.step_rate()), pose.up[1] < 0.7);
            car.body = Body { centre, velocity, forward, up, is_tumbling, ..car.body };
            car.turn_wheels(Pedals::default(), UNIT / i64::from(world.step_rate()));
            car.since_put_back *= u32::from(!is_put_back);
        }
        self.world.restore(&world.snapshot());
        let watched = &self.cars[self.player() as usize];
        self.chase.follow(&watched.body, cuts || watched.since_put_back == 0);
    }
}
