//! Models as integers, shared by whatever refers to them.

mod builder;
mod ears;
mod material;
mod part;
mod pose;
mod shapes;
pub(crate) mod srgb;
mod stored;
mod texture;
mod triangulate;

use alloc::{sync::Arc, vec::Vec};
use core::{fmt, ops::Range};

use bytemuck::{Pod, Zeroable, cast_slice};
use flinders_math::{Digest, Digester, digest};

pub use builder::{MeshBuilder, Vertex};
pub(crate) use builder::{check_stored_points, store_points};
pub use material::{Blend, Glow, Material, SourceMaterial, Wrap};
pub(crate) use stored::{StoredMaterial, StoredMesh, StoredTexture, Textures};
pub use texture::Texture;

/// No stored coordinate of a built mesh is larger than `2^COORDINATE_BITS`.
pub(crate) const COORDINATE_BITS: i32 = 28;
/// The length of a stored normal.
pub(crate) const NORMAL_ONE: f32 = 32_767.0;
/// The width of a texture in stored texture coordinates.
pub(crate) const UV_ONE: f32 = 65_536.0;

/// A model of polygon faces. It may be open, non-manifold or in many parts. Cheap to clone.
///
/// Positions are stored as integers, good to 1 part in 2^27 of the largest coordinate. Faces wind
/// anticlockwise, seen from the front.
///
/// ```
/// let corners = [[0.0, 0.0, 0.0], [0.0, 0.0, 2.0], [2.0, 0.0, 0.0]];
/// let mesh = flinders::Mesh::from_triangles(&corners, &[[0, 1, 2]])?;
/// assert_eq!(mesh.area(), 2.0);
/// # Ok::<(), flinders::Error>(())
/// ```
#[derive(Clone)]
pub struct Mesh(Arc<Shared>);

struct Shared {
    data: MeshData,
    bounds: [[i32; 3]; 2],
    key: u64,
}

/// All that a mesh is.
#[derive(Clone, Default)]
pub(crate) struct MeshData {
    /// A stored coordinate times `2^exponent` is in the model's own units.
    pub exponent: i32,
    pub positions: Vec<[i32; 3]>,
    /// One for each position.
    pub shading: Vec<Shading>,
    /// The faces' vertex indices, face after face.
    pub corners: Vec<u32>,
    pub faces: Vec<Face>,
    /// In face order. A face of n corners has n - 2.
    pub triangles: Vec<[u32; 3]>,
    pub triangle_faces: Vec<u32>,
    pub materials: Vec<Material>,
    /// Each section's first face. Empty unless the file had sections.
    pub sections: Vec<(u32, Section)>,
    /// The joint that each vertex follows most. Empty unless it has a skin.
    pub joints: Vec<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Shading {
    pub uv: [i32; 2],
    /// Zero if the vertex has none. The fourth value is padding, and 0.
    pub normal: [i16; 4],
    pub colour: [u8; 4],
    pub second_uv: [i32; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Face {
    pub first_corner: u32,
    pub corner_count: u32,
    pub material: u32,
}

/// A direction of any length as a stored normal. Zero stays zero.
pub(crate) fn pack_normal(direction: flinders_math::Vector) -> [i16; 4] {
    let unit = direction.try_normalize().unwrap_or_default().scale(NORMAL_ONE as i64);
    [unit.x as i16, unit.y as i16, unit.z as i16, 0]
}

/// The kind of a run of faces in a console model. Only classic shattering reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Section {
    /// Flat-shaded textured triangles or quads, which break.
    FlatTextured,
    /// Any other kind, at which breaking stops.
    Other,
}

digest!(enum Section);

impl MeshData {
    /// Freezes it. Every index must be in range.
    pub(crate) fn finish(self) -> Mesh {
        let mut used = self.corners.iter().map(|&corner| self.positions[corner as usize]);
        let first = used.next().unwrap_or_default();
        let bounds = used.fold([first; 2], |[min, max], point| {
            [[0, 1, 2].map(|axis| min[axis].min(point[axis])), [0, 1, 2].map(|axis| max[axis].max(point[axis]))]
        });
        let mut digester = Digester::default();
        (self.exponent, &self.materials, &self.sections).digest(&mut digester);
        digester.bytes(cast_slice(&self.positions));
        // Saved files refer to a mesh by its key, so second coordinates count only where there are some.
        if self.shading.iter().all(|shading| shading.second_uv == [0; 2]) {
            let words: &[[u32; 7]] = cast_slice(&self.shading);
            digester.bytes(cast_slice(&Vec::from_iter(words.iter().map(|&[first @ .., _, _]| first))));
        } else {
            digester.bytes(cast_slice(&self.shading));
        }
        digester.bytes(cast_slice(&self.corners));
        digester.bytes(cast_slice(&self.faces));
        if !self.joints.is_empty() {
            digester.bytes(cast_slice(&self.joints));
        }
        Mesh(Arc::new(Shared { data: self, bounds, key: digester.finish() }))
    }
}

impl Mesh {
    /// The most triangles, and the most vertices, that a mesh may have.
    pub const MAX_TRIANGLES: usize = 20_000_000;

    /// A plain white mesh. For anything more, use a [`MeshBuilder`].
    pub fn from_triangles(positions: &[[f32; 3]], triangles: &[[u32; 3]]) -> Result<Self, crate::Error> {
        let mut builder = MeshBuilder::default();
        let material = builder.add_material(Material::default());
        for &position in positions {
            builder.add_vertex(Vertex::at(position));
        }
        for corners in triangles {
            builder.add_face(corners, material);
        }
        builder.build()
    }

    pub(crate) fn data(&self) -> &MeshData {
        &self.0.data
    }

    /// The length of one stored unit, in the model's own units.
    #[inline]
    pub(crate) fn step(&self) -> f64 {
        f64::from_bits(((1023 + self.data().exponent) as u64) << 52)
    }

    /// The least and greatest stored coordinates.
    pub(crate) fn stored_bounds(&self) -> [[i32; 3]; 2] {
        self.0.bounds
    }

    #[inline]
    pub(crate) fn to_model_units(&self, stored: [i32; 3]) -> [f32; 3] {
        stored.map(|coordinate| (f64::from(coordinate) * self.step()) as f32)
    }

    /// A hash of the contents, under which a renderer can keep its own copy.
    pub fn key(&self) -> u64 {
        self.0.key
    }

    /// The least and greatest corner of the box around the faces.
    pub fn bounds(&self) -> [[f32; 3]; 2] {
        self.stored_bounds().map(|corner| self.to_model_units(corner))
    }

    /// How many vertices there are.
    pub fn vertex_count(&self) -> u32 {
        self.data().positions.len() as u32
    }

    /// One vertex. Panics, like a slice, if there is no such index.
    #[inline]
    pub fn vertex(&self, index: u32) -> Vertex {
        let Shading { uv, normal: [x, y, z, _], colour, second_uv } = self.data().shading[index as usize];
        Vertex {
            position: self.to_model_units(self.data().positions[index as usize]),
            normal: [x, y, z].map(|component| f32::from(component) / NORMAL_ONE),
            uv: uv.map(|coordinate| coordinate as f32 / UV_ONE),
            second_uv: second_uv.map(|coordinate| coordinate as f32 / UV_ONE),
            colour,
        }
    }

    /// Every vertex, in order.
    pub fn vertices(&self) -> impl ExactSizeIterator<Item = Vertex> + '_ {
        (0..self.vertex_count()).map(|index| self.vertex(index))
    }

    /// The vertex indices of each triangle, in face order.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.data().triangles
    }

