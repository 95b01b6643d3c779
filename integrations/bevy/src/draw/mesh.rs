//! A batch as a Bevy mesh.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;
use flinders::{Batch, BatchVertex};

/// Triangles of one material, with vertices of their own.
#[derive(Default)]
pub(super) struct Surface {
    vertices: Vec<BatchVertex>,
    indices: Vec<u32>,
    /// Either may be empty.
    joints: Vec<[u16; 4]>,
    tangents: Vec<[f32; 4]>,
}

impl Surface {
    pub(super) fn of(vertices: &[BatchVertex], indices: &[u32], batch: &Batch) -> Self {
        let (own, used) = (batch.vertices(), batch.indices());
        Self {
            vertices: vertices[own.start as usize..own.end as usize].into(),
            indices: indices[used.start as usize..used.end as usize].iter().map(|index| index - own.start).collect(),
            ..default()
        }
    }

    /// A batch in runs of so many pieces, each with its first piece. Its pieces are in order, and share no vertex.
    pub(super) fn runs(geometry: &flinders::Geometry, batch: &Batch, length: u32) -> Vec<(u32, Self)> {
        let (joints, tangents, used) = (geometry.joints(), geometry.tangents(), batch.indices());
        let run_of = |&index: &u32| joints[index as usize] / length;
        let surface = |indices: &[u32]| {
            let (least, greatest) = indices.iter().fold((u32::MAX, 0), |ends, &at| (ends.0.min(at), ends.1.max(at)));
            let own = least as usize..=greatest as usize;
            let joints = joints[own.clone()].iter().filter(|_| length > 1);
            let surface = Self {
                vertices: geometry.vertices()[own.clone()].into(),
                indices: indices.iter().map(|index| index - least).collect(),
                joints: joints.map(|joint| [(joint % length) as u16, 0, 0, 0]).collect(),
                tangents: tangents[own].into(),
            };
            (run_of(&least) * length, surface)
        };
        let indices = &geometry.indices()[used.start as usize..used.end as usize];
        indices.chunk_by(|a, b| run_of(a) == run_of(b)).map(surface).collect()
    }

    pub(super) fn add_backs(&mut self) {
        let first = self.vertices.len() as u32;
        let turn = |vertex: &BatchVertex| BatchVertex { normal: vertex.normal.map(|entry| -entry), ..*vertex };
        self.vertices.extend(Vec::from_iter(self.vertices.iter().map(turn)));
        self.joints.extend_from_within(..);
        self.tangents.extend_from_within(..);
        let reversed = self.indices.as_chunks::<3>().0.iter().flat_map(|&[a, b, c]| [a, c, b]);
        self.indices.extend(Vec::from_iter(reversed.map(|index| index + first)));
    }

    fn column<T>(&self, field: impl Fn(&BatchVertex) -> T) -> Vec<T> {
        self.vertices.iter().map(field).collect()
    }

    pub(super) fn into_mesh(self) -> Mesh {
        let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, self.column(|vertex| vertex.position))
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, self.column(|vertex| vertex.normal))
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, self.column(|vertex| vertex.uv))
            .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, self.column(|vertex| linear(vertex.colour)));
        if !self.tangents.is_empty() {
            mesh.insert_attribute(Mesh::ATTRIBUTE_TANGENT, self.tangents);
        }
        if !self.joints.is_empty() {
            mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![[1.0f32, 0.0, 0.0, 0.0]; self.joints.len()]);
            mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, VertexAttributeValues::Uint16x4(self.joints));
        }
        mesh.with_inserted_indices(Indices::U32(self.indices))
    }
}

fn linear([red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
    // Most vertices are white, and a power is slow.
    let decode = |level: f32| if level == 1.0 { level } else { Srgba::gamma_function(level) };
    [decode(red), decode(green), decode(blue), alpha]
}
