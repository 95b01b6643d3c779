use std::collections::VecDeque;
use std::fmt;
use std::time::Duration;

/// A minute's worth.
const KEPT_FRAMES: usize = 3600;

/// How long a window's latest frames took.
#[derive(Clone, Debug, Default)]
pub struct FrameTimes {
    frames: u64,
    /// The sum of their resolutions.
    resolutions: f64,
    /// Each frame's work, and the time since the one before began.
    latest: VecDeque<[Duration; 2]>,
}

impl FrameTimes {
    pub(super) fn add(&mut self, work: Duration, interval: Duration, resolution: f32) {
        // The first frame has waited for the window to open.
        if self.frames > 0 {
            self.latest.push_back([work, interval]);
        }
        self.latest.drain(..self.latest.len().saturating_sub(KEPT_FRAMES));
        self.frames += 1;
        self.resolutions += f64::from(resolution);
    }

    /// How many frames were shown in all.
    pub fn frames(&self) -> u64 {
        self.frames
    }

    /// The mean share of its width at which the view was drawn.
    pub fn resolution(&self) -> f64 {
        self.resolutions / self.frames.max(1) as f64
    }

    /// The mean rate, which the window holds to at most 60.
    pub fn frames_a_second(&self) -> f64 {
        let total: Duration = self.latest.iter().map(|[_, interval]| interval).sum();
        if total.is_zero() { 0.0 } else { self.latest.len() as f64 / total.as_secs_f64() }
    }

    /// The milliseconds within which this share of frames, from 0 to 1, were simulated, drawn and shown.
    pub fn milliseconds(&self, share: f64) -> f64 {
        let mut works = Vec::from_iter(self.latest.iter().map(|[work, _]| *work));
        works.sort_unstable();
        let rank = ((works.len() as f64 * share.min(1.0)).ceil() as usize).saturating_sub(1);
        works.get(rank).map_or(0.0, |work| work.as_secs_f64() * 1000.0)
    }
}

impl fmt::Display for FrameTimes {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (rate, median, slow) = (self.frames_a_second(), self.milliseconds(0.5), self.milliseconds(0.99));
        write!(formatter, "{rate:.1} frames a second; half within {median:.1} ms, 99% within {slow:.1} ms")
    }
}
