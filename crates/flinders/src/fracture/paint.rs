//! What the cutter reads from materials: which triangles are see-through, and the colour inside.

use alloc::{vec, vec::Vec};

use super::surface::{CutSurface, CutTriangle};
use super::topology::Topology;
use crate::mesh::Shading;
use crate::{Blend, Material, Mesh, Wrap};

/// Where a triangle is sampled, as weights of its corners.
const SAMPLES: [[i64; 3]; 10] =
    [[1, 1, 1], [14, 1, 1], [1, 14, 1], [1, 1, 14], [8, 8, 1], [8, 1, 8], [1, 8, 8], [4, 1, 1], [1, 4, 1], [1, 1, 4]];
/// A piece's colour is taken from about this many of its facets.
const MOST_FACETS_SAMPLED: usize = 48;
/// What a freshly broken edge tends towards.
const PALE: [u32; 3] = [250, 238, 215];

/// Which triangles are leaves, glass or the like, where a solid back would show through.
///
/// A material alone does not say: a trunk often shares its cut-out texture with the leaves. So
/// each connected part is judged by the texels that it uses.
pub(super) fn cards(mesh: &Mesh, topology: &Topology) -> Vec<bool> {
    let mut cards = vec![false; mesh.triangles().len()];
    if mesh.materials().iter().all(|material| material.blend == Blend::Opaque) {
        return cards;
    }
    let group = |triangle: u32| (topology.parts[triangle as usize], mesh.face_material(mesh.triangle_face(triangle)));
    let mut see_through = hashbrown::HashSet::new();
    for triangle in topology.triangles() {
        let material = material_of(mesh, triangle);
        let corners = mesh.triangles()[triangle as usize].map(|vertex| mesh.data().shading[vertex as usize]);
        let alpha_below = |least| SAMPLES.iter().any(|&at| colour_at(material, &corners, at)[3] < least);
        let shows_through = match material.blend {
            Blend::Opaque => false,
            Blend::Mask => alpha_below(material.cutoff.into()),
            Blend::Alpha => alpha_below(250),
            Blend::Average | Blend::Add | Blend::Subtract | Blend::AddQuarter => true,
        };
        if shows_through {
            see_through.insert(group(triangle));
        }
    }
    topology.triangles().for_each(|triangle| cards[triangle as usize] = see_through.contains(&group(triangle)));
    cards
}

/// The colours of a piece's back and of its rims: a little darker and paler than its surface.
pub(super) fn inside_colours(surface: &CutSurface<'_>, facets: &[CutTriangle]) -> [[u8; 4]; 2] {
    let (mut sums, mut total) = ([0u128; 3], 0);
    for facet in facets.iter().step_by(facets.len() / MOST_FACETS_SAMPLED + 1) {
        let weight = super::geometry::doubled_area(surface.triangle(facet)) + 1;
        let corners = facet.shading.map(|index| surface.shading[index as usize]);
        for &at in &SAMPLES[7..] {
            let colour = colour_at(material_of(surface.source, facet.triangle), &corners, at);
            sums.iter_mut().zip(colour).for_each(|(sum, level)| *sum += weight * u128::from(level));
            total += weight;
        }
    }
    let mean = sums.map(|sum| (sum / total.max(1)) as u32);
    let mixed = |own: u32, pale: u32| {
        let [red, green, blue] = [0, 1, 2].map(|channel| ((mean[channel] * own + PALE[channel] * pale) / 100) as u8);
        [red, green, blue, 255]
    };
    [mixed(78, 8), mixed(68, 32)]
}

/// Whether a triangle has holes in it, as a leaf has, or is light that is added to what is behind it.
pub(super) fn is_cut_out(mesh: &Mesh, triangle: u32) -> bool {
    let material = material_of(mesh, triangle);
    let least = match material.blend {
        Blend::Opaque | Blend::Average => return false,
        Blend::Mask => material.cutoff.into(),
        Blend::Alpha => u32::from(material.colour[3]) / 8,
        Blend::Add | Blend::Subtract | Blend::AddQuarter => return true,
    };
    samples(mesh, triangle, SAMPLES.len()).any(|colour| colour[3] < least)
}

/// A triangle's colour in up to ten places.
pub(super) fn samples(mesh: &Mesh, triangle: u32, count: usize) -> impl Iterator<Item = [u32; 4]> {
    let corners = mesh.triangles()[triangle as usize].map(|vertex| mesh.data().shading[vertex as usize]);
    SAMPLES.iter().rev().take(count).map(move |&at| colour_at(material_of(mesh, triangle), &corners, at))
}

pub(super) fn material_of(mesh: &Mesh, triangle: u32) -> &Material {
    &mesh.materials()[mesh.face_material(mesh.triangle_face(triangle)) as usize]
}

fn colour_at(material: &Material, corners: &[Shading; 3], weights: [i64; 3]) -> [u32; 4] {
    let mix = |values: [i64; 3]| (0..3).map(|i| values[i] * weights[i]).sum::<i64>() / weights.iter().sum::<i64>();
    let texel = material.texture.as_ref().map_or(&[255; 4][..], |texture| {
        let size = [texture.width(), texture.height()].map(i64::from);
        let [x, y] = [0, 1].map(|axis| {
            let coordinate = mix(corners.map(|corner| corner.uv[axis].into()));
            wrapped((coordinate * size[axis]) >> 16, size[axis], material.wrap[axis])
        });
        &texture.rgba()[(y * size[0] + x) as usize * 4..][..4]
    });
    [0, 1, 2, 3].map(|channel| {
        let vertex = mix(corners.map(|corner| corner.colour[channel].into())) as u32;
        vertex * u32::from(texel[channel]) * u32::from(material.colour[channel]) / (255 * 255)
    })
}

fn wrapped(texel: i64, size: i64, wrap: Wrap) -> i64 {
    match wrap {
        Wrap::Repeat => texel.rem_euclid(size),
        Wrap::Clamp => texel.clamp(0, size - 1),
        Wrap::Mirror => texel.rem_euclid(2 * size).min((-1 - texel).rem_euclid(2 * size)),
    }
}
