//! An effect in the hands of its preview.

use flinders::{DrawList, DrawMesh, Error, LaunchId, World};
use flinders_assets::Preview;
use flinders_player::Simulation;

pub(super) struct Showing {
    pub world: World,
    pub launch: LaunchId,
    pub preview: Preview,
    /// The holder's origin.
    pub at: [f32; 3],
}

impl Simulation for Showing {
    fn world(&self) -> &World {
        &self.world
    }

    fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    fn step(&mut self, ticks: Option<u32>) -> Result<f64, Error> {
        let Self { world, launch, preview, at } = self;
        let step = 1.0 / f64::from(world.step_rate());
        if preview.swing.is_some() && world.is_following(*launch) {
            world.move_emitter(*launch, &preview.frame(*at, world.seconds() + step))?;
        }
        if preview.seconds.is_some_and(|seconds| world.seconds() + step / 2.0 >= seconds.into())
            && world.is_emitting(*launch)
        {
            world.stop(*launch)?;
        }
        Simulation::step(world, ticks)
    }

    fn is_over(&self) -> bool {
        self.world.is_still()
    }

    fn draw(&self, list: &mut DrawList) {
        self.world.draw(list);
        let frame = self.preview.frame(self.at, self.world.seconds());
        list.meshes.extend(self.preview.holder.iter().map(|mesh| DrawMesh::new(mesh, frame)));
    }
}
