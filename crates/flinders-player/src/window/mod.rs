//! A player in a desktop window, drawn with no graphics card.

mod desktop;
mod input;
mod meter;
mod pace;
mod pane;
mod watch;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use flinders_assets::Source;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow};
use winit::keyboard::ModifiersState;
use winit::window::WindowId;

pub use meter::FrameTimes;
use pace::Pace;
use pane::Pane;
use watch::Watch;

use crate::{Error, Event, Key, Player, Request};

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 60);

/// Shows a player until its window is closed, or for so many frames, and gives how long they took.
///
/// It reloads files that change, takes dropped ones, and saves pictures and replays in the current
/// folder under names that are free. `log` is told of each warning and each file saved. A program can
/// call this only once, and only from its main thread.
pub fn run_in_window(player: &mut Player, frames: Option<u64>, log: impl FnMut(&str)) -> Result<FrameTimes, Error> {
    let event_loop = desktop::connect()?;
    let now = Instant::now();
    let mut shell = Shell {
        watch: Watch::new(player),
        player,
        log,
        frames,
        pane: None,
        modifiers: ModifiersState::empty(),
        dropped: Vec::new(),
        last_frame: now,
        next_frame: now,
        times: FrameTimes::default(),
        pace: Pace::default(),
        is_coarse: false,
        failure: None,
    };
    event_loop.run_app(&mut shell).map_err(|error| Error::Window(error.to_string()))?;
    shell.failure.map_or(Ok(shell.times), Err)
}

struct Shell<'a, L> {
    player: &'a mut Player,
    log: L,
    frames: Option<u64>,
    pane: Option<Pane>,
    watch: Watch,
    modifiers: ModifiersState,
    /// Since the last frame.
    dropped: Vec<PathBuf>,
    last_frame: Instant,
    next_frame: Instant,
    times: FrameTimes,
    pace: Pace,
    /// Whether what is shown was enlarged.
    is_coarse: bool,
    failure: Option<Error>,
}

impl<L: FnMut(&str)> ApplicationHandler for Shell<'_, L> {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        if self.pane.is_none() {
            match Pane::open(event_loop, self.player) {
                Ok(pane) => self.pane = Some(pane),
                Err(error) => self.fail(event_loop, error),
            }
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        let Some(pane) = &mut self.pane else { return };
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::RedrawRequested => pane.is_damaged = true,
            WindowEvent::Resized(size) => pane.fit(size, self.player),
            WindowEvent::ModifiersChanged(modifiers) => self.modifiers = modifiers.state(),
            WindowEvent::DroppedFile(path) => self.dropped.push(path),
            other => match input::translate(&other, pane.zoom()) {
                // Those are the desktop's shortcuts.
                Some(Event::KeyDown(_)) if !(self.modifiers - ModifiersState::SHIFT).is_empty() => {}
                Some(Event::KeyDown(Key::Character('f'))) => self.player.announce(&self.times.to_string()),
                Some(event) => self.player.handle(event),
                None => {}
            },
        }
    }

    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let now = Instant::now();
        if now >= self.next_frame && !event_loop.exiting() {
            self.next_frame = (self.next_frame + FRAME).max(now);
            if let Err(error) = self.frame(event_loop, now) {
                self.fail(event_loop, error);
            }
        }
        event_loop.set_control_flow(ControlFlow::WaitUntil(self.next_frame));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // It must go while there is still a connection to the desktop.
        self.pane = None;
    }
}

impl<L: FnMut(&str)> Shell<'_, L> {
    fn frame(&mut self, event_loop: &ActiveEventLoop, now: Instant) -> Result<(), Error> {
        self.take_dropped();
        self.watch.poll(self.player, now);
        for request in self.player.take_requests() {
            match request {
                Request::Save { name, bytes } => self.save(&name, &bytes),
                Request::Warn(text) => (self.log)(&format!("warning: {text}")),
                Request::Quit => event_loop.exit(),
            }
        }
        let interval = now - std::mem::replace(&mut self.last_frame, now);
        let Some(pane) = &mut self.pane else { return Ok(()) };
        let has_changed = self.player.advance(interval.as_secs_f64());
        if has_changed || self.is_coarse || pane.is_damaged || self.frames.is_some() {
            // A view that has come to rest is drawn again in full.
            let resolution = if has_changed { self.pace.resolution() } else { 1.0 };
            self.player.set_resolution(resolution);
            pane.show(self.player)?;
            self.is_coarse = resolution < 1.0;
            self.times.add(now.elapsed(), interval, resolution);
            if has_changed {
                self.pace.note(now.elapsed());
            }
        }
        if self.frames.is_some_and(|frames| self.times.frames() >= frames) {
            event_loop.exit();
        }
        Ok(())
    }

    fn take_dropped(&mut self) {
        if !self.dropped.is_empty() {
            self.player.drop_files(&Source::disk(), &std::mem::take(&mut self.dropped));
            self.watch = Watch::new(self.player);
        }
    }

    fn save(&mut self, name: &str, bytes: &[u8]) {
        let path = unused_name(Path::new(name));
        let news = match flinders_assets::OutputFile::with_bytes(&path, bytes).and_then(|file| file.commit()) {
            Ok(()) => format!("saved {}", path.display()),
            Err(error) => format!("not saved: {error}"),
        };
        self.player.announce(&news);
        (self.log)(&news);
    }

    fn fail(&mut self, event_loop: &ActiveEventLoop, error: Error) {
        self.failure = Some(error);
        event_loop.exit();
    }
}

/// Always numbered, as a model's texture often has the model's own name.
fn unused_name(name: &Path) -> PathBuf {
    let [stem, extension] = [name.file_stem(), name.extension()].map(|part| part.unwrap_or_default().display());
    let mut paths = (1..u32::MAX).map(|number| PathBuf::from(format!("{stem}-{number}.{extension}")));
    paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
}
