//! The room of the built-in dungeon, and its furniture.

use flinders::Texture;
use glam::{Vec2, Vec3};

use super::kit::{GLOWING, Kit};
use super::paint::{Pixel, chance, heading, mix, noise, rgb};
use super::{Drawing, Playback};

const UP: [f32; 3] = [0.0, 1.0, 0.0];
const IRON: u32 = 0x2c2c34;

/// Courses of stones, so many across and up.
fn stonework(point: Vec2, [across, up]: [f32; 2], seed: u32) -> Pixel {
    let row = ((point.y + 1.0) / 2.0 * up).floor();
    let at = Vec2::new((point.x + 1.0) / 2.0 * across + chance(seed, row as i32), (point.y + 1.0) / 2.0 * up);
    let stone = (row * across + at.x.floor() % across) as i32;
    let within = at.fract() / Vec2::new(across, up) * 128.0;
    let edge = match (within.min_element(), 128.0 / up - within.y) {
        (..2.0, _) => 0.42,
        (..3.5, _) => 0.8,
        (_, ..2.0) => 1.15,
        _ => 1.0,
    };
    let level = (0.62 + 0.2 * chance(!seed, stone)) * (0.75 + 0.45 * noise(point * 9.0 + stone as f32 * 3.7, seed));
    Pixel((mix(rgb(0xf0e8e0), rgb(0xdce6f0), chance(seed + 1, stone)) * level * edge).min(Vec3::ONE), 1.0)
}

fn picture(paint: fn(Vec2, u32) -> Pixel) -> Option<Texture> {
    Some(Drawing { name: "", side: 128, frames: 1, playback: Playback::Once, paint }.sheet())
}

/// A block between two corners.
fn span(kit: &mut Kit, from: [f32; 3], to: [f32; 3], colour: u32) {
    let [from, to] = [from, to].map(Vec3::from);
    kit.block(from.midpoint(to).into(), (to - from).abs().into(), colour);
}

/// Its floor is at y = 0. Its back wall, at z = -2, has a window on the left, and a doorway that fits the built-in wall.
pub(super) fn vault(kit: &mut Kit) {
    const WALL: u32 = 0x9c94a0;
    const TRIM: u32 = 0xc4b8ac;
    kit.texture = picture(|point, _| stonework(point, [3.0, 3.0], 40));
    span(kit, [-5.2, -0.4, -5.4], [5.2, 0.0, 7.0], 0x948c88);

    kit.texture = picture(|point, _| stonework(point, [3.0, 6.0], 50));
    for (left, right, bottom, top) in [
        (-5.2, -4.0, 0.0, 4.6),
        (-4.0, -2.6, 0.0, 1.1),
        (-4.0, -2.6, 2.9, 4.6),
        (-2.6, -1.75, 0.0, 4.6),
        (-1.75, 1.75, 2.9, 4.6),
        (1.75, 5.2, 0.0, 4.6),
    ] {
        span(kit, [left, bottom, -2.4], [right, top, -2.0], WALL);
    }
    span(kit, [-2.3, 0.0, -5.4], [2.3, 3.2, -5.0], 0x70687c);
    for side in [-1.0, 1.0] {
        span(kit, [4.8 * side, 0.0, -2.0], [5.2 * side, 4.6, 0.6], WALL);
        span(kit, [2.0 * side, 0.0, -5.0], [2.3 * side, 3.2, -2.4], 0x70687c);
        span(kit, [1.42 * side, 0.0, -2.45], [1.9 * side, 2.55, -1.8], TRIM);
    }
    span(kit, [-2.05, 2.55, -2.45], [2.05, 3.0, -1.72], TRIM);
    span(kit, [-4.15, 0.98, -2.42], [-2.45, 1.12, -1.86], TRIM);
    span(kit, [-4.15, 2.88, -2.42], [-2.45, 3.1, -1.9], TRIM);
    span(kit, [2.75, 0.0, -1.45], [3.85, 0.4, -0.35], TRIM);

    kit.texture = None;
    for side in [-1.0, 1.0] {
        kit.rod([1.66 * side, 1.55, -1.8], [1.66 * side, 1.95, -1.58], [0.02, 0.035], IRON);
        kit.rod([1.66 * side, 1.92, -1.58], [1.66 * side, 2.04, -1.58], [0.04, 0.085], IRON);
    }
    kit.turned([0.0, 0.0, -4.4], UP, &[[1.1, 0.0], [0.75, 0.3], [0.3, 0.75], [0.0, 0.85]], 9, 0xf0b428);
    for number in 0..18 {
        let out = 0.15 + 0.05 * number as f32;
        let [x, z] = (heading(number as f32 * 0.382) * out).to_array();
        let colour = [0xffe070, 0xff4060, 0xffe070, 0x50e0ff][number % 4] | GLOWING;
        kit.lump([x, 0.93 - 0.83 * out, z - 4.4], [0.055; 3], colour);
    }
}

