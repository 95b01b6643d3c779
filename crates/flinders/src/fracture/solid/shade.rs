//! How a triangle of the model shades any point of its plane.

use flinders_solid::Likeness;

use crate::Mesh;
use crate::fracture::geometry::Floats;
use crate::geometry::Vec3;
use crate::mesh::{NORMAL_ONE, Shading, srgb};

/// How far texture coordinates may differ, in 65,536ths, and normals, in 32,767ths. To be the same, that is an eighth
/// of a texel of a large texture. A cut quad is shaded exactly at every corner, and between them is off by up to the
/// second pair, or by half that if its halves are equal: half a texel of 256, and about 3 degrees.
const LIKENESSES: [(Likeness, u32, u16); 2] = [(Likeness::Same, 8, 40), (Likeness::Near, 256, 3277)];
/// A texture that repeats many times may also slide by this share of the model's diagonal, which is about a pixel.
/// Compression rounds such coordinates by far more than a texel.
const SLIDE: f64 = 1.0 / 1024.0;
const GREATEST_UV: f64 = (1 << 30) as f64;

pub(super) struct Shader {
    pub material: u32,
    /// Out of its front.
    pub out: Vec3,
    first: Vec3,
    /// An offset from the first corner, along each of these, is the share of the second corner and of the third.
    shares: [Vec3; 2],
    corners: [Shading; 3],
}

impl Shader {
    pub(super) fn of(mesh: &Mesh, triangle: u32) -> Self {
        let vertices = mesh.triangles()[triangle as usize].map(|vertex| vertex as usize);
        let [a, b, c] = vertices.map(|vertex| Vec3::from(mesh.data().positions[vertex]));
        let (ab, ac) = (b - a, c - a);
        let out = ab.cross(ac);
        let scale = 1.0 / out.dot(out).max(1.0);
        let shares = [ac.cross(out) * scale, out.cross(ab) * scale];
        let material = mesh.face_material(mesh.triangle_face(triangle));
        Self { material, out, first: a, shares, corners: vertices.map(|vertex| mesh.data().shading[vertex]) }
    }

    /// The least share that a corner has in a point: negative if that is outside.
    pub(super) fn inset(&self, point: [i32; 3]) -> f64 {
        let [u, v] = self.shares.map(|share| (Vec3::from(point) - self.first).dot(share));
        u.min(v).min(1.0 - u - v)
    }

    /// How fast the slower of its texture coordinates changes along it, if both do.
    fn least_gradient(&self) -> f64 {
        let gradient = |axis: usize| {
            let [a, b, c] = self.corners.map(|corner| f64::from(corner.uv[axis]));
            (self.shares[0] * (b - a) + self.shares[1] * (c - a)).length()
        };
        gradient(0).min(gradient(1))
    }

    pub(super) fn at(&self, point: [i32; 3]) -> Shading {
        let ([a, b, c], offset) = (&self.corners, Vec3::from(point) - self.first);
        let (u, v) = (offset.dot(self.shares[0]), offset.dot(self.shares[1]));
        let mix = |[a, b, c]: Floats| a + (b - a) * u + (c - a) * v;
        let coordinates = |a: [i32; 2], b: [i32; 2], c: [i32; 2]| {
            let along = |axis: usize| nearest(mix([a[axis].into(), b[axis].into(), c[axis].into()]));
            if a == b && a == c { a } else { [along(0), along(1)] }
        };
        let (uv, second_uv) = (coordinates(a.uv, b.uv, c.uv), coordinates(a.second_uv, b.second_uv, c.second_uv));
        let mut shading = Shading { uv, second_uv, ..*a };
        if a.normal != b.normal || a.normal != c.normal {
            let along = |axis: usize| mix([a.normal[axis].into(), b.normal[axis].into(), c.normal[axis].into()]);
            let way = Vec3::new(along(0), along(1), along(2));
            let way = way * (f64::from(NORMAL_ONE) / way.length().max(1.0));
            shading.normal = [nearest(way.x) as i16, nearest(way.y) as i16, nearest(way.z) as i16, 0];
        }
        if a.colour != b.colour || a.colour != c.colour {
            let light = |channel: usize| mix([a, b, c].map(|corner| srgb::to_linear(corner.colour[channel]) as f64));
            let [red, green, blue] = [0, 1, 2].map(|channel| srgb::from_linear(nearest(light(channel)).into()));
            shading.colour = [red, green, blue, (mix([a, b, c].map(|corner| corner.colour[3].into())) + 0.5) as u8];
        }
        shading
    }
}

#[inline]
pub(super) fn nearest(value: f64) -> i32 {
    (value.clamp(-GREATEST_UV, GREATEST_UV) + 0.5f64.copysign(value)) as i32
}

pub(super) fn likeness(mesh: &Mesh, diagonal: f64, one: u32, other: u32) -> Likeness {
    let (data, shader) = (mesh.data(), Shader::of(mesh, one));
    let vertices = data.triangles[other as usize].map(|vertex| vertex as usize);
    let all = || shader.corners.iter().chain(vertices.iter().map(|&vertex| &data.shading[vertex]));
    let first = shader.corners[0];
    if shader.material != mesh.face_material(mesh.triangle_face(other)) || all().any(|it| it.colour != first.colour) {
        return Likeness::Unlike;
    }
    let turn =
        |a: &Shading, b: &Shading| (0..3).fold(0, |most, axis| a.normal[axis].abs_diff(b.normal[axis]).max(most));
    let (mut shift, mut twist, slide) = (0, 0, (shader.least_gradient() * diagonal * SLIDE) as u32);
    for vertex in vertices {
        let (own, reached) = (&data.shading[vertex], shader.at(data.positions[vertex]));
        let apart = |[a, b]: [i32; 2], [c, d]: [i32; 2]| a.abs_diff(c).max(b.abs_diff(d));
        let first_shift = Some(apart(own.uv, reached.uv)).filter(|&it| it > slide).unwrap_or(0);
        shift = shift.max(first_shift).max(apart(own.second_uv, reached.second_uv));
        twist = twist.max(turn(own, &reached));
    }
    // A face of many triangles has one normal, since its first is extended far.
    let turns = [all().fold(0, |most, it| turn(it, &first).max(most)), twist];
    let fits = LIKENESSES.into_iter().zip(turns).find(|&((_, uv, normal), turn)| shift <= uv && turn <= normal);
    fits.map_or(Likeness::Unlike, |((likeness, ..), _)| likeness)
}
