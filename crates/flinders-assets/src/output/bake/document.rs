//! The JSON and the buffer of a `.glb`.

use std::collections::BTreeSet;

use flinders::{Blend, PieceHull, Vertex};
use glam::{DVec3, Vec3, Vec4};
use serde_json::{Value, json};

use super::materials::{Binding, Materials, WEBP, linear, media_type};
use super::shape::{NodeGeometry, Primitive};
use super::tangents;
use crate::output::EncodeError;

const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

/// A part of the buffer that accessors of one kind share.
#[derive(Clone, Copy)]
enum BufferView {
    Vectors,
    Tangents,
    Coordinates,
    Colours,
    Indices,
    Keys,
}

impl BufferView {
    const ALL: [Self; 6] = [Self::Vectors, Self::Tangents, Self::Coordinates, Self::Colours, Self::Indices, Self::Keys];

    fn describe(self) -> Value {
        let (vertices, indices) = (34962, 34963);
        match self {
            Self::Vectors => json!({ "byteStride": 12, "target": vertices }),
            Self::Tangents => json!({ "byteStride": 16, "target": vertices }),
            Self::Coordinates | Self::Colours => json!({ "byteStride": 8, "target": vertices }),
            Self::Indices => json!({ "target": indices }),
            Self::Keys => json!({}),
        }
    }
}

#[derive(Default)]
pub(super) struct Document {
    nodes: Vec<Value>,
    /// The nodes that are under others.
    children: BTreeSet<usize>,
    meshes: Vec<Value>,
    accessors: Vec<Value>,
    samplers: Vec<Value>,
    channels: Vec<Value>,
    materials: Materials,
    /// In the order of their first use, so that none is empty.
    views: Vec<(Value, Vec<u8>)>,
    view_of: [Option<usize>; BufferView::ALL.len()],
}

impl Document {
    /// Adds a node with a mesh of its own, and gives its index.
    pub(super) fn add_node(&mut self, name: &str, shape: &NodeGeometry, tint: Vec4) -> Result<usize, EncodeError> {
        let mut primitives = Vec::new();
        for (index, primitive) in shape.primitives() {
            let material = shape.material(index);
            let binding = self.materials.bind(&material, tint.w < 0.99)?;
            primitives.push(self.add_primitive(primitive, &binding, tint, material.blend == Blend::Opaque));
        }
        let mut node = json!({ "name": name, "mesh": self.meshes.len() });
        if shape.pivot != DVec3::ZERO {
            node["translation"] = json!(shape.pivot.to_array());
        }
        self.nodes.push(node);
        self.meshes.push(json!({ "name": name, "primitives": primitives }));
        Ok(self.nodes.len() - 1)
    }

    fn add_primitive(&mut self, mut primitive: Primitive, binding: &Binding, tint: Vec4, is_opaque: bool) -> Value {
        let uv = |slot: usize| move |vertex: &Vertex| binding.mappings[slot].undo([vertex.uv, vertex.second_uv][slot]);
        let tangents = binding.normal_map_slot.map(|slot| tangents::generate(&mut primitive, uv(slot)));
        let Primitive { vertices, indices } = primitive;
        let positions = self.add_positions(vertices.iter().map(|vertex| vertex.position));
        let normals = self.add_floats(BufferView::Vectors, vertices.iter().map(|vertex| vertex.normal));
        let mut attributes = json!({ "POSITION": positions, "NORMAL": normals });
        if let Some(tangents) = tangents {
            attributes["TANGENT"] = self.add_floats(BufferView::Tangents, tangents.into_iter()).into();
        }
        for slot in 0..binding.mappings.len() {
            attributes[format!("TEXCOORD_{slot}")] =
                self.add_floats(BufferView::Coordinates, vertices.iter().map(uv(slot))).into();
        }
        if tint != Vec4::ONE || vertices.iter().any(|vertex| vertex.colour != [255; 4]) {
            let bytes = vertices.iter().flat_map(|vertex| colour(vertex, tint, is_opaque)).flat_map(u16::to_le_bytes);
            let colours = self.add_accessor(BufferView::Colours, UNSIGNED_SHORT, 4, vertices.len(), bytes);
            self.accessors[colours]["normalized"] = true.into();
            attributes["COLOR_0"] = colours.into();
        }
        let indices = self.add_indices(&indices, vertices.len());
        json!({ "attributes": attributes, "indices": indices, "material": binding.material })
    }

