//! Vertex buffers ready to draw.

use flinders::{Batch, BatchVertex, Batcher, DrawLight, DrawList, DrawMesh, Material, Texture, Viewpoint, Wrap};

use crate::boundary::{Out, definition, initialise, number_of, one};
use crate::handle::Handle;
use crate::mesh::{BLENDS, FlnMesh, WRAPS};
use crate::status::{FLN_ERROR_INVALID, FlnStatus, fail, guard};
use crate::vector::{FlnTransform, FlnVec3};
use crate::world::{FlnFlightId, FlnWorld};

/// What to draw, and the buffers for it. Keep one and refill it.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct FlnFrame {
    id: u64,
}

handle!(FlnFrame, (DrawList, Batcher), "frame");

/// A vertex in your coordinates. It will always be these 12 floats.
#[repr(C)]
pub struct FlnVertex {
    position: FlnVec3,
    normal: FlnVec3,
    /// (0, 0) is the texture's top left.
    uv: [f32; 2],
    /// sRGB and straight alpha, to multiply by the batch's colour and texture. It may be above 1.
    colour: [f32; 4],
}

const _: () = assert!(size_of::<FlnVertex>() == size_of::<BatchVertex>());

/// What sprites face and are sorted for. The axes are right-handed.
#[repr(C)]
pub struct FlnCameraDef {
    size: u32,
    /// Default: zero.
    eye: FlnVec3,
    /// A point in the middle of the screen. Default: along -z.
    target: FlnVec3,
    /// Default: +y.
    up: FlnVec3,
    /// Whether the axes are left-handed instead.
    left_handed: bool,
    /// Whether all sprites run from far to near, which may take a batch each. Default: no, one batch for each
    /// sheet and blend.
    interleaved: bool,
}

impl Default for FlnCameraDef {
    fn default() -> Self {
        let Viewpoint { eye, up, forward, .. } = Viewpoint::default();
        Self {
            size: own_size!(),
            eye: eye.into(),
            target: forward.into(),
            up: up.into(),
            left_handed: false,
            interleaved: false,
        }
    }
}

/// A frame's buffers. They last until it is next built, or destroyed.
#[repr(C)]
pub struct FlnBuffers {
    vertices: *const FlnVertex,
    /// Three for each triangle, anticlockwise from the front, counted from the first of all the vertices.
    indices: *const u32,
    vertex_count: u32,
    index_count: u32,
    batch_count: u32,
}

/// One draw call.
#[repr(C)]
pub struct FlnBatch {
    first_index: u32,
    index_count: u32,
    /// The vertices that those indices point into.
    first_vertex: u32,
    vertex_count: u32,
    /// The tag of your material. It is 0 for effects, for the insides of pieces and for models from files.
    tag: u64,
    /// A hash of the texture, under which to keep your copy of it, or 0 if there is none.
    texture_key: u64,
    /// Its pixels, in rows from the top, or null. They last as long as the buffers.
    rgba: *const u8,
    width: u32,
    height: u32,
    /// sRGB and straight alpha.
    colour: [u8; 4],
    /// One of `FLN_BLEND_`.
    blend: u32,
    /// One of `FLN_WRAP_` for u, and one for v.
    wrap: [u32; 2],
    /// The least alpha that a mask draws.
    cutoff: u8,
    /// Whether to draw back faces too.
    double_sided: bool,
    unlit: bool,
    pixelated: bool,
    /// As `texture_key`, `rgba`, `width` and `height`, for a picture that multiplies `glow`.
    glow_key: u64,
    glow_rgba: *const u8,
    glow_width: u32,
    glow_height: u32,
    /// sRGB light that a model from a file gives off, to add after lighting. The last byte is 0.
    glow: [u8; 4],
    /// Whether it is of decals, which should cast no shadow. They need no depth bias.
    is_decals: bool,
}

/// A point light that an effect gives, to add to your own.
#[repr(C)]
pub struct FlnLight {
    flight: FlnFlightId,
    /// The tag of its launch.
    tag: u64,
    position: FlnVec3,
    /// sRGB, which may be above 1.
    colour: [f32; 3],
    /// At 1, what faces it from nearby is about as bright as in sunlight.
    intensity: f32,
    /// The distance at which it has died away.
    range: f32,
}

