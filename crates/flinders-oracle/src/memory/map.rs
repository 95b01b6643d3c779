//! Where each address lies in the one block of bytes behind a machine.

use std::ops::Range;

use crate::Cpu;

pub(crate) const MEGABYTE: u32 = 1 << 20;
pub(crate) const VU0_DATA: u32 = 0x1100_4000;
const VU_MEMORY: u32 = 0x1100_0000;
const VU_SIZE: u32 = 0x1_0000;

/// RAM, then the work area, then the scratchpad, then the vector units' memories.
#[derive(Clone, Copy)]
pub(crate) struct Map {
    pub(crate) cpu: Cpu,
    ram: Area,
    work: Area,
    scratchpad: Area,
}

#[derive(Clone, Copy)]
struct Area {
    address: u32,
    size: u32,
}

impl Area {
    fn index(self, address: u32) -> Option<u32> {
        address.checked_sub(self.address).filter(|&index| index < self.size)
    }
}

impl Map {
    pub(crate) const fn of(cpu: Cpu) -> Self {
        const fn area(address: u32, size: u32) -> Area {
            Area { address, size }
        }
        match cpu {
            // The work area keeps within 24 bits, as the GPU's linked lists need.
            Cpu::R3000 => Self {
                cpu,
                ram: area(0x8000_0000, 2 * MEGABYTE),
                work: area(0x80a0_0000, 6 * MEGABYTE),
                scratchpad: area(0x1f80_0000, 0x400),
            },
            Cpu::Ee => Self {
                cpu,
                ram: area(0, 32 * MEGABYTE),
                work: area(0x0400_0000, 64 * MEGABYTE),
                scratchpad: area(0x7000_0000, 0x4000),
            },
        }
    }

    pub(crate) const fn size(self) -> u32 {
        self.scratchpad_offset() + if matches!(self.cpu, Cpu::R3000) { self.scratchpad.size } else { MEGABYTE }
    }

    /// The offset of a megabyte that can be reached with no check but that of the bounds of all memory.
    pub(crate) fn shortcut(self, address: u32) -> Option<u32> {
        match (self.cpu, self.locate(address)?) {
            // The scratchpad comes last, so the registers that follow it are out of bounds.
            (Cpu::R3000, offset) => Some(offset),
            // Null pointers must be caught.
            (Cpu::Ee, _) if address == 0 => None,
            (Cpu::Ee, _) => self.span(address, MEGABYTE as usize).map(|span| span.start as u32),
        }
    }

    pub(crate) const fn ram_end(self) -> u32 {
        self.ram.address + self.ram.size
    }

    /// The stack is at the bottom of the work area, so that overflowing it is a bad address.
    pub(crate) const fn stack_top(self) -> u32 {
        self.work.address + MEGABYTE - 0x100
    }

    /// Where a call returns to. Nothing runs there.
    pub(crate) const fn return_address(self) -> u32 {
        self.work.address + MEGABYTE
    }

    /// Unless the kernel has a place for it.
    pub(crate) const fn rand_state(self) -> u32 {
        self.return_address() + 0x10
    }

    pub(crate) const fn strtok_state(self) -> u32 {
        self.return_address() + 0x18
    }

    /// Where the PS2's kernel was told that the program's own heap ends, or 0.
    pub(crate) const fn heap_end_state(self) -> u32 {
        self.return_address() + 0x1c
    }

    pub(crate) const fn heap_state(self) -> u32 {
        self.return_address() + 0x20
    }

    /// Addresses that stand for the functions of the PlayStation's kernel. Nothing runs there.
    pub(crate) const fn kernel_entries(self) -> Range<u32> {
        self.return_address() + 0x100..self.heap().start
    }

    pub(crate) const fn heap(self) -> Range<u32> {
        self.return_address() + 0x1000..self.inputs().start
    }

    /// Where a check puts the structures that it generates.
    pub(crate) const fn inputs(self) -> Range<u32> {
        let end = self.work.address + self.work.size;
        end - MEGABYTE..end
    }

    const fn scratchpad_offset(self) -> u32 {
        self.ram.size + self.work.size
    }

    const fn vu_offset(self) -> u32 {
        self.scratchpad_offset() + VU_SIZE
    }

    #[inline]
    pub(crate) fn locate(self, address: u32) -> Option<u32> {
        let in_work = |address| self.work.index(address).map(|index| self.ram.size + index);
        let in_scratchpad = |address| self.scratchpad.index(address).map(|index| self.scratchpad_offset() + index);
        let low = address & 0x0fff_ffff;
        match (self.cpu, address >> 28) {
            (Cpu::R3000, 0x0 | 0x8 | 0xa) if low < 8 * MEGABYTE => Some(low & (self.ram.size - 1)),
            (Cpu::R3000, 0x0 | 0x8 | 0xa) => in_work(low | 0x8000_0000),
            (Cpu::R3000, 0x1 | 0x9) => in_scratchpad(low | 0x1000_0000),
            (Cpu::Ee, 0x0 | 0x2 | 0x3 | 0x8 | 0xa) => self.ram.index(low).or_else(|| in_work(low)),
            (Cpu::Ee, 0x7) => in_scratchpad(address),
            (Cpu::Ee, 0x1 | 0x9 | 0xb) => {
                let index = Area { address: VU_MEMORY, size: VU_SIZE }.index(low | 0x1000_0000)?;
                // VU0's two memories are 4 KB each, and each appears four times.
                Some(self.vu_offset() + if index < 0x8000 { index & !0x3000 } else { index })
            }
            _ => None,
        }
    }

    /// The offsets of `length` bytes, if they lie together in one memory.
    pub(crate) fn span(self, address: u32, length: usize) -> Option<Range<usize>> {
        let Some(extra) = length.checked_sub(1) else { return Some(0..0) };
        let extra = u32::try_from(extra).ok()?;
        let (first, last) = (self.locate(address)?, self.locate(address.checked_add(extra)?)?);
        (last.checked_sub(first) == Some(extra)).then_some(first as usize..last as usize + 1)
    }

    /// The usual address of a byte: the cached one.
    pub(crate) fn address_of(self, offset: u32) -> u32 {
        if offset < self.ram.size {
            self.ram.address + offset
        } else if offset < self.scratchpad_offset() {
            self.work.address + (offset - self.ram.size)
        } else if offset < self.vu_offset() {
            self.scratchpad.address + (offset - self.scratchpad_offset())
        } else {
            VU_MEMORY + (offset - self.vu_offset())
        }
    }

    /// One address for all the mirrors of a byte or a hardware register.
    #[inline]
    pub(crate) fn canonical(self, address: u32) -> u32 {
        match self.locate(address) {
            Some(offset) => self.address_of(offset),
            None if matches!(address >> 28, 0x9 | 0xb) => address & 0x1fff_ffff,
            None => address,
        }
    }

    pub(crate) fn is_hardware(self, address: u32) -> bool {
        match self.cpu {
            Cpu::R3000 => {
                matches!(self.canonical(address), 0x1f00_0000..0x1f80_0000 | 0x1f80_1000..0x1f80_4000 | 0x1fc0_0000..0x1fc8_0000 | 0xfffe_0130..0xfffe_0134)
            }
            Cpu::Ee => matches!(self.canonical(address), 0x1000_0000..0x1001_0000 | 0x1200_0000..0x1200_2000),
        }
    }
}
