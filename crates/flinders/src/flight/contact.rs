//! Bouncing, sliding and settling under modern rules.
//!
//! A step's move is pushed out of each surface that it touches, until it touches none. The move
//! that is finally taken has been tested exactly, so the centre never passes through anything.

use flinders_math::{ONE, Quaternion, UNIT_BITS, Vector, isqrt, sin_cos};

use super::hull::{Hull, SKIN, Stance};
use super::{Motion, Tumble};
use crate::Simd;
use crate::collide::{Feature, Level, Mask, Path, Touch, rough_length};
use crate::space::{GREATEST_VELOCITY, METRE};
use crate::span::{FIXED_BITS, FIXED_ONE};

/// A corner has three, and one more finds out whether a flight is wedged.
const MOST_SURFACES: usize = 4;
/// A surface is ground, on which things settle, if it slopes less than 60 degrees.
const GROUND: i64 = ONE / 2;
/// Units of spin in a radian a tick.
const SPIN_IN_RADIAN: i64 = 10_430;

/// The speeds at which behaviour changes, for one step rate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Thresholds {
    step_rate: i64,
    /// A slower rebound is no bounce.
    least_bounce: i64,
    /// Contact that is slower than this counts towards sleep.
    calm_speed: i64,
    /// Slower than this is as good as stopped.
    still_speed: i64,
    /// How far a flight that is sunk into the ground rises in a step.
    lift: i64,
    /// The spin about the normal that sliding takes away in a step.
    skid: i64,
}

impl Thresholds {
    pub(crate) fn new(step_rate: u32) -> Self {
        let step_rate = i64::from(step_rate);
        Self {
            step_rate,
            // 0.6 m/s, which would rise 2 cm: too little to read as a bounce.
            least_bounce: FIXED_ONE * 3 / 5 / step_rate,
            // 1 m/s and 5 cm/s.
            calm_speed: FIXED_ONE / step_rate,
            still_speed: FIXED_ONE / 20 / step_rate,
            // 2 m/s: over in a few frames, and too slow to look like a throw.
            lift: METRE * 2 / step_rate,
            // 50 radians a second squared, which stops the fastest usual spin in a fifth of a second.
            skid: (SPIN_IN_RADIAN * 50 / (step_rate * step_rate)).max(1),
        }
    }
}

/// All that contact needs to know of a flight, none of which changes.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ContactParams {
    pub hull: Hull,
    bounce: i32,
    friction: i32,
    /// The sine and cosine of half the angle by which it topples in a step.
    tip: [i32; 2],
    /// The colliders that it meets. Of no kind only while this has not been worked out.
    pub mask: Mask,
    /// Whether its hits have consequences, so that even the softest must be reported.
    pub reacts: bool,
}

impl ContactParams {
    pub(crate) fn new(hull: Hull, bounce: i64, friction: i64, mask: Mask, thresholds: &Thresholds) -> Self {
        // Large things topple slowly: about sqrt(g / r) radians a second, here in sixteenths, with g as 8.
        // It is kept from 5 to 16, so that none seems to float or to snap.
        let rate = (isqrt((256 * 8 * METRE / i64::from(hull.radius).max(1)) as u64) as i64).clamp(5 * 16, 16 * 16);
        // 2^32 to a turn, and at most a sixteenth of one in a step.
        let half_angle = (rate * (SPIN_IN_RADIAN << 11) / thresholds.step_rate).min(1 << 27);
        let (sine, cosine) = sin_cos(half_angle as u32);
        Self {
            hull,
            bounce: bounce as i32,
            friction: friction as i32,
            tip: [sine as i32, cosine as i32],
            mask,
            reacts: false,
        }
    }
}

/// A hit, as against lying or sliding on something.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Impact {
    pub item: Feature,
    pub point: [i32; 3],
    pub normal: [i32; 3],
    /// The speed into the surface, as a velocity is stored.
    pub speed: i32,
}

/// What a step's contacts came to.
pub(super) struct Contact {
    pub motion: Motion,
    pub tumble: Tumble,
    pub impact: Option<Impact>,
    pub at_rest: bool,
    /// Whether a moving mesh has passed over it, and would carry it off inside.
    pub is_crushed: bool,
}

