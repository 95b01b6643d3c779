use alloc::{sync::Arc, vec, vec::Vec};
use core::fmt;

use flinders_math::{Digest, Digester};

use crate::error::{Error, in_range};

/// A picture: sRGB red, green, blue and straight alpha, rows from the top. Cheap to clone.
#[derive(Clone)]
pub struct Texture(Arc<Pixels>);

#[derive(Clone)]
struct Pixels {
    size: [u32; 2],
    rgba: Vec<u8>,
    file: Option<Vec<u8>>,
    key: u64,
    is_pixel_art: bool,
}

impl Texture {
    /// The greatest width or height.
    pub const MAX_SIDE: u32 = 16_384;

    /// A texture of `width * height * 4` bytes.
    pub fn new(width: u32, height: u32, rgba: Vec<u8>) -> Result<Self, Error> {
        in_range("a texture's width", width, 1.0, Self::MAX_SIDE.into())?;
        in_range("a texture's height", height, 1.0, Self::MAX_SIDE.into())?;
        if rgba.len() as u64 != u64::from(width) * u64::from(height) * 4 {
            return Err(Error::Invalid("a texture needs four bytes for each pixel"));
        }
        Ok(Self::keyed([width, height], rgba, None))
    }

    fn keyed(size: [u32; 2], rgba: Vec<u8>, file: Option<Vec<u8>>) -> Self {
        let mut digester = Digester::default();
        size[0].digest(&mut digester);
        core::iter::once(&rgba).chain(&file).for_each(|bytes| digester.bytes(bytes));
        let is_pixel_art = rgba.as_chunks::<4>().0.iter().all(|texel| matches!(texel[3], 0 | 255));
        Self(Arc::new(Pixels { size, rgba, file, key: digester.finish(), is_pixel_art }))
    }

    /// A picture that is carried for a baked file and never drawn, such as a normal map. Its pixels are one white one.
    pub fn undecoded(file: Vec<u8>) -> Self {
        Self::keyed([1; 2], vec![255; 4], Some(file))
    }

    /// The same pixels, with the PNG, JPEG or WebP that they were decoded from.
    #[must_use]
    pub fn with_file(self, file: Vec<u8>) -> Self {
        let Pixels { size, rgba, .. } = Arc::unwrap_or_clone(self.0);
        Self::keyed(size, rgba, Some(file))
    }

    /// The file that it came from, which a baked file holds as it is.
    pub fn file(&self) -> Option<&[u8]> {
        self.0.file.as_deref()
    }

    /// The width in pixels.
    pub fn width(&self) -> u32 {
        self.0.size[0]
    }

    /// The height in pixels.
    pub fn height(&self) -> u32 {
        self.0.size[1]
    }

    /// Four bytes for each pixel.
    pub fn rgba(&self) -> &[u8] {
        &self.0.rgba
    }

    /// Whether every texel is wholly there or wholly gone. A sprite or a decal of such a picture is drawn unfiltered.
    pub fn is_pixel_art(&self) -> bool {
        self.0.is_pixel_art
    }

    /// A hash of the contents, under which a renderer can keep its own copy.
    pub fn key(&self) -> u64 {
        self.0.key
    }
}

impl PartialEq for Texture {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Digest for Texture {
    fn digest(&self, digester: &mut Digester) {
        digester.word(self.key());
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Texture({} by {})", self.width(), self.height())
    }
}
