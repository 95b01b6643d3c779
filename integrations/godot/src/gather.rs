//! A node and its descendants as one model, in the pose that they have.

use std::collections::HashMap;

use flinders::{Blend, Texture, Vertex};
use flinders_host::{Model, ModelBuilder, Part, Sketch, Skin};
use godot::classes::base_material_3d::{
    BlendMode, CullMode, Flags, ShadingMode, TextureFilter, TextureParam, Transparency,
};
use godot::classes::mesh::{ArrayType, BlendShapeMode, PrimitiveType};
use godot::classes::{ArrayMesh, BaseMaterial3D, CsgShape3D, GeometryInstance3D, Material, Mesh, MeshInstance3D};
use godot::classes::{Skeleton3D, Texture2D, image};
use godot::prelude::*;

use crate::{Result, convert};

const THUMBNAIL: i32 = 64;

/// Small copies of textures, by their ids. Reading one back from the GPU is slow.
#[derive(Default)]
pub(crate) struct Thumbnails(HashMap<InstanceId, Option<Texture>>);

impl Thumbnails {
    fn of(&mut self, texture: &Gd<Texture2D>) -> Option<Texture> {
        let make = || {
            let mut image = texture.get_image()?.duplicate_resource();
            image.decompress();
            (!image.is_compressed() && !image.is_empty()).then_some(())?;
            image.clear_mipmaps();
            image.convert(image::Format::RGBA8);
            // Smoothing would mix the neighbours of an atlas.
            image.resize_ex(THUMBNAIL, THUMBNAIL).interpolation(image::Interpolation::NEAREST).done();
            Texture::new(THUMBNAIL as u32, THUMBNAIL as u32, image.get_data().to_vec()).ok()
        };
        self.0.entry(texture.instance_id()).or_insert_with(make).clone()
    }
}

pub(crate) struct Gathered {
    pub model: Model,
    /// By the model's indices.
    pub materials: Vec<Option<Gd<Material>>>,
    /// The nodes that draw it.
    pub sources: Vec<Gd<GeometryInstance3D>>,
    /// Whether it has a skin or blend shapes, and so will not be the same twice.
    pub is_posed: bool,
}

/// The root counts even if it is hidden. With no thumbnails it is for a collider, which has hidden meshes too, and
/// takes the root's scale from its transform.
pub(crate) fn gather(root: &Gd<Node3D>, thumbnails: Option<&mut Thumbnails>) -> Result<Gathered> {
    let frame = if thumbnails.is_some() { root.get_global_transform() } else { Transform3D::IDENTITY };
    let builder = ModelBuilder::new(&convert::transform(frame));
    let mut gatherer = Gatherer { builder, thumbnails, slots: Vec::new(), sources: Vec::new(), is_posed: false };
    gatherer.visit(root, Transform3D::IDENTITY, None)?;
    let Gatherer { builder, slots, sources, is_posed, .. } = gatherer;
    Ok(Gathered {
        model: builder.build()?,
        materials: slots.into_iter().map(|slot| slot.0).collect(),
        sources,
        is_posed,
    })
}

/// What a CSG node has built, if it is the root of its tree.
pub(crate) fn csg_mesh(shape: &Gd<CsgShape3D>) -> Option<Gd<Mesh>> {
    shape.get_meshes().get(1)?.try_to().ok()
}

/// Godot keeps a glTF file's `extras` as metadata.
fn word_of(object: &Object) -> Option<String> {
    let meta = |name: &str| object.has_meta(name).then(|| object.get_meta(name));
    let extra = || meta("extras")?.try_to::<VarDictionary>().ok()?.get("made_of");
    Some(meta("made_of").or_else(extra)?.stringify().to_string())
}

fn column<T: godot::meta::PackedElement>(arrays: &VarArray, which: ArrayType) -> Vec<T>
where
    PackedArray<T>: FromGodot,
{
    let array = arrays.get(which.ord() as usize).and_then(|array| array.try_to::<PackedArray<T>>().ok());
    array.map(|array| array.to_vec()).unwrap_or_default()
}

