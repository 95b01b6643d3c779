//! Memory cards: their directories, and the work that ends at a later blank with an event.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::Call;
use super::files::{Device, EXISTS, Entry, FULL, File, NOT_FOUND, UNREADABLE, matches, split_device};
use crate::console::{BLOCK, CLOCK, FRAME};
use crate::{Card, Error};

const FRAMES_IN_BLOCK: usize = BLOCK / FRAME;
/// The BIOS moves one frame at every other blank.
const FRAME_TIME: u64 = CLOCK / 30;

// What a block is to its file. Erasing adds `ERASED`.
const FIRST: u8 = 0x51;
const MIDDLE: u8 = 0x52;
const LAST: u8 = 0x53;
const ERASED: u8 = 0x50;

// Classes of events, for frames and for whole cards, and how the work ended.
const FRAME_EVENTS: u32 = 0xf000_0011;
const CARD_EVENTS: u32 = 0xf400_0001;
const DONE: u32 = 4;
const NO_CARD: u32 = 0x100;
const NEW_CARD: u32 = 0x2000;
const BROKEN: u32 = 0x8000;

#[derive(Clone, Serialize, Deserialize)]
struct Job {
    port: usize,
    /// What `_card_status` says until it ends.
    status: u32,
    blanks: u32,
    outcome: u32,
    /// The events that hear of it.
    classes: Vec<u32>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Cards {
    jobs: VecDeque<Job>,
    /// By port, how the last job ended.
    outcomes: [u32; 2],
    pub(super) last_port: u32,
    /// The next job goes ahead though the card be new.
    pub(super) accepts_new: bool,
    pub(super) finds_erased: bool,
}

/// The blocks of the file that starts at `first`, which are numbered as their entries in the directory are.
fn blocks(card: &Card, first: usize) -> Vec<usize> {
    let next = |&block: &usize| card.frame(block).map(|entry| usize::from(entry[8]) + 1).filter(|&next| next < 16);
    std::iter::successors(Some(first), next).take(15).collect()
}

fn is_formatted(card: &Card) -> bool {
    card.bytes().starts_with(b"MC")
}

fn change_entry(card: &mut Card, block: usize, change: impl FnOnce(&mut [u8; FRAME])) {
    let mut entry = card.frame(block).copied().unwrap_or([0; FRAME]);
    change(&mut entry);
    card.set_entry(block, &entry);
}

fn set_name(entry: &mut [u8; FRAME], name: &str) {
    entry[10..31].fill(0);
    entry[10..30].iter_mut().zip(name.chars()).for_each(|(byte, letter)| *byte = letter as u8);
}

impl Call<'_> {
    fn card(&mut self, port: usize) -> Option<&mut Card> {
        self.machine.core.memory.console_mut().serial.ports[port % 2].card.as_mut()
    }

    fn entries_on_card(&mut self, port: usize, erased: bool) -> Result<Vec<Entry>, u32> {
        let card = self.card(port).filter(|card| is_formatted(card)).ok_or(UNREADABLE)?;
        let entry = |block| {
            let entry = card.frame(block).filter(|entry| entry[0] == FIRST + if erased { ERASED } else { 0 })?;
            Some(Entry {
                name: entry[10..30].iter().take_while(|&&byte| byte != 0).map(|&byte| char::from(byte)).collect(),
                attributes: (entry[0] & 0xf0).into(),
                size: (blocks(card, block).len() * BLOCK) as u32,
                start: (block * FRAMES_IN_BLOCK) as u32,
            })
        };
        Ok((1..16).filter_map(entry).collect())
    }

    pub(super) fn list_card(&mut self, port: usize) -> Vec<Entry> {
        let erased = self.kernel().cards.finds_erased;
        self.entries_on_card(port, erased).unwrap_or_default()
    }

    pub(super) fn find_on_card(&mut self, port: usize, name: &str, erased: bool) -> Result<Entry, u32> {
        let name: String = name.chars().take(20).collect();
        self.entries_on_card(port, erased)?.into_iter().find(|entry| matches(&name, &entry.name)).ok_or(NOT_FOUND)
    }

