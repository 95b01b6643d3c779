//! The options of every command that reads a model.

use std::path::Path;

use anyhow::{Context, Result};
use flinders::track::Up;
use flinders_assets::Model;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Axis {
    Y,
    Z,
}

#[derive(clap::Args)]
pub(crate) struct ModelOptions {
    /// Which axis of a model file is up [default: y]
    #[arg(long, value_enum, ignore_case = true)]
    up: Option<Axis>,
}

impl ModelOptions {
    pub(crate) fn up(&self) -> Option<Up> {
        self.up.map(|axis| if axis == Axis::Z { Up::Z } else { Up::Y })
    }

    pub(crate) fn is_z_up(&self) -> bool {
        self.up == Some(Axis::Z)
    }

    /// Reads a model, prints its warnings and stands it up.
    pub(crate) fn load(&self, path: &Path) -> Result<Model> {
        let model = Model::load(path)?;
        crate::warn(&model.warnings);
        model.stood_up(self.up().unwrap_or_default()).with_context(|| path.display().to_string())
    }

    /// Where a point in the coordinates of a file is in its [`load`](Self::load)ed model.
    pub(crate) fn stand_up(&self, point: [f32; 3]) -> [f32; 3] {
        if self.is_z_up() { Model::z_to_y(point) } else { point }
    }

    /// The same for a point and a normal, in a model that was moved by its `offset`.
    pub(crate) fn plane_in(&self, plane: [[f32; 3]; 2], offset: [f64; 3]) -> [[f32; 3]; 2] {
        let [point, normal] = plane.map(|vector| self.stand_up(vector));
        [[0, 1, 2].map(|axis| (f64::from(point[axis]) - offset[axis]) as f32), normal]
    }
}
