//! The DMA controller. A transfer moves its words when it starts, and is busy for as long as they would take.

use serde::{Deserialize, Serialize};

use super::interrupts::{Interrupts, Irq};
use super::{Console, NEVER};
use crate::memory::Memory;

const MDEC_IN: usize = 0;
const MDEC_OUT: usize = 1;
const GPU: usize = 2;
const CDROM: usize = 3;
const SPU: usize = 4;
const ORDERING_TABLE: usize = 6;
/// By channel. The MDEC's output waits for its decoder, which makes about 9,000 macroblocks a second.
const CYCLES_PER_WORD: [u64; 7] = [1, 20, 1, 24, 4, 20, 1];

const FROM_RAM: u32 = 1;
const BACKWARDS: u32 = 2;
const BUSY: u32 = 1 << 24;
const FORCED: u32 = 1 << 28;
const BUS_ERROR: u32 = 1 << 15;
const MASTER_ENABLE: u32 = 1 << 23;
const FLAGS: u32 = 0x7f00_0000;
const ADDRESS: u32 = 0x00ff_ffff;
/// Four times round the RAM, beyond which addresses are not memory.
const MOST_WORDS: u32 = 1 << 21;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Channel {
    address: u32,
    blocks: u32,
    control: u32,
    /// Set once it has started.
    done_at: Option<u64>,
}

impl Channel {
    const fn mode(self) -> u32 {
        self.control >> 9 & 3
    }

