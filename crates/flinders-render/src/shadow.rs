//! The sun's shadow map, which covers the neighbourhood of the camera's target.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x8, mask32x8};
use flinders::{Blend, DrawList, DrawMesh, DrawStyle};
use glam::{Mat3, Mat4, Vec3, Vec3A, Vec4, Vec4Swizzles};

use crate::camera::Viewport;
use crate::geometry::{MaterialRun, ResolvedList};
use crate::lanes::{LANES, floats, nearest, splat, unit};
use crate::prepared::PreparedMesh;
use crate::project::{Cull, Grid, Projected};
use crate::raster::{Triangle, greatest};

const SIDE: usize = 768;
/// The side of the squares that are known to be empty or not.
const TILE: usize = 16;
const TILES: usize = SIDE / TILE;
/// Shadows fade over this many texels at the map's edge.
const MARGIN: f32 = 48.0;
/// No shadow fits between two points this near, once it has been filtered.
const NARROWEST: f32 = 5.0;
/// A caster of more texels across than this is likely to be scenery.
const LARGE: f32 = SIDE as f32 / 8.0;
const GRID: Grid = Grid { width: SIDE as f32, height: SIDE as f32, rows_per_pixel: 1.0, snap: false };

#[derive(Default)]
pub(crate) struct Shadows {
    /// From relative coordinates to texels, with z towards the sun.
    pub matrix: Mat4,
    /// The z of what is nearest the sun.
    heights: Vec<f32>,
    /// Whether anything is drawn in a tile or within the filter's reach of it.
    occupied: Vec<bool>,
    scratch: Vec<Projected>,
    /// The last frame's large casters, and once they have kept still, the map of those alone.
    scenery: Vec<Caster>,
    of_scenery: Option<(Vec<f32>, Vec<bool>)>,
}

/// All that a surface's shadow depends on.
struct Caster {
    part: Arc<PreparedMesh>,
    meshlets: Range<usize>,
    /// From its mesh to the map.
    matrix: Mat4,
    alpha: f32,
}

impl Caster {
    fn new(list: &DrawList, resolved: &ResolvedList, surface: &MaterialRun, map: &Mat4) -> Self {
        let (object, alpha) = (&resolved.objects[surface.object], list.meshes[surface.object].tint[3]);
        Self {
            part: object.part.clone(),
            meshlets: surface.meshlets.clone(),
            matrix: *map * Mat4::from(object.transform),
            alpha,
        }
    }

    fn is_large(&self) -> bool {
        self.part.side * self.matrix.x_axis.length() > LARGE
    }
}

impl PartialEq for Caster {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.part, &other.part)
            && (&self.meshlets, self.matrix, self.alpha) == (&other.meshlets, other.matrix, other.alpha)
    }
}

/// For each lane, the four by four texels around its point.
struct Probes {
    /// The index of the first.
    texels: [i32; LANES],
    tiles: [i32; LANES],
    /// How far the point is from the second to the third, across and down.
    fractions: [[f32; LANES]; 2],
    /// The z of the surface at the first.
    heights: [f32; LANES],
    slope: [f32; 2],
}

impl Shadows {
    pub(crate) fn clear(&mut self) {
        self.heights.resize(SIDE * SIDE, f32::MIN);
        self.occupied.resize(TILES * TILES, false);
        for (tile, _) in self.occupied.iter().enumerate().filter(|(_, occupied)| **occupied) {
            let rows = self.heights[tile / TILES * TILE * SIDE + tile % TILES * TILE..].chunks_mut(SIDE);
            rows.take(TILE).for_each(|row| row[..TILE].fill(f32::MIN));
        }
        self.occupied.fill(false);
    }

    /// Lays the map over a view. It must then be cast or cleared.
    pub(crate) fn place(&mut self, view: &Viewport, sun: Vec3A) {
        // The map changes size in steps and moves by whole texels, so a moving camera does not make
        // shadows crawl.
        let wanted = f64::from(view.width.max(view.height) as f32 / view.focal * 1.5 / view.scale);
        let texels_in_unit = SIDE as f64 / ((wanted.log2() * 3.0).ceil() / 3.0).exp2();
        let (across, down) = sun.any_orthonormal_pair();
        let row = |axis: Vec3A, middle: f64| {
            let eye = axis.as_dvec3().dot(view.eye.as_dvec3()) * texels_in_unit;
            let texels = texels_in_unit / f64::from(view.scale);
            let target = eye + f64::from(axis.dot(view.forward)) * texels;
            (axis * texels as f32).extend((eye - target.round() + middle) as f32)
        };
        let middle = SIDE as f64 / 2.0;
        self.matrix = Mat4::from_cols(row(across, middle), row(down, middle), row(sun, 0.0), Vec4::W).transpose();
    }

