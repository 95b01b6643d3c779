//! One step of every flight that is awake, under modern rules.

use alloc::vec::Vec;

use flinders_math::Vector;

use super::contact::{Contact, ContactContext, ContactParams, Impact, SoleContact, resolve};
use super::kernel::{self, Watch};
use super::lane::{Block, ColdData, ContactCache, Lane, Row, WIDTH};
use super::{FlightState, Launches, Motion, Phase, Pool, Record, Trajectory};
use crate::collide::{Clearance, Feature, Mask, Outlook, Path, Sight, Touch, rough_length};
use crate::time::TICK;

/// Blocks that are moved and then looked at together, while they are in the cache.
const BATCH: usize = 32;
/// Just clear of the ground, whatever the rounding.
const CLEAR: Vector = Vector::new(0, 4, 0);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fate {
    Flies,
    Rests,
    LeavesTheWorld,
    IsCrushed,
}

/// Something that happened to a flight, for the world to act on afterwards.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Outcome {
    pub record: u32,
    pub impact: Option<Impact>,
    pub fate: Fate,
    /// See [`ContactParams::reacts`].
    pub reacts: bool,
    /// Whether its impact is one of those that the world has room to report.
    pub is_reported: bool,
}

impl Outcome {
    pub(crate) fn leaves(record: u32) -> Self {
        Self { record, impact: None, fate: Fate::LeavesTheWorld, reacts: false, is_reported: false }
    }
}

/// All that a step reads besides the flights.
pub(super) struct Stepper<'a> {
    pub contact: ContactContext<'a>,
    pub launches: &'a Launches,
    pub bounds: [[i32; 3]; 2],
    pub least_hit_speed: i32,
    pub step_rate: u32,
}

/// Neighbouring blocks of a lane. The last two are empty for flights that do not collide.
struct Batch<'a> {
    blocks: &'a mut [Block],
    drags: Option<&'a [Row]>,
    cold: &'a mut [ColdData],
    clearances: &'a mut [Row],
    caches: &'a mut [ContactCache],
}

/// One flight's place in its block.
struct Place<'a> {
    block: &'a mut Block,
    place: usize,
    /// Whether nothing but gravity will change its way, or the level.
    keeps_its_arc: bool,
}

fn batches(lane: &mut Lane, blocks_in_each: usize) -> impl Iterator<Item = Batch<'_>> {
    let (mut clearances, mut caches) =
        (lane.clearances.chunks_mut(blocks_in_each), lane.caches.chunks_mut(blocks_in_each * WIDTH));
    let is_dragged = lane.dragged_count > 0;
    let columns = lane.blocks.chunks_mut(blocks_in_each).zip(lane.drags.chunks(blocks_in_each));
    columns.zip(lane.cold.chunks_mut(blocks_in_each * WIDTH)).map(move |((blocks, drags), cold)| Batch {
        blocks,
        drags: is_dragged.then_some(drags),
        cold,
        clearances: clearances.next().unwrap_or_default(),
        caches: caches.next().unwrap_or_default(),
    })
}

