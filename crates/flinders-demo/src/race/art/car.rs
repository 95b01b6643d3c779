//! A wedge of a car, facing +z, with a dent for each zone of damage.

use flinders::track::Zone;
use flinders::{Cut, CutDef, Error, Fracture, Mesh, MorphTarget, Morpher};
use flinders_math::{Digester, Stream};
use glam::{Vec3, vec3};

use super::sketch::{Colour, Sketch, pick, ring, shade};

pub(in crate::race) const WHEEL_RADIUS: f32 = 0.35;
pub(in crate::race) const WHEELS: [[f32; 3]; 4] =
    [[0.82, WHEEL_RADIUS, 1.3], [-0.82, WHEEL_RADIUS, 1.3], [0.84, WHEEL_RADIUS, -1.3], [-0.84, WHEEL_RADIUS, -1.3]];

const WHITE: Colour = [244, 244, 238];
const DARK: Colour = [34, 36, 44];
const GLASS: Colour = [38, 62, 96];
/// Each car's paint and stripe.
const PAINTS: [(Colour, Colour); 8] = [
    ([232, 42, 48], WHITE),
    ([255, 204, 36], DARK),
    ([40, 116, 240], WHITE),
    ([52, 196, 96], WHITE),
    ([255, 128, 32], DARK),
    ([160, 80, 228], [255, 214, 64]),
    (WHITE, [40, 116, 240]),
    ([255, 112, 180], WHITE),
];

/// Sections from tail to nose: z, half the width, the height of the waist, and of the top, and half the top's width.
const SECTIONS: [[f32; 5]; 9] = [
    [-2.1, 0.86, 0.70, 0.80, 0.74],
    [-1.7, 0.94, 0.76, 0.86, 0.78],
    [-1.25, 0.96, 0.78, 0.88, 0.74],
    [-0.55, 0.92, 0.76, 1.20, 0.58],
    [0.2, 0.92, 0.74, 1.18, 0.58],
    [0.9, 0.93, 0.72, 0.80, 0.74],
    [1.35, 0.94, 0.70, 0.76, 0.72],
    [1.8, 0.89, 0.54, 0.63, 0.68],
    [2.15, 0.74, 0.38, 0.44, 0.58],
];

#[derive(Debug)]
pub(in crate::race) struct Livery {
    pub colour: Colour,
    /// The body, with a target for each of [`Zone::ALL`].
    pub shell: Morpher,
    /// What flies off in a crash.
    pub panels: Fracture,
}

pub(super) fn liveries(cars: u32) -> Result<Vec<Livery>, Error> {
    let paints = PAINTS.iter().take(cars as usize);
    paints
        .map(|&(paint, stripe)| {
            Ok(Livery { colour: paint, shell: dented(&shell(paint, stripe)?)?, panels: panels(paint, stripe)? })
        })
        .collect()
}

/// Round a section from the right sill, over the top, to the left sill.
fn outline([z, width, waist, top, top_width]: [f32; 5]) -> Vec<Vec3> {
    let half = [(width - 0.06, 0.2), (width, 0.36), (width, waist), (top_width, top), (0.2, top + 0.02)];
    let right = half.iter().map(|&(x, y)| vec3(-x, y, z));
    right.chain(half.iter().rev().map(|&(x, y)| vec3(x, y, z))).collect()
}

