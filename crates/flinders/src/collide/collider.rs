mod inside;
mod surface;

use flinders_math::{Digest, Digester, Quaternion, UNIT_BITS, Vector, digest};

use super::shape::{CENTRE_GRAIN, MeshCache, Shape, Solid};
use super::{Bounds, Clearance, ColliderDef, DAMAGEABLE, LEVEL, Mask, OBJECTS, Path};
use crate::error::Error;
use crate::space::{EXTENT, Space, rotation};
use crate::span::to_fixed;
use crate::{ColliderId, Simd};

/// A position, which may be far outside the world, and a rotation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ColliderPose {
    pub position: [i64; 3],
    pub rotation: [i32; 4],
}

digest!(ColliderPose { position, rotation });

impl ColliderPose {
    pub(crate) fn new(space: &Space, position: [f32; 3], quaternion: [f32; 4]) -> Result<Self, Error> {
        Ok(Self { position: space.far_point(position)?, rotation: rotation(quaternion)?.narrow() })
    }
}

/// A pose, ready to map points to and from a collider's own frame.
#[derive(Clone, Copy, PartialEq)]
struct Frame {
    origin: Vector,
    rotation: Option<Quaternion>,
}

impl Frame {
    fn new(pose: &ColliderPose, centre: Vector) -> Result<Self, Error> {
        let rotation = Some(Quaternion::from(pose.rotation)).filter(|turn| turn.vector != Vector::ZERO);
        let mut frame = Self { origin: pose.position.into(), rotation };
        frame.origin += frame.turn(centre.div_round(CENTRE_GRAIN)) * CENTRE_GRAIN;
        if frame.origin.max_abs() > EXTENT {
            return Err(Error::Invalid("the collider is outside the world: change the world's origin or scale"));
        }
        Ok(frame)
    }

    #[inline(always)]
    fn local(&self, point: Vector) -> Vector {
        self.turn_back(point - self.origin)
    }

    #[inline(always)]
    fn turn_back(&self, direction: Vector) -> Vector {
        self.rotation.map_or(direction, |rotation| rotation.inverse().rotate(direction))
    }

    #[inline(always)]
    fn turn(&self, direction: Vector) -> Vector {
        self.rotation.map_or(direction, |rotation| rotation.rotate(direction))
    }

    #[inline(always)]
    fn turn_touch(&self, touch: Touch) -> Touch {
        Touch { normal: self.turn(touch.normal), ..touch }
    }

    fn quaternion(&self) -> Quaternion {
        self.rotation.unwrap_or(Quaternion::IDENTITY)
    }
}

/// A move that ends near a surface or beyond it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Touch {
    /// The unit normal on the side where the move began.
    pub normal: Vector,
    /// How far the move's start is from the surface.
    pub start: i64,
    /// How far its end is: less than 0 beyond the surface.
    pub end: i64,
    /// If it passes through, at what fraction of the way.
    pub crossing: Option<i64>,
}

#[derive(Clone)]
pub(crate) struct Collider {
    pub id: ColliderId,
    pub shape: Shape,
    pub pose: ColliderPose,
    /// Where it was in the last step. It sweeps from there in the next.
    pub last_pose: ColliderPose,
    pub bounce: i64,
    pub friction: i64,
    /// Its kinds.
    pub mask: u8,
    pub layers: u32,
    pub tag: u64,
    derived: Derived,
}

#[derive(Clone)]
struct Derived {
    solid: Solid,
    centre: Vector,
    frame: Frame,
    last_frame: Frame,
    /// Around all of its sweep.
    bounds: Bounds,
    /// No point in the bounds moves farther in the sweep, as the collider sees it.
    travel: i64,
}

impl Digest for Collider {
    fn digest(&self, digester: &mut Digester) {
        let Self { id, shape, pose, last_pose, bounce, friction, mask, layers, tag, derived: _ } = self;
        ((id, shape, pose, last_pose), (bounce, friction, mask, tag), layers).digest(digester);
    }
}

