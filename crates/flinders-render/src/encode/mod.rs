//! Frames as a GIF, an APNG or a sprite sheet. Each gives bytes or takes a `Write`, so none needs a file system.

mod animation;
mod apng;
mod gif;
mod palette;
mod sheet;

pub use animation::{AnimationEncoder, AnimationWriter, EncodedFrame};
pub use sheet::SheetWriter;

/// Why a film could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum FilmError {
    /// The writer failed.
    #[error(transparent)]
    Io(#[from] std::io::Error),
    /// The result would be past a limit of the format or of Flinders.
    #[error("{0}")]
    TooLarge(String),
    /// What was given cannot be written.
    #[error("{0}")]
    Invalid(&'static str),
}

impl FilmError {
    fn from_png(error: png::EncodingError) -> Self {
        Self::Io(match error {
            png::EncodingError::IoError(error) => error,
            other => std::io::Error::other(other),
        })
    }
}

/// The pixels of a frame, if it has the right size.
fn pixels_of(rgba: &[u8], [width, height]: [u32; 2]) -> Result<&[[u8; 4]], FilmError> {
    if rgba.len() as u64 != u64::from(width) * u64::from(height) * 4 {
        return Err(FilmError::Invalid("a frame needs four bytes for each pixel"));
    }
    Ok(rgba.as_chunks().0)
}

fn check_size(size: [u32; 2]) -> Result<(), FilmError> {
    match size {
        [0, _] | [_, 0] => Err(FilmError::Invalid("a frame needs a width and a height")),
        _ if size.iter().all(|&side| side <= flinders::Texture::MAX_SIDE) => Ok(()),
        _ => Err(FilmError::TooLarge(format!("a frame may be at most {} pixels a side", flinders::Texture::MAX_SIDE))),
    }
}

/// A PNG file of pixels with four bytes each, row after row from the top.
fn png_bytes([width, height]: [u32; 2], rgba: &[u8]) -> Result<Vec<u8>, FilmError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    // A film has many frames, so speed counts for more than size.
    encoder.set_deflate_compression(png::DeflateCompression::Level(3));
    encoder.set_filter(png::Filter::Sub);
    let mut writer = encoder.write_header().map_err(FilmError::from_png)?;
    writer.write_image_data(rgba).and_then(|()| writer.finish()).map_err(FilmError::from_png)?;
    Ok(bytes)
}
