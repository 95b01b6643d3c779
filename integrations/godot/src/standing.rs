//! A breakable in the scene: whether it is seen, and what the game's own physics meets of it.

use flinders::{Mesh, Transform};
use flinders_host::{Condition, Key};
use godot::classes::node::InternalMode;
use godot::classes::{CollisionShape3D, ConcavePolygonShape3D, CsgShape3D, PhysicsBody3D, StaticBody3D};
use godot::prelude::*;

use crate::breakable::FlindersBreakable;
use crate::convert;
use crate::simulation::descendants;

#[derive(Clone)]
pub(crate) struct Standing {
    pub node: Gd<FlindersBreakable>,
    pub root: Gd<Node3D>,
    pub key: Key,
    pub is_structure: bool,
    pub last: Transform3D,
    /// The game's own, with the layers that they were on.
    bodies: Vec<(InstanceId, u32)>,
    /// The body that it was given, if any, with its shape and its layers.
    own: Option<(InstanceId, Gd<ConcavePolygonShape3D>, u32)>,
}

fn layers_of(node: &Gd<Node>) -> Option<u32> {
    match_class! { node.clone(),
        body @ PhysicsBody3D => Some(body.get_collision_layer()),
        shape @ CsgShape3D => shape.is_using_collision().then(|| shape.get_collision_layer()),
        _ => None,
    }
}

fn set_layers(body: InstanceId, layers: u32) {
    if let Ok(mut body) = Gd::<Node>::try_from_instance_id(body) {
        body.set("collision_layer", &layers.to_variant());
    }
}

impl Standing {
    pub(crate) fn is_alive(&self) -> bool {
        self.node.is_instance_valid() && self.root.is_instance_valid()
    }

    pub(crate) fn new(node: Gd<FlindersBreakable>, key: Key, is_structure: bool) -> Self {
        let root = node.bind().root();
        let bodies = descendants(root.clone().upcast())
            .into_iter()
            .filter_map(|it| layers_of(&it).map(|layers| (it.instance_id(), layers)));
        Self { last: root.get_global_transform(), bodies: bodies.collect(), node, root, key, is_structure, own: None }
    }

    /// Gives it a body of its own if it needs one. Its model is at `placed`.
    pub(crate) fn furnish(&mut self, mesh: &Mesh, placed: Transform, is_posed: bool) {
        let layers = self.bodies.first().map(|&(_, layers)| layers);
        if self.node.bind().make_collision && (self.is_structure || (layers.is_none() && !is_posed)) {
            let (mut body, mut holder) = (StaticBody3D::new_alloc(), CollisionShape3D::new_alloc());
            let shape = ConcavePolygonShape3D::new_gd();
            holder.set_shape(&shape);
            body.add_child(&holder);
            body.set_name("Body");
            body.set_transform(self.node.get_global_transform().affine_inverse() * convert::transform_3d(placed));
            self.node.clone().upcast::<Node>().add_child_ex(&body).internal(InternalMode::BACK).done();
            self.own = Some((body.instance_id(), shape, layers.unwrap_or(1)));
            self.collide_as(Some(mesh));
        }
    }

    /// By layers, since a shape cannot be turned off from within a physics signal, where most things are broken.
    fn collide_as(&self, mesh: Option<&Mesh>) {
        let is_theirs = mesh.is_some() && self.own.is_none();
        self.bodies.iter().for_each(|&(body, layers)| set_layers(body, if is_theirs { layers } else { 0 }));
        let Some((body, mut shape, layers)) = self.own.clone() else { return };
        set_layers(body, mesh.map_or(0, |_| layers));
        // Any other always has the same shape.
        if let Some(mesh) = mesh.filter(|_| self.is_structure || shape.get_faces().is_empty()) {
            let corners = convert::reversed(mesh.triangles().as_flattened());
            shape.set_faces(&corners.map(|corner| Vector3::from_array(mesh.vertex(corner).position)).collect());
        }
    }

    /// Shows a new condition, and says so. `stands` is its shape and that shape's share of the whole.
    pub(crate) fn show_as(&mut self, condition: Condition, stands: Option<(Mesh, f32)>) {
        if !self.is_alive() {
            return;
        }
        self.node.bind_mut().condition = condition;
        self.collide_as(stands.as_ref().map(|(mesh, _)| mesh));
        self.root.set_visible(condition == Condition::Whole);
        let mut node = self.node.clone().upcast::<Node>();
        match (condition, stands) {
            (Condition::Whole, _) => node.emit_signal("mended", &[]),
            (_, Some((_, share))) => node.emit_signal("damaged", vslice![share]),
            (_, None) => node.emit_signal("broke", &[]),
        };
    }

    /// Leaves the scene as it found it, as the node may enter the tree again.
    pub(crate) fn release(&mut self) {
        if let Some(mut body) = self.own.take().and_then(|(body, ..)| Gd::<Node>::try_from_instance_id(body).ok()) {
            body.queue_free();
        }
        self.bodies.iter().for_each(|&(body, layers)| set_layers(body, layers));
        if self.is_alive() {
            let was = std::mem::replace(&mut self.node.bind_mut().condition, Condition::Whole);
            if was != Condition::Whole {
                self.root.call_deferred("show", &[]);
            }
        }
    }
}
