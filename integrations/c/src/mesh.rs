//! Meshes, from plain arrays or from files.

use std::ffi::c_char;

use flinders::{Blend, Material, Mesh, MeshBuilder, Texture, Vertex, Wrap};
use flinders_assets::Model;

use crate::boundary::{
    Out, choose, definition, definitions, initialise, optional, optional_text, slice, strided, text,
};
use crate::handle::Handle;
use crate::status::{FLN_ERROR_INVALID, FLN_ERROR_LIMIT, FLN_ERROR_NULL, FlnStatus, Outcome, fail, guard, warned};
use crate::vector::FlnVec3;

/// A model of polygon faces. It may be open, non-manifold or in many parts.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FlnMesh {
    id: u64,
}

handle!(FlnMesh, Mesh, "mesh");

/// What is in front (F) replaces what is behind (B).
pub const FLN_BLEND_OPAQUE: u32 = 0;
/// F where its alpha reaches the cutoff, else B.
pub const FLN_BLEND_MASK: u32 = 1;
/// F weighed against B by its alpha.
pub const FLN_BLEND_ALPHA: u32 = 2;
/// B/2 + F/2. In this and the rest, F's alpha weighs the result against B.
pub const FLN_BLEND_AVERAGE: u32 = 3;
/// B + F.
pub const FLN_BLEND_ADD: u32 = 4;
/// B - F.
pub const FLN_BLEND_SUBTRACT: u32 = 5;
/// B + F/4.
pub const FLN_BLEND_ADD_QUARTER: u32 = 6;
/// A texture tiles.
pub const FLN_WRAP_REPEAT: u32 = 0;
/// Its edge goes on.
pub const FLN_WRAP_CLAMP: u32 = 1;
/// Every other tile is mirrored.
pub const FLN_WRAP_MIRROR: u32 = 2;

pub(crate) const BLENDS: &[Blend] =
    &[Blend::Opaque, Blend::Mask, Blend::Alpha, Blend::Average, Blend::Add, Blend::Subtract, Blend::AddQuarter];
pub(crate) const WRAPS: &[Wrap] = &[Wrap::Repeat, Wrap::Clamp, Wrap::Mirror];

/// How some faces look. A tag is enough if you have materials of your own: the colour and the pixels then only
/// colour the insides of pieces.
#[repr(C)]
pub struct FlnMaterialDef {
    size: u32,
    /// sRGB and straight alpha. Default: white.
    colour: [u8; 4],
    /// Comes back in batches, so it must be the same on every machine that compares hashes. Default: 0.
    tag: u64,
    /// Four bytes for each pixel, in rows from the top. Default: null, for no texture.
    rgba: *const u8,
    width: u32,
    height: u32,
    /// One of `FLN_BLEND_`. Default: opaque.
    blend: u32,
    /// One of `FLN_WRAP_` for u, and one for v. Default: repeat.
    wrap: [u32; 2],
    /// The least alpha that a mask draws. Default: 128.
    cutoff: u8,
    double_sided: bool,
    unlit: bool,
    pixelated: bool,
    /// What its faces are made of, such as "glass" or "hollow wood". Default: null, for what the cut says.
    made_of: *const c_char,
}

impl Default for FlnMaterialDef {
    fn default() -> Self {
        let Material { colour, cutoff, double_sided, unlit, pixelated, .. } = Material::default();
        let (rgba, blend, wrap) = (std::ptr::null(), FLN_BLEND_OPAQUE, [FLN_WRAP_REPEAT; 2]);
        Self {
            size: own_size!(),
            colour,
            tag: 0,
            rgba,
            width: 0,
            height: 0,
            blend,
            wrap,
            cutoff,
            double_sided,
            unlit,
            pixelated,
            made_of: std::ptr::null(),
        }
    }
}