pub(crate) fn describe(batch: &Batch) -> FlnBatch {
    let of_sprites = Material::default().unlit(true).double_sided(true).wrap([Wrap::Clamp; 2]);
    let of_sprites = of_sprites.pixelated(batch.texture().is_some_and(Texture::is_pixel_art));
    let (material, texture) = (batch.material().unwrap_or(&of_sprites), batch.texture());
    // A vertex has only the first texture coordinates.
    let glow = material.glow.as_ref().filter(|glow| !glow.uses_second_uv);
    let (glow_map, [red, green, blue]) = glow.map_or((None, [0; 3]), |glow| (glow.texture.as_ref(), glow.colour));
    FlnBatch {
        first_index: batch.indices().start,
        index_count: batch.indices().len() as u32,
        first_vertex: batch.vertices().start,
        vertex_count: batch.vertices().len() as u32,
        tag: batch.tag(),
        texture_key: texture.map_or(0, Texture::key),
        rgba: texture.map_or(std::ptr::null(), |texture| texture.rgba().as_ptr()),
        width: texture.map_or(0, Texture::width),
        height: texture.map_or(0, Texture::height),
        colour: material.colour,
        blend: number_of(BLENDS, batch.blend()),
        wrap: material.wrap.map(|wrap| number_of(WRAPS, wrap)),
        cutoff: material.cutoff,
        double_sided: material.double_sided,
        unlit: material.unlit,
        pixelated: material.pixelated,
        glow_key: glow_map.map_or(0, Texture::key),
        glow_rgba: glow_map.map_or(std::ptr::null(), |texture| texture.rgba().as_ptr()),
        glow_width: glow_map.map_or(0, Texture::width),
        glow_height: glow_map.map_or(0, Texture::height),
        glow: [red, green, blue, 0],
        is_decals: batch.is_decals(),
    }
}

/// See `fln_camera_def()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_camera_def_init(def: *mut FlnCameraDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// Makes an empty frame.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_frame_create(frame: *mut FlnFrame) -> FlnStatus {
    unsafe { FlnFrame::create(frame, || Ok(Default::default())) }
}

/// Frees a frame and its buffers.
#[unsafe(no_mangle)]
pub extern "C" fn fln_frame_destroy(frame: FlnFrame) -> FlnStatus {
    frame.destroy()
}

/// Refills a frame with a moment in a world's last step: 0 is its start, and 1 the present.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_draw(world: FlnWorld, fraction: f32, frame: FlnFrame) -> FlnStatus {
    guard(|| {
        world.with(|hosted| {
            frame.with(|(list, _)| {
                hosted.world.draw_between(fraction, list);
                Ok(())
            })
        })
    })
}

/// Adds a whole mesh after `fln_world_draw`, such as one that has not broken yet.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_frame_add_mesh(
    frame: FlnFrame,
    mesh: FlnMesh,
    transform: *const FlnTransform,
) -> FlnStatus {
    guard(|| {
        let draw = DrawMesh::new(&mesh.get()?, (*unsafe { one(transform, "transform") }?).into());
        frame.with(|(list, _)| {
            list.meshes.push(draw);
            Ok(())
        })
    })
}

/// Builds a frame's buffers for a camera. `size` is `sizeof *buffers`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_frame_build(
    frame: FlnFrame,
    camera: *const FlnCameraDef,
    buffers: *mut FlnBuffers,
    size: usize,
) -> FlnStatus {
    guard(|| {
        let (camera, out) = unsafe { (definition(camera, "camera")?, Out::sized(buffers, size, "buffers")?) };
        let view = Viewpoint::looking_at(camera.eye, camera.target, camera.up);
        let mut view = view.ok_or_else(|| fail(FLN_ERROR_INVALID, "the camera looks at its own eye, or along `up`"))?;
        if camera.left_handed {
            view.right = view.right.map(|entry| -entry);
        }
        frame.with(|(list, batcher)| {
            batcher.set_interleaved(camera.interleaved);
            batcher.fill(list, &view);
            out.put(FlnBuffers {
                vertices: batcher.vertices().as_ptr().cast(),
                indices: batcher.indices().as_ptr(),
                vertex_count: batcher.vertices().len() as u32,
                index_count: batcher.indices().len() as u32,
                batch_count: batcher.batches().len() as u32,
            })
        })
    })
}

/// One draw call of the last build. Make them in order: solids come first. `size` is `sizeof *batch`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_frame_batch(frame: FlnFrame, index: u32, batch: *mut FlnBatch, size: usize) -> FlnStatus {
    guard(|| {
        let out = unsafe { Out::sized(batch, size, "batch") }?;
        frame.with(|(_, batcher)| {
            let missing = || {
                fail(
                    FLN_ERROR_INVALID,
                    format_args!("batch {index} does not exist: there are {}", batcher.batches().len()),
                )
            };
            out.put(describe(batcher.batches().get(index as usize).ok_or_else(missing)?))
        })
    })
}

/// Writes up to `capacity` of a frame's lights, of `size` bytes each. `count` gets how many there are in all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_frame_lights(
    frame: FlnFrame,
    lights: *mut FlnLight,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> FlnStatus {
    let describe = |&DrawLight { position, colour, intensity, range, identity, tag, .. }: &DrawLight| FlnLight {
        flight: identity,
        tag,
        position: position.into(),
        colour,
        intensity,
        range,
    };
    guard(|| unsafe {
        let (lights, count) = (Out::array(lights, size, capacity, "lights")?, Out::new(count, "count")?);
        frame.with(|(list, _)| count.put(lights.fill(list.lights.iter().map(describe))))
    })
}
