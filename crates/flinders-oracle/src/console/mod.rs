//! The PlayStation's devices, a file to each, and the bus and the clock that join them.
//!
//! Nothing ticks. Each device says when it next does something, and is brought up to date then or
//! when it is touched, with the same result however often that is.

mod card;
mod cdrom;
mod dma;
mod gpu;
mod interrupts;
mod mdec;
mod pad;
mod rom;
mod serial;
mod spu;
mod timers;
mod video;

use serde::{Deserialize, Serialize};

pub use card::Card;
pub(crate) use card::{BLOCK, FRAME};
pub use gpu::Screen;
pub(crate) use interrupts::Irq;
pub use pad::{Buttons, Pad};
pub use rom::Region;
pub(crate) use rom::{ROM, ROM_SIZE, Rom};

use crate::kernel::Kernel;
use crate::memory::Memory;
use crate::{Access, Cause};

/// The processor's cycles in a second.
pub(crate) const CLOCK: u64 = 33_868_800;
/// The time of what will not happen.
const NEVER: u64 = u64::MAX;
/// The delays and sizes of the buses, as the BIOS leaves them. They read back and change nothing.
const BUS_SETTINGS: [u32; 9] =
    [0x1f00_0000, 0x1f80_2000, 0x0013_243f, 0x3022, 0x0013_243f, 0x2009_31e1, 0x0002_0843, 0x0007_0777, 0x0003_1125];

/// All of a console but its processor and its RAM.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Console {
    /// The cycle that the devices have been brought up to.
    pub(crate) now: u64,
    pub(crate) next_event: u64,
    pub(crate) interrupts: interrupts::Interrupts,
    pub(crate) video: video::Video,
    timers: [timers::Timer; 3],
    dma: dma::Dma,
    pub(crate) gpu: gpu::Gpu,
    pub(crate) drive: cdrom::Drive,
    pub(crate) serial: serial::Serial,
    spu: spu::Spu,
    mdec: mdec::Mdec,
    pub(crate) rom: Rom,
    pub(crate) kernel: Kernel,
    bus_settings: [u32; 9],
    ram_size: u32,
    cache_control: u32,
    /// The link cable's mode, control and rate. Nothing is plugged in.
    link: [u16; 4],
}

impl Console {
    pub(crate) fn new(rom: Rom) -> Self {
        let pal = rom.region == Region::Europe;
        let mut console = Self {
            now: 0,
            next_event: 0,
            interrupts: Default::default(),
            video: video::Video::new(pal),
            timers: [0, 1, 2].map(timers::Timer::new),
            dma: Default::default(),
            gpu: gpu::Gpu::new(pal),
            drive: cdrom::Drive::new(rom.region),
            serial: Default::default(),
            spu: Default::default(),
            mdec: Default::default(),
            rom,
            kernel: Kernel::default(),
            bus_settings: BUS_SETTINGS,
            ram_size: 0xb88,
            cache_control: 0x1_e988,
            link: [0; 4],
        };
        console.schedule();
        console
    }

    /// Whether the parts whose size a saved state chooses have their right sizes.
    pub(crate) fn is_whole(&self) -> bool {
        self.gpu.is_whole() && self.spu.is_whole() && self.mdec.is_whole() && self.serial.is_whole()
    }

    fn schedule(&mut self) {
        let timers = self.timers.iter().map(|timer| timer.next_event(&self.video));
        let others = [
            self.video.next_event(self.now),
            self.dma.next_event(),
            self.drive.next_event(),
            self.serial.next_event(),
            self.spu.next_event(),
        ];
        self.next_event = timers.chain(others).min().unwrap_or(NEVER);
    }

    /// Lets all happen that is due by the cycle `to`.
    pub(crate) fn advance(&mut self, to: u64) {
        while self.next_event <= to {
            self.now = self.next_event.max(self.now);
            let (now, interrupts) = (self.now, &mut self.interrupts);
            self.timers.iter_mut().for_each(|timer| timer.catch_up(now, &self.video, interrupts));
            self.video.catch_up(now, &self.gpu.display, interrupts);
            self.timers.iter_mut().for_each(|timer| timer.follow_blank(now, &self.video));
            self.dma.catch_up(now, interrupts);
            self.drive.catch_up(now, interrupts);
            self.serial.catch_up(now, interrupts);
            if self.spu.next_event() <= now {
                self.spu.catch_up(now, interrupts);
            }
            self.schedule();
        }
        self.now = self.now.max(to);
    }

    /// Until when reading a register changes nothing and gives the same, if no event comes first.
    pub(crate) fn steady_until(&self, address: u32) -> Option<u64> {
        match address {
            0x1f80_1044..0x1f80_1100 | 0x1f80_1800 | 0x1f80_1803 | 0x1f80_1824 | ROM..0x1fc8_0000 => Some(NEVER),
            0x1f80_1110 if self.timers[1].counts_lines() => Some(self.video.next_line(self.now)),
            0x1f80_1814 if self.gpu.display.shows_both_fields() || self.video.in_vertical_blank(self.now) => {
                Some(NEVER)
            }
            0x1f80_1814 => Some(self.video.next_line(self.now)),
            _ => None,
        }
    }