impl FlnMaterialDef {
    unsafe fn resolve(&self) -> Outcome<Material> {
        let mut material = Material::default()
            .tag(self.tag)
            .colour(self.colour)
            .blend(choose(BLENDS, self.blend, "blend")?)
            .wrap([choose(WRAPS, self.wrap[0], "wrap")?, choose(WRAPS, self.wrap[1], "wrap")?])
            .cutoff(self.cutoff)
            .double_sided(self.double_sided)
            .unlit(self.unlit)
            .pixelated(self.pixelated);
        material.made_of = unsafe { optional_text(self.made_of, "made_of") }?.map(String::from);
        let pixel_count = (self.width as usize).saturating_mul(self.height as usize);
        if let Some(pixels) = unsafe { optional(self.rgba.cast::<[u8; 4]>(), pixel_count, "rgba") }? {
            material.texture = Some(Texture::new(self.width, self.height, pixels.as_flattened().to_vec())?);
        }
        Ok(material)
    }
}

/// A mesh as plain arrays, which may be interleaved. Faces are anticlockwise from the front.
#[repr(C)]
pub struct FlnMeshDef {
    size: u32,
    vertex_count: u32,
    /// Three floats for each vertex.
    positions: *const f32,
    /// Three floats for each vertex, or null for flat shading.
    normals: *const f32,
    /// Two floats for each vertex, from the texture's top left, or null.
    uvs: *const f32,
    /// Four bytes for each vertex, sRGB and alpha, or null for white.
    colours: *const u8,
    /// The bytes from one vertex's position to the next one's. Default: 0, for packed. So are the other three.
    position_stride: u32,
    normal_stride: u32,
    uv_stride: u32,
    colour_stride: u32,
    /// The corners of face after face. With neither this nor `short_indices`, the vertices are taken in order.
    indices: *const u32,
    short_indices: *const u16,
    index_count: u32,
    /// How many entries `face_sizes` has.
    face_count: u32,
    /// How many corners each face has, or null if all are triangles. Faces may be concave.
    face_sizes: *const u32,
    /// An index into `materials` for each face, or null for the first.
    face_materials: *const u32,
    /// With none, there is one plain white material.
    materials: *const FlnMaterialDef,
    material_count: u32,
}

impl Default for FlnMeshDef {
    fn default() -> Self {
        // Every other field is a number or a pointer, and starts as zero.
        Self { size: own_size!(), ..unsafe { std::mem::zeroed() } }
    }
}

impl FlnMeshDef {
    unsafe fn add_vertices(&self, builder: &mut MeshBuilder) -> Outcome {
        if self.vertex_count as usize > Mesh::MAX_TRIANGLES {
            return Err(fail(
                FLN_ERROR_LIMIT,
                format_args!("a mesh may have {} vertices at most", Mesh::MAX_TRIANGLES),
            ));
        }
        for index in 0..self.vertex_count as usize {
            unsafe {
                let position = strided::<[f32; 3]>(self.positions.cast(), self.position_stride, index);
                let mut vertex = Vertex::at(position.ok_or_else(|| fail(FLN_ERROR_NULL, "`positions` is null"))?);
                vertex.normal = strided(self.normals.cast(), self.normal_stride, index).unwrap_or(vertex.normal);
                vertex.uv = strided(self.uvs.cast(), self.uv_stride, index).unwrap_or(vertex.uv);
                vertex.colour = strided(self.colours.cast(), self.colour_stride, index).unwrap_or(vertex.colour);
                builder.add_vertex(vertex);
            }
        }
        Ok(())
    }

    unsafe fn corners(&self) -> Outcome<Vec<u32>> {
        let count = self.index_count as usize;
        Ok(match unsafe { optional(self.short_indices, count, "short_indices") }? {
            Some(_) if !self.indices.is_null() => {
                return Err(fail(FLN_ERROR_INVALID, "there are both `indices` and `short_indices`"));
            }
            Some(short) => short.iter().map(|&index| index.into()).collect(),
            None if self.indices.is_null() && count == 0 => (0..self.vertex_count).collect(),
            None => unsafe { slice(self.indices, count, "indices") }?.to_vec(),
        })
    }

