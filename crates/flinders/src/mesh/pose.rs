//! The same mesh in another pose, or in other materials.

use alloc::vec;

use flinders_math::{Vector, shift_round};

use super::builder::{store_normal, store_points};
use super::triangulate::triangulate;
use super::{COORDINATE_BITS, Material, Mesh, MeshData, pack_normal};
use crate::Error;
use crate::error::{check_index, ensure};

impl Mesh {
    /// The same faces and materials with every vertex moved, as by the host's skinning.
    ///
    /// Each list has an entry for each vertex, in order. Without `normals`, the vertices that have
    /// one take it from the faces around them.
    ///
    /// ```
    /// let cube = flinders::Mesh::cuboid([1.0; 3])?;
    /// let squashed: Vec<_> = cube.vertices().map(|v| [v.position[0], v.position[1] / 2.0, v.position[2]]).collect();
    /// assert_eq!(cube.posed(&squashed, None)?.area(), 4.0);
    /// # Ok::<(), flinders::Error>(())
    /// ```
    pub fn posed(&self, positions: &[[f32; 3]], normals: Option<&[[f32; 3]]>) -> Result<Self, Error> {
        let count = self.vertex_count() as usize;
        if positions.len() != count || normals.is_some_and(|normals| normals.len() != count) {
            return Err(Error::Invalid(
                "a pose needs one position, and one normal or none, for each vertex of the mesh",
            ));
        }
        let mut data = self.data().clone();
        (data.exponent, data.positions) = store_points("a coordinate", positions.iter().copied())?;
        data.retriangulate();
        match normals {
            Some(normals) => data
                .shading
                .iter_mut()
                .zip(normals)
                .for_each(|(shading, &normal)| shading.normal = store_normal(normal)),
            None => data.renew_normals(),
        }
        Ok(data.finish())
    }

    /// The same mesh with the joint of its skin that each vertex follows most, which is where
    /// [flesh](crate::Substance::flesh) parts. A [pose](Self::posed) keeps them.
    pub fn with_joints(&self, joints: &[u16]) -> Result<Self, Error> {
        ensure(joints.len() == self.vertex_count() as usize, "a skin needs one joint for each vertex of the mesh")?;
        Ok(MeshData { joints: joints.to_vec(), ..self.data().clone() }.finish())
    }

    /// The joint that each vertex follows most. Empty unless it has a skin.
    pub fn joints(&self) -> &[u16] {
        &self.data().joints
    }

    /// The same mesh with one of its materials replaced.
    pub fn with_material(&self, index: u32, material: Material) -> Result<Self, Error> {
        check_index("material", index, self.materials().len())?;
        let mut data = self.data().clone();
        data.materials[index as usize] = material;
        Ok(data.finish())
    }
}

impl MeshData {
    /// Freezes it after its positions have moved, perhaps beyond the range of a mesh.
    pub(crate) fn finish_pose(mut self) -> Mesh {
        let values = self.positions.as_flattened_mut();
        let largest = values.iter().map(|value| value.unsigned_abs()).max().unwrap_or(0);
        if let Some(log) = (largest >> COORDINATE_BITS).checked_ilog2() {
            values.iter_mut().for_each(|value| *value = shift_round((*value).into(), log + 1) as i32);
            self.exponent += log as i32 + 1;
        }
        self.retriangulate();
        self.finish()
    }

    /// A polygon whose corners have moved may have become concave.
    fn retriangulate(&mut self) {
        if self.triangles.len() != self.faces.len() {
            triangulate(self);
        }
    }

    fn renew_normals(&mut self) {
        let mut sums = vec![Vector::ZERO; self.positions.len()];
        for corners in &self.triangles {
            let [a, b, c] = corners.map(|vertex| Vector::from(self.positions[vertex as usize]));
            let normal = (b - a).cross(c - a).try_normalize().unwrap_or_default();
            corners.iter().for_each(|&vertex| sums[vertex as usize] += normal);
        }
        for (shading, sum) in self.shading.iter_mut().zip(sums).filter(|(shading, _)| shading.normal != [0; 4]) {
            shading.normal = pack_normal(sum);
        }
    }
}
