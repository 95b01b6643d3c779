//! A demo race: simple cars on [`flinders::track`], with debris from the world and dents from the morpher.

mod art;
mod body;
mod built_in;
mod car;
mod course;
mod driver;
mod fit;
mod mishap;
mod spectate;
mod step;
mod units;
mod view;

use std::sync::Arc;

use flinders::track::{Face, Race, RaceDef, Status, Track, TrackRules};
use flinders::{ColliderDef, Error, Mesh, MorphRules, World, WorldDef};
use flinders_math::{Digester, Stream};

use art::Art;
use body::{Body, GRAVITY};
pub use built_in::built_in_track;
use car::Car;
use course::Course;
use driver::Driver;
use fit::Fit;
use mishap::Mishaps;
use units::{UNIT, fixed, float};
use view::Chase;
pub use view::RaceDisplay;

/// How far a car falls before it is put back, and so how far the sea is below the lowest road.
const FALL_DEPTH: f32 = 5.5;

/// What a [`DemoRace`] is like.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DemoRaceDef {
    /// From 1 to 64. Default: 8.
    pub cars: u32,
    /// From 1 to 100. Default: 2.
    pub laps: u32,
    /// How often each car is thrown off the road or on to its roof, up to 100. Default: 0.
    pub mishaps: u32,
    /// Chooses the drivers and their mishaps. Default: 0.
    pub seed: u64,
    /// Whether put-backs and dents follow the classic rules. Debris is always modern. Default: no.
    pub classic: bool,
    /// Whole seconds that the cars wait on the grid, up to 10. Default: 0.
    pub countdown: u32,
    /// A model to show for the track's own faces, and where its origin is. Default: none.
    pub model: Option<(Mesh, [f64; 3])>,
}

impl Default for DemoRaceDef {
    fn default() -> Self {
        Self { cars: 8, laps: 2, mishaps: 0, seed: 0, classic: false, countdown: 0, model: None }
    }
}

/// What a person asks of the player's car in one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct RaceControls {
    /// From -1, which brakes and then reverses, to 1.
    pub throttle: f32,
    /// From -1, left, to 1, right.
    pub steer: f32,
    /// Whether to be put back on the track.
    pub put_back: bool,
}

impl RaceControls {
    /// Controls with these fields.
    pub fn new(throttle: f32, steer: f32, put_back: bool) -> Self {
        Self { throttle, steer, put_back }
    }
}

/// Computer cars, and one that a person may drive, racing on any track. A clone is a snapshot.
///
/// It works in metres with y up, about the middle of the track. A track whose road is not about as
/// wide as a real one is scaled to suit the cars.
///
/// ```
/// use flinders_demo::{DemoRace, DemoRaceDef, built_in_track};
///
/// let mut def = DemoRaceDef::default();
/// (def.cars, def.laps, def.mishaps) = (2, 1, 1);
/// let mut demo = DemoRace::new(&built_in_track(), &def)?;
/// while !demo.is_over() {
///     demo.step(None)?;
/// }
/// assert!(demo.statuses().all(|car| car.laps == 1 && car.put_backs >= 1));
/// # Ok::<(), flinders::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct DemoRace {
    setting: Arc<Setting>,
    world: World,
    cars: Vec<Car>,
    /// Steps until the start.
    waiting: u32,
    chase: Chase,
}

/// All that never changes.
#[derive(Debug)]
struct Setting {
    track: Track,
    course: Course,
    art: Art,
    has_walls: bool,
    morph_rules: MorphRules,
}

fn check(name: &'static str, value: u32, least: u32, greatest: u32) -> Result<(), Error> {
    if (least..=greatest).contains(&value) {
        return Ok(());
    }
    Err(Error::OutOfRange { name, value: value.into(), least: least.into(), greatest: greatest.into() })
}

impl DemoRace {
    /// Steps a second.
    pub const STEP_RATE: u32 = 60;

