//! The built-in sprites and models. All are worked out here, from exactly rounded arithmetic and
//! `libm`, so they have the same bits on every machine.

mod bits;
mod dungeon;
mod fire;
mod kit;
mod marks;
mod models;
mod paint;

use std::sync::OnceLock;

use flinders::{Material, Mesh, Sprite, Texture};
use glam::Vec2;

use paint::Pixel;

/// How a sheet's frames are used unless a file says otherwise.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Playback {
    Once,
    Loop,
    /// Each is a still of its own.
    Variants,
}

struct Drawing {
    name: &'static str,
    side: u32,
    frames: u32,
    playback: Playback,
    /// From a point, with x and y from -1 to 1 and +y up, and the number of the frame.
    paint: fn(Vec2, u32) -> Pixel,
}

const FRAME_MS: u32 = 60;

const DRAWINGS: [Drawing; 20] = {
    use Playback::{Once, Variants};
    [
        Drawing { name: "flame", side: 64, frames: fire::FLAME_FRAMES, playback: Once, paint: fire::flame },
        Drawing { name: "explosion", side: 96, frames: fire::BLAST_FRAMES, playback: Once, paint: fire::explosion },
        Drawing { name: "burst", side: 96, frames: bits::BURST_FRAMES, playback: Once, paint: bits::burst },
        Drawing { name: "smoke", side: 64, frames: 4, playback: Variants, paint: fire::smoke },
        Drawing { name: "glow", side: 64, frames: 1, playback: Once, paint: fire::glow },
        Drawing { name: "spark", side: 32, frames: 1, playback: Once, paint: fire::spark },
        Drawing { name: "twinkle", side: 48, frames: 1, playback: Once, paint: fire::twinkle },
        Drawing { name: "ring", side: 128, frames: 1, playback: Once, paint: fire::ring },
        Drawing { name: "star", side: 48, frames: 1, playback: Once, paint: bits::star },
        Drawing { name: "drop", side: 32, frames: 1, playback: Once, paint: bits::drop },
        Drawing { name: "splat", side: 64, frames: 4, playback: Variants, paint: bits::splat },
        Drawing { name: "debris", side: 32, frames: 10, playback: Variants, paint: bits::debris },
        Drawing { name: "toy-bits", side: 64, frames: 5, playback: Variants, paint: bits::toy },
        Drawing { name: "stain", side: 96, frames: 4, playback: Variants, paint: marks::stain },
        Drawing { name: "hole", side: 64, frames: 4, playback: Variants, paint: marks::hole },
        Drawing { name: "scorch", side: 96, frames: 2, playback: Variants, paint: marks::scorch },
        Drawing { name: "ripple", side: 48, frames: 1, playback: Once, paint: marks::ripple },
        Drawing { name: "band", side: 32, frames: 1, playback: Once, paint: marks::band },
        Drawing { name: "swish", side: 64, frames: 1, playback: Once, paint: marks::swish },
        Drawing { name: "leaf", side: 32, frames: 1, playback: Once, paint: marks::leaf },
    ]
};

pub(crate) fn sprites() -> impl Iterator<Item = &'static str> {
    DRAWINGS.iter().map(|drawing| drawing.name)
}

pub(crate) fn sprite(name: &str) -> Option<(Vec<(Sprite, u32)>, Playback)> {
    static SHEETS: [OnceLock<Texture>; DRAWINGS.len()] = [const { OnceLock::new() }; DRAWINGS.len()];
    let index = sprites().position(|known| known == name)?;
    let Drawing { side, frames, playback, .. } = DRAWINGS[index];
    let sheet = SHEETS[index].get_or_init(|| DRAWINGS[index].sheet());
    let frame = |number| (Sprite::new(sheet.clone()).region([number * side, 0, side, side]), FRAME_MS);
    Some(((0..frames).map(frame).collect(), playback))
}

impl Drawing {
    fn sheet(&self) -> Texture {
        let (side, width) = (self.side, self.side * self.frames);
        let coordinate = |pixel: u32| (2 * pixel + 1) as f32 / side as f32 - 1.0;
        let texel = |index: u32| {
            let (x, y) = (index % width, index / width);
            (self.paint)(Vec2::new(coordinate(x % side), -coordinate(y)), x / side).to_bytes()
        };
        Texture::new(width, side, (0..width * side).flat_map(texel).collect()).expect("the pixels fill the sheet")
    }
}

pub(crate) fn models() -> impl Iterator<Item = &'static str> {
    models::MODELS.iter().map(|(name, _)| *name).chain(["crate", "block"])
}

pub(crate) fn model(name: &str) -> Option<Mesh> {
    match name {
        "crate" => return Some(crate::wooden_crate()),
        "block" => return Some(block().expect("the block is sound")),
        _ => {}
    }
    let mut kit = kit::Kit::default();
    (models::MODELS.iter().find(|(known, _)| *known == name)?.1)(&mut kit);
    Some(kit.finish())
}

/// The wall of an effect's preview, whose face is this far along -z.
pub(crate) fn preview_wall(distance: f32) -> Mesh {
    let mut kit = kit::Kit::default();
    kit.origin.z = -distance;
    models::plastered_wall(&mut kit);
    kit.finish()
}

/// A toy block of six textured quads, as a console model would have.
fn block() -> Result<Mesh, flinders::Error> {
    let face = Drawing { name: "block", side: 128, frames: 1, playback: Playback::Once, paint: bits::block }.sheet();
    let cube = Mesh::cuboid([1.0; 3])?.with_material(0, Material::default().name("block").texture(face))?;
    let raised = Vec::from_iter(cube.vertices().map(|vertex| vertex.position).map(|[x, y, z]| [x, y + 0.5, z]));
    cube.posed(&raised, None)
}
