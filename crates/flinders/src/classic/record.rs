use alloc::vec::Vec;

use flinders_math::classic::{Generator, darken, normalize};
use flinders_math::{Vector, digest, state};

use super::{ClassicLaunch, Flags};
use crate::collide::{Cast, Level};
use crate::flight::Motion;
use crate::rules::{ClassicRules, Rounding};
use crate::{FlightId, SequenceId, SequencePool};

/// The speed that every hit takes away.
const HIT_COST: i64 = 95;
/// With less speed than this left, a flight that has a floor stops.
const STOPPING_SPEED: i64 = 382;
const LEAST_REACH: i32 = 10;
pub(super) const SHARD_LIFE_MS: i32 = 1000;

/// A flight's exact values under classic rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ClassicFlight {
    /// In whole units.
    pub position: [i32; 3],
    /// In 64ths of a unit a tick.
    pub velocity: [i32; 3],
    /// The angles that the spin axis's x, y and z turn, with 4096 to a turn. The first is the roll.
    pub angles: [i32; 3],
    /// How fast it spins.
    pub rate: i32,
    /// What it spins about, in 4096ths.
    pub spin_axis: [i32; 3],
    /// In 4096ths.
    pub bounce: i32,
    /// Half its width and height.
    pub half_size: [i32; 2],
    /// 128 leaves a texture as it is.
    pub colour: [u8; 3],
}

/// What the classic rules keep besides the pool.
pub(crate) struct ClassicState {
    /// In launch order.
    pub records: Vec<ClassicRecord>,
    pub sequences: SequencePool,
    pub direction_stream: Generator,
    pub game_stream: Generator,
    /// For each effect that has been fired, by the hash of its name.
    pub preset_streams: Vec<(u64, Generator)>,
}

state!(ClassicState { records, sequences, direction_stream, game_stream, preset_streams });

impl ClassicState {
    pub(crate) fn new(rules: &ClassicRules) -> Self {
        Self {
            records: Vec::new(),
            sequences: SequencePool::new(rules.sequence_slots),
            direction_stream: rules.direction_stream,
            game_stream: rules.game_stream,
            preset_streams: Vec::new(),
        }
    }

    pub(crate) fn find(&self, flight: FlightId) -> Option<usize> {
        self.records.binary_search_by_key(&flight, |record| record.flight).ok()
    }

    pub(crate) fn preset_stream(&mut self, name: u64, rules: &ClassicRules) -> &mut Generator {
        let index = self.preset_streams.binary_search_by_key(&name, |(name, _)| *name).unwrap_or_else(|index| {
            self.preset_streams.insert(index, (name, rules.preset_stream));
            index
        });
        &mut self.preset_streams[index].1
    }

    /// Starts a flight's record, and gives its motion.
    pub(crate) fn launch(&mut self, flight: FlightId, mut values: ClassicLaunch, is_shard: bool) -> Motion {
        values.flags |= if values.damage != 0 { Flags::DAMAGES } else { 0 };
        let flags = Flags(values.flags);
        if flags.has_random_axis() {
            values.spin_axis = [(); 3].map(|()| (self.direction_stream.draw() & 0x1fff) - 4096);
        }
        if flags.starts_sequence() {
            values.half_size = [values.radius; 2];
        }
        values.half_size = flags.fixed_half_size().map_or(values.half_size, |half| [half; 2]);
        if !flags.takes_colour() {
            values.colour = [255; 3];
        }
        values.growth = flags.growth(values.growth);
        let sequence = match &values.sequence {
            Some(sequence) if flags.shares_sequence() => self.sequences.start_shared(sequence).ok(),
            Some(sequence) if flags.starts_sequence() => self.sequences.start(sequence).ok(),
            _ => None,
        };
        let velocity = values.direction.map(|component| component.wrapping_mul((values.speed << 16) / 6000) >> 12);
        let motion = Motion { position: values.position, velocity, carry: 0, gravity: flags.gravity() };
        let rate = (values.spin << 6) / 300;
        self.records.push(ClassicRecord {
            flight,
            values,
            angles: [0; 3],
            rate,
            sequence,
            is_shard,
            is_stopped: false,
        });
        motion
    }

    pub(crate) fn end(&mut self, flight: FlightId) {
        if let Some(sequence) = self.find(flight).and_then(|index| self.records.remove(index).sequence) {
            // The flight was a holder, so the record is there.
            self.sequences.release(sequence).ok();
        }
    }
}

