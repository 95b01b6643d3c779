//! Dynamic resolution: a view that moves is drawn smaller, and enlarged, for as long as frames would be late.

use std::time::Duration;

/// Shares of the view's width and height.
const RESOLUTIONS: [f32; 5] = [1.0, 0.85, 0.72, 0.6, 0.5];
/// In milliseconds. The gap keeps it from going to and fro.
const LATE: f64 = 16.0;
const EASY: f64 = 12.0;
/// How many late frames in a row lower it, and how many easy ones raise it. One alone may be a hitch.
const LATE_FRAMES: u32 = 3;
const EASY_FRAMES: u32 = 20;

#[derive(Default)]
pub(super) struct Pace {
    level: usize,
    late: u32,
    easy: u32,
}

impl Pace {
    pub(super) fn resolution(&self) -> f32 {
        RESOLUTIONS[self.level]
    }

    /// Takes the time of a frame at that resolution.
    pub(super) fn note(&mut self, work: Duration) {
        let work = work.as_secs_f64() * 1000.0;
        self.late = if work > LATE { self.late + 1 } else { 0 };
        self.easy = if work < EASY { self.easy + 1 } else { 0 };
        if self.late == LATE_FRAMES {
            (self.level, self.late) = ((self.level + 1).min(RESOLUTIONS.len() - 1), 0);
        } else if self.easy == EASY_FRAMES {
            (self.level, self.easy) = (self.level.saturating_sub(1), 0);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_settles_on_the_finest_that_keeps_up_and_comes_back() {
        let mut pace = Pace::default();
        let mut run = |milliseconds: f32, frames: usize| {
            let frame = |_| {
                pace.note(Duration::from_secs_f32(milliseconds / 1000.0 * pace.resolution().powi(2)));
                pace.resolution()
            };
            Vec::from_iter((0..frames).map(frame))
        };
        assert_eq!(run(100.0, 1), [1.0]);
        assert_eq!(run(14.0, 100), [1.0; 100]);
        // 24 ms is 17.3 at 0.85, and 12.4 at 0.72.
        assert_eq!(run(24.0, 200)[6..], [0.72; 194]);
        assert_eq!(run(8.0, 100).last(), Some(&1.0));
    }
}
