//! A run of draw lists as one animated glTF file.

mod document;
mod keys;
mod marks;
mod materials;
mod prebroken;
mod shape;
mod tangents;

use std::collections::HashMap;
use std::mem::{Discriminant, discriminant};
use std::ops::Range;

use flinders::{Blend, DrawContents, DrawList, DrawMesh, DrawStyle, Mesh, Transform};
use glam::{DAffine3, Vec4};
use serde_json::json;

use super::EncodeError;
use document::Document;
use keys::{Keyframe, NodePose};
pub(crate) use materials::{CLAMP_TO_EDGE, MIRRORED_REPEAT, NEAREST, media_type, plain_material};
pub use prebroken::Prebroken;
use shape::NodeGeometry;

/// About 1.5 GB while baking.
const MOST_KEYS: usize = 30_000_000;
/// How many times a second ribbons take a new shape. Each is a whole mesh.
const RIBBON_RATE: f32 = 30.0;

/// Records draw lists, and bakes them into a self-contained `.glb` with one animation.
///
/// Each thing that [`DrawMesh::identity`] tells apart becomes a node `piece.N` with a mesh of its
/// own, posed as it was first seen, in the materials of the file that it was read from.
/// While it is not in the list its scale is zero. A sprite becomes
/// three crossed unlit quads, with a node for each picture that it shows, or one quad if it is fixed in a plane.
/// A decal has a node `decal.N` for each shape that it takes, and the ribbons of each 30th of a second are a node `ribbons.N`.
/// [`warnings`](Self::warnings) says what glTF could not carry.
///
/// ```
/// use flinders::{DrawList, DrawMesh, Mesh, Transform};
///
/// let mesh = Mesh::from_triangles(&[[0.0; 3], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]], &[[0, 1, 2]]).unwrap();
/// let (mut bake, mut list) = (flinders_assets::Bake::default(), DrawList::default());
/// for step in 0..60 {
///     list.meshes = vec![DrawMesh::new(&mesh, Transform::at([step as f32, 0.0, 0.0]))];
///     bake.record(f64::from(step) / 60.0, &list)?;
/// }
/// assert!(bake.to_glb()?.starts_with(b"glTF"));
/// # Ok::<(), flinders_assets::EncodeError>(())
/// ```
#[derive(Default)]
pub struct Bake {
    times: Vec<f32>,
    nodes: Vec<AnimatedNode>,
    by_key: HashMap<NodeKey, Lookalikes>,
    scenery: Vec<DrawMesh>,
    has_lights: bool,
    has_turning_ribbons: bool,
    key_count: usize,
    y_down: bool,
    offset: [f64; 3],
}

/// What makes a drawn thing the same node from frame to frame. A node cannot change its mesh or its material.
#[derive(PartialEq, Eq, Hash)]
enum NodeKey {
    Mesh { identity: u64, mesh: u64, triangles: Range<u32>, style: Discriminant<DrawStyle> },
    Sprite { identity: u64, sheet: u64, region: [u32; 4], blend: Blend },
    Decal { identity: u64, region: [u32; 4], shape: u64 },
    Ribbons { beat: usize },
}

/// The nodes of one key: several, if a list holds things that cannot be told apart.
#[derive(Default)]
struct Lookalikes {
    nodes: Vec<usize>,
    /// The last frame in which any was seen, and how many were.
    last_frame: usize,
    seen: usize,
}

/// One node, and all that it has done.
struct AnimatedNode {
    /// Its name, before its number.
    kind: &'static str,
    shape: NodeGeometry,
    /// Sorted by frame. Of a run of equal poses only the ends are here.
    keys: Vec<Keyframe>,
    /// glTF cannot animate a colour, so the node gets the mean.
    tint_sum: Vec4,
    frames_shown: u32,
    /// Whether that mean has been far from its tint.
    changes_tint: bool,
}

impl Bake {
    /// Says that the lists have +y down, as under classic rules. A parent node then turns them
    /// upright, and the pieces keep their coordinates.
    #[must_use]
    pub fn y_down(self, y_down: bool) -> Self {
        Self { y_down, ..self }
    }

    /// Has a parent node move everything, such as by a [`Model::offset`](crate::Model::offset).
    #[must_use]
    pub fn offset(self, offset: [f64; 3]) -> Self {
        Self { offset, ..self }
    }

    /// Adds something that never moves, as a node `scenery.N`.
    pub fn add_scenery(&mut self, draw: &DrawMesh) {
        self.scenery.push(draw.clone());
    }

    /// Records the list as it is some seconds from the start, later than any before.
    pub fn record(&mut self, seconds: f64, list: &DrawList) -> Result<(), EncodeError> {
        let time = seconds as f32;
        if !(0.0..f32::MAX).contains(&time) || self.times.last().is_some_and(|&last| time <= last) {
            return Err(EncodeError::Invalid("the times of a baked animation must rise from zero"));
        }
        self.times.push(time);
        let DrawContents { meshes, sprites, decals, ribbons, lights } = list.contents();
        for draw in meshes {
            let (triangles, style) = (draw.triangles.clone(), discriminant(&draw.style));
            let key = NodeKey::Mesh { identity: draw.identity, mesh: draw.mesh.key(), triangles, style };
            self.add_pose(key, affine(&draw.transform), draw.tint, || NodeGeometry::of_mesh(draw));
        }
        for draw in sprites {
            let (sheet, y_down) = (draw.sprite.texture.key(), self.y_down);
            let key = NodeKey::Sprite { identity: draw.identity, sheet, region: draw.sprite.region, blend: draw.blend };
            self.add_pose(key, shape::sprite_place(draw), draw.tint, || NodeGeometry::of_sprite(draw, y_down));
        }
        for draw in decals {
            let key = NodeKey::Decal {
                identity: draw.identity,
                region: draw.sprite.region,
                shape: marks::shape_key(list, draw),
            };
            self.add_pose(key, affine(&draw.transform), draw.tint, || {
                NodeGeometry::of_mesh(&marks::decal_mesh(list, draw)?)
            });
        }
        if !ribbons.is_empty() {
            let (shape, nodes) = (|| NodeGeometry::of_mesh(&marks::ribbons_mesh(list, ribbons)?), self.nodes.len());
            // A time that should be on the beat may be a hair less.
            let beat = (time * RIBBON_RATE + 0.01) as usize;
            self.add_pose(NodeKey::Ribbons { beat }, DAffine3::IDENTITY, [1.0; 4], shape);
            // A point's vertices take about the room of this many poses.
            self.key_count += (self.nodes.len() - nodes) * 8 * list.ribbon_points.len();
            self.has_turning_ribbons |= list.ribbon_points.iter().any(|point| point.across.is_none());
        }
        self.has_lights |= !lights.is_empty();
        if self.key_count > MOST_KEYS {
            return Err(EncodeError::TooLarge(format!("a baked animation may have at most {MOST_KEYS} poses")));
        }
        Ok(())
    }

