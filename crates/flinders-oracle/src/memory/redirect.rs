//! Addresses that stand for others, so that a port and the original code around it share their variables.

use std::ops::Range;

/// Runs of addresses, in order, and where each leads.
#[derive(Clone, Debug, Default)]
pub(crate) struct Redirects(Vec<(Range<u32>, u32)>);

impl Redirects {
    pub(crate) fn new(runs: impl IntoIterator<Item = (Range<u32>, u32)>) -> Self {
        let mut runs: Vec<_> = runs.into_iter().collect();
        runs.sort_by_key(|(from, _)| (from.start, from.end));
        Self(runs)
    }

    /// An address that lies in no run stays as it is.
    #[inline]
    pub(crate) fn address(&self, address: u32) -> u32 {
        let before = &self.0[..self.0.partition_point(|(from, _)| from.start <= address)];
        before
            .last()
            .filter(|(from, _)| from.contains(&address))
            .map_or(address, |(from, to)| to.wrapping_add(address - from.start))
    }
}
