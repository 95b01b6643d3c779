//! Which way a pane, a wall or a plank faces.

use flinders_math::Vector;

use super::geometry::{normal, triangle_at};
use crate::Mesh;

/// A model is flat if the root of the area that it shows is this many times its depth.
const BREADTH: i128 = 4;

/// The plane through the middle of a flat model, in its stored units.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Facing {
    /// A unit vector.
    pub normal: Vector,
    /// Any point of the plane.
    pub through: Vector,
    pub depth: i64,
}

impl Facing {
    pub(super) fn of(mesh: &Mesh) -> Option<Self> {
        let normals = || mesh.triangles().iter().map(|&corners| normal(triangle_at(mesh, corners)));
        let normal = normals().max_by_key(|normal| normal.max_abs())?.try_normalize()?;
        let heights =
            mesh.data().corners.iter().map(|&it| Vector::from(mesh.data().positions[it as usize]).along(normal));
        let (least, greatest) = heights.fold((i64::MAX, i64::MIN), |(least, most), at| (least.min(at), most.max(at)));
        let shown = normals().map(|out| i128::from(out.shift_round(30).dot(normal).max(0))).sum::<i128>() / 2;
        let (through, depth) = (normal.scale((least + greatest) / 2), greatest - least);
        ((BREADTH * i128::from(depth)).pow(2) < shown).then_some(Self { normal, through, depth })
    }
}
