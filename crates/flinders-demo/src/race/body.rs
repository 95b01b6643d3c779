//! An arcade car: it grips while on its wheels, flies when there is no ground, and tumbles when thrown.

use flinders::track::{Pose, Track};
use flinders_math::{Digest, Digester, ONE, Quaternion, Vector};

use super::course::TOP_SPEED;
use super::units::{
    UNIT, UP, cross, div, ease, fixed, flat, float, mul, point_in, point_out, raised, right_of, times, unit_in,
    unit_out,
};

pub(super) const GRAVITY: i64 = fixed(14.0);
pub(super) const HALF_LENGTH: i64 = fixed(2.1);
pub(super) const HALF_WIDTH: i64 = fixed(0.95);
pub(super) const HALF_HEIGHT: i64 = fixed(0.6);
const ENGINE: i64 = fixed(14.0);
const BRAKES: i64 = fixed(26.0);
const REVERSE_SPEED: i64 = fixed(12.0);
const GRIP: i64 = fixed(30.0);
const SCRAPING: i64 = fixed(20.0);
/// At a crawl it turns almost on the spot, as a hairpin on a narrow road needs.
const TIGHTEST_RADIUS: i64 = fixed(1.2);
/// Radians a second.
const FASTEST_TURN: i64 = fixed(2.6);
const GREATEST_SPEED: i64 = fixed(120.0);
/// Parts of a turn of 2^32 in a radian, over [`UNIT`].
const RADIAN: i64 = 10_430;

/// Each from minus to plus [`UNIT`].
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Pedals {
    /// Below zero it brakes, and then reverses.
    pub throttle: i64,
    /// To the right.
    pub steer: i64,
}

/// A blow to a car.
#[derive(Clone, Copy, Debug)]
pub(super) struct Knock {
    pub point: Vector,
    pub speed: i64,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Body {
    pub centre: Vector,
    pub velocity: Vector,
    pub forward: Vector,
    pub up: Vector,
    /// Radians a second about each axis, while it tumbles.
    pub spin: Vector,
    pub face: Option<u32>,
    pub is_tumbling: bool,
}

impl Digest for Body {
    fn digest(&self, digester: &mut Digester) {
        let Self { centre, velocity, forward, up, spin, face, is_tumbling } = *self;
        ([centre, velocity, forward, up, spin].map(Vector::to_array), face, is_tumbling).digest(digester);
    }
}

/// The most radians a second that a car can turn at a speed.
pub(super) fn greatest_turn(speed: i64) -> i64 {
    div(speed.abs(), TIGHTEST_RADIUS).min(FASTEST_TURN).min(div(GRIP - GRIP / 12, speed.abs().max(1)))
}

impl Body {
    pub(super) fn new(pose: &Pose, speed: i64) -> Self {
        let forward = flat(unit_in(pose.forward)).try_normalize().unwrap_or(Vector::new(ONE, 0, 0));
        let centre = raised(point_in(pose.position), HALF_HEIGHT);
        Self {
            centre,
            velocity: forward.scale(speed),
            forward,
            up: UP,
            spin: Vector::ZERO,
            face: None,
            is_tumbling: false,
        }
    }

    pub(super) fn pose(&self) -> Pose {
        Pose::precise(point_out(self.centre - self.up.scale(HALF_HEIGHT)), unit_out(self.forward), unit_out(self.up))
    }

    pub(super) fn heading(&self) -> Vector {
        flat(self.forward).try_normalize().unwrap_or(self.up)
    }

    pub(super) fn speed(&self) -> i64 {
        self.velocity.along(self.heading())
    }

    pub(super) fn is_driving(&self) -> bool {
        self.face.is_some() && !self.is_tumbling
    }

    /// Moves it on by `time`, and gives the hardest blow that it took.
    pub(super) fn step(&mut self, pedals: Pedals, time: i64, track: &Track, has_walls: bool) -> Option<Knock> {
        if self.is_driving() {
            self.drive(pedals, time);
        } else if self.is_tumbling {
            self.rotate(times(self.spin, time));
        } else if let Some(travel) = self.velocity.try_normalize().filter(|_| self.speed() > fixed(5.0)) {
            self.forward = ease(self.forward, travel, 2 * time);
            self.up = cross(cross(self.forward, self.up), self.forward).try_normalize().unwrap_or(UP);
        }
        self.velocity =
            raised(self.velocity, -mul(GRAVITY, time)).map(|part| part.clamp(-GREATEST_SPEED, GREATEST_SPEED));
        let scrape = if has_walls { self.meet_walls(time, track) } else { None };
        self.centre += times(self.velocity, time);
        scrape.into_iter().chain(self.meet_ground(time, track)).max_by_key(|knock| knock.speed)
    }

    fn drive(&mut self, Pedals { throttle, steer }: Pedals, time: i64) {
        let turn = mul(steer, greatest_turn(self.speed())) * self.speed().signum();
        self.rotate(Vector::new(0, -mul(turn, time), 0));
        let (heading, speed) = (self.heading(), self.speed());
        let push = match (throttle > 0, speed > 0) {
            (true, true) => mul(ENGINE, UNIT - div(speed, TOP_SPEED + TOP_SPEED / 8)),
            (false, false) => mul(ENGINE, UNIT + div(speed, REVERSE_SPEED)),
            _ => BRAKES,
        };
        let coasting = mul(UNIT - throttle.abs(), speed.clamp(-UNIT, UNIT) * 2);
        let sliding = self.velocity.along(right_of(heading)).clamp(-mul(GRIP, time), mul(GRIP, time));
        self.velocity += heading.scale(mul(mul(throttle, push) - coasting, time)) - right_of(heading).scale(sliding);
    }

