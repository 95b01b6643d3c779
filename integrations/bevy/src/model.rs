//! An entity and its descendants as one mesh, in the pose that they have.

use bevy::math::Affine3A;
use bevy::mesh::morph::{MeshMorphWeights, MorphWeights};
use bevy::mesh::skinning::{SkinnedMesh, SkinnedMeshInverseBindposes};
use bevy::prelude::*;
use flinders::{MeshBuilder, Vertex};

use crate::convert::{self, Problem, attribute};
use crate::material::{Coat, CoatReaders, Wardrobe, sketch};
use crate::{Broken, MadeOf};

const NO_JOINT: u16 = u16::MAX;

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
        let mut gatherer = Gatherer {
            world,
            root,
            builder: default(),
            coats: Vec::new(),
            words: Vec::new(),
            joints: Vec::new(),
            is_posed: false,
        };
        gatherer.visit(world.entity(root), Affine3A::IDENTITY, None)?;
        if gatherer.coats.is_empty() {
            return Err(Problem::NotReady);
        }
        if gatherer.joints.iter().any(|&joint| joint != NO_JOINT) {
            gatherer.builder.set_joints(gatherer.joints);
        }
        Ok(Self { mesh: gatherer.builder.build()?, wardrobe: gatherer.coats.into(), is_posed: gatherer.is_posed })
    }
}

struct Gatherer<'a> {
    world: &'a World,
    root: Entity,
    builder: MeshBuilder,
    coats: Vec<Option<Coat>>,
    /// What the faces in each coat are made of.
    words: Vec<Option<String>>,
    /// The one that each vertex follows most.
    joints: Vec<u16>,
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
        if let Some(skin) = entity.get::<SkinnedMesh>() {
            self.skin(skin, mesh, &mut vertices)?;
        } else {
            let normals = to_root.matrix3.inverse().transpose();
            vertices.iter_mut().for_each(|vertex| place(vertex, to_root, normals));
            self.joints.extend(vertices.iter().map(|_| NO_JOINT));
        }
        let material = self.material(entity, made_of);
        let indices: Vec<_> = vertices.into_iter().map(|vertex| self.builder.add_vertex(vertex)).collect();
        let is_mirrored = to_root.matrix3.determinant() < 0.0;
        for [a, b, c] in triangles {
            let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
            self.builder.add_face(&corners.map(|corner| indices[corner as usize]), material);
        }
        Ok(())
    }

    fn material(&mut self, entity: EntityRef, made_of: Option<&str>) -> u32 {
        let coat = self.world.resource::<CoatReaders>().0.iter().find_map(|read| read(entity));
        let id = coat.as_ref().map(Coat::id);
        let is_same =
            |&index: &usize| self.coats[index].as_ref().map(Coat::id) == id && self.words[index].as_deref() == made_of;
        if let Some(index) = (0..self.coats.len()).find(is_same) {
            return index as u32;
        }
        let mut material = sketch(self.world, coat.as_ref()).tag(self.coats.len() as u64 + 1);
        material.made_of = made_of.map(String::from);
        self.words.push(material.made_of.clone());
        self.coats.push(coat);
        self.builder.add_material(material)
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
    fn skin(&mut self, skin: &SkinnedMesh, mesh: &Mesh, vertices: &mut [Vertex]) -> Result<(), Problem> {
        self.is_posed = true;
        let bindposes = self.world.resource::<Assets<SkinnedMeshInverseBindposes>>().get(&skin.inverse_bindposes);
        let to_root = placement(self.world, self.root)?.inverse();
        let joint =
            |(&joint, &bindpose): (&Entity, &Mat4)| Ok(Mat4::from(to_root * placement(self.world, joint)?) * bindpose);
        let joints: Vec<Mat4> = skin
            .joints
            .iter()
            .zip(bindposes.ok_or(Problem::NotReady)?.iter())
            .map(joint)
            .collect::<Result<_, Problem>>()?;
        let indices = attribute!(mesh, ATTRIBUTE_JOINT_INDEX, Uint16x4, vertices.len())?
            .ok_or(Problem::Attribute("joint index"))?;
        let weights = attribute!(mesh, ATTRIBUTE_JOINT_WEIGHT, Float32x4, vertices.len())?
            .ok_or(Problem::Attribute("joint weight"))?;
        for ((vertex, indices), weights) in vertices.iter_mut().zip(indices).zip(weights) {
            let pulls = indices
                .iter()
                .zip(weights)
                .filter_map(|(&index, &weight)| Some(*joints.get(usize::from(index))? * weight));
            let blended = Affine3A::from_mat4(pulls.sum());
            let most = (0..4).max_by(|&a, &b| weights[a].total_cmp(&weights[b])).unwrap_or(0);
            self.joints.push(indices[most]);
            place(vertex, blended, blended.matrix3.inverse().transpose());
        }
        Ok(())
    }
}

fn place(vertex: &mut Vertex, points: Affine3A, normals: Mat3A) {
    vertex.position = points.transform_point3(vertex.position.into()).into();
    vertex.normal = normals.mul_vec3(vertex.normal.into()).into();
}
