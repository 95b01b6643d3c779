//! glTF materials: brought down to what Flinders draws, and kept whole for baked files.

use std::collections::BTreeMap;

use flinders::{Blend, Glow, Material, Texture, Wrap};
use serde::Deserialize;
use serde_json::{Value, json};

use super::document::{Document, embedded, is_embedded};
use super::schema::{self, Sampler, TextureUse, item};
use crate::error::{Parsed, invalid, unsupported};
use crate::json::Whole;
use crate::model::textures::{Purpose, Textures, optional};
use crate::model::{Draft, colour};
use crate::output::{CLAMP_TO_EDGE, MIRRORED_REPEAT, NEAREST};
use crate::source_material::{Description, UvMapping, retain_maps};

/// Clear glass keeps this much alpha, since there are no reflections to show it by.
const GLASS_ALPHA: f32 = 0.35;
/// A base colour below this, in linear light, counts as black.
const BLACK: f32 = 0.01;
/// A vertex has this many sets of texture coordinates.
const MOST_MAPPINGS: usize = 2;

/// A material in the mesh, and how to make the texture coordinates of the vertices that have it.
#[derive(Clone)]
pub(super) struct Binding {
    pub material: u32,
    pub mappings: Vec<UvMapping>,
}

/// One use of a texture by a material.
struct Map<'a> {
    texture: Texture,
    sampler: Option<&'a Sampler>,
    mapping: UvMapping,
}

/// Converts each material and reads each image once, when it is first used.
pub(super) struct Materials<'a> {
    document: &'a Document<'a>,
    bindings: BTreeMap<Option<u32>, Binding>,
    images: BTreeMap<(u32, Purpose), Parsed<Texture>>,
}

impl<'a> Materials<'a> {
    pub(super) fn new(document: &'a Document<'a>) -> Self {
        Self { document, bindings: BTreeMap::new(), images: BTreeMap::new() }
    }

    pub(super) fn bind(&mut self, index: Option<Whole>, draft: &mut Draft) -> Parsed<Binding> {
        let key = index.map(|index| index.0);
        if let Some(binding) = self.bindings.get(&key) {
            return Ok(binding.clone());
        }
        let (mut material, mut mappings) = (Material::default(), Vec::new());
        if let Some(index) = index {
            let found = item(&self.document.root.materials, index, "material");
            let parsed = found.and_then(|whole| Ok((whole, schema::Material::deserialize(whole)?)));
            if let Some((whole, json)) = optional(self.document.files, "a material", parsed)? {
                material = self.drawn(&json, &mut mappings, &mut draft.textures)?;
                material.made_of = super::extras::made_of(&whole["extras"]);
                self.keep_source(&mut material, whole.clone(), &mut mappings, &mut draft.textures)?;
            }
        }
        let binding = Binding { material: draft.add_material(material)?, mappings };
        self.bindings.insert(key, binding.clone());
        Ok(binding)
    }

