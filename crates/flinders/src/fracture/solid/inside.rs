//! How the inside of a substance looks.

use alloc::{vec, vec::Vec};

use flinders_solid::{Piece, Pieces};
use once_cell::race::OnceBox;

use super::shade::nearest;
use crate::fracture::geometry::{Bounds, Floats, doubled_area, triangle_at};
use crate::fracture::{Makeup, paint};
use crate::geometry::Vec3;
use crate::mesh::UV_ONE;
use crate::{Blend, Material, Mesh, Pattern, Substance, Texture};

const SIDE: u32 = 64;
/// The texture repeats at this many metres, unless that is too fine or too coarse for the model.
const TILE: f64 = 0.5;
/// A surface's colour is taken from about this many triangles: of the model, and of a piece.
const MOST_SAMPLED: [usize; 2] = [256, 6];
/// A piece whose surface is within this of its substance's, in every channel, has the same inside as the rest.
const SAME_COLOUR: u8 = 48;

pub(super) struct Insides {
    /// One for each substance.
    pub materials: Vec<Material>,
    /// One for each piece, for its vertices.
    pub colours: Vec<[u8; 4]>,
    /// Stored texture coordinates in a stored length.
    uv_scale: f64,
}

impl Insides {
    pub(super) fn new(mesh: &Mesh, makeup: &Makeup, made: &Pieces) -> Self {
        let (mut materials, mut colours) = (Vec::new(), vec![[255; 4]; made.pieces.len()]);
        for (substance, index) in makeup.substances.iter().zip(0..) {
            let is_own =
                |&triangle: &u32| makeup.of_material(mesh.face_material(mesh.triangle_face(triangle))) == index;
            let triangles: Vec<u32> = (0..mesh.triangles().len() as u32).filter(is_own).collect();
            let Some((usual, surface)) = sample(mesh, &triangles, MOST_SAMPLED[0]) else {
                materials.push(Material::default().name("inside"));
                continue;
            };
            let mut colour = substance.inside.map_or(fresh(substance, usual), |[r, g, b]| [r, g, b, 255]);
            if substance.inside.is_none() && substance.inside_material.is_none() && substance.core_share < 0.5 {
                // A toy of many colours has each of them inside.
                let stands_out = |piece: &Piece| {
                    let (own, _) = sample(mesh, &piece.sources, MOST_SAMPLED[1])?;
                    (0..3).any(|channel| own[channel].abs_diff(usual[channel]) > SAME_COLOUR).then_some(own)
                };
                let pieces = made.pieces.iter().enumerate().filter(|(_, piece)| piece.stuff == index);
                let own: Vec<_> = pieces.map(|(number, piece)| (number, stands_out(piece))).collect();
                if own.iter().filter(|own| own.1.is_some()).count() * 5 > own.len() {
                    own.iter().for_each(|&(number, own)| colours[number] = fresh(substance, own.unwrap_or(usual)));
                    colour = [255; 4];
                }
            }
            materials.push(material(substance, colour, surface));
        }
        let diagonal = Bounds::of_mesh(mesh).diagonal() as f64;
        let tile = (TILE * makeup.metre(mesh)).clamp(diagonal / 24.0, diagonal / 2.0).max(65_536.0);
        Self { materials, colours, uv_scale: f64::from(UV_ONE) / tile }
    }

    /// What gives a point of a flat face its texture coordinates. It depends only on the plane, so the pieces on
    /// both sides of a crack agree, and so do those along it.
    pub(super) fn mapping(&self, axes: [Floats; 3], normal: Floats) -> impl Fn([i32; 3]) -> [i32; 2] + use<> {
        let axes = axes.map(Vec3::from);
        let [along, across, third] = axes.map(|axis| axis.dot(normal.into()).abs());
        // The grain runs along the first axis, and shows on all but the ends.
        let ways = match () {
            () if along > 2.0 * across.max(third) => [axes[1], axes[2]],
            () if across > third => [axes[0], axes[2]],
            () => [axes[0], axes[1]],
        };
        let scale = self.uv_scale;
        move |point| ways.map(|way| nearest(way.dot(point.into()) * scale))
    }
}

