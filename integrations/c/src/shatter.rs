//! Cutting and breaking.

use std::ffi::c_char;

use flinders::{Cut, CutDef, Fracture, Material, Meets, ShatterDef};
use flinders_assets::SubstanceFile;

use crate::boundary::{Out, choose, definition, initialise, optional_text};
use crate::effect::FlnEffect;
use crate::handle::Handle;
use crate::mesh::FlnMesh;
use crate::status::{FlnStatus, Outcome, guard};
use crate::vector::{FlnSpan, FlnTransform, FlnVec3};
use crate::world::{FlnLaunchId, FlnWorld};

/// A mesh cut ahead of time, so that breaking it is a copy.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FlnFracture {
    id: u64,
}

handle!(FlnFracture, Fracture, "fracture");

/// Solid pieces, or with no thickness whichever surface cut looks best.
pub const FLN_CUT_AUTO: u32 = 0;
/// Each face in four, until the parts are small enough.
pub const FLN_CUT_QUARTER: u32 = 1;
/// A triangle from each edge of a face to its centre.
pub const FLN_CUT_FAN: u32 = 2;
/// Irregular patches, smaller near the point struck.
pub const FLN_CUT_CHUNKS: u32 = 3;
/// Closed pieces that fill whatever encloses a volume, and chunks of any sheets.
pub const FLN_CUT_SOLID: u32 = 4;
/// Pieces bounce off every collider.
pub const FLN_MEETS_EVERYTHING: u32 = 0;
/// They pass through all.
pub const FLN_MEETS_NOTHING: u32 = 1;
/// They meet those that are not objects.
pub const FLN_MEETS_LEVEL: u32 = 2;
/// They meet objects.
pub const FLN_MEETS_OBJECTS: u32 = 3;
/// They meet those that are damageable.
pub const FLN_MEETS_DAMAGEABLE: u32 = 4;

const CUTS: &[Cut] = &[Cut::Auto, Cut::Quarter, Cut::Fan, Cut::Chunks, Cut::Solid];
pub(crate) const MEETS: &[Meets] =
    &[Meets::Everything, Meets::Nothing, Meets::Level, Meets::Objects, Meets::Damageable];

/// How to cut a mesh, in its own coordinates.
#[repr(C)]
pub struct FlnCutDef {
    size: u32,
    /// One of `FLN_CUT_`. Default: auto.
    cut: u32,
    /// The most pieces, up to 100,000. Default: 0, to suit the model.
    pieces: u32,
    /// The longest edge that quartering leaves. Default: 0, to suit the model.
    edge: f32,
    /// The wall of a solid, which it makes hollow, and the depth of a sheet; 0 cuts only the surface. Default: -1, to suit the model.
    thickness: f32,
    /// Whether the inside is of the sRGB colour `inside`. Default: no, it takes after the surface.
    has_inside: bool,
    inside: [u8; 3],
    /// Whether pieces are smaller near `struck`. Default: no.
    has_struck: bool,
    struck: FlnVec3,
    seed: u64,
    /// A substance, such as "stone" or "hollow wood", or the path of a substance file. Default: null, for what the materials say.
    made_of: *const c_char,
    /// If it is not 0, the inside is a plain white material with this tag, for one of your own.
    inside_tag: u64,
    /// The most triangles. Default: 0, for no limit.
    triangles: u32,
    /// For masses and a substance's lengths. Default: 1.
    units_per_metre: f32,
    /// If the normal is not zero, the one crack is the plane through this point.
    slice_point: FlnVec3,
    slice_normal: FlnVec3,
}

impl Default for FlnCutDef {
    fn default() -> Self {
        Self {
            size: own_size!(),
            cut: FLN_CUT_AUTO,
            pieces: 0,
            edge: 0.0,
            thickness: -1.0,
            has_inside: false,
            inside: [0; 3],
            has_struck: false,
            struck: FlnVec3::default(),
            seed: 0,
            made_of: std::ptr::null(),
            inside_tag: 0,
            triangles: 0,
            units_per_metre: 1.0,
            slice_point: FlnVec3::default(),
            slice_normal: FlnVec3::default(),
        }
    }
}

