//! What GIF and APNG share: each frame stores only what changed.

use std::io::Write;
use std::ops::Range;

use super::palette::Palette;
use super::{FilmError, apng, check_size, gif, pixels_of};

/// Compresses the frames of a looping GIF or APNG. Threads may share one, and take frames in any order.
///
/// ```
/// use flinders_render::AnimationEncoder;
///
/// let frames = [[255, 0, 0, 255].repeat(4), [0, 0, 255, 255].repeat(4)];
/// let encoder = AnimationEncoder::gif([2, 2], frames.iter().map(Vec::as_slice), true)?;
/// let mut gif = Vec::new();
/// let mut writer = encoder.writer(&mut gif, 2)?;
/// writer.push(encoder.encode(None, &frames[0])?, 100)?;
/// writer.push(encoder.encode(Some(&frames[0]), &frames[1])?, 100)?;
/// writer.finish()?;
/// assert!(gif.starts_with(b"GIF89a"));
/// # Ok::<(), flinders_render::FilmError>(())
/// ```
pub struct AnimationEncoder {
    size: [u32; 2],
    /// A GIF has one.
    palette: Option<Palette>,
}

/// A compressed frame, for an [`AnimationWriter`] of the encoder that made it.
pub struct EncodedFrame(Encoded);

enum Encoded {
    Gif(::gif::Frame<'static>),
    Apng(apng::Frame),
}

/// Writes encoded frames in order.
pub struct AnimationWriter<W: Write> {
    format: Format<W>,
    frames_left: u32,
}

enum Format<W: Write> {
    Gif(gif::Writer<W>),
    Apng(apng::Writer<W>),
}

/// The box around what differs between two frames.
pub(super) struct Change<'a> {
    pub before: Option<&'a [[u8; 4]]>,
    pub after: &'a [[u8; 4]],
    pub width: usize,
    pub columns: Range<usize>,
    pub rows: Range<usize>,
}

impl AnimationEncoder {
    /// For a GIF, which ignores alpha. All its frames share one palette, chosen from some samples
    /// of them, so that nothing flickers. `dither` mixes colours in a fixed pattern to hide bands.
    pub fn gif<'a>(
        size: [u32; 2],
        samples: impl IntoIterator<Item = &'a [u8]>,
        dither: bool,
    ) -> Result<Self, FilmError> {
        check_size(size)?;
        Ok(Self { size, palette: Some(Palette::new(samples, dither)) })
    }

    /// For an APNG, which loses nothing.
    pub fn apng(size: [u32; 2]) -> Result<Self, FilmError> {
        check_size(size)?;
        Ok(Self { size, palette: None })
    }

    /// Compresses a frame of straight RGBA, given the one before it unless it is the first.
    pub fn encode(&self, previous: Option<&[u8]>, rgba: &[u8]) -> Result<EncodedFrame, FilmError> {
        let before = previous.map(|rgba| pixels_of(rgba, self.size)).transpose()?;
        let change = Change::new(before, pixels_of(rgba, self.size)?, self.size[0] as usize);
        Ok(EncodedFrame(match &self.palette {
            Some(palette) => Encoded::Gif(gif::encode(&change, palette)),
            None => Encoded::Apng(apng::encode(&change)?),
        }))
    }

    /// Starts a file of exactly this many frames.
    pub fn writer<W: Write>(&self, out: W, frames: u32) -> Result<AnimationWriter<W>, FilmError> {
        if frames == 0 {
            return Err(FilmError::Invalid("an animation needs at least one frame"));
        }
        let format = match &self.palette {
            Some(palette) => Format::Gif(gif::Writer::new(out, self.size, palette)?),
            None => Format::Apng(apng::Writer::new(out, self.size)?),
        };
        Ok(AnimationWriter { format, frames_left: frames })
    }
}

impl<W: Write> AnimationWriter<W> {
    /// Adds a frame that shows for some milliseconds. A GIF counts in hundredths of a second, two at
    /// least, and carries what it rounds off into the next frame.
    pub fn push(&mut self, frame: EncodedFrame, milliseconds: u32) -> Result<(), FilmError> {
        self.frames_left = self.frames_left.checked_sub(1).ok_or(FilmError::Invalid("there are too many frames"))?;
        match (&mut self.format, frame.0) {
            (Format::Gif(writer), Encoded::Gif(frame)) => writer.push(frame, milliseconds),
            (Format::Apng(writer), Encoded::Apng(frame)) => writer.push(frame, milliseconds),
            _ => Err(FilmError::Invalid("the frame was encoded for another format")),
        }
    }

    /// Ends the file.
    pub fn finish(self) -> Result<(), FilmError> {
        match self.format {
            _ if self.frames_left > 0 => Err(FilmError::Invalid("there are too few frames")),
            Format::Gif(writer) => writer.finish(),
            Format::Apng(writer) => writer.finish().map_err(FilmError::from_png),
        }
    }
}

impl<'a> Change<'a> {
    fn new(before: Option<&'a [[u8; 4]]>, after: &'a [[u8; 4]], width: usize) -> Self {
        let whole = Self { before, after, width, columns: 0..width, rows: 0..after.len() / width };
        let Some(before) = before else { return whole };
        let rows = before.chunks(width).zip(after.chunks(width)).enumerate().filter(|(_, (old, new))| old != new);
        let boxes = rows.map(|(y, (old, new))| {
            let differs = |x: &usize| old[*x] != new[*x];
            ((0..width).find(differs).unwrap_or(0)..(0..width).rfind(differs).unwrap_or(0) + 1, y..y + 1)
        });
        let all =
            boxes.reduce(|(a, above), (b, below)| (a.start.min(b.start)..a.end.max(b.end), above.start..below.end));
        // Neither format has an empty frame.
        let (columns, rows) = all.unwrap_or((0..1, 0..1));
        Self { columns, rows, ..whole }
    }

    /// The part of a row of some frame that is in the box.
    pub(super) fn crop(&self, frame: &'a [[u8; 4]], y: usize) -> &'a [[u8; 4]] {
        &frame[y * self.width..][self.columns.clone()]
    }
}
