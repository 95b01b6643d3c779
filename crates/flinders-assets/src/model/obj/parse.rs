//! An OBJ file's lists, with every index checked.

use std::collections::BTreeMap;
use std::ops::Range;

use super::statement::{Statement, numbers, plain, statements, without_comment};
use crate::error::{Parsed, invalid};
use crate::files::{Files, quote};
use crate::limits::{self, MemoryNeed};
use crate::model::draft::check_position;
use crate::model::vector::{Vector, narrow};

/// In place of an index that a corner does not give.
pub(super) const NONE: u32 = u32::MAX;

/// Indices from 0 of a position, a texture coordinate and a normal.
pub(super) type Corner = [u32; 3];

pub(super) struct Face {
    pub corners: Range<u32>,
    /// An index into `Obj::materials`, or `NONE`.
    pub material: u32,
    /// 0 is flat.
    pub smoothing: u32,
    line: u32,
}

#[derive(Default)]
pub(super) struct Obj {
    pub positions: Vec<Vector>,
    /// It stops at the last position that has a colour. A position with none has NaN.
    pub colours: Vec<[f32; 4]>,
    pub uvs: Vec<[f32; 2]>,
    pub normals: Vec<[f32; 3]>,
    corners: Vec<Corner>,
    pub faces: Vec<Face>,
    pub polylines: Vec<Face>,
    pub materials: Vec<String>,
    pub libraries: Vec<String>,
}

struct Parser<'a> {
    obj: Obj,
    files: &'a Files<'a>,
    material_numbers: BTreeMap<String, u32>,
    material: u32,
    smoothing: u32,
    triangles: u64,
    segments: u64,
    memory: MemoryNeed,
    /// The last line, if no line end follows it.
    unfinished_line: Option<u32>,
}

impl Obj {
    pub(super) fn parse(bytes: &[u8], files: &Files) -> Parsed<Self> {
        let text = crate::text::decode(bytes)?;
        let mut parser = Parser {
            obj: Self::default(),
            files,
            material_numbers: BTreeMap::new(),
            material: NONE,
            smoothing: 0,
            triangles: 0,
            segments: 0,
            memory: MemoryNeed::default(),
            unfinished_line: (!text.ends_with('\n')).then(|| text.split('\n').count() as u32),
        };
        for statement in statements(&text) {
            parser.read(&statement).map_err(|fault| statement.locate(fault))?;
        }
        let mut obj = parser.obj;
        obj.check_indices(files)?;
        Ok(obj)
    }

    pub(super) fn corners(&self, face: &Face) -> &[Corner] {
        &self.corners[face.corners.start as usize..face.corners.end as usize]
    }

    /// Left to the end, as a face may come before its vertices.
    fn check_indices(&mut self, files: &Files) -> Parsed<()> {
        let counts = [self.positions.len(), self.uvs.len(), self.normals.len()];
        for Face { corners, line, .. } in self.faces.iter().chain(&self.polylines) {
            for corner in &mut self.corners[corners.start as usize..corners.end as usize] {
                let missing =
                    || invalid(format_args!("vertex {} does not exist: there are {}", corner[0] + 1, counts[0]));
                let position = self.positions.get(corner[0] as usize).ok_or_else(missing);
                position.and_then(check_position).map_err(|fault| fault.within(format_args!("line {line}")))?;
                for (list, what) in [(1, "texture coordinates"), (2, "normals")] {
                    if corner[list] != NONE && corner[list] as usize >= counts[list] {
                        files.warn(format_args!("faces name {what} that do not exist, and go without"));
                        corner[list] = NONE;
                    }
                }
            }
        }
        Ok(())
    }
}

