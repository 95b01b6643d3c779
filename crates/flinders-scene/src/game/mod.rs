//! A scene being played.

mod aim;
mod build;
mod figure;
pub(crate) mod space;
mod state;
pub(crate) mod step;

use std::fmt;

use flinders::{DrawList, DrawMesh, Pick, Transform, World};
use glam::DVec3;

use crate::{Prop, Scene, View};
use space::{Pose, Space, blocks, narrow, wide};
use state::State;

/// A timed object flashes for this long before it goes off.
const WARNING_SECONDS: f64 = 2.0;

/// A [`Scene`] being played: a [`World`], with triggers and health on top.
///
/// All of its state is in the world, so the world's snapshots, hash and replays are the game's.
/// Its own methods use the scene's coordinates, with +y up. Under classic rules the world inside
/// is turned over, with 1,024 units to a metre.
///
/// ```
/// use flinders::Mesh;
/// use flinders_scene::{Body, Game, Input, Prop, Scene};
///
/// let mut cube = Prop::new(Body::new(&Mesh::cuboid([1.0; 3])?));
/// cube.explosive = true;
/// let mut scene = Scene::default();
/// scene.objects.push(cube);
///
/// let mut game = Game::new(&scene)?;
/// game.step(&Input::default().click([0.1, 0.2, 5.0], [0.0, 0.0, -1.0]))?;
/// assert!(game.world().flight_count() > 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Game {
    scene: Scene,
    world: World,
    space: Space,
    scenery: Vec<DrawMesh>,
    is_reconstructing: bool,
}

/// What the player does in one step.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Input {
    /// The origin and the direction of a click's ray.
    pub click: Option<[[f32; 3]; 2]>,
    /// Where the player's feet are. With none, nothing is touched or stood on.
    pub player: Option<[f32; 3]>,
    /// Under classic rules, the ticks of this step if it is not of the usual length.
    pub ticks: Option<u32>,
}

impl Input {
    /// Sets [`click`](#structfield.click).
    #[must_use]
    pub fn click(self, origin: [f32; 3], direction: [f32; 3]) -> Self {
        Self { click: Some([origin, direction]), ..self }
    }

    /// Sets [`player`](#structfield.player).
    #[must_use]
    pub fn player(self, feet: [f32; 3]) -> Self {
        Self { player: Some(feet), ..self }
    }
}

/// One of a scene's objects, as it is now.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PropStatus<'a> {
    /// What the scene says of it.
    pub prop: &'a Prop,
    /// Whether it is still whole.
    pub is_standing: bool,
    /// The middle of its box.
    pub middle: [f32; 3],
    /// What is left of its health.
    pub health: Option<u32>,
    /// The seconds until it shatters by itself.
    pub fuse: Option<f64>,
}

/// A scene that the world refused.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SceneError {
    /// The part of the scene.
    pub what: String,
    /// What is wrong with it.
    pub cause: flinders::Error,
}

impl fmt::Display for SceneError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}: {}", self.what, self.cause)
    }
}

impl std::error::Error for SceneError {}

impl fmt::Debug for Game {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Game({} objects in {:?})", self.scene.objects.len(), self.world)
    }
}

impl Game {
    /// What it was made from, with any objects added since.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The world, for its events, counts, hash and snapshots.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world, for restoring a snapshot of this game, recording, or commands of the host's own.
    /// Its host state belongs to the game.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// Whether the world is paused, and the reconstruction is drawn in its place.
    pub fn is_reconstructing(&self) -> bool {
        self.is_reconstructing
    }

    /// Switches to the reconstruction, or back. The visit leaves no mark on the world.
    pub fn set_reconstructing(&mut self, is_reconstructing: bool) {
        self.is_reconstructing = is_reconstructing;
    }

