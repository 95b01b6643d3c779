//! What a body collides as: a few convex hulls of few vertices, inside a thin skin.

mod block;
mod build;
mod part;
mod placed;
mod split;

use alloc::vec::Vec;

pub(crate) use block::{BLOCK, Block, ROWS};
pub use build::ShapeBuilder;
pub use placed::Placed;
pub(crate) use placed::{Hull, Polygon};

use crate::{Symmetric, Vec3};

/// The vertices of a face are the bits of a `u64`.
pub(crate) const MOST_VERTICES: usize = 64;
/// A face with more corners is kept as the largest polygon of this many that is easily found.
const MOST_CORNERS: usize = crate::wide::WIDTH;

/// The shapes of many bodies, side by side.
#[derive(Clone, Debug, Default)]
pub struct Shapes {
    shapes: Vec<ShapeData>,
    hulls: Vec<HullData>,
    /// For each hull, its vertices and then the normals of its faces.
    blocks: Vec<Block>,
    faces: Vec<Face>,
}

#[derive(Clone, Copy, Debug)]
struct ShapeData {
    first_hull: u32,
    hull_count: u32,
    radius: f32,
    /// The greatest distance across it, nearly.
    size: f32,
    /// How far outside its hulls a point of the model can be.
    error: f32,
    mass: f32,
    /// The mean of each point times its own transpose.
    covariance: Symmetric,
}

#[derive(Clone, Copy, Debug)]
struct HullData {
    first_block: u32,
    vertex_count: u32,
    first_face: u32,
    face_count: u32,
    /// A point inside, which decides the side of a surface that the hull is on.
    centre: Vec3,
    /// About that point.
    radius: f32,
}

#[derive(Clone, Copy, Debug)]
struct Face {
    corner_count: u8,
    /// Any that are left over repeat the first.
    corners: [u8; MOST_CORNERS],
}

/// One of some [`Shapes`].
#[derive(Clone, Copy)]
pub struct Shape<'a> {
    all: &'a Shapes,
    data: &'a ShapeData,
}

impl Shapes {
    /// What a shape's coordinates are, for each unit of the triangles that it was made from.
    pub const UNIT: f32 = 1.0 / (1 << 28) as f32;

    /// The shape that was added in this place.
    #[inline(always)]
    pub fn get(&self, index: u32) -> Shape<'_> {
        Shape { all: self, data: &self.shapes[index as usize] }
    }
}

impl Shape<'_> {
    /// As it was given.
    #[inline(always)]
    pub fn mass(&self) -> f32 {
        self.data.mass
    }

    /// How many convex hulls it has: from 1 to 8.
    #[inline(always)]
    pub fn hull_count(&self) -> usize {
        self.data.hull_count as usize
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use super::*;
    use crate::Mat3;

    const METRE: f32 = (1 << 20) as f32;

    /// A prism along z over an outline that every corner can see the first of, in metres.
    pub(crate) fn prism(outline: &[[f32; 2]], half_depth: f32) -> Shapes {
        let at = |[x, y]: [f32; 2], side: f32| Vec3::new(x, y, side * half_depth).to_units(METRE);
        let mut triangles = Vec::new();
        for (index, &from) in outline.iter().enumerate() {
            let to = outline[(index + 1) % outline.len()];
            triangles.push([at(from, -1.0), at(to, -1.0), at(to, 1.0)]);
            triangles.push([at(from, -1.0), at(to, 1.0), at(from, 1.0)]);
            triangles.push([at(outline[0], 1.0), at(from, 1.0), at(to, 1.0)]);
            triangles.push([at(outline[0], -1.0), at(to, -1.0), at(from, -1.0)]);
        }
        let mut shapes = ShapeBuilder::new(fearless_simd::Level::baseline(), 1);
        let corners = (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner));
        shapes.add(triangles.as_flattened(), corners.collect(), 1.0);
        shapes.finish()
    }

    pub(crate) fn cuboid([x, y, z]: [f32; 3]) -> Shapes {
        prism(&[[-x, -y], [x, -y], [x, y], [-x, y]], z)
    }

    pub(crate) fn placed<'a>(shapes: &'a Shapes, rotation: &Mat3) -> Placed<'a> {
        let scale = 1.0 / (METRE * Shapes::UNIT);
        Placed::new(shapes.get(0), Mat3(rotation.0.map(|axis| axis * scale)), scale)
    }

    #[test]
    fn a_box_is_one_hull_with_six_faces_and_its_own_inertia() {
        let shapes = cuboid([0.5; 3]);
        assert_eq!((shapes.hulls.len(), shapes.hulls[0].vertex_count, shapes.faces.len()), (1, 8, 6));
        // A cube's moment is a sixth of its mass times its side squared. Ours is somewhat fattened.
        let moment = 1.0 / placed(&shapes, &Mat3::IDENTITY).mass(1.0).inverse_inertia.diagonal.x;
        assert!((1.0..1.4).contains(&(moment * 6.0)), "{moment}");
    }

    #[test]
    fn an_angle_iron_is_split_at_its_corner() {
        let shapes = prism(&[[0.0, 0.0], [0.0, 1.0], [-0.1, 1.0], [-0.1, -0.1], [0.7, -0.1], [0.7, 0.0]], 0.4);
        let body = placed(&shapes, &Mat3::IDENTITY);
        assert_eq!(body.hulls().count(), 2);
        for hull in body.hulls() {
            let reach = |direction: Vec3| hull.plain_support(direction).dot(direction);
            assert!(reach(Vec3::Y).min(reach(Vec3::new(1.0, 0.0, 0.0))) < 1e-3);
        }
    }
}
