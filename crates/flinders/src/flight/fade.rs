//! Fading a launch away.

use flinders_math::digest;

use super::{Flight, Flights};
use crate::context::Context;
use crate::error::in_range;
use crate::span::to_fixed;
use crate::stored::COUNTS;
use crate::time::TICK;
use crate::world::Command;
use crate::{Error, LaunchId, World};

/// A launch that is on its way out.
#[derive(Clone, Copy)]
pub(crate) struct Fade {
    pub launch: LaunchId,
    /// The tick at which it is gone.
    end: u64,
    /// How many ticks all of the fading takes.
    ticks: u32,
}

digest!(Fade { launch, end, ticks });
stored!(Fade as StoredFade { launch: LaunchId, end: u64 = COUNTS, ticks: u32 = 1..=u32::MAX.into() });

impl World {
    /// Has a launch's pieces and models shrink, and its sprites fade, for some seconds. It is then
    /// [discarded](Self::discard). If it is fading already, it goes on from how it looks now.
    pub fn fade(&mut self, launch: LaunchId, seconds: f32) -> Result<(), Error> {
        let time = self.state.context.settings.timebase.time(to_fixed(in_range("a fade", seconds, 0.0, 3600.0)?));
        self.run(Command::Fade(launch, (time.div_ceil(TICK) as u32).max(1))).map(drop)
    }
}

impl Flights {
    pub(crate) fn fade(&mut self, context: &Context, launch: LaunchId, ticks: u32) -> Result<(), Error> {
        self.launches.find(launch).ok_or(Error::StaleId("launch"))?;
        let fade = Fade { launch, end: context.clock + u64::from(ticks), ticks };
        match self.fades.binary_search_by_key(&launch, |fade| fade.launch) {
            Ok(index) => {
                let Fade { end, ticks: whole, .. } = self.fades[index];
                let whole = u64::from(whole) * u64::from(ticks) / end.saturating_sub(context.clock).max(1);
                self.fades[index] = Fade { ticks: whole.clamp(1, u32::MAX.into()) as u32, ..fade };
            }
            Err(index) => self.fades.insert(index, fade),
        }
        Ok(())
    }

    /// Gives a launch whose fading is over, once.
    pub(crate) fn take_faded(&mut self, clock: u64) -> Option<LaunchId> {
        let index = self.fades.iter().position(|fade| fade.end <= clock)?;
        Some(self.fades.remove(index).launch)
    }
}

impl Flight<'_> {
    /// The share of it that fading has left.
    pub(crate) fn unfaded(&self) -> f64 {
        let fades = &self.flights.fades;
        fades.binary_search_by_key(&self.launch.id, |fade| fade.launch).map_or(1.0, |index| {
            let Fade { end, ticks, .. } = fades[index];
            ((end.saturating_sub(self.context.clock) as f64 + self.lag) / f64::from(ticks)).min(1.0)
        })
    }
}
