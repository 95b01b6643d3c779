//! Bodies against each other.

use alloc::vec::Vec;

use flinders_body::{Contact, FIXED, Placed, Point, Travel, Vec3, are_within, overlap_along, touch_bodies};

use super::active::{Active, MARGIN};
use super::ahead::Searched;
use super::memory::Subject;
use super::set::Mode;
use super::step::{BodyBuffers, Link, Manifold, Step, recall};
use super::{Awake, Body, BodyParams};
use crate::Simd;
use crate::collide::Feature;
use crate::flight::{Launches, Record};

/// A body meets only this many of the larger ones whose boxes meet its own, the nearest first. Only bodies that
/// are deep inside one another have more, and they would take a time that grows with the square of their number.
const MOST_LARGER: usize = 24;
/// Pieces count as face to face until they have shifted by this share of the smaller one's size.
const FACE_TO_FACE: f32 = 0.08;

/// Undoing overlap keeps a deep heap astir, so pieces that have long been restless are left this share of the
/// smaller one's size in each other.
const SETTLED_SLOP: f32 = 0.02;
/// One that is still restless after this long is jammed, and pushing only rocks it. Its share grows by so much a second.
const JAMMED_SECONDS: f32 = 3.0;
const JAMMED_SLOP: f32 = 0.15;

/// Two bodies whose boxes meet.
#[derive(Clone, Copy)]
pub(super) struct Pair {
    /// Their serials, the lesser above.
    key: u64,
    /// In the same order.
    slots: [u32; 2],
}

impl Pair {
    #[inline(always)]
    fn new(slots: &[Body], one: u32, other: u32) -> Self {
        let key = |slot: u32| u64::from(slots[slot as usize].serial) << 32 | u64::from(slot);
        let (first, second) = (key(one).min(key(other)), key(one).max(key(other)));
        Self { key: first & !0xffff_ffff | second >> 32, slots: [first as u32, second as u32] }
    }
}

/// One of a pair.
struct Member<'a> {
    body: &'a Body,
    piece: BodyParams<'a>,
    placed: Placed<'a>,
    travel: Travel,
    fall: f32,
    /// How much of its speed the level may take away in this step.
    may_stop: f32,
}

impl<'a> Member<'a> {
    #[inline(always)]
    fn new(launches: &'a Launches, body: &'a Body, actives: &[Active]) -> Self {
        let piece = BodyParams::of(launches, body);
        let Some(active) = actives.get(body.awake as usize) else {
            return Self {
                body,
                piece,
                placed: piece.placed(body),
                travel: Travel::default(),
                fall: 0.0,
                may_stop: 0.0,
            };
        };
        let may_stop = if active.level_contacts.is_empty() { 0.0 } else { active.travel.heading.length() };
        Self { body, piece, placed: piece.along(active.axes), travel: active.travel, fall: active.fall, may_stop }
    }

    #[inline(always)]
    fn touch(&self, simd: Simd, other: &Self, points: &mut Vec<Point>) {
        if self.piece.meets(&other.piece) {
            let (origin, travel) = (self.body.offset_to(other.body.position), self.travel_past(other));
            touch_bodies(simd.or_baseline(), &self.placed, &other.placed, origin, &travel, points);
        }
    }

    /// Its travel as another sees it.
    #[inline(always)]
    fn travel_past(&self, other: &Self) -> Travel {
        let swing = |member: &Self| member.travel.turn.length() * member.placed.radius;
        // Two that fall together meet if something stops the lower one.
        let stopping = self.fall.min(other.fall) + self.may_stop.max(other.may_stop);
        let margin =
            MARGIN * self.placed.radius.min(other.placed.radius) + stopping + 0.7 * (swing(self) + swing(other));
        Travel { way: self.travel.way - other.travel.way, margin, ..Travel::default() }
    }
}

/// Whether a body is to be met at all.
#[inline(always)]
fn meets(records: &[Record], one: (&Body, Option<&Awake>), other: (&Body, Option<&Awake>)) -> bool {
    let [mode, others] = [one.1, other.1].map(|awake| awake.map_or(Mode::Plain, |awake| awake.mode));
    let born = |body: &Body| records[body.record as usize].born;
    let is_leaving =
        (mode, others) != (Mode::Plain, Mode::Plain) && one.0.launch == other.0.launch && born(one.0) == born(other.0);
    mode != Mode::Escaping && others != Mode::Escaping && !is_leaving
}