    fn add_positions(&mut self, points: impl ExactSizeIterator<Item = [f32; 3]> + Clone) -> usize {
        let positions = self.add_floats(BufferView::Vectors, points.clone());
        let [min, max] = [(Vec3::MAX, Vec3::min as fn(_, _) -> _), (Vec3::MIN, Vec3::max)]
            .map(|(start, pick)| points.clone().map(Vec3::from).fold(start, pick).to_array());
        self.bound(positions, &min, &max);
        positions
    }

    fn add_indices(&mut self, indices: &[u32], vertex_count: usize) -> usize {
        let (kind, width) = if vertex_count < usize::from(u16::MAX) { (UNSIGNED_SHORT, 2) } else { (UNSIGNED_INT, 4) };
        let bytes = indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(width));
        self.add_accessor(BufferView::Indices, kind, 1, indices.len(), bytes)
    }

    /// Gives a node a child that no viewer shows.
    pub(super) fn add_hull(&mut self, parent: usize, name: &str, hull: &PieceHull) {
        if hull.triangles.is_empty() {
            return;
        }
        let clear =
            json!({ "name": "hull", "alphaMode": "MASK", "pbrMetallicRoughness": { "baseColorFactor": [1, 1, 1, 0] } });
        let (material, positions) =
            (self.materials.materials.index(clear), self.add_positions(hull.points.iter().copied()));
        let indices = self.add_indices(hull.triangles.as_flattened(), hull.points.len());
        let primitive = json!({ "attributes": { "POSITION": positions }, "indices": indices, "material": material });
        self.nodes[parent]["children"] = json!([self.nodes.len()]);
        self.children.insert(self.nodes.len());
        self.nodes.push(json!({ "name": name, "mesh": self.meshes.len() }));
        self.meshes.push(json!({ "name": name, "primitives": [primitive] }));
    }

    pub(super) fn set_extras(&mut self, node: usize, extras: Value) {
        self.nodes[node]["extras"] = extras;
    }

    /// Sets what a node's rotation or scale is while no animation plays.
    pub(super) fn set_rest(&mut self, node: usize, path: &str, value: &[f32]) {
        self.nodes[node][path] = json!(value);
    }

    pub(super) fn add_channel(&mut self, node: usize, path: &str, keys: &[(f32, Vec4)]) {
        let input = self.add_floats(BufferView::Keys, keys.iter().map(|key| [key.0]));
        self.bound(input, &[keys[0].0], &[keys[keys.len() - 1].0]);
        let output = match path {
            "rotation" => self.add_floats(BufferView::Keys, keys.iter().map(|key| key.1.to_array())),
            _ => self.add_floats(BufferView::Keys, keys.iter().map(|key| key.1.truncate().to_array())),
        };
        self.channels.push(json!({ "sampler": self.samplers.len(), "target": { "node": node, "path": path } }));
        self.samplers.push(json!({ "input": input, "output": output }));
    }

    fn bound(&mut self, accessor: usize, min: &[f32], max: &[f32]) {
        self.accessors[accessor]["min"] = json!(min);
        self.accessors[accessor]["max"] = json!(max);
    }

    fn add_floats<const N: usize>(
        &mut self,
        view: BufferView,
        values: impl ExactSizeIterator<Item = [f32; N]>,
    ) -> usize {
        self.add_accessor(view, FLOAT, N, values.len(), values.flatten().flat_map(f32::to_le_bytes))
    }

    fn add_accessor(
        &mut self,
        view: BufferView,
        kind: u32,
        width: usize,
        count: usize,
        bytes: impl Iterator<Item = u8>,
    ) -> usize {
        let index = *self.view_of[view as usize].get_or_insert_with(|| {
            self.views.push((view.describe(), Vec::new()));
            self.views.len() - 1
        });
        let (data, shape) = (&mut self.views[index].1, ["SCALAR", "VEC2", "VEC3", "VEC4"][width - 1]);
        self.accessors.push(json!({ "bufferView": index, "byteOffset": data.len(), "componentType": kind, "count": count, "type": shape }));
        data.extend(bytes);
        pad(data, 0);
        self.accessors.len() - 1
    }

    /// The file, with every node under `parent` if there is one.
    pub(super) fn finish(mut self, parent: Option<Value>) -> Result<Vec<u8>, EncodeError> {
        let mut roots: Vec<usize> = (0..self.nodes.len()).filter(|node| !self.children.contains(node)).collect();
        if roots.is_empty() {
            return Err(EncodeError::Invalid("there is nothing to bake: no piece, model or sprite was drawn"));
        }
        if let Some(mut parent) = parent {
            parent["children"] = json!(std::mem::replace(&mut roots, vec![self.nodes.len()]));
            self.nodes.push(parent);
        }
        let Materials { materials, textures, samplers, images, extensions, .. } = self.materials;
        let pictures = (self.views.len()..)
            .zip(&images)
            .map(|(view, file)| json!({ "bufferView": view, "mimeType": media_type(file) }))
            .collect();
        let (mut buffer, mut views) = (Vec::new(), Vec::new());
        for (mut view, bytes) in self.views.into_iter().chain(images.into_iter().map(|file| (json!({}), file))) {
            (view["buffer"], view["byteOffset"], view["byteLength"]) =
                (0.into(), buffer.len().into(), bytes.len().into());
            views.push(view);
            buffer.extend(bytes);
            pad(&mut buffer, 0);
        }
        let mut animations = Vec::new();
        if !self.channels.is_empty() {
            let mut animation = json!({ "name": "flinders" });
            (animation["samplers"], animation["channels"]) = (self.samplers.into(), self.channels.into());
            animations.push(animation);
        }
        let asset = json!({ "version": "2.0", "generator": concat!("Flinders ", env!("CARGO_PKG_VERSION")) });
        let mut root = json!({ "asset": asset, "scene": 0, "scenes": [{ "nodes": roots }], "buffers": [{ "byteLength": buffer.len() }] });
        let lists = [
            ("extensionsRequired", Vec::from_iter(extensions.contains(WEBP).then(|| WEBP.into()))),
            ("extensionsUsed", extensions.into_iter().map(Value::from).collect()),
            ("nodes", self.nodes),
            ("meshes", self.meshes),
            ("materials", materials.values),
            ("textures", textures.values),
            ("samplers", samplers.values),
            ("images", pictures),
            ("animations", animations),
            ("accessors", self.accessors),
            ("bufferViews", views),
        ];
        lists.into_iter().filter(|list| !list.1.is_empty()).for_each(|(name, list)| root[name] = list.into());
        container(root.to_string().into_bytes(), buffer)
    }
}

fn colour(vertex: &Vertex, tint: Vec4, is_opaque: bool) -> [u16; 4] {
    let own = Vec4::from(vertex.colour.map(f32::from)) / 255.0;
    let own = if is_opaque { own.with_w(1.0) } else { own };
    linear(own * tint).to_array().map(|value| (value * 65_535.0).round() as u16)
}

fn pad(bytes: &mut Vec<u8>, filler: u8) {
    bytes.resize(bytes.len().next_multiple_of(4), filler);
}

fn container(mut json: Vec<u8>, buffer: Vec<u8>) -> Result<Vec<u8>, EncodeError> {
    pad(&mut json, b' ');
    let headers = 12 + 8 + 8;
    let length = u32::try_from(headers + json.len() as u64 + buffer.len() as u64);
    let length = length.map_err(|_| EncodeError::TooLarge("a .glb cannot hold more than 4 GB".into()))?;
    let [json_length, buffer_length] = [&json, &buffer].map(|chunk| (chunk.len() as u32).to_le_bytes());
    let header = [*b"glTF", 2u32.to_le_bytes(), length.to_le_bytes(), json_length, *b"JSON"];
    Ok([header.as_flattened(), &json, &buffer_length, b"BIN\0", &buffer].concat())
}