impl FlnCutDef {
    unsafe fn resolve(&self) -> Outcome<CutDef> {
        let mut def = CutDef::default().cut(choose(CUTS, self.cut, "cut")?).seed(self.seed);
        def.pieces = (self.pieces != 0).then_some(self.pieces);
        def.size = (self.edge != 0.0).then_some(self.edge);
        def.thickness = (self.thickness != -1.0).then_some(self.thickness);
        def.inside = self.has_inside.then_some(self.inside);
        def.struck = self.has_struck.then(|| self.struck.into());
        let made_of = unsafe { optional_text(self.made_of, "made_of") }?;
        def.made_of = made_of.map(SubstanceFile::load).transpose()?.map(|file| file.substance);
        def.inside_material = (self.inside_tag != 0).then(|| Material::default().name("inside").tag(self.inside_tag));
        def.triangles = (self.triangles != 0).then_some(self.triangles);
        def.slice = Some([self.slice_point.into(), self.slice_normal.into()]).filter(|plane| plane[1] != [0.0; 3]);
        Ok(def.units_per_metre(self.units_per_metre))
    }
}

/// How a break throws its pieces. Points and velocities are in your units; spans in metres, seconds and degrees.
#[repr(C)]
pub struct FlnShatterDef {
    size: u32,
    /// Where the model is. Default: as it was made.
    transform: FlnTransform,
    /// The object's own velocity, which every piece takes on.
    velocity: FlnVec3,
    /// The point that pieces fly away from, if `has_struck`. Default: the middle of the model.
    struck: FlnVec3,
    /// Their speed away from it. Default: 1 to 2.6.
    speed: FlnSpan,
    /// Added upwards. Default: 1.5 to 3.6.
    lift: FlnSpan,
    /// Added along each axis. Default: -0.4 to 0.4.
    scatter: FlnSpan,
    /// Degrees a second. Default: 120 to 620.
    spin: FlnSpan,
    /// Multiplies the world's. Default: 1.
    gravity: FlnSpan,
    /// The speed falls by a factor of e this many times a second. Default: 0.
    drag: FlnSpan,
    /// Default: 0.3, which stands for a substance's own.
    bounce: FlnSpan,
    /// Default: 0.6, which does too.
    friction: FlnSpan,
    /// Seconds until a piece has shrunk away. Default: 0, for never.
    life: FlnSpan,
    /// One of `FLN_MEETS_`. Default: everything.
    meets: u32,
    /// The speed under classic rules, which use none of the spans. Default: 100.
    classic_speed: i32,
    has_struck: bool,
    has_key: bool,
    /// Whether the pieces are fragments to be collected.
    collectable: bool,
    /// Whether each piece's end is an event.
    reports_ends: bool,
    /// If `has_key`, breaks of one model with the same key fly alike.
    key: u64,
    /// Comes back in events.
    tag: u64,
    /// The direction of the blow. Default: zero, for through a flat model from the side struck, and else none.
    toward: FlnVec3,
    /// A bit for each of 32 layers that the pieces are on. Default: 1.
    collision_layers: u32,
    /// The layers whose colliders and pieces they meet. Default: all.
    collision_mask: u32,
    /// A piece that hits a collider this fast breaks again. Default: -1, for never.
    rebreak_speed: f32,
    /// A piece that is less than this across is never broken again. Default: 0.2.
    least_size: f32,
    /// A slower hit does not fire `on_hit`. Default: 2.
    on_hit_speed: f32,
    /// Fired where a piece hits a collider. Default: none.
    on_hit: FlnEffect,
    /// Whether the pieces fly as points, which is far cheaper but makes no heaps.
    grit: bool,
}

