//! Materials and their textures, each written once.

use std::collections::{BTreeSet, HashMap};

use flinders::{Blend, Material, Texture, Wrap};
use flinders_math::Digester;
use glam::Vec4;
use serde_json::{Value, json};

use crate::output::{EncodeError, png_bytes};
use crate::source_material::{Description, UvMapping, retain_maps};

pub(crate) const NEAREST: u32 = 9728;
const LINEAR: u32 = 9729;
const NEAREST_MIPMAP_NEAREST: u32 = 9984;
const LINEAR_MIPMAP_LINEAR: u32 = 9987;
const REPEAT: u32 = 10_497;
pub(crate) const CLAMP_TO_EDGE: u32 = 33_071;
pub(crate) const MIRRORED_REPEAT: u32 = 33_648;

/// Of a surface that says nothing about it: nearly matt, as Flinders draws everything.
const USUAL_ROUGHNESS: f64 = 0.85;
pub(super) const WEBP: &str = "EXT_texture_webp";
const SPECULAR_GLOSSINESS: &str = "KHR_materials_pbrSpecularGlossiness";

#[derive(Default)]
pub(super) struct Materials {
    pub materials: Interned,
    pub textures: Interned,
    pub samplers: Interned,
    /// The bytes of each file.
    pub images: Vec<Vec<u8>>,
    pub extensions: BTreeSet<String>,
    /// By a hash of a file, or else by a texture's key.
    image_of: HashMap<u64, usize>,
    /// By a hash of the material, and whether it fades.
    bindings: HashMap<(u64, bool), Binding>,
}

/// A material in the file, and what it needs of the primitives that have it.
#[derive(Clone)]
pub(super) struct Binding {
    pub material: usize,
    /// What to undo in a vertex's `uv` and `second_uv`, for each that is used.
    pub mappings: Vec<UvMapping>,
    /// Which of those a normal map is laid on by, if there is one.
    pub normal_map_slot: Option<usize>,
}

/// A list with no two entries alike.
#[derive(Default)]
pub(super) struct Interned {
    pub values: Vec<Value>,
    places: HashMap<String, usize>,
}

impl Interned {
    pub(super) fn index(&mut self, value: Value) -> usize {
        *self.places.entry(value.to_string()).or_insert_with(|| {
            self.values.push(value);
            self.values.len() - 1
        })
    }
}

impl Materials {
    /// The source's own material if it has one, and otherwise the nearest that glTF has.
    pub(super) fn bind(&mut self, material: &Material, fades: bool) -> Result<Binding, EncodeError> {
        let key = (Digester::of(material), fades);
        if let Some(binding) = self.bindings.get(&key) {
            return Ok(binding.clone());
        }
        let (mut gltf, maps, mut mappings) = match Description::of(material) {
            Some((source, maps)) => (with_changes(&source, material), maps.to_vec(), source.mappings),
            None => described(material),
        };
        if fades {
            set_blend(&mut gltf, Blend::Alpha, 0);
        }
        let (mut slots, mut normal_map_slot, mut outcome) = (0, None, Ok(()));
        retain_maps(&mut gltf, &mut |name, used| {
            let [index, slot] = ["index", "texCoord"].map(|field| used[field].as_u64().unwrap_or(0) as usize);
            let Some(texture) = maps.get(index).filter(|_| slot < mappings.len().min(2)) else { return false };
            let sampler = used.as_object_mut().and_then(|fields| fields.remove("sampler"));
            match self.texture(texture, sampler) {
                Ok(index) => used["index"] = index.into(),
                Err(error) => outcome = Err(error),
            }
            if slot == 0 {
                used.as_object_mut().and_then(|fields| fields.remove("texCoord"));
            }
            slots = slots.max(slot + 1);
            if name == "normalTexture" || name.ends_with("NormalTexture") && normal_map_slot.is_none() {
                normal_map_slot = Some(slot);
            }
            true
        });
        outcome?;
        mappings.truncate(slots);
        self.note_extensions(&gltf);
        let binding = Binding { material: self.materials.index(gltf), mappings, normal_map_slot };
        self.bindings.insert(key, binding.clone());
        Ok(binding)
    }

