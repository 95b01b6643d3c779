//! Morph targets.

use std::ffi::c_char;

use flinders::{ClassicTarget, MorphTarget, Morpher, blend_classic};
use flinders_assets::Model;

use crate::boundary::{Out, definitions, initialise, optional, slice, slice_mut, text};
use crate::handle::Handle;
use crate::mesh::FlnMesh;
use crate::status::{FLN_ERROR_FILE, FlnStatus, Outcome, fail, guard, warned};

/// A mesh with its morph targets.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FlnMorpher {
    id: u64,
}

handle!(FlnMorpher, Morpher, "morpher");

/// Another shape of a mesh, as displacements of a run of its vertices.
#[repr(C)]
pub struct FlnMorphTargetDef {
    size: u32,
    first_vertex: u32,
    vertex_count: u32,
    /// What is added to each position at weight 1, as three packed floats.
    positions: *const f32,
    /// The same for each normal, or null.
    normals: *const f32,
}

impl Default for FlnMorphTargetDef {
    fn default() -> Self {
        Self {
            size: own_size!(),
            first_vertex: 0,
            vertex_count: 0,
            positions: std::ptr::null(),
            normals: std::ptr::null(),
        }
    }
}

impl FlnMorphTargetDef {
    unsafe fn resolve(&self) -> Outcome<MorphTarget> {
        let count = self.vertex_count as usize;
        let positions = unsafe { slice(self.positions.cast(), count, "positions") }?;
        let normals = unsafe { optional(self.normals.cast(), count, "normals") }?.unwrap_or_default();
        Ok(MorphTarget::new(positions.to_vec()).normals(normals.to_vec()).first_vertex(self.first_vertex))
    }
}

/// How much a morpher holds.
#[repr(C)]
pub struct FlnMorpherInfo {
    vertex_count: u32,
    target_count: u32,
    animation_count: u32,
}

/// One target of `fln_blend_classic`. It will never grow.
#[repr(C)]
pub struct FlnClassicTarget {
    /// Three for each vertex: whole positions, not displacements.
    positions: *const i16,
    /// The scale of the target's model.
    scale: f32,
    weight: f32,
}

/// See `fln_morph_target_def()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_morph_target_def_init(def: *mut FlnMorphTargetDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// Makes a morpher. Weights mean what they do in glTF.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_morpher_create(
    base: FlnMesh,
    targets: *const FlnMorphTargetDef,
    target_count: u32,
    morpher: *mut FlnMorpher,
) -> FlnStatus {
    unsafe {
        FlnMorpher::create(morpher, || {
            let targets = definitions(targets, target_count, "targets")?;
            let targets: Vec<_> = targets.iter().map(|target| target.resolve()).collect::<Outcome<_>>()?;
            Ok(Morpher::new(&base.get()?, &targets, &[])?)
        })
    }
}

/// Reads a model with its morph targets and the animations of their weights.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_morpher_load(path: *const c_char, morpher: *mut FlnMorpher) -> FlnStatus {
    unsafe {
        FlnMorpher::create(morpher, || {
            let path = text(path, "path")?;
            let model = Model::load(path)?;
            warned(&model, &model.warnings)
                .morpher()?
                .ok_or_else(|| fail(FLN_ERROR_FILE, format_args!("{path}: it has no morph targets")))
        })
    }
}

/// Lets go of a morpher.
#[unsafe(no_mangle)]
pub extern "C" fn fln_morpher_destroy(morpher: FlnMorpher) -> FlnStatus {
    morpher.destroy()
}

/// Describes a morpher. `size` is `sizeof *info`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_morpher_info(morpher: FlnMorpher, info: *mut FlnMorpherInfo, size: usize) -> FlnStatus {
    guard(|| {
        let morpher = morpher.get()?;
        unsafe { Out::sized(info, size, "info") }?.put(FlnMorpherInfo {
            vertex_count: morpher.base().vertex_count(),
            target_count: morpher.target_names().len() as u32,
            animation_count: morpher.animations().len() as u32,
        })
    })
}

/// Writes up to `capacity` weights, as they are at a time in an animation.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_morpher_weights_at(
    morpher: FlnMorpher,
    animation: u32,
    seconds: f32,
    weights: *mut f32,
    capacity: usize,
) -> FlnStatus {
    guard(|| {
        unsafe { Out::array(weights, size_of::<f32>(), capacity, "weights") }?
            .fill(morpher.get()?.weights_at(animation, seconds)?);
        Ok(())
    })
}

/// Writes three floats for each vertex of a pose. Weights left off the end are 0.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_morpher_blend(
    morpher: FlnMorpher,
    weights: *const f32,
    weight_count: usize,
    positions: *mut f32,
    vertex_count: usize,
) -> FlnStatus {
    guard(|| unsafe {
        let positions = slice_mut(positions.cast(), vertex_count, "positions")?;
        Ok(morpher.get()?.blend(slice(weights, weight_count, "weights")?, positions)?)
    })
}

/// Makes a mesh of a pose, normals too, to draw or to break.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_morpher_pose(
    morpher: FlnMorpher,
    weights: *const f32,
    weight_count: usize,
    mesh: *mut FlnMesh,
) -> FlnStatus {
    unsafe { FlnMesh::create(mesh, || Ok(morpher.get()?.pose(slice(weights, weight_count, "weights")?)?)) }
}

/// The classic blend of 16-bit positions, three for each vertex, with all its quirks. `out` may be `base`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_blend_classic(
    base: *const i16,
    scale: f32,
    targets: *const FlnClassicTarget,
    target_count: usize,
    out: *mut i16,
    vertex_count: usize,
) -> FlnStatus {
    guard(|| unsafe {
        let resolve = |target: &FlnClassicTarget| {
            Ok(ClassicTarget::new(
                slice(target.positions.cast(), vertex_count, "positions")?,
                target.scale,
                target.weight,
            ))
        };
        let targets: Vec<_> = slice(targets, target_count, "targets")?.iter().map(resolve).collect::<Outcome<_>>()?;
        let base = slice(base.cast(), vertex_count, "base")?;
        let mut blended = vec![[0; 3]; vertex_count];
        blend_classic(base, scale, &targets, &mut blended)?;
        slice_mut(out.cast(), vertex_count, "out")?.copy_from_slice(&blended);
        Ok(())
    })
}