    unsafe fn add_faces(&self, builder: &mut MeshBuilder) -> Outcome {
        let corners = unsafe { self.corners() }?;
        let sizes = unsafe { optional(self.face_sizes, self.face_count as usize, "face_sizes") }?;
        let face_count = sizes.map_or(corners.len() / 3, <[u32]>::len);
        let materials = unsafe { optional(self.face_materials, face_count, "face_materials") }?;
        let mismatch =
            || fail(FLN_ERROR_INVALID, format_args!("{} corners do not make {face_count} whole faces", corners.len()));
        let mut rest = &corners[..];
        for face in 0..face_count {
            let own = rest.split_off(..sizes.map_or(3, |sizes| sizes[face] as usize)).ok_or_else(mismatch)?;
            builder.add_face(own, materials.map_or(0, |materials| materials[face]));
        }
        if rest.is_empty() { Ok(()) } else { Err(mismatch()) }
    }

    unsafe fn resolve(&self) -> Outcome<Mesh> {
        let mut builder = MeshBuilder::default();
        if self.material_count == 0 {
            builder.add_material(Material::default());
        }
        unsafe {
            for material in definitions(self.materials, self.material_count, "materials")? {
                builder.add_material(material.resolve()?);
            }
            self.add_vertices(&mut builder)?;
            self.add_faces(&mut builder)?;
        }
        Ok(builder.build()?)
    }
}

/// A mesh's size.
#[repr(C)]
pub struct FlnMeshInfo {
    vertex_count: u32,
    triangle_count: u32,
    /// The corners of the box around it.
    least: FlnVec3,
    greatest: FlnVec3,
}

/// See `fln_material_def()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_material_def_init(def: *mut FlnMaterialDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// See `fln_mesh_def()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_mesh_def_init(def: *mut FlnMeshDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// Makes a mesh from arrays, which are copied.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_mesh_create(def: *const FlnMeshDef, mesh: *mut FlnMesh) -> FlnStatus {
    unsafe { FlnMesh::create(mesh, || definition(def, "def")?.resolve()) }
}

/// Reads a glTF, GLB, OBJ or TMD file, with its materials and textures.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_mesh_load(path: *const c_char, mesh: *mut FlnMesh) -> FlnStatus {
    unsafe {
        FlnMesh::create(mesh, || Ok(Model::load(text(path, "path")?).map(|model| warned(model.mesh, &model.warnings))?))
    }
}

/// Makes the built-in textured crate, 1 unit each way and standing on y = 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_mesh_create_crate(mesh: *mut FlnMesh) -> FlnStatus {
    unsafe { FlnMesh::create(mesh, || Ok(flinders_assets::wooden_crate())) }
}

/// Makes a copy in another pose, as after your own skinning, from three packed floats for each vertex.
/// `normals` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_mesh_create_posed(
    source: FlnMesh,
    positions: *const f32,
    normals: *const f32,
    vertex_count: usize,
    mesh: *mut FlnMesh,
) -> FlnStatus {
    unsafe {
        FlnMesh::create(mesh, || {
            let normals = optional(normals.cast(), vertex_count, "normals")?;
            Ok(source.get()?.posed(slice(positions.cast(), vertex_count, "positions")?, normals)?)
        })
    }
}

/// Describes a mesh. `size` is `sizeof *info`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_mesh_info(mesh: FlnMesh, info: *mut FlnMeshInfo, size: usize) -> FlnStatus {
    guard(|| {
        let mesh = mesh.get()?;
        let [least, greatest] = mesh.bounds().map(Into::into);
        let (vertex_count, triangle_count) = (mesh.vertex_count(), mesh.triangles().len() as u32);
        unsafe { Out::sized(info, size, "info") }?.put(FlnMeshInfo { vertex_count, triangle_count, least, greatest })
    })
}

/// Lets go of a mesh.
#[unsafe(no_mangle)]
pub extern "C" fn fln_mesh_destroy(mesh: FlnMesh) -> FlnStatus {
    mesh.destroy()
}
