use alloc::vec::Vec;

use mint::{Vector2, Vector3};

use super::triangulate::triangulate;
use super::{COORDINATE_BITS, Face, Material, Mesh, MeshData, NORMAL_ONE, Section, Shading, UV_ONE};
use crate::error::{Error, at_most, check_index, ensure, in_range};

/// Its square still fits an `f32`, for hosts that measure lengths.
const GREATEST_COORDINATE: f64 = 1e18;
const LEAST_EXPONENT: i32 = -90;
const GREATEST_EXPONENT: i32 = 64;
const GREATEST_UV: f64 = 16_383.0;
const MOST_CORNERS: usize = 20_000;

/// A corner of a face.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// In the model's own units.
    pub position: [f32; 3],
    /// Zero, the default, shades the face flat.
    pub normal: [f32; 3],
    /// (0, 0) is the texture's top left and (1, 1) its bottom right. Within ±16,383.
    pub uv: [f32; 2],
    /// For a map that is laid on in another way than the texture, such as baked occlusion. Default: zero.
    pub second_uv: [f32; 2],
    /// sRGB and straight alpha. Default: white.
    pub colour: [u8; 4],
}

impl Vertex {
    /// A white vertex with no normal.
    pub fn at(position: impl Into<Vector3<f32>>) -> Self {
        Self { position: position.into().into(), normal: [0.0; 3], uv: [0.0; 2], second_uv: [0.0; 2], colour: [255; 4] }
    }

    fn shading(&self) -> Result<Shading, Error> {
        let (mut uv, mut second_uv) = ([0; 2], [0; 2]);
        for (stored, given) in uv.iter_mut().zip(self.uv).chain(second_uv.iter_mut().zip(self.second_uv)) {
            let given = in_range("a texture coordinate", given, -GREATEST_UV, GREATEST_UV)?;
            *stored = libm::rint(given * f64::from(UV_ONE)) as i32;
        }
        Ok(Shading { uv, normal: store_normal(self.normal), colour: self.colour, second_uv })
    }
}

setters!(Vertex {
    normal: impl Into<Vector3<f32>> => normal.into().into(),
    uv: impl Into<Vector2<f32>> => uv.into().into(),
    second_uv: impl Into<Vector2<f32>> => second_uv.into().into(),
    colour: [u8; 4],
});

/// Gathers materials, vertices and faces into a [`Mesh`]. Vertices and faces keep their order.
///
/// ```
/// use flinders::{Material, MeshBuilder, Vertex};
///
/// let mut builder = MeshBuilder::default();
/// let red = builder.add_material(Material::default().colour([200, 40, 40, 255]));
/// let square = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
/// let corners = square.map(|corner| builder.add_vertex(Vertex::at(corner)));
/// builder.add_face(&corners, red);
/// assert_eq!(builder.build()?.triangles().len(), 2);
/// # Ok::<(), flinders::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct MeshBuilder {
    vertices: Vec<Vertex>,
    data: MeshData,
}

impl MeshBuilder {
    /// Adds a material and gives its index.
    pub fn add_material(&mut self, material: Material) -> u32 {
        self.data.materials.push(material);
        self.data.materials.len() as u32 - 1
    }

    /// Adds a vertex and gives its index.
    pub fn add_vertex(&mut self, vertex: Vertex) -> u32 {
        self.vertices.push(vertex);
        self.vertices.len() as u32 - 1
    }

    /// Adds a polygon of three or more vertices, anticlockwise from the front. It may be concave.
    pub fn add_face(&mut self, corners: &[u32], material: u32) {
        let first_corner = self.data.corners.len() as u32;
        self.data.faces.push(Face { first_corner, corner_count: corners.len() as u32, material });
        self.data.corners.extend_from_slice(corners);
    }

    /// Starts a section of a console model at the next face.
    pub fn begin_section(&mut self, kind: Section) {
        self.data.sections.push((self.data.faces.len() as u32, kind));
    }

    /// Says which joint of a skin each vertex follows most, as [`Mesh::with_joints`] does.
    pub fn set_joints(&mut self, joints: Vec<u16>) {
        self.data.joints = joints;
    }

    /// Checks every index and number, and makes the mesh.
    pub fn build(self) -> Result<Mesh, Error> {
        let Self { vertices, mut data } = self;
        check_faces(&data, vertices.len())?;
        (data.exponent, data.positions) = store_points("a coordinate", vertices.iter().map(|vertex| vertex.position))?;
        data.shading = vertices.iter().map(Vertex::shading).collect::<Result<_, _>>()?;
        triangulate(&mut data);
        Ok(data.finish())
    }
}

/// The exponent that suits some points, and the points as integers.
pub(crate) fn store_points(
    name: &'static str,
    points: impl Iterator<Item = [f32; 3]> + Clone,
) -> Result<(i32, Vec<[i32; 3]>), Error> {
    let mut largest = 0.0f64;
    for coordinate in points.clone().flatten() {
        largest = largest.max(in_range(name, coordinate, -GREATEST_COORDINATE, GREATEST_COORDINATE)?.abs());
    }
    let exponent =
        if largest == 0.0 { LEAST_EXPONENT } else { (libm::frexp(largest).1 - COORDINATE_BITS).max(LEAST_EXPONENT) };
    let steps_in_unit = libm::ldexp(1.0, -exponent);
    let store = |coordinate: f32| libm::rint(f64::from(coordinate) * steps_in_unit) as i32;
    Ok((exponent, points.map(|point| point.map(store)).collect()))
}

/// Checks points that were read from a file.
pub(crate) fn check_stored_points(exponent: i32, points: &[[i32; 3]]) -> Result<(), Error> {
    check_points_within(exponent, points, COORDINATE_BITS)
}

pub(super) fn check_points_within(exponent: i32, points: &[[i32; 3]], bits: i32) -> Result<(), Error> {
    in_range("a stored exponent", exponent, LEAST_EXPONENT.into(), GREATEST_EXPONENT.into())?;
    let limit = f64::from(1 << bits);
    points.as_flattened().iter().try_for_each(|&value| in_range("a stored coordinate", value, -limit, limit).map(drop))
}

pub(super) fn store_normal(normal: [f32; 3]) -> [i16; 4] {
    let normal = normal.map(f64::from);
    let length = libm::sqrt(normal.iter().map(|component| component * component).sum());
    // A normal that is zero or not finite gives NaN here, which casts to 0: no normal.
    let [x, y, z] = normal.map(|component| libm::rint(component / length * f64::from(NORMAL_ONE)) as i16);
    [x, y, z, 0]
}

pub(super) fn check_faces(data: &MeshData, vertex_count: usize) -> Result<(), Error> {
    if data.faces.is_empty() {
        return Err(Error::Invalid("the mesh has no faces"));
    }
    for face in &data.faces {
        if face.corner_count < 3 {
            return Err(Error::Invalid("a face has fewer than three corners"));
        }
        at_most("corners of one face", face.corner_count as usize, MOST_CORNERS)?;
        check_index("material", face.material, data.materials.len())?;
    }
    let has_all_joints = data.joints.is_empty() || data.joints.len() == vertex_count;
    ensure(has_all_joints, "a skin needs one joint for each vertex of the mesh")?;
    at_most("vertices", vertex_count, Mesh::MAX_TRIANGLES)?;
    at_most("triangles", data.corners.len() - 2 * data.faces.len(), Mesh::MAX_TRIANGLES)?;
    data.corners.iter().try_for_each(|&corner| check_index("vertex", corner, vertex_count))
}
