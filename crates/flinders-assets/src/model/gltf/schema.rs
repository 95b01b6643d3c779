//! The parts of glTF's JSON that are read. Anything else is passed over, so that a fault in a part
//! that is not needed does not stop the job.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::error::{Parsed, invalid};
use crate::json::Whole;

pub(super) type Attributes = BTreeMap<String, Whole>;

/// Looks up an index that the file gave.
pub(super) fn item<'a, T>(list: &'a [T], index: Whole, what: &str) -> Parsed<&'a T> {
    let missing = || invalid(format_args!("{what} {} does not exist: there are {}", index.0, list.len()));
    list.get(index.index()).ok_or_else(missing)
}

/// Declares objects in which every field may be absent or null.
macro_rules! objects {
    ($($name:ident { $($(#[$attribute:meta])* $field:ident: $type:ty),* $(,)? })*) => {$(
        #[derive(Default, Deserialize)]
        #[serde(default, rename_all = "camelCase", expecting = "an object")]
        pub(super) struct $name {
            $($(#[$attribute])* #[serde(deserialize_with = "or_default")] pub $field: $type),*
        }
    )*};
}

fn or_default<'de, D: serde::Deserializer<'de>, T: Default + Deserialize<'de>>(json: D) -> Result<T, D::Error> {
    Ok(Option::deserialize(json)?.unwrap_or_default())
}

objects! {
    Header { asset: Asset, extensions_required: Vec<String> }
    Asset { version: serde_json::Value }

    Root {
        asset: Asset,
        extensions_required: Vec<String>,
        scene: Whole,
        scenes: Vec<Scene>,
        nodes: Vec<Node>,
        meshes: Vec<Mesh>,
        skins: Vec<Skin>,
        animations: Vec<Animation>,
        accessors: Vec<Accessor>,
        buffer_views: Vec<View>,
        buffers: Vec<Buffer>,
        materials: Vec<serde_json::Value>,
        textures: Vec<Texture>,
        samplers: Vec<Sampler>,
        images: Vec<Image>,
    }

    Scene { nodes: Vec<Whole> }
    Node {
        children: Vec<Whole>,
        mesh: Option<Whole>,
        skin: Option<Whole>,
        matrix: Option<Box<[f64; 16]>>,
        translation: [f64; 3],
        rotation: Option<[f64; 4]>,
        scale: Option<[f64; 3]>,
        weights: Option<Vec<f32>>,
        extensions: NodeExtensions,
        extras: serde_json::Value,
    }
    NodeExtensions {
        #[serde(rename = "EXT_mesh_gpu_instancing")] instancing: Instancing,
        #[serde(rename = "KHR_node_visibility")] visibility: Visibility,
    }
    Visibility { visible: Option<bool> }
    Instancing { attributes: Attributes }
    Skin { joints: Vec<Whole>, inverse_bind_matrices: Option<Whole> }

    Mesh { primitives: Vec<Primitive>, weights: Vec<f32>, extras: serde_json::Value }
    Primitive {
        attributes: Attributes,
        indices: Option<Whole>,
        material: Option<Whole>,
        mode: Option<Whole>,
        targets: Vec<Attributes>,
        extensions: PrimitiveExtensions,
    }
    PrimitiveExtensions { #[serde(rename = "KHR_draco_mesh_compression")] draco: Option<Draco> }
    Draco { buffer_view: Whole, attributes: Attributes }

    Animation { name: String, channels: Vec<Channel>, samplers: Vec<Keys> }
    Channel { sampler: Whole, target: ChannelTarget }
    ChannelTarget { node: Option<Whole>, path: String, extensions: TargetExtensions }
    TargetExtensions { #[serde(rename = "KHR_animation_pointer")] pointer: Pointer }
    Pointer { pointer: String }
    Keys { input: Whole, output: Whole, interpolation: Option<String> }

    Accessor {
        buffer_view: Option<Whole>,
        byte_offset: Whole,
        component_type: Whole,
        normalized: bool,
        count: Whole,
        #[serde(rename = "type")] shape: String,
        sparse: Option<Sparse>,
    }
    Sparse { count: Whole, indices: SparsePart, values: SparsePart }
    SparsePart { buffer_view: Whole, byte_offset: Whole, component_type: Whole }
    View { buffer: Whole, byte_offset: Whole, byte_length: Whole, byte_stride: Whole, extensions: ViewExtensions }
    ViewExtensions {
        #[serde(rename = "EXT_meshopt_compression", alias = "KHR_meshopt_compression")] meshopt: Option<Meshopt>,
    }
    Meshopt {
        buffer: Whole,
        byte_offset: Whole,
        byte_length: Whole,
        byte_stride: Whole,
        count: Whole,
        mode: String,
        filter: Option<String>,
    }
    Buffer { uri: Option<String> }

    Material {
        name: String,
        pbr_metallic_roughness: Base,
        emissive_factor: Vec<f32>,
        emissive_texture: Option<TextureUse>,
        alpha_mode: String,
        alpha_cutoff: Option<f32>,
        double_sided: bool,
        extensions: MaterialExtensions,
    }
    Base {
        #[serde(alias = "diffuseFactor")] base_color_factor: Vec<f32>,
        #[serde(alias = "diffuseTexture")] base_color_texture: Option<TextureUse>,
    }
    MaterialExtensions {
        #[serde(rename = "KHR_materials_pbrSpecularGlossiness")] specular_glossiness: Option<Base>,
        #[serde(rename = "KHR_materials_unlit")] unlit: Option<serde::de::IgnoredAny>,
        #[serde(rename = "KHR_materials_transmission")] transmission: Transmission,
        #[serde(rename = "KHR_materials_emissive_strength")] emission: Emission,
    }
    Emission { emissive_strength: Option<f32> }
    Transmission { transmission_factor: f32, transmission_texture: Option<TextureUse> }
    TextureUse { index: Whole, tex_coord: Whole, extensions: UseExtensions }
    UseExtensions { #[serde(rename = "KHR_texture_transform")] transform: UvTransform }
    UvTransform { offset: [f64; 2], rotation: f64, scale: Option<[f64; 2]>, tex_coord: Option<Whole> }
    Texture { source: Option<Whole>, sampler: Option<Whole>, extensions: BTreeMap<String, OtherSource> }
    OtherSource { source: Option<Whole> }
    Sampler { mag_filter: Whole, min_filter: Whole, wrap_s: Whole, wrap_t: Whole }
    Image { uri: Option<String>, buffer_view: Option<Whole> }
}
