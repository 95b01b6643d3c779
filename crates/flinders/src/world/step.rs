//! One step: the order in which everything happens.

use super::{Command, Scratch, State};
use crate::collide::Level;
use crate::flight::StepContext;

impl State {
    pub(super) fn step(&mut self, scratch: &mut Scratch, ticks: u32) {
        let (rulebook, ticks_per_second) = (self.context.rulebook(), self.context.settings.timebase.ticks_per_second);
        self.context.events.begin_step();
        scratch.chains.begin_step();
        if let Some(race) = &mut self.race {
            race.step_ticks(self.context.clock, ticks, ticks_per_second);
        }

        let mut index = 0;
        while let Some(object) = self.objects.list.get_mut(index) {
            let (id, is_due) = (object.id, object.step(ticks));
            // With no room for its pieces it waits, and goes off when there is.
            if !is_due || self.explode(scratch, id, None).is_err() || self.objects.get(id).is_ok() {
                index += 1;
            }
        }
        self.settle_structures(scratch);
        self.emitters.step(&mut self.context, &mut self.flights);
        self.emitters.steer(&self.context, &mut self.flights, &mut scratch.forces);
        self.begin_decals();

        for collider in self.colliders.moving() {
            self.flights.wake_touching(&self.context, collider, &mut scratch.flights.due);
        }
        if !self.colliders.begin_step(&mut scratch.level) {
            self.flights.pool.forget_clearances();
        }

        self.flights.recent_keys.clear();
        self.context.steps += 1;
        self.context.clock += u64::from(ticks);
        rulebook.move_flights(&mut self.step_context(scratch), ticks);
        self.emitters.ribbons.advance(&self.context, &self.flights, &self.emitters.active);
        // What an effect throws for the rest of the step may hit, end and start another.
        loop {
            rulebook.finish_flights(&mut self.step_context(scratch));
            if !scratch.chains.fire(&mut self.context, &mut self.flights, &mut self.emitters) {
                break;
            }
        }

        while let Some(launch) = self.flights.take_faded(self.context.clock) {
            // It may be over already.
            self.carry_out(scratch, Command::Discard(launch)).ok();
        }

        self.colliders.end_step(&scratch.level);
        let level = Level { travel: 0, ..self.colliders.level(&scratch.level) };
        self.salvage.step(&mut self.context, &mut self.flights, &level);
        self.emitters.end_step(&self.context, &mut self.flights, &level);
        self.take_knocks(scratch);
        self.break_landed(scratch);
        self.end_decals();
        self.settle_effects(scratch);
        self.context.events.end_step();
    }

    fn step_context<'a>(&'a mut self, scratch: &'a mut Scratch) -> StepContext<'a> {
        let Scratch { simd, level, flights: buffers, chains, .. } = scratch;
        let level = self.colliders.level(level);
        StepContext { context: &mut self.context, flights: &mut self.flights, level, chains, buffers, simd: *simd }
    }
}