/// The one thing that a move touches, which is the usual case and spares searching again.
pub(super) struct SoleContact {
    pub item: Feature,
    pub touch: Touch,
    /// How far the move's end could go before it touched anything else.
    pub clearance: i64,
}

/// The surface that a move must deal with first.
#[derive(Clone, Copy)]
struct Obstacle {
    item: Feature,
    touch: Touch,
    stance: Stance,
    /// How far from the surface the move is to end.
    distance: i64,
    /// Crossings come first, by time, and then the deepest.
    rank: i64,
}

/// What all the contacts of one step share.
#[derive(Clone, Copy)]
pub(super) struct ContactContext<'a> {
    pub simd: Simd,
    pub level: Level<'a>,
    pub thresholds: Thresholds,
    /// The tick at the end of the step.
    pub now: u32,
}

/// One flight in the middle of one step.
pub(super) struct Solver<'a> {
    simd: Simd,
    level: &'a Level<'a>,
    thresholds: &'a Thresholds,
    contact_params: &'a ContactParams,
    gravity: i64,
    from: Vector,
    to: Vector,
    velocity: Vector,
    attitude: Quaternion,
    spin: Vector,
    impact: Option<Impact>,
    has_settled: bool,
    at_rest: bool,
    is_carried: bool,
    is_crushed: bool,
}

/// Turns a free move from `from` to the motion's position into one that respects the level.
#[inline(never)]
pub(super) fn resolve(
    &ContactContext { simd, ref level, ref thresholds, now }: &ContactContext<'_>,
    contact_params: &ContactParams,
    from: Vector,
    sole: Option<&SoleContact>,
    motion: &Motion,
    tumble: &Tumble,
) -> Option<Contact> {
    let mut solver = Solver {
        simd,
        level,
        thresholds,
        contact_params,
        gravity: motion.gravity.into(),
        from,
        to: motion.position.into(),
        velocity: motion.velocity.into(),
        attitude: tumble.attitude_at(now),
        spin: tumble.spin.into(),
        impact: None,
        has_settled: false,
        at_rest: false,
        is_carried: false,
        is_crushed: false,
    };
    let mut obstacle = match sole {
        Some(sole) => solver.obstacle(sole.item, &sole.touch, 0),
        None => solver.first_obstacle(None),
    }?;
    let mut surfaces = 0;
    while surfaces < MOST_SURFACES {
        solver.respond(&obstacle);
        surfaces += 1;
        let strays =
            || rough_length(solver.from - motion.position.into()).max(rough_length(solver.to - motion.position.into()));
        if surfaces == 1 && level.travel == 0 && sole.is_some_and(|sole| strays() < sole.clearance) {
            break;
        }
        let Some(next) = solver.first_obstacle(Some(obstacle.item)) else { break };
        obstacle = next;
        if surfaces == MOST_SURFACES && obstacle.touch.crossing.is_some() {
            solver.stay(obstacle.item);
        }
    }
    Some(solver.finish(motion, tumble, now, surfaces))
}