    /// Lines the cars up. The player's is the last.
    pub fn new(track: &Track, def: &DemoRaceDef) -> Result<Self, Error> {
        check("the number of cars", def.cars, 1, 64)?;
        check("the number of laps", def.laps, 1, 100)?;
        check("the number of mishaps", def.mishaps, 0, 100)?;
        check("the countdown", def.countdown, 0, 10)?;
        let setting = Arc::new(Setting::new(track, def)?);
        let gravity = float(GRAVITY) as f32;
        let mut world =
            World::new(&WorldDef::default().step_rate(Self::STEP_RATE).gravity(gravity).seed(def.seed).most_hits(0))?;
        if let Some(ground) = art::collision_mesh(&setting.track)? {
            world.add_collider(&ColliderDef::mesh(&ground))?;
        }
        let rules = if def.classic { TrackRules::classic() } else { TrackRules::modern() };
        let rules = rules.fall_depth(FALL_DEPTH).damage_speeds(3.0, 50.0);
        let race_def =
            RaceDef::default().cars(def.cars).laps(def.laps).players([def.cars - 1]).rules(rules).seed(def.seed);
        let race = Race::new(&setting.track, &race_def)?;
        let cars: Vec<Car> =
            (0..).map_while(|car| Some(setting.line_up(&race, def, car, &race.status(car)?))).collect();
        world.set_race(Some(race));
        let chase = Chase::new(&cars[cars.len() - 1].body);
        Ok(Self { setting, world, cars, waiting: def.countdown * Self::STEP_RATE, chase })
    }

    /// The world that holds the race and the debris.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, for recording it or firing effects in it. The demo panics if its race is taken away.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The laps, order and trackers.
    pub fn race(&self) -> &Race {
        self.world.race().expect("the demo's world has a race")
    }

    /// The car that the camera follows, the others catch up with, and a person may drive.
    pub fn player(&self) -> u32 {
        self.cars.len() as u32 - 1
    }

    /// How each car is doing, in the order of the grid.
    pub fn statuses(&self) -> impl Iterator<Item = Status> + '_ {
        (0..).map_while(|car| self.race().status(car))
    }

    /// Whether every car has finished, and has had all its mishaps.
    pub fn is_over(&self) -> bool {
        self.statuses()
            .zip(&self.cars)
            .all(|(status, car)| status.finished.is_some() && (car.is_parked || car.mishaps.are_over()))
    }

    /// Many times as long as the race should take. Computer cars that need longer cannot get round.
    pub fn time_limit(&self) -> f64 {
        const CRAWL: f64 = 5.0;
        const MISHAP_SECONDS: f64 = 30.0;
        let distance = self.setting.track.lap_length() * f64::from(self.race().laps());
        120.0 + distance / CRAWL + MISHAP_SECONDS * f64::from(self.cars[0].mishaps.count())
    }

    /// A hash of the whole state, the same on every machine.
    pub fn hash(&self) -> u64 {
        Digester::of(&(self.world.hash(), &self.cars, self.waiting))
    }
}

impl Setting {
    fn new(given: &Track, def: &DemoRaceDef) -> Result<Self, Error> {
        let shape = given.to_def();
        let fit = Fit::new(given, &shape);
        let track = fit.apply(shape)?;
        let (course, has_walls) = (Course::new(&track), track.faces().any(|face| face.bits & Face::WALL != 0));
        let model = def.model.as_ref().map(|(mesh, offset)| flinders::DrawMesh::new(mesh, fit.transform(*offset)));
        Ok(Self {
            art: Art::new(&track, &course, model, def.cars)?,
            has_walls,
            morph_rules: if def.classic { MorphRules::classic() } else { MorphRules::modern() },
            track,
            course,
        })
    }

    fn line_up(&self, race: &Race, def: &DemoRaceDef, car: u32, status: &Status) -> Car {
        let (mut stream, is_player) = (Stream::new(def.seed).branch(car.into()), car + 1 == def.cars);
        let body = Body::new(&status.pose, 0);
        // The player's own driver is the boldest, and takes the first way at the first fork.
        let nerve = if is_player { UNIT } else { stream.between(fixed(0.84), fixed(0.98)) };
        let choices = if is_player { 0 } else { stream.next_u64() };
        let distance = fixed(self.track.lap_length()) * i64::from(race.laps());
        let mishaps = Mishaps::new(Stream::new(stream.next_u64()), def.mishaps, distance, is_player);
        Car::new(body, Driver::new(&self.course, status, &body, nerve, choices), mishaps)
    }
}
