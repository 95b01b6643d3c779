//! A cut with every default decided, as integers.

use flinders_math::{Digest, Digester, ONE, Vector, digest};
use serde::{Deserialize, Serialize};

use super::geometry::{Bounds, doubled_area, triangle_at};
use super::{Cut, CutDef, Fracture, fan::Fan, quarter::Quarter};
use crate::Mesh;
use crate::error::{Error, ensure, in_range};
use crate::mesh::COORDINATE_BITS;
use crate::space::unit_vector;
use crate::stored::{about_zero, check_unit, within};

pub(super) const NO_AREA: Error = Error::Invalid("the mesh has no area to cut");

/// Larger than any model, and finite once it is in stored units.
const GREATEST_LENGTH: f64 = 1e30;
const GREATEST_THICKNESS: u32 = 1 << (COORDINATE_BITS - 2);
/// The budget of a fan or quarter cut that was given none.
const REGULAR_BUDGET: u32 = 10_000;
/// Chunks that were given no budget may be this many more, rather than hold far parts together.
const SPARE_CHUNKS: u32 = 200;
/// The sheets of a model with more triangles get no backs unless asked: those would be most of the time and the memory.
const MOST_BACKED: usize = 100_000;
/// `auto` quarters a console model only if that gives no more pieces than this.
const CONSOLE_BUDGET: u32 = 200;

/// How a fracture was made from its source. Lengths are in the source's stored units.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Recipe {
    Modern(ModernCut),
    Classic(ClassicCut),
    Solid(SolidCut),
}

