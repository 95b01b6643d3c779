//! A game played by its scene's script.

use std::collections::VecDeque;

use flinders::{DrawList, DrawMesh, Error};
use glam::DVec3;

use crate::game::space::{Pose, narrow, wide};
use crate::game::step::SLACK;
use crate::{Cue, Game, Input, View, When};

/// With no length given, a round goes on for this long after the last thing that has a time.
const AFTERMATH_SECONDS: f64 = 4.0;
/// No flight or object has it.
const PLAYER_IDENTITY: u64 = u64::MAX;

/// A [`Game`] whose input comes from its scene's [script](crate::Scene::script).
///
/// ```
/// use flinders_scene::{Game, Round, Scene};
///
/// let mut scene = Scene::default();
/// scene.seconds = Some(0.5);
/// let mut round = Round::new(Game::new(&scene)?);
/// while round.seconds() < round.length() {
///     round.step(None)?;
/// }
/// assert_eq!(round.game().world().steps(), 30);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Round {
    game: Game,
    /// In ticks of `rate` to a second. Unlike the world's clock, it never pauses.
    clock: u64,
    rate: u32,
    /// How many cues have begun.
    begun: usize,
    /// Points to click on, one in each step.
    clicks: VecDeque<[f32; 3]>,
    pointer: Option<([f32; 3], f64)>,
}

impl Cue {
    /// How much of it is done, from 0 to 1.
    fn progress(&self, now: f64) -> f64 {
        let gone = now + SLACK - self.time;
        if gone >= self.seconds { 1.0 } else { (gone / self.seconds).max(0.0) }
    }
}

impl Round {
    /// The script's start.
    pub fn new(game: Game) -> Self {
        let rate = if game.world().rules().is_classic() { 300 } else { game.world().step_rate() };
        Self { game, clock: 0, rate, begun: 0, clicks: VecDeque::new(), pointer: None }
    }

    /// The game being played.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The same, to change.
    pub fn game_mut(&mut self) -> &mut Game {
        &mut self.game
    }

    /// How long it has gone on.
    pub fn seconds(&self) -> f64 {
        self.clock as f64 / f64::from(self.rate)
    }

    /// How long it is meant to last.
    pub fn length(&self) -> f64 {
        let scene = self.game.scene();
        let times = scene.triggers.iter().map(|trigger| if let When::Time(time) = trigger.when { time } else { 0.0 });
        let cues = scene.script.iter().map(|cue| cue.time + cue.seconds);
        let last = times.chain(cues).chain(scene.objects.iter().filter_map(|prop| prop.fuse)).fold(0.0, f64::max);
        scene.seconds.unwrap_or(last + AFTERMATH_SECONDS)
    }

    /// Gives the game one step's input. Under classic rules the step may be given its ticks.
    pub fn step(&mut self, ticks: Option<u32>) -> Result<(), Error> {
        let now = self.seconds();
        while let Some(cue) = self.game.scene().script.get(self.begun).filter(|cue| cue.time <= now + SLACK) {
            let spot = cue.click.and_then(|index| self.game.spot_to_click(index, self.camera().eye));
            self.clicks.extend(spot.or(cue.click_at));
            self.game.set_reconstructing(cue.reconstruction.unwrap_or(self.game.is_reconstructing()));
            self.begun += 1;
        }
        let (eye, click) = (self.camera().eye, self.clicks.pop_front());
        self.pointer = click.map(|point| (point, now)).or(self.pointer);
        let click = click.map(|point| [eye, narrow(wide(point) - wide(eye))]);
        self.game.step(&Input { click, player: self.player().map(|pose| narrow(pose.at)), ticks })?;
        let is_first = self.clock == 0;
        self.clock += u64::from(ticks.unwrap_or(self.rate / self.game.world().step_rate()));
        self.collect(now, is_first)
    }

    /// Collects the fragments that fall due in the step which began at `from`.
    fn collect(&mut self, from: f64, is_first: bool) -> Result<(), Error> {
        let total = |cues: &[Cue], now: f64| -> u64 {
            cues.iter().map(|cue| (cue.progress(now) * f64::from(cue.collect)) as u64).sum()
        };
        let script = &self.game.scene().script;
        let due = total(script, self.seconds()) - if is_first { 0 } else { total(script, from) };
        let ready = self.game.world().flights().filter(|flight| flight.is_collectable() && flight.is_resting());
        let wanted = if self.game.is_reconstructing() { 0 } else { due.try_into().unwrap_or(usize::MAX) };
        for (fragment, position) in Vec::from_iter(ready.take(wanted).map(|flight| (flight.id(), flight.position()))) {
            self.game.world_mut().collect(fragment)?;
            self.pointer = Some((position, from));
        }
        Ok(())
    }

    fn cues(&self) -> &[Cue] {
        &self.game.scene().script[..self.begun]
    }

    fn player(&self) -> Option<Pose> {
        let walks = self.cues().iter().filter_map(|cue| Some((wide(cue.walk?), cue.progress(self.seconds()))));
        let (mut feet, mut facing) = (self.game.scene().player.at.map(wide), DVec3::Z);
        for (goal, progress) in walks {
            let from = feet.unwrap_or(goal);
            feet = Some(from + (goal - from) * progress);
            facing += ((goal - from).with_y(0.0).normalize_or(facing) - facing) * (progress * 5.0).min(1.0);
        }
        Some(Pose::new(feet?, DVec3::Y * libm::atan2(facing.x, facing.z).to_degrees()))
    }

    /// Where the script has the camera.
    pub fn camera(&self) -> View {
        let moves = self.cues().iter().filter_map(|cue| Some((cue.camera?, cue.progress(self.seconds()) as f32)));
        moves.fold(self.game.camera(), |from, (to, progress)| {
            let between = |from: f32, to: f32| from + (to - from) * progress * progress * (3.0 - 2.0 * progress);
            let point = |from: [f32; 3], to: [f32; 3]| [0, 1, 2].map(|axis| between(from[axis], to[axis]));
            let (eye, target) = (point(from.eye, to.eye), point(from.target, to.target));
            View { eye, target, fov_degrees: between(from.fov_degrees, to.fov_degrees) }
        })
    }

    /// The script's latest words.
    pub fn caption(&self) -> &str {
        self.cues().iter().rev().find_map(|cue| cue.caption.as_deref()).unwrap_or_default()
    }

    /// The point last clicked or collected from, and how many seconds ago that was.
    pub fn pointer(&self) -> Option<([f32; 3], f64)> {
        self.pointer.map(|(point, time)| (point, self.seconds() - time))
    }

    /// As [`Game::draw`], with the player too.
    pub fn draw(&self, list: &mut DrawList) {
        self.game.draw(list);
        let scene = self.game.scene();
        let Some((mesh, mut pose)) = scene.player.mesh.as_ref().zip(self.player()) else { return };
        if self.cues().iter().any(|cue| cue.walk.is_some() && cue.progress(self.seconds()) < 1.0) {
            pose.rotation *= Pose::new(DVec3::ZERO, DVec3::Z * 7.0 * libm::sin(self.seconds() * 14.0)).rotation;
        }
        if !self.game.is_reconstructing() {
            list.meshes
                .push(DrawMesh::new(mesh, pose.transform([scene.world.units_per_metre; 3])).identity(PLAYER_IDENTITY));
        }
    }
}
