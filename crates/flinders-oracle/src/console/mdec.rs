//! The macroblock decoder, which turns run-length coded cosines into pixels for films.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

const PADDING: u16 = 0xfe00;
const SIGNED: u32 = 1 << 26;
const SETS_MASK: u32 = 1 << 25;

/// Where each coefficient goes in a block, in the order in which they come: along its diagonals.
const ZIGZAG: [usize; 64] = {
    let (mut places, mut index, mut x, mut y) = ([0; 64], 0, 0, 0);
    while index < 64 {
        places[index] = 8 * y + x;
        (x, y) = match ((x + y) % 2 == 0, x, y) {
            (true, 7, _) | (false, 0, 0..7) => (x, y + 1),
            (true, _, 0) | (false, _, 7) => (x + 1, y),
            (true, ..) => (x + 1, y - 1),
            (false, ..) => (x - 1, y + 1),
        };
        index += 1;
    }
    places
};

type Block = [i32; 64];

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Mdec {
    command: u32,
    /// How many words of the command are still to come.
    expected: u32,
    input: VecDeque<u16>,
    /// Whole macroblocks, row by row, and how many bytes of the first the processor has read out of order.
    output: VecDeque<u8>,
    taken: usize,
    /// For brightness, and then for colour.
    quantisers: Vec<u8>,
    cosines: Vec<i16>,
    dma_enabled: u32,
}

impl Default for Mdec {
    fn default() -> Self {
        Self {
            command: 0,
            expected: 0,
            input: VecDeque::new(),
            output: VecDeque::new(),
            taken: 0,
            quantisers: vec![0; 128],
            cosines: vec![0; 64],
            dma_enabled: 0,
        }
    }
}

impl Mdec {
    pub(super) fn is_whole(&self) -> bool {
        self.quantisers.len() == 128 && self.cosines.len() == 64
    }

    /// Bits for each pixel.
    const fn depth(&self) -> usize {
        [4, 8, 24, 16][(self.command >> 27 & 3) as usize]
    }

    pub(super) fn control(&mut self, word: u32) {
        if word >> 31 != 0 {
            (self.command, self.expected) = (0, 0);
            self.discard();
        }
        self.dma_enabled = word >> 29 & 3;
    }

    fn discard(&mut self) {
        self.input.clear();
        self.output.clear();
        self.taken = 0;
    }

    pub(super) fn status(&mut self) -> u32 {
        let has_output = self.fill(1);
        u32::from(!has_output) << 31
            | u32::from(self.expected > 0 || has_output) << 29
            | u32::from(self.dma_enabled & 2 != 0 && (self.expected > 0 || !has_output)) << 28
            | u32::from(self.dma_enabled & 1 != 0 && has_output) << 27
            | (self.command >> 25 & 15) << 23
            | 4 << 16
            | self.expected.wrapping_sub(1) & 0xffff
    }

    pub(super) fn write(&mut self, word: u32) {
        if self.expected == 0 {
            self.discard();
            self.command = word;
            self.expected = [0, word & 0xffff, 16 << (word & 1), 32, 0, 0, 0, 0][word as usize >> 29];
            return;
        }
        self.input.extend([word as u16, (word >> 16) as u16]);
        self.expected -= 1;
        match (self.expected, self.command >> 29) {
            (0, 2) => {
                let bytes = self.input.drain(..).flat_map(u16::to_le_bytes);
                self.quantisers.iter_mut().zip(bytes).for_each(|(entry, byte)| *entry = byte);
            }
            (0, 3) => self.cosines.iter_mut().zip(self.input.drain(..)).for_each(|(entry, half)| *entry = half as i16),
            _ => {}
        }
    }

    /// Decodes until there are so many bytes to give, and says whether there are.
    fn fill(&mut self, bytes: usize) -> bool {
        while self.output.len() < bytes && self.command >> 29 == 1 && self.decode_macroblock().is_some() {}
        self.output.len() >= bytes
    }

    /// Whether DMA can take so many words, or all that will ever come.
    pub(super) fn can_give(&mut self, words: usize) -> bool {
        self.fill(4 * words) || self.expected == 0 && !self.output.is_empty()
    }

