//! Puts a scene's things into a world.

use flinders::{ColliderDef, ColliderId, Cut, CutDef, DrawMesh, Error, Fracture, ObjectDef, World};
use glam::DVec3;

use super::space::{Pose, Space, narrow, wide};
use super::state::{PropState, State};
use super::{Game, SceneError};
use crate::{Body, Prop, Scene, Solid, Trigger, When};

const CLASSIC_SHARDS: u32 = 10;

fn about<T>(result: Result<T, Error>, what: impl FnOnce() -> String) -> Result<T, SceneError> {
    result.map_err(|cause| SceneError { what: what(), cause })
}

impl Game {
    /// Sets a scene up, under the rules and the seed of its [`world`](Scene::world).
    pub fn new(scene: &Scene) -> Result<Self, SceneError> {
        let (world, space) = (about(World::new(&scene.world), || "the world".into())?, Space::new(&scene.world));
        let scenery = scene.level.iter().map(|body| DrawMesh::new(&body.mesh, body.pose().transform(body.scale)));
        let mut game =
            Self { scene: scene.clone(), world, space, scenery: scenery.collect(), is_reconstructing: false };
        if let Some(height) = scene.floor {
            let floor = ColliderDef::floor(space.point(DVec3::Y * f64::from(height))[1]);
            about(game.world.add_collider(&floor), || "the floor".into())?;
        }
        for (index, body) in scene.level.iter().enumerate() {
            about(game.add_collider(body, body.pose(), |def| def), || format!("part {} of the level", index + 1))?;
        }
        for (index, trigger) in scene.triggers.iter().enumerate() {
            game.check_trigger(index, trigger)?;
        }
        let mut state = State { fired: vec![0; scene.triggers.len()], ..State::default() };
        for (index, prop) in scene.objects.iter().enumerate() {
            state.props.push(game.add_prop(index, prop)?);
        }
        for (index, robot) in scene.robots.iter().enumerate().filter(|_| !space.is_classic) {
            about(game.world.add_robot(robot), || format!("robot {}", index + 1))?;
        }
        game.world.set_host_state(&state.to_bytes());
        Ok(game)
    }

    /// Adds an object to a game that is under way. Rewinding to before now takes it out again.
    pub fn add(&mut self, prop: Prop) -> Result<(), SceneError> {
        let mut state = self.state();
        state.props.push(self.add_prop(self.scene.objects.len(), &prop)?);
        self.scene.objects.push(prop);
        self.world.set_host_state(&state.to_bytes());
        Ok(())
    }

    fn check_trigger(&self, index: usize, trigger: &Trigger) -> Result<(), SceneError> {
        let refuse = |why| about(Err(Error::Invalid(why)), || format!("trigger {}", index + 1));
        if trigger.object.iter().chain(&trigger.shatter).any(|&object| object >= self.scene.objects.len()) {
            return refuse("it names an object that is not in the scene");
        } else if trigger.object.is_none() && (trigger.morph.is_some() || !matches!(trigger.when, When::Time(_))) {
            return refuse("it needs an object");
        }
        for def in trigger.effects.iter().map(|firing| firing.effect.def()) {
            let why = match (self.space.is_classic, def.layers.is_empty(), def.classic_layers.is_empty()) {
                (true, false, true) => "it has no layers for the classic rules",
                (false, true, false) => "it has layers for the classic rules only",
                _ => continue,
            };
            return about(Err(Error::Invalid(why)), || format!("the effect `{}`", def.name));
        }
        Ok(())
    }

    fn add_prop(&mut self, index: usize, prop: &Prop) -> Result<PropState, SceneError> {
        let name = || if prop.name.is_empty() { (index + 1).to_string() } else { format!("`{}`", prop.name) };
        about(self.try_to_add_prop(index, prop), || format!("object {}", name()))
    }

