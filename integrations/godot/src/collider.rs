use flinders::ColliderDef;
use godot::prelude::*;

use crate::Result;

#[derive(GodotConvert, Var, Export, Clone, Copy, Default, PartialEq)]
#[godot(via = i64)]
pub(crate) enum Shape {
    #[default]
    Meshes,
    Floor,
    Box,
    Sphere,
    Capsule,
}

/// Something for debris alone to bounce off.
///
/// Debris already meets physics bodies, CSG shapes and grid maps. This is for meshes with no collision shapes, for an
/// endless floor, and for ice and rubber. It can be moved, and then carries what lies on it.
#[derive(GodotClass)]
#[class(init, base = Node3D)]
pub(crate) struct FlindersCollider {
    /// `0` is the meshes of its descendants, hidden or not, as they are when it enters the tree. `1` is an endless
    /// floor, `2` a box, `3` a sphere and `4` an upright capsule.
    #[export]
    shape: Shape,
    /// The edges of a box. A sphere or a capsule is `x` across, and a capsule `y` high.
    #[export]
    #[init(val = Vector3::ONE)]
    size: Vector3,
    /// Multiplies the bounce of what hits it.
    #[export(range = (0.0, 16.0, 0.01))]
    #[init(val = 1.0)]
    bounce: f32,
    /// Multiplies the friction of what hits it: 0 is ice.
    #[export(range = (0.0, 16.0, 0.01))]
    #[init(val = 1.0)]
    friction: f32,
    /// Whether hits on it carry their particle's damage.
    #[export]
    damageable: bool,
    /// The layers that it is on.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_layer: u32,
    base: Base<Node3D>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Settings {
    shape: Shape,
    size: Vector3,
    bounce: f32,
    friction: f32,
    damageable: bool,
    pub layers: u32,
}

impl FlindersCollider {
    pub(crate) fn settings(&self) -> Settings {
        let Self { shape, size, bounce, friction, damageable, collision_layer: layers, .. } = *self;
        Settings { shape, size, bounce, friction, damageable, layers }
    }
}

impl Settings {
    pub(crate) fn def(&self, of_meshes: impl FnOnce() -> Result<ColliderDef>) -> Result<ColliderDef> {
        let def = match self.shape {
            Shape::Meshes => of_meshes()?,
            Shape::Floor => ColliderDef::floor(0.0),
            Shape::Box => ColliderDef::cuboid(self.size.to_array()),
            Shape::Sphere => ColliderDef::sphere(self.size.x / 2.0),
            Shape::Capsule => ColliderDef::capsule(self.size.x / 2.0, self.size.y),
        };
        Ok(def.bounce(self.bounce).friction(self.friction).damageable(self.damageable))
    }
}