    /// Turns it by so many radians about each axis.
    fn rotate(&mut self, radians: Vector) {
        if let Some(axis) = radians.try_normalize() {
            let turn = Quaternion::from_axis_angle(axis, (radians.length() * RADIAN) as u32);
            self.forward = turn.rotate(self.forward);
            self.tilt(turn.rotate(self.up));
        }
    }

    fn tilt(&mut self, up: Vector) {
        self.up = up.try_normalize().unwrap_or(UP);
        self.forward =
            (self.forward - self.up.scale(self.forward.along(self.up))).try_normalize().unwrap_or(self.forward);
    }

    /// Feels for walls ahead and to each side, and bounces off them.
    fn meet_walls(&mut self, time: i64, track: &Track) -> Option<Knock> {
        let (travel, side) = (times(self.velocity, time), right_of(self.heading()).scale(HALF_WIDTH));
        let nose = self.heading().scale(HALF_LENGTH * self.speed().signum());
        let knocks = [travel + nose, travel + side, travel - side].into_iter().filter_map(|feeler| {
            let feeler = Vector { y: travel.y, ..feeler };
            let wall = track.wall(point_out(self.centre), point_out(self.centre + feeler))?;
            let normal = flat(unit_in(wall.normal)).try_normalize()?;
            let speed = -self.velocity.along(normal);
            (speed > 0).then(|| {
                self.velocity += normal.scale(speed + speed / 4);
                // A glancing blow turns it along the wall.
                if self.is_driving() && self.heading().along(normal) > -ONE * 3 / 4 {
                    self.rotate(Vector::new(
                        0,
                        cross(self.heading(), normal).y.signum() * (speed / 60).min(UNIT / 4),
                        0,
                    ));
                }
                Knock { point: point_in(wall.position), speed }
            })
        });
        knocks.max_by_key(|knock| knock.speed)
    }

    fn meet_ground(&mut self, time: i64, track: &Track) -> Option<Knock> {
        let sides = [(self.forward, HALF_LENGTH), (cross(self.forward, self.up), HALF_WIDTH), (self.up, HALF_HEIGHT)];
        let depth = if self.is_tumbling {
            sides.iter().map(|(axis, half)| axis.scale(*half).y.abs()).sum()
        } else {
            HALF_HEIGHT
        };
        let above = 0.9 + float(mul(self.velocity.y.abs(), time));
        let ground =
            track.ground(point_out(raised(self.centre, -depth)), above, if self.face.is_some() { 0.12 } else { 0.0 });
        self.face = ground.map(|ground| ground.face);
        let (point, normal) = ground.map(|ground| (point_in(ground.position), unit_in(ground.normal)))?;
        let speed = -self.velocity.along(normal);
        self.centre.y = point.y + depth;
        self.velocity += normal.scale(speed);
        if self.is_tumbling {
            self.scrape(normal, speed, time);
            return Some(Knock { point, speed: 3 * speed });
        }
        self.tilt(ease(self.up, normal, (14 * time).min(UNIT)));
        // The springs take an ordinary landing.
        Some(Knock { point, speed: speed - fixed(7.0) })
    }

    /// Slides on whichever of its roof and its wheels is lower, and settles there.
    fn scrape(&mut self, normal: Vector, struck: i64, time: i64) {
        let slowed =
            self.velocity.try_normalize().unwrap_or_default().scale(self.velocity.length().min(mul(SCRAPING, time)));
        self.velocity -= slowed;
        if struck > fixed(3.0) {
            self.velocity += normal.scale(struck / 3);
            self.face = None;
        }
        self.spin = Vector::new(self.spin.x / 4, mul(self.spin.y, UNIT - 2 * time), self.spin.z / 4);
        let rest = if self.up.along(normal) < 0 { -normal } else { normal };
        self.tilt(ease(self.up, rest, (9 * time).min(UNIT)));
        self.is_tumbling = self.up.along(normal) < ONE / 20 * 19;
    }

    /// Pushes two cars apart if they touch. Each is two circles, one at each axle.
    pub(super) fn bump(&mut self, other: &mut Self) -> Option<Knock> {
        if (self.centre - other.centre).max_abs() > 2 * HALF_LENGTH
            || (self.centre.y - other.centre.y).abs() > 2 * HALF_HEIGHT
        {
            return None;
        }
        let axles =
            |body: &Self| [-1, 1].map(|end| body.centre + flat(body.forward).scale(end * (HALF_LENGTH - HALF_WIDTH)));
        let pairs = axles(self).into_iter().flat_map(|mine| axles(other).map(|theirs| (mine, flat(theirs - mine))));
        let (mine, apart) = pairs.min_by_key(|(_, apart)| apart.length())?;
        let overlap = Some(2 * HALF_WIDTH - apart.length()).filter(|&overlap| overlap > 0)?;
        let normal = apart.try_normalize().unwrap_or(right_of(self.heading()));
        let speed = (self.velocity - other.velocity).along(normal).max(0);
        // By velocity alone, so that no car is ever pushed through a wall.
        let kick = normal.scale(speed * 5 / 8 + overlap);
        self.velocity -= kick;
        other.velocity += kick;
        Some(Knock { point: mine + apart.div_round(2), speed })
    }
}