    fn check_unused(&mut self, port: usize, name: &str) -> Result<(), u32> {
        match self.find_on_card(port, name, false) {
            Err(NOT_FOUND) => Ok(()),
            found => Err(found.err().unwrap_or(EXISTS)),
        }
    }

    pub(super) fn create_on_card(&mut self, port: usize, name: &str, count: u32) -> Result<(), u32> {
        self.check_unused(port, name)?;
        let (card, count) = (self.card(port).ok_or(UNREADABLE)?, count.max(1) as usize);
        let free: Vec<_> =
            (1..16).filter(|&block| card.frame(block).is_some_and(|entry| entry[0] >> 4 == 0xa)).collect();
        let taken = free.get(..count).ok_or(FULL)?;
        for (index, &block) in taken.iter().enumerate() {
            let (mut entry, next) = ([0; FRAME], taken.get(index + 1));
            entry[0] = if next.is_some() { MIDDLE } else { LAST };
            entry[8..10].copy_from_slice(&next.map_or(0xffff, |&next| next as u16 - 1).to_le_bytes());
            if index == 0 {
                entry[0] = FIRST;
                entry[4..8].copy_from_slice(&((count * BLOCK) as u32).to_le_bytes());
                set_name(&mut entry, name);
            }
            card.set_entry(block, &entry);
        }
        Ok(())
    }

    /// Does something to the card and the name of the first argument, and gives 1 if that worked.
    fn on_named_card(&mut self, work: impl FnOnce(&mut Self, usize, &str) -> Result<(), u32>) -> Result<u32, Error> {
        let outcome = match split_device(&self.text(self.arguments[0])?) {
            Some((Device::Card(port), name)) => work(self, port, name),
            _ => Err(NOT_FOUND),
        };
        Ok(self.or_fail(outcome.map(|()| 1), 0))
    }

    pub(super) fn format_card(&mut self) -> Result<u32, Error> {
        self.on_named_card(|call, port, _| call.card(port).map(Card::format).ok_or(UNREADABLE))
    }

    /// Erases a file, or brings one back.
    pub(super) fn set_erased(&mut self, erased: bool) -> Result<u32, Error> {
        self.on_named_card(|call, port, name| {
            let first = call.find_on_card(port, name, !erased)?.start as usize / FRAMES_IN_BLOCK;
            let card = call.card(port).ok_or(UNREADABLE)?;
            for block in blocks(card, first) {
                change_entry(card, block, |entry| entry[0] = entry[0] & 15 | if erased { 0xa0 } else { 0x50 });
            }
            Ok(())
        })
    }

    pub(super) fn rename(&mut self) -> Result<u32, Error> {
        let new = self.text(self.arguments[1])?;
        let new = split_device(&new).map_or(&*new, |(_, name)| name);
        self.on_named_card(|call, port, old| {
            call.check_unused(port, new)?;
            let block = call.find_on_card(port, old, false)?.start as usize / FRAMES_IN_BLOCK;
            change_entry(call.card(port).ok_or(UNREADABLE)?, block, |entry| set_name(entry, new));
            Ok(())
        })
    }

    fn move_frame(&mut self, port: usize, frame: usize, buffer: u32, writes: bool) -> Result<bool, Error> {
        if writes {
            let bytes = self.machine.read_bytes(buffer, FRAME)?.to_vec();
            return Ok(self.card(port).and_then(|card| card.set_frame(frame, &bytes)).is_some());
        }
        let bytes = self.card(port).and_then(|card| card.frame(frame).copied());
        bytes.map_or(Ok(false), |bytes| self.machine.write_bytes(buffer, &bytes).map(|()| true))
    }

