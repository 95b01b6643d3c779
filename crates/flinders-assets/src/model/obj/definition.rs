//! One material of an MTL file: as Flinders draws it, and as the glTF material that a baked file gets.

use std::collections::BTreeMap;
use std::path::PathBuf;

use flinders::{Blend, Glow, Material, Texture, Wrap};
use serde_json::{Value, json};

use super::statement::{number, numbers, split_word, without_comment};
use crate::error::Parsed;
use crate::files::Files;
use crate::model::colour;
use crate::model::textures::{Purpose, Textures, optional};
use crate::output::{CLAMP_TO_EDGE, plain_material};
use crate::source_material::{Description, UvMapping};

#[derive(Default)]
pub(super) struct Definition {
    folder: PathBuf,
    /// Blender writes linear light, and a grey beside a texture that it does not multiply by.
    from_blender: bool,
    diffuse: Option<[f32; 3]>,
    specular: Option<[f32; 3]>,
    glow: [f32; 3],
    /// Phong's exponent, from 0 to 1000.
    shininess: Option<f32>,
    roughness: Option<f32>,
    metallic: Option<f32>,
    dissolve: Option<f32>,
    transparency: Option<f32>,
    illumination: Option<f32>,
    maps: BTreeMap<Channel, Map>,
}

/// What a map gives. The first that a material has lays on the texture coordinates.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Channel {
    Diffuse,
    Alpha,
    Glow,
    Normal,
    Roughness,
    Metallic,
}

pub(super) struct Map {
    pub name: String,
    offset: [f32; 2],
    scale: [f32; 2],
    /// Of a bump or normal map.
    strength: f32,
    clamp: bool,
}

impl Definition {
    pub(super) fn new(folder: PathBuf, from_blender: bool) -> Self {
        Self { folder, from_blender, ..Self::default() }
    }

    pub(super) fn set(&mut self, keyword: &str, rest: &str) -> Parsed<()> {
        let colour = || {
            let (levels, count) = numbers::<4>(rest, 1)?;
            Parsed::Ok([0, 1, 2].map(|channel| levels[if count < 3 { 0 } else { channel }] as f32))
        };
        let level = || numbers::<3>(rest.trim_start_matches("-halo"), 1).map(|(levels, _)| levels[0] as f32);
        let mut map = |channel| self.maps.extend((!rest.is_empty()).then(|| (channel, Map::parse(rest))));
        match keyword {
            "kd" => self.diffuse = Some(colour()?),
            "ks" => self.specular = Some(colour()?),
            "ke" => self.glow = colour()?,
            "ns" => self.shininess = Some(level()?),
            "pr" => self.roughness = Some(level()?),
            "pm" => self.metallic = Some(level()?),
            "d" => self.dissolve = Some(level()?),
            "tr" => self.transparency = Some(level()?),
            "illum" => self.illumination = Some(level()?),
            "map_kd" => map(Channel::Diffuse),
            "map_d" => map(Channel::Alpha),
            "map_ke" => map(Channel::Glow),
            "norm" | "bump" | "map_bump" => map(Channel::Normal),
            "map_pr" => map(Channel::Roughness),
            "map_pm" => map(Channel::Metallic),
            // Where Blender puts them unless it is asked for the PBR statements.
            "map_ns" if self.from_blender => map(Channel::Roughness),
            "map_refl" | "refl" if self.from_blender => map(Channel::Metallic),
            _ => {}
        }
        Ok(())
    }

    pub(super) fn mapping(&self) -> UvMapping {
        self.maps.values().next().map_or(UvMapping::PLAIN, Map::mapping)
    }

    pub(super) fn apply(&self, material: &mut Material, files: &Files, textures: &mut Textures) -> Parsed<()> {
        let mut pictures = BTreeMap::new();
        for (&channel, Map { name, .. }) in &self.maps {
            let mut load = |name| textures.load(files, &self.folder, name, Purpose::Drawing);
            let commented = name.contains(" #").then(|| load(without_comment(name)).ok()).flatten();
            let loaded = optional(files, "a texture", commented.map_or_else(|| load(name), Ok))?;
            pictures.extend(loaded.map(|texture| (channel, texture)));
        }
        material.texture = match (pictures.get(&Channel::Diffuse), pictures.get(&Channel::Alpha)) {
            (texture, Some(mask)) if texture != Some(mask) => {
                let has_alpha = pixels(mask).iter().any(|pixel| pixel[3] < 255);
                Some(textures.count(with_channel(texture, 3, mask, if has_alpha { 3 } else { 1 })?)?)
            }
            (texture, _) => texture.cloned(),
        };
        if self.maps.get(&Channel::Diffuse).is_some_and(|map| map.clamp) {
            material.wrap = [Wrap::Clamp; 2];
        }
        self.paint(material, pictures.get(&Channel::Glow));
        self.keep_source(material, &pictures, textures)
    }

