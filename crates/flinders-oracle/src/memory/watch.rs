//! Noticing writes to chosen bytes.

use std::ops::Range;

use super::{LINE, Memory, WATCHED};

/// A write to watched bytes, whose writer the machine has yet to name.
pub(crate) struct Hit {
    pub(crate) watch: usize,
    /// The offsets that the write and the watch share, and what they held.
    pub(crate) span: Range<usize>,
    pub(crate) before: Vec<u8>,
    pub(crate) dma_channel: Option<u8>,
}

#[derive(Default)]
pub(crate) struct Watches {
    spans: Vec<Range<usize>>,
    dma_channel: Option<u8>,
    pub(crate) hits: Vec<Hit>,
}

impl Memory {
    /// Watches are numbered in the order in which they are added.
    pub(crate) fn watch(&mut self, span: Range<usize>) {
        self.lines[span.start / LINE..span.end.div_ceil(LINE)].iter_mut().for_each(|line| *line |= WATCHED);
        self.watches.spans.push(span);
    }

    pub(crate) fn is_watched(&self, address: u32) -> bool {
        !self.watches.spans.is_empty()
            && self.map.locate(address).is_some_and(|offset| self.lines[offset as usize / LINE] & WATCHED != 0)
    }

    pub(crate) const fn set_dma_channel(&mut self, channel: Option<u8>) {
        self.watches.dma_channel = channel;
    }

    pub(crate) fn bytes_at(&self, span: Range<usize>) -> &[u8] {
        &self.bytes[span]
    }

    pub(super) fn note_hits(&mut self, written: &Range<usize>) {
        let Watches { spans, dma_channel, hits } = &mut self.watches;
        for (watch, watched) in spans.iter().enumerate() {
            let span = watched.start.max(written.start)..watched.end.min(written.end);
            // Bytes that are written again before anybody has looked count once.
            if !span.is_empty() && !hits.iter().rev().take(16).any(|hit| (hit.watch, &hit.span) == (watch, &span)) {
                hits.push(Hit { watch, before: self.bytes[span.clone()].into(), span, dma_channel: *dma_channel });
            }
        }
    }
}
