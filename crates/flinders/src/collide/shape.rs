use alloc::sync::{Arc, Weak};
use alloc::vec::Vec;

use flinders_math::{Digest, Digester, ONE, Vector};

use super::Bounds;
use super::def::{ColliderDef, ShapeDef};
use super::mesh::{CollisionMesh, Triangles};
use super::round::Round;
use crate::geometry::Affine;
use crate::space::{EXTENT, Placement, Space};
use crate::{Error, Mesh, Remains};

/// A collider's shape in its own frame, in world units.
#[derive(Clone, Debug)]
pub(crate) enum Shape {
    /// `up` is the sign of y above it.
    Floor {
        up: i64,
    },
    Sphere {
        radius: i32,
    },
    /// Its axis is along y, and runs this far each way.
    Capsule {
        radius: i32,
        half_length: i32,
    },
    Box {
        half_size: [i32; 3],
    },
    /// `scale` is the diagonal of a [`Placement`].
    Mesh {
        mesh: Mesh,
        scale: [i64; 3],
    },
    /// What stands of a structure. `axes` are a [`Placement`]'s.
    Remains {
        remains: Remains,
        axes: [[i64; 3]; 3],
    },
}

/// A shape as searches see it. They match on it with no catch-all, so a new kind must be handled in each.
#[derive(Clone)]
pub(super) enum Solid {
    Floor { up: i64 },
    Round(Round),
    Triangles(CollisionMesh),
}

impl Digest for Shape {
    fn digest(&self, digester: &mut Digester) {
        match self {
            Self::Floor { up } => (0u8, up).digest(digester),
            Self::Sphere { radius } => (1u8, radius).digest(digester),
            Self::Box { half_size } => (2u8, half_size).digest(digester),
            Self::Mesh { mesh, scale } => (3u8, mesh, scale).digest(digester),
            Self::Capsule { radius, half_length } => (4u8, radius, half_length).digest(digester),
            Self::Remains { remains, axes } => (5u8, remains, axes).digest(digester),
        }
    }
}

/// A mesh that lies far from its own origin is kept about a point that is a multiple of this.
pub(super) const CENTRE_GRAIN: i64 = 1 << 10;

fn scaling([x, y, z]: [i64; 3]) -> Placement {
    Placement { axes: [[x, 0, 0], [0, y, 0], [0, 0, z]], translation: [0; 3] }
}

impl Shape {
    pub(crate) fn new(def: &ColliderDef, space: &Space, up: i64) -> Result<Self, Error> {
        let factor = |axis: usize| space.factor("a collider's scale", def.scale[axis]);
        let scale = [factor(0)?, factor(1)?, factor(2)?];
        let [x, y, z] = def.scale.map(f32::abs);
        Ok(match &def.shape {
            ShapeDef::Floor => Self::Floor { up },
            ShapeDef::Sphere(radius) => Self::Sphere { radius: space.length("a radius", radius * x.max(y).max(z))? },
            ShapeDef::Capsule { radius, height } => {
                let radius = space.length("a radius", radius * x.max(z))?;
                let half_height = space.length("half of a capsule's height", height * y / 2.0)?;
                Self::Capsule { radius, half_length: (half_height - radius).max(0) }
            }
            ShapeDef::Box([across, high, deep]) => {
                let half = |length| space.length("half of a box's size", length / 2.0);
                Self::Box { half_size: [half(across * x)?, half(high * y)?, half(deep * z)?] }
            }
            ShapeDef::Mesh(mesh) => Self::Mesh { mesh: mesh.clone(), scale },
        })
    }

    /// The box around it. A floor has none.
    pub(super) fn bounds(&self) -> Option<Bounds> {
        let about_zero = |half: Vector| Some(Bounds::between(-half, half));
        match self {
            Self::Floor { .. } => None,
            Self::Sphere { radius } => about_zero(Vector::splat((*radius).into())),
            &Self::Capsule { radius, half_length } => {
                about_zero(Vector::splat(radius.into()) + Vector::new(0, half_length.into(), 0))
            }
            Self::Box { half_size } => about_zero((*half_size).into()),
            Self::Mesh { mesh, scale } => {
                Some(Bounds::around(mesh.stored_bounds().map(|corner| scaling(*scale).point(mesh, corner))))
            }
            &Self::Remains { ref remains, axes } => {
                let (mesh, placement) = (remains.fracture().mesh(), Placement { axes, translation: [0; 3] });
                Some(Bounds::around(Bounds::of_mesh(mesh).corners().map(|corner| placement.point(mesh, corner))))
            }
        }
    }