    pub(crate) fn cast(&mut self, list: &DrawList, resolved: &ResolvedList) {
        let casts = |surface: &&MaterialRun| {
            let (draw, glows) = (&list.meshes[surface.object], matches!(surface.blend, Blend::Add | Blend::AddQuarter));
            !glows && draw.style != DrawStyle::Outline && draw.tint[3] >= 0.25
        };
        let placed = |surface| Caster::new(list, resolved, surface, &self.matrix);
        let (large, small): (Vec<_>, Vec<_>) = resolved
            .surfaces
            .iter()
            .filter(casts)
            .map(|surface| (placed(surface), surface))
            .partition(|it| it.0.is_large());
        let is_still = self.scenery.iter().eq(large.iter().map(|(caster, _)| caster));
        if let Some((heights, occupied)) = self.of_scenery.as_ref().filter(|_| is_still) {
            self.heights.copy_from_slice(heights);
            self.occupied.copy_from_slice(occupied);
        } else {
            self.clear();
            large.iter().for_each(|(caster, surface)| self.draw(&list.meshes[surface.object], surface, caster));
            self.of_scenery = (is_still && !large.is_empty()).then(|| (self.heights.clone(), self.occupied.clone()));
            self.scenery = large.into_iter().map(|(caster, _)| caster).collect();
        }
        small.iter().for_each(|(caster, surface)| self.draw(&list.meshes[surface.object], surface, caster));
    }

    fn draw(&mut self, draw: &DrawMesh, surface: &MaterialRun, Caster { part, meshlets, matrix, .. }: &Caster) {
        let mut scratch = std::mem::take(&mut self.scratch);
        for meshlet in &part.meshlets[meshlets.clone()] {
            GRID.project_meshlet(meshlet, matrix, Cull::Neither, &mut scratch, |local, triangle| {
                if surface.blend == Blend::Opaque {
                    self.fill(&triangle, |_, _| true);
                } else {
                    self.fill_see_through(&triangle, draw, surface, meshlet.triangles[local], matrix);
                }
            });
        }
        self.scratch = scratch;
    }

    #[inline(always)]
    fn fill(&mut self, triangle: &Triangle, blocks: impl Fn(usize, usize) -> bool) {
        let (rows, columns) = (triangle.rows(0..SIDE), triangle.columns(SIDE));
        let tiles =
            |texels: &Range<usize>| texels.start.saturating_sub(3) / TILE..((texels.end + 3) / TILE + 1).min(TILES);
        for row in tiles(&rows) {
            tiles(&columns).for_each(|column| self.occupied[row * TILES + column] = true);
        }
        let scan = triangle.scan();
        for row in rows {
            let (span, first) = scan.span(row, SIDE);
            for (height, step) in self.heights[row * SIDE..][span.clone()].iter_mut().zip(0i32..SIDE as i32) {
                if blocks(span.start + step as usize, row) {
                    *height = greatest(first + step as f32 * scan.z_across, *height);
                }
            }
        }
    }

    /// Blocks every texel where the surface is solid, and every other one where it is partly clear.
    #[inline(never)]
    fn fill_see_through(
        &mut self,
        triangle: &Triangle,
        draw: &DrawMesh,
        surface: &MaterialRun,
        index: u32,
        matrix: &Mat4,
    ) {
        let material = &draw.mesh.materials()[surface.material];
        let vertices = draw.mesh.triangles()[index as usize].map(|index| draw.mesh.vertex(index));
        let placed = vertices.map(|vertex| matrix.transform_point3(vertex.position.into()).with_z(1.0).to_array());
        let values = vertices.map(|vertex| [vertex.uv[0], vertex.uv[1], f32::from(vertex.colour[3]) / 255.0]);
        let plane =
            Mat3::from_cols_array_2d(&values).as_dmat3() * Mat3::from_cols_array_2d(&placed).as_dmat3().inverse();
        let strength = f32::from(material.colour[3]) / 255.0 * draw.tint[3];
        let (partly, wholly) = match surface.blend {
            Blend::Mask => (f32::from(material.cutoff), f32::from(material.cutoff)),
            Blend::Alpha => (24.0, 200.0),
            _ => (24.0, f32::MAX),
        };
        self.fill(triangle, |x, y| {
            let value = (plane * Vec3::new(x as f32 + 0.5, y as f32 + 0.5, 1.0).as_dvec3()).as_vec3();
            let texel = surface.texture.as_ref().map_or(255, |mips| mips.alpha([value.x, value.y], material.wrap));
            texel as f32 * value.z * strength >= if (x + y) % 2 == 0 { partly } else { wholly }
        });
    }

