//! A track seen from above.

use flinders::track::{Face, Track, TrackDef, Up};
use flinders_render::Picture;
use glam::{DVec2, Vec2};

const SIZE: [u32; 2] = [1000, 750];
const MARGIN: f32 = 44.0;
/// The map is drawn this many times too large and then shrunk, which smooths its edges.
const FINE: u32 = 2;
const MOST_MARKED: usize = 200;

const PAPER: [u8; 4] = [22, 27, 40, 255];
const LOW_GROUND: [u8; 4] = [78, 88, 112, 255];
const HIGH_GROUND: [u8; 4] = [158, 168, 190, 255];
const WALL: [u8; 4] = [226, 230, 240, 255];
const LAP: [u8; 4] = [255, 206, 84, 255];
const BRANCH: [u8; 4] = [96, 200, 255, 255];
const START: [u8; 4] = [120, 235, 140, 255];
const PROBLEM: [u8; 4] = [255, 84, 96, 255];

/// Fits a track's plan into a rectangle of pixels.
#[derive(Clone, Copy, Debug)]
pub(crate) struct MapProjection {
    up: Up,
    middle: DVec2,
    scale: f64,
    centre: Vec2,
}

impl MapProjection {
    pub(crate) fn new(up: Up, points: impl Iterator<Item = [f64; 3]>, centre: Vec2, size: Vec2) -> Self {
        let flat = points.map(|point| flatten(up, point));
        let (low, high) = flat.fold((DVec2::MAX, DVec2::MIN), |(low, high), point| (low.min(point), high.max(point)));
        Self { up, middle: (low + high) / 2.0, scale: (size.as_dvec2() / (high - low)).min_element(), centre }
    }

    pub(crate) fn place(&self, point: [f64; 3]) -> Vec2 {
        self.centre + ((flatten(self.up, point) - self.middle) * self.scale).as_vec2()
    }
}

/// As seen from above, with x to the right.
fn flatten(up: Up, [x, y, z]: [f64; 3]) -> DVec2 {
    DVec2::new(x, if up == Up::Y { z } else { -y })
}

/// Each link's points, with its nodes.
pub(crate) fn paths(def: &TrackDef) -> impl Iterator<Item = Vec<[f64; 3]>> + '_ {
    def.links.iter().map(|link| {
        let [from, to] = [link.from, link.to].map(|node| def.nodes[node as usize].position);
        [from].into_iter().chain(link.points.iter().map(|point| point.position)).chain([to]).collect()
    })
}

/// A map of a track: its ground by height, walls, paths with their direction, starts and problems.
pub fn track_map(track: &Track) -> Picture {
    let (def, size) = (track.to_def(), Vec2::from(SIZE.map(|side| (side * FINE) as f32)));
    let outline = paths(&def).flatten().chain(def.starts.iter().map(|start| start.position));
    let plan = MapProjection::new(def.up, outline, size / 2.0, size - 2.6 * MARGIN * FINE as f32);
    let mut fine = Picture::new(SIZE[0] * FINE, SIZE[1] * FINE);
    fine.pixels_mut().fill(PAPER);
    draw_faces(&mut fine, track, &plan);
    let mut on_lap = vec![false; def.links.len()];
    track.lap_links().iter().for_each(|&link| on_lap[link as usize] = true);
    for (link, points) in (0..).zip(paths(&def)) {
        let colour = if on_lap[link as usize] { LAP } else { BRANCH };
        for pair in points.windows(2) {
            fine.line(plan.place(pair[0]).into(), plan.place(pair[1]).into(), 3, colour);
        }
        draw_arrows(&mut fine, track, link, &plan, colour);
    }
    def.nodes.iter().for_each(|node| disc(&mut fine, plan.place(node.position), 7.0, WALL));
    def.starts.iter().for_each(|start| disc(&mut fine, plan.place(start.position), 5.0, START));
    if let Some(line) = track.pose_along(track.lap_links()[0], 0.0) {
        let (at, across) = (plan.place(line.position), heading(&plan, line.forward).perp() * 26.0);
        fine.line((at - across).into(), (at + across).into(), 6, START);
    }
    let problems = track.problems();
    for problem in problems.iter().take(MOST_MARKED) {
        let at = plan.place(problem.position());
        for arm in [Vec2::splat(13.0), Vec2::new(13.0, -13.0)] {
            fine.line((at - arm).into(), (at + arm).into(), 5, PROBLEM);
        }
    }
    let mut picture = shrink(&fine);
    caption(&mut picture, track, problems.len(), plan.scale / f64::from(FINE));
    picture
}

fn heading(plan: &MapProjection, forward: [f32; 3]) -> Vec2 {
    flatten(plan.up, forward.map(f64::from)).as_vec2()
}

