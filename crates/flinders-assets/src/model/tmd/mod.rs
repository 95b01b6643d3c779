//! The PlayStation's TMD, in its raw units and axes.

mod packet;
mod vram;

use std::collections::BTreeMap;

use flinders::{Blend, Material, Section, Vertex, Wrap};

use packet::{Corner, Kind, Packet};
use vram::{NEUTRAL, Painted, Vram};

use super::Draft;
use super::vector::wide;
use crate::cursor::Cursor;
use crate::error::{Fault, Parsed, invalid};
use crate::files::Files;
use crate::limits;

const MAGIC: u32 = 0x41;
const HEADER_BYTES: u64 = 12;
const OBJECT_BYTES: u64 = 28;
const BLENDS: [Blend; 4] = [Blend::Average, Blend::Add, Blend::Subtract, Blend::AddQuarter];

/// Where a list starts, and how long it is.
type List = (u32, u32);

/// What sets one material apart: its picture, its index in `BLENDS`, and whether it is double-sided and unlit.
type Look = (Option<Painted>, Option<usize>, bool, bool);

struct Reader<'a> {
    bytes: &'a [u8],
    files: &'a Files<'a>,
    /// Whether the lists are given by their addresses in the console's memory.
    mapped: bool,
    /// What to add to a list's start for its place in the file.
    base: u32,
    vram: Vram,
    materials: BTreeMap<Look, u32>,
    draft: Draft,
}

pub(super) fn model(bytes: &[u8], files: &Files) -> Parsed<Draft> {
    let mut file = Cursor::at(bytes, 0);
    if file.u32()? != MAGIC {
        return Err(invalid("it is not a PlayStation TMD model, which starts with 0x41"));
    }
    let (mapped, count) = (file.u32()? & 1 != 0, file.u32()?);
    let table = file.take(u64::from(count) * OBJECT_BYTES)?.chunks_exact(OBJECT_BYTES as usize);
    let objects = table.map(lists).collect::<Parsed<Vec<_>>>()?;
    limits::TRIANGLES.check(objects.iter().map(|[_, _, packets]| u64::from(packets.1)).sum::<u64>())?;
    // The address at which it was loaded is lost, but some list comes straight after the table.
    let lowest = objects.iter().flatten().filter(|list| list.1 > 0).map(|list| list.0).min().unwrap_or(0);
    let base = if mapped { (file.position() as u32).wrapping_sub(lowest) } else { HEADER_BYTES as u32 };

    let (vram, materials, draft) = Default::default();
    let mut reader = Reader { bytes, files, mapped, base, vram, materials, draft };
    for (index, &object) in objects.iter().enumerate() {
        reader.object(object).map_err(|fault| fault.within(format_args!("object {index}")))?;
    }
    reader.draft.y_down = true;
    Ok(reader.draft)
}

/// An object's vertices, normals and packets. Its scale, which the console's library ignores, is left.
fn lists(entry: &[u8]) -> Parsed<[List; 3]> {
    let mut entry = Cursor::at(entry, 0);
    let mut list = || Parsed::Ok((entry.u32()?, entry.u32()?));
    Ok([list()?, list()?, list()?])
}

impl<'a> Reader<'a> {
    fn at(&self, (start, _): List) -> Cursor<'a> {
        Cursor::at(self.bytes, start.wrapping_add(self.base).into())
    }

    fn vectors(&self, list: List) -> Parsed<&'a [[u8; 8]]> {
        if list.1 == 0 { Ok(&[]) } else { Ok(self.at(list).take(u64::from(list.1) * 8)?.as_chunks().0) }
    }

    fn object(&mut self, [vertices, normals, packets]: [List; 3]) -> Parsed<()> {
        let (vertices, normals, mut file) = (self.vectors(vertices)?, self.vectors(normals)?, self.at(packets));
        let mut section: Option<Kind> = None;
        for index in 0..packets.1 {
            let locate = |fault: Fault| fault.within(format_args!("primitive {index}"));
            let packet = Packet::parse(&mut file, self.mapped).map_err(locate)?;
            if section.replace(packet.kind) != Some(packet.kind) {
                let breaks = packet.kind.is_flat_textured();
                self.draft.begin_section(if breaks { Section::FlatTextured } else { Section::Other });
            }
            if packet.corners.is_empty() {
                self.files.warn("its lines and sprites are left out");
            } else {
                self.polygon(&packet, vertices, normals).map_err(locate)?;
            }
        }
        Ok(())
    }

    fn polygon(&mut self, packet: &Packet, vertices: &[[u8; 8]], normals: &[[u8; 8]]) -> Parsed<()> {
        let is_textured = packet.kind.is_textured();
        let painted = if is_textured { self.vram.find(packet, self.files) } else { None };
        if is_textured && painted.is_none() {
            let page = packet.page & 31;
            self.files.warn(format_args!("a texture is left out: no TIM near it lies in texture page {page}"));
        }
        // The console's fronts wind clockwise, and it cuts a quad from its second corner to its third.
        let order: &[usize] = if packet.corners.len() == 4 { &[1, 0, 2, 3] } else { &[0, 2, 1] };
        self.draft.reserve_vertices(order.len() as u64)?;
        let mut corners = Vec::with_capacity(order.len());
        for &Corner { vertex: index, normal, colour, uv } in order.iter().map(|&corner| &packet.corners[corner]) {
            let missing = || invalid(format_args!("vertex {index} does not exist: there are {}", vertices.len()));
            let mut vertex = Vertex::at(vector(vertices.get(usize::from(index)).ok_or_else(missing)?));
            match normal.map(|normal| normals.get(usize::from(normal))) {
                Some(Some(normal)) => vertex.normal = vector(normal),
                Some(None) => self.files.warn("faces name normals that do not exist, and go without"),
                None => {}
            }
            // The level that shows a texture as it is, or a plain polygon as white.
            let full = painted.map_or([if is_textured { NEUTRAL } else { 256 }; 3], |painted| painted.gain);
            for ((shown, level), full) in vertex.colour.iter_mut().zip(colour.unwrap_or([255; 3])).zip(full) {
                *shown = (u32::from(level) * 256 / full).min(255) as u8;
            }
            vertex.uv = match painted {
                Some(painted) => painted.uv(packet, uv),
                None => uv.map(|texel| f32::from(texel) / 256.0),
            };
            corners.push(self.draft.add_vertex(wide(vertex.position), vertex));
        }
        let blend = packet.kind.is_semi_transparent().then_some(usize::from(packet.page >> 5 & 3));
        let material = self.material((painted, blend, packet.kind.is_double_sided(), packet.kind.is_unlit()))?;
        self.draft.add_face(&corners, material)
    }

    fn material(&mut self, look: Look) -> Parsed<u32> {
        if let Some(&known) = self.materials.get(&look) {
            return Ok(known);
        }
        let (painted, blend, double_sided, unlit) = look;
        let blend = blend.map_or(Blend::Opaque, |index| BLENDS[index]);
        let mut material = Material::default().blend(blend).double_sided(double_sided).unlit(unlit);
        if let Some(painted) = painted {
            let (texture, blend) = self.vram.texture(painted, blend)?;
            material = material.texture(self.draft.textures.count(texture)?).blend(blend);
            material = material.pixelated(true).wrap([Wrap::Clamp; 2]);
        }
        let index = self.draft.add_material(material)?;
        self.materials.insert(look, index);
        Ok(index)
    }
}

fn vector(stored: &[u8; 8]) -> [f32; 3] {
    [0, 2, 4].map(|at| i16::from_le_bytes([stored[at], stored[at + 1]]).into())
}
