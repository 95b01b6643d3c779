//! Which material each batch is drawn in.

use std::sync::Arc;

use flinders::{Batch, Blend, DrawLight, Fracture, Instance, LaunchId, Material, ObjectId, Texture, Wrap};
use flinders_math::Digester;
use glam::Vec3;

use crate::{Model, Moment, Stage, Surface};

/// A material to draw a [`Surface`] in.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "each is used once and dropped")]
pub enum Look {
    /// One of the engine's, by the index that the [model](crate::ModelBuilder::add_material) has it at.
    Own(usize),
    /// One for the engine to make.
    Made(Paint),
}

/// The material of a sprite, a decal, an effect's model or the inside of a piece. It multiplies the vertex colours.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Paint {
    /// The same for equal ones. Keep yours under it.
    pub key: u64,
    /// Its blend is never a quarter or an average: those are in its alpha.
    pub material: Material,
    /// Whether it goes before all else that blends.
    pub is_decals: bool,
    /// Whether it is solid enough to cast a shadow.
    pub casts_shadows: bool,
}

impl Paint {
    /// That of a batch.
    pub fn of(batch: &Batch) -> Self {
        Self::shaded(batch, [1.0; 3])
    }

    fn shaded(batch: &Batch, shade: [f32; 3]) -> Self {
        let mut material = batch.material().cloned().unwrap_or_else(|| {
            let sprites = Material::default().unlit(true).double_sided(true).wrap([Wrap::Clamp; 2]);
            sprites.pixelated(batch.texture().is_some_and(Texture::is_pixel_art))
        });
        let alpha = material.colour[3];
        (material.blend, material.colour[3]) = match batch.blend() {
            Blend::AddQuarter => (Blend::Add, alpha / 4),
            Blend::Average => (Blend::Alpha, alpha / 2),
            other => (other, alpha),
        };
        material.texture = batch.texture().cloned();
        material.colour.iter_mut().zip(shade).for_each(|(level, share)| *level = (f32::from(*level) * share) as u8);
        let (is_decals, is_solid) = (batch.is_decals(), matches!(material.blend, Blend::Opaque | Blend::Mask));
        let casts_shadows = is_solid && batch.material().is_some();
        Self { key: Digester::of(&(&material, is_decals, casts_shadows)), material, is_decals, casts_shadows }
    }
}

/// Whose some pieces are, and what their drawing needs of the model.
pub(crate) struct Dress<T> {
    pub owner: T,
    /// Multiplies the insides, for the textures that the cut did not see.
    shade: [f32; 3],
    double_sided: Vec<bool>,
}

impl<T> Dress<T> {
    pub(crate) fn plain(owner: T) -> Self {
        Self { owner, shade: [1.0; 3], double_sided: Vec::new() }
    }

    pub(crate) fn of(self, model: &Model, fracture: &Fracture) -> Self {
        let substance = &fracture.substances()[0];
        let core = Vec3::from(substance.core.map(f32::from)) / 255.0;
        let [plain, seen] = model.colours.map(|surface| Vec3::from(surface).lerp(core, substance.core_share));
        let is_given = substance.inside.is_some() || substance.inside_material.is_some();
        let shade = if is_given { Vec3::ONE } else { seen / plain.max(Vec3::splat(1e-3)) };
        let double_sided = model.mesh.materials().iter().map(|material| material.double_sided).collect();
        Self { shade: shade.into(), double_sided, ..self }
    }
}

impl<T> Moment<T> {
    pub(crate) fn dress(&self, structure: Option<ObjectId>, launch: Option<LaunchId>) -> Option<&Arc<Dress<T>>> {
        structure.and_then(|object| self.structures.get(&object)).or_else(|| self.launches.get(&launch?))
    }
}

impl<T: Clone> Stage<T> {
    fn dress_of(&self, instance: &Instance) -> Option<&Arc<Dress<T>>> {
        self.now.dress(instance.object(), instance.lineage().map(|lineage| lineage.first))
    }

    /// Whose an instance is, and the look of each of its batches; unless it is a whole structure, which the engine draws.
    pub fn looks(&self, instance: &Instance) -> Option<(T, Vec<Look>)> {
        let standing = instance.object().filter(|_| instance.lineage().is_none());
        let is_whole = standing.and_then(|object| self.world().remains(object)).is_some_and(|it| it.is_whole());
        let dress = self.dress_of(instance).filter(|_| !is_whole)?;
        let look = |batch: &Batch| match batch.tag() {
            0 => Look::Made(Paint::shaded(batch, dress.shade)),
            tag => Look::Own(tag as usize - 1),
        };
        Some((dress.owner.clone(), instance.geometry().batches().iter().map(look).collect()))
    }

    /// The buffers of each of an instance's batches. They are the same for all that share its geometry.
    pub fn surfaces(&self, instance: &Instance) -> Vec<Surface> {
        let (geometry, dress) = (instance.geometry(), self.dress_of(instance));
        let tangents = geometry.tangents();
        let surface = |batch: &Batch| {
            let mut surface = Surface::of(geometry.vertices(), geometry.indices(), batch);
            let range = batch.vertices().start as usize..batch.vertices().end as usize;
            (surface.joints, surface.tangents) = (geometry.joints()[range.clone()].into(), tangents[range].into());
            // The cut has left some of these pieces thin, and the engine's material would cull their backs.
            let is_culled =
                |tag: u64| dress.is_some_and(|dress| dress.double_sided.get(tag as usize - 1) != Some(&true));
            if batch.material().is_some_and(|it| it.double_sided && it.tag != 0 && is_culled(it.tag)) {
                surface.add_backs();
            }
            surface
        };
        geometry.batches().iter().map(surface).collect()
    }
}

/// The few lights that matter most to an eye, brightest first. A layer may give one with each of a thousand sparks.
pub fn brightest(lights: &[DrawLight], eye: [f32; 3], most: usize) -> Vec<DrawLight> {
    let weight = |light: &DrawLight| {
        light.intensity * (light.range / Vec3::from(eye).distance(light.position.into()).max(light.range)).powi(2)
    };
    let mut lit: Vec<_> = lights.iter().copied().filter(|light| weight(light) > 0.0).collect();
    lit.sort_unstable_by(|a, b| weight(b).total_cmp(&weight(a)));
    lit.truncate(most);
    lit
}
