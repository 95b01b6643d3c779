//! Eight of everything. Code that takes a [`Simd`] must be inlined into its `dispatch!`, and so has no closures.

use fearless_simd::{f32x8, prelude::*};

use crate::{Mat3, Symmetric, Vec3};

pub(crate) const WIDTH: usize = 8;

/// Eight numbers in memory.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Lanes(pub [f32; WIDTH]);

pub(crate) type Wide<S> = Vec3<f32x8<S>>;

/// The indices of the bits that are set, from the lowest.
#[inline(always)]
pub fn each_bit(mut bits: u64) -> impl Iterator<Item = usize> {
    core::iter::from_fn(move || {
        let index = core::num::NonZero::new(bits)?.trailing_zeros() as usize;
        bits &= bits - 1;
        Some(index)
    })
}

impl Vec3 {
    #[inline(always)]
    pub(crate) fn splat<S: Simd>(self, simd: S) -> Wide<S> {
        Vec3::new(f32x8::splat(simd, self.x), f32x8::splat(simd, self.y), f32x8::splat(simd, self.z))
    }
}

impl<S: Simd> Wide<S> {
    #[inline(always)]
    pub(crate) fn to_lanes(self) -> Vec3<Lanes> {
        Vec3::new(Lanes(self.x.to_array()), Lanes(self.y.to_array()), Lanes(self.z.to_array()))
    }
}

impl Mat3 {
    /// Has the bits of [`apply`](Self::apply).
    #[inline(always)]
    pub(crate) fn apply_wide<S: Simd>(&self, simd: S, vectors: Wide<S>) -> Wide<S> {
        self.0[0].splat(simd) * vectors.x + self.0[1].splat(simd) * vectors.y + self.0[2].splat(simd) * vectors.z
    }
}

impl Lanes {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, value: f32x8<S>) {
        value.store_array(&mut self.0);
    }
}

impl Vec3<Lanes> {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> Wide<S> {
        Vec3::new(self.x.load(simd), self.y.load(simd), self.z.load(simd))
    }

    #[inline(always)]
    pub(crate) fn store<S: Simd>(&mut self, value: Wide<S>) {
        self.x.store(value.x);
        self.y.store(value.y);
        self.z.store(value.z);
    }

    #[inline(always)]
    pub(crate) fn get(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x.0[lane], self.y.0[lane], self.z.0[lane])
    }

    #[inline(always)]
    pub(crate) fn set(&mut self, lane: usize, value: Vec3) {
        (self.x.0[lane], self.y.0[lane], self.z.0[lane]) = (value.x, value.y, value.z);
    }
}

impl Symmetric<Lanes> {
    #[inline(always)]
    pub(crate) fn load<S: Simd>(&self, simd: S) -> Symmetric<f32x8<S>> {
        Symmetric { diagonal: self.diagonal.load(simd), products: self.products.load(simd) }
    }
}
