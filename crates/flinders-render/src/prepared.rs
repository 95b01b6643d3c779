//! A run of a mesh's triangles, made ready for drawing.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use flinders::{Mesh, Vertex};
use glam::Vec3A;

/// So many that a meshlet's vertices can be numbered in a byte.
const MESHLET_VERTICES: usize = 256;
/// About as many as that many vertices make in a grid.
const MESHLET_TRIANGLES: usize = 384;
/// Twice a meshlet's, so that few of its vertices share a slot.
const CACHED_VERTICES: usize = 2 * MESHLET_VERTICES;
/// The cosine of the least bend between two faces that is drawn as a line.
const CREASE: f32 = 0.85;

/// A part is simplified on grids of up to 2 to the power of this many cells a side.
const GRIDS: usize = 10;
/// It is worth doing where there are this many triangles for each cell of a side of the grid.
const CROWDED: usize = 6;

/// Some triangles of a mesh in meshlets, with what is worked out from them when it is first needed.
pub(crate) struct PreparedMesh {
    pub meshlets: Vec<Meshlet>,
    pub centre: Vec3A,
    /// The longest side of its box.
    pub side: f32,
    simplified: Vec<OnceLock<Arc<PreparedMesh>>>,
    creases: OnceLock<Vec<[Vec3A; 2]>>,
}

/// A few triangles of one material, with their own vertices and a box to cull them by.
#[derive(Default)]
pub(crate) struct Meshlet {
    pub material: u32,
    pub positions: Vec<Vec3A>,
    pub corners: Vec<[u8; 3]>,
    /// For each of `corners`, the mesh's triangle.
    pub triangles: Vec<u32>,
    /// In a simplified part, those triangles' vertices, which are too scattered to fetch each frame.
    copied: Vec<[Vertex; 3]>,
    pub centre: Vec3A,
    pub extent: Vec3A,
    /// Whether any vertex's alpha is less than full.
    pub fades: bool,
}

impl PreparedMesh {
    pub(crate) fn new(mesh: &Mesh, triangles: Range<u32>) -> Self {
        let mut triangles: Vec<u32> = (triangles.start..triangles.end.min(mesh.triangles().len() as u32)).collect();
        let material = |triangle: &u32| mesh.face_material(mesh.triangle_face(*triangle));
        triangles.sort_by_key(material);
        let mut builder = Builder::default();
        for triangle in triangles {
            builder.add(material(&triangle), triangle, mesh.triangles()[triangle as usize], |index| {
                let vertex = mesh.vertex(index);
                (vertex.position.into(), vertex.colour[3] < 255)
            });
        }
        builder.finish()
    }

    /// A version to draw where it is only this many cells across, if that would save much.
    pub(crate) fn simplified(&self, mesh: &Mesh, cells: f32) -> Option<Arc<PreparedMesh>> {
        let grid = (0..self.simplified.len()).find(|grid| (1 << grid) as f32 >= cells)?;
        Some(self.simplified[grid].get_or_init(|| Arc::new(self.merge_vertices(mesh, 1 << grid))).clone())
    }

    /// Moves each vertex on to the first in its cell of a grid, and drops the triangles that collapse.
    fn merge_vertices(&self, mesh: &Mesh, cells: u32) -> Self {
        let (mut builder, mut numbers, mut merged) = (Builder::default(), HashMap::new(), Vec::new());
        for meshlet in &self.meshlets {
            let mut number = |&position: &Vec3A| {
                let cell = ((position - self.centre) / self.side + 0.5) * cells as f32;
                let key = (cell.x as u32) << (2 * GRIDS) | (cell.y as u32) << GRIDS | cell.z as u32;
                *numbers.entry(key).or_insert_with(|| {
                    merged.push(position);
                    merged.len() as u32 - 1
                })
            };
            let numbered: Vec<u32> = meshlet.positions.iter().map(&mut number).collect();
            for (corners, &triangle) in meshlet.corners.iter().zip(&meshlet.triangles) {
                let [a, b, c] = corners.map(|corner| numbered[usize::from(corner)]);
                if a != b && b != c && c != a {
                    builder.add(meshlet.material, triangle, [a, b, c], |index| (merged[index as usize], meshlet.fades));
                }
            }
        }
        for meshlet in &mut builder.meshlets {
            meshlet.copied = (0..meshlet.triangles.len()).map(|triangle| meshlet.vertices(mesh, triangle)).collect();
        }
        builder.finish()
    }

