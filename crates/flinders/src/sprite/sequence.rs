use alloc::{sync::Arc, vec::Vec};

use flinders_math::{Digest, Digester, digest};

use crate::Texture;
use crate::error::{Error, at_most, in_range};

/// As many as an Aseprite file can have.
const MOST_FRAMES: usize = 65_535;
const LONGEST_FRAME_MS: f64 = 3_600_000.0;

/// A part of a texture, shown on a quad.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Sprite {
    /// The sheet that it is cut from.
    pub texture: Texture,
    /// Left, top, width and height on the sheet, in pixels. Default: all of it.
    pub region: [u32; 4],
    /// For a frame whose empty border was trimmed: the region's left and top in the whole frame,
    /// and that frame's width and height. The whole frame fills the quad. Default: not trimmed.
    pub trim: Option<[u32; 4]>,
}

impl Sprite {
    /// The whole of a texture.
    pub fn new(texture: Texture) -> Self {
        Self { region: [0, 0, texture.width(), texture.height()], texture, trim: None }
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let fits = |start: u32, length: u32, whole: u32| length > 0 && start < whole && length <= whole - start;
        let [left, top, width, height] = self.region;
        if !fits(left, width, self.texture.width()) || !fits(top, height, self.texture.height()) {
            return Err(Error::Invalid("a sprite's region is empty or reaches outside its texture"));
        }
        match self.trim {
            Some([x, y, across, down]) if !fits(x, width, across) || !fits(y, height, down) => {
                Err(Error::Invalid("a trimmed sprite reaches outside its whole frame"))
            }
            _ => Ok(()),
        }
    }
}

setters!(Sprite { region: [u32; 4], trim: [u32; 4] => Some(trim) });
digest!(Sprite { texture, region, trim });

/// The frames of an animated sprite, each with its time. Cheap to clone.
///
/// ```
/// use flinders::{Sequence, Sprite, Texture};
///
/// let sheet = Texture::new(32, 16, vec![255; 32 * 16 * 4])?;
/// let frames = [0, 16].map(|left| (Sprite::new(sheet.clone()).region([left, 0, 16, 16]), 100));
/// let flicker = Sequence::new(frames, true)?;
/// assert_eq!((flicker.total_ms(), flicker.frame_at(130)), (200, (1, 70)));
/// # Ok::<(), flinders::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sequence(Arc<Frames>);

#[derive(Debug)]
struct Frames {
    frames: Vec<(Sprite, u32)>,
    looping: bool,
    total_ms: u64,
    key: u64,
}

impl Sequence {
    /// A sequence of sprites, each shown for some milliseconds. One that does not loop stays on its
    /// last frame.
    pub fn new(frames: impl IntoIterator<Item = (Sprite, u32)>, looping: bool) -> Result<Self, Error> {
        let frames: Vec<_> = frames.into_iter().take(MOST_FRAMES + 1).collect();
        at_most("frames", frames.len(), MOST_FRAMES)?;
        if frames.is_empty() {
            return Err(Error::Invalid("a sequence needs at least one frame"));
        }
        for (sprite, ms) in &frames {
            sprite.check()?;
            in_range("a frame's milliseconds", *ms, 1.0, LONGEST_FRAME_MS)?;
        }
        let total_ms = frames.iter().map(|&(_, ms)| u64::from(ms)).sum();
        Ok(Self(Arc::new(Frames { key: Digester::of(&(&frames, looping)), frames, looping, total_ms })))
    }

    /// One sprite that never changes.
    pub fn still(sprite: Sprite) -> Result<Self, Error> {
        Self::new([(sprite, 1)], false)
    }

    /// Each frame and its milliseconds.
    pub fn frames(&self) -> &[(Sprite, u32)] {
        &self.0.frames
    }

    /// Whether it starts again after the last frame.
    pub fn is_looping(&self) -> bool {
        self.0.looping
    }

    /// The milliseconds of one pass.
    pub fn total_ms(&self) -> u64 {
        self.0.total_ms
    }

    /// The frame that shows this long after the start, and its milliseconds left. It is where a
    /// [`SequencePool`](crate::SequencePool) would be, so a frame lasts until its time is below 0.
    pub fn frame_at(&self, ms: u64) -> (u32, u32) {
        let total = self.total_ms();
        let mut rest = if self.is_looping() && ms > 0 { (ms - 1) % total + 1 } else { ms.min(total) };
        for (index, &(_, length)) in self.frames().iter().enumerate() {
            match rest.checked_sub(u64::from(length) + 1) {
                Some(beyond) => rest = beyond + 1,
                None => return (index as u32, length - rest as u32),
            }
        }
        (0, 0)
    }
}

impl PartialEq for Sequence {
    fn eq(&self, other: &Self) -> bool {
        self.0.key == other.0.key
    }
}

impl Digest for Sequence {
    fn digest(&self, digester: &mut Digester) {
        digester.word(self.0.key);
    }
}
