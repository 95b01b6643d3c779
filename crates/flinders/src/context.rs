use flinders_math::{Vector, clone_in_place};

use crate::event::{EventData, Events};
use crate::flight::Launch;
use crate::rules::Rulebook;
use crate::settings::Settings;

/// What every subsystem needs of its world: the settings, the time, new ids and somewhere to report.
pub(crate) struct Context {
    pub settings: Settings,
    pub steps: u64,
    /// In ticks.
    pub clock: u64,
    /// The latest id of anything but a flight.
    pub last_id: u64,
    pub events: Events,
}

clone_in_place!(Context { settings, steps, clock, last_id, events });

impl Context {
    pub(crate) fn new(settings: Settings) -> Self {
        Self { settings, steps: 0, clock: 0, last_id: 0, events: Events::default() }
    }

    /// The clock as flights keep it. It wraps after 207 days at the highest rate, harmlessly.
    pub(crate) fn now(&self) -> u32 {
        self.clock as u32
    }

    pub(crate) fn next_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    pub(crate) fn rulebook(&self) -> &'static dyn Rulebook {
        self.settings.rules.rulebook()
    }

    /// Adds an event about one part of a launch, or [all of it](Launch::WHOLE).
    pub(crate) fn notify(&mut self, launch: &Launch, part: u32, position: impl Into<Vector>, data: EventData) {
        self.events.push(self.clock, launch, part, position.into(), data);
    }
}