impl Step<'_> {
    /// Pairs each body with the sleepers that it may touch, and wakes those that it will hit hard.
    pub(super) fn meet_sleepers(&mut self) {
        if self.set.bodies.asleep_count() == 0 {
            return;
        }
        let count = self.set.bodies.awake.len();
        self.pair_with_sleepers(0, true);
        if self.buffers.to_wake.is_empty() {
            return;
        }
        self.buffers.to_wake.drain(..).for_each(|(slot, _)| _ = self.set.wake(slot));
        let slots = &self.set.bodies.slots;
        self.buffers.pairs.retain(|pair| pair.slots.iter().any(|&slot| slots[slot as usize].is_asleep()));
        self.activate();
        self.pair_with_sleepers(count, false);
    }

    fn pair_with_sleepers(&mut self, first: usize, may_wake: bool) {
        self.set.update_sleepers();
        let BodyBuffers { actives, boxes, pairs, to_wake, .. } = &mut *self.buffers;
        let (bodies, launches) = (&*self.set.bodies, self.set.launches);
        for index in first..actives.len() {
            let (awake, active) = (&bodies.awake[index], &actives[index]);
            let body = &bodies.slots[awake.slot as usize];
            // What lies on the ground gives way sideways far more easily than downwards.
            let Vec3 { x, y, z } = active.travel.heading;
            let force = if awake.is_driven { f32::MAX } else { Vec3::new(3.0 * x, y, 3.0 * z).length() };
            bodies.sleepers.tree().meeting(self.around.simd.or_baseline(), &boxes[index], |slot| {
                let sleeper = &bodies.slots[slot as usize];
                if !meets(self.set.records, (body, Some(awake)), (sleeper, None)) {
                    return;
                }
                pairs.push(Pair::new(&bodies.slots, awake.slot, slot));
                if may_wake && force > self.tuning.waking_speed {
                    let (piece, other) = (BodyParams::of(launches, body), BodyParams::of(launches, sleeper));
                    let share = piece.solver_mass() / (piece.solver_mass() + other.solver_mass());
                    let is_hit = || {
                        let (origin, placed) = (body.offset_to(sleeper.position), piece.along(active.axes));
                        piece.meets(&other) && are_within(&placed, &other.placed(sleeper), origin, &active.travel)
                    };
                    to_wake.extend((force * share > self.tuning.waking_speed && is_hit()).then_some((slot, 0)));
                }
            });
        }
    }

    pub(super) fn touch_each_other(&mut self) {
        let BodyBuffers { boxes, sweep, overlaps, pairs, .. } = &mut *self.buffers;
        let bodies = &*self.set.bodies;
        overlaps.clear();
        sweep.find_pairs(
            self.around.simd.or_baseline(),
            boxes,
            |index| bodies.awake[index].mode != Mode::Plain,
            overlaps,
        );
        for &[one, other] in overlaps.iter() {
            let (one, other) = (bodies.awake[one as usize].slot, bodies.awake[other as usize].slot);
            if meets(self.set.records, bodies.get(one), bodies.get(other)) {
                pairs.push(Pair::new(&bodies.slots, one, other));
            }
        }
        self.thin_out_pairs();
        self.buffers.pairs.sort_unstable_by_key(|pair| pair.key);
        let BodyBuffers { actives, pairs, ahead, .. } = &mut *self.buffers;
        let (slots, launches, simd) = (&self.set.bodies.slots, self.set.launches, self.around.simd);
        ahead.search(pairs.len(), |place, share| {
            let [first, second] = pairs[place].slots.map(|slot| Member::new(launches, &slots[slot as usize], actives));
            first.touch(simd, &second, &mut share.points);
            Searched::default()
        });
        let mut cursor = 0;
        for index in 0..self.buffers.pairs.len() {
            self.touch_pair(index, &mut cursor);
        }
    }

    /// Holds each body to [`MOST_LARGER`].
    fn thin_out_pairs(&mut self) {
        let BodyBuffers { actives, pairs, counts, .. } = &mut *self.buffers;
        let (slots, launches) = (&self.set.bodies.slots, self.set.launches);
        if pairs.len() <= MOST_LARGER / 3 * actives.len() {
            return;
        }
        counts.clear();
        counts.resize(actives.len(), 0);
        for pair in pairs.iter_mut() {
            let [one, other] = pair.slots.map(|slot| &slots[slot as usize]);
            let [radius, others] = [one, other].map(|body| BodyParams::of(launches, body).unturned().radius);
            let owner = if one.is_asleep() || (!other.is_asleep() && others < radius) { other } else { one };
            let nearness = one.offset_to(other.position).length() / (radius + others);
            // Its owner, how near it is, and its other body, which settles a tie.
            let tie = (one.serial ^ other.serial).wrapping_mul(0x9e37_79b9) >> 10;
            pair.key = u64::from(owner.awake) << 32 | u64::from(((nearness * 256.0) as u32).min(1023) << 22 | tie);
        }
        let serials = |pair: &Pair| pair.slots.map(|slot| slots[slot as usize].serial);
        pairs.sort_unstable_by(|one, other| one.key.cmp(&other.key).then_with(|| serials(one).cmp(&serials(other))));
        pairs.retain_mut(|pair| {
            let count = &mut counts[(pair.key >> 32) as usize];
            (*count, *pair) = (count.saturating_add(1), Pair::new(slots, pair.slots[0], pair.slots[1]));
            usize::from(*count) <= MOST_LARGER
        });
    }

    #[inline(always)]
    fn touch_pair(&mut self, place: usize, cursor: &mut usize) {
        let BodyBuffers { actives, pairs, manifolds, points, contacts, links, solver, ahead, .. } = &mut *self.buffers;
        let (slots, found) = (pairs[place].slots, ahead.get(place).map(|(points, ..)| points));
        if found.is_some_and(<[Point]>::is_empty) {
            return;
        }
        let (bodies, launches) = (&*self.set.bodies, self.set.launches);
        let first = Member::new(launches, &bodies.slots[slots[0] as usize], actives);
        let second = Member::new(launches, &bodies.slots[slots[1] as usize], actives);
        let origin = first.body.offset_to(second.body.position);
        points.clear();
        match found {
            Some(found) => points.extend(found),
            None => first.touch(self.around.simd, &second, points),
        }
        if points.is_empty() {
            return;
        }
        forgive_first_overlap(&first, &second, points);

        let mut join = |member: &Member<'_>| match actives.get_mut(member.body.awake as usize) {
            Some(active) => (active.join(solver, &member.piece, &member.placed), active.friction),
            None => (FIXED, member.piece.friction()),
        };
        let ((one, friction), (other, others)) = (join(&first), join(&second));
        let (friction, slop) = (libm::sqrtf(friction * others), (first.placed.skin + second.placed.skin) / 2.0);
        let (size, restless) = (first.placed.size.min(second.placed.size), |body: &Body| {
            bodies.awake.get(body.awake as usize).map_or(u16::MAX, |awake| awake.restless)
        });
        let seconds = f32::from(restless(first.body).min(restless(second.body))) * self.tuning.step;
        let jammed = (seconds - JAMMED_SECONDS).max(0.0) * JAMMED_SLOP;
        let slop = slop + ((seconds - 0.5).clamp(0.0, 1.0) * SETTLED_SLOP + jammed) * size;
        let (start, is_flipped) = (contacts.len(), one == FIXED);
        for &Point { offset, normal, gap, .. } in points.iter() {
            let beyond = if other == FIXED { Vec3::ZERO } else { offset - origin };
            let contact =
                Contact { body: one, other, offset, beyond, normal, gap, slop, friction, impulse: Vec3::ZERO };
            let flipped =
                Contact { body: other, other: FIXED, offset: beyond, beyond: Vec3::ZERO, normal: -normal, ..contact };
            contacts.push(if is_flipped { flipped } else { contact });
            links.push(Link { feature: Feature::default(), recalled: 0.0 });
        }
        let [mass, others] = [&first, &second].map(|member| member.piece.solver_mass());
        let subject = Subject { bodies: [first.body.serial, second.body.serial], radius: first.placed.radius, mass };
        bodies.pair_memory.recall(cursor, &subject, points, |index, impulse| {
            recall(
                &mut contacts[start + index],
                &mut links[start + index],
                if is_flipped { -impulse } else { impulse },
            );
        });
        manifolds.push(Manifold {
            subject,
            bodies: if is_flipped { [slots[1], slots[0]] } else { slots },
            is_flipped,
            weight: mass.max(others) * first.fall.max(second.fall),
            size,
            contacts: start as u32..contacts.len() as u32,
        });
    }
}

