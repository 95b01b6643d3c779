//! From a draw list to vertex and index buffers.

use alloc::{sync::Arc, vec::Vec};
use core::{array::from_fn, ops::Range};

use bytemuck::{Pod, Zeroable};
use hashbrown::HashMap;

use super::part::{Buffers, Part, unpack};
use super::viewpoint::{cross, dot, minus, unit};
use super::{DrawDecal, DrawList, DrawMesh, DrawRibbon, DrawSprite, DrawStyle, SpriteFacing, Viewpoint};
use crate::{Blend, Material, Mesh, Texture, Wrap};

/// A decal is brought this share of the way to the eye, so that it needs no depth bias.
const DECAL_LIFT: f32 = 0.002;

/// A vertex in the host's coordinates: 12 floats with no padding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct BatchVertex {
    /// Where it is.
    pub position: [f32; 3],
    /// A unit vector. A sprite's points at the camera.
    pub normal: [f32; 3],
    /// (0, 0) is the texture's top left.
    pub uv: [f32; 2],
    /// sRGB and straight alpha, to multiply by the material's colour and the texture. It may be above 1.
    pub colour: [f32; 4],
}

/// One draw call: triangles that are anticlockwise from the front, and share a look.
#[derive(Clone, Debug)]
pub struct Batch {
    look: BatchMaterial,
    blend: Blend,
    vertices: Range<u32>,
    indices: Range<u32>,
}

#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a box would make each frame allocate")]
enum BatchMaterial {
    Surface(Mesh, u32),
    Decals(Material),
    Haze,
    Sprites(Texture),
}

impl Batch {
    pub(super) fn of_surface(mesh: &Mesh, material: u32, vertices: Range<u32>, indices: Range<u32>) -> Self {
        let blend = mesh.materials()[material as usize].blend;
        Self { look: BatchMaterial::Surface(mesh.clone(), material), blend, vertices, indices }
    }

    /// Its part of [`Batcher::indices`], or of a [`Geometry`](crate::Geometry)'s.
    pub fn indices(&self) -> Range<u32> {
        self.indices.clone()
    }

    /// The part of the vertices that those point into. No other batch uses it.
    pub fn vertices(&self) -> Range<u32> {
        self.vertices.clone()
    }

    /// The material. Sprites, ribbons and outlines have none, and take no light.
    pub fn material(&self) -> Option<&Material> {
        match &self.look {
            BatchMaterial::Surface(mesh, index) => mesh.materials().get(*index as usize),
            BatchMaterial::Decals(material) => Some(material),
            BatchMaterial::Haze | BatchMaterial::Sprites(_) => None,
        }
    }

    /// Whether it is of decals, which should cast no shadow and be drawn before all else that blends.
    pub fn is_decals(&self) -> bool {
        matches!(self.look, BatchMaterial::Decals(_))
    }

    /// The material's [`tag`](Material::tag), or 0 if there is no material.
    pub fn tag(&self) -> u64 {
        self.material().map_or(0, |material| material.tag)
    }

    /// The material's texture, or the sprites' sheet.
    pub fn texture(&self) -> Option<&Texture> {
        if let BatchMaterial::Sprites(sheet) = &self.look { Some(sheet) } else { self.material()?.texture.as_ref() }
    }

    /// How to blend it. It is [`Blend::Alpha`] where a tint fades a solid material.
    pub fn blend(&self) -> Blend {
        self.blend
    }
}

