//! Standing up a model that was made with +z up.

use std::ops::Neg;

use flinders::track::Up;

use super::Model;

impl Model {
    /// Says which axis of the file is up. With [`Up::Z`] the model is given a quarter turn about x, so that the
    /// file's (x, y, z) becomes (x, z, -y). [`Up::Y`] leaves it as it is.
    pub fn stood_up(mut self, up: Up) -> Result<Self, flinders::Error> {
        if up != Up::Z {
            return Ok(self);
        }
        let turned = self.mesh.vertices().map(|vertex| (Self::z_to_y(vertex.position), Self::z_to_y(vertex.normal)));
        let (positions, normals): (Vec<_>, Vec<_>) = turned.unzip();
        self.mesh = self.mesh.posed(&positions, Some(&normals))?;
        for target in &mut self.morph_targets {
            target.positions.iter_mut().chain(&mut target.normals).for_each(|delta| *delta = Self::z_to_y(*delta));
        }
        Ok(Self { offset: Self::z_to_y(self.offset), y_down: false, ..self })
    }

    /// Where a point of a file with +z up is once the model is [`stood_up`](Self::stood_up).
    pub fn z_to_y<T: Neg<Output = T>>([x, y, z]: [T; 3]) -> [T; 3] {
        [x, z, -y]
    }
}
