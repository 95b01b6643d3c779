//! What flight needs to know of a shape: its centre, its reach, and how it can lie on the ground.
//!
//! A way to lie is found as gravity finds it: the convex hull is set down and rolled over its
//! edges until the centre is above the face that touches. The hull itself is never built.

use alloc::vec::Vec;

use flinders_math::{ONE, UNIT_BITS, Vector, digest, saturate};
use serde::{Deserialize, Serialize};

use super::geometry::{Bounds, Mass, Triangle, normal, squared_distance, triangle_at};
use crate::Mesh;

/// Rolling scales a shape to a radius of 2 to this power, so that its volumes fit an `i64`.
const RADIUS_BITS: u32 = 18;
const RADIUS: i64 = 1 << RADIUS_BITS;
/// A point this near the ground counts as touching it.
const TOUCHING: i64 = RADIUS / 512;
/// A shape of more points than this is rolled on a sample, which grows by any that it would sink.
const SAMPLE: usize = 160;
const MOST_ROLLS: usize = 48;
const MOST_CORRECTIONS: usize = 24;

/// What flight needs to know of a shape, in the stored units of its mesh.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct RestShape {
    /// The point that it tumbles about: inside its convex hull, near its centre of mass.
    pub centre: [i32; 3],
    /// No vertex is farther from the centre.
    pub radius: i32,
    /// Two ways to lie, on roughly opposite sides if it has them, else one twice.
    pub rests: [Rest; 2],
}

/// A broad face of a convex hull, on which the shape can lie.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Rest {
    /// The unit vector out through that face, so towards the ground.
    pub down: [i32; 3],
    /// How far the lowest vertices are from the centre along `down`.
    pub depth: i32,
}

digest!(RestShape { centre, radius, rests });
digest!(Rest { down, depth });

impl RestShape {
    /// The body of a whole mesh, for a small model that flies.
    pub(crate) fn of_mesh(mesh: &Mesh) -> Self {
        let (mut mass, mut used) = (Mass::default(), alloc::vec![false; mesh.vertex_count() as usize]);
        mesh.triangles().iter().for_each(|&corners| mass.add(triangle_at(mesh, corners)));
        mesh.triangles().as_flattened().iter().for_each(|&vertex| used[vertex as usize] = true);
        let points: Vec<_> =
            mesh.data().positions.iter().zip(used).filter_map(|(&point, used)| used.then_some(point)).collect();
        Self::new(&points, mass.centre())
    }

    pub(super) fn new(points: &[[i32; 3]], centre: Option<Vector>) -> Self {
        let centre = centre.unwrap_or_else(|| Bounds::around(points.iter().map(|&point| point.into())).centre());
        let factor = (RADIUS << UNIT_BITS) / radius(points, centre);
        let scaled: Vec<_> = points.iter().map(|&point| (Vector::from(point) - centre).scale(factor)).collect();
        let rests = downs(&scaled).map(|down| Rest { down: down.narrow(), depth: 0 });
        Self { rests, ..Self::default() }.about(centre, points)
    }

    /// The same ways to lie, measured from another centre.
    pub(super) fn about(self, centre: Vector, points: &[[i32; 3]]) -> Self {
        let rests = self.rests.map(|Rest { down, .. }| {
            let depth = points.iter().map(|&point| (Vector::from(point) - centre).along(down.into())).max();
            Rest { down, depth: saturate(depth.unwrap_or(0).max(0)) }
        });
        Self { centre: centre.narrow(), radius: saturate(radius(points, centre)), rests }
    }
}

fn radius(points: &[[i32; 3]], centre: Vector) -> i64 {
    let squared = points.iter().map(|&point| squared_distance(point.into(), centre)).max().unwrap_or(0);
    flinders_math::isqrt(squared as u64) as i64 + 1
}

fn farthest(points: &[Vector], measure: impl Fn(Vector) -> i64) -> Vector {
    points.iter().copied().max_by_key(|&point| measure(point)).unwrap_or_default()
}

/// A unit vector square to another vector.
fn across(vector: Vector) -> Vector {
    let other = if vector.x.abs() < vector.y.abs() { Vector::new(1, 0, 0) } else { Vector::new(0, 1, 0) };
    vector.cross(other).try_normalize().unwrap_or(Vector::new(0, -ONE, 0))
}

/// The two best ways for points about the origin to lie.
fn downs(points: &[Vector]) -> [Vector; 2] {
    let first = farthest(points, |point| point.dot(point));
    let second = farthest(points, |point| squared_distance(point, first));
    let third = farthest(points, |point| (normal([first, second, point]).shift_round(10)).length());
    let thin = normal([first, second, third]).try_normalize().unwrap_or_else(|| across(second - first));
    if points.iter().all(|point| point.along(thin).abs() <= TOUCHING / 4) {
        return [thin, -thin];
    }
    let mut sample: Vec<_> =
        points.iter().copied().step_by(points.len() / SAMPLE + 1).chain([first, second, third]).collect();
    sample.extend([thin, -thin].map(|down| farthest(points, |point| point.dot(down))));
    sample.sort_unstable();
    sample.dedup();
    let mut settle = |down| settle(points, &mut sample, down);
    let mut stances = alloc::vec![settle(thin), settle(-thin)];
    if !stances.iter().all(Support::is_broad) {
        let long = (second - first).try_normalize().unwrap_or_default();
        let wide = long.cross(thin).shift_round(UNIT_BITS);
        stances.extend([wide, -wide, long, -long].map(settle));
    }
    stances.sort_by_key(|stance| -stance.steadiness());
    let best = stances[0].down;
    let opposite = stances.iter().find(|stance| stance.is_broad() && stance.down.along(best) < -ONE / 8);
    [best, opposite.map_or(best, |stance| stance.down)]
}