/// Turns a [`DrawList`] into one vertex buffer, one index buffer and a few draw calls. Keep one and
/// refill it: it keeps its storage, and the meshes of the last frame unpacked.
///
/// Draw the batches in order, culling back faces unless the material is double-sided. Solid meshes
/// come first, then decals, then see-through meshes, then sprites and ribbons, with those that add light last.
/// Decals run from old to new, and each other batch that blends from far to near.
/// Pieces with no thickness are given backs, and an outline is a haze.
///
/// ```
/// use flinders::{Batcher, CutDef, DrawList, Fracture, Mesh, ShatterDef, Viewpoint, World};
///
/// let mut world = World::default();
/// world.shatter(&Fracture::new(&Mesh::cuboid([1.0; 3])?, &CutDef::default().pieces(40))?, &ShatterDef::default())?;
/// let (mut list, mut batcher) = (DrawList::default(), Batcher::default());
/// world.draw(&mut list);
/// batcher.fill(&list, &Viewpoint::default());
/// assert_eq!(batcher.batches().len(), 2); // the outside and the inside
/// # Ok::<(), flinders::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Batcher {
    interleaved: bool,
    buffers: Buffers,
    batches: Vec<Batch>,
    /// By mesh and triangles, with whether this frame has used them.
    unpacked: HashMap<(u64, Range<u32>), (Parts, bool)>,
    /// A number for each look, in order of appearance.
    groups: HashMap<(Layer, u64, Blend), u32>,
    jobs: Vec<Job>,
}

type Parts = Arc<[Part]>;

/// In drawing order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Layer {
    Solid,
    Decals,
    SeeThrough,
    Haze,
    Sprites,
    Lights,
}

#[derive(Clone, Debug)]
enum Item {
    /// Which of a mesh's parts.
    Part(Parts, usize),
    Decal,
    Sprite,
    Ribbon,
}

/// Something to write.
#[derive(Clone, Debug)]
struct Job {
    layer: Layer,
    group: u32,
    blend: Blend,
    depth: f32,
    /// Its place in the list.
    index: usize,
    item: Item,
}

impl Batcher {
    /// Sets whether all sprites run from far to near, whatever their sheets and blends. That is
    /// exact, but may take a batch for each sprite. Default: no, one batch for each sheet and blend.
    pub fn set_interleaved(&mut self, interleaved: bool) {
        self.interleaved = interleaved;
    }

    /// The vertex buffer.
    pub fn vertices(&self) -> &[BatchVertex] {
        &self.buffers.vertices
    }

    /// The index buffer: three for each triangle, counted from the first of all the vertices.
    pub fn indices(&self) -> &[u32] {
        &self.buffers.indices
    }

    /// The draw calls, in order.
    pub fn batches(&self) -> &[Batch] {
        &self.batches
    }

    /// Replaces the buffers with those of a list, as a camera sees it.
    pub fn fill(&mut self, list: &DrawList, view: &Viewpoint) {
        self.buffers.vertices.clear();
        self.buffers.indices.clear();
        self.batches.clear();
        self.groups.clear();
        let super::DrawContents { meshes, sprites, decals, ribbons, lights: _ } = list.contents();
        self.plan_meshes(meshes, view);
        self.plan_decals(decals);
        self.plan_sprites(sprites, list, view);
        for (index, ribbon) in ribbons.iter().enumerate() {
            let points = list.points_of(ribbon);
            let depth = points.get(points.len() / 2).map_or(0.0, |middle| view.depth(middle.position));
            self.plan_unlit(&ribbon.sprite.texture, ribbon.blend, depth, index, Item::Ribbon);
        }
        let mut jobs = core::mem::take(&mut self.jobs);
        let place =
            |job: &Job| (job.layer, if self.interleaved && job.layer == Layer::Sprites { 0 } else { job.group });
        jobs.sort_unstable_by(|a, b| {
            place(a).cmp(&place(b)).then(b.depth.total_cmp(&a.depth)).then(a.index.cmp(&b.index))
        });
        for run in jobs.chunk_by(|a, b| a.group == b.group) {
            self.write_batch(run, list, view);
        }
        jobs.clear();
        self.jobs = jobs;
    }

    fn group(&mut self, layer: Layer, key: u64, blend: Blend) -> u32 {
        let next = self.groups.len() as u32;
        *self.groups.entry((layer, key, blend)).or_insert(next)
    }

