//! Exact measures of points, boxes and triangles whose coordinates are within ±2^29.

use flinders_math::{UNIT_BITS, Vector};

use crate::Mesh;
pub(super) use crate::geometry::Bounds;

pub(super) type Triangle = [Vector; 3];

#[inline]
pub(super) fn triangle_at(mesh: &Mesh, corners: [u32; 3]) -> Triangle {
    let at = |corner: u32| mesh.data().positions[corner as usize].into();
    [at(corners[0]), at(corners[1]), at(corners[2])]
}

/// Out of the front, and twice the area long.
#[inline]
pub(super) fn normal([a, b, c]: Triangle) -> Vector {
    (b - a).cross(c - a)
}

#[inline]
pub(super) fn doubled_area(triangle: Triangle) -> u128 {
    normal(triangle).length() as u128
}

#[inline]
pub(super) fn wide_dot(a: Vector, b: Vector) -> i128 {
    i128::from(a.x) * i128::from(b.x) + i128::from(a.y) * i128::from(b.y) + i128::from(a.z) * i128::from(b.z)
}

/// Positive if `point` is in front of the triangle, in proportion to how far.
#[inline]
pub(super) fn height_above(triangle: Triangle, point: Vector) -> i128 {
    wide_dot(normal(triangle), point - triangle[0])
}

#[inline]
pub(super) fn squared_distance(a: Vector, b: Vector) -> i64 {
    (a - b).dot(a - b)
}

/// `part / whole` as a fraction of `ONE`. `whole` must not be 0.
#[inline]
pub(super) fn fraction(part: i128, whole: i128) -> i64 {
    ((part << UNIT_BITS) / whole) as i64
}

/// The point that lies these fractions of the way from the first corner to the second and the third.
#[inline]
pub(super) fn point_in([a, b, c]: Triangle, [u, v]: [i64; 2]) -> Vector {
    a + ((b - a) * u + (c - a) * v).shift_round(UNIT_BITS)
}

/// The area and the centre of area of some triangles.
#[derive(Clone, Copy, Default)]
pub(super) struct Mass {
    pub doubled_area: u128,
    moment: [i128; 3],
}

impl Mass {
    #[inline]
    pub(super) fn add(&mut self, triangle: Triangle) {
        let (area, sum) = (normal(triangle).length(), triangle[0] + triangle[1] + triangle[2]);
        self.doubled_area += area as u128;
        for (moment, sum) in self.moment.iter_mut().zip(sum.to_array()) {
            *moment += i128::from(area) * i128::from(sum);
        }
    }

    pub(super) fn centre(&self) -> Option<Vector> {
        let divisor = 3 * self.doubled_area as i128;
        (divisor > 0).then(|| self.moment.map(|moment| (moment / divisor) as i64).into())
    }
}

pub(super) type Floats = [f64; 3];
