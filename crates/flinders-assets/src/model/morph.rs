//! A model's morph targets, made ready to blend.

use flinders::{Interpolation, Mesh, MorphAnimation, MorphTrack, Morpher};

use super::Model;

impl Model {
    /// The mesh as a viewer shows it: in the pose that the file's own morph weights give.
    pub fn shown(&self) -> Result<Mesh, flinders::Error> {
        if self.morph_targets.iter().all(|target| target.weight == 0.0) {
            return Ok(self.mesh.clone());
        }
        let morpher = Morpher::new(&self.mesh, &self.morph_targets, &[])?;
        morpher.pose(&morpher.default_weights())
    }

    /// The mesh with its morph targets, default weights and weight animations. `None` if it has no targets.
    pub fn morpher(&self) -> Result<Option<Morpher>, flinders::Error> {
        let morphs = !self.morph_targets.is_empty();
        morphs.then(|| Morpher::new(&self.mesh, &self.morph_targets, &self.weight_animations)).transpose()
    }

    /// A morpher whose one animation shows the model off: to these weights and back over two seconds,
    /// or with none given, each target in turn.
    pub fn preview(&self, weights: Option<&[f32]>) -> Result<Morpher, flinders::Error> {
        let count = self.morph_targets.len();
        let track = |target: usize| {
            let turn = (12.0 / count as f32).min(2.0);
            let (start, length, peak) = match weights {
                Some(weights) => (0.0, 2.0, weights.get(target).copied().unwrap_or(0.0)),
                None => (target as f32 * turn, turn, 1.0),
            };
            let values = [0.0, peak, 0.0].map(|weight| [0.0, weight, 0.0]).concat();
            let track = MorphTrack::new(vec![start, start + length / 2.0, start + length], values);
            track.interpolation(Interpolation::Cubic).first_target(target as u32)
        };
        Morpher::new(&self.mesh, &self.morph_targets, &[MorphAnimation::new((0..count).map(track).collect())])
    }

    /// Makes one node's weights into the whole model's, by giving every morphing node the same.
    /// A list too long for any one node comes back as it is, and so counts node after node.
    pub fn spread_weights(&self, weights: &[f32]) -> Vec<f32> {
        if weights.len() > self.most_targets_on_a_primitive as usize {
            return weights.to_vec();
        }
        let nodes = self.morph_targets.chunk_by(|a, b| a.first_vertex == b.first_vertex);
        nodes.flat_map(|targets| (0..targets.len()).map(|index| weights.get(index).copied().unwrap_or(0.0))).collect()
    }
}
