//! A computer driver: it chases a point on its route, brakes for bends and steers round other cars.

use flinders::track::Status;
use flinders_math::{Stream, Vector, digest};

use super::body::{Body, Pedals, greatest_turn};
use super::course::{Course, Cursor, SPACING};
use super::units::{UNIT, div, fixed, flat, mul, right_of};

/// From the middle of a car to the edge of the road, and to the middle of a car alongside.
const MARGIN: i64 = fixed(2.3);
const BERTH: i64 = fixed(2.8);
const LANE_SPEED: i64 = fixed(3.5);
/// It slows to this while it cannot turn tightly enough.
const CRAWL: i64 = fixed(3.0);
/// The cosine of the angle to its aim, 30 degrees, beyond which it turns as hard as it can.
const FULL_LOCK: i64 = fixed(0.87);
const LOST: i64 = fixed(14.0);
const HAIRPIN_STATIONS: usize = 12;
/// Seconds without getting any farther, after which it asks to be put back.
const PATIENCE: i64 = fixed(5.0);

#[derive(Clone, Copy, Debug)]
pub(super) struct Driver {
    pub cursor: Cursor,
    /// How far right of the path it aims.
    lane: i64,
    /// The share of the course's speeds that it dares.
    nerve: i64,
    farthest: i64,
    stalled_for: i64,
}

digest!(Driver { cursor, lane, nerve, farthest, stalled_for });

/// What a driver sees in one step.
pub(super) struct View<'a> {
    pub course: &'a Course,
    pub body: &'a Body,
    pub status: &'a Status,
    /// A random number that changes every few seconds of the car's own clock.
    pub whim: u64,
    pub time: i64,
}

impl Driver {
    pub(super) fn new(course: &Course, status: &Status, body: &Body, nerve: i64, choices: u64) -> Self {
        let cursor = course.cursor(status.beside, choices);
        let station = course.station(cursor);
        let lane = (body.centre - station.position).along(right_of(station.heading));
        Self { cursor, lane, nerve, farthest: fixed(status.progress), stalled_for: 0 }
    }

    /// Finds its route again, wherever the car now is.
    pub(super) fn restart(&mut self, course: &Course, status: &Status, body: &Body) {
        *self = Self::new(course, status, body, self.nerve, self.cursor.choices);
    }

    pub(super) fn is_stuck(&self) -> bool {
        self.stalled_for > PATIENCE
    }

    pub(super) fn keep_up(&mut self, &View { course, body, status, time, .. }: &View<'_>) {
        let distance = |cursor: &Cursor| flat(course.station(*cursor).position - body.centre).length();
        self.cursor = course.onward(self.cursor).take(4).min_by_key(distance).unwrap_or(self.cursor);
        let faces = |cursor: &Cursor| course.station(*cursor).heading.along(body.heading()) > 0;
        if !faces(&self.cursor) {
            // It has turned short of a hairpin's tip, and the stations up to that are no nearer.
            let beyond = course.onward(self.cursor).take(HAIRPIN_STATIONS).filter(faces).min_by_key(distance);
            self.cursor = beyond.unwrap_or(self.cursor);
        }
        if distance(&self.cursor) > LOST {
            self.cursor = course.cursor(status.beside, self.cursor.choices);
        }
        self.stalled_for += time;
        if fixed(status.progress) > self.farthest + 2 * UNIT {
            (self.farthest, self.stalled_for) = (fixed(status.progress), 0);
        }
    }