    /// Reads `size` bytes at a physical address.
    pub(crate) fn read(&mut self, address: u32, size: usize) -> Result<u32, Cause> {
        let unknown = Cause::Hardware { address, access: Access::Read };
        let (now, interrupts) = (self.now, &mut self.interrupts);
        let word = match address & !3 {
            // An empty expansion port.
            0x1f00_0000..0x1f80_0000 => u32::MAX,
            0x1f80_1000..0x1f80_1024 => self.bus_settings[address as usize / 4 % 16],
            0x1f80_1040..0x1f80_1050 => self.serial.read(address & 12, now),
            0x1f80_1050 => 0,
            // Ready to send, with nothing received.
            0x1f80_1054 => 0x185,
            0x1f80_1058 | 0x1f80_105c => {
                let index = (address as usize / 2) & 2;
                u32::from(self.link[index]) | u32::from(self.link[index + 1]) << 16
            }
            0x1f80_1060 => self.ram_size,
            0x1f80_1070 => interrupts.status,
            0x1f80_1074 => interrupts.mask,
            0x1f80_1080..0x1f80_1100 => self.dma.read(address & 0x7c),
            0x1f80_1100..0x1f80_1130 => {
                let timer = &mut self.timers[address as usize >> 4 & 3];
                timer.catch_up(now, &self.video, interrupts);
                timer.read(address & 12)
            }
            0x1f80_1800 => return Ok((0..size).fold(0, |word, byte| word | self.drive.read(address & 3) << (8 * byte))),
            0x1f80_1810 => self.gpu.read(),
            0x1f80_1814 => self.gpu.status(&self.video, now),
            0x1f80_1820 => self.mdec.read(),
            0x1f80_1824 => self.mdec.status(),
            0x1f80_1c00..0x1f80_2000 => {
                self.spu.catch_up(now, interrupts);
                self.spu.read(address & 0x3fc) | self.spu.read(address & 0x3fc | 2) << 16
            }
            // Development boards and emulators answer here, and programs look for them.
            0x1f80_2000..0x1f80_2100 => u32::MAX,
            ROM..0x1fc8_0000 => self.rom.word(address).ok_or(unknown)?,
            0xfffe_0130 => self.cache_control,
            _ => return Err(unknown),
        };
        Ok(word >> (8 * (address & 3)))
    }

    /// Writes `size` bytes at a physical address. DMA that it starts moves its words at once.
    pub(crate) fn write(&mut self, address: u32, size: usize, value: u32, ram: &mut Memory) -> Result<(), Cause> {
        let (now, interrupts) = (self.now, &mut self.interrupts);
        let shift = 8 * (address & 3);
        let (word, lanes) = (value << shift, u32::MAX >> (32 - 8 * size) << shift);
        match address & !3 {
            0x1f00_0000..0x1f80_0000 | 0x1f80_1050 | 0x1f80_1054 | 0x1f80_2000..0x1f80_2100 | ROM..0x1fc8_0000 => {}
            0x1f80_1000..0x1f80_1024 => self.bus_settings[address as usize / 4 % 16] = word,
            0x1f80_1040..0x1f80_1050 => {
                halves(address, size, value).for_each(|(address, half)| self.serial.write(address & 14, half, now));
            }
            0x1f80_1058 | 0x1f80_105c => {
                halves(address, size, value).for_each(|(address, half)| self.link[address as usize / 2 % 4] = half);
            }
            0x1f80_1060 => self.ram_size = word,
            0x1f80_1070 => interrupts.status &= word | !lanes,
            0x1f80_1074 => interrupts.mask = (interrupts.mask & !lanes | word) & 0x7ff,
            0x1f80_1080..0x1f80_1100 => {
                self.dma.write(address & 0x7c, word, lanes, interrupts);
                self.run_dma(ram);
            }
            0x1f80_1100..0x1f80_1130 => {
                let timer = &mut self.timers[address as usize >> 4 & 3];
                timer.catch_up(now, &self.video, interrupts);
                timer.write(address & 15, value, &self.video);
            }
            0x1f80_1800 => self.drive.write(address & 3, value as u8, now, interrupts),
            0x1f80_1810 => self.gpu.write(word, interrupts),
            0x1f80_1814 => self.gpu.control(word),
            0x1f80_1820 | 0x1f80_1824 => {
                if address & 4 == 0 {
                    self.mdec.write(word)
                } else {
                    self.mdec.control(word)
                };
                self.run_dma(ram);
            }
            0x1f80_1c00..0x1f80_2000 => {
                self.spu.catch_up(now, interrupts);
                halves(address, size, value).for_each(|(at, half)| self.spu.write(at & 0x3fe, half, interrupts));
            }
            0xfffe_0130 => self.cache_control = word,
            _ => return Err(Cause::Hardware { address, access: Access::Write }),
        }
        self.schedule();
        Ok(())
    }
}

/// A write as a device with a 16-bit bus sees it, which ignores one to an odd address.
fn halves(address: u32, size: usize, value: u32) -> impl Iterator<Item = (u32, u16)> {
    let count = if address & 1 == 0 { size.div_ceil(2) } else { 0 };
    [(address, value as u16), (address + 2, (value >> 16) as u16)].into_iter().take(count)
}
