//! Some triangles of a mesh as floats, unpacked once and placed every frame.

use alloc::vec::Vec;
use core::{array::from_fn, ops::Range};

use flinders_math::Digester;
use hashbrown::HashMap;

use super::viewpoint::{cross, dot, minus, unit};
use super::{BatchVertex, DrawMesh, DrawStyle};
use crate::{Mesh, Transform, Vertex};

/// The alpha of the haze that stands for an outline.
const HAZE: f32 = 0.25;

/// The triangles of one material.
#[derive(Clone, Debug)]
pub(super) struct Part {
    pub material: u32,
    /// The same for equal materials of different meshes.
    pub material_key: u64,
    pub vertices: Vec<BatchVertex>,
    pub triangles: Vec<[u32; 3]>,
    /// The middle of its first triangle, by which it is sorted.
    pub anchor: [f32; 3],
}

/// Triangles past the mesh's last are left out.
pub(super) fn unpack(mesh: &Mesh, triangles: Range<u32>) -> Vec<Part> {
    let material_of = |triangle: &u32| mesh.face_material(mesh.triangle_face(*triangle));
    let mut order: Vec<u32> = (triangles.start..triangles.end.min(mesh.triangles().len() as u32)).collect();
    order.sort_by_key(material_of);
    let runs = order.chunk_by(|a, b| material_of(a) == material_of(b));
    runs.map(|run| Part::new(mesh, material_of(&run[0]), run)).collect()
}

impl Part {
    fn new(mesh: &Mesh, material: u32, run: &[u32]) -> Self {
        let (mut vertices, mut shared) = (Vec::new(), HashMap::new());
        let mut add = |index: u32, vertex: Vertex, flat: [f32; 3]| {
            let normal = if vertex.normal == [0.0; 3] { flat } else { vertex.normal };
            *shared.entry((index, normal.map(f32::to_bits))).or_insert_with(|| {
                let colour = vertex.colour.map(|level| f32::from(level) / 255.0);
                vertices.push(BatchVertex { position: vertex.position, normal, uv: vertex.uv, colour });
                vertices.len() as u32 - 1
            })
        };
        let mut triangles = Vec::with_capacity(run.len());
        for &triangle in run {
            let indices = mesh.triangles()[triangle as usize];
            let corners = indices.map(|index| mesh.vertex(index));
            let [a, b, c] = corners.map(|corner| corner.position);
            let flat = unit(cross(minus(b, a), minus(c, a))).unwrap_or([0.0, 1.0, 0.0]);
            triangles.push([0, 1, 2].map(|corner| add(indices[corner], corners[corner], flat)));
        }
        let first = triangles[0].map(|index| vertices[index as usize].position);
        let anchor = [0, 1, 2].map(|axis| first.iter().map(|corner| corner[axis]).sum::<f32>() / 3.0);
        let material_key = Digester::of(&mesh.materials()[material as usize]);
        Self { material, material_key, vertices, triangles, anchor }
    }
}

/// A vertex buffer and its indices.
#[derive(Clone, Debug, Default)]
pub(super) struct Buffers {
    pub vertices: Vec<BatchVertex>,
    pub indices: Vec<u32>,
}

impl Buffers {
    pub(super) fn write_part(&mut self, part: &Part, draw: &DrawMesh) {
        let [x, y, z] = draw.transform.axes;
        let is_mirrored = dot(cross(x, y), z) < 0.0;
        // Normals go by the inverse transpose, which is the cofactors over the determinant.
        let cofactors = [cross(y, z), cross(z, x), cross(x, y)];
        let axes = if is_mirrored { cofactors.map(|axis| axis.map(|entry| -entry)) } else { cofactors };
        let normals = Transform { axes, ..Transform::IDENTITY };
        let mut tint = draw.tint;
        if draw.style == DrawStyle::Outline {
            tint[3] *= HAZE;
        }

        let first = self.vertices.len();
        self.vertices.extend(part.vertices.iter().map(|vertex| BatchVertex {
            position: draw.transform.apply(vertex.position),
            normal: unit(normals.apply_to_direction(vertex.normal)).unwrap_or(vertex.normal),
            uv: vertex.uv,
            colour: from_fn(|channel| vertex.colour[channel] * tint[channel]),
        }));
        self.write_triangles(&part.triangles, first, is_mirrored);

        if draw.style == DrawStyle::TwoSided && !draw.mesh.materials()[part.material as usize].double_sided {
            let back = self.vertices.len();
            self.vertices.extend_from_within(first..);
            self.vertices[back..].iter_mut().for_each(|vertex| vertex.normal = vertex.normal.map(|entry| -entry));
            self.write_triangles(&part.triangles, back, !is_mirrored);
        }
    }

    pub(super) fn write_triangles(&mut self, triangles: &[[u32; 3]], first: usize, reversed: bool) {
        let first = first as u32;
        let placed = |&[a, b, c]: &[u32; 3]| {
            if reversed { [a + first, c + first, b + first] } else { [a + first, b + first, c + first] }
        };
        self.indices.extend(triangles.iter().flat_map(placed));
    }
}
