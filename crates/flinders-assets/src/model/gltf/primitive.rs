//! One primitive's vertices and triangles, in its mesh's own space.

use flinders::Vertex;

use super::accessor::Accessor;
use super::compression::Draco;
use super::document::Document;
use super::material::Binding;
use super::schema::{self, item};
use crate::error::{Parsed, invalid};
use crate::json::Whole;
use crate::limits;
use crate::model::colour;
use crate::source_material::UvMapping;

const LINES: u32 = 1;
const LINE_LOOP: u32 = 2;
const LINE_STRIP: u32 = 3;
const TRIANGLES: u32 = 4;
const TRIANGLE_STRIP: u32 = 5;
const TRIANGLE_FAN: u32 = 6;

/// Four joints, and their weights.
type Influence = ([f32; 4], [f32; 4]);

/// A primitive with only the vertices that its triangles use, in the file's order.
pub(super) struct Shape {
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<[u32; 3]>,
    pub material: u32,
    /// For each set of joints, an entry for each vertex.
    pub influences: Vec<Vec<Influence>>,
    pub targets: Vec<Deltas>,
}

/// Each list is empty, or has an entry for each vertex.
pub(super) struct Deltas {
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
}

pub(super) struct Primitive<'a> {
    document: &'a Document<'a>,
    json: &'a schema::Primitive,
    draco: Option<Draco<'a>>,
}

/// How many triangles and how many line segments the JSON promises, without reading any buffer.
pub(super) fn promised(root: &schema::Root, json: &schema::Primitive) -> Parsed<(u64, u64)> {
    let Some(&positions) = json.attributes.get("POSITION") else { return Ok((0, 0)) };
    let corners = item(&root.accessors, json.indices.unwrap_or(positions), "accessor")?.count.wide();
    Ok(match mode(json) {
        0 => (0, 0),
        LINES => (0, corners / 2),
        LINE_LOOP => (0, corners),
        LINE_STRIP => (0, corners.saturating_sub(1)),
        TRIANGLES => (corners / 3, 0),
        TRIANGLE_STRIP | TRIANGLE_FAN => (corners.saturating_sub(2), 0),
        mode => return Err(invalid(format_args!("a primitive's mode {mode} is not known"))),
    })
}

fn mode(json: &schema::Primitive) -> u32 {
    json.mode.map_or(TRIANGLES, |mode| mode.0)
}

impl<'a> Primitive<'a> {
    pub(super) fn open(document: &'a Document<'a>, json: &'a schema::Primitive) -> Parsed<Self> {
        let draco = json.extensions.draco.as_ref().map(|draco| Draco::unpack(document, draco)).transpose()?;
        Ok(Self { document, json, draco })
    }

    pub(super) fn segments(&self) -> Parsed<Vec<[[f32; 3]; 2]>> {
        let (positions, mut corners) = self.corners()?;
        if mode(self.json) == LINE_LOOP {
            corners.extend(corners.first().copied());
        }
        let pairs = corners.windows(2).step_by(if mode(self.json) == LINES { 2 } else { 1 });
        Ok(pairs.map(|pair| [positions.get(pair[0]), positions.get(pair[1])]).collect())
    }

    /// `deltas` is the model's running total of morphing vertices.
    pub(super) fn shape(&self, binding: &Binding, deltas: &mut u64) -> Parsed<Shape> {
        let (positions, corners) = self.corners()?;
        let mut triangles = self.triangles(&corners);
        let used = keep_used(triangles.as_flattened_mut(), positions.count);
        limits::MORPH_DELTAS.spend(deltas, used.len() as u64 * self.json.targets.len() as u64)?;
        let reach = used.last().map_or(0, |last| last + 1);

        let normals = self.attribute("NORMAL", 3, reach)?;
        let colours = self.attribute("COLOR_0", 3, reach)?.map(Accessor::normalised);
        let mut uvs = Vec::new();
        for mapping in &binding.mappings {
            let name = format!("TEXCOORD_{}", mapping.set);
            let mut set = self.attribute(&name, 2, reach)?;
            if set.is_none() {
                self.document.files.warn(format_args!("a textured primitive has no {name}"));
                set = self.attribute("TEXCOORD_0", 2, reach)?;
            }
            uvs.push((set, *mapping));
        }
        if uvs.is_empty() {
            // A game may give it a texture later.
            uvs.push((self.attribute("TEXCOORD_0", 2, reach)?, UvMapping::PLAIN));
        }
        let vertex = |&index: &u32| {
            let mut vertex = Vertex::at(positions.get::<3>(index));
            vertex.normal = normals.as_ref().map_or(vertex.normal, |all| all.get(index));
            for (uv, (set, mapping)) in [&mut vertex.uv, &mut vertex.second_uv].into_iter().zip(&uvs) {
                *uv = mapping.apply(set.as_ref().map_or([0.0; 2], |all| all.get(index)));
            }
            vertex.colour = colours.as_ref().map_or(vertex.colour, |all| colour::from_linear(all.get(index)));
            vertex
        };
        let moves = |target: &schema::Attributes, name: &str| -> Parsed<Vec<[f32; 3]>> {
            let Some(&index) = target.get(name) else { return Ok(Vec::new()) };
            let all = long_enough(Accessor::open(self.document, index, 3)?, "a morph target", reach)?;
            Ok(used.iter().map(|&index| all.get(index)).collect())
        };
        let target = |target| Ok(Deltas { positions: moves(target, "POSITION")?, normals: moves(target, "NORMAL")? });
        Ok(Shape {
            vertices: used.iter().map(vertex).collect(),
            triangles,
            material: binding.material,
            influences: self.influences(&used, reach)?,
            targets: self.json.targets.iter().map(target).collect::<Parsed<_>>()?,
        })
    }

