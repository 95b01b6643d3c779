//! Cutting a mesh into pieces.
//!
//! A [`Recipe`] says how, and a [`Makeup`] of what. [`solid`] cuts what encloses a volume. For the rest, the mesh's [`Topology`] gives it a [`Shell`], an inner wall that stays
//! inside it. One of the cuts divides both into the facets of a [`Surface`], and [`assemble`]
//! closes each piece's facets with a back and rims.

mod assemble;
mod body;
mod budget;
mod chunks;
mod classic;
mod def;
mod facing;
mod fan;
mod geometry;
mod makeup;
mod mass;
mod paint;
mod physical;
mod quarter;
mod recipe;
mod shell;
mod solid;
mod stored;
mod surface;
#[cfg(test)]
mod tests;
mod topology;

use alloc::{sync::Arc, vec::Vec};
use core::ops::Range;

use flinders_body::Shapes;
use flinders_math::{Digest, Digester};

pub(crate) use body::{Rest, RestShape};
pub use def::{Cut, CutDef};
pub use physical::{Crack, Neighbour, PieceHull};
pub(crate) use recipe::Recipe;
pub(crate) use stored::StoredPieces;

use crate::{DrawMesh, DrawStyle, Error, Mesh, Pattern, Sprite, Substance, Transform};
use assemble::{Assembly, assemble};
use facing::Facing;
use makeup::Makeup;
use physical::Matter;
use recipe::{ClassicCut, ModernCut, Plane, SolidCut};
use shell::{Effort, Shell};
use surface::CutSurface;
use topology::Topology;

/// A model cut ahead of time, so that breaking it is a copy. Cheap to clone.
///
/// ```
/// use flinders::{Cut, CutDef, Fracture, Mesh};
///
/// let cube = Mesh::cuboid([1.0; 3])?;
/// let fracture = Fracture::new(&cube, &CutDef::default().cut(Cut::Chunks).pieces(40))?;
/// assert_eq!(fracture.pieces().len(), 40);
/// # Ok::<(), flinders::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Fracture(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    source: Mesh,
    recipe: Recipe,
    makeup: Makeup,
    assembly: Assembly,
    /// These follow from the rest.
    facing: Option<Facing>,
    puff: Option<Sprite>,
    shapes: Shapes,
    key: u64,
}

/// One piece of a [`Fracture`].
#[derive(Clone, Debug)]
pub struct Piece {
    pub(crate) triangles: Range<u32>,
    pub(crate) faces: Vec<u32>,
    /// How much of the source it carries, in any unit that all its fellows share.
    pub(crate) weight: u64,
    pub(crate) body: RestShape,
    /// Where its inside begins.
    first_inside: u32,
    /// Twice the area, in stored units.
    doubled_area: u128,
    /// The exponent of its mesh.
    exponent: i32,
    pub(crate) matter: Matter,
}

impl Fracture {
    /// The most pieces that a model can be cut into.
    pub const MAX_PIECES: u32 = 100_000;

    /// Cuts a mesh. It fails if a setting is out of range, if no face has any area, or if no cut
    /// is within the budget of triangles.
    pub fn new(mesh: &Mesh, def: &CutDef) -> Result<Self, Error> {
        let cut = |def: &CutDef| match (Recipe::resolve(mesh, def)?, Makeup::resolve(mesh, def)?) {
            (recipe @ Recipe::Solid(cut), makeup) => {
                let assembly = solid::cut(mesh, &cut, &makeup, &def.finer_at)?;
                Ok(Self::of(mesh, &recipe, makeup, assembly))
            }
            (recipe, makeup) => Self::from_recipe(mesh, &recipe, makeup),
        };
        budget::within(mesh, def, cut)
    }

    /// Cuts a mesh in whole classic units as the classic rules do, keeping the first `most` pieces.
    /// `radius` is the object's; `None` takes it from the mesh. There may be no pieces.
    pub fn classic(mesh: &Mesh, radius: Option<u32>, most: u32) -> Result<Self, Error> {
        let radius = radius.unwrap_or_else(|| classic::radius(mesh));
        Self::from_recipe(
            mesh,
            &Recipe::Classic(ClassicCut { radius, most: most.min(Self::MAX_PIECES) }),
            Makeup::default(),
        )
    }

