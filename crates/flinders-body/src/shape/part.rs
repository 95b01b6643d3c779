//! Part of a piece, and the vertices and faces of its hull.

use alloc::vec::Vec;

use fearless_simd::{Level, dispatch, prelude::*};
use flinders_math::HullBuilder;

use super::{BLOCK, Block, Face, MOST_CORNERS, MOST_VERTICES, Shapes};
use crate::Vec3;
use crate::wide::{WIDTH, each_bit};

#[derive(Clone, Copy)]
pub(super) struct Plane {
    pub normal: Vec3,
    pub offset: f32,
}

impl Plane {
    #[inline(always)]
    pub(super) fn height(&self, point: Vec3) -> f32 {
        self.normal.dot(point) - self.offset
    }
}

/// Triangles, which need not be closed.
#[derive(Default)]
pub(super) struct Surface {
    pub points: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Where it was cut from the rest, facing out.
    pub cuts: Vec<Plane>,
}

impl Surface {
    #[inline(always)]
    pub(super) fn at(&self, [a, b, c]: [u32; 3]) -> [Vec3; 3] {
        [self.points[a as usize], self.points[b as usize], self.points[c as usize]]
    }
}

/// Twice a triangle's area, along its normal.
#[inline(always)]
pub(super) fn area_vector([a, b, c]: [Vec3; 3]) -> Vec3 {
    (b - a).cross(c - a)
}

pub(super) struct Part {
    pub surface: Surface,
    pub faces: Vec<PartFace>,
    pub vertices: Vec<Vec3>,
    pub error: f32,
}

#[derive(Clone, Copy)]
pub(super) struct PartFace {
    pub plane: Plane,
    pub doubled_area: f32,
    /// A bit for each vertex that lies in it.
    members: u64,
}

/// Makes parts, and keeps its memory from one to the next.
#[derive(Default)]
pub(super) struct PartBuilder {
    hulls: HullBuilder,
    whole: Vec<[i32; 3]>,
    bits: Vec<u64>,
    blocks: Vec<Block>,
    seeds: Vec<PartFace>,
    order: Vec<u64>,
}

impl PartBuilder {
    /// Vertices within `flatness` of a plane make one face.
    pub(super) fn part(&mut self, level: Level, surface: Surface, tolerance: f32, flatness: f32) -> Part {
        let Self { hulls, whole, bits, blocks, seeds, order } = self;
        whole.clear();
        whole.extend(surface.points.iter().map(|point| point.to_units(1.0 / Shapes::UNIT)));
        let hull = hulls.build(whole, MOST_VERTICES, f64::from(tolerance / Shapes::UNIT));
        let mut vertices = Vec::from_iter(hull.vertices.iter().map(|&index| surface.points[index as usize]));
        vertices.resize(vertices.len().max(1), Vec3::ZERO);
        bits.resize(whole.len(), 0);
        hull.vertices.iter().enumerate().for_each(|(place, &index)| bits[index as usize] = 1 << place);
        blocks.clear();
        blocks.extend(vertices.chunks(BLOCK).map(|vertices| Block::of(vertices.iter().copied())));

        seeds.clear();
        for &corners @ [a, b, c] in &hull.triangles {
            let vector = area_vector(surface.at(corners));
            let Some(normal) = (vector * (1.0 / Shapes::UNIT)).try_normalize() else { continue };
            let plane = Plane { normal, offset: normal.dot(surface.points[a as usize]) };
            let members = bits[a as usize] | bits[b as usize] | bits[c as usize];
            seeds.push(PartFace { plane, doubled_area: vector.dot(normal), members });
        }
        order.clear();
        order.extend(seeds.iter().zip(0..).map(|(seed, index)| u64::from(!seed.doubled_area.to_bits()) << 32 | index));
        order.sort_unstable();
        let (mut faces, real) = (Vec::<PartFace>::with_capacity(seeds.len()), u64::MAX >> (64 - vertices.len()));
        for seed in order.iter().map(|&key| seeds[key as u32 as usize]) {
            let holds = |face: &&mut PartFace| {
                face.members & seed.members == seed.members && face.plane.normal.dot(seed.plane.normal) > 0.0
            };
            match faces.iter_mut().find(holds) {
                Some(face) => face.doubled_area += seed.doubled_area,
                None => {
                    let near = dispatch!(level, simd => above(simd, blocks, &seed.plane, -flatness));
                    faces.push(PartFace { members: seed.members | near & real, ..seed });
                }
            }
        }
        Part { surface, faces, vertices, error: hull.error as f32 * Shapes::UNIT }
    }
}

/// A bit for each vertex that is higher than this over a plane.
#[inline(always)]
fn above<S: Simd>(simd: S, blocks: &[Block], plane: &Plane, height: f32) -> u64 {
    let mut bits = 0;
    for (index, block) in blocks.iter().enumerate() {
        for (row, along) in block.dots(simd, plane.normal.splat(simd)).into_iter().enumerate() {
            bits |=
                along.simd_gt(plane.offset + height).to_bitmask().unbounded_shl((index * BLOCK + row * WIDTH) as u32);
        }
    }
    bits
}

impl PartFace {
    /// Its corners, in order round it.
    pub(super) fn outline(&self, vertices: &[Vec3]) -> Face {
        let (normal, mut ring, mut count) = (self.plane.normal, [0; 2 * MOST_VERTICES], 0);
        let turn = |[a, b, c]: [u8; 3]| {
            area_vector([vertices[a as usize], vertices[b as usize], vertices[c as usize]]).dot(normal)
        };
        if self.members.count_ones() == 3 {
            each_bit(self.members).for_each(|member| (ring[count], count) = (member as u8, count + 1));
        } else {
            // Andrew's monotone chain: the lower side, and then the upper.
            let (across, mut places) = (normal.across(), [(0.0, 0.0, 0); MOST_VERTICES]);
            for (place, member) in places.iter_mut().zip(each_bit(self.members)) {
                *place = (across.dot(vertices[member]), normal.cross(across).dot(vertices[member]), member as u8);
            }
            let sorted = &mut places[..self.members.count_ones() as usize];
            sorted.sort_unstable_by(|a, b| a.partial_cmp(b).unwrap_or(core::cmp::Ordering::Equal));
            for _ in 0..2 {
                let start = count;
                for &(.., next) in &*sorted {
                    while count >= start + 2 && turn([ring[count - 2], ring[count - 1], next]) <= 0.0 {
                        count -= 1;
                    }
                    (ring[count], count) = (next, count + 1);
                }
                count -= 1;
                sorted.reverse();
            }
        }
        while count > MOST_CORNERS {
            let ear = |index: usize| turn([ring[(index + count - 1) % count], ring[index], ring[(index + 1) % count]]);
            let least = (1..count).fold(0, |least, index| if ear(index) < ear(least) { index } else { least });
            ring.copy_within(least + 1..count, least);
            count -= 1;
        }
        Face {
            corner_count: count as u8,
            corners: core::array::from_fn(|index| ring[if index < count { index } else { 0 }]),
        }
    }
}
