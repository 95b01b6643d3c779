//! The point of a simplex that is nearest to the origin. The three faces and three edges at its newest vertex are
//! tried side by side, since a processor cannot guess which it will be.

use fearless_simd::{f32x4, prelude::*};

use crate::Vec3;

/// A point of two shapes' difference, and the second's share in it.
#[derive(Clone, Copy)]
pub(super) struct Vertex {
    pub point: Vec3,
    pub on_other: Vec3,
}

/// The fewest vertices whose hull holds the nearest point so far. If they are under three, the last is repeated.
#[derive(Clone, Copy)]
pub(super) struct Simplex {
    vertices: [Vertex; 3],
    pub nearest: Vertex,
}

type Four<S> = Vec3<f32x4<S>>;

#[inline(always)]
fn four<S: Simd>(simd: S, [a, b, c, d]: [Vec3; 4]) -> Four<S> {
    let (x, y, z) = ([a.x, b.x, c.x, d.x], [a.y, b.y, c.y, d.y], [a.z, b.z, c.z, d.z]);
    Vec3::new(f32x4::load_array(simd, x), f32x4::load_array(simd, y), f32x4::load_array(simd, z))
}

impl Simplex {
    #[inline(always)]
    pub(super) fn point(vertex: Vertex) -> Self {
        Self { vertices: [vertex; 3], nearest: vertex }
    }

    /// With one more vertex, which was found beyond the nearest point; and whether the origin is then inside.
    #[inline(always)]
    pub(super) fn with<S: Simd>(&self, simd: S, new: Vertex) -> (Self, bool) {
        let ([a, b, c], zero) = (self.vertices.map(|vertex| vertex.point), f32x4::splat(simd, 0.0));
        let apex = four(simd, [new.point; 4]);
        let (edges, nexts) = (four(simd, [a, b, c, a]) - apex, four(simd, [b, c, a, b]) - apex);

        let shares = (-apex.dot(edges) / edges.square().max(1e-30)).min(1.0);
        let shares = shares.simd_gt(1e-12).select(shares, zero);
        let on_edges = apex + edges * shares;

        let normals = edges.cross(nexts);
        let (whole, heights) = (normals.square(), normals.dot(apex));
        let (firsts, seconds) = (nexts.cross(apex).dot(normals), apex.cross(edges).dot(normals));
        // An origin that is beyond the old edge by rounding alone is over the face.
        let is_over = firsts.simd_gt(zero)
            & seconds.simd_gt(zero)
            & (firsts + seconds).simd_le(whole * 1.001)
            & whole.simd_gt((edges.square() * nexts.square() * 1e-10).max(1e-30));
        let per_whole = is_over.select(whole, f32x4::splat(simd, 1.0)).recip();
        let on_faces = normals * (heights * per_whole);

        let squares = is_over.select(heights * heights * per_whole, on_edges.square());
        let lane = ((squares.simd_eq(squares.reduce_min()).to_bitmask() | 4).trailing_zeros() as usize).min(2);
        let point = Vec3::new(
            is_over.select(on_faces.x, on_edges.x)[lane],
            is_over.select(on_faces.y, on_edges.y)[lane],
            is_over.select(on_faces.z, on_edges.z)[lane],
        );
        let next = lane + (is_over.to_bitmask() >> lane & 1) as usize;
        let (one, other) = (self.vertices[lane], self.vertices[if next > 2 { 0 } else { next }]);
        let on_other = new.on_other
            + (one.on_other - new.on_other) * is_over.select(firsts * per_whole, shares)[lane]
            + (other.on_other - new.on_other) * is_over.select(seconds * per_whole, zero)[lane];

        let volume = Vec3::new(normals.x[0], normals.y[0], normals.z[0]).dot(c - new.point);
        let is_inside = (heights * 1f32.copysign(volume)).simd_lt(-1e-30).all_true();
        (Self { vertices: [new, one, other], nearest: Vertex { point, on_other } }, is_inside)
    }
}
