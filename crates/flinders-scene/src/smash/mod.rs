//! A world in which to break any one model, whatever its size and wherever it is.

mod ground;
mod shot;
mod units;

use flinders::{
    ColliderDef, CutDef, DrawList, DrawMesh, Error, Fracture, Mesh, ObjectDef, Rules, ShatterDef, Span, StructureDef,
    Transform, World, WorldDef,
};

use ground::{heights, open_ground, top_of_solid};
pub use shot::Shot;
pub use units::Units;

type Point = [f32; 3];

/// A model may be this many metres from corner to corner. The world counts in 65,536ths of a metre, and in up to 1 km.
const METRES: std::ops::RangeInclusive<f32> = 0.001..=1000.0;
/// Faster spins than this, in degrees a second, seem to stand still or go backwards at 60 steps a second.
const FASTEST_SPIN: f32 = 2400.0;
/// A little short of the world's edge.
const REACH_METRES: f32 = 16_000.0;
/// The diagonal of the classic reference box.
const CLASSIC_DIAGONAL: f32 = 1773.0;
const MODERN_SIZES: std::ops::RangeInclusive<f32> = 1e-7..=1e11;
/// A model whose diagonal is in this range is taken to be in classic units already.
const CLASSIC_SIZES: std::ops::RangeInclusive<f32> = 128.0..=65_536.0;
const CLASSIC_SHARDS: u32 = 10;
const CLASSIC_SPEED: f32 = 100.0;
/// The pool has this many times the first pieces, if they break again.
const ROOM_TO_REBREAK: u32 = 32;
/// Pieces are finer at only the first so many hits.
const MOST_FINER: usize = 64;

/// How to set up a [`Smash`]. Points and lengths are the model's own.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SmashDef {
    /// Default: modern.
    pub rules: Rules,
    /// Chooses the cut and the throw. Default: 0.
    pub seed: u64,
    /// Its seed, its units and its point struck are replaced. Classic rules read only its `pieces`.
    pub cut: CutDef,
    /// The point struck; under classic rules, in the world's units. Default: the middle.
    pub struck: Option<Point>,
    /// The direction of the blow, under modern rules. Default: through a flat model, and else none.
    pub toward: Option<Point>,
    /// Points with the radii that blows at them reach, a second apart. With any the model is a structure, and loses
    /// only what they take. They are for modern rules. Default: none.
    pub hits: Vec<[f32; 4]>,
    /// Whether the pieces fly as points. Default: no.
    pub grit: bool,
    /// The speed of a landing, in metres a second, that breaks a piece again. Default: none does.
    pub rebreak_speed: Option<f32>,
    /// Multiplies the speed of the pieces. Default: 1.
    pub force: f32,
    /// Whether the model was made with +y down, for the console, and so in classic units. Default: no.
    pub y_down: bool,
    /// How many of the model's units make a metre, under modern rules. Default: [guessed](Units::guess).
    pub units_per_metre: Option<f32>,
    /// What the pieces land on. Default: a flat floor at the model's lowest point.
    pub level: Option<SmashLevel>,
}

impl Default for SmashDef {
    fn default() -> Self {
        Self {
            rules: Rules::modern(),
            seed: 0,
            cut: CutDef::default(),
            struck: None,
            toward: None,
            hits: Vec::new(),
            grit: false,
            rebreak_speed: None,
            force: 1.0,
            y_down: false,
            units_per_metre: None,
            level: None,
        }
    }
}

/// A level for a [`Smash`], in the same units as the model.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SmashLevel {
    /// Its triangles.
    pub mesh: Mesh,
    /// Where the mesh's origin is in the model's coordinates. Default: zero.
    pub offset: Point,
    /// Whether it was made with +y down. Default: no.
    pub y_down: bool,
    /// A point of the mesh's coordinates: the level is moved so that the model stands on the first
    /// surface under it. Default: none, so it is moved only if the model would be buried.
    pub place: Option<Point>,
}

impl SmashLevel {
    /// A level in the model's own coordinates.
    pub fn new(mesh: &Mesh) -> Self {
        Self { mesh: mesh.clone(), offset: [0.0; 3], y_down: false, place: None }
    }
}

/// How a model sits in its level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Footing {
    /// There is ground under it.
    Sound,
    /// It was in a solid, or there was ground only above it, so the level was moved until it stood on that solid or on
    /// open ground nearby.
    Unburied,
    /// There is no ground above or below it.
    Groundless,
}

