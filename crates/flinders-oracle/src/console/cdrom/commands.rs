//! The CD controller's commands.

use super::{ACKNOWLEDGE, Activity, COMPLETE, Drive, ERROR, WHOLE_SECTORS};
use crate::console::{CLOCK, Region};
use crate::disc::{bcd, from_bcd, sector_at, time_of};

const GET_STATUS: u8 = 0x01;
const SET_LOCATION: u8 = 0x02;
const PLAY: u8 = 0x03;
const FORWARD: u8 = 0x04;
const BACKWARD: u8 = 0x05;
const READ: u8 = 0x06;
const MOTOR_ON: u8 = 0x07;
const STOP: u8 = 0x08;
const PAUSE: u8 = 0x09;
const INIT: u8 = 0x0a;
const MUTE: u8 = 0x0b;
const DEMUTE: u8 = 0x0c;
const SET_FILTER: u8 = 0x0d;
const SET_MODE: u8 = 0x0e;
const GET_PARAMETERS: u8 = 0x0f;
const GET_HEADER: u8 = 0x10;
const GET_PLACE: u8 = 0x11;
const SET_SESSION: u8 = 0x12;
const GET_TRACKS: u8 = 0x13;
const GET_TRACK_START: u8 = 0x14;
const SEEK_DATA: u8 = 0x15;
const SEEK_AUDIO: u8 = 0x16;
const TEST: u8 = 0x19;
const GET_ID: u8 = 0x1a;
const STREAM: u8 = 0x1b;
const RESET: u8 = 0x1c;
const READ_CONTENTS: u8 = 0x1e;

// Why a command is refused.
const BAD_VALUE: u8 = 0x10;
const BAD_COUNT: u8 = 0x20;
const BAD_COMMAND: u8 = 0x40;
const NOT_READY: u8 = 0x80;

// From a first answer to the second, as measured on a console.
const AT_ONCE: u64 = 0x1df2;
const ID_TIME: u64 = 0x4a00;
const STOP_TIME: u64 = 0xd3_8aca;
/// Not measured: a few sectors' time, which libraries wait out.
const INIT_TIME: u64 = CLOCK / 75;
/// Not measured: a seek takes 1/75 s, and up to 1/3 s more across a whole disc.
const SHORTEST_SEEK: u64 = CLOCK / 75;
const SEEK_PER_SECTOR: u64 = 34;
/// How many sectors winding forward or back covers at a time.
const WINDING: i32 = 8;

impl Drive {
    /// Runs a command, and queues its first answer.
    pub(super) fn start(&mut self, command: u8, now: u64) {
        let (parameters, status) = (std::mem::take(&mut self.parameters), self.status(now));
        match self.run(command, &parameters, status, now) {
            Ok(bytes) => self.answer(ACKNOWLEDGE, &bytes),
            Err(reason) => self.answer(ERROR, &[status | 1, reason]),
        }
    }

