//! From a layer's metres and seconds to one flight's integers.

use flinders_math::{ONE, Quaternion, Stream, UNIT_BITS, Vector, digest, div_round, sin_cos};

use super::guide::Frame;
use super::{Aim, EmitShape, Facing, Layer};
use crate::Span;
use crate::flight::{FlightState, Trajectory, Tumble, limit_speed};
use crate::geometry::{Affine, Vec3};
use crate::space::{EXTENT, to_floats};
use crate::span::{FIXED_BITS, FIXED_ONE, Purpose, times_fixed};
use crate::time::{Birth, TICK, Timebase};

const Z: Vector = Vector::new(0, 0, ONE);
/// 2 pi, times the 256 by which a velocity is finer than a position.
const RADIANS_IN_TURN: i64 = 1608;

/// 2^32 to a turn.
fn angle(degrees: i64) -> u32 {
    div_round(degrees << (32 - FIXED_BITS), 360) as u32
}

/// A unit vector whose angle from +z is within a span of degrees, even over that part of the sphere.
pub(crate) fn direction_in_cone(cone: Span, draws: &mut Stream) -> Vector {
    let [widest, narrowest] = [cone.greatest, cone.least].map(|degrees| sin_cos(angle(degrees)).1);
    draws.direction_between(widest.min(narrowest), narrowest)
}

/// What the flights that a layer throws in one step share.
pub(super) struct Shot<'a> {
    pub layer: &'a Layer,
    /// Of the model that it emits from.
    pub areas: &'a [f64],
    /// What the host multiplies speeds by.
    pub speed: i64,
    pub timebase: Timebase,
    pub now: u32,
}

/// Where and how an emitter is throwing.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Nozzle {
    pub position: [i32; 3],
    /// Its x, y and z, as unit vectors.
    pub axes: [[i32; 3]; 3],
    /// In its own frame: a unit vector, or under classic rules in 4096ths.
    pub toward: [i32; 3],
    /// In its own frame.
    pub offset: [i32; 3],
    pub velocity: [i32; 3],
    /// Multiplies every length of the effect.
    pub scale: i64,
}

digest!(Nozzle { position, axes, toward, offset, velocity, scale });

impl Nozzle {
    const UPRIGHT: [[i32; 3]; 3] = [[ONE as i32, 0, 0], [0, ONE as i32, 0], [0, 0, ONE as i32]];

    /// A still, unturned one of the usual size.
    pub(crate) fn at(position: Vector, toward: [i32; 3]) -> Self {
        let position = position.map(|coordinate| coordinate.clamp(-EXTENT, EXTENT)).narrow();
        Self { position, axes: Self::UPRIGHT, toward, offset: [0; 3], velocity: [0; 3], scale: FIXED_ONE }
    }

    /// From its own frame to the world's.
    pub(crate) fn turn(&self, vector: impl Into<Vector>) -> Vector {
        let (Vector { x, y, z }, [across, up, ahead]) = (vector.into(), self.axes.map(Vector::from));
        (across * x + up * y + ahead * z).shift_round(UNIT_BITS)
    }

    pub(crate) fn mouth(&self) -> Vector {
        Vector::from(self.position) + self.turn(self.offset)
    }

    pub(crate) fn frame(&self) -> Frame {
        Frame { origin: self.mouth().narrow(), axes: self.axes }
    }

    /// The rotation from +z to the axis of a layer's cone.
    pub(super) fn aim(&self, layer: &Layer) -> Quaternion {
        Quaternion::between(Z, self.axis(layer))
    }

    pub(super) fn axis(&self, layer: &Layer) -> Vector {
        match layer.aim {
            Aim::Toward => self.turn(self.toward).try_normalize().unwrap_or(Z),
            Aim::Up => Vector::new(0, ONE, 0),
            Aim::Down => Vector::new(0, -ONE, 0),
            Aim::Forward => Z,
        }
    }

    /// How a layer's flights are turned before they roll. In local space that is from the emitter's own axes.
    fn orientation(&self, layer: &Layer) -> Option<Quaternion> {
        let own = || Affine::linear(self.axes.map(Vec3::of_unit));
        match layer.facing {
            Facing::Axis | Facing::Surface => {
                let standing = Affine::standing_on(Vec3::of_unit(self.axis(layer)));
                let back = layer.local.then(|| own().inverse()).flatten();
                Some(back.map_or(standing, |back| standing.then(&back)).rotation())
            }
            Facing::Emitter if !layer.local => Some(own().rotation()),
            _ => None,
        }
    }

