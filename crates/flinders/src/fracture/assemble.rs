//! Turns a cut surface into one mesh, closing each piece with a back and rims.

use alloc::{vec, vec::Vec};

use flinders_math::Vector;
use hashbrown::HashMap;

use super::geometry::Mass;
use super::paint::inside_colours;
use super::physical::Matter;
use super::surface::{CutSurface, CutTriangle};
use super::{Piece, RestShape};
use crate::mesh::{Face, MeshData, Shading};
use crate::{Material, Mesh};
use flinders_solid::{Buckets, NONE};

/// How many of the vertices at a point are searched for one that can be shared.
const MOST_SEARCHED: usize = 8;
/// The weights of all the pieces add up to less than 2 to this power.
const WEIGHT_BITS: u32 = 48;

#[derive(Debug)]
pub(super) struct Assembly {
    pub mesh: Mesh,
    pub pieces: Vec<Piece>,
}

pub(super) fn assemble(surface: &CutSurface<'_>, inside: Option<[u8; 3]>) -> Assembly {
    let source = surface.source.data();
    let mut assembler = Assembler {
        surface,
        inside,
        data: MeshData { exponent: source.exponent, materials: source.materials.clone(), ..MeshData::default() },
        newest: vec![[NONE; 2]; surface.positions.len()],
        earlier: Vec::new(),
        first_vertex: 0,
        bare_materials: vec![false; source.materials.len()],
        free_edges: HashMap::new(),
    };
    let walls = if surface.shell.cards.is_empty() { 1 } else { 3 };
    assembler.data.triangles.reserve(walls * surface.facets.len());
    assembler.data.faces.reserve(walls * surface.facets.len());
    let by_piece = Buckets::new(surface.piece_count as usize, surface.facets.iter().map(|facet| facet.piece));
    let facets = |indices: &[u32]| indices.iter().map(|&index| surface.facets[index as usize]).collect();
    let mut pieces: Vec<_> = by_piece.iter().map(|indices| assembler.add_piece(facets(indices))).collect();

    weigh_pieces(&mut pieces);
    let thick = pieces.iter().any(|piece| piece.first_inside < piece.triangles.end);
    Assembly { mesh: assembler.finish(thick), pieces }
}

/// Gives each piece its weight, from its area.
pub(super) fn weigh_pieces(pieces: &mut [Piece]) {
    let total: u128 = pieces.iter().map(|piece| piece.doubled_area).sum();
    let excess = (total >> WEIGHT_BITS).checked_ilog2().map_or(0, |log| log + 1);
    pieces.iter_mut().for_each(|piece| piece.weight = ((piece.doubled_area >> excess) as u64).max(1));
}

struct Assembler<'a> {
    surface: &'a CutSurface<'a>,
    inside: Option<[u8; 3]>,
    data: MeshData,
    /// The last vertex made at each point, on the surface and on the inner wall.
    newest: Vec<[u32; 2]>,
    /// For each vertex of this piece, the one made before it in the same place.
    earlier: Vec<u32>,
    first_vertex: u32,
    /// Which materials are on a facet that has no back.
    bare_materials: Vec<bool>,
    /// How many more times each edge runs from its lesser point than towards it, where not 0.
    free_edges: HashMap<[u32; 2], i32>,
}

/// A point on the surface, or the one behind it on the inner wall.
#[derive(Clone, Copy)]
enum Wall {
    Outer,
    Inner,
}

