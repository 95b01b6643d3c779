//! Free flight for whole blocks, in vector code and in the scalar code that it must equal.

use fearless_simd::{dispatch, prelude::*};

use super::Drag;
use super::lane::{Block, Row, WIDTH};
use super::motion::{CRAWL, TERMINAL_VELOCITY};
use crate::rules::Rounding;

/// What a pass is to watch for besides the world's edge.
pub(super) struct Watch<'a> {
    /// How far each flight can go before it needs a look. Each move is taken off.
    pub clearances: &'a mut [Row],
    /// How far the level itself has come towards them.
    pub level_travel: i32,
    /// Gets a bit for each flight that needs a look.
    pub near: &'a mut [u32],
}

/// Steps the blocks by one tick. Gives false if no flight can be outside `bounds`.
pub(super) fn advance(
    simd: crate::Simd,
    blocks: &mut [Block],
    bounds: &[[i32; 3]; 2],
    watch: Option<Watch<'_>>,
) -> bool {
    match (simd.0, watch) {
        (Some(level), None) => {
            dispatch!(level, simd => advance_vectors::<_, false>(simd, blocks, bounds, Watch::nothing()))
        }
        (Some(level), Some(watch)) => dispatch!(level, simd => advance_vectors::<_, true>(simd, blocks, bounds, watch)),
        (None, watch) => advance_scalars(blocks, watch),
    }
}

/// Slows the blocks by their drag.
pub(super) fn drag(simd: crate::Simd, blocks: &mut [Block], drags: &[Row]) {
    if let Some(level) = simd.0 {
        return dispatch!(level, simd => drag_vectors(simd, blocks, drags));
    }
    for (block, drags) in blocks.iter_mut().zip(drags) {
        for (index, &share) in drags.iter().enumerate() {
            let mut motion = block.get(index);
            motion.drag(Drag(share));
            block.set(index, &motion);
        }
    }
}

impl Watch<'_> {
    fn nothing() -> Self {
        Self { clearances: &mut [], level_travel: 0, near: &mut [] }
    }
}

/// The scalar path keeps no clearances and looks at every flight, so holding the two paths equal
/// also shows that skipping changes nothing.
fn advance_scalars(blocks: &mut [Block], watch: Option<Watch<'_>>) -> bool {
    for block in blocks {
        for index in 0..WIDTH {
            let mut motion = block.get(index);
            motion.advance(1, Rounding::MODERN);
            block.set(index, &motion);
        }
    }
    if let Some(watch) = watch {
        watch.near.fill(u32::MAX);
    }
    true
}

#[inline(always)]
fn advance_vectors<S: Simd, const WATCH: bool>(
    simd: S,
    blocks: &mut [Block],
    bounds: &[[i32; 3]; 2],
    watch: Watch<'_>,
) -> bool {
    let lanes = S::i32s::LEN;
    let splat = |value: i32| S::i32s::splat(simd, value);
    let (byte, fastest_up, fastest_down) = (splat(255), splat(TERMINAL_VELOCITY), splat(-TERMINAL_VELOCITY));
    let (mut least, mut greatest) = ([splat(i32::MAX); 3], [splat(i32::MIN); 3]);
    for (index, block) in blocks.iter_mut().enumerate() {
        let mut near = 0;
        for start in (0..WIDTH).step_by(lanes) {
            let load = |row: &Row| S::i32s::from_slice(simd, &row[start..start + lanes]);
            let (carry, gravity, rise) = (load(&block.carry), load(&block.gravity), load(&block.velocity[1]));
            let fine = [
                load(&block.velocity[0]) + (carry & byte),
                rise + (gravity >> 1) + ((carry >> 8) & byte),
                load(&block.velocity[2]) + (carry >> 16),
            ];
            let moved = [fine[0] >> 8, fine[1] >> 8, fine[2] >> 8];
            for axis in 0..3 {
                let position = load(&block.position[axis]) + moved[axis];
                (least[axis], greatest[axis]) = (least[axis].min(position), greatest[axis].max(position));
                position.store_slice(&mut block.position[axis][start..start + lanes]);
            }
            let carry = (fine[0] & byte) | ((fine[1] & byte) << 8) | ((fine[2] & byte) << 16);
            carry.store_slice(&mut block.carry[start..start + lanes]);
            (rise + gravity)
                .min(fastest_up)
                .max(fastest_down)
                .store_slice(&mut block.velocity[1][start..start + lanes]);
            if WATCH {
                let (x, y, z) = (moved[0].abs(), moved[1].abs(), moved[2].abs());
                let travel = ((x + y + z + x.max(y).max(z)) >> 1) + splat(watch.level_travel + 1);
                let clearance = (load(&watch.clearances[index]) - travel).max(splat(0));
                clearance.store_slice(&mut watch.clearances[index][start..start + lanes]);
                near |= (clearance.simd_eq(splat(0)).to_bitmask() as u32) << start;
            }
        }
        if WATCH {
            watch.near[index] = near;
        }
    }
    let mut is_outside = false;
    for axis in 0..3 {
        is_outside |= least[axis].reduce_min() < bounds[0][axis] || greatest[axis].reduce_max() > bounds[1][axis];
    }
    is_outside
}

#[inline(always)]
fn drag_vectors<S: Simd>(simd: S, blocks: &mut [Block], drags: &[Row]) {
    let lanes = S::i32s::LEN;
    let splat = |value: i32| S::i32s::splat(simd, value);
    for (block, drags) in blocks.iter_mut().zip(drags) {
        for start in (0..WIDTH).step_by(lanes) {
            let share = S::i32s::from_slice(simd, &drags[start..start + lanes]);
            let fraction = share.to_float::<S::f32s>() * (1.0 / Drag::WHOLE as f32);
            for row in &mut block.velocity {
                let velocity = S::i32s::from_slice(simd, &row[start..start + lanes]);
                let (speed, sign) = (velocity.abs(), velocity >> 31);
                let nearest = (speed.to_float::<S::f32s>() * fraction + 0.5).to_int::<S::i32s>();
                let least = share.min(splat(1)) & ((speed - splat(CRAWL)) >> 31);
                let slower = speed - nearest.max(least).min(speed);
                ((slower ^ sign) - sign).store_slice(&mut row[start..start + lanes]);
            }
        }
    }
}
