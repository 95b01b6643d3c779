//! Trails, sweeps, beams and rings.
//!
//! The state is where each was at the end of its last few steps. The curve through those is found when it is drawn.

mod def;
mod draw;
mod spline;

use alloc::vec::Vec;

use flinders_math::{Stream, Vector, clone_in_place, digest};

pub use def::{Ribbon, RibbonKind};

use crate::context::Context;
use crate::effect::{Cursor, Emitter, NUMBER_BITS, Tuned};
use crate::error::{Error, at_most, ensure};
use crate::flight::{Flights, Launch, Phase, Record};
use crate::geometry::{Affine, Vec3};
use crate::space::METRE;
use crate::span::{FIXED_ONE, Purpose, from_fixed};
use crate::stored::{COUNTS, check_ids};
use crate::time::{TICK, Timebase};
use crate::{Effect, FlightId, LaunchId, World};

/// The end of a ribbon that has none yet.
const NO_END: u64 = 1 << 62;

/// One ribbon. Its times are fine ones, from the firing of its effect or the birth of its flight.
#[derive(Clone)]
pub(crate) struct Strip {
    id: u64,
    launch: LaunchId,
    tag: u64,
    effect: Effect,
    /// Which of the effect's ribbons, or of its layers if it is a layer's trail.
    index: u32,
    is_of_layer: bool,
    /// What it follows, unless that is its emitter.
    flight: Option<FlightId>,
    stream: Stream,
    scale: i64,
    tuned: Tuned,
    /// Whether its flight is yet to fly.
    is_waiting: bool,
    age: u64,
    /// When it stops being drawn out.
    end: u64,
    /// How far its head has gone, which holds a repeating sprite still.
    travelled: u64,
    /// How many rows it has.
    rows: u32,
}

digest!(Strip {
    id,
    launch,
    tag,
    effect,
    index,
    is_of_layer,
    flight,
    stream,
    scale,
    tuned,
    is_waiting,
    age,
    end,
    travelled,
    rows
});

stored!(Strip as StoredStrip {
    id: u64, launch: LaunchId, tag: u64, effect: Effect, index: u32, is_of_layer: bool, flight: Option<FlightId>,
    stream: Stream, scale: i64 = 1..=1000 * FIXED_ONE, tuned: Tuned, is_waiting: bool, age: u64 = COUNTS,
    end: u64 = COUNTS, travelled: u64 = COUNTS, rows: u32,
}, |strip: &Strip, _| ensure(strip.find_def().is_some(), "a stored ribbon is no part of its effect"));

/// Where a ribbon is at one moment. A trail has only the first row: its head. A sweep has its emitter's origin and the
/// ways from there to its ends, a beam has its ends, and a ring has its centre and two unit vectors in its plane.
type Sample = [[i32; 3]; 3];

/// What ribbons follow.
struct Leaders<'a> {
    flights: &'a Flights,
    /// The launches that are still throwing, in order.
    active: &'a [LaunchId],
    now: u32,
    cursor: Cursor,
}

impl<'a> Leaders<'a> {
    fn new(context: &Context, flights: &'a Flights, active: &'a [LaunchId]) -> Self {
        Self { flights, active, now: context.now(), cursor: Cursor::default() }
    }
}

impl Strip {
    fn find_def(&self) -> Option<&Ribbon> {
        let (def, index) = (self.effect.def(), self.index as usize);
        if self.is_of_layer { def.layers.get(index)?.trail.as_ref() } else { def.ribbons.get(index) }
    }

    fn def(&self) -> &Ribbon {
        self.find_def().expect("a strip is made from its definition")
    }

    fn pick(&self, span: crate::Span, purpose: Purpose) -> f64 {
        from_fixed(span.pick(self.stream, purpose))
    }

    /// The rows in each sample.
    fn stride(&self) -> usize {
        if self.def().kind == RibbonKind::Trail { 1 } else { 3 }
    }

    /// How much of the past it shows.
    fn length(&self, timebase: Timebase) -> u64 {
        if self.def().has_past() { timebase.time(self.def().length.pick(self.stream, Purpose::Streak)) } else { 0 }
    }

    /// Enough to draw all its length at the start of the last step, with the slope at its tail.
    fn rows_needed(&self, timebase: Timebase) -> u32 {
        (self.length(timebase).div_ceil(TICK) as u32 + 3) * self.stride() as u32
    }