struct Support {
    down: Vector,
    depth: i64,
    /// How far inside the outline of the touching points the centre is.
    margin: i64,
}

impl Support {
    fn new(points: &[Vector], down: Vector) -> Self {
        let depth = farthest(points, |point| point.dot(down)).along(down);
        let x = across(down);
        let y = down.cross(x).shift_round(UNIT_BITS);
        let touching = points.iter().filter(|point| point.along(down) >= depth - TOUCHING);
        let margin = margin(touching.map(|point| Vector::new(point.along(x), point.along(y), 0)).collect());
        Self { down, depth, margin }
    }

    /// Grows with the angle that it takes to tip it over.
    fn steadiness(&self) -> i64 {
        (self.margin << 16) / (self.depth.max(0) + TOUCHING)
    }

    fn is_broad(&self) -> bool {
        self.margin >= self.depth / 3
    }
}

/// The distance from the origin to the nearest edge of the convex outline of some points in the
/// plane z = 0. Negative if it is outside.
fn margin(mut points: Vec<Vector>) -> i64 {
    points.sort_unstable();
    points.dedup();
    let mut least = if points.len() < 3 { -RADIUS } else { RADIUS };
    let mut chain: Vec<Vector> = Vec::new();
    for _lower_then_upper in 0..2 {
        chain.clear();
        for &point in &points {
            while matches!(chain[..], [.., a, b] if normal([a, b, point]).z <= 0) {
                chain.pop();
            }
            chain.push(point);
        }
        least =
            chain.windows(2).map(|edge| edge[0].cross(edge[1]).z / (edge[1] - edge[0]).length()).fold(least, i64::min);
        points.reverse();
    }
    least
}

/// Rolls a sample of the points, and adds to it until none of the others is under the ground.
fn settle(points: &[Vector], sample: &mut Vec<Vector>, down: Vector) -> Support {
    let mut stance = roll(sample, down);
    for _ in 0..MOST_CORRECTIONS {
        let lowest = farthest(points, |point| point.dot(stance.down));
        if lowest.along(stance.down) <= stance.depth + TOUCHING {
            break;
        }
        sample.push(lowest);
        stance = roll(sample, stance.down);
    }
    stance
}

fn roll(points: &[Vector], down: Vector) -> Support {
    let unit = |face| normal(face).try_normalize().unwrap_or(down);
    let mut face = first_face(points, down);
    for _ in 0..MOST_ROLLS {
        let down = unit(face);
        let inset = |index: usize| {
            let (from, to) = (face[index], face[(index + 1) % 3]);
            from.cross(to).shift_round(10).along(down) * 1024 / (to - from).length().max(1)
        };
        match (0..3).map(|edge| (inset(edge), edge)).min() {
            Some((inset, edge)) if inset < 0 => face = wrap(points, face[(edge + 1) % 3], face[edge]),
            _ => break,
        }
    }
    Support::new(points, unit(face))
}

/// A face of the hull at the point that is lowest.
fn first_face(points: &[Vector], down: Vector) -> Triangle {
    // Small whole vectors, so that the level line through the lowest point is exactly level.
    let coarse = down.shift_round(UNIT_BITS - 10);
    let lowest = farthest(points, |point| point.dot(coarse));
    let level = coarse.cross(across(coarse).shift_round(UNIT_BITS - 7));
    let gentler = |other: Vector| {
        let faces = [wrap(points, lowest, other), wrap(points, other, lowest)];
        let levelness = |face| normal(face).try_normalize().map_or(-ONE, |normal| normal.along(down));
        faces[usize::from(levelness(faces[1]) > levelness(faces[0]))]
    };
    gentler(gentler(lowest + level)[2])
}

/// Turns a plane about a line on the hull, from the centre outwards, until no point is in front.
fn wrap(points: &[Vector], from: Vector, to: Vector) -> Triangle {
    let (mut tip, mut outwards) = (Vector::ZERO, normal([from, to, Vector::ZERO]));
    for &point in points {
        let height = outwards.dot(point - from);
        if height >= 0 {
            let turned = normal([from, to, point]);
            // Of points in one plane, the farthest from the line makes the broadest face.
            let broader = || super::geometry::wide_dot(turned - outwards, outwards) > 0;
            if height > 0 || broader() {
                (tip, outwards) = (point, turned);
            }
        }
    }
    [from, to, tip]
}
