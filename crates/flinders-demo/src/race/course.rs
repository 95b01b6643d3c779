//! What the drivers know of the track: how much room there is, and how fast each part can be taken.

use flinders::track::Track;
use flinders_math::{ONE, Stream, Vector, digest};

use super::units::{UNIT, div, fixed, mul, point_in, point_out, raised, right_of, sqrt, unit_in};

pub(super) const SPACING: i64 = fixed(3.0);
pub(super) const TOP_SPEED: i64 = fixed(58.0);
/// Metres a second squared. Less than the cars can do, which leaves room to steer round others.
const CORNERING: i64 = fixed(19.0);
const BRAKING: i64 = fixed(15.0);
const LEAST_SPEED: i64 = fixed(6.0);
/// No more room than this is looked for, in half metres.
const MOST_ROOM: i64 = 18;
/// Stations over which room narrows and a gap is prepared for.
const FORESIGHT: usize = 14;

#[derive(Clone, Copy, Debug)]
pub(super) struct Station {
    pub position: Vector,
    pub heading: Vector,
    /// To the edge or wall on the left and right.
    pub edges: [i64; 2],
    /// The same, but narrowing in good time for what is ahead.
    pub room: [i64; 2],
    pub speed: i64,
    pub has_ground: bool,
    pub before_gap: bool,
}

#[derive(Debug)]
struct Stretch {
    stations: Vec<Station>,
    next: Vec<u32>,
}

#[derive(Debug)]
pub(super) struct Course(Vec<Stretch>);

/// A station on a driver's own route.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cursor {
    pub link: u32,
    pub station: u32,
    /// Chooses at the next fork, and then moves on. 0 takes the first link.
    pub choices: u64,
}

digest!(Cursor { link, station, choices });

impl Course {
    pub(super) fn new(track: &Track) -> Self {
        let stretches = (0..).map_while(|link| track.link(link).map(|info| (link, info))).map(|(link, info)| {
            let count = (fixed(info.length) / SPACING).max(1);
            let stations = (0..count).filter_map(|at| track.pose_along(link, info.length * at as f64 / count as f64));
            let leads_on = |link: &u32| track.link(*link).is_some_and(|info| info.leads_on);
            Stretch {
                stations: stations.map(|pose| survey(track, point_in(pose.position), unit_in(pose.forward))).collect(),
                next: info.next.iter().copied().filter(leads_on).collect(),
            }
        });
        let mut course = Self(stretches.collect());
        course.slow_for_bends();
        course.keep_wide_at_hairpins();
        // Going round again carries what is learnt over the line.
        (0..3).for_each(|_| course.look_ahead());
        course
    }

    pub(super) fn stations(&self) -> impl Iterator<Item = &Station> {
        self.0.iter().flat_map(|stretch| &stretch.stations)
    }

    pub(super) fn station(&self, cursor: Cursor) -> &Station {
        &self.0[cursor.link as usize].stations[cursor.station as usize]
    }

    /// The station at a distance along a link.
    pub(super) fn cursor(&self, (link, distance): (u32, f64), choices: u64) -> Cursor {
        let last = self.0[link as usize].stations.len() as i64 - 1;
        Cursor { link, station: (fixed(distance) / SPACING).clamp(0, last) as u32, choices }
    }

    /// None at the end of the road.
    pub(super) fn next(&self, cursor: Cursor) -> Option<Cursor> {
        let stretch = &self.0[cursor.link as usize];
        if cursor.station as usize + 1 < stretch.stations.len() {
            return Some(Cursor { station: cursor.station + 1, ..cursor });
        }
        let link = stretch.next[(cursor.choices % (stretch.next.len() as u64).max(1)) as usize..].first().copied()?;
        let choices = if stretch.next.len() > 1 { Stream::new(cursor.choices).next_u64() } else { cursor.choices };
        Some(Cursor { link, station: 0, choices })
    }