impl Default for FlnShatterDef {
    fn default() -> Self {
        let def = ShatterDef::default();
        Self {
            size: own_size!(),
            transform: def.transform.into(),
            velocity: def.velocity.into(),
            struck: FlnVec3::default(),
            speed: def.speed.into(),
            lift: def.lift.into(),
            scatter: def.scatter.into(),
            spin: def.spin.into(),
            gravity: def.gravity.into(),
            drag: def.drag.into(),
            bounce: def.bounce.into(),
            friction: def.friction.into(),
            life: def.life.into(),
            meets: FLN_MEETS_EVERYTHING,
            classic_speed: def.classic_speed,
            has_struck: false,
            has_key: false,
            collectable: def.collectable,
            reports_ends: def.reports_ends,
            key: 0,
            tag: def.tag,
            toward: FlnVec3::default(),
            collision_layers: def.collision_layers,
            collision_mask: def.collision_mask,
            rebreak_speed: -1.0,
            least_size: def.least_size,
            on_hit_speed: def.on_hit_speed,
            on_hit: FlnEffect::new(0),
            grit: def.grit,
        }
    }
}

impl FlnShatterDef {
    pub(crate) fn resolve(&self) -> Outcome<ShatterDef> {
        let mut def = ShatterDef::default()
            .transform(self.transform.into())
            .velocity(self.velocity)
            .speed(self.speed)
            .lift(self.lift)
            .scatter(self.scatter)
            .spin(self.spin)
            .gravity(self.gravity)
            .drag(self.drag)
            .life(self.life)
            .meets(choose(MEETS, self.meets, "meets")?)
            .classic_speed(self.classic_speed)
            .collectable(self.collectable)
            .reports_ends(self.reports_ends)
            .collision_layers(self.collision_layers)
            .collision_mask(self.collision_mask)
            .least_size(self.least_size)
            .on_hit_speed(self.on_hit_speed)
            .grit(self.grit)
            .tag(self.tag);
        def.rebreak_speed = Some(self.rebreak_speed).filter(|&speed| speed != -1.0);
        def.on_hit = self.on_hit.get_any()?;
        def.struck = self.has_struck.then(|| self.struck.into());
        // A setter would put even the default before a substance's.
        (def.bounce, def.friction) = (self.bounce.into(), self.friction.into());
        def.toward = Some(self.toward.into()).filter(|toward| *toward != [0.0; 3]);
        def.key = self.has_key.then_some(self.key);
        Ok(def)
    }
}

/// See `fln_cut_def()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_cut_def_init(def: *mut FlnCutDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// See `fln_shatter_def()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_shatter_def_init(def: *mut FlnShatterDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// Cuts a mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_fracture_create(
    mesh: FlnMesh,
    def: *const FlnCutDef,
    fracture: *mut FlnFracture,
) -> FlnStatus {
    unsafe { FlnFracture::create(fracture, || Ok(Fracture::new(&mesh.get()?, &definition(def, "def")?.resolve()?)?)) }
}

/// Cuts a mesh in whole units as the classic rules do, keeping the first `most` pieces. `radius` is the
/// object's; 0 takes it from the mesh.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_fracture_create_classic(
    mesh: FlnMesh,
    radius: u32,
    most: u32,
    fracture: *mut FlnFracture,
) -> FlnStatus {
    unsafe {
        FlnFracture::create(fracture, || Ok(Fracture::classic(&mesh.get()?, (radius != 0).then_some(radius), most)?))
    }
}

/// How many pieces there are.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_fracture_piece_count(fracture: FlnFracture, count: *mut u32) -> FlnStatus {
    guard(|| unsafe { Out::new(count, "count") }?.put(fracture.get()?.pieces().len() as u32))
}

/// Lets go of a fracture.
#[unsafe(no_mangle)]
pub extern "C" fn fln_fracture_destroy(fracture: FlnFracture) -> FlnStatus {
    fracture.destroy()
}

/// Breaks a model: each piece becomes a flight, where it was in the model.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_shatter(
    world: FlnWorld,
    fracture: FlnFracture,
    def: *const FlnShatterDef,
    launch: *mut FlnLaunchId,
) -> FlnStatus {
    guard(|| unsafe {
        let (fracture, def) = (fracture.get()?, definition(def, "def")?.resolve()?);
        Out::new(launch, "launch")?.put(world.run(|world| world.shatter(&fracture, &def))?.to_bits())
    })
}
