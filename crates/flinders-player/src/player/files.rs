//! Opening, reloading and dropping files.

use std::path::{Path, PathBuf};

use flinders_assets::{Model, Source};
use flinders_scene::Game;
use glam::{Vec2, Vec3};

use super::{Player, home};
use crate::content::{Content, stem};
use crate::play::{Play, Turn};
use crate::timeline::Timeline;
use crate::walker::ground_under;
use crate::{Error, Kind, LoneModel, Request};

/// Far enough apart, in metres, for a dropped model to be clear of an object.
const ELBOW_ROOM: f32 = 1.9;
/// Past this many, warnings are only logged.
const WARNINGS_SHOWN: usize = 3;
const ONE_AT_A_TIME: &str = "it was not opened, as the player shows one scene or track at a time";

impl Player {
    /// The files to watch for changes: those that it was read from, and any that has a mistake.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        let at_fault = match &self.mistake {
            Some(Error::File(error)) => Some(error.path()),
            _ => None,
        };
        self.content.files.iter().map(AsRef::as_ref).chain(at_fault)
    }

    /// What is wrong with the files, if the last [`reload`](Self::reload) failed.
    pub fn mistake(&self) -> Option<&Error> {
        self.mistake.as_ref()
    }

    /// Reads its files again, and starts a new round from where the camera is. A mistake in them is
    /// shown on the screen, and the last good version goes on.
    pub fn reload(&mut self, source: &Source) {
        self.is_stale = true;
        match Content::read(source, &self.content.path, self.content.kind, &self.settings) {
            Ok(content) => {
                if home(&content) != home(&self.content) {
                    self.orbit = home(&content);
                }
                self.adopt(content);
                self.announce(&format!("Reloaded {}", stem(&self.content.path)));
            }
            Err(error) => {
                if self.mistake.as_ref().is_none_or(|last| last.to_string() != error.to_string()) {
                    self.requests.push(Request::Warn(error.to_string()));
                }
                self.mistake = Some(error);
            }
        }
    }

    /// Adds a model to the scene, in front of the camera, to be smashed. A scene or a track, or a model
    /// dropped on a race or on another model, is opened in its place. A failure is shown on the screen.
    pub fn drop_file(&mut self, source: &Source, path: impl AsRef<Path>) {
        self.drop_files(source, &[path.as_ref().to_owned()]);
    }

    /// As [`drop_file`](Self::drop_file), for files that came together. One scene or track is opened, and
    /// the models stand side by side. Each file that is neither played nor used gets a warning.
    pub fn drop_files(&mut self, source: &Source, paths: &[PathBuf]) {
        let mut failures = Vec::new();
        let mut readable = Vec::new();
        for path in paths {
            match Kind::of(source, path, &self.settings) {
                Kind::Model => {}
                kind => match Content::read(source, path, kind, &self.settings) {
                    Ok(content) => readable.push(content),
                    Err(error) => failures.push((path, error)),
                },
            }
        }
        // The one that draws on the most files is the scene, and the others may be its effects.
        readable.sort_by_key(|content| content.files.len());
        let (mut used, mut has_opened) = (Vec::new(), false);
        if let Some(content) = readable.pop() {
            (used, has_opened) = (content.files.clone(), true);
            self.replace(content);
        }
        let passed_over = Vec::from_iter(readable.into_iter().map(|content| content.path));
        for path in paths {
            if used.contains(path) || failures.iter().any(|(failed, _)| *failed == path) {
                continue;
            }
            let outcome = match self.content.kind {
                _ if passed_over.contains(path) => Err(Error::unplayable(path, ONE_AT_A_TIME)),
                Kind::Track if has_opened => Err(Error::unplayable(path, ONE_AT_A_TIME)),
                kind if has_opened || kind == Kind::Scene => self.add_model(source, path),
                _ => Content::read(source, path, Kind::Model, &self.settings).map(|content| {
                    has_opened = true;
                    self.replace(content);
                    self.content.files.clone()
                }),
            };
            match outcome {
                Ok(files) => used.extend(files),
                Err(error) => failures.push((path, error)),
            }
        }
        self.is_stale = true;
        for (_, error) in failures.iter().filter(|(path, _)| !used.contains(path)) {
            self.warn(error.to_string());
        }
    }

    fn replace(&mut self, content: Content) {
        self.dropped.clear();
        (self.orbit, self.is_paused) = (home(&content), false);
        self.adopt(content);
    }

    fn adopt(&mut self, content: Content) {
        (self.content, self.mistake) = (content, None);
        self.notices = Default::default();
        self.restart();
        self.greet();
    }

    pub(super) fn greet(&mut self) {
        let warnings = std::mem::take(&mut self.content.warnings);
        self.pass_on(warnings);
        if let Some((name, _)) = self.content.morphs.first() {
            self.notices.announce(&format!("Morph: {name} (M for the next)"));
        }
    }

    fn pass_on(&mut self, warnings: Vec<String>) {
        let shown = if self.settings.embedded { 0 } else { WARNINGS_SHOWN };
        warnings.iter().take(shown).for_each(|warning| self.notices.warn(warning));
        self.requests.extend(warnings.into_iter().map(Request::Warn));
    }

    pub(super) fn restart(&mut self) {
        let mut start = self.content.start.clone();
        if let Play::Scene(game, _) = &mut start {
            // One that an edited scene no longer has room for is left out.
            self.dropped.retain(|prop| game.add(prop.clone()).is_ok());
        }
        (self.timeline, self.carry, self.limits_told) = (Timeline::new(&start), 0.0, 0);
        self.notices.clear_pop_ups();
    }

    /// Gives the files that it was read from.
    fn add_model(&mut self, source: &Source, path: &Path) -> Result<Vec<PathBuf>, Error> {
        let lone = LoneModel::new(Model::read(source, path)?, None)?;
        let foot = self.timeline.now().game().map_or(Vec3::ZERO, |game| self.clear_spot(game));
        let prop = lone.prop(lone.morphs()?.first().map(|(_, def)| def), foot, self.timeline.now().metre());
        self.timeline.set_reconstructing(false);
        let turn = Turn { added: Some(Box::new(prop.clone())), ..Turn::default() };
        self.timeline.take(turn).map_err(|cause| Error::unplayable(path, cause))?;
        self.announce(&format!("Click {} to smash it", prop.name));
        self.dropped.push(prop);
        self.pass_on(lone.model.warnings.iter().cloned().chain(lone.guess_at_units()).collect());
        Ok(lone.model.files)
    }

    /// On the ground where the camera looks, or else the nearest place to that, on the camera's
    /// side if it can be, where nothing stands.
    fn clear_spot(&self, game: &Game) -> Vec3 {
        let (target, room) = (Vec3::from(self.camera().target), ELBOW_ROOM * self.timeline.now().metre());
        let taken = Vec::from_iter(game.objects().filter(|object| object.is_standing).map(|object| object.middle));
        let around = [0.0, 0.8, -0.8, 1.6, -1.6, 2.4, -2.4].map(|angle| Vec2::from_angle(angle).rotate(Vec2::NEG_Y));
        let mut spots = (0..16u8).flat_map(|ring| around.map(|way| way * f32::from(ring) * room * 0.6));
        let is_clear =
            |spot: &Vec3| taken.iter().all(|&middle| (*spot - Vec3::from(middle)).with_y(0.0).length() > room);
        let spot = spots.find_map(|by| Some(target + self.orbit.on_ground(by)).filter(is_clear)).unwrap_or(target);
        ground_under(spot + Vec3::Y * room, game).unwrap_or(spot)
    }
}
