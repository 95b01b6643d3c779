//! Which substance each part of a model is of.

use alloc::{vec, vec::Vec};

use flinders_math::{Digest, Digester};

use super::CutDef;
use crate::error::{Error, ensure, in_range};
use crate::{Blend, Material, Mesh, Substance};

#[derive(Clone, Debug)]
pub(crate) struct Makeup {
    /// With all that the cut's definition overrides. There is at least one.
    pub substances: Vec<Substance>,
    /// An index into those for each of the model's materials. Empty if there is only one.
    of_material: Vec<u32>,
    pub units_per_metre: f32,
}

impl Default for Makeup {
    fn default() -> Self {
        Self::all_of(Substance::default(), 1.0)
    }
}

impl Makeup {
    pub(super) fn all_of(substance: Substance, units_per_metre: f32) -> Self {
        Self { substances: vec![substance], of_material: Vec::new(), units_per_metre }
    }

    pub(super) fn resolve(mesh: &Mesh, def: &CutDef) -> Result<Self, Error> {
        let mut is_used = vec![false; mesh.materials().len()];
        mesh.data().faces.iter().for_each(|face| is_used[face.material as usize] = true);
        let own = |material: &Material| {
            let named = material.made_of.as_deref().and_then(|word| Substance::named_among(word, &def.substances));
            let is_clear = def.makes_solids() && material.blend == Blend::Alpha && material.colour[3] < 250;
            named.or_else(|| Substance::named_among("glass", &def.substances).filter(|_| is_clear))
        };
        let (mut kinds, mut of_material) = (Vec::<Option<Substance>>::new(), vec![0; is_used.len()]);
        for (index, material) in mesh.materials().iter().enumerate().filter(|(index, _)| is_used[*index]) {
            let own = own(material);
            let known = kinds.iter().position(|kind| *kind == own);
            of_material[index] = known.unwrap_or(kinds.len()) as u32;
            kinds.extend(known.is_none().then_some(own));
        }
        // A part's own word wins, unless it is the whole model's.
        if kinds.len() == 1 {
            of_material.clear();
            kinds[0] = def.made_of.clone().or(kinds[0].take());
        }
        let amended = |kind: Option<Substance>| {
            let mut substance = kind.or_else(|| def.made_of.clone()).unwrap_or_default();
            substance.check_ranges()?;
            if let Some(wall) = def.thickness.filter(|&wall| wall > 0.0) {
                (substance.hollow, substance.wall) = (true, Some((wall / def.units_per_metre).min(1e30)));
            }
            substance.hollow = def.hollow.unwrap_or(substance.hollow);
            if def.inside.is_some() || def.inside_material.is_some() {
                (substance.inside, substance.inside_material) = (def.inside, def.inside_material.clone());
            }
            Ok(substance)
        };
        let substances = kinds.into_iter().map(amended).collect::<Result<_, Error>>()?;
        Ok(Self { substances, of_material, units_per_metre: def.units_per_metre })
    }

    pub(super) fn of_material(&self, material: u32) -> u32 {
        self.of_material.get(material as usize).copied().unwrap_or(0)
    }

    /// How many of a mesh's stored units make a metre.
    pub(super) fn metre(&self, mesh: &Mesh) -> f64 {
        f64::from(self.units_per_metre) / mesh.step()
    }
}

impl Digest for Makeup {
    fn digest(&self, digester: &mut Digester) {
        (&self.substances, &self.of_material, self.units_per_metre.to_bits()).digest(digester);
    }
}

stored!(Makeup as StoredMakeup { substances: Vec<Substance>, of_material: Vec<u32>, units_per_metre: f32 }, check);

fn check(makeup: &Makeup, _is_classic: bool) -> Result<(), Error> {
    in_range("stored units in a metre", makeup.units_per_metre, 1e-12, 1e15)?;
    let is_there = |&index: &u32| (index as usize) < makeup.substances.len();
    ensure(makeup.of_material.iter().chain(&[0]).all(is_there), "a stored substance is not there")
}
