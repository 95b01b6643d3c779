use alloc::vec::Vec;

use flinders_math::{ONE, Vector, digest, sin_cos, state};

use super::{RobotDef, RobotInfo};
use crate::collide::{LEVEL, Level, OBJECTS};
use crate::error::Error;
use crate::space::{EXTENT, METRE, Space, host_direction, to_floats};
use crate::span::to_fixed;
use crate::time::{TICK, Timebase};
use crate::{FlightId, Mesh, RobotId, Transform};

/// A sixteenth of a turn: the ways that it tries when the straight one is blocked are this far apart.
const DETOUR: u32 = 1 << 28;
const MOST_DETOURS: u32 = 6;
/// The cosine of the steepest slope that it drives on.
const STEEPEST: i64 = ONE * 7 / 10;

/// Lengths are world units, and rates are for one step.
#[derive(Clone, Copy)]
pub(crate) struct RobotSpec {
    pub speed: i32,
    /// 2^32 to a turn.
    pub turn: u32,
    pub radius: i32,
    pub reach: i32,
    pub climb: i32,
    pub range: i32,
    pub patience: u32,
}

#[derive(Clone, Copy)]
pub(crate) struct Errand {
    pub fragment: FlightId,
    /// The nearest that it has been.
    pub nearest: i64,
    pub steps_without_progress: u32,
    /// Which way it is going round something: -1, 1, or 0 for neither.
    pub side: i32,
}

pub(crate) struct Robot {
    pub id: RobotId,
    pub build: RobotSpec,
    pub position: [i32; 3],
    /// A level unit vector.
    pub heading: [i32; 3],
    /// The position and heading before the last step.
    pub last: [[i32; 3]; 2],
    pub errand: Option<Errand>,
    /// In order.
    pub given_up: Vec<FlightId>,
    pub collected: u32,
    pub mesh: Option<Mesh>,
    pub tag: u64,
}

digest!(RobotSpec { speed, turn, radius, reach, climb, range, patience });
digest!(Errand { fragment, nearest, steps_without_progress, side });
state!(Robot { id, build, position, heading, last, errand, given_up, collected, mesh, tag });

fn turned(heading: Vector, angle: u32) -> Vector {
    let (sin, cos) = sin_cos(angle);
    heading.scale(cos) + Vector::new(heading.z, 0, -heading.x).scale(sin)
}

fn above(point: Vector, height: i64) -> Vector {
    point + Vector::new(0, height, 0)
}

impl Robot {
    /// A robot with no id yet.
    pub(crate) fn new(def: &RobotDef, space: &Space, timebase: Timebase) -> Result<Self, Error> {
        def.check_ranges()?;
        let metres = |value: f32| Timebase::length(to_fixed(value)) as i32;
        let rate = f64::from(timebase.ticks_per_second);
        let build = RobotSpec {
            speed: metres(def.speed) / timebase.ticks_per_second as i32,
            turn: ((f64::from(def.turn_rate) / rate).min(90.0) / 360.0 * 4_294_967_296.0) as u32,
            radius: metres(def.radius),
            reach: metres(def.reach),
            climb: metres(def.climb),
            range: metres(def.range),
            patience: (timebase.time(to_fixed(f64::from(def.patience))) / TICK) as u32,
        };
        let (position, heading) = (space.point("a robot's position", def.position)?, [0, 0, ONE as i32]);
        let (id, last, mesh) = (RobotId(0), [position, heading], def.mesh.clone());
        Ok(Self {
            id,
            build,
            position,
            heading,
            last,
            errand: None,
            given_up: Vec::new(),
            collected: 0,
            mesh,
            tag: def.tag,
        })
    }

    pub(crate) fn describe(&self, space: &Space) -> RobotInfo {
        RobotInfo {
            id: self.id,
            transform: self.transform(space, 0.0),
            target: self.errand.map(|errand| errand.fragment),
            collected: self.collected,
            given_up: self.given_up.len() as u32,
            tag: self.tag,
        }
    }

    /// Where it was `lag` of a step ago.
    pub(crate) fn transform(&self, space: &Space, lag: f64) -> Transform {
        let between = |now: [i32; 3], before: [i32; 3]| {
            Vector::from(now) + (Vector::from(before) - now.into()).scale((lag * ONE as f64) as i64)
        };
        let [x, _, z] =
            host_direction(between(self.heading, self.last[1]).try_normalize().unwrap_or(self.heading.into()));
        let translation = space.host_point_precise(to_floats(between(self.position, self.last[0])));
        Transform {
            axes: [[z, 0.0, -x], [0.0, 1.0, 0.0], [x, 0.0, z]],
            translation: translation.map(|coordinate| coordinate as f32),
        }
    }

    pub(crate) fn distance_to(&self, point: Vector) -> i64 {
        (point - self.position.into()).length()
    }

    pub(crate) fn would_fetch(&self, fragment: FlightId, distance: i64) -> bool {
        distance <= self.build.range.into() && self.given_up.binary_search(&fragment).is_err()
    }