    /// What Flinders draws, with the mappings of its texture and its glow.
    fn drawn(
        &mut self,
        json: &schema::Material,
        mappings: &mut Vec<UvMapping>,
        textures: &mut Textures,
    ) -> Parsed<Material> {
        let mut open = |used: &Option<TextureUse>| match used {
            Some(used) => optional(self.document.files, "a texture", self.map(used, Purpose::Drawing, textures)),
            None => Ok(None),
        };
        let base = json.extensions.specular_glossiness.as_ref().unwrap_or(&json.pbr_metallic_roughness);
        let (mut light, mut base_map) = (levels::<4>(&base.base_color_factor, 1.0), open(&base.base_color_texture)?);
        let (mut unlit, mut blend) = (json.extensions.unlit.is_some(), blend(&json.alpha_mode));

        let strength = if unlit { 0.0 } else { json.extensions.emission.emissive_strength.unwrap_or(1.0) };
        let mut glow = levels::<3>(&json.emissive_factor, 0.0).map(|level| level * strength);
        let mut glow_map = if colour::brightest(&glow) > 0.0 { open(&json.emissive_texture)? } else { None };
        if glow_map.is_none() && json.emissive_texture.is_some() {
            // The map is lost, and all of the surface would glow without it.
            glow = [0.0; 3];
        }
        if colour::brightest(&glow) > 0.0 && colour::brightest(&light) < BLACK && blend == Blend::Opaque {
            // Nothing but the glow can be seen, and every host can draw that as an unlit surface.
            light[..3].copy_from_slice(&std::mem::take(&mut glow));
            (base_map, unlit) = (glow_map.take(), true);
        }

        let glass = &json.extensions.transmission;
        if glass.transmission_factor > 0.0 {
            let share = open(&glass.transmission_texture)?.map_or(1.0, |map| mean_red(&map.texture));
            let alpha = if blend == Blend::Opaque { 1.0 } else { light[3] };
            // A map that is mostly dark marks a small pane in something solid.
            if share > 0.5 {
                light[3] = alpha * (1.0 - (1.0 - GLASS_ALPHA) * share * glass.transmission_factor.min(1.0));
                blend = Blend::Alpha;
            }
        }

        let mut material = Material::default()
            .name(&json.name)
            .colour(colour::from_linear(light))
            .blend(blend)
            .cutoff(libm::ceilf(json.alpha_cutoff.unwrap_or(0.5) * 255.0) as u8)
            .double_sided(json.double_sided)
            .unlit(unlit)
            .pixelated(base_map.iter().chain(&glow_map).next().is_some_and(Map::is_pixelated));
        mappings.extend(base_map.iter().chain(&glow_map).map(|map| map.mapping));
        mappings.dedup();
        if let Some(map) = base_map {
            material = material.wrap(map.wrap()).texture(map.texture);
        }
        if colour::brightest(&glow) > 0.0 {
            let [red, green, blue, _] = colour::from_linear(levels(&glow, 1.0));
            let even = Glow::new([red, green, blue]).uses_second_uv(mappings.len() > 1);
            material.glow =
                Some(glow_map.into_iter().fold(even, |glow, map| glow.wrap(map.wrap()).texture(map.texture)));
        }
        Ok(material)
    }

    /// Attaches the material's own JSON and every map that it uses, and adds the mappings that those need.
    fn keep_source(
        &mut self,
        material: &mut Material,
        mut gltf: Value,
        mappings: &mut Vec<UvMapping>,
        textures: &mut Textures,
    ) -> Parsed<()> {
        let (files, mut maps, mut outcome) = (self.document.files, Vec::new(), Ok(()));
        tidy(&mut gltf);
        retain_maps(&mut gltf, &mut |_, used| {
            let opened = TextureUse::deserialize(&*used).map_err(Into::into).and_then(|parsed| {
                let map = self.map(&parsed, Purpose::Baking, textures)?;
                Ok((slot_for(map.mapping, mappings)?, map))
            });
            match optional(files, "a texture", opened) {
                Ok(Some((slot, map))) => {
                    map.describe(used, maps.len(), slot);
                    maps.push(map.texture);
                    return true;
                }
                Ok(None) => {}
                Err(fault) => outcome = Err(fault),
            }
            false
        });
        Description::attach(material, gltf, maps, mappings.clone());
        outcome
    }

    fn map(&mut self, used: &TextureUse, purpose: Purpose, textures: &mut Textures) -> Parsed<Map<'a>> {
        let root = &self.document.root;
        let json = item(&root.textures, used.index, "texture")?;
        let sampler = json.sampler.map(|sampler| item(&root.samplers, sampler, "sampler")).transpose()?;
        let mut image = |index| self.image(index, purpose, textures);
        let texture = match (json.source, json.extensions.get("EXT_texture_webp").and_then(|webp| webp.source)) {
            (Some(plain), Some(webp)) => image(plain).or_else(|_| image(webp)),
            (Some(only), None) | (None, Some(only)) => image(only),
            (None, None) => Err(unsupported(match json.extensions.keys().next() {
                Some(extension) => format!("it needs {}", extension.escape_debug()),
                None => "it has no image".into(),
            })),
        }?;
        let schema::UvTransform { offset, rotation, scale, tex_coord: other_set } = used.extensions.transform;
        let ((sin, cos), [across, down]) = (libm::sincos(rotation), scale.unwrap_or([1.0; 2]));
        let rows = [[cos * across, sin * down, offset[0]], [-sin * across, cos * down, offset[1]]];
        Ok(Map { texture, sampler, mapping: UvMapping { set: other_set.unwrap_or(used.tex_coord).0, rows } })
    }

    fn image(&mut self, index: Whole, purpose: Purpose, textures: &mut Textures) -> Parsed<Texture> {
        let known = |purpose| self.images.get(&(index.0, purpose));
        if let Some(known) = known(Purpose::Drawing).or_else(|| known(purpose)) {
            return known.clone();
        }
        let Self { document, images, .. } = self;
        let image = item(&document.root.images, index, "image")?;
        let mut decode = |bytes: Parsed<&[u8]>| {
            let decoded = bytes.and_then(|bytes| textures.decode(bytes, purpose));
            decoded.map_err(|fault| fault.within(format_args!("image {}", index.0)))
        };
        let texture = match (image.buffer_view, image.uri.as_deref()) {
            (Some(view), _) => decode(document.view(view)),
            (None, Some(uri)) if is_embedded(uri) => decode(embedded(uri).as_deref().map_err(Clone::clone)),
            (None, Some(uri)) => textures.load(document.files, document.files.folder(), uri, purpose),
            (None, None) => decode(Err(invalid("it has no data"))),
        };
        images.insert((index.0, purpose), texture.clone());
        texture
    }
}

