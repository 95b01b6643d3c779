//! A lone model, broken at once or shot at.

use flinders::{Error, World};
use flinders_scene::{Shot, Smash};

use super::Simulation;

/// A [`Smash`] that has been struck, with any shots still to come, one each second.
#[derive(Clone, Debug)]
pub struct Smashing {
    world: World,
    shots: Vec<Shot>,
}

impl From<Smash> for Smashing {
    fn from(smash: Smash) -> Self {
        Self { world: smash.world, shots: smash.shots }
    }
}

impl Simulation for Smashing {
    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn step(&mut self, ticks: Option<u32>) -> Result<f64, Error> {
        let (steps, rate) = (self.world.steps(), u64::from(self.world.step_rate()));
        if let Some(shot) = self.shots.get((steps / rate) as usize).filter(|_| steps.is_multiple_of(rate)) {
            self.world.hit(shot.point, shot.toward, &shot.blow)?;
        }
        Simulation::step(&mut self.world, ticks)
    }

    fn is_over(&self) -> bool {
        self.world.seconds() + 1.0 > self.shots.len() as f64 && self.world.is_still()
    }
}
