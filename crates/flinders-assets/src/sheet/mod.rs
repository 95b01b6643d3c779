//! Sprite sheets: a grid, Aseprite's JSON, or its own file.

mod aseprite;
mod json;
mod numbering;

use std::path::{Path, PathBuf};

use flinders::{Sequence, Sprite, Texture};

use crate::error::{Fault, Parsed, invalid};
use crate::files::{Files, quote, read_main};
use crate::image::Aseprite;
use crate::{Error, Image, Source, limits};

/// The frames of a sprite sheet, and the animations that it names.
///
/// ```no_run
/// let sheet = flinders_assets::Sheet::load("hero.json")?;
/// let walk = sheet.tag_sequence("Walk")?;
/// println!("{} frames in {} ms", walk.frames().len(), walk.total_ms());
/// # Ok::<(), flinders_assets::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sheet {
    /// The whole picture.
    pub texture: Texture,
    /// Each frame and its milliseconds, in the file's order.
    pub frames: Vec<(Sprite, u32)>,
    /// The files that it came from, starting with the one asked for.
    pub files: Vec<PathBuf>,
    /// What was wrong, but not wrong enough to stop for. Each names the file.
    pub warnings: Vec<String>,
    path: PathBuf,
    tags: Vec<Tag>,
    /// The index in `frames` of each frame that tags can reach, in the sprite's order.
    timeline: Vec<usize>,
}

/// How to cut a picture into equal frames, which run left to right and then down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GridDef {
    /// How many frames there are across.
    pub columns: u32,
    /// How many frames there are down.
    pub rows: u32,
    /// How many of the cells are frames. Default: all.
    pub frames: Option<u32>,
    /// How long each frame shows. Default: 100.
    pub frame_ms: u32,
}

const USUAL_FRAME_MS: u32 = 100;

#[derive(Clone, Debug)]
struct Tag {
    name: String,
    /// Counted along the timeline.
    first: usize,
    last: usize,
    backwards: bool,
    ping_pong: bool,
    /// 0 is for ever. Each way of a ping-pong is one pass.
    passes: u32,
}

impl GridDef {
    /// A grid that fills the picture.
    pub fn new(columns: u32, rows: u32) -> Self {
        Self { columns, rows, frames: None, frame_ms: USUAL_FRAME_MS }
    }

    /// Sets [`frames`](#structfield.frames).
    #[must_use]
    pub fn frames(self, frames: u32) -> Self {
        Self { frames: Some(frames), ..self }
    }

    /// Sets [`frame_ms`](#structfield.frame_ms).
    #[must_use]
    pub fn frame_ms(self, frame_ms: u32) -> Self {
        Self { frame_ms, ..self }
    }

    fn cut(&self, texture: &Texture) -> Parsed<Vec<(Sprite, u32)>> {
        let (Self { columns, rows, .. }, across, down) = (*self, texture.width(), texture.height());
        if !across.is_multiple_of(columns) || !down.is_multiple_of(rows) {
            return Err(invalid(format_args!(
                "its {across} by {down} pixels do not divide evenly into {columns} columns and {rows} rows"
            )));
        }
        let count = self.frames.unwrap_or(columns * rows);
        if count > columns * rows {
            return Err(invalid(format_args!("{count} frames do not fit in {columns} columns and {rows} rows")));
        }
        limits::FRAMES.check(count)?;
        let (width, height) = (across / columns, down / rows);
        let region = |cell: u32| [cell % columns * width, cell / columns * height, width, height];
        let frames = (0..count).map(|cell| (Sprite::new(texture.clone()).region(region(cell)), self.frame_ms));
        Ok(Sequence::new(frames, false)?.frames().to_vec())
    }
}

impl Sheet {
    /// The extensions that such files have, in lower case.
    pub const EXTENSIONS: &[&str] = &["json", "aseprite", "ase"];

    /// Reads an Aseprite file, or Aseprite's JSON and its picture, from the disk.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&Source::disk(), path)
    }

    /// Reads an Aseprite file, or Aseprite's JSON in its hash or its array form and the picture that it names.
    pub fn read(source: &Source, path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let is_json = !matches!(crate::extension(path).as_str(), "aseprite" | "ase");
        let bytes = read_main(source, path, if is_json { limits::LIST_BYTES } else { limits::IMAGE_BYTES })?;
        let sheet = match Aseprite::starts(&bytes) {
            true => aseprite::read(&bytes, path),
            false if is_json => json::read(&bytes, Files::new(source, path)),
            false => Err(invalid("it is not an Aseprite file")),
        };
        sheet.map_err(|fault| fault.of(path))
    }

    /// One with no tags, from one file.
    fn new(path: &Path, texture: Texture, frames: Vec<(Sprite, u32)>) -> Self {
        let (path, timeline) = (path.to_owned(), (0..frames.len()).collect());
        Self { texture, frames, files: vec![path.clone()], warnings: Vec::new(), path, tags: Vec::new(), timeline }
    }

    /// Reads a picture and cuts it into a grid.
    pub fn grid(source: &Source, path: impl AsRef<Path>, grid: &GridDef) -> Result<Self, Error> {
        let path = path.as_ref().to_owned();
        let texture = Image::read(source, &path)?.texture;
        let frames = grid.cut(&texture).map_err(|fault| fault.of(&path))?;
        Ok(Self::new(&path, texture, frames))
    }

    /// The names of its animations, in the file's order.
    pub fn tags(&self) -> impl ExactSizeIterator<Item = &str> {
        self.tags.iter().map(|tag| tag.name.as_str())
    }

    /// All the frames in order.
    pub fn sequence(&self, looping: bool) -> Result<Sequence, Error> {
        Sequence::new(self.frames.iter().cloned(), looping).map_err(|error| Fault::from(error).of(&self.path))
    }

    /// A tag's frames in the order that it plays them. It loops, unless the tag has a count of repeats.
    pub fn tag_sequence(&self, name: &str) -> Result<Sequence, Error> {
        let play = || {
            let tag = self.tags.iter().find(|tag| tag.name == name).ok_or_else(|| self.no_such_tag(name))?;
            let frames = tag.order()?.into_iter().filter_map(|frame| self.frames.get(self.timeline[frame]).cloned());
            Ok(Sequence::new(frames, tag.passes == 0)?)
        };
        play().map_err(|fault: Fault| fault.of(&self.path))
    }

    fn no_such_tag(&self, name: &str) -> Fault {
        let tags = if self.tags.is_empty() { "none".into() } else { Vec::from_iter(self.tags().map(quote)).join(", ") };
        invalid(format_args!("it has no tag {}; it has {tags}", quote(name)))
    }
}

impl Tag {
    /// A ping-pong shows the frame at which it turns only once.
    fn order(&self) -> Parsed<Vec<usize>> {
        let span = (self.last - self.first) as u64;
        let turns = self.ping_pong && span > 0;
        let count = match (turns, u64::from(self.passes)) {
            (true, 0) => 2 * span,
            (true, passes) => passes * span + 1,
            (false, passes) => passes.max(1) * (span + 1),
        };
        limits::FRAMES.check(count).map_err(|fault| fault.within(format_args!("tag {}", quote(&self.name))))?;
        let along =
            |step: u64| if turns { span - span.abs_diff(step % (2 * span)) } else { step % (span + 1) } as usize;
        Ok((0..count)
            .map(|step| if self.backwards { self.last - along(step) } else { self.first + along(step) })
            .collect())
    }
}