#[derive(Clone)]
pub(crate) struct ClassicRecord {
    pub flight: FlightId,
    /// As launched, but with its sizes, colour, delay and life as they are now, and its position
    /// as it was before the last step.
    pub values: ClassicLaunch,
    pub angles: [i32; 3],
    pub rate: i32,
    pub sequence: Option<SequenceId>,
    pub is_shard: bool,
    pub is_stopped: bool,
}

digest!(ClassicRecord { flight, values, angles, rate, sequence, is_shard, is_stopped });

pub(crate) struct Collision {
    pub cast: Cast,
    /// The speed into the surface.
    pub speed: i32,
    pub turned: bool,
    pub ends: bool,
}

impl ClassicRecord {
    pub(crate) fn flags(&self) -> Flags {
        Flags(self.values.flags)
    }

    pub(crate) fn is_waiting(&self) -> bool {
        self.values.delay_ms > 0
    }

    pub(crate) fn exact(&self, motion: &Motion) -> ClassicFlight {
        let ClassicLaunch { spin_axis, bounce, half_size, colour, .. } = self.values;
        let Motion { position, velocity, .. } = *motion;
        ClassicFlight { position, velocity, angles: self.angles, rate: self.rate, spin_axis, bounce, half_size, colour }
    }

    /// Grows, moves, spins and collides, in that order.
    pub(crate) fn fly(
        &mut self,
        motion: &mut Motion,
        ticks: i32,
        rounding: Rounding,
        level: &Level<'_>,
    ) -> Option<Collision> {
        let values = &mut self.values;
        if values.growth != 0 {
            values.half_size = values.half_size.map(|half| half.wrapping_add(values.growth.wrapping_mul(ticks) >> 6));
            values.radius = values.half_size[0].max(values.half_size[1]);
        }
        values.position = motion.position;
        motion.advance(ticks, rounding);
        let turn = self.rate.wrapping_mul(ticks) >> 6;
        for (angle, axis) in self.angles.iter_mut().zip(values.spin_axis) {
            *angle = (*angle + (turn.wrapping_mul(axis) >> 12)) & 4095;
        }
        self.is_stopped &= motion.velocity == [0; 3] || motion.gravity != 0;
        self.collide(motion, level)
    }

    fn collide(&mut self, motion: &mut Motion, level: &Level<'_>) -> Option<Collision> {
        let (flags, ClassicLaunch { position: from, radius, bounce, .. }) = (self.flags(), &self.values);
        let (velocity, heading) = (Vector::from(motion.velocity), Vector::from(normalize(motion.velocity)?));
        let reach = heading.map(|component| (component * i64::from(*radius.max(&LEAST_REACH))) >> 12);
        self.is_stopped = false;
        let cast = level.cast((*from).into(), Vector::from(motion.position) + reach, flags.mask())?;
        let normal = cast.normal.shift_round(18);
        let speed = -velocity.dot(normal);
        let turned = speed > 0;
        if turned {
            // Guess: a shard that starts within its radius of a surface is not pulled back in its first
            // step, so that the first frame shows the model whole.
            let is_new_shard = self.is_shard && self.values.life_ms == SHARD_LIFE_MS;
            let is_pulled_back = (cast.point - reach - (*from).into()).dot(heading) < 0;
            let position = if is_new_shard && is_pulled_back { (*from).into() } else { cast.point - reach };
            let left = velocity.length() - HIT_COST;
            let below = position + Vector::new(0, (*radius).into(), 0);
            self.is_stopped = left < STOPPING_SPEED && level.cast(position, below, flags.mask()).is_some();
            let facing = heading.dot(normal) >> 12;
            let reflection = heading - normal.map(|component| (2 * facing * component) >> 12);
            let rebound = if self.is_stopped { 0 } else { (left as i32).wrapping_mul(*bounce) >> 12 };
            motion.position = position.narrow();
            motion.velocity = reflection.narrow().map(|component| component.wrapping_mul(rebound) >> 12);
            self.rate = self.rate.wrapping_mul(*bounce) >> 12;
        }
        let speed = flinders_math::saturate(speed.max(0) >> 12);
        Some(Collision { cast, speed, turned, ends: flags.ends_on(self.is_stopped, turned) })
    }

    /// Fades and ages. Gives whether its life is over.
    pub(crate) fn age(&mut self, ticks: i32, ms: i32) -> bool {
        self.values.colour = darken(self.values.colour, (self.flags().fade() * ticks) >> 6);
        let is_mortal = self.values.life_ms > 0;
        self.values.life_ms -= if is_mortal { ms } else { 0 };
        is_mortal && self.values.life_ms <= 0
    }
}
