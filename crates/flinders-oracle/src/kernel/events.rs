//! Events: flags to wait for, or functions to call, when something of a class happens.

use super::layout::{EVENT_SIZE, EVENTS};
use super::{Call, FAILED};
use crate::Error;

const FIRST_HANDLE: u32 = 0xf100_0000;
// An event's states, in its second word.
pub(super) const FREE: u32 = 0;
pub(super) const DISABLED: u32 = 0x1000;
pub(super) const WAITING: u32 = 0x2000;
const READY: u32 = 0x4000;
// Its modes.
const CALLS: u32 = 0x1000;
const MARKS: u32 = 0x2000;

struct Event {
    address: u32,
    class: u32,
    state: u32,
    what: u32,
    mode: u32,
    callback: u32,
}

impl Call<'_> {
    fn events(&self) -> impl Iterator<Item = Event> {
        self.entries(EVENTS, EVENT_SIZE).map(|address| {
            let [class, state, what, mode, callback] =
                [0, 4, 8, 12, 16].map(|offset| self.word(address.wrapping_add(offset)));
            Event { address, class, state, what, mode, callback }
        })
    }

    /// The one whose handle is the first argument.
    fn event(&self) -> Option<Event> {
        self.events().nth(self.arguments[0] as usize & 0xffff)
    }

    fn set_state(&mut self, event: &Event, state: u32) {
        self.set_word(event.address.wrapping_add(4), state);
    }

    pub(super) fn awaits(&self, class: u32) -> bool {
        self.events().any(|event| event.class == class && event.state == WAITING)
    }

    pub(super) fn open_event(&mut self) -> u32 {
        let Some((index, event)) = (0..).zip(self.events()).find(|(_, event)| event.state == FREE) else {
            return FAILED;
        };
        let [class, what, mode, callback] = self.arguments;
        self.set_words(event.address, &[class, DISABLED, what, mode, callback]);
        FIRST_HANDLE + index
    }

    /// Enables, disables or closes an event that is open.
    pub(super) fn change_event(&mut self, state: u32) -> u32 {
        self.event().filter(|event| event.state != FREE).iter().for_each(|event| self.set_state(event, state));
        1
    }

    pub(super) fn test_event(&mut self) -> u32 {
        self.event().filter(|event| event.state == READY).map(|event| self.set_state(&event, WAITING)).is_some().into()
    }

    pub(super) fn wait_event(&mut self) -> Result<(), Error> {
        match self.event().map(|event| event.state) {
            Some(WAITING) => return self.wait_for_interrupt("an event"),
            // It was opened by code that has not run, so its answer is not known.
            None | Some(FREE) if !self.machine.is_booted() => {
                return Err(crate::Cause::EndlessWait("an event that was never opened").into());
            }
            _ => {}
        }
        let result = self.test_event();
        self.give(result);
        Ok(())
    }

    fn matching(&self, class: u32, what: u32, state: u32) -> Vec<Event> {
        let of_class = self.entries(EVENTS, EVENT_SIZE).any(|address| self.word(address) == class);
        let events = self.events().take_while(|_| of_class);
        events.filter(|event| (event.class, event.what, event.state) == (class, what, state)).collect()
    }

    pub(super) fn deliver(&mut self, class: u32, what: u32) {
        for event in self.matching(class, what, WAITING) {
            match event.mode {
                MARKS => self.set_state(&event, READY),
                CALLS if event.callback != 0 => self.callbacks.push(event.callback),
                _ => {}
            }
        }
    }

    pub(super) fn undeliver(&mut self, class: u32, what: u32) {
        self.matching(class, what, READY).iter().for_each(|event| self.set_state(event, WAITING));
    }
}
