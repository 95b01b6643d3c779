//! A race as part of a world.

use alloc::boxed::Box;

use serde::{Deserialize, Serialize};

use super::{Pose, Race, RaceCommand, StoredRace, Track};
use crate::stored::{Assets, Loader, Store};
use crate::world::Command;
use crate::{Error, World};

/// Changes the [`Race`] of a [`World`], in a way that a replay records.
#[derive(Debug)]
pub struct RaceMut<'a>(&'a mut World);

impl World {
    /// Gives the world a race, in place of any that it had, or takes it away. From then on the race
    /// is in its snapshots, hashes and saves, and each [`step`](Self::step) steps the race too.
    ///
    /// ```
    /// use flinders::track::{PathPoint, Race, RaceDef, Track, TrackDef};
    ///
    /// let corners = [[0.0, 0.0, 0.0], [300.0, 0.0, 0.0], [0.0, 0.0, 200.0]];
    /// let track = Track::new(&TrackDef::circuit(corners.map(|corner| PathPoint::at(corner).width(12.0))))?;
    /// let mut world = flinders::World::default();
    /// world.set_race(Some(Race::new(&track, &RaceDef::default())?));
    /// let start = world.snapshot();
    ///
    /// world.race_mut().unwrap().ask_put_back(3)?;
    /// world.step();
    /// assert_eq!(world.race().unwrap().events().count(), 1);
    /// world.restore(&start);
    /// assert_eq!(world.race().unwrap().status(3).unwrap().put_backs, 0);
    /// # Ok::<(), flinders::Error>(())
    /// ```
    pub fn set_race(&mut self, race: Option<Race>) {
        // This is never refused.
        self.run(Command::SetRace(race.map(Box::new))).ok();
    }

    /// Its race, for reading statuses and events.
    pub fn race(&self) -> Option<&Race> {
        self.state.race.as_ref()
    }

    /// Its race, for reporting on the cars.
    pub fn race_mut(&mut self) -> Option<RaceMut<'_>> {
        self.state.race.is_some().then_some(RaceMut(self))
    }
}

impl RaceMut<'_> {
    fn run(&mut self, command: impl FnOnce(&Race) -> Result<RaceCommand, Error>) -> Result<(), Error> {
        let command = command(self.0.race().ok_or(NO_RACE)?)?;
        self.0.run(Command::Race(command)).map(drop)
    }

    /// As [`Race::report`].
    pub fn report(&mut self, car: u32, pose: &Pose, face: Option<u32>) -> Result<(), Error> {
        self.run(|race| RaceCommand::report(race, car, pose, face))
    }

    /// As [`Race::place`].
    pub fn place(&mut self, car: u32, pose: &Pose) -> Result<(), Error> {
        self.run(|race| RaceCommand::place(race, car, pose))
    }

    /// As [`Race::ask_put_back`].
    pub fn ask_put_back(&mut self, car: u32) -> Result<(), Error> {
        self.run(|_| Ok(RaceCommand::AskPutBack { car }))
    }

    /// As [`Race::impact`].
    pub fn impact(&mut self, car: u32, point: [f64; 3], speed: f64) -> Result<(), Error> {
        self.run(|race| RaceCommand::impact(race, car, point, speed))
    }

    /// As [`Race::repair`].
    pub fn repair(&mut self, car: u32) -> Result<(), Error> {
        self.run(|_| Ok(RaceCommand::Repair { car }))
    }
}

pub(crate) const NO_RACE: Error = Error::StaleId("race");

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct RaceOnTrack {
    track: u32,
    race: StoredRace,
}

impl Store for Race {
    type Stored = Box<RaceOnTrack>;

    fn store(&self, assets: &mut Assets) -> Self::Stored {
        Box::new(RaceOnTrack { track: self.track().store(assets), race: self.to_stored() })
    }

    fn restore(stored: &Self::Stored, loader: &mut Loader<'_>) -> Result<Self, Error> {
        Self::from_stored(&Track::restore(&stored.track, loader)?, stored.race.clone())
    }
}
