use super::{UP, throw};
use crate::context::Context;
use crate::effect::Emitter;
use crate::error::{Error, ensure, in_range};
use crate::flight::{Flights, StepContext};
use crate::rules::Rulebook;
use crate::settings::Settings;
use crate::shatter::{Break, Throw};
use crate::space::Space;
use crate::{Effect, MorphRules, WhenFull};

/// The rules for ports.
pub(crate) struct Classic;

impl Rulebook for Classic {
    fn default_step_rate(&self) -> u32 {
        30
    }

    fn adapt(&self, mut settings: Settings, seed: u64) -> Result<Settings, Error> {
        let Some(classic) = &mut settings.rules.classic else { return Ok(settings) };
        if !classic.ticks_per_second.is_multiple_of(settings.step_rate) {
            return Err(Error::Invalid("under classic rules the step rate must divide 300"));
        }
        for stream in [&mut classic.direction_stream, &mut classic.preset_stream, &mut classic.game_stream] {
            *stream =
                stream.with_state(stream.state().wrapping_add((seed ^ seed >> 32).wrapping_mul(0x9e37_79b9) as u32));
        }
        settings.space = Space { origin: [0.0; 3], scale: 1.0, velocity_scale: 1.0 };
        settings.timebase.ticks_per_second = classic.ticks_per_second;
        (settings.capacity, settings.when_full, settings.least_hit_speed) = (classic.flight_slots, WhenFull::Refuse, 0);
        Ok(settings)
    }

    fn default_morph_rules(&self) -> MorphRules {
        MorphRules::classic()
    }

    fn up(&self) -> [i32; 3] {
        UP
    }

    fn direction(&self, space: &Space, toward: [f32; 3]) -> Result<[i32; 3], Error> {
        let toward = space.offset("toward", toward)?;
        toward.iter().try_for_each(|&component| in_range("toward", component, -16_384.0, 16_384.0).map(drop))?;
        Ok(toward)
    }

    fn check_varying_step(&self) -> Result<(), Error> {
        Ok(())
    }

    fn check_effect(&self, effect: &Effect) -> Result<(), Error> {
        let def = effect.def();
        ensure(!def.is_modern() || !def.classic_layers.is_empty(), "the effect has no layers for the classic rules")
    }

    fn check_throw(&self, throw: &Throw) -> Result<(), Error> {
        ensure(!throw.collectable, "fragments cannot be collected under classic rules, which end them after a second")
    }

    fn check_acting(&self) -> Result<(), Error> {
        Err(Error::Invalid("only modern rules have blasts, impulses and fades"))
    }

    fn check_robot(&self) -> Result<(), Error> {
        Err(Error::Invalid("there is nothing for a robot to collect under classic rules"))
    }

    /// A piece that finds no slot is never made, and the rest are as they were.
    fn most_pieces(&self, _room: u32) -> u32 {
        u32::MAX
    }

    fn throw_shards(&self, context: &mut Context, flights: &mut Flights, slot: u32, broken: &Break) -> u32 {
        throw::throw_shards(context, flights, slot, broken)
    }

    fn throw_effect(
        &self,
        context: &mut Context,
        flights: &mut Flights,
        slot: u32,
        emitter: &mut Emitter,
        _: bool,
    ) -> bool {
        (emitter.moved_from, emitter.turned_from) = (None, None);
        throw::throw_effect(context, flights, slot, &emitter.effect, &emitter.nozzle);
        emitter.each_step
    }

    fn move_flights(&self, step: &mut StepContext<'_>, ticks: u32) {
        step.step_classic(ticks);
    }

    /// Each was dealt with as it moved.
    fn finish_flights(&self, _: &mut StepContext<'_>) {}
}
