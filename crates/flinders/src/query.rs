//! Asking what is along a ray or in a shape. Only exactly rounded operations are used, so every machine agrees.

use alloc::vec::Vec;

use flinders_body::{Aabb, Quat, Rounded, Vec3};
use flinders_math::Vector;
use mint::Vector3;

use crate::body::{BodyParams, UNIT};
use crate::collide::{ColliderPose, Mask, Shape, first_hit};
use crate::error::in_range;
use crate::geometry::Bounds;
use crate::space::{EXTENT, host_direction, to_floats, unit_vector};
use crate::{ColliderDef, ColliderId, Error, Flight, FlightId, Meets, World};

definition! {
    /// What a query looks for.
    #[derive(Clone, Debug)]
    pub struct QueryDef: Default {
        /// Which colliders.
        pub colliders: Meets = Meets::Everything;
        /// Whether it finds pieces too. Those that meet nothing are never found.
        pub pieces: bool = true;
        /// A bit for each layer whose colliders and pieces it finds.
        pub collision_mask: u32 = u32::MAX;
    }
}

/// Something that a query found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Found {
    /// A collider.
    Collider(ColliderId),
    /// A piece of a break.
    Piece(FlightId),
}

/// Where a ray first meets something.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RayHit {
    /// What it is.
    pub found: Found,
    /// The point on its surface.
    pub position: [f32; 3],
    /// The unit normal there, on the ray's side.
    pub normal: [f32; 3],
    /// How far that is from the ray's origin.
    pub distance: f32,
    /// For a collider, as in a [`Hit`](crate::Hit). For a piece, a face of its fracture's mesh.
    pub face: u32,
    /// The index of that face's material.
    pub surface: u32,
    /// The host's tag of the collider or the break.
    pub tag: u64,
}

impl QueryDef {
    fn mask(&self) -> Mask {
        Mask { kinds: self.colliders.mask(), layers: self.collision_mask }
    }
}

impl World {
    /// The first collider or piece along a ray, within a distance that may be infinite. A piece is met on its own
    /// triangles.
    ///
    /// ```
    /// use flinders::{ColliderDef, Found, QueryDef, World};
    ///
    /// let mut world = World::default();
    /// let floor = world.add_collider(&ColliderDef::floor(0.0))?;
    /// let hit = world.cast_ray([0.0, 2.0, 0.0], [0.0, -1.0, 0.0], 10.0, &QueryDef::default())?.unwrap();
    /// assert_eq!((hit.found, hit.distance, hit.normal), (Found::Collider(floor), 2.0, [0.0, 1.0, 0.0]));
    /// # Ok::<(), flinders::Error>(())
    /// ```
    pub fn cast_ray(
        &self,
        origin: impl Into<Vector3<f32>>,
        direction: impl Into<Vector3<f32>>,
        distance: f32,
        query: &QueryDef,
    ) -> Result<Option<RayHit>, Error> {
        let (space, colliders) = (&self.state.context.settings.space, &self.state.colliders.list);
        let from = Vector::from(space.point("a ray's origin", origin.into().into())?);
        let heading = to_floats(unit_vector("a ray's direction", direction.into().into())?.into());
        let heading = heading.map(|part| part / flinders_math::ONE as f64);
        let to_edge =
            |axis: usize| ((EXTENT as f64).copysign(heading[axis]) - from[axis] as f64).abs() / heading[axis].abs();
        let length = in_range("a ray's length", distance, 0.0, f64::INFINITY)? * space.scale;
        let length = (0..3).map(to_edge).fold(length, f64::min);
        let to = from + heading.map(|part| libm::rint(part * length) as i64).into();

        let mut first = first_hit(colliders, from, to, query.mask()).map(|cast| {
            let collider = &colliders[cast.item.collider as usize];
            let ([face, surface], distance) = (collider.source(cast.item.part), (cast.point - from).length());
            let (position, normal) = (space.host_point(cast.point), host_direction(cast.normal));
            let (found, distance) = (Found::Collider(collider.id), space.host_length(distance as f64));
            RayHit { found, position, normal, distance, face, surface, tag: collider.tag }
        });
        let (start, length) = (to_floats(from), first.map_or(length, |hit| f64::from(hit.distance) * space.scale));
        self.search_pieces(
            query,
            |bounds| crosses(bounds, start, heading, length),
            |flight| {
                let is_nearer = |hit: &RayHit| match first {
                    Some(best) => (hit.distance, hit.found) < (best.distance, best.found),
                    None => hit.distance <= distance,
                };
                first = flight.meet_ray(space.host_point_precise(start), heading).filter(is_nearer).or(first);
            },
        );
        Ok(first)
    }

