//! From a draw list to triangles on the screen, sorted into bands.

use std::sync::Arc;

use flinders::{Blend, DrawContents, DrawList, DrawMesh, DrawSprite, DrawStyle, SpriteFacing, Texture};
use glam::{Affine3A, Mat3A, Mat4, Vec2, Vec3A, Vec4, Vec4Swizzles};

use crate::cache::Cache;
use crate::camera::{NEAR, Viewport};
use crate::lamps::{self, Lamp};
use crate::mips::Mips;
use crate::patches::{Patch, Patches};
use crate::prepared::{Meshlet, PreparedMesh};
use crate::project::{Cull, Grid, Projected};
use crate::raster::Triangle;

/// The rows of pixels that are drawn together: few enough for their samples to stay in the cache.
pub(crate) const BAND_ROWS: usize = 8;
/// Brings paper-thin pieces and lines just in front of what they lie on.
const LIFT: f32 = 1.001;
const MOST_DECAL_LIFT: f32 = 0.1;
/// Detail finer than this many pixels may be merged.
const DETAIL_PIXELS: f32 = 2.2;
const LINE_PIXELS: f32 = 1.3;

/// A texture's key, the region taken from it, and whether its alpha is kept.
type TextureKey = (u64, [u32; 4], bool);

/// What is kept between frames, and shared between a renderer's clones.
#[derive(Clone, Default)]
pub(crate) struct Caches {
    parts: Cache<(u64, u32, u32), PreparedMesh>,
    textures: Cache<TextureKey, Mips>,
}

/// A draw list with all that it refers to looked up.
#[derive(Default)]
pub(crate) struct ResolvedList {
    pub objects: Vec<Object>,
    /// For each run of an object's meshlets that share a material.
    pub surfaces: Vec<MaterialRun>,
    /// One for each sprite.
    pub sprites: Vec<Arc<Mips>>,
    pub patches: Patches,
    pub lamps: Vec<Lamp>,
}

pub(crate) struct Object {
    pub part: Arc<PreparedMesh>,
    /// From the mesh's coordinates to relative ones.
    pub transform: Affine3A,
    /// Turns a normal, and may reverse it or change its length.
    pub normals: Mat3A,
    pub mirrors: bool,
}

pub(crate) struct MaterialRun {
    /// The index of the object, and of its entry in the draw list.
    pub object: usize,
    pub meshlets: std::ops::Range<usize>,
    pub material: usize,
    pub texture: Option<Arc<Mips>>,
    pub glow_texture: Option<Arc<Mips>>,
    /// The cheapest blend that gives the material's result.
    pub blend: Blend,
}

impl ResolvedList {
    pub(crate) fn gather(&mut self, list: &DrawList, view: &Viewport, caches: &mut Caches) {
        self.objects.clear();
        self.surfaces.clear();
        self.sprites.clear();
        self.patches.clear();
        let DrawContents { meshes, sprites, decals, ribbons, lights } = list.contents();
        for draw in meshes {
            let key = (draw.mesh.key(), draw.triangles.start, draw.triangles.end);
            let part = caches.parts.get(key, || PreparedMesh::new(&draw.mesh, draw.triangles.clone()));
            let transform = view.relative_transform(&draw.transform);
            let part =
                part.simplified(&draw.mesh, pixels_across(&part, &transform, view) / DETAIL_PIXELS).unwrap_or(part);
            let mut start = 0;
            for run in part.meshlets.chunk_by(|a, b| a.material == b.material) {
                let (texture, blend) = caches.texture_and_blend(draw, run);
                let (object, material) = (self.objects.len(), run[0].material as usize);
                let glow = draw.mesh.materials()[material].glow.as_ref();
                let glow_texture =
                    glow.and_then(|glow| Some(caches.whole_texture(glow.texture.as_ref()?, Blend::Opaque)));
                self.surfaces.push(MaterialRun {
                    object,
                    meshlets: start..start + run.len(),
                    material,
                    texture,
                    glow_texture,
                    blend,
                });
                start += run.len();
            }
            let Mat3A { x_axis: x, y_axis: y, z_axis: z } = transform.matrix3 / transform.matrix3.x_axis.length();
            let normals = Mat3A::from_cols(y.cross(z), z.cross(x), x.cross(y));
            self.objects.push(Object { part, transform, normals, mirrors: x.dot(normals.x_axis) < 0.0 });
        }
        for DrawSprite { sprite, blend, .. } in sprites {
            self.sprites.push(caches.texture(&sprite.texture, sprite.region, *blend));
        }
        for decal in decals {
            let texture = caches.texture(&decal.sprite.texture, decal.sprite.region, decal.blend);
            self.patches.add_decal(list, decal, texture, view);
        }
        for ribbon in ribbons {
            let texture = caches.texture(&ribbon.sprite.texture, ribbon.sprite.region, ribbon.blend);
            self.patches.add_ribbon(list, ribbon, texture, view);
        }
        lamps::choose(lights, view, &mut self.lamps);
        caches.parts.end_frame();
        caches.textures.end_frame();
    }

