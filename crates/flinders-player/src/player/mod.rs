//! The player: its state, and the passing of time.

mod actions;
mod controls;
mod files;
mod screen;

use std::fmt;
use std::path::Path;

use flinders::{DrawList, EventKind, World};
use flinders_assets::Source;
use flinders_render::{Camera, Picture, Renderer};
use flinders_scene::Prop;
use glam::Vec3;

pub(crate) use actions::Action;
use controls::Controls;

use crate::content::{Content, stem};
use crate::hud::{Notices, Toolbar};
use crate::orbit::Orbit;
use crate::play::Turn;
use crate::timeline::Timeline;
use crate::{Error, Kind, Request, Settings, Simulation};

/// After a longer frame the world falls behind the clock, so that it cannot fall ever further.
const LONGEST_FRAME_SECONDS: f64 = 0.1;
/// A frame within this many steps of a whole number takes just that many, so that motion is even.
const JITTER_STEPS: f64 = 0.1;
const REWIND_SPEED: f64 = 2.0;

/// A scene, an effect, a model or a track being played, with its camera, its past and its screen.
///
/// The host calls [`handle`](Self::handle) as events come. Once a frame it calls [`advance`](Self::advance)
/// and [`draw`](Self::draw), and carries out the [requests](Self::take_requests).
pub struct Player {
    settings: Settings,
    content: Content,
    /// Models that were dropped on it, which a new round keeps.
    dropped: Vec<Prop>,
    timeline: Timeline,
    orbit: Orbit,
    controls: Controls,
    is_paused: bool,
    /// Time runs this many times slower.
    slowness: u32,
    /// The part of a step that is owed.
    carry: f64,
    shows_help: bool,
    /// Why the files cannot be reloaded.
    mistake: Option<Error>,
    /// How many of the limits that this round has met have been told of. A rewind does not tell of them again.
    limits_told: usize,
    notices: Notices,
    requests: Vec<Request>,
    /// Whether something has happened that the last picture may not show.
    is_stale: bool,
    renderer: Renderer,
    list: DrawList,
    /// What the camera sees, which is all of the screen but the toolbar.
    view: Picture,
    screen: Picture,
}

impl Player {
    /// Starts on a file, a built-in scene, an effect's preset, or the built-in track `race`.
    pub fn open(source: &Source, name_or_path: impl AsRef<Path>, settings: &Settings) -> Result<Self, Error> {
        let path = name_or_path.as_ref();
        let kind = settings.kind.unwrap_or_else(|| Kind::of(source, path, settings));
        let content = Content::read(source, path, kind, settings)?;
        let mut player = Self {
            settings: settings.clone(),
            dropped: Vec::new(),
            timeline: Timeline::new(&content.start),
            orbit: home(&content),
            content,
            controls: Controls::default(),
            is_paused: settings.paused,
            slowness: 1,
            carry: 0.0,
            shows_help: false,
            mistake: None,
            limits_told: 0,
            notices: Notices::default(),
            requests: Vec::new(),
            is_stale: true,
            renderer: Renderer::new(settings.look).threads(settings.threads),
            list: DrawList::default(),
            view: Picture::new(1, 1),
            screen: Picture::new(1, 1),
        };
        player.resize(settings.size);
        player.greet();
        Ok(player)
    }

    /// Lets seconds of real time pass. Gives whether there is a new picture to draw.
    pub fn advance(&mut self, seconds: f64) -> bool {
        let seconds = if seconds > 0.0 { seconds.min(LONGEST_FRAME_SECONDS) } else { 0.0 };
        let has_changed = self.notices.age(seconds as f32) | self.move_camera(seconds as f32);
        let steps = seconds * f64::from(self.timeline.step_rate()) / f64::from(self.slowness);
        if self.controls.is_rewinding() {
            let back = self.owe(steps * REWIND_SPEED);
            self.seek(self.timeline.step().saturating_sub(back));
        } else {
            for _ in 0..if self.is_running() { self.owe(steps) } else { 0 } {
                if self.is_running() {
                    self.step(self.turn());
                }
            }
        }
        self.controls.end_frame();
        has_changed || self.is_stale || self.is_running()
    }