    /// With a `handle`, the call returns at once, and events tell of its end.
    pub(super) fn transfer_on_card(
        &mut self,
        port: usize,
        file: File,
        [buffer, length]: [u32; 2],
        writes: bool,
        handle: Option<u32>,
    ) -> Result<bool, Error> {
        let blocks =
            self.card(port).map(|card| blocks(card, file.start as usize / FRAMES_IN_BLOCK)).unwrap_or_default();
        for offset in (0..length).step_by(FRAME) {
            let at = (file.position + offset) as usize;
            let Some(block) = blocks.get(at / BLOCK) else { return Ok(false) };
            self.move_frame(port, block * FRAMES_IN_BLOCK + at % BLOCK / FRAME, buffer.wrapping_add(offset), writes)?;
        }
        let frames = length / FRAME as u32;
        match handle {
            Some(handle) => {
                let classes = vec![FRAME_EVENTS, CARD_EVENTS, handle];
                self.begin(Job {
                    port,
                    status: if writes { 4 } else { 2 },
                    blanks: 2 * frames,
                    outcome: DONE,
                    classes,
                });
            }
            None => self.wait += u64::from(frames) * FRAME_TIME,
        }
        Ok(true)
    }

    /// Gives 0 if that port is busy.
    fn begin(&mut self, job: Job) -> u32 {
        if self.kernel().cards.jobs.iter().any(|earlier| earlier.port == job.port && earlier.blanks > 2) {
            return 0;
        }
        for class in [FRAME_EVENTS, CARD_EVENTS] {
            [DONE, NO_CARD, NEW_CARD, BROKEN].into_iter().for_each(|outcome| self.undeliver(class, outcome));
        }
        let jobs = &mut self.kernel().cards.jobs;
        jobs.retain(|earlier| earlier.port != job.port);
        jobs.push_back(job);
        1
    }

    /// The port of the first argument, and how a job there will end.
    fn probe(&mut self) -> (usize, u32) {
        let (port, accepts_new) =
            (self.arguments[0] as usize >> 4 & 1, std::mem::take(&mut self.kernel().cards.accepts_new));
        (port, self.card(port).map_or(NO_CARD, |card| if card.written || accepts_new { DONE } else { NEW_CARD }))
    }

    /// `_card_info`, or with `directory`, `_card_load`.
    pub(super) fn ask_card(&mut self, directory: bool) -> u32 {
        let (port, mut outcome) = self.probe();
        if let Some(card) = self.card(port).filter(|_| directory) {
            outcome = if is_formatted(card) { DONE } else { NEW_CARD };
        }
        self.begin(Job { port, status: 8, blanks: 2, outcome, classes: vec![FRAME_EVENTS, CARD_EVENTS] })
    }

    /// `_card_read` and `_card_write`.
    pub(super) fn transfer_frame(&mut self, writes: bool) -> Result<u32, Error> {
        let ([_, frame, buffer, _], (port, outcome)) = (self.arguments, self.probe());
        if outcome == DONE && !self.move_frame(port, frame as usize, buffer, writes)? {
            return Ok(0);
        }
        Ok(self.begin(Job {
            port,
            status: if writes { 4 } else { 2 },
            blanks: 2,
            outcome,
            classes: vec![FRAME_EVENTS],
        }))
    }

    /// `_bu_init` reads both directories, and writes to each card so that it is no longer new.
    pub(super) fn init_cards(&mut self) -> u32 {
        (0..2).for_each(|port| self.card(port).into_iter().for_each(|card| card.written = true));
        0
    }

    pub(super) fn card_status(&mut self) -> u32 {
        let (port, cards) = (self.arguments[0] as usize & 1, &self.kernel().cards);
        let idle = match cards.outcomes[port] {
            NO_CARD => 0x11,
            NEW_CARD => 0x21,
            _ => 1,
        };
        cards.jobs.iter().find(|job| job.port == port).map_or(idle, |job| job.status)
    }

    pub(super) fn wait_for_card(&mut self) -> Result<(), Error> {
        let status = self.card_status();
        if status & 1 == 0 {
            return self.wait_for_interrupt("a memory card");
        }
        self.give(status);
        Ok(())
    }

    /// At each blank.
    pub(super) fn finish_card_work(&mut self) {
        let cards = &mut self.kernel().cards;
        cards.jobs.front_mut().into_iter().for_each(|job| job.blanks = job.blanks.saturating_sub(1));
        if let Some(job) = cards.jobs.pop_front_if(|job| job.blanks == 0) {
            (cards.outcomes[job.port % 2], cards.last_port) = (job.outcome, 16 * job.port as u32);
            job.classes.into_iter().for_each(|class| self.deliver(class, job.outcome));
        }
    }
}
