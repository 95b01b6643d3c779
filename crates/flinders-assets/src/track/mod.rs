//! Race tracks: a module for each format.

mod csv;
mod edges;
mod model;
mod pod;

use std::path::{Path, PathBuf};

use flinders::Mesh;
use flinders::track::{Problem, Track, TrackDef, Up};

use crate::{Error, ErrorKind, Model, Source, authored};

const MOST_BYTES: u64 = 128 << 20;
/// Of a road whose file gives none.
pub(crate) const DEFAULT_WIDTH: f64 = 10.0;

/// How well a POD circuit's computer cars drive. Each difficulty has its own paths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Difficulty {
    /// The first set of paths.
    #[default]
    Easy,
    /// The second.
    Medium,
    /// The third.
    Hard,
}

/// How to read a track: which way is up, and which of a POD circuit's six path graphs. Other formats have only one.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct CircuitDef {
    /// Whether to race the other way round. Default: no.
    pub reverse: bool,
    /// Default: easy.
    pub difficulty: Difficulty,
    /// Which axis of a model is height. Default: y, unless the path varies far less along z.
    pub up: Option<Up>,
}

impl CircuitDef {
    /// Sets [`reverse`](#structfield.reverse).
    #[must_use]
    pub fn reverse(self, reverse: bool) -> Self {
        Self { reverse, ..self }
    }

    /// Sets [`difficulty`](#structfield.difficulty).
    #[must_use]
    pub fn difficulty(self, difficulty: Difficulty) -> Self {
        Self { difficulty, ..self }
    }
}

/// A track from a centre-line CSV, a model with lines, TOML, or a POD `.BL3` or `.BL4`, in the
/// file's own units and axes.
///
/// ```
/// use flinders_assets::{Source, TrackFile, CircuitDef};
///
/// let csv = b"x;y;width\n0;0;12\n300;0;12\n300;400;9,5\n";
/// let source = Source::memory().with_file("triangle.csv", csv.as_slice());
/// let file = TrackFile::read(&source, "triangle.csv", &CircuitDef::default())?;
/// assert_eq!(file.track.lap_length(), 1200.0);
/// # Ok::<(), flinders_assets::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct TrackFile {
    /// The paths, faces and starts.
    pub track: Track,
    /// The model whose triangles are the track's first faces, if it has one, and what to add to a
    /// position in it for the track's.
    pub model: Option<(Mesh, [f64; 3])>,
    /// The file itself, and then those that it names. No output should replace them.
    pub files: Vec<PathBuf>,
    /// What was guessed, or was wrong but not wrong enough to stop for. Each names the file.
    pub warnings: Vec<String>,
}

/// A track on its way in.
#[derive(Default)]
struct Draft {
    def: TrackDef,
    model: Option<Model>,
    stated_lap: Option<f64>,
    /// Warnings that do not name the file yet.
    notes: Vec<String>,
}

impl TrackFile {
    /// The extensions that only tracks have, in lower case. Models and TOML files may be tracks too.
    pub const EXTENSIONS: &[&str] = &["csv", "tsv", "bl3", "bl4"];

    /// Whether a file has one of the [`EXTENSIONS`](Self::EXTENSIONS), or is text in a `.txt`, or is TOML
    /// with a `track`, `node` or `link` at its top.
    pub fn is_track(source: &Source, path: impl AsRef<Path>) -> bool {
        match crate::extension(&path).as_str() {
            "toml" => source.read_text(path, MOST_BYTES).is_ok_and(|text| authored::is_track(&text)),
            "txt" => source.read_text(path, MOST_BYTES).is_ok(),
            other => Self::EXTENSIONS.contains(&other),
        }
    }

    /// Whether its path is a road. Lines that start over none of a model's faces are only a part of that model.
    pub fn is_on_ground(&self) -> bool {
        !self.track.problems().iter().any(|problem| matches!(problem, Problem::NoGround { .. }))
    }

