use bevy::asset::AssetEventSystems;
use bevy::ecs::schedule::{InternedScheduleLabel, ScheduleLabel};
use bevy::prelude::*;
use flinders::WorldDef;

use crate::material::{Coat, CoatReaders};
use crate::{DebrisHit, EffectAsset, EffectSound, FlindersMessage, FlindersWorld};
use crate::{breakable, collider, draw, effect, emitter, message, structure};

/// Steps a [`FlindersWorld`], keeps it up with the entities, and draws it. Add it after `DefaultPlugins`.
pub struct FlindersPlugin {
    def: WorldDef,
    schedule: Option<InternedScheduleLabel>,
    readers: CoatReaders,
}

/// When the plugin works.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FlindersSystems {
    /// In the simulation's schedule: follows colliders, structures and emitters, steps, and writes messages.
    Step,
    /// In `PostUpdate`: moves the pieces that are drawn, and rebuilds the effects' batches.
    Draw,
}

impl Default for FlindersPlugin {
    /// Steps in `FixedPostUpdate`, at the rate of `Time<Fixed>`.
    fn default() -> Self {
        Self { def: WorldDef::default(), schedule: None, readers: CoatReaders(vec![Coat::of::<StandardMaterial>]) }
    }
}

impl FlindersPlugin {
    /// Sets the world's settings. The app panics as it is built if one is out of range.
    #[must_use]
    pub fn world(self, def: WorldDef) -> Self {
        Self { def, ..self }
    }

    /// Takes one step each time that this schedule runs. Give its rate as the world's
    /// [`step_rate`](WorldDef::step_rate), unless that is 60.
    #[must_use]
    pub fn in_schedule(self, schedule: impl ScheduleLabel) -> Self {
        Self { schedule: Some(schedule.intern()), ..self }
    }

    /// Lets pieces keep a material of your own, as they do a `StandardMaterial`.
    #[must_use]
    pub fn material<M: Material>(mut self) -> Self {
        self.readers.0.push(Coat::of::<M>);
        self
    }

    fn resolved_def(&self, app: &App) -> WorldDef {
        let fixed = app.world().get_resource::<Time<Fixed>>().filter(|_| self.schedule.is_none());
        let mut def = self.def.clone();
        def.step_rate = def.step_rate.or(fixed.map(rate_of));
        def
    }
}

fn rate_of(time: &Time<Fixed>) -> u32 {
    time.timestep().as_secs_f64().recip().round() as u32
}

fn new_world(def: &WorldDef) -> FlindersWorld {
    FlindersWorld::new(def).unwrap_or_else(|error| panic!("FlindersPlugin cannot make its world: {error}"))
}

impl Plugin for FlindersPlugin {
    fn build(&self, app: &mut App) {
        let world = new_world(&self.resolved_def(app));
        let step = (collider::follow, structure::follow, emitter::follow, message::step, structure::settle);
        let step = step.chain().in_set(FlindersSystems::Step);
        let can_draw = resource_exists::<Assets<StandardMaterial>>;
        let draw = (structure::settle, draw::draw.run_if(can_draw)).chain().in_set(FlindersSystems::Draw);
        app.insert_resource(world)
            .insert_resource(self.readers.clone())
            .insert_resource(draw::Pace::new(self.schedule.is_none()))
            .init_resource::<breakable::Cuts>()
            .init_resource::<collider::Shapes>()
            .init_asset::<EffectAsset>()
            .register_asset_loader(effect::EffectLoader)
            .add_message::<DebrisHit>()
            .add_message::<EffectSound>()
            .add_message::<FlindersMessage>()
            .add_observer(breakable::on_insert)
            .add_observer(breakable::on_shatter)
            .configure_sets(
                PostUpdate,
                FlindersSystems::Draw.before(TransformSystems::Propagate).before(AssetEventSystems),
            )
            .add_systems(self.schedule.unwrap_or(FixedPostUpdate.intern()), step)
            .add_systems(PostUpdate, draw)
            .add_systems(Last, (collider::forget_changed_meshes, breakable::cut_ahead));
        if self.schedule.is_none() {
            app.add_systems(FixedPostUpdate, check_rate.before(FlindersSystems::Step));
        }
    }

    /// `Time<Fixed>` is often set after the plugins are added.
    fn finish(&self, app: &mut App) {
        let def = self.resolved_def(app);
        if def.step_rate.is_some_and(|rate| rate != app.world().resource::<FlindersWorld>().step_rate()) {
            app.insert_resource(new_world(&def));
        }
    }
}

fn check_rate(time: Res<Time<Fixed>>, world: Res<FlindersWorld>) {
    let (fixed, own) = (rate_of(&time), world.step_rate());
    if fixed != own {
        warn_once!(
            "Time<Fixed> runs at {fixed} Hz but the Flinders world at {own} Hz, so debris flies at the wrong speed"
        );
    }
}
