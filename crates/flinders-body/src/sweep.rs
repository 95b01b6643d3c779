//! Finding the pairs of boxes that overlap, by sorting them along an axis and sweeping.

use alloc::vec::Vec;

use fearless_simd::{Level, dispatch, i32x8, prelude::*};

use crate::Aabb;
use crate::wide::{WIDTH, each_bit};

/// Boxes in order of their least corner on the first of three axes, and then some that meet nothing.
#[derive(Clone, Default)]
struct Sorted {
    keys: Vec<u64>,
    least: [Vec<i32>; 3],
    greatest: [Vec<i32>; 3],
}

/// Storage that is kept from step to step.
#[derive(Clone, Default)]
pub struct Sweep {
    plain: Sorted,
    shy: Sorted,
}

impl Sweep {
    /// Makes room ahead of time.
    pub fn reserve(&mut self, boxes: usize) {
        for Sorted { keys, least, greatest } in [&mut self.plain, &mut self.shy] {
            keys.reserve(boxes);
            least.iter_mut().chain(greatest).for_each(|column| column.reserve(boxes + WIDTH));
        }
    }

    /// Adds the indices of each pair of boxes that overlap, once and in no order. Shy ones do not meet each other.
    pub fn find_pairs(
        &mut self,
        level: Level,
        boxes: &[Aabb],
        is_shy: impl Fn(usize) -> bool,
        pairs: &mut Vec<[u32; 2]>,
    ) {
        let axis = longest_axis(boxes);
        self.plain.keys.clear();
        self.shy.keys.clear();
        for (index, bounds) in boxes.iter().enumerate() {
            let set = if is_shy(index) { &mut self.shy } else { &mut self.plain };
            set.keys.push(u64::from(bounds.least[axis] as u32 ^ 1 << 31) << 32 | index as u64);
        }
        if !self.plain.keys.is_empty() {
            self.sweep(level, boxes, axis, pairs);
        }
    }

    fn sweep(&mut self, level: Level, boxes: &[Aabb], axis: usize, pairs: &mut Vec<[u32; 2]>) {
        let Self { plain, shy } = self;
        plain.sort(boxes, axis);
        shy.sort(boxes, axis);
        dispatch!(level, simd => {
            plain.meet_later(simd, plain, pairs);
            plain.meet_later(simd, shy, pairs);
            shy.meet_later(simd, plain, pairs);
        });
    }
}

/// That along which the boxes are most spread.
fn longest_axis(boxes: &[Aabb]) -> usize {
    let spread = |axis: usize| {
        let places = boxes.iter().step_by(boxes.len() / 64 + 1).map(|bounds| i64::from(bounds.least[axis]));
        let mean = places.clone().sum::<i64>() / (places.len() as i64).max(1);
        places.map(|place| (place - mean).abs()).sum::<i64>()
    };
    (0..3).max_by_key(|&axis| spread(axis)).unwrap_or(0)
}

impl Sorted {
    fn sort(&mut self, boxes: &[Aabb], first_axis: usize) {
        self.keys.sort_unstable();
        let sorted = || self.keys.iter().map(|&key| &boxes[key as u32 as usize]);
        for turn in 0..3 {
            let axis = (first_axis + turn) % 3;
            self.least[turn].clear();
            self.least[turn].extend(sorted().map(|bounds| bounds.least[axis]).chain([i32::MAX; WIDTH]));
            self.greatest[turn].clear();
            self.greatest[turn].extend(sorted().map(|bounds| bounds.greatest[axis]).chain([i32::MIN; WIDTH]));
        }
    }

    /// Meets each of its boxes with those of a set that come after it.
    #[inline(always)]
    fn meet_later<S: Simd>(&self, simd: S, other: &Self, pairs: &mut Vec<[u32; 2]>) {
        let mut first = 0;
        for (place, &key) in self.keys.iter().enumerate() {
            while other.keys.get(first).is_some_and(|&earlier| earlier <= key) {
                first += 1;
            }
            let mut start = first;
            while start < other.keys.len() && other.least[0][start] <= self.greatest[0][place] {
                let load = |column: &Vec<i32>| i32x8::from_slice(simd, &column[start..start + WIDTH]);
                let mut meets = load(&other.least[0]).simd_le(self.greatest[0][place]);
                for axis in 1..3 {
                    meets = meets
                        & load(&other.least[axis]).simd_le(self.greatest[axis][place])
                        & load(&other.greatest[axis]).simd_ge(self.least[axis][place]);
                }
                for lane in each_bit(meets.to_bitmask()) {
                    pairs.extend(other.keys.get(start + lane).map(|&found| [key as u32, found as u32]));
                }
                start += WIDTH;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::tests::scattered;

    #[test]
    fn it_finds_what_trying_every_pair_finds() {
        let (boxes, mut pairs) = (scattered(300), Vec::new());
        let is_shy = |index: usize| index.is_multiple_of(3);
        Sweep::default().find_pairs(Level::baseline(), &boxes, is_shy, &mut pairs);
        pairs.iter_mut().for_each(|pair| pair.sort_unstable());
        pairs.sort_unstable();
        let all = (0..300).flat_map(|a| (a + 1..300).map(move |b| [a, b]));
        let meets = |&[a, b]: &[usize; 2]| boxes[a].meets(&boxes[b]) && !(is_shy(a) && is_shy(b));
        assert!(pairs.len() > 100 && all.filter(meets).map(|pair| pair.map(|index| index as u32)).eq(pairs));
    }
}
