//! Every built-in effect, again and again. Edit `assets/fountain.effect.toml` while it runs to change the one behind.

mod common;

use std::time::Duration;

use bevy::prelude::*;
use bevy::time::common_conditions::on_timer;
use bevy_flinders::prelude::*;

fn main() -> AppExit {
    common::app("Effects", Vec3::new(0.0, 3.6, 10.0), Vec3::new(0.0, 1.2, 0.0))
        .add_plugins(FlindersPlugin::default())
        .add_systems(Startup, setup)
        .add_systems(FixedUpdate, fire_next.run_if(on_timer(Duration::from_millis(300))))
        .add_systems(FixedUpdate, swing)
        .add_systems(Update, play_sounds)
        .run()
}

#[derive(Resource)]
struct Presets(Vec<Handle<EffectAsset>>);

/// How long an effect has left. Some would go on for ever.
#[derive(Component)]
struct Turn(Timer);

fn setup(mut commands: Commands, assets: Res<AssetServer>) -> Result {
    let presets = EffectAsset::preset_names().map(|name| Ok(assets.add(EffectAsset::preset(name)?)));
    commands.insert_resource(Presets(presets.collect::<Result<_>>()?));
    commands.spawn((Emitter::new(assets.load("fountain.effect.toml")), Transform::from_xyz(0.0, 0.1, -4.0)));
    Ok(())
}

fn fire_next(mut commands: Commands, presets: Res<Presets>, mut index: Local<usize>) {
    let x = (*index as f32 / (presets.0.len() - 1) as f32 - 0.5) * 11.0;
    let turn = Turn(Timer::from_seconds(2.0, TimerMode::Once));
    commands.spawn((Emitter::new(presets.0[*index].clone()), Transform::from_xyz(x, 0.3, 0.0), turn));
    *index = (*index + 1) % presets.0.len();
}

/// Turns each emitter, so that a blade has something to sweep.
fn swing(mut commands: Commands, time: Res<Time>, mut emitters: Query<(Entity, &mut Transform, &mut Turn)>) {
    for (entity, mut transform, mut turn) in &mut emitters {
        transform.rotate_y(8.0 * time.delta_secs());
        if turn.0.tick(time.delta()).is_finished() {
            commands.entity(entity).despawn();
        }
    }
}

fn play_sounds(mut sounds: MessageReader<EffectSound>) {
    for sound in sounds.read() {
        debug!("{} at {}", sound.name, sound.position);
    }
}
