//! From a world to nodes. Each break is one skinned mesh whose bones are its pieces.

use std::collections::HashMap;

use flinders::{BatchVertex, Batcher, Instance, Instancer, Viewpoint};
use flinders_host::{Look, Paint, Stage, Surface, brightest};
use godot::classes::geometry_instance_3d::ShadowCastingSetting;
use godot::classes::light_3d::Param;
use godot::classes::mesh::{ArrayType, PrimitiveType};
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::{ArrayMesh, MeshInstance3D, OmniLight3D, RenderingServer};
use godot::obj::{IndexEnum, NewAlloc};
use godot::prelude::*;

use crate::convert;
use crate::paints::Paints;
use crate::simulation::Owner;

/// Energy for each unit of range. At a third of its range, a light is then about as bright as the sun.
const ENERGY: f32 = 0.35;

/// A node in global coordinates that is not saved with the scene, and goes when this does.
struct Own<T: Inherits<Node3D> + Inherits<Node>>(Gd<T>);

impl<T: Inherits<Node3D> + Inherits<Node> + NewAlloc> Own<T> {
    fn new(parent: &mut Gd<Node>) -> Self {
        let node = T::new_alloc();
        let mut spatial = node.clone().upcast::<Node3D>();
        spatial.set_as_top_level(true);
        spatial.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
        parent.add_child_ex(&spatial).internal(InternalMode::BACK).done();
        Self(node)
    }
}

impl<T: Inherits<Node3D> + Inherits<Node>> Drop for Own<T> {
    fn drop(&mut self) {
        if self.0.is_instance_valid() {
            let mut node = self.0.clone().upcast::<Node3D>();
            node.hide();
            node.queue_free();
        }
    }
}

/// Bones with no node for each.
struct Skeleton(Rid);

impl Drop for Skeleton {
    fn drop(&mut self) {
        RenderingServer::singleton().free_rid(self.0);
    }
}

#[derive(Default)]
pub(crate) struct Painter {
    instancer: Instancer,
    batcher: Batcher,
    paints: Paints,
    meshes: HashMap<u64, Gd<ArrayMesh>>,
    pieces: HashMap<u32, (Own<MeshInstance3D>, Skeleton)>,
    effects: Vec<(Own<MeshInstance3D>, Gd<ArrayMesh>)>,
    lights: Vec<Own<OmniLight3D>>,
}

fn add_surface(mesh: &mut Gd<ArrayMesh>, Surface { vertices, indices, joints, tangents, .. }: &Surface) {
    let mut arrays = VarArray::new();
    arrays.resize(ArrayType::ENUMERATOR_COUNT, &Variant::nil());
    let mut set = |which: ArrayType, array: Variant| arrays.set(which.to_index(), &array);
    let vectors = |field: fn(&BatchVertex) -> [f32; 3]| {
        PackedArray::from_iter(vertices.iter().map(field).map(Vector3::from_array))
    };
    let colour = |&BatchVertex { colour: [red, green, blue, alpha], .. }| Color::from_rgba(red, green, blue, alpha);
    set(ArrayType::VERTEX, vectors(|vertex| vertex.position).to_variant());
    set(ArrayType::NORMAL, vectors(|vertex| vertex.normal).to_variant());
    set(ArrayType::TEX_UV, PackedArray::from_iter(vertices.iter().map(|it| Vector2::from_array(it.uv))).to_variant());
    set(ArrayType::COLOR, PackedArray::from_iter(vertices.iter().map(colour)).to_variant());
    set(ArrayType::INDEX, PackedArray::from_iter(convert::reversed(indices).map(|index| index as i32)).to_variant());
    if !joints.is_empty() {
        set(ArrayType::TANGENT, PackedArray::from(tangents.as_flattened()).to_variant());
        set(
            ArrayType::BONES,
            PackedArray::from_iter(joints.iter().flat_map(|&joint| [joint as i32, 0, 0, 0])).to_variant(),
        );
        set(ArrayType::WEIGHTS, PackedArray::from([1.0f32, 0.0, 0.0, 0.0].repeat(joints.len())).to_variant());
    }
    mesh.add_surface_from_arrays(PrimitiveType::TRIANGLES, &arrays);
}

