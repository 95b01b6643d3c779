use mint::Vector3;

use super::shape::{Prepared, Shape};
use crate::settings::Settings;
use crate::{Error, Mesh, WorldDef};

pub(crate) const LEVEL: u8 = 1;
pub(crate) const OBJECTS: u8 = 2;
pub(crate) const DAMAGEABLE: u8 = 4;

choice! {
    /// Which colliders a flight meets.
    pub enum Meets {
        /// None: it passes through everything.
        #[default]
        Nothing,
        /// Those that are not [objects](ColliderDef::object).
        Level,
        /// Those that are [objects](ColliderDef::object).
        Objects,
        /// Those that are [damageable](ColliderDef::damageable).
        Damageable,
        /// All of them.
        Everything,
    }
}

impl Meets {
    pub(crate) fn mask(self) -> u8 {
        match self {
            Self::Nothing => 0,
            Self::Level => LEVEL,
            Self::Objects => OBJECTS,
            Self::Damageable => DAMAGEABLE,
            Self::Everything => LEVEL | OBJECTS,
        }
    }
}

/// The colliders that something meets: those of one of some kinds, on one of some layers.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mask {
    pub kinds: u8,
    pub layers: u32,
}

impl From<u8> for Mask {
    /// On any layer.
    fn from(kinds: u8) -> Self {
        Self { kinds, layers: u32::MAX }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) enum ShapeDef {
    #[default]
    Floor,
    Sphere(f32),
    Capsule {
        radius: f32,
        height: f32,
    },
    Box([f32; 3]),
    Mesh(Mesh),
}

definition! {
    /// Something for flights to bounce off. Lengths are in the host's units.
    ///
    /// ```
    /// use flinders::{ColliderDef, World};
    ///
    /// let mut world = World::default();
    /// let lift = world.add_collider(&ColliderDef::cuboid([2.0, 0.2, 2.0]).position([4.0, 0.0, 0.0]).tag(7))?;
    /// world.move_collider(lift, [4.0, 0.02, 0.0], [0.0, 0.0, 0.0, 1.0])?;
    /// # Ok::<(), flinders::Error>(())
    /// ```
    #[derive(Clone, Debug)]
    pub struct ColliderDef: Default + Check + Keys {
        /// Default: a floor.
        pub(super) shape: ShapeDef, key none;
        /// Default: none.
        pub(super) prepared: Prepared, key none;
        /// Where its middle, or a mesh's origin, is. Default: zero.
        pub position: [f32; 3], key none;
        /// A quaternion: x, y, z, w.
        pub rotation: [f32; 4] = [0.0, 0.0, 0.0, 1.0], key none;
        /// Applied before the rotation. A sphere takes the largest of the three, and a capsule's radius that of x and z.
        pub scale: [f32; 3] = [1.0; 3], key none;
        /// Multiplies the bounce of what hits it.
        pub bounce: f32 = 1.0, in 0.0..=16.0;
        /// Multiplies the friction of what hits it: 0 is ice.
        pub friction: f32 = 1.0, in 0.0..=16.0;
        /// Whether it is an object, and not part of the level. See [`Meets`].
        pub object: bool = false;
        /// Whether hits on it carry their flight's damage.
        pub damageable: bool = false;
        /// A bit for each of 32 layers that it is on. Only what has one of them in its mask meets it.
        pub collision_layers: u32 = 1;
        /// Comes back in hits.
        pub tag: u64 = 0, key none;
    }
}

impl ColliderDef {
    /// Endless flat ground at this y. Whatever is under it is put on top.
    pub fn floor(y: f32) -> Self {
        Self::default().position([0.0, y, 0.0])
    }

    /// A ball. Whatever is thrown from inside can leave.
    pub fn sphere(radius: f32) -> Self {
        Self::default().shape(ShapeDef::Sphere(radius))
    }

    /// A rod with round ends, along y and `height` long in all: the shape for a walking figure. Move it with
    /// [`move_collider`](crate::World::move_collider), and it kicks debris aside.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self::default().shape(ShapeDef::Capsule { radius, height })
    }

    /// A box whose edges are `size` long, like a [`Mesh::cuboid`]. Whatever is thrown from inside can leave.
    pub fn cuboid(size: impl Into<Vector3<f32>>) -> Self {
        Self::default().shape(ShapeDef::Box(size.into().into()))
    }

    /// Any triangles, solid from both sides.
    pub fn mesh(mesh: &Mesh) -> Self {
        Self::default().shape(ShapeDef::Mesh(mesh.clone()))
    }

    /// Does ahead of time, and on any thread, the work of adding a large mesh to a world with these settings. While
    /// the result or a clone of it is kept, adding it takes no time, however often it is removed. It may then be
    /// moved and turned; at another scale it is added as if it had not been prepared.
    ///
    /// ```
    /// use flinders::{ColliderDef, Mesh, World, WorldDef};
    ///
    /// let town = ColliderDef::mesh(&Mesh::sphere(40.0, 64)?);
    /// let loading = std::thread::spawn(move || town.prepare(&WorldDef::default()));
    /// let mut world = World::default();
    /// world.add_collider(&loading.join().unwrap()?)?;
    /// # Ok::<(), flinders::Error>(())
    /// ```
    pub fn prepare(self, world: &WorldDef) -> Result<Self, Error> {
        let prepared = Prepared::of(&Shape::new(&self, &Settings::new(world)?.space, 1)?)?;
        Ok(self.prepared(prepared))
    }
}
