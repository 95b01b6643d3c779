//! The demo race, with nobody at the wheel.

use std::sync::Arc;

use flinders::{DrawList, Error, World};
use flinders_demo::DemoRace;
use flinders_render::{Camera, Overlay, Picture};

use super::{Plan, Simulation};

/// The ticks of the classic rules in a second, and in one step of the race.
const TICK_RATE: u32 = 300;
const TICKS_IN_STEP: u32 = TICK_RATE / DemoRace::STEP_RATE;
/// Long enough for the built-in track's start, jump and first crash.
const FILMED_SECONDS: f64 = 17.0;

impl Plan {
    /// A race to its end, of which only the start is filmed.
    pub fn for_race(name: impl Into<String>, demo: &DemoRace) -> Self {
        let (stage, scenery, filmed_seconds) = (demo.stage(), demo.scenery().to_vec(), Some(FILMED_SECONDS));
        // The camera moves, so every frame of a GIF is stored whole.
        Self { stage, scenery, filmed_seconds, size: [400, 250], fps: 15.0, ..Self::new(name, demo.time_limit()) }
    }
}

/// A demo race in which the computer drives every car.
#[derive(Clone, Debug)]
pub struct ComputerRace {
    /// The race.
    pub demo: DemoRace,
    /// Left over from a step that was given in ticks.
    ticks: u32,
}

impl ComputerRace {
    /// From where the race has got to.
    pub fn new(demo: DemoRace) -> Self {
        Self { demo, ticks: 0 }
    }
}

impl Simulation for ComputerRace {
    fn world(&self) -> &World {
        self.demo.world()
    }

    fn world_mut(&mut self) -> &mut World {
        self.demo.world_mut()
    }

    fn step(&mut self, ticks: Option<u32>) -> Result<f64, Error> {
        let ticks = ticks.unwrap_or(TICKS_IN_STEP);
        self.ticks += ticks;
        while self.ticks >= TICKS_IN_STEP {
            self.ticks -= TICKS_IN_STEP;
            self.demo.step(None)?;
        }
        // The cars are outside the world. This makes its hash, and so a replay's, cover them.
        let hash = self.demo.hash();
        self.demo.world_mut().set_host_state(&hash.to_le_bytes());
        Ok(f64::from(ticks) / f64::from(TICK_RATE))
    }

    fn is_over(&self) -> bool {
        self.demo.is_over()
    }

    fn draw(&self, list: &mut DrawList) {
        self.demo.draw(list);
    }

    fn camera(&self) -> Option<Camera> {
        Some(self.demo.camera())
    }

    fn overlay(&self, _: Option<Camera>) -> Option<Overlay> {
        let display = self.demo.display();
        Some(Arc::new(move |picture: &mut Picture| display.draw(picture)))
    }
}