    pub(crate) fn meshlets(&self, surface: &MaterialRun) -> &[Meshlet] {
        &self.objects[surface.object].part.meshlets[surface.meshlets.clone()]
    }
}

/// At least a few, so that nothing is simplified away; and infinite if the part is near the eye.
fn pixels_across(part: &PreparedMesh, transform: &Affine3A, view: &Viewport) -> f32 {
    let axes = transform.matrix3;
    let side = part.side * axes.x_axis.length().max(axes.y_axis.length()).max(axes.z_axis.length());
    let nearest = transform.transform_point3a(part.centre).dot(view.forward) - side;
    (side * view.focal / nearest.max(0.0)).max(2.0 * DETAIL_PIXELS)
}

impl Caches {
    fn texture(&mut self, texture: &Texture, region: [u32; 4], blend: Blend) -> Arc<Mips> {
        let keep_alpha = blend != Blend::Opaque;
        self.textures.get((texture.key(), region, keep_alpha), || Mips::new(texture, region, keep_alpha))
    }

    fn whole_texture(&mut self, texture: &Texture, blend: Blend) -> Arc<Mips> {
        self.texture(texture, [0, 0, texture.width(), texture.height()], blend)
    }

    fn texture_and_blend(&mut self, draw: &DrawMesh, meshlets: &[Meshlet]) -> (Option<Arc<Mips>>, Blend) {
        if draw.style == DrawStyle::Outline {
            return (None, Blend::Alpha);
        }
        let material = &draw.mesh.materials()[meshlets[0].material as usize];
        let texture = material.texture.as_ref().map(|texture| self.whole_texture(texture, material.blend));
        let is_solid = material.colour[3] == 255
            && texture.as_ref().is_none_or(|mips| mips.is_opaque)
            && !meshlets.iter().any(|meshlet| meshlet.fades);
        let blend = match material.blend {
            Blend::Opaque | Blend::Mask if draw.tint[3] < 1.0 => Blend::Alpha,
            Blend::Alpha | Blend::Mask if is_solid && draw.tint[3] >= 1.0 => Blend::Opaque,
            blend => blend,
        };
        (texture, blend)
    }
}

/// What a triangle on the screen is a part of.
#[derive(Clone, Copy)]
pub(crate) enum Source {
    Mesh { surface: u32, meshlet: u32, triangle: u16 },
    Line { object: u32 },
    Sprite { sprite: u32 },
    Patch { patch: u32 },
}

#[derive(Clone, Copy)]
pub(crate) struct Primitive {
    pub triangle: Triangle,
    pub source: Source,
}

/// All the triangles of a frame.
#[derive(Default)]
pub(crate) struct Geometry {
    pub bands: Vec<Band>,
    /// What cannot be drawn in any order, with its depth.
    layered: Vec<(f32, Primitive)>,
    scratch: Vec<Projected>,
}

