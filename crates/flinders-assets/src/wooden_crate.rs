//! The built-in model: a wooden crate, whose boards and texture are both worked out here.

use flinders::{Material, Mesh, MeshBuilder, Texture, Vertex};
use glam::{Vec2, Vec3};

const SIDE: u32 = 256;
/// The texture is this many boards, lying one above another. The last two are the frame's.
const STRIPS: u32 = 8;
const STRIP: u32 = SIDE / STRIPS;
const BOARDS: u32 = 4;
/// The width of the frame, and how far the boards and the brace are set back behind it.
const FRAME: f32 = 0.13;
const RECESS: f32 = 0.045;
const BRACE_RECESS: f32 = 0.012;
const INNER: f32 = 0.5 - FRAME;

/// A textured crate of hollow wood with a frame and braces, one unit on each side, standing on the origin.
///
/// ```
/// assert_eq!(flinders_assets::wooden_crate().bounds(), [[-0.5, 0.0, -0.5], [0.5, 1.0, 0.5]]);
/// ```
pub fn wooden_crate() -> Mesh {
    let mut builder = MeshBuilder::default();
    let pixels = (0..SIDE * SIDE).flat_map(|index| texel(index % SIDE, index / SIDE)).collect();
    let texture = Texture::new(SIDE, SIDE, pixels).expect("the pixels fill the texture");
    let material = builder.add_material(Material::default().name("wood").made_of("hollow wood").texture(texture));
    let (x, y, z) = (Vec3::X, Vec3::Y, Vec3::Z);
    let sides = [(x, y), (-z, y), (-x, y), (z, y), (x, -z), (x, z)];
    // The boards come first, since classic rules break only the first few faces.
    for (index, (right, up)) in (0..).zip(sides) {
        Side { builder: &mut builder, material, right, up }.add_boards(index);
    }
    for (index, (right, up)) in sides.into_iter().enumerate() {
        let mut side = Side { builder: &mut builder, material, right, up };
        side.add_frame();
        if up == y {
            side.add_brace(if index % 2 == 0 { 1.0 } else { -1.0 });
        }
    }
    builder.build().expect("the crate's faces are sound")
}

/// One side, in coordinates across it, up it and in from it.
struct Side<'a> {
    builder: &'a mut MeshBuilder,
    material: u32,
    right: Vec3,
    up: Vec3,
}

impl Side<'_> {
    /// Each corner has its place along and across one of the texture's boards, and its brightness.
    fn add_face(&mut self, strip: u32, corners: &[(Vec3, Vec2, u8)]) {
        let vertices = corners.iter().map(|&(at, on_board, light)| {
            let position =
                self.right * at.x + self.up * at.y + self.right.cross(self.up) * (0.5 - at.z) + Vec3::Y / 2.0;
            let inset = Vec2::splat(0.5) + on_board * Vec2::new(SIDE as f32 - 1.0, STRIP as f32 - 1.0);
            let uv = (inset + Vec2::Y * (strip * STRIP) as f32) / SIDE as f32;
            Vertex::at(position.to_array()).uv(uv.to_array()).colour([light, light, light, 255])
        });
        let indices: Vec<u32> = vertices.map(|vertex| self.builder.add_vertex(vertex)).collect();
        self.builder.add_face(&indices, self.material);
    }

    /// A quad whose first edge runs along a board.
    fn add_plank(&mut self, strip: u32, corners: [Vec3; 4], across: [f32; 2], light: [u8; 2]) {
        let places = [(0.0, 0), (1.0, 0), (1.0, 1), (0.0, 1)];
        let corner = |at: usize| (corners[at], Vec2::new(places[at].0, across[places[at].1]), light[places[at].1]);
        self.add_face(strip, &[0, 1, 2, 3].map(corner));
    }

    /// The step down from an edge to the boards, darker at the bottom.
    fn add_step(&mut self, from: Vec3, to: Vec3) {
        self.add_plank(STRIPS - 1, [from, to, to.with_z(RECESS), from.with_z(RECESS)], [0.1, 0.3], [235, 150]);
    }

    fn add_frame(&mut self) {
        for (turn, direction) in [Vec2::X, Vec2::Y, Vec2::NEG_X, Vec2::NEG_Y].into_iter().enumerate() {
            let at = |x: f32, y: f32| direction.rotate(Vec2::new(x, y)).extend(0.0);
            let outline = [(-0.5, -0.5), (0.5, -0.5), (INNER, -INNER), (-INNER, -INNER)];
            let corners = outline.map(|(x, y)| (at(x, y), Vec2::new(x + 0.5, (y + 0.5) / FRAME), 255));
            self.add_face(STRIPS - 1 - turn as u32 % 2, &corners);
            self.add_step(at(-INNER, -INNER), at(INNER, -INNER));
        }
    }

    fn add_boards(&mut self, side: u32) {
        let height = |board: u32| -INNER + 2.0 * INNER * board as f32 / BOARDS as f32;
        for board in 0..BOARDS {
            let outline = [(-INNER, board), (INNER, board), (INNER, board + 1), (-INNER, board + 1)];
            let corners = outline.map(|(x, edge)| Vec3::new(x, height(edge), RECESS));
            let light = [board, board + 1].map(|edge| if edge % BOARDS == 0 { 205 } else { 255 });
            self.add_plank((side * 5 + board) % (STRIPS - 2), corners, [1.0, 0.0], light);
        }
    }

    fn add_brace(&mut self, slant: f32) {
        let (direction, cut) = (if slant > 0.0 { Vec2::X } else { Vec2::Y }, FRAME * 0.72);
        let half = [Vec2::splat(-INNER), Vec2::new(cut - INNER, -INNER), Vec2::new(INNER, INNER - cut)];
        let corners = [half, half.map(|corner| -corner)].concat().into_iter().map(|corner| {
            let on_board = Vec2::new((corner.x + corner.y) / INNER / 4.0, (corner.y - corner.x) / cut / 2.0) + 0.5;
            (direction.rotate(corner).extend(BRACE_RECESS), on_board, 245)
        });
        let corners: Vec<_> = corners.collect();
        self.add_face(STRIPS - 2, &corners);
        self.add_step(corners[2].0, corners[1].0);
        self.add_step(corners[5].0, corners[4].0);
    }
}

