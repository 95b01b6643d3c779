//! Bodies against the level.

use alloc::vec::Vec;

use flinders_body::{Contact, FIXED, Placed, Point, Travel, Vec3, Velocity, rebound};
use flinders_math::{ONE, Vector};

use super::active::Active;
use super::ahead::{Searched, Share};
use super::finish::{SWERVE, stored_velocity};
use super::memory::Subject;
use super::set::Mode;
use super::step::{BodyBuffers, Link, Step, Surroundings, recall};
use super::unbury::DEEP;
use super::{Body, BodyParams, FINE, UNIT};
use crate::collide::{Collider, Nearby, NearbyLevel, Search};
use crate::span::from_fixed;

/// Just clear of the ground, whatever the rounding.
pub(super) const CLEAR: i64 = 8;
/// A body that a moving collider has come this share of its size into, despite the last step, is being crushed.
const CRUSHED: f32 = 0.06;
/// A move is cut short where it would take a body this share of its size into the level.
const GRAZE: f32 = 0.02;
/// A falling group may graze what still stands by this share of a piece's size.
const FLUSH: f32 = 0.04;

/// A body is looked at for being wedged once in so many steps of touching.
const WEDGED_STEPS: u16 = 32;

/// What a body's contacts cannot get it out of.
enum Trouble {
    /// By a collider, at a point.
    Crushed(u32, Point),
    Wedged,
}

/// The move that takes some points of contact to half their skin, or as near as they allow.
#[inline(always)]
pub(super) fn way_clear_of(points: &[Point], skin: f32) -> Vec3 {
    let lift =
        |lift: Vec3, point: &Point| lift + point.normal * (-point.gap - point.normal.dot(lift) - skin / 2.0).max(0.0);
    core::iter::repeat_n(points, 4).flatten().fold(Vec3::ZERO, lift)
}

/// The point of the world that is at an offset from a position.
#[inline(always)]
pub(super) fn point_at(position: [i32; 3], offset: Vec3) -> Vector {
    Vector::from(position) + offset.to_units(1.0 / UNIT).into()
}