    fn texture(&mut self, texture: &Texture, sampler: Option<Value>) -> Result<usize, EncodeError> {
        let file = texture.file().filter(|file| media_type(file).is_some());
        let key = file.map_or(texture.key(), |file| {
            let mut digester = Digester::default();
            digester.bytes(file);
            digester.finish()
        });
        let source = *self.image_of.entry(key).or_insert(self.images.len());
        if source == self.images.len() {
            let encode = || png_bytes([texture.width(), texture.height()], texture.rgba());
            self.images.push(file.map_or_else(encode, |file| Ok(file.to_vec()))?);
        }
        let mut entry = json!({ "source": source });
        if file.and_then(media_type) == Some("image/webp") {
            entry = json!({ "extensions": { WEBP: entry } });
            self.note_extensions(&entry);
        }
        if let Some(sampler) = sampler {
            entry["sampler"] = self.samplers.index(sampler).into();
        }
        Ok(self.textures.index(entry))
    }

    fn note_extensions(&mut self, json: &Value) {
        for (name, value) in json.as_object().into_iter().flatten().filter(|(name, _)| *name != "extras") {
            if name == "extensions" {
                self.extensions.extend(value.as_object().into_iter().flat_map(|used| used.keys().cloned()));
            }
            self.note_extensions(value);
        }
    }
}

/// The type of a picture that glTF can hold as it is.
pub(crate) fn media_type(file: &[u8]) -> Option<&'static str> {
    match file {
        [0x89, b'P', b'N', b'G', ..] => Some("image/png"),
        [0xFF, 0xD8, ..] => Some("image/jpeg"),
        [b'R', b'I', b'F', b'F', _, _, _, _, b'W', b'E', b'B', b'P', ..] => Some("image/webp"),
        _ => None,
    }
}

/// The source's material, with the name, sides, colour and blend that it has been given since it was read.
fn with_changes(source: &Description, material: &Material) -> Value {
    let mut gltf = source.gltf.clone();
    if !material.name.is_empty() {
        gltf["name"] = material.name.as_str().into();
    }
    if material.double_sided != (gltf["doubleSided"] == true) {
        gltf["doubleSided"] = material.double_sided.into();
    }
    if material.blend != source.blend {
        set_blend(&mut gltf, material.blend, material.cutoff);
    }
    if material.colour != source.colour {
        let (surface, name) = match gltf["extensions"][SPECULAR_GLOSSINESS].is_object() {
            true => (&mut gltf["extensions"][SPECULAR_GLOSSINESS], "diffuseFactor"),
            false => (&mut gltf["pbrMetallicRoughness"], "baseColorFactor"),
        };
        if !surface.is_object() {
            *surface = json!({});
        }
        let ([was, now], factor) = ([source.colour, material.colour].map(linear_bytes), &surface[name]);
        let scaled = |at: usize| match factor[at].as_f64().unwrap_or(1.0) as f32 * now[at] / was[at] {
            level if level.is_finite() => level.min(1.0),
            _ => now[at],
        };
        surface[name] = json!([0, 1, 2, 3].map(scaled));
    }
    gltf
}

