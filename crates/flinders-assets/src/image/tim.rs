//! The PlayStation's TIM: a block of pixels, and perhaps one of palettes, each with its place in video memory.

use flinders::Texture;

use super::{Image, pixel_count};
use crate::cursor::Cursor;
use crate::error::{Parsed, invalid};

const HAS_PALETTES: u32 = 8;
const SEMI_TRANSPARENT: u16 = 0x8000;
const BLOCK_HEADER_BYTES: u64 = 12;

pub(crate) struct Tim {
    /// In a pixel: 4, 8, 16 or 24. It is only a hint, as each polygon reads video memory at a depth of its own.
    pub bits: u32,
    pub pixels: Block,
    pub palettes: Option<Block>,
    /// Where it ends in the file, which may hold more.
    pub length: u64,
}

/// A rectangle of video memory, measured in 16-bit words.
pub(crate) struct Block {
    pub corner: [u32; 2],
    pub size: [u32; 2],
    bytes: Vec<u8>,
}

impl Block {
    /// Also gives the length that the block claims, which some tools get wrong.
    fn parse(file: &mut Cursor) -> Parsed<(Self, u64)> {
        let claimed = file.u32()?;
        let [x, y, width, height] = [file.u16()?, file.u16()?, file.u16()?, file.u16()?].map(u32::from);
        let bytes = file.take(u64::from(width) * u64::from(height) * 2)?.to_vec();
        Ok((Self { corner: [x, y], size: [width, height], bytes }, claimed.into()))
    }

    /// The words from a place in video memory on, if it is in this block.
    pub(crate) fn words_from(&self, [x, y]: [u32; 2]) -> Option<&[[u8; 2]]> {
        let [x, y] = [x.checked_sub(self.corner[0])?, y.checked_sub(self.corner[1])?];
        (x < self.size[0] && y < self.size[1]).then(|| &self.bytes.as_chunks().0[(y * self.size[0] + x) as usize..])
    }
}

impl Tim {
    /// Whether it starts like a TIM, or like a PXL or a CLT, which hold its two halves.
    pub(crate) fn starts(bytes: &[u8]) -> bool {
        matches!(bytes, [0x10..=0x12, 0, 0, 0, ..])
    }

    pub(crate) fn parse(bytes: &[u8]) -> Parsed<Self> {
        let mut file = Cursor::at(bytes, 0);
        if !Self::starts(file.take(4)?) {
            return Err(invalid("it is not a TIM picture"));
        }
        let flags = file.u32()?;
        // The other modes are for a block that mixes depths, which is shown word by word.
        let bits = [4, 8, 16, 24].get(flags as usize & 7).copied().unwrap_or(16);
        let (first, claimed) = Block::parse(&mut file)?;
        let mut tim = Self { bits, pixels: first, palettes: None, length: file.position() };
        if flags & HAS_PALETTES != 0 {
            let padding = claimed.saturating_sub(BLOCK_HEADER_BYTES + tim.pixels.bytes.len() as u64);
            if padding + BLOCK_HEADER_BYTES < file.rest().len() as u64 {
                file.take(padding)?;
            }
            let has_ended = file.rest().iter().all(|&byte| byte == 0) || Self::starts(file.rest()) && !fits_block(file);
            let second = (!has_ended).then(|| Block::parse(&mut file)).transpose()?;
            match second.filter(|(block, _)| !block.bytes.is_empty()) {
                Some((pixels, _)) => tim.palettes = Some(std::mem::replace(&mut tim.pixels, pixels)),
                // It holds only palettes, which are pixels of 16 bits.
                None => tim.bits = 16,
            }
            tim.length = file.position();
        }
        pixel_count(tim.width(), tim.height())?;
        Ok(tim)
    }

    /// A rectangle of video memory, read at a depth.
    pub(crate) fn of_words(bits: u32, corner: [u32; 2], size: [u32; 2], word: impl Fn([u32; 2]) -> [u8; 2]) -> Self {
        let places = (0..size[1]).flat_map(|y| (0..size[0]).map(move |x| [corner[0] + x, corner[1] + y]));
        Self { bits, pixels: Block { corner, size, bytes: places.flat_map(word).collect() }, palettes: None, length: 0 }
    }

    pub(crate) fn width(&self) -> u32 {
        self.pixels.size[0] * 16 / self.bits
    }

    pub(crate) fn height(&self) -> u32 {
        self.pixels.size[1]
    }

    pub(crate) fn palette_count(&self) -> u32 {
        self.each_palette().count() as u32
    }

    /// Empty if there is no such palette.
    pub(crate) fn palette(&self, index: u32) -> &[[u8; 2]] {
        self.each_palette().nth(index as usize).unwrap_or_default()
    }

    fn each_palette(&self) -> impl Iterator<Item = &[[u8; 2]]> {
        let block = self.palettes.iter().filter(|_| self.bits <= 8);
        block.flat_map(|block| block.bytes.as_chunks().0.chunks(1 << self.bits))
    }

    pub(crate) fn image(&self, palette: &[[u8; 2]]) -> Parsed<Image> {
        let (pixels, semi_transparent): (Vec<[u8; 4]>, Vec<bool>) = match self.bits {
            24 => {
                let rows = self.pixels.bytes.chunks_exact(self.pixels.size[0] as usize * 2);
                let pixels = rows.flat_map(|row| row.as_chunks().0);
                pixels.map(|&[red, green, blue]| ([red, green, blue, 255], false)).unzip()
            }
            _ => self.colours(palette).into_iter().map(|colour| (rgba(colour), colour & SEMI_TRANSPARENT != 0)).unzip(),
        };
        let texture = Texture::new(self.width(), self.height(), pixels.into_flattened())?;
        Ok(Image { texture, palettes: self.palette_count(), semi_transparent })
    }

    /// Indices with no palette, which some games keep in another file, show as greys.
    fn colours(&self, palette: &[[u8; 2]]) -> Vec<u16> {
        let look_up = |index: u8| match palette {
            [] => ((u16::from(index) * 31 / ((1 << self.bits) - 1)) * 0x421) | SEMI_TRANSPARENT,
            _ => palette.get(usize::from(index)).map_or(0, |&entry| u16::from_le_bytes(entry)),
        };
        let bytes = &self.pixels.bytes;
        match self.bits {
            4 => bytes.iter().flat_map(|byte| [byte & 15, byte >> 4]).map(look_up).collect(),
            8 => bytes.iter().copied().map(look_up).collect(),
            _ => bytes.as_chunks().0.iter().map(|&word| u16::from_le_bytes(word)).collect(),
        }
    }
}

/// The console draws nothing for a colour of all zeros, so opaque black has the top bit set.
fn rgba(colour: u16) -> [u8; 4] {
    let [red, green, blue] = [0, 5, 10].map(|shift| (colour >> shift & 31) as u8).map(|level| level << 3 | level >> 2);
    [red, green, blue, if colour == 0 { 0 } else { 255 }]
}

/// A block of two pixels is 0x10 bytes long, and so starts as the next TIM in the file would.
fn fits_block(mut file: Cursor) -> bool {
    Block::parse(&mut file).is_ok_and(|(block, claimed)| claimed == BLOCK_HEADER_BYTES + block.bytes.len() as u64)
}