    /// What it has asked for since this was last called.
    pub fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.requests)
    }

    /// Shows a line on the screen for a few seconds.
    pub fn announce(&mut self, text: &str) {
        self.notices.announce(text);
    }

    /// The world as it is now.
    pub fn world(&self) -> &World {
        self.timeline.now().world()
    }

    /// A hash of all the state: the world's, and in a race the cars' too.
    pub fn hash(&self) -> u64 {
        self.timeline.now().hash()
    }

    /// Where it is all seen from.
    pub fn camera(&self) -> Camera {
        let (now, start) = (self.timeline.now(), &self.content.start);
        let walked = now.walker().zip(start.walker()).map(|(now, start)| now.feet(self.fraction()) - start.feet(1.0));
        if now.game().is_some() { self.orbit.camera(walked.unwrap_or(Vec3::ZERO)) } else { now.own_camera() }
    }

    /// The width and height of the top part of the picture, which the [camera](Self::camera) fills.
    pub fn view_size(&self) -> [u32; 2] {
        self.view.size()
    }

    /// For a window: what is open, and whenever time stands still the step and the hash.
    pub fn title(&self) -> String {
        let name = stem(&self.content.path);
        let state = match (self.timeline.now().is_reconstructing(), self.is_paused) {
            (true, _) => format!(" - reconstruction at {}", self.moment()),
            (false, true) => format!(" - paused at {}", self.moment()),
            (false, false) => String::new(),
        };
        format!("{name}{}{state} - Flinders", if self.mistake.is_some() { " (has a mistake)" } else { "" })
    }

    fn moment(&self) -> String {
        format!("step {}, hash {:016x}", self.timeline.step(), self.hash())
    }

    fn is_running(&self) -> bool {
        !self.is_paused && !self.timeline.now().is_reconstructing()
    }

    /// How far into the last step the picture is.
    fn fraction(&self) -> f32 {
        if self.is_paused { 1.0 } else { self.carry as f32 }
    }

    /// Gives the whole steps that are now due.
    fn owe(&mut self, steps: f64) -> u64 {
        let is_whole = steps > 0.5 && (steps - steps.round()).abs() < JITTER_STEPS;
        let owed = self.carry + if is_whole { steps.round() } else { steps };
        self.carry = owed.fract();
        owed as u64
    }

    /// Gives whether the step could be taken.
    fn step(&mut self, turn: Turn) -> bool {
        self.is_stale = true;
        if let Err(cause) = self.timeline.take(turn) {
            self.is_paused = true;
            self.warn(format!("{}: {cause}", self.content.path.display()));
            return false;
        }
        let Some(game) = self.timeline.now().game() else { return true };
        for event in game.world().events() {
            let point = game.point_in_scene(event.position);
            match event.kind {
                EventKind::Collected { robot, .. } => self.notices.pop_up(point, "+1", robot.is_none()),
                // With no object it may be an effect that is being written, which words would hide.
                EventKind::Sound(cue) if event.tag != 0 && !is_of_a_substance(game.world(), &cue) => {
                    self.notices.pop_up(point, &format!("{}!", cue.to_uppercase()), false)
                }
                _ => {}
            }
        }
        while let Some(warning) = self.timeline.tally().limits_met().get(self.limits_told) {
            self.limits_told += 1;
            self.warn(format!("{}: {warning}", self.content.path.display()));
        }
        true
    }

    /// Pauses at another step.
    fn seek(&mut self, step: u64) {
        let is_reconstructing = self.timeline.now().is_reconstructing();
        self.timeline.set_reconstructing(false);
        self.timeline.seek(step);
        self.timeline.set_reconstructing(is_reconstructing);
        (self.is_paused, self.is_stale) = (true, true);
        self.notices.clear_pop_ups();
    }

    fn warn(&mut self, text: String) {
        if !self.settings.embedded {
            self.notices.warn(&text);
        }
        self.requests.push(Request::Warn(text));
    }

    fn resize(&mut self, [width, height]: [u32; 2]) {
        self.screen = Picture::new(width, height);
        self.view = Picture::new(width, self.toolbar().map_or(height, |toolbar| toolbar.top().max(1) as u32));
    }

    fn toolbar(&self) -> Option<Toolbar> {
        (!self.settings.embedded).then(|| Toolbar::new(self.screen.size(), self.content.kind == Kind::Track))
    }
}

impl fmt::Debug for Player {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Player({})", self.title())
    }
}

fn home(content: &Content) -> Orbit {
    Orbit::new(&content.start.own_camera(), content.start.game().and_then(|game| game.scene().floor))
}

/// Every piece that lands has such a cue, and their words would hide the break.
fn is_of_a_substance(world: &flinders::World, cue: &str) -> bool {
    let substances =
        world.flights().filter_map(|flight| flight.piece()).flat_map(|(fracture, _)| fracture.substances());
    substances.flat_map(|it| [&it.break_sound, &it.hit_sound]).any(|own| own.as_deref() == Some(cue))
}