    fn influences(&self, used: &[u32], reach: u32) -> Parsed<Vec<Vec<Influence>>> {
        let mut sets = Vec::new();
        while let Some(joints) = self.attribute(&format!("JOINTS_{}", sets.len()), 4, reach)?
            && let Some(weights) = self.attribute(&format!("WEIGHTS_{}", sets.len()), 4, reach)?
        {
            limits::JOINT_SETS.check(sets.len() + 1)?;
            self.document.hold(used.len() as u64 * 32)?;
            sets.push(used.iter().map(|&index| (joints.get(index), weights.get(index))).collect());
        }
        Ok(sets)
    }

    /// An attribute with at least `width` components and `reach` elements.
    fn attribute(&self, name: &str, width: usize, reach: u32) -> Parsed<Option<Accessor<'a>>> {
        let Some(&index) = self.json.attributes.get(name) else { return Ok(None) };
        let json = item(&self.document.root.accessors, index, "accessor")?;
        let unpacked = self.draco.as_ref().and_then(|draco| draco.attribute(name, json, width));
        long_enough(unpacked.unwrap_or_else(|| Accessor::open(self.document, index, width))?, name, reach).map(Some)
    }

    /// The positions, and the index into them of each corner.
    fn corners(&self) -> Parsed<(Accessor<'a>, Vec<u32>)> {
        let positions = self.attribute("POSITION", 3, 0)?.ok_or_else(|| invalid("it has no positions"))?;
        limits::VERTICES.check(positions.count)?;
        let open = |index: Whole| Accessor::open(self.document, index, 1);
        let corners = match (&self.draco, self.json.indices) {
            (Some(draco), _) => draco.indices(),
            (None, Some(index)) => open(index)?.indices(),
            (None, None) => (0..positions.count).collect(),
        };
        match corners.iter().max() {
            Some(&corner) if corner >= positions.count => {
                Err(invalid(format_args!("vertex {corner} does not exist: there are {}", positions.count)))
            }
            _ => Ok((positions, corners)),
        }
    }

    fn triangles(&self, corners: &[u32]) -> Vec<[u32; 3]> {
        let windows = corners.windows(3);
        match mode(self.json) {
            TRIANGLE_FAN if self.draco.is_none() => windows.map(|three| [three[1], three[2], corners[0]]).collect(),
            TRIANGLE_STRIP if self.draco.is_none() => {
                windows.enumerate().map(|(at, three)| [three[0], three[1 + at % 2], three[2 - at % 2]]).collect()
            }
            _ => {
                let (triangles, left_over) = corners.as_chunks();
                if !left_over.is_empty() {
                    self.document.files.warn("a list of triangles ends in part of one, which is left out");
                }
                triangles.to_vec()
            }
        }
    }
}

fn long_enough<'a>(accessor: Accessor<'a>, name: &str, reach: u32) -> Parsed<Accessor<'a>> {
    if accessor.count < reach {
        return Err(invalid(format_args!("{name} has {} elements, but {reach} are used", accessor.count)));
    }
    Ok(accessor)
}

/// Lists the vertices that are used, and renumbers the corners into that list. Many small primitives may
/// share one long accessor, so the time must not depend on `count`.
fn keep_used(corners: &mut [u32], count: u32) -> Vec<u32> {
    if corners.len() < count as usize / 16 {
        let mut used = corners.to_vec();
        used.sort_unstable();
        used.dedup();
        corners.iter_mut().for_each(|corner| *corner = used.partition_point(|vertex| vertex < corner) as u32);
        return used;
    }
    let mut numbers = vec![0; count as usize];
    corners.iter().for_each(|&corner| numbers[corner as usize] = 1);
    let used: Vec<u32> = (0..count).filter(|&vertex| numbers[vertex as usize] == 1).collect();
    (0..).zip(&used).for_each(|(number, &vertex)| numbers[vertex as usize] = number);
    corners.iter_mut().for_each(|corner| *corner = numbers[*corner as usize]);
    used
}