impl Step<'_> {
    /// Looks after a body's first moments.
    #[inline(always)]
    pub(super) fn leave_break(&mut self, index: usize) {
        let awake = &mut self.set.bodies.awake[index];
        if !matches!(awake.mode, Mode::Thrown | Mode::Loosed) {
            return;
        }
        let body = &self.set.bodies.slots[awake.slot as usize];
        let age = self.around.now.wrapping_sub(self.set.records[body.record as usize].born);
        let is_slow = Vec3::from_units(awake.velocity, FINE).length() < self.tuning.thrown_speed;
        if awake.mode == Mode::Loosed {
            awake.mode = if age > self.tuning.thrown_steps / 2 { Mode::Thrown } else { Mode::Loosed };
        } else if age > self.tuning.thrown_steps || (is_slow && (age == 1 || awake.is_touching)) {
            awake.mode = Mode::Plain;
        }
        if age == 1 {
            self.unbury(index);
        }
    }

    pub(super) fn touch_level(&mut self) {
        let BodyBuffers { actives, order, nearby, ahead, .. } = &mut *self.buffers;
        let (bodies, launches, around) = (&*self.set.bodies, self.set.launches, &self.around);
        ahead.search(order.len(), |place, Share { near, points, features, .. }| {
            let (active, slot) =
                (&actives[order[place] as u32 as usize], bodies.awake[order[place] as u32 as usize].slot);
            let (body, mut nearby) = (&bodies.slots[slot as usize], nearby[slot as usize]);
            let room = active.search_level(around, body, &BodyParams::of(launches, body), (near, &mut nearby), points);
            features.extend(&near.features);
            Searched { room, has_met_ridge: near.surfaces.has_met_ridge, nearby }
        });
        let mut cursor = 0;
        for place in 0..self.buffers.order.len() {
            let index = self.buffers.order[place] as u32 as usize;
            match self.touch_level_with(place, index, &mut cursor) {
                Some(Trouble::Crushed(collider, point)) => self.escape_crushing(index, collider, &point),
                Some(Trouble::Wedged) => self.unwedge(index),
                None => {}
            }
        }
    }

    #[inline(always)]
    fn touch_level_with(&mut self, place: usize, index: usize, cursor: &mut usize) -> Option<Trouble> {
        let BodyBuffers { actives, points, contacts, links, solver, near, nearby, ahead, .. } = &mut *self.buffers;
        let (bodies, level, active) = (&mut *self.set.bodies, &self.around.level, &mut actives[index]);
        let awake = Some(&mut bodies.awake[index]).filter(|awake| awake.mode != Mode::Escaping)?;
        let (body, nearby) = (&bodies.slots[awake.slot as usize], &mut nearby[awake.slot as usize]);
        let piece = BodyParams::of(self.set.launches, body);
        points.clear();
        let room = match ahead.get(place) {
            Some((found, features, searched)) => {
                points.extend(found);
                near.features.clear();
                near.features.extend(features);
                (*nearby, near.surfaces.has_met_ridge) = (searched.nearby, searched.has_met_ridge);
                searched.room
            }
            None => active.search_level(&self.around, body, &piece, (near, nearby), points),
        };
        active.room = Some(room?);
        let placed = piece.along(active.axes);
        let stride = || active.travel.way.length() + active.travel.turn.length() * placed.radius;
        active.skims_edge = near.surfaces.has_met_ridge && awake.mode != Mode::Bound && stride() > SWERVE * placed.size;
        if matches!(awake.mode, Mode::Loosed | Mode::Bound) {
            let home = piece.broken.home.and_then(|home| home.collider);
            let is_home = |point: &Point| Some(level.collider(near.feature(point)).id) == home;
            if awake.mode == Mode::Bound {
                // It slides down what it stood beside.
                let is_beside =
                    |point: &Point| point.normal.y * body.up() < 0.5 && point.coming_gap > -FLUSH * placed.size;
                points.retain(|point| !(is_home(point) && is_beside(point)));
                active.is_landing = points.iter().any(|point| point.coming_gap < 0.0);
            } else if points.iter().any(|point| is_home(point) && point.gap < 0.0) {
                points.retain(|point| !is_home(point));
            } else {
                awake.mode = Mode::Thrown;
            }
        }
        if points.is_empty() {
            return None;
        }

        let (solved, start, mut crush) = (active.join(solver, &piece, &placed), contacts.len(), None);
        for point in points.iter() {
            let (feature, Point { offset, normal, gap, .. }) = (near.feature(point), *point);
            let collider = level.collider(feature);
            let friction = active.friction * from_fixed(collider.friction) as f32;
            let slop = placed.skin / 2.0;
            let mut contact =
                Contact { body: solved, other: FIXED, offset, normal, gap, slop, friction, ..Contact::default() };
            if collider.is_moving() {
                drive(&mut contact, collider, body, awake.is_touching);
                active.is_driven |= point.coming_gap < active.travel.margin;
                crush = crush.or((gap < -CRUSHED * placed.size).then_some(Trouble::Crushed(feature.collider, *point)));
            }
            contacts.push(contact);
            links.push(Link { feature, recalled: 0.0 });
        }
        active.level_contacts = start as u32..contacts.len() as u32;
        let subject =
            Subject { bodies: [body.serial; 2], radius: placed.radius, mass: 1.0 / solver.mass(solved).inverse };
        let give = |index: usize, impulse| recall(&mut contacts[start + index], &mut links[start + index], impulse);
        bodies.level_memory.recall(cursor, &subject, points, give);
        let is_due = awake.restless % WEDGED_STEPS == WEDGED_STEPS - 1 && awake.mode == Mode::Plain;
        let is_deep = |point: &Point| point.gap < -DEEP * placed.size - placed.skin;
        crush.or((is_due && points.iter().any(is_deep)).then_some(Trouble::Wedged))
    }

    /// The share of a move that a body can make before it is in the level. It is for one that the solver has sent far
    /// from the way that was searched, on which a splinter could go right through the nose of a stair.
    #[inline(never)]
    pub(super) fn free_share(&mut self, index: usize, start: &Body, moved: &Velocity) -> f32 {
        let BodyBuffers { actives, points, near, nearby, .. } = &mut *self.buffers;
        let (piece, simd) = (BodyParams::of(self.set.launches, start), self.around.simd.or_baseline());
        let placed = piece.along(actives[index].axes);
        let travel = Travel { way: moved.linear, heading: moved.linear, turn: moved.angular, margin: 0.0 };
        let ball = Vec3::new(placed.radius, placed.radius, placed.radius);
        let search =
            Search { simd, ..Search::new(start.position.into(), &placed, [-ball, ball], &travel, piece.mask()) };
        near.gather(&self.around.level, &search, &mut nearby[self.set.bodies.awake[index].slot as usize]);
        points.clear();
        near.surfaces.touch(simd, &placed, &travel, points);
        // A collider that moves comes on all the same.
        let still = points.iter().filter(|point| !self.around.level.collider(near.feature(point)).is_moving());
        let share = |point: &Point| {
            let room = point.gap.max(0.0) + GRAZE * placed.size;
            room / (point.gap - point.coming_gap).max(room)
        };
        still.map(share).fold(1.0, f32::min)
    }

    /// Keeps a body that has just moved on its own side of every surface, and lifts it out of what it has sunk into.
    /// `start` is how it was, and `surprise` how far any point of it has gone from the way that was searched.
    #[inline(always)]
    pub(super) fn keep_out_of_level(&mut self, index: usize, start: &Body, surprise: f32, is_sinking: bool) {
        let (active, slot) = (&self.buffers.actives[index], self.set.bodies.awake[index].slot as usize);
        let (margin, room, is_sinking) = (active.travel.margin, active.room, is_sinking || active.skims_edge);
        if room.is_none() && surprise < margin {
            return;
        }
        let (piece, body) = (BodyParams::of(self.set.launches, start), &self.set.bodies.slots[slot]);
        let (before, after) = (piece.along(active.axes), piece.placed(body));
        let way = start.offset_to(body.position);
        let ways = before.centres().zip(after.centres()).map(|(from, to)| (way + to - from).square());
        let carried = if self.around.level.travel > 0 { self.surface_travel(index) } else { 0.0 };
        let farthest = libm::sqrtf(ways.fold(0.0, f32::max)) + carried + CLEAR as f32 * UNIT;
        if surprise >= margin || room.is_some_and(|room| farthest >= room) {
            self.guard(index, start, [&before, &after]);
        }
        if (surprise >= margin + GRAZE * before.size || is_sinking)
            && !matches!(self.set.bodies.awake[index].mode, Mode::Escaping | Mode::Loosed)
        {
            let most = farthest + surprise + self.tuning.most_push;
            if self.lift_out(index, &piece, &after, most) {
                self.guard(index, start, [&before, &after]);
            }
        }
    }

    /// The most that any surface near a body moves in this step.
    fn surface_travel(&self, index: usize) -> f32 {
        self.around.level.travel_near(&self.buffers.boxes[index].into()) as f32 * UNIT
    }

    /// The exact test: no centre of a hull passes through anything.
    #[inline(never)]
    fn guard(&mut self, index: usize, start: &Body, [before, after]: [&Placed<'_>; 2]) {
        let (awake, level) = (&mut self.set.bodies.awake[index], &self.around.level);
        let (body, mask) =
            (&mut self.set.bodies.slots[awake.slot as usize], BodyParams::of(self.set.launches, start).mask());
        let mut last = None;
        for _ in 0..5 {
            let paths = before.centres().zip(after.centres());
            let mut paths = paths.map(|(from, to)| (point_at(start.position, from), point_at(body.position, to)));
            let found = paths.find_map(|(from, to)| level.first_crossing(self.around.simd, from, to, mask));
            drop(paths);
            let Some((feature, touch)) = found else { return };
            body.position = (Vector::from(body.position) + touch.normal.scale(CLEAR - touch.end)).narrow();
            let surface = level.collider(feature).carry(start.position.into()) * 256;
            let closing =
                (surface - awake.velocity.into()).map(|speed| speed.clamp(-1 << 31, 1 << 31)).along(touch.normal);
            let velocity = Vector::from(awake.velocity) + touch.normal.scale(closing.max(0));
            awake.velocity = crate::flight::limit_speed(velocity).narrow();
            last = if level.collider(feature).is_moving() { Some(feature.collider) } else { last };
        }
        // It is wedged, and stays as it was. What moves may have passed it.
        (body.position, body.rotation) = (start.position, start.rotation);
        (awake.velocity, awake.spin) = ([0; 3], [0; 3]);
        if let Some(collider) = last {
            self.escape_crushing(index, collider, &Point::default());
        }
    }

    /// Moves a body out of the level by at most a distance. Gives whether a centre may then have crossed something.
    #[inline(never)]
    fn lift_out(&mut self, index: usize, piece: &BodyParams<'_>, placed: &Placed<'_>, most: f32) -> bool {
        let BodyBuffers { points, near, nearby, rebounds, .. } = &mut *self.buffers;
        let slot = self.set.bodies.awake[index].slot as usize;
        let body = &mut self.set.bodies.slots[slot];
        let travel = Travel { margin: placed.size / 50.0, ..Travel::default() };
        let simd = self.around.simd.or_baseline();
        let search = Search::new(body.position.into(), placed, placed.bounds(simd), &travel, piece.mask());
        near.gather(&self.around.level, &Search { is_at_end: true, simd, ..search }, &mut nearby[slot]);
        points.clear();
        let room = near.surfaces.touch(simd, placed, &travel, points);
        let depth = |point: &Point, lift: Vec3| -point.gap - point.normal.dot(lift) - placed.skin / 2.0;
        let deepest = |lift: Vec3| points.iter().fold(0.0, |deepest, point| depth(point, lift).max(deepest));
        let at_first = deepest(Vec3::ZERO);
        if at_first < placed.skin / 4.0 {
            return false;
        }
        let lift = way_clear_of(points, placed.skin);
        // Between two walls that are too close, the middle is the best place.
        let lift = [lift, lift * 0.5].map(|lift| lift.at_most(most)).into_iter().find(|&lift| deepest(lift) < at_first);
        let Some(lift) = lift else { return false };
        body.position = point_at(body.position, lift).narrow();

        // Those points have hit. If they kept their speed, the lift would feed a rocking that never dies.
        let hit = points.iter().filter(|point| depth(point, Vec3::ZERO) > 0.0);
        let hit = hit.filter(|point| !self.around.level.collider(near.feature(point)).is_moving());
        rebounds.clear();
        rebounds.extend(hit.map(|&Point { offset, normal, .. }| Contact { offset, normal, ..Contact::default() }));
        let awake = &mut self.set.bodies.awake[index];
        let before = Velocity { linear: Vec3::from_units(awake.velocity, FINE), angular: awake.spin() };
        let mut after = before;
        rebound(&placed.mass(1.0), &before, &mut after, rebounds);
        awake.velocity = stored_velocity(after.linear);
        awake.set_spin(after.angular);
        lift.length() + CLEAR as f32 * UNIT >= room.min(travel.margin)
    }
}

