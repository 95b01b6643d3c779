//! Islands, peaks and boats in the sea round the track.

use flinders_math::Stream;
use glam::{Vec3, vec3};

use super::road::{PAINT, RED};
use super::sketch::{Colour, Sketch, Tiles, pick, ring, shade};
use crate::race::course::Course;
use crate::race::units::{point_f32, unit_out};

const SHALLOWS: Colour = [84, 200, 214];
const SAND: Colour = [240, 220, 160];
const GRASS: Colour = [96, 184, 84];
const LEAVES: Colour = [44, 150, 76];
const ROCK: Colour = [150, 138, 128];
/// Enough for 15 km of road, and spread more thinly on a longer one.
const MOST_SITES: usize = 700;

pub(super) fn scatter(course: &Course, sea_level: f32, tiles: &mut Tiles) {
    let road: Vec<Vec3> =
        course.stations().step_by(2).map(|at| Vec3::from(point_f32(at.position)).with_y(sea_level)).collect();
    let (mut stream, mut taken) = (Stream::new(1), Vec::<(Vec3, f32)>::new());
    for (index, station) in course.stations().step_by(7.max(2 * road.len() / MOST_SITES)).enumerate() {
        let right = Vec3::from(unit_out(station.heading)).cross(Vec3::Y);
        for side in [-1.0, 1.0] {
            let is_peak = (index + usize::from(side > 0.0) * 2) % 4 == 0;
            let radius = if is_peak { pick(&mut stream, 50.0, 110.0) } else { pick(&mut stream, 8.0, 20.0) };
            let offset = radius + if is_peak { pick(&mut stream, 70.0, 240.0) } else { pick(&mut stream, 13.0, 45.0) };
            let centre = Vec3::from(point_f32(station.position)).with_y(sea_level) + right * side * offset;
            let is_clear = road.iter().all(|at| at.distance(centre) > radius + if is_peak { 45.0 } else { 12.0 });
            if !is_clear
                || taken
                    .iter()
                    .any(|&(at, other)| at.distance(centre) < (radius + other) * if is_peak { 0.7 } else { 1.2 })
            {
                continue;
            }
            taken.push((centre, radius));
            match (is_peak, stream.between(0, 9)) {
                (true, _) => peak(tiles.at(centre), centre, radius, &mut stream),
                (false, 0) => boat(tiles.at(centre), centre, right),
                (false, kind) => islet(tiles.at(centre), centre, radius, kind == 1, &mut stream),
            }
        }
    }
}

/// Rings of (share of the radius, height, colour of the band inside it), roughened, up to a point.
fn mound(sketch: &mut Sketch, centre: Vec3, radius: f32, rings: &[(f32, f32, Colour)], stream: &mut Stream) {
    const SIDES: usize = 9;
    let coast: Vec<Vec3> =
        ring(Vec3::ZERO, radius, SIDES).into_iter().map(|spoke| spoke * pick(stream, 0.72, 1.0)).collect();
    let mut contour = |&(share, height, _): &(f32, f32, Colour)| -> Vec<Vec3> {
        let rough = if share > 0.0 && height > 1.0 { 0.16 } else { 0.0 };
        coast
            .iter()
            .map(|&spoke| centre + spoke * share + Vec3::Y * height * (1.0 + pick(stream, -rough, rough)))
            .collect()
    };
    let contours: Vec<_> = rings.iter().map(&mut contour).collect();
    for (pair, &(.., colour)) in contours.windows(2).zip(rings) {
        for (this, next) in (0..SIDES).map(|side| (side, (side + 1) % SIDES)) {
            sketch.polygon(&[pair[0][this], pair[0][next], pair[1][next]], colour);
            sketch.polygon(&[pair[0][this], pair[1][next], pair[1][this]], colour);
        }
    }
}