    fn words(self) -> u32 {
        let [size, count] = [self.blocks, self.blocks >> 16].map(|half| u64::from((half as u16).wrapping_sub(1)) + 1);
        (if self.mode() == 0 { size } else { size * count }).min(MOST_WORDS.into()) as u32
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Dma {
    channels: [Channel; 7],
    priorities: u32,
    interrupt: u32,
}

impl Default for Dma {
    /// With every channel enabled, as the BIOS's opening screens leave most of them.
    fn default() -> Self {
        let mut channels = [Channel::default(); 7];
        channels[ORDERING_TABLE].control = BACKWARDS;
        Self { channels, priorities: 0x0fed_cba9, interrupt: 0 }
    }
}

impl Dma {
    const fn requests(&self) -> bool {
        self.interrupt & BUS_ERROR != 0 || self.interrupt & MASTER_ENABLE != 0 && self.interrupt & FLAGS != 0
    }

    fn set_interrupt(&mut self, value: u32, interrupts: &mut Interrupts) {
        let before = self.requests();
        self.interrupt = value;
        if self.requests() && !before {
            interrupts.raise(Irq::Dma);
        }
    }

    pub(super) fn read(&self, offset: u32) -> u32 {
        match (self.channels.get(offset as usize >> 4), offset & 12) {
            (Some(channel), 0) => channel.address,
            (Some(channel), 4) => channel.blocks,
            (Some(channel), _) => channel.control,
            (None, 0) => self.priorities,
            (None, 4) => self.interrupt | u32::from(self.requests()) << 31,
            (None, 8) => 0x7ffa_c68b,
            (None, _) => 0x00ff_fff7,
        }
    }

    /// `lanes` has the bits of the bytes that are written.
    pub(super) fn write(&mut self, offset: u32, written: u32, lanes: u32, interrupts: &mut Interrupts) {
        let (number, value) = (offset as usize >> 4, self.read(offset) & !lanes | written & lanes);
        match (self.channels.get_mut(number), offset & 12) {
            (Some(channel), 0) => channel.address = value & ADDRESS,
            (Some(channel), 4) => channel.blocks = value,
            (Some(channel), _) => {
                channel.control =
                    if number == ORDERING_TABLE { value & 0x5100_0000 | BACKWARDS } else { value & 0x7177_0703 };
                channel.done_at = channel.done_at.filter(|_| value & BUSY != 0);
            }
            (None, 0) => self.priorities = value,
            (None, 4) => {
                self.set_interrupt(value & 0x00ff_807f | self.interrupt & FLAGS & !(written & lanes), interrupts)
            }
            (None, _) => {}
        }
    }

    pub(super) fn next_event(&self) -> u64 {
        self.channels.iter().filter_map(|channel| channel.done_at).min().unwrap_or(NEVER)
    }

    pub(super) fn catch_up(&mut self, now: u64, interrupts: &mut Interrupts) {
        for number in 0..self.channels.len() {
            let channel = &mut self.channels[number];
            if channel.done_at.take_if(|done_at| *done_at <= now).is_some() {
                channel.control &= !BUSY;
                let enabled = MASTER_ENABLE | 1 << (16 + number);
                if self.interrupt & enabled == enabled {
                    self.set_interrupt(self.interrupt | 1 << (24 + number), interrupts);
                }
            }
        }
    }
}

/// RAM as DMA addresses it.
const fn in_ram(address: u32) -> u32 {
    0x8000_0000 | address & ADDRESS & !3
}

impl Console {
    /// Starts each channel that has been asked to and can.
    pub(super) fn run_dma(&mut self, ram: &mut Memory) {
        for (number, pace) in CYCLES_PER_WORD.into_iter().enumerate() {
            let mut channel = self.dma.channels[number];
            let asked = channel.control & BUSY != 0 && self.dma.priorities >> (4 * number) & 8 != 0;
            let mut ready = || match number {
                MDEC_OUT => self.mdec.can_give(channel.words() as usize),
                ORDERING_TABLE => channel.control & FORCED != 0,
                _ => true,
            };
            if !asked || channel.done_at.is_some() || !ready() {
                continue;
            }
            ram.set_dma_channel(Some(number as u8));
            let words = if channel.mode() == 2 {
                self.follow_list(&mut channel, ram)
            } else {
                self.move_words(number, &mut channel, ram)
            };
            ram.set_dma_channel(None);
            channel.control &= !FORCED;
            // A burst holds the bus, so the processor never sees it under way.
            let cycles = if channel.mode() == 0 { 0 } else { words * pace };
            channel.done_at = Some(self.now + cycles);
            self.dma.channels[number] = channel;
        }
        self.dma.catch_up(self.now, &mut self.interrupts);
    }

    fn move_words(&mut self, number: usize, channel: &mut Channel, ram: &mut Memory) -> u64 {
        let (count, mut address) = (channel.words(), channel.address & !3);
        let step = if channel.control & BACKWARDS == 0 { 4 } else { 4_u32.wrapping_neg() };
        if number == SPU {
            self.spu.catch_up(self.now, &mut self.interrupts);
        }
        for left in (0..count).rev() {
            let next = address.wrapping_add(step) & ADDRESS;
            let moved = if channel.control & FROM_RAM != 0 {
                ram.read_word(in_ram(address)).map(|word| match number {
                    MDEC_IN => self.mdec.write(word),
                    GPU => self.gpu.write(word, &mut self.interrupts),
                    SPU => {
                        [word, word >> 16].into_iter().for_each(|half| self.spu.push(half as u16, &mut self.interrupts))
                    }
                    _ => {}
                })
            } else {
                let word = match number {
                    MDEC_OUT => self.mdec.read_in_rows(),
                    GPU => self.gpu.read(),
                    CDROM => u32::from_le_bytes([(); 4].map(|()| self.drive.read_data())),
                    SPU => self.spu.pull(&mut self.interrupts) | self.spu.pull(&mut self.interrupts) << 16,
                    ORDERING_TABLE if left > 0 => next,
                    ORDERING_TABLE => ADDRESS,
                    _ => u32::MAX,
                };
                ram.write_word(in_ram(address), word)
            };
            if moved.is_none() {
                self.dma.set_interrupt(self.dma.interrupt | BUS_ERROR, &mut self.interrupts);
                break;
            }
            address = next;
        }
        if channel.mode() == 1 {
            (channel.address, channel.blocks) = (address, channel.blocks & 0xffff);
        }
        count.into()
    }

    /// Sends a linked list to the GPU, and gives its length in words.
    ///
    /// A ring, which would keep a console busy until the game broke into it, ends once it has been found.
    fn follow_list(&mut self, channel: &mut Channel, ram: &Memory) -> u64 {
        // Brent's way of finding a ring: a mark that moves up after each power of two.
        let (mut words, mut nodes, mut mark) = (0, 0_u32, None);
        let mut buffer = [0; 255];
        while channel.address != ADDRESS
            && mark != Some(channel.address)
            && let Some(header) = ram.read_word(in_ram(channel.address))
        {
            nodes += 1;
            mark = if nodes.is_power_of_two() { Some(channel.address) } else { mark };
            let packet = &mut buffer[..header as usize >> 24];
            if !packet.is_empty() {
                for (word, index) in packet.iter_mut().zip(1..) {
                    *word = ram.read_word(in_ram(channel.address + 4 * index)).unwrap_or(0);
                }
                self.gpu.write_all(packet, &mut self.interrupts);
            }
            words += u64::from(header >> 24) + 1;
            channel.address = header & ADDRESS;
        }
        words
    }
}
