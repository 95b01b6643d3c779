//! Brings any track to the demo's frame: metres, y up, centred, with ground under the path.

use flinders::track::{Face, PathPoint, Pose, Track, TrackDef, Up};
use flinders::{Error, Transform};

const USUAL_WIDTH: f64 = 12.0;
const USUAL_LAP: f64 = 1500.0;
/// The world that the debris flies in reaches a little farther than this.
const GREATEST_REACH: f64 = 15_000.0;
const GREATEST_LENGTH: f64 = 200_000.0;
const SAMPLES: u32 = 64;

pub(super) struct Fit {
    up: Up,
    middle: [f64; 3],
    metres_in_unit: f64,
}

impl Fit {
    pub(super) fn new(track: &Track, def: &TrackDef) -> Self {
        let points = || def.links.iter().flat_map(|link| &link.points).map(|point| point.position);
        let middle = [0, 1, 2].map(|axis| {
            let values = || points().map(|point| point[axis]);
            ((values().fold(f64::MAX, f64::min) + values().fold(f64::MIN, f64::max)) / 2.0).round()
        });
        let metres_in_unit = match road_width(track, def) {
            _ if def.metre != 1.0 => 1.0 / def.metre,
            Some(width) if !(5.0..=40.0).contains(&width) => USUAL_WIDTH / width,
            None if !(150.0..=30_000.0).contains(&track.lap_length()) => USUAL_LAP / track.lap_length(),
            _ => 1.0,
        };
        Self { up: def.up, middle, metres_in_unit }
    }

    fn turn<T: Copy + std::ops::Neg<Output = T>>(&self, [x, y, z]: [T; 3]) -> [T; 3] {
        if self.up == Up::Z { [x, z, -y] } else { [x, y, z] }
    }

    fn point(&self, point: [f64; 3]) -> [f64; 3] {
        self.turn([0, 1, 2].map(|axis| (point[axis] - self.middle[axis]) * self.metres_in_unit))
    }

    /// For a model whose origin is at `offset` in the track's own frame.
    pub(super) fn transform(&self, offset: [f64; 3]) -> Transform {
        let axes = Transform::IDENTITY.axes.map(|axis| self.turn(axis.map(|entry| entry * self.metres_in_unit as f32)));
        Transform { axes, translation: self.point(offset).map(|value| value as f32) }
    }

    pub(super) fn apply(&self, mut def: TrackDef) -> Result<Track, Error> {
        for point in def.links.iter_mut().flat_map(|link| &mut link.points) {
            point.widths = point.widths.map(|width| width * self.metres_in_unit);
        }
        for start in &mut def.starts {
            *start = Pose::precise(start.position, self.turn(start.forward), self.turn(start.up));
        }
        let nodes = def.nodes.iter_mut().map(|node| &mut node.position);
        let points = def.links.iter_mut().flat_map(|link| &mut link.points).map(|point| &mut point.position);
        let corners = def.faces.iter_mut().flat_map(|face| &mut face.corners);
        for position in nodes.chain(points).chain(corners).chain(def.starts.iter_mut().map(|start| &mut start.position))
        {
            *position = self.point(*position);
            if position.iter().any(|value| value.abs() > GREATEST_REACH) {
                return Err(Error::Invalid(
                    "at the scale of its cars the track is over 30 km across, which is too far to race on",
                ));
            }
        }
        let def = def.up(Up::Y).metre(1.0);
        let track = Track::new(&def)?;
        if (0..).map_while(|link| track.link(link)).map(|link| link.length).sum::<f64>() > GREATEST_LENGTH {
            return Err(Error::Invalid(
                "at the scale of its cars the track has over 200 km of paths, which is too far to race on",
            ));
        }
        Track::new(&divide_straights(lay_on_ground(def, &track)))
    }
}

/// Poses spread evenly round the lap.
fn samples(track: &Track) -> impl Iterator<Item = Pose> + '_ {
    (0..SAMPLES).filter_map(|sample| {
        let mut left = track.lap_length() * (f64::from(sample) + 0.5) / f64::from(SAMPLES);
        track.lap_links().iter().find_map(|&link| {
            let length = track.link(link)?.length;
            left -= length;
            track.pose_along(link, left + length).filter(|_| left < 0.0)
        })
    })
}

