//! Finding the sleepers in a box, so that what moves pays only for those that it is near.

use alloc::vec::Vec;

use flinders_body::{Aabb, Tree};

/// A cache. It is brought up to date only when it is searched, and a copy of the state leaves it behind.
#[derive(Default)]
pub(crate) struct SleeperIndex {
    tree: Tree,
    /// The places whose sleepers have come or gone since.
    changed: Vec<u32>,
    /// Whether those are all the changes.
    is_followed: bool,
}

impl Clone for SleeperIndex {
    fn clone(&self) -> Self {
        Self::default()
    }

    /// The tree is kept, as a rollback leaves most sleepers where they are.
    fn clone_from(&mut self, _: &Self) {
        self.changed.clear();
        self.is_followed = false;
    }
}

impl SleeperIndex {
    pub(crate) fn reserve(&mut self, count: usize) {
        self.tree.reserve(count);
        self.changed.reserve(count + 1);
    }

    /// Notes a change at one of `count` places.
    #[inline]
    pub(crate) fn note(&mut self, place: u32, count: usize) {
        self.is_followed &= self.changed.len() <= count;
        if self.is_followed {
            self.changed.push(place);
        }
    }

    pub(crate) fn update(&mut self, count: usize, bounds_of: impl Fn(u32) -> Option<Aabb>) {
        let (count, limit) = (count as u32, self.tree.item_limit());
        let mut set = |place: u32| self.tree.set(place, (place < count).then(|| bounds_of(place)).flatten());
        if self.is_followed {
            self.changed.iter().for_each(|&place| set(place));
        } else {
            (0..count.max(limit)).for_each(set);
        }
        self.changed.clear();
        self.is_followed = true;
    }

    /// As of the last [`update`](Self::update).
    #[inline(always)]
    pub(crate) fn tree(&self) -> &Tree {
        &self.tree
    }

    pub(crate) fn is_current(&self) -> bool {
        self.is_followed && self.changed.is_empty()
    }
}
