//! Flat-coloured polygons, gathered into meshes.

use std::collections::BTreeMap;
use std::f32::consts::TAU;

use flinders::{DrawMesh, Error, Material, Mesh, MeshBuilder, Transform, Vertex};
use flinders_math::Stream;
use glam::Vec3;

pub(super) type Colour = [u8; 3];

/// The side of a tile of scenery, which a renderer can leave out whole.
const TILE: f32 = 96.0;

pub(super) struct Sketch {
    builder: MeshBuilder,
    lit: u32,
    glowing: u32,
}

impl Default for Sketch {
    fn default() -> Self {
        let (mut builder, material) = (MeshBuilder::default(), Material::default().double_sided(true));
        Self {
            lit: builder.add_material(material.clone()),
            glowing: builder.add_material(material.unlit(true)),
            builder,
        }
    }
}

impl Sketch {
    fn add(&mut self, corners: &[Vec3], [red, green, blue]: Colour, material: u32) {
        let vertex = |corner: &Vec3| Vertex::at(corner.to_array()).colour([red, green, blue, 255]);
        let corners: Vec<u32> = corners.iter().map(|corner| self.builder.add_vertex(vertex(corner))).collect();
        self.builder.add_face(&corners, material);
    }

    pub(super) fn polygon(&mut self, corners: &[Vec3], colour: Colour) {
        self.add(corners, colour, self.lit);
    }

    /// A polygon that takes no light or shade.
    pub(super) fn lamp(&mut self, corners: &[Vec3], colour: Colour) {
        self.add(corners, colour, self.glowing);
    }

    /// Joins two rings of equally many points with quads, whose colours `paint` gives.
    pub(super) fn band(&mut self, a: &[Vec3], b: &[Vec3], mut paint: impl FnMut(usize) -> Colour) {
        for this in 0..a.len() {
            let next = (this + 1) % a.len();
            self.polygon(&[a[this], a[next], b[next], b[this]], paint(this));
        }
    }

    /// A box, from its centre and the three vectors to the middles of its sides.
    pub(super) fn block(&mut self, centre: Vec3, [x, y, z]: [Vec3; 3], colour: Colour) {
        let [low, high] =
            [centre - y, centre + y].map(|middle| [middle - x - z, middle - x + z, middle + x + z, middle + x - z]);
        self.band(&low, &high, |_| colour);
        self.polygon(&low, colour);
        self.polygon(&high, colour);
    }

    pub(super) fn finish(self) -> Result<Mesh, Error> {
        self.builder.build()
    }
}

/// A level ring of points.
pub(super) fn ring(centre: Vec3, radius: f32, count: usize) -> Vec<Vec3> {
    let angles = (0..count).map(|at| at as f32 / count as f32 * TAU);
    angles.map(|angle| centre + Vec3::new(angle.cos(), 0.0, -angle.sin()) * radius).collect()
}

pub(super) fn shade(colour: Colour, factor: f32) -> Colour {
    colour.map(|channel| (f32::from(channel) * factor) as u8)
}

pub(super) fn pick(stream: &mut Stream, least: f32, greatest: f32) -> f32 {
    least + (greatest - least) * stream.between(0, 1024) as f32 / 1024.0
}

#[derive(Default)]
pub(super) struct Tiles(BTreeMap<[i32; 2], Sketch>);

impl Tiles {
    pub(super) fn at(&mut self, point: Vec3) -> &mut Sketch {
        self.0.entry([point.x, point.z].map(|value| (value / TILE).floor() as i32)).or_default()
    }

    pub(super) fn finish(self) -> Result<Vec<DrawMesh>, Error> {
        self.0.into_values().map(|sketch| Ok(DrawMesh::new(&sketch.finish()?, Transform::IDENTITY))).collect()
    }
}