    /// How much of the sun reaches some points of the map, on a surface whose z changes by `slope`
    /// for each texel across and down. `None` is all of it.
    #[inline(never)]
    pub(crate) fn light<S: Simd>(
        &self,
        simd: S,
        point: [f32x8<S>; 3],
        slope: [f32; 2],
        wanted: mask32x8<S>,
    ) -> Option<f32x8<S>> {
        vectorised!(simd, self.light_lanes(simd, point, slope, wanted))
    }

    #[inline(always)]
    fn light_lanes<S: Simd>(
        &self,
        simd: S,
        [x, y, z]: [f32x8<S>; 3],
        slope: [f32; 2],
        wanted: mask32x8<S>,
    ) -> Option<f32x8<S>> {
        let (low, high) = (3.0, SIDE as f32 - 3.0);
        let mut lanes = (wanted & x.simd_gt(low) & x.simd_lt(high) & y.simd_gt(low) & y.simd_lt(high)).to_bitmask();
        if lanes == 0 {
            return None;
        }
        let (left, top) = (nearest(x - 2.0), nearest(y - 2.0));
        let (across, down) = (x - floats(left) - 1.5, y - floats(top) - 1.5);
        let probes = Probes {
            texels: (top * SIDE as i32 + left).to_array(),
            tiles: (((top + 2) >> TILE.ilog2()) * TILES as i32 + ((left + 2) >> TILE.ilog2())).to_array(),
            fractions: [across.to_array(), down.to_array()],
            heights: (z - (across + 1.0) * slope[0] - (down + 1.0) * slope[1]).to_array(),
            slope,
        };
        let (first, last) = (lanes.trailing_zeros() as usize % LANES, lanes.ilog2() as usize % LANES);
        let length = greatest((x[first] - x[last]).abs(), (y[first] - y[last]).abs());
        let mut blocked = [0.0; LANES];
        if length < NARROWEST * 2.0 && lanes == 0xff {
            let (start, end) = (self.blocked(&probes, 0), self.blocked(&probes, 7));
            let middle = if length < NARROWEST { start } else { self.blocked(&probes, 4) };
            match start + middle + end {
                0.0 => return None,
                2.999.. => (blocked, lanes) = ([1.0; LANES], 0),
                _ => {}
            }
        }
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % LANES;
            blocked[lane] = self.blocked(&probes, lane);
            lanes &= lanes - 1;
        }
        let border = (x.min(y) - low).min(-x.max(y) + high) * (1.0 / MARGIN);
        Some(splat(simd, 1.0) - f32x8::load_array(simd, blocked) * unit(border))
    }

    /// The filter is a tent four texels wide, which shows a chequer of texels as exactly half.
    #[inline(always)]
    fn blocked(&self, probes: &Probes, lane: usize) -> f32 {
        if !self.occupied[probes.tiles[lane] as usize] {
            return 0.0;
        }
        let weights = |fraction: f32| Vec4::new(0.25, 0.5, 0.25, 0.0) + Vec4::new(-0.25, -0.25, 0.25, 0.25) * fraction;
        let heights = &self.heights[probes.texels[lane] as usize..][..SIDE * 3 + 4];
        let (shares, mut total) = (weights(probes.fractions[1][lane]), Vec4::ZERO);
        let mut surface = Vec4::new(0.0, 1.0, 2.0, 3.0) * probes.slope[0] + probes.heights[lane];
        for share in [(0, shares.xxxx()), (1, shares.yyyy()), (2, shares.zzzz()), (3, shares.wwww())] {
            let above = Vec4::from_slice(&heights[share.0 * SIDE..]) - surface;
            total += above.max(Vec4::ZERO).min(Vec4::ONE) * share.1;
            surface += probes.slope[1];
        }
        total.dot(weights(probes.fractions[0][lane]))
    }

    /// For a surface with this unit normal: its slope for [`light`](Self::light), and how far to
    /// move its points so that it does not shade itself.
    pub(crate) fn receiver(&self, normal: Vec3A) -> ([f32; 2], Vec4) {
        let normal = self.matrix.transform_vector3a(normal).normalize_or_zero();
        let facing = normal.z.max(0.15);
        ([-normal.x / facing, -normal.y / facing], (normal * 0.5 + Vec3A::Z * 0.5).extend(0.0))
    }
}
