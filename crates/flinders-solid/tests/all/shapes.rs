//! Meshes to cut, in metres.

use std::f64::consts::TAU;

use flinders_math::Stream;
use flinders_solid::{Facet, Model, Pattern, Pieces, Plan, Solid, Stuff};

pub(crate) type Point = [f64; 3];
pub(crate) type Triangle = [Point; 3];

/// The cutter's integers in a metre.
pub(crate) const METRE: f64 = (1 << 25) as f64;

pub(crate) fn between(stream: &mut Stream, least: f64, greatest: f64) -> f64 {
    least + (greatest - least) * f64::from(stream.next_u32()) / 4_294_967_296.0
}

pub(crate) fn cuboid(least: Point, greatest: Point) -> Vec<Triangle> {
    let corner = |bits: usize| [0, 1, 2].map(|axis| [least, greatest][bits >> axis & 1][axis]);
    let sides = [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]];
    sides.into_iter().flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).map(|corners| corners.map(corner)).collect()
}

/// Turns a profile of radii and heights about y.
pub(crate) fn lathe(profile: &[[f64; 2]], sides: u32) -> Vec<Triangle> {
    let at = |[radius, height]: [f64; 2], side: u32| {
        let (sin, cos) = (TAU * f64::from(side % sides) / f64::from(sides)).sin_cos();
        [radius * sin, height, radius * cos]
    };
    let quad =
        |pair: &[[f64; 2]], side| [at(pair[0], side), at(pair[0], side + 1), at(pair[1], side + 1), at(pair[1], side)];
    let quads = profile.windows(2).flat_map(|pair| (0..sides).map(move |side| quad(pair, side)));
    quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]]).collect()
}

pub(crate) fn ball(radius: f64, sides: u32) -> Vec<Triangle> {
    let ring = |ring: u32| (TAU * f64::from(ring) / f64::from(sides)).sin_cos();
    lathe(&Vec::from_iter((0..=sides / 2).map(ring).map(|(sin, cos)| [radius * sin, -radius * cos])), sides)
}

pub(crate) fn mapped(triangles: &[Triangle], map: impl Fn(Point) -> Point) -> Vec<Triangle> {
    triangles.iter().map(|triangle| triangle.map(&map)).collect()
}

pub(crate) fn turned(point: Point, angles: Point) -> Point {
    (0..3).fold(point, |mut point, axis| {
        let ((sin, cos), u, v) = (angles[axis].sin_cos(), (axis + 1) % 3, (axis + 2) % 3);
        (point[u], point[v]) = (point[u] * cos - point[v] * sin, point[u] * sin + point[v] * cos);
        point
    })
}

pub(crate) fn stuff(pattern: Pattern) -> Stuff {
    Stuff { pattern, wall: 0.0, sheet_depth: 0.0, pieces: 40 }
}

pub(crate) fn bricks(size: Point) -> Pattern {
    Pattern::Bricks { size: size.map(|side| side * METRE), most: 3000 }
}

pub(crate) fn plan(pieces: u32) -> Plan {
    Plan { pieces: Some(pieces), ..Plan::default() }
}

/// The pieces and the sheets. Coordinates pass through `f32`, as a file's do.
pub(crate) fn cut_skinned(
    triangles: &[Triangle],
    joint: Option<fn(Point) -> u16>,
    stuff: Stuff,
    plan: &Plan,
) -> Option<(Pieces, Vec<u32>)> {
    let points = triangles.as_flattened();
    let positions: Vec<_> =
        points.iter().map(|point| point.map(|value| (f64::from(value as f32) * METRE).round() as i32)).collect();
    let joints: Vec<_> = joint.iter().flat_map(|joint| points.iter().copied().map(joint)).collect();
    let indices: Vec<_> = (0..triangles.len() as u32).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
    let (facets, stuffs) = (vec![Facet::default(); indices.len()], [stuff]);
    let model = Model {
        positions: &positions,
        joints: &joints,
        triangles: &indices,
        facets: &facets,
        likeness: &|_, _| flinders_solid::Likeness::Same,
    };
    Solid::new(model, &stuffs, plan.pieces.unwrap_or(40)).map(|solid| (solid.cut(plan), solid.sheets().to_vec()))
}

pub(crate) fn cut(triangles: &[Triangle], stuff: Stuff, plan: &Plan) -> Pieces {
    cut_skinned(triangles, None, stuff, plan).unwrap().0
}
