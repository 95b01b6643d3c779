//! One step of the demo: the part that a game using the library would write for itself.

use flinders::track::{PutBackCause, RaceEvent, Status};
use flinders::{EmitDef, Error, RaceMut, ShatterDef, Transform};
use flinders_math::Vector;

use super::body::{HALF_HEIGHT, Knock, Pedals};
use super::driver::View;
use super::units::{UNIT, fixed, float, point_f32, point_out, raised};
use super::{DemoRace, RaceControls};

/// How often a driver picks a new lane, by its own clock.
const WHIM_MS: u32 = 4000;
const DENTING_SPEED: i64 = fixed(3.0);
const BREAKING_SPEED: i64 = fixed(9.0);
/// The least steps between two lots of debris from one car.
const DEBRIS_STEPS: u32 = 20;

impl DemoRace {
    /// Moves the race on by one step. With no controls, a computer drives the player's car too.
    pub fn step(&mut self, controls: Option<RaceControls>) -> Result<(), Error> {
        if self.waiting > 0 {
            self.waiting -= 1;
            return Ok(());
        }
        let player = self.player();
        for car in 0..=player {
            if let Some(status) = self.race().status(car).filter(|_| !self.cars[car as usize].is_parked) {
                self.drive(car, &status, controls.filter(|_| car == player && status.finished.is_none()))?;
            }
        }
        self.bump()?;
        for car in 0..=player {
            let body = self.cars[car as usize].body;
            self.race_mut().report(car, &body.pose(), body.face)?;
            self.trail(car)?;
        }
        self.world.step();
        self.heed_events()?;
        let watched = &self.cars[player as usize];
        self.chase.follow(&watched.body, watched.since_put_back == 0);
        Ok(())
    }

    fn race_mut(&mut self) -> RaceMut<'_> {
        self.world.race_mut().expect("the demo's world has a race")
    }

    fn drive(&mut self, index: u32, status: &Status, controls: Option<RaceControls>) -> Result<(), Error> {
        let (mut car, setting) = (self.cars[index as usize], &*self.setting);
        // Catching up is nothing but a longer step.
        let time = fixed(status.time_scale) / i64::from(Self::STEP_RATE);
        let whim = self.race().random(index, WHIM_MS).unwrap_or_default();
        let view = View { course: &setting.course, body: &car.body, status, whim, time };
        car.driver.keep_up(&view);
        let others = (0..).zip(&self.cars).filter(|&(other, car)| other != index && !car.is_parked);
        let pedals = match controls {
            Some(controls) => {
                let [throttle, steer] =
                    [controls.throttle, controls.steer].map(|value| fixed(value.into()).clamp(-UNIT, UNIT));
                // Keys are on or off, so the wheel takes a moment to turn.
                Pedals { throttle, steer: (steer + car.steering) / 2 }
            }
            None => car.driver.pedals(&view, others.map(|(_, car)| &car.body)),
        };
        let thrown =
            car.mishaps.strike(&mut car.body, setting.course.station(car.driver.cursor), fixed(status.progress), time);
        let struck = car.body.step(pedals, time, &setting.track, setting.has_walls);
        car.turn_wheels(pedals, time);
        self.cars[index as usize] = car;
        let wants_help = controls
            .map_or(car.driver.is_stuck(), |controls| controls.put_back && car.since_put_back > Self::STEP_RATE);
        if wants_help {
            self.race_mut().ask_put_back(index)?;
        }
        thrown.into_iter().chain(struck).try_for_each(|knock| self.crash(index, knock))
    }

    fn bump(&mut self) -> Result<(), Error> {
        for second in 1..self.cars.len() {
            for first in 0..second {
                let (before, after) = self.cars.split_at_mut(second);
                let (a, b) = (&mut before[first], &mut after[0]);
                if !a.is_parked
                    && !b.is_parked
                    && let Some(knock) = a.body.bump(&mut b.body)
                {
                    [first, second].into_iter().try_for_each(|car| self.crash(car as u32, knock))?;
                }
            }
        }
        Ok(())
    }

    /// Dents a car, and throws sparks or pieces of it.
    fn crash(&mut self, index: u32, Knock { point, speed }: Knock) -> Result<(), Error> {
        if speed <= DENTING_SPEED {
            return Ok(());
        }
        let body = self.cars[index as usize].body;
        let mut race = self.race_mut();
        race.report(index, &body.pose(), body.face)?;
        race.impact(index, point_out(point), float(speed))?;
        let (car, art) = (&mut self.cars[index as usize], &self.setting.art);
        if car.since_debris < DEBRIS_STEPS || !is_within_world(point) {
            return Ok(());
        }
        car.since_debris = 0;
        let (at, velocity) = (point_f32(raised(point, UNIT / 4)), point_f32(body.velocity));
        self.world.emit(&art.effects.sparks, &EmitDef::at(at).velocity(velocity).tag(index.into()))?;
        if speed > BREAKING_SPEED {
            let thrown = ShatterDef::default().transform(Transform::at(at)).velocity(velocity).tag(index.into());
            self.world.shatter(
                &art.livery(index).panels,
                &thrown.speed(2.0..=6.0).lift(1.0..=5.0).drag(0.3).life(2.5..=4.0),
            )?;
            self.world.emit(&art.effects.blast, &EmitDef::at(at).velocity(velocity).tag(index.into()))?;
        }
        Ok(())
    }

    /// Sparks and smoke from a car that slides on its roof.
    fn trail(&mut self, index: u32) -> Result<(), Error> {
        let body = &self.cars[index as usize].body;
        if body.is_tumbling && body.face.is_some() && self.world.steps().is_multiple_of(4) {
            let effects = &self.setting.art.effects;
            let (effect, height) = if body.velocity.length() > 3 * UNIT {
                (&effects.scrape, -HALF_HEIGHT * 3 / 4)
            } else {
                (&effects.smoke, HALF_HEIGHT)
            };
            let at = EmitDef::at(point_f32(raised(body.centre, height))).velocity(point_f32(body.velocity));
            self.world.emit(effect, &at.tag(index.into()))?;
        }
        Ok(())
    }

    fn heed_events(&mut self) -> Result<(), Error> {
        let events: Vec<RaceEvent> = self.race().events().collect();
        for event in events {
            match event {
                RaceEvent::PutBack { car, cause, .. } => self.put_back(car, cause)?,
                RaceEvent::Finished { car, .. } if !self.setting.track.is_circuit() => {
                    let car = &mut self.cars[car as usize];
                    (car.is_parked, car.body.velocity, car.body.up) = (true, Vector::ZERO, super::units::UP);
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn put_back(&mut self, index: u32, cause: PutBackCause) -> Result<(), Error> {
        let Some(status) = self.race().status(index) else { return Ok(()) };
        let (car, art) = (&mut self.cars[index as usize], &self.setting.art);
        if is_within_world(car.body.centre) {
            let [x, y, z] = point_f32(car.body.centre);
            match cause {
                PutBackCause::Fell if y < art.sea_level + 3.0 => {
                    self.world.emit(&art.effects.splash, &EmitDef::at([x, art.sea_level, z]))
                }
                _ => self.world.emit(&art.effects.puff, &EmitDef::at([x, y, z])),
            }?;
        }
        car.put_back(&self.setting.course, &status);
        Ok(())
    }
}

fn is_within_world(point: Vector) -> bool {
    point.max_abs() < fixed(16_000.0)
}
