use crate::{ColliderId, Effect, Fracture, Mesh, MorphDef, ObjectId, ShatterDef, StructureDef, Transform};

/// A model that stands in the world, is drawn and picked with it, and may go off.
///
/// ```
/// use flinders::{Cut, CutDef, Fracture, Mesh, ObjectDef, ShatterDef, World};
///
/// let fragments = Fracture::new(&Mesh::cuboid([1.0; 3])?, &CutDef::default().cut(Cut::Fan))?;
/// let mut world = World::default();
/// world.add_object(&ObjectDef::breakable(&fragments).fuse(0.5).shatter(ShatterDef::default().collectable(true)))?;
/// (0..30).for_each(|_| world.step());
/// assert_eq!(world.flight_count(), 24);
/// # Ok::<(), flinders::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ObjectDef {
    pub(super) mesh: Mesh,
    pub(super) fracture: Option<Fracture>,
    /// Default: as the model was made.
    pub transform: Transform,
    /// How its pieces fly. The object's own transform and tag take the place of this one's.
    pub shatter: ShatterDef,
    /// Seconds until it explodes by itself. While the pool has no room at all, the fuse stays at 0
    /// and the object waits. Default: none.
    pub fuse: Option<f32>,
    /// Whether a [click](crate::World::click) explodes it. Default: no.
    pub explosive: bool,
    /// Fired from its middle when it explodes. Default: none.
    pub effect: Option<Effect>,
    /// A collider that is removed when the object goes. Default: none.
    pub collider: Option<ColliderId>,
    /// How it changes shape. It is drawn and picked in its pose, and breaks in it. Default: none.
    pub morph: Option<MorphDef>,
    /// Has it lose only the pieces that are [hit](crate::World::hit), and what they held up. It must be breakable. It
    /// then has a collider of its own, and cannot morph. Default: none, so it breaks all at once.
    pub structure: Option<StructureDef>,
    /// Comes back in events, picks and draw lists. Default: 0.
    pub tag: u64,
}

impl ObjectDef {
    /// A model that cannot break.
    pub fn new(mesh: &Mesh) -> Self {
        Self {
            mesh: mesh.clone(),
            fracture: None,
            transform: Transform::IDENTITY,
            shatter: ShatterDef::default(),
            fuse: None,
            explosive: false,
            effect: None,
            collider: None,
            morph: None,
            structure: None,
            tag: 0,
        }
    }

    /// The model that a fracture was cut from, which breaks into its pieces.
    pub fn breakable(fracture: &Fracture) -> Self {
        Self { fracture: Some(fracture.clone()), ..Self::new(fracture.source()) }
    }
}

setters!(ObjectDef {
    transform: Transform,
    shatter: ShatterDef,
    fuse: f32 => Some(fuse),
    explosive: bool,
    effect: &Effect => Some(effect.clone()),
    collider: ColliderId => Some(collider),
    morph: MorphDef => Some(morph),
    structure: StructureDef => Some(structure),
    tag: u64,
});

/// An object as it is now.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ObjectInfo {
    /// Its id.
    pub id: ObjectId,
    /// Its model, as it was given.
    pub mesh: Mesh,
    /// Where it is.
    pub transform: Transform,
    /// Seconds until it explodes by itself.
    pub fuse: Option<f32>,
    /// Whether a click explodes it.
    pub explosive: bool,
    /// The collider that goes with it.
    pub collider: Option<ColliderId>,
    /// The host's tag.
    pub tag: u64,
}
