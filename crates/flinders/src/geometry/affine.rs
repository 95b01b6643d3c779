//! Vectors and affine maps in doubles. Every operation is exactly rounded, so every machine agrees.

use core::ops::{Add, AddAssign, Div, Mul, Neg, Sub};

use flinders_math::{ONE, Quaternion, Vector};

use crate::Transform;
use crate::space::{Placement, Space, to_floats};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Vec3 {
    pub x: f64,
    pub y: f64,
    pub z: f64,
}

impl Vec3 {
    pub(crate) const ZERO: Self = Self::new(0.0, 0.0, 0.0);
    pub(crate) const X: Self = Self::new(1.0, 0.0, 0.0);
    pub(crate) const Y: Self = Self::new(0.0, 1.0, 0.0);
    pub(crate) const Z: Self = Self::new(0.0, 0.0, 1.0);

    pub(crate) const fn new(x: f64, y: f64, z: f64) -> Self {
        Self { x, y, z }
    }

    /// The same numbers as an integer vector has.
    #[inline]
    pub(crate) fn of(vector: impl Into<Vector>) -> Self {
        to_floats(vector.into()).into()
    }

    /// From an integer unit vector.
    #[inline]
    pub(crate) fn of_unit(unit: impl Into<Vector>) -> Self {
        Self::of(unit) / ONE as f64
    }

    #[inline]
    pub(crate) fn dot(self, other: Self) -> f64 {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    #[inline]
    pub(crate) fn cross(self, other: Self) -> Self {
        let (a, b) = (self, other);
        Self::new(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)
    }

    #[inline]
    pub(crate) fn length(self) -> f64 {
        libm::sqrt(self.dot(self))
    }

    #[inline]
    pub(crate) fn try_normalize(self) -> Option<Self> {
        let length = self.length();
        length.is_normal().then(|| self / length)
    }

    /// What is left without its part along a unit vector.
    #[inline]
    pub(crate) fn reject(self, unit: Self) -> Self {
        self - unit * self.dot(unit)
    }

    #[inline]
    pub(crate) fn lerp(self, other: Self, share: f64) -> Self {
        self + (other - self) * share
    }

    /// Turned about a unit axis by an angle in radians.
    pub(crate) fn turned(self, axis: Self, angle: f64) -> Self {
        let ((sin, cos), across) = (libm::sincos(angle), self.reject(axis));
        self + across * (cos - 1.0) + axis.cross(across) * sin
    }

    /// The nearest whole numbers, which saturate at 2^40 so that sums of them cannot overflow.
    #[inline]
    pub(crate) fn round(self) -> Vector {
        const LIMIT: i64 = 1 << 40;
        let nearest = |value: f64| ((value + 0.5f64.copysign(value)) as i64).clamp(-LIMIT, LIMIT);
        Vector::new(nearest(self.x), nearest(self.y), nearest(self.z))
    }

    /// As an integer unit vector, if it is of unit length.
    pub(crate) fn to_unit(self) -> [i32; 3] {
        (self * ONE as f64).round().narrow()
    }

    #[inline]
    pub(crate) fn to_array(self) -> [f64; 3] {
        [self.x, self.y, self.z]
    }

    #[inline]
    pub(crate) fn to_f32(self) -> [f32; 3] {
        [self.x as f32, self.y as f32, self.z as f32]
    }
}

impl<T: Into<f64>> From<[T; 3]> for Vec3 {
    #[inline]
    fn from([x, y, z]: [T; 3]) -> Self {
        Self::new(x.into(), y.into(), z.into())
    }
}

impl Add for Vec3 {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl AddAssign for Vec3 {
    #[inline]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Vec3 {
    type Output = Self;

    #[inline]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl Neg for Vec3 {
    type Output = Self;

    #[inline]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl Mul<f64> for Vec3 {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl Div<f64> for Vec3 {
    type Output = Self;