    /// Each of the scene's objects, in order.
    pub fn objects(&self) -> impl Iterator<Item = PropStatus<'_>> {
        let now = self.world.seconds();
        self.scene.objects.iter().zip(self.state().props).map(move |(prop, state)| PropStatus {
            prop,
            is_standing: state.id.is_some(),
            middle: narrow(prop.middle(now)),
            health: prop.health.map(|health| health.saturating_sub(state.damage)),
            fuse: prop.fuse.map(|fuse| (fuse - now).max(0.0)),
        })
    }

    /// What a click along a ray would land on. The level blocks it.
    pub fn pick(&self, origin: [f32; 3], direction: [f32; 3]) -> Option<Pick> {
        let mut pick = self.pick_in_world(origin, direction)?;
        pick.position = self.point_in_scene(pick.position);
        Some(pick)
    }

    /// Where a point of the world, such as an event's, is in the scene.
    pub fn point_in_scene(&self, point: [f32; 3]) -> [f32; 3] {
        narrow(wide(point) / self.space.factors())
    }

    /// The scene's camera, or else one that shows its objects and effects.
    pub fn camera(&self) -> View {
        self.scene.camera.unwrap_or_else(|| {
            let objects = self.scene.objects.iter().flat_map(|prop| prop.body.bounds(prop.body.pose()));
            let firings = self
                .scene
                .triggers
                .iter()
                .flat_map(|trigger| trigger.effects.iter().map(|firing| firing.at.or(trigger.at)));
            let mut points = Vec::from_iter(objects.chain(firings.flatten().map(wide)));
            if points.is_empty() {
                points.extend(self.scene.level.iter().flat_map(|body| body.bounds(body.pose())));
            }
            let [min, max] =
                [DVec3::min, DVec3::max].map(|pick| points.iter().copied().reduce(pick).unwrap_or_default());
            // Effects are of their own size, but the pieces of a small model land near it.
            let (size, has_effects) = (min.distance(max), self.scene.triggers.iter().any(|it| !it.effects.is_empty()));
            let margin = if has_effects || size == 0.0 { f64::MAX } else { 1.25 * size }.min(1.5 * self.space.metre);
            let (target, reach) = ((min + max) / 2.0, size / 2.0 + margin);
            View::new(narrow(target + DVec3::new(1.0, 1.1, 2.3) * reach), narrow(target))
        })
    }

    /// The level, which never changes. [`draw`](Self::draw) leaves it out.
    pub fn scenery(&self) -> &[DrawMesh] {
        &self.scenery
    }

    /// Refills a draw list with the objects, robots and flights, or with the reconstruction.
    pub fn draw(&self, list: &mut DrawList) {
        self.draw_between(1.0, list);
    }

    /// As [`draw`](Self::draw), at a moment in the last step: 0 is its start and 1 the present.
    pub fn draw_between(&self, fraction: f32, list: &mut DrawList) {
        if self.is_reconstructing {
            return self.world.draw_reconstruction(list);
        }
        self.world.draw_between(fraction, list);
        let objects = Vec::from_iter(self.objects());
        for drawn in list.meshes.iter_mut().take(self.world.objects().count()) {
            if let Some(status) = drawn.tag.checked_sub(1).and_then(|index| objects.get(index as usize)) {
                drawn.tint = status.tint();
            }
        }
        if self.space.is_classic {
            // Each kind of drawn thing must be brought back into the scene's coordinates. Classic rules have two.
            let flinders::DrawContents { meshes: _, sprites: _, decals: _, ribbons: _, lights: _ } = list.contents();
            let (back, scale) = (self.space.back(), self.space.scale as f32);
            list.meshes.iter_mut().for_each(|drawn| drawn.transform = drawn.transform.then(&back));
            for sprite in &mut list.sprites {
                (sprite.position, sprite.half_size) =
                    (back.apply(sprite.position), sprite.half_size.map(|half| half / scale));
            }
        }
    }

    fn state(&self) -> State {
        State::from_bytes(self.world.host_state(), self.scene.objects.len(), self.scene.triggers.len())
    }

    fn pick_in_world(&self, origin: [f32; 3], direction: [f32; 3]) -> Option<Pick> {
        let ray = [origin, direction].map(wide);
        // What is in the way is what is drawn, which is not all that has a collider.
        let pick =
            self.world.pick_with(self.space.point(ray[0]), self.space.point(ray[1]), flinders::Meets::Nothing)?;
        // A fragment that lies flat on the level may be a hair inside it.
        let distance = f64::from(pick.distance) - self.space.metre / 50.0 / ray[1].length();
        (!self.scenery.iter().any(|drawn| blocks(drawn, ray, distance))).then_some(pick)
    }

    /// An object's transform and its collider's pose, in the world.
    fn placed(&self, prop: &Prop, seconds: f64) -> (Transform, Pose) {
        let pose = prop.pose(seconds);
        (self.space.pose(pose).transform(self.scale_in_world(prop)), self.collider_pose(&prop.body, pose))
    }
}

impl PropStatus<'_> {
    /// Damage scorches it, and a fuse makes it flash ever faster.
    fn tint(&self) -> [f32; 4] {
        let whole = self.health.zip(self.prop.health).map_or(1.0, |(left, all)| left as f32 / all.max(1) as f32);
        let is_lit = self.fuse.is_some_and(|left| left < WARNING_SECONDS && (left.sqrt() * 6.0).fract() < 0.4);
        if is_lit { [1.5, 1.5, 1.5, 1.0] } else { [0.75 + 0.25 * whole, 0.55 + 0.45 * whole, 0.5 + 0.5 * whole, 1.0] }
    }
}
