//! An entity and its descendants as one mesh, in the pose that they have.

use bevy::math::Affine3A;
use bevy::mesh::morph::{MeshMorphWeights, MorphWeights};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use flinders::Vertex;
use flinders_host::{ModelBuilder, Part, Sketch, Skin};

use crate::convert::{self, Problem, attribute};
use crate::material::{Coat, CoatReaders, Wardrobe, sketch};
use crate::{Broken, MadeOf};

pub(crate) struct Model {
    /// In the root's coordinates.
    pub mesh: flinders::Mesh,
    pub wardrobe: Wardrobe,
    /// Whether it has joints or morph weights, and so will not be the same twice.
    pub is_posed: bool,
}

/// From `Transform`s, since `GlobalTransform` lags a frame and is not rolled back.
pub(crate) fn placement(world: &World, entity: Entity) -> Result<Affine3A, Problem> {
    let own = world.get::<Transform>(entity).ok_or(Problem::NoTransform)?.compute_affine();
    match world.get::<ChildOf>(entity) {
        Some(child_of) => Ok(placement(world, child_of.parent())? * own),
        None => Ok(own),
    }
}

impl Model {
    pub(crate) fn of(world: &World, root: Entity) -> Result<Self, Problem> {
        let (builder, coats, words) = (ModelBuilder::new(&flinders::Transform::IDENTITY), Vec::new(), Vec::new());
        let mut gatherer = Gatherer { world, root, builder, coats, words, is_posed: false };
        gatherer.visit(world.entity(root), Affine3A::IDENTITY, None)?;
        if gatherer.coats.is_empty() {
            return Err(Problem::NotReady);
        }
        let mesh = gatherer.builder.build()?.mesh().clone();
        Ok(Self { mesh, wardrobe: gatherer.coats.into(), is_posed: gatherer.is_posed })
    }
}

struct Gatherer<'a> {
    world: &'a World,
    root: Entity,
    builder: ModelBuilder,
    coats: Vec<Option<Coat>>,
    /// What the faces in each coat are made of.
    words: Vec<Option<String>>,
    is_posed: bool,
}

impl Gatherer<'_> {
    fn visit(&mut self, entity: EntityRef, to_root: Affine3A, made_of: Option<&str>) -> Result<(), Problem> {
        let made_of = entity.get::<MadeOf>().map(|word| &*word.0).or(made_of);
        if let Some(handle) = entity.get::<Mesh3d>() {
            self.add(
                entity,
                self.world.resource::<Assets<Mesh>>().get(handle).ok_or(Problem::NotReady)?,
                to_root,
                made_of,
            )?;
        }
        for &child in entity.get::<Children>().into_iter().flatten() {
            let child = self.world.entity(child);
            let is_shown = child.get::<Visibility>() != Some(&Visibility::Hidden) && !child.contains::<Broken>();
            if let Some(transform) = child.get::<Transform>().filter(|_| is_shown) {
                self.visit(child, to_root * transform.compute_affine(), made_of)?;
            }
        }
        Ok(())
    }

    fn add(&mut self, entity: EntityRef, mesh: &Mesh, to_root: Affine3A, made_of: Option<&str>) -> Result<(), Problem> {
        let (mut vertices, triangles) = (convert::vertices(mesh)?, convert::triangles(mesh)?);
        if triangles.is_empty() {
            return Ok(());
        }
        self.morph(entity, mesh, &mut vertices);
        let skinned = entity.get::<SkinnedMesh>().map(|skin| self.skin(skin, mesh, vertices.len())).transpose()?;
        self.is_posed |= skinned.is_some();
        let skin = skinned.as_ref().map(|Skinned { poses, joints, weights }| Skin { poses, joints, weights });
        let (material, transform) = (self.material(entity, made_of), convert::transform(to_root));
        Ok(self.builder.add(&Part {
            vertices: &vertices,
            indices: triangles.as_flattened(),
            material,
            transform,
            skin,
        })?)
    }

    fn material(&mut self, entity: EntityRef, made_of: Option<&str>) -> u32 {
        let coat = self.world.resource::<CoatReaders>().0.iter().find_map(|read| read(entity));
        let id = coat.as_ref().map(Coat::id);
        let is_same =
            |&index: &usize| self.coats[index].as_ref().map(Coat::id) == id && self.words[index].as_deref() == made_of;
        if let Some(index) = (0..self.coats.len()).find(is_same) {
            return index as u32;
        }
        let mut material = sketch(self.world, coat.as_ref());
        material.made_of = made_of.map(String::from);
        self.words.push(material.made_of.clone());
        self.coats.push(coat);
        self.builder.add_material(Sketch { material, thumbnail: None })
    }

    fn morph(&mut self, entity: EntityRef, mesh: &Mesh, vertices: &mut [Vertex]) {
        let weights = match entity.get::<MeshMorphWeights>() {
            Some(MeshMorphWeights::Value { weights }) => weights,
            Some(MeshMorphWeights::Reference(holder)) => {
                self.world.get::<MorphWeights>(*holder).map_or(&[][..], MorphWeights::weights)
            }
            None => return,
        };
        self.is_posed = true;
        for (target, &weight) in mesh.get_morph_targets().unwrap_or_default().chunks_exact(vertices.len()).zip(weights)
        {
            for (vertex, shift) in vertices.iter_mut().zip(target) {
                vertex.position = (Vec3::from(vertex.position) + shift.position * weight).into();
                vertex.normal = (Vec3::from(vertex.normal) + shift.normal * weight).into();
            }
        }
    }

    /// As in glTF, the joints alone place a skinned mesh, and not its entity.
    fn skin<'a>(&self, skin: &SkinnedMesh, mesh: &'a Mesh, count: usize) -> Result<Skinned<'a>, Problem> {
        let bindposes = self.world.resource::<Assets<SkinnedMeshInverseBindposes>>().get(&skin.inverse_bindposes);
        let to_root = placement(self.world, self.root)?.inverse();
        let pose = |(&joint, &bindpose): (&Entity, &Mat4)| {
            Ok(convert::transform(to_root * placement(self.world, joint)? * Affine3A::from_mat4(bindpose)))
        };
        let poses = skin.joints.iter().zip(bindposes.ok_or(Problem::NotReady)?.iter()).map(pose);
        let joints =
            attribute!(mesh, ATTRIBUTE_JOINT_INDEX, Uint16x4, count)?.ok_or(Problem::Attribute("joint index"))?;
        let weights =
            attribute!(mesh, ATTRIBUTE_JOINT_WEIGHT, Float32x4, count)?.ok_or(Problem::Attribute("joint weight"))?;
        Ok(Skinned {
            poses: poses.collect::<Result<_, Problem>>()?,
            joints: joints.as_flattened().iter().map(|&joint| joint.into()).collect(),
            weights: weights.as_flattened(),
        })
    }
}

struct Skinned<'a> {
    poses: Vec<flinders::Transform>,
    joints: Vec<u32>,
    weights: &'a [f32],
}
