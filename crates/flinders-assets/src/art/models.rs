//! The built-in models, in metres. Each stands on the origin and faces +z.

use glam::Vec3;

use super::dungeon;
use super::kit::{GLOWING, Kit};
use super::paint::{chance, heading};

type Assemble = fn(&mut Kit);

pub(super) const MODELS: [(&str, Assemble); 20] = [
    ("robot", robot),
    ("monster", monster),
    ("duck", duck),
    ("barrel", barrel),
    ("present", present),
    ("house", house),
    ("wall", wall),
    ("cannon", cannon),
    ("pie", pie),
    ("tree", tree),
    ("flowers", flowers),
    ("sword", sword),
    ("torch", torch),
    ("rocket", rocket),
    ("pot", dungeon::pot),
    ("statue", dungeon::statue),
    ("vault", dungeon::vault),
    ("rock", |kit| kit.lump([0.0, 0.12, 0.0], [0.26, 0.16, 0.19], 0x9a9aa4)),
    ("brick", |kit| kit.tapered([0.0, 0.04, 0.0], [0.22, 0.08, 0.11], [0.8, 1.0], 0xbf5c3c)),
    ("plank", |kit| kit.tapered([0.0, 0.02, 0.0], [0.6, 0.04, 0.12], [0.85, 1.0], 0xc09058)),
];

const UP: [f32; 3] = [0.0, 1.0, 0.0];
const SIDES: [f32; 2] = [-1.0, 1.0];
const INK: u32 = 0x23262f;
const WHITE: u32 = 0xf6f4ee;
const STEEL: u32 = 0x9aa3b2;
const ORANGE: u32 = 0xff8a24;
const YELLOW: u32 = 0xffd23a;
const RED: u32 = 0xe2412f;
const PURPLE: u32 = 0x8c5ce0;
const WOOD: u32 = 0x8a5a34;

fn robot(kit: &mut Kit) {
    let body = [[0.0, 0.1], [0.2, 0.1], [0.25, 0.16], [0.25, 0.34], [0.2, 0.43], [0.0, 0.45]];
    kit.turned([0.0; 3], UP, &body, 16, WHITE);
    kit.turned([0.0; 3], UP, &[[0.25, 0.24], [0.26, 0.25], [0.26, 0.31], [0.25, 0.32]], 16, ORANGE);
    kit.rod([0.0, 0.44, 0.0], [0.0, 0.52, 0.0], [0.06; 2], INK);
    kit.ball([0.0, 0.64, 0.0], [0.22, 0.16, 0.19], WHITE);
    kit.ball([0.0, 0.64, 0.075], [0.175, 0.105, 0.135], INK);
    kit.rod([0.0, 0.78, 0.0], [0.0, 0.93, -0.03], [0.012; 2], STEEL);
    kit.ball([0.0, 0.95, -0.03], [0.04; 3], RED | GLOWING);
    kit.tapered([0.0, 0.34, -0.28], [0.26, 0.3, 0.14], [1.15, 1.2], 0x2fa8c8);
    kit.block([0.0, 0.5, -0.28], [0.32, 0.04, 0.19], INK);
    kit.tapered([0.0, 0.06, 0.36], [0.52, 0.1, 0.2], [0.9, 0.3], ORANGE);
    for side in SIDES {
        kit.ball([0.07 * side, 0.65, 0.19], [0.036, 0.046, 0.02], 0x58f0ff | GLOWING);
        kit.rod([0.2 * side, 0.64, 0.0], [0.245 * side, 0.64, 0.0], [0.07, 0.055], ORANGE);
        kit.rod([0.23 * side, 0.15, -0.02], [0.33 * side, 0.15, -0.02], [0.15; 2], INK);
        kit.rod([0.33 * side, 0.15, -0.02], [0.345 * side, 0.15, -0.02], [0.085, 0.06], YELLOW);
        kit.ball([0.25 * side, 0.37, 0.06], [0.055; 3], STEEL);
        kit.rod([0.25 * side, 0.37, 0.06], [0.2 * side, 0.1, 0.35], [0.025; 2], STEEL);
    }
}

fn monster_head(kit: &mut Kit) {
    kit.ball([0.0, 0.24, 0.0], [0.27, 0.25, 0.27], PURPLE);
    kit.ball([0.0, 0.22, 0.24], [0.21, 0.12, 0.24], PURPLE);
    kit.ball([0.0, 0.12, 0.2], [0.17, 0.06, 0.22], RED);
    kit.ball([0.0, 0.05, 0.18], [0.18, 0.06, 0.23], PURPLE);
    for side in SIDES {
        kit.ball([0.12 * side, 0.39, 0.16], [0.085; 3], WHITE);
        kit.ball([0.125 * side, 0.4, 0.23], [0.035; 3], INK);
        kit.rod([0.15 * side, 0.42, -0.06], [0.26 * side, 0.66, -0.14], [0.06, 0.0], YELLOW);
        kit.rod([0.12 * side, 0.17, 0.38], [0.12 * side, 0.08, 0.39], [0.03, 0.0], WHITE);
    }
}

