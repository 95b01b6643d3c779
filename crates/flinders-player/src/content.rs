//! From a name or a file to something to play.

use std::path::{Path, PathBuf};

use flinders::{MorphDef, Rules};
use flinders_assets::{Lines, Model, SceneFile, Source, TrackFile};
use flinders_demo::{DemoRace, built_in_track};
use flinders_render::Stage;
use flinders_scene::{Game, Scene};

use crate::play::Play;
use crate::run::stage_of;
use crate::{Error, Kind, LoneModel, Settings};

const BUILT_IN_TRACK: &str = "race";

/// What was opened.
pub(crate) struct Content {
    pub path: PathBuf,
    pub kind: Kind,
    /// All that it was read from.
    pub files: Vec<PathBuf>,
    pub warnings: Vec<String>,
    pub start: Play,
    pub stage: Stage,
    /// The ways in which a model can morph, by name. It starts with the first.
    pub morphs: Vec<(String, MorphDef)>,
}

impl Kind {
    /// A model is taken for a track if its lines make a circuit on it, or if they are all that it has.
    pub(crate) fn of(source: &Source, path: &Path, settings: &Settings) -> Self {
        let is_raced = || match TrackFile::read(source, path, &settings.track) {
            Ok(file) => file.track.is_circuit() && file.is_on_ground() || file.model.is_none(),
            Err(_) => false,
        };
        if path.as_os_str() == BUILT_IN_TRACK || TrackFile::is_track(source, path) {
            Self::Track
        } else if matches!(flinders_assets::extension(path).as_str(), "toml" | "") {
            Self::Scene
        } else if Lines::read(source, path).is_ok_and(|lines| !lines.segments.is_empty()) && is_raced() {
            Self::Track
        } else {
            Self::Model
        }
    }
}

impl Content {
    pub(crate) fn read(source: &Source, path: &Path, kind: Kind, settings: &Settings) -> Result<Self, Error> {
        match kind {
            Kind::Scene => {
                let SceneFile { scene, files, mut warnings, .. } = SceneFile::read(source, path)?;
                warnings.extend(too_many_pieces(&scene).map(|warning| format!("{}: {warning}", path.display())));
                Ok(Self { files, warnings, ..Self::of_scene(path, scene, settings)? })
            }
            Kind::Model => {
                let model = Model::read(source, path)?.stood_up(settings.track.up.unwrap_or_default());
                let lone = LoneModel::new(model.map_err(|cause| Error::unplayable(path, cause))?, None)?;
                let (morphs, guess) = (lone.morphs()?, lone.guess_at_units());
                let content = Self::of_scene(path, lone.scene(morphs.first().map(|(_, def)| def)), settings)?;
                let warnings = lone.model.warnings.into_iter().chain(guess).collect();
                Ok(Self { kind, files: lone.model.files, warnings, morphs, ..content })
            }
            Kind::Track => Self::of_track(source, path, settings),
        }
    }

    fn of_scene(path: &Path, mut scene: Scene, settings: &Settings) -> Result<Self, Error> {
        scene.world.rules = settings.rules.clone().unwrap_or(scene.world.rules);
        scene.world.seed = scene.world.seed.wrapping_add(settings.seed);
        let game = Game::new(&scene).map_err(|cause| Error::unplayable(path, cause))?;
        Ok(Self::new(path, Kind::Scene, Play::scene(game), stage_of(&scene)))
    }

    fn of_track(source: &Source, path: &Path, settings: &Settings) -> Result<Self, Error> {
        let mut def = settings.race.clone();
        (def.seed, def.classic) = (settings.seed, settings.rules.as_ref().is_some_and(Rules::is_classic));
        let (track, files, warnings) = if path.as_os_str() == BUILT_IN_TRACK {
            (built_in_track(), Vec::new(), Vec::new())
        } else {
            let TrackFile { track, model, files, mut warnings, .. } = TrackFile::read(source, path, &settings.track)?;
            warnings.extend(track.problems().first().map(|problem| format!("{}: {problem}", path.display())));
            def.model = model;
            (track, files, warnings)
        };
        let race = DemoRace::new(&track, &def).map_err(|cause| Error::unplayable(path, cause))?;
        let stage = race.stage();
        Ok(Self { files, warnings, ..Self::new(path, Kind::Track, Play::Race(Box::new(race)), stage) })
    }

    fn new(path: &Path, kind: Kind, start: Play, stage: Stage) -> Self {
        let (files, warnings, morphs) = Default::default();
        Self { path: path.to_owned(), kind, files, warnings, start, stage, morphs }
    }
}

/// What can be told before the first step: that an object asks for more pieces than the world holds.
fn too_many_pieces(scene: &Scene) -> Option<String> {
    let (pieces, capacity) = (scene.objects.iter().filter_map(|prop| prop.cut.pieces).max()?, scene.world.capacity);
    (pieces > capacity && !scene.world.rules.is_classic())
        .then(|| format!("`pieces` is {pieces}, but the world holds only {capacity}: raise `capacity` under [world]"))
}

/// What to call a file on the screen, and in the names of what is saved.
pub(crate) fn stem(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
