//! Which flights have come to rest or ended, so that a reader need not look at every sleeper.

use alloc::vec::Vec;
use core::sync::atomic::{AtomicUsize, Ordering};

use super::Record;

/// A reader that is more than this many behind looks at every flight instead.
const LENGTH: usize = 2048;

static NEXT_EPOCH: AtomicUsize = AtomicUsize::new(1);

/// A cache. A copy of the state starts another epoch, of which no reader knows anything.
pub(crate) struct Journal {
    ring: Vec<Record>,
    end: Bookmark,
}

/// How far a reader has got. The default is in no epoch.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bookmark {
    epoch: usize,
    count: u64,
}

impl Bookmark {
    fn of_new_epoch() -> Self {
        Self { epoch: NEXT_EPOCH.fetch_add(1, Ordering::Relaxed), count: 0 }
    }
}

impl Default for Journal {
    fn default() -> Self {
        Self { ring: Vec::new(), end: Bookmark::of_new_epoch() }
    }
}

impl Clone for Journal {
    fn clone(&self) -> Self {
        Self::default()
    }

    fn clone_from(&mut self, _: &Self) {
        self.ring.clear();
        self.end = Bookmark::of_new_epoch();
    }
}

impl Journal {
    pub(crate) fn reserve(&mut self) {
        self.ring.reserve(LENGTH);
    }

    #[inline]
    pub(crate) fn note(&mut self, record: Record) {
        match self.ring.get_mut((self.end.count % LENGTH as u64) as usize) {
            Some(oldest) => *oldest = record,
            None => self.ring.push(record),
        }
        self.end.count += 1;
    }

    /// The records that were noted since a bookmark, as they then were, if all are known. It moves the bookmark on.
    pub(crate) fn read(&self, bookmark: &mut Bookmark) -> Option<impl Iterator<Item = &Record> + use<'_>> {
        let (from, end) = (core::mem::replace(bookmark, self.end), self.end);
        let is_known = from.epoch == end.epoch && end.count - from.count <= LENGTH as u64;
        is_known.then(|| (from.count..end.count).map(|count| &self.ring[(count % LENGTH as u64) as usize]))
    }
}
