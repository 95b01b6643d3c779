//! With the `threads` feature, a large step finds its contacts ahead on every core. They are then used in the order in
//! which one core would have found them, so the result is the same.

use alloc::vec::Vec;

use flinders_body::Point;

use crate::collide::{Feature, Nearby, NearbyLevel};

/// What one thread takes on at a time.
const SHARE: usize = 64;

/// What a body's search of the level gives besides its points.
#[derive(Clone, Copy, Default)]
pub(super) struct Searched {
    pub room: Option<f32>,
    pub has_met_ridge: bool,
    pub nearby: Nearby,
}

/// Some searches in a row.
#[derive(Clone, Default)]
pub(super) struct Share {
    pub near: NearbyLevel,
    pub points: Vec<Point>,
    /// Those that the points' sources count.
    pub features: Vec<Feature>,
    /// For each search, where its points and its features end.
    found: Vec<([usize; 2], Searched)>,
}

#[derive(Clone, Default)]
pub(super) struct Ahead {
    shares: Vec<Share>,
    count: usize,
}

impl Ahead {
    /// Does so many searches, if threads would be quicker. Each adds to its share's lists.
    pub(super) fn search(&mut self, count: usize, search: impl Fn(usize, &mut Share) -> Searched + Sync) {
        self.count = if count >= 8 * SHARE && has_threads() { count } else { 0 };
        let needed = self.count.div_ceil(SHARE);
        self.shares.resize_with(self.shares.len().max(needed), Share::default);
        each(&mut self.shares[..needed], |(index, share)| {
            share.points.clear();
            share.features.clear();
            share.found.clear();
            for place in index * SHARE..count.min((index + 1) * SHARE) {
                let searched = search(place, share);
                share.found.push(([share.points.len(), share.features.len()], searched));
            }
        });
    }

    /// What a search found, if it was done.
    #[inline(always)]
    pub(super) fn get(&self, place: usize) -> Option<(&[Point], &[Feature], &Searched)> {
        let share = (place < self.count).then(|| &self.shares[place / SHARE])?;
        let ([points, features], searched) = &share.found[place % SHARE];
        let starts = (place % SHARE).checked_sub(1).map_or([0; 2], |before| share.found[before].0);
        Some((&share.points[starts[0]..*points], &share.features[starts[1]..*features], searched))
    }
}

#[cfg(feature = "threads")]
fn has_threads() -> bool {
    rayon::current_num_threads() > 1
}

#[cfg(feature = "threads")]
fn each(shares: &mut [Share], work: impl Fn((usize, &mut Share)) + Sync) {
    use rayon::prelude::*;

    if !shares.is_empty() {
        shares.par_iter_mut().enumerate().for_each(&work);
    }
}

#[cfg(not(feature = "threads"))]
fn has_threads() -> bool {
    false
}

#[cfg(not(feature = "threads"))]
fn each(shares: &mut [Share], work: impl Fn((usize, &mut Share))) {
    shares.iter_mut().enumerate().for_each(work);
}
