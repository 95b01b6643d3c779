//! What the pointer is on.

use flinders::{DrawMesh, Pick, Target};
use flinders_render::{Camera, Ray};
use flinders_scene::{Game, When};
use glam::Vec2;

/// A click that misses still collects a fragment this near, as a share of the picture's height.
const SLACK: f32 = 0.025;

pub(crate) struct Aim {
    pub ray: Ray,
    pick: Pick,
    /// Whether a click would do anything.
    pub is_live: bool,
    pub label: String,
}

impl Aim {
    pub(crate) fn find(game: &Game, camera: &Camera, pointer: Vec2, size: [u32; 2]) -> Option<Self> {
        let through = |pixel: Vec2| Self::along(game, camera.ray(pixel.into(), size));
        let direct = through(pointer);
        if direct.as_ref().is_some_and(|aim| aim.is_live) {
            return direct;
        }
        let ready = game.world().flights().filter(|flight| flight.is_collectable() && flight.is_resting());
        let pixels = ready.filter_map(|flight| camera.project(flight.position(), size)).map(Vec2::from);
        let nearest = pixels.min_by(|a, b| a.distance_squared(pointer).total_cmp(&b.distance_squared(pointer)));
        let near = nearest.filter(|pixel| pixel.distance(pointer) < SLACK * size[1] as f32).and_then(through);
        near.filter(|aim| aim.is_live && matches!(aim.pick.target, Target::Fragment(_))).or(direct)
    }

    fn along(game: &Game, ray: Ray) -> Option<Self> {
        let pick = game.pick(ray.origin, ray.direction)?;
        if let Target::Fragment(id) = pick.target {
            let flight = game.world().flight(id)?;
            let is_ready = flight.is_collectable() && flight.is_resting();
            return is_ready.then(|| Self { ray, pick, is_live: true, label: "collect".into() });
        }
        let index = usize::try_from(pick.tag).ok()?.checked_sub(1)?;
        let (object, triggers) = (game.objects().nth(index)?, &game.scene().triggers);
        let waits_for = |when| triggers.iter().any(|trigger| trigger.when == when && trigger.object == Some(index));
        let is_structure = object.prop.structure.is_some() && !game.world().rules().is_classic();
        let advice = match object.health {
            _ if object.prop.explosive => "click to explode".into(),
            _ if is_structure => "click to shoot".into(),
            _ if waits_for(When::Click) => "click it".into(),
            _ if waits_for(When::Stand) => "stand on it".into(),
            _ if waits_for(When::Touch) => "walk into it".into(),
            _ if object.fuse.is_some() => "timed".into(),
            Some(health) => format!("health {health}"),
            None => String::new(),
        };
        let lines = [object.prop.name.chars().take(40).collect::<String>(), advice];
        let label = lines.join("\n").trim().to_owned();
        Some(Self { ray, pick, is_live: object.prop.explosive || is_structure || waits_for(When::Click), label })
    }

    /// Brightens it, if a click would do anything.
    pub(crate) fn highlight(&self, meshes: &mut [DrawMesh]) {
        let is_it = |drawn: &&mut DrawMesh| match self.pick.target {
            Target::Fragment(id) => drawn.identity == id.to_bits(),
            _ => drawn.tag == self.pick.tag,
        };
        if let Some(drawn) = meshes.iter_mut().find(is_it).filter(|_| self.is_live) {
            drawn.tint[..3].iter_mut().for_each(|channel| *channel *= 1.3);
        }
    }
}