    fn plan_meshes(&mut self, meshes: &[DrawMesh], view: &Viewpoint) {
        for (index, draw) in meshes.iter().enumerate() {
            let entry = self.unpacked.entry((draw.mesh.key(), draw.triangles.clone()));
            let (parts, used) = entry.or_insert_with(|| (unpack(&draw.mesh, draw.triangles.clone()).into(), true));
            *used = true;
            let parts = parts.clone();
            for (number, part) in parts.iter().enumerate() {
                let (layer, key, blend) = match draw.mesh.materials()[part.material as usize].blend {
                    _ if draw.style == DrawStyle::Outline => (Layer::Haze, 0, Blend::Alpha),
                    Blend::Opaque | Blend::Mask if draw.tint[3] < 1.0 => {
                        (Layer::SeeThrough, part.material_key, Blend::Alpha)
                    }
                    blend @ (Blend::Opaque | Blend::Mask) => (Layer::Solid, part.material_key, blend),
                    blend => (Layer::SeeThrough, part.material_key, blend),
                };
                let depth = if layer == Layer::Solid { 0.0 } else { view.depth(draw.transform.apply(part.anchor)) };
                let group = self.group(layer, key, blend);
                self.jobs.push(Job { layer, group, blend, depth, index, item: Item::Part(parts.clone(), number) });
            }
        }
        self.unpacked.retain(|_, (_, used)| core::mem::take(used));
    }

    fn plan_decals(&mut self, decals: &[DrawDecal]) {
        for (index, decal) in decals.iter().enumerate() {
            // By look and not by appearance, so that two do not change places when an older one goes.
            let look = flinders_math::Digester::of(&(&decal.sprite.texture, decal.blend, decal.unlit));
            let group = (look >> 32) as u32 | 1 << 31;
            self.jobs.push(Job {
                layer: Layer::Decals,
                group,
                blend: decal.blend,
                depth: 0.0,
                index,
                item: Item::Decal,
            });
        }
    }

    fn plan_unlit(&mut self, sheet: &Texture, blend: Blend, depth: f32, index: usize, item: Item) {
        let is_light = !self.interleaved && matches!(blend, Blend::Add | Blend::AddQuarter);
        let layer = if is_light { Layer::Lights } else { Layer::Sprites };
        let group = self.group(layer, sheet.key(), blend);
        self.jobs.push(Job { layer, group, blend, depth, index, item });
    }

    fn plan_sprites(&mut self, sprites: &[DrawSprite], list: &DrawList, view: &Viewpoint) {
        let is_shown = |depth: f32| list.sprite_limit.is_none_or(|(_, farthest)| (0.0..=farthest).contains(&depth));
        let shown =
            sprites.iter().map(|sprite| view.depth(sprite.position)).enumerate().filter(|&(_, depth)| is_shown(depth));
        for (index, depth) in shown.take(list.sprite_limit.map_or(usize::MAX, |(count, _)| count)) {
            self.plan_unlit(&sprites[index].sprite.texture, sprites[index].blend, depth, index, Item::Sprite);
        }
    }

