//! From the cutter's pieces to one mesh.

use alloc::{vec, vec::Vec};

use flinders_math::Vector;
use flinders_solid::{NONE, Patch, Pieces};

use super::inside::Insides;
use super::rests;
use super::shade::{Shader, nearest};
use super::sheets::Sheets;
use crate::Mesh;
use crate::fracture::assemble::Assembly;
use crate::fracture::geometry::doubled_area;
use crate::fracture::mass::Moments;
use crate::fracture::physical::Matter;
use crate::fracture::{Crack, Makeup, Neighbour, Piece, RestShape};
use crate::geometry::Vec3;
use crate::mesh::{Face, MeshData, NORMAL_ONE, Shading};

pub(super) fn build(source: &Mesh, makeup: &Makeup, made: &Pieces, sheets: Option<Sheets>) -> Assembly {
    let (exponent, materials) = (source.data().exponent, source.materials().to_vec());
    let mut builder = Builder {
        source,
        made,
        insides: Insides::new(source, makeup, made),
        data: MeshData { exponent, materials, ..MeshData::default() },
        newest: vec![NONE; made.points.len()],
        earlier: Vec::with_capacity(2 * made.triangles.len()),
        points: Vec::new(),
    };
    builder.data.reserve(2 * made.triangles.len(), made.triangles.len());
    let mut pieces: Vec<_> = (0..made.pieces.len()).map(|index| builder.add_piece(index)).collect();
    let Builder { mut data, insides, .. } = builder;
    data.materials.extend(insides.materials);
    if let Some(sheets) = sheets {
        sheets.append_to(&mut data, &mut pieces, source, makeup);
    }
    Assembly { mesh: data.finish_triangles(), pieces }
}

struct Builder<'a> {
    source: &'a Mesh,
    made: &'a Pieces,
    insides: Insides,
    data: MeshData,
    /// The last vertex made at each point, and for each vertex the one before it there.
    newest: Vec<u32>,
    earlier: Vec<u32>,
    /// Those of the piece in hand, each once.
    points: Vec<[i32; 3]>,
}

