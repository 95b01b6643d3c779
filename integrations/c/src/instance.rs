//! Drawing whose cost follows what moves.

use flinders::{Instance, Instancer, ObjectId, Transform};

use crate::boundary::Out;
use crate::frame::{FlnBatch, FlnFrame, FlnVertex, describe};
use crate::handle::Handle;
use crate::object::FlnObjectId;
use crate::status::{FLN_ERROR_INVALID, FLN_ERROR_STALE, FlnStatus, Outcome, fail, guard};
use crate::vector::{FlnTransform, FlnVec3};
use crate::world::{FlnLaunchId, FlnWorld};

/// Follows a world's pieces and objects, for a renderer that keeps geometry on the GPU. Keep one and update it each frame.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FlnInstancer {
    id: u64,
}

// With the ids of those that have changed.
handle!(FlnInstancer, (Instancer, Vec<u32>), "instancer");

const _: () = assert!(size_of::<FlnTransform>() == size_of::<Transform>());

/// What an update changed. Deal with the lists in this order. They last until the next update.
#[repr(C)]
pub struct FlnChanges {
    /// The ids of the instances that have gone.
    removed: *const u32,
    /// The keys of geometry that you can free.
    unused_geometry: *const u64,
    /// The ids of the instances that are new, or in which something moved.
    changed: *const u32,
    removed_count: u32,
    unused_geometry_count: u32,
    changed_count: u32,
}

/// One break, object or robot: a skinned mesh in which each vertex follows one joint. Its arrays last until the next update.
#[repr(C)]
pub struct FlnInstance {
    /// The same for the same vertices, joints, indices and batches, which never change. Keep your copy under it.
    geometry_key: u64,
    /// Each is measured from its piece's centre, or from an object's origin.
    vertices: *const FlnVertex,
    /// For each vertex, which transform places it.
    joints: *const u32,
    indices: *const u32,
    /// One for each piece. None mirrors or scales unevenly. The axes are zero for a piece that is not there.
    transforms: *const FlnTransform,
    /// Which of them the last update changed.
    moved: *const u32,
    /// The tag of its break, object or robot.
    tag: u64,
    /// The break that its pieces were first of, or 0.
    launch: FlnLaunchId,
    /// The object that it is, or the structure that its pieces came loose from, or 0.
    object: FlnObjectId,
    /// The least and greatest corners of a box around it.
    bounds: [FlnVec3; 2],
    vertex_count: u32,
    index_count: u32,
    batch_count: u32,
    transform_count: u32,
    moved_count: u32,
    /// Whether the last update made it.
    is_new: bool,
}

fn with_instance(instancer: FlnInstancer, id: u32, work: impl FnOnce(&Instance) -> Outcome) -> Outcome {
    let missing = || fail(FLN_ERROR_STALE, format_args!("there is no instance {id}"));
    instancer.with(|(instancer, _)| work(instancer.instance(id).ok_or_else(missing)?))
}

/// Makes one that has seen nothing.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_instancer_create(instancer: *mut FlnInstancer) -> FlnStatus {
    unsafe { FlnInstancer::create(instancer, || Ok(Default::default())) }
}

/// Frees an instancer and its arrays.
#[unsafe(no_mangle)]
pub extern "C" fn fln_instancer_destroy(instancer: FlnInstancer) -> FlnStatus {
    instancer.destroy()
}

/// Catches up with a moment in a world's last step, as for `fln_world_draw`, after any steps and restores. The frame
/// `effects` is refilled with all that is not an instance: sprites, decals, ribbons and lights. `size` is `sizeof *changes`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_instancer_update(
    instancer: FlnInstancer,
    world: FlnWorld,
    fraction: f32,
    effects: FlnFrame,
    changes: *mut FlnChanges,
    size: usize,
) -> FlnStatus {
    guard(|| {
        let out = unsafe { Out::sized(changes, size, "changes") }?;
        world.with(|hosted| {
            instancer.with(|(instancer, changed)| {
                effects.with(|(list, _)| {
                    instancer.update(&hosted.world, fraction);
                    list.clone_from(instancer.effects());
                    changed.clear();
                    changed.extend(instancer.changed().map(Instance::id));
                    out.put(FlnChanges {
                        removed: instancer.removed().as_ptr(),
                        unused_geometry: instancer.unused_geometry().as_ptr(),
                        changed: changed.as_ptr(),
                        removed_count: instancer.removed().len() as u32,
                        unused_geometry_count: instancer.unused_geometry().len() as u32,
                        changed_count: changed.len() as u32,
                    })
                })
            })
        })
    })
}

/// Describes an instance. `size` is `sizeof *instance`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_instancer_instance(
    instancer: FlnInstancer,
    id: u32,
    instance: *mut FlnInstance,
    size: usize,
) -> FlnStatus {
    guard(|| {
        let out = unsafe { Out::sized(instance, size, "instance") }?;
        with_instance(instancer, id, |instance| {
            let geometry = instance.geometry();
            out.put(FlnInstance {
                geometry_key: geometry.key(),
                vertices: geometry.vertices().as_ptr().cast(),
                joints: geometry.joints().as_ptr(),
                indices: geometry.indices().as_ptr(),
                transforms: instance.transforms().as_ptr().cast(),
                moved: instance.moved().as_ptr(),
                tag: instance.tag(),
                launch: instance.lineage().map_or(0, |lineage| lineage.first.to_bits()),
                object: instance.object().map_or(0, ObjectId::to_bits),
                bounds: instance.bounds().map(Into::into),
                vertex_count: geometry.vertices().len() as u32,
                index_count: geometry.indices().len() as u32,
                batch_count: geometry.batches().len() as u32,
                transform_count: instance.transforms().len() as u32,
                moved_count: instance.moved().len() as u32,
                is_new: instance.is_new(),
            })
        })
    })
}

/// One draw call of an instance: there is one for each material. `size` is `sizeof *batch`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_instancer_batch(
    instancer: FlnInstancer,
    id: u32,
    index: u32,
    batch: *mut FlnBatch,
    size: usize,
) -> FlnStatus {
    guard(|| {
        let out = unsafe { Out::sized(batch, size, "batch") }?;
        with_instance(instancer, id, |instance| {
            let batches = instance.geometry().batches();
            let missing =
                || fail(FLN_ERROR_INVALID, format_args!("batch {index} does not exist: there are {}", batches.len()));
            out.put(describe(batches.get(index as usize).ok_or_else(missing)?))
        })
    })
}
