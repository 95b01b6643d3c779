//! Buffers that a host uploads once.

use alloc::{sync::Arc, vec::Vec};

use super::part::{Buffers, unpack};
use super::viewpoint::{cross, dot, minus, unit};
use super::{Batch, BatchVertex, DrawMesh};

/// The triangles of every piece of one fracture, or of one object. It never changes. Cheap to clone.
///
/// Draw it as a skinned mesh in which each vertex follows one joint: its piece. Pieces with no thickness have been
/// given backs.
#[derive(Clone, Debug)]
pub struct Geometry(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    key: u64,
    buffers: Buffers,
    joints: Vec<u32>,
    batches: Vec<Batch>,
    radii: Vec<f32>,
}

impl Geometry {
    /// Each piece is of the same mesh.
    pub(super) fn new(key: u64, pieces: &[DrawMesh]) -> Self {
        let parts_of = |(joint, piece): (usize, &DrawMesh)| {
            unpack(&piece.mesh, piece.triangles.clone()).into_iter().map(move |part| (joint, part))
        };
        let mut parts: Vec<_> = pieces.iter().enumerate().flat_map(parts_of).collect();
        parts.sort_by_key(|(_, part)| part.material);

        let (mut buffers, mut joints, mut batches) = (Buffers::default(), Vec::new(), Vec::new());
        for run in parts.chunk_by(|(_, a), (_, b)| a.material == b.material) {
            let (first_vertex, first_index) = (buffers.vertices.len() as u32, buffers.indices.len() as u32);
            for (joint, part) in run {
                buffers.write_part(part, &pieces[*joint]);
                joints.resize(buffers.vertices.len(), *joint as u32);
            }
            let (vertices, indices) = (first_vertex..joints.len() as u32, first_index..buffers.indices.len() as u32);
            batches.push(Batch::of_surface(&pieces[0].mesh, run[0].1.material, vertices, indices));
        }
        let mut squares = alloc::vec![0.0f32; pieces.len()];
        for (vertex, &joint) in buffers.vertices.iter().zip(&joints) {
            squares[joint as usize] = squares[joint as usize].max(dot(vertex.position, vertex.position));
        }
        Self(Arc::new(Shared { key, buffers, joints, batches, radii: squares.into_iter().map(libm::sqrtf).collect() }))
    }

    /// The same for the same triangles and materials. Keep your copy under it.
    pub fn key(&self) -> u64 {
        self.0.key
    }

    /// The vertex buffer. Each is measured from its piece's centre, or from an object's origin.
    pub fn vertices(&self) -> &[BatchVertex] {
        &self.0.buffers.vertices
    }

    /// For each vertex, which of an instance's [transforms](crate::Instance::transforms) places it.
    pub fn joints(&self) -> &[u32] {
        &self.0.joints
    }

    /// The index buffer: three for each triangle, counted from the first of all the vertices.
    pub fn indices(&self) -> &[u32] {
        &self.0.buffers.indices
    }

    /// One draw call for each material.
    pub fn batches(&self) -> &[Batch] {
        &self.0.batches
    }

    /// For each piece, how far its farthest vertex is.
    pub fn radii(&self) -> &[f32] {
        &self.0.radii
    }

    /// For each vertex, the way that u runs, and 1 or -1 as glTF has it, for a normal map.
    pub fn tangents(&self) -> Vec<[f32; 4]> {
        let mut sums = alloc::vec![[[0.0; 3]; 2]; self.vertices().len()];
        for corners in self.indices().as_chunks::<3>().0 {
            let [a, b, c] = corners.map(|corner| &self.vertices()[corner as usize]);
            let [first, second] = [b, c].map(|end| minus(end.position, a.position));
            let [[first_u, first_v], [second_u, second_v]] = [b, c].map(|end| [0, 1].map(|at| end.uv[at] - a.uv[at]));
            let sign = (first_u * second_v - first_v * second_u).signum();
            for (&corner, axis) in corners.iter().flat_map(|corner| (0..3).map(move |axis| (corner, axis))) {
                sums[corner as usize][0][axis] += (first[axis] * second_v - second[axis] * first_v) * sign;
                sums[corner as usize][1][axis] += (second[axis] * first_u - first[axis] * second_u) * sign;
            }
        }
        let tangent = |(&BatchVertex { normal, .. }, [along_u, along_v]): (_, [[f32; 3]; 2])| {
            let flat = |way: [f32; 3]| unit(minus(way, normal.map(|entry| entry * dot(way, normal))));
            let [x, y, z] = flat(along_u).or_else(|| flat([1.0, 0.0, 0.0])).unwrap_or([0.0, 0.0, 1.0]);
            // A normal map's green points up the picture, against v.
            [x, y, z, -dot(cross(normal, [x, y, z]), along_v).signum()]
        };
        self.vertices().iter().zip(sums).map(tangent).collect()
    }
}