    pub(super) fn pedals<'a>(&mut self, view: &View<'_>, others: impl Iterator<Item = &'a Body>) -> Pedals {
        let View { course, body, whim, time, .. } = *view;
        let (here, speed) = (course.station(self.cursor), body.speed());
        let reach = (fixed(4.5) + speed.max(0) / 4) / SPACING + 1;
        let ahead = course.onward(self.cursor).take(reach as usize + 1).last().map_or(here, |at| course.station(at));
        let [left, right] = [0, 1].map(|side| here.room[side].min(ahead.room[side]) - MARGIN);
        let lanes = if left + right > 0 { [-left, right] } else { [(right - left) / 2; 2] };
        let mut wanted = match course.side_at_fork(self.cursor) {
            Some(side) => lanes[usize::from(side > 0)],
            None => Stream::new(whim).between(lanes[0], lanes[1]),
        };
        let mut target = mul(here.speed, if here.before_gap { UNIT } else { self.nerve });
        for other in others {
            self.avoid(view, other, lanes, (&mut wanted, &mut target));
        }
        self.lane += (wanted - self.lane).clamp(-mul(LANE_SPEED, time), mul(LANE_SPEED, time));
        self.lane = self.lane.clamp(lanes[0], lanes[1]);

        let beyond = if course.next(self.cursor).is_none() { ahead.heading.scale(4 * SPACING) } else { Vector::ZERO };
        let aim = flat(ahead.position + beyond + right_of(ahead.heading).scale(self.lane) - body.centre);
        let (across, distance) = (aim.along(right_of(body.heading())), aim.length().max(UNIT));
        // The turn that takes the car through the point, on a circle.
        let turn = div(mul(2 * speed, div(across, distance)), distance);
        let mut steer = div(turn, greatest_turn(speed).max(1));
        // That circle is too wide for the road when the point is far to one side.
        if aim.along(body.heading()) < mul(distance, FULL_LOCK) {
            steer = if across < 0 { -2 * UNIT } else { 2 * UNIT };
        }
        if steer.abs() > UNIT {
            target = target.min(speed - UNIT).max(CRAWL);
        }
        Pedals { throttle: (target - speed).clamp(-UNIT, UNIT), steer: steer.clamp(-UNIT, UNIT) }
    }

    /// Moves over for a car that is ahead or alongside, and slows if it cannot get by.
    fn avoid(&self, view: &View<'_>, other: &Body, [least, most]: [i64; 2], (lane, target): (&mut i64, &mut i64)) {
        let (here, apart) = (view.course.station(self.cursor), other.centre - view.body.centre);
        if apart.max_abs() > fixed(70.0) || apart.y.abs() > fixed(4.0) {
            return;
        }
        let (ahead, their_speed) = (apart.along(here.heading), other.velocity.along(here.heading));
        let closing = (view.body.speed() - their_speed).max(0);
        if ahead < -fixed(4.5) || ahead > fixed(8.0) + 2 * closing {
            return;
        }
        let beside = view.course.onward(self.cursor).take((ahead.max(0) / SPACING) as usize + 1).last();
        let there = beside.map_or(here, |at| view.course.station(at));
        let theirs = (other.centre - there.position).along(right_of(there.heading));
        let mine = (view.body.centre - here.position).along(right_of(here.heading));
        let (fits_left, fits_right) = (theirs - BERTH >= least, theirs + BERTH <= most);
        let goes_left = if ahead < fixed(5.0) || fits_left == fits_right { mine < theirs } else { fits_left };
        *lane = if goes_left { (*lane).min(theirs - BERTH) } else { (*lane).max(theirs + BERTH) }.clamp(least, most);
        // It drops behind a car that is between it and its branch, rather than cross its nose.
        let is_between = |side: i64| side.signum() == (theirs - mine).signum() && (0..fixed(6.0)).contains(&ahead);
        if view.course.side_at_fork(self.cursor).is_some_and(is_between) {
            *target = (*target).min((their_speed - fixed(5.0)).max(fixed(7.0)));
        }
        if (theirs - mine).abs() < fixed(2.1) && ahead > fixed(2.0) && ahead < fixed(7.0) + closing * 3 / 4 {
            // A wreck is crept past, and a rival is followed.
            *target = (*target).min((their_speed - UNIT / 2).max(fixed(7.0)));
        }
    }
}
