//! Objects that lose only what is hit, and what that held up.
//!
//! A structure is a fracture whose pieces stand until they are freed. All that it frees are flights of one break.

mod def;
mod footing;
mod free;
mod graph;
mod remains;
mod settle;
mod stored;
mod strike;
mod support;

use alloc::sync::Arc;

use flinders_math::{Digest, Digester, Quaternion};
use mint::Vector3;

pub use def::{Blow, StructureDef};
pub(crate) use free::Home;
pub use remains::Remains;
pub(crate) use settle::StructureBuffers;
pub(crate) use strike::{Knock, Strike};

use crate::collide::{Collider, ColliderPose, DAMAGEABLE, MeshCache, OBJECTS, Shape};
use crate::draw::NOT_A_FLIGHT;
use crate::error::{Error, ensure};
use crate::geometry::{Affine, Vec3};
use crate::space::{Placement, unit_vector};
use crate::span::to_fixed;
use crate::world::Command;
use crate::{DrawList, FlightId, Fracture, LaunchId, ObjectId, World};
use footing::Anchor;
use graph::Graph;

/// The part of an object that hits change.
#[derive(Clone)]
pub(crate) struct Structure {
    /// Where it was added. Its graph and its break are in that frame, wherever it has moved since.
    first_placement: Placement,
    grounded: bool,
    chips: bool,
    sturdiness: i64,
    layers: u32,
    pub remains: Remains,
    /// For each piece. The greatest value frees it.
    damage: Arc<[u16]>,
    anchors: Arc<[Anchor]>,
    /// The break that its pieces fly in, which it holds from the first that is freed.
    pub launch: Option<LaunchId>,
    /// Whether it has ever looked for the ground, and whether it must look again.
    has_footing: bool,
    is_shaken: bool,
    /// Whether pieces wait for room in the pool.
    is_waiting: bool,
    /// Whether no bond was near its limit when that was last worked out.
    is_at_ease: bool,
    /// These follow from the rest. The second is the strain that each piece bore while all was whole.
    graph: Arc<Graph>,
    borne: Arc<[f32]>,
}

impl Digest for Structure {
    fn digest(&self, digester: &mut Digester) {
        let Self { first_placement, grounded, chips, sturdiness, layers, remains, damage, anchors, launch, .. } = self;
        let Self { has_footing, is_shaken, is_waiting, is_at_ease, .. } = self;
        ((first_placement, grounded, chips), (sturdiness, layers, remains, launch)).digest(digester);
        (has_footing, is_shaken, is_waiting, is_at_ease).digest(digester);
        for (damage, anchors) in damage.chunks(3).zip(anchors.chunks(3)) {
            let pieces = damage.iter().zip(anchors).map(|(&damage, &anchor)| u64::from(damage) << 3 | anchor as u64);
            digester.word(pieces.fold(0, |word, piece| word << 19 | piece));
        }
    }
}

impl Structure {
    pub(crate) fn new(def: &StructureDef, fracture: &Fracture, placement: Placement) -> Result<Self, Error> {
        def.check_ranges()?;
        Ok(Self {
            grounded: def.grounded,
            chips: def.chips,
            sturdiness: to_fixed(def.sturdiness),
            layers: def.collision_layers,
            anchors: footing::given(def, fracture),
            ..Self::whole(fracture, placement)?
        })
    }

    fn whole(fracture: &Fracture, placement: Placement) -> Result<Self, Error> {
        placement.check(fracture.source())?;
        ensure(!fracture.pieces().is_empty(), "a structure needs pieces")?;
        ensure(Affine::of_placement(&placement).inverse().is_some(), "a structure cannot be scaled to nothing")?;
        let count = fracture.pieces().len();
        Ok(Self {
            first_placement: placement,
            grounded: true,
            chips: true,
            sturdiness: to_fixed(1.0),
            layers: 1,
            remains: Remains::whole(fracture),
            damage: core::iter::repeat_n(0, count).collect(),
            anchors: core::iter::repeat_n(Anchor::None, count).collect(),
            launch: None,
            has_footing: false,
            is_shaken: true,
            is_waiting: false,
            is_at_ease: false,
            graph: Graph::new(fracture, &placement).into(),
            borne: Arc::default(),
        })
    }

    /// With no id yet.
    pub(crate) fn collider(&self, tag: u64, cache: &mut MeshCache) -> Result<Collider, Error> {
        let shape = Shape::Remains { remains: self.remains.clone(), axes: self.first_placement.axes };
        let mut collider = Collider::new(shape, self.pose_at(&self.first_placement)?, cache)?;
        (collider.mask, collider.layers, collider.tag) = (OBJECTS | DAMAGEABLE, self.layers, tag);
        Ok(collider)
    }