    /// Sets the colour, the blend and the glow of a material that has its texture.
    fn paint(&self, material: &mut Material, glow_map: Option<&Texture>) {
        let is_mapped = self.maps.contains_key(&Channel::Diffuse);
        let textured = is_mapped && material.texture.is_some();
        let diffuse = self.diffuse.unwrap_or([1.0; 3]);
        let is_black = colour::brightest(&diffuse) == 0.0;
        let glows = colour::brightest(&self.glow) > 0.0 && !self.maps.contains_key(&Channel::Glow);
        let only_glows = glows && is_black && !textured;
        let rgb = match colour::brightest(&diffuse) {
            _ if only_glows => self.glow,
            // Maya writes black beside a texture.
            _ if is_black && is_mapped || textured && self.from_blender => [1.0; 3],
            2.0.. => diffuse.map(|level| level / 255.0),
            _ => diffuse,
        };
        let encode = |[red, green, blue]: [f32; 3], alpha: f32| {
            let levels = [red, green, blue, alpha];
            if self.from_blender { colour::from_linear(levels) } else { levels.map(colour::byte) }
        };
        // Exporters disagree on which end of `d` and `Tr` is clear, but none means a face to be invisible.
        let alpha = self.dissolve.or(self.transparency.map(|clear| 1.0 - clear)).filter(|&alpha| alpha > 0.0);
        material.colour = encode(rgb, alpha.unwrap_or(1.0));
        material.unlit = self.illumination == Some(0.0) && textured || only_glows;
        material.blend = match &material.texture {
            _ if material.colour[3] < 255 => Blend::Alpha,
            Some(texture) => blend_for(texture),
            None => Blend::Opaque,
        };
        if !material.unlit && (glows || glow_map.is_some()) {
            // Black beside a map is only the exporter's default.
            let [red, green, blue, _] =
                encode(if colour::brightest(&self.glow) > 0.0 { self.glow } else { [1.0; 3] }, 1.0);
            material.glow = Some(glow_map.cloned().into_iter().fold(Glow::new([red, green, blue]), Glow::texture));
        }
    }

    fn keep_source(
        &self,
        material: &mut Material,
        pictures: &BTreeMap<Channel, Texture>,
        textures: &mut Textures,
    ) -> Parsed<()> {
        let (mut gltf, mut maps) = (plain_material(material), Vec::new());
        let mut describe = |channel: Channel, texture: &Texture| {
            maps.push(texture.clone());
            self.maps[&channel].describe(maps.len() - 1)
        };
        let first = |channels: [Channel; 2]| channels.into_iter().find(|channel| pictures.contains_key(channel));
        if let Some(texture) = material.glow.as_ref().and_then(|glow| glow.texture.as_ref()) {
            gltf["emissiveTexture"] = describe(Channel::Glow, texture);
        }
        if let Some(texture) = pictures.get(&Channel::Normal) {
            let is_grey = pixels(texture).iter().all(|&[red, _, blue, _]| red.abs_diff(blue) < 16);
            let normals = if is_grey { textures.count(normals_of_heights(texture)?)? } else { texture.clone() };
            gltf["normalTexture"] = describe(Channel::Normal, &normals);
            gltf["normalTexture"]["scale"] = self.maps[&Channel::Normal].strength.into();
        }
        let surface = &mut gltf["pbrMetallicRoughness"];
        if let Some((channel, texture)) = first([Channel::Diffuse, Channel::Alpha]).zip(material.texture.as_ref()) {
            surface["baseColorTexture"] = describe(channel, texture);
        }
        // glTF has one picture for both, with roughness in its green and metal in its blue.
        let mut packed = None;
        for (channel, lane, name, factor) in [
            (Channel::Roughness, 1, "roughnessFactor", self.roughness.or_else(|| self.phong_roughness())),
            (Channel::Metallic, 2, "metallicFactor", self.metallic),
        ] {
            if let Some(texture) = pictures.get(&channel) {
                packed = Some(textures.count(with_channel(packed.as_ref(), lane, texture, 1)?)?);
                surface[name] = 1.into();
            } else if let Some(factor) = factor.filter(|factor| !factor.is_nan()) {
                surface[name] = factor.clamp(0.0, 1.0).into();
            }
        }
        if let Some((channel, texture)) = first([Channel::Roughness, Channel::Metallic]).zip(packed) {
            surface["metallicRoughnessTexture"] = describe(channel, &texture);
        }
        let mappings = Vec::from_iter((!maps.is_empty()).then(|| self.mapping()));
        Description::attach(material, gltf, maps, mappings);
        Ok(())
    }

    /// The roughness that gives the same highlight as `Ns`, if there is one.
    fn phong_roughness(&self) -> Option<f32> {
        let exponent = self.shininess?.clamp(0.0, 1000.0);
        if self.from_blender {
            return Some(1.0 - (exponent / 1000.0).sqrt());
        }
        let is_matt = self.illumination.is_some_and(|model| model < 2.0)
            || self.specular.is_some_and(|specular| colour::brightest(&specular) == 0.0);
        // Beckmann's α² = 2 / (n + 2) (Walter and others, 2007), and glTF's roughness is the root of α.
        Some(if is_matt { 1.0 } else { (2.0 / (exponent + 2.0)).sqrt().sqrt() })
    }
}

