//! Writers. Each gives bytes or takes a `Write`, so only [`OutputFile`] needs a file system.

mod bake;
mod file;

pub use bake::{Bake, Prebroken, mesh_to_glb};
pub(crate) use bake::{CLAMP_TO_EDGE, MIRRORED_REPEAT, NEAREST, media_type, plain_material};
pub use file::OutputFile;

/// Why a picture or a baked animation could not be made.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum EncodeError {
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

/// A PNG file of pixels with four bytes each, row after row from the top.
pub fn png_bytes([width, height]: [u32; 2], rgba: &[u8]) -> Result<Vec<u8>, EncodeError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(png::ColorType::Rgba);
    let written = encoder.write_header().and_then(|mut file| file.write_image_data(rgba).and_then(|()| file.finish()));
    written.map_err(std::io::Error::other)?;
    Ok(bytes)
}