/// The mean colour of some triangles, and the material of the largest.
fn sample<'a>(mesh: &'a Mesh, triangles: &[u32], most: usize) -> Option<([u8; 3], &'a Material)> {
    let (mut sums, mut total, mut largest) = ([0; 3], 0, (0, *triangles.first()?));
    for &triangle in triangles.iter().step_by(triangles.len().div_ceil(most)) {
        let weight = doubled_area(triangle_at(mesh, mesh.triangles()[triangle as usize])) + 1;
        for colour in paint::samples(mesh, triangle, if triangles.len() < most / 4 { 10 } else { 2 }) {
            sums.iter_mut().zip(colour).for_each(|(sum, level)| *sum += weight * u128::from(level));
            total += weight;
        }
        largest = largest.max((weight, triangle));
    }
    Some((sums.map(|sum| (sum / total) as u8), paint::material_of(mesh, largest.1)))
}

fn fresh(substance: &Substance, surface: [u8; 3]) -> [u8; 4] {
    let mix = |channel: usize| {
        let (own, core) = (f32::from(surface[channel]), f32::from(substance.core[channel]));
        (own + (core - own) * substance.core_share) as u8
    };
    [mix(0), mix(1), mix(2), 255]
}

fn material(substance: &Substance, colour: [u8; 4], surface: &Material) -> Material {
    if let Some(given) = &substance.inside_material {
        return given.clone();
    }
    let inside = Material::default().name("inside").colour(colour).unlit(surface.unlit).pixelated(surface.pixelated);
    let inside = grain(substance.pattern).into_iter().fold(inside, Material::texture);
    match surface.blend == Blend::Alpha && surface.colour[3] < 250 {
        // An edge of glass catches the light, so it is less clear than a face.
        true => inside.colour([colour[0], colour[1], colour[2], 170 + surface.colour[3] / 3]).blend(Blend::Alpha),
        false => inside,
    }
}

/// Greys that tile, for the inside's colour to multiply.
fn grain(pattern: Pattern) -> Option<Texture> {
    // For each layer of noise, the bits of its cells' width and height, and how much it can darken.
    let (index, layers) = match pattern {
        Pattern::Lumps => (0, [[4, 4, 30], [2, 2, 30], [0, 0, 26]]),
        Pattern::Bricks => (1, [[3, 3, 44], [1, 1, 26], [0, 0, 30]]),
        Pattern::Splinters => (2, [[5, 2, 34], [5, 0, 52], [2, 0, 14]]),
        Pattern::Limbs => (3, [[4, 3, 70], [2, 2, 56], [1, 0, 20]]),
        Pattern::Shards => return None,
    };
    static GRAINS: [OnceBox<Option<Texture>>; 4] = [const { OnceBox::new() }; 4];
    GRAINS[index].get_or_init(|| paint_grain(layers).into()).clone()
}

fn paint_grain(layers: [[u32; 3]; 3]) -> Option<Texture> {
    let mut pixels = vec![255; (SIDE * SIDE * 4) as usize];
    for (pixel, index) in pixels.as_chunks_mut::<4>().0.iter_mut().zip(0..) {
        let darken =
            |[across, down, depth]: [u32; 3]| noise([index % SIDE, index / SIDE], [across, down]) * depth / 256;
        pixel[..3].fill(255 - layers.into_iter().map(darken).sum::<u32>() as u8);
    }
    Texture::new(SIDE, SIDE, pixels).ok()
}

/// From 0 to 255, and smooth within cells whose sides are 2 to the power of `bits`.
#[inline]
fn noise([x, y]: [u32; 2], [across, down]: [u32; 2]) -> u32 {
    let corner = |right: u32, below: u32| {
        let (column, row) =
            (((x >> across) + right) << across & (SIDE - 1), ((y >> down) + below) << down & (SIDE - 1));
        let mixed = (column | row << 8 | across << 16 | down << 20).wrapping_mul(0x9e37_79b1);
        (mixed ^ mixed >> 15).wrapping_mul(0x85eb_ca6b) >> 24
    };
    let blend = |from: u32, to: u32, at: u32, bits: u32| {
        let part = at & ((1 << bits) - 1);
        (from * ((1 << bits) - part) + to * part) >> bits
    };
    let [top, bottom] = [0, 1].map(|below| blend(corner(0, below), corner(1, below), x, across));
    blend(top, bottom, y, down)
}
