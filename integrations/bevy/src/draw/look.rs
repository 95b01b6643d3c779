//! Materials for what has none of the game's: sprites, decals, the models of effects and the insides of pieces.

use bevy::asset::RenderAssetUsages;
use bevy::image::{ImageAddressMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, Face, TextureDimension, TextureFormat};
use flinders::{Batch, Blend, Texture, Wrap};
use flinders_host::Paint;

/// Sorts decals before all else that blends. As a depth bias it takes back under a tenth of the batcher's lift.
const DECAL_BIAS: f32 = -1000.0;

/// What tells one batch from another.
pub(super) struct Look(Paint);

impl PartialEq for Look {
    fn eq(&self, other: &Self) -> bool {
        self.0.key == other.0.key
    }
}

impl Look {
    pub(super) fn of(batch: &Batch) -> Self {
        Self(Paint::of(batch))
    }

    pub(super) fn casts_shadows(&self) -> bool {
        self.0.casts_shadows
    }

    pub(super) fn material(&self, images: &mut Assets<Image>) -> StandardMaterial {
        let Paint { material: surface, is_decals, .. } = &self.0;
        let colour = Srgba::from_u8_array(surface.colour);
        let (colour, alpha_mode) = match surface.blend {
            Blend::Opaque => (colour, AlphaMode::Opaque),
            Blend::Mask => (colour, AlphaMode::Mask(f32::from(surface.cutoff) / 255.0)),
            Blend::Add => (colour, AlphaMode::Add),
            // Bevy has no subtraction. Darkening is the nearest thing.
            Blend::Subtract => (Srgba::BLACK.with_alpha(colour.alpha), AlphaMode::Blend),
            _ => (colour, AlphaMode::Blend),
        };
        // Batches have only the first texture coordinates.
        let glow = surface.glow.as_ref().filter(|glow| !glow.uses_second_uv);
        let mut add = |texture: &Texture, wrap| images.add(image(texture, wrap, surface.pixelated));
        StandardMaterial {
            base_color: colour.into(),
            base_color_texture: surface.texture.as_ref().map(|texture| add(texture, surface.wrap)),
            emissive: glow.map_or(LinearRgba::BLACK, |glow| Srgba::from_u8_array_no_alpha(glow.colour).into()),
            emissive_texture: glow.and_then(|glow| Some(add(glow.texture.as_ref()?, glow.wrap))),
            alpha_mode,
            depth_bias: if *is_decals { DECAL_BIAS } else { 0.0 },
            unlit: surface.unlit,
            double_sided: surface.double_sided,
            cull_mode: (!surface.double_sided).then_some(Face::Back),
            perceptual_roughness: 0.9,
            reflectance: 0.2,
            ..default()
        }
    }
}

fn image(texture: &Texture, wrap: [Wrap; 2], pixelated: bool) -> Image {
    let size = Extent3d { width: texture.width(), height: texture.height(), depth_or_array_layers: 1 };
    let [address_mode_u, address_mode_v] = wrap.map(|wrap| match wrap {
        Wrap::Clamp => ImageAddressMode::ClampToEdge,
        Wrap::Mirror => ImageAddressMode::MirrorRepeat,
        _ => ImageAddressMode::Repeat,
    });
    let filter = if pixelated { ImageSamplerDescriptor::nearest() } else { ImageSamplerDescriptor::linear() };
    Image {
        sampler: ImageSampler::Descriptor(ImageSamplerDescriptor { address_mode_u, address_mode_v, ..filter }),
        ..Image::new(
            size,
            TextureDimension::D2,
            texture.rgba().to_vec(),
            TextureFormat::Rgba8UnormSrgb,
            RenderAssetUsages::RENDER_WORLD,
        )
    }
}
