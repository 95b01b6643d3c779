//! What a ray points at. It uses only exactly rounded operations, so it agrees on every machine.

use flinders_math::Vector;
use mint::Vector3;

use crate::geometry::Vec3;
use crate::space::EXTENT;
use crate::{Blow, DrawMesh, Error, FlightId, Meets, ObjectId, World};

type Point = [f64; 3];

/// A collider that is less than this many units before the target does not hide it.
const TOUCHING: f64 = 16.0;

/// What a [`Pick`] found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// An object.
    Object(ObjectId),
    /// A shard, collectable or not.
    Fragment(FlightId),
}

/// The nearest thing along a ray.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Pick {
    /// What it is.
    pub target: Target,
    /// Where the ray meets it.
    pub position: [f32; 3],
    /// How far along the ray that is, in lengths of its direction.
    pub distance: f32,
    /// The host's tag of the object or the break.
    pub tag: u64,
}

impl World {
    /// The nearest object or fragment along a ray, unless a collider is in the way. An object's own
    /// collider is never in the way: the ray stops at its mesh.
    ///
    /// ```
    /// use flinders::{Mesh, ObjectDef, Target, World};
    ///
    /// let mut world = World::default();
    /// let cube = world.add_object(&ObjectDef::new(&Mesh::cuboid([1.0; 3])?))?;
    /// let pick = world.pick([0.1, 0.2, 5.0], [0.0, 0.0, -1.0]);
    /// assert_eq!(pick.map(|pick| pick.target), Some(Target::Object(cube)));
    /// # Ok::<(), flinders::Error>(())
    /// ```
    pub fn pick(&self, origin: impl Into<Vector3<f32>>, direction: impl Into<Vector3<f32>>) -> Option<Pick> {
        self.pick_with(origin, direction, Meets::Everything)
    }

    /// [`pick`](Self::pick), with only some of the colliders in the way, or none.
    pub fn pick_with(
        &self,
        origin: impl Into<Vector3<f32>>,
        direction: impl Into<Vector3<f32>>,
        blockers: Meets,
    ) -> Option<Pick> {
        let widen = |vector: Vector3<f32>| <[f32; 3]>::from(vector).map(f64::from);
        let ray = Ray { origin: widen(origin.into()), direction: widen(direction.into()) };
        let objects = self.state.objects.list.iter().filter_map(|object| {
            let drawn = object.draw(&self.state.context.settings, 0.0, self.scratch.simd);
            let [min, max] = drawn.mesh.bounds().map(|corner| corner.map(f64::from));
            let half = ((Vec3::from(max) - min.into()) * 0.5).to_array();
            let radius =
                drawn.transform.axes.iter().zip(half).map(|(axis, half)| Vec3::from(*axis).length() * half).sum();
            let middle = drawn.transform.apply([0, 1, 2].map(|axis| (min[axis] + half[axis]) as f32));
            let distance = ray.passes(middle, radius).then(|| ray.meets(&drawn))??;
            Some((distance, Target::Object(object.id), object.throw.tag))
        });
        let fragments = self.flights().filter_map(|flight| {
            let broken = flight.launch.as_break()?;
            let radius = broken.distortion.length(flight.piece()?.1.body.radius) + 1;
            let is_near =
                ray.passes(flight.position(), self.state.context.settings.space.host_length(radius as f64).into());
            let distance = is_near.then(|| ray.meets(&flight.draw_shard()?))??;
            Some((distance, Target::Fragment(flight.id()), flight.tag()))
        });
        let (distance, target, tag) = objects.chain(fragments).min_by(|a, b| a.0.total_cmp(&b.0))?;
        let position = [0, 1, 2].map(|axis| (ray.origin[axis] + ray.direction[axis] * distance) as f32);
        (!self.is_hidden(&ray, distance, blockers.mask())).then_some(Pick {
            target,
            position,
            distance: distance as f32,
            tag,
        })
    }

    /// Whether a collider lies across a ray before it has gone a distance.
    fn is_hidden(&self, ray: &Ray, distance: f64, mask: u8) -> bool {
        let space = &self.state.context.settings.space;
        let at = |distance: f64| {
            [0, 1, 2].map(|axis| (ray.origin[axis] + ray.direction[axis] * distance - space.origin[axis]) * space.scale)
        };
        let (eye, target) = (at(0.0), at(distance));
        let way = (Vec3::from(eye) - target.into()).to_array();
        // The eye may be outside the world, and the target may lie in the very surface that it rests on.
        let within_world =
            (0..3).map(|axis| (EXTENT as f64 * way[axis].signum() - target[axis]) / way[axis]).fold(1.0, f64::min);
        let touching =
            (TOUCHING + Vec3::from(target).length() * f64::from(f32::EPSILON) * 4.0) / Vec3::from(way).length();
        let point = |share: f64| Vector::from([0, 1, 2].map(|axis| (target[axis] + way[axis] * share) as i64));
        let (from, to) = (point(within_world), point(touching));
        let is_an_objects = |id| self.state.objects.owner_of(id).is_some();
        touching < within_world
            && self
                .state
                .colliders
                .list
                .iter()
                .any(|collider| collider.mask & mask != 0 && collider.hides(from, to) && !is_an_objects(collider.id))
    }

    /// Does what a player's click along a ray does: explodes an explosive object, shoots any other structure
    /// with the default [`Blow`], or collects a collectable fragment that is at rest. Gives what it acted on.
    pub fn click(
        &mut self,
        origin: impl Into<Vector3<f32>>,
        direction: impl Into<Vector3<f32>>,
    ) -> Result<Option<Pick>, Error> {
        let direction = direction.into();
        let Some(pick) = self.pick(origin, direction) else { return Ok(None) };
        match pick.target {
            Target::Object(id) if self.object(id).is_some_and(|object| object.explosive) => {
                self.explode(id, Some(pick.position))?;
            }
            Target::Object(id) if self.remains(id).is_some() => {
                _ = self.hit(pick.position, direction, &Blow::default())?
            }
            Target::Fragment(id)
                if self.flight(id).is_some_and(|flight| flight.is_collectable() && flight.is_resting()) =>
            {
                self.collect(id)?;
            }
            _ => return Ok(None),
        }
        Ok(Some(pick))
    }
}

struct Ray {
    origin: Point,
    direction: Point,
}

impl Ray {
    fn passes(&self, centre: [f32; 3], radius: f64) -> bool {
        let direction = Vec3::from(self.direction);
        (Vec3::from(centre) - self.origin.into()).cross(direction).length() <= 1.01 * radius * direction.length()
    }

    fn meets(&self, drawn: &DrawMesh) -> Option<f64> {
        drawn.cast(self.origin, self.direction).map(|hit| hit.distance)
    }
}