impl Active {
    /// Adds the points where it may touch the level. Gives its [`room`](Self::room).
    #[inline(always)]
    fn search_level(
        &self,
        around: &Surroundings<'_>,
        body: &Body,
        piece: &BodyParams<'_>,
        (near, nearby): (&mut NearbyLevel, &mut Nearby),
        points: &mut Vec<Point>,
    ) -> Option<f32> {
        let (placed, simd) = (piece.along(self.axes), around.simd.or_baseline());
        let search = Search::new(body.position.into(), &placed, self.bounds, &self.travel, piece.mask());
        near.gather(&around.level, &Search { simd, ..search }, nearby);
        (!near.surfaces.is_empty()).then(|| near.surfaces.touch(simd, &placed, &self.travel, points))
    }

    /// Whether its contacts with the level would be left too deep by a move.
    #[inline(always)]
    pub(super) fn is_sinking(&self, contacts: &[Contact], moved: &Velocity, skin: f32) -> bool {
        let own = &contacts[self.level_contacts.start as usize..self.level_contacts.end as usize];
        own.iter().any(|contact| contact.gap + (moved.at(contact.offset) - contact.beyond).dot(contact.normal) < -skin)
    }
}

/// Gives a contact the motion of its collider.
fn drive(contact: &mut Contact, collider: &Collider, body: &Body, is_lying: bool) {
    let turn = Vec3::from_units(collider.turn().vector.narrow(), 2.0 / ONE as f32);
    let way = Vec3::from_units(collider.carry(body.position.into()).narrow(), UNIT);
    contact.beyond = (way + turn.cross(contact.offset)).at_most(32.0);
    // A round foot would press what lies flat into the floor. It kicks it aside instead.
    if collider.is_round() && is_lying && contact.normal.y * body.up() < 0.0 {
        let level = |vector: Vec3| Vec3 { y: 0.0, ..vector }.try_normalize();
        contact.normal = level(contact.normal).unwrap_or(contact.normal);
    }
}
