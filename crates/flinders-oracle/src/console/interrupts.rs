//! The interrupt controller.

use serde::{Deserialize, Serialize};

/// A source of interrupts, as its bit in `I_STAT` and `I_MASK`.
#[derive(Clone, Copy)]
pub(crate) enum Irq {
    Blank = 1,
    Gpu = 1 << 1,
    Cdrom = 1 << 2,
    Dma = 1 << 3,
    Timer0 = 1 << 4,
    Timer1 = 1 << 5,
    Timer2 = 1 << 6,
    Serial = 1 << 7,
    Spu = 1 << 9,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Interrupts {
    pub(crate) status: u32,
    pub(crate) mask: u32,
}

impl Interrupts {
    pub(super) const fn raise(&mut self, irq: Irq) {
        self.status |= irq as u32;
    }

    /// The sources that ask for the processor and are let through.
    pub(crate) const fn pending(&self) -> u32 {
        self.status & self.mask
    }
}
