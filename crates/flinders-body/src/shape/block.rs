//! Vectors in the form in which a hull's are searched.

use fearless_simd::{f32x8, prelude::*};

use crate::Vec3;
use crate::wide::{WIDTH, Wide};

pub(crate) const ROWS: usize = 3;
/// Nearly every hull has no more vertices, so a search of one does not branch.
pub(crate) const BLOCK: usize = ROWS * WIDTH;

/// Some vectors, and then the last of them again.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
pub(crate) struct Block([[f32; BLOCK]; 3]);

impl Block {
    /// There must be from 1 to [`BLOCK`].
    pub(super) fn of(vectors: impl Iterator<Item = Vec3>) -> Self {
        let (mut block, mut last, mut vectors) = (Self::default(), Vec3::ZERO, vectors.fuse());
        for index in 0..BLOCK {
            last = vectors.next().unwrap_or(last);
            (block.0[0][index], block.0[1][index], block.0[2][index]) = (last.x, last.y, last.z);
        }
        block
    }

    #[inline(always)]
    pub(crate) fn get(&self, index: usize) -> Vec3 {
        Vec3::new(self.0[0][index], self.0[1][index], self.0[2][index])
    }

    #[inline(always)]
    pub(crate) fn row<S: Simd>(&self, simd: S, row: usize) -> Wide<S> {
        let ([x, y, z], lanes) = (&self.0, row * WIDTH..(row + 1) * WIDTH);
        let (x, y, z) = (&x[lanes.clone()], &y[lanes.clone()], &z[lanes]);
        Vec3::new(f32x8::from_slice(simd, x), f32x8::from_slice(simd, y), f32x8::from_slice(simd, z))
    }

    #[inline(always)]
    pub(crate) fn set_row<S: Simd>(&mut self, row: usize, vectors: Wide<S>) {
        vectors.x.store_slice(&mut self.0[0][row * WIDTH..][..WIDTH]);
        vectors.y.store_slice(&mut self.0[1][row * WIDTH..][..WIDTH]);
        vectors.z.store_slice(&mut self.0[2][row * WIDTH..][..WIDTH]);
    }

    #[inline(always)]
    pub(crate) fn dots<S: Simd>(&self, simd: S, direction: Wide<S>) -> [f32x8<S>; ROWS] {
        [self.row(simd, 0).dot(direction), self.row(simd, 1).dot(direction), self.row(simd, 2).dot(direction)]
    }

    /// The first that is farthest in a direction, and how far.
    #[inline(always)]
    fn farthest<S: Simd>(&self, simd: S, direction: Wide<S>) -> (usize, f32) {
        let [a, b, c] = self.dots(simd, direction);
        let most = a.max(b).max(c).reduce_max();
        let bits =
            a.simd_eq(most).to_bitmask() | b.simd_eq(most).to_bitmask() << 8 | c.simd_eq(most).to_bitmask() << 16;
        ((bits as u32 | 1 << (BLOCK - 1)).trailing_zeros() as usize, most)
    }
}

/// The first vector of some blocks that is farthest in a direction: its block, and its place there.
#[inline(always)]
pub(super) fn farthest<S: Simd>(simd: S, blocks: &[Block], direction: Vec3) -> (usize, usize) {
    let direction = direction.splat(simd);
    let (mut block, (mut place, mut most)) = (0, blocks[0].farthest(simd, direction));
    for (index, next) in blocks.iter().enumerate().skip(1) {
        let (its_place, along) = next.farthest(simd, direction);
        (block, place) = core::hint::select_unpredictable(along > most, (index, its_place), (block, place));
        most = if along > most { along } else { most };
    }
    (block, place)
}