/// For each bind of its skin, from its own coordinates to the root's.
fn poses(node: &Gd<MeshInstance3D>, to_root: Transform3D) -> Option<Vec<flinders::Transform>> {
    let skeleton = node.get_node_or_null(&node.get_skeleton_path())?.try_cast::<Skeleton3D>().ok()?;
    let skin = node.get_skin_reference().and_then(|reference| reference.get_skin()).or_else(|| node.get_skin())?;
    let pose = |bind| {
        let name = skin.get_bind_name(bind);
        let bone = if name.is_empty() { skin.get_bind_bone(bind) } else { skeleton.find_bone(&GString::from(&name)) };
        convert::transform(to_root * skeleton.get_bone_global_pose(bone) * skin.get_bind_pose(bind))
    };
    Some((0..skin.get_bind_count()).map(pose).collect())
}

struct Gatherer<'a> {
    builder: ModelBuilder,
    thumbnails: Option<&'a mut Thumbnails>,
    /// Each material, with what its faces are made of.
    slots: Vec<(Option<Gd<Material>>, Option<String>)>,
    sources: Vec<Gd<GeometryInstance3D>>,
    is_posed: bool,
}

impl Gatherer<'_> {
    fn visit(&mut self, node: &Gd<Node3D>, to_root: Transform3D, made_of: Option<&str>) -> Result<()> {
        let word = word_of(node.upcast_ref());
        let made_of = word.as_deref().or(made_of);
        let instance = node.clone().try_cast::<MeshInstance3D>().ok();
        let built = || csg_mesh(&node.clone().try_cast().ok()?);
        if let Some(mesh) = instance.as_ref().map_or_else(built, |instance| instance.get_mesh()) {
            let source = node.clone().cast::<GeometryInstance3D>();
            for surface in 0..mesh.get_surface_count() {
                let own = || source.get_material_override().or_else(|| mesh.surface_get_material(surface));
                let material = instance.as_ref().map_or_else(own, |instance| instance.get_active_material(surface));
                let slot = self.slot(material, made_of);
                self.add(instance.as_ref(), &mesh, surface, slot, to_root)?;
            }
            self.sources.push(source);
        }
        for child in node.get_children().iter_shared().filter_map(|child| child.try_cast::<Node3D>().ok()) {
            if child.is_visible() || self.thumbnails.is_none() {
                self.visit(&child, to_root * child.get_transform(), made_of)?;
            }
        }
        Ok(())
    }

    fn add(
        &mut self,
        node: Option<&Gd<MeshInstance3D>>,
        mesh: &Gd<Mesh>,
        surface: i32,
        material: u32,
        to_root: Transform3D,
    ) -> Result<()> {
        let array_mesh = mesh.clone().try_cast::<ArrayMesh>().ok();
        if array_mesh.as_ref().is_some_and(|mesh| mesh.surface_get_primitive_type(surface) != PrimitiveType::TRIANGLES)
        {
            return Ok(());
        }
        let arrays = mesh.surface_get_arrays(surface);
        let [positions, normals] = [ArrayType::VERTEX, ArrayType::NORMAL].map(|which| {
            let base = column::<Vector3>(&arrays, which);
            node.zip(array_mesh.as_ref())
                .map_or_else(|| base.clone(), |(node, mesh)| self.blend(node, mesh, surface, which, &base))
        });
        let standard = self.slots[material as usize].0.clone().map(Gd::try_cast::<BaseMaterial3D>);
        let is_coloured = standard.is_some_and(|it| it.map_or(true, |it| it.get_flag(Flags::ALBEDO_FROM_VERTEX_COLOR)));
        let (uvs, colours) =
            (column::<Vector2>(&arrays, ArrayType::TEX_UV), column::<Color>(&arrays, ArrayType::COLOR));
        let vertex = |(index, position): (usize, &Vector3)| {
            Vertex::at(position.to_array())
                .normal(normals.get(index).map_or([0.0; 3], |normal| normal.to_array()))
                .uv(uvs.get(index).map_or([0.0; 2], |uv| uv.to_array()))
                .colour(colours.get(index).filter(|_| is_coloured).copied().map_or([255; 4], convert::bytes))
        };
        let vertices = &Vec::from_iter(positions.iter().enumerate().map(vertex));
        let unsigned = |which| Vec::from_iter(column::<i32>(&arrays, which).into_iter().map(|index| index as u32));
        let given = Some(unsigned(ArrayType::INDEX)).filter(|indices| !indices.is_empty());
        let indices =
            &Vec::from_iter(convert::reversed(&given.unwrap_or_else(|| (0..vertices.len() as u32).collect())));

        let (joints, weights) = (&unsigned(ArrayType::BONES), &column::<f32>(&arrays, ArrayType::WEIGHTS));
        let poses = node.filter(|_| !joints.is_empty()).and_then(|node| poses(node, to_root));
        let skin = poses.as_ref().map(|poses| Skin { poses, joints, weights });
        self.is_posed |= skin.is_some();
        self.builder.add(&Part { vertices, indices, material, transform: convert::transform(to_root), skin })
    }

    fn blend(
        &mut self,
        node: &Gd<MeshInstance3D>,
        mesh: &Gd<ArrayMesh>,
        surface: i32,
        which: ArrayType,
        base: &[Vector3],
    ) -> Vec<Vector3> {
        let (mut values, is_relative) = (base.to_vec(), mesh.get_blend_shape_mode() == BlendShapeMode::RELATIVE);
        for (index, shape) in
            (0..mesh.get_blend_shape_count()).zip(mesh.surface_get_blend_shape_arrays(surface).iter_shared())
        {
            let (weight, shape) = (node.get_blend_shape_value(index), shape.to_variant().to::<VarArray>());
            self.is_posed = true;
            for ((value, &from), to) in values.iter_mut().zip(base).zip(column::<Vector3>(&shape, which)) {
                *value += if is_relative { to } else { to - from } * weight;
            }
        }
        values
    }

    fn slot(&mut self, material: Option<Gd<Material>>, inherited: Option<&str>) -> u32 {
        let word =
            material.as_ref().and_then(|material| word_of(material.upcast_ref())).or(inherited.map(String::from));
        let slot = (material, word);
        if let Some(index) = self.slots.iter().position(|known| *known == slot) {
            return index as u32;
        }
        let standard = slot.0.clone().and_then(|material| material.try_cast::<BaseMaterial3D>().ok());
        let mut sketch = standard.map(|material| self.sketch(&material)).unwrap_or_default();
        sketch.material.made_of.clone_from(&slot.1);
        self.slots.push(slot);
        self.builder.add_material(sketch)
    }

    fn sketch(&mut self, own: &Gd<BaseMaterial3D>) -> Sketch {
        let blend = match own.get_transparency() {
            _ if own.get_blend_mode() != BlendMode::MIX => Blend::Add,
            Transparency::DISABLED => Blend::Opaque,
            Transparency::ALPHA_SCISSOR | Transparency::ALPHA_HASH => Blend::Mask,
            _ => Blend::Alpha,
        };
        let sharp = [
            TextureFilter::NEAREST,
            TextureFilter::NEAREST_WITH_MIPMAPS,
            TextureFilter::NEAREST_WITH_MIPMAPS_ANISOTROPIC,
        ];
        let material = flinders::Material::default()
            .colour(convert::bytes(own.get_albedo()))
            .blend(blend)
            .double_sided(own.get_cull_mode() == CullMode::DISABLED)
            .unlit(own.get_shading_mode() == ShadingMode::UNSHADED)
            .pixelated(sharp.contains(&own.get_texture_filter()));
        let texture = own.get_texture(TextureParam::ALBEDO).zip(self.thumbnails.as_mut());
        Sketch { material, thumbnail: texture.and_then(|(texture, thumbnails)| thumbnails.of(&texture)) }
    }
}
