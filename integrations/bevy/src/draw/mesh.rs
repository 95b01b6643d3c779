//! A batch as a Bevy mesh.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;
use flinders::{Batch, Geometry};
use flinders_host::Surface;

/// A batch in runs of so many pieces, each with its first piece. Its pieces are in order, and share no vertex.
pub(super) fn runs(geometry: &Geometry, batch: &Batch, length: u32) -> Vec<(u32, Surface)> {
    let (joints, tangents, used) = (geometry.joints(), geometry.tangents(), batch.indices());
    let run_of = |&index: &u32| joints[index as usize] / length;
    let surface = |indices: &[u32]| {
        let (least, greatest) = indices.iter().fold((u32::MAX, 0), |ends, &at| (ends.0.min(at), ends.1.max(at)));
        let (mut surface, own) = (Surface::default(), least as usize..=greatest as usize);
        surface.vertices = geometry.vertices()[own.clone()].into();
        surface.indices = indices.iter().map(|index| index - least).collect();
        surface.joints = joints[own.clone()].iter().filter(|_| length > 1).map(|joint| joint % length).collect();
        surface.tangents = tangents[own].into();
        (run_of(&least) * length, surface)
    };
    let indices = &geometry.indices()[used.start as usize..used.end as usize];
    indices.chunk_by(|a, b| run_of(a) == run_of(b)).map(surface).collect()
}

pub(super) fn mesh_of(mut surface: Surface, needs_backs: bool) -> Mesh {
    if needs_backs {
        surface.add_backs();
    }
    let Surface { vertices, indices, joints, tangents, .. } = surface;
    let mut mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, Vec::from_iter(vertices.iter().map(|it| it.position)))
        .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, Vec::from_iter(vertices.iter().map(|it| it.normal)))
        .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, Vec::from_iter(vertices.iter().map(|it| it.uv)))
        .with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, Vec::from_iter(vertices.iter().map(|it| linear(it.colour))));
    if !tangents.is_empty() {
        mesh.insert_attribute(Mesh::ATTRIBUTE_TANGENT, tangents);
    }
    if !joints.is_empty() {
        let fours = joints.iter().map(|&joint| [joint as u16, 0, 0, 0]).collect();
        mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, VertexAttributeValues::Uint16x4(fours));
        mesh.insert_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![[1.0f32, 0.0, 0.0, 0.0]; joints.len()]);
    }
    mesh.with_inserted_indices(Indices::U32(indices))
}

fn linear([red, green, blue, alpha]: [f32; 4]) -> [f32; 4] {
    // Most vertices are white, and a power is slow.
    let decode = |level: f32| if level == 1.0 { level } else { Srgba::gamma_function(level) };
    [decode(red), decode(green), decode(blue), alpha]
}