    pub(super) fn onward(&self, from: Cursor) -> impl Iterator<Item = Cursor> + '_ {
        std::iter::successors(Some(from), |&cursor| self.next(cursor))
    }

    /// How far to the right of another way the route goes at a fork that is coming up, if one is.
    pub(super) fn side_at_fork(&self, from: Cursor) -> Option<i64> {
        const NOTICE: usize = 30;
        const PARTED: usize = 14;
        let stretch = &self.0[from.link as usize];
        let last = Cursor { station: stretch.stations.len() as u32 - 1, ..from };
        if stretch.next.len() < 2 || (last.station - from.station) as usize > NOTICE {
            return None;
        }
        let [mine, other] = [from.choices, from.choices.wrapping_add(1)]
            .map(|choices| self.onward(Cursor { choices, ..last }).take(PARTED).last().unwrap_or(last));
        Some((self.station(mine).position - self.station(other).position).along(right_of(self.station(last).heading)))
    }

    fn cursors(&self) -> Vec<Cursor> {
        let links = (0..).zip(&self.0);
        links
            .flat_map(|(link, stretch)| {
                (0..stretch.stations.len() as u32).map(move |station| Cursor { link, station, choices: 0 })
            })
            .collect()
    }

    /// The stations that each way on from one passes, as far as `count` of them.
    fn ways_on(&self, from: Cursor, count: usize) -> impl Iterator<Item = Vec<Station>> + '_ {
        let ways = self.0[from.link as usize].next.len().clamp(1, 4) as u64;
        (0..ways).map(move |choices| {
            self.onward(Cursor { choices, ..from }).take(count).map(|at| *self.station(at)).collect()
        })
    }

    fn station_mut(&mut self, cursor: Cursor) -> &mut Station {
        &mut self.0[cursor.link as usize].stations[cursor.station as usize]
    }

    fn slow_for_bends(&mut self) {
        const SPAN: usize = 4;
        for cursor in self.cursors() {
            let (mut sharpest, mut before_gap) = (1, false);
            for way in self.ways_on(cursor, FORESIGHT) {
                let turn = (way[SPAN.min(way.len() - 1)].heading - way[0].heading).length() >> 14;
                (sharpest, before_gap) = (sharpest.max(turn), before_gap || way.iter().any(|at| !at.has_ground));
            }
            let radius = div(SPACING * SPAN as i64, sharpest).min(1000 * UNIT);
            let station = self.station_mut(cursor);
            // A sharp corner is worse than its mean radius over the span says.
            let radius = if sharpest > UNIT * 2 / 3 { radius / 2 } else { radius };
            (station.speed, station.before_gap) =
                (sqrt(mul(CORNERING, radius)).clamp(LEAST_SPEED, TOP_SPEED), before_gap);
        }
    }

    /// A car that turns a hairpin from the inside lane runs out of road.
    fn keep_wide_at_hairpins(&mut self) {
        const SPAN: usize = 4;
        for cursor in self.cursors() {
            let way: Vec<Cursor> = self.onward(cursor).take(SPAN).collect();
            let [first, last] = [cursor, way[way.len() - 1]].map(|at| *self.station(at));
            if first.heading.along(last.heading) < -ONE / 4 {
                let inside = usize::from(last.heading.along(right_of(first.heading)) >= 0);
                way.into_iter().for_each(|at| self.station_mut(at).room[inside] = 0);
            }
        }
    }

    fn look_ahead(&mut self) {
        for cursor in self.cursors().into_iter().rev() {
            let mut station = *self.station(cursor);
            for next in self.ways_on(cursor, 2).filter_map(|way| way.get(1).copied()) {
                station.speed = station.speed.min(sqrt(mul(next.speed, next.speed) + 2 * mul(BRAKING, SPACING)));
                station.room = [0, 1].map(|side| station.room[side].min(next.room[side] + SPACING / 24));
            }
            *self.station_mut(cursor) = station;
        }
    }
}

fn survey(track: &Track, position: Vector, heading: Vector) -> Station {
    let ground = |point: Vector| track.ground(point_out(point), 1.5, 1.5).map(|ground| point_in(ground.position));
    // A sprint's road begins exactly at its first station.
    let middle = ground(position + heading.scale(UNIT / 16));
    let edges = [-1, 1].map(|side| {
        let Some(mut last) = middle else { return fixed(3.0) };
        let steps = (0..MOST_ROOM).take_while(|_| {
            let next = ground(last + right_of(heading).scale(side * UNIT / 2));
            let bumper = |point| point_out(raised(point, UNIT / 2));
            next.is_some_and(|next| track.wall(bumper(std::mem::replace(&mut last, next)), bumper(next)).is_none())
        });
        steps.count() as i64 * UNIT / 2
    });
    Station { position, heading, edges, room: edges, speed: TOP_SPEED, has_ground: middle.is_some(), before_gap: false }
}