impl Builder<'_> {
    fn add_piece(&mut self, index: usize) -> Piece {
        let (source, made) = (self.source, &self.made.pieces[index]);
        let (start, first_vertex) = (self.data.triangles.len() as u32, self.data.positions.len() as u32);
        let inside = source.materials().len() as u32 + made.stuff;
        let material = |patch: &Patch| patch.source.map_or(inside, |it| source.face_material(source.triangle_face(it)));
        // One run for each material, so that a host needs few draw calls.
        let mut patches: Vec<_> = made.patches.iter().collect();
        patches.sort_by_key(|patch| (!patch.is_exposed, material(patch)));
        let (mut first_inside, mut cracks) = (start, Vec::with_capacity(made.neighbours.len()));
        self.points.clear();
        for patch in patches {
            let from = self.data.triangles.len() as u32;
            if let Some(triangle) = patch.source {
                let (shader, other_half) =
                    (Shader::of(source, triangle), patch.other_half.map(|it| Shader::of(source, it)));
                // A part that was inside out has been turned, and so must its normals be.
                let is_turned = shader.out.dot(patch.normal.into()) < 0.0;
                self.add_patch(patch, shader.material, first_vertex, |point| {
                    let shading = other_half
                        .as_ref()
                        .filter(|it| it.inset(point) > shader.inset(point))
                        .unwrap_or(&shader)
                        .at(point);
                    let [x, y, z, _] = shading.normal;
                    let faces_in = is_turned && Vec3::from([x, y, z]).dot(patch.normal.into()) < 0.0;
                    Shading {
                        normal: if faces_in { shading.normal.map(i16::saturating_neg) } else { shading.normal },
                        ..shading
                    }
                });
            } else {
                let (uv, colour) = (self.insides.mapping(made.axes, patch.normal), self.insides.colours[index]);
                let [x, y, z] = patch.normal.map(|value| nearest(value * f64::from(NORMAL_ONE)) as i16);
                let shading = |point| Shading { uv: uv(point), normal: [x, y, z, 0], colour, second_uv: [0; 2] };
                self.add_patch(patch, inside, first_vertex, shading);
            }
            let triangles = from..self.data.triangles.len() as u32;
            first_inside = if patch.is_exposed { triangles.end } else { first_inside };
            cracks.extend(patch.neighbours.iter().map(|&neighbour| Crack { triangles: triangles.clone(), neighbour }));
        }

        let MeshData { positions, triangles, exponent, .. } = &self.data;
        let moments = Moments::of::<false>(positions, &triangles[start as usize..], true);
        let at = |corners: &[u32; 3]| corners.map(|vertex| Vector::from(positions[vertex as usize]));
        let doubled_area = triangles[start as usize..first_inside as usize].iter().map(at).map(doubled_area).sum();
        let mut faces: Vec<_> = made.sources.iter().map(|&triangle| source.triangle_face(triangle)).collect();
        faces.dedup();
        let neighbour = |&(piece, area): &(u32, f64)| Neighbour { piece, area: libm::ldexp(area, 2 * exponent) };
        let neighbours = made.neighbours.iter().map(neighbour).collect();
        let bounds = crate::geometry::Bounds::around(self.points.iter().map(|&point| point.into()));
        let centre = moments.centre().map(|at| bounds.nearest_to(at.map(nearest).into()));
        let body = centre.and_then(|centre| rests::of_faces(self.made, &made.patches, &self.points, centre));
        Piece {
            triangles: start..triangles.len() as u32,
            faces,
            weight: 0,
            body: body.unwrap_or_else(|| RestShape::new(&self.points, centre)),
            first_inside,
            doubled_area,
            exponent: *exponent,
            matter: Matter {
                substance: made.stuff,
                is_solid: true,
                volume: moments.amount,
                mass: 0.0,
                neighbours,
                cracks,
            },
        }
    }

    fn add_patch(&mut self, patch: &Patch, material: u32, first_vertex: u32, shade: impl Fn([i32; 3]) -> Shading) {
        let first_of_patch = self.data.positions.len() as u32;
        for corners in &self.made.triangles[patch.triangles.start as usize..patch.triangles.end as usize] {
            let vertices = corners.map(|point| {
                let (newest, position) = (self.newest[point as usize], self.made.points[point as usize]);
                if newest != NONE && newest >= first_of_patch {
                    return newest;
                }
                let shading = shade(position);
                let before = |&vertex: &u32| Some(self.earlier[vertex as usize]).filter(|&it| it != NONE);
                let first = Some(newest).filter(|&vertex| vertex != NONE && vertex >= first_vertex);
                let is_same = |&vertex: &u32| is_nearly(&self.data.shading[vertex as usize], &shading);
                core::iter::successors(first, before).find(is_same).unwrap_or_else(|| {
                    self.points.extend(first.is_none().then_some(position));
                    self.earlier.push(first.unwrap_or(NONE));
                    self.newest[point as usize] = self.data.positions.len() as u32;
                    self.data.positions.push(position);
                    self.data.shading.push(shading);
                    self.newest[point as usize]
                })
            });
            self.data.faces.push(Face {
                first_corner: 3 * self.data.triangles.len() as u32,
                corner_count: 3,
                material,
            });
            self.data.triangles.push(vertices);
        }
    }
}

/// Two triangles shade a point of the edge between them alike, but for rounding.
fn is_nearly(one: &Shading, other: &Shading) -> bool {
    let is_near = |a: [i32; 2], b: [i32; 2]| a[0].abs_diff(b[0]) <= 1 && a[1].abs_diff(b[1]) <= 1;
    (0..3).all(|axis| one.normal[axis].abs_diff(other.normal[axis]) <= 2)
        && one.colour == other.colour
        && is_near(one.uv, other.uv)
        && is_near(one.second_uv, other.second_uv)
}