/// Pieces that fitted together overlap by their skins and by the hollows that their hulls fill. So long as they
/// lie as they did in the model, that much overlap is not undone, and they do not spring apart.
#[inline(always)]
fn forgive_first_overlap(first: &Member<'_>, second: &Member<'_>, points: &mut [Point]) {
    if !first.piece.is_beside(&second.piece) || points.iter().all(|point| point.gap >= 0.0) {
        return;
    }
    let (turn, others) = (first.body.rotation(), second.body.rotation());
    let cosine = turn.vector.dot(others.vector) + turn.scalar * others.scalar;
    // The square of the angle between them.
    let square = 4.0 * (1.0 - cosine * cosine);
    if square > 0.1 {
        return;
    }
    let (size, turn) = (first.placed.size.min(second.placed.size), turn.to_matrix());
    let origin = second.piece.first_offset_from(&first.piece);
    let shift = (turn.apply_transposed(first.body.offset_to(second.body.position)) - origin).length();
    let share = (2.0 - 2.0 * (shift / size + libm::sqrtf(square.max(0.0)) / 2.0) / FACE_TO_FACE).min(1.0);
    if share > 0.0 {
        let [one, other] = [first, second].map(|member| member.piece.unturned());
        for point in points.iter_mut().filter(|point| point.gap < 0.0) {
            let overlap = overlap_along(&one, &other, origin, turn.apply_transposed(point.normal));
            point.gap = (point.gap + share * overlap.max(0.0)).min(0.0);
        }
    }
}