fn monster(kit: &mut Kit) {
    kit.ball([0.0, 0.52, 0.0], [0.33, 0.4, 0.31], PURPLE);
    kit.ball([0.0, 0.48, 0.12], [0.24, 0.3, 0.23], 0xffe2a0);
    kit.rod([0.0, 0.36, -0.15], [0.0, 0.1, -0.8], [0.2, 0.02], PURPLE);
    for (y, z) in [(0.8, -0.18), (0.6, -0.28), (0.42, -0.38), (0.28, -0.56)] {
        kit.rod([0.0, y, z], [0.0, y + 0.14, z - 0.13], [0.07, 0.0], YELLOW);
    }
    for side in SIDES {
        kit.rod([0.19 * side, 0.04, 0.0], [0.18 * side, 0.34, 0.0], [0.11, 0.14], PURPLE);
        kit.ball([0.2 * side, 0.06, 0.08], [0.13, 0.07, 0.19], PURPLE);
        kit.rod([0.26 * side, 0.68, 0.08], [0.36 * side, 0.56, 0.3], [0.07, 0.05], PURPLE);
    }
    kit.origin = Vec3::new(0.0, 0.82, 0.04);
    monster_head(kit);
}

fn duck(kit: &mut Kit) {
    kit.ball([0.0, 0.15, 0.0], [0.2, 0.15, 0.25], YELLOW);
    kit.ball([0.0, 0.35, 0.12], [0.125; 3], YELLOW);
    kit.ball([0.0, 0.32, 0.25], [0.07, 0.028, 0.08], ORANGE);
    kit.rod([0.0, 0.17, -0.16], [0.0, 0.3, -0.32], [0.1, 0.0], YELLOW);
    for side in SIDES {
        kit.ball([0.07 * side, 0.39, 0.205], [0.022; 3], INK);
        kit.ball([0.18 * side, 0.17, -0.02], [0.05, 0.08, 0.14], 0xffbc20);
    }
}

fn barrel(kit: &mut Kit) {
    kit.made_of = Some("hollow wood");
    kit.turned([0.0; 3], UP, &[[0.0, 0.0], [0.28, 0.0], [0.34, 0.28]], 14, RED);
    kit.turned([0.0; 3], UP, &[[0.34, 0.28], [0.355, 0.3], [0.355, 0.5], [0.34, 0.52]], 14, YELLOW);
    kit.turned([0.0; 3], UP, &[[0.34, 0.52], [0.28, 0.8], [0.25, 0.8], [0.25, 0.77], [0.0, 0.77]], 14, RED);
    kit.rod([0.1, 0.77, 0.05], [0.1, 0.83, 0.05], [0.05; 2], INK);
}

fn present(kit: &mut Kit) {
    kit.block([0.0, 0.26, 0.0], [0.6, 0.52, 0.6], 0x28b8b0);
    kit.block([0.0, 0.265, 0.0], [0.62, 0.53, 0.12], 0xff6fa8);
    kit.block([0.0, 0.267, 0.0], [0.12, 0.534, 0.62], 0xff6fa8);
    for side in SIDES {
        kit.lump([0.11 * side, 0.59, 0.0], [0.12, 0.08, 0.07], 0xff6fa8);
    }
}

fn house(kit: &mut Kit) {
    kit.block([0.0, 0.9, 0.0], [1.5, 1.8, 1.3], 0xf0dcb4);
    kit.tapered([0.0, 2.15, 0.0], [1.75, 0.7, 1.6], [0.9, 0.04], 0xd2503a);
    kit.block([0.45, 2.4, -0.25], [0.22, 0.6, 0.22], 0x9a5040);
    kit.block([0.35, 0.36, 0.65], [0.38, 0.72, 0.05], 0x2f6fb8);
    for (x, y) in [(-0.35, 0.55), (-0.35, 1.32), (0.35, 1.32)] {
        kit.block([x, y, 0.0], [0.42, 0.48, 1.34], WHITE);
        kit.block([x, y, 0.0], [0.32, 0.38, 1.36], 0x6cc0ee);
    }
    for y in [0.55, 1.32] {
        kit.block([0.0, y, 0.0], [1.54, 0.48, 0.42], WHITE);
        kit.block([0.0, y, 0.0], [1.56, 0.38, 0.32], 0x6cc0ee);
    }
}

fn wall(kit: &mut Kit) {
    const BRICKS: [u32; 4] = [0xc4553e, 0xd2664a, 0xb44a38, 0xcc5c40];
    const STONE: u32 = 0xc8bca8;
    kit.block([0.0, 1.12, 0.0], [2.56, 2.24, 0.21], STONE);
    kit.tapered([0.0, 2.32, 0.0], [2.7, 0.16, 0.3], [0.98, 0.7], STONE);
    for (row, column) in (0..8).flat_map(|row| (0..5 + row % 2).map(move |column| (row, column))) {
        // Every other course starts and ends with half a brick.
        let [left, right] =
            [column, column + 1].map(|joint| ((2 * joint - row % 2) as f32 * 0.26).clamp(0.0, 2.6) - 1.3);
        let colour = BRICKS[(chance(91, row * 6 + column) * 4.0) as usize % 4];
        kit.block([(left + right) / 2.0, 0.14 + 0.28 * row as f32, 0.0], [right - left - 0.03, 0.25, 0.25], colour);
    }
}