    /// The edges at which the surface ends or bends sharply.
    pub(crate) fn creases(&self) -> &[[Vec3A; 2]] {
        self.creases.get_or_init(|| {
            // For each edge: its ends, the normal of its first face, and whether it is a crease so far.
            let mut edges = BTreeMap::new();
            for meshlet in &self.meshlets {
                for corners in &meshlet.corners {
                    let [a, b, c] = corners.map(|corner| meshlet.positions[usize::from(corner)]);
                    let Some(normal) = (b - a).cross(c - a).try_normalize() else { continue };
                    for ends in [[a, b], [b, c], [c, a]] {
                        let [from, to] = ends.map(|end| end.to_array().map(f32::to_bits));
                        edges
                            .entry((from.min(to), from.max(to)))
                            .and_modify(|(_, other, sharp): &mut (_, Vec3A, _)| *sharp = other.dot(normal) < CREASE)
                            .or_insert((ends, normal, true));
                    }
                }
            }
            edges.into_values().filter_map(|(ends, _, sharp)| sharp.then_some(ends)).collect()
        })
    }
}

impl Meshlet {
    /// The mesh's vertices for one of its triangles, to shade it by.
    #[inline]
    pub(crate) fn vertices(&self, mesh: &Mesh, triangle: usize) -> [Vertex; 3] {
        if let Some(vertices) = self.copied.get(triangle) {
            return *vertices;
        }
        let [a, b, c] = mesh.triangles()[self.triangles[triangle] as usize];
        [mesh.vertex(a), mesh.vertex(b), mesh.vertex(c)]
    }
}

/// Deals triangles into meshlets.
struct Builder {
    meshlets: Vec<Meshlet>,
    /// A vertex cache, by the low bits of their indices. One that is pushed out is only stored twice.
    recent: [Option<Stored>; CACHED_VERTICES],
}

/// Where a vertex of the mesh was put.
#[derive(Clone, Copy)]
struct Stored {
    vertex: u32,
    meshlet: usize,
    place: u8,
}

impl Default for Builder {
    fn default() -> Self {
        Self { meshlets: Vec::new(), recent: [None; CACHED_VERTICES] }
    }
}

impl Builder {
    /// `vertex` gives a position, and whether the alpha there is less than full.
    fn add(&mut self, material: u32, triangle: u32, corners: [u32; 3], vertex: impl Fn(u32) -> (Vec3A, bool)) {
        let has_room = |meshlet: &Meshlet| {
            meshlet.positions.len() + 3 <= MESHLET_VERTICES && meshlet.corners.len() < MESHLET_TRIANGLES
        };
        if !self.meshlets.last().is_some_and(|meshlet| meshlet.material == material && has_room(meshlet)) {
            self.meshlets.push(Meshlet { material, ..Meshlet::default() });
        }
        let number = self.meshlets.len() - 1;
        let (meshlet, mut places) = (&mut self.meshlets[number], [0; 3]);
        for (place, index) in places.iter_mut().zip(corners) {
            let slot = &mut self.recent[index as usize % CACHED_VERTICES];
            *slot = slot.filter(|stored| (stored.vertex, stored.meshlet) == (index, number));
            let stored = slot.get_or_insert_with(|| {
                let (position, fades) = vertex(index);
                meshlet.positions.push(position);
                meshlet.fades |= fades;
                Stored { vertex: index, meshlet: number, place: (meshlet.positions.len() - 1) as u8 }
            });
            *place = stored.place;
        }
        meshlet.corners.push(places);
        meshlet.triangles.push(triangle);
    }

    fn finish(self) -> PreparedMesh {
        let (mut meshlets, mut least, mut greatest) = (self.meshlets, Vec3A::MAX, Vec3A::MIN);
        for meshlet in &mut meshlets {
            let min = meshlet.positions.iter().fold(Vec3A::MAX, |min, &position| min.min(position));
            let max = meshlet.positions.iter().fold(Vec3A::MIN, |max, &position| max.max(position));
            (meshlet.centre, meshlet.extent) = (min.midpoint(max), (max - min) / 2.0);
            (least, greatest) = (least.min(min), greatest.max(max));
        }
        let triangle_count: usize = meshlets.iter().map(|meshlet| meshlet.corners.len()).sum();
        let grids = (0..GRIDS).take_while(|grid| triangle_count > (CROWDED << (2 * grid)).max(MESHLET_TRIANGLES));
        let (centre, side) = (least.midpoint(greatest), (greatest - least).max_element());
        PreparedMesh {
            meshlets,
            centre,
            side,
            simplified: grids.map(|_| OnceLock::new()).collect(),
            creases: OnceLock::new(),
        }
    }
}