impl Painter {
    /// `spread` moves each piece away from the middle of its break by that share of its distance.
    pub(crate) fn show_pieces(&mut self, parent: &mut Gd<Node>, stage: &Stage<Owner>, fraction: f32, spread: f32) {
        let (mut instancer, mut server) = (std::mem::take(&mut self.instancer), RenderingServer::singleton());
        instancer.update(stage.world(), fraction);
        instancer.removed().iter().for_each(|id| _ = self.pieces.remove(id));
        instancer.unused_geometry().iter().for_each(|key| _ = self.meshes.remove(key));
        for instance in instancer.changed() {
            if instance.is_new() {
                self.add(parent, stage, instance);
            }
            let Some((Own(node), Skeleton(bones))) = self.pieces.get_mut(&instance.id()) else { continue };
            let [least, greatest] = instance.bounds().map(Vector3::from_array);
            let bounds = Aabb::new(least, greatest - least);
            node.set_custom_aabb(bounds.grow(bounds.size.length() * spread));
            for &piece in instance.moved() {
                let bone = convert::transform_3d(instance.transforms()[piece as usize]);
                server.skeleton_bone_set_transform(
                    *bones,
                    piece as i32,
                    bone.translated((bone.origin - bounds.center()) * spread),
                );
            }
        }
        self.instancer = instancer;
    }

    fn add(&mut self, parent: &mut Gd<Node>, stage: &Stage<Owner>, instance: &Instance) {
        let Some((owner, looks)) = stage.looks(instance) else { return };
        let mesh = self.meshes.entry(instance.geometry().key()).or_insert_with(|| {
            let mut mesh = ArrayMesh::new_gd();
            stage.surfaces(instance).iter().for_each(|surface| add_surface(&mut mesh, surface));
            mesh
        });
        let (mut node, mut server) = (Own::<MeshInstance3D>::new(parent), RenderingServer::singleton());
        node.0.set_mesh(&*mesh);
        node.0.set_cast_shadows_setting(owner.shadows);
        node.0.set_layer_mask(owner.layers);
        for (surface, look) in (0..).zip(&looks) {
            let material = match look {
                Look::Own(index) => owner.materials.get(*index).cloned().flatten(),
                Look::Made(paint) => Some(self.paints.material(paint)),
            };
            node.0.set_surface_override_material(surface, material.as_ref());
        }
        let bones = Skeleton(server.skeleton_create());
        server.skeleton_allocate_data(bones.0, instance.transforms().len() as i32);
        server.instance_attach_skeleton(node.0.get_instance(), bones.0);
        self.pieces.insert(instance.id(), (node, bones));
    }

    /// Those of the moment that the pieces were last shown at.
    pub(crate) fn show_effects(&mut self, parent: &mut Gd<Node>, view: &Viewpoint, most_lights: usize) {
        let Self { instancer, batcher, paints, effects, lights, .. } = self;
        batcher.fill(instancer.effects(), view);
        let batches = Vec::from_iter(batcher.batches().iter().filter(|batch| !batch.indices().is_empty()));
        effects.resize_with(effects.len().max(batches.len()), || (Own::new(parent), ArrayMesh::new_gd()));
        for (index, (Own(node), mesh)) in effects.iter_mut().enumerate() {
            node.set_visible(index < batches.len());
            let Some(batch) = batches.get(index) else { continue };
            let paint = Paint::of(batch);
            mesh.clear_surfaces();
            add_surface(mesh, &Surface::of(batcher.vertices(), batcher.indices(), batch));
            node.set_mesh(&*mesh);
            node.set_material_override(&paints.material(&paint));
            node.set_cast_shadows_setting(if paint.casts_shadows {
                ShadowCastingSetting::ON
            } else {
                ShadowCastingSetting::OFF
            });
        }

        let lit = brightest(&instancer.effects().lights, view.eye, most_lights);
        lights.resize_with(lit.len(), || Own::new(parent));
        for (Own(node), light) in lights.iter_mut().zip(lit) {
            let [red, green, blue] = light.colour;
            node.set_position(Vector3::from_array(light.position));
            node.set_color(Color::from_rgb(red, green, blue));
            node.set_param(Param::ENERGY, ENERGY * light.intensity * light.range);
            node.set_param(Param::RANGE, light.range);
        }
    }
}
