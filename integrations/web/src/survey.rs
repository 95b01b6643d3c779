//! What a file that the page was given is, and which others it needs.

use std::path::{Path, PathBuf};

use flinders_assets::{CircuitDef, Image, Model, SceneFile, Sheet, Source, TrackFile, extension};
use flinders_player::LoneModel;
use serde::Serialize;

use crate::Result;

const MOST_TEXT_BYTES: u64 = 4 << 20;
/// Only a model can say whether one of these is sound.
const SIDE_EXTENSIONS: &[&str] = &["bin", "mtl"];

#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
enum Kind {
    /// A scene, an effect or a track. It may have a mistake, which can be mended in the editor.
    Toml,
    Model,
    Track,
    /// A picture or a sprite sheet.
    Art,
    Side,
}

#[derive(Serialize)]
pub(crate) struct Survey {
    kind: Kind,
    /// Itself, and the files that it names.
    files: Vec<PathBuf>,
    /// A TOML file's own, or a scene for a model.
    text: Option<String>,
}

impl Survey {
    pub(crate) fn of(source: &Source, path: &Path) -> Result<Self> {
        let track = || TrackFile::read(source, path, &CircuitDef::default()).map(|file| file.files);
        let (kind, files, text) = match extension(path).as_str() {
            "toml" => {
                let scene = || SceneFile::read(source, path).map(|file| file.files);
                let files = if TrackFile::is_track(source, path) { track() } else { scene() };
                (Kind::Toml, files.unwrap_or_default(), Some(source.read_text(path, MOST_TEXT_BYTES)?))
            }
            other if Model::EXTENSIONS.contains(&other) => {
                let lone = LoneModel::new(Model::read(source, path)?, None)?;
                let scene = lone.scene_file();
                (Kind::Model, lone.model.files, Some(scene))
            }
            other if TrackFile::EXTENSIONS.contains(&other) => (Kind::Track, track()?, None),
            "txt" if track().is_ok() => (Kind::Track, track()?, None),
            other if Image::EXTENSIONS.contains(&other) => {
                Image::read(source, path)?;
                (Kind::Art, Vec::new(), None)
            }
            other if Sheet::EXTENSIONS.contains(&other) => (Kind::Art, Sheet::read(source, path)?.files, None),
            other if SIDE_EXTENSIONS.contains(&other) => (Kind::Side, Vec::new(), None),
            _ => return Err(format!("{}: the page cannot use this kind of file", path.display()).into()),
        };
        Ok(Self { kind, files, text })
    }
}

/// What the page can use, for the user to read.
pub(crate) fn formats() -> String {
    let list = |extensions: &[&str]| Vec::from_iter(extensions.iter().map(|name| format!(".{name}"))).join(" ");
    let [models, tracks, pictures, sheets] =
        [Model::EXTENSIONS, TrackFile::EXTENSIONS, Image::EXTENSIONS, Sheet::EXTENSIONS].map(list);
    format!(
        "It opens models ({models}), scenes and effects (.toml), tracks ({tracks}), pictures ({pictures}) and \
         sprite sheets ({sheets})."
    )
}
