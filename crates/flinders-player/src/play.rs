//! One moment of a scene or a race. A clone is a snapshot.

use flinders::{DrawList, DrawMesh, Error, World};
use flinders_demo::{DemoRace, RaceControls};
use flinders_render::{Camera, Ray};
use flinders_scene::{Game, Input, Prop};
use glam::Vec3;

use crate::run::{Simulation, camera_of};
use crate::walker::Walker;

#[derive(Clone)]
pub(crate) enum Play {
    Scene(Box<Game>, Option<Walker>),
    Race(Box<DemoRace>),
}

/// All that the user does in one step.
#[derive(Clone, Default)]
pub(crate) struct Turn {
    pub click: Option<Ray>,
    /// A level unit vector, or zero.
    pub walk: Vec3,
    pub drive: RaceControls,
    pub added: Option<Box<Prop>>,
}

impl Play {
    pub(crate) fn scene(game: Game) -> Self {
        let walker = Walker::of(&game);
        Self::Scene(Box::new(game), walker)
    }

    pub(crate) fn game(&self) -> Option<&Game> {
        match self {
            Self::Scene(game, _) => Some(game),
            Self::Race(_) => None,
        }
    }

    pub(crate) fn walker(&self) -> Option<&Walker> {
        match self {
            Self::Scene(_, walker) => walker.as_ref(),
            Self::Race(_) => None,
        }
    }

    /// The camera that it asks for.
    pub(crate) fn own_camera(&self) -> Camera {
        match self {
            Self::Scene(game, _) => camera_of(game.camera()),
            Self::Race(race) => race.camera(),
        }
    }

    /// In its own units.
    pub(crate) fn metre(&self) -> f32 {
        self.game().map_or(1.0, |game| game.scene().world.units_per_metre)
    }

    pub(crate) fn is_reconstructing(&self) -> bool {
        self.game().is_some_and(Game::is_reconstructing)
    }

    pub(crate) fn set_reconstructing(&mut self, is_reconstructing: bool) {
        if let Self::Scene(game, _) = self {
            game.set_reconstructing(is_reconstructing);
        }
    }

    /// A step with what the user did in it. Gives its seconds.
    pub(crate) fn take(&mut self, turn: &Turn) -> Result<f64, String> {
        if let (Self::Scene(game, _), Some(prop)) = (&mut *self, &turn.added) {
            game.add(Prop::clone(prop)).map_err(|error| error.to_string())?;
        }
        self.steer(turn).map_err(|error| error.to_string())
    }

    fn steer(&mut self, turn: &Turn) -> Result<f64, Error> {
        match self {
            Self::Race(race) => race.step(Some(turn.drive))?,
            Self::Scene(game, walker) => {
                let mut input = Input::default();
                input.click = turn.click.map(|ray| [ray.origin, ray.direction]);
                input.player = walker.as_mut().map(|walker| walker.step(turn.walk, game));
                game.step(&input)?;
            }
        }
        Ok(1.0 / f64::from(self.world().step_rate()))
    }

    /// Refills a list with all that there is to see, at a moment from 0 to 1 in the last step.
    pub(crate) fn draw_between(&self, fraction: f32, list: &mut DrawList) {
        let scenery: &[DrawMesh] = match self {
            Self::Race(race) => {
                race.draw(list);
                race.scenery()
            }
            Self::Scene(game, walker) => {
                game.draw_between(fraction, list);
                let walker = walker.as_ref().filter(|_| !game.is_reconstructing());
                list.meshes.extend(walker.map(|walker| walker.draw(fraction, game)));
                game.scenery()
            }
        };
        list.meshes.extend_from_slice(scenery);
    }
}

impl Simulation for Play {
    fn world(&self) -> &World {
        match self {
            Self::Scene(game, _) => game.world(),
            Self::Race(race) => race.world(),
        }
    }

    fn world_mut(&mut self) -> &mut World {
        match self {
            Self::Scene(game, _) => game.world_mut(),
            Self::Race(race) => race.world_mut(),
        }
    }

    fn hash(&self) -> u64 {
        match self {
            Self::Scene(game, _) => game.world().hash(),
            Self::Race(race) => race.hash(),
        }
    }

    fn step(&mut self, _ticks: Option<u32>) -> Result<f64, Error> {
        self.steer(&Turn::default())
    }

    fn is_suspended(&self) -> bool {
        self.is_reconstructing()
    }
}