/// A point in the model's box, and a unit normal.
pub(super) type Plane = [[i32; 3]; 2];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct SolidCut {
    /// With none, there are as many as suit its substances.
    pub(super) pieces: Option<u32>,
    pub(super) slice: Option<Plane>,
    /// How it is cut if it is all sheets. Its seed and its point struck are the solids' too.
    pub(super) surface: ModernCut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ModernCut {
    pub(super) cut: Cut,
    pub(super) pieces: u32,
    /// How many more chunks there may be, for parts that stand apart.
    pub(super) spare: u32,
    pub(super) size: u32,
    pub(super) thickness: u32,
    pub(super) inside: Option<[u8; 3]>,
    pub(super) struck: Option<[i32; 3]>,
    pub(super) seed: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ClassicCut {
    /// In whole units.
    pub(super) radius: u32,
    pub(super) most: u32,
}

digest!(ModernCut { cut, pieces, spare, size, thickness, inside, struck, seed });
digest!(SolidCut { pieces, slice, surface });
digest!(ClassicCut { radius, most });

impl Digest for Recipe {
    fn digest(&self, digester: &mut Digester) {
        match self {
            Self::Modern(cut) => (0u8, cut).digest(digester),
            Self::Classic(cut) => (1u8, cut).digest(digester),
            Self::Solid(cut) => (2u8, cut).digest(digester),
        }
    }
}

/// The cut that fits the budget.
pub(super) enum Plan {
    Fan(Fan),
    Quarter(Quarter),
    Chunks,
}

impl Recipe {
    /// Turns a definition into integers, and chooses whatever it leaves open.
    pub(crate) fn resolve(mesh: &Mesh, def: &CutDef) -> Result<Self, Error> {
        let area = mesh.triangles().iter().map(|&corners| doubled_area(triangle_at(mesh, corners))).sum::<u128>() / 2;
        let diagonal = Bounds::of_mesh(mesh).diagonal() as u128;
        if area == 0 {
            return Err(NO_AREA);
        }
        def.check_ranges()?;
        let stored = |length: f32| libm::ceil(f64::from(length) / mesh.step()) as u32;
        let mut cut = ModernCut {
            cut: def.cut,
            pieces: def.pieces.unwrap_or(REGULAR_BUDGET),
            spare: 0,
            size: def.size.map(stored).unwrap_or(diagonal as u32 / 4).max(1),
            thickness: 0,
            inside: def.inside,
            struck: def.struck.map(|point| struck_point(mesh, point)).transpose()?,
            seed: def.seed,
        };
        Self::Modern(cut).check()?;
        if matches!(cut.cut, Cut::Auto | Cut::Solid) {
            cut.cut = best_cut(mesh, &cut);
        }
        if cut.cut == Cut::Chunks && def.pieces.is_none() {
            // Chunks about a fifth of the model across.
            cut.pieces = (area * 25 / (diagonal * diagonal)).clamp(36, 80) as u32;
            cut.spare = SPARE_CHUNKS;
        }
        let suited = || {
            let across = (area / u128::from(cut.count(mesh).max(1))).isqrt();
            (across / 7).min(diagonal / 36) as u32
        };
        let is_bare = def.makes_solids() && mesh.triangles().len() > MOST_BACKED;
        let thickness = def.thickness.map(stored).unwrap_or_else(|| if is_bare { 0 } else { suited() });
        cut.thickness = thickness.min(diagonal as u32).min(GREATEST_THICKNESS);
        let slice = def.slice.map(|plane| slice(mesh, plane)).transpose()?;
        if def.makes_solids() {
            return Ok(Self::Solid(SolidCut { pieces: def.pieces, slice, surface: cut }));
        }
        ensure(slice.is_none(), "only a solid cut can slice")?;
        Ok(Self::Modern(cut))
    }

    /// How it cuts a surface under modern rules.
    pub(super) fn surface(&self) -> Option<&ModernCut> {
        match self {
            Self::Modern(surface) | Self::Solid(SolidCut { surface, .. }) => Some(surface),
            Self::Classic(_) => None,
        }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let most = f64::from(Fracture::MAX_PIECES);
        match self {
            Self::Modern(cut) => {
                in_range("the number of pieces", cut.pieces, 1.0, most)?;
                in_range("the number of spare pieces", cut.spare, 0.0, most - f64::from(cut.pieces))?;
                in_range("a stored thickness", cut.thickness, 0.0, GREATEST_THICKNESS.into())?;
            }
            Self::Classic(cut) => _ = in_range("the number of pieces", cut.most, 0.0, most)?,
            Self::Solid(cut) => {
                in_range("the number of pieces", cut.pieces.unwrap_or(1), 1.0, most)?;
                for [point, normal] in cut.slice.iter() {
                    within("a stored slice", point, about_zero(1 << COORDINATE_BITS))?;
                    check_unit(normal, ONE)?;
                }
                Self::Modern(cut.surface).check()?;
            }
        }
        Ok(())
    }

    /// The same recipe for a mesh whose stored units are `2^bits` times as fine.
    pub(super) fn rescaled(&self, bits: i32) -> Self {
        let Some(&cut) = self.surface() else { return *self };
        let scale = |value: i64| if bits < 0 { value >> (-bits).min(63) } else { value << bits.min(31) };
        let length = |length: u32, greatest: u32| scale(length.into()).min(greatest.into()) as u32;
        let surface = ModernCut {
            size: length(cut.size, u32::MAX),
            thickness: length(cut.thickness, GREATEST_THICKNESS),
            struck: cut.struck.map(|point| Vector::from(point).map(scale).narrow()),
            ..cut
        };
        let Self::Solid(solid) = *self else { return Self::Modern(surface) };
        let place = |point: [i32; 3]| {
            Vector::from(point).map(|it| scale(it).clamp(-1 << COORDINATE_BITS, 1 << COORDINATE_BITS))
        };
        Self::Solid(SolidCut {
            slice: solid.slice.map(|[point, normal]| [place(point).narrow(), normal]),
            surface,
            ..solid
        })
    }

    /// The same recipe with a budget of no more than `pieces`.
    pub(super) fn within(&self, pieces: u32) -> Self {
        match *self {
            Self::Modern(cut) => Self::Modern(cut.within(pieces)),
            Self::Solid(cut) => Self::Solid(SolidCut {
                pieces: Some(pieces.min(cut.pieces.unwrap_or(pieces))),
                slice: cut.slice.filter(|_| pieces > 1),
                surface: cut.surface.within(pieces),
            }),
            Self::Classic(cut) => Self::Classic(ClassicCut { most: pieces.min(cut.most), ..cut }),
        }
    }
}

impl ModernCut {
    fn within(self, pieces: u32) -> Self {
        Self { pieces: pieces.min(self.pieces), spare: self.spare.min(pieces.saturating_sub(self.pieces)), ..self }
    }

    pub(super) fn plan(&self, mesh: &Mesh) -> Plan {
        let regular = match self.cut {
            Cut::Fan => Fan::within(mesh, self.pieces).map(Plan::Fan),
            Cut::Quarter => Quarter::within(mesh, self.size, self.pieces).map(Plan::Quarter),
            Cut::Auto | Cut::Chunks | Cut::Solid => None,
        };
        regular.unwrap_or(Plan::Chunks)
    }

    fn count(&self, mesh: &Mesh) -> u32 {
        match self.plan(mesh) {
            Plan::Fan(fan) => fan.count,
            Plan::Quarter(quarter) => quarter.count,
            Plan::Chunks => self.pieces,
        }
    }
}

/// A console model of few faces breaks as it would have then. Anything else looks best as chunks,
/// whose sizes do not depend on how it was meshed.
fn best_cut(mesh: &Mesh, cut: &ModernCut) -> Cut {
    let from_console = !mesh.data().sections.is_empty();
    let fits = |quarter: Quarter| quarter.count <= cut.pieces.min(CONSOLE_BUDGET);
    if from_console && Quarter::within(mesh, cut.size, REGULAR_BUDGET).is_some_and(fits) {
        Cut::Quarter
    } else {
        Cut::Chunks
    }
}

/// The plane, by its point on the diagonal of the model's box that goes most nearly along its normal.
fn slice(mesh: &Mesh, [point, normal]: [[f32; 3]; 2]) -> Result<Plane, Error> {
    let (unit, corners) = (unit_vector("a slice's normal", normal)?, mesh.stored_bounds());
    let [first, last] = [0, 1].map(|side| [0, 1, 2].map(|axis| corners[usize::from(unit[axis] < 0) ^ side][axis]));
    let [mut below, mut above] = [0.0; 2];
    for axis in 0..3 {
        let at = in_range("a slice's point", point[axis], -GREATEST_LENGTH, GREATEST_LENGTH)? / mesh.step();
        below += (at - f64::from(first[axis])) * f64::from(unit[axis]);
        above += (f64::from(last[axis]) - at) * f64::from(unit[axis]);
    }
    ensure(below > 0.0 && above > 0.0, "the plane of the slice misses the model")?;
    let share = below / (below + above);
    Ok([[0, 1, 2].map(|axis| first[axis] + (f64::from(last[axis] - first[axis]) * share) as i32), unit])
}

pub(super) fn struck_point(mesh: &Mesh, point: [f32; 3]) -> Result<[i32; 3], Error> {
    let mut stored = [0; 3];
    for (stored, given) in stored.iter_mut().zip(point) {
        let given = in_range("the point struck", given, -GREATEST_LENGTH, GREATEST_LENGTH)?;
        *stored = libm::rint(given / mesh.step()) as i32;
    }
    Ok(Bounds::of_mesh(mesh).nearest_to(stored.into()).narrow())
}
