//! Which part of video memory is shown, and how.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::shapes::{Rect, WIDTH, index_of};

/// A picture from video memory, a pixel to a pixel. A television stretches it to 4:3.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Screen {
    /// In pixels.
    pub width: u32,
    /// In pixels.
    pub height: u32,
    /// Red, green and blue for each pixel, in rows from the top.
    pub rgb: Vec<u8>,
}

impl Screen {
    pub(super) fn of_15_bits(memory: &[u16], rect: Rect) -> Self {
        let widen = |level: u16| (level as u8 & 31) << 3 | (level as u8 & 31) >> 2;
        let rgb = rect.indices().flat_map(|index| [0, 5, 10].map(|shift| widen(memory[index] >> shift))).collect();
        Self { width: rect.width as u32, height: rect.height as u32, rgb }
    }

    /// The colour at a place, if that is in the picture.
    pub fn pixel(&self, x: u32, y: u32) -> Option<[u8; 3]> {
        let index = (x < self.width && y < self.height).then(|| (y * self.width + x) as usize)?;
        self.rgb.as_chunks().0.get(index).copied()
    }
}

impl fmt::Debug for Screen {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Screen")
            .field("width", &self.width)
            .field("height", &self.height)
            .finish_non_exhaustive()
    }
}

/// The parameters of the GPU's control commands 3 and 5 to 8.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Display {
    off: bool,
    start: u32,
    across: u32,
    down: u32,
    mode: u32,
}

impl Default for Display {
    fn default() -> Self {
        Self { off: true, start: 0, across: 0x200 | 0xc00 << 12, down: 0x10 | 0x100 << 10, mode: 0 }
    }
}

impl Display {
    pub(super) const fn control(&mut self, command: u32, word: u32) {
        match command {
            3 => self.off = word & 1 != 0,
            5 => self.start = word & 0x7_ffff,
            6 => self.across = word & 0xff_ffff,
            7 => self.down = word & 0xf_ffff,
            8 => self.mode = word & 0xff,
            _ => {}
        }
    }

    pub(super) const fn status(&self) -> u32 {
        (self.mode & 0x3f) << 17 | (self.mode & 0x40) << 10 | (self.mode & 0x80) << 7 | (self.off as u32) << 23
    }

    pub(crate) const fn is_pal(&self) -> bool {
        self.mode & 8 != 0
    }

    pub(crate) const fn is_interlaced(&self) -> bool {
        self.mode & 0x20 != 0
    }

    /// Whether each field has lines of its own, for 480 in all.
    pub(crate) const fn shows_both_fields(&self) -> bool {
        self.is_interlaced() && self.mode & 4 != 0
    }

    /// How many video cycles a pixel takes.
    pub(crate) const fn dot(&self) -> u8 {
        if self.mode & 0x40 != 0 { 7 } else { [10, 8, 5, 4][self.mode as usize & 3] }
    }

    /// How many lines of a field have a picture.
    pub(crate) const fn lines(&self) -> u16 {
        let (end, field) = (self.down >> 10 & 0x3ff, if self.is_pal() { 314 } else { 264 });
        (if end < field { end } else { field }).saturating_sub(self.down & 0x3ff) as u16
    }

    pub(super) fn screen(&self, memory: &[u16]) -> Screen {
        let dots = ((self.across >> 12 & 0xfff).saturating_sub(self.across & 0xfff) / u32::from(self.dot()) + 2) & !3;
        let lines = self.lines().min(if self.is_pal() { 288 } else { 256 }) << u8::from(self.shows_both_fields());
        let blank = self.off || dots == 0 || lines == 0;
        let rect = Rect {
            x: (self.start & 0x3ff) as i32,
            y: (self.start >> 10 & 0x1ff) as i32,
            width: if dots == 0 { (2560 / i32::from(self.dot())) & !3 } else { (dots as i32).min(WIDTH) },
            height: if lines == 0 { 240 } else { lines.into() },
        };
        let (width, height) = (rect.width as u32, rect.height as u32);
        if blank {
            return Screen { width, height, rgb: vec![0; 3 * (width * height) as usize] };
        }
        if self.mode & 0x10 == 0 {
            return Screen::of_15_bits(memory, rect);
        }
        let row = |y| (0..rect.width * 3 / 2).flat_map(move |x| memory[index_of(rect.x + x, rect.y + y)].to_le_bytes());
        Screen { width, height, rgb: (0..rect.height).flat_map(row).collect() }
    }
}
