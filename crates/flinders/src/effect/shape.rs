//! Where on an emitter a flight starts.

use alloc::vec::Vec;

use flinders_math::{Quaternion, Stream, Vector, sin_cos};

use super::{Layer, Nozzle};
use crate::Mesh;
use crate::geometry::Vec3;
use crate::span::from_fixed;

choice! {
    /// What a layer's flights start on, evenly.
    pub enum EmitShape {
        /// One point.
        #[default]
        Point,
        /// A sphere's surface, or with a range of sizes all that is between them.
        Sphere,
        /// A filled circle across the aim.
        Disc,
        /// A circle across the aim, or with a range of sizes the band between them.
        Ring,
        /// A line along the emitter's x.
        Line,
        /// The triangles of a model, in the emitter's frame.
        Model,
    }
}

/// The area of a mesh up to and with each triangle, in any unit.
pub(super) fn running_areas(mesh: &Mesh) -> Vec<f64> {
    let add = |sum: &mut f64, index| {
        let [a, b, c] = corners(mesh, index);
        *sum += (b - a).cross(c - a).length();
        Some(*sum)
    };
    (0..mesh.triangles().len()).scan(0.0, add).collect()
}

fn corners(mesh: &Mesh, triangle: usize) -> [Vec3; 3] {
    mesh.triangles()[triangle].map(|corner| Vec3::of(mesh.data().positions[corner as usize]) * mesh.step())
}

impl Nozzle {
    /// A point of a layer's shape, in metres from the mouth, and the unit vector out of the shape there.
    pub(super) fn on_shape(&self, layer: &Layer, aim: Quaternion, areas: &[f64], mut draws: Stream) -> (Vec3, Vec3) {
        let [least, greatest] = [layer.emit_size.least, layer.emit_size.greatest].map(from_fixed);
        let [first, second, third] = [(); 3].map(|()| f64::from(draws.next_u32()) / f64::from(u32::MAX));
        let (sin, cos) = sin_cos(draws.next_u32());
        let (frame, round) = (self.frame().affine(), Vec3::of_unit(aim.rotate(Vector::new(cos, sin, 0))));
        let between = |least: f64, greatest: f64| least + (greatest - least) * first;
        match (layer.emit_from, &layer.emit_model) {
            (EmitShape::Sphere, _) => {
                let out = Vec3::of_unit(draws.direction());
                (out * libm::cbrt(between(least * least * least, greatest * greatest * greatest)), out)
            }
            (EmitShape::Disc, _) => (round * (greatest * libm::sqrt(first)), round),
            (EmitShape::Ring, _) => (round * libm::sqrt(between(least * least, greatest * greatest)), round),
            (EmitShape::Line, _) => {
                let out = frame.turn(Vec3::of_unit(Vector::new(0, cos, sin)));
                (frame.axes[0] * between(-greatest, greatest), out)
            }
            (EmitShape::Model, Some(mesh)) if !areas.is_empty() => {
                let area = areas[areas.len() - 1] * first;
                let [a, b, c] =
                    corners(mesh, areas.partition_point(|&sum| sum < area)).map(|corner| frame.turn(corner));
                let point = a.lerp(b.lerp(c, second), libm::sqrt(third));
                (point * greatest, (b - a).cross(c - a).try_normalize().unwrap_or(Vec3::Y))
            }
            _ => (Vec3::ZERO, Vec3::of_unit(draws.direction())),
        }
    }
}
