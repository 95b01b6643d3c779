//! Throws cars off the road or on to their roofs, at seeded moments.

use flinders_math::{Stream, digest};

use super::body::{Body, GRAVITY, HALF_LENGTH, HALF_WIDTH, Knock};
use super::course::Station;
use super::units::{UNIT, div, fixed, flat, raised, right_of};

/// A car drives for at least this long between mishaps.
const RESPITE: i64 = fixed(0.75);
/// The watched car's first mishap comes between these distances, so that a short film shows it.
const EARLY: [i64; 2] = [fixed(290.0), fixed(330.0)];
const LIFT: i64 = fixed(6.3);
const HALF_TURN: i64 = fixed(std::f64::consts::PI);

#[derive(Clone, Copy, Debug)]
pub(super) struct Mishaps {
    stream: Stream,
    count: u32,
    done: u32,
    /// The length of the race.
    distance: i64,
    comes_early: bool,
    /// How often the present one has been tried. It is done only when the car is put back.
    tries: u32,
    calm_for: i64,
}

digest!(Mishaps { stream, count, done, distance, comes_early, tries, calm_for });

impl Mishaps {
    pub(super) fn new(stream: Stream, count: u32, distance: i64, comes_early: bool) -> Self {
        Self { stream, count, done: 0, distance, comes_early, tries: 0, calm_for: 0 }
    }

    pub(super) fn count(&self) -> u32 {
        self.count
    }

    pub(super) fn are_over(&self) -> bool {
        self.done == self.count
    }

    pub(super) fn put_back(&mut self) {
        self.done += u32::from(self.tries > 0);
        (self.tries, self.calm_for) = (0, 0);
    }

    /// Each has its own share of the first nine tenths of the race.
    fn due_at(&self, stream: &mut Stream) -> i64 {
        let share = self.distance / 10 * 9 / i64::from(self.count);
        let usual = share * i64::from(self.done) + stream.between(share / 8, share);
        if self.comes_early && self.done == 0 { stream.between(EARLY[0], EARLY[1]).min(share) } else { usual }
    }

    /// Throws the car if its moment has come.
    pub(super) fn strike(&mut self, body: &mut Body, station: &Station, progress: i64, time: i64) -> Option<Knock> {
        self.calm_for = if body.is_driving() { self.calm_for + time } else { 0 };
        let mut stream = self.stream.branch(self.done.into());
        if self.are_over() || self.calm_for < RESPITE || self.tries == 0 && progress < self.due_at(&mut stream) {
            return None;
        }
        let (right, heading) = (right_of(station.heading), body.heading());
        let lane = (body.centre - station.position).along(right);
        let side = if lane > 0 { 1 } else { -1 };
        let to_edge = station.edges[usize::from(side > 0)] - lane.abs();
        // A car that stayed on the road the first time is rolled.
        let goes_off = self.tries == 0 && (self.stream.state() ^ u64::from(self.done)) & 1 == 0;
        let in_air = div(2 * LIFT, GRAVITY);
        let (sideways, roll) = match goes_off {
            true => (side * div(to_edge.max(0) + fixed(4.0), in_air), side * HALF_TURN * 3 / 2),
            false => (-side * UNIT, side * div(HALF_TURN, in_air)),
        };
        let onward = station.heading.scale(flat(body.velocity).length().min(fixed(40.0)) / 2);
        body.velocity = raised(onward + right.scale(sideways), body.velocity.y / 2 + LIFT);
        body.spin = raised(heading.scale(roll), stream.between(-UNIT, UNIT));
        (body.is_tumbling, body.face) = (true, None);
        self.tries += 1;
        let corner = heading.scale(stream.between(-HALF_LENGTH, 2 * HALF_LENGTH).min(HALF_LENGTH))
            - right_of(heading).scale(side * HALF_WIDTH * 3 / 4);
        Some(Knock { point: body.centre + corner, speed: stream.between(fixed(22.0), fixed(34.0)) })
    }
}
