//! The heaps of `InitHeap` and of the kernel. Each block follows a word with its size, plus 1 if it is free.
//!
//! A heap is described by four words: its start, its size, its end, and whether it has been used.

use super::layout::HEAP;
use crate::{Cpu, Error, Machine};

const FREE: u32 = 1;
/// In a dump's heap, the header after the last block that has ever been used.
const UNUSED: u32 = 0xffff_fffe;

impl Machine {
    /// Whether `malloc` is the kernel's. Without `InitHeap`, a lone call draws on the work area.
    pub(crate) fn has_kernel_heap(&self) -> bool {
        self.cpu() == Cpu::R3000
            && self.serves_bios
            && (self.is_booted() || self.core.memory.peek_word(HEAP) != Some(0))
    }

    pub(crate) fn init_heap(&mut self, start: u32, size: u32) -> Result<(), Error> {
        if self.cpu() != Cpu::R3000 || !self.serves_bios {
            return Ok(());
        }
        self.write(HEAP, &[start, size, start.wrapping_add(size), 0])
    }

    pub(crate) fn kernel_malloc(&mut self, size: u32) -> Result<u32, Error> {
        self.first_fit(HEAP, size)
    }

    /// Joins free neighbours as it passes them. Gives 0 if nothing is large enough.
    pub(super) fn first_fit(&mut self, heap: u32, size: u32) -> Result<u32, Error> {
        let [start, room, _, used]: [u32; 4] = self.read(heap)?;
        let (start, end) = (u64::from(start).next_multiple_of(4), (u64::from(start) + u64::from(room)) & !3);
        let (wanted, mut header, mut free_from) = (u64::from(size).next_multiple_of(4), start, None);
        while header + 4 <= end {
            self.charge(8)?;
            let word = if used == 0 { UNUSED } else { self.read(header as u32)? };
            let next = if word == UNUSED { end } else { end.min(header + 4 + u64::from(word & !3)) };
            free_from = (word == UNUSED || word & FREE != 0).then(|| free_from.unwrap_or(header));
            if let Some(first) = free_from
                && let Some(spare) = (next - first - 4).checked_sub(wanted)
            {
                if spare > 0 {
                    self.write((first + 4 + wanted) as u32, &((spare - 4) as u32 | FREE))?;
                }
                self.write(first as u32, &(wanted as u32))?;
                return self.write(heap + 12, &1_u32).map(|()| first as u32 + 4);
            }
            header = next;
        }
        Ok(0)
    }

    /// How many bytes a block holds.
    pub(crate) fn kernel_capacity(&self, block: u32) -> Result<u32, Error> {
        self.read::<u32>(block.wrapping_sub(4)).map(|header| header & !3)
    }

    pub(crate) fn kernel_free(&mut self, block: u32) -> Result<(), Error> {
        if block == 0 { Ok(()) } else { self.write(block.wrapping_sub(4), &(self.kernel_capacity(block)? | FREE)) }
    }
}