/// What a [`Description`] would say of a material that has none: its JSON, its maps and their mappings.
fn described(material: &Material) -> (Value, Vec<Texture>, Vec<UvMapping>) {
    let (mut gltf, mut maps) = (plain_material(material), Vec::new());
    let mut describe = |texture: Texture, wrap: [Wrap; 2], slot: usize| {
        let [across, down] = wrap.map(|wrap| match wrap {
            Wrap::Clamp => CLAMP_TO_EDGE,
            Wrap::Mirror => MIRRORED_REPEAT,
            _ => REPEAT,
        });
        // Godot and Unity choose their filter by `minFilter`.
        let [enlarged, reduced] =
            if material.pixelated { [NEAREST, NEAREST_MIPMAP_NEAREST] } else { [LINEAR, LINEAR_MIPMAP_LINEAR] };
        let sampler = json!({ "magFilter": enlarged, "minFilter": reduced, "wrapS": across, "wrapT": down });
        maps.push(texture);
        json!({ "index": maps.len() - 1, "texCoord": slot, "sampler": sampler })
    };
    if let Some(texture) = &material.texture {
        let is_light = matches!(material.blend, Blend::Add | Blend::AddQuarter | Blend::Subtract);
        let texture = is_light.then(|| light_as_alpha(texture)).flatten().unwrap_or_else(|| texture.clone());
        gltf["pbrMetallicRoughness"]["baseColorTexture"] = describe(texture, material.wrap, 0);
    }
    if let Some((glow, texture)) = material.glow.as_ref().and_then(|glow| Some((glow, glow.texture.clone()?))) {
        gltf["emissiveTexture"] = describe(texture, glow.wrap, glow.uses_second_uv.into());
    }
    (gltf, maps, vec![UvMapping::PLAIN; 2])
}

/// A material as glTF, without its maps. glTF has only ordinary alpha, so the console's blends become their nearest
/// likeness in it.
pub(crate) fn plain_material(material: &Material) -> Value {
    let [r, g, b, alpha] = linear_bytes(material.colour).to_array();
    let colour = match material.blend {
        Blend::Opaque => [r, g, b, 1.0],
        Blend::Average => [r, g, b, alpha / 2.0],
        Blend::AddQuarter => [r, g, b, alpha / 4.0],
        Blend::Subtract => [0.0, 0.0, 0.0, alpha],
        _ => [r, g, b, alpha],
    };
    let surface = json!({ "baseColorFactor": colour, "metallicFactor": 0, "roughnessFactor": USUAL_ROUGHNESS });
    let mut gltf =
        json!({ "name": material.name, "pbrMetallicRoughness": surface, "doubleSided": material.double_sided });
    set_blend(&mut gltf, material.blend, material.cutoff);
    if let Some([red, green, blue]) = material.glow.as_ref().map(|glow| glow.colour) {
        gltf["emissiveFactor"] = json!(linear_bytes([red, green, blue, 255]).truncate().to_array());
    }
    if material.unlit {
        gltf["extensions"] = json!({ "KHR_materials_unlit": {} });
    }
    gltf
}

fn set_blend(gltf: &mut Value, blend: Blend, cutoff: u8) {
    if let Some(fields) = gltf.as_object_mut() {
        fields.retain(|name, _| name != "alphaMode" && name != "alphaCutoff");
    }
    match blend {
        Blend::Opaque => {}
        Blend::Mask => {
            gltf["alphaMode"] = "MASK".into();
            gltf["alphaCutoff"] = ((f64::from(cutoff) - 0.5).max(0.0) / 255.0).into();
        }
        _ => gltf["alphaMode"] = "BLEND".into(),
    }
}

/// A texel that adds no light becomes clear.
fn light_as_alpha(texture: &Texture) -> Option<Texture> {
    let converted = texture.rgba().as_chunks().0.iter().flat_map(|&[r, g, b, a]| {
        let brightest = u32::from(r.max(g).max(b));
        let [r, g, b] = [r, g, b].map(|value| (u32::from(value) * 255 / brightest.max(1)) as u8);
        [r, g, b, (brightest * u32::from(a) / 255) as u8]
    });
    Texture::new(texture.width(), texture.height(), converted.collect()).ok()
}

fn linear_bytes(colour: [u8; 4]) -> Vec4 {
    linear(Vec4::from(colour.map(f32::from)) / 255.0)
}

/// From sRGB and alpha to linear light and alpha, all from 0 to 1.
pub(super) fn linear(colour: Vec4) -> Vec4 {
    let colour = colour.map(|value| if value >= 0.0 { value.min(1.0) } else { 0.0 });
    let decode =
        |value: f32| if value <= 0.04045 { value / 12.92 } else { libm::powf((value + 0.055) / 1.055, 2.4).min(1.0) };
    colour.map(decode).with_w(colour.w)
}
