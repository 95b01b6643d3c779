//! When a layer throws. All is counted from the firing, and not step by step, so that every step
//! rate gives the same flights at the same times.

use core::ops::Range;

use flinders_math::Stream;

use super::Layer;
use crate::span::{FIXED_ONE, Purpose, from_fixed};
use crate::time::{TICK, Timebase, snap};

/// A layer's timetable, in fine times since the effect was fired.
pub(crate) struct Schedule {
    pub start: u64,
    /// When the flow and the repeats stop.
    end: Option<u64>,
    /// Between bursts; 0 for one only.
    period: f64,
    /// The share of the period that may be the rounding of its definition.
    period_error: f64,
    /// Between the flights of the flow; infinite for none.
    pub interval: f64,
    is_by_distance: bool,
}

impl Schedule {
    pub(crate) fn new(layer: &Layer, stream: Stream, timebase: Timebase) -> Self {
        let second = f64::from(timebase.ticks_per_second) * TICK as f64;
        let start = timebase.time(layer.start.pick(stream, Purpose::Start));
        let every = layer.every.pick(stream, Purpose::Every);
        let period = timebase.time(every);
        let is_whole_ticks = period.is_multiple_of(TICK);
        Self {
            start,
            end: timebase.end_of(layer.start, layer.duration, stream),
            period: if is_whole_ticks { period as f64 } else { from_fixed(every) * second },
            period_error: if is_whole_ticks { 0.0 } else { 0.5 / every as f64 },
            interval: second / from_fixed(layer.rate.pick(stream, Purpose::Rate)),
            is_by_distance: layer.spacing.greatest > 0,
        }
    }

    /// The part of some ages in which the layer flows.
    pub(crate) fn flowing(&self, ages: &Range<u64>) -> Range<u64> {
        ages.start.max(self.start)..ages.end.min(self.end.unwrap_or(u64::MAX))
    }

    fn elapsed(&self, time: u64) -> f64 {
        self.end.map_or(time, |end| end.min(time)).saturating_sub(self.start) as f64
    }

    /// How far a fine time that came from a definition may be out: half of one of a definition's
    /// units, at the highest step rate, and as much again for its own rounding.
    const TIME_ERROR: f64 = 240.0 * TICK as f64 / FIXED_ONE as f64 + 1.0;

    pub(crate) fn bursts_before(&self, time: u64) -> u64 {
        if time <= self.start || self.period == 0.0 {
            return (time > self.start).into();
        }
        let periods = self.elapsed(time) / self.period;
        (libm::ceil(snap(periods, periods * self.period_error + Self::TIME_ERROR / self.period)) as u64).max(1)
    }

    /// Of the one with this index.
    pub(crate) fn burst_time(&self, index: u64) -> u64 {
        self.start + Timebase::snap_to_tick(index as f64 * self.period)
    }

    /// How many flights of the flow have left by a time.
    pub(crate) fn flow_by(&self, time: u64) -> u64 {
        snap(self.elapsed(time) / self.interval, Self::TIME_ERROR / self.interval + 1e-4) as u64
    }

    /// Of the one with this index.
    pub(crate) fn flow_time(&self, index: u64) -> u64 {
        self.start + Timebase::snap_to_tick((index + 1) as f64 * self.interval)
    }

    /// Whether there is more to throw, for an emitter of this age that has thrown the bursts before a time.
    pub(crate) fn goes_on(&self, age: u64, bursts_until: u64) -> bool {
        let is_steady = self.period > 0.0 || self.interval.is_finite() || self.is_by_distance;
        bursts_until <= self.start || (is_steady && self.end.is_none_or(|end| age < end))
    }
}

/// A flow that is not at its layer's own rate: a count that rises evenly over some ages, and throws at each whole number.
pub(crate) struct Flow {
    ages: Range<u64>,
    counts: [f64; 2],
}

impl Flow {
    /// `count` gives the count at an age.
    pub(crate) fn new(ages: Range<u64>, count: impl Fn(u64) -> f64) -> Self {
        // A count that should be whole may be a hair less.
        let counts = if ages.is_empty() { [0.0; 2] } else { [ages.start, ages.end].map(|age| count(age) + 1e-6) };
        Self { ages, counts }
    }

    pub(crate) fn len(&self) -> u64 {
        (libm::floor(self.counts[1]) - libm::floor(self.counts[0])) as u64
    }

    /// The age at which the one with this index leaves.
    pub(crate) fn time(&self, index: u64) -> u64 {
        let [from, to] = self.counts;
        let share = (libm::floor(from) + (index + 1) as f64 - from) / (to - from);
        self.ages.start + ((self.ages.end - self.ages.start) as f64 * share.min(1.0)) as u64
    }
}
