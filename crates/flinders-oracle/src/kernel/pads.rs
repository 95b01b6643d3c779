//! Reading the pads at each vertical blank.

use serde::{Deserialize, Serialize};

use super::Call;
use super::exceptions::PAD_LINK;
use super::layout::PAD_BUFFERS;
use crate::Error;
use crate::console::Irq;

const PRIORITY: u32 = 2;
const DIGITAL: u8 = 0x41;
const BUFFER_SIZE: u32 = 0x22;

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Pads {
    pub(super) enabled: bool,
    buffers: [u32; 2],
    /// Where both pads' buttons go as one word, or 0.
    buttons: u32,
    /// The handler acknowledges the blank, so that none after it sees it.
    clears: bool,
}

impl Call<'_> {
    pub(super) fn init_pads(&mut self, [first, first_size, second, second_size]: [u32; 4]) -> Result<u32, Error> {
        for (buffer, size) in [(first, first_size), (second, second_size)] {
            self.machine.core.memory.slice_mut(buffer, if buffer == 0 { 0 } else { size as usize })?.fill(0);
        }
        let pads = &mut self.kernel().pads;
        (pads.enabled, pads.buffers, pads.buttons) = (true, [first, second], 0);
        Ok(1)
    }

    /// The memory cards share this handler.
    pub(super) fn start_pads(&mut self) -> u32 {
        self.enqueue(PRIORITY, PAD_LINK);
        self.acknowledge(Irq::Blank as u32);
        self.machine.core.synchronise();
        self.machine.core.memory.console_mut().interrupts.mask |= Irq::Blank as u32;
        self.kernel().pads.clears = true;
        self.change_clear_counter(3, false);
        self.allow_interrupts();
        1
    }

    pub(super) fn stop_pads(&mut self) -> u32 {
        self.change_clear_counter(3, true);
        self.dequeue(PRIORITY, PAD_LINK);
        1
    }

    /// `PAD_init`, which keeps the buffers to itself.
    pub(super) fn init_simple_pads(&mut self) -> Result<u32, Error> {
        let [kind, buttons, ..] = self.arguments;
        if kind & !1 != 0x2000_0000 {
            return Ok(0);
        }
        self.init_pads([PAD_BUFFERS[0], BUFFER_SIZE, PAD_BUFFERS[1], BUFFER_SIZE])?;
        self.kernel().pads.buttons = buttons;
        self.start_pads();
        Ok(2)
    }

    /// `PAD_dr`: each digital pad's two bytes, swapped.
    pub(super) fn read_simple_pads(&mut self) -> Result<u32, Error> {
        let [first, second] = PAD_BUFFERS.map(|buffer| match self.word(buffer).to_le_bytes() {
            [0, DIGITAL, high, low] => u32::from(u16::from_be_bytes([high, low])),
            _ => 0xffff,
        });
        let (word, place) = (first | second << 16, self.kernel().pads.buttons);
        if place != 0 {
            self.machine.write(place, &word)?;
        }
        Ok(word)
    }

    pub(super) fn change_clear_pad(&mut self) -> Result<u32, Error> {
        let clears = self.arguments[0] != 0;
        Ok(std::mem::replace(&mut self.kernel().pads.clears, clears).into())
    }

    pub(super) fn test_pads(&mut self) -> Result<(), Error> {
        let (blank, pads) = (self.pending() & Irq::Blank as u32, self.kernel().pads.clone());
        if blank != 0 {
            for (port, buffer) in
                pads.buffers.into_iter().enumerate().filter(|&(_, buffer)| pads.enabled && buffer != 0)
            {
                // A status, the kind, and the data.
                let report = match &self.machine.core.memory.console_mut().serial.ports[port].poll()[..] {
                    [kind, _, data @ ..] => [&[0, *kind], data].concat(),
                    _ => vec![0xff],
                };
                self.machine.write_bytes(buffer, &report)?;
            }
            if pads.enabled && pads.buttons != 0 {
                self.read_simple_pads()?;
            }
            self.finish_card_work();
        }
        self.give(blank);
        Ok(())
    }

    pub(super) fn end_pads(&mut self) {
        if self.kernel().pads.clears {
            self.acknowledge(Irq::Blank as u32);
        }
        self.give(0);
    }
}