    fn write_batch(&mut self, run: &[Job], list: &DrawList, view: &Viewpoint) {
        let (first_vertex, first_index) = (self.buffers.vertices.len() as u32, self.buffers.indices.len() as u32);
        for job in run {
            match &job.item {
                Item::Part(parts, number) => self.buffers.write_part(&parts[*number], &list.meshes[job.index]),
                Item::Decal => self.write_decal(&list.decals[job.index], list, view),
                Item::Sprite => self.write_sprite(&list.sprites[job.index], view),
                Item::Ribbon => self.write_ribbon(&list.ribbons[job.index], list, view),
            }
        }
        let Job { layer, blend, index, ref item, .. } = run[0];
        let look = match item {
            Item::Part(..) if layer == Layer::Haze => BatchMaterial::Haze,
            Item::Part(parts, number) => {
                BatchMaterial::Surface(list.meshes[index].mesh.clone(), parts[*number].material)
            }
            Item::Decal => {
                let DrawDecal { sprite, unlit, .. } = &list.decals[index];
                let material = Material::default().texture(sprite.texture.clone()).wrap([Wrap::Clamp; 2]);
                BatchMaterial::Decals(material.blend(blend).unlit(*unlit).pixelated(sprite.texture.is_pixel_art()))
            }
            Item::Sprite => BatchMaterial::Sprites(list.sprites[index].sprite.texture.clone()),
            Item::Ribbon => BatchMaterial::Sprites(list.ribbons[index].sprite.texture.clone()),
        };
        let (vertices, indices) =
            (first_vertex..self.buffers.vertices.len() as u32, first_index..self.buffers.indices.len() as u32);
        self.batches.push(Batch { look, blend, vertices, indices });
    }

    fn write_sprite(&mut self, sprite: &DrawSprite, view: &Viewpoint) {
        let (first, normal) = (self.buffers.vertices.len(), view.forward.map(|entry| -entry));
        let corners = sprite.corners(view.right, view.up);
        self.buffers.vertices.extend(corners.map(|(position, uv)| BatchVertex {
            position,
            normal,
            uv,
            colour: sprite.tint,
        }));
        let is_back =
            matches!(sprite.facing, SpriteFacing::Fixed(_)) && self.is_seen_from_behind([0, 1, 2], first, view);
        self.buffers.write_triangles(&[[0, 1, 2], [0, 2, 3]], first, is_back);
    }

    fn write_decal(&mut self, decal: &DrawDecal, list: &DrawList, view: &Viewpoint) {
        let [x, y, z] = decal.transform.axes;
        let is_mirrored = dot(cross(x, y), z) < 0.0;
        for corners in list.vertices_of(decal).as_chunks::<3>().0 {
            let (first, own) = (self.buffers.vertices.len(), corners[0].normal);
            let normal = unit(decal.transform.apply_to_direction(own)).unwrap_or(own);
            self.buffers.vertices.extend(corners.iter().map(|corner| {
                let point = decal.transform.apply(corner.position);
                let position = from_fn(|axis| point[axis] + (view.eye[axis] - point[axis]) * DECAL_LIFT);
                BatchVertex { position, normal, uv: decal.sprite.on_sheet(corner.uv), colour: decal.tint }
            }));
            self.buffers.write_triangles(&[[0, 1, 2]], first, is_mirrored);
        }
    }

    fn write_ribbon(&mut self, ribbon: &DrawRibbon, list: &DrawList, view: &Viewpoint) {
        let (first, normal) = (self.buffers.vertices.len(), view.forward.map(|entry| -entry));
        for (point, [top, bottom]) in list.ribbon_edges(ribbon, view.eye) {
            let vertex = |(position, v)| BatchVertex {
                position,
                normal,
                uv: ribbon.sprite.on_sheet([point.u, v]),
                colour: point.tint,
            };
            self.buffers.vertices.extend([(top, 0.0), (bottom, 1.0)].map(vertex));
        }
        for first in (first..self.buffers.vertices.len().saturating_sub(2)).step_by(2) {
            for corners in [[0, 1, 3], [0, 3, 2]] {
                self.buffers.write_triangles(&[corners], first, self.is_seen_from_behind(corners, first, view));
            }
        }
    }

    /// Whether three of the vertices from `first` are clockwise on the screen.
    fn is_seen_from_behind(&self, corners: [u32; 3], first: usize, view: &Viewpoint) -> bool {
        let [a, b, c] = corners.map(|corner| minus(self.buffers.vertices[first + corner as usize].position, view.eye));
        dot(cross(minus(b, a), minus(c, a)), a) * dot(cross(view.right, view.up), view.forward) < 0.0
    }
}