    /// The face that a triangle is part of. Panics if there is no such triangle.
    #[inline]
    pub fn triangle_face(&self, triangle: u32) -> u32 {
        self.data().triangle_faces[triangle as usize]
    }

    /// How many faces there are.
    pub fn face_count(&self) -> u32 {
        self.data().faces.len() as u32
    }

    /// A face's vertex indices, in order around it. Panics if there is no such face.
    pub fn face_corners(&self, face: u32) -> &[u32] {
        let Face { first_corner, corner_count, .. } = self.data().faces[face as usize];
        &self.data().corners[first_corner as usize..][..corner_count as usize]
    }

    /// The triangles that make up a face. Panics if there is no such face.
    pub fn face_triangles(&self, face: u32) -> Range<u32> {
        let Face { first_corner, corner_count, .. } = self.data().faces[face as usize];
        let first = first_corner - 2 * face;
        first..first + corner_count - 2
    }

    /// A face's index into [`materials`](Self::materials). Panics if there is no such face.
    #[inline]
    pub fn face_material(&self, face: u32) -> u32 {
        self.data().faces[face as usize].material
    }

    /// The materials that the faces choose from.
    pub fn materials(&self) -> &[Material] {
        &self.data().materials
    }

    /// The area of one side of all the triangles.
    pub fn area(&self) -> f64 {
        let point = |index: u32| flinders_math::Vector::from(self.data().positions[index as usize]);
        let doubled = self.triangles().iter().map(|&[a, b, c]| {
            let normal = (point(b) - point(a)).cross(point(c) - point(a));
            libm::sqrt(normal.to_array().iter().map(|&component| component as f64 * component as f64).sum())
        });
        doubled.sum::<f64>() / 2.0 * self.step() * self.step()
    }
}

impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Digest for Mesh {
    fn digest(&self, digester: &mut Digester) {
        digester.word(self.key());
    }
}

impl fmt::Debug for Mesh {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Mesh({} faces)", self.face_count())
    }
}