pub(super) fn pot(kit: &mut Kit) {
    kit.made_of = Some("pottery");
    let outline = [
        [0.0, 0.0],
        [0.15, 0.0],
        [0.27, 0.25],
        [0.3, 0.42],
        [0.28, 0.52],
        [0.13, 0.7],
        [0.18, 0.82],
        [0.1, 0.8],
        [0.0, 0.7],
    ];
    for (edge, colour) in outline.windows(2).zip([0, 0, 1, 2, 0, 1, 0, 3]) {
        kit.turned([0.0; 3], UP, edge, 12, [0x2c9cb0, 0xf0dca8, 0x20487c, 0x142838][colour]);
    }
}

/// A knight who leans on his sword.
pub(super) fn statue(kit: &mut Kit) {
    const MARBLE: u32 = 0xd8d4c8;
    const SHADE: u32 = 0xb4b0a8;
    kit.made_of = Some("stone");
    kit.turned([0.0; 3], UP, &[[0.0, 0.0], [0.44, 0.0], [0.4, 0.12], [0.0, 0.12]], 8, SHADE);
    kit.tapered([0.0, 0.85, -0.17], [0.7, 1.5, 0.14], [0.7, 0.8], SHADE);
    kit.tapered([0.0, 0.95, 0.0], [0.54, 0.4, 0.36], [0.7, 0.75], MARBLE);
    kit.tapered([0.0, 1.38, 0.0], [0.38, 0.5, 0.27], [1.4, 1.2], MARBLE);
    kit.turned([0.0, 1.6, 0.0], UP, &[[0.0, 0.0], [0.16, 0.0], [0.17, 0.28], [0.1, 0.38], [0.0, 0.42]], 8, MARBLE);
    kit.block([0.0, 1.82, 0.13], [0.2, 0.035, 0.08], 0x58545c);
    kit.tapered([0.0, 2.04, -0.02], [0.06, 0.16, 0.24], [0.6, 1.3], SHADE);
    kit.tapered([0.0, 0.56, 0.31], [0.07, 0.92, 0.06], [1.7, 1.0], SHADE);
    kit.block([0.0, 1.03, 0.31], [0.38, 0.07, 0.08], SHADE);
    kit.lump([0.0, 1.14, 0.3], [0.11, 0.11, 0.09], MARBLE);
    for side in [-1.0, 1.0] {
        kit.tapered([0.15 * side, 0.45, 0.0], [0.16, 0.7, 0.2], [1.25, 1.15], MARBLE);
        kit.tapered([0.16 * side, 0.17, 0.07], [0.19, 0.14, 0.34], [0.9, 0.6], MARBLE);
        kit.lump([0.32 * side, 1.54, 0.0], [0.16, 0.13, 0.16], SHADE);
        kit.turned(
            [0.33 * side, 1.52, 0.0],
            [0.1 * side, -1.0, 0.3],
            &[[0.0, 0.0], [0.09, 0.0], [0.085, 0.36], [0.0, 0.4]],
            6,
            MARBLE,
        );
        kit.turned(
            [0.36 * side, 1.2, 0.09],
            [-side, -0.15, 0.6],
            &[[0.0, -0.04], [0.08, 0.0], [0.06, 0.38], [0.0, 0.38]],
            6,
            MARBLE,
        );
    }
}
