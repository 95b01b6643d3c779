//! Boxes, and eight of them side by side.

use fearless_simd::{f32x8, i32x8, prelude::*};

use crate::wide::WIDTH;

/// A box along the axes, with both ends included.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Aabb {
    /// One corner.
    pub least: [i32; 3],
    /// The other.
    pub greatest: [i32; 3],
}

impl Aabb {
    /// The box around a triangle.
    #[inline(always)]
    pub fn around([a, b, c]: [[i32; 3]; 3]) -> Self {
        let point = |corner| Self { least: corner, greatest: corner };
        point(a).union(&point(b)).union(&point(c))
    }

    /// Whether another box is all inside it.
    #[inline(always)]
    pub fn holds(&self, other: &Self) -> bool {
        self.union(other) == *self
    }

    /// Whether two boxes have a point in common.
    #[inline(always)]
    pub fn meets(&self, other: &Self) -> bool {
        let on = |axis: usize| (self.least[axis] <= other.greatest[axis]) & (other.least[axis] <= self.greatest[axis]);
        on(0) & on(1) & on(2)
    }

    /// Twice its middle along an axis.
    #[inline(always)]
    pub(super) fn doubled_middle(&self, axis: usize) -> i64 {
        i64::from(self.least[axis]) + i64::from(self.greatest[axis])
    }

    /// The box around both.
    #[inline(always)]
    pub fn union(&self, other: &Self) -> Self {
        let least = |axis: usize| self.least[axis].min(other.least[axis]);
        let greatest = |axis: usize| self.greatest[axis].max(other.greatest[axis]);
        Self { least: [least(0), least(1), least(2)], greatest: [greatest(0), greatest(1), greatest(2)] }
    }

    #[inline(always)]
    pub(super) fn girth(&self) -> i64 {
        (0..3).map(|axis| i64::from(self.greatest[axis]) - i64::from(self.least[axis])).sum()
    }
}

/// A segment, and how near it a box must come.
pub(super) struct Ray {
    from: [f32; 3],
    /// One over its way.
    inverse: [f32; 3],
    reach: f32,
}

impl Ray {
    pub(super) fn new(from: [i64; 3], to: [i64; 3], reach: i64) -> Self {
        let farthest = from.iter().chain(&to).fold(0, |farthest, value| value.abs().max(farthest));
        let inverse = |axis: usize| 1.0 / ((to[axis] - from[axis]) as f32 + 0.25);
        // The excess outweighs all rounding, so that no box is missed.
        let reach = (reach + (reach >> 18) + (farthest >> 18) + 2) as f32;
        Self { from: from.map(|value| value as f32), inverse: [0, 1, 2].map(inverse), reach }
    }
}

/// Up to eight items, or other nodes, each with its box.
#[derive(Clone, Copy, Default)]
#[repr(C, align(64))]
pub(super) struct Node {
    least: [[i32; WIDTH]; 3],
    greatest: [[i32; WIDTH]; 3],
    pub children: [u32; WIDTH],
    /// For a node that is not in use, the next such.
    pub parent: u32,
    pub count: usize,
    pub is_leaf: bool,
}

impl Node {
    #[inline(always)]
    pub(super) fn get(&self, lane: usize) -> Aabb {
        let of = |[x, y, z]: &[[i32; WIDTH]; 3]| [x[lane % WIDTH], y[lane % WIDTH], z[lane % WIDTH]];
        Aabb { least: of(&self.least), greatest: of(&self.greatest) }
    }

    #[inline(always)]
    pub(super) fn set(&mut self, lane: usize, child: u32, bounds: &Aabb) {
        for axis in 0..3 {
            (self.least[axis][lane], self.greatest[axis][lane]) = (bounds.least[axis], bounds.greatest[axis]);
        }
        self.children[lane] = child;
    }

    #[inline(always)]
    pub(super) fn push(&mut self, child: u32, bounds: &Aabb) {
        self.set(self.count, child, bounds);
        self.count += 1;
    }

    pub(super) fn lane_of(&self, child: u32) -> usize {
        self.children.iter().position(|&own| own == child).unwrap_or(0)
    }

    /// Around all of its boxes, of which it must have one.
    pub(super) fn bounds(&self) -> Aabb {
        (1..self.count).fold(self.get(0), |all, lane| all.union(&self.get(lane)))
    }

    /// A bit for each box that meets another.
    #[inline(always)]
    pub(super) fn meeting<S: Simd>(&self, simd: S, other: &Aabb) -> u64 {
        let mut apart = i32x8::splat(simd, self.count as i32).simd_le([0, 1, 2, 3, 4, 5, 6, 7]);
        for axis in 0..3 {
            apart = apart
                | i32x8::load_array_ref(simd, &self.least[axis]).simd_gt(other.greatest[axis])
                | i32x8::load_array_ref(simd, &self.greatest[axis]).simd_lt(other.least[axis]);
        }
        apart.to_bitmask() ^ 0xff
    }

    /// A bit for each box that a ray may pass near.
    #[inline(always)]
    pub(super) fn near<S: Simd>(&self, simd: S, ray: &Ray) -> u64 {
        let (mut enters, mut leaves) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        for axis in 0..3 {
            let least: f32x8<S> = i32x8::load_array_ref(simd, &self.least[axis]).to_float();
            let greatest: f32x8<S> = i32x8::load_array_ref(simd, &self.greatest[axis]).to_float();
            let one = (least - ray.from[axis] - ray.reach) * ray.inverse[axis];
            let other = (greatest - ray.from[axis] + ray.reach) * ray.inverse[axis];
            (enters, leaves) = (enters.max(one.min(other)), leaves.min(one.max(other)));
        }
        enters.simd_le(leaves).to_bitmask() & ((1 << self.count) - 1)
    }
}
