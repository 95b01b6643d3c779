//! Where floats stop and start: between the host's coordinates and the world's integers.

use flinders_math::{Digest, Digester, ONE, Quaternion, UNIT_BITS, Vector, digest, isqrt};

use crate::error::{Error, in_range};
use crate::{Mesh, Transform};

/// World units in a metre, under modern rules.
pub(crate) const METRE: i64 = 1 << 16;
/// No coordinate in the world is larger: 16.4 km.
pub(crate) const EXTENT: i64 = 1 << 30;
/// No radius or size is larger: 1 km.
pub(crate) const GREATEST_SIZE: i64 = 1 << 26;
/// No component of a velocity is larger: 32 m a step.
pub(crate) const GREATEST_VELOCITY: i64 = 1 << 29;
const AXIS_BITS: i32 = 32;
const FARTHEST_ORIGIN: f64 = (1u64 << 40) as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Space {
    /// The host's point that is the world's zero.
    pub origin: [f64; 3],
    /// World units in one of the host's.
    pub scale: f64,
    /// Stored velocity in one of the host's units a second.
    pub velocity_scale: f64,
}

impl Digest for Space {
    fn digest(&self, digester: &mut Digester) {
        (self.origin.map(f64::to_bits), self.scale.to_bits(), self.velocity_scale.to_bits()).digest(digester);
    }
}

fn each<T>(convert: impl Fn(usize) -> Result<T, Error>) -> Result<[T; 3], Error> {
    Ok([convert(0)?, convert(1)?, convert(2)?])
}

fn scaled(name: &'static str, value: f32, zero: f64, scale: f64, limit: f64) -> Result<i64, Error> {
    let value = in_range(name, value, zero - limit / scale, zero + limit / scale)?;
    Ok(libm::round((value - zero) * scale) as i64)
}

impl Space {
    pub(crate) fn point(&self, name: &'static str, point: [f32; 3]) -> Result<[i32; 3], Error> {
        each(|axis| Ok(scaled(name, point[axis], self.origin[axis], self.scale, EXTENT as f64)? as i32))
    }

    /// The origin of a model, which may lie far outside the world while the model is inside.
    pub(crate) fn far_point(&self, point: [f32; 3]) -> Result<[i64; 3], Error> {
        each(|axis| scaled("a position", point[axis], self.origin[axis], self.scale, FARTHEST_ORIGIN))
    }

    pub(crate) fn offset(&self, name: &'static str, offset: [f32; 3]) -> Result<[i32; 3], Error> {
        each(|axis| Ok(scaled(name, offset[axis], 0.0, self.scale, GREATEST_SIZE as f64)? as i32))
    }

    pub(crate) fn length(&self, name: &'static str, length: f32) -> Result<i32, Error> {
        Ok(libm::round(in_range(name, length, 0.0, EXTENT as f64 / self.scale)? * self.scale) as i32)
    }

    pub(crate) fn velocity(&self, velocity: [f32; 3]) -> Result<[i32; 3], Error> {
        let finite = each(|axis| in_range("a velocity", velocity[axis], f32::MIN.into(), f32::MAX.into()))?;
        let greatest = finite.iter().fold(0.0, |greatest, component| component.abs().max(greatest));
        // One that is too great is slowed, and keeps its direction.
        let scale = self.velocity_scale.min(GREATEST_VELOCITY as f64 / greatest);
        Ok(finite.map(|component| libm::round(component * scale) as i32))
    }

    /// An entry of a [`Placement`]'s axes.
    pub(crate) fn factor(&self, name: &'static str, factor: f32) -> Result<i64, Error> {
        scaled(name, factor, 0.0, libm::ldexp(self.scale, AXIS_BITS), (1u64 << 62) as f64)
    }

    pub(crate) fn placement(&self, transform: &Transform) -> Result<Placement, Error> {
        Ok(Placement {
            axes: each(|column| each(|row| self.factor("an entry of a transform", transform.axes[column][row])))?,
            translation: self.far_point(transform.translation)?,
        })
    }

    pub(crate) fn host_point_precise(&self, point: [f64; 3]) -> [f64; 3] {
        [0, 1, 2].map(|axis| point[axis] / self.scale + self.origin[axis])
    }

    pub(crate) fn host_point(&self, point: impl Into<Vector>) -> [f32; 3] {
        self.host_point_precise(to_floats(point.into())).map(|coordinate| coordinate as f32)
    }

    pub(crate) fn host_length(&self, length: f64) -> f32 {
        (length / self.scale) as f32
    }

    pub(crate) fn host_speed(&self, speed: impl Into<f64>) -> f32 {
        (speed.into() / self.velocity_scale) as f32
    }

    pub(crate) fn host_axes(&self, placement: &Placement) -> [[f64; 3]; 3] {
        let scale = libm::ldexp(1.0 / self.scale, -AXIS_BITS);
        placement.axes.map(|axis| axis.map(|entry| entry as f64 * scale))
    }

    pub(crate) fn host_transform(&self, placement: &Placement) -> Transform {
        let axes = self.host_axes(placement).map(|axis| axis.map(|entry| entry as f32));
        Transform { axes, translation: self.host_point(placement.translation) }
    }
}

pub(crate) fn to_floats(vector: Vector) -> [f64; 3] {
    vector.to_array().map(|component| component as f64)
}

pub(crate) fn host_direction(unit: impl Into<Vector>) -> [f32; 3] {
    to_floats(unit.into()).map(|component| (component / ONE as f64) as f32)
}

