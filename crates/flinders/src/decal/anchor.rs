//! What a decal lies on.

use flinders_math::{Digest, Digester, Vector};

use crate::collide::{Collider, OBJECTS};
use crate::geometry::{Affine, Meeting, Vec3, line_meets};
use crate::object::Object;
use crate::world::State;
use crate::{ColliderId, Flight, FlightId, Mesh, ObjectId};

/// Its own frame is a collider's, or that of a mesh's stored positions.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Anchor {
    Collider(ColliderId),
    /// Its mesh takes the place of its collider, which may be only a box round it.
    Object(ObjectId),
    Piece(FlightId),
}

stored_enum!(Anchor as StoredAnchor { Collider(collider: ColliderId), Object(object: ObjectId), Piece(flight: FlightId) });

impl Digest for Anchor {
    fn digest(&self, digester: &mut Digester) {
        match self {
            Self::Collider(collider) => (0u8, collider).digest(digester),
            Self::Object(object) => (1u8, object).digest(digester),
            Self::Piece(flight) => (2u8, flight).digest(digester),
        }
    }
}

/// An anchor that has been found.
#[derive(Clone, Copy)]
#[allow(clippy::large_enum_variant, reason = "it lives only on the stack")]
pub(super) enum Surface<'a> {
    Collider(&'a Collider),
    Object(&'a Object),
    Piece(Flight<'a>),
}

/// Where a segment first meets a surface.
#[derive(Clone, Copy)]
pub(super) struct Landing {
    pub anchor: Anchor,
    pub share: f64,
    /// On the side where the segment began.
    pub normal: Vec3,
    pub is_back: bool,
}

impl Anchor {
    pub(super) fn find(self, state: &State) -> Option<Surface<'_>> {
        let State { context, flights, colliders, objects, .. } = state;
        match self {
            Self::Collider(id) => {
                let index = colliders.list.binary_search_by_key(&id, |collider| collider.id).ok()?;
                Some(Surface::Collider(&colliders.list[index]))
            }
            Self::Object(id) => objects.get(id).ok().map(Surface::Object),
            Self::Piece(id) => Some(Surface::Piece(flights.view(context, flights.pool.record(flights.pool.find(id)?)))),
        }
    }
}

/// The colliders and objects of a mask that may be within `radius` of a point.
pub(super) fn surfaces_near(state: &State, point: Vec3, radius: f64, mask: u8) -> impl Iterator<Item = Surface<'_>> {
    let State { colliders, objects, .. } = state;
    let colliders = colliders.list.iter().filter(move |collider| {
        collider.mask & mask != 0
            && !collider.is_figure()
            && collider.bounds().gap_to(point.round()) as f64 <= radius
            && objects.owner_of(collider.id).is_none()
    });
    let is_near = move |object: &&Object| {
        let ([min, max], frame) = (object.mesh.stored_bounds().map(Vec3::of), mesh_frame(object));
        let half = ((max - min) / 2.0).to_array();
        let reach: f64 = (0..3).map(|axis| frame.axes[axis].length() * half[axis]).sum();
        (frame.apply(min.lerp(max, 0.5)) - point).length() <= reach + radius
    };
    let mask_of = |object: &Object| match object.collider.and_then(|id| Anchor::Collider(id).find(state)) {
        Some(Surface::Collider(collider)) => collider.mask,
        _ => OBJECTS,
    };
    // A picture would come away from a mesh that changes shape.
    let objects =
        objects.list.iter().filter(is_near).filter(move |object| object.morph.is_none() && mask_of(object) & mask != 0);
    colliders.map(Surface::Collider).chain(objects.map(Surface::Object))
}

fn mesh_frame(object: &Object) -> Affine {
    Affine::of_placement(&object.placement).scaled(object.mesh.step())
}

fn each_triangle(mesh: &Mesh, range: core::ops::Range<u32>, visit: &mut dyn FnMut([Vec3; 3])) {
    for triangle in &mesh.triangles()[range.start as usize..range.end as usize] {
        visit(triangle.map(|corner| Vec3::of(mesh.data().positions[corner as usize])));
    }
}

impl Surface<'_> {
    pub(super) fn anchor(&self) -> Anchor {
        match self {
            Self::Collider(collider) => Anchor::Collider(collider.id),
            Self::Object(object) => Anchor::Object(object.id),
            Self::Piece(flight) => Anchor::Piece(flight.id()),
        }
    }

    /// From its own frame to the world's. A piece's is as it was at the break.
    pub(super) fn frame(&self) -> Option<Affine> {
        match self {
            Self::Collider(collider) => Some(collider.frames()[1]),
            Self::Object(object) => Some(mesh_frame(object)),
            Self::Piece(flight) => {
                let broken = flight.launch.as_break()?;
                Some(Affine::of_placement(&broken.placement).scaled(broken.fracture.mesh().step()))
            }
        }
    }

    /// Visits its triangles within `radius` of a point, and perhaps others. All is in its own frame.
    pub(super) fn triangles_near(&self, point: Vec3, radius: f64, visit: &mut dyn FnMut([Vec3; 3])) {
        match self {
            Self::Collider(collider) => collider.triangles_near(point, radius, visit),
            Self::Object(Object { structure: Some(structure), .. }) if !structure.remains.is_whole() => {
                let (remains, fracture) = (&structure.remains, structure.remains.fracture());
                let standing = remains.pieces().map(|piece| &fracture.pieces()[piece as usize]);
                let near = standing
                    .filter(|it| (Vec3::of(it.body.centre) - point).length() <= radius + f64::from(it.body.radius));
                for triangle in near.flat_map(|piece| piece.triangles()).filter(|&triangle| remains.shows(triangle)) {
                    each_triangle(fracture.mesh(), triangle..triangle + 1, visit);
                }
            }
            Self::Object(object) => each_triangle(&object.mesh, 0..object.mesh.triangles().len() as u32, visit),
            Self::Piece(flight) => {
                if let Some((fracture, piece)) = flight.piece() {
                    each_triangle(fracture.mesh(), piece.surface_triangles(), visit);
                }
            }
        }
    }

    pub(super) fn cast(&self, from: Vector, to: Vector) -> Option<Landing> {
        let anchor = self.anchor();
        if let Self::Collider(collider) = self {
            return collider.first_surface(from, to).map(|(share, normal, is_back)| Landing {
                anchor,
                share,
                normal,
                is_back,
            });
        }
        let (frame, mut first) = (self.frame()?, None::<Landing>);
        let back = frame.inverse()?;
        let (start, way) = (back.apply(Vec3::of(from)), back.turn(Vec3::of(to - from)));
        self.triangles_near(start, way.length(), &mut |triangle| {
            let met = line_meets(triangle.map(|corner| (corner - start).to_array()), way.to_array());
            let Some(Meeting { volume, approach }) = met.filter(|met| met.approach != 0.0) else { return };
            let (share, [a, b, c]) = (volume / approach, triangle.map(|corner| frame.turn(corner)));
            if let Some(normal) = (b - a).cross(c - a).try_normalize()
                && (0.0..first.map_or(1.0, |first| first.share)).contains(&share)
            {
                let normal = if normal.dot(Vec3::of(to - from)) > 0.0 { -normal } else { normal };
                first = Some(Landing { anchor, share, normal, is_back: approach > 0.0 });
            }
        });
        first
    }
}
