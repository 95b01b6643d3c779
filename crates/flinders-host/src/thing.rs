//! What a scene puts in a world.

use std::collections::VecDeque;

use flinders::{ColliderDef, CutDef, Effect, EmitDef, Fracture, Mesh, ShatterDef, StructureDef};

use crate::{Error, Key, Model, Options, substance};

const MOST_CUTS_KEPT: usize = 256;

/// Something that a [`Stage`](crate::Stage) keeps its world up with.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "a scene has few")]
pub enum Thing {
    /// Its own position and rotation are ignored. With the key of a breakable, it is there only while that is whole,
    /// and never if that is a structure, which has its own.
    Collider(ColliderDef, Option<Key>),
    /// A model, and how it breaks.
    Breakable(Model, Breakable),
    /// An effect that is fired once, and follows its thing for as long as it throws.
    Emitter(Effect, EmitDef),
}

/// How a model breaks.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Breakable {
    /// In the model's own coordinates.
    pub cut: CutDef,
    /// Its transform is ignored.
    pub shatter: ShatterDef,
    /// With one, it loses only what is hit.
    pub structure: Option<StructureDef>,
    /// Fired from its middle as it goes.
    pub effect: Option<Effect>,
    /// Whether the insides are drawn in the engine's material whose index comes after all those of the model.
    pub has_own_inside: bool,
}

impl Breakable {
    /// From the keys of a cut, a break and a structure, and `made_of`, `structure`, `anchors` and `seed`.
    pub fn read(mut options: Options) -> Result<Self, Error> {
        let (mut cut, shatter) = (options.apply(CutDef::default())?, options.apply(ShatterDef::default())?);
        cut.made_of = options.get("made_of")?.map(substance).transpose()?;
        cut.seed = options.get("seed")?.unwrap_or_default();
        let mut structure = options.apply(StructureDef::default())?;
        structure.anchors = options.get("anchors")?.unwrap_or_default();
        let structure = options.get("structure")?.unwrap_or(false).then_some(structure);
        options.finish().map(|()| Self { cut, shatter, structure, effect: None, has_own_inside: false })
    }
}

/// Cuts made so far, the most recently used first. They are found by content, so an edited mesh never gets a stale one.
#[derive(Default)]
pub struct Cuts(VecDeque<(CutDef, Fracture)>);

impl Cuts {
    /// A mesh's pieces, which are cut now unless they are known.
    pub fn of(&mut self, mesh: &Mesh, def: &CutDef) -> Result<Fracture, flinders::Error> {
        let index = self.0.iter().position(|(cut, fracture)| fracture.source() == mesh && cut == def);
        let fracture = match index.and_then(|index| self.0.remove(index)) {
            Some((_, fracture)) => fracture,
            None => Fracture::new(mesh, def)?,
        };
        self.0.push_front((def.clone(), fracture.clone()));
        self.0.truncate(MOST_CUTS_KEPT);
        Ok(fracture)
    }
}