    /// A word as DMA stores it, which puts a macroblock's four blocks side by side.
    pub(super) fn read_in_rows(&mut self) -> u32 {
        self.fill(4);
        u32::from_le_bytes([(); 4].map(|()| self.output.pop_front().unwrap_or(0)))
    }

    /// A word as the processor reads it: a block at a time.
    pub(super) fn read(&mut self) -> u32 {
        let row = self.depth();
        if row < 16 || !self.fill(32 * row) {
            return self.read_in_rows();
        }
        let (block, line) = (self.taken / (8 * row) % 4, self.taken / row % 8);
        let at = (block / 2 * 8 + line) * 2 * row + block % 2 * row + self.taken % row;
        let word = u32::from_le_bytes([0, 1, 2, 3].map(|byte| self.output.get(at + byte).copied().unwrap_or(0)));
        self.taken = (self.taken + 4) % (32 * row);
        if self.taken == 0 {
            self.output.drain(..32 * row);
        }
        word
    }

    /// `None` if it has not all come yet.
    fn decode_macroblock(&mut self) -> Option<()> {
        let (mut used, bias) = (0, if self.command & SIGNED == 0 { 0x80 } else { 0 });
        let byte = |level: i32| level.clamp(-128, 127) as u8 ^ bias;
        if self.depth() < 16 {
            let pixels = self.block(&mut used, 0)?.map(|level| byte(level << 23 >> 23));
            match self.depth() {
                4 => self.output.extend(pixels.chunks(2).map(|pair| pair[0] >> 4 | pair[1] & 0xf0)),
                _ => self.output.extend(pixels),
            }
        } else {
            let (red, blue) = (self.block(&mut used, 64)?, self.block(&mut used, 64)?);
            let mut next = || self.block(&mut used, 0);
            let brightness = [next()?, next()?, next()?, next()?];
            for (x, y) in (0..256).map(|index| (index % 16, index / 16)) {
                let level = brightness[y / 8 * 2 + x / 8][y % 8 * 8 + x % 8];
                let (red, blue) = (red[y / 2 * 8 + x / 2], blue[y / 2 * 8 + x / 2]);
                // 1.402, -0.3437, -0.7143 and 1.772, in 256ths.
                let rgb = [359 * red, -88 * blue - 183 * red, 454 * blue].map(|part| byte(level + ((part + 128) >> 8)));
                if self.depth() == 24 {
                    self.output.extend(rgb);
                } else {
                    let packed = rgb.iter().rev().fold(0, |packed, &part| packed << 5 | u16::from(part >> 3));
                    self.output.extend((packed | u16::from(self.command & SETS_MASK != 0) << 15).to_le_bytes());
                }
            }
        }
        self.input.drain(..used);
        Some(())
    }

    /// The block that starts `used` halfwords into the input, with the quantisers from `table` on.
    fn block(&self, used: &mut usize, table: usize) -> Option<Block> {
        let mut codes = self.input.range(*used..).copied().inspect(|_| *used += 1);
        let mut code = codes.find(|&code| code != PADDING)?;
        let (scale, mut index, mut block) = (i32::from(code >> 10), 0, [0; 64]);
        while index < 64 {
            let (level, quantiser) = (i32::from((code << 6) as i16 >> 6), i32::from(self.quantisers[table + index]));
            let (place, value) = match (scale, index) {
                (0, _) => (index, 2 * level),
                (_, 0) => (0, level * quantiser),
                _ => (ZIGZAG[index], (level * quantiser * scale + 4) >> 3),
            };
            block[place] = value.clamp(-0x400, 0x3ff);
            if index == 63 {
                break;
            }
            code = codes.next()?;
            index += usize::from(code >> 10) + 1;
        }
        Some(self.transform(&self.transform(&block)))
    }

    /// The inverse cosine transform of each column, written as a row.
    fn transform(&self, block: &Block) -> Block {
        let mut sums = [0; 64];
        for (index, &value) in block.iter().enumerate().filter(|&(_, &value)| value != 0) {
            let (row, cosines) = (&mut sums[index % 8 * 8..][..8], &self.cosines[index / 8 * 8..][..8]);
            row.iter_mut().zip(cosines).for_each(|(sum, &cosine)| *sum += value * i32::from(cosine >> 3));
        }
        sums.map(|sum: i32| (sum + 0xfff) >> 13)
    }
}