impl Collider {
    /// A collider with no id yet.
    pub(crate) fn from_def(def: &ColliderDef, space: &Space, up: i64, cache: &mut MeshCache) -> Result<Self, Error> {
        def.check_ranges()?;
        let (bounce, friction) = (to_fixed(def.bounce), to_fixed(def.friction));
        let mask = if def.object { OBJECTS } else { LEVEL } | if def.damageable { DAMAGEABLE } else { 0 };
        let shape = Shape::new(def, space, up)?;
        cache.offer(&def.prepared);
        // A level floor is the same everywhere, so the world's origin may be far from its own.
        let is_level_floor = matches!(shape, Shape::Floor { .. }) && def.rotation[..3] == [0.0; 3];
        let under_origin = [space.origin[0] as f32, def.position[1], space.origin[2] as f32];
        let pose = ColliderPose::new(space, if is_level_floor { under_origin } else { def.position }, def.rotation)?;
        Ok(Self {
            bounce,
            friction,
            mask,
            layers: def.collision_layers,
            tag: def.tag,
            ..Self::new(shape, pose, cache)?
        })
    }

    /// A plain, still part of the level with no id yet.
    pub(crate) fn new(shape: Shape, pose: ColliderPose, cache: &mut MeshCache) -> Result<Self, Error> {
        let centre = shape.centre()?;
        let frame = Frame::new(&pose, centre)?;
        let solid = shape.solid(centre, cache);
        let derived = Derived { solid, centre, frame, last_frame: frame, bounds: Bounds::default(), travel: 0 };
        let (id, unchanged) = (ColliderId(0), to_fixed(1.0));
        let mut collider = Self {
            id,
            shape,
            pose,
            last_pose: pose,
            bounce: unchanged,
            friction: unchanged,
            mask: LEVEL,
            layers: 1,
            tag: 0,
            derived,
        };
        collider.measure_sweep();
        Ok(collider)
    }

    pub(crate) fn move_to(&mut self, pose: ColliderPose) -> Result<(), Error> {
        self.derived.frame = Frame::new(&pose, self.derived.centre)?;
        self.pose = pose;
        self.measure_sweep();
        Ok(())
    }

    /// Ends its sweep.
    pub(crate) fn arrive(&mut self) {
        (self.last_pose, self.derived.last_frame) = (self.pose, self.derived.frame);
        self.measure_sweep();
    }

    fn measure_sweep(&mut self) {
        let Derived { centre, frame, last_frame, .. } = self.derived;
        let whole_world = Bounds::default().grow(2 * EXTENT);
        let bounds = self.shape.bounds().map_or(whole_world, |own| {
            let placed = |frame: Frame| own.corners().map(move |corner| frame.turn(corner - centre) + frame.origin);
            Bounds::around(placed(frame).chain(placed(last_frame))).grow(8)
        });
        let turn = self.turn().vector.length();
        let span = (bounds.max - bounds.min).length() + (bounds.min - frame.origin).length();
        let swing = ((span >> 4) * turn) >> (UNIT_BITS - 6);
        let travel = if frame == last_frame { 0 } else { (frame.origin - last_frame.origin).length() + swing + 8 };
        (self.derived.bounds, self.derived.travel) = (bounds.grow(swing), travel);
    }

    #[inline(always)]
    pub(crate) fn is_in(&self, mask: Mask) -> bool {
        (self.mask & mask.kinds != 0) & (self.layers & mask.layers != 0)
    }

    #[inline(always)]
    pub(crate) fn bounds(&self) -> &Bounds {
        &self.derived.bounds
    }

    #[inline(always)]
    pub(crate) fn travel(&self) -> i64 {
        self.derived.travel
    }

    #[inline(always)]
    pub(crate) fn is_moving(&self) -> bool {
        self.derived.travel != 0
    }

    /// How it turns in its sweep.
    pub(crate) fn turn(&self) -> Quaternion {
        let Derived { frame, last_frame, .. } = &self.derived;
        if frame.rotation == last_frame.rotation {
            return Quaternion::IDENTITY;
        }
        last_frame.quaternion().inverse().then(frame.quaternion())
    }

    /// How far its sweep takes a point that is fixed to it.
    pub(crate) fn carry(&self, point: Vector) -> Vector {
        let Derived { frame, last_frame, .. } = &self.derived;
        let local = last_frame.local(point);
        frame.turn(local) - last_frame.turn(local) + frame.origin - last_frame.origin
    }

