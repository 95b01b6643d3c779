//! The CD controller: its registers, the queue of its answers, and the sectors that pass its head.

mod commands;

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::interrupts::{Interrupts, Irq};
use super::{CLOCK, NEVER, Region};
use crate::disc::{bcd, time_of};
use crate::{Disc, Track};

// The kinds of interrupt.
const DATA_READY: u8 = 1;
const COMPLETE: u8 = 2;
const ACKNOWLEDGE: u8 = 3;
const DATA_END: u8 = 4;
const ERROR: u8 = 5;

// The mode's bits.
const READS_AUDIO: u8 = 1;
const PAUSES_AT_TRACK_END: u8 = 2;
const REPORTS: u8 = 4;
const FILTERS: u8 = 8;
const WHOLE_SECTORS: u8 = 0x20;
const PLAYS_ADPCM: u8 = 0x40;
const DOUBLE_SPEED: u8 = 0x80;

/// A sector of sound that is played as it passes has both these marks in its subheader.
const REAL_TIME_AUDIO: u8 = 0x44;
/// From a command to its first answer, at the quick end of what consoles show.
const COMMAND_TIME: u64 = 25_000;
/// From one interrupt's being acknowledged to the next, in which its data can still be asked for.
const ANSWER_GAP: u64 = 2000;
const FIFO: usize = 16;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
enum Activity {
    #[default]
    Paused,
    Stopped,
    Reading,
    Playing,
}

#[derive(Clone, Serialize, Deserialize)]
struct Answer {
    kind: u8,
    bytes: Vec<u8>,
    /// The sector that it announces, from its header on.
    #[serde(with = "serde_bytes")]
    sector: Vec<u8>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Drive {
    /// A saved state does not hold it.
    #[serde(skip)]
    pub(crate) disc: Option<Disc>,
    region: Region,
    /// It has been told to read with no disc in it.
    pub(crate) missed_disc: bool,
    /// The lid has been open since the status was last asked for.
    pub(crate) was_open: bool,

    bank: u8,
    enabled: u8,
    flags: u8,
    parameters: Vec<u8>,
    result: VecDeque<u8>,
    /// The command that waits, and when it may run.
    command: Option<(u8, u64)>,
    /// The command that has a second answer to give, and when.
    unfinished: Option<(u8, u64)>,
    answers: VecDeque<Answer>,
    quiet_until: u64,
    /// The sector that was last announced, and the one that is being read out.
    #[serde(with = "serde_bytes")]
    announced: Vec<u8>,
    data: VecDeque<u8>,

    mode: u8,
    filter: [u8; 2],
    activity: Activity,
    /// The sector that comes next, and when.
    position: u32,
    next_sector: u64,
    target: Option<u32>,
    seeking_until: u64,
    /// How many sectors playing moves on at a time.
    stride: i32,
    /// The header and subheader of the latest data sector.
    header: Option<[u8; 8]>,
}

impl Drive {
    pub(super) fn new(region: Region) -> Self {
        Self { region, enabled: 0x1f, ..Self::default() }
    }

    /// An empty drive holds a blank disc, on which libraries find nothing at once. With none, they would try for ever.
    fn medium(&self) -> Disc {
        self.disc.clone().unwrap_or_else(Disc::blank)
    }

    fn status(&self, now: u64) -> u8 {
        u8::from(self.was_open) << 4
            | match self.activity {
                Activity::Stopped => 0,
                _ if now < self.seeking_until => 0x42,
                Activity::Paused => 0x02,
                Activity::Reading => 0x22,
                Activity::Playing => 0x82,
            }
    }

    const fn sector_time(&self) -> u64 {
        CLOCK / if self.mode & DOUBLE_SPEED == 0 { 75 } else { 150 }
    }

    pub(super) fn read(&mut self, register: u32) -> u32 {
        u32::from(match register {
            0 => {
                self.bank
                    | u8::from(self.parameters.is_empty()) << 3
                    | u8::from(self.parameters.len() < FIFO) << 4
                    | u8::from(!self.result.is_empty()) << 5
                    | u8::from(!self.data.is_empty()) << 6
                    | u8::from(self.command.is_some()) << 7
            }
            1 => self.result.pop_front().unwrap_or(0),
            2 => self.read_data(),
            _ => 0xe0 | if self.bank & 1 == 0 { self.enabled } else { self.flags },
        })
    }

    pub(super) fn read_data(&mut self) -> u8 {
        self.data.pop_front().unwrap_or(0)
    }

    pub(super) fn write(&mut self, register: u32, value: u8, now: u64, interrupts: &mut Interrupts) {
        match (register, self.bank) {
            (0, _) => self.bank = value & 3,
            (1, 0) => self.command = Some((value, now + COMMAND_TIME)),
            (2, 0) if self.parameters.len() < FIFO => self.parameters.push(value),
            (3, 0) if value & 0x80 == 0 => self.data.clear(),
            (3, 0) if self.data.is_empty() => {
                let part = if self.mode & WHOLE_SECTORS != 0 { 0..2340 } else { 12..12 + 2048 };
                self.data.extend(self.announced.get(part).unwrap_or_default());
            }
            (2, 1) => {
                if self.enabled & self.flags == 0 && value & self.flags != 0 {
                    interrupts.raise(Irq::Cdrom);
                }
                self.enabled = value & 0x1f;
            }
            (3, 1) => {
                if self.flags != 0 {
                    (self.flags, self.quiet_until) = (self.flags & !value, now + ANSWER_GAP);
                }
                if value & 0x40 != 0 {
                    self.parameters.clear();
                }
            }
            // Volumes, and sound that is played from RAM.
            _ => {}
        }
    }