    fn from_recipe(mesh: &Mesh, recipe: &Recipe, makeup: Makeup) -> Result<Self, Error> {
        Self::cut_in_order(mesh, recipe, makeup, classic::Order::of(mesh))
    }

    fn cut_in_order(mesh: &Mesh, recipe: &Recipe, makeup: Makeup, order: classic::Order) -> Result<Self, Error> {
        recipe.check()?;
        let assembly = match recipe {
            Recipe::Modern(cut) => cut_modern(mesh, cut, None, &makeup, Effort::SURFACE_CUT)?,
            Recipe::Solid(cut) => solid::cut(mesh, cut, &makeup, &[])?,
            Recipe::Classic(cut) => classic::cut(mesh, cut, order),
        };
        Ok(Self::of(mesh, recipe, makeup, assembly))
    }

    fn of(source: &Mesh, recipe: &Recipe, makeup: Makeup, mut assembly: Assembly) -> Self {
        physical::weigh(&mut assembly.pieces, source, recipe, &makeup);
        let key = Digester::of(&(source, (recipe, &makeup), &assembly.mesh, &assembly.pieces));
        let facing =
            matches!(recipe, Recipe::Solid(SolidCut { slice: None, .. })).then(|| Facing::of(source)).flatten();
        let puff = makeup.substances.iter().any(|substance| substance.dust > 0.0).then(crate::shatter::puff).flatten();
        let shapes = physical::shapes_of(&assembly, &makeup);
        Self(Arc::new(Shared { source: source.clone(), recipe: *recipe, makeup, assembly, facing, puff, shapes, key }))
    }

    /// What each piece collides as.
    #[inline(always)]
    pub(crate) fn shapes(&self) -> &Shapes {
        &self.0.shapes
    }

    /// With [`source`](Self::source), what is needed to cut it again, more coarsely or in another pose.
    pub(crate) fn recipe(&self) -> &Recipe {
        &self.0.recipe
    }

    fn makeup(&self) -> &Makeup {
        &self.0.makeup
    }

    /// Which way it faces, if it is flat and was given a solid cut.
    pub(crate) fn facing(&self) -> Option<&Facing> {
        self.0.facing.as_ref()
    }

    /// What its dust looks like, if it has any.
    pub(crate) fn puff(&self) -> Option<&Sprite> {
        self.0.puff.as_ref()
    }

    /// The same cut within a smaller budget of at least 1.
    pub(crate) fn coarser(&self, pieces: u32) -> Self {
        if self.pieces().len() <= pieces as usize {
            return self.clone();
        }
        // One piece needs no clipping, so it cannot run into the limit on triangles.
        let within = |pieces| Self::from_recipe(self.source(), &self.recipe().within(pieces), self.makeup().clone());
        within(pieces.max(1)).or_else(|_| within(1)).unwrap_or_else(|_| self.clone())
    }

    /// One of its pieces, cut into more. They are of the same substance, and with `is_quiet` make no sound or dust.
    pub(crate) fn of_piece(&self, index: u32, pieces: u32, seed: u64, is_quiet: bool) -> Result<Self, Error> {
        let piece = &self.pieces()[index as usize];
        let (mesh, mut substance) = (self.mesh().part(piece.triangles()), self.substance(piece).clone().hollow(false));
        if matches!(substance.pattern, Pattern::Bricks | Pattern::Limbs) {
            substance.pattern = Pattern::Lumps;
        }
        if is_quiet {
            (substance.break_sound, substance.dust) = (None, 0.0);
        }
        let def = CutDef::default().pieces(pieces).seed(seed);
        let is_closed = piece.is_solid() || piece.first_inside < piece.triangles.end;
        let def = if is_closed { def } else { def.cut(Cut::Chunks).thickness(0.0) };
        Self::from_recipe(
            &mesh,
            &Recipe::resolve(&mesh, &def)?,
            Makeup::all_of(substance, self.makeup().units_per_metre),
        )
    }

    /// The same kind of cut of the source in another pose, such as [`Mesh::posed`] gives.
    pub fn of_pose(&self, posed: &Mesh) -> Result<Self, Error> {
        if posed == self.source() {
            return Ok(self.clone());
        }
        Self::from_recipe(
            posed,
            &self.recipe().rescaled(self.source().data().exponent - posed.data().exponent),
            self.makeup().clone(),
        )
    }

