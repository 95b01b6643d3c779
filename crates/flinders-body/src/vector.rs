//! Float vectors. `glam` will not do: its sums change order with the platform and with a host's features.

use core::ops::{Add, AddAssign, Mul, Neg, Sub, SubAssign};

/// A number, or eight of them.
pub trait Number: Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Neg<Output = Self> {}

impl<T: Copy + Add<Output = T> + Sub<Output = T> + Mul<Output = T> + Neg<Output = T>> Number for T {}

/// Three numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[allow(missing_docs)]
pub struct Vec3<T = f32> {
    pub x: T,
    pub y: T,
    pub z: T,
}

impl<T: Copy> Vec3<T> {
    /// A vector of these components.
    #[inline(always)]
    pub const fn new(x: T, y: T, z: T) -> Self {
        Self { x, y, z }
    }

    /// Changes each component.
    #[inline(always)]
    pub fn map(self, change: impl Fn(T) -> T) -> Self {
        Self::new(change(self.x), change(self.y), change(self.z))
    }

    /// The components in order.
    #[inline(always)]
    pub const fn to_array(self) -> [T; 3] {
        [self.x, self.y, self.z]
    }
}

impl<T: Number> Vec3<T> {
    /// The dot product.
    #[inline(always)]
    pub fn dot(self, other: Self) -> T {
        self.x * other.x + self.y * other.y + self.z * other.z
    }

    /// The cross product.
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    /// The square of the length.
    #[inline(always)]
    pub fn square(self) -> T {
        self.dot(self)
    }
}

impl Vec3 {
    /// All zeroes.
    pub const ZERO: Self = Self::new(0.0, 0.0, 0.0);
    /// Along y.
    pub const Y: Self = Self::new(0.0, 1.0, 0.0);

    /// Whole numbers, each times a unit.
    #[inline(always)]
    pub fn from_units([x, y, z]: [i32; 3], unit: f32) -> Self {
        Self::new(x as f32 * unit, y as f32 * unit, z as f32 * unit)
    }

    /// Times a factor, to the nearest whole numbers that fit.
    #[inline(always)]
    pub fn to_units(self, factor: f32) -> [i32; 3] {
        [nearest(self.x * factor), nearest(self.y * factor), nearest(self.z * factor)]
    }

    /// The length.
    #[inline(always)]
    pub fn length(self) -> f32 {
        libm::sqrtf(self.square())
    }

    /// At least the length, with no square root.
    #[inline(always)]
    pub fn taxicab(self) -> f32 {
        self.x.abs() + self.y.abs() + self.z.abs()
    }

    /// The unit vector in this direction, unless it is too short to have one.
    #[inline(always)]
    pub fn try_normalize(self) -> Option<Self> {
        let square = self.square();
        (square > 1e-30).then(|| self * (1.0 / libm::sqrtf(square)))
    }

    /// Shortened to a length, if it is longer.
    #[inline(always)]
    pub fn at_most(self, length: f32) -> Self {
        let square = self.square();
        if square > length * length { self * (length / libm::sqrtf(square)) } else { self }
    }

    /// A unit vector square to this unit vector.
    #[inline(always)]
    pub fn across(self) -> Self {
        let across = if self.x.abs() > 0.6 { Self::new(self.y, -self.x, 0.0) } else { Self::new(0.0, self.z, -self.y) };
        across.try_normalize().unwrap_or(Self::Y)
    }
}

/// These two are one instruction each, where `f32::min` and `f32::max` also look for a NaN.
#[inline(always)]
pub(crate) fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
pub(crate) fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

/// Halves go away from zero, so that mirrored inputs give mirrored results.
#[inline(always)]
fn nearest(value: f32) -> i32 {
    (value + 0.5f32.copysign(value)) as i32
}

impl<T: Number> Add for Vec3<T> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self::new(self.x + other.x, self.y + other.y, self.z + other.z)
    }
}

