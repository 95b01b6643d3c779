//! Launching under classic rules.

use flinders_math::classic::{cone, normalize};

use super::record::SHARD_LIFE_MS;
use super::{ClassicLaunch, ClassicLayer, Flags, UP};
use crate::context::Context;
use crate::effect::Nozzle;
use crate::event::EventData;
use crate::flight::{FlightState, Flights, Launch, LaunchOptions, Origin, Phase, Source};
use crate::shatter::Break;
use crate::world::Command;
use crate::{Aim, Effect, Error, FlightId, World};

impl World {
    /// Launches one flight from a raw flag word. The world must have classic rules, and a free record.
    pub fn launch_classic(&mut self, launch: &ClassicLaunch) -> Result<FlightId, Error> {
        self.run(Command::LaunchClassic(launch.clone())).map(FlightId)
    }
}

pub(crate) fn launch_raw(
    context: &mut Context,
    flights: &mut Flights,
    values: ClassicLaunch,
) -> Result<FlightId, Error> {
    values.check()?;
    if flights.classic.is_none() {
        return Err(Error::Invalid("a flag word can be launched only under classic rules"));
    } else if flights.room(&context.settings) == 0 {
        return Err(Error::PoolFull { capacity: context.settings.capacity });
    }
    let options = LaunchOptions { key: None, tag: values.tag, reports_ends: true };
    let stream = flights.stream_for(context, values.flags.into(), values.position, options);
    let slot = flights.open_launch(context, Source::Raw, stream, options);
    add(context, flights, slot, 0, values, false);
    flights.launches.release(slot);
    Ok(FlightId(flights.pool.last_id))
}

/// Gives whether there was room.
fn add(context: &Context, flights: &mut Flights, slot: u32, part: u32, values: ClassicLaunch, is_shard: bool) -> bool {
    let (has_room, id) = (flights.room(&context.settings) > 0, FlightId(flights.pool.last_id + 1));
    let Some(classic) = flights.classic.as_mut().filter(|_| has_room) else { return false };
    let entry = FlightState { motion: classic.launch(id, values, is_shard), ..FlightState::default() };
    flights.add(Origin { slot, part, born: context.now() }, Phase::Free, &entry, context.now());
    true
}

/// Gives how many were made.
pub(super) fn throw_shards(context: &Context, flights: &mut Flights, slot: u32, broken: &Break) -> u32 {
    let (struck, mut made) = (broken.struck(), 0);
    for (index, piece) in broken.fracture.pieces().iter().enumerate() {
        let (Some(classic), Some(rules)) = (&mut flights.classic, &context.settings.rules.classic) else { break };
        if classic.records.iter().filter(|record| record.is_shard).count() >= rules.shard_slots as usize {
            break;
        }
        let [bounce, x, y, z, spin, _] = [(); 6].map(|()| classic.game_stream.draw() & 255);
        let centre = broken.centre_of(index as u32);
        // That these two unit vectors are made as a bounce's are is a guess.
        let values = ClassicLaunch::default()
            .flags(Flags::SHARD)
            .position(centre.narrow())
            .direction(normalize((centre - struck).narrow()).unwrap_or(UP))
            .speed(broken.throw.classic_speed)
            .life_ms(SHARD_LIFE_MS)
            .bounce(768 + bounce)
            .spin_axis(normalize([x, y, z]).unwrap_or_default())
            .spin(3072 + spin)
            .radius(flinders_math::saturate(broken.distortion.length(piece.body.radius)));
        made += u32::from(add(context, flights, slot, index as u32, values, true));
    }
    made
}

pub(super) fn throw_effect(context: &mut Context, flights: &mut Flights, slot: u32, effect: &Effect, nozzle: &Nozzle) {
    let mut refused = 0;
    for layer in &effect.def().classic_layers {
        for number in 0..layer.count {
            let Some(values) = draw_values(context, flights, effect, layer, nozzle, number == 0) else { return };
            let part = flights.pool.last_id as u32 & 0xffff;
            refused += u32::from(!add(context, flights, slot, part, values, false));
        }
    }
    if refused > 0 {
        context.notify(
            &flights.launches[slot],
            Launch::WHOLE,
            nozzle.mouth(),
            EventData::PoolFull { refused, retired: 0 },
        );
    }
}

/// Takes one flight's draws, whether or not there will be room for it.
fn draw_values(
    context: &Context,
    flights: &mut Flights,
    effect: &Effect,
    layer: &ClassicLayer,
    nozzle: &Nozzle,
    is_first: bool,
) -> Option<ClassicLaunch> {
    let (classic, rules) = (flights.classic.as_mut()?, context.settings.rules.classic.as_ref()?);
    let mut values = layer.launch.clone();
    let stream = classic.preset_stream(effect.name_key(), rules);
    if let Some(state) = layer.reset_stream.filter(|_| is_first) {
        *stream = stream.with_state(state);
    }
    let choice = if layer.sprites.len() > 1 { stream.draw() as usize % layer.sprites.len() } else { 0 };
    values.sprite = layer.sprites.get(choice).cloned().or(values.sprite);
    if let Some(modulus) = layer.speed_modulus {
        values.speed = values.speed.min(stream.draw() % i32::from(modulus));
    }
    let axis = match layer.aim {
        Aim::Toward => nozzle.turn(nozzle.toward).narrow(),
        Aim::Up => UP,
        Aim::Down => [0, 4096, 0],
        Aim::Forward => [0, 0, 4096],
    };
    values.direction =
        layer.cone.map_or(axis, |[least, greatest]| cone(axis, least, greatest, &mut classic.direction_stream));
    values.position = (nozzle.mouth() + nozzle.turn(values.position)).narrow();
    Some(values)
}
