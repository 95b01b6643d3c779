//! Each mesh, cut, effect and so on is held once, and referred to by its place in a table.

use alloc::{collections::BTreeMap, vec::Vec};

use flinders_math::{Digest, Digester};
use serde::{Deserialize, Serialize};

use super::{Loader, Store, Version};
use crate::collide::MeshCache;
use crate::effect::StoredSprite;
use crate::error::{Error, check_index, ensure};
use crate::fracture::{Recipe, StoredPieces};
use crate::mesh::{StoredMaterial, StoredMesh, StoredTexture, Textures};
use crate::morph::StoredMorpher;
use crate::track::{StoredTrack, Track};
use crate::{Effect, EffectDef, Fracture, Material, Mesh, Morpher, Sequence, Sprite, Texture};

#[derive(Clone)]
struct Table<T> {
    items: Vec<T>,
    /// By their hashes.
    places: BTreeMap<u64, u32>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { items: Vec::new(), places: BTreeMap::new() }
    }
}

impl<T: Clone + Digest> Table<T> {
    fn find(&self, item: &T) -> Option<u32> {
        self.places.get(&Digester::of(item)).copied()
    }

    fn push(&mut self, item: T) -> u32 {
        let place = self.items.len() as u32;
        self.places.insert(Digester::of(&item), place);
        self.items.push(item);
        place
    }

    fn get(&self, what: &'static str, place: u32) -> Result<T, Error> {
        check_index(what, place, self.items.len())?;
        Ok(self.items[place as usize].clone())
    }
}

/// An asset refers only to those of the tables above its own, and to those before it in its own.
#[derive(Clone, Default)]
pub(crate) struct Assets {
    pub textures: Textures,
    meshes: Table<Mesh>,
    sequences: Table<Sequence>,
    fractures: Table<Fracture>,
    morphers: Table<Morpher>,
    effects: Table<Effect>,
    tracks: Table<Track>,
    /// The format of all that refers to these.
    pub version: Version,
}

/// `needs` enters what an asset refers to, ahead of the asset itself.
macro_rules! stored_in_tables {
    ($($type:ident in $table:ident, $what:literal, needs $needs:expr;)*) => {$(
        impl Store for $type {
            type Stored = u32;

            fn store(&self, assets: &mut Assets) -> u32 {
                assets.$table.find(self).unwrap_or_else(|| {
                    let needs: fn(&Self, &mut Assets) -> _ = $needs;
                    needs(self, assets);
                    assets.$table.push(self.clone())
                })
            }

            fn restore(place: &u32, loader: &mut Loader<'_>) -> Result<Self, Error> {
                loader.assets.$table.get($what, *place)
            }
        }
    )*};
}

stored_in_tables! {
    Mesh in meshes, "stored mesh", needs |_, _| ();
    Sequence in sequences, "stored sequence", needs StoredSequence::of;
    Fracture in fractures, "stored fracture", needs |fracture, assets| fracture.source().store(assets);
    Morpher in morphers, "stored morpher", needs |morpher, assets| morpher.base().store(assets);
    Effect in effects, "stored effect", needs |effect, assets| effect.def().store(assets);
    Track in tracks, "stored track", needs |_, _| ();
}

/// A texture goes by a label, which is its key when it is first stored.
impl Store for Texture {
    type Stored = u64;

    fn store(&self, assets: &mut Assets) -> u64 {
        assets.textures.entry(self.key()).or_insert_with(|| self.clone());
        self.key()
    }

    fn restore(label: &u64, loader: &mut Loader<'_>) -> Result<Self, Error> {
        loader
            .assets
            .textures
            .get(label)
            .cloned()
            .ok_or(Error::Invalid("a sprite refers to a texture that is not there"))
    }
}

impl Store for Material {
    type Stored = StoredMaterial;

    fn store(&self, assets: &mut Assets) -> StoredMaterial {
        StoredMaterial::of(self, &mut assets.textures)
    }

