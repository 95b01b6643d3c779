//! The beam: scanlines, fields and the blanks between them. A field starts with its vertical blank.

use serde::{Deserialize, Serialize};

use super::gpu::Display;
use super::interrupts::{Interrupts, Irq};

/// 3,413 cycles of a 53.693 MHz video clock, and 3,406 of a 53.203 MHz one, in the processor's cycles.
const NTSC_LINE: u64 = 2153;
const PAL_LINE: u64 = 2168;
/// The 2,560 video cycles that a picture takes of each line.
const VISIBLE_PART: u64 = 1615;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Video {
    /// How many vertical blanks have begun.
    pub(crate) blanks: u64,
    field_start: u64,
    /// The lines of all earlier fields.
    lines_before: u64,
    /// This field's shape, which is fixed when it starts.
    pal: bool,
    lines: u16,
    blank_lines: u16,
    /// How many video cycles a dot takes.
    pub(super) dot: u8,
}

impl Video {
    pub(super) const fn new(pal: bool) -> Self {
        let lines = if pal { 314 } else { 263 };
        Self { blanks: 0, field_start: 0, lines_before: 0, pal, lines, blank_lines: lines - 240, dot: 10 }
    }

    pub(super) const fn line_length(&self) -> u64 {
        if self.pal { PAL_LINE } else { NTSC_LINE }
    }

    /// The cycle at which a line of this field starts.
    const fn start_of(&self, line: u64) -> u64 {
        self.field_start + line * self.line_length()
    }

    const fn line(&self, now: u64) -> u64 {
        now.saturating_sub(self.field_start) / self.line_length()
    }

    pub(super) const fn lines_since_reset(&self, now: u64) -> u64 {
        self.lines_before + self.line(now)
    }

    pub(super) const fn next_line(&self, now: u64) -> u64 {
        self.start_of(self.line(now) + 1)
    }

    pub(super) const fn in_vertical_blank(&self, now: u64) -> bool {
        now < self.start_of(self.blank_lines as u64)
    }

    pub(super) const fn in_horizontal_blank(&self, now: u64) -> bool {
        now + VISIBLE_PART < self.next_line(now)
    }

    /// When a horizontal blank next starts or ends.
    pub(super) const fn next_horizontal_edge(&self, now: u64) -> u64 {
        self.next_line(now) - if self.in_horizontal_blank(now) { VISIBLE_PART } else { 0 }
    }

    pub(super) const fn is_odd_field(&self) -> bool {
        self.blanks % 2 == 1
    }

    /// Bit 31 of the GPU's status.
    pub(super) const fn shows_odd_line(&self, now: u64, both_fields: bool) -> bool {
        !self.in_vertical_blank(now) && if both_fields { self.is_odd_field() } else { self.line(now) % 2 == 1 }
    }

    pub(super) const fn next_event(&self, now: u64) -> u64 {
        self.start_of(if self.in_vertical_blank(now) { self.blank_lines } else { self.lines } as u64)
    }

    pub(super) fn catch_up(&mut self, now: u64, display: &Display, interrupts: &mut Interrupts) {
        if now < self.start_of(self.lines.into()) {
            return;
        }
        (self.field_start, self.lines_before) = (now, self.lines_before + u64::from(self.lines));
        (self.blanks, self.pal, self.dot) = (self.blanks + 1, display.is_pal(), display.dot());
        // Interlaced fields have 262.5 or 312.5 lines.
        self.lines = match (display.is_interlaced(), self.pal) {
            (false, false) => 263,
            (false, true) => 314,
            (true, pal) => u16::from(self.is_odd_field()) + if pal { 312 } else { 262 },
        };
        self.blank_lines = self.lines - display.lines().clamp(1, self.lines - 1);
        interrupts.raise(Irq::Blank);
    }
}
