//! Traces: a line of JSON after each step, and the first place where two of them part.

mod compare;
mod diff;
mod read;

use std::fmt::Display;
use std::io::{self, Write};

use flinders::{Flight, World};

pub use diff::{TraceDiff, TraceDiffDef, TraceDifference};

const VERSION: u64 = 1;

/// The coordinates that a trace is written in, where they are not the world's. Classic flights
/// always keep the world's.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct TraceAxes {
    /// Whether y and z are negated, for a [`y_down`](crate::Model::y_down) model that was stood upright. Default: no.
    pub turned: bool,
    /// Whether +z is up, for a model that was [`stood_up`](crate::Model::stood_up). It applies last. Default: no.
    pub z_up: bool,
    /// Added to positions once they are `turned`, as a [`Model::offset`](crate::Model::offset) must be. Default: zero.
    pub offset: [f64; 3],
}

/// Writes the line of a trace for the step that `world` has just taken.
///
/// `hash` is the world's own, or one that covers more state. Under classic rules every number is whole.
///
/// ```
/// let mut line = Vec::new();
/// flinders_assets::write_trace_line(&mut line, &flinders::World::default(), 1, 0xabc, &Default::default())?;
/// assert_eq!(line, b"{\"version\":1,\"step\":1,\"hash\":\"0000000000000abc\",\"flights\":[]}\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn write_trace_line(out: &mut dyn Write, world: &World, step: u64, hash: u64, axes: &TraceAxes) -> io::Result<()> {
    write!(out, r#"{{"version":{VERSION},"step":{step},"hash":"{hash:016x}","flights":["#)?;
    for (index, flight) in world.flights().enumerate() {
        out.write_all(if index == 0 { b"" } else { b"," })?;
        write_flight(out, &flight, axes)?;
    }
    out.write_all(b"]}\n")
}

fn write_flight(out: &mut dyn Write, flight: &Flight<'_>, axes: &TraceAxes) -> io::Result<()> {
    write!(out, r#"{{"id":{}"#, flight.id().to_bits())?;
    if let Some(exact) = flight.classic() {
        write_list(out, "position", &exact.position)?;
        write_list(out, "velocity", &exact.velocity)?;
        write_list(out, "half_size", &exact.half_size)?;
    } else {
        let (position, velocity) = (flight.precise_position(), flight.velocity());
        let sign = |axis: usize| if axes.turned && axis > 0 { -1.0 } else { 1.0 };
        let mut position = [0, 1, 2].map(|axis| position[axis] * f64::from(sign(axis)) + axes.offset[axis]);
        // Adding zero, or taking from it, leaves no -0.
        let mut velocity = [0, 1, 2].map(|axis| velocity[axis] * sign(axis) + 0.0);
        if axes.z_up {
            position = [position[0], 0.0 - position[2], position[1]];
            velocity = [velocity[0], 0.0 - velocity[2], velocity[1]];
        }
        write_list(out, "position", &position)?;
        write_list(out, "velocity", &velocity)?;
        write_list(out, "half_size", &flight.half_size())?;
    }
    let (life_ms, (frame, ms_left)) = (flight.life_ms().unwrap_or(0), flight.frame().unwrap_or((0, 0)));
    write!(out, r#","life_ms":{life_ms},"frame":{frame},"frame_ms_left":{ms_left}}}"#)
}

fn write_list(out: &mut dyn Write, name: &str, numbers: &[impl Display]) -> io::Result<()> {
    write!(out, r#","{name}":"#)?;
    for (index, number) in numbers.iter().enumerate() {
        write!(out, "{}{number}", if index == 0 { '[' } else { ',' })?;
    }
    out.write_all(b"]")
}
