//! What an emitter's layers throw in one step, under modern rules.

use core::iter::repeat_n;
use core::ops::Range;

use flinders_math::{Stream, Vector};

use super::schedule::{Flow, Schedule};
use super::spawn::{Shot, Sweep};
use super::{Emitter, NUMBER_BITS};
use crate::context::Context;
use crate::flight::{Flights, Origin, Phase};
use crate::span::{FIXED_BITS, FIXED_ONE, Purpose, times_fixed};
use crate::time::{NEVER, TICK, Timebase};

/// One layer of an emitter, while it throws.
struct Volley<'a> {
    slot: u32,
    index: usize,
    sweep: &'a Sweep,
    /// The emitter's age when the sweep ends.
    sweep_end: u64,
}

impl Volley<'_> {
    fn grant(&self, context: &mut Context, flights: &mut Flights, wanted: u64) -> u32 {
        let wanted = u32::try_from(wanted).unwrap_or(u32::MAX);
        if wanted == 0 { 0 } else { flights.make_room(context, self.slot, self.sweep.before_end(0).mouth(), wanted) }
    }
}

impl Emitter {
    /// Gives whether there is more to come.
    pub(crate) fn throw_layers(
        &mut self,
        context: &mut Context,
        flights: &mut Flights,
        slot: u32,
        is_firing: bool,
    ) -> bool {
        let mouth = self.moved_from.take().map_or(self.nozzle.mouth(), Vector::from);
        let axes = self.turned_from.take().unwrap_or(self.nozzle.axes);
        let sweep = if self.follows { Sweep::new(self.nozzle, mouth, axes) } else { Sweep::none(self.nozzle) };
        let (effect, mut goes_on) = (self.effect.clone(), self.each_step);
        let ages = if is_firing { 0..self.age } else { self.age..self.age + TICK };
        let (timebase, rate) = (context.settings.timebase, self.guide.tuned.rate);
        // A burst that is due just as the effect is fired is thrown then.
        let bursts_until = ages.end + u64::from(is_firing);
        for (index, layer) in effect.def().layers.iter().enumerate() {
            let stream = flights.launches[slot].stream.branch(!(index as u64));
            let schedule = Schedule::new(layer, stream, timebase);
            let volley = Volley { slot, index, sweep: &sweep, sweep_end: ages.end };
            let count = |key| times_fixed(layer.count.pick(stream.branch(key), Purpose::Count), rate);
            let size = |key| ((count(key) + FIXED_ONE / 2) >> FIXED_BITS) as u64;
            // Of an effect that starts already running, what would be over is not thrown.
            let longest = timebase.time(layer.life.greatest + layer.delay.greatest) + TICK;
            let ages = if is_firing && layer.life.least > 0 {
                ages.end.saturating_sub(longest)..ages.end
            } else {
                ages.clone()
            };
            let within = |time: u64| time.clamp(ages.start, ages.end);
            if !self.each_step {
                let bursts = schedule.bursts_before(self.bursts_until.max(if is_firing { ages.start } else { 0 }))
                    ..schedule.bursts_before(bursts_until);
                let count = volley.grant(context, flights, bursts.clone().map(size).sum());
                let times = bursts.flat_map(|burst| repeat_n(within(schedule.burst_time(burst)), size(burst) as usize));
                self.throw_layer(context, flights, &volley, times.take(count as usize));
            } else if ages.start >= schedule.start {
                // The host has just put it where this step's burst is to come from.
                let volley = Volley { sweep_end: ages.start, ..volley };
                let count = volley.grant(context, flights, size(ages.start / TICK));
                self.throw_layer(context, flights, &volley, repeat_n(ages.start, count as usize));
            }
            self.throw_flows(context, flights, &volley, &schedule, &ages, layer.spacing.pick(stream, Purpose::Spacing));
            goes_on |= schedule.goes_on(ages.end, bursts_until);
        }
        self.guide.surplus += self.gain(ages.end - ages.start);
        let def = effect.def();
        let stream = flights.launches[slot].stream;
        let ribbons =
            def.ribbons.iter().map(|ribbon| (ribbon.start, ribbon.duration)).zip(streams(Purpose::Ribbon, stream));
        let forces = def.forces.iter().map(|force| (force.start, force.duration)).zip(streams(Purpose::Force, stream));
        // They need the emitter until the end of the step in which they are over.
        let lasts = |((start, duration), stream)| {
            timebase.end_of(start, duration, stream).is_none_or(|end| ages.end < end + TICK)
        };
        goes_on |= ribbons.chain(forces).any(lasts);
        (self.age, self.bursts_until) = (ages.end, bursts_until);
        goes_on
    }

