use bevy::ecs::entity::EntityHashSet;
use bevy::ecs::system::SystemParam;
use bevy::platform::collections::HashMap;
use bevy::prelude::*;
use bevy::transform::helper::TransformHelper;
use flinders::{ColliderDef, ColliderId};

use crate::convert::{self, Problem};
use crate::{Breakable, Broken, FlindersWorld};

/// In units a second. A collider that goes faster has jumped, and sweeps nothing aside.
const GREATEST_SPEED: f32 = 200.0;
/// A smaller change of scale is only the rounding of a turning matrix.
const SCALE_TOLERANCE: f32 = 1e-4;

/// Makes debris bounce off this entity. It follows the entity as it spawns, moves and despawns.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform)]
#[non_exhaustive]
pub struct DebrisCollider {
    /// Default: its meshes.
    pub shape: DebrisShape,
    /// Multiplies the bounce of what hits it, from 0 to 16. Default: 1.
    pub bounce: f32,
    /// Multiplies the friction of what hits it, from 0 (ice) to 16. Default: 1.
    pub friction: f32,
    /// Whether it is an object, and not part of the level. See [`flinders::Meets`]. Default: no.
    pub object: bool,
    /// Whether hits on it carry damage. Default: no.
    pub damageable: bool,
    /// A bit for each of 32 layers that it is on. Default: 1.
    pub collision_layers: u32,
}

/// The shape of a [`DebrisCollider`], in its entity's coordinates.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum DebrisShape {
    /// The entity's mesh and those of its descendants, seen or not. Each follows its own transform.
    #[default]
    Meshes,
    /// Endless flat ground.
    Floor,
    /// A ball of this radius.
    Sphere(f32),
    /// A box whose edges are this long.
    Cuboid(Vec3),
    /// An upright capsule, of this radius and this height in all. On a walking figure, it kicks debris aside.
    Capsule(f32, f32),
}

impl Default for DebrisCollider {
    fn default() -> Self {
        Self::new(DebrisShape::Meshes)
    }
}

impl DebrisCollider {
    /// A plain part of the level.
    pub fn new(shape: DebrisShape) -> Self {
        Self { shape, bounce: 1.0, friction: 1.0, object: false, damageable: false, collision_layers: 1 }
    }

    /// Sets [`bounce`](#structfield.bounce).
    #[must_use]
    pub fn bounce(self, bounce: f32) -> Self {
        Self { bounce, ..self }
    }

    /// Sets [`friction`](#structfield.friction).
    #[must_use]
    pub fn friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// Sets [`object`](#structfield.object).
    #[must_use]
    pub fn object(self, object: bool) -> Self {
        Self { object, ..self }
    }

    /// Sets [`damageable`](#structfield.damageable).
    #[must_use]
    pub fn damageable(self, damageable: bool) -> Self {
        Self { damageable, ..self }
    }

    /// Sets [`collision_layers`](#structfield.collision_layers).
    #[must_use]
    pub fn collision_layers(self, collision_layers: u32) -> Self {
        Self { collision_layers, ..self }
    }
}

/// One collider of the simulation, as its entities are or were.
#[derive(Clone)]
pub(crate) struct Placed {
    pub owner: Entity,
    /// The owner, or the descendant that has the mesh.
    pub part: Entity,
    settings: DebrisCollider,
    mesh: Option<flinders::Mesh>,
    transform: Transform,
}

impl Placed {
    fn def(&self) -> ColliderDef {
        let def = match (&self.mesh, self.settings.shape) {
            (Some(mesh), _) => ColliderDef::mesh(mesh),
            (_, DebrisShape::Sphere(radius)) => ColliderDef::sphere(radius),
            (_, DebrisShape::Cuboid(size)) => ColliderDef::cuboid(size.to_array()),
            (_, DebrisShape::Capsule(radius, height)) => ColliderDef::capsule(radius, height),
            _ => ColliderDef::floor(0.0),
        };
        let (Transform { translation, rotation, scale }, settings) = (self.transform, self.settings);
        let def = def.position(translation.to_array()).rotation(rotation.to_array()).scale(scale.to_array());
        let def = def.collision_layers(settings.collision_layers);
        def.bounce(settings.bounce).friction(settings.friction).object(settings.object).damageable(settings.damageable)
    }

    /// Moves it to where it is now, unless it must be made again.
    fn sweep_to(&mut self, now: &Self, id: ColliderId, world: &mut flinders::World) -> bool {
        let (Transform { translation, rotation, scale }, before) = (now.transform, self.transform);
        let is_alike = (self.settings, &self.mesh) == (now.settings, &now.mesh)
            && scale.abs_diff_eq(before.scale, SCALE_TOLERANCE * scale.abs().max_element());
        if !is_alike || translation.distance(before.translation) * world.step_rate() as f32 > GREATEST_SPEED {
            return false;
        }
        self.transform = Transform { translation, rotation, ..before };
        self.transform == before || world.move_collider(id, translation.to_array(), rotation.to_array()).is_ok()
    }

