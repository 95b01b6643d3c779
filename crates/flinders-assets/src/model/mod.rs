//! Models: a module for each format, all filling the same [`Draft`].

mod colour;
mod draft;
mod gltf;
mod morph;
mod obj;
mod textures;
mod tmd;
mod upright;
mod vector;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use flinders::{Mesh, MorphAnimation, MorphTarget};

use draft::Draft;

use crate::error::{Parsed, unsupported};
use crate::files::{Files, read_main};
use crate::{Error, Source, limits};

/// A glTF, GLB, OBJ or PlayStation TMD file, as one mesh in the file's own units and axes.
///
/// Of a glTF file it is what the default scene shows, with node transforms and instances applied, skins in their
/// rest pose and every morph weight 0: [`shown`](Self::shown) has the file's own weights. A missing texture or material is a warning.
///
/// ```
/// use flinders_assets::{Model, Source};
///
/// let square = b"v 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nf 1 2 3 4\n";
/// let source = Source::memory().with_file("square.obj", square.as_slice());
/// let model = Model::read(&source, "square.obj")?;
/// assert_eq!((model.mesh.face_count(), model.mesh.area()), (1, 4.0));
/// # Ok::<(), flinders_assets::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Model {
    /// Every face, with its materials and textures.
    pub mesh: Mesh,
    /// What to add to a position in the mesh for its position in the file. It is zero unless the model
    /// is over 128 times its own size from the origin, where `f32` would lose its detail.
    pub offset: [f64; 3],
    /// Whether +y points down, as in a TMD. Half a turn about x stands such a model up.
    pub y_down: bool,
    /// Each morphing node's targets, node after node.
    pub morph_targets: Vec<MorphTarget>,
    /// The largest number of morph targets on any one glTF primitive.
    pub most_targets_on_a_primitive: u32,
    /// The animations that move morph weights.
    pub weight_animations: Vec<MorphAnimation>,
    /// The file itself, and then those that it names. No output should replace them.
    pub files: Vec<PathBuf>,
    /// What was wrong, but not wrong enough to stop for. Each names the file.
    pub warnings: Vec<String>,
}

/// The lines of a model file, such as a path drawn in a modelling program. It need have no faces.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lines {
    /// The start and end of each segment, in the file's order, with node transforms applied.
    pub segments: Vec<[[f64; 3]; 2]>,
    /// The file itself, and then those that it names.
    pub files: Vec<PathBuf>,
    /// What was wrong, but not wrong enough to stop for. Each names the file.
    pub warnings: Vec<String>,
}

type Segments = Vec<[[f64; 3]; 2]>;

enum Format {
    Gltf,
    Obj,
    Tmd,
}

impl Model {
    /// The extensions that such files have, in lower case.
    pub const EXTENSIONS: &[&str] = &["glb", "gltf", "vrm", "obj", "tmd"];

    /// Reads a model from the disk.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read(&Source::disk(), path)
    }

    /// Reads a model, and the buffers, materials and textures that it uses.
    pub fn read(source: &Source, path: impl AsRef<Path>) -> Result<Self, Error> {
        read_with(source, path.as_ref(), |format, bytes, files| {
            let draft = match format {
                Format::Gltf => gltf::model(bytes, &files),
                Format::Obj => obj::model(bytes, &files),
                Format::Tmd => tmd::model(bytes, &files),
            };
            draft?.finish(files)
        })
    }

    /// Holds several models that are in memory together to the limits of one. The error names the file that passes them.
    pub fn check_together<'a>(models: impl IntoIterator<Item = &'a Self>) -> Result<(), Error> {
        let (mut triangles, mut vertices, mut pixels, mut seen) = (0, 0, 0, BTreeSet::new());
        let mut memory = limits::MemoryNeed::default();
        for Self { mesh, files, .. } in models {
            let glows = mesh.materials().iter().flat_map(|material| &material.glow).flat_map(|glow| &glow.texture);
            let textures = mesh.materials().iter().flat_map(|material| &material.texture).chain(glows);
            let new: usize = textures.filter(|texture| seen.insert(texture.key())).map(|it| it.rgba().len() / 4).sum();
            limits::TRIANGLES
                .spend(&mut triangles, mesh.triangles().len())
                .and_then(|()| limits::VERTICES.spend(&mut vertices, mesh.vertex_count()))
                .and_then(|()| limits::TEXTURE_PIXELS.spend(&mut pixels, new))
                .and_then(|()| memory.add_triangles(mesh.triangles().len() as u64))
                .map_err(|fault| fault.within("with the other models").of(&files[0]))?;
        }
        Ok(())
    }
}

impl Lines {
    /// Reads the line primitives of a glTF file or the `l` statements of an OBJ. There may be none.
    pub fn read(source: &Source, path: impl AsRef<Path>) -> Result<Self, Error> {
        read_with(source, path.as_ref(), |format, bytes, files| {
            let segments = match format {
                Format::Gltf => gltf::lines(bytes, &files)?,
                Format::Obj => obj::lines(bytes, &files)?,
                Format::Tmd => Vec::new(),
            };
            segments.iter().flatten().try_for_each(draft::check_position)?;
            let (files, warnings) = files.finish();
            Ok(Self { segments, files, warnings })
        })
    }
}

fn read_with<T>(source: &Source, path: &Path, read: impl Fn(Format, &[u8], Files) -> Parsed<T>) -> Result<T, Error> {
    let bytes = read_main(source, path, limits::MODEL_BYTES)?;
    let read = Format::of(path, &bytes).and_then(|format| read(format, &bytes, Files::new(source, path)));
    read.map_err(|fault| fault.of(path))
}

impl Format {
    fn of(path: &Path, bytes: &[u8]) -> Parsed<Self> {
        match (crate::extension(path).as_str(), bytes) {
            (_, [b'g', b'l', b'T', b'F', ..]) | ("glb" | "gltf" | "vrm", _) => Ok(Self::Gltf),
            ("obj", _) => Ok(Self::Obj),
            ("tmd", _) | (_, [0x41, 0, 0, 0, 0 | 1, 0, 0, 0, ..]) => Ok(Self::Tmd),
            _ => Err(unsupported("it is not a glTF, GLB, OBJ or TMD model: export it as one of those")),
        }
    }
}