    /// The face and material of one of its parts.
    pub(crate) fn source(&self, part: u32) -> [u32; 2] {
        match &self.derived.solid {
            Solid::Triangles(surface) => surface.sources[part as usize],
            Solid::Floor { .. } | Solid::Round(_) => [0; 2],
        }
    }

    /// Finds the parts that a move passes through, or ends nearer to than `reach`. Gives about
    /// the room that the others leave it.
    #[inline(always)]
    pub(super) fn sweep(&self, simd: Simd, path: &Path, reach: i64, mut found: impl FnMut(u32, Touch)) -> Clearance {
        let frame = &self.derived.frame;
        let (from, to) = self.local_move(path);
        let mut found = |part, touch| found(part, frame.turn_touch(touch));
        let (touch, gap) = match &self.derived.solid {
            Solid::Triangles(surface) => {
                let (velocity, pull) = (frame.turn_back(path.velocity), frame.turn_back(path.pull));
                return surface.sweep(simd, &Path { from, to, velocity, pull, ..*path }, reach, found);
            }
            &Solid::Floor { up } => (touch_plane(Shape::floor_normal(up), 0, from, to, reach), to.y * up.signum()),
            Solid::Round(round) => (round.touch(from, to, reach), round.distance(to)),
        };
        Clearance::all_round(touch.map_or(gap - reach, |touch| {
            found(0, touch);
            i64::MAX
        }))
    }

    /// What a sweep would find of one part.
    #[inline(always)]
    pub(crate) fn touch(&self, part: u32, path: &Path, reach: i64) -> Option<Touch> {
        let (from, to) = self.local_move(path);
        let touch = match &self.derived.solid {
            Solid::Triangles(surface) => surface.touch(part, (from, to), surface.measure(part, to), reach),
            &Solid::Floor { up } => touch_plane(Shape::floor_normal(up), 0, from, to, reach),
            Solid::Round(round) => round.touch(from, to, reach),
        };
        touch.map(|touch| self.derived.frame.turn_touch(touch))
    }

    /// A move as the collider sees it, which may itself be moving.
    #[inline(always)]
    fn local_move(&self, path: &Path) -> (Vector, Vector) {
        (self.derived.last_frame.local(path.from), self.derived.frame.local(path.to))
    }

    /// Whether it is between an eye and a point. A stand-in does not hide what is inside it.
    pub(crate) fn hides(&self, eye: Vector, point: Vector) -> bool {
        self.bounds().gap(&Bounds::between(eye, point)) <= 0
            && self.cast(eye, point).is_some()
            && (!self.is_stand_in() || self.cast(point, eye).is_some())
    }

    /// The fraction of the way at which a segment first meets it, the part, and the normal there.
    pub(super) fn cast(&self, from: Vector, to: Vector) -> Option<(i64, u32, Vector)> {
        let (from, to) = (self.derived.frame.local(from), self.derived.frame.local(to));
        let (time, part, normal) = match &self.derived.solid {
            Solid::Triangles(surface) => {
                surface.cast(from, to).map(|(time, part)| (time, part, surface.normal_facing(part, from)))
            }
            Solid::Floor { up } => {
                let touch = touch_plane(Shape::floor_normal(*up), 0, from, to, 1)?;
                (from.y * up >= 0 && touch.end < touch.start).then_some((touch.crossing?, 0, touch.normal))
            }
            Solid::Round(round) => round.enter(from, to).map(|(time, normal)| (time, 0, normal)),
        }?;
        Some((time, part, self.derived.frame.turn(normal)))
    }
}

#[inline(always)]
pub(super) fn touch_plane(normal: Vector, distance: i64, from: Vector, to: Vector, reach: i64) -> Option<Touch> {
    let (start, end) = ((from.along(normal) - distance).max(0), to.along(normal) - distance);
    let crossing = || (end <= 0).then(|| (start << UNIT_BITS) / (start - end).max(1));
    (end < reach).then(|| Touch { normal, start, end, crossing: crossing() })
}
