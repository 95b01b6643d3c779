use alloc::{string::String, sync::Arc, vec::Vec};

use flinders_math::{Digest, Digester, digest};
use serde::{Deserialize, Serialize};

use super::Texture;

choice! {
    /// How a surface in front (F) combines with what is behind it (B).
    ///
    /// The last four are the PlayStation's. With those, a texel's alpha weighs the result against B.
    pub enum Blend {
        /// F, whatever its alpha.
        #[default]
        Opaque,
        /// F where its alpha reaches the cutoff, else B. A sprite's cutoff is one half.
        Mask,
        /// F weighed against B by its alpha.
        Alpha,
        /// B/2 + F/2.
        Average,
        /// B + F.
        Add,
        /// B - F.
        Subtract,
        /// B + F/4.
        AddQuarter,
    }
}

/// What a texture shows outside 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Wrap {
    /// It tiles.
    #[default]
    Repeat,
    /// Its edge goes on.
    Clamp,
    /// It tiles, and every other tile is mirrored.
    Mirror,
}

/// How a face looks. The texture, the colour and the vertex colours multiply.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Material {
    /// Its name in the file that it came from. Default: empty.
    pub name: String,
    /// The host's number for it, which the pieces keep and [batches](crate::Batch::tag) give back. It is
    /// saved and hashed, so it must be the same on every machine. Default: 0, as the insides of pieces have.
    pub tag: u64,
    /// sRGB and straight alpha. Default: white.
    pub colour: [u8; 4],
    /// Default: none.
    pub texture: Option<Texture>,
    /// For u and for v. Default: repeat.
    pub wrap: [Wrap; 2],
    /// Whether texels show as sharp squares. Default: no.
    pub pixelated: bool,
    /// Default: opaque.
    pub blend: Blend,
    /// The least alpha that [`Blend::Mask`] draws. Default: 128.
    pub cutoff: u8,
    /// Whether the back is drawn too. Default: no.
    pub double_sided: bool,
    /// Whether it ignores light. Default: no.
    pub unlit: bool,
    /// Light that it gives off, on top of what falls on it. Default: none.
    pub glow: Option<Glow>,
    /// The [name](crate::Substance::named) of what its faces are made of, such as `glass` or `hollow wood`. One that the
    /// cut does not know counts as none. Default: none.
    pub made_of: Option<String>,
    /// All that the file it came from says of it. Default: none.
    pub source: Option<Arc<SourceMaterial>>,
}

/// A material's emission. Its colour and its texture multiply; vertex colours leave it alone.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Glow {
    /// sRGB.
    pub colour: [u8; 3],
    /// Its alpha is ignored. Default: none.
    pub texture: Option<Texture>,
    /// For u and for v. Default: repeat.
    pub wrap: [Wrap; 2],
    /// Whether the texture is laid on by [`Vertex::second_uv`](crate::Vertex::second_uv). Default: no.
    pub uses_second_uv: bool,
}

impl Glow {
    /// An even glow of an sRGB colour.
    pub fn new(colour: [u8; 3]) -> Self {
        Self { colour, texture: None, wrap: [Wrap::Repeat; 2], uses_second_uv: false }
    }
}

setters!(Glow { texture: Texture => Some(texture), wrap: [Wrap; 2], uses_second_uv: bool });

/// A material as a model file had it: metal, roughness, normal maps and the rest. The simulation
/// only carries it from a model to its pieces, so that a baked file can have it again.
#[derive(Clone, Debug, PartialEq)]
pub struct SourceMaterial {
    /// In a form that only the reader and the baker of `flinders-assets` need know.
    pub description: String,
    /// The pictures that the description refers to.
    pub maps: Vec<Texture>,
}

impl Default for Material {
    fn default() -> Self {
        Self {
            name: String::new(),
            tag: 0,
            colour: [255; 4],
            texture: None,
            wrap: [Wrap::Repeat; 2],
            pixelated: false,
            blend: Blend::Opaque,
            cutoff: 128,
            double_sided: false,
            unlit: false,
            glow: None,
            made_of: None,
            source: None,
        }
    }
}

setters!(Material {
    name: impl Into<String> => name.into(),
    tag: u64,
    colour: [u8; 4],
    texture: Texture => Some(texture),
    wrap: [Wrap; 2],
    pixelated: bool,
    blend: Blend,
    cutoff: u8,
    double_sided: bool,
    unlit: bool,
    glow: Glow => Some(glow),
    made_of: impl Into<String> => Some(made_of.into()),
});

digest!(enum Wrap);
digest!(Glow { colour, texture, wrap, uses_second_uv });
digest!(SourceMaterial { description, maps });

impl Digest for Material {
    fn digest(&self, digester: &mut Digester) {
        let Self {
            name,
            tag,
            colour,
            texture,
            wrap,
            pixelated,
            blend,
            cutoff,
            double_sided,
            unlit,
            glow,
            made_of,
            source,
        } = self;
        let required: [&dyn Digest; 9] = [name, colour, texture, wrap, pixelated, blend, cutoff, double_sided, unlit];
        required.into_iter().for_each(|field| field.digest(digester));
        // Saved files refer to a mesh by its key, so what older ones lack counts only where it is present.
        glow.iter().for_each(|glow| glow.digest(digester));
        source.iter().for_each(|source| SourceMaterial::digest(source, digester));
        made_of.iter().for_each(|word| word.digest(digester));
        if *tag != 0 {
            digester.word(*tag);
        }
    }
}
