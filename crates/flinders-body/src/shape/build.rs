//! From a piece's triangles to its hulls.

use alloc::vec::Vec;

use flinders_math::ConvexHull;

use super::split::{Plane, concavity, split};
use super::{BLOCK, Block, Face, HullData, MOST_CORNERS, MOST_VERTICES, ShapeData, Shapes};
use crate::{Symmetric, Vec3};

const MOST_HULLS: usize = 8;
/// A hull may miss the model by this share of its size.
const TOLERANCE: f32 = 0.01;
/// A hollow that is shallower than this share of the size stays filled. Each hull more multiplies the contacts.
const DEEPEST_HOLLOW: f32 = 0.05;
/// Vertices within this share of the size of a plane make one face.
const FLATNESS: f32 = 0.0015;

pub(super) type Corners = [Vec3; 3];

/// Part of a piece, with its hull.
pub(super) struct Part {
    pub triangles: Vec<Corners>,
    /// Where it was cut from the rest, facing out.
    pub cuts: Vec<Plane>,
    pub faces: Vec<PartFace>,
    vertices: Vec<Vec3>,
    error: f32,
}

pub(super) struct PartFace {
    pub plane: Plane,
    pub doubled_area: f32,
    /// A bit for each vertex that lies in it.
    members: u64,
}

/// Twice a triangle's area, along its normal.
pub(super) fn area_vector([a, b, c]: Corners) -> Vec3 {
    (b - a).cross(c - a)
}

impl Shapes {
    /// Adds the shape of some triangles, which are measured from their body's centre and need not be closed.
    pub fn add(&mut self, triangles: &[[[i32; 3]; 3]], mass: f32) {
        let place = |corners: &[[i32; 3]; 3]| corners.map(|corner| Vec3::from_units(corner, Self::UNIT));
        let triangles: Vec<Corners> = triangles.iter().map(place).collect();
        let farthest = |from: Vec3| {
            let distances = triangles.as_flattened().iter().map(|&point| ((point - from).square(), point));
            distances.fold((0.0, from), |best, next| if next.0 > best.0 { next } else { best })
        };
        let (radius, end) = farthest(Vec3::ZERO);
        let (radius, size) = (libm::sqrtf(radius).max(Self::UNIT), libm::sqrtf(farthest(end).0).max(Self::UNIT));
        let Measures { covariance, thickness } = Measures::of(&triangles, radius);
        let tolerance = thickness.map_or(size, |thickness| thickness / 3.0).clamp(size / 500.0, size * TOLERANCE);

        let measured = |triangles, cuts| {
            let part = Part::new(triangles, cuts, tolerance, size * FLATNESS);
            (concavity(&part, thickness.is_none(), size * TOLERANCE, size * DEEPEST_HOLLOW), part)
        };
        let mut parts = alloc::vec![measured(triangles, Vec::new())];
        while parts.len() < MOST_HULLS {
            let hollows = parts.iter().enumerate().filter_map(|(index, (hollow, _))| Some((index, (*hollow)?)));
            let Some((index, hollow)) =
                hollows.reduce(|best, next| if next.1.depth > best.1.depth { next } else { best })
            else {
                break;
            };
            match split(&parts[index].1, hollow.valley, tolerance) {
                Some([(front, front_cuts), (back, back_cuts)]) => {
                    parts[index] = measured(front, front_cuts);
                    parts.push(measured(back, back_cuts));
                }
                None => parts[index].0 = None,
            }
        }

        let (first_hull, hull_count) = (self.hulls.len() as u32, parts.len() as u32);
        let error = parts.iter().fold(0.0, |error, (_, part)| part.error.max(error));
        parts.iter().for_each(|(_, part)| self.add_hull(part, hull_count == 1));
        self.shapes.push(ShapeData { first_hull, hull_count, radius, size, error, mass, covariance });
    }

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
        self.faces.extend(faces.iter().map(|face| outline(face, vertices)));
    }
}

struct Measures {
    covariance: Symmetric,
    /// Twice the volume over the area, unless the triangles are an open sheet.
    thickness: Option<f32>,
}