    fn sample_of(&self, emitter: &Emitter) -> Sample {
        let (def, frame, draws) =
            (self.def(), emitter.nozzle.frame().affine(), &mut Purpose::Shape.branch(self.stream));
        let toward = frame.turn(Vec3::of(emitter.nozzle.toward)).try_normalize().unwrap_or(Vec3::Y);
        let [from, to] =
            [def.from, def.to].map(|spans| frame.turn(spans.map(|span| from_fixed(span.next(draws))).into()));
        let to = if def.to == [crate::Span::default(); 3] && from == Vec3::ZERO { toward } else { to };
        let [from, to] = [from, to].map(|metres| metres * (from_fixed(self.scale) * METRE as f64));
        let rows = match def.kind {
            RibbonKind::Trail => [frame.origin + from; 3],
            RibbonKind::Sweep => [frame.origin, from, to],
            RibbonKind::Beam => {
                [frame.origin + from, emitter.guide.target.map_or(frame.origin + to, Vec3::of), Vec3::ZERO]
            }
            RibbonKind::Ring => {
                let [x, _, z] = Affine::standing_on(Vec3::of_unit(emitter.nozzle.toward)).then(&frame).axes;
                return [(frame.origin + from).round().narrow(), z.to_unit(), x.to_unit()];
            }
        };
        rows.map(|row| row.round().narrow())
    }

    /// Writes where its flight or its emitter is now. Gives false if that has gone.
    fn follow(&mut self, rows: &mut [[i32; 3]], leaders: &mut Leaders<'_>) -> bool {
        let Leaders { flights, active, now, ref mut cursor } = *leaders;
        let Some(flight) = self.flight else {
            let slot = active.binary_search(&self.launch).ok().and_then(|_| flights.launches.find(self.launch));
            let Some(emitter) = slot.and_then(|slot| flights.launches[slot].as_emitter()) else { return false };
            rows[..self.stride()].copy_from_slice(&self.sample_of(emitter)[..self.stride()]);
            self.tuned = emitter.guide.tuned;
            return true;
        };
        let Some(record) = cursor.find(&flights.pool, flight).map(|index| flights.pool.record(index)) else {
            return false;
        };
        let entry = flights.pool.entry(record);
        rows[0] = entry.motion.position;
        let owner = if self.is_of_layer { Some(record.launch) } else { flights.launches.find(self.launch) };
        if let Some(emitter) = owner.and_then(|slot| flights.launches[slot].as_emitter()) {
            self.tuned = emitter.guide.tuned;
        }
        if self.is_waiting && record.phase() != Phase::Waiting {
            // It was born between two samples, so its line is run back to the earlier ones.
            let step = Vec3::of(entry.motion.velocity) / 256.0;
            for (back, row) in (0..).zip(rows) {
                *row = (Vec3::of(entry.motion.position) - step * f64::from(back)).round().narrow();
            }
            let flown = u64::from(now.wrapping_sub(record.born)) * TICK + u64::from(entry.head_start);
            (self.is_waiting, self.age) = (false, if self.is_of_layer { flown } else { 0 });
        }
        self.is_of_layer || active.binary_search(&self.launch).is_ok()
    }
}

/// Every ribbon of a world.
#[derive(Default)]
pub(crate) struct Ribbons {
    /// Oldest first.
    pub strips: Vec<Strip>,
    /// Each strip's samples in turn, newest first, a tick apart.
    pub rows: Vec<[i32; 3]>,
}

clone_in_place!(Ribbons { strips, rows });
digest!(Ribbons { strips, rows });

impl Ribbons {
    pub(crate) fn state_bytes(&self) -> usize {
        size_of_val(&*self.strips) + size_of_val(&*self.rows)
    }

    /// Starts those of an effect that has just been fired.
    pub(crate) fn add_of_emitter(&mut self, context: &mut Context, flights: &Flights, launch: &Launch) {
        let Some(emitter) = launch.as_emitter() else { return };
        for (index, def) in (0u32..).zip(&emitter.effect.def().ribbons) {
            let stream = Purpose::Ribbon.branch(launch.stream).branch(index.into());
            let is_on_flight = def.kind == RibbonKind::Trail && def.from == [crate::Span::default(); 3];
            let flight = emitter.guide.rides.filter(|_| is_on_flight);
            self.add(
                context,
                flights,
                Strip { index, stream, flight, is_waiting: flight.is_some(), ..Strip::of(launch, emitter) },
            );
        }
    }

    /// Starts the trail of a flight that has just been thrown.
    pub(crate) fn add_of_flight(&mut self, context: &mut Context, flights: &Flights, record: &Record) {
        let launch = &flights.launches[record.launch];
        let Some(emitter) = launch.as_emitter() else { return };
        let (index, stream) = (record.part >> NUMBER_BITS, launch.flight_stream(record.part));
        let strip =
            Strip { is_of_layer: true, flight: Some(record.id), is_waiting: true, ..Strip::of(launch, emitter) };
        self.add(context, flights, Strip { index, stream, ..strip });
    }

