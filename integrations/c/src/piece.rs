//! What a host's own physics needs of a piece.

use flinders::{Fracture, Piece};

use crate::boundary::Out;
use crate::handle::Handle;
use crate::shatter::FlnFracture;
use crate::status::{FLN_ERROR_INVALID, FlnStatus, Outcome, fail, guard};
use crate::vector::FlnVec3;

/// A piece of a fracture, in its mesh's units and axes.
#[repr(C)]
pub struct FlnPiece {
    volume: f64,
    /// In kilograms.
    mass: f64,
    /// The tensor about its centre, row after row.
    inertia: [f64; 9],
    /// Its centre of mass.
    centre: FlnVec3,
    /// Whether it is closed round part of the model's volume, and not part of its surface.
    is_solid: bool,
    /// Its own, among those of `fln_mesh_create_pieces`.
    first_triangle: u32,
    triangle_count: u32,
}

/// A piece that another touches.
#[repr(C)]
pub struct FlnNeighbour {
    /// The area that they share.
    area: f64,
    piece: u32,
}

fn piece_of(fracture: &Fracture, index: u32) -> Outcome<&Piece> {
    let missing =
        || fail(FLN_ERROR_INVALID, format_args!("`index` is {index}, but must be below {}", fracture.pieces().len()));
    fracture.pieces().get(index as usize).ok_or_else(missing)
}

/// One of the pieces. `size` is `sizeof(FlnPiece)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_fracture_piece(
    fracture: FlnFracture,
    index: u32,
    piece: *mut FlnPiece,
    size: usize,
) -> FlnStatus {
    guard(|| {
        let (out, fracture) = (unsafe { Out::sized(piece, size, "piece") }?, fracture.get()?);
        let piece = piece_of(&fracture, index)?;
        let (tensor, centre, is_solid) = (fracture.inertia(piece), piece.centre().into(), piece.is_solid());
        let inertia = std::array::from_fn(|entry| tensor[entry / 3][entry % 3]);
        let (first_triangle, triangle_count) = (piece.triangles().start, piece.triangles().len() as u32);
        out.put(FlnPiece {
            volume: piece.volume(),
            mass: piece.mass(),
            inertia,
            centre,
            is_solid,
            first_triangle,
            triangle_count,
        })
    })
}

/// The points of a piece's convex hull about its centre, or of the nearest hull to it that fits. `capacity` is at least 4.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_fracture_hull(
    fracture: FlnFracture,
    index: u32,
    points: *mut FlnVec3,
    capacity: usize,
    count: *mut usize,
) -> FlnStatus {
    guard(|| unsafe {
        let (points, count) =
            (Out::array(points, size_of::<FlnVec3>(), capacity, "points")?, Out::new(count, "count")?);
        if capacity < 4 {
            return Err(fail(FLN_ERROR_INVALID, format_args!("`capacity` is {capacity}, but a hull needs 4")));
        }
        let fracture = fracture.get()?;
        count.put(points.fill(fracture.hull(piece_of(&fracture, index)?, capacity).points.into_iter().map(Into::into)))
    })
}

/// Writes up to `capacity` of the pieces that one touches, and gives how many there are. `size` is `sizeof(FlnNeighbour)`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_fracture_neighbours(
    fracture: FlnFracture,
    index: u32,
    neighbours: *mut FlnNeighbour,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> FlnStatus {
    guard(|| unsafe {
        let (out, count) = (Out::array(neighbours, size, capacity, "neighbours")?, Out::new(count, "count")?);
        let fracture = fracture.get()?;
        let all = piece_of(&fracture, index)?.neighbours().iter();
        count.put(out.fill(all.map(|it| FlnNeighbour { area: it.area, piece: it.piece })))
    })
}
