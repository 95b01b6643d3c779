//! Reading triangles back: those of one piece, or of what stands.

use flinders::Mesh;

use crate::boundary::Out;
use crate::handle::Handle;
use crate::mesh::FlnMesh;
use crate::shatter::FlnFracture;
use crate::status::{FlnStatus, guard};
use crate::vector::FlnVec3;

/// A triangle of a mesh, anticlockwise from its front.
#[repr(C)]
pub struct FlnTriangle {
    positions: [FlnVec3; 3],
    /// Zero where it is shaded flat.
    normals: [FlnVec3; 3],
    uvs: [[f32; 2]; 3],
    /// sRGB and alpha.
    colours: [[u8; 4]; 3],
    /// An index among the mesh's materials. A fracture has its source's, and then those of the inside.
    material: u32,
    /// That material's tag.
    tag: u64,
}

fn describe(mesh: &Mesh, triangle: u32) -> FlnTriangle {
    let corners = mesh.triangles()[triangle as usize].map(|vertex| mesh.vertex(vertex));
    let material = mesh.face_material(mesh.triangle_face(triangle));
    FlnTriangle {
        positions: corners.map(|corner| corner.position.into()),
        normals: corners.map(|corner| corner.normal.into()),
        uvs: corners.map(|corner| corner.uv),
        colours: corners.map(|corner| corner.colour),
        material,
        tag: mesh.materials()[material as usize].tag,
    }
}

/// Makes a mesh of all a fracture's pieces in their places. `FlnPiece` says which triangles are whose.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_mesh_create_pieces(fracture: FlnFracture, mesh: *mut FlnMesh) -> FlnStatus {
    unsafe { FlnMesh::create(mesh, || Ok(fracture.get()?.mesh().clone())) }
}

/// Writes up to `capacity` triangles of `size` bytes each, from number `first`. `count` gets how many there are from there on.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_mesh_triangles(
    mesh: FlnMesh,
    first: u32,
    triangles: *mut FlnTriangle,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> FlnStatus {
    guard(|| {
        let (out, count) = unsafe { (Out::array(triangles, size, capacity, "triangles")?, Out::new(count, "count")?) };
        let mesh = mesh.get()?;
        let rest = first..mesh.triangles().len() as u32;
        out.fill(rest.clone().take(capacity).map(|triangle| describe(&mesh, triangle)));
        count.put(rest.len())
    })
}
