//! From Bevy's meshes, transforms and colours to the simulation's.

use bevy::math::Affine3A;
use bevy::mesh::{MeshAccessError, MeshVertexAttribute, PrimitiveTopology, VertexAttributeValues};
use bevy::prelude::*;
use flinders::Vertex;

/// Why an entity cannot be broken or collided with.
#[derive(Clone, Debug, thiserror::Error)]
pub(crate) enum Problem {
    #[error("it has no visible mesh of triangles, or that has not loaded yet")]
    NotReady,
    #[error("its mesh is only on the GPU: give it RenderAssetUsages::MAIN_WORLD too")]
    OnlyOnGpu,
    #[error("its mesh's {0} attribute has the wrong format or length")]
    Attribute(&'static str),
    #[error("it, or a joint or an ancestor of it, has no Transform")]
    NoTransform,
    #[error(transparent)]
    Refused(#[from] flinders::Error),
    #[error(transparent)]
    Invalid(#[from] flinders_host::Error),
}

impl From<MeshAccessError> for Problem {
    fn from(error: MeshAccessError) -> Self {
        match error {
            MeshAccessError::ExtractedToRenderWorld => Self::OnlyOnGpu,
            MeshAccessError::NotFound => Self::NotReady,
        }
    }
}

pub(crate) fn transform(affine: Affine3A) -> flinders::Transform {
    flinders::Transform { axes: affine.matrix3.to_cols_array_2d(), translation: affine.translation.into() }
}

/// Not Bevy's own conversion, whose power function differs between platforms.
pub(crate) fn srgb_bytes([red, green, blue, alpha]: [f32; 4]) -> [u8; 4] {
    let encode =
        |level: f32| if level <= 0.003_130_8 { level * 12.92 } else { 1.055 * libm::powf(level, 1.0 / 2.4) - 0.055 };
    [encode(red), encode(green), encode(blue), alpha].map(|level| (level * 255.0).round() as u8)
}

/// An attribute's values, if the mesh has them, as `count` of the variant named.
macro_rules! attribute {
    ($mesh:expr, $attribute:ident, $variant:ident, $count:expr) => {
        $crate::convert::values($mesh, Mesh::$attribute, $count, |values| match values {
            bevy::mesh::VertexAttributeValues::$variant(values) => Some(values.as_slice()),
            _ => None,
        })
    };
}
pub(crate) use attribute;

pub(crate) fn values<T>(
    mesh: &Mesh,
    attribute: MeshVertexAttribute,
    count: usize,
    unwrap: fn(&VertexAttributeValues) -> Option<&[T]>,
) -> Result<Option<&[T]>, Problem> {
    let checked =
        |values| unwrap(values).filter(|values| values.len() == count).ok_or(Problem::Attribute(attribute.name));
    mesh.try_attribute_option(attribute)?.map(checked).transpose()
}

pub(crate) fn positions(mesh: &Mesh) -> Result<&[[f32; 3]], Problem> {
    mesh.try_attribute(Mesh::ATTRIBUTE_POSITION)?.as_float3().ok_or(Problem::Attribute("position"))
}

pub(crate) fn vertices(mesh: &Mesh) -> Result<Vec<Vertex>, Problem> {
    let positions = positions(mesh)?;
    let normals = attribute!(mesh, ATTRIBUTE_NORMAL, Float32x3, positions.len())?;
    let uvs = attribute!(mesh, ATTRIBUTE_UV_0, Float32x2, positions.len())?;
    let colours = attribute!(mesh, ATTRIBUTE_COLOR, Float32x4, positions.len())?;
    let vertex = |(index, &position): (usize, &[f32; 3])| {
        Vertex::at(position)
            .normal(normals.map_or([0.0; 3], |normals| normals[index]))
            .uv(uvs.map_or([0.0; 2], |uvs| uvs[index]))
            .colour(colours.map_or([255; 4], |colours| srgb_bytes(colours[index])))
    };
    Ok(positions.iter().enumerate().map(vertex).collect())
}

/// Points and lines have none.
pub(crate) fn triangles(mesh: &Mesh) -> Result<Vec<[u32; 3]>, Problem> {
    let count = positions(mesh)?.len();
    let indices: Vec<u32> = match mesh.try_indices_option()? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..count as u32).collect(),
    };
    let exist = |corners: &[u32]| corners.iter().all(|&corner| (corner as usize) < count);
    match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList if exist(&indices) => Ok(indices.as_chunks().0.to_vec()),
        PrimitiveTopology::TriangleList => Err(Problem::Attribute("index")),
        // An index past the last vertex starts a new strip.
        PrimitiveTopology::TriangleStrip => {
            let strips = indices.split(|&index| index as usize >= count).flat_map(|strip| strip.windows(3).enumerate());
            Ok(strips.map(|(number, corners)| [corners[number % 2], corners[1 - number % 2], corners[2]]).collect())
        }
        _ => Ok(Vec::new()),
    }
}
