//! Registers that a loop is polling, kept so that reading one again need not ask its device.
//!
//! They hold only while blocks run: an event, or an access that could change a device, ends that.

#[derive(Clone, Copy, Default)]
pub(super) struct Reading {
    pub(super) address: u32,
    pub(super) size: usize,
    pub(super) value: u32,
    /// The cycle until which it stays so.
    pub(super) until: u64,
}

#[derive(Default)]
pub(super) struct Polled {
    readings: [Reading; 4],
    count: usize,
}

impl Polled {
    pub(super) const fn clear(&mut self) {
        self.count = 0;
    }

    /// What a read gives, if that is known up to the cycle `end`.
    #[inline]
    pub(super) fn get(&self, address: u32, size: usize, end: u64) -> Option<u32> {
        let mut readings = self.readings.iter().take(self.count);
        let found = readings.find(|reading| (reading.address, reading.size) == (address, size) && reading.until > end);
        found.map(|reading| reading.value)
    }

    pub(super) fn keep(&mut self, reading: Reading) {
        let older = self.readings.iter().take(self.count).position(|older| older.address == reading.address);
        let index = older.unwrap_or(self.count.min(self.readings.len() - 1));
        (self.readings[index], self.count) = (reading, self.count.max(index + 1));
    }
}
