//! Memory cards, and what they say on the wire.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::Error;

/// The unit of reading and writing.
pub(crate) const FRAME: usize = 128;
/// The unit of a file's size. The first holds the directory.
pub(crate) const BLOCK: usize = 8192;
const SIZE: usize = 16 * BLOCK;
/// In the card's flags until it is first written to.
const NEW: u8 = 8;

/// A memory card's 128 KB, as the raw `.mcd` and `.mcr` files of other tools hold them.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Card {
    bytes: Arc<ByteBuf>,
    pub(crate) written: bool,
}

impl Default for Card {
    /// Formatted and empty.
    fn default() -> Self {
        let mut card = Self { bytes: Arc::new(ByteBuf::from(vec![0; SIZE])), written: false };
        card.format();
        Self { written: false, ..card }
    }
}

impl Card {
    /// A card from an image of it.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        if bytes.len() != SIZE {
            return Err(Error::Invalid(format!("a raw memory card has {SIZE} bytes, and this has {}", bytes.len())));
        }
        Ok(Self { bytes: Arc::new(ByteBuf::from(bytes)), written: false })
    }

    /// Its image.
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(super) fn is_whole(&self) -> bool {
        self.bytes.len() == SIZE
    }

    pub(crate) fn frame(&self, number: usize) -> Option<&[u8; FRAME]> {
        self.bytes.as_chunks().0.get(number)
    }

    pub(crate) fn set_frame(&mut self, number: usize, bytes: &[u8]) -> Option<()> {
        Arc::make_mut(&mut self.bytes).chunks_exact_mut(FRAME).nth(number)?.copy_from_slice(bytes);
        self.written = true;
        Some(())
    }

    /// Writes a frame of the first block, which starts with `fields` and ends with their checksum.
    pub(crate) fn set_entry(&mut self, number: usize, fields: &[u8]) {
        let mut frame = [0; FRAME];
        frame[..fields.len()].copy_from_slice(fields);
        frame[FRAME - 1] = checksum(&frame[..FRAME - 1]);
        self.set_frame(number, &frame);
    }

    pub(crate) fn format(&mut self) {
        for number in 0..36 {
            match number {
                0 => self.set_entry(0, b"MC"),
                1..16 => self.set_entry(number, &[0xa0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff]),
                // The list of broken frames, of which there are none.
                _ => self.set_entry(number, &[0xff, 0xff, 0xff, 0xff, 0, 0, 0, 0, 0xff, 0xff]),
            }
        }
        self.set_entry(63, b"MC");
    }

    /// Its answer to the last of the bytes `sent` since its address, and whether it asks for another.
    pub(super) fn exchange(&mut self, sent: &[u8]) -> (u8, bool) {
        let index = sent.len() - 1;
        let number = sent.get(3..5).map_or(0, |bytes| usize::from(bytes[0]) << 8 | usize::from(bytes[1]));
        match (sent[0], index) {
            (command, 0) => (if self.written { 0 } else { NEW }, b"RWS".contains(&command)),
            (_, 1) => (0x5a, true),
            (_, 2) => (0x5d, true),
            (b'S', _) => ([0x5c, 0x5d, 4, 0, 0, 0x80][(index - 3) % 6], index < 8),
            (_, 3) => (0, true),
            (b'R', 4) | (b'W', ..134) => (sent[index - 1], true),
            (b'R', 5) | (b'W', 134) => (0x5c, true),
            (b'R', 6) | (b'W', 135) => (0x5d, true),
            (b'R', _) => match (self.frame(number), index) {
                (None, _) => (0xff, index < 8),
                (_, 7 | 8) => (sent[index - 4], true),
                (Some(frame), ..137) => (frame[index - 9], true),
                (Some(frame), 137) => (checksum(frame) ^ sent[3] ^ sent[4], true),
                _ => (b'G', false),
            },
            _ if checksum(&sent[3..134]) != 0 => (b'N', false),
            _ => (self.set_frame(number, &sent[5..133]).map_or(0xff, |()| b'G'), false),
        }
    }
}

fn checksum(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |sum, byte| sum ^ byte)
}

impl fmt::Debug for Card {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Card").finish_non_exhaustive()
    }
}