impl<T: Number> Sub for Vec3<T> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self::new(self.x - other.x, self.y - other.y, self.z - other.z)
    }
}

impl<T: Number> Mul<T> for Vec3<T> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: T) -> Self {
        Self::new(self.x * factor, self.y * factor, self.z * factor)
    }
}

impl<T: Number> Neg for Vec3<T> {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        Self::new(-self.x, -self.y, -self.z)
    }
}

impl<T: Number> AddAssign for Vec3<T> {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl<T: Number> SubAssign for Vec3<T> {
    #[inline(always)]
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

/// A linear map, by its columns.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Mat3(pub [Vec3; 3]);

impl Mat3 {
    /// Changes nothing.
    pub const IDENTITY: Self = Self([Vec3::new(1.0, 0.0, 0.0), Vec3::Y, Vec3::new(0.0, 0.0, 1.0)]);

    /// Maps a vector.
    #[inline(always)]
    pub fn apply(&self, vector: Vec3) -> Vec3 {
        self.0[0] * vector.x + self.0[1] * vector.y + self.0[2] * vector.z
    }

    /// Maps a vector by the transpose.
    #[inline(always)]
    pub fn apply_transposed(&self, vector: Vec3) -> Vec3 {
        Vec3::new(self.0[0].dot(vector), self.0[1].dot(vector), self.0[2].dot(vector))
    }

    /// This map, after another.
    #[inline(always)]
    pub fn after(&self, first: &Self) -> Self {
        Self([self.apply(first.0[0]), self.apply(first.0[1]), self.apply(first.0[2])])
    }

    /// What it multiplies volumes by; below 0 if it mirrors.
    #[inline(always)]
    pub fn determinant(&self) -> f32 {
        self.0[0].dot(self.0[1].cross(self.0[2]))
    }

    /// Maps the normals of surfaces, but for their length and a mirror's sign.
    #[inline(always)]
    pub(crate) fn cofactors(&self) -> Self {
        let [x, y, z] = self.0;
        Self([y.cross(z), z.cross(x), x.cross(y)])
    }

    #[inline(always)]
    pub(crate) fn rows(&self) -> [Vec3; 3] {
        let [x, y, z] = self.0;
        [Vec3::new(x.x, y.x, z.x), Vec3::new(x.y, y.y, z.y), Vec3::new(x.z, y.z, z.z)]
    }
}

/// A symmetric matrix, such as an inertia.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Symmetric<T = f32> {
    /// xx, yy and zz.
    pub diagonal: Vec3<T>,
    /// yz, zx and xy.
    pub products: Vec3<T>,
}

impl<T: Number> Symmetric<T> {
    /// Maps a vector.
    #[inline(always)]
    pub fn apply(&self, Vec3 { x, y, z }: Vec3<T>) -> Vec3<T> {
        let (own, other) = (self.diagonal, self.products);
        Vec3::new(
            own.x * x + other.z * y + other.y * z,
            other.z * x + own.y * y + other.x * z,
            other.y * x + other.x * y + own.z * z,
        )
    }
}

impl Symmetric {
    /// Adds a vector times its own transpose, times a weight.
    #[inline(always)]
    pub(crate) fn add_outer(&mut self, Vec3 { x, y, z }: Vec3, weight: f32) {
        self.diagonal += Vec3::new(x * x, y * y, z * z) * weight;
        self.products += Vec3::new(y * z, z * x, x * y) * weight;
    }

    #[inline(always)]
    pub(crate) fn scaled(&self, factor: f32) -> Self {
        Self { diagonal: self.diagonal * factor, products: self.products * factor }
    }

    /// The covariance of points, once they have been mapped.
    #[inline(always)]
    pub(crate) fn mapped(&self, map: &Mat3) -> Self {
        let [x, y, z] = map.rows();
        let (by_x, by_y, by_z) = (self.apply(x), self.apply(y), self.apply(z));
        Self {
            diagonal: Vec3::new(x.dot(by_x), y.dot(by_y), z.dot(by_z)),
            products: Vec3::new(y.dot(by_z), z.dot(by_x), x.dot(by_y)),
        }
    }