    /// An order that is the same on every peer, which that of entities is not.
    fn rank(&self) -> impl Ord + use<> {
        (
            self.transform.to_matrix().to_cols_array().map(f32::to_bits),
            self.mesh.as_ref().map(flinders::Mesh::key),
            format!("{:?}", self.settings),
        )
    }
}

/// The meshes that colliders have used.
#[derive(Resource, Default)]
pub(crate) struct Shapes(HashMap<AssetId<Mesh>, Result<flinders::Mesh, Problem>>);

pub(crate) fn forget_changed_meshes(mut changes: MessageReader<AssetEvent<Mesh>>, mut shapes: ResMut<Shapes>) {
    for change in changes.read() {
        if let AssetEvent::Modified { id } | AssetEvent::Removed { id } = change {
            shapes.0.remove(id);
        }
    }
}

fn shape_of(mesh: &Mesh) -> Result<flinders::Mesh, Problem> {
    match convert::triangles(mesh)? {
        triangles if triangles.is_empty() => Err(Problem::NotReady),
        triangles => Ok(flinders::Mesh::from_triangles(convert::positions(mesh)?, &triangles)?),
    }
}

#[derive(SystemParam)]
pub(crate) struct Level<'w, 's> {
    colliders: Query<'w, 's, (Entity, &'static DebrisCollider)>,
    nodes: Query<'w, 's, (Option<&'static Mesh3d>, Option<&'static Children>)>,
    parents: Query<'w, 's, &'static ChildOf>,
    breakables: Query<'w, 's, (&'static Breakable, Has<Broken>)>,
    transforms: TransformHelper<'w, 's>,
    meshes: Res<'w, Assets<Mesh>>,
    shapes: ResMut<'w, Shapes>,
    warned: Local<'s, EntityHashSet>,
}

impl Level<'_, '_> {
    fn warn(&mut self, part: Entity, problem: Problem) {
        if !matches!(problem, Problem::NotReady) && self.warned.insert(part) {
            warn!("{part} cannot be a collider: {problem}");
        }
    }

    /// A structure has a collider of its own.
    fn is_left_out(&self, entity: Entity) -> bool {
        self.breakables.get(entity).is_ok_and(|(breakable, is_broken)| is_broken || breakable.structure.is_some())
    }

    fn place(
        &mut self,
        owner: Entity,
        part: Entity,
        settings: DebrisCollider,
        mesh: Option<AssetId<Mesh>>,
    ) -> Result<Placed, Problem> {
        let shape = |id| {
            let asset = self.meshes.get(id).ok_or(Problem::NotReady)?;
            self.shapes.0.entry(id).or_insert_with(|| shape_of(asset)).clone()
        };
        let mesh = mesh.map(shape).transpose()?;
        let transform = self.transforms.compute_global_transform(part).map_err(|_| Problem::NoTransform)?;
        Ok(Placed { owner, part, settings, mesh, transform: transform.compute_transform() })
    }

    /// Every collider that there should be, by its part.
    fn survey(&mut self) -> HashMap<Entity, Placed> {
        let is_whole = |owner| {
            !self.is_left_out(owner) && !self.parents.iter_ancestors(owner).any(|above| self.is_left_out(above))
        };
        let owners = self.colliders.iter().filter(|&(owner, _)| is_whole(owner));
        let mut unvisited: Vec<_> = owners.map(|(owner, &settings)| (owner, owner, settings)).collect();
        let mut found = HashMap::new();
        while let Some((owner, part, settings)) = unvisited.pop() {
            let mut mesh = None;
            if settings.shape == DebrisShape::Meshes {
                let (own, children) = self.nodes.get(part).unwrap_or_default();
                // A descendant with a collider of its own answers for itself.
                let is_part = |child: &&Entity| !self.colliders.contains(**child) && !self.is_left_out(**child);
                unvisited.extend(children.into_iter().flatten().filter(is_part).map(|&child| (owner, child, settings)));
                let Some(own) = own else { continue };
                mesh = Some(own.id());
            }
            match self.place(owner, part, settings, mesh) {
                Ok(placed) => _ = found.insert(part, placed),
                Err(problem) => self.warn(part, problem),
            }
        }
        found
    }
}

/// It compares, and does not trust change detection, so that it is right after a rollback too.
pub(crate) fn follow(mut level: Level, mut world: ResMut<FlindersWorld>) {
    let mut wanted = level.survey();
    let FlindersWorld { world, colliders, .. } = &mut *world;
    colliders.retain(|&id, placed| {
        let stays =
            wanted.get(&placed.part).is_some_and(|now| now.owner == placed.owner && placed.sweep_to(now, id, world));
        if stays {
            wanted.remove(&placed.part);
        } else {
            // It is stale only if the game has removed it itself.
            world.remove_collider(id).ok();
        }
        stays
    });
    let mut new: Vec<_> = wanted.into_values().collect();
    new.sort_by_cached_key(Placed::rank);
    for placed in new {
        match world.add_collider(&placed.def()) {
            Ok(id) => _ = colliders.insert(id, placed),
            Err(error) => level.warn(placed.part, error.into()),
        }
    }
}
