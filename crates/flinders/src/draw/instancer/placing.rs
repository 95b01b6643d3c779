//! From poses to transforms.

use core::array::from_fn;

use fearless_simd::{dispatch, f32x4, prelude::*};
use flinders_body::Quat;

use super::instances::Instances;
use crate::Transform;
use crate::body::{Awake, Body};
use crate::draw::viewpoint::{cross, dot};
use crate::space::Space;

type Axes = [[f32; 3]; 3];

/// A model's axes in two parts: what is baked into its geometry, and a turn and an even scale after that.
///
/// Skinning turns normals by the joint's own matrix, and does not mend a mirrored winding.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Fit {
    pub baked: Axes,
    turn: [f32; 4],
    scale: f32,
}

impl Fit {
    pub(super) fn of(axes: Axes) -> Self {
        let unfit = Self { baked: axes, turn: [0.0, 0.0, 0.0, 1.0], scale: 1.0 };
        let (unit, [x, y, z]) = (crate::draw::viewpoint::unit, axes);
        let Some((across, along)) = unit(x).and_then(|across| Some((across, unit(cross(across, y))?))) else {
            return unfit;
        };
        let (up, scale) = (cross(along, across), dot(x, across));
        // Rounded, so that one shape has one geometry however it is turned.
        let rounded = |axis, onto| libm::roundf(dot(axis, onto) / scale * 16_384.0) / 16_384.0 + 0.0;
        let baked = [x, y, z].map(|axis| [across, up, along].map(|onto| rounded(axis, onto)));
        Self { baked, turn: quaternion([across, up, along]), scale }
    }

    pub(super) fn baked_bits(&self) -> [[u32; 3]; 3] {
        self.baked.map(|axis| axis.map(f32::to_bits))
    }

    /// Turned further by a quaternion of any length, at a share of its size.
    #[inline(always)]
    pub(super) fn place(&self, rotation: [f32; 4], size: f32, translation: [f32; 3]) -> Transform {
        Transform { axes: matrix(product(rotation, self.turn), self.scale * size), translation }
    }
}

/// Shepperd's method, less its square root: the result has any length.
fn quaternion([x, y, z]: Axes) -> [f32; 4] {
    let candidates = [
        [1.0 + x[0] - y[1] - z[2], x[1] + y[0], z[0] + x[2], y[2] - z[1]],
        [x[1] + y[0], 1.0 - x[0] + y[1] - z[2], y[2] + z[1], z[0] - x[2]],
        [z[0] + x[2], y[2] + z[1], 1.0 - x[0] - y[1] + z[2], x[1] - y[0]],
        [y[2] - z[1], z[0] - x[2], x[1] - y[0], 1.0 + x[0] + y[1] + z[2]],
    ];
    candidates[(0..4).fold(0, |best, at| if candidates[at][at] > candidates[best][best] { at } else { best })]
}

#[inline(always)]
fn product([x, y, z, w]: [f32; 4], [a, b, c, d]: [f32; 4]) -> [f32; 4] {
    [
        w * a + x * d + y * c - z * b,
        w * b + y * d + z * a - x * c,
        w * c + z * d + x * b - y * a,
        w * d - x * a - y * b - z * c,
    ]
}

#[inline(always)]
fn matrix([x, y, z, w]: [f32; 4], scale: f32) -> Axes {
    let factor = 2.0 * scale / (x * x + y * y + z * z + w * w);
    let (x2, y2, z2) = (x * factor, y * factor, z * factor);
    [
        [scale - (y * y2 + z * z2), x * y2 + w * z2, x * z2 - w * y2],
        [x * y2 - w * z2, scale - (x * x2 + z * z2), y * z2 + w * x2],
        [x * z2 + w * y2, y * z2 - w * x2, scale - (x * x2 + y * y2)],
    ]
}

const WIDTH: usize = 16;

/// Awake bodies in columns, so that the compiler can place several at once.
#[derive(Default)]
pub(super) struct Group {
    count: usize,
    seats: [(u32, u32); WIDTH],
    position: [[i32; WIDTH]; 3],
    moved: [[i32; WIDTH]; 3],
    rotation: [[i32; WIDTH]; 4],
    turned: [[i32; WIDTH]; 3],
    turn: [[f32; WIDTH]; 4],
    scale: [f32; WIDTH],
    /// Each one's transform.
    rows: [[f32; 12]; WIDTH],
}