    fn restore(stored: &StoredMaterial, loader: &mut Loader<'_>) -> Result<Self, Error> {
        stored.clone().restore(&loader.assets.textures)
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredSequence {
    /// Each with its milliseconds.
    frames: Vec<(StoredSprite, u32)>,
    looping: bool,
}

impl StoredSequence {
    fn of(sequence: &Sequence, assets: &mut Assets) -> Self {
        Self {
            frames: sequence.frames().iter().map(|frame| frame.store(assets)).collect(),
            looping: sequence.is_looping(),
        }
    }
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct StoredAssets {
    textures: Vec<(u64, StoredTexture)>,
    meshes: Vec<StoredMesh>,
    sequences: Vec<StoredSequence>,
    /// These two come with the place of their mesh.
    fractures: Vec<(u32, Recipe)>,
    morphers: Vec<(u32, StoredMorpher)>,
    /// Of each fracture. Format 1 has none.
    #[serde(default)]
    pieces: Vec<StoredPieces>,
    effects: Vec<<EffectDef as Store>::Stored>,
    tracks: Vec<StoredTrack>,
}

impl Assets {
    pub(crate) fn into_stored(mut self) -> StoredAssets {
        let Self { meshes, sequences, fractures, morphers, effects, tracks, .. } = self.clone();
        let assets = &mut self;
        StoredAssets {
            meshes: meshes.items.iter().map(|mesh| StoredMesh::of(mesh, &mut assets.textures)).collect(),
            sequences: sequences.items.iter().map(|sequence| StoredSequence::of(sequence, assets)).collect(),
            fractures: fractures.items.iter().map(|cut| (cut.source().store(assets), *cut.recipe())).collect(),
            morphers: morphers
                .items
                .iter()
                .map(|morpher| (morpher.base().store(assets), morpher.stored().clone()))
                .collect(),
            pieces: fractures.items.iter().map(|cut| StoredPieces::of(cut, assets)).collect(),
            effects: effects.items.iter().map(|effect| effect.def().store(assets)).collect(),
            tracks: tracks.items.iter().map(|track| track.stored().clone()).collect(),
            textures: assets.textures.iter().map(|(&label, texture)| (label, StoredTexture::of(texture))).collect(),
        }
    }

    pub(crate) fn read<T: Store>(&self, stored: &T::Stored) -> Result<T, Error> {
        T::restore(stored, &mut Loader { assets: self, surfaces: &mut MeshCache::default(), is_classic: false })
    }
}

impl StoredAssets {
    pub(crate) fn restore(self, version: Version) -> Result<Assets, Error> {
        let mut assets = Assets { version, ..Assets::default() };
        for (label, texture) in self.textures {
            assets.textures.insert(label, texture.restore()?);
        }
        for mesh in self.meshes {
            assets.meshes.push(mesh.restore(&assets.textures)?);
        }
        for StoredSequence { frames, looping } in self.sequences {
            assets.sequences.push(Sequence::new(assets.read::<Vec<(Sprite, u32)>>(&frames)?, looping)?);
        }
        ensure(version == Version::FIRST || self.pieces.len() == self.fractures.len(), "a stored cut has no pieces")?;
        let mut pieces = self.pieces.into_iter();
        for (mesh, recipe) in self.fractures {
            let source = assets.read(&mesh)?;
            assets.fractures.push(match pieces.next() {
                Some(pieces) => pieces.restore(&source, &recipe, &assets)?,
                None => Fracture::of_format_1(&source, &recipe)?,
            });
        }
        for (mesh, morpher) in self.morphers {
            assets.morphers.push(Morpher::restore(&assets.read(&mesh)?, morpher)?);
        }
        for effect in self.effects {
            assets.effects.push(Effect::new(assets.read::<EffectDef>(&effect)?)?);
        }
        for track in self.tracks {
            assets.tracks.push(Track::from_stored(track)?);
        }
        Ok(assets)
    }
}
