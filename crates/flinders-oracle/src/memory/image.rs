//! A saved copy of memory that shares its unchanged pages with earlier copies.

use std::sync::{Arc, LazyLock};

pub(super) const PAGE: usize = 4096;
const PAGES_IN_CHUNK: usize = 128;

type Page = [u8; PAGE];
type Chunk = [Arc<Page>; PAGES_IN_CHUNK];

/// What every page is until it is first written.
static UNTOUCHED: LazyLock<Arc<Page>> = LazyLock::new(|| Arc::new([0; PAGE]));

#[derive(Clone)]
pub(crate) struct Image(Vec<Arc<Chunk>>);

impl Image {
    pub(super) fn zeroed(size: usize) -> Self {
        let chunk = Arc::new(std::array::from_fn(|_| Arc::clone(&UNTOUCHED)));
        Self(vec![chunk; size.div_ceil(PAGE * PAGES_IN_CHUNK)])
    }

    pub(super) fn is_untouched(&self, offset: usize) -> bool {
        let page = offset / PAGE;
        Arc::ptr_eq(&self.0[page / PAGES_IN_CHUNK][page % PAGES_IN_CHUNK], &UNTOUCHED)
    }

    /// From `offset` to the end of its page.
    pub(super) fn at(&self, offset: usize) -> &[u8] {
        let page = offset / PAGE;
        &self.0[page / PAGES_IN_CHUNK][page % PAGES_IN_CHUNK][offset % PAGE..]
    }

    pub(super) fn at_mut(&mut self, offset: usize) -> &mut [u8] {
        let page = offset / PAGE;
        let chunk = Arc::make_mut(&mut self.0[page / PAGES_IN_CHUNK]);
        &mut Arc::make_mut(&mut chunk[page % PAGES_IN_CHUNK])[offset % PAGE..]
    }

    /// The offsets of the pages that the two do not share.
    pub(super) fn pages_apart<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        let chunks = self.0.iter().zip(&other.0).enumerate().filter(|(_, (ours, theirs))| !Arc::ptr_eq(ours, theirs));
        chunks.flat_map(|(chunk, (ours, theirs))| {
            let pages = (0..PAGES_IN_CHUNK).filter(|&page| !Arc::ptr_eq(&ours[page], &theirs[page]));
            pages.map(move |page| (chunk * PAGES_IN_CHUNK + page) * PAGE)
        })
    }

    /// The offset and value of each byte that differs from `earlier`.
    pub(crate) fn changes_since<'a>(&'a self, earlier: &'a Self) -> impl Iterator<Item = (u32, u8)> + 'a {
        self.pages_apart(earlier).flat_map(|page| {
            let bytes = (page as u32..).zip(self.at(page).iter().zip(earlier.at(page)));
            bytes.filter(|(_, (now, then))| now != then).map(|(offset, (&now, _))| (offset, now))
        })
    }
}
