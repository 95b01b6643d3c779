//! The two ways for a solid piece to lie, from its own flat faces. That is far quicker than rolling its hull.

use alloc::vec::Vec;

use flinders_math::{ONE, Vector};
use flinders_solid::{Patch, Pieces};

use super::shade::nearest;
use crate::fracture::{Rest, RestShape};
use crate::geometry::Vec3;

/// A piece with more faces is round, and only its cracks are tried.
const FEW_FACES: usize = 24;
/// A face is broad if its area is this share of the square of its distance from the centre.
const BROAD: f64 = 0.5;
/// A sherd that stood on its rim would have its centre higher than this share of its radius.
const LOW: f64 = 0.75;

/// `None` unless there are two broad faces, on opposite sides. `points` are all of the piece's.
pub(super) fn of_faces(made: &Pieces, patches: &[Patch], points: &[[i32; 3]], centre: Vector) -> Option<RestShape> {
    let offset = |point: [i32; 3]| Vec3::of(Vector::from(point) - centre);
    let radius = libm::sqrt(points.iter().map(|&point| offset(point).dot(offset(point))).fold(0.0, f64::max));
    let at = |point: u32| offset(made.points[point as usize]);
    let mut faces = Vec::with_capacity(FEW_FACES);
    for patch in patches.iter().filter(|patch| patches.len() <= FEW_FACES || !patch.is_exposed) {
        let (down, mut area, mut depth, mut is_under) = (Vec3::from(patch.normal), 0.0, 0.0, false);
        for &[a, b, c] in &made.triangles[patch.triangles.start as usize..patch.triangles.end as usize] {
            let [a, b, c] = [at(a), at(b), at(c)];
            let [u, v, w] = [b.cross(c).dot(down), c.cross(a).dot(down), a.cross(b).dot(down)];
            (area, depth) = (area + (u + v + w) / 2.0, a.dot(down));
            is_under |= (u > 0.0) & (v > 0.0) & (w > 0.0);
        }
        faces.extend((is_under && area > BROAD * depth * depth && depth < LOW * radius).then_some((area, down, depth)));
    }
    faces.sort_by(|a, b| b.0.total_cmp(&a.0));
    let bears = |&&(_, down, depth): &&(f64, Vec3, f64)| {
        points.iter().all(|&point| offset(point).dot(down) < depth + radius / 1024.0)
    };
    let best = faces.iter().find(bears)?.1;
    let opposite = faces.iter().filter(|face| face.1.dot(best) < -1.0 / 8.0).find(bears)?.1;
    let rest = |down: Vec3| Rest { down: (down * ONE as f64).to_array().map(nearest), depth: 0 };
    Some(RestShape { rests: [rest(best), rest(opposite)], ..RestShape::default() }.about(centre, points))
}