/// A model, cut and ready to break, and a world scaled to it.
///
/// The world has the model's own coordinates, with two exceptions. A model whose y points the other
/// way from the rules' is turned half a turn about x. Under classic rules one that is too small or
/// too large to be in classic units is scaled to the size of the reference box, unless it or its level
/// was made with +y down. [`stance`](#structfield.stance) says what was done.
///
/// ```
/// use flinders_scene::{Smash, SmashDef};
///
/// let mut smash = Smash::new(&flinders::Mesh::cuboid([500.0; 3])?, &SmashDef::default())?;
/// smash.strike()?;
/// while !smash.world.is_still() {
///     smash.world.step();
/// }
/// assert_eq!(smash.world.resting_count() as usize, smash.fracture.pieces().len());
/// # Ok::<(), flinders::Error>(())
/// ```
#[non_exhaustive]
pub struct Smash {
    /// It has the floor or the level, and room for one break.
    pub world: World,
    /// The pieces. Its source is the model as it stands in the world.
    pub fracture: Fracture,
    /// How [`strike`](Self::strike) throws them.
    pub throw: ShatterDef,
    /// The blows that take the place of that, if there are any.
    pub shots: Vec<Shot>,
    /// The level as it stands in the world.
    pub level: Option<DrawMesh>,
    /// How the model sits in it.
    pub footing: Footing,
    /// What the model's x, y and z were multiplied by to give the world's.
    pub stance: Point,
    /// The model's units, under modern rules.
    pub units: Units,
    /// A box that is worth watching: around the model, and down to the ground under it.
    pub arena: [Point; 2],
}

impl Smash {
    /// Cuts a model and makes its world.
    pub fn new(model: &Mesh, def: &SmashDef) -> Result<Self, Error> {
        let is_classic = def.rules.is_classic();
        let own_size = diagonal(model.bounds());
        if !is_classic && own_size > 0.0 && !MODERN_SIZES.contains(&own_size) {
            return Err(Error::Invalid("the model must be from 1e-7 to 1e11 units across: scale it"));
        }
        let is_from_console = def.y_down || def.level.as_ref().is_some_and(|level| level.y_down);
        let units = def.units_per_metre.map_or(Units::guess(own_size, is_from_console), Units::given);
        if !is_classic && own_size > 0.0 && !METRES.contains(&(own_size / units.per_metre)) {
            return Err(Error::Invalid("in the units given, the model must be from 1 mm to 1 km across"));
        }
        let is_rescaled = is_classic && !is_from_console && own_size > 0.0 && !CLASSIC_SIZES.contains(&own_size);
        let scale = if is_rescaled { CLASSIC_DIAGONAL / own_size } else { 1.0 };
        let stance = |y_down: bool| if y_down == is_classic { [scale; 3] } else { [scale, -scale, -scale] };
        let model = stretched(model, stance(def.y_down))?;
        let (bounds, up) = (model.bounds(), def.rules.up()[1]);
        let struck = def.struck.map(|point| if is_classic { point } else { times(point, stance(def.y_down)) });
        let place = |&[x, y, z, radius]: &[f32; 4]| (times([x, y, z], stance(def.y_down)), radius);
        let hits = Vec::from_iter(def.hits.iter().map(place));
        let fracture = if is_classic {
            Fracture::classic(&model, None, def.cut.pieces.map_or(CLASSIC_SHARDS, |most| most.min(CLASSIC_SHARDS)))?
        } else {
            let mut cut = def.cut.clone().seed(def.seed).units_per_metre(units.per_metre.clamp(1e-12, 1e15));
            cut.slice = cut.slice.map(|plane| plane.map(|vector| times(vector, stance(def.y_down))));
            // Finer pieces in the middle of a solid would only be hidden.
            cut.struck = struck.or((!cut.makes_solids()).then(|| middle(bounds)));
            cut.finer_at = hits.iter().take(MOST_FINER).map(|&([x, y, z], radius)| [x, y, z, radius]).collect();
            Fracture::new(&model, &cut)?
        };

        let placed =
            def.level.as_ref().map(|level| place_level(level, stance(level.y_down), bounds, up)).transpose()?;
        let (level, footing) = placed.map_or((None, Footing::Sound), |(level, footing)| (Some(level), footing));
        let (mut settings, pace) = fit_world(bounds, level.as_ref(), up, units);
        let room =
            fracture.pieces().len().max(1) as u32 * if def.rebreak_speed.is_some() { ROOM_TO_REBREAK } else { 1 };
        settings = settings.rules(def.rules.clone()).seed(def.seed).capacity(room);
        let mut world = World::new(&settings)?;
        world.add_collider(&match &level {
            Some(level) => ColliderDef::mesh(&level.mesh).position(level.transform.translation),
            None => ColliderDef::floor(foot(bounds, up)[1]),
        })?;
        let is_driven = def.toward.is_some() || def.cut.makes_solids() && is_flat(bounds);
        let mut throw = throw(bounds, is_driven, def.force, pace, units.tempo(own_size));
        if fracture.substances().iter().all(|substance| substance.bounce.is_none()) {
            throw = throw.bounce(Span::new(0.28, 0.42));
        }
        throw.toward = def.toward.map(|toward| times(toward, stance(def.y_down)));
        throw.struck = struck.or_else(|| (!is_classic).then(|| usual_blow(bounds)));
        (throw.grit, throw.rebreak_speed) = (def.grit, def.rebreak_speed);
        let (speed, metre) = (def.force * pace * units.tempo(own_size), settings.units_per_metre);
        throw.least_size = (own_size / metre / 16.0).clamp(0.001, 10_000.0);
        let shots =
            hits.iter().map(|&(point, radius)| Shot::at(point, radius / metre, throw.toward, bounds, speed)).collect();
        let arena = arena(bounds, level.as_ref(), up, def.force);
        Ok(Self { world, fracture, throw, shots, level, footing, stance: stance(def.y_down), units, arena })
    }