fn normalized<const N: usize>(name: &'static str, values: [f32; N]) -> Result<Option<[i32; N]>, Error> {
    let mut square = 0.0;
    for value in values {
        let value = in_range(name, value, f32::MIN.into(), f32::MAX.into())?;
        square += value * value;
    }
    let length = libm::sqrt(square);
    Ok((length > 0.0).then(|| values.map(|value| libm::round(f64::from(value) / length * ONE as f64) as i32)))
}

pub(crate) fn unit_vector(name: &'static str, direction: [f32; 3]) -> Result<[i32; 3], Error> {
    normalized(name, direction)?.ok_or(Error::Invalid("a direction has no length"))
}

pub(crate) fn rotation(quaternion: [f32; 4]) -> Result<Quaternion, Error> {
    Ok(normalized("a rotation", quaternion)?.ok_or(Error::Invalid("a rotation's quaternion is all zeroes"))?.into())
}

/// An affine map from a model's own units to the world's.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    /// Columns, with 32 fraction bits.
    pub axes: [[i64; 3]; 3],
    pub translation: [i64; 3],
}

digest!(Placement { axes, translation });

impl Placement {
    /// Maps a difference of a mesh's stored positions. The result saturates far outside the world.
    pub(crate) fn offset(&self, mesh: &Mesh, stored: Vector) -> Vector {
        let shift = (AXIS_BITS - mesh.data().exponent).clamp(1, 126);
        Vector::from([0, 1, 2].map(|row| {
            let sum: i128 = (0..3).map(|column| i128::from(self.axes[column][row]) * i128::from(stored[column])).sum();
            ((sum + (1 << (shift - 1)) + (sum >> 127)) >> shift).clamp(-1 << 50, 1 << 50) as i64
        }))
    }

    /// Maps a mesh's stored position.
    pub(crate) fn point(&self, mesh: &Mesh, stored: impl Into<Vector>) -> Vector {
        self.offset(mesh, stored.into()) + self.translation.into()
    }

    /// The middle of the box around a mesh.
    pub(crate) fn middle(&self, mesh: &Mesh) -> Vector {
        let [min, max] = mesh.stored_bounds().map(Vector::from);
        self.point(mesh, (min + max).div_round(2))
    }

    /// Refuses a mesh that would reach outside the world.
    pub(crate) fn check(&self, mesh: &Mesh) -> Result<(), Error> {
        let bounds = mesh.stored_bounds();
        let corner = |index: usize| self.point(mesh, [0, 1, 2].map(|axis| bounds[index >> axis & 1][axis]));
        if (0..8).any(|index| corner(index).max_abs() > EXTENT) {
            return Err(Error::Invalid("the model reaches outside the world: change the world's origin or scale"));
        }
        Ok(())
    }
}

/// What a [`Placement`] does to the lengths and normals of one mesh, worked out once for many pieces.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Distortion {
    /// The columns of the inverse transpose, times a factor that leaves them near 2^29 at most.
    cofactors: [Vector; 3],
    /// The most world units that 2^32 stored units can become.
    stretch: i64,
    /// Whether it only turns, mirrors and scales evenly, so that the cofactors are unit vectors.
    pub is_even: bool,
}

impl Distortion {
    pub(crate) fn new(placement: &Placement, mesh: &Mesh) -> Self {
        let largest = |columns: &[Vector; 3]| columns.iter().map(|column| column.max_abs()).fold(1, i64::max).ilog2();
        let axes = placement.axes.map(Vector::from);
        let shift = largest(&axes).saturating_sub(23);
        let axes @ [x, y, z] = axes.map(|axis| axis.map(|entry| entry / (1 << shift)));
        // Gershgorin's bounds on the squared singular values, which are exact where there is no shear.
        let across = |row: &Vector| axes.iter().map(|column| row.dot(*column).abs()).sum::<i64>();
        let greatest = axes.iter().map(across).fold(0, i64::max);
        let is_even = axes.iter().all(|row| 2 * row.dot(*row) - across(row) > greatest - (greatest >> 16));
        let factor = (isqrt(greatest as u64) as i64).saturating_mul(1 << shift);
        let scaling = Placement { axes: [[factor, 0, 0], [0; 3], [0; 3]], translation: [0; 3] };

        let cofactors = [y.cross(z), z.cross(x), x.cross(y)];
        let excess = largest(&cofactors).saturating_sub(UNIT_BITS - 1).max(1);
        let cofactors = cofactors.map(|column| column.shift_round(excess));
        let sign = if x.dot(cofactors[0]) < 0 { -1 } else { 1 };
        Self {
            cofactors: if is_even {
                axes.map(|axis| axis.try_normalize().unwrap_or_default())
            } else {
                cofactors.map(|column| column * sign)
            },
            stretch: scaling.offset(mesh, Vector::new(1 << AXIS_BITS, 0, 0)).x,
            is_even,
        }
    }

    /// Where a surface's unit normal points afterwards, or `None` if the map flattens the surface.
    pub(crate) fn normal(&self, normal: Vector) -> Option<Vector> {
        let [x, y, z] = self.cofactors;
        let mapped = x * normal.x + y * normal.y + z * normal.z;
        if self.is_even { Some(mapped.shift_round(UNIT_BITS)) } else { mapped.try_normalize() }
    }

    /// The most that a stored length can measure afterwards.
    pub(crate) fn length(&self, stored: i32) -> i64 {
        ((i128::from(self.stretch) * i128::from(stored) + (1 << (AXIS_BITS - 1))) >> AXIS_BITS) as i64
    }
}
