//! Stretches a picture over a larger one, with bilinear filtering.

use bytemuck::{cast_slice, cast_slice_mut};

use crate::threads::share;

/// What one thread takes on at a time.
const ROWS: usize = 40;

/// The two source pixels that a pixel lies between, and the second's share in 256ths.
fn neighbours(at: usize, from: usize, to: usize) -> (usize, usize, u32) {
    let place = ((2 * at as u64 + 1) * from as u64 * 128 / to as u64).saturating_sub(128);
    let first = (place >> 8) as usize;
    (first, (first + 1).min(from - 1), place as u32 & 255)
}

/// Each channel has 16 bits, so one product does for all four.
#[inline(always)]
fn mix(from: u32, to: u32, share: u32) -> u32 {
    const CHANNELS: u64 = 0x00ff_00ff_00ff_00ff;
    let spread = |pixel: u32| (u64::from(pixel) << 24 | u64::from(pixel)) & CHANNELS;
    let mixed =
        (spread(from) * u64::from(256 - share) + spread(to) * u64::from(share) + 0x0080_0080_0080_0080) >> 8 & CHANNELS;
    (mixed >> 24 | mixed) as u32
}

/// Each picture comes with its width.
pub(crate) fn enlarge((small, narrow): (&[u32], usize), (large, wide): (&mut [u32], usize), threads: usize) {
    let columns = Vec::from_iter((0..wide).map(|x| neighbours(x, narrow, wide)));
    let (low, high) = (small.len() / narrow, large.len() / wide);
    // The last even row and the last odd one that a thread has widened, with their numbers.
    let mut desks = vec![[(); 2].map(|()| (usize::MAX, vec![0; wide])); threads];
    share(large.chunks_mut(ROWS * wide).enumerate(), &mut desks, |(band, rows), widened| {
        for (row, y) in rows.chunks_mut(wide).zip(band * ROWS..) {
            let (upper, lower, share) = neighbours(y, low, high);
            for line in [upper, lower] {
                let ((held, pixels), source) = (&mut widened[line % 2], &small[line * narrow..]);
                if std::mem::replace(held, line) != line {
                    for (pixel, &(left, right, share)) in pixels.iter_mut().zip(&columns) {
                        *pixel = mix(source[left], source[right], share);
                    }
                }
            }
            let [upper, lower]: [&[u8]; 2] = [upper, lower].map(|line| cast_slice(&widened[line % 2].1));
            for (byte, (&upper, &lower)) in cast_slice_mut::<_, u8>(row).iter_mut().zip(upper.iter().zip(lower)) {
                *byte = ((u16::from(upper) * (256 - share as u16) + u16::from(lower) * share as u16 + 128) >> 8) as u8;
            }
        }
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_doubled_pixel_is_three_parts_its_own_and_one_its_neighbours() {
        let mut large = [0; 16];
        super::enlarge((&[0xff00_0000, 0xff00_00c8, 0xff00_5000, 0xff00_50c8], 2), (&mut large, 4), 2);
        let expected = [0, 20, 60, 80].map(|green| [0, 50, 150, 200].map(|red| 0xff00_0000 | green << 8 | red));
        assert_eq!(large, expected.as_flattened());
    }
}