    #[inline]
    fn div(self, divisor: f64) -> Self {
        self * (1.0 / divisor)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Affine {
    /// Columns.
    pub axes: [Vec3; 3],
    pub origin: Vec3,
}

impl Affine {
    pub(crate) const IDENTITY: Self = Self::linear([Vec3::X, Vec3::Y, Vec3::Z]);

    pub(crate) const fn linear(axes: [Vec3; 3]) -> Self {
        Self { axes, origin: Vec3::ZERO }
    }

    /// The rotation that takes y to a unit vector, and -z as nearly up as that leaves. So a picture in its x and -z
    /// hangs straight on a wall.
    pub(crate) fn standing_on(normal: Vec3) -> Self {
        let down = Some((-Vec3::Y).reject(normal)).filter(|down| down.dot(*down) > 1e-6);
        let z = down.unwrap_or(Vec3::Z.reject(normal)).try_normalize().unwrap_or(Vec3::Z);
        Self::linear([normal.cross(z), normal, z])
    }

    /// From a model's own units to the world's.
    pub(crate) fn of_placement(placement: &Placement) -> Self {
        let axes = placement.axes.map(|axis| Vec3::of(axis) / (1u64 << 32) as f64);
        Self { axes, origin: Vec3::of(placement.translation) }
    }

    /// From the world's units to the host's.
    pub(crate) fn to_host(space: &Space) -> Self {
        Self { origin: space.origin.into(), ..Self::IDENTITY.scaled(1.0 / space.scale) }
    }

    /// With its axes longer by a factor.
    pub(crate) fn scaled(&self, factor: f64) -> Self {
        Self { axes: self.axes.map(|axis| axis * factor), ..*self }
    }

    #[inline]
    pub(crate) fn turn(&self, direction: Vec3) -> Vec3 {
        self.axes[0] * direction.x + self.axes[1] * direction.y + self.axes[2] * direction.z
    }

    #[inline]
    pub(crate) fn apply(&self, point: Vec3) -> Vec3 {
        self.turn(point) + self.origin
    }

    /// This map, and then `next`.
    pub(crate) fn then(&self, next: &Self) -> Self {
        Self { axes: self.axes.map(|axis| next.turn(axis)), origin: next.apply(self.origin) }
    }

    pub(crate) fn determinant(&self) -> f64 {
        self.axes[0].cross(self.axes[1]).dot(self.axes[2])
    }

    pub(crate) fn inverse(&self) -> Option<Self> {
        let ([x, y, z], determinant) = (self.axes, Some(self.determinant()).filter(|volume| volume.is_normal())?);
        let rows = [y.cross(z), z.cross(x), x.cross(y)].map(|row| (row / determinant).to_array());
        let linear = Self::linear([0, 1, 2].map(|column| rows.map(|row| row[column]).into()));
        Some(Self { origin: -linear.turn(self.origin), ..linear })
    }

    pub(crate) fn lerp(&self, other: &Self, share: f64) -> Self {
        let axes = [0, 1, 2].map(|axis| self.axes[axis].lerp(other.axes[axis], share));
        Self { axes, origin: self.origin.lerp(other.origin, share) }
    }

    /// The rotation that keeps the direction of its y, and that of its z as nearly as it can.
    pub(crate) fn rotation(&self) -> Quaternion {
        let y = self.axes[1].try_normalize().unwrap_or(Vec3::Y);
        let z = self.axes[2].reject(y).try_normalize().unwrap_or(Self::standing_on(y).axes[2]);
        let x = y.cross(z);
        // Each row is the quaternion times four of one of its parts. The greatest has lost the fewest digits.
        let rows = [
            [1.0 + x.x - y.y - z.z, x.y + y.x, z.x + x.z, y.z - z.y],
            [x.y + y.x, 1.0 - x.x + y.y - z.z, y.z + z.y, z.x - x.z],
            [z.x + x.z, y.z + z.y, 1.0 - x.x - y.y + z.z, x.y - y.x],
            [y.z - z.y, z.x - x.z, x.y - y.x, 1.0 + x.x + y.y + z.z],
        ];
        let best = (0..4).max_by(|&a, &b| rows[a][a].total_cmp(&rows[b][b])).unwrap_or(3);
        let scale = ONE as f64 / (2.0 * libm::sqrt(rows[best][best]));
        rows[best].map(|part| libm::rint(part * scale) as i32).into()
    }

    pub(crate) fn to_transform(self) -> Transform {
        Transform { axes: self.axes.map(Vec3::to_f32), translation: self.origin.to_f32() }
    }
}

impl From<Transform> for Affine {
    fn from(transform: Transform) -> Self {
        Self { axes: transform.axes.map(Vec3::from), origin: transform.translation.into() }
    }
}