fn shell(paint: Colour, stripe: Colour) -> Result<Mesh, Error> {
    let mut sketch = Sketch::default();
    for (section, pair) in SECTIONS.windows(2).enumerate() {
        sketch.band(&outline(pair[0]), &outline(pair[1]), |side| match (section, side) {
            (_, 0 | 8 | 9) => DARK,
            (2 | 4, 3..=5) | (3 | 4, 2 | 6) => GLASS,
            (_, 4) => stripe,
            _ => paint,
        });
    }
    sketch.polygon(&outline(SECTIONS[0]), shade(paint, 0.85));
    sketch.polygon(&outline(SECTIONS[8]), DARK);
    let plate = |x: [f32; 2], y: [f32; 2], z| {
        [vec3(x[0], y[0], z), vec3(x[1], y[0], z), vec3(x[1], y[1], z), vec3(x[0], y[1], z)]
    };
    sketch.polygon(&plate([-0.82, 0.82], [0.18, 0.42], -2.13), DARK);
    for side in [-1.0, 1.0] {
        sketch.lamp(&plate([0.34 * side, 0.8 * side], [0.52, 0.68], -2.14), [255, 96, 64]);
        sketch.lamp(&plate([0.36 * side, 0.7 * side], [0.28, 0.4], 2.18), [255, 248, 200]);
        sketch.block(vec3(0.55 * side, 0.96, -1.92), [Vec3::X * 0.03, Vec3::Y * 0.14, Vec3::Z * 0.1], DARK);
        sketch.block(vec3(0.9 * side, 1.1, -1.98), [Vec3::X * 0.02, Vec3::Y * 0.08, Vec3::Z * 0.22], paint);
    }
    sketch.block(vec3(0.0, 1.11, -1.98), [Vec3::X * 0.9, Vec3::Y * 0.02, vec3(0.0, -0.03, 0.19)], stripe);
    sketch.finish()
}

fn dented(shell: &Mesh) -> Result<Morpher, Error> {
    let targets = Zone::ALL
        .iter()
        .map(|&zone| MorphTarget::new(shell.vertices().map(|vertex| dent(zone, vertex.position).to_array()).collect()));
    Morpher::new(shell, &targets.collect::<Vec<_>>(), &[])
}

/// Where a point moves when a zone is wrecked. It depends on the point alone, so no seam opens.
fn dent(zone: Zone, point: [f32; 3]) -> Vec3 {
    let (inwards, nearness, depth) = match zone {
        Zone::Front => (Vec3::NEG_Z, (point[2] - 0.8) / 1.35, 0.75),
        Zone::Back => (Vec3::Z, (-point[2] - 0.9) / 1.2, 0.6),
        Zone::Left => (Vec3::NEG_X, (point[0] - 0.3) / 0.65, 0.3),
        Zone::Right => (Vec3::X, (-point[0] - 0.3) / 0.65, 0.3),
        Zone::Roof => (Vec3::NEG_Y, (point[1] - 0.7) / 0.5, 0.3),
        _ => (Vec3::Y, (0.5 - point[1]) / 0.3, 0.1),
    };
    let mut stream = Stream::new(Digester::of(&point.map(|value| (value * 8.0).round() as i32)));
    let crumple = Vec3::from_array([0; 3].map(|_| pick(&mut stream, -0.13, 0.13)));
    (inwards * depth * pick(&mut stream, 0.5, 1.1) + crumple) * nearness.clamp(0.0, 1.0)
}

fn panels(paint: Colour, stripe: Colour) -> Result<Fracture, Error> {
    let mut sketch = Sketch::default();
    let ridge = |x: f32, z| vec3(x, 0.3 - x.abs() / 4.0, z);
    for (left, right, colour) in [(-0.8, -0.15, paint), (-0.15, 0.15, stripe), (0.15, 0.8, paint), (0.8, 1.0, GLASS)] {
        sketch.polygon(&[ridge(left, 0.55), ridge(right, 0.55), ridge(right, -0.55), ridge(left, -0.55)], colour);
    }
    Fracture::new(&sketch.finish()?, &CutDef::default().cut(Cut::Chunks).pieces(16).thickness(0.03))
}

/// Its axle is along x.
pub(super) fn wheel() -> Result<Mesh, Error> {
    let circle = |x: f32, radius| {
        ring(Vec3::ZERO, radius, 10).into_iter().map(|point| vec3(x, point.x, point.z)).collect::<Vec<_>>()
    };
    let mut sketch = Sketch::default();
    sketch.band(&circle(-0.17, WHEEL_RADIUS), &circle(0.17, WHEEL_RADIUS), |_| [30, 30, 34]);
    for x in [-0.17, 0.17] {
        sketch.band(&circle(x, WHEEL_RADIUS), &circle(x, 0.22), |_| [40, 40, 46]);
        sketch.band(&circle(x, 0.22), &circle(x * 1.1, 0.01), |spoke| {
            if spoke % 2 == 0 { [220, 224, 232] } else { [96, 100, 112] }
        });
    }
    sketch.finish()
}