impl Stepper<'_> {
    /// Steps the pool, and adds what happened, in no order.
    pub(super) fn step(&self, pool: &mut Pool, outcomes: &mut Vec<Outcome>) {
        let Pool { lanes, records, .. } = pool;
        let colliding = &mut lanes[Phase::Colliding as usize];
        colliding.clearances.resize(colliding.blocks.len(), [0; WIDTH]);
        colliding.caches.resize(colliding.len(), ContactCache::default());
        for lane in &mut lanes[..Phase::Asleep as usize] {
            #[cfg(feature = "threads")]
            if lane.len() >= 8 * BATCH * WIDTH && rayon::current_num_threads() > 1 {
                self.step_on_threads(lane, records, outcomes);
                continue;
            }
            batches(lane, BATCH).for_each(|batch| self.step_batch(batch, records, outcomes));
        }
    }

    #[cfg(feature = "threads")]
    fn step_on_threads(&self, lane: &mut Lane, records: &[Record], outcomes: &mut Vec<Outcome>) {
        use rayon::prelude::*;

        let batches: Vec<_> = batches(lane, BATCH).collect();
        let found = batches.into_par_iter().fold(Vec::new, |mut found, batch| {
            self.step_batch(batch, records, &mut found);
            found
        });
        outcomes.extend(found.collect::<Vec<_>>().into_iter().flatten());
    }

    fn step_batch(&self, batch: Batch<'_>, records: &[Record], outcomes: &mut Vec<Outcome>) {
        let Batch { blocks, drags, cold, clearances, caches } = batch;
        let mut near = [0; BATCH];
        let level_travel = self.contact.level.travel.min(1 << 30) as i32;
        let (level, collides) = (&self.contact.level, !caches.is_empty());
        let mut bounds = self.bounds;
        if collides {
            let [least, greatest] = level.heights().map(flinders_math::saturate);
            (bounds[0][1], bounds[1][1]) = (bounds[0][1].max(least), bounds[1][1].min(greatest));
        }
        let watch = collides.then_some(Watch { clearances, level_travel, near: &mut near });
        let may_be_outside = kernel::advance(self.contact.simd, blocks, &bounds, watch);

        for (block_index, block) in blocks.iter_mut().enumerate() {
            let mut bits = near[block_index];
            while bits != 0 {
                let place = bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let index = block_index * WIDTH + place;
                let (Some(cold), Some(cache)) = (cold.get_mut(index), caches.get_mut(index)) else { break };
                let keeps_its_arc = level_travel == 0 && drags.is_none_or(|drags| drags[block_index][place] == 0);
                clearances[block_index][place] =
                    self.look_at(Place { block, place, keeps_its_arc }, cold, cache, records, outcomes);
            }
        }
        if let Some(drags) = drags {
            kernel::drag(self.contact.simd, blocks, drags);
        }
        if may_be_outside {
            let outside = cold.iter().enumerate().filter(|&(index, cold)| {
                let Motion { position, velocity, gravity, .. } = blocks[index / WIDTH].get(index);
                let seconds = || self.contact.now.wrapping_sub(records[cold.record as usize].born) / self.step_rate;
                self.is_outside(position) || (collides && level.has_lost(position[1], gravity, velocity[1], seconds))
            });
            outcomes.extend(outside.map(|(_, cold)| Outcome::leaves(cold.record)));
        }
    }

    #[inline(always)]
    fn is_outside(&self, position: [i32; 3]) -> bool {
        (0..3).fold(false, |outside, axis| {
            outside | (position[axis] < self.bounds[0][axis]) | (position[axis] > self.bounds[1][axis])
        })
    }

    /// Where a new flight's first move is taken to start, so that one which lies exactly on the ground,
    /// or comes from the buried part of a model, is on the right side.
    fn first_start(&self, record: &Record, position: Vector, mask: Mask) -> Vector {
        let outlook = |middle| Outlook { level: self.contact.level, mask, up: 1, eye: middle + CLEAR };
        match self.launches[record.launch].as_break().map(|broken| outlook(broken.middle).sight(position + CLEAR)) {
            Some(Sight::Buried(face)) => face.point + face.normal.scale(CLEAR.y),
            _ => position + CLEAR,
        }
    }

    /// Spares a search while a flight slides or settles on one thing, well away from all others.
    #[inline(always)]
    fn touch_last_contact(
        &self,
        (item, length): (Feature, i32),
        path: &Path,
        contact_params: &ContactParams,
    ) -> Option<SoleContact> {
        if length == 0 {
            return None;
        }
        let clearance = Some(i64::from(length) - rough_length(path.to - path.from)).filter(|&left| left > 0)?;
        let touch = self.contact.level.collider(item).touch(item.part, path, contact_params.hull.reach())?;
        Some(SoleContact { item, touch, clearance })
    }

    /// The room that a move has, how many things it touches, and one of them.
    #[inline(always)]
    fn search(&self, path: &Path, contact_params: &ContactParams) -> (Clearance, u32, Option<(Feature, Touch)>) {
        let (mut count, mut last) = (0, None);
        let room = self.contact.level.sweep(
            self.contact.simd,
            path,
            (contact_params.hull.reach(), contact_params.mask),
            |item, touch| {
                (count, last) = (count + 1, Some((item, touch)));
            },
        );
        (room, count, last)
    }

    /// Holds one flight's move against the level, and gives its new clearance.
    #[inline(always)]
    fn look_at(
        &self,
        Place { block, place, keeps_its_arc }: Place<'_>,
        cold: &mut ColdData,
        cache: &mut ContactCache,
        records: &[Record],
        outcomes: &mut Vec<Outcome>,
    ) -> i32 {
        let motion = block.get(place);
        let last_position = motion.last_position();
        let mut from = last_position;
        if cache.contact_params.mask.kinds == 0 {
            let record = &records[cold.record as usize];
            cache.contact_params = self.launches[record.launch].contact_params(record.part, &self.contact.thresholds);
            if record.born == self.contact.now.wrapping_sub(1) && cold.head_start == 0 {
                from = self.first_start(record, from, cache.contact_params.mask);
            }
        }
        let ContactCache { contact_params, before_contact, last_contact } = cache;
        let pull = Vector::new(0, motion.gravity.into(), 0);
        let path = Path { from, to: motion.position.into(), velocity: motion.velocity.into(), pull, goes_on: true };
        let mut sole = self.touch_last_contact(core::mem::take(last_contact), &path, contact_params);
        if sole.is_none() {
            let (room, touch_count, last_touch) = self.search(&path, contact_params);
            let Some((item, touch)) = last_touch else {
                let is_worth_it = keeps_its_arc && room.ahead > room.any_way;
                let ahead = if is_worth_it { room.ahead.min(motion.arc_length(room.steps)) } else { 0 };
                return room.any_way.max(ahead).max(0) as i32;
            };
            sole = (touch_count == 1).then_some(SoleContact { item, touch, clearance: room.any_way });
        }
        let contact = resolve(&self.contact, contact_params, from, sole.as_ref(), &motion, &cold.tumble);
        // The scalar path keeps no last contacts either.
        if let Some(sole) = sole.filter(|_| self.contact.simd.0.is_some() && self.contact.level.travel == 0) {
            let pushed = contact.as_ref().map_or(0, |contact| rough_length(path.to - contact.motion.position.into()));
            *last_contact = (sole.item, (sole.clearance - pushed).max(0) as i32);
        }
        let Some(contact) = contact else { return 0 };
        *before_contact = Some((last_position.narrow(), cold.tumble));
        block.set(place, &contact.motion);
        cold.tumble = contact.tumble;
        self.report(&contact, cold.record, contact_params, outcomes);
        0
    }

    #[inline(always)]
    fn report(&self, contact: &Contact, record: u32, contact_params: &ContactParams, outcomes: &mut Vec<Outcome>) {
        if self.is_outside(contact.motion.position) {
            outcomes.push(Outcome::leaves(record));
        } else if contact.is_crushed {
            return outcomes.push(Outcome { fate: Fate::IsCrushed, ..Outcome::leaves(record) });
        }
        let impact = contact.impact.filter(|impact| contact_params.reacts || impact.speed >= self.least_hit_speed);
        if impact.is_some() || contact.at_rest {
            let fate = if contact.at_rest { Fate::Rests } else { Fate::Flies };
            outcomes.push(Outcome { record, impact, fate, reacts: contact_params.reacts, is_reported: false });
        }
    }

    /// Flies one that was born during this step for the rest of it.
    pub(super) fn start(
        &self,
        index: u32,
        record: &Record,
        entry: &mut FlightState,
        phase: Phase,
        outcomes: &mut Vec<Outcome>,
    ) {
        if entry.head_start == 0 {
            return;
        }
        let from = Vector::from(entry.motion.position);
        let (way, onward) = Trajectory::of(&entry.motion, entry.drag).after(f64::from(entry.head_start) / TICK as f64);
        entry.motion = onward.start_at(from + way).0;
        if phase == Phase::Colliding {
            let contact_params = self.launches[record.launch].contact_params(record.part, &self.contact.thresholds);
            let from = self.first_start(record, from, contact_params.mask);
            if let Some(contact) = resolve(&self.contact, &contact_params, from, None, &entry.motion, &entry.tumble) {
                (entry.motion, entry.tumble) = (contact.motion, contact.tumble);
                return self.report(&contact, index, &contact_params, outcomes);
            }
        }
        if self.is_outside(entry.motion.position) {
            outcomes.push(Outcome::leaves(index));
        }
    }
}