    /// Refills a list with the colliders and then the pieces that overlap a sphere, a capsule or a cuboid, each in
    /// order of id. A piece counts as its hull, and a mesh as its triangles and not as what they enclose.
    ///
    /// ```
    /// use flinders::{ColliderDef, Found, QueryDef, World};
    ///
    /// let (mut world, mut found) = (World::default(), Vec::new());
    /// let floor = world.add_collider(&ColliderDef::floor(0.0))?;
    /// world.overlap(&ColliderDef::sphere(1.0).position([0.0, 0.9, 0.0]), &QueryDef::default(), &mut found)?;
    /// assert_eq!(found, [Found::Collider(floor)]);
    /// # Ok::<(), flinders::Error>(())
    /// ```
    pub fn overlap(&self, shape: &ColliderDef, query: &QueryDef, found: &mut Vec<Found>) -> Result<(), Error> {
        let space = &self.state.context.settings.space;
        let centre = Vector::from(space.point("a shape's position", shape.position)?);
        let turn = Quat::from_units(ColliderPose::new(space, shape.position, shape.rotation)?.rotation).to_matrix();
        let (half_size, radius) = match Shape::new(shape, space, 1)? {
            Shape::Sphere { radius } => ([0; 3], radius),
            Shape::Capsule { radius, half_length } => ([0, half_length, 0], radius),
            Shape::Box { half_size } => (half_size, 0),
            Shape::Floor { .. } | Shape::Mesh { .. } | Shape::Remains { .. } => {
                return Err(Error::Invalid("an overlap's shape is a sphere, a capsule or a cuboid"));
            }
        };
        let corner = |index: usize| {
            [0, 1, 2].map(|axis| if index >> axis & 1 == 0 { -half_size[axis] } else { half_size[axis] })
        };
        let points: [Vec3; 8] = core::array::from_fn(|index| turn.apply(Vec3::from_units(corner(index), UNIT)));
        let (rounded, reach) =
            (Rounded { points: &points, radius: radius as f32 * UNIT }, Vector::from(half_size).length());
        let corners = points.map(|point| centre + point.to_units(1.0 / UNIT).into());
        let bounds = Bounds::around(corners).grow(i64::from(radius) + 8);

        found.clear();
        let near = self.state.colliders.list.iter().filter(|collider| collider.bounds().gap(&bounds) <= 0);
        let near = near.filter(|collider| collider.is_in(query.mask()));
        let met = near.filter(|collider| collider.overlaps(&rounded, centre, reach + i64::from(radius) + 8));
        found.extend(met.map(|collider| Found::Collider(collider.id)));
        self.search_pieces(
            query,
            |other| other.meets(&bounds.into()),
            |flight| {
                let Some(params) = BodyParams::of_part(flight.launch, flight.record.part) else { return };
                let offset = Vector::from(flight.entry.motion.position) - centre;
                let rotation = Quat::from_units(flight.entry.tumble.attitude_at(flight.context.now()).narrow());
                if rounded.overlaps_body(&params.turned(rotation), Vec3::from_units(offset.narrow(), UNIT)) {
                    found.push(Found::Piece(flight.id()));
                }
            },
        );
        found.sort_unstable();
        Ok(())
    }

    /// Visits, in no order, the pieces that a query wants and whose boxes pass a test.
    fn search_pieces(&self, query: &QueryDef, passes: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(Flight<'_>)) {
        let flights = &self.state.flights;
        if !query.pieces {
            return;
        }
        flights.pool.search(&flights.launches, &passes, |index| {
            let flight = flights.view(&self.state.context, flights.pool.record(index));
            let (Some(broken), Some((_, piece))) = (flight.launch.as_break(), flight.piece()) else { return };
            let (centre, radius) = (flight.entry.motion.position.into(), broken.distortion.length(piece.body.radius));
            let is_near = passes(&Bounds::between(centre, centre).grow(radius + 8).into());
            if is_near && broken.throw.collision_layers & query.collision_mask != 0 {
                visit(flight);
            }
        });
    }
}

impl Flight<'_> {
    /// `heading` is of unit length.
    fn meet_ray(&self, origin: [f64; 3], heading: [f64; 3]) -> Option<RayHit> {
        let drawn = self.draw_shard()?;
        let hit = drawn.cast(origin, heading)?;
        let [a, b, c] = drawn.mesh.triangles()[hit.triangle as usize].map(|corner| {
            let ([x, y, z], [across, up, along]) = (drawn.mesh.vertex(corner).position, drawn.transform.axes);
            [(across, x), (up, y), (along, z)]
                .into_iter()
                .fold(Vec3::ZERO, |sum, ([x, y, z], part)| sum + Vec3::new(x, y, z) * part)
        });
        let normal = ((b - a).try_normalize()?.cross((c - a).try_normalize()?)).try_normalize()?;
        let face = drawn.mesh.data().triangle_faces[hit.triangle as usize];
        Some(RayHit {
            found: Found::Piece(self.id()),
            position: [0, 1, 2].map(|axis| (origin[axis] + heading[axis] * hit.distance) as f32),
            normal: if hit.is_front { normal } else { -normal }.to_array(),
            distance: hit.distance as f32,
            face,
            surface: drawn.mesh.face_material(face),
            tag: self.tag(),
        })
    }
}

/// Whether a segment may pass through a box.
fn crosses(bounds: &Aabb, start: [f64; 3], heading: [f64; 3], length: f64) -> bool {
    let (mut enters, mut leaves) = (0.0, length);
    for axis in 0..3 {
        // Half a unit more keeps 0 from being divided by 0.
        let sides = [f64::from(bounds.least[axis]) - 0.5, f64::from(bounds.greatest[axis]) + 0.5];
        let [one, other] = sides.map(|side| (side - start[axis]) / heading[axis]);
        (enters, leaves) = (one.min(other).max(enters), one.max(other).min(leaves));
    }
    enters <= leaves
}