    /// The pose of its collider when its object has a placement.
    pub(crate) fn pose_at(&self, placement: &Placement) -> Result<ColliderPose, Error> {
        let motion = self.motion(placement);
        let is_square = |one: usize, other: usize| {
            (motion.axes[one].dot(motion.axes[other]) - f64::from(u8::from(one == other))).abs() < 1e-3
        };
        let is_rigid = (0..9).all(|pair| is_square(pair / 3, pair % 3)) && motion.determinant() > 0.0;
        ensure(is_rigid, "a structure can be moved and turned, but keeps the scale that it was added with")?;
        Ok(ColliderPose { position: placement.translation, rotation: self.turn(placement).narrow() })
    }

    /// From where it was added to where it is.
    fn motion(&self, placement: &Placement) -> Affine {
        let back = Affine::of_placement(&self.first_placement).inverse().filter(|_| !self.is_unturned(placement));
        let way = Vec3::of(placement.translation) - Vec3::of(self.first_placement.translation);
        back.map_or(Affine { origin: way, ..Affine::IDENTITY }, |back| back.then(&Affine::of_placement(placement)))
    }

    fn is_unturned(&self, placement: &Placement) -> bool {
        placement.axes == self.first_placement.axes
    }

    fn turn(&self, placement: &Placement) -> Quaternion {
        if self.is_unturned(placement) { Quaternion::IDENTITY } else { self.motion(placement).rotation() }
    }

    /// Whether the next step has nothing to do for it.
    pub(crate) fn is_still(&self) -> bool {
        !self.is_shaken && !self.is_waiting
    }
}

impl World {
    /// Strikes every [structure](crate::ObjectDef::structure) near a point. It frees the pieces that it reaches and is
    /// strong enough for, and weakens the others. What they held up falls. Gives how many came loose in all.
    ///
    /// `toward` is the direction of the blow, and may be zero.
    ///
    /// ```
    /// use flinders::{Blow, CutDef, Fracture, Mesh, ObjectDef, StructureDef, Substance, World};
    ///
    /// let bricks = Fracture::new(&Mesh::cuboid([3.0, 2.0, 0.2])?, &CutDef::default().made_of(Substance::brickwork()))?;
    /// let mut world = World::default();
    /// let wall = world.add_object(&ObjectDef::breakable(&bricks).structure(StructureDef::default()))?;
    /// let loose = world.hit([0.0, 0.0, 0.1], [0.0, 0.0, -1.0], &Blow::default().reach(0.5))?;
    /// assert!(loose > 0 && world.remains(wall).unwrap().share() > 0.7);
    /// # Ok::<(), flinders::Error>(())
    /// ```
    pub fn hit(
        &mut self,
        point: impl Into<Vector3<f32>>,
        toward: impl Into<Vector3<f32>>,
        blow: &Blow,
    ) -> Result<u32, Error> {
        blow.check_ranges()?;
        let point = self.state.context.settings.space.point("a hit's point", point.into().into())?;
        let toward = Some(toward.into().into()).filter(|&toward| toward != [0.0; 3]);
        let toward = toward.map(|toward| unit_vector("a hit's direction", toward)).transpose()?;
        self.run(Command::Hit { point, toward, blow: blow.clone() }).map(|count| count as u32)
    }

    /// What stands of a structure, if anything does.
    pub fn remains(&self, object: ObjectId) -> Option<Remains> {
        Some(self.state.objects.get(object).ok()?.structure.as_ref()?.remains.clone())
    }

    /// Changes a list that this world has just drawn, so that each piece of a structure is a thing of its own which
    /// keeps its identity when it is freed. A baked file needs that.
    #[doc(hidden)]
    pub fn draw_apart(&self, list: &mut DrawList) {
        let identity =
            |object: ObjectId, piece: u32| NOT_A_FLIGHT | NOT_A_FLIGHT >> 2 | object.0 << 24 | u64::from(piece);
        for drawn in core::mem::take(&mut list.meshes) {
            let object = ObjectId(drawn.identity ^ NOT_A_FLIGHT);
            if let Some(remains) = self.remains(object) {
                let fracture = remains.fracture();
                list.meshes.extend(remains.pieces().map(|piece| {
                    let apart = fracture.draw_piece(&fracture.pieces()[piece as usize], drawn.transform);
                    apart.identity(identity(object, piece)).tag(drawn.tag)
                }));
            } else {
                let flight = self.flight(FlightId(drawn.identity));
                let own = flight.and_then(|it| Some(identity(it.launch.as_break()?.home?.object, it.record.part)));
                let own = own.unwrap_or(drawn.identity);
                list.meshes.push(drawn.identity(own));
            }
        }
    }
}
