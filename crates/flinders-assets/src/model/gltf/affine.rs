use std::ops::Mul;

use crate::model::vector::{Vector, cross, dot, scaled, sum};

/// Three axes and an origin. Only exactly rounded operations touch it.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Affine([Vector; 4]);

impl Affine {
    pub(super) const IDENTITY: Self = Self([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [0.0; 3]]);
    pub(super) const ZERO: Self = Self([[0.0; 3]; 4]);

    pub(super) fn from_columns(matrix: &[f64; 16]) -> Self {
        Self([0, 4, 8, 12].map(|column| [matrix[column], matrix[column + 1], matrix[column + 2]]))
    }

    pub(super) fn from_parts(translation: Vector, rotation: Option<[f64; 4]>, scale: Option<Vector>) -> Self {
        let ([x, y, z, w], [across, up, out]) = (rotation.unwrap_or([0.0, 0.0, 0.0, 1.0]), scale.unwrap_or([1.0; 3]));
        Self([
            scaled([1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + z * w), 2.0 * (x * z - y * w)], across),
            scaled([2.0 * (x * y - z * w), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + x * w)], up),
            scaled([2.0 * (x * z + y * w), 2.0 * (y * z - x * w), 1.0 - 2.0 * (x * x + y * y)], out),
            translation,
        ])
    }

    #[inline]
    pub(super) fn direction(&self, [x, y, z]: Vector) -> Vector {
        let [a, b, c, _] = &self.0;
        [a[0] * x + b[0] * y + c[0] * z, a[1] * x + b[1] * y + c[1] * z, a[2] * x + b[2] * y + c[2] * z]
    }

    #[inline]
    pub(super) fn point(&self, point: Vector) -> Vector {
        sum(self.direction(point), self.0[3])
    }

    pub(super) fn mirrors(&self) -> bool {
        dot(cross(self.0[0], self.0[1]), self.0[2]) < 0.0
    }

    /// Whether it leaves no area of anything, as a scale of zero does. That is a usual way to hide a node.
    pub(super) fn collapses(&self) -> bool {
        self.for_normals() == Self::ZERO
    }

    /// What carries normals: the inverse transpose, times some positive number.
    pub(super) fn for_normals(&self) -> Self {
        let ([a, b, c, _], sign) = (self.0, if self.mirrors() { -1.0 } else { 1.0 });
        Self([cross(b, c), cross(c, a), cross(a, b), [0.0; 3]].map(|axis| scaled(axis, sign)))
    }

    pub(super) fn plus(&self, other: &Self, weight: f64) -> Self {
        Self([0, 1, 2, 3].map(|column| sum(self.0[column], scaled(other.0[column], weight))))
    }
}

impl Mul for Affine {
    type Output = Self;

    fn mul(self, Self([a, b, c, origin]): Self) -> Self {
        Self([self.direction(a), self.direction(b), self.direction(c), self.point(origin)])
    }
}