/// The usual width, from the points or else by feeling for the edges. None on open ground.
fn road_width(track: &Track, def: &TrackDef) -> Option<f64> {
    let given = def.links.iter().flat_map(|link| &link.points).map(|point| point.widths[0] + point.widths[1]);
    let mut widths: Vec<f64> = given.filter(|&width| width > 0.0).collect();
    if widths.is_empty() && def.faces.iter().any(|face| face.bits & Face::GROUND != 0) {
        widths = samples(track).filter_map(|pose| Some(edge(track, &pose, 1.0)? + edge(track, &pose, -1.0)?)).collect();
        widths.retain(|&width| width > 0.0);
        widths.truncate(if widths.len() > SAMPLES as usize / 2 { usize::MAX } else { 0 });
    }
    widths.sort_by(f64::total_cmp);
    widths.get(widths.len() / 2).copied()
}

/// How far the ground goes to one side.
fn edge(track: &Track, pose: &Pose, side: f64) -> Option<f64> {
    let (lap, [forward, up]) = (track.lap_length(), [pose.forward, pose.up].map(|unit| unit.map(f64::from)));
    let right = [(1, 2), (2, 0), (0, 1)].map(|(a, b)| forward[a] * up[b] - forward[b] * up[a]);
    let Some(ground) = track.ground(pose.position, lap / 200.0, lap / 100.0) else { return Some(0.0) };
    let mut distances = std::iter::successors(Some(lap / 20_000.0), |distance| Some(distance * 1.15));
    let at = |distance: f64, lift: f64| {
        [0, 1, 2].map(|axis| ground.position[axis] + right[axis] * side * distance + up[axis] * lift)
    };
    distances.by_ref().take_while(|&distance| distance < lap / 30.0).find(|&distance| {
        let lift = distance / 10.0;
        track.ground(at(distance, 0.0), distance, distance).is_none()
            || track.wall(at(0.0, lift), at(distance, lift)).is_some()
    })
}

/// Lowers a path that floats to the ground under it. If most of it has none, builds it a road.
fn lay_on_ground(mut def: TrackDef, track: &Track) -> TrackDef {
    let under = |position: [f64; 3]| track.ground(position, 2.0, 8.0).map(|ground| ground.position);
    let has_ground = samples(track).filter(|pose| under(pose.position).is_some()).count() >= SAMPLES as usize / 2;
    let has_road = def.links.iter().flat_map(|link| &link.points).any(|point| point.widths != [0.0; 2]);
    for point in def.links.iter_mut().flat_map(|link| &mut link.points).filter(|point| point.widths == [0.0; 2]) {
        if has_ground {
            point.position = under(point.position).unwrap_or(point.position);
        } else {
            *point = point.width(USUAL_WIDTH);
        }
    }
    if has_ground && !has_road {
        def.nodes.iter_mut().for_each(|node| node.position = under(node.position).unwrap_or(node.position));
    }
    def
}

/// The classic put-back goes by the nearest point and the last face, so both must be close by.
fn divide_straights(mut def: TrackDef) -> TrackDef {
    for link in &mut def.links {
        let like = if link.from == link.to { link.points.first() } else { link.points.last() };
        let Some(mut end) = like.copied() else { continue };
        end.position = def.nodes[link.to as usize].position;
        let stretches = link.points.iter().zip(link.points.iter().skip(1).chain([&end]));
        link.points = stretches.flat_map(|(&from, &to)| pieces(from, to)).collect();
    }
    def
}

/// The start of each piece of a stretch. None is shorter than a mitre, which would fold it over.
fn pieces(from: PathPoint, to: PathPoint) -> impl Iterator<Item = PathPoint> {
    let change = [0, 1, 2].map(|axis| to.position[axis] - from.position[axis]);
    let length = change.iter().map(|part| part * part).sum::<f64>().sqrt();
    let shortest = from.widths.into_iter().chain(to.widths).fold(USUAL_WIDTH / 2.0, f64::max) * 2.0;
    let has_road = !from.gap && from.widths != [0.0; 2] && to.widths != [0.0; 2];
    let count = if has_road { (length / shortest).floor().max(1.0) } else { 1.0 };
    (0..count as u32).map(move |piece| {
        let (mut point, share) = (from, f64::from(piece) / count);
        point.position = [0, 1, 2].map(|axis| from.position[axis] + change[axis] * share);
        point.widths([0, 1].map(|side| from.widths[side] + (to.widths[side] - from.widths[side]) * share))
    })
}
