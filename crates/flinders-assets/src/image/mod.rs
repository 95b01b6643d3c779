//! Pictures, decoded to the same pixels on every machine.

mod aseprite;
mod common;
mod tim;

use std::path::Path;

use flinders::Texture;

pub(crate) use aseprite::Aseprite;
pub(crate) use tim::Tim;

use crate::error::{Parsed, invalid, unsupported};
use crate::files::read_main;
use crate::output::png_bytes;
use crate::{Error, ErrorKind, OutputFile, Source, limits};

/// A PNG, JPEG, WebP, GIF, TGA, BMP, Aseprite or PlayStation TIM picture, told apart by its contents. Of an
/// animation it is the first frame.
///
/// ```no_run
/// let image = flinders_assets::Image::load("spark.png")?;
/// let sprite = flinders::Sprite::new(image.texture);
/// # Ok::<(), flinders_assets::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Image {
    /// The pixels as stored, with no gamma or colour correction.
    pub texture: Texture,
    /// How many palettes a TIM has to choose from. 0 for any other picture.
    pub palettes: u32,
    /// A TIM's semi-transparency bit for each pixel. Empty for any other picture.
    pub semi_transparent: Vec<bool>,
}

impl Image {
    /// The extensions that such files have, in lower case.
    pub const EXTENSIONS: &[&str] =
        &["png", "jpg", "jpeg", "webp", "tga", "bmp", "tim", "gif", "apng", "aseprite", "ase"];

    /// Reads a picture from the disk.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&Source::disk(), path)
    }

    /// Reads a picture. A TIM takes its first palette.
    pub fn read(source: &Source, path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read_with_palette(source, path, 0)
    }

    /// Reads a TIM with one of its palettes, counted from 0.
    pub fn read_with_palette(source: &Source, path: impl AsRef<Path>, palette: u32) -> Result<Self, Error> {
        let path = path.as_ref();
        Self::decode(&read_main(source, path, limits::IMAGE_BYTES)?, palette).map_err(|fault| fault.of(path))
    }

    fn decode(bytes: &[u8], palette: u32) -> Parsed<Self> {
        let tim = (Tim::starts(bytes) && !Aseprite::starts(bytes)).then(|| Tim::parse(bytes)).transpose()?;
        let palettes = tim.as_ref().map_or(0, Tim::palette_count);
        if palette >= palettes.max(1) {
            return Err(invalid(format_args!("palette {palette} does not exist: there are {palettes}, from 0")));
        }
        match tim {
            Some(tim) => tim.image(tim.palette(palette)),
            None => Ok(Self { texture: decode(bytes)?, palettes, semi_transparent: Vec::new() }),
        }
    }
}

/// Writes a texture's pixels as a PNG file, whole or not at all.
pub fn write_png(path: impl AsRef<Path>, texture: &Texture) -> Result<(), Error> {
    let bytes = png_bytes([texture.width(), texture.height()], texture.rgba())
        .map_err(|error| Error::new(&path, ErrorKind::Io, error))?;
    OutputFile::with_bytes(path, &bytes)?.commit()
}

pub(crate) fn decode(bytes: &[u8]) -> Parsed<Texture> {
    let lacking = |format| Err(unsupported(format_args!("{format} pictures cannot be read: save it as PNG")));
    match bytes {
        _ if Aseprite::starts(bytes) => Aseprite::parse(bytes)?.first_frame(),
        [0x89, b'P', b'N', b'G', ..] => common::png(bytes),
        [0xFF, 0xD8, ..] => common::jpeg(bytes),
        [b'R', b'I', b'F', b'F', ..] => common::webp(bytes),
        [b'B', b'M', ..] => common::bmp(bytes),
        _ if Tim::starts(bytes) => Ok(Image::decode(bytes, 0)?.texture),
        [0xAB, b'K', b'T', b'X', ..] => lacking("KTX"),
        [b'D', b'D', b'S', ..] => lacking("DDS"),
        [b'G', b'I', b'F', ..] => common::gif(bytes),
        [b'I', b'I', 42, 0, ..] | [b'M', b'M', 0, 42, ..] => lacking("TIFF"),
        [b'T', b'I', b'M', b'2', ..] => lacking("TIM2"),
        // TGA has no signature, but few other files have these bytes.
        [_, 0 | 1, 1..=3 | 9..=11, ..] => common::tga(bytes),
        _ => Err(unsupported("it is not a PNG, JPEG, WebP, GIF, TGA, BMP, TIM or Aseprite picture")),
    }
}

/// Checks a size before anything is allocated for it.
fn pixel_count(width: u32, height: u32) -> Parsed<usize> {
    limits::IMAGE_SIDE.check(width.max(height))?;
    if width == 0 || height == 0 {
        return Err(invalid(format_args!("it has no pixels: its size is {width} by {height}")));
    }
    Ok(width as usize * height as usize)
}