impl Measures {
    fn of(triangles: &[Corners], radius: f32) -> Self {
        let (mut covariance, mut area, mut volume, mut opening) = (Symmetric::default(), 0.0, 0.0, Vec3::ZERO);
        for corners in triangles {
            let corners @ [a, b, c] = corners.map(|corner| corner * (1.0 / radius));
            let vector = area_vector(corners);
            let weight = vector.length();
            [a, b, c, a + b + c].into_iter().for_each(|point| covariance.add_outer(point, weight / 12.0));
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

impl Part {
    fn new(triangles: Vec<Corners>, cuts: Vec<Plane>, tolerance: f32, flatness: f32) -> Self {
        let points = triangles.as_flattened();
        let whole: Vec<_> = points.iter().map(|point| point.to_units(1.0 / Shapes::UNIT)).collect();
        let hull = ConvexHull::new(&whole, MOST_VERTICES, f64::from(tolerance / Shapes::UNIT));
        let mut vertices: Vec<_> = hull.vertices.iter().map(|&index| points[index as usize]).collect();
        if vertices.is_empty() {
            vertices.push(Vec3::ZERO);
        }

        let bit = |corner: u32| 1 << hull.vertices.binary_search(&corner).unwrap_or(0);
        let measure = |corners: &[u32; 3]| {
            let vector = area_vector(corners.map(|corner| points[corner as usize]));
            let normal = (vector * (1.0 / Shapes::UNIT)).try_normalize()?;
            let plane = Plane { normal, offset: normal.dot(points[corners[0] as usize]) };
            let members = bit(corners[0]) | bit(corners[1]) | bit(corners[2]);
            Some(PartFace { plane, doubled_area: vector.dot(normal), members })
        };
        let mut seeds: Vec<_> = hull.triangles.iter().filter_map(measure).collect();
        seeds.sort_by(|a, b| b.doubled_area.total_cmp(&a.doubled_area));
        let mut faces: Vec<PartFace> = Vec::with_capacity(seeds.len());
        for mut seed in seeds {
            let holds = |face: &&mut PartFace| {
                face.members & seed.members == seed.members && face.plane.normal.dot(seed.plane.normal) > 0.0
            };
            if let Some(face) = faces.iter_mut().find(holds) {
                face.doubled_area += seed.doubled_area;
                continue;
            }
            for (index, &vertex) in vertices.iter().enumerate() {
                seed.members |= u64::from(seed.plane.height(vertex) > -flatness) << index;
            }
            faces.push(seed);
        }
        Self { triangles, cuts, faces, vertices, error: hull.error as f32 * Shapes::UNIT }
    }
}

/// A face's corners, in order round it.
fn outline(face: &PartFace, vertices: &[Vec3]) -> Face {
    let normal = face.plane.normal;
    let members = (0..vertices.len() as u8).filter(|&index| face.members >> index & 1 != 0);
    let mut ring = [0; 2 * MOST_VERTICES];
    let mut count = 0;
    let turn = |corners: [u8; 3]| area_vector(corners.map(|corner| vertices[corner as usize])).dot(normal);
    if face.members.count_ones() == 3 {
        members.for_each(|member| (ring[count], count) = (member, count + 1));
    } else {
        // Andrew's monotone chain: the lower side, and then the upper.
        let across = normal.across();
        let place = |index: u8| [across, normal.cross(across)].map(|axis| axis.dot(vertices[index as usize]));
        let mut sorted: Vec<_> = members.collect();
        sorted.sort_by(|&a, &b| place(a).partial_cmp(&place(b)).unwrap_or(core::cmp::Ordering::Equal));
        for _ in 0..2 {
            let start = count;
            for &next in &sorted {
                while count >= start + 2 && turn([ring[count - 2], ring[count - 1], next]) <= 0.0 {
                    count -= 1;
                }
                (ring[count], count) = (next, count + 1);
            }
            count -= 1;
            sorted.reverse();
        }
    }
    while count > MOST_CORNERS {
        let ear = |index: usize| turn([ring[(index + count - 1) % count], ring[index], ring[(index + 1) % count]]);
        let least = (1..count).fold(0, |least, index| if ear(index) < ear(least) { index } else { least });
        ring.copy_within(least + 1..count, least);
        count -= 1;
    }
    Face {
        corner_count: count as u8,
        corners: core::array::from_fn(|index| ring[if index < count { index } else { 0 }]),
    }
}
