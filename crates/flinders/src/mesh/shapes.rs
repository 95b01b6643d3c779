//! Simple shapes with polygon faces, centred on the origin. Each is white, in material 0.

use alloc::vec::Vec;
use core::f32::consts::{PI, TAU};

use mint::Vector3;

use super::{Material, Mesh, MeshBuilder, Vertex};
use crate::error::{Error, in_range};

const LEAST_SIZE: f64 = 1e-18;
const GREATEST_SIZE: f64 = 1e18;
const GOLDEN: f32 = 1.618_034;

/// The corners of each face of a cube of half size 1, from the bottom left as seen from outside.
const CUBE: [[[i8; 3]; 4]; 6] = [
    [[-1, -1, 1], [1, -1, 1], [1, 1, 1], [-1, 1, 1]],
    [[1, -1, -1], [-1, -1, -1], [-1, 1, -1], [1, 1, -1]],
    [[1, -1, 1], [1, -1, -1], [1, 1, -1], [1, 1, 1]],
    [[-1, -1, -1], [-1, -1, 1], [-1, 1, 1], [-1, 1, -1]],
    [[-1, 1, 1], [1, 1, 1], [1, 1, -1], [-1, 1, -1]],
    [[-1, -1, -1], [1, -1, -1], [1, -1, 1], [-1, -1, 1]],
];

/// Where the pips are on a grid of three by three, a bit for each place.
const PIPS: [u16; 10] = [0o000, 0o020, 0o401, 0o421, 0o505, 0o525, 0o555, 0o575, 0o757, 0o777];

impl Mesh {
    /// One face with these corners, anticlockwise from the front, and drawn from both sides. It may be concave.
    pub fn polygon(corners: &[[f32; 3]]) -> Result<Self, Error> {
        let mut builder = MeshBuilder::default();
        builder.add_material(Material::default().double_sided(true));
        add_polygon(&mut builder, corners.iter().map(|&corner| Vertex::at(corner)), 0);
        builder.build()
    }

    /// A box whose edges are `size` long.
    ///
    /// Each of its six quads shows the whole of any texture. Change its look with
    /// [`with_material`](Self::with_material).
    ///
    /// ```
    /// use flinders::{Material, Mesh};
    ///
    /// let brick = Mesh::cuboid([2.0, 0.5, 1.0])?.with_material(0, Material::default().colour([170, 70, 50, 255]))?;
    /// assert_eq!((brick.face_count(), brick.area()), (6, 7.0));
    /// # Ok::<(), flinders::Error>(())
    /// ```
    pub fn cuboid(size: impl Into<Vector3<f32>>) -> Result<Self, Error> {
        cuboid(size.into().into())?.build()
    }

    /// Twelve pentagons, whose corners are `radius` from the centre. It stands on a face.
    pub fn dodecahedron(radius: f32) -> Result<Self, Error> {
        let (mut builder, scale) = (white(), check_size(radius)? / libm::sqrtf(3.0));
        let tilt = libm::sqrtf(1.0 + GOLDEN * GOLDEN);
        let (cos, sin, short) = (GOLDEN / tilt, 1.0 / tilt, GOLDEN - 1.0);
        let pentagon =
            [[0.0, short, GOLDEN], [1.0, 1.0, 1.0], [short, GOLDEN, 0.0], [-short, GOLDEN, 0.0], [-1.0, 1.0, 1.0]];
        // The other faces are that one after half turns about the axes and thirds of a turn about a diagonal.
        for signs in [[1.0, 1.0, 1.0], [-1.0, -1.0, 1.0], [-1.0, 1.0, -1.0], [1.0, -1.0, -1.0]] {
            for shift in 0..3 {
                let corners = pentagon.iter().zip(0u8..).map(|(corner, index)| {
                    let [x, y, z] = [0, 1, 2].map(|axis| corner[(axis + shift) % 3] * signs[axis] * scale);
                    let (across, up) = libm::sincosf(TAU * f32::from(index) / 5.0);
                    Vertex::at([x, y * cos + z * sin, z * cos - y * sin]).uv([0.5 - across / 2.0, 0.5 - up / 2.0])
                });
                add_polygon(&mut builder, corners, 0);
            }
        }
        builder.build()
    }

