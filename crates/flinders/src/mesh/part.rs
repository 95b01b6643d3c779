//! Meshes of triangles alone, as the cutters make them.

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::{Face, Mesh, MeshData};

impl MeshData {
    pub(crate) fn reserve(&mut self, vertices: usize, triangles: usize) {
        self.positions.reserve(vertices);
        self.shading.reserve(vertices);
        self.faces.reserve(triangles);
        self.triangles.reserve(triangles);
    }

    /// Freezes one that has a face for each of its triangles, and no corners yet.
    pub(crate) fn finish_triangles(mut self) -> Mesh {
        self.corners = self.triangles.as_flattened().to_vec();
        self.triangle_faces = (0..self.triangles.len() as u32).collect();
        self.finish()
    }
}

impl Mesh {
    /// Some of its triangles, each as a face, with all its materials and in the same stored units.
    pub(crate) fn part(&self, triangles: impl Iterator<Item = u32>) -> Self {
        let (whole, mut numbers) = (self.data(), HashMap::new());
        let mut data = MeshData { exponent: whole.exponent, materials: whole.materials.clone(), ..MeshData::default() };
        let mut used = Vec::new();
        for triangle in triangles {
            let material = self.face_material(self.triangle_face(triangle));
            data.faces.push(Face { first_corner: 3 * data.triangles.len() as u32, corner_count: 3, material });
            data.triangles.push(whole.triangles[triangle as usize].map(|vertex| {
                *numbers.entry(vertex).or_insert_with(|| {
                    used.push(vertex as usize);
                    used.len() as u32 - 1
                })
            }));
        }
        (data.positions, data.shading) = used.iter().map(|&it| (whole.positions[it], whole.shading[it])).unzip();
        data.finish_triangles()
    }
}