/// The triangles that touch some rows of the picture.
#[derive(Default)]
pub(crate) struct Band {
    pub solid: Vec<Primitive>,
    /// In drawing order: cut-outs, and then what is see-through from the back to the front.
    pub layered: Vec<Primitive>,
}

impl Geometry {
    pub(crate) fn build(&mut self, list: &DrawList, resolved: &ResolvedList, view: &Viewport, grid: &Grid) {
        self.bands.resize_with(view.height.div_ceil(BAND_ROWS), Band::default);
        for band in &mut self.bands {
            band.solid.clear();
            band.layered.clear();
        }
        let DrawContents { meshes, sprites, .. } = list.contents();
        for (index, surface) in resolved.surfaces.iter().enumerate() {
            self.add_surface(index as u32, &meshes[surface.object], resolved, view, grid);
        }
        for (index, (draw, object)) in meshes.iter().zip(&resolved.objects).enumerate() {
            if draw.style == DrawStyle::Outline {
                self.add_creases(index as u32, object, view, grid);
            }
        }
        for (index, sprite) in sprites.iter().enumerate() {
            let points @ [a, b, c, _] = sprite_corners(sprite, view);
            let lift =
                if matches!(sprite.facing, SpriteFacing::Fixed(_)) { lift_off([a, b, c], view, grid) } else { 1.0 };
            let corners = points.map(|point| (view.projection * point.extend(1.0)).with_z(lift));
            let depth = view.relative(sprite.position).dot(view.forward);
            let source = Source::Sprite { sprite: index as u32 };
            grid.project_quad(corners, |triangle| self.layered.push((depth, Primitive { triangle, source })));
        }
        for (patch, index) in resolved.patches.list.iter().zip(0..) {
            self.add_patch(index, patch, view, grid);
        }
        self.layered.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, primitive) in self.layered.drain(..) {
            touched(&mut self.bands, &primitive.triangle, grid).for_each(|band| band.layered.push(primitive));
        }
    }

    fn add_surface(&mut self, index: u32, draw: &DrawMesh, resolved: &ResolvedList, view: &Viewport, grid: &Grid) {
        let surface = &resolved.surfaces[index as usize];
        let object = &resolved.objects[surface.object];
        let mut matrix = view.projection * Mat4::from(object.transform);
        // A fragment hides the haze that it lies on, even in a hollow of the model.
        if draw.style == DrawStyle::Outline {
            matrix.w_axis.z /= LIFT;
        }
        let cull = match (draw.style, draw.mesh.materials()[surface.material].double_sided, object.mirrors) {
            (DrawStyle::TwoSided, ..) => {
                matrix.w_axis.z *= LIFT;
                Cull::Neither
            }
            (_, true, _) => Cull::Neither,
            (_, false, false) => Cull::Clockwise,
            (_, false, true) => Cull::Anticlockwise,
        };
        for (meshlet, number) in resolved.meshlets(surface).iter().zip(0..) {
            grid.project_meshlet(meshlet, &matrix, cull, &mut self.scratch, |local, triangle| {
                let source = Source::Mesh { surface: index, meshlet: number, triangle: local as u16 };
                let primitive = Primitive { triangle, source };
                match surface.blend {
                    Blend::Opaque => touched(&mut self.bands, &triangle, grid).for_each(|b| b.solid.push(primitive)),
                    Blend::Mask => self.layered.push((f32::INFINITY, primitive)),
                    _ => {
                        let corners = meshlet.corners[local].map(|corner| meshlet.positions[usize::from(corner)]);
                        let depths = Vec3A::from(corners.map(|corner| (matrix * corner.extend(1.0)).w));
                        // The far face of a pane must come before the near one, however their triangles lie.
                        let [a, b, c] = corners.map(|corner| object.transform.transform_point3a(corner));
                        let is_far = (a.dot(b.cross(c)) > 0.0) != object.mirrors;
                        let behind = if is_far { depths.max_element() - depths.min_element() } else { 0.0 };
                        self.layered.push((depths.element_sum() / 3.0 + behind, primitive));
                    }
                }
            });
        }
    }

    fn add_patch(&mut self, index: u32, patch: &Patch, view: &Viewport, grid: &Grid) {
        let centre = patch.points.into_iter().sum::<Vec3A>() / 3.0;
        let lift = if patch.is_decal { lift_off(patch.points, view, grid) } else { 1.0 };
        let corners = patch.points.map(|point| (view.projection * point.extend(1.0)).with_z(lift));
        // Decals come after cut-outs, and in their own order.
        let depth = if patch.is_decal { f32::MAX } else { centre.dot(view.forward) };
        let source = Source::Patch { patch: index };
        grid.project_triangle(corners, |triangle| self.layered.push((depth, Primitive { triangle, source })));
    }

    fn add_creases(&mut self, index: u32, object: &Object, view: &Viewport, grid: &Grid) {
        let matrix = view.projection * Mat4::from(object.transform);
        let grid = Grid { snap: false, ..*grid };
        for ends in object.part.creases() {
            let [from, to] = ends.map(|end| (matrix * end.extend(1.0)).with_z(LIFT * LIFT));
            let along: Vec2 = to.xy() * from.w - from.xy() * to.w;
            let aside = (along.normalize_or_zero().perp() * LINE_PIXELS / 2.0).extend(0.0).extend(0.0);
            let corners: [Vec4; 4] =
                [from - aside * from.w, from + aside * from.w, to + aside * to.w, to - aside * to.w];
            let (depth, source) = (from.w.min(to.w), Source::Line { object: index });
            grid.project_quad(corners, |triangle| self.layered.push((depth, Primitive { triangle, source })));
        }
    }
}