    fn is_moving(&self) -> bool {
        matches!(self.activity, Activity::Reading | Activity::Playing)
    }

    /// When the controller next speaks, which it does only once its last interrupt has been acknowledged.
    fn next_turn(&self) -> u64 {
        match self.command {
            _ if self.flags != 0 => NEVER,
            _ if !self.answers.is_empty() => self.quiet_until,
            command => command.map_or(NEVER, |(_, at)| at.max(self.quiet_until)),
        }
    }

    pub(super) fn next_event(&self) -> u64 {
        let sector = if self.is_moving() { self.next_sector } else { NEVER };
        self.next_turn().min(sector).min(self.unfinished.map_or(NEVER, |(_, at)| at))
    }

    pub(super) fn catch_up(&mut self, now: u64, interrupts: &mut Interrupts) {
        if let Some((command, _)) = self.unfinished.take_if(|(_, at)| *at <= now) {
            self.finish(command, now);
        }
        if self.is_moving() && self.next_sector <= now {
            self.next_sector = now + self.sector_time();
            self.pass_sector(now);
        }
        if self.next_turn() > now {
            return;
        }
        if self.answers.is_empty()
            && let Some((command, _)) = self.command.take()
        {
            self.start(command, now);
        }
        if let Some(Answer { kind, bytes, sector }) = self.answers.pop_front() {
            (self.flags, self.result) = (kind, bytes.into());
            if !sector.is_empty() {
                self.announced = sector;
            }
            if self.flags & self.enabled != 0 {
                interrupts.raise(Irq::Cdrom);
            }
        }
    }

    fn answer(&mut self, kind: u8, bytes: &[u8]) {
        self.announce(kind, bytes, Vec::new());
    }

    /// The controller remembers one answer of each kind, so a sector that nobody took in time is lost.
    fn announce(&mut self, kind: u8, bytes: &[u8], sector: Vec<u8>) {
        self.answers.retain(|answer| answer.kind != kind);
        self.answers.push_back(Answer { kind, bytes: bytes.into(), sector });
    }

    fn halt(&mut self, activity: Activity, kind: u8, now: u64) {
        self.activity = activity;
        let status = self.status(now);
        if kind == ERROR { self.answer(kind, &[status | 4, 4]) } else { self.answer(kind, &[status]) }
    }

    fn pass_sector(&mut self, now: u64) {
        let Some(disc) = Some(self.medium()).filter(|disc| self.position < disc.sectors()) else {
            return self.halt(Activity::Stopped, DATA_END, now);
        };
        if self.activity == Activity::Playing {
            return self.play_sector(&disc, now);
        }
        let audio = disc.track_at(self.position).audio;
        let Some(sector) = disc.sector(self.position).ok().filter(|_| !audio || self.mode & READS_AUDIO != 0) else {
            return self.halt(Activity::Paused, ERROR, now);
        };
        self.position += 1;
        self.header = sector[12..].first_chunk().copied().filter(|_| !audio);
        let is_sound = !audio && sector[15] == 2 && sector[18] & REAL_TIME_AUDIO == REAL_TIME_AUDIO;
        if !is_sound || self.mode & (PLAYS_ADPCM | FILTERS) == 0 {
            let mut sector = sector[12..].to_vec();
            // A Mode 1 sector has no subheader before its data.
            if !audio && sector[3] == 1 && self.mode & WHOLE_SECTORS == 0 {
                sector.copy_within(4..4 + 2048, 12);
            }
            self.announce(DATA_READY, &[self.status(now)], sector);
        }
    }

    fn play_sector(&mut self, disc: &Disc, now: u64) {
        let next = self.position.saturating_add_signed(self.stride);
        let (track, next_track) = (disc.track_at(self.position), disc.track_at(next));
        if self.mode & PAUSES_AT_TRACK_END != 0 && next_track.number > track.number && self.position >= track.start {
            return self.halt(Activity::Paused, DATA_END, now);
        }
        let [track, index, minute, second, frame, absolute @ ..] = self.place();
        // Each tenth sector is reported, by its time on the disc and in its track in turn.
        if self.mode & REPORTS != 0 && absolute[2] & 15 == 0 {
            let time = if absolute[2] & 0x10 == 0 { absolute } else { [minute, second | 0x80, frame] };
            self.answer(DATA_READY, &[self.status(now), track, index, time[0], time[1], time[2], 0, 0]);
        }
        self.position = next;
    }

    /// The track, the index, the time in the track and the time on the disc, as the subchannel has them.
    fn place(&self) -> [u8; 8] {
        let Track { number, start, .. } = self.medium().track_at(self.position);
        let ([a, b, c], [d, e, f]) = (time_of(self.position.abs_diff(start)), time_of(self.position + 150));
        [bcd(number), u8::from(self.position >= start), a, b, c, d, e, f]
    }
}