    fn add(&mut self, context: &mut Context, flights: &Flights, mut strip: Strip) {
        let (timebase, most) = (context.settings.timebase, context.settings.most_ribbons as usize);
        let end = timebase.end_of(strip.def().start, strip.def().duration, strip.stream);
        (strip.id, strip.rows, strip.end) = (context.next_id(), strip.rows_needed(timebase), end.unwrap_or(NO_END));
        let first = self.rows.len();
        self.rows.resize(first + strip.rows as usize, [0; 3]);
        let (rows, stride) = (&mut self.rows[first..], strip.stride());
        strip.follow(rows, &mut Leaders::new(context, flights, &[strip.launch]));
        if strip.flight.is_none() {
            (stride..rows.len()).for_each(|row| rows[row] = rows[row % stride]);
        }
        self.strips.push(strip);
        if self.strips.len() > 2 * most {
            self.keep_newest(most);
        }
    }

    /// Lays the newest trail, if it is this flight's, along where that has been at each tick up to now.
    pub(crate) fn set_past(&mut self, flight: FlightId, path: &[[i32; 3]]) {
        let (Some(strip), &[first, second, ..]) = (self.strips.last(), path) else { return };
        if strip.flight == Some(flight) {
            // It was born between these two samples.
            let before = Vec3::of(second).lerp(Vec3::of(first), 2.0).round().narrow();
            let (start, mut past) = (self.rows.len() - strip.rows as usize, path.iter().rev());
            self.rows[start..].fill_with(|| past.next().copied().unwrap_or(before));
        }
    }

    pub(crate) fn keep_newest(&mut self, most: usize) {
        let rows: usize =
            self.strips.drain(..self.strips.len().saturating_sub(most)).map(|strip| strip.rows as usize).sum();
        self.rows.drain(..rows);
    }

    /// Lets a tick pass. It comes after flights have moved and before any ends, so that a trail reaches the wall
    /// that ends its flight.
    pub(crate) fn advance(&mut self, context: &Context, flights: &Flights, active: &[LaunchId]) {
        let mut leaders = Leaders::new(context, flights, active);
        self.retain(|strip, rows| {
            if !strip.is_waiting {
                rows.copy_within(..rows.len() - strip.stride(), strip.stride());
                if strip.age < strip.end && !strip.follow(rows, &mut leaders) {
                    strip.end = strip.age;
                }
                let way = Vector::from(rows[0]) - rows[strip.stride()].into();
                (strip.age, strip.travelled) = (strip.age + TICK, strip.travelled + way.length() as u64);
            }
            strip.is_waiting || strip.age < strip.end || strip.age < strip.end + strip.length(context.settings.timebase)
        });
    }

    /// Starts the trails of the flights that have been born since.
    pub(crate) fn start_newborns(&mut self, context: &Context, flights: &Flights, active: &[LaunchId]) {
        let mut leaders = Leaders::new(context, flights, active);
        self.retain(|strip, rows| !strip.is_waiting || strip.follow(rows, &mut leaders));
    }

    /// Removes those of a launch. Gives whether there were any.
    pub(crate) fn discard(&mut self, launch: LaunchId) -> bool {
        let before = self.strips.len();
        self.retain(|strip, _| strip.launch != launch);
        self.strips.len() < before
    }

    fn retain(&mut self, mut keep: impl FnMut(&mut Strip, &mut [[i32; 3]]) -> bool) {
        let (Self { strips, rows }, mut read, mut written) = (self, 0, 0);
        strips.retain_mut(|strip| {
            let own = read..read + strip.rows as usize;
            let is_kept = keep(strip, &mut rows[own.clone()]);
            if is_kept && written < read {
                rows.copy_within(own.clone(), written);
            }
            (read, written) = (own.end, written + if is_kept { own.len() } else { 0 });
            is_kept
        });
        rows.truncate(written);
    }

    pub(crate) fn check(&self, context: &Context) -> Result<(), Error> {
        check_ids(self.strips.iter().map(|strip| strip.id), context.last_id)?;
        at_most("ribbons", self.strips.len(), context.settings.most_ribbons as usize)?;
        let is_sound = |strip: &Strip| {
            strip.rows == strip.rows_needed(context.settings.timebase)
                && if strip.flight.is_some() { strip.stride() == 1 } else { !strip.is_waiting }
        };
        let rows: u64 = self.strips.iter().map(|strip| u64::from(strip.rows)).sum();
        ensure(self.strips.iter().all(is_sound) && rows == self.rows.len() as u64, "a ribbon has the wrong samples")
    }
}

impl Strip {
    /// What all of an emitter's share.
    fn of(launch: &Launch, emitter: &Emitter) -> Self {
        Self {
            id: 0,
            launch: launch.id,
            tag: launch.tag,
            effect: emitter.effect.clone(),
            index: 0,
            is_of_layer: false,
            flight: None,
            stream: launch.stream,
            scale: emitter.nozzle.scale,
            tuned: emitter.guide.tuned,
            is_waiting: false,
            age: emitter.age,
            end: NO_END,
            travelled: 0,
            rows: 0,
        }
    }
}

impl World {
    /// How many trails, sweeps, beams and rings there are.
    pub fn ribbon_count(&self) -> u32 {
        self.state.emitters.ribbons.strips.len() as u32
    }
}
