//! The figure that touches things and stands on them, in scenes that have a use for one.

use flinders::{DrawList, DrawMesh, Mesh, Transform};
use flinders_render::Ray;
use flinders_scene::{Game, When};
use glam::{Quat, Vec3};

const METRES_A_SECOND: f32 = 2.8;
/// The highest step that it takes, in metres.
const CLIMB: f32 = 0.55;
/// No flight or object has it.
const IDENTITY: u64 = u64::MAX;

#[derive(Clone)]
pub(crate) struct Walker {
    mesh: Mesh,
    /// In metres, from its feet to its mesh's origin.
    lift: f32,
    feet: Vec3,
    before: Vec3,
    facing: Vec3,
}

impl Walker {
    pub(crate) fn of(game: &Game) -> Option<Self> {
        let (scene, view) = (game.scene(), game.camera());
        let is_awaited = scene.triggers.iter().any(|trigger| matches!(trigger.when, When::Touch | When::Stand));
        if !is_awaited && scene.player.at.is_none() && scene.player.mesh.is_none() {
            return None;
        }
        let in_view = Vec3::from(view.target).lerp(view.eye.into(), 0.3);
        let feet = scene.player.at.map_or(ground_under(in_view, game).unwrap_or(in_view), Vec3::from);
        let radius = scene.player.radius.max(0.1);
        let (mesh, lift) = match &scene.player.mesh {
            Some(mesh) => (mesh.clone(), 0.0),
            None => (Mesh::sphere(radius, 20).ok()?, radius),
        };
        Some(Self { mesh, lift, feet, before: feet, facing: Vec3::Z })
    }

    /// Gives where its feet come to.
    pub(crate) fn step(&mut self, direction: Vec3, game: &Game) -> [f32; 3] {
        let (metre, seconds) = (game.scene().world.units_per_metre, 1.0 / game.world().step_rate() as f32);
        self.before = self.feet;
        if direction != Vec3::ZERO {
            let landing = |way: Vec3| {
                let ahead = self.feet + way * METRES_A_SECOND * metre * seconds;
                ground_under(ahead + Vec3::Y * CLIMB * metre, game).unwrap_or(ahead)
            };
            // It slides along a wall, and can walk out of one that it started in.
            let is_free = |feet: &Vec3| !game.blocks_player(feet.to_array(), CLIMB);
            let ways = [0.0f32, 45.0, -45.0, 80.0, -80.0]
                .map(f32::to_radians)
                .map(|turn| direction.rotate_y(turn) * turn.cos());
            self.feet = match ways.into_iter().map(landing).find(is_free) {
                _ if !is_free(&self.feet) => landing(direction),
                found => found.unwrap_or(self.feet),
            };
            self.facing = self.facing.rotate_towards(direction, 14.0 * seconds).with_y(0.0).normalize_or(direction);
        }
        self.feet.into()
    }

    /// At a moment from 0 to 1 in the last step.
    pub(crate) fn feet(&self, fraction: f32) -> Vec3 {
        self.before.lerp(self.feet, fraction)
    }

    pub(crate) fn draw(&self, fraction: f32, game: &Game) -> DrawMesh {
        let metre = game.scene().world.units_per_metre;
        let waddle = if self.before == self.feet { 0.0 } else { (game.world().seconds() * 14.0).sin() as f32 * 0.12 };
        let rotation = Quat::from_rotation_y(self.facing.x.atan2(self.facing.z)) * Quat::from_rotation_z(waddle);
        let at = self.feet(fraction) + Vec3::Y * self.lift * metre;
        DrawMesh::new(&self.mesh, Transform::new(at.to_array(), rotation.to_array(), [metre; 3])).identity(IDENTITY)
    }
}

/// The first point of the level or the floor that is straight below a point.
pub(crate) fn ground_under(point: Vec3, game: &Game) -> Option<Vec3> {
    let (ray, mut level) = (Ray { origin: point.into(), direction: [0.0, -1.0, 0.0] }, DrawList::default());
    level.meshes.extend_from_slice(game.scenery());
    let floor = game.scene().floor.filter(|&height| height <= point.y);
    let heights = ray.pick(&level).map(|(_, distance)| point.y - distance).into_iter().chain(floor);
    heights.reduce(f32::max).map(|height| point.with_y(height))
}