impl Solver<'_> {
    #[inline(always)]
    fn is_ground(&self, normal: Vector) -> bool {
        -normal.y * self.gravity.signum() > GROUND
    }

    /// A touch is an obstacle if the move ends nearer than the flight's stance lets it, by more than `allowance`.
    #[inline(always)]
    fn obstacle(&self, item: Feature, touch: &Touch, allowance: i64) -> Option<Obstacle> {
        let stance = self.contact_params.hull.stance(self.attitude, touch.normal);
        // What starts too close is eased out of the ground, and only kept from sinking into a wall.
        let lift = if self.is_ground(touch.normal) { self.thresholds.lift } else { 0 };
        let distance = stance.distance.min(touch.start + lift).max(SKIN);
        let rank = touch.crossing.map_or(touch.end - distance, |time| time + i64::MIN / 2);
        (touch.end < distance - allowance).then_some(Obstacle { item, touch: *touch, stance, distance, rank })
    }

    /// `last` is the surface that the move has just been pushed out of.
    #[inline(never)]
    fn first_obstacle(&self, last: Option<Feature>) -> Option<Obstacle> {
        // After a push, rounding can leave the move a little inside a neighbour in the same plane.
        let (allowance, mut first) = (if last.is_some() { 2 } else { 0 }, None::<Obstacle>);
        let path = Path::straight(self.from, self.to);
        self.level.sweep(
            self.simd,
            &path,
            (self.contact_params.hull.reach(), self.contact_params.mask),
            |item, touch| {
                if Some(item) != last
                    && let Some(obstacle) = self.obstacle(item, &touch, allowance)
                    && first.is_none_or(|best| (obstacle.rank, item) < (best.rank, best.item))
                {
                    first = Some(obstacle);
                }
            },
        );
        first
    }

    #[inline(always)]
    fn respond(&mut self, obstacle: &Obstacle) {
        let Obstacle { item, touch: Touch { normal, start, end, .. }, mut distance, .. } = *obstacle;
        let collider = self.level.collider(item);
        let carry = if collider.is_moving() { collider.carry(self.from) } else { Vector::ZERO };
        let surface_velocity = carry.map(|component| (component << 8).clamp(-GREATEST_VELOCITY, GREATEST_VELOCITY));
        self.is_carried |= collider.is_moving();
        self.at_rest = false;

        let relative = self.velocity - surface_velocity;
        let approach = -relative.along(normal);
        if approach < 0 {
            self.to += normal.scale(distance - end);
            return;
        }
        let rebound = self.rebound(obstacle, approach, collider.bounce);
        let friction = (i64::from(self.contact_params.friction) * collider.friction) >> FIXED_BITS;
        let slide =
            slowed(relative + normal.scale(approach), (((approach + rebound) >> 4) * friction) >> (FIXED_BITS - 4));
        self.velocity = surface_velocity + slide + normal.scale(rebound);

        if rebound > 0 {
            self.kick(normal, slide);
        } else if self.is_ground(normal) && !self.has_settled {
            let is_flat;
            (distance, is_flat) = self.settle(obstacle, slide == Vector::ZERO);
            if collider.is_moving() {
                self.attitude = self.attitude.then(collider.turn());
            }
            if slide == Vector::ZERO && start <= obstacle.stance.distance + SKIN {
                // Friction holds it, so it must not creep by the half step of gravity in its move.
                self.to = self.from + carry + normal.scale(distance - start);
                self.at_rest = is_flat && self.spin == Vector::ZERO;
                return;
            }
        }
        self.to += normal.scale(distance - end);
    }

    /// The speed at which it leaves the surface, or 0 if it stays. Notes the hit, if this is one.
    #[inline(always)]
    fn rebound(&mut self, obstacle: &Obstacle, approach: i64, surface_bounce: i64) -> i64 {
        if approach <= 2 * self.gravity.abs() {
            return 0;
        }
        let Touch { normal, start, end, .. } = obstacle.touch;
        // Gravity went on acting after the moment of the hit. Left in, that would add energy.
        let overshoot = (((obstacle.distance - end) << UNIT_BITS) / (start - end).max(1)).clamp(0, ONE);
        let speed = approach + Vector::new(0, self.gravity, 0).scale(overshoot).along(normal);
        if self.impact.is_none() {
            let centre = self.to - (self.to - self.from).scale(overshoot);
            let point = centre - normal.scale(obstacle.distance.min(start));
            self.impact = Some(Impact {
                item: obstacle.item,
                point: point.narrow(),
                normal: normal.narrow(),
                speed: flinders_math::saturate(speed),
            });
        }
        let bounce = ((i64::from(self.contact_params.bounce) * surface_bounce) >> FIXED_BITS).min(FIXED_ONE);
        let rebound = (speed * bounce) >> FIXED_BITS;
        if rebound < self.thresholds.least_bounce.max(self.gravity.abs()) { 0 } else { rebound }
    }

    /// A bounce trades some of the spin for rolling.
    #[inline(always)]
    fn kick(&mut self, normal: Vector, slide: Vector) {
        self.spin = (self.spin * 5).shift_round(3);
        if !self.contact_params.hull.is_ball() {
            let fastest = 14 * SPIN_IN_RADIAN / self.thresholds.step_rate;
            let rolling = normal.cross(slide).shift_round(UNIT_BITS);
            let share = ((SPIN_IN_RADIAN << 20)
                / self.contact_params.hull.reach().max(rolling.max_abs() * SPIN_IN_RADIAN / (fastest << 10)))
                >> 6;
            self.spin += (rolling * share).shift_round(24);
        }
    }

    /// Stops tumbling and tips towards lying flat. Gives the new distance, and whether it is flat.
    #[inline(always)]
    fn settle(&mut self, obstacle: &Obstacle, is_held: bool) -> (i64, bool) {
        let (hull, normal) = (&self.contact_params.hull, obstacle.touch.normal);
        let twist = if hull.is_ball() { 0 } else { self.spin.along(normal) };
        // Friction that is not spent on sliding all goes into the twist.
        let skid = if is_held { 3 * self.thresholds.skid } else { self.thresholds.skid };
        self.spin = normal.scale(twist.signum() * (twist.abs() - skid).max(0));
        self.has_settled = true;
        let tip = (self.contact_params.tip[0].into(), self.contact_params.tip[1].into());
        let (attitude, distance, is_flat) = hull.topple(self.attitude, &obstacle.stance, tip);
        self.attitude = attitude;
        let reachable = obstacle.touch.start + self.thresholds.lift;
        (distance.min(reachable).max(SKIN), is_flat && distance <= reachable)
    }

    /// Wedged: it goes nowhere, unless what holds it does.
    #[cold]
    fn stay(&mut self, item: Feature) {
        let carried = self.from + self.level.collider(item).carry(self.from);
        let mut is_blocked = false;
        self.level.sweep(
            self.simd,
            &Path::straight(self.from, carried),
            (SKIN, self.contact_params.mask),
            |other, touch| {
                is_blocked |= other.collider != item.collider && touch.crossing.is_some();
            },
        );
        self.to = if is_blocked { self.from } else { carried };
        if self.level.travel == 0 {
            return;
        }
        self.level.sweep(
            self.simd,
            &Path::straight(self.from, self.to),
            (SKIN, self.contact_params.mask),
            |other, touch| {
                let collider = self.level.collider(other);
                self.is_crushed |= touch.crossing.is_some() && collider.is_moving() && collider.is_two_sided();
            },
        );
    }

    #[inline(always)]
    fn finish(&self, motion: &Motion, tumble: &Tumble, now: u32, surfaces: usize) -> Contact {
        // Most flights come to lie flat. One that is wedged, or rocks on an edge, sleeps after a second of it.
        let speed = self.velocity.max_abs();
        let calm =
            if self.is_carried || speed > self.thresholds.calm_speed { 0 } else { tumble.calm.saturating_add(1) };
        let is_stopped = speed <= self.thresholds.still_speed + if surfaces > 1 { self.gravity.abs() } else { 0 };
        let at_rest = (self.at_rest && !self.is_carried) || (is_stopped && i64::from(calm) > self.thresholds.step_rate);
        let (velocity, spin) = if at_rest { (Vector::ZERO, Vector::ZERO) } else { (self.velocity, self.spin) };
        Contact {
            motion: Motion::new(self.to, velocity, motion.gravity),
            tumble: Tumble { calm: if at_rest { 0 } else { calm }, ..Tumble::new(self.attitude, spin, now) },
            impact: self.impact,
            at_rest,
            is_crushed: self.is_crushed,
        }
    }
}

/// A velocity with some of its speed taken away, down to nothing.
#[inline(always)]
fn slowed(velocity: Vector, loss: i64) -> Vector {
    let speed = isqrt(velocity.dot(velocity) as u64) as i64;
    if speed <= loss + 2 { Vector::ZERO } else { velocity.scale(((speed - loss) << UNIT_BITS) / speed) }
}
