//! The heap and the generator behind the stand-ins.
//!
//! Their state is in guest memory, so snapshots, reports and comparisons cover it. The heap's is a
//! count of bytes used, then a free list for each power of two. Each block's header has its power.

use flinders_console::{CLibrary, Rand};

use super::Machine;
use crate::Error;
use crate::kernel::RAND_STATE;

const HEADER: u32 = 16;
pub(super) const STATE_SIZE: u32 = 4 + 4 * 32;

impl Machine {
    /// Zeroed memory, aligned to 16 bytes and outside the console's RAM, from the heap that the
    /// stand-in `malloc` uses. Restoring a snapshot frees what was allocated since.
    pub fn allocate(&mut self, size: u32) -> Result<u32, Error> {
        let heap = self.core.memory.map.heap();
        let full = || Error::Invalid(format!("the heap of {} bytes has no room for {size} more", heap.len()));
        let address = self.malloc(size)?.ok_or_else(full)?;
        self.core.memory.slice_mut(address, size as usize)?.fill(0);
        Ok(address)
    }

    fn free_list(&self, power: u32) -> u32 {
        self.core.memory.map.heap_state() + 4 + 4 * (power % 32)
    }

    pub(crate) fn malloc(&mut self, size: u32) -> Result<Option<u32>, Error> {
        let Some(capacity) = size.max(16).checked_next_power_of_two() else { return Ok(None) };
        let list = self.free_list(capacity.ilog2());
        match self.read::<u32>(list)? {
            0 => {}
            reused => {
                let next: u32 = self.read(reused.wrapping_sub(4))?;
                return self.write(list, &next).map(|()| Some(reused));
            }
        }
        self.memalign(HEADER, capacity)
    }

    /// A block that has never been used. Once freed, it is like any other.
    pub(crate) fn memalign(&mut self, align: u32, size: u32) -> Result<Option<u32>, Error> {
        let map = self.core.memory.map;
        let [align, capacity] = [align, size].map(|bytes| u64::from(bytes.max(HEADER)).next_power_of_two());
        let end = u64::from(map.heap().start) + u64::from(self.read::<u32>(map.heap_state())?);
        let block = (end + u64::from(HEADER)).next_multiple_of(align);
        if self.move_break((block + capacity - end) as i64)?.is_none() {
            return Ok(None);
        }
        self.write(block as u32 - HEADER, &capacity.ilog2()).map(|()| Some(block as u32))
    }

    /// Moves the end of the heap, and gives where it was.
    pub(crate) fn move_break(&mut self, change: i64) -> Result<Option<u32>, Error> {
        let map = self.core.memory.map;
        let used: u32 = self.read(map.heap_state())?;
        let fits = |bytes: &u32| *bytes as usize <= map.heap().len();
        let Some(total) = u32::try_from(i64::from(used) + change).ok().filter(|total| fits(total) && fits(&used))
        else {
            return Ok(None);
        };
        self.write(map.heap_state(), &total).map(|()| Some(map.heap().start + used))
    }

    /// How many bytes a block can hold, if it is from this heap or the kernel's.
    pub(crate) fn capacity(&self, address: u32) -> Result<Option<u32>, Error> {
        let ours = self.core.memory.map.heap().contains(&address);
        if !ours && address != 0 && self.has_kernel_heap() {
            return self.kernel_capacity(address).map(Some);
        }
        ours.then(|| self.read::<u32>(address - HEADER).map(|power| 1 << (power % 32))).transpose()
    }

    /// A block from the game's own heap, as a dump may hold, is left alone.
    pub(crate) fn free(&mut self, address: u32) -> Result<(), Error> {
        if !self.core.memory.map.heap().contains(&address) && self.has_kernel_heap() {
            return self.kernel_free(address);
        }
        let Some(capacity) = self.capacity(address)? else { return Ok(()) };
        let list = self.free_list(capacity.ilog2());
        self.write(address - 4, &self.read::<u32>(list)?)?;
        self.write(list, &address)
    }

    /// Chooses the generator of the stand-in `rand`, and its state, which is the symbol `oracle.rand`.
    ///
    /// A PlayStation starts with its own library's and a PS2 with later newlib's, both at 1.
    pub fn set_rand(&mut self, rand: Rand) {
        self.rand_library = rand.library();
        let size = self.rand_size();
        if let Ok(state) = self.core.memory.slice_mut(self.rand_state, size) {
            state.copy_from_slice(&rand.state().to_le_bytes()[..size]);
        }
    }

    /// The PlayStation's kernel has one word for the state.
    fn rand_size(&self) -> usize {
        if self.rand_state == RAND_STATE && self.rand_library == CLibrary::PlayStation { 4 } else { 8 }
    }

    /// Draws from the stand-in `rand`, as a port does where the original calls it.
    pub fn rand(&mut self) -> i32 {
        let bytes = self.read_bytes(self.rand_state, self.rand_size()).unwrap_or(&[1]);
        let mut rand =
            Rand::new(self.rand_library, bytes.iter().rev().fold(0, |state, &byte| state << 8 | u64::from(byte)));
        let drawn = rand.draw();
        self.set_rand(rand);
        drawn
    }
}