    fn try_to_add_prop(&mut self, index: usize, prop: &Prop) -> Result<PropState, Error> {
        let (tag, pose) = (index as u64 + 1, prop.pose(self.world.seconds()));
        let mut def = self.shape(index, prop)?.tag(tag).explosive(prop.explosive).shatter(prop.shatter.clone());
        def.transform = self.space.pose(pose).transform(self.scale_in_world(prop));
        def.shatter.collectable &= !self.space.is_classic;
        def.morph.clone_from(&prop.morph);
        let damageable = prop.health.is_some();
        def.structure = prop.structure.clone().filter(|_| !self.space.is_classic);
        if def.structure.is_none() {
            def.collider =
                self.add_collider(&prop.body, pose, |def| def.object(true).damageable(damageable).tag(tag))?;
        }
        let id = self.world.add_object(&def).inspect_err(|_| {
            def.collider.map(|collider| self.world.remove_collider(collider));
        })?;
        let collider = self.world.object(id).and_then(|object| object.collider);
        Ok(PropState { id: Some(id), collider, ..PropState::default() })
    }

    /// The classic cut works in whole units, so it is given a mesh of its final size. A morpher
    /// belongs to the mesh as it was made, which is therefore quartered by the modern cutter.
    fn shape(&self, index: usize, prop: &Prop) -> Result<ObjectDef, Error> {
        let is_target = self.scene.triggers.iter().any(|trigger| trigger.shatter.contains(&index));
        let mesh = if self.is_enlarged(prop) { prop.body.enlarged(self.space.scale)? } else { prop.body.mesh.clone() };
        if !(is_target || prop.explosive || prop.fuse.is_some() || prop.health.is_some() || prop.structure.is_some()) {
            return Ok(ObjectDef::new(&mesh));
        }
        Ok(ObjectDef::breakable(&match (self.space.is_classic, &prop.morph) {
            (false, _) => Fracture::new(&mesh, &prop.cut.clone().units_per_metre(self.metre_of(prop)))?,
            (true, None) => Fracture::classic(&mesh, None, CLASSIC_SHARDS)?,
            (true, Some(_)) => Fracture::new(&mesh, &CutDef::default().cut(Cut::Quarter).pieces(CLASSIC_SHARDS))?,
        }))
    }

    /// How many of an object's model's units make a metre, at its scale.
    fn metre_of(&self, prop: &Prop) -> f32 {
        let scale = libm::cbrt(wide(prop.body.scale).element_product().abs());
        (f64::from(self.scene.world.units_per_metre) / scale.max(1e-30)).clamp(1e-12, 1e15) as f32
    }

    fn is_enlarged(&self, prop: &Prop) -> bool {
        self.space.is_classic && prop.morph.is_none()
    }

    pub(super) fn scale_in_world(&self, prop: &Prop) -> [f32; 3] {
        if self.is_enlarged(prop) { [1.0; 3] } else { narrow(wide(prop.body.scale) * self.space.scale) }
    }

    fn add_collider(
        &mut self,
        body: &Body,
        pose: Pose,
        finish: impl FnOnce(ColliderDef) -> ColliderDef,
    ) -> Result<Option<ColliderId>, Error> {
        let thinnest = DVec3::splat(self.space.metre / 200.0);
        let def = match body.solid {
            Solid::Nothing => return Ok(None),
            Solid::Box => ColliderDef::cuboid(narrow(body.extent().1.max(thinnest) * self.space.scale * 2.0)),
            Solid::Mesh => ColliderDef::mesh(&body.mesh).scale(narrow(wide(body.scale) * self.space.scale)),
        };
        let pose = self.collider_pose(body, pose);
        self.world.add_collider(&finish(def.position(narrow(pose.at)).rotation(pose.quaternion()))).map(Some)
    }

    pub(super) fn collider_pose(&self, body: &Body, pose: Pose) -> Pose {
        self.space.pose(if body.solid == Solid::Box { Pose { at: pose.apply(body.extent().0), ..pose } } else { pose })
    }
}