impl Map {
    /// Options come first, and the rest of the line is the name.
    pub(super) fn parse(mut rest: &str) -> Self {
        let mut map = Self { name: String::new(), offset: [0.0; 2], scale: [1.0; 2], strength: 1.0, clamp: false };
        loop {
            let (option, mut after) = split_word(rest);
            let mut values = Vec::new();
            match option {
                "-o" | "-s" | "-t" | "-mm" | "-bm" | "-boost" | "-texres" => {
                    while let (word, more) = split_word(after)
                        && let Ok(value) = number(word)
                        && values.len() < 3
                    {
                        values.push(value as f32);
                        after = more;
                    }
                }
                "-clamp" | "-blendu" | "-blendv" | "-cc" | "-imfchan" | "-type" | "-colorspace" => {
                    map.clamp |= option == "-clamp" && after.starts_with("on");
                    after = split_word(after).1;
                }
                _ => return Self { name: rest.to_owned(), ..map },
            }
            let slots = match option {
                "-o" => &mut map.offset[..],
                "-s" => &mut map.scale[..],
                "-bm" => std::slice::from_mut(&mut map.strength),
                _ => &mut [],
            };
            slots.iter_mut().zip(values).for_each(|(slot, value)| *slot = value);
            rest = after;
        }
    }

    /// The options as a map of coordinates whose v is measured from the top.
    fn mapping(&self) -> UvMapping {
        let [[across, up], [right, raised]] = [self.scale, self.offset].map(|pair| pair.map(f64::from));
        UvMapping { set: 0, rows: [[across, 0.0, right], [0.0, up, 1.0 - up - raised]] }
    }

    /// A use of a texture, in the form that a [`Description`] has.
    fn describe(&self, index: usize) -> Value {
        let (mut used, mapping) = (json!({ "index": index }), self.mapping());
        if mapping != UvMapping::PLAIN {
            let [[across, _, right], [_, down, lowered]] = mapping.rows;
            used["extensions"] =
                json!({ "KHR_texture_transform": { "offset": [right, lowered], "scale": [across, down] } });
        }
        if self.clamp {
            used["sampler"] = json!({ "wrapS": CLAMP_TO_EDGE, "wrapT": CLAMP_TO_EDGE });
        }
        used
    }
}

fn pixels(texture: &Texture) -> &[[u8; 4]] {
    texture.rgba().as_chunks().0
}

/// A texture, or else white, with one channel replaced by a channel of another that is stretched over it.
fn with_channel(texture: Option<&Texture>, channel: usize, other: &Texture, its_channel: usize) -> Parsed<Texture> {
    let sized_as = texture.unwrap_or(other);
    let (width, height) = (sized_as.width(), sized_as.height());
    let mut rgba = texture.map_or_else(|| vec![255; other.rgba().len()], |texture| texture.rgba().to_vec());
    for (index, pixel) in (0u32..).zip(rgba.as_chunks_mut::<4>().0) {
        let (x, y) = (index % width * other.width() / width, index / width * other.height() / height);
        pixel[channel] = pixels(other)[(y * other.width() + x) as usize][its_channel];
    }
    Ok(Texture::new(width, height, rgba)?)
}

/// A normal map from a grey bump map that tiles. White stands two texels above black.
fn normals_of_heights(heights: &Texture) -> Parsed<Texture> {
    let (width, height) = (heights.width(), heights.height());
    let at = |x: u32, y: u32| f32::from(pixels(heights)[(y % height * width + x % width) as usize][1]) / 255.0;
    let normal = |index: u32| {
        let (x, y) = (index % width + width, index / width + height);
        let (right, up) = (at(x - 1, y) - at(x + 1, y), at(x, y + 1) - at(x, y - 1));
        let length = (right * right + up * up + 1.0).sqrt();
        [right, up, 1.0, length].map(|component| colour::byte(component / length / 2.0 + 0.5))
    };
    Ok(Texture::new(width, height, (0..width * height).flat_map(normal).collect())?)
}

/// A cut-out has partly clear texels only along its edges.
fn blend_for(texture: &Texture) -> Blend {
    let (mut clear, mut partial) = (0usize, 0usize);
    for pixel in texture.rgba().as_chunks::<4>().0 {
        clear += usize::from(pixel[3] < 16);
        partial += usize::from((16..240).contains(&pixel[3]));
    }
    match (clear, partial) {
        (0, 0) => Blend::Opaque,
        _ if partial > clear / 4 && partial > texture.rgba().len() / 400 => Blend::Alpha,
        _ => Blend::Mask,
    }
}
