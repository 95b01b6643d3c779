//! The velocities of eight bodies at once.

use fearless_simd::{f32x4, prelude::*};

use super::Velocity;
use crate::Vec3;
use crate::wide::{WIDTH, Wide};

/// One body's velocity, laid out to be loaded in two halves.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub(super) struct Row([[f32; 4]; 2]);

impl From<Velocity> for Row {
    #[inline(always)]
    fn from(Velocity { linear, angular }: Velocity) -> Self {
        Self([[linear.x, linear.y, linear.z, 0.0], [angular.x, angular.y, angular.z, 0.0]])
    }
}

impl From<Row> for Velocity {
    #[inline(always)]
    fn from(Row([[x, y, z, _], [roll, yaw, pitch, _]]): Row) -> Self {
        Self { linear: Vec3::new(x, y, z), angular: Vec3::new(roll, yaw, pitch) }
    }
}

#[inline(always)]
fn transpose<S: Simd>([a, b, c, d]: [f32x4<S>; 4]) -> [f32x4<S>; 4] {
    let ((low, high), (other_low, other_high)) = (a.interleave(c), b.interleave(d));
    let ((x, y), (z, w)) = (low.interleave(other_low), high.interleave(other_high));
    [x, y, z, w]
}

/// The velocities of eight bodies.
pub(super) struct Velocities<S: Simd> {
    pub linear: Wide<S>,
    pub angular: Wide<S>,
}

impl<S: Simd> Velocities<S> {
    #[inline(always)]
    pub(super) fn gather(simd: S, rows: &[Row], bodies: &[u32; WIDTH]) -> Self {
        Self { linear: Self::gather_half(simd, rows, bodies, 0), angular: Self::gather_half(simd, rows, bodies, 1) }
    }

    #[inline(always)]
    fn gather_half(simd: S, rows: &[Row], bodies: &[u32; WIDTH], half: usize) -> Wide<S> {
        let mut loaded = [f32x4::splat(simd, 0.0); WIDTH];
        for lane in 0..WIDTH {
            loaded[lane] = f32x4::load_array_ref(simd, &rows[bodies[lane] as usize].0[half]);
        }
        let [a, b, c, d, e, f, g, h] = loaded;
        let (low, high) = (transpose([a, b, c, d]), transpose([e, f, g, h]));
        Vec3::new(low[0].combine(high[0]), low[1].combine(high[1]), low[2].combine(high[2]))
    }

    #[inline(always)]
    pub(super) fn scatter(&self, rows: &mut [Row], bodies: &[u32; WIDTH]) {
        Self::scatter_half(self.linear, rows, bodies, 0);
        Self::scatter_half(self.angular, rows, bodies, 1);
    }

    #[inline(always)]
    fn scatter_half(value: Wide<S>, rows: &mut [Row], bodies: &[u32; WIDTH], half: usize) {
        let (x, y, z) = (value.x.split(), value.y.split(), value.z.split());
        let (low, high) = (transpose([x.0, y.0, z.0, z.0]), transpose([x.1, y.1, z.1, z.1]));
        for lane in 0..WIDTH / 2 {
            low[lane].store_array(&mut rows[bodies[lane] as usize].0[half]);
            high[lane].store_array(&mut rows[bodies[lane + WIDTH / 2] as usize].0[half]);
        }
    }
}
