//! A model's textures: each file decoded once, and all of them within a budget of memory.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::path::{Path, PathBuf};

use flinders::Texture;

use crate::error::Parsed;
use crate::files::Files;
use crate::output::media_type;
use crate::{ErrorKind, image, limits};

/// Textures keep their full size up to this many pixels in all: eight of 4096², or 512 MiB.
const FULL_SIZE_PIXELS: u64 = 1 << 27;
/// Each further one is halved until it has no more than 2048².
const REDUCED_PIXELS: u64 = 1 << 22;

/// What a picture is wanted for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Purpose {
    Drawing,
    /// Only baked files have it, so one that they can hold as it is need not be decoded.
    Baking,
}

#[derive(Default)]
pub(super) struct Textures {
    by_path: BTreeMap<(PathBuf, Purpose), Parsed<Texture>>,
    decoded_pixels: u64,
    kept_pixels: u64,
    file_bytes: u64,
    /// How many were made smaller to fit the budget.
    pub reduced: u32,
}

impl Textures {
    pub(super) fn decode(&mut self, bytes: &[u8], purpose: Purpose) -> Parsed<Texture> {
        if media_type(bytes).is_none() {
            return self.count(image::decode(bytes)?);
        }
        limits::TEXTURE_FILE_BYTES.spend(&mut self.file_bytes, bytes.len())?;
        Ok(match purpose {
            Purpose::Drawing => self.count(image::decode(bytes)?)?.with_file(bytes.to_vec()),
            Purpose::Baking => Texture::undecoded(bytes.to_vec()),
        })
    }

    /// Counts a texture against the model's limits, and reduces it if it is over the budget.
    pub(super) fn count(&mut self, mut texture: Texture) -> Parsed<Texture> {
        let pixels = |texture: &Texture| u64::from(texture.width()) * u64::from(texture.height());
        limits::DECODED_PIXELS.spend(&mut self.decoded_pixels, pixels(&texture))?;
        if self.kept_pixels + pixels(&texture) > FULL_SIZE_PIXELS && pixels(&texture) > REDUCED_PIXELS {
            self.reduced += 1;
            while pixels(&texture) > REDUCED_PIXELS {
                texture = halved(&texture)?;
            }
        }
        limits::TEXTURE_PIXELS.spend(&mut self.kept_pixels, pixels(&texture))?;
        Ok(texture)
    }

    pub(super) fn load(&mut self, files: &Files, folder: &Path, name: &str, purpose: Purpose) -> Parsed<Texture> {
        let path = files.find_image(folder, name)?;
        let known = |purpose| self.by_path.get(&(path.clone(), purpose));
        if let Some(known) = known(Purpose::Drawing).or_else(|| known(purpose)) {
            return known.clone();
        }
        let bytes = files.read(&path, limits::IMAGE_BYTES);
        let texture = bytes.and_then(|bytes| Ok(self.decode(&bytes, purpose).map_err(|fault| fault.of(&path))?));
        self.by_path.insert((path, purpose), texture.clone());
        texture
    }
}

/// Each pixel is the mean of four. Both sides must be at least 2, as those of any texture over the budget are.
fn halved(texture: &Texture) -> Parsed<Texture> {
    let (pixels, width) = (texture.rgba().as_chunks::<4>().0, texture.width() as usize);
    let mut rgba = Vec::with_capacity(pixels.len());
    for (upper, lower) in pixels.chunks_exact(2 * width).map(|rows| rows.split_at(width)) {
        for ([a, b], [c, d]) in upper.as_chunks().0.iter().zip(lower.as_chunks().0) {
            let sum = |channel: usize| [a, b, c, d].iter().map(|pixel| u16::from(pixel[channel])).sum::<u16>();
            rgba.extend([0, 1, 2, 3].map(|channel| ((sum(channel) + 2) / 4) as u8));
        }
    }
    Ok(Texture::new(texture.width() / 2, texture.height() / 2, rgba)?)
}

/// Turns a fault in something that the model can do without into a warning. A limit still stops the job.
pub(super) fn optional<T>(files: &Files, what: impl Display, result: Parsed<T>) -> Parsed<Option<T>> {
    match result {
        Ok(value) => Ok(Some(value)),
        Err(fault) if fault.kind == ErrorKind::TooLarge => Err(fault.within(what)),
        Err(fault) => {
            files.warn(format_args!("{what} is left out: {fault}"));
            Ok(None)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_texture_past_the_budget_is_reduced_and_one_past_the_limit_is_refused() {
        let stripes = Texture::new(2050, 2049, [0, 0, 0, 255, 200, 100, 50, 255].repeat(1025 * 2049)).unwrap();
        let count = |kept_pixels| Textures { kept_pixels, ..Textures::default() }.count(stripes.clone());
        assert_eq!(count(0).ok(), Some(stripes.clone()));
        let reduced = count(FULL_SIZE_PIXELS).ok().unwrap();
        assert_eq!((reduced.width(), reduced.height(), &reduced.rgba()[..4]), (1025, 1024, &[100, 50, 25, 255][..]));
        assert_eq!(count(limits::TEXTURE_PIXELS.1).unwrap_err().kind, ErrorKind::TooLarge);
    }
}