impl Group {
    /// Gives whether it is now full.
    #[inline(always)]
    pub(super) fn add(&mut self, instance: u32, body: &Body, awake: &Awake, fit: &Fit) -> bool {
        let at = self.count % WIDTH;
        for axis in 0..3 {
            (self.position[axis][at], self.moved[axis][at]) = (body.position[axis], awake.moved[axis]);
            self.turned[axis][at] = awake.turned[axis].into();
        }
        for part in 0..4 {
            (self.rotation[part][at], self.turn[part][at]) = (body.rotation[part], fit.turn[part]);
        }
        (self.seats[at], self.scale[at], self.count) = ((instance, body.part), fit.scale, at + 1);
        self.count == WIDTH
    }

    /// A column for each entry of the transforms.
    #[inline(always)]
    fn entries(&self, space: &Space, lag: f64) -> [[f32; WIDTH]; 12] {
        let (mut entries, unit, share) = ([[0.0f32; WIDTH]; 12], 1.0 / space.scale, lag as f32);
        for at in 0..WIDTH {
            let back: [f32; 3] = from_fn(|axis| self.turned[axis][at] as f32 * -Awake::TURN_UNIT);
            let square = dot(back, back);
            let tangent = (60.0 - square) / (120.0 - 12.0 * square);
            // The secant of the half angle, to 1 in 5,000 at a quarter turn.
            let rise = square * tangent * tangent;
            let secant = 1.0 + rise * (0.4987 + rise * (-0.1112 + rise * 0.0268));
            let way = tangent * share;
            let between = [back[0] * way, back[1] * way, back[2] * way, share + (1.0 - share) * secant];
            let Quat { vector, scalar } = Quat::from_units(from_fn(|part| self.rotation[part][at]));
            let rotation = product(between, [vector.x, vector.y, vector.z, scalar]);
            let axes = matrix(product(rotation, from_fn(|part| self.turn[part][at])), self.scale[at]);
            entries.iter_mut().zip(axes.as_flattened()).for_each(|(column, &entry)| column[at] = entry);
        }
        for axis in 0..3 {
            for (at, entry) in entries[9 + axis].iter_mut().enumerate() {
                let between = f64::from(self.position[axis][at]) - f64::from(self.moved[axis][at]) * lag;
                *entry = (between * unit + space.origin[axis]) as f32;
            }
        }
        entries
    }

    /// From columns to rows, four by four.
    #[inline(always)]
    fn place<S: Simd>(&mut self, simd: S, space: &Space, lag: f64) {
        let (entries, rows) = (self.entries(space, lag), &mut self.rows);
        for first in (0..WIDTH).step_by(4) {
            for (part, [a, b, c, d]) in entries.as_chunks().0.iter().enumerate() {
                let low =
                    f32x4::from_slice(simd, &a[first..][..4]).interleave(f32x4::from_slice(simd, &c[first..][..4]));
                let high =
                    f32x4::from_slice(simd, &b[first..][..4]).interleave(f32x4::from_slice(simd, &d[first..][..4]));
                let ((w, x), (y, z)) = (low.0.interleave(high.0), low.1.interleave(high.1));
                for (row, four) in rows[first..].iter_mut().zip([w, x, y, z]) {
                    four.store_slice(&mut row[4 * part..][..4]);
                }
            }
        }
    }

    /// Empties it into the instances. The transforms agree with a flight's own drawn pose.
    pub(super) fn drain(&mut self, space: &Space, lag: f64, instances: &mut Instances) {
        dispatch!(crate::Simd::default().or_baseline(), simd => self.place(simd, space, lag));
        let mut rows = &self.rows[..];
        for seats in self.seats[..core::mem::take(&mut self.count)].chunk_by(|one, other| one.0 == other.0) {
            instances.set_each(seats, rows);
            rows = &rows[seats.len()..];
        }
    }
}
