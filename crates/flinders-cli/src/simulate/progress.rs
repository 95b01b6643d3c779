use std::io::{Write, stderr};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const STEPS: u64 = 1000;
/// A job that is over sooner says nothing.
const PATIENCE: Duration = Duration::from_secs(1);
const BETWEEN_LINES: Duration = Duration::from_secs(2);

/// Tells standard error how a job is going: as a bar on a terminal, else as an occasional line.
pub(crate) struct Progress {
    bar: ProgressBar,
    due: Mutex<Instant>,
}

impl Progress {
    pub(crate) fn new(label: impl Into<String>) -> Self {
        let style = ProgressStyle::with_template("{msg} [{bar:24}] {percent:>3}%, {eta} left");
        let style = style.unwrap_or_else(|_| ProgressStyle::default_bar()).progress_chars("=> ");
        let bar = ProgressBar::new(STEPS).with_style(style).with_message(label.into());
        Self { bar: bar.with_finish(ProgressFinish::AndClear), due: Mutex::new(Instant::now() + PATIENCE) }
    }

    /// Prints a line without spoiling the bar.
    pub(crate) fn say(&self, line: std::fmt::Arguments<'_>) {
        let _ = self.bar.suspend(|| writeln!(stderr(), "{line}"));
    }

    /// `share` is from 0 to 1.
    pub(crate) fn report(&self, share: f64) {
        let Some(mut due) = self.due.try_lock().ok().filter(|due| Instant::now() >= **due) else { return };
        self.bar.set_position((share * STEPS as f64) as u64);
        if self.bar.is_hidden() {
            *due = Instant::now() + BETWEEN_LINES;
            // The job matters more than the news of it.
            let _ = writeln!(stderr(), "{}: {:.0}%", self.bar.message(), share.min(1.0) * 100.0);
        }
    }
}