fn peak(sketch: &mut Sketch, centre: Vec3, radius: f32, stream: &mut Stream) {
    let height = radius * pick(stream, 0.45, 0.85);
    let rings = [
        (1.0, 0.0, SAND),
        (0.93, 1.0, GRASS),
        (0.66, height * 0.25, LEAVES),
        (0.42, height * 0.55, ROCK),
        (0.17, height * 0.85, shade(ROCK, 1.15)),
        (0.0, height * 1.05, ROCK),
    ];
    mound(sketch, centre, radius, &rings, stream);
}

fn islet(sketch: &mut Sketch, centre: Vec3, radius: f32, has_lighthouse: bool, stream: &mut Stream) {
    let rings = [(1.3, 0.05, SHALLOWS), (1.0, 0.05, SAND), (0.75, 0.9, GRASS), (0.4, 2.2, GRASS), (0.0, 2.8, GRASS)];
    mound(sketch, centre, radius, &rings, stream);
    if has_lighthouse {
        return lighthouse(sketch, centre + Vec3::Y * 2.0);
    }
    for foot in ring(centre + Vec3::Y, radius * 0.36, 2 + radius as usize / 6) {
        palm(sketch, foot + vec3(pick(stream, -1.5, 1.5), 0.0, pick(stream, -1.5, 1.5)), stream);
    }
}

fn palm(sketch: &mut Sketch, foot: Vec3, stream: &mut Stream) {
    let (height, lean) = (pick(stream, 9.0, 14.0), vec3(pick(stream, -2.5, 2.5), 0.0, pick(stream, -2.5, 2.5)));
    let trunk = |share: f32| foot + Vec3::Y * height * share + lean * share * share;
    for (part, [low, high]) in [[0.0, 0.4], [0.4, 0.75], [0.75, 1.0]].into_iter().enumerate() {
        let bark = shade([164, 120, 76], 1.0 - (part % 2) as f32 * 0.12);
        sketch.band(&ring(trunk(low), 0.5 - low * 0.25, 4), &ring(trunk(high), 0.5 - high * 0.25, 4), |_| bark);
    }
    for outwards in ring(Vec3::ZERO, 1.0, 7) {
        let (top, across, green) = (trunk(1.0), outwards.cross(Vec3::Y) * 0.85, shade(LEAVES, pick(stream, 0.9, 1.3)));
        let (bend, tip) =
            (top + outwards * 2.3 + Vec3::Y * 0.9, top + outwards * 4.8 - Vec3::Y * pick(stream, 0.6, 2.0));
        for side in [across, -across] {
            sketch.polygon(&[top, bend + side - Vec3::Y * 0.6, tip, bend], green);
        }
    }
}

fn lighthouse(sketch: &mut Sketch, foot: Vec3) {
    let levels =
        [(0.0, 2.6, PAINT), (4.0, 2.3, RED), (8.0, 2.0, PAINT), (12.0, 1.7, RED), (16.0, 1.5, ROCK), (16.3, 2.3, ROCK)];
    let lantern = [(16.6, 1.2, [255, 240, 150]), (18.6, 1.2, RED), (18.6, 1.9, RED), (20.6, 0.01, RED)];
    for pair in [&levels[..], &lantern].concat().windows(2) {
        let [low, high] = [pair[0], pair[1]].map(|(height, radius, _)| ring(foot + Vec3::Y * height, radius, 8));
        sketch.band(&low, &high, |_| pair[0].2);
    }
}

fn boat(sketch: &mut Sketch, centre: Vec3, across: Vec3) {
    let (bow, mast) = (across.cross(Vec3::Y), centre + Vec3::Y * 1.6);
    let deck = [bow * 5.0, across * 1.5, across * 1.2 - bow * 4.0, across * -1.2 - bow * 4.0, across * -1.5];
    let rim = deck.map(|corner| centre + corner + Vec3::Y * 1.1);
    sketch.band(&deck.map(|corner| centre + corner * 0.8), &rim, |_| RED);
    sketch.polygon(&rim, SAND);
    sketch.lamp(&[mast, mast + Vec3::Y * 10.0, mast - bow * 3.6 + across * 2.4], PAINT);
    sketch.lamp(&[mast + bow * 0.3, mast + Vec3::Y * 8.5, mast + bow * 4.6 - across], [255, 214, 90]);
}