    /// A domino standing on end, with up to 9 pips on each half of the side that faces +z.
    /// The pips and the line between them are faces too, in the black material 1.
    pub fn domino(height: f32, pips: [u8; 2]) -> Result<Self, Error> {
        let mut builder = cuboid([height / 2.0, height, height / 6.0])?;
        let black = builder.add_material(Material::default().name("pips").colour([24, 24, 28, 255]));
        let on_front = |[x, y]: [f32; 2]| Vertex::at([x * height, y * height, height / 12.0 + height / 400.0]);
        add_polygon(&mut builder, [[-0.2, -0.008], [0.2, -0.008], [0.2, 0.008], [-0.2, 0.008]].map(on_front), black);
        for (count, middle) in pips.into_iter().zip([0.25, -0.25]) {
            in_range("the pips on half a domino", count, 0.0, 9.0)?;
            for place in (0..9u8).filter(|place| PIPS[usize::from(count)] >> place & 1 == 1) {
                let [x, y] = [place % 3, place / 3].map(|step| (f32::from(step) - 1.0) * 0.135);
                let rim = (0..8u8).map(|corner| libm::sincosf(TAU * f32::from(corner) / 8.0));
                add_polygon(
                    &mut builder,
                    rim.map(|(sin, cos)| on_front([x + 0.048 * cos, middle + y + 0.048 * sin])),
                    black,
                );
            }
        }
        builder.build()
    }

    /// A smooth ball of quads, with `segments` (4 to 2,048) around its equator.
    pub fn sphere(radius: f32, segments: u32) -> Result<Self, Error> {
        Self::capsule(radius, 0.0, segments)
    }

    /// A [`sphere`](Self::sphere) that is drawn out along y at its equator, to be `height` long in all.
    pub fn capsule(radius: f32, height: f32, segments: u32) -> Result<Self, Error> {
        in_range("the segments of a sphere", segments, 4.0, 2048.0)?;
        in_range("a shape's size", height, 0.0, GREATEST_SIZE)?;
        let (mut builder, radius, half_length) = (white(), check_size(radius)?, (height / 2.0 - radius).max(0.0));
        // A capsule has its equator twice.
        let (arcs, extra) = if half_length > 0.0 { ((segments / 2).next_multiple_of(2), 1) } else { (segments / 2, 0) };
        let rings = arcs + extra;
        for ring in 0..=rings {
            let (is_lower, v) = (2 * ring > arcs, ring as f32 / rings as f32);
            let latitude = PI * ((ring - u32::from(is_lower) * extra) as f32 / arcs as f32);
            let (across, y) = if ring == rings { (0.0, -1.0) } else { libm::sincosf(latitude) };
            for segment in 0..=segments {
                let (sin, cos) = libm::sincosf(TAU * (segment % segments) as f32 / segments as f32);
                let normal = [across * sin, y, across * cos];
                let uv = [segment as f32 / segments as f32, v];
                let mut position = normal.map(|component| component * radius);
                position[1] += if is_lower { -half_length } else { half_length };
                builder.add_vertex(Vertex::at(position).normal(normal).uv(uv));
            }
        }
        for (ring, segment) in (0..rings).flat_map(|ring| (0..segments).map(move |segment| (ring, segment))) {
            let (above, below) = (ring * (segments + 1) + segment, (ring + 1) * (segments + 1) + segment);
            match ring {
                0 => builder.add_face(&[above, below, below + 1], 0),
                _ if ring + 1 == rings => builder.add_face(&[above, below, above + 1], 0),
                _ => builder.add_face(&[above, below, below + 1, above + 1], 0),
            }
        }
        builder.build()
    }
}

fn check_size(size: f32) -> Result<f32, Error> {
    in_range("a shape's size", size, LEAST_SIZE, GREATEST_SIZE).map(|_| size)
}

fn white() -> MeshBuilder {
    let mut builder = MeshBuilder::default();
    builder.add_material(Material::default());
    builder
}

fn add_polygon(builder: &mut MeshBuilder, vertices: impl IntoIterator<Item = Vertex>, material: u32) {
    let corners: Vec<u32> = vertices.into_iter().map(|vertex| builder.add_vertex(vertex)).collect();
    builder.add_face(&corners, material);
}

fn cuboid(size: [f32; 3]) -> Result<MeshBuilder, Error> {
    size.iter().try_for_each(|&side| check_size(side).map(drop))?;
    let mut builder = white();
    for face in CUBE {
        let corners = face.into_iter().zip([[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]]);
        let place = |signs: [i8; 3]| [0, 1, 2].map(|axis| f32::from(signs[axis]) * size[axis] / 2.0);
        add_polygon(&mut builder, corners.map(|(signs, uv)| Vertex::at(place(signs)).uv(uv)), 0);
    }
    Ok(builder)
}
