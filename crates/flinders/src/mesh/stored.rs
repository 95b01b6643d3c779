//! Meshes and textures as a file holds them. Nothing read is trusted.

use alloc::{collections::BTreeMap, string::String, sync::Arc, vec::Vec};

use serde::{Deserialize, Serialize};

use super::builder::{check_faces, check_points_within};
use super::triangulate::triangulate;
use super::{
    Blend, COORDINATE_BITS, Face, Glow, Material, Mesh, MeshData, Section, Shading, SourceMaterial, Texture, Wrap,
};
use crate::error::{Error, at_most, in_range};

const GREATEST_UV: f64 = (1 << 30) as f64;

/// Textures by their keys, so that a file holds each once however many things use it.
pub(crate) type Textures = BTreeMap<u64, Texture>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredTexture {
    width: u32,
    height: u32,
    #[serde(with = "serde_bytes")]
    rgba: Vec<u8>,
    #[serde(default, skip_serializing_if = "Option::is_none", with = "serde_bytes")]
    file: Option<Vec<u8>>,
}

impl StoredTexture {
    pub(crate) fn of(texture: &Texture) -> Self {
        let (rgba, file) = (texture.rgba().to_vec(), texture.file().map(<[u8]>::to_vec));
        Self { width: texture.width(), height: texture.height(), rgba, file }
    }