    /// The JSON Schema of tracks in TOML, for editors.
    pub fn schema() -> String {
        authored::track_schema()
    }

    /// Reads a track from the disk.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&Source::disk(), path, &CircuitDef::default())
    }

    /// Reads a track, and any model that it names.
    pub fn read(source: &Source, path: impl AsRef<Path>, options: &CircuitDef) -> Result<Self, Error> {
        let (path, mut draft) = (path.as_ref(), Draft::default());
        let invalid = |cause| Error::new(path, ErrorKind::Invalid, cause);
        let extension = crate::extension(path);
        match extension.as_str() {
            "csv" | "tsv" | "txt" => {
                draft.def = csv::read(&source.read_text(path, MOST_BYTES)?, &mut draft.notes).map_err(invalid)?;
            }
            "bl3" | "bl4" => {
                draft.notes.push(pod::UNTRIED.into());
                let read = pod::read(&source.read(path, MOST_BYTES)?, extension == "bl4", options, &mut draft.notes);
                let (def, lap) = read.map_err(|cause| invalid(format!("{cause}. Note that {}", pod::UNTRIED)))?;
                (draft.def, draft.stated_lap) = (def, Some(lap));
            }
            "toml" => draft.read_toml(source, path)?,
            other if Model::EXTENSIONS.contains(&other) => draft.read_model(source, path, options.up)?,
            _ => {
                let cause = "it is not a track: give a centre line in CSV, a model with lines, TOML, or a .BL3 or .BL4";
                return Err(source.read(path, MOST_BYTES).err().unwrap_or(Error::new(
                    path,
                    ErrorKind::Unsupported,
                    cause,
                )));
            }
        }
        if (options.reverse || options.difficulty != Difficulty::default()) && draft.stated_lap.is_none() {
            draft.notes.push("only POD circuits have directions and difficulties to choose from".into());
        }
        draft.finish(path)
    }
}

impl Draft {
    fn read_toml(&mut self, source: &Source, path: &Path) -> Result<(), Error> {
        let model;
        (self.def, model) = authored::read_track(source, path, source.read_text(path, MOST_BYTES)?)?;
        model.map_or(Ok(()), |model| self.add_ground(model, path))
    }

    fn finish(mut self, path: &Path) -> Result<TrackFile, Error> {
        let track = Track::new(&self.def).map_err(|error| {
            let too_large = matches!(error, flinders::Error::TooMany { .. });
            Error::new(path, if too_large { ErrorKind::TooLarge } else { ErrorKind::Invalid }, error)
        })?;
        let lap = track.lap_length();
        if let Some(stated) = self.stated_lap.filter(|stated| (stated - lap).abs() > lap / 20.0) {
            self.notes.push(format!("it states a lap of {stated:.1}, but its shortest way round is {lap:.1}"));
        }
        let mut warnings: Vec<_> = self.notes.iter().map(|note| format!("{}: {note}", path.display())).collect();
        let mut files = vec![path.to_owned()];
        let model = self.model.map(|model| {
            warnings.extend(model.warnings);
            files.extend(model.files.into_iter().filter(|file| file != path));
            (model.mesh, model.offset)
        });
        Ok(TrackFile { track, model, files, warnings })
    }
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (0..3).map(|axis| (a[axis] - b[axis]) * (a[axis] - b[axis])).sum::<f64>().sqrt()
}

/// The usual axis, unless the points spread far more along it than along the other.
fn likely_up(points: impl Iterator<Item = [f64; 3]> + Clone, usual: Up) -> Up {
    let spread = |axis: usize| {
        let values = points.clone().map(|point| point[axis]);
        values.clone().fold(f64::MIN, f64::max) - values.fold(f64::MAX, f64::min)
    };
    let (along_usual, along_other, other) =
        if usual == Up::Y { (spread(1), spread(2), Up::Z) } else { (spread(2), spread(1), Up::Y) };
    if along_usual > 3.0 * along_other && along_usual > spread(0) / 8.0 { other } else { usual }
}