fn draw_faces(picture: &mut Picture, track: &Track, plan: &MapProjection) {
    let axis = if track.up() == Up::Y { 1 } else { 2 };
    let height = |face: &Face| face.corners.iter().map(|corner| corner[axis]).sum::<f64>() / face.corners.len() as f64;
    let mut faces: Vec<_> = track.faces().map(|face| (height(&face), face)).collect();
    faces.sort_by(|a, b| a.0.total_cmp(&b.0));
    let [low, high] = [faces.first(), faces.last()].map(|face| face.map_or(0.0, |face| face.0));
    for (height, face) in &faces {
        let corners: Vec<Vec2> = face.corners.iter().map(|&corner| plan.place(corner)).collect();
        if face.bits & Face::GROUND != 0 {
            let share = if high > low { (height - low) / (high - low) } else { 0.3 };
            let mix = |at: usize| f64::from(LOW_GROUND[at]) * (1.0 - share) + f64::from(HIGH_GROUND[at]) * share;
            fill(picture, &corners, std::array::from_fn(|at| mix(at).round() as u8));
        } else if face.bits & Face::WALL != 0 {
            corners.windows(2).for_each(|pair| picture.line(pair[0].into(), pair[1].into(), 2, WALL));
        }
    }
}

fn draw_arrows(picture: &mut Picture, track: &Track, link: u32, plan: &MapProjection, colour: [u8; 4]) {
    let length = track.link(link).map_or(0.0, |link| link.length);
    let count = (length * plan.scale / 420.0).round().clamp(1.0, 64.0);
    for pose in (0..count as u32).filter_map(|arrow| track.pose_along(link, length * (f64::from(arrow) + 0.5) / count))
    {
        let (at, ahead) = (plan.place(pose.position), heading(plan, pose.forward) * 14.0);
        fill(picture, &[at + ahead, at - ahead + ahead.perp() * 0.8, at - ahead - ahead.perp() * 0.8], colour);
    }
}

/// Fills a convex polygon.
pub(crate) fn fill(picture: &mut Picture, corners: &[Vec2], colour: [u8; 4]) {
    let [width, height] = picture.size().map(|side| side as f32);
    let (top, bottom) = corners.iter().fold((height, 0.0f32), |(top, bottom), at| (top.min(at.y), bottom.max(at.y)));
    for row in top.max(0.0).round() as u32..bottom.min(height).round() as u32 {
        let (y, edges) = (row as f32 + 0.5, corners.iter().zip(corners.iter().cycle().skip(1)));
        let crossings =
            edges.filter(|(a, b)| (a.y <= y) != (b.y <= y)).map(|(a, b)| a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y));
        let (left, right) = crossings.fold((width, 0.0f32), |(left, right), x| (left.min(x), right.max(x)));
        let [left, right] = [left, right].map(|x| x.clamp(0.0, width).round() as usize);
        picture.pixels_mut()[row as usize * width as usize..][left..right.max(left)].fill(colour);
    }
}

pub(crate) fn disc(picture: &mut Picture, centre: Vec2, radius: f32, colour: [u8; 4]) {
    let corner = |at: usize| centre + Vec2::from_angle(at as f32 * std::f32::consts::TAU / 12.0) * radius;
    fill(picture, &std::array::from_fn::<_, 12, _>(corner), colour);
}

fn shrink(fine: &Picture) -> Picture {
    let (mut picture, width) = (Picture::new(SIZE[0], SIZE[1]), SIZE[0]);
    for (index, pixel) in (0..).zip(picture.pixels_mut()) {
        let corner = (index / width * width * FINE + index % width) * FINE;
        let block =
            || (0..FINE * FINE).map(|at| fine.pixels()[(corner + at / FINE * width * FINE + at % FINE) as usize]);
        *pixel =
            std::array::from_fn(|at| (block().map(|pixel| u32::from(pixel[at])).sum::<u32>() / (FINE * FINE)) as u8);
    }
    picture
}

fn caption(picture: &mut Picture, track: &Track, problems: usize, pixels_in_unit: f64) {
    let kind = if track.is_circuit() { "lap" } else { "sprint" };
    picture.text([16, 14], &format!("{kind} {:.1}", track.lap_length()), 2, WALL);
    let bottom = SIZE[1] as i32 - 28;
    let mut left = 16;
    for (name, colour) in
        [("shortest way", LAP), ("branch", BRANCH), ("start", START), (&format!("problems: {problems}"), PROBLEM)]
    {
        picture.text([left, bottom], name, 2, colour);
        left += Picture::text_size(name, 2)[0] as i32 + 24;
    }
    let exponent = (160.0 / pixels_in_unit).log10().floor();
    let bar =
        [5.0, 2.0, 1.0].map(|digit| digit * 10f64.powf(exponent)).into_iter().find(|bar| bar * pixels_in_unit <= 160.0);
    if let Some(bar) = bar {
        let (length, label) = ((bar * pixels_in_unit) as u32, format!("{bar:.*}", (-exponent).max(0.0) as usize));
        let start = SIZE[0] as i32 - 16 - length as i32;
        picture.rectangle([start, bottom + 6], [length, 3], WALL);
        picture.text([start - 8 - Picture::text_size(&label, 2)[0] as i32, bottom], &label, 2, WALL);
    }
}
