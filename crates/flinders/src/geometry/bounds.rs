use flinders_body::Aabb;
use flinders_math::Vector;

use crate::Mesh;

/// A box along the axes, with both ends included.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Bounds {
    pub min: Vector,
    pub max: Vector,
}

impl Bounds {
    /// Around nothing, so that a union with it changes nothing.
    pub(crate) const EMPTY: Self = Self { min: Vector::splat(i32::MAX as i64), max: Vector::splat(i32::MIN as i64) };

    #[inline]
    pub(crate) fn between(one: Vector, other: Vector) -> Self {
        Self { min: one.zip(other, i64::min), max: one.zip(other, i64::max) }
    }

    #[inline]
    pub(crate) fn around(points: impl IntoIterator<Item = Vector>) -> Self {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union).unwrap_or_default()
    }

    /// In its stored units.
    pub(crate) fn of_mesh(mesh: &Mesh) -> Self {
        Self::around(mesh.stored_bounds().map(Vector::from))
    }

    pub(crate) fn size(self) -> Vector {
        self.max - self.min
    }

    pub(crate) fn diagonal(self) -> i64 {
        self.size().length()
    }

    pub(crate) fn centre(self) -> Vector {
        (self.min + self.max).shift_round(1)
    }

    pub(crate) fn longest_axis(self) -> usize {
        (0..3).max_by_key(|&axis| self.size()[axis]).unwrap_or(0)
    }

    /// The space between two boxes along each axis: zero if they touch.
    #[inline]
    pub(crate) fn gaps(self, other: Self) -> Vector {
        (self.min - other.max).zip(other.min - self.max, |a, b| a.max(b).max(0))
    }

    #[inline]
    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.zip(other.min, i64::min), max: self.max.zip(other.max, i64::max) }
    }

    #[inline]
    pub(crate) fn grow(self, margin: i64) -> Self {
        Self { min: self.min - Vector::splat(margin), max: self.max + Vector::splat(margin) }
    }

    /// How far apart two boxes are on the axis that parts them most; 0 or less if they meet.
    #[inline]
    pub(crate) fn gap(&self, other: &Self) -> i64 {
        let apart = (self.min - other.max).zip(other.min - self.max, i64::max);
        apart.x.max(apart.y).max(apart.z)
    }

    #[inline]
    pub(crate) fn gap_to(&self, point: Vector) -> i64 {
        self.gap(&Self { min: point, max: point })
    }

    #[inline]
    pub(crate) fn nearest_to(&self, point: Vector) -> Vector {
        point.zip(self.min, i64::max).zip(self.max, i64::min)
    }

    pub(crate) fn corners(self) -> impl Iterator<Item = Vector> {
        (0..8).map(move |index: usize| [0, 1, 2].map(|axis| [self.min, self.max][index >> axis & 1][axis]).into())
    }
}

impl From<Bounds> for Aabb {
    fn from(Bounds { min, max }: Bounds) -> Self {
        Self { least: min.narrow(), greatest: max.narrow() }
    }
}

impl From<Aabb> for Bounds {
    fn from(Aabb { least, greatest }: Aabb) -> Self {
        Self { min: least.into(), max: greatest.into() }
    }
}