    fn run(&mut self, command: u8, parameters: &[u8], status: u8, now: u64) -> Result<Vec<u8>, u8> {
        self.missed_disc |= self.disc.is_none() && matches!(command, READ | STREAM);
        let disc = self.medium();
        let tracks = disc.tracks();
        match (command, parameters) {
            (GET_STATUS, []) => self.was_open = false,
            (SET_LOCATION, &[minute, second, frame]) => {
                self.target = Some(sector_at([minute, second, frame]).ok_or(BAD_VALUE)?)
            }
            (PLAY, [] | [_]) => {
                let number = parameters.first().and_then(|&number| from_bcd(number));
                self.target =
                    tracks.iter().find(|track| Some(track.number) == number).map(|track| track.start).or(self.target);
                self.stride = 1;
                self.begin(Activity::Playing, now);
            }
            (FORWARD | BACKWARD, []) if self.activity != Activity::Playing => return Err(NOT_READY),
            (FORWARD | BACKWARD, []) => self.stride = if command == FORWARD { WINDING } else { -WINDING },
            (READ | STREAM, []) => self.begin(Activity::Reading, now),
            (MOTOR_ON, []) if self.activity != Activity::Stopped => return Err(BAD_COUNT),
            (MOTOR_ON, []) => self.settle(command, Activity::Paused, now + INIT_TIME),
            (STOP, []) => {
                let time = if self.activity == Activity::Stopped { AT_ONCE } else { STOP_TIME };
                self.position = 0;
                self.settle(command, Activity::Stopped, now + time);
                return Ok(vec![status & 0x1f]);
            }
            (PAUSE, []) => {
                let time = if self.is_moving() { 5 * self.sector_time() } else { AT_ONCE };
                // Reading goes on from the sector that came last.
                if self.activity == Activity::Reading && self.header.is_some() {
                    self.position = self.position.saturating_sub(1);
                }
                self.settle(command, Activity::Paused, now + time);
            }
            (INIT, []) | (RESET, _) => {
                self.mode = WHOLE_SECTORS;
                self.settle(command, Activity::Paused, now + INIT_TIME);
                self.unfinished.take_if(|_| command == RESET);
            }
            (MUTE | DEMUTE, []) => {}
            (SET_FILTER, &[file, channel]) => self.filter = [file, channel],
            (SET_MODE, &[mode]) => self.mode = mode,
            (GET_PARAMETERS, []) => return Ok(vec![status, self.mode, 0, self.filter[0], self.filter[1]]),
            (GET_HEADER, []) => {
                return self.header.filter(|_| now >= self.seeking_until).map(Vec::from).ok_or(NOT_READY);
            }
            (GET_PLACE, []) => return Ok(self.place().into()),
            (SET_SESSION, [1]) | (READ_CONTENTS, []) => self.settle(command, Activity::Paused, now + CLOCK / 2),
            (SET_SESSION, [_]) => return Err(BAD_VALUE),
            (GET_TRACKS, []) => return Ok(vec![status, 1, bcd(tracks.len() as u8)]),
            (GET_TRACK_START, &[number]) => {
                let start = match from_bcd(number).ok_or(BAD_VALUE)? {
                    0 => Some(disc.sectors()),
                    number => tracks.get(usize::from(number) - 1).map(|track| track.start),
                };
                let [minute, second, _] = time_of(start.ok_or(BAD_VALUE)? + 150);
                return Ok(vec![status, minute, second]);
            }
            (SEEK_DATA | SEEK_AUDIO, []) => {
                let arrival = self.seek(now);
                self.settle(command, Activity::Paused, arrival);
                self.seeking_until = arrival;
                self.header = disc.sector(self.position).ok().and_then(|sector| sector[12..].first_chunk().copied());
            }
            (TEST, &[test, ..]) => return self.test(test, status),
            (GET_ID, []) => self.unfinished = Some((command, now + ID_TIME)),
            (GET_STATUS..=SEEK_AUDIO | TEST..=STREAM | READ_CONTENTS, _) => return Err(BAD_COUNT),
            _ => return Err(BAD_COMMAND),
        }
        Ok(vec![status])
    }

    /// Ends what the drive was doing, and has the command's second answer follow.
    fn settle(&mut self, command: u8, activity: Activity, done_at: u64) {
        (self.activity, self.unfinished, self.seeking_until) = (activity, Some((command, done_at)), 0);
    }

    /// Moves the head to the location that was last set, and says when it gets there.
    fn seek(&mut self, now: u64) -> u64 {
        let target = self.target.take().unwrap_or(self.position);
        let distance = std::mem::replace(&mut self.position, target).abs_diff(target);
        now + SHORTEST_SEEK + SEEK_PER_SECTOR * u64::from(distance)
    }

    fn begin(&mut self, activity: Activity, now: u64) {
        if self.activity != activity || self.target.is_some() {
            self.seeking_until = self.seek(now);
            (self.activity, self.next_sector) = (activity, self.seeking_until + self.sector_time());
            (self.unfinished, self.header) = (None, None);
        }
    }

    fn test(&self, test: u8, status: u8) -> Result<Vec<u8>, u8> {
        Ok(match (test, self.region) {
            (0x00..=0x04 | 0x10..=0x1a, _) => vec![status],
            // No licence string is found away from the lead-in, unless the console has been tampered with.
            (0x05, _) => vec![0, 0],
            // The firmware's date and version.
            (0x20, _) => vec![0x97, 0x01, 0x10, 0xc2],
            (0x21, _) => vec![0],
            (0x22, Region::America) => b"for U/C".into(),
            (0x22, Region::Europe) => b"for Europe".into(),
            (0x22, Region::Japan) => b"for Japan".into(),
            _ => return Err(BAD_VALUE),
        })
    }

    /// Queues a command's second answer. Every disc passes as licensed for the console's region.
    pub(super) fn finish(&mut self, command: u8, now: u64) {
        let letter = match self.region {
            Region::America => b'A',
            Region::Europe => b'E',
            Region::Japan => b'I',
        };
        match command {
            GET_ID => self.answer(COMPLETE, &[self.status(now), 0, 0x20, 0, b'S', b'C', b'E', letter]),
            SEEK_DATA | SEEK_AUDIO if self.position >= self.medium().sectors() => {
                self.halt(Activity::Paused, ERROR, now)
            }
            _ => self.answer(COMPLETE, &[self.status(now)]),
        }
    }
}
