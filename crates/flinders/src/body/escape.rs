//! Getting a body out of a collider that has appeared round it, grown over it or come down on it.
//!
//! No push would do, since a surface keeps a body on the side where its centre is. So the body slides out by the
//! shortest way that nothing else blocks, and meets nothing until it is clear.

use flinders_body::{Placed, Point, Vec3};
use flinders_math::Vector;

use super::finish::stored_velocity;
use super::level::point_at;
use super::set::Mode;
use super::step::Step;
use super::{Body, BodyParams, BodySet, UNIT};
use crate::collide::{Collider, Mask, first_hit};
use crate::space::METRE;

/// In metres a second: over in a few frames, but seen to be a push.
const SPEED: f32 = 4.0;
/// In metres. A body that is deeper in than this is taken to be in a room.
pub(super) const FARTHEST: f32 = 4.0;

const SLANT: f32 = core::f32::consts::FRAC_1_SQRT_2;
pub(super) const LEVEL_WAYS: [[f32; 2]; 8] = [
    [1.0, 0.0],
    [-1.0, 0.0],
    [0.0, 1.0],
    [0.0, -1.0],
    [SLANT, SLANT],
    [-SLANT, SLANT],
    [SLANT, -SLANT],
    [-SLANT, -SLANT],
];

/// A body, and a collider that it must leave.
struct Trap<'a> {
    body: &'a Body,
    placed: Placed<'a>,
    mask: Mask,
    collider: &'a Collider,
    colliders: &'a [Collider],
}

impl<'a> Trap<'a> {
    fn new(set: &'a BodySet<'_>, slot: u32, collider: &'a Collider, colliders: &'a [Collider]) -> Self {
        let body = &set.bodies.slots[slot as usize];
        let piece = BodyParams::of(set.launches, body);
        Self { body, placed: piece.placed(body), mask: piece.mask(), collider, colliders }
    }

    fn others(&self) -> impl Iterator<Item = &Collider> {
        self.colliders.iter().filter(|other| other.id != self.collider.id)
    }

    fn up(&self) -> Vec3 {
        Vec3::Y * self.body.up()
    }

    /// Whether its centre is inside, and the collider is not simply the room that it lies in.
    fn is_shut(&self) -> bool {
        let centre = Vector::from(self.body.position);
        let below = point_at(self.body.position, self.up() * -16.0);
        let has_own_floor = || {
            let own = first_hit([self.collider], centre, below, self.mask);
            let reach = |own: crate::collide::Cast| own.point + (below - centre).map(i64::signum) * (METRE / 100);
            own.is_some_and(|own| first_hit(self.others(), centre, reach(own), self.mask).is_none())
        };
        self.collider.is_in(self.mask) && self.collider.contains(centre, self.body.up() as i64) && !has_own_floor()
    }

    /// The move that takes it clear, from a point of it that is inside. Going up counts as `rise` times as far.
    fn way_out(&self, inside: Vec3, rise: f32) -> Option<Vec3> {
        let (from, centre) = (point_at(self.body.position, inside), Vector::from(self.body.position));
        let level = LEVEL_WAYS.map(|[x, z]| (Vec3::new(x, 0.0, z), 1.0));
        let ways = level.into_iter().chain([(self.up(), rise)]).filter_map(|(way, weight)| {
            let exit =
                self.collider.exit(from, point_at(self.body.position, inside + way * FARTHEST), self.body.up() as i64);
            // A sheet has no far side, and the body goes straight through it.
            let exit = exit.or((way.y != 0.0 && inside != Vec3::ZERO).then_some(from))?;
            let distance = self.body.offset_to(exit.narrow()).dot(way) + self.placed.reach(-way) + self.placed.skin;
            let ahead = way * (distance + self.placed.reach(way) / 2.0);
            let is_blocked = first_hit(self.others(), centre, point_at(self.body.position, ahead), self.mask).is_some();
            (!is_blocked).then_some((distance * weight, way * distance))
        });
        ways.reduce(|best, next| if next.0 < best.0 { next } else { best }).map(|(_, way)| way)
    }
}

