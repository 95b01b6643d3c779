//! Models and colliders, as the package describes them.

use std::cell::RefCell;
use std::rc::Rc;

use flinders::{Blend, ColliderDef, Material, Texture, Transform, Vertex};
use flinders_host::{Model, ModelBuilder, Options, Part, Sketch, Skin};
use serde::Deserialize;
use serde_json::Value;

use crate::Result;
use crate::arrays::{Array, Inbox};

thread_local! {
    static RELEASED: RefCell<Vec<u32>> = RefCell::default();
}

/// The package's number for whatever it keeps for a thing. It is told when nothing here needs that any more.
pub(crate) struct Number(pub u32);

pub(crate) type Owner = Rc<Number>;

impl Drop for Number {
    fn drop(&mut self) {
        RELEASED.with_borrow_mut(|released| released.push(self.0));
    }
}

pub(crate) fn take_released() -> Vec<u32> {
    RELEASED.take()
}

/// Sixteen numbers in columns, as three.js has them.
#[derive(Clone, Copy, Deserialize)]
pub(crate) struct Matrix([f32; 16]);

impl From<Matrix> for Transform {
    fn from(Matrix(entries): Matrix) -> Self {
        Self::from_matrix(bytemuck::cast::<_, [[f32; 4]; 4]>(entries))
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct GivenModel {
    parts: Vec<GivenPart>,
    #[serde(default)]
    materials: Vec<GivenMaterial>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GivenPart {
    positions: Array,
    indices: Option<Array>,
    #[serde(default)]
    normals: Array,
    #[serde(default)]
    uvs: Array,
    #[serde(default)]
    colors: Array,
    #[serde(default)]
    material: u32,
    matrix: Option<Matrix>,
    skin: Option<GivenSkin>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct GivenSkin {
    poses: Vec<Matrix>,
    joints: Array,
    weights: Array,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
struct GivenMaterial {
    color: Option<[u8; 4]>,
    blend: Blend,
    double_sided: bool,
    unlit: bool,
    pixelated: bool,
    made_of: Option<String>,
    thumbnail: Option<(u32, u32, Array)>,
}

fn srgb_bytes([red, green, blue, alpha]: [f32; 4]) -> [u8; 4] {
    let encode = |level: f32| if level <= 0.003_130_8 { level * 12.92 } else { 1.055 * level.powf(1.0 / 2.4) - 0.055 };
    [encode(red), encode(green), encode(blue), alpha].map(|level| (level * 255.0).round() as u8)
}

impl GivenMaterial {
    fn sketch(&self, inbox: Inbox<'_>) -> Result<Sketch> {
        let material = Material::default().colour(self.color.unwrap_or([255; 4])).blend(self.blend);
        let mut material = material.double_sided(self.double_sided).unlit(self.unlit).pixelated(self.pixelated);
        material.made_of.clone_from(&self.made_of);
        let texture = |(width, height, rgba)| -> Result<_> { Ok(Texture::new(width, height, inbox.read(rgba)?)?) };
        Ok(Sketch { material, thumbnail: self.thumbnail.map(texture).transpose()? })
    }
}

impl GivenPart {
    fn vertices(&self, inbox: Inbox<'_>) -> Result<Vec<Vertex>> {
        let (positions, normals): (Vec<[f32; 3]>, Vec<[f32; 3]>) =
            (inbox.read(self.positions)?, inbox.read(self.normals)?);
        let (uvs, colours): (Vec<[f32; 2]>, Vec<[f32; 4]>) = (inbox.read(self.uvs)?, inbox.read(self.colors)?);
        if [normals.len(), uvs.len(), colours.len()].iter().any(|&count| count != 0 && count != positions.len()) {
            return Err("a mesh's attributes are for different numbers of vertices".into());
        }
        let vertex = |(index, &position): (usize, &[f32; 3])| {
            Vertex::at(position)
                .normal(normals.get(index).copied().unwrap_or_default())
                .uv(uvs.get(index).copied().unwrap_or_default())
                .colour(colours.get(index).copied().map_or([255; 4], srgb_bytes))
        };
        Ok(positions.iter().enumerate().map(vertex).collect())
    }
}

impl GivenModel {
    pub(crate) fn build(&self, node: &Transform, inbox: Inbox<'_>) -> Result<Model> {
        let (mut builder, plain) = (ModelBuilder::new(node), [GivenMaterial::default()]);
        for material in if self.materials.is_empty() { &plain[..] } else { &self.materials } {
            builder.add_material(material.sketch(inbox)?);
        }
        for part in &self.parts {
            let vertices = &part.vertices(inbox)?;
            let indices =
                &part.indices.map_or_else(|| Ok((0..vertices.len() as u32).collect()), |it| inbox.read(it))?;
            let read = |skin: &GivenSkin| -> Result<(Vec<Transform>, _, _)> {
                Ok((
                    skin.poses.iter().map(|&pose| pose.into()).collect(),
                    inbox.read(skin.joints)?,
                    inbox.read(skin.weights)?,
                ))
            };
            let skin = part.skin.as_ref().map(read).transpose()?;
            let skin = skin.as_ref().map(|(poses, joints, weights)| Skin { poses, joints, weights });
            let transform = part.matrix.map_or(Transform::IDENTITY, Into::into);
            builder.add(&Part { vertices, indices, material: part.material, transform, skin })?;
        }
        Ok(builder.build()?)
    }
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "camelCase", deny_unknown_fields)]
pub(crate) enum GivenShape {
    Floor {},
    Sphere { radius: f32 },
    Capsule { radius: f32, height: f32 },
    Box { size: [f32; 3] },
    Mesh { model: GivenModel },
}

impl GivenShape {
    pub(crate) fn def(&self, options: Value, inbox: Inbox<'_>) -> Result<ColliderDef> {
        let def = match *self {
            Self::Floor {} => ColliderDef::floor(0.0),
            Self::Sphere { radius } => ColliderDef::sphere(radius),
            Self::Capsule { radius, height } => ColliderDef::capsule(radius, height),
            Self::Box { size } => ColliderDef::cuboid(size),
            Self::Mesh { ref model } => ColliderDef::mesh(model.build(&Transform::IDENTITY, inbox)?.mesh()),
        };
        let mut options = Options::new(options)?;
        let def = options.apply(def)?;
        Ok(options.finish().map(|()| def)?)
    }
}