    /// A hash of the source and of its pieces.
    pub fn key(&self) -> u64 {
        self.0.key
    }

    /// The model that was cut.
    pub fn source(&self) -> &Mesh {
        &self.0.source
    }

    /// All the pieces in their places, in the source's coordinates. It has the source's materials
    /// at the same indices, and then any for the inside. No two pieces share a vertex.
    pub fn mesh(&self) -> &Mesh {
        &self.0.assembly.mesh
    }

    /// The pieces.
    pub fn pieces(&self) -> &[Piece] {
        &self.0.assembly.pieces
    }

    pub(crate) fn draw_piece(&self, piece: &Piece, transform: Transform) -> DrawMesh {
        DrawMesh::new(self.mesh(), transform).triangles(piece.triangles()).style(self.style())
    }

    pub(crate) fn style(&self) -> DrawStyle {
        if self.is_thick() { DrawStyle::Solid } else { DrawStyle::TwoSided }
    }

    /// Whether the pieces are solid, or have backs and rims. If only some do, the materials of the others are
    /// double-sided.
    pub fn is_thick(&self) -> bool {
        self.mesh().materials().len() > self.source().materials().len()
    }
}

fn cut_modern(
    mesh: &Mesh,
    cut: &ModernCut,
    slice: Option<Plane>,
    makeup: &Makeup,
    effort: Effort,
) -> Result<Assembly, Error> {
    let topology = Topology::of(mesh);
    let mut surface = CutSurface::new(mesh, &topology, Shell::new(mesh, &topology, cut.thickness, effort));
    match (slice, cut.plan(mesh)) {
        (Some(plane), _) => chunks::slice(&mut surface, &topology, plane)?,
        (None, recipe::Plan::Fan(fan)) => fan.cut(&mut surface, &topology),
        (None, recipe::Plan::Quarter(quarter)) => quarter.cut(&mut surface, &topology),
        (None, recipe::Plan::Chunks) => chunks::cut(&mut surface, &topology, cut)?,
    }
    if surface.facets.is_empty() {
        return Err(recipe::NO_AREA);
    }
    let Substance { inside, inside_material, .. } = &makeup.substances[0];
    let mut assembly = assemble(&surface, inside_material.as_ref().map(|_| [255; 3]).or(cut.inside).or(*inside));
    let backs = mesh.materials().len();
    if let Some(material) = inside_material.clone().filter(|_| assembly.mesh.materials().len() > backs) {
        assembly.mesh = assembly.mesh.with_material(backs as u32, material.double_sided(true))?;
    }
    for piece in &mut assembly.pieces {
        piece.matter.substance = piece.faces.first().map_or(0, |&face| makeup.of_material(mesh.face_material(face)));
    }
    Ok(assembly)
}

impl Piece {
    /// Its triangles in [`Fracture::mesh`]: first those of the source's surface, then those of its inside.
    pub fn triangles(&self) -> Range<u32> {
        self.triangles.clone()
    }

    /// Those of its triangles that were part of the source's surface.
    pub fn surface_triangles(&self) -> Range<u32> {
        self.triangles.start..self.first_inside
    }

    /// The faces of [`Fracture::source`] that it came from, in order.
    pub fn faces(&self) -> &[u32] {
        &self.faces
    }

    /// Its centre of mass, which it tumbles about, in the source's coordinates.
    pub fn centre(&self) -> [f32; 3] {
        self.body.centre.map(|stored| libm::ldexp(stored.into(), self.exponent) as f32)
    }

    /// No vertex is farther than this from the centre.
    pub fn radius(&self) -> f32 {
        libm::ldexp(self.body.radius.into(), self.exponent) as f32
    }

    /// The area of the source's surface that it carries.
    pub fn area(&self) -> f64 {
        libm::ldexp(self.doubled_area as f64, 2 * self.exponent - 1)
    }
}

impl Digest for Piece {
    fn digest(&self, digester: &mut Digester) {
        // The rest follows from the mesh.
        ((self.triangles.end, self.first_inside), &self.faces, &self.body, &self.matter).digest(digester);
    }
}

impl PartialEq for Fracture {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Digest for Fracture {
    fn digest(&self, digester: &mut Digester) {
        digester.word(self.key());
    }
}
