//! The serial port that the pads and the memory cards share.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::interrupts::{Interrupts, Irq};
use super::{Buttons, Card, NEVER, Pad};

const SENDS: u16 = 1;
const SELECTS: u16 = 1 << 1;
const ACKNOWLEDGE: u16 = 1 << 4;
const RESET: u16 = 1 << 6;
const IRQ_ON_SENT: u16 = 1 << 10;
const IRQ_ON_RECEIVED: u16 = 1 << 11;
const IRQ_ON_ACK: u16 = 1 << 12;
const SECOND_PORT: u16 = 1 << 13;
/// A device asks for the next byte about 10 microseconds after the last, with a pulse of about 3.
const ACK_DELAY: u64 = 338;
const ACK_LENGTH: u64 = 100;
const PAD: u8 = 0x01;
const CARD: u8 = 0x81;
const POLL: u8 = 0x42;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Port {
    pub(crate) pad: Pad,
    /// What a script holds, beside what `pad` does.
    pub(crate) scripted: Buttons,
    pub(crate) card: Option<Card>,
}

impl Default for Port {
    fn default() -> Self {
        Self { pad: Pad::default(), scripted: Buttons::NONE, card: Some(Card::default()) }
    }
}

impl Port {
    pub(crate) fn poll(&self) -> Vec<u8> {
        self.pad.report(self.scripted)
    }

    /// The answer to the last byte of `sent`, and whether the device asks for another.
    fn exchange(&mut self, sent: &[u8]) -> (u8, bool) {
        match (sent, &mut self.card) {
            ([PAD], _) => (0xff, self.pad != Pad::Unplugged),
            ([PAD, command, rest @ ..], _) => {
                let report = self.poll();
                (report.get(rest.len()).copied().unwrap_or(0xff), *command == POLL && rest.len() + 1 < report.len())
            }
            ([CARD], Some(_)) => (0xff, true),
            ([CARD, rest @ ..], Some(card)) => card.exchange(rest),
            _ => (0xff, false),
        }
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Serial {
    pub(crate) ports: [Port; 2],
    mode: u16,
    control: u16,
    rate: u16,
    /// The bytes since a port was selected, and whether its device has stopped listening.
    sent: Vec<u8>,
    ignored: bool,
    waiting: Option<u8>,
    /// The byte on the wire, and when it will have gone.
    sending: Option<(u8, u64)>,
    received: VecDeque<u8>,
    ack_at: Option<u64>,
    ack_until: Option<u64>,
    requests: bool,
}

impl Serial {
    pub(super) fn is_whole(&self) -> bool {
        self.ports.iter().flat_map(|port| &port.card).all(Card::is_whole)
    }

    pub(super) fn read(&mut self, register: u32, now: u64) -> u32 {
        match register {
            0 => self.received.pop_front().unwrap_or(0xff).into(),
            4 => {
                u32::from(self.waiting.is_none())
                    | u32::from(!self.received.is_empty()) << 1
                    | u32::from(self.waiting.is_none() && self.sending.is_none()) << 2
                    | u32::from(self.ack_until.is_some_and(|until| now < until)) << 7
                    | u32::from(self.requests) << 9
            }
            8 => u32::from(self.mode) | u32::from(self.control) << 16,
            _ => u32::from(self.rate) << 16,
        }
    }

    pub(super) fn write(&mut self, register: u32, value: u16, now: u64) {
        match register {
            0 => self.waiting = Some(value as u8),
            8 => self.mode = value & 0x13f,
            10 if value & RESET != 0 => *self = Self { ports: self.ports.clone(), rate: self.rate, ..Self::default() },
            10 => {
                if value & SELECTS == 0 || (value ^ self.control) & SECOND_PORT != 0 {
                    self.sent.clear();
                    (self.ignored, self.ack_at) = (false, None);
                }
                self.requests &= value & ACKNOWLEDGE == 0;
                self.control = value & !ACKNOWLEDGE;
            }
            14 => self.rate = value,
            _ => {}
        }
        self.start_sending(now);
    }

    fn start_sending(&mut self, now: u64) {
        if self.sending.is_none() && self.control & SENDS != 0 {
            let bit = (u64::from(self.rate) * [1, 1, 16, 64][usize::from(self.mode & 3)]).max(1);
            self.sending = self.waiting.take().map(|byte| (byte, now + 8 * bit));
        }
    }

    pub(super) fn next_event(&self) -> u64 {
        [self.sending.map(|(_, at)| at), self.ack_at, self.ack_until].into_iter().flatten().min().unwrap_or(NEVER)
    }

    pub(super) fn catch_up(&mut self, now: u64, interrupts: &mut Interrupts) {
        let mut causes = 0;
        self.ack_until.take_if(|until| *until <= now);
        if self.ack_at.take_if(|at| *at <= now).is_some() {
            (self.ack_until, causes) = (Some(now + ACK_LENGTH), IRQ_ON_ACK);
        }
        if let Some((byte, _)) = self.sending.take_if(|(_, at)| *at <= now) {
            let mut answer = 0xff;
            if self.control & SELECTS != 0 && !self.ignored {
                self.sent.push(byte);
                let more;
                (answer, more) = self.ports[usize::from(self.control & SECOND_PORT != 0)].exchange(&self.sent);
                (self.ignored, self.ack_at) = (!more, more.then_some(now + ACK_DELAY));
            }
            self.received.truncate(7);
            self.received.push_back(answer);
            causes |=
                IRQ_ON_SENT | if self.received.len() >= 1 << (self.control >> 8 & 3) { IRQ_ON_RECEIVED } else { 0 };
            self.start_sending(now);
        }
        if self.control & causes != 0 && !std::mem::replace(&mut self.requests, true) {
            interrupts.raise(Irq::Serial);
        }
    }
}
