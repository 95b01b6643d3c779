//! The BIOS's ROM: the user's image, or the few bytes of one that games look at.

use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::Error;

pub(crate) const ROM: u32 = 0x1fc0_0000;
pub(crate) const ROM_SIZE: usize = 512 << 10;
/// The kernel's date, and the kind of board.
const HEADER: [u32; 2] = [0x1995_1204, 3];
const HEADER_AT: usize = 0x100;
/// Games read the letter that follows this text, at 0xbfc7ff52.
const VERSION: &[u8; 32] = b"Flinders kernel, for the region ";
const VERSION_AT: usize = 0x7_ff32;

/// Where a console was sold, which sets its first video mode and the letter that games read in its ROM.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Region {
    /// NTSC.
    #[default]
    America,
    /// PAL.
    Europe,
    /// NTSC.
    Japan,
}

impl Region {
    /// The region that the licence text of a disc or an executable names.
    pub(crate) fn named_in(text: &[u8]) -> Option<Self> {
        let has = |word: &[u8]| text.windows(word.len()).any(|part| part == word);
        let words =
            [(&b"Euro"[..], Self::Europe), (b"Amer", Self::America), (b"Japan", Self::Japan), (b"Inc.", Self::Japan)];
        words.into_iter().find(|(word, _)| has(word)).map(|(_, region)| region)
    }

    const fn letter(self) -> u8 {
        match self {
            Self::America => b'A',
            Self::Europe => b'E',
            Self::Japan => b'J',
        }
    }
}

impl FromStr for Region {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        match name.to_ascii_lowercase().as_str() {
            "america" | "ntsc" => Ok(Self::America),
            "europe" | "pal" => Ok(Self::Europe),
            "japan" => Ok(Self::Japan),
            _ => Err(Error::Invalid(format!("`{name}` is not a region: choose america, europe or japan"))),
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Rom {
    pub(crate) region: Region,
    /// What is not known reads as 0, so that a game which borrows the ROM's font goes on without it.
    pub(crate) blank_elsewhere: bool,
    /// A saved state does not hold it.
    #[serde(skip)]
    pub(crate) image: Option<Arc<[u8]>>,
}

impl Rom {
    /// The region that an image's version text ends with.
    pub(crate) fn region_of(image: &[u8]) -> Option<Region> {
        let letter = *image.get(VERSION_AT + VERSION.len())?;
        [Region::America, Region::Europe, Region::Japan].into_iter().find(|region| region.letter() == letter)
    }

    fn byte(&self, offset: usize) -> Option<u8> {
        match (&self.image, offset.wrapping_sub(HEADER_AT), offset.wrapping_sub(VERSION_AT)) {
            (Some(image), ..) => image.get(offset).copied(),
            (_, index @ 0..8, _) => Some(HEADER[index / 4].to_le_bytes()[index % 4]),
            (.., index @ 0..32) => Some(VERSION[index]),
            (.., 32) => Some(self.region.letter()),
            _ => (self.blank_elsewhere || (VERSION_AT - 2..VERSION_AT + 34).contains(&offset)).then_some(0),
        }
    }

    /// Bytes from a physical address, if all are known.
    pub(crate) fn bytes(&self, address: u32, length: usize) -> Option<Vec<u8>> {
        let start = address.checked_sub(ROM)? as usize;
        let end = start.checked_add(length).filter(|&end| end <= ROM_SIZE)?;
        (start..end).map(|offset| self.byte(offset)).collect()
    }

    /// The word that a physical address lies in.
    pub(crate) fn word(&self, address: u32) -> Option<u32> {
        let offset = (address & !3).checked_sub(ROM)? as usize;
        (0..4).try_fold(0, |word, index| Some(word | u32::from(self.byte(offset + index)?) << (8 * index)))
    }
}