    /// It must be positive definite, and of about unit size.
    #[inline(always)]
    pub(crate) fn inverse(&self) -> Self {
        let (Vec3 { x: xx, y: yy, z: zz }, Vec3 { x: yz, y: zx, z: xy }) = (self.diagonal, self.products);
        let diagonal = Vec3::new(yy * zz - yz * yz, zz * xx - zx * zx, xx * yy - xy * xy);
        let products = Vec3::new(zx * xy - xx * yz, xy * yz - yy * zx, yz * zx - zz * xy);
        Self { diagonal, products }.scaled(1.0 / (xx * diagonal.x + xy * products.z + zx * products.y))
    }
}

/// A rotation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quat {
    /// The axis times the sine of half the angle.
    pub vector: Vec3,
    /// The cosine of half the angle.
    pub scalar: f32,
}

impl Quat {
    const ONE: f32 = flinders_math::ONE as f32;

    /// From x, y, z and w as [`flinders_math::Quaternion`] stores them.
    #[inline(always)]
    pub fn from_units([x, y, z, w]: [i32; 4]) -> Self {
        Self { vector: Vec3::from_units([x, y, z], 1.0 / Self::ONE), scalar: w as f32 * (1.0 / Self::ONE) }
    }

    /// The reverse of [`from_units`](Self::from_units).
    #[inline(always)]
    pub fn to_units(self) -> [i32; 4] {
        let [x, y, z] = self.vector.to_units(Self::ONE);
        [x, y, z, nearest(self.scalar * Self::ONE)]
    }

    /// Turned further about an axis, by its length in radians: at most a quarter of a turn.
    #[inline(always)]
    pub fn turned(self, turn: Vec3) -> Self {
        // The tangent of the half angle, by a Padé approximant that is good to 1 in 4,000 at a quarter turn.
        let square = turn.square();
        let half = turn * ((60.0 - square) / (120.0 - 12.0 * square));
        let (vector, scalar) =
            (self.vector + half * self.scalar + half.cross(self.vector), self.scalar - half.dot(self.vector));
        let factor = 1.0 / libm::sqrtf(vector.square() + scalar * scalar);
        Self { vector: vector * factor, scalar: scalar * factor }
    }

    /// As a matrix.
    #[inline(always)]
    pub fn to_matrix(self) -> Mat3 {
        let (Vec3 { x, y, z }, w) = (self.vector, self.scalar);
        let (x2, y2, z2) = (x + x, y + y, z + z);
        Mat3([
            Vec3::new(1.0 - (y * y2 + z * z2), x * y2 + w * z2, x * z2 - w * y2),
            Vec3::new(x * y2 - w * z2, 1.0 - (x * x2 + z * z2), y * z2 + w * x2),
            Vec3::new(x * z2 + w * y2, y * z2 - w * x2, 1.0 - (x * x2 + y * y2)),
        ])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quarter_turn_about_z_takes_x_to_y() {
        let turned = Quat { vector: Vec3::ZERO, scalar: 1.0 }.turned(Vec3::new(0.0, 0.0, core::f32::consts::FRAC_PI_2));
        assert!((turned.to_matrix().apply(Vec3::new(1.0, 0.0, 0.0)) - Vec3::Y).length() < 1e-3);
    }

    #[test]
    fn an_inverse_undoes_its_matrix() {
        let matrix = Symmetric { diagonal: Vec3::new(2.0, 3.0, 4.0), products: Vec3::new(0.5, -0.3, 0.9) };
        let vector = Vec3::new(1.0, -2.0, 0.25);
        assert!((matrix.inverse().apply(matrix.apply(vector)) - vector).length() < 1e-5);
    }
}
