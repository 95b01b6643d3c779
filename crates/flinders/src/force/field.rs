//! One force as it is in one step. All is in metres and seconds, from the world's origin.

use flinders_math::{ONE, Stream, sin_cos};

use super::{Force, ForceKind};
use crate::effect::Nozzle;
use crate::geometry::{Bounds, Vec3};
use crate::space::{EXTENT, METRE};
use crate::span::{Purpose, from_fixed};

/// Turbulence is a sum of waves. Each has turns to an eddy along one direction, a push across that direction, so that
/// nothing gathers anywhere, and turns to a change. No two are in step, so the sum never repeats.
const WAVES: [(Vec3, Vec3, f64); 6] = [
    (Vec3::new(0.11, 0.43, 0.23), Vec3::new(0.92, -0.107, -0.24), 0.61),
    (Vec3::new(0.47, -0.09, -0.29), Vec3::new(0.31, 0.91, 0.22), -0.83),
    (Vec3::new(-0.37, 0.31, -0.13), Vec3::new(-0.11, 0.262, 0.938), 0.71),
    (Vec3::new(-0.23, -0.67, 0.89), Vec3::new(0.55, 0.21, 0.3), -1.27),
    (Vec3::new(0.71, 0.19, 0.97), Vec3::new(-0.33, 0.57, 0.13), 1.39),
    (Vec3::new(0.83, -1.01, -0.17), Vec3::new(0.29, 0.141, 0.578), -1.13),
];
/// Within this share of its radius a vortex turns as a wheel does, and an attractor eases off, so that neither
/// shakes what is at its centre.
const CORE: f64 = 0.15;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Field {
    kind: ForceKind,
    centre: Vec3,
    axis: Vec3,
    strength: f64,
    /// Infinite for no end, as is the height.
    radius: f64,
    height: f64,
    falloff: f64,
    core: f64,
    pull: f64,
    lift: f64,
    grip: f64,
    /// Eddies in a metre.
    frequency: f64,
    /// How many times they have changed.
    changes: f64,
    step_rate: f64,
    /// The share of its duration that has passed, if it has one.
    pub share: Option<f32>,
}

impl Field {
    /// As it is some seconds after its effect was fired. `None` before it starts, and once it is over.
    pub(crate) fn new(def: &Force, nozzle: &Nozzle, stream: Stream, seconds: f64, step_rate: u32) -> Option<Self> {
        let pick = |span: crate::Span, purpose| from_fixed(span.pick(stream, purpose));
        let (age, duration) = (seconds - pick(def.start, Purpose::Start), pick(def.duration, Purpose::Duration));
        if age < 0.0 || (duration > 0.0 && age >= duration) {
            return None;
        }
        let (frame, scale, draws) =
            (nozzle.frame().affine(), from_fixed(nozzle.scale), &mut Purpose::Shape.branch(stream));
        let mut next = |span: crate::Span| from_fixed(span.next(draws));
        let [offset, direction] = [def.offset, def.direction].map(|spans| frame.turn(spans.map(&mut next).into()));
        let [strength, radius, height, pull, lift, eddy] =
            [def.strength, def.radius, def.height, def.pull, def.lift, def.eddy].map(|span| next(span) * scale);
        let endless = |length: f64| if length > 0.0 { length } else { f64::INFINITY };
        Some(Self {
            kind: def.kind,
            centre: frame.origin / METRE as f64 + offset * scale,
            axis: direction.try_normalize().or(frame.turn(Vec3::of(nozzle.toward)).try_normalize()).unwrap_or(Vec3::Y),
            strength,
            radius: endless(radius),
            height: endless(height),
            falloff: next(def.falloff).max(1e-6),
            core: CORE * if radius > 0.0 { radius } else { scale },
            pull,
            lift,
            grip: next(def.grip),
            frequency: 1.0 / eddy,
            changes: age * next(def.churn) + f64::from(stream.state() as u16),
            step_rate: step_rate.into(),
            share: (duration > 0.0).then(|| (age / duration) as f32),
        })
    }

    /// In the world's units.
    pub(super) fn bounds(&self) -> Bounds {
        let reach = if self.kind == ForceKind::Vortex { self.radius + self.height } else { self.radius };
        let centre = (self.centre * METRE as f64).round();
        Bounds::between(centre, centre).grow(((reach * METRE as f64) as i64).min(4 * EXTENT))
    }

    /// `lightness` multiplies all that it does.
    pub(crate) fn acceleration(&self, point: Vec3, velocity: Vec3, lightness: f64) -> Vec3 {
        let offset = point - self.centre;
        let (out, along) = match self.kind {
            ForceKind::Vortex => (offset.reject(self.axis), offset.dot(self.axis).abs()),
            _ => (offset, 0.0),
        };
        let distance = out.length();
        let within = |share: f64| ((1.0 - share) / self.falloff).clamp(0.0, 1.0);
        let weight = lightness * within(distance / self.radius) * within(along / self.height);
        if weight == 0.0 {
            return Vec3::ZERO;
        }
        // What a steady drag takes in a step, which is never more than all.
        let grip = self.grip * weight.abs();
        let grip = (grip / (1.0 + grip / self.step_rate / 2.0)).min(self.step_rate);
        let (outward, strength) = (out / distance.max(self.core), self.strength * weight.signum());
        match self.kind {
            ForceKind::Wind => self.axis * ((strength - velocity.dot(self.axis)) * grip),
            ForceKind::Attractor => outward * (-self.strength * weight),
            ForceKind::Vortex => {
                let round = self.axis.cross(outward);
                let air = round * strength - outward * self.pull + self.axis * self.lift;
                // The low pressure in the middle holds what goes round on its circle.
                let speed = velocity.dot(round);
                let hold =
                    (speed * speed / distance.max(self.core) * weight.abs().min(1.0)).min(speed.abs() * self.step_rate);
                // The air drags on it as it is halfway through that turn, or it would spiral in.
                let halfway = velocity - outward * (hold / self.step_rate / 2.0);
                (air - halfway) * grip - outward * hold
            }
            ForceKind::Turbulence => {
                let wave = |&(turns, push, pace): &(Vec3, Vec3, f64)| {
                    let turns = point.dot(turns) * self.frequency + self.changes * pace;
                    push * sin_cos(((turns * 65_536.0) as i64 as u32) << 16).0 as f64
                };
                WAVES.iter().map(wave).fold(Vec3::ZERO, |sum, push| sum + push) * (self.strength * weight / ONE as f64)
            }
        }
    }
}
