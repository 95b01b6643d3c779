//! The lights that effects give, as Bevy's own.

use bevy::ecs::system::SystemParam;
use bevy::prelude::*;
use flinders::DrawLight;

/// A layer may give a light with each of a thousand sparks, so only those that matter most to the picture shine.
const MOST_LIGHTS: usize = 32;
/// Lumens for each square unit of range. At a third of its range and Bevy's default exposure, a light is then as
/// bright as in Flinders's own pictures.
const LUMENS: f32 = 2000.0;

/// On each `PointLight` that effects give. Observe its being added to give it shadows or the like.
#[derive(Component, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct EffectLight;

#[derive(SystemParam)]
pub(crate) struct Lamps<'w, 's> {
    commands: Commands<'w, 's>,
    lit: Query<'w, 's, (Entity, &'static PointLight), With<EffectLight>>,
}

impl Lamps<'_, '_> {
    pub(super) fn show(&mut self, lights: &[DrawLight], eye: [f32; 3]) {
        let lights = flinders_host::brightest(lights, eye, MOST_LIGHTS);
        let mut wanted = lights.iter();
        for (entity, own) in &self.lit {
            match wanted.next() {
                Some(light) => _ = self.commands.entity(entity).try_insert(lamp(light, *own)),
                None => self.commands.entity(entity).try_despawn(),
            }
        }
        for light in wanted {
            self.commands.spawn((Name::new("Flinders light"), lamp(light, default()), EffectLight));
        }
    }
}

/// It keeps what else the game has set, such as shadows.
fn lamp(light: &DrawLight, rest: PointLight) -> (PointLight, Transform) {
    let color = Srgba::from_f32_array_no_alpha(light.colour).into();
    let intensity = LUMENS * light.intensity * light.range * light.range;
    (PointLight { color, intensity, range: light.range, ..rest }, Transform::from_translation(light.position.into()))
}