impl Parser<'_> {
    fn read(&mut self, statement: &Statement) -> Parsed<()> {
        let (keyword, rest) = statement.split();
        // The names of groups are not kept, and a library's gets a warning if it is not found.
        if !(keyword.is_ascii() && rest.is_ascii() || matches!(&*keyword, "o" | "g" | "mtllib")) {
            [&keyword, without_comment(rest)].into_iter().try_for_each(crate::text::check)?;
        }
        match &*keyword {
            "v" => self.position(rest)?,
            "vt" => {
                let ([u, v, _], _) = numbers(rest, 1)?;
                self.obj.uvs.push([u as f32, v as f32]);
            }
            "vn" => self.obj.normals.push(narrow(numbers(rest, 3)?.0)),
            "f" | "fo" => self.face(rest, statement.line)?,
            "l" => {
                let polyline = self.element(rest, statement.line)?;
                limits::SEGMENTS.spend(&mut self.segments, polyline.corners.len().max(2) - 1)?;
                self.obj.polylines.push(polyline);
            }
            "usemtl" => self.use_material(rest)?,
            "mtllib" => self.obj.libraries.push(rest.to_owned()),
            "s" => self.smoothing = without_comment(rest).parse().unwrap_or(rest.starts_with("on").into()),
            "o" | "g" | "p" | "vp" | "mg" | "lod" | "bevel" | "c_interp" | "d_interp" | "usemap" | "maplib" => {}
            "cstype" | "deg" | "curv" | "curv2" | "surf" | "parm" | "trim" | "hole" | "bmat" | "step" | "end" => {
                self.files.warn("free-form curves and surfaces are left out: export them as a mesh");
            }
            // Passing over a mistyped vertex would shift every index after it.
            _ if keyword.strip_prefix(['v', 'f']).is_some_and(|rest| rest.starts_with(is_numeric)) => {
                return Err(invalid(format_args!("{} needs a space after its first letter", quote(&keyword))));
            }
            _ => self.files.warn(format_args!("lines that start with {} are not known, and left out", quote(&keyword))),
        }
        Ok(())
    }

    fn position(&mut self, rest: &str) -> Parsed<()> {
        let ([x, y, z, red, green, blue, alpha], count) = numbers(rest, 3)?;
        limits::VERTICES.check(self.obj.positions.len() + 1)?;
        self.memory.add_vertices(1)?;
        if count == 5 {
            return Err(invalid("a vertex has 5 numbers, but needs 3, or 6 with its colour"));
        }
        if count >= 6 {
            let alpha = if count == 7 { alpha } else { f64::INFINITY };
            self.obj.colours.resize(self.obj.positions.len(), [f32::NAN; 4]);
            self.obj.colours.push([red, green, blue, alpha].map(|level| level as f32));
        }
        self.obj.positions.push([x, y, z]);
        Ok(())
    }

    fn face(&mut self, rest: &str, line: u32) -> Parsed<()> {
        let face = self.element(rest, line)?;
        let corners = self.obj.corners(&face);
        let form = |corner: &Corner| corner.map(|index| index == NONE);
        let is_partial = corners.len() < 3 || corners.first().map(form) != corners.last().map(form);
        if is_partial && self.unfinished_line == Some(line) {
            return Err(invalid("the file is cut short in the middle of a face"));
        }
        if corners.len() < 3 {
            self.files.warn("faces with fewer than three corners are left out");
            self.obj.corners.truncate(face.corners.start as usize);
            return Ok(());
        }
        limits::TRIANGLES.spend(&mut self.triangles, corners.len() - 2)?;
        self.memory.add_triangles(corners.len() as u64 - 2)?;
        self.obj.faces.push(face);
        Ok(())
    }

    fn element(&mut self, rest: &str, line: u32) -> Parsed<Face> {
        let first = self.obj.corners.len() as u32;
        for (count, word) in plain(rest).split_ascii_whitespace().enumerate() {
            limits::VERTICES.check(count + 1)?;
            let corner = self.corner(word.trim_end_matches(','))?;
            self.obj.corners.push(corner);
        }
        let corners = first..self.obj.corners.len() as u32;
        Ok(Face { corners, material: self.material, smoothing: self.smoothing, line })
    }

    fn corner(&self, word: &str) -> Parsed<Corner> {
        let counts = [self.obj.positions.len(), self.obj.uvs.len(), self.obj.normals.len()];
        let indices = indices(word).ok_or_else(|| invalid(format_args!("{} is not an index", quote(word))))?;
        let corner = [0, 1, 2].map(|list| match indices[list] {
            back @ ..0 => u32::try_from(counts[list] as i64 + back).unwrap_or(NONE),
            index => u32::try_from(index - 1).unwrap_or(NONE),
        });
        if corner[0] == NONE {
            let (word, count) = (quote(word), counts[0]);
            return Err(invalid(format_args!("{word} names no vertex: they count from 1, and {count} come before it")));
        }
        Ok(corner)
    }

    fn use_material(&mut self, name: &str) -> Parsed<()> {
        let next = self.obj.materials.len() as u32;
        self.material = *self.material_numbers.entry(name.to_owned()).or_insert(next);
        if self.material == next {
            self.obj.materials.push(name.to_owned());
        }
        limits::MATERIALS.check(self.obj.materials.len())
    }
}

/// The three parts of `1/-2/3`, with 0 for any left out. In one pass, as most of a large file is these.
fn indices(word: &str) -> Option<[i64; 3]> {
    let (mut indices, mut list, mut sign) = ([0i64; 3], 0, 1);
    for byte in word.bytes() {
        match byte {
            b'0'..=b'9' if indices[list].abs() < 400_000_000 => {
                indices[list] = indices[list] * 10 + sign * i64::from(byte - b'0');
            }
            b'/' if list < 2 => (list, sign) = (list + 1, 1),
            b'-' | b'+' if indices[list] == 0 && sign == 1 => sign = if byte == b'-' { -1 } else { 1 },
            _ => return None,
        }
    }
    Some(indices)
}

fn is_numeric(letter: char) -> bool {
    letter.is_ascii_digit() || "-+.,;".contains(letter)
}