    /// The point that its triangles are measured from: zero, unless they would not fit.
    pub(super) fn centre(&self) -> Result<Vector, Error> {
        let Bounds { min, max } = self.bounds().unwrap_or_default();
        let fits = |centre: &Vector| (min - *centre).max_abs().max((max - *centre).max_abs()) <= EXTENT;
        let middle = (min + max).div_round(2 * CENTRE_GRAIN);
        [Vector::ZERO, middle * CENTRE_GRAIN]
            .into_iter()
            .find(|centre| fits(centre) && middle.max_abs() <= EXTENT)
            .ok_or(Error::Invalid("the collider is larger than the world: change the world's scale"))
    }

    pub(super) fn floor_normal(up: i64) -> Vector {
        Vector::new(0, up.signum() * ONE, 0)
    }

    /// What it is searched as, about a centre.
    pub(super) fn solid(&self, centre: Vector, cache: &mut MeshCache) -> Solid {
        match self {
            &Self::Floor { up } => Solid::Floor { up },
            &Self::Sphere { radius } => Solid::Round(Round { radius: radius.into(), half_length: 0 }),
            &Self::Capsule { radius, half_length } => {
                Solid::Round(Round { radius: radius.into(), half_length: half_length.into() })
            }
            Self::Box { half_size } => {
                let build = || Triangles::new((0..12).map(|index| box_triangle(*half_size, index)), true);
                cache.solid(Digester::of(self), None, build)
            }
            Self::Mesh { mesh, scale } => {
                cache.solid(Digester::of(self), None, || triangles_of(mesh, &scaling(*scale), centre, false))
            }
            &Self::Remains { ref remains, axes } => {
                let (fracture, placement) = (remains.fracture(), Placement { axes, translation: [0; 3] });
                let is_solid = || fracture.pieces().iter().all(|piece| piece.is_solid());
                let build = || triangles_of(fracture.mesh(), &placement, centre, is_solid());
                cache.solid(Digester::of(&(fracture, axes)), Some(remains.clone()), build)
            }
        }
    }
}

fn triangles_of(mesh: &Mesh, placement: &Placement, centre: Vector, one_sided: bool) -> Triangles {
    let points =
        Vec::from_iter(mesh.data().positions.iter().map(|&stored| (placement.point(mesh, stored) - centre).narrow()));
    let is_mirrored = Affine::of_placement(placement).determinant() < 0.0;
    let triangles = mesh.triangles().iter().zip(&mesh.data().triangle_faces).map(|(&[a, b, c], &face)| {
        let corners = if is_mirrored { [a, c, b] } else { [a, b, c] };
        (corners.map(|corner| points[corner as usize]), [face, mesh.face_material(face)])
    });
    Triangles::new(triangles, one_sided)
}

/// The faces are -x, +x, -y, +y, -z and +z.
fn box_triangle(half_size: [i32; 3], index: u32) -> ([[i32; 3]; 3], [u32; 2]) {
    let (face, axis) = (index / 2, index as usize / 4);
    let (side, half) = (if face % 2 == 0 { -1 } else { 1 }, if index.is_multiple_of(2) { 1 } else { -1 });
    let corners = [(-1, -1), (1, -1), (1, 1)].map(|(u, v)| {
        let mut signs = [side, u * half, v * half * side];
        signs.rotate_right(axis);
        [0, 1, 2].map(|axis| signs[axis] * half_size[axis])
    });
    (corners, [face, 0])
}

/// What a definition keeps of the work of adding it.
#[derive(Clone, Default)]
pub(super) struct Prepared(Option<Arc<Triangles>>);

impl Prepared {
    pub(super) fn of(shape: &Shape) -> Result<Self, Error> {
        Ok(Self(match shape.solid(shape.centre()?, &mut MeshCache::default()) {
            Solid::Triangles(mesh) => Some(mesh.all),
            Solid::Floor { .. } | Solid::Round(_) => None,
        }))
    }
}

impl core::fmt::Debug for Prepared {
    fn fmt(&self, formatter: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        self.0.is_some().fmt(formatter)
    }
}

/// Finds a surface that another collider or a snapshot still holds, so that instances share one
/// and a rollback over the loading of a room does not build it again.
#[derive(Clone, Default)]
pub(crate) struct MeshCache(Vec<(u64, Weak<Triangles>)>);

impl MeshCache {
    pub(super) fn offer(&mut self, Prepared(prepared): &Prepared) {
        if let Some(surface) = prepared {
            self.0.retain(|(key, _)| *key != surface.key);
            self.0.push((surface.key, Arc::downgrade(surface)));
        }
    }

    fn solid(&mut self, key: u64, remains: Option<Remains>, build: impl FnOnce() -> Triangles) -> Solid {
        self.0.retain(|(_, surface)| surface.strong_count() > 0);
        let known = self.0.iter().find(|(known, _)| *known == key).and_then(|(_, surface)| surface.upgrade());
        let all = known.unwrap_or_else(|| {
            let surface = Arc::new(build().with_key(key));
            self.0.push((key, Arc::downgrade(&surface)));
            surface
        });
        Solid::Triangles(CollisionMesh { all, remains })
    }
}