    /// Stops thinking of the fragments that are gone or moving. One that lands again is tried again.
    pub(crate) fn forget(&mut self, is_gone: impl Fn(FlightId) -> bool) {
        self.errand = self.errand.filter(|errand| !is_gone(errand.fragment));
        self.given_up.retain(|&fragment| !is_gone(fragment));
    }

    pub(crate) fn set_out(&mut self, fragment: Option<FlightId>) {
        self.errand =
            fragment.map(|fragment| Errand { fragment, nearest: i64::MAX, steps_without_progress: 0, side: 0 });
    }

    /// One step towards the errand's fragment, which lies at `goal`. Gives it when it is in reach.
    pub(crate) fn drive(&mut self, level: &Level<'_>, goal: Option<Vector>) -> Option<FlightId> {
        self.last = [self.position, self.heading];
        let here = Vector::from(self.position);
        // The ground may have moved or gone.
        if let Some(ground) = self.ground(level, here, 100 * METRE) {
            self.position[1] = ground.y.max(here.y - METRE / 8) as i32;
        }
        let (mut errand, goal) = self.errand.take().zip(goal)?;
        let distance = self.distance_to(goal);
        let eye = above(self.position.into(), i64::from(self.build.climb) + 8);
        if distance <= self.build.reach.into() && level.cast(eye, above(goal, 8), LEVEL | OBJECTS).is_none() {
            self.collected += 1;
            return Some(errand.fragment);
        }
        errand.steps_without_progress += 1;
        if distance < errand.nearest - i64::from(self.build.speed / 4) {
            (errand.nearest, errand.steps_without_progress) = (distance, 0);
        }
        if errand.steps_without_progress > self.build.patience {
            self.given_up.insert(self.given_up.partition_point(|&other| other < errand.fragment), errand.fragment);
            return None;
        }
        if let Some(way) = self.choose_way(level, goal, &mut errand.side) {
            self.go(level, way);
        }
        self.errand = Some(errand);
        None
    }

    /// The open direction nearest to the goal's. It keeps to one side of an obstacle, or it would dither.
    fn choose_way(&self, level: &Level<'_>, goal: Vector, side: &mut i32) -> Option<Vector> {
        let offset = Vector { y: 0, ..goal - self.position.into() };
        let (straight, radius) = (offset.try_normalize()?, i64::from(self.build.radius));
        let look_ahead = 2 * radius + i64::from(self.build.speed);
        if self.is_open(level, straight, look_ahead.min(offset.length() - i64::from(self.build.reach) / 2).max(0)) {
            *side = 0;
            return Some(straight);
        }
        let sides = (1..=MOST_DETOURS).flat_map(|count| [(1, count), (-1, count)]).filter(|&(sign, _)| sign != -*side);
        let mut ways = sides.map(|(sign, count)| (sign, turned(straight, (count * DETOUR).wrapping_mul(sign as u32))));
        let found = ways.find(|&(_, way)| self.is_open(level, way, look_ahead));
        *side = found.map_or(-*side, |(sign, _)| sign);
        found.map(|(_, way)| way)
    }

    /// Whether its middle and both flanks have ground and no wall for some way ahead.
    fn is_open(&self, level: &Level<'_>, way: Vector, distance: i64) -> bool {
        let flank = Vector::new(way.z, 0, -way.x).scale(self.build.radius.into());
        [Vector::ZERO, flank, -flank].iter().all(|&offset| self.footing(level, way.scale(distance) + offset).is_some())
    }

    /// Where it would stand after a level move, unless a wall or a ledge is in the way.
    fn footing(&self, level: &Level<'_>, offset: Vector) -> Option<Vector> {
        let (here, climb) = (Vector::from(self.position), i64::from(self.build.climb) + 8);
        let (eye, slope_allowance) = (above(here, climb), offset.length());
        match level.cast(eye, eye + offset, LEVEL | OBJECTS) {
            Some(slope) if slope.normal.y >= STEEPEST => Some(slope.point),
            Some(_) => None,
            None => self.ground(level, here + offset, climb + slope_allowance),
        }
    }

    fn ground(&self, level: &Level<'_>, point: Vector, depth: i64) -> Option<Vector> {
        let cast = level.cast(above(point, i64::from(self.build.climb) + 8), above(point, -depth), LEVEL | OBJECTS)?;
        (cast.normal.y >= STEEPEST && cast.point.max_abs() <= EXTENT).then_some(cast.point)
    }

    /// Turns towards a direction, and rolls forward once it roughly faces it.
    fn go(&mut self, level: &Level<'_>, way: Vector) {
        let heading = Vector::from(self.heading);
        let turn = if heading.cross(way).y >= 0 { self.build.turn } else { self.build.turn.wrapping_neg() };
        let heading = if heading.along(way) >= sin_cos(self.build.turn).1 { way } else { turned(heading, turn) };
        self.heading = heading.try_normalize().unwrap_or(way).narrow();
        if heading.along(way) > ONE * 8 / 10
            && let Some(footing) = self.footing(level, heading.scale(self.build.speed.into()))
        {
            self.position = footing.narrow();
        }
    }
}
