//! Bevy's materials stay outside the simulation, whose hash must hold no asset id.

use std::sync::Arc;

use bevy::asset::UntypedAssetId;
use bevy::prelude::*;
use bevy::render::render_resource::TextureFormat;
use bevy::shader::ShaderRef;
use flinders::{Blend, Texture};

use crate::convert::srgb_bytes;

/// The greatest side of the copy of a texture that the cutter looks at.
const THUMBNAIL: u32 = 64;

/// A material of any type.
#[derive(Clone)]
pub(crate) struct Coat {
    handle: UntypedHandle,
    put_on: fn(&mut EntityCommands, UntypedHandle),
    /// A vertex shader of the game's own may know nothing of joints.
    pub follows_joints: bool,
}

/// The materials of something that broke. A simulated material's tag is its index here, plus 1.
pub(crate) type Wardrobe = Arc<[Option<Coat>]>;

/// One for each type of material that pieces can keep.
#[derive(Resource, Clone)]
pub(crate) struct CoatReaders(pub Vec<fn(EntityRef) -> Option<Coat>>);

impl Coat {
    pub(crate) fn of<M: Material>(entity: EntityRef) -> Option<Self> {
        let handle = entity.get::<MeshMaterial3d<M>>()?.0.clone();
        let follows_joints =
            [M::vertex_shader(), M::prepass_vertex_shader()].iter().all(|it| matches!(it, ShaderRef::Default));
        Some(Self::new(handle, follows_joints))
    }

    pub(crate) fn new<M: Material>(handle: Handle<M>, follows_joints: bool) -> Self {
        let put_on =
            |entity: &mut EntityCommands, handle: UntypedHandle| _ = entity.insert(MeshMaterial3d(handle.typed::<M>()));
        Self { handle: handle.untyped(), put_on, follows_joints }
    }

    pub(crate) fn id(&self) -> UntypedAssetId {
        self.handle.id()
    }

    pub(crate) fn put_on(&self, entity: &mut EntityCommands) {
        (self.put_on)(entity, self.handle.clone());
    }

    pub(crate) fn standard<'a>(&self, materials: &'a Assets<StandardMaterial>) -> Option<&'a StandardMaterial> {
        materials.get(self.id().try_typed::<StandardMaterial>().ok()?)
    }
}

/// As much of a material as the cutter needs to colour the insides, and to leave leaves and glass thin.
pub(crate) fn sketch(world: &World, coat: Option<&Coat>) -> flinders::Material {
    let Some(material) = coat.zip(world.get_resource()).and_then(|(coat, materials)| coat.standard(materials)) else {
        return default();
    };
    let colour = match material.base_color {
        Color::Srgba(colour) => colour.to_u8_array(),
        other => srgb_bytes(other.to_linear().to_f32_array()),
    };
    let mut sketch = flinders::Material::default().colour(colour).double_sided(material.cull_mode.is_none());
    let images = world.get_resource::<Assets<Image>>();
    sketch.texture =
        images.zip(material.base_color_texture.as_ref()).and_then(|(images, handle)| thumbnail(images.get(handle)?));
    match material.alpha_mode {
        AlphaMode::Opaque => sketch,
        AlphaMode::Mask(cutoff) => sketch.blend(Blend::Mask).cutoff((cutoff * 255.0) as u8),
        AlphaMode::Add | AlphaMode::Multiply => sketch.blend(Blend::Add),
        _ => sketch.blend(Blend::Alpha),
    }
}

fn thumbnail(image: &Image) -> Option<Texture> {
    if !matches!(image.texture_descriptor.format, TextureFormat::Rgba8UnormSrgb | TextureFormat::Rgba8Unorm) {
        return None;
    }
    let (pixels, whole) = (image.data.as_ref()?.as_chunks::<4>().0, image.size());
    let size = whole.min(UVec2::splat(THUMBNAIL));
    let sample = |index: u32| {
        let at = (UVec2::new(index % size.x, index / size.x) * 2 + 1) * whole / (size * 2);
        pixels.get((at.y * whole.x + at.x) as usize).copied()
    };
    let samples: Vec<_> = (0..size.element_product()).map(sample).collect::<Option<_>>()?;
    Texture::new(size.x, size.y, samples.into_flattened()).ok()
}
