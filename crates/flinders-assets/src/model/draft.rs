use std::collections::BTreeMap;

use flinders::{Material, MeshBuilder, MorphAnimation, MorphTarget, Section, Vertex};

use super::Model;
use super::textures::Textures;
use crate::error::{Parsed, invalid};
use crate::files::Files;
use crate::limits::{self, MemoryNeed};

/// Beyond this many times its size from the origin, `f32` keeps under 17 bits of a model.
const FAR: f64 = 128.0;
const GREATEST_COORDINATE: f64 = 1e18;
const LEAST_SIZE: f64 = 1e-18;
/// For the vertices of a skinned model that follow none.
const NO_JOINT: u16 = u16::MAX;
const GREATEST_UV: f32 = 16_383.0;

/// A model being read. Positions stay in `f64` until its distance from the origin is known.
#[derive(Default)]
pub(super) struct Draft {
    builder: MeshBuilder,
    vertices: Vec<([f64; 3], Vertex)>,
    triangles: u64,
    materials: Vec<Material>,
    /// The copy of a material that is made of something.
    variants: BTreeMap<(u32, String), u32>,
    /// Up to the last vertex that has one.
    joints: Vec<u16>,
    memory: MemoryNeed,
    pub textures: Textures,
    pub y_down: bool,
    pub morph_targets: Vec<MorphTarget>,
    pub most_targets_on_a_primitive: u32,
    pub weight_animations: Vec<MorphAnimation>,
}

impl Draft {
    pub(super) fn add_material(&mut self, material: Material) -> Parsed<u32> {
        limits::MATERIALS.check(self.materials.len() + 1)?;
        self.materials.push(material.clone());
        Ok(self.builder.add_material(material))
    }

    /// A material for faces that are said to be made of something. Its own word comes first.
    pub(super) fn material_made_of(&mut self, index: u32, word: Option<&str>) -> Parsed<u32> {
        let material = &self.materials[index as usize];
        let Some(word) = word.filter(|_| material.made_of.is_none()) else { return Ok(index) };
        if let Some(&known) = self.variants.get(&(index, word.into())) {
            return Ok(known);
        }
        let variant = self.add_material(material.clone().made_of(word))?;
        self.variants.insert((index, word.into()), variant);
        Ok(variant)
    }

    /// Says which joint the last vertex follows most.
    pub(super) fn follow_joint(&mut self, joint: u16) {
        self.joints.resize(self.vertices.len() - 1, NO_JOINT);
        self.joints.push(joint);
    }

    pub(super) fn vertex_count(&self) -> u32 {
        self.vertices.len() as u32
    }

    pub(super) fn reserve_vertices(&mut self, count: u64) -> Parsed<()> {
        limits::VERTICES.check(count.saturating_add(self.vertex_count().into()))?;
        self.memory.add_vertices(count)?;
        self.vertices.reserve(count as usize);
        Ok(())
    }

    /// For a reader that cannot know how many vertices it will add until it has.
    pub(super) fn count_vertices_since(&mut self, before: u32) -> Parsed<()> {
        limits::VERTICES.check(self.vertices.len())?;
        self.memory.add_vertices((self.vertex_count() - before).into())
    }

    /// Adds a vertex that a face will use. `position` stands in for the one in `vertex`.
    #[inline]
    pub(super) fn add_vertex(&mut self, position: [f64; 3], vertex: Vertex) -> u32 {
        self.vertices.push((position, vertex));
        self.vertex_count() - 1
    }

    /// Adds a face of three corners or more.
    #[inline]
    pub(super) fn add_face(&mut self, corners: &[u32], material: u32) -> Parsed<()> {
        limits::TRIANGLES.spend(&mut self.triangles, corners.len() - 2)?;
        self.memory.add_triangles(corners.len() as u64 - 2)?;
        self.builder.add_face(corners, material);
        Ok(())
    }

    pub(super) fn begin_section(&mut self, kind: Section) {
        self.builder.begin_section(kind);
    }

    pub(super) fn finish(mut self, files: Files) -> Parsed<Model> {
        if self.triangles == 0 {
            return Err(invalid("the model has no faces"));
        }
        let offset = self.offset()?;
        if !self.joints.is_empty() {
            self.joints.resize(self.vertices.len(), NO_JOINT);
            self.builder.set_joints(self.joints);
        }
        let mut wild_uvs = 0;
        for (position, mut vertex) in self.vertices {
            vertex.position = [0, 1, 2].map(|axis| (position[axis] - offset[axis]) as f32);
            for uv in [&mut vertex.uv, &mut vertex.second_uv] {
                if !uv.iter().all(|coordinate| coordinate.abs() <= GREATEST_UV) {
                    *uv = [0.0; 2];
                    wild_uvs += 1;
                }
            }
            self.builder.add_vertex(vertex);
        }
        if wild_uvs > 0 {
            files.warn(format_args!("{wild_uvs} texture coordinates are NaN or beyond ±{GREATEST_UV}, and read as 0"));
        }
        if let reduced @ 1.. = self.textures.reduced {
            files.warn(format_args!("its textures are too large together, so {reduced} are drawn at a smaller size"));
        }
        let (files, warnings) = files.finish();
        Ok(Model {
            mesh: self.builder.build()?,
            offset,
            y_down: self.y_down,
            morph_targets: self.morph_targets,
            most_targets_on_a_primitive: self.most_targets_on_a_primitive,
            weight_animations: self.weight_animations,
            files,
            warnings,
        })
    }

    fn offset(&self) -> Parsed<[f64; 3]> {
        let (mut min, mut max) = ([f64::MAX; 3], [f64::MIN; 3]);
        for (position, _) in &self.vertices {
            check_position(position)?;
            for axis in 0..3 {
                (min[axis], max[axis]) = (min[axis].min(position[axis]), max[axis].max(position[axis]));
            }
        }
        let size = (0..3).map(|axis| max[axis] - min[axis]).fold(0.0, f64::max);
        if size > 0.0 && size < LEAST_SIZE {
            return Err(invalid(format_args!("the model is {size:e} across, but must be at least {LEAST_SIZE:e}")));
        }
        let distance = min.iter().chain(&max).map(|coordinate| coordinate.abs()).fold(0.0, f64::max);
        if size == 0.0 || distance <= FAR * size {
            return Ok([0.0; 3]);
        }
        // A multiple of a power of two is subtracted without rounding.
        let grain = libm::ldexp(1.0, libm::frexp(size).1 - 1);
        Ok([0, 1, 2].map(|axis| libm::rint((min[axis] + max[axis]) / 2.0 / grain) * grain + 0.0))
    }
}

#[inline]
pub(super) fn check_position(position: &[f64; 3]) -> Parsed<()> {
    match position.iter().find(|coordinate| !(-GREATEST_COORDINATE..=GREATEST_COORDINATE).contains(*coordinate)) {
        Some(wild) => Err(invalid(format_args!(
            "a vertex has the coordinate {wild:e}, but it must be a number within ±{GREATEST_COORDINATE:e}"
        ))),
        None => Ok(()),
    }
}
