//! Coloured boxes and turned shapes, from which the built-in models are put together.

use flinders::{Material, Mesh, MeshBuilder, Texture, Vertex};
use glam::Vec3;

use super::paint::heading;

type Point = [f32; 3];

#[derive(Default)]
pub(super) struct Kit {
    builder: MeshBuilder,
    colours: Vec<u32>,
    /// Added to every point.
    pub origin: Vec3,
    /// What the colours that it has not yet used are made of.
    pub made_of: Option<&'static str>,
    /// What they multiply. It tiles over flat faces, once in [`TILE`] metres.
    pub texture: Option<Texture>,
}

const TILE: f32 = 2.0;

/// Set in a colour that shines by its own light.
pub(super) const GLOWING: u32 = 1 << 24;

impl Kit {
    pub(super) fn finish(self) -> Mesh {
        self.builder.build().expect("the built-in models are sound")
    }

    fn material(&mut self, colour: u32) -> u32 {
        if let Some(index) = self.colours.iter().position(|&known| known == colour) {
            return index as u32;
        }
        self.colours.push(colour);
        let [_, red, green, blue] = colour.to_be_bytes();
        let material = Material::default().colour([red, green, blue, 255]).unlit(colour & GLOWING != 0);
        let material = self.texture.iter().fold(material, |it, texture| it.texture(texture.clone()).pixelated(true));
        self.builder.add_material(self.made_of.into_iter().fold(material, Material::made_of))
    }

    /// Each corner is a position and a normal, which is zero for a flat face.
    fn face(&mut self, corners: &[(Vec3, Vec3)], colour: u32) {
        let mut corners = corners.to_vec();
        corners.dedup_by_key(|corner| corner.0);
        if corners.first().map(|corner| corner.0) == corners.last().map(|corner| corner.0) {
            corners.pop();
        }
        let facing = (corners[1].0 - corners[0].0).cross(corners[2].0 - corners[0].0).abs().max_position();
        let scale = if self.texture.is_some() { 1.0 / TILE } else { 0.0 };
        let vertex = |&(at, normal): &(Vec3, Vec3)| {
            let Vec3 { x, y, z } = (at + self.origin) * scale;
            Vertex::at((at + self.origin).to_array()).normal(normal.to_array()).uv([[z, -y], [x, z], [x, -y]][facing])
        };
        let indices = Vec::from_iter(corners.iter().map(vertex).map(|vertex| self.builder.add_vertex(vertex)));
        let material = self.material(colour);
        self.builder.add_face(&indices, material);
    }

    pub(super) fn block(&mut self, centre: Point, size: Point, colour: u32) {
        self.tapered(centre, size, [1.0; 2], colour);
    }

    /// A box whose top is these shares of its bottom, along x and z.
    pub(super) fn tapered(&mut self, centre: Point, size: Point, [across, along]: [f32; 2], colour: u32) {
        let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
        for (right, up) in [(x, y), (-z, y), (-x, y), (z, y), (x, -z), (x, z)] {
            let corners = [-right - up, right - up, right + up, up - right].map(|corner| {
                let corner = corner + right.cross(up);
                let taper = if corner.y > 0.0 { Vec3::new(across, 1.0, along) } else { Vec3::ONE };
                (Vec3::from(centre) + corner * taper * Vec3::from(size) / 2.0, Vec3::ZERO)
            });
            self.face(&corners, colour);
        }
    }

    /// Turns an outline of (radius, height) about an axis. With fewer than ten sides it has facets.
    pub(super) fn turned(&mut self, base: Point, axis: Point, outline: &[[f32; 2]], sides: u32, colour: u32) {
        let axis = Vec3::from(axis).normalize();
        let (first, _) = axis.any_orthonormal_pair();
        for edge in outline.windows(2) {
            let (rise, flare) = (edge[1][1] - edge[0][1], edge[1][0] - edge[0][0]);
            for side in 0..sides {
                let corners = [(0, side), (0, side + 1), (1, side + 1), (1, side)].map(|(end, side): (usize, u32)| {
                    let round = heading((side % sides) as f32 / sides as f32);
                    let outwards = first * round.x + axis.cross(first) * round.y;
                    let normal = if sides < 10 { Vec3::ZERO } else { (outwards * rise - axis * flare).normalize() };
                    (Vec3::from(base) + outwards * edge[end][0] + axis * edge[end][1], normal)
                });
                self.face(&corners, colour);
            }
        }
    }

    /// A cylinder or a cone, with its radius at each end.
    pub(super) fn rod(&mut self, from: Point, to: Point, [start, end]: [f32; 2], colour: u32) {
        let axis = Vec3::from(to) - Vec3::from(from);
        let mut outline = vec![[0.0, 0.0], [start, 0.0], [end, axis.length()], [0.0, axis.length()]];
        outline.dedup();
        self.turned(from, axis.to_array(), &outline, 12, colour);
    }

    pub(super) fn ball(&mut self, centre: Point, radii: Point, colour: u32) {
        self.globe(centre, radii, 12, colour);
    }

    /// A ball with few, flat faces.
    pub(super) fn lump(&mut self, centre: Point, radii: Point, colour: u32) {
        self.globe(centre, radii, 7, colour);
    }

    fn globe(&mut self, centre: Point, radii: Point, sides: u32, colour: u32) {
        let (rings, radii) = (sides.div_ceil(2), Vec3::from(radii));
        let corner = |(ring, side): (u32, u32)| {
            let (up, round) =
                (heading(ring as f32 / rings as f32 / 2.0), heading((side % sides) as f32 / sides as f32));
            let across = if ring == rings { 0.0 } else { up.y };
            let unit = Vec3::new(across * round.y, -up.x, across * round.x);
            (Vec3::from(centre) + unit * radii, if sides < 10 { Vec3::ZERO } else { (unit / radii).normalize() })
        };
        for (ring, side) in (0..rings).flat_map(|ring| (0..sides).map(move |side| (ring, side))) {
            self.face(&[(ring, side), (ring, side + 1), (ring + 1, side + 1), (ring + 1, side)].map(corner), colour);
        }
    }
}
