//! Materials for what has none of the game's: sprites, decals, the models of effects and the insides of pieces.

use std::collections::HashMap;

use flinders::{Blend, Texture, Wrap};
use flinders_host::Paint;
use godot::classes::base_material_3d::{
    BlendMode, CullMode, Feature, Flags, ShadingMode, TextureFilter, TextureParam, Transparency,
};
use godot::classes::{Image, ImageTexture, Material, StandardMaterial3D, image};
use godot::prelude::*;

/// The chips of a wall each have a shade of their own, so there is no end to the paints.
const MOST_MATERIALS: usize = 256;

#[derive(Default)]
pub(crate) struct Paints {
    materials: HashMap<u64, Gd<Material>>,
    textures: HashMap<u64, Option<Gd<ImageTexture>>>,
}

impl Paints {
    pub(crate) fn material(&mut self, paint: &Paint) -> Gd<Material> {
        if self.materials.len() >= MOST_MATERIALS {
            self.materials.clear();
        }
        let material = self.materials.get(&paint.key).cloned().unwrap_or_else(|| self.make(paint).upcast());
        self.materials.insert(paint.key, material.clone());
        material
    }

    fn texture(&mut self, texture: &Texture) -> Option<Gd<ImageTexture>> {
        let (width, height) = (texture.width() as i32, texture.height() as i32);
        let image = || Image::create_from_data(width, height, false, image::Format::RGBA8, &texture.rgba().into());
        self.textures.entry(texture.key()).or_insert_with(|| ImageTexture::create_from_image(&image()?)).clone()
    }

    fn make(&mut self, Paint { material: own, is_decals, .. }: &Paint) -> Gd<StandardMaterial3D> {
        let (mut made, [red, green, blue, alpha]) = (StandardMaterial3D::new_gd(), own.colour);
        made.set_albedo(Color::from_rgba8(red, green, blue, alpha));
        made.set_texture(TextureParam::ALBEDO, own.texture.as_ref().and_then(|it| self.texture(it)).as_ref());
        made.set_texture_filter(if own.pixelated { TextureFilter::NEAREST } else { TextureFilter::LINEAR });
        made.set_flag(Flags::USE_TEXTURE_REPEAT, own.wrap != [Wrap::Clamp; 2]);
        made.set_flag(Flags::ALBEDO_FROM_VERTEX_COLOR, true);
        made.set_flag(Flags::SRGB_VERTEX_COLOR, true);
        made.set_cull_mode(if own.double_sided { CullMode::DISABLED } else { CullMode::BACK });
        made.set_shading_mode(if own.unlit { ShadingMode::UNSHADED } else { ShadingMode::PER_PIXEL });
        made.set_specular(0.2);
        if let Some([red, green, blue]) =
            own.glow.as_ref().filter(|glow| glow.texture.is_none()).map(|glow| glow.colour)
        {
            made.set_feature(Feature::EMISSION, true);
            made.set_emission(Color::from_rgba8(red, green, blue, 255));
        }
        let (transparency, blend) = match own.blend {
            Blend::Opaque => (Transparency::DISABLED, BlendMode::MIX),
            Blend::Mask => (Transparency::ALPHA_SCISSOR, BlendMode::MIX),
            Blend::Add => (Transparency::ALPHA, BlendMode::ADD),
            Blend::Subtract => (Transparency::ALPHA, BlendMode::SUB),
            _ => (Transparency::ALPHA, BlendMode::MIX),
        };
        made.set_transparency(transparency);
        made.set_alpha_scissor_threshold(f32::from(own.cutoff) / 255.0);
        made.set_blend_mode(blend);
        // Fog would add its own colour to each sprite of a flame.
        made.set_flag(Flags::DISABLE_FOG, blend != BlendMode::MIX);
        made.set_render_priority(if *is_decals { -1 } else { (blend == BlendMode::ADD).into() });
        made
    }
}
