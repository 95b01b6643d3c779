//! The sound processor, as far as a game can tell: its memory, where its voices are, their
//! envelopes and its interrupt. No sound is made.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use super::NEVER;
use super::interrupts::{Interrupts, Irq};

const RAM: usize = 512 << 10;
const CYCLES_PER_SAMPLE: u64 = 768;
/// While the interrupt is armed, it is looked for this many samples apart.
const SAMPLES_PER_LOOK: u64 = 16;
/// A block of 16 bytes holds 28 samples, and a pitch of 0x1000 plays one at a time.
const BLOCK_LENGTH: u32 = 28 << 12;
const LOUDEST: i32 = 0x7fff;

// Registers, by the number of their halfword. Each voice has eight.
const PITCH: usize = 2;
const START: usize = 3;
const ENVELOPE: usize = 4;
const LEVEL: usize = 6;
const REPEAT: usize = 7;
const MAIN_VOLUME: usize = 0xc0;
const KEY_ON: usize = 0xc4;
const KEY_OFF: usize = 0xc6;
const ENDED: usize = 0xce;
const IRQ_ADDRESS: usize = 0xd2;
const TRANSFER_ADDRESS: usize = 0xd3;
const FIFO: usize = 0xd4;
const CONTROL: usize = 0xd5;
const STATUS: usize = 0xd7;
const CURRENT_VOLUME: usize = 0xdc;
const IRQ_ENABLED: u16 = 1 << 6;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Phase {
    Attack,
    Decay,
    Sustain,
    Release,
    #[default]
    Silent,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
struct Voice {
    phase: Phase,
    /// Of the block that it plays, in units of 8 bytes, and how far into that it is.
    address: u16,
    position: u32,
    counter: u32,
}

impl Voice {
    /// One sample's change to the envelope's level.
    fn shape(&mut self, settings: u32, level: i32) -> i32 {
        let bit = |number: u32| settings >> number & 1 != 0;
        let (rate, exponential, falls) = match self.phase {
            Phase::Attack => (settings >> 8 & 0x7f, bit(15), false),
            Phase::Decay => (settings >> 2 & 0x3c, true, true),
            Phase::Sustain => (settings >> 22 & 0x7f, bit(31), bit(30)),
            Phase::Release => (settings >> 14 & 0x7c, bit(21), true),
            Phase::Silent => return level,
        };
        let (shift, size) = (rate >> 2, 7 - (rate & 3) as i32);
        let mut step = (if falls { !size } else { size }) << 11_u32.saturating_sub(shift);
        let mut increment = 0x8000 >> shift.saturating_sub(11);
        if exponential && falls {
            step = (step * level) >> 15;
        } else if exponential && level > 0x6000 {
            let slower = shift.clamp(9, 11) - 9;
            (step, increment) = (step >> (2 - slower), increment >> slower);
        }
        self.counter += if rate == 0x7f { 0 } else { increment.max(1) };
        if self.counter < 0x8000 {
            return level;
        }
        let level = (level + step).clamp(0, LOUDEST);
        self.counter = 0;
        self.phase = match self.phase {
            Phase::Attack if level == LOUDEST => Phase::Decay,
            Phase::Decay if level <= ((settings & 15) as i32 + 1) * 0x800 => Phase::Sustain,
            Phase::Release if level == 0 => Phase::Silent,
            phase => phase,
        };
        level
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Spu {
    registers: Vec<u16>,
    ram: Arc<ByteBuf>,
    voices: [Voice; 24],
    /// How many samples have been played.
    samples: u64,
    transfer_address: u32,
    requests: bool,
}

impl Default for Spu {
    fn default() -> Self {
        Self {
            registers: vec![0; 512],
            ram: Arc::new(ByteBuf::from(vec![0; RAM])),
            voices: Default::default(),
            samples: 0,
            transfer_address: 0,
            requests: false,
        }
    }
}

impl Spu {
    pub(super) fn is_whole(&self) -> bool {
        self.registers.len() == 512 && self.ram.len() == RAM
    }

    fn is_armed(&self) -> bool {
        self.registers[CONTROL] & IRQ_ENABLED != 0 && !self.requests
    }

    /// Interrupts if the address that was asked for is among `count` units of 8 bytes.
    fn touch(&mut self, first: u16, count: u64, interrupts: &mut Interrupts) {
        if self.is_armed() && u64::from(self.registers[IRQ_ADDRESS].wrapping_sub(first)) < count {
            self.requests = true;
            interrupts.raise(Irq::Spu);
        }
    }

    pub(super) fn next_event(&self) -> u64 {
        if self.is_armed() { (self.samples + 1).next_multiple_of(SAMPLES_PER_LOOK) * CYCLES_PER_SAMPLE } else { NEVER }
    }

    pub(super) fn catch_up(&mut self, now: u64, interrupts: &mut Interrupts) {
        let count = (now / CYCLES_PER_SAMPLE).saturating_sub(self.samples);
        if count == 0 {
            return;
        }
        (0..self.voices.len()).for_each(|number| self.play(number, count, interrupts));
        // Four buffers of 512 samples at the start of memory are written all the time.
        let watched = self.registers[IRQ_ADDRESS];
        if watched < 0x200 && (u64::from(watched) * 4).wrapping_sub(self.samples) % 512 < count {
            self.touch(watched, 1, interrupts);
        }
        self.samples += count;
    }

    fn play(&mut self, number: usize, samples: u64, interrupts: &mut Interrupts) {
        let (mut voice, first) = (self.voices[number], 8 * number);
        let settings =
            u32::from(self.registers[first + ENVELOPE]) | u32::from(self.registers[first + ENVELOPE + 1]) << 16;
        let pitch = u32::from(self.registers[first + PITCH].min(0x4000));
        let (mut level, mut left) = (i32::from(self.registers[first + LEVEL] as i16), samples);
        // A silent voice still moves through memory, which games use as a clock.
        while left > 0 {
            let to_end =
                if pitch == 0 { NEVER } else { BLOCK_LENGTH.saturating_sub(voice.position).div_ceil(pitch).into() };
            let run = left.min(to_end);
            for _ in 0..if voice.phase == Phase::Silent { 0 } else { run } {
                level = voice.shape(settings, level);
            }
            (left, voice.position) = (left - run, voice.position + run as u32 * pitch);
            if voice.position >= BLOCK_LENGTH {
                voice.position -= BLOCK_LENGTH;
                let flags = self.flags(voice.address);
                voice.address =
                    if flags & 1 == 0 { voice.address.wrapping_add(2) } else { self.registers[first + REPEAT] };
                self.registers[ENDED + number / 16] |= u16::from(flags & 1) << (number % 16);
                if flags & 3 == 1 {
                    (voice.phase, level) = (Phase::Silent, 0);
                }
                self.enter_block(number, voice.address, interrupts);
            }
        }
        (self.voices[number], self.registers[first + LEVEL]) = (voice, level as u16);
    }

    /// A block's marks: 1 ends the sample, 2 repeats it, and 4 is where it repeats from.
    fn flags(&self, address: u16) -> u8 {
        self.ram[8 * usize::from(address) + 1]
    }

    fn enter_block(&mut self, number: usize, address: u16, interrupts: &mut Interrupts) {
        if self.flags(address) & 4 != 0 {
            self.registers[8 * number + REPEAT] = address;
        }
        self.touch(address, 2, interrupts);
    }

    pub(super) fn read(&self, offset: u32) -> u32 {
        let control = self.registers[CONTROL];
        u32::from(match offset as usize / 2 {
            STATUS => {
                let dma = [0, 0, 0x180, 0x280][usize::from(control >> 4 & 3)];
                control & 0x3f | u16::from(self.requests) << 6 | dma | u16::from(self.samples % 512 >= 256) << 11
            }
            // Sweeps are not followed.
            index @ (CURRENT_VOLUME | 0xdd) => self.registers[MAIN_VOLUME + index % 2] << 1,
            index @ 0x100..0x130 => self.registers[(index - 0x100) / 2 * 8 + index % 2] << 1,
            index => self.registers[index],
        })
    }

    pub(super) fn write(&mut self, offset: u32, value: u16, interrupts: &mut Interrupts) {
        let index = offset as usize / 2;
        let voices =
            (0..16).filter(|bit| value >> bit & 1 != 0).map(|bit| bit + 16 * (index % 2)).filter(|&voice| voice < 24);
        match index {
            KEY_ON | 0xc5 => voices.for_each(|number| {
                let address = self.registers[8 * number + START];
                self.voices[number] = Voice { phase: Phase::Attack, address, position: 0, counter: 0 };
                self.registers[8 * number + LEVEL] = 0;
                self.registers[ENDED + number / 16] &= !(1 << (number % 16));
                self.enter_block(number, address, interrupts);
            }),
            KEY_OFF | 0xc7 => voices.for_each(|number| self.voices[number].phase = Phase::Release),
            ENDED | 0xcf => return,
            TRANSFER_ADDRESS => self.transfer_address = 8 * u32::from(value),
            FIFO => self.push(value, interrupts),
            CONTROL => self.requests &= value & IRQ_ENABLED != 0,
            _ => {}
        }
        self.registers[index] = value;
    }

    fn next_transfer(&mut self, interrupts: &mut Interrupts) -> usize {
        let at = (self.transfer_address as usize % RAM) & !1;
        self.touch((at / 8) as u16, 1, interrupts);
        self.transfer_address = at as u32 + 2;
        at
    }

    pub(super) fn push(&mut self, half: u16, interrupts: &mut Interrupts) {
        let at = self.next_transfer(interrupts);
        Arc::make_mut(&mut self.ram)[at..at + 2].copy_from_slice(&half.to_le_bytes());
    }

    pub(super) fn pull(&mut self, interrupts: &mut Interrupts) -> u32 {
        let at = self.next_transfer(interrupts);
        u16::from_le_bytes([self.ram[at], self.ram[at + 1]]).into()
    }
}
