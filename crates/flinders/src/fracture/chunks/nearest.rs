//! A k-d tree of points.

use alloc::vec::Vec;

use flinders_math::Vector;

use super::super::geometry::{Bounds, squared_distance};

const LEAF: usize = 8;

pub(super) struct Nearest {
    pub points: Vec<Vector>,
    /// Each run's middle entry divides it.
    entries: Vec<Entry>,
}

#[derive(Clone, Copy)]
struct Entry {
    position: [i32; 3],
    index: u32,
    axis: u8,
}

/// A squared distance and an index, so that ties go to the lesser index.
pub(super) type Found = (i64, u32);

impl Nearest {
    pub(super) fn new(points: Vec<Vector>) -> Self {
        let entry = |(index, point): (u32, &Vector)| Entry { position: point.narrow(), index, axis: 0 };
        let mut entries: Vec<_> = (0..).zip(&points).map(entry).collect();
        arrange(&mut entries);
        Self { points, entries }
    }

    #[inline]
    pub(super) fn measure(&self, from: Vector, index: u32) -> Found {
        (squared_distance(from, self.points[index as usize]), index)
    }

    /// The nearest point. A good guess makes it quicker.
    pub(super) fn find(&self, from: Vector, guess: u32) -> u32 {
        let mut best = self.measure(from, guess);
        search(&self.entries, from, &mut best, &mut |_| true);
        best.1
    }

    /// The nearest point that `wanted` accepts.
    pub(super) fn find_where(&self, from: Vector, mut wanted: impl FnMut(u32) -> bool) -> Option<u32> {
        let mut best = (i64::MAX, 0);
        search(&self.entries, from, &mut best, &mut wanted);
        (best.0 < i64::MAX).then_some(best.1)
    }
}

fn arrange(entries: &mut [Entry]) {
    if entries.len() > LEAF {
        let axis = Bounds::around(entries.iter().map(|entry| entry.position.into())).longest_axis();
        let (before, middle, after) =
            entries.select_nth_unstable_by_key(entries.len() / 2, |entry| (entry.position[axis], entry.index));
        middle.axis = axis as u8;
        arrange(before);
        arrange(after);
    }
}

fn search(entries: &[Entry], from: Vector, best: &mut Found, wanted: &mut impl FnMut(u32) -> bool) {
    let mut consider = |entry: &Entry| {
        let found = (squared_distance(from, entry.position.into()), entry.index);
        if found < *best && wanted(entry.index) {
            *best = found;
        }
    };
    if entries.len() <= LEAF {
        return entries.iter().for_each(consider);
    }
    let half = entries.len() / 2;
    let (before, middle, after) = (&entries[..half], &entries[half], &entries[half + 1..]);
    consider(middle);
    let beyond = from[middle.axis.into()] - i64::from(middle.position[usize::from(middle.axis)]);
    let (near, far) = if beyond < 0 { (before, after) } else { (after, before) };
    search(near, from, best, wanted);
    if beyond * beyond <= best.0 {
        search(far, from, best, wanted);
    }
}
