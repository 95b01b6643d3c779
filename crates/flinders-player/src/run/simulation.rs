use flinders::{DrawList, Error, World};
use flinders_render::{Camera, Overlay};

/// Something that a [`Run`](crate::Run) can step: a world, and whatever drives it.
pub trait Simulation {
    /// The world whose flights are traced.
    fn world(&self) -> &World;

    /// The same, to record it.
    fn world_mut(&mut self) -> &mut World;

    /// Takes one step, of `ticks` if they are given, and gives the seconds that it covered.
    fn step(&mut self, ticks: Option<u32>) -> Result<f64, Error>;

    /// Whether there is nothing more to see. It ends a run whose length was not given.
    fn is_over(&self) -> bool {
        false
    }

    /// Whether it can take no more steps, however long the run was to be.
    fn has_run_out(&self) -> bool {
        false
    }

    /// Whether its steps leave the world as it is for now, so that the world's events are old ones.
    fn is_suspended(&self) -> bool {
        false
    }

    /// Of all the state.
    fn hash(&self) -> u64 {
        self.world().hash()
    }

    /// Fills an empty list with what moves.
    fn draw(&self, list: &mut DrawList) {
        self.world().draw(list);
    }

    /// `None` leaves it to one still camera that frames the whole run.
    fn camera(&self) -> Option<Camera> {
        None
    }

    /// What to draw over this moment's frame, which is seen from this camera.
    fn overlay(&self, _camera: Option<Camera>) -> Option<Overlay> {
        None
    }
}

impl Simulation for World {
    fn world(&self) -> &World {
        self
    }

    fn world_mut(&mut self) -> &mut World {
        self
    }

    fn step(&mut self, ticks: Option<u32>) -> Result<f64, Error> {
        let before = self.seconds();
        match ticks {
            Some(ticks) => self.step_ticks(ticks)?,
            None => World::step(self),
        }
        Ok(self.seconds() - before)
    }

    fn is_over(&self) -> bool {
        self.is_still()
    }
}