    /// Adds this frame's pose to a node. `shape` is called only for a new one.
    fn add_pose(
        &mut self,
        key: NodeKey,
        place: DAffine3,
        tint: [f32; 4],
        shape: impl FnOnce() -> Option<NodeGeometry>,
    ) {
        let frame = self.times.len() - 1;
        let kind = match key {
            NodeKey::Mesh { .. } | NodeKey::Sprite { .. } => "piece",
            NodeKey::Decal { .. } => "decal",
            NodeKey::Ribbons { .. } => "ribbons",
        };
        let lookalikes = self.by_key.entry(key).or_default();
        let nth = if lookalikes.last_frame == frame { lookalikes.seen } else { 0 };
        if nth == lookalikes.nodes.len() {
            // What has no size yet has no shape to keep.
            let Some(shape) = shape() else { return };
            lookalikes.nodes.push(self.nodes.len());
            self.nodes.push(AnimatedNode {
                kind,
                shape,
                keys: Vec::new(),
                tint_sum: Vec4::ZERO,
                frames_shown: 0,
                changes_tint: false,
            });
        }
        (lookalikes.last_frame, lookalikes.seen) = (frame, nth + 1);
        let animated = &mut self.nodes[lookalikes.nodes[nth]];
        let Some(pose) = NodePose::of(place * animated.shape.to_source, animated.keys.last().map(|key| &key.pose))
        else {
            return;
        };
        animated.tint_sum += Vec4::from(tint);
        animated.frames_shown += 1;
        animated.changes_tint |= !(animated.tint_sum / animated.frames_shown as f32).abs_diff_eq(tint.into(), 0.1);
        self.key_count += keys::extend(&mut animated.keys, frame as u32, pose);
    }

    /// What was recorded that glTF cannot carry, and what the file has in its place.
    pub fn warnings(&self) -> impl Iterator<Item = &'static str> {
        let losses = [
            (
                self.nodes.iter().any(|node| node.changes_tint),
                "glTF cannot animate a colour, so what fades or changes colour has its mean",
            ),
            (
                self.has_turning_ribbons,
                "glTF cannot turn a trail or a beam to the camera, so each is two crossed strips",
            ),
            (self.has_lights, "glTF cannot animate a light's brightness, so the lights are left out"),
        ];
        losses.into_iter().filter_map(|(is_lost, words)| is_lost.then_some(words))
    }

    /// The file.
    pub fn to_glb(&self) -> Result<Vec<u8>, EncodeError> {
        let mut document = Document::default();
        let mut counts = HashMap::new();
        for animated in self.nodes.iter().filter(|animated| animated.frames_shown > 0) {
            let index = counts.entry(animated.kind).and_modify(|count| *count += 1).or_insert(0);
            let node = document.add_node(
                &format!("{}.{index}", animated.kind),
                &animated.shape,
                animated.tint_sum / animated.frames_shown as f32,
            )?;
            keys::animate(&mut document, node, &animated.keys, &self.times, animated.shape.radius);
        }
        for (index, draw) in self.scenery.iter().enumerate() {
            if let Some(shape) = NodeGeometry::of_mesh(draw) {
                document.add_node(&format!("scenery.{index}"), &shape, draw.tint.into())?;
            }
        }
        document.finish(parent(self.y_down, self.offset))
    }
}

/// The node that stands everything upright and in its place, if one is needed.
fn parent(y_down: bool, offset: [f64; 3]) -> Option<serde_json::Value> {
    let rotation = if y_down { [1, 0, 0, 0] } else { [0, 0, 0, 1] };
    (y_down || offset != [0.0; 3]).then(|| json!({ "name": "world", "translation": offset, "rotation": rotation }))
}

/// A mesh as a self-contained `.glb`, with its materials and textures and no animation.
///
/// A parent node moves it by `offset`, such as a [`Model::offset`](crate::Model::offset).
pub fn mesh_to_glb(mesh: &Mesh, offset: [f64; 3]) -> Result<Vec<u8>, EncodeError> {
    let mut document = Document::default();
    document.add_node("model", &NodeGeometry::in_place(&DrawMesh::new(mesh, Transform::IDENTITY)), Vec4::ONE)?;
    document.finish((offset != [0.0; 3]).then(|| json!({ "name": "world", "translation": offset })))
}

fn affine(transform: &Transform) -> DAffine3 {
    let [x, y, z] = transform.axes;
    DAffine3::from_cols_array_2d(&[x, y, z, transform.translation].map(|column| column.map(f64::from)))
}
