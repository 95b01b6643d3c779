//! A step under classic rules.

use flinders_math::{Stream, Vector};

use super::record::Collision;
use super::{ClassicLaunch, UP};
use crate::EndCause;
use crate::collide::Level;
use crate::effect::Nozzle;
use crate::flight::{Impact, StepContext};

impl StepContext<'_> {
    /// Steps every flight, newest first, and then the sequences.
    pub(super) fn step_classic(&mut self, ticks: u32) {
        let ms = (ticks * 1000 / self.context.settings.timebase.ticks_per_second) as i32;
        self.buffers.due.extend(self.flights.pool.iter().rev().map(|(index, _)| index));
        let first_event = self.context.events.list.len();
        for position in 0..self.buffers.due.len() {
            self.step_classic_flight(self.buffers.due[position], ticks as i32, ms);
        }
        self.buffers.due.clear();
        self.context.events.list[first_event..].reverse();
        if let Some(classic) = &mut self.flights.classic {
            classic.sequences.step(ms as u32);
        }
    }

    fn step_classic_flight(&mut self, index: u32, ticks: i32, ms: i32) -> Option<()> {
        let (record, classic) = (*self.flights.pool.record(index), self.flights.classic.as_mut()?);
        let position = classic.find(record.id)?;
        let kept = &mut classic.records[position];
        if kept.is_waiting() {
            kept.values.delay_ms = (kept.values.delay_ms - ms).max(0);
        }
        if kept.is_waiting() {
            return None;
        }
        // When a delayed flight's sequence starts was not published: with the flight is a guess.
        kept.sequence.map(|sequence| classic.sequences.activate(sequence));
        let mut motion = self.flights.pool.entry(&record).motion;
        let level = Level { travel: 0, ..self.level };
        let collision = kept.fly(&mut motion, ticks, self.context.settings.rules.rounding, &level);
        let ends_by_contact = collision.as_ref().is_some_and(|collision| collision.ends);
        let ends_by_age = !ends_by_contact && kept.age(ticks, ms);
        let ClassicLaunch { damage, on_hit, on_end, .. } = kept.values.clone();
        self.flights.pool.set_motion(index, &motion);

        let stream: Stream = self.flights.launches[record.launch].flight_stream(record.part);
        if let Some(Collision { cast, speed, turned, ends }) = collision {
            let impact = Impact { item: cast.item, point: cast.point.narrow(), normal: cast.normal.narrow(), speed };
            self.report_hit(&record, &impact, damage);
            if let Some(effect) = on_hit.filter(|_| turned || ends) {
                let normal = cast.normal.shift_round(18);
                let nozzle = Nozzle::at(cast.point + normal.shift_round(11), normal.narrow());
                self.chain(&record, effect, nozzle, stream, 0);
            }
        }
        if ends_by_contact || ends_by_age {
            if let Some(effect) = on_end {
                self.chain(&record, effect, Nozzle::at(Vector::from(motion.position), UP), stream.branch(0), 0);
            }
            self.flights.end(self.context, index, Some(if ends_by_age { EndCause::Age } else { EndCause::Contact }));
        }
        Some(())
    }
}