impl Assembler<'_> {
    fn add_piece(&mut self, mut facets: Vec<CutTriangle>) -> Piece {
        let (surface, start) = (self.surface, self.data.triangles.len() as u32);
        self.first_vertex = self.data.positions.len() as u32;
        self.earlier.clear();
        let face_of = |facet: &CutTriangle| surface.source.triangle_face(facet.triangle);
        let material_of = |facet: &CutTriangle| surface.source.face_material(face_of(facet));
        let mut faces: Vec<u32> = facets.iter().map(face_of).collect();
        faces.sort_unstable();
        faces.dedup();
        // One run for each material, so that a host needs few draw calls.
        facets.sort_by_key(material_of);

        for facet in &facets {
            let vertices = [0, 1, 2]
                .map(|i| self.vertex(facet.points[i], Wall::Outer, surface.shading[facet.shading[i] as usize]));
            self.add_triangle(vertices, material_of(facet));
            self.bare_materials[material_of(facet) as usize] |= !surface.shell.backs(facet);
        }
        let first_inside = self.data.triangles.len() as u32;
        let mut mass = self.weigh(Mass::default(), start);
        let doubled_area = mass.doubled_area;
        facets.retain(|facet| surface.shell.backs(facet));
        if !facets.is_empty() {
            self.close(&facets);
            mass = self.weigh(mass, first_inside);
        }
        let body = RestShape::new(&self.data.positions[self.first_vertex as usize..], mass.centre());
        let triangles = start..self.data.triangles.len() as u32;
        Piece {
            triangles,
            faces,
            weight: 0,
            body,
            first_inside,
            doubled_area,
            exponent: self.data.exponent,
            matter: Matter::default(),
        }
    }

    fn weigh(&self, mut mass: Mass, first_triangle: u32) -> Mass {
        let at = |vertex: u32| Vector::from(self.data.positions[vertex as usize]);
        self.data.triangles[first_triangle as usize..].iter().for_each(|&[a, b, c]| mass.add([at(a), at(b), at(c)]));
        mass
    }

    fn close(&mut self, facets: &[CutTriangle]) {
        let colours = if self.inside.is_some() { [[255; 4]; 2] } else { inside_colours(self.surface, facets) };
        let [back, rim] = colours.map(|colour| Shading { uv: [0; 2], normal: [0; 4], colour, second_uv: [0; 2] });
        let material = self.data.materials.len() as u32;
        for &CutTriangle { points: [a, b, c], .. } in facets {
            let vertices = [a, c, b].map(|point| self.vertex(point, Wall::Inner, back));
            self.add_triangle(vertices, material);
            for (from, to) in [(a, b), (b, c), (c, a)] {
                self.count_edge(from, to);
            }
        }
        let mut free: Vec<_> = self.free_edges.drain().collect();
        free.sort_unstable();
        for ([lesser, greater], excess) in free {
            let (from, to) = if excess > 0 { (lesser, greater) } else { (greater, lesser) };
            let [a, b, c, d] = [(to, Wall::Outer), (from, Wall::Outer), (from, Wall::Inner), (to, Wall::Inner)]
                .map(|(point, wall)| self.vertex(point, wall, rim));
            for _ in 0..excess.abs() {
                for (point, vertices) in [(from, [a, b, c]), (to, [a, c, d])] {
                    if self.surface.shell.offsets[point as usize] != [0; 3] {
                        self.add_triangle(vertices, material);
                    }
                }
            }
        }
    }

    fn count_edge(&mut self, from: u32, to: u32) {
        use hashbrown::hash_map::Entry;
        let step = if from < to { 1 } else { -1 };
        match self.free_edges.entry([from.min(to), from.max(to)]) {
            Entry::Occupied(entry) if *entry.get() == -step => _ = entry.remove(),
            entry => *entry.or_insert(0) += step,
        }
    }

    /// This piece's vertex with the place and the shading, made if there is none.
    fn vertex(&mut self, point: u32, wall: Wall, shading: Shading) -> u32 {
        let newest = &mut self.newest[point as usize][wall as usize];
        let mut vertex = *newest;
        for _ in 0..MOST_SEARCHED {
            if vertex == NONE || vertex < self.first_vertex {
                break;
            }
            if self.data.shading[vertex as usize] == shading {
                return vertex;
            }
            vertex = self.earlier[(vertex - self.first_vertex) as usize];
        }
        let offset = match wall {
            Wall::Outer => Vector::ZERO,
            Wall::Inner => self.surface.shell.offsets[point as usize].into(),
        };
        self.earlier.push(*newest);
        *newest = self.data.positions.len() as u32;
        self.data.positions.push((self.surface.position(point) + offset).narrow());
        self.data.shading.push(shading);
        *newest
    }

    fn add_triangle(&mut self, vertices: [u32; 3], material: u32) {
        self.data.faces.push(Face { first_corner: 3 * self.data.triangles.len() as u32, corner_count: 3, material });
        self.data.triangles.push(vertices);
    }

    fn finish(self, thick: bool) -> Mesh {
        let mut data = self.data;
        if thick {
            data.materials
                .iter_mut()
                .zip(self.bare_materials)
                .for_each(|(material, bare)| material.double_sided |= bare);
            let [red, green, blue] = self.inside.unwrap_or([255; 3]);
            // Where the wall is thicker than a bevel is wide, the back folds over and shows its other side.
            data.materials.push(Material::default().name("inside").colour([red, green, blue, 255]).double_sided(true));
        }
        data.finish_triangles()
    }
}
