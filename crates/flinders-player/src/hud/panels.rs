//! What is written over the view.

use flinders::World;
use flinders_render::Camera;
use flinders_scene::Game;
use glam::{IVec2, Vec2, ivec2};

use super::canvas::{CELL, Canvas, PADDING, text_size, wrap};
use super::{Colour, GOLD, GREY, PANEL, RED, SLATE, WHITE};

const MARGIN: i32 = 6;
const OPAQUE_PANEL: Colour = [14, 22, 48, 236];
const WRECK_ROW: i32 = 17;
const WRECK_COLUMNS: usize = 19;
const MOST_FUSES: usize = 16;

const SCENE_HELP: [[&str; 2]; 7] = [
    ["Click", "explode, or collect"],
    ["Drag", "look round; the right button slides"],
    ["Wheel", "go nearer or farther"],
    ["WASD, arrows", "move"],
    ["Q E, PgUp PgDn", "turn, rise and sink; C resets"],
    ["R", "the reconstruction, and back"],
    ["Drop a model", "to smash it"],
];
const RACE_HELP: [[&str; 2]; 5] = [
    ["Hold a click", "drive towards the pointer"],
    ["Up, W", "accelerate"],
    ["Down, S", "brake, then reverse"],
    ["Left Right, A D", "steer"],
    ["Enter", "be put back on the track"],
];
const MORPH_HELP: [[&str; 2]; 1] = [["M", "the next morph animation"]];
const COMMON_HELP: [[&str; 2]; 10] = [
    ["", ""],
    ["Space", "pause"],
    ["Comma, dot", "one step back, or on"],
    ["T", "slow motion"],
    ["Backspace", "rewind, or drag the bar"],
    ["N", "a new round"],
    ["", ""],
    ["P, V", "save a picture, save a replay"],
    ["L", "look: fast, smooth, PlayStation"],
    ["H, Esc", "close this"],
];

/// What is flying, lying and collected, at the top left.
pub(crate) fn counts(canvas: &mut Canvas<'_>, world: &World) {
    let (resting, collected) = (world.resting_count(), world.collected_count());
    let numbers = [world.flight_count() - resting, resting, collected].map(|count| format!("{count:>4}"));
    let (corner, width) = (IVec2::splat(MARGIN), text_size(&numbers.join("\n")).x);
    canvas.plate(corner, ivec2(10 * CELL.x + width, 3 * CELL.y - 3) + PADDING * 2, PANEL);
    canvas.text(corner + PADDING, "Flying\nAt rest\nCollected", GREY);
    for (row, (number, colour)) in (0..).zip(numbers.iter().zip([WHITE, WHITE, GOLD])) {
        canvas.text(corner + PADDING + ivec2(10 * CELL.x + width - text_size(number).x, row * CELL.y), number, colour);
    }
}

/// A heading, which may be empty, over a line, at the top of the view.
pub(crate) fn banner(canvas: &mut Canvas<'_>, heading: &str, detail: &str) {
    let top = ivec2(canvas.size.x / 2, MARGIN);
    let mut corner = top + ivec2(0, PADDING.y);
    let rows = [(heading, GOLD), (detail, WHITE)].into_iter().filter(|(text, _)| !text.is_empty());
    let size = text_size(format!("{heading}\n{detail}").trim()) + PADDING * 2;
    canvas.plate(top - ivec2(size.x / 2, 0), size, PANEL);
    for (text, colour) in rows {
        canvas.text(corner - ivec2(text_size(text).x / 2, 0), text, colour);
        corner.y += CELL.y;
    }
}

/// The seconds that are left to the timed objects, on each.
pub(crate) fn fuses(canvas: &mut Canvas<'_>, game: &Game, camera: &Camera) {
    let timed =
        game.objects().filter(|object| object.is_standing).filter_map(|object| Some((object.middle, object.fuse?)));
    for (middle, seconds) in timed.take(MOST_FUSES) {
        if let Some(pixel) = camera.project(middle, canvas.view()) {
            let (text, centre) = (seconds.ceil().to_string(), canvas.dot_at(pixel.into()));
            let size = text_size(&text) + ivec2(6, 4);
            canvas.plate(centre - size / 2, size, [14, 22, 48, 150]);
            canvas.text(centre - size / 2 + ivec2(3, 2), &text, if seconds <= 3.0 { GOLD } else { WHITE });
        }
    }
}