impl Map<'_> {
    fn is_pixelated(&self) -> bool {
        self.sampler.is_some_and(|sampler| sampler.mag_filter.0 == NEAREST)
    }

    fn wrap(&self) -> [Wrap; 2] {
        self.sampler.map_or([0; 2], |sampler| [sampler.wrap_s.0, sampler.wrap_t.0]).map(|code| match code {
            CLAMP_TO_EDGE => Wrap::Clamp,
            MIRRORED_REPEAT => Wrap::Mirror,
            _ => Wrap::Repeat,
        })
    }

    /// Rewrites a use of a texture in the form that a [`Description`] has.
    fn describe(&self, used: &mut Value, index: usize, slot: usize) {
        (used["index"], used["texCoord"]) = (index.into(), slot.into());
        if let Some(Value::Object(transform)) = used.pointer_mut("/extensions/KHR_texture_transform") {
            transform.remove("texCoord");
        }
        if let Some(&Sampler { mag_filter, min_filter, wrap_s, wrap_t }) = self.sampler {
            let codes = [("magFilter", mag_filter), ("minFilter", min_filter), ("wrapS", wrap_s), ("wrapT", wrap_t)];
            used["sampler"] = json!({});
            codes.iter().filter(|(_, code)| code.0 != 0).for_each(|(name, code)| used["sampler"][name] = code.0.into());
        }
    }
}

/// Which of a vertex's coordinates a map can be laid on by. Any from the right set will do, since the baker undoes
/// their transform and leaves each map its own.
fn slot_for(mapping: UvMapping, mappings: &mut Vec<UvMapping>) -> Parsed<usize> {
    let exact = mappings.iter().position(|known| *known == mapping);
    if let Some(slot) = exact.or_else(|| mappings.iter().position(|known| known.set == mapping.set)) {
        return Ok(slot);
    }
    if mappings.len() == MOST_MAPPINGS {
        return Err(unsupported("it needs a third set of texture coordinates"));
    }
    mappings.push(mapping);
    Ok(mappings.len() - 1)
}

/// Takes out the nulls and mends the colours that exporters write and the validator refuses, and drops the links to
/// metadata that a baked file will not have.
fn tidy(json: &mut Value) {
    let Some(fields) = json.as_object_mut() else { return };
    fields.retain(|name, value| !value.is_null() && !name.starts_with("KHR_xmp"));
    for (name, value) in fields.iter_mut().filter(|(name, _)| *name != "extras") {
        match (name.as_str(), value) {
            ("baseColorFactor" | "diffuseFactor", Value::Array(levels)) => levels.resize(4, 1.into()),
            ("emissiveFactor", Value::Array(levels)) => levels.resize(3, 0.into()),
            (_, value) => tidy(value),
        }
    }
}

fn blend(alpha_mode: &str) -> Blend {
    match alpha_mode {
        "MASK" => Blend::Mask,
        "BLEND" => Blend::Alpha,
        _ => Blend::Opaque,
    }
}

/// From 0 to 1.
fn mean_red(texture: &Texture) -> f32 {
    let pixels = texture.rgba().as_chunks::<4>().0;
    (pixels.iter().map(|pixel| u64::from(pixel[0])).sum::<u64>() / pixels.len() as u64) as f32 / 255.0
}

/// Some exporters give a colour three numbers where it needs four, or four where it needs three.
fn levels<const N: usize>(given: &[f32], default: f32) -> [f32; N] {
    std::array::from_fn(|index| given.get(index).copied().unwrap_or(default))
}