    /// One flight of a layer, thrown a fine time after `now`, and the tick at which it is born.
    pub(super) fn throw(&self, shot: &Shot<'_>, aim: Quaternion, stream: Stream, time: i64) -> (FlightState, u32) {
        let Shot { layer, areas, speed, timebase, now } = *shot;
        let mut draws = stream;
        let draws = &mut draws;
        let length = |metres: i64| Timebase::length(times_fixed(metres, self.scale)).clamp(-EXTENT, EXTENT);
        let offset = self.turn(layer.offset.map(|span| length(span.next(draws))));
        let scatter = draws.direction().scale(length(layer.scatter.next(draws)));
        let speed = |metres_a_second: i64| times_fixed(times_fixed(metres_a_second, self.scale), speed);
        let (mut on_shape, mut outward) = (Vector::ZERO, Vector::ZERO);
        if layer.emit_from != EmitShape::Point || layer.outward != Span::default() {
            let (point, normal) = self.on_shape(layer, aim, areas, Purpose::Shape.branch(stream));
            on_shape = (point * Timebase::length(self.scale) as f64).round();
            outward = timebase.velocity(normal.to_unit().into(), speed(layer.outward.pick(stream, Purpose::Outward)));
        }
        let position =
            (self.mouth() + offset + scatter + on_shape).map(|coordinate| coordinate.clamp(-EXTENT - 1, EXTENT + 1));

        let direction = aim.rotate(direction_in_cone(layer.cone, draws));
        let inherit = layer.inherit.next(draws);
        let velocity = timebase.velocity(direction, speed(layer.speed.next(draws)))
            + outward
            + Vector::from(self.velocity).map(|component| times_fixed(component, inherit));
        let gravity = timebase.gravity(times_fixed(layer.gravity.next(draws), self.scale));

        let axis = layer.spin_axis().map_or_else(|| draws.direction(), Vector::from);
        let (roll, spin) = (angle(layer.roll.next(draws)), timebase.spin(layer.spin.next(draws)));
        // A spin that follows a curve is worked out when it is drawn.
        let spin = if layer.spin_curve.keys().is_empty() { spin } else { 0 };
        let birth = Birth::after(now, time + timebase.time(layer.delay.next(draws)) as i64);
        // One that is born between ticks is turned as if it had been spinning since the last.
        let since = birth.tick.wrapping_sub((birth.head_start > 0).into());
        let roll = roll.wrapping_sub((spin * i64::from(birth.head_start.wrapping_neg())) as u32);
        let (motion, drag) =
            Trajectory::new(velocity, gravity, timebase.drag(layer.drag.next(draws))).start_at(position);
        let (mut attitude, mut axis) = (Quaternion::from_axis_angle(axis, roll), axis);
        if let Some(orientation) = self.orientation(layer) {
            (attitude, axis) = (attitude.then(orientation), orientation.rotate(axis));
        }
        let entry = FlightState {
            motion,
            tumble: Tumble::new(attitude, axis.scale(spin), since),
            drag,
            alarm: timebase.alarm(birth, layer.life.pick(stream, Purpose::Life)),
            head_start: birth.head_start,
        };
        (entry, birth.tick)
    }
}

/// How a nozzle moves and turns during a step.
pub(crate) struct Sweep {
    /// As it is at the end.
    nozzle: Nozzle,
    travel: Vector,
    /// The axis, and the angle with 2^32 to a turn.
    turn: Option<(Vector, i64)>,
}

impl Sweep {
    pub(crate) fn none(nozzle: Nozzle) -> Self {
        Self { nozzle, travel: Vector::ZERO, turn: None }
    }

    /// From where its mouth was, and its axes. The velocity becomes that of the move.
    pub(crate) fn new(nozzle: Nozzle, mouth: Vector, axes: [[i32; 3]; 3]) -> Self {
        let travel = Vector::from(nozzle.position) - mouth + Nozzle { axes, ..nozzle }.turn(nozzle.offset);
        let velocity = limit_speed(travel * 256).narrow();
        Self { nozzle: Nozzle { velocity, ..nozzle }, travel, turn: turn_between(axes, nozzle.axes) }
    }

    pub(crate) fn is_turning(&self) -> bool {
        self.turn.is_some()
    }

    /// The nozzle as it was a fine time, of up to a tick, before the end.
    pub(crate) fn before_end(&self, time: u64) -> Nozzle {
        let (share, mut nozzle) = (time as i64 * (ONE / TICK as i64), self.nozzle);
        nozzle.position = (Vector::from(nozzle.position) - self.travel.scale(share)).narrow();
        if let Some((axis, angle)) = self.turn {
            let back = Quaternion::from_axis_angle(-axis, ((angle * share) >> UNIT_BITS) as u32);
            nozzle.axes = nozzle.axes.map(|own| back.rotate(own.into()).narrow());
            let swing =
                axis.cross(nozzle.turn(nozzle.offset)).shift_round(UNIT_BITS).scale(angle / 4) * RADIANS_IN_TURN;
            nozzle.velocity = limit_speed(Vector::from(nozzle.velocity) + swing).narrow();
        }
        nozzle
    }
}

/// The shortest turn that takes one set of axes to another, unless they are alike.
fn turn_between(from: [[i32; 3]; 3], to: [[i32; 3]; 3]) -> Option<(Vector, i64)> {
    if from == to {
        return None;
    }
    let [from, to] = [from, to].map(|axes| axes.map(|axis| to_floats(axis.into()).map(|entry| entry / ONE as f64)));
    let entry = |row: usize, column: usize| (0..3).map(|axis| to[axis][row] * from[axis][column]).sum::<f64>();
    let cosine = (entry(0, 0) + entry(1, 1) + entry(2, 2) - 1.0) / 2.0;
    let skew = [(2, 1), (0, 2), (1, 0)].map(|(row, column)| (entry(row, column) - entry(column, row)) / 2.0);
    let sine = libm::sqrt(skew.iter().map(|part| part * part).sum());
    // Near half a turn the skew part vanishes, and the symmetric part gives the axis.
    let longest = (0..3).max_by(|&a, &b| entry(a, a).total_cmp(&entry(b, b)))?;
    let symmetric = |row| (entry(row, longest) + entry(longest, row)) / 2.0 - if row == longest { cosine } else { 0.0 };
    let axis = if cosine > -0.9 { skew } else { [0, 1, 2].map(|row| symmetric(row) * 1f64.copysign(skew[longest])) };
    let axis = Vector::from(axis.map(|part| (part * ONE as f64) as i64)).try_normalize()?;
    Some((axis, (libm::atan2(sine, cosine) / core::f64::consts::TAU * (1u64 << 32) as f64) as i64))
}
