//! Takes from a run what its outputs need.

use flinders::DrawList;
use flinders_assets::Bake;
use flinders_render::{Film, Shot};

use super::{CameraChoice, Length, Plan, SLACK_SECONDS, Simulation};
use crate::Error;

/// How long a looping picture with an opening shot holds that, and holds its last.
const OPENING_MS: u32 = 600;
const CLOSING_MS: u32 = 900;

/// Films a [`Run`](crate::Run), bakes it, does both or does neither.
pub struct Recorder {
    film: Film,
    bake: Bake,
    is_filming: bool,
    is_baking: bool,
    bakes_sprites: bool,
    opening: Option<DrawList>,
    camera: CameraChoice,
    fps: f64,
    filmed_seconds: f64,
    /// The size of picture by which to trim the film, if it is to be.
    trim: Option<[u32; 2]>,
    frames: u32,
    /// Those still to be added.
    pauses: [u32; 2],
}

impl Recorder {
    /// One that keeps nothing yet.
    pub fn new(plan: &Plan) -> Self {
        let mut film = Film::new(plan.stage, plan.look);
        film.framing = plan.framing.clone().y_down(plan.stage.y_down).within(plan.arena);
        plan.subject.iter().for_each(|&corners| film.framing.keep_box(corners));
        film.scenery.clone_from(&plan.scenery);
        // A baked file stays upright, where a trace is turned back to the model's own axes.
        let [x, y, z] = plan.axes.offset;
        let mut bake =
            Bake::default().y_down(plan.stage.y_down).offset(if plan.axes.turned { [x, -y, -z] } else { [x, y, z] });
        plan.scenery.iter().filter(|_| plan.bakes_scenery).for_each(|draw| bake.add_scenery(draw));

        let is_open_ended = plan.length == Length::UntilOver;
        Self {
            film,
            bake,
            is_filming: false,
            is_baking: false,
            bakes_sprites: plan.bakes_sprites,
            opening: plan.opening.clone(),
            camera: plan.camera,
            fps: plan.fps,
            filmed_seconds: plan.filmed_seconds.filter(|_| is_open_ended).unwrap_or(f64::MAX),
            trim: (plan.trims && is_open_ended).then_some(plan.size),
            frames: 0,
            pauses: plan.opening.as_ref().map_or([0; 2], |_| [OPENING_MS, if is_open_ended { CLOSING_MS } else { 0 }]),
        }
    }

    /// Sets whether it keeps frames for a [`film`](Self::film).
    #[must_use]
    pub fn filming(self, is_filming: bool) -> Self {
        Self { is_filming, ..self }
    }

    /// Sets whether it keeps every step for a [`bake`](Self::bake).
    #[must_use]
    pub fn baking(self, is_baking: bool) -> Self {
        Self { is_baking, ..self }
    }

    /// The steps so far.
    pub fn bake(&self) -> &Bake {
        &self.bake
    }

    /// The frames so far.
    pub fn film(&self) -> &Film {
        &self.film
    }

    /// The same, which from now on pauses at its ends, as a looping picture should.
    pub fn film_with_pauses(&mut self) -> &Film {
        let ([opening, closing], shots) = (std::mem::take(&mut self.pauses), self.film.shots_mut());
        shots.first_mut().into_iter().for_each(|shot| shot.milliseconds += opening);
        shots.last_mut().into_iter().for_each(|shot| shot.milliseconds += closing);
        &self.film
    }

    /// Looks at the simulation before its first step, and after each.
    pub(super) fn observe(&mut self, simulation: &impl Simulation, seconds: f64) -> Result<(), Error> {
        if self.is_baking {
            let mut list = draw(simulation);
            simulation.world().draw_apart(&mut list);
            list.sprites.retain(|_| self.bakes_sprites);
            self.bake.record(seconds, &list).map_err(|cause| Error::TooBigToBake(cause.to_string()))?;
        }
        if let Some(opening) = self.opening.take() {
            self.push(Shot::new(opening, (1000.0 / self.fps) as u32))?;
        }
        // A frame shows the end of the time that it covers, so that the last shows the final state.
        while self.is_filming && self.frame_end(self.frames + 1) <= seconds.min(self.filmed_seconds) + SLACK_SECONDS {
            self.shoot(simulation)?;
        }
        Ok(())
    }

    /// Gives the end of a run a frame, if it fell between two, and trims the film.
    pub(super) fn finish(&mut self, simulation: &impl Simulation, seconds: f64) -> Result<(), Error> {
        let is_owed =
            self.frames == 0 || (self.frame_end(self.frames) + SLACK_SECONDS..self.filmed_seconds).contains(&seconds);
        if self.is_filming && is_owed {
            self.shoot(simulation)?;
        }
        if let Some(size) = self.trim.filter(|_| self.is_filming) {
            self.film.trim(size);
        }
        Ok(())
    }

    fn frame_end(&self, frames: u32) -> f64 {
        f64::from(frames) / self.fps
    }

    fn shoot(&mut self, simulation: &impl Simulation) -> Result<(), Error> {
        let [start, end] =
            [self.frames, self.frames + 1].map(|frames| (self.frame_end(frames) * 1000.0).round() as u32);
        let (mut shot, own) = (Shot::new(draw(simulation), end - start), simulation.camera());
        shot.camera = match self.camera {
            CameraChoice::Own => own,
            CameraChoice::Automatic => None,
            CameraChoice::Fixed(camera) => Some(camera.fov_degrees(own.unwrap_or(camera).fov_degrees)),
        };
        shot.overlay = simulation.overlay(shot.camera);
        self.frames += 1;
        self.push(shot)
    }

    fn push(&mut self, shot: Shot) -> Result<(), Error> {
        self.film.push(shot).map_err(|cause| Error::TooBigToFilm(cause.to_string()))
    }
}

fn draw(simulation: &impl Simulation) -> DrawList {
    let mut list = DrawList::default();
    simulation.draw(&mut list);
    list
}