    /// The throw that suits an upright model with this box, for breaking it in another world.
    pub fn usual_throw(bounds: [Point; 2], units: Units) -> ShatterDef {
        throw(bounds, is_flat(bounds), 1.0, 1.0, units.tempo(diagonal(bounds)))
    }

    /// Whether an upright model with this box, in metres, is a thing to shoot holes in: a wall, a pane or a pillar.
    pub fn is_structure(bounds: [Point; 2]) -> bool {
        let [width, height, depth] = sides(bounds);
        height >= 1.0 && width.min(depth) < width.max(depth).min(height) / 5.0
            || height >= 2.5 && width.max(depth) < height / 2.5
    }

    /// Breaks the model; or if it has [`shots`](#structfield.shots), stands it up for them.
    pub fn strike(&mut self) -> Result<(), Error> {
        if self.shots.is_empty() {
            return self.world.shatter(&self.fracture, &self.throw).map(drop);
        }
        // It was cut finer where it will be hit.
        let object = ObjectDef::breakable(&self.fracture).structure(StructureDef::default().chips(false));
        self.world.add_object(&object.shatter(self.throw.clone())).map(drop)
    }

    /// The model before it breaks.
    pub fn whole(&self) -> DrawList {
        let mut list = DrawList::default();
        list.meshes.push(DrawMesh::new(self.fracture.source(), Transform::IDENTITY));
        list
    }

    /// The middle of the model's underside.
    pub fn foot(&self) -> Point {
        foot(self.fracture.source().bounds(), self.world.rules().up()[1])
    }

    /// The length from corner to corner of the model's box.
    pub fn size(&self) -> f32 {
        diagonal(self.fracture.source().bounds())
    }
}

/// Whether it stands like a pane or a wall.
fn is_flat(bounds: [Point; 2]) -> bool {
    let [width, height, depth] = sides(bounds);
    width.min(depth) < width.max(depth).min(height) / 4.0
}

fn throw(bounds: [Point; 2], is_driven: bool, force: f32, pace: f32, tempo: f32) -> ShatterDef {
    let span = |least: f32, most: f32| Span::new(least * force * pace * tempo, most * force * pace * tempo);
    let ([width, height, depth], def) = (sides(bounds), ShatterDef::default());
    let def = if is_driven {
        def.speed(span(1.9, 3.2)).lift(span(0.2, 1.0)).scatter(span(-0.3, 0.3))
    } else if width.max(depth) < height / 3.0 {
        // Flying away from the middle of a pole is only going up or down.
        def.speed(span(0.3, 0.9)).lift(span(0.8, 2.4)).scatter(span(-1.5, 1.5))
    } else {
        def.speed(span(1.2, 3.0)).lift(span(1.0, 2.6)).scatter(span(-0.45, 0.45))
    };
    let spin = |degrees: f32| (degrees / tempo).min(FASTEST_SPIN);
    def.spin(Span::new(spin(120.0), spin(620.0))).classic_speed((CLASSIC_SPEED * force) as i32)
}

/// A little under the middle, so that less is thrown straight into the ground. A pane or a wall is
/// struck from behind, so that it bursts out of its plane.
fn usual_blow(bounds: [Point; 2]) -> Point {
    let (mut point, [width, height, depth]) = (middle(bounds), sides(bounds));
    point[1] -= height / 8.0;
    if width.min(depth) < width.max(depth) / 4.0 {
        point[if width < depth { 0 } else { 2 }] -= diagonal(bounds) / 10.0;
    }
    point
}

