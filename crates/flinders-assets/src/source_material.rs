//! A model's own material, on its way from a reader to a baked file inside a [`SourceMaterial`].
//!
//! Saved worlds hold the description as JSON, so a new field needs a default.

use std::sync::Arc;

use flinders::{Blend, Material, SourceMaterial, Texture};
use flinders_math::Digester;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// How a map is laid on: one of the file's sets of texture coordinates, moved by an affine map.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct UvMapping {
    pub set: u32,
    /// For u and for v: the factor on the file's u, the one on its v, and an offset.
    pub rows: [[f64; 3]; 2],
}

impl UvMapping {
    pub(crate) const PLAIN: Self = Self { set: 0, rows: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]] };

    pub(crate) fn apply(&self, [u, v]: [f32; 2]) -> [f32; 2] {
        self.rows.map(|[across, down, offset]| (across * f64::from(u) + down * f64::from(v) + offset) as f32)
    }

    /// The file's coordinates again. If the mapping has no area, any will do.
    pub(crate) fn undo(&self, [u, v]: [f32; 2]) -> [f32; 2] {
        let [[a, b, across], [c, d, down]] = self.rows;
        let (u, v, determinant) = (f64::from(u) - across, f64::from(v) - down, a * d - b * c);
        // Without an inverse, the transpose over the sum of squares is the pseudo-inverse.
        let solved = if determinant == 0.0 {
            [a * u + c * v, b * u + d * v].map(|sum| sum / (a * a + b * b + c * c + d * d))
        } else {
            [d * u - b * v, a * v - c * u].map(|sum| sum / determinant)
        };
        solved.map(|coordinate| Some(coordinate as f32).filter(|value| value.is_finite()).unwrap_or(0.0))
    }
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Description {
    /// A glTF material. In each use of a texture, `index` counts in [`SourceMaterial::maps`], `texCoord` counts in
    /// `mappings`, and `sampler` is the sampler itself.
    pub gltf: Value,
    /// What was applied to give each vertex its `uv` and then its `second_uv`.
    pub mappings: Vec<UvMapping>,
    /// The material as it was read, by which to see what a scene or a game has changed since.
    pub colour: [u8; 4],
    pub blend: Blend,
    other_fields: u64,
}

impl Description {
    /// Gives a finished material its source.
    pub(crate) fn attach(material: &mut Material, mut gltf: Value, maps: Vec<Texture>, mappings: Vec<UvMapping>) {
        // The order of a file's keys must not reach the mesh's key.
        gltf.sort_all_objects();
        let (colour, blend, other_fields) = (material.colour, material.blend, other_fields(material));
        let description = serde_json::json!(Self { gltf, mappings, colour, blend, other_fields }).to_string();
        material.source = Some(Arc::new(SourceMaterial { description, maps }));
    }

    /// `None` if there is no source, or if more than the name, colour, blend and sides have changed.
    pub(crate) fn of(material: &Material) -> Option<(Self, &[Texture])> {
        let source = material.source.as_ref()?;
        let description: Self = serde_json::from_str(&source.description).ok()?;
        let holds = description.gltf.is_object() && description.other_fields == other_fields(material);
        holds.then_some((description, &source.maps))
    }
}

fn other_fields(Material { texture, wrap, pixelated, cutoff, unlit, glow, .. }: &Material) -> u64 {
    Digester::of(&((texture, wrap, pixelated), (cutoff, unlit, glow)))
}

/// Visits each use of a texture in a glTF material, with its name, and removes those that `keep` refuses.
/// The core and every extension end such names in "Texture".
pub(crate) fn retain_maps(gltf: &mut Value, keep: &mut impl FnMut(&str, &mut Value) -> bool) {
    let Some(fields) = gltf.as_object_mut() else { return };
    fields.retain(|name, value| match name.as_str() {
        "extras" => true,
        _ if name.ends_with("Texture") => value.is_object() && keep(name, value),
        _ => {
            retain_maps(value, keep);
            true
        }
    });
}
