//! A body in the middle of a step.

use core::ops::Range;

use fearless_simd::Level;
use flinders_body::{Aabb, Mat3, Placed, Solver, Travel, Vec3, Velocity};

use super::params::box_about;
use super::{Awake, Body, BodyParams, FINE};

/// Contacts are solved as if points moved in straight lines, which holds only for so many radians in a step.
pub(super) const TOUCHING_SPIN: f32 = 0.5;
/// Points within this share of a body's radius are contacts even if they are not closing.
pub(super) const MARGIN: f32 = 0.02;

/// The speeds and times at which behaviour changes, in metres and steps.
#[derive(Clone, Copy)]
pub(super) struct Tuning {
    /// A step, in seconds.
    pub step: f32,
    /// A slower rebound is no bounce: it would rise 2 cm.
    pub least_bounce: f32,
    /// A slower touch is no hit.
    pub least_hit: f32,
    /// Overlap is undone no faster: over in a few frames, and too slow to look like a throw.
    pub most_push: f32,
    /// A piece that leaves its break faster than this is thrown, until it lands slower or half a second is up.
    pub thrown_speed: f32,
    pub thrown_steps: u32,
    /// A hit that would give a sleeper this speed wakes it.
    pub waking_speed: f32,
}

impl Tuning {
    pub(super) fn new(step_rate: u32) -> Self {
        let step = 1.0 / step_rate as f32;
        Self {
            step,
            least_bounce: 0.6 * step,
            least_hit: 0.15 * step,
            most_push: 2.0 * step,
            thrown_speed: 0.8 * step,
            thrown_steps: step_rate / 2,
            waking_speed: 3.5 * step,
        }
    }
}

#[derive(Clone)]
pub(super) struct Active {
    pub axes: Mat3,
    /// The corners of a box about its centre that holds it while it turns.
    pub bounds: [Vec3; 2],
    /// As it would go if it met nothing.
    pub travel: Travel,
    /// How far gravity changes its move in a step.
    pub fall: f32,
    /// Its place in the solver, or 0 until it has a contact.
    pub solved: u32,
    pub friction: f32,
    /// Its contacts with the level, among all the contacts.
    pub level_contacts: Range<u32>,
    /// How far its centres can go before they may meet the level; `None` if no part of the level is near.
    pub room: Option<f32>,
    /// Whether it moves fast by an edge of the level, where a contact may be taken for one with a seam and dropped.
    pub skims_edge: bool,
    /// Whether it will meet the level in this step.
    pub is_landing: bool,
    /// The rest is what the solver found.
    pub is_touching: bool,
    pub is_driven: bool,
    /// Whether it is too deep in something to sleep.
    pub is_sunk: bool,
    pub has_restless_neighbour: bool,
    /// A bit for each of eight level directions in which something is under it.
    pub footing: u8,
}

impl Active {
    /// Also gives the box round all that it may touch in the step.
    #[inline(always)]
    pub(super) fn new(simd: Level, piece: &BodyParams<'_>, body: &Body, awake: &Awake) -> (Self, Aabb) {
        let (axes, half_fall) = (piece.axes(body), Vec3::Y * (body.gravity as f32 * (FINE / 2.0)));
        let (placed, velocity) = (piece.along(axes), Vec3::from_units(awake.velocity, FINE));
        let (way, turn, fall) = (velocity + half_fall, awake.spin().at_most(TOUCHING_SPIN), 2.0 * half_fall.y.abs());
        // A small piece that pivots on one edge can bring the other down by more than its own share.
        let margin = (MARGIN * placed.radius).max(fall.min(placed.radius / 4.0));
        let travel = Travel { way, heading: velocity - half_fall, turn, margin };

        let (radius, swing) = (placed.radius, awake.spin().length() * placed.radius);
        let ball = Vec3::new(radius, radius, radius);
        let bounds = if swing > radius / 2.0 {
            [-ball, ball]
        } else {
            let [least, greatest] = placed.bounds(simd);
            [least.map(|along| (along - swing).max(-radius)), greatest.map(|along| (along + swing).min(radius))]
        };
        let swept = [bounds[0] + way.map(|along| along.min(0.0)), bounds[1] + way.map(|along| along.max(0.0))];
        let active = Self {
            axes,
            bounds,
            travel,
            fall,
            solved: 0,
            friction: 0.0,
            level_contacts: 0..0,
            room: None,
            skims_edge: false,
            is_landing: false,
            is_touching: false,
            is_driven: false,
            is_sunk: false,
            has_restless_neighbour: false,
            footing: 0,
        };
        (active, box_about(body.position, swept, placed.skin + travel.margin))
    }

    #[inline(always)]
    pub(super) fn velocity(&self) -> Velocity {
        Velocity { linear: self.travel.way, angular: self.travel.turn }
    }

    /// Gives its place in the solver, to which it is added if this is its first contact.
    #[inline(always)]
    pub(super) fn join(&mut self, solver: &mut Solver, piece: &BodyParams<'_>, placed: &Placed<'_>) -> u32 {
        if self.solved == 0 {
            self.solved = solver.add(placed.mass(piece.solver_mass()), self.velocity());
            self.friction = piece.friction();
        }
        self.solved
    }
}
