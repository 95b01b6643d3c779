//! A collider as a surface for pictures to lie on.

use alloc::vec::Vec;
use core::f64::consts::PI;

use flinders_math::{ONE, Vector};

use super::{Collider, Solid};
use crate::collide::round::Round;
use crate::geometry::{Affine, Bounds, Vec3};

/// Quads across the part of a ball that a picture covers.
const BALL_QUADS: i32 = 10;

impl Collider {
    /// From its own frame to the world's, at the start of its sweep and at the end.
    pub(crate) fn frames(&self) -> [Affine; 2] {
        [self.derived.last_frame, self.derived.frame].map(|frame| Affine {
            axes: [[ONE, 0, 0], [0, ONE, 0], [0, 0, ONE]].map(|axis| Vec3::of_unit(frame.turn(axis.into()))),
            origin: Vec3::of(frame.origin),
        })
    }

    /// The share of the way at which a segment first meets it, the normal on that side, and whether that is the
    /// back of a triangle.
    pub(crate) fn first_surface(&self, from: Vector, to: Vector) -> Option<(f64, Vec3, bool)> {
        let is_near = self.bounds().gap(&Bounds::between(from, to)) <= 0;
        let (time, part, normal) = is_near.then(|| self.cast(from, to))??;
        let is_back = matches!(&self.derived.solid, Solid::Triangles(surface)
            if self.derived.frame.turn(surface.facets[part as usize].normal.into()).dot(normal) < 0);
        Some((time as f64 / ONE as f64, Vec3::of_unit(normal), is_back))
    }

    /// Visits each of its triangles within `radius` of a point once, and perhaps others. All is in its own frame.
    pub(crate) fn triangles_near(&self, point: Vec3, radius: f64, visit: &mut dyn FnMut([Vec3; 3])) {
        let mut quad = |[a, b, c, d]: [Vec3; 4]| [[a, b, c], [a, c, d]].into_iter().for_each(&mut *visit);
        match &self.derived.solid {
            Solid::Triangles(surface) => {
                let mut near = Vec::new();
                surface.around(point.round(), radius as i64 + 1, |index| near.push(index));
                near.sort_unstable();
                near.retain(|&index| surface.has(index));
                near.into_iter().for_each(|index| visit(surface.triangles[index as usize].map(Vec3::of)));
            }
            // One triangle round all of it leaves a picture with no seam.
            &Solid::Floor { up } => visit(
                [(-4.0, -2.0), (0.0, 4.0), (4.0, -2.0)]
                    .map(|(x, z)| Vec3::new(point.x + x * radius * up.signum() as f64, 0.0, point.z + z * radius)),
            ),
            &Solid::Round(Round { radius: own, half_length }) => {
                let (own, half_length) = (own as f64, half_length as f64);
                let (foot, reach) = (Vec3::Y * point.y.clamp(-half_length, half_length), radius / own.max(1.0));
                if half_length == 0.0 {
                    ball_quads(point, reach, &mut |corners| quad(corners.map(|normal| normal * own)));
                } else {
                    capsule_quads(point - foot, reach, &mut |corners| {
                        quad(corners.map(|(normal, end)| normal * own + Vec3::Y * (end * half_length)));
                    });
                }
            }
        }
    }
}

/// Quads of the unit sphere within `reach` of a direction. The grid is stereographic, and goes past the equator if
/// the picture does.
fn ball_quads(toward: Vec3, reach: f64, visit: &mut dyn FnMut([Vec3; 4])) {
    let cap = Affine::standing_on(toward.try_normalize().unwrap_or(Vec3::Y));
    let step = (reach / 2.0).min(1.2) / f64::from(BALL_QUADS / 2);
    let corner = |(row, column): (i32, i32)| {
        let [x, z] = [row, column].map(|index| f64::from(index - BALL_QUADS / 2) * step);
        let square = x * x + z * z;
        cap.turn(Vec3::new(2.0 * x, 1.0 - square, 2.0 * z)) / (1.0 + square)
    };
    for (row, column) in (0..BALL_QUADS * BALL_QUADS).map(|cell| (cell / BALL_QUADS, cell % BALL_QUADS)) {
        visit([(row, column), (row, column + 1), (row + 1, column + 1), (row + 1, column)].map(corner));
    }
}

/// Quads from pole to pole on the side of a direction. A corner is a normal, and -1 or 1 for its end of the axis.
fn capsule_quads(toward: Vec3, reach: f64, visit: &mut dyn FnMut([(Vec3, f64); 4])) {
    let (across, heading) =
        (libm::hypot(toward.x, toward.z) / toward.length().max(1.0), libm::atan2(toward.x, toward.z));
    let step = (1.6 * reach / across.max(1e-9)).min(PI) / f64::from(BALL_QUADS / 2);
    let corner = |(side, ring): (i32, i32)| {
        // The equator comes twice.
        let (end, ring) = if ring > BALL_QUADS { (1.0, ring - 1) } else { (-1.0, ring) };
        let (y, level) = libm::sincos(f64::from(ring - BALL_QUADS) * PI / f64::from(2 * BALL_QUADS));
        let (x, z) = libm::sincos(heading + f64::from(side - BALL_QUADS / 2) * step);
        (Vec3::new(x * level, y, z * level), end)
    };
    for (side, ring) in (0..BALL_QUADS).flat_map(|side| (0..=2 * BALL_QUADS).map(move |ring| (side, ring))) {
        visit([(side, ring), (side + 1, ring), (side + 1, ring + 1), (side, ring + 1)].map(corner));
    }
}
