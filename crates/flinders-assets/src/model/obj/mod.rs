//! Wavefront OBJ, with its MTL materials. Faces stay polygons.

mod definition;
mod mtl;
mod parse;
mod statement;

use flinders::Vertex;
use hashbrown::HashMap;

use mtl::{Binding, Library};
use parse::{Corner, Face, NONE, Obj};

use super::vector::{Vector, cross, narrow, scaled, sum, to_unit};
use super::{Draft, Segments, colour};
use crate::error::Parsed;
use crate::files::Files;

/// A corner, its smoothing group if it needs a normal, and its material. Equal keys share a vertex.
type Key = (Corner, u32, u32);

pub(super) fn lines(bytes: &[u8], files: &Files) -> Parsed<Segments> {
    let obj = Obj::parse(bytes, files)?;
    let pairs = obj.polylines.iter().flat_map(|polyline| obj.corners(polyline).windows(2));
    Ok(pairs.map(|pair| [0, 1].map(|end| obj.positions[pair[end][0] as usize])).collect())
}

pub(super) fn model(bytes: &[u8], files: &Files) -> Parsed<Draft> {
    let obj = Obj::parse(bytes, files)?;
    let library = Library::read(&obj.libraries, files)?;
    let mut draft = Draft::default();
    let mut vertices = Vertices::new(&obj);
    let (mut bindings, mut corners) = (vec![None; obj.materials.len() + 1], Vec::new());
    for face in &obj.faces {
        let slot = obj.materials.len().min(face.material as usize);
        let binding = match bindings[slot] {
            Some(binding) => binding,
            None => *bindings[slot].insert(library.bind(obj.materials.get(slot).map(String::as_str), &mut draft)?),
        };
        let before = draft.vertex_count();
        corners.clear();
        corners.extend(obj.corners(face).iter().map(|&corner| vertices.index(corner, face, &binding, &mut draft)));
        draft.count_vertices_since(before)?;
        draft.add_face(&corners, binding.material)?;
    }
    Ok(draft)
}

/// Gives each different corner one vertex. The maps are only looked in, so their order cannot matter.
struct Vertices<'a> {
    obj: &'a Obj,
    /// Each position's first vertex, which is all that most of them have.
    first: Vec<Option<(Key, u32)>>,
    others: HashMap<Key, u32>,
    smooth_normals: HashMap<(u32, u32), Vector>,
    /// Colours run to 1 or to 255.
    white: f32,
}

impl<'a> Vertices<'a> {
    fn new(obj: &'a Obj) -> Self {
        let in_bytes = obj.colours.iter().any(|colour| colour::brightest(colour) >= 2.0);
        let (first, white) = (vec![None; obj.positions.len()], if in_bytes { 255.0 } else { 1.0 });
        Self { obj, first, others: HashMap::new(), smooth_normals: smooth_normals(obj), white }
    }

    fn index(&mut self, corner: Corner, face: &Face, binding: &Binding, draft: &mut Draft) -> u32 {
        let key = (corner, if corner[2] == NONE { face.smoothing } else { 0 }, binding.material);
        let next = draft.vertex_count();
        let index = match *self.first[corner[0] as usize].get_or_insert((key, next)) {
            (first, index) if first == key => index,
            _ => *self.others.entry(key).or_insert(next),
        };
        if index == next {
            draft.add_vertex(self.obj.positions[corner[0] as usize], self.vertex(key, binding));
        }
        index
    }

    fn vertex(&self, ([position, uv, normal], smoothing, _): Key, binding: &Binding) -> Vertex {
        let mut vertex = Vertex::at([0.0; 3]);
        if let Some(&uv) = self.obj.uvs.get(uv as usize) {
            // OBJ measures v from the bottom.
            vertex.uv = binding.mapping.apply([uv[0], 1.0 - uv[1]]);
        }
        if let Some(&normal) = self.obj.normals.get(normal as usize) {
            vertex.normal = normal;
        } else if let Some(&normal) = self.smooth_normals.get(&(position, smoothing)) {
            vertex.normal = narrow(scaled(normal, to_unit(normal)));
        }
        if let Some(colour) = self.obj.colours.get(position as usize).filter(|colour| !colour[0].is_nan()) {
            vertex.colour = colour.map(|level| colour::byte(level / self.white));
        }
        vertex
    }
}

/// For each position and smoothing group that lacks normals, the sum of its faces' normals by area.
fn smooth_normals(obj: &Obj) -> HashMap<(u32, u32), Vector> {
    let mut normals = HashMap::new();
    for face in obj.faces.iter().filter(|face| face.smoothing != 0) {
        let corners = obj.corners(face);
        if corners.iter().all(|corner| corner[2] != NONE) {
            continue;
        }
        let back = scaled(obj.positions[corners[0][0] as usize], -1.0);
        let spoke = |corner: Corner| sum(obj.positions[corner[0] as usize], back);
        let normal = corners.windows(2).map(|pair| cross(spoke(pair[0]), spoke(pair[1]))).fold([0.0; 3], sum);
        for corner in corners {
            let total = normals.entry((corner[0], face.smoothing)).or_insert([0.0; 3]);
            *total = sum(*total, normal);
        }
    }
    normals
}
