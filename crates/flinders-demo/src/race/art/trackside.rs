//! The starting line, and what stands beside the road.

use flinders::track::Track;
use glam::Vec3;

use super::road::{CONCRETE, PAINT, RED};
use super::sketch::{Sketch, Tiles};
use crate::race::course::{Course, Station, TOP_SPEED};
use crate::race::units::{float, point_f32, unit_out};

const BLACK: [u8; 3] = [32, 32, 40];
const FLAGS: [[u8; 3]; 4] = [[255, 204, 36], RED, [40, 190, 220], PAINT];

/// A station's middle, its heading, its right, and its left and right edges.
fn frame(station: &Station) -> (Vec3, Vec3, Vec3, [Vec3; 2]) {
    let (middle, ahead) = (Vec3::from(point_f32(station.position)), Vec3::from(unit_out(station.heading)));
    let (right, [to_left, to_right]) = (ahead.cross(Vec3::Y), station.edges.map(|edge| float(edge) as f32 + 0.6));
    (middle, ahead, right, [middle - right * to_left, middle + right * to_right])
}

fn chequers(sketch: &mut Sketch, [from, to]: [Vec3; 2], row: Vec3, glows: bool) {
    let columns = (from.distance(to) / row.length()).round().max(1.0) as u32;
    let step = (to - from) / columns as f32;
    for (column, line) in (0..columns).flat_map(|column| [(column, 0), (column, 1)]) {
        let corner = from + step * column as f32 + row * line as f32;
        let square = [corner, corner + step, corner + step + row, corner + row];
        let colour = [BLACK, PAINT][(column + line) as usize % 2];
        if glows { sketch.lamp(&square, colour) } else { sketch.polygon(&square, colour) }
    }
}

pub(super) fn gantry(track: &Track, course: &Course, sea_level: f32, tiles: &mut Tiles) {
    let links = track.lap_links();
    let line = if track.is_circuit() { (links[0], 0.0) } else { (links[links.len() - 1], 1e9) };
    let (middle, ahead, right, edges) = frame(course.station(course.cursor(line, 0)));
    let sketch = tiles.at(middle);
    chequers(
        sketch,
        [edges[0] + right * 0.6, edges[1] - right * 0.6].map(|edge| edge + Vec3::Y * 0.03),
        ahead * 0.9,
        false,
    );
    let posts = [edges[0] - right * 0.6, edges[1] + right * 0.6];
    chequers(sketch, posts.map(|post| post + Vec3::Y * 5.6), Vec3::Y * 0.8, true);
    sketch.block(
        posts[0].midpoint(posts[1]) + Vec3::Y * 7.45,
        [(posts[1] - posts[0]) / 2.0, Vec3::Y * 0.25, ahead * 0.3],
        RED,
    );
    for post in posts {
        let (top, foot) = (middle.y + 8.0, sea_level.max(middle.y - 30.0));
        sketch.block(post.with_y((top + foot) / 2.0), [right * 0.35, Vec3::Y * (top - foot) / 2.0, ahead * 0.35], RED);
    }
}

/// Arrows round the outside of bends, and flags along the straights.
pub(super) fn signs(course: &Course, tiles: &mut Tiles) {
    const OPEN: f32 = 9.0;
    let stations: Vec<&Station> = course.stations().collect();
    for (index, run) in stations.windows(4).enumerate().step_by(4) {
        let (middle, ahead, right, edges) = frame(run[0]);
        let (later, turned, ..) = frame(run[3]);
        let (turn, is_joined) = (turned.dot(right), later.distance(middle) < 15.0);
        let side = if turn.abs() > 0.1 { usize::from(turn < 0.0) } else { index / 8 % 2 };
        // Where the ground goes on, another road may be there.
        if !is_joined || !run[0].has_ground || edges[side].distance(middle) > OPEN {
            continue;
        }
        let outwards = right * (side as f32 * 2.0 - 1.0);
        if turn.abs() > 0.1 {
            arrow(tiles.at(middle), edges[side] + outwards * 0.9, ahead, -outwards);
        } else if index % 8 == 0 && run[0].speed > TOP_SPEED / 2 {
            flag(tiles.at(middle), edges[side], outwards, FLAGS[index / 8 % FLAGS.len()]);
        }
    }
}

fn arrow(sketch: &mut Sketch, foot: Vec3, ahead: Vec3, inwards: Vec3) {
    let centre = foot + Vec3::Y * 1.7;
    sketch.block(foot + Vec3::Y * 0.2 + ahead * 0.1, [inwards * 0.07, Vec3::Y, ahead * 0.07], CONCRETE);
    sketch.block(foot + inwards - Vec3::Y * 0.7, [inwards, Vec3::Y * 0.1, ahead * 0.1], CONCRETE);
    let at = |across: f32, up: f32| centre + inwards * across + Vec3::Y * up;
    sketch.lamp(&[at(-0.8, -0.7), at(0.8, -0.7), at(0.8, 0.7), at(-0.8, 0.7)], FLAGS[0]);
    for up in [-0.6, 0.6] {
        sketch.lamp(
            &[at(-0.55, up), at(0.0, up), at(0.55, 0.0), at(0.0, 0.0)].map(|corner| corner - ahead * 0.03),
            BLACK,
        );
    }
}

fn flag(sketch: &mut Sketch, foot: Vec3, outwards: Vec3, colour: [u8; 3]) {
    sketch.block(foot + Vec3::Y * 2.2, [Vec3::X * 0.07, Vec3::Y * 3.0, Vec3::Z * 0.07], PAINT);
    let top = foot + Vec3::Y * 5.2;
    sketch.lamp(&[top, top - Vec3::Y * 1.3, top - Vec3::Y * 0.65 + outwards * 2.2], colour);
}
