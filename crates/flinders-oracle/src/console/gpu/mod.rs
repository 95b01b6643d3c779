//! The GPU: its two ports, its settings and its status.

mod canvas;
mod commands;
mod display;
mod raster;
mod shapes;

use serde::{Deserialize, Serialize};

pub(super) use display::Display;
pub use display::Screen;

use super::video::Video;
use canvas::Canvas;
use shapes::{HEIGHT, Rect, WIDTH};

const SECOND_BANK: u32 = 1 << 11;

/// A rectangle of video memory that is on its way to or from the processor.
#[derive(Clone, Serialize, Deserialize)]
struct Transfer {
    rect: Rect,
    /// Those that have come, or those still to go, last first.
    pixels: Vec<u16>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Gpu {
    pub(super) display: Display,
    /// The parameters of commands 0xe1 to 0xe6.
    draw_mode: u32,
    texture_window: u32,
    top_left: u32,
    bottom_right: u32,
    offset: u32,
    mask: u32,
    /// Bit 11 of the draw mode, which picks a second bank of video memory that no retail console has, can be set.
    #[serde(default)]
    allows_second_bank: bool,
    dma_direction: u32,
    requests: bool,
    /// The words of a command that has not all come.
    words: Vec<u32>,
    /// `words` holds the end of a line that may go on.
    in_polyline: bool,
    upload: Option<Transfer>,
    download: Vec<u16>,
    /// What the data port gives while nothing is being read from video memory.
    latch: u32,
    canvas: Canvas,
}

impl Gpu {
    pub(super) fn new(pal: bool) -> Self {
        let mut gpu = Self::default();
        gpu.display.control(8, u32::from(pal) << 3);
        gpu
    }

    pub(super) fn is_whole(&self) -> bool {
        self.canvas.is_whole()
    }

    /// Draws all that has been put off.
    pub(crate) fn finish(&mut self) -> &[u16] {
        self.canvas.pixels()
    }

    pub(crate) fn screen(&mut self) -> Screen {
        self.display.screen(self.canvas.pixels())
    }

    pub(crate) fn video_memory(&mut self) -> Screen {
        Screen::of_15_bits(self.canvas.pixels(), Rect { x: 0, y: 0, width: WIDTH, height: HEIGHT })
    }

    pub(super) fn status(&self, video: &Video, now: u64) -> u32 {
        let (takes_command, has_pixels) = (self.words.is_empty() && self.upload.is_none(), !self.download.is_empty());
        let request = [false, true, true, has_pixels][self.dma_direction as usize & 3];
        self.draw_mode & 0x7ff
            | self.mask << 11
            | (self.draw_mode & SECOND_BANK) << 4
            | u32::from(!self.display.is_interlaced() || video.is_odd_field()) << 13
            | self.display.status()
            | u32::from(self.requests) << 24
            | u32::from(request) << 25
            | u32::from(takes_command) << 26
            | u32::from(has_pixels) << 27
            | 1 << 28
            | self.dma_direction << 29
            | u32::from(video.shows_odd_line(now, self.display.shows_both_fields())) << 31
    }

    const fn set_draw_mode(&mut self, mode: u32) {
        self.draw_mode = if self.allows_second_bank { mode } else { mode & !SECOND_BANK };
    }

    pub(super) fn read(&mut self) -> u32 {
        if let Some(low) = self.download.pop() {
            self.latch = u32::from(low) | u32::from(self.download.pop().unwrap_or(0)) << 16;
        }
        self.latch
    }

    /// A write to GP1.
    pub(super) fn control(&mut self, word: u32) {
        match word >> 24 & 0x3f {
            0 => {
                self.control(1 << 24);
                (self.draw_mode, self.texture_window, self.top_left, self.bottom_right) = (0, 0, 0, 0);
                (self.offset, self.mask, self.dma_direction, self.requests) = (0, 0, 0, false);
                (self.display, self.allows_second_bank) = (Display::default(), false);
            }
            1 => {
                self.end_upload();
                self.words.clear();
                self.download.clear();
                self.in_polyline = false;
            }
            2 => self.requests = false,
            4 => self.dma_direction = word & 3,
            9 => self.allows_second_bank = word & 1 != 0,
            0x10..0x20 => {
                self.latch = match word & 15 {
                    2 => self.texture_window,
                    3 => self.top_left,
                    4 => self.bottom_right,
                    5 => self.offset,
                    // The version of all but the earliest consoles.
                    7 => 2,
                    8 => 0,
                    _ => self.latch,
                }
            }
            command => self.display.control(command, word),
        }
    }
}
