//! The parts of a model that enclose nothing, such as leaves. They get a surface cut.

use alloc::vec::Vec;

use crate::fracture::assemble::Assembly;
use crate::fracture::geometry::{Bounds, doubled_area, triangle_at};
use crate::fracture::recipe::{ModernCut, SolidCut};
use crate::fracture::{Cut, Effort, Makeup, Neighbour, Piece, cut_modern};
use crate::mesh::{Face, MeshData};
use crate::{Error, Mesh};

/// A piece of a sheet is bonded to no more than this many of the pieces that it lies among.
const MOST_BONDS: usize = 4;
/// And is compared with about this many to find them.
const MOST_COMPARED: usize = 2048;

pub(super) struct Sheets {
    assembly: Assembly,
    /// The model's face of each of the faces that were cut.
    faces: Vec<u32>,
    thickness: u32,
}

/// Sheets have their share of the pieces by area, and leave at least one of a budget to the solids.
pub(super) fn cut(
    mesh: &Mesh,
    triangles: &[u32],
    solid_area: f64,
    cut: &SolidCut,
    usual: u32,
) -> Result<Option<Sheets>, Error> {
    let at = |&triangle: &u32| triangle_at(mesh, mesh.triangles()[triangle as usize]);
    let area = triangles.iter().map(at).map(doubled_area).sum::<u128>() as f64 / 2.0;
    // Less is a sliver of a line, which shows nothing.
    if area <= solid_area * 1e-6 {
        return Ok(None);
    }
    let all = cut.pieces.unwrap_or(usual).max(2);
    let pieces = ((f64::from(all) * area / (area + solid_area) + 0.5) as u32).clamp(1, all - 1);
    let spare = if cut.pieces.is_none() { cut.surface.spare.min(crate::Fracture::MAX_PIECES - pieces) } else { 0 };
    let chunks = ModernCut { cut: Cut::Chunks, pieces, spare, ..cut.surface };
    let assembly =
        cut_modern(&mesh.part(triangles.iter().copied()), &chunks, cut.slice, &Makeup::default(), Effort::SHEETS)?;
    let faces = triangles.iter().map(|&triangle| mesh.triangle_face(triangle)).collect();
    Ok(Some(Sheets { assembly, faces, thickness: chunks.thickness }))
}

impl Sheets {
    pub(super) fn count(&self) -> u32 {
        self.assembly.pieces.len() as u32
    }

    pub(super) fn append_to(self, data: &mut MeshData, pieces: &mut Vec<Piece>, source: &Mesh, makeup: &Makeup) {
        let (own, shared) = (self.assembly.mesh.data(), source.materials().len());
        let [vertices, triangles, backs] =
            [data.positions.len(), data.triangles.len(), data.materials.len()].map(|count| count as u32);
        let first_sheet = pieces.len();
        data.positions.extend(&own.positions);
        data.shading.extend(&own.shading);
        data.triangles.extend(own.triangles.iter().map(|corners| corners.map(|vertex| vertex + vertices)));
        data.faces.extend(own.faces.iter().map(|face| Face {
            first_corner: face.first_corner + 3 * triangles,
            material: if face.material as usize == shared { backs } else { face.material },
            ..*face
        }));
        data.materials.extend(own.materials.get(shared).cloned());
        for face in own.faces.iter().filter(|face| (face.material as usize) < shared) {
            let is_bare = own.materials.len() == shared || own.materials[face.material as usize].double_sided;
            data.materials[face.material as usize].double_sided |= is_bare;
        }
        for mut piece in self.assembly.pieces {
            piece.triangles = piece.triangles.start + triangles..piece.triangles.end + triangles;
            piece.first_inside += triangles;
            piece.faces.iter_mut().for_each(|face| *face = self.faces[*face as usize]);
            piece.faces.dedup();
            piece.matter.substance =
                piece.faces.first().map_or(0, |&face| makeup.of_material(source.face_material(face)));
            pieces.push(piece);
        }
        bond(data, pieces, first_sheet, self.thickness.into());
    }
}

/// Sheets share no faces, so each piece of one holds on to the nearest of those whose boxes meet its own, by an area
/// of its thickness times its radius.
fn bond(data: &MeshData, pieces: &mut [Piece], first_sheet: usize, thickness: i64) {
    let around = |piece: &Piece| {
        let corners = data.triangles[piece.triangles.start as usize..piece.triangles.end as usize].as_flattened();
        Bounds::around(corners.iter().map(|&vertex| data.positions[vertex as usize].into()))
    };
    let boxes: Vec<_> = pieces.iter().map(around).collect();
    let compared = (0..pieces.len()).step_by(pieces.len().div_ceil(MOST_COMPARED));
    for sheet in first_sheet..pieces.len() {
        let (own, radius) = (boxes[sheet], i64::from(pieces[sheet].body.radius));
        let meets = |&other: &usize| other != sheet && own.gaps(boxes[other]).max_abs() <= radius / 32;
        let mut near: Vec<_> = compared.clone().filter(meets).collect();
        // Solids come first, so that leaves hang from a branch and not only from each other.
        near.sort_by_key(|&other| (other >= first_sheet, (boxes[other].centre() - own.centre()).length()));
        let area = libm::ldexp(radius as f64 * thickness.max(radius / 32) as f64, 2 * data.exponent);
        let (solids, sheets) = near.split_at(near.partition_point(|&other| other < first_sheet));
        for &other in solids.iter().take(MOST_BONDS / 2).chain(sheets).take(MOST_BONDS) {
            for (one, other) in [(sheet, other as u32), (other, sheet as u32)] {
                let neighbours = &mut pieces[one].matter.neighbours;
                if let Err(place) = neighbours.binary_search_by_key(&other, |neighbour| neighbour.piece) {
                    neighbours.insert(place, Neighbour { piece: other, area });
                }
            }
        }
    }
}
