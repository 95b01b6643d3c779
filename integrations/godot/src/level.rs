//! The nodes that debris bounces off, kept up with as they change.

use std::cell::Cell;
use std::rc::Rc;

use flinders::ColliderDef;
use flinders_host::{Key, Stage, Thing};
use godot::classes::{CsgShape3D, GridMap, PhysicsBody3D, Shape3D};
use godot::prelude::*;

use crate::collider::{FlindersCollider, Settings};
use crate::gather::{csg_mesh, gather};
use crate::simulation::Owner;
use crate::{Result, convert, reported, shapes};

/// One part of what a node collides as. While that stays equal, its collider is only moved.
#[derive(Clone, PartialEq)]
enum Source {
    Shape(Gd<Shape3D>),
    /// With the id of the mesh that it has built.
    Csg(Gd<CsgShape3D>, InstanceId),
    Grid(Gd<GridMap>),
    Own(Gd<FlindersCollider>, Settings),
}

struct Part {
    source: Source,
    /// Its collider, unless it has none, and where that is in its own coordinates.
    collider: Option<(Key, Transform3D)>,
    last: Transform3D,
}

/// A node with colliders.
pub(crate) struct Solid {
    pub node: Gd<Node3D>,
    /// The breakable that it goes with.
    of: Option<Key>,
    layers: u32,
    parts: Vec<Part>,
    /// Set when one of its shapes is edited.
    is_stale: Rc<Cell<bool>>,
    on_edit: Callable,
}

/// Its layers, and its parts with their transforms. `None` if it is of a kind that has none.
fn survey(node: &Gd<Node3D>) -> Option<(u32, Vec<(Source, Transform3D)>)> {
    let global = node.get_global_transform();
    Some(match_class! { node.clone(),
        mut body @ PhysicsBody3D => {
            let mut parts = Vec::new();
            for owner in body.get_shape_owners().to_vec().into_iter().map(|owner| owner as u32) {
                let count = if body.is_shape_owner_disabled(owner) { 0 } else { body.shape_owner_get_shape_count(owner) };
                let shapes = (0..count).filter_map(|index| body.shape_owner_get_shape(owner, index));
                parts.extend(shapes.map(|shape| (Source::Shape(shape), global * body.shape_owner_get_transform(owner))));
            }
            (body.get_collision_layer(), parts)
        },
        shape @ CsgShape3D => {
            let mesh = shape.is_using_collision().then(|| csg_mesh(&shape)).flatten();
            (shape.get_collision_layer(), Vec::from_iter(mesh.map(|mesh| (Source::Csg(shape, mesh.instance_id()), global))))
        },
        map @ GridMap => (map.get_collision_layer(), vec![(Source::Grid(map), global)]),
        own @ FlindersCollider => {
            let settings = own.bind().settings();
            (settings.layers, vec![(Source::Own(own, settings), global)])
        },
        _ => return None,
    })
}

impl Source {
    fn collider(&self, global: Transform3D) -> Result<Option<(ColliderDef, Transform3D)>> {
        let of_meshes = |node: Gd<Node3D>| Ok(ColliderDef::mesh(gather(&node, None)?.model.mesh()));
        let def = match self {
            Self::Shape(shape) => return shapes::collider(shape, global),
            Self::Csg(shape, _) => Some(of_meshes(shape.clone().upcast())?),
            Self::Grid(map) => shapes::grid(map)?.map(|mesh| ColliderDef::mesh(&mesh)),
            Self::Own(node, settings) => Some(settings.def(|| of_meshes(node.clone().upcast()))?),
        };
        Ok(def.map(|def| (def, Transform3D::IDENTITY)))
    }
}

impl Solid {
    /// For a physics body, a CSG shape, a grid map or one of our own.
    pub(crate) fn new(node: &Gd<Node3D>, of: Option<Key>) -> Option<Self> {
        let ((layers, _), is_stale) = (survey(node)?, Rc::new(Cell::new(false)));
        let flag = is_stale.clone();
        let on_edit = Callable::from_fn("flinders_shape_changed", move |_| flag.set(true));
        Some(Self { node: node.clone(), of, layers, parts: Vec::new(), is_stale, on_edit })
    }

    pub(crate) fn mark_stale(&self) {
        self.is_stale.set(true);
    }

    pub(crate) fn follow(&mut self, stage: &mut Stage<Owner>) {
        let (layers, now) = survey(&self.node).unwrap_or_default();
        // A breakable's bodies are taken off their layers while it is broken, which a rollback must not see.
        let layers = if self.of.is_some() { self.layers } else { layers };
        let is_alike =
            layers == self.layers && now.iter().map(|(source, _)| source).eq(self.parts.iter().map(|it| &it.source));
        if self.is_stale.take() || !is_alike {
            self.remove(stage);
            self.layers = layers;
            self.parts = now.into_iter().map(|(source, global)| self.add(stage, source, global)).collect();
            return;
        }
        for (part, (_, global)) in self.parts.iter_mut().zip(now).filter(|(part, (_, global))| part.last != *global) {
            part.last = global;
            if let Some((key, local)) = part.collider {
                reported(&self.node, stage.place(key, convert::transform(global * local)));
            }
        }
    }

    fn add(&self, stage: &mut Stage<Owner>, source: Source, global: Transform3D) -> Part {
        if let Source::Shape(shape) = &source
            && !shape.is_connected("changed", &self.on_edit)
        {
            shape.clone().connect("changed", &self.on_edit);
        }
        let mut add = |(def, local): (ColliderDef, Transform3D)| {
            let def = def.collision_layers(self.layers);
            let def = if self.of.is_some() { def.object(true).damageable(true) } else { def };
            Ok((
                stage.add(
                    Thing::Collider(def, self.of),
                    convert::transform(global * local),
                    Owner::plain(&self.node),
                )?,
                local,
            ))
        };
        let collider = reported(&self.node, source.collider(global).and_then(|found| found.map(&mut add).transpose()));
        Part { source, collider: collider.flatten(), last: global }
    }

    pub(crate) fn remove(&mut self, stage: &mut Stage<Owner>) {
        self.disconnect();
        self.parts.drain(..).filter_map(|part| part.collider).for_each(|(key, _)| stage.remove(key));
    }

    fn disconnect(&mut self) {
        for part in &mut self.parts {
            if let Source::Shape(shape) = &mut part.source
                && shape.is_connected("changed", &self.on_edit)
            {
                shape.disconnect("changed", &self.on_edit);
            }
        }
    }
}

impl Drop for Solid {
    /// A shape may outlive the add-on's code.
    fn drop(&mut self) {
        self.disconnect();
    }
}
