//! One batch, with buffers of its own.

use flinders::{Batch, BatchVertex};

/// Triangles of one material.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Surface {
    /// Their colours are sRGB.
    pub vertices: Vec<BatchVertex>,
    /// Three for each triangle, anticlockwise from the front.
    pub indices: Vec<u32>,
    /// For each vertex of an instance, the piece that it follows. Effects have none.
    pub joints: Vec<u32>,
    /// For each vertex of an instance, as glTF has them. Effects have none.
    pub tangents: Vec<[f32; 4]>,
}

impl Surface {
    /// A batch's part of some buffers.
    pub fn of(vertices: &[BatchVertex], indices: &[u32], batch: &Batch) -> Self {
        let (own, used) = (batch.vertices(), batch.indices());
        Self {
            vertices: vertices[own.start as usize..own.end as usize].into(),
            indices: indices[used.start as usize..used.end as usize].iter().map(|index| index - own.start).collect(),
            ..Self::default()
        }
    }

    /// Adds each triangle again, facing the other way.
    pub fn add_backs(&mut self) {
        let first = self.vertices.len() as u32;
        let turn = |vertex: &BatchVertex| BatchVertex { normal: vertex.normal.map(|entry| -entry), ..*vertex };
        self.vertices.extend(Vec::from_iter(self.vertices.iter().map(turn)));
        self.joints.extend_from_within(..);
        self.tangents.extend_from_within(..);
        let reversed = self.indices.as_chunks::<3>().0.iter().flat_map(|&[a, b, c]| [a, c, b]);
        self.indices.extend(Vec::from_iter(reversed.map(|index| index + first)));
    }
}