    pub(crate) fn restore(self) -> Result<Texture, Error> {
        let texture = Texture::new(self.width, self.height, self.rgba)?;
        Ok(self.file.into_iter().fold(texture, Texture::with_file))
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredMaterial {
    name: String,
    /// Format 1 has none.
    #[serde(default)]
    tag: Option<u64>,
    colour: [u8; 4],
    /// A key into the file's [`Textures`].
    texture: Option<u64>,
    wrap: [Wrap; 2],
    pixelated: bool,
    blend: Blend,
    cutoff: u8,
    double_sided: bool,
    unlit: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    glow: Option<StoredGlow>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    made_of: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    source: Option<StoredSource>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct StoredGlow {
    colour: [u8; 3],
    texture: Option<u64>,
    wrap: [Wrap; 2],
    uses_second_uv: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct StoredSource {
    description: String,
    maps: Vec<u64>,
}

impl StoredMaterial {
    pub(crate) fn of(material: &Material, textures: &mut Textures) -> Self {
        let Material {
            name,
            tag,
            colour,
            texture,
            wrap,
            pixelated,
            blend,
            cutoff,
            double_sided,
            unlit,
            glow,
            made_of,
            source,
        } = material.clone();
        let mut key = |texture: Texture| textures.entry(texture.key()).or_insert(texture).key();
        let texture = texture.map(&mut key);
        let glow = glow.map(|Glow { colour, texture, wrap, uses_second_uv }| StoredGlow {
            colour,
            texture: texture.map(&mut key),
            wrap,
            uses_second_uv,
        });
        let source = source.map(Arc::unwrap_or_clone).map(|SourceMaterial { description, maps }| StoredSource {
            description,
            maps: maps.into_iter().map(key).collect(),
        });
        let tag = Some(tag);
        Self { name, tag, colour, texture, wrap, pixelated, blend, cutoff, double_sided, unlit, glow, made_of, source }
    }

    pub(crate) fn restore(self, textures: &Textures) -> Result<Material, Error> {
        let Self {
            name,
            tag,
            colour,
            texture,
            wrap,
            pixelated,
            blend,
            cutoff,
            double_sided,
            unlit,
            glow,
            made_of,
            source,
        } = self;
        // In format 1, the C library kept its tags in names.
        let tag = tag.or_else(|| name.strip_prefix("tag ")?.parse().ok()).unwrap_or(0);
        let find = |key: u64| {
            textures.get(&key).cloned().ok_or(Error::Invalid("a material refers to a texture that is not there"))
        };
        let glow = glow.map(|StoredGlow { colour, texture, wrap, uses_second_uv }| {
            Ok::<_, Error>(Glow { colour, texture: texture.map(find).transpose()?, wrap, uses_second_uv })
        });
        let source = source.map(|StoredSource { description, maps }| {
            Ok::<_, Error>(Arc::new(SourceMaterial {
                description,
                maps: maps.into_iter().map(find).collect::<Result<_, _>>()?,
            }))
        });
        let (texture, glow, source) = (texture.map(find).transpose()?, glow.transpose()?, source.transpose()?);
        Ok(Material {
            name,
            tag,
            colour,
            texture,
            wrap,
            pixelated,
            blend,
            cutoff,
            double_sided,
            unlit,
            glow,
            made_of,
            source,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct StoredSection {
    first_face: u32,
    kind: Section,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredMesh {
    exponent: i32,
    positions: Vec<[i32; 3]>,
    /// This and the next three have an entry for each position, or none if all have the default.
    uvs: Vec<[i32; 2]>,
    normals: Vec<[i16; 3]>,
    colours: Vec<[u8; 4]>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    second_uvs: Vec<[i32; 2]>,
    corners: Vec<u32>,
    corner_counts: Vec<u32>,
    face_materials: Vec<u32>,
    materials: Vec<StoredMaterial>,
    sections: Vec<StoredSection>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    joints: Vec<u16>,
}

impl StoredMesh {
    /// Also puts the mesh's textures in `textures`.
    pub(crate) fn of(mesh: &Mesh, textures: &mut Textures) -> Self {
        let data = mesh.data();
        Self {
            exponent: data.exponent,
            positions: data.positions.clone(),
            uvs: column(data, |shading| shading.uv, [0; 2]),
            normals: column(data, |&Shading { normal: [x, y, z, _], .. }| [x, y, z], [0; 3]),
            colours: column(data, |shading| shading.colour, [255; 4]),
            second_uvs: column(data, |shading| shading.second_uv, [0; 2]),
            corners: data.corners.clone(),
            corner_counts: data.faces.iter().map(|face| face.corner_count).collect(),
            face_materials: data.faces.iter().map(|face| face.material).collect(),
            materials: data.materials.iter().map(|material| StoredMaterial::of(material, textures)).collect(),
            sections: data.sections.iter().map(|&(first_face, kind)| StoredSection { first_face, kind }).collect(),
            joints: data.joints.clone(),
        }
    }

    /// The mesh that was stored, with the same key.
    pub(crate) fn restore(self, textures: &Textures) -> Result<Mesh, Error> {
        check_points_within(self.exponent, &self.positions, COORDINATE_BITS)?;
        self.restore_pieces(textures)
    }

    /// The same for a fracture's mesh, whose backs may reach farther out than its model can.
    pub(crate) fn restore_pieces(self, textures: &Textures) -> Result<Mesh, Error> {
        self.check()?;
        let shading = (0..self.positions.len()).map(|index| {
            let [x, y, z] = self.normals.get(index).copied().unwrap_or_default();
            let [uv, second_uv] = [&self.uvs, &self.second_uvs].map(|all| all.get(index).copied().unwrap_or_default());
            Shading {
                uv,
                normal: [x, y, z, 0],
                colour: self.colours.get(index).copied().unwrap_or([255; 4]),
                second_uv,
            }
        });
        let faces = self.corner_counts.iter().zip(&self.face_materials).scan(0, |next, (&corner_count, &material)| {
            *next += corner_count;
            Some(Face { first_corner: *next - corner_count, corner_count, material })
        });
        let mut data = MeshData {
            exponent: self.exponent,
            shading: shading.collect(),
            faces: faces.collect(),
            positions: self.positions,
            corners: self.corners,
            materials: self
                .materials
                .into_iter()
                .map(|material| material.restore(textures))
                .collect::<Result<_, _>>()?,
            sections: self.sections.iter().map(|section| (section.first_face, section.kind)).collect(),
            joints: self.joints,
            ..MeshData::default()
        };
        check_faces(&data, data.positions.len())?;
        triangulate(&mut data);
        Ok(data.finish())
    }

    fn check(&self) -> Result<(), Error> {
        check_points_within(self.exponent, &self.positions, COORDINATE_BITS + 1)?;
        let check_uv =
            |&value: &i32| in_range("a stored texture coordinate", value, -GREATEST_UV, GREATEST_UV).map(drop);
        self.uvs.iter().chain(&self.second_uvs).flatten().try_for_each(check_uv)?;
        at_most("corners", self.corners.len(), 3 * Mesh::MAX_TRIANGLES)?;
        let columns = [self.uvs.len(), self.normals.len(), self.colours.len(), self.second_uvs.len()];
        let agree = columns.iter().all(|&length| length == 0 || length == self.positions.len())
            && self.corner_counts.len() == self.face_materials.len()
            && self.corner_counts.iter().map(|&count| u64::from(count)).sum::<u64>() == self.corners.len() as u64
            && self.sections.is_sorted_by_key(|section| section.first_face)
            && self.sections.iter().all(|section| section.first_face as usize <= self.corner_counts.len());
        if agree { Ok(()) } else { Err(Error::Invalid("the lists of a stored mesh do not agree with each other")) }
    }
}

fn column<T: PartialEq>(data: &MeshData, field: impl Fn(&Shading) -> T, default: T) -> Vec<T> {
    let values = data.shading.iter().map(&field);
    if values.clone().all(|value| value == default) { Vec::new() } else { values.collect() }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn textured_ball() -> Mesh {
        let texture = Texture::new(1, 1, alloc::vec![1, 2, 3, 4]).unwrap();
        let glow = Glow::new([9; 3]).texture(texture.clone().with_file(alloc::vec![5]));
        let mut material = Material::default().tag(u64::MAX).texture(texture).glow(glow);
        let maps = alloc::vec![Texture::undecoded(alloc::vec![6, 7])];
        material.source = Some(Arc::new(SourceMaterial { description: "{}".into(), maps }));
        let mut data = Mesh::sphere(2.0, 8).unwrap().with_material(0, material).unwrap().data().clone();
        data.shading[1].second_uv = [3, 4];
        data.finish()
    }

    #[test]
    fn only_format_1_has_its_tags_in_names() {
        let stored = StoredMaterial::of(&Material::default().name("tag 77"), &mut Textures::new());
        let tag = |stored: StoredMaterial| stored.restore(&Textures::new()).unwrap().tag;
        assert_eq!((tag(stored.clone()), tag(StoredMaterial { tag: None, ..stored })), (0, 77));
    }

    #[test]
    fn a_stored_mesh_comes_back_the_same() {
        for mesh in [textured_ball(), Mesh::domino(1.0, [2, 5]).unwrap()] {
            let mut textures = Textures::new();
            let stored = StoredMesh::of(&mesh, &mut textures);
            textures.values_mut().for_each(|texture| *texture = StoredTexture::of(texture).restore().unwrap());
            let restored = stored.restore(&textures).unwrap();
            assert_eq!((restored.key(), restored.triangles()), (mesh.key(), mesh.triangles()));
        }
    }

    #[test]
    fn a_damaged_mesh_is_refused() {
        let damages: [fn(&mut StoredMesh); 8] = [
            |mesh| mesh.exponent = 2000,
            |mesh| mesh.positions[0][1] = i32::MIN,
            |mesh| mesh.uvs.truncate(1),
            |mesh| mesh.corners[3] = 9999,
            |mesh| mesh.corner_counts[0] = u32::MAX,
            |mesh| mesh.face_materials[0] = 1,
            |mesh| mesh.materials[0].texture = Some(0),
            |mesh| mesh.sections.push(StoredSection { first_face: 9999, kind: Section::Other }),
        ];
        for damage in damages {
            let mut textures = Textures::new();
            let mut stored = StoredMesh::of(&textured_ball(), &mut textures);
            damage(&mut stored);
            assert!(stored.restore(&textures).is_err());
        }
    }
}