fn cannon(kit: &mut Kit) {
    let bore = [[0.0, -0.4], [0.2, -0.3], [0.17, 0.45], [0.22, 0.47], [0.22, 0.55], [0.14, 0.55], [0.0, 0.2]];
    kit.turned([0.0, 0.45, 0.0], [0.0, 0.5, 0.87], &bore, 14, 0x3a78d8);
    kit.tapered([0.0, 0.16, -0.15], [0.34, 0.3, 0.7], [1.0, 0.4], WOOD);
    for side in SIDES {
        kit.rod([0.21 * side, 0.28, 0.05], [0.3 * side, 0.28, 0.05], [0.28; 2], RED);
        kit.rod([0.3 * side, 0.28, 0.05], [0.34 * side, 0.28, 0.05], [0.1, 0.07], YELLOW);
    }
}

fn pie(kit: &mut Kit) {
    kit.turned([0.0; 3], UP, &[[0.0, 0.0], [0.15, 0.0], [0.21, 0.07], [0.0, 0.07]], 12, 0xd89a50);
    kit.ball([0.0, 0.08, 0.0], [0.18, 0.07, 0.18], 0xfff6dc);
    kit.ball([0.0, 0.16, 0.0], [0.035; 3], RED);
}

fn tree(kit: &mut Kit) {
    kit.turned([0.0; 3], UP, &[[0.26, 0.0], [0.16, 0.3], [0.12, 1.5]], 7, WOOD);
    kit.lump([0.0, 2.1, 0.0], [1.0, 0.95, 1.0], 0x4c9c48);
    kit.lump([0.65, 1.65, 0.3], [0.65, 0.55, 0.65], 0x62b050);
    kit.lump([-0.6, 1.75, 0.25], [0.6, 0.55, 0.6], 0x3f8c48);
}

fn flowers(kit: &mut Kit) {
    for (number, colour) in (0..7).zip([WHITE, 0xff8fb8, YELLOW].into_iter().cycle()) {
        let [x, z] = (heading(number as f32 * 0.382) * (0.12 + 0.07 * number as f32)).to_array();
        let height = 0.16 + 0.14 * chance(90, number);
        kit.turned([x, 0.0, z], UP, &[[0.03, 0.0], [0.006, height]], 3, 0x3f8c48);
        kit.turned([x, height, z], [0.0, 1.0, 0.4], &[[0.0, -0.02], [0.07, 0.01], [0.0, 0.0]], 5, colour);
        kit.turned([x, height, z], [0.0, 1.0, 0.4], &[[0.028, 0.0], [0.0, 0.03]], 5, ORANGE);
    }
}

/// Held out level, from a shoulder at the origin, with its blade from 0.45 to 1.3 along z.
fn sword(kit: &mut Kit) {
    kit.ball([0.0, 0.0, 0.24], [0.035; 3], YELLOW);
    kit.rod([0.0, 0.0, 0.25], [0.0, 0.0, 0.43], [0.022; 2], WOOD);
    kit.block([0.0, 0.0, 0.44], [0.26, 0.04, 0.035], YELLOW);
    kit.turned([0.0, 0.0, 0.45], [0.0, 0.0, 1.0], &[[0.04, 0.0], [0.032, 0.72], [0.0, 0.85]], 4, 0xd6dde8);
}

/// Held out from a shoulder at the origin, with its head at (0, 0.25, 0.6).
fn torch(kit: &mut Kit) {
    kit.rod([0.0, -0.35, 0.45], [0.0, 0.14, 0.573], [0.018, 0.028], WOOD);
    kit.rod([0.0, 0.1, 0.562], [0.0, 0.14, 0.573], [0.04; 2], STEEL);
    kit.rod([0.0, 0.14, 0.573], [0.0, 0.25, 0.6], [0.042, 0.055], 0x3a2a24);
}

/// Its nose is up.
fn rocket(kit: &mut Kit) {
    kit.turned([0.0; 3], UP, &[[0.0, 0.04], [0.05, 0.04], [0.075, 0.2], [0.07, 0.4]], 12, WHITE);
    kit.turned([0.0; 3], UP, &[[0.07, 0.4], [0.045, 0.5], [0.0, 0.58]], 12, RED);
    kit.tapered([0.0, 0.1, 0.0], [0.28, 0.2, 0.015], [0.45, 1.0], RED);
    kit.tapered([0.0, 0.1, 0.0], [0.015, 0.2, 0.28], [1.0, 0.45], RED);
}

/// Its face is at z = 0. It has a step at its foot, for pictures to fold over.
pub(super) fn plastered_wall(kit: &mut Kit) {
    kit.block([0.0, 1.0, -0.1], [3.2, 2.0, 0.2], 0x9e9484);
    kit.block([0.0, 2.04, -0.1], [3.3, 0.08, 0.3], 0x726e6a);
    kit.block([0.0, 0.09, 0.15], [3.2, 0.18, 0.3], 0x807c76);
}
