//! From a piece's triangles to its hulls.

use alloc::vec::Vec;

use fearless_simd::Level;

use super::part::{Part, PartBuilder, Surface, area_vector};
use super::split::{Hollow, Splitter};
use super::{BLOCK, Block, HullData, ShapeData, Shapes};
use crate::{Symmetric, Vec3};

const MOST_HULLS: usize = 8;
/// A hull may miss the model by this share of its size.
const TOLERANCE: f32 = 0.01;
/// A hollow that is shallower than this share of the size stays filled. Each hull more multiplies the contacts.
const DEEPEST_HOLLOW: f32 = 0.05;
/// Vertices within this share of the size of a plane make one face.
const FLATNESS: f32 = 0.0015;

/// Makes [`Shapes`], one after another.
pub struct ShapeBuilder {
    level: Level,
    shapes: Shapes,
    builder: PartBuilder,
    splitter: Splitter,
    parts: Vec<(Option<Hollow>, Part)>,
}

impl ShapeBuilder {
    /// With room for about so many. The level changes only the speed.
    pub fn new(level: Level, count: usize) -> Self {
        let (mut shapes, builder, splitter, parts): (Shapes, _, _, _) = Default::default();
        shapes.blocks.reserve(4 * count.min(256));
        shapes.faces.reserve(48 * count.min(256));
        Self { level, shapes, builder, splitter, parts }
    }

    /// Adds the shape of some triangles, which need not be closed. Each point is of one of them, and is measured from
    /// their body's centre.
    pub fn add(&mut self, points: &[[i32; 3]], triangles: Vec<[u32; 3]>, mass: f32) {
        let Self { level, shapes, builder, splitter, parts } = self;
        let points = points.iter().map(|&point| Vec3::from_units(point, Shapes::UNIT)).collect();
        let surface = Surface { points, triangles, cuts: Vec::new() };
        let farthest = |from: Vec3| {
            let distances = surface.points.iter().map(|&point| ((point - from).square(), point));
            distances.fold((0.0, from), |best, next| if next.0 > best.0 { next } else { best })
        };
        let (radius, end) = farthest(Vec3::ZERO);
        let [radius, size] = [radius, farthest(end).0].map(|square| libm::sqrtf(square).max(Shapes::UNIT));
        let Measures { covariance, thickness } = Measures::of(&surface, radius);
        let tolerance = thickness.map_or(size, |thickness| thickness / 3.0).clamp(size / 500.0, size * TOLERANCE);

        let mut measured = |splitter: &mut Splitter, surface| {
            let part = builder.part(*level, surface, tolerance, size * FLATNESS);
            (splitter.hollow(*level, &part, thickness.is_none(), size * TOLERANCE, size * DEEPEST_HOLLOW), part)
        };
        parts.push(measured(splitter, surface));
        while parts.len() < MOST_HULLS {
            let hollows = parts.iter().enumerate().filter_map(|(index, (hollow, _))| Some((index, (*hollow)?)));
            let Some((index, hollow)) =
                hollows.reduce(|best, next| if next.1.depth > best.1.depth { next } else { best })
            else {
                break;
            };
            match splitter.split(&parts[index].1.surface, hollow.valley, tolerance) {
                Some([front, back]) => {
                    parts[index] = measured(splitter, front);
                    parts.push(measured(splitter, back));
                }
                None => parts[index].0 = None,
            }
        }

        let (first_hull, hull_count) = (shapes.hulls.len() as u32, parts.len() as u32);
        let error = parts.iter().fold(0.0, |error, (_, part)| part.error.max(error));
        parts.drain(..).for_each(|(_, part)| shapes.add_hull(&part, hull_count == 1));
        shapes.shapes.push(ShapeData { first_hull, hull_count, radius, size, error, mass, covariance });
    }

    /// All that were added.
    pub fn finish(self) -> Shapes {
        self.shapes
    }
}

impl Shapes {
    fn add_hull(&mut self, Part { vertices, faces, .. }: &Part, is_whole: bool) {
        let mean = || vertices.iter().fold(Vec3::ZERO, |sum, &vertex| sum + vertex) * (1.0 / vertices.len() as f32);
        let centre = if is_whole { Vec3::ZERO } else { mean() };
        self.hulls.push(HullData {
            first_block: self.blocks.len() as u32,
            vertex_count: vertices.len() as u32,
            first_face: self.faces.len() as u32,
            face_count: faces.len() as u32,
            centre,
            radius: vertices.iter().fold(0.0, |radius, &vertex| (vertex - centre).length().max(radius)),
        });
        self.blocks.extend(vertices.chunks(BLOCK).map(|vertices| Block::of(vertices.iter().copied())));
        self.blocks.extend(faces.chunks(BLOCK).map(|faces| Block::of(faces.iter().map(|face| face.plane.normal))));
        self.faces.extend(faces.iter().map(|face| face.outline(vertices)));
    }
}

struct Measures {
    covariance: Symmetric,
    /// Twice the volume over the area, unless the triangles are an open sheet.
    thickness: Option<f32>,
}

impl Measures {
    fn of(surface: &Surface, radius: f32) -> Self {
        let (mut covariance, mut area, mut volume, mut opening) = (Symmetric::default(), 0.0, 0.0, Vec3::ZERO);
        for &corners in &surface.triangles {
            let ([a, b, c], scale) = (surface.at(corners), 1.0 / radius);
            let corners @ [a, b, c] = [a * scale, b * scale, c * scale];
            let vector = area_vector(corners);
            let weight = vector.length();
            for point in [a, b, c, a + b + c] {
                covariance.add_outer(point, weight * (1.0 / 12.0));
            }
            (area, volume, opening) = (area + weight, volume + vector.dot(a) / 3.0, opening + vector);
        }
        if area < 1e-9 {
            let covariance = Symmetric { diagonal: Vec3::new(0.2, 0.2, 0.2) * (radius * radius), ..covariance };
            return Self { covariance, thickness: None };
        }
        // A solid has 0.6 of the covariance of its surface, and a plate all of it.
        let covariance = covariance.scaled(0.7 * radius * radius / area);
        Self { covariance, thickness: (opening.length() < area / 100.0).then(|| 2.0 * volume.abs() / area * radius) }
    }
}
