//! How a triangle of the model shades any point of its plane.

use crate::Mesh;
use crate::fracture::geometry::Floats;
use crate::geometry::Vec3;
use crate::mesh::{NORMAL_ONE, Shading, srgb};

/// Texture coordinates this near, in 65,536ths, are the same: an eighth of a texel of a large texture.
const SAME_UV: i32 = 8;
/// And normals this near, in 32,767ths.
const SAME_NORMAL: i32 = 40;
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

/// Whether the second of two triangles in one plane is shaded as the first would be if it reached there.
pub(super) fn are_alike(mesh: &Mesh, one: u32, other: u32) -> bool {
    let (data, shader) = (mesh.data(), Shader::of(mesh, one));
    let [first, ..] = shader.corners;
    let is_even = |shading: &Shading| {
        let is_near =
            |axis: usize| (i32::from(shading.normal[axis]) - i32::from(first.normal[axis])).abs() <= SAME_NORMAL;
        shading.colour == first.colour && (0..3).all(is_near)
    };
    let follows = |vertex: u32| {
        let (own, reached) = (&data.shading[vertex as usize], shader.at(data.positions[vertex as usize]));
        let is_near = |a: [i32; 2], b: [i32; 2]| (0..2).all(|axis| a[axis].abs_diff(b[axis]) <= SAME_UV as u32);
        is_even(own) && is_near(own.uv, reached.uv) && is_near(own.second_uv, reached.second_uv)
    };
    shader.material == mesh.face_material(mesh.triangle_face(other))
        && shader.corners.iter().all(is_even)
        && data.triangles[other as usize].into_iter().all(follows)
}
