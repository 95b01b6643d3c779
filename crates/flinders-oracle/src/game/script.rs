//! Presses of the pads, by frame.

use std::ops::{Bound, Range, RangeBounds};

use super::port_index;
use crate::{Buttons, Error, Machine};

/// How many frames a press with no end lasts: enough for a game that reads its pads 15 times a second.
const TAP: u64 = 4;

#[derive(Default)]
pub(crate) struct Script {
    presses: Vec<(Range<u64>, usize, Buttons)>,
    /// The frame whose presses the pads hold.
    pub(crate) applied: Option<u64>,
}

fn parse(press: &str) -> Option<(Range<u64>, &str, &str)> {
    let (when, buttons) = press.split_once('=')?;
    let (port, frames) = when.split_once(':').unwrap_or(("1", when));
    let number = |text: &str| text.trim().parse::<u64>().ok();
    let frames = match frames.split_once('-') {
        None => number(frames)?..number(frames)?.saturating_add(TAP),
        Some((first, last)) if last.trim().is_empty() => number(first)?..u64::MAX,
        Some((first, last)) => number(first)?..number(last)?.saturating_add(1),
    };
    (!frames.is_empty()).then_some((frames, port.trim(), buttons))
}

impl Machine {
    /// Holds buttons on the pad in port 1 or 2 while [`frame`](Self::frame) is in a range.
    ///
    /// A game reads its pads just after each blank, so a press in frame 100 shows in its state at blank 101 or 102.
    /// Presses add to each other and to [`set_pad`](Self::set_pad), and are no part of a snapshot.
    pub fn press(&mut self, frames: impl RangeBounds<u64>, port: usize, buttons: Buttons) -> Result<(), Error> {
        let edge = |bound: Bound<&u64>, open: u64, included: u64| match bound {
            Bound::Included(frame) => frame.saturating_add(included),
            Bound::Excluded(frame) => frame.saturating_add(1 - included),
            Bound::Unbounded => open,
        };
        let frames = edge(frames.start_bound(), 0, 0)..edge(frames.end_bound(), u64::MAX, 1);
        self.script.presses.push((frames, port_index(port)?, buttons));
        self.script.applied = None;
        Ok(())
    }

    /// Adds presses from text, with commas or line breaks between them.
    ///
    /// `3300=circle` is a tap of four frames, `100-160=up+cross` holds from one frame through the other,
    /// `100-=left` never lets go, and `2:100=start` is on the second pad.
    pub fn press_script(&mut self, text: &str) -> Result<(), Error> {
        for press in text.split([',', '\n', '\r']).map(str::trim).filter(|press| !press.is_empty()) {
            let malformed = || {
                Error::Invalid(format!("`{press}` is not a press such as 3300=circle, 100-160=up+cross or 2:100=start"))
            };
            let (frames, port, buttons) = parse(press).ok_or_else(malformed)?;
            self.press(frames, port.parse().map_err(|_| malformed())?, buttons.parse()?)?;
        }
        Ok(())
    }

    pub(crate) fn follow_script(&mut self) {
        let (console, script) = (self.core.memory.console_mut(), &mut self.script);
        let frame = console.video.blanks;
        if script.applied.replace(frame) != Some(frame) {
            for (index, port) in console.serial.ports.iter_mut().enumerate() {
                let held = script.presses.iter().filter(|(frames, port, _)| *port == index && frames.contains(&frame));
                port.scripted = held.fold(Buttons::NONE, |all, &(.., buttons)| all | buttons);
            }
        }
    }
}