/// Words beside the pointer.
pub(crate) fn tip(canvas: &mut Canvas<'_>, pointer: Vec2, text: &str) {
    let size = text_size(text) + PADDING * 2;
    let corner = (canvas.dot_at(pointer) + ivec2(8, 8)).min(canvas.size - size - 2);
    if !text.is_empty() {
        canvas.label(corner + ivec2(size.x / 2, 0), text, WHITE, PANEL);
    }
}

/// The collected share of each of the latest wrecks, at the top right.
pub(crate) fn wrecks(canvas: &mut Canvas<'_>, game: &Game) {
    let all = Vec::from_iter(game.world().wrecks());
    let shown = &all[all.len().saturating_sub(((canvas.size.y - 60) / WRECK_ROW).max(1) as usize)..];
    let width = (WRECK_COLUMNS as i32 + 5) * CELL.x - 1;
    let size = ivec2(width, shown.len() as i32 * WRECK_ROW - 5) + PADDING * 2;
    let corner = ivec2(canvas.size.x - MARGIN - size.x, 36);
    if !shown.is_empty() {
        canvas.plate(corner, size, PANEL);
    }
    for (row, wreck) in (0..).zip(shown) {
        let prop = wreck.tag.checked_sub(1).and_then(|index| game.scene().objects.get(index as usize));
        let name = prop.map(|prop| prop.name.clone()).filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| format!("object {}", wreck.tag));
        let (at, percent) = (corner + PADDING + ivec2(0, row * WRECK_ROW), (wreck.share * 100.0).floor());
        let line = format!("{name:WRECK_COLUMNS$.WRECK_COLUMNS$}{percent:>4}%");
        canvas.text(at, &line, if wreck.share == 1.0 { GOLD } else { WHITE });
        canvas.fill(at + ivec2(0, CELL.y), ivec2(width, 2), SLATE);
        canvas.fill(at + ivec2(0, CELL.y), ivec2((width as f32 * wreck.share) as i32, 2), GOLD);
    }
}

/// Why the files could not be reloaded, along the bottom of the view.
pub(crate) fn mistake(canvas: &mut Canvas<'_>, message: &str) {
    let width = canvas.size.x - 2 * MARGIN;
    let text = wrap(message, (width - 2 * PADDING.x - 2) / CELL.x, canvas.size.y / CELL.y / 2);
    let size = ivec2(width, text_size(&text).y + CELL.y + 4 + 2 * PADDING.y);
    let corner = ivec2(MARGIN, canvas.size.y - MARGIN - size.y);
    canvas.plate(corner, size, [52, 14, 24, 232]);
    canvas.fill(corner, ivec2(2, size.y), RED);
    canvas.text(corner + PADDING + ivec2(2, 0), "Not reloaded: the last good version is running", RED);
    canvas.text(corner + PADDING + ivec2(2, CELL.y + 4), &text, WHITE);
}

pub(crate) fn help(canvas: &mut Canvas<'_>, is_race: bool, has_morphs: bool) {
    let own: &[[&str; 2]] = if is_race { &RACE_HELP } else { &SCENE_HELP };
    let rows = [own, &MORPH_HELP[..usize::from(has_morphs)], &COMMON_HELP].concat();
    let [keys, meanings] = [0, 1].map(|column| Vec::from_iter(rows.iter().map(|row| row[column])).join("\n"));
    let (indent, padding) = (text_size(&keys).x + 2 * CELL.x, PADDING * 2);
    let size = text_size(&meanings) + ivec2(indent, 0) + padding * 2;
    let corner = ((canvas.size - size) / 2).max(IVec2::ZERO);
    canvas.plate(corner, size, OPAQUE_PANEL);
    canvas.text(corner + padding, &keys, GOLD);
    canvas.text(corner + padding + ivec2(indent, 0), &meanings, WHITE);
}