impl BodySet<'_> {
    fn start_escape(&mut self, slot: u32, way: Vec3, step_rate: u32) {
        self.unsettle(slot);
        if let Some(awake) = self.bodies.awake_mut(slot) {
            let steps = (way.length() / SPEED * step_rate as f32) as u16 + 1;
            (awake.mode, awake.calm, awake.spin) = (Mode::Escaping, steps, [0; 3]);
            awake.velocity = stored_velocity(way * (1.0 / f32::from(steps)));
        }
    }

    /// Clears the bodies out of a collider that is new, or has a new shape. `old` is what it was.
    pub(crate) fn make_way_for(
        &mut self,
        collider: &Collider,
        old: Option<&Collider>,
        colliders: &[Collider],
        step_rate: u32,
    ) {
        let mut found = core::mem::take(&mut self.bodies.buffers.reached);
        self.find(&(*collider.bounds()).into(), true, &mut found);
        for slot in found.drain(..) {
            let (body, awake) = self.bodies.get(slot);
            // A piece may start inside the box that stood for its model.
            if awake.is_some_and(|awake| awake.mode == Mode::Escaping || (awake.mode == Mode::Thrown && old.is_none()))
            {
                continue;
            }
            let (trap, centre) = (Trap::new(self, slot, collider, colliders), Vector::from(body.position));
            let above = point_at(body.position, trap.up() * FARTHEST);
            let roof = |collider| first_hit([collider], centre, above, trap.mask);
            // Ground that is not closed has risen past it, if it was over that ground before and is under it now.
            let is_buried = || {
                let floor = |collider| first_hit([collider], centre, centre + centre - above, trap.mask).is_some();
                old.is_some_and(|old| roof(old).is_none() && floor(old) && !floor(collider)) && roof(collider).is_some()
            };
            let is_inside = trap.is_shut() && old.is_none_or(|old| !old.contains(centre, body.up() as i64));
            let (skin, way) =
                (trap.placed.skin, (is_inside || is_buried()).then(|| trap.way_out(Vec3::ZERO, 0.8)).flatten());
            match way {
                Some(way) => self.start_escape(slot, way, step_rate),
                None if self.deepest_in(slot, collider).is_some_and(|point| point.gap < -skin) => self.unsettle(slot),
                None => {}
            }
        }
        self.bodies.buffers.reached = found;
    }
}

impl Step<'_> {
    /// Starts a body on its way out from under a moving collider, which has come into it at a point.
    pub(super) fn escape_crushing(&mut self, index: usize, collider: u32, point: &Point) {
        let (slot, colliders) = (self.set.bodies.awake[index].slot, self.around.level.colliders);
        let trap = Trap::new(&self.set, slot, &colliders[collider as usize], colliders);
        // It is measured against where the collider ends its move, which is farther in.
        let inside = point.offset - point.normal * trap.placed.skin + trap.up() * UNIT;
        if let Some(way) = trap.way_out(inside, 8.0) {
            self.buffers.escapes.push((trap.body.serial, slot, way));
        }
    }

    /// Sets off those that were found to be trapped in this step.
    pub(super) fn start_escapes(&mut self) {
        self.buffers.escapes.sort_unstable_by_key(|&(serial, _, way)| (serial, way.to_units(1.0 / UNIT)));
        for (_, slot, way) in self.buffers.escapes.drain(..) {
            self.set.start_escape(slot, way, self.around.settings.step_rate);
        }
    }

    /// One step of an escape.
    pub(super) fn slide_out(&mut self, index: usize) {
        let awake = &mut self.set.bodies.awake[index];
        let (slot, body) = (awake.slot, &mut self.set.bodies.slots[awake.slot as usize]);
        body.position = (Vector::from(body.position) + Vector::from(awake.velocity).shift_round(8)).narrow();
        awake.calm = awake.calm.saturating_sub(1);
        if awake.calm == 0 {
            (awake.mode, awake.velocity, awake.restless) = (Mode::Plain, [0; 3], 0);
            // The collider may have moved on over it.
            let (centre, colliders) = (Vector::from(body.position), self.around.level.colliders);
            let near =
                colliders.iter().filter(|collider| collider.is_moving() && collider.bounds().gap_to(centre) <= 0);
            let mut traps = near.map(|collider| Trap::new(&self.set, slot, collider, colliders)).filter(Trap::is_shut);
            let way = traps.find_map(|trap| Some((trap.body.serial, slot, trap.way_out(Vec3::ZERO, 0.8)?)));
            self.buffers.escapes.extend(way);
        }
    }
}