    /// What the tuned rate adds to a time.
    fn gain(&self, time: u64) -> i64 {
        times_fixed(time as i64, self.guide.tuned.rate) - time as i64
    }

    /// Throws a layer's flows, by time and by distance.
    fn throw_flows(
        &mut self,
        context: &mut Context,
        flights: &mut Flights,
        volley: &Volley<'_>,
        schedule: &Schedule,
        ages: &Range<u64>,
        spacing: i64,
    ) {
        let mut throw = |emitter: &mut Self, wanted: u64, time: &dyn Fn(u64) -> u64| {
            let count = u64::from(volley.grant(context, flights, wanted));
            // A flow that the pool has too little room for is thinned evenly.
            let index = |number: u64| (u128::from(number) * u128::from(wanted) / u128::from(count)) as u64;
            emitter.throw_layer(
                context,
                flights,
                volley,
                (0..count).map(|number| time(index(number)).clamp(ages.start, ages.end)),
            );
        };
        if (self.guide.tuned.rate, self.guide.surplus) == (FIXED_ONE, 0) {
            let first = schedule.flow_by(ages.start);
            throw(self, schedule.flow_by(ages.end) - first, &|index| schedule.flow_time(first + index));
        } else {
            // Its age is still that at the start of the step, unless it is being fired.
            let since = if self.age == ages.end { 0 } else { self.age };
            let flowed = |age: u64| (age - schedule.start) as i64 + self.guide.surplus + self.gain(age - since);
            let flow = Flow::new(schedule.flowing(ages), |age| flowed(age) as f64 / schedule.interval);
            throw(self, flow.len(), &|index| flow.time(index));
        }
        if let Some([before, after]) =
            self.course.filter(|_| spacing > 0).map(|course| course.travelled.map(|way| way as f64))
        {
            let spacing = Timebase::length(times_fixed(spacing, self.nozzle.scale)).max(1) as f64;
            let travelled = |age: u64| before + (after - before) * ((age - ages.start) as f64 / TICK as f64);
            let flow = Flow::new(schedule.flowing(ages), |age| travelled(age) / spacing);
            throw(self, flow.len(), &|index| flow.time(index));
        }
    }

    /// Throws a flight at each of these ages.
    fn throw_layer(
        &mut self,
        context: &Context,
        flights: &mut Flights,
        volley: &Volley<'_>,
        times: impl Iterator<Item = u64>,
    ) {
        let Volley { slot, index, sweep, sweep_end } = *volley;
        let (layer, now, mut steady_aim) = (&self.effect.def().layers[index], context.now(), None);
        let shot = Shot {
            layer,
            areas: &self.effect.0.areas[index],
            speed: self.guide.tuned.speed,
            timebase: context.settings.timebase,
            now,
        };
        let is_warming = self.bursts_until == 0 && !self.each_step && self.effect.def().prewarm.greatest > 0;
        for time in times {
            let part = (index as u32) << NUMBER_BITS | self.thrown & ((1 << NUMBER_BITS) - 1);
            self.thrown = self.thrown.wrapping_add(1);
            // One in local space is then carried through the whole step.
            let nozzle = sweep.before_end(if layer.local { TICK } else { (sweep_end - time).min(TICK) });
            let aim = if sweep.is_turning() {
                nozzle.aim(layer)
            } else {
                *steady_aim.get_or_insert_with(|| nozzle.aim(layer))
            };
            let stream = flights.launches[slot].flight_stream(part);
            let (mut entry, born) = nozzle.throw(&shot, aim, stream, time as i64 - self.age as i64);
            let is_past = |tick: u32| is_warming && tick.wrapping_sub(now) as i32 <= 0;
            if entry.alarm != NEVER && is_past(entry.alarm) {
                continue;
            }
            let phase = if is_past(born) || (born == now && entry.head_start == 0) {
                Phase::flying(layer.meets)
            } else {
                Phase::Waiting
            };
            entry.alarm = if phase == Phase::Waiting { born.max(1) } else { entry.alarm };
            flights.add(Origin { slot, part, born }, phase, &entry, now);
        }
    }
}

/// Those of an effect's ribbons or forces, in order.
fn streams(purpose: Purpose, launch: Stream) -> impl Iterator<Item = Stream> {
    (0..).map(move |index| purpose.branch(launch).branch(index))
}
