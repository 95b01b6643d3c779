//! A world's time, which is finer than its steps, so that no time in a definition is rounded to them.

use flinders_math::{Stream, Vector, digest, div_round, shift_round};

use crate::span::{Purpose, Span, from_fixed, times_fixed};

/// The alarm of a flight that waits for nothing.
pub(crate) const NEVER: u32 = 0;
/// A tick, in the units of a fine time.
pub(crate) const TICK: u64 = 1 << 16;

/// When something begins, as seen from the end of the tick in which it does.
#[derive(Clone, Copy)]
pub(crate) struct Birth {
    pub tick: u32,
    /// How long it has lasted by then: a fine time of less than a tick.
    pub head_start: u16,
}

impl Birth {
    /// A fine time after a tick, or less than a tick before it.
    pub(crate) fn after(now: u32, time: i64) -> Self {
        let ticks = (time + TICK as i64 - 1).div_euclid(TICK as i64);
        Self { tick: now.wrapping_add(ticks as u32), head_start: (ticks * TICK as i64 - time) as u16 }
    }
}

/// The nearest whole number, if the difference could be the rounding of a number that a user gave.
/// Otherwise 0.1 seconds would be a little over 6 steps, and so take 7.
pub(crate) fn snap(value: f64, slack: f64) -> f64 {
    /// Twice what an `f32` rounds by.
    const RELATIVE: f64 = 1.0 / (1 << 22) as f64;
    let whole = libm::rint(value);
    if (value - whole).abs() <= (slack + value * RELATIVE).min(0.25) { whole } else { value }
}

/// A world's time and gravity, for converting the fixed-point numbers of a definition.
///
/// A metre is 2^16 units and a velocity has 8 more bits, so fixed-point metres are velocity units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timebase {
    pub ticks_per_second: u32,
    /// Metres a second squared, downwards.
    pub gravity: i64,
}

digest!(Timebase { ticks_per_second, gravity });

impl Timebase {
    fn rate(self) -> i64 {
        self.ticks_per_second.into()
    }

    /// Seconds as a fine time. Any above 0 stays so.
    pub(crate) fn time(self, seconds: i64) -> u64 {
        if seconds == 0 {
            return 0;
        }
        Self::snap_to_tick(from_fixed(seconds) * f64::from(self.ticks_per_second) * TICK as f64).max(1)
    }

    /// When something with a start and a duration is over, unless it has no end.
    pub(crate) fn end_of(self, start: Span, duration: Span, stream: Stream) -> Option<u64> {
        let duration = self.time(duration.pick(stream, Purpose::Duration));
        (duration > 0).then(|| self.time(start.pick(stream, Purpose::Start)) + duration)
    }

    /// The nearest fine time, or the whole tick that it was meant to be.
    pub(crate) fn snap_to_tick(time: f64) -> u64 {
        // A thousandth of a tick covers the rounding of a few hundred times that were added up.
        libm::rint(snap(time / TICK as f64, 1e-3) * TICK as f64) as u64
    }

    pub(crate) fn length(metres: i64) -> i64 {
        shift_round(metres, 8)
    }

    pub(crate) fn speed(self, metres_a_second: i64) -> i64 {
        div_round(metres_a_second, self.rate())
    }

    /// A velocity of this speed along a unit vector.
    pub(crate) fn velocity(self, direction: Vector, metres_a_second: i64) -> Vector {
        direction.scale(self.speed(metres_a_second).clamp(-1 << 30, 1 << 30))
    }

    pub(crate) fn gravity(self, factor: i64) -> i32 {
        let half = div_round(-times_fixed(self.gravity, factor), 2 * self.rate() * self.rate());
        2 * half.clamp(-1 << 26, 1 << 26) as i32
    }

    pub(crate) fn spin(self, degrees_a_second: i64) -> i64 {
        div_round(degrees_a_second, 360 * 256 * self.rate())
    }

    pub(crate) fn drag(self, each_second: i64) -> f64 {
        from_fixed(each_second) / f64::from(self.ticks_per_second)
    }

    /// The alarm that rings in the step in which a life ends; for no time, never.
    pub(crate) fn alarm(self, birth: Birth, seconds: i64) -> u32 {
        let end = Birth::after(birth.tick, self.time(seconds) as i64 - i64::from(birth.head_start));
        if seconds == 0 { NEVER } else { end.tick.max(NEVER + 1) }
    }
}