fn arena(model: [Point; 2], level: Option<&DrawMesh>, up: f32, force: f32) -> [Point; 2] {
    let (foot, size) = (foot(model, up), diagonal(model));
    let drop = level.and_then(|level| {
        let spot = sides([level.transform.translation, foot]);
        let drops = heights(&level.mesh, spot, up).into_iter().map(|height| spot[1] * up - height);
        drops.filter(|drop| *drop > -sides(model)[1]).reduce(f32::min)
    });
    let mut arena = [-1.0, 1.0].map(|side| foot.map(|middle| middle + side * size * 3.0 * force.max(1.0)));
    arena[usize::from(up < 0.0)][1] = foot[1] - (drop.unwrap_or(0.0).clamp(0.0, size * 4.0) + size / 4.0) * up;
    arena
}

/// The world's settings, and the factor on speeds and gravity. That is 1, unless the level is so
/// much larger than the model that a metre had to be longer for it to fit.
fn fit_world(model: [Point; 2], level: Option<&DrawMesh>, up: f32, units: Units) -> (WorldDef, f32) {
    let (origin, size) = (middle(model), diagonal(model));
    let corners = level.map_or(model, |level| level.mesh.bounds().map(|corner| level.transform.apply(corner)));
    let offsets = corners.into_iter().flat_map(|corner| sides([origin, corner]));
    let wanted = units.per_metre;
    let units_per_metre =
        wanted.max(offsets.fold(0.0, |far: f32, offset| far.max(offset.abs())) / REACH_METRES).clamp(1e-4, 1e9);
    let (pace, usual) = (wanted / units_per_metre, WorldDef::default());
    // What falls off a level ends a little way below it.
    let mut bounds = [[f32::MIN; 3], [f32::MAX; 3]];
    bounds[usize::from(up < 0.0)][1] = ((foot(corners, up)[1] * up).min(foot(model, up)[1] * up) - size * 3.0) * up;
    let gravity = usual.gravity * pace;
    (usual.origin(origin).units_per_metre(units_per_metre).gravity(gravity).bounds(bounds), pace)
}

fn place_level(level: &SmashLevel, stance: Point, model: [Point; 2], up: f32) -> Result<(DrawMesh, Footing), Error> {
    let (mesh, foot) = (stretched(&level.mesh, stance)?, foot(model, up));
    let stand_on = |[x, _, z]: Point, height: f32| sides([[x, height * up, z], foot]);
    let highest_under =
        |heights: &[f32], limit: f32| heights.iter().copied().filter(|&at| at <= limit).reduce(f32::max);
    let (position, footing) = if let Some(place) = level.place.map(|place| times(place, stance)) {
        let ground = highest_under(&heights(&mesh, place, up), place[1] * up + diagonal(model) / 100.0);
        (
            stand_on(place, ground.ok_or(Error::Invalid("the level has no surface under the place given"))?),
            Footing::Sound,
        )
    } else {
        let offset = times(level.offset, stance);
        let spot = sides([offset, foot]);
        let heights = heights(&mesh, spot, up);
        if let Some(top) = top_of_solid(&mesh, sides([offset, middle(model)]), sides(model), up) {
            (stand_on(spot, top), Footing::Unburied)
        } else if highest_under(&heights, spot[1] * up + sides(model)[1]).is_some() {
            (offset, Footing::Sound)
        } else if heights.is_empty() {
            (offset, Footing::Groundless)
        } else {
            (sides([open_ground(&mesh, spot, up, diagonal(model)), foot]), Footing::Unburied)
        }
    };
    Ok((DrawMesh::new(&mesh, Transform::at(position)), footing))
}

fn stretched(mesh: &Mesh, by: Point) -> Result<Mesh, Error> {
    if by == [1.0; 3] {
        return Ok(mesh.clone());
    }
    let stretch = |vertex: flinders::Vertex| (times(vertex.position, by), times(vertex.normal, by.map(f32::signum)));
    let (positions, normals): (Vec<_>, Vec<_>) = mesh.vertices().map(stretch).unzip();
    mesh.posed(&positions, Some(&normals))
}

fn times(a: Point, b: Point) -> Point {
    [0, 1, 2].map(|axis| a[axis] * b[axis])
}

fn sides([from, to]: [Point; 2]) -> Point {
    [0, 1, 2].map(|axis| to[axis] - from[axis])
}

fn middle([min, max]: [Point; 2]) -> Point {
    [0, 1, 2].map(|axis| (min[axis] + max[axis]) / 2.0)
}

fn foot(bounds: [Point; 2], up: f32) -> Point {
    let [x, _, z] = middle(bounds);
    [x, bounds[usize::from(up < 0.0)][1], z]
}

fn diagonal(bounds: [Point; 2]) -> f32 {
    sides(bounds).iter().map(|&side| f64::from(side) * f64::from(side)).sum::<f64>().sqrt() as f32
}
