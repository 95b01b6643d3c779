//! The pieces as convex hulls in Rapier, with its default settings.

use std::hint::black_box;

use anyhow::{Context, Result};
use flinders::Mesh;
use rapier3d::prelude::*;

use super::Peer;
use super::scene::Throw;
use crate::debris::{FRICTION, RESTITUTION};
use crate::report::seconds;

pub struct Rapier {
    world: PhysicsWorld,
    hulls: Vec<SharedShape>,
}

fn surface(collider: ColliderBuilder) -> ColliderBuilder {
    collider.restitution(RESTITUTION).friction(FRICTION)
}

impl Peer for Rapier {
    const NAME: &str = "Rapier";

    fn new(ground: &Mesh, hulls: &[Vec<[f32; 3]>]) -> Result<Self> {
        let (mut world, vertices) = (PhysicsWorld::new(), ground.vertices().map(|vertex| vertex.position.into()));
        let ground = ColliderBuilder::trimesh_with_flags(
            vertices.collect(),
            ground.triangles().to_vec(),
            TriMeshFlags::FIX_INTERNAL_EDGES,
        )?;
        world.insert_collider(surface(ground), None);
        let hull = |points: &Vec<[f32; 3]>| {
            SharedShape::convex_hull(&points.iter().map(|&point| point.into()).collect::<Vec<_>>())
                .context("Rapier refused a shape")
        };
        Ok(Self { world, hulls: hulls.iter().map(hull).collect::<Result<_>>()? })
    }

    fn throw(&mut self, throw: &Throw, density: f32) {
        let body = RigidBodyBuilder::dynamic().translation(throw.position.into());
        let collider = surface(ColliderBuilder::new(self.hulls[throw.shape].clone())).density(density);
        self.world.insert(body.linvel(throw.velocity.into()).angvel(throw.spin.into()), collider);
    }

    fn step(&mut self) {
        self.world.step();
    }

    fn poses(&self) -> Vec<super::Pose> {
        let pose = |(_, body): (_, &RigidBody)| super::Pose {
            position: body.translation().into(),
            rotation: body.rotation().to_array(),
            is_awake: !body.is_sleeping(),
        };
        self.world.bodies.iter().map(pose).collect()
    }
}

impl Rapier {
    /// The seconds to clone what Rapier's own serialisation keeps. Dropping the clone is not counted.
    pub fn time_clone(&self) -> f64 {
        let PhysicsWorld { islands, broad_phase, narrow_phase, bodies, colliders, .. } = &self.world;
        let mut copy = None;
        let time = seconds(|| {
            copy = Some((islands.clone(), broad_phase.clone(), narrow_phase.clone(), bodies.clone(), colliders.clone()))
        });
        black_box(copy);
        time
    }

    /// Without the shapes, which ours shares and Rapier would write out for each collider.
    pub fn serialised_size(&self) -> Result<usize> {
        let PhysicsWorld { islands, broad_phase, narrow_phase, bodies, .. } = &self.world;
        Ok(bincode::serialized_size(&(islands, broad_phase, narrow_phase, bodies))? as usize)
    }
}