/// What multiplies a triangle's nearness, to bring it in front of a surface that it lies on.
fn lift_off([a, b, c]: [Vec3A; 3], view: &Viewport, grid: &Grid) -> f32 {
    // Its corners are not its surface's, so where corners jump the two may be out by the depth of a pixel or so.
    let facing = (b - a).cross(c - a).normalize_or_zero().dot((a + b + c).normalize_or_zero()).abs();
    LIFT * LIFT + ((view.focal * facing).recip() * if grid.snap { 1.5 } else { 0.05 }).min(MOST_DECAL_LIFT)
}

/// A sprite's relative corners, anticlockwise from the bottom left.
///
/// They are drawn towards the eye by the sprite's radius, which leaves them in the same place on the
/// screen and keeps the wall or floor that the sprite touches from slicing it. One that is fixed in a plane stays in it.
pub(crate) fn sprite_corners(sprite: &DrawSprite, view: &Viewport) -> [Vec3A; 4] {
    let centre = view.relative(sprite.position);
    let depth = centre.dot(view.forward);
    let radius = sprite.half_size[0].abs().min(sprite.half_size[1].abs()) * view.scale;
    let is_fixed = matches!(sprite.facing, SpriteFacing::Fixed(_));
    let nearer = if depth > NEAR * 4.0 && !is_fixed { (1.0 - radius / depth).max(0.5) } else { 1.0 };
    let mut about_origin = sprite.clone();
    about_origin.position = [0.0; 3];
    let corners = about_origin.corners(view.right.into(), view.up.into());
    corners.map(|(offset, _)| (centre + Vec3A::from(offset) * view.scale) * nearer)
}

#[inline(always)]
fn touched<'a>(bands: &'a mut [Band], triangle: &Triangle, grid: &Grid) -> impl Iterator<Item = &'a mut Band> {
    let shift = (BAND_ROWS * grid.rows_per_pixel as usize).trailing_zeros();
    let rows = triangle.rows(0..bands.len() << shift);
    bands[rows.start >> shift..(rows.end + (1 << shift) - 1) >> shift].iter_mut()
}