fn texel(x: u32, y: u32) -> [u8; 4] {
    let (strip, at) = (y / STRIP, Vec2::new(x as f32, (y % STRIP) as f32) + 0.5);
    let is_frame = strip >= STRIPS - 2;
    let chance = |salt: u32| hash(strip, salt, 77);

    // The grain is the contour lines of a slope that noise and a knot push about.
    let knot = (at - Vec2::new(50.0 + 156.0 * chance(1), 10.0 + 12.0 * chance(2))) / Vec2::new(13.0, 5.0);
    let swell = if strip % 2 == 0 { 1.0 / (1.0 + knot.length_squared()) } else { 0.0 };
    let contour = at.y * 0.17 + noise(at / Vec2::new(70.0, 14.0), strip) * 1.7 + swell * 2.2;
    let ring = (contour.fract() * 2.0 - 1.0).abs();
    let fibres = noise(at / Vec2::new(22.0, 1.2), strip + 20);
    let darkness = ring * ring * ring * 0.42 + fibres * 0.3 + swell * swell * 0.55 + chance(3) * 0.16;
    let (pale, dark) = match is_frame {
        true => (Vec3::new(186.0, 124.0, 66.0), Vec3::new(104.0, 60.0, 30.0)),
        false => (Vec3::new(244.0, 196.0, 122.0), Vec3::new(164.0, 102.0, 50.0)),
    };
    let mut colour = pale.lerp(dark, darkness.min(1.0));

    let from_edge = at.y.min(STRIP as f32 - at.y);
    let from_end = at.x.min(SIDE as f32 - at.x);
    colour *= match is_frame {
        true if from_edge < 2.0 => 1.18,
        true => 1.0,
        false if from_edge < 1.0 => 0.42,
        false => (0.84 + from_edge * 0.04).min(1.0) * (0.8 + from_end * 0.01).min(1.0),
    };
    let nails: &[Vec2] =
        if is_frame { &[Vec2::new(36.0, 16.0)] } else { &[Vec2::new(14.0, 9.0), Vec2::new(14.0, 23.0)] };
    for &nail in nails {
        let offset = (Vec2::new(from_end, at.y) - nail) / if is_frame { Vec2::splat(4.2) } else { Vec2::new(4.0, 2.2) };
        let iron = Vec3::new(84.0, 84.0, 96.0) * (1.45 - offset.length() * 0.9);
        colour = colour.lerp(iron, ((1.15 - offset.length()) * 4.0).clamp(0.0, 1.0));
    }
    [colour.x as u8, colour.y as u8, colour.z as u8, 255]
}

/// Smooth noise from 0 to 1, for coordinates that are not negative.
fn noise(at: Vec2, seed: u32) -> f32 {
    let ease = at.fract() * at.fract() * (3.0 - 2.0 * at.fract());
    let row = |y: u32| hash(at.x as u32, y, seed) * (1.0 - ease.x) + hash(at.x as u32 + 1, y, seed) * ease.x;
    row(at.y as u32) * (1.0 - ease.y) + row(at.y as u32 + 1) * ease.y
}

fn hash(x: u32, y: u32, seed: u32) -> f32 {
    (flinders_math::Digester::of(&(x, y, seed)) >> 48) as f32 / 65_536.0
}
