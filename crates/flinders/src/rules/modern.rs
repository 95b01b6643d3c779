use flinders_math::ONE;

use super::{Appearance, Rulebook};
use crate::context::Context;
use crate::effect::Emitter;
use crate::flight::{DrawnPose, Flights, Phase, StepContext};
use crate::settings::Settings;
use crate::shatter::{Break, Throw};
use crate::space::{Space, unit_vector};
use crate::{DrawList, Effect, Error, Flight, MorphRules};

/// The rules for new games. Most of them are in the subsystems, and this only leads there.
pub(super) struct Modern;

impl Rulebook for Modern {
    fn default_step_rate(&self) -> u32 {
        60
    }

    fn adapt(&self, settings: Settings, _seed: u64) -> Result<Settings, Error> {
        Ok(settings)
    }

    fn default_morph_rules(&self) -> MorphRules {
        MorphRules::modern()
    }

    fn up(&self) -> [i32; 3] {
        [0, ONE as i32, 0]
    }

    fn direction(&self, _: &Space, toward: [f32; 3]) -> Result<[i32; 3], Error> {
        unit_vector("toward", toward)
    }

    fn check_varying_step(&self) -> Result<(), Error> {
        Err(Error::Invalid("only classic rules have steps that vary"))
    }

    fn check_effect(&self, effect: &Effect) -> Result<(), Error> {
        let def = effect.def();
        crate::error::ensure(
            def.is_modern() || def.classic_layers.is_empty(),
            "the effect has layers for the classic rules only",
        )
    }

    fn check_throw(&self, throw: &Throw) -> Result<(), Error> {
        throw.on_hit.iter().try_for_each(|effect| self.check_effect(effect))
    }

    fn check_acting(&self) -> Result<(), Error> {
        Ok(())
    }

    fn check_robot(&self) -> Result<(), Error> {
        Ok(())
    }

    fn most_pieces(&self, room: u32) -> u32 {
        room
    }

    fn throw_shards(&self, context: &mut Context, flights: &mut Flights, slot: u32, broken: &Break) -> u32 {
        broken.throw_pieces(context, flights, slot)
    }

    fn throw_effect(
        &self,
        context: &mut Context,
        flights: &mut Flights,
        slot: u32,
        emitter: &mut Emitter,
        is_firing: bool,
    ) -> bool {
        emitter.throw_layers(context, flights, slot, is_firing)
    }

    fn move_flights(&self, step: &mut StepContext<'_>, _ticks: u32) {
        step.move_flights();
    }

    fn finish_flights(&self, step: &mut StepContext<'_>) {
        step.start_newborns();
        step.act_on_outcomes();
        step.end_lives();
    }
}

impl Appearance for Modern {
    fn resting_count(&self, flights: &Flights) -> u32 {
        flights.pool.count(Phase::Asleep)
    }

    fn is_resting(&self, flight: &Flight<'_>) -> bool {
        flight.record.phase() == Phase::Asleep
    }

    fn is_waiting(&self, flight: &Flight<'_>) -> bool {
        flight.record.phase() == Phase::Waiting
    }

    fn is_turning(&self, flight: &Flight<'_>) -> bool {
        flight.turn_in_a_step() != [0.0; 3]
    }

    fn life_ms(&self, flight: &Flight<'_>) -> Option<u32> {
        flight.life().map(|life| (libm::round((life - flight.age()) * 1000.0) as u32).max(1))
    }

    fn half_size(&self, flight: &Flight<'_>) -> [f64; 2] {
        flight.half_size_by_age()
    }

    fn frame(&self, flight: &Flight<'_>) -> Option<(u32, u32)> {
        flight.frame_by_age()
    }

    fn shard_pose(&self, flight: &Flight<'_>) -> (DrawnPose, f64) {
        (flight.pose(), flight.shrinkage())
    }

    fn has_still_shards(&self) -> bool {
        true
    }

    fn draw(&self, context: &Context, flights: &Flights, lag: f64, list: &mut DrawList) {
        flights.views(context).for_each(|flight| Flight { lag, ..flight }.draw(list));
    }
}
