//! The three root counters.

use serde::{Deserialize, Serialize};

use super::NEVER;
use super::interrupts::{Interrupts, Irq};
use super::video::Video;

const FOLLOWS_BLANK: u32 = 1;
const WRAPS_AT_TARGET: u32 = 1 << 3;
const IRQ_AT_TARGET: u32 = 1 << 4;
const IRQ_AT_TOP: u32 = 1 << 5;
const REPEATS: u32 = 1 << 6;
const TOGGLES: u32 = 1 << 7;
const NO_REQUEST: u32 = 1 << 10;
const REACHED_TARGET: u32 = 1 << 11;
const REACHED_TOP: u32 = 1 << 12;
const TOP: u64 = 0xffff;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Timer {
    number: u8,
    value: u16,
    target: u16,
    mode: u32,
    /// The cycle at which it had `value`.
    since: u64,
    in_blank: bool,
    /// It has interrupted since its mode was set.
    fired: bool,
}

impl Timer {
    /// The BIOS's opening screens leave the second counting lines. `VSync` would never end otherwise.
    pub(super) const fn new(number: u8) -> Self {
        let mode = if number == 1 { NO_REQUEST | 0x100 } else { NO_REQUEST };
        Self { number, value: 0, target: 0, mode, since: 0, in_blank: false, fired: false }
    }

    pub(super) const fn counts_lines(&self) -> bool {
        self.number == 1 && self.mode & 0x100 != 0
    }

    /// Its ticks for so many cycles, unless it counts lines. The video clock is 11/7 of the processor's.
    fn rate(&self, video: &Video) -> (u64, u64) {
        match self.number {
            0 if self.mode & 0x100 != 0 => (11, 7 * u64::from(video.dot.max(1))),
            2 if self.mode & 0x200 != 0 => (1, 8),
            _ => (1, 1),
        }
    }

    fn ticks_at(&self, cycle: u64, video: &Video) -> u64 {
        let (ticks, cycles) = self.rate(video);
        if self.counts_lines() { video.lines_since_reset(cycle) } else { cycle * ticks / cycles }
    }

    fn blank_mode(&self) -> Option<u32> {
        (self.mode & FOLLOWS_BLANK != 0).then_some(self.mode >> 1 & 3)
    }

    fn is_paused(&self) -> bool {
        match (self.number, self.blank_mode()) {
            (2, Some(mode)) => mode == 0 || mode == 3,
            (_, Some(0)) => self.in_blank,
            (_, Some(2)) => !self.in_blank,
            (_, mode) => mode == Some(3),
        }
    }

    /// The last value before it is 0 again. One that is already past its target goes on to the top.
    fn last(&self) -> u64 {
        if self.mode & WRAPS_AT_TARGET != 0 && self.value <= self.target { self.target.into() } else { TOP }
    }

    /// How many ticks until it next becomes `wanted`.
    fn ticks_until(&self, wanted: u64) -> Option<u64> {
        let value = u64::from(self.value);
        if value < wanted {
            (wanted <= self.last()).then(|| wanted - value)
        } else {
            let later_last = if self.mode & WRAPS_AT_TARGET != 0 { self.target.into() } else { TOP };
            (wanted <= later_last).then(|| self.last() + 1 - value + wanted)
        }
    }

    fn ticks_until_interrupt(&self) -> Option<u64> {
        let causes = [(IRQ_AT_TARGET, self.target.into()), (IRQ_AT_TOP, TOP)];
        let armed =
            causes.into_iter().filter(|(bit, _)| self.mode & bit != 0 && (!self.fired || self.mode & REPEATS != 0));
        armed.filter_map(|(_, value)| self.ticks_until(value)).min()
    }

    pub(super) fn next_event(&self, video: &Video) -> u64 {
        let edge = match (self.number, self.blank_mode()) {
            (0, Some(_)) => video.next_horizontal_edge(self.since),
            _ => NEVER,
        };
        let Some(wait) = self.ticks_until_interrupt().filter(|_| !self.is_paused()) else { return edge };
        let (ticks, cycles) = self.rate(video);
        edge.min(if self.counts_lines() {
            video.next_line(self.since) + (wait - 1) * video.line_length()
        } else {
            ((self.ticks_at(self.since, video) + wait) * cycles).div_ceil(ticks)
        })
    }

    pub(super) fn catch_up(&mut self, now: u64, video: &Video, interrupts: &mut Interrupts) {
        let ticks = self.ticks_at(now, video).saturating_sub(self.ticks_at(self.since, video));
        self.since = now;
        if ticks == 0 || self.is_paused() {
            return;
        }
        if self.ticks_until_interrupt().is_some_and(|wait| wait <= ticks) {
            self.fired = true;
            self.mode ^= if self.mode & TOGGLES != 0 { NO_REQUEST } else { 0 };
            if self.mode & TOGGLES == 0 || self.mode & NO_REQUEST == 0 {
                interrupts.raise([Irq::Timer0, Irq::Timer1, Irq::Timer2][usize::from(self.number) % 3]);
            }
        }
        for (flag, value) in [(REACHED_TARGET, self.target.into()), (REACHED_TOP, TOP)] {
            self.mode |= if self.ticks_until(value).is_some_and(|wait| wait <= ticks) { flag } else { 0 };
        }
        let total = u64::from(self.value) + ticks;
        self.value = match total.checked_sub(self.last() + 1) {
            None => total,
            Some(rest) if self.mode & WRAPS_AT_TARGET != 0 => rest % (u64::from(self.target) + 1),
            Some(rest) => rest,
        } as u16;
    }

    fn sees_blank(&self, now: u64, video: &Video) -> bool {
        if self.number == 0 { video.in_horizontal_blank(now) } else { video.in_vertical_blank(now) }
    }

    /// Does what its mode asks for when a blank starts or ends.
    pub(super) fn follow_blank(&mut self, now: u64, video: &Video) {
        let Some(mode) = self.blank_mode().filter(|_| self.number < 2) else { return };
        let in_blank = self.sees_blank(now, video);
        match (!std::mem::replace(&mut self.in_blank, in_blank) && in_blank).then_some(mode) {
            Some(1 | 2) => self.value = 0,
            Some(3) => self.mode &= !FOLLOWS_BLANK,
            _ => {}
        }
    }

    pub(super) fn read(&mut self, register: u32) -> u32 {
        match register {
            0 => self.value.into(),
            4 => {
                let mode = self.mode;
                self.mode &= !(REACHED_TARGET | REACHED_TOP);
                mode
            }
            8 => self.target.into(),
            _ => 0,
        }
    }

    pub(super) fn write(&mut self, register: u32, value: u32, video: &Video) {
        match register {
            0 => self.value = value as u16,
            4 => {
                self.mode = self.mode & (REACHED_TARGET | REACHED_TOP) | value & 0x3ff | NO_REQUEST;
                (self.value, self.fired, self.in_blank) = (0, false, self.sees_blank(self.since, video));
            }
            8 => self.target = value as u16,
            _ => {}
        }
    }
}
