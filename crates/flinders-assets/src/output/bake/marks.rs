//! Decals and ribbons as meshes. glTF cannot change a mesh's shape freely, so each shape is a node of its own.

use flinders::{
    Blend, DrawDecal, DrawList, DrawMesh, DrawRibbon, Material, MeshBuilder, RibbonPoint, Sprite, Transform, Vertex,
    Wrap,
};
use glam::Vec3;

/// A decal stands off its surface by this share of its size, since glTF has no depth bias.
const LIFT: f32 = 0.01;

/// A ribbon keeps a point where it has turned by this many radians, and this many in any case, for its colours and widths.
const BEND: f32 = 0.15;
const LEAST_CHORDS: f32 = 8.0;

pub(super) fn material(name: &str, sprite: &Sprite, blend: Blend) -> Material {
    let material = Material::default().name(name).texture(sprite.texture.clone()).wrap([Wrap::Clamp; 2]);
    material.pixelated(sprite.texture.is_pixel_art()).blend(if blend == Blend::Opaque { Blend::Mask } else { blend })
}

/// What tells one shape of a decal from another.
pub(super) fn shape_key(list: &DrawList, decal: &DrawDecal) -> u64 {
    let mut digester = flinders_math::Digester::default();
    let numbers = list.vertices_of(decal).iter().flat_map(|vertex| vertex.position.into_iter().chain(vertex.uv));
    numbers.for_each(|number| digester.word(number.to_bits().into()));
    digester.finish()
}

pub(super) fn decal_mesh(list: &DrawList, decal: &DrawDecal) -> Option<DrawMesh> {
    let mut builder = MeshBuilder::default();
    let material = builder.add_material(material("decal", &decal.sprite, decal.blend).unlit(decal.unlit));
    for corners in list.vertices_of(decal).as_chunks::<3>().0 {
        let corners = corners.map(|corner| {
            let position = Vec3::from(corner.position) + Vec3::from(corner.normal) * LIFT;
            builder
                .add_vertex(Vertex::at(position.to_array()).normal(corner.normal).uv(decal.sprite.on_sheet(corner.uv)))
        });
        builder.add_face(&corners, material);
    }
    Some(DrawMesh::new(&builder.build().ok()?, decal.transform))
}

/// All the ribbons of a frame. One that faces the camera becomes two crossed strips.
pub(super) fn ribbons_mesh(list: &DrawList, ribbons: &[DrawRibbon]) -> Option<DrawMesh> {
    let (mut builder, mut materials) = (MeshBuilder::default(), Vec::new());
    for ribbon in ribbons {
        let (points, look) = (list.points_of(ribbon), (ribbon.sprite.texture.key(), ribbon.blend));
        let known = materials.iter().position(|known| *known == look).map(|index| index as u32);
        let material = known.unwrap_or_else(|| {
            materials.push(look);
            builder.add_material(material("ribbon", &ribbon.sprite, ribbon.blend).unlit(true).double_sided(true))
        });
        let [head, tail] = [points.first()?, points.last()?].map(|point| Vec3::from(point.position));
        let sides = <[Vec3; 2]>::from((tail - head).normalize_or(Vec3::Y).any_orthonormal_pair());
        let kept = points_to_keep(points);
        for side in &sides[..if points[0].across.is_some() { 1 } else { 2 }] {
            let (eye, mut last) = (head + *side * 1000.0 * head.distance(tail).max(points[0].half_width), None);
            let edges = list.ribbon_edges(ribbon, eye.into()).zip(&kept).filter(|(_, is_kept)| **is_kept);
            for ((point, [top, bottom]), _) in edges {
                let colour = point.tint.map(|level| (level * 255.0 + 0.5) as u8);
                let vertex = |(at, v)| {
                    builder.add_vertex(Vertex::at(at).uv(ribbon.sprite.on_sheet([point.u, v])).colour(colour))
                };
                let [c, d] = [(top, 0.0), (bottom, 1.0)].map(vertex);
                if let Some([a, b]) = last.replace([c, d]) {
                    builder.add_face(&[a, b, d], material);
                    builder.add_face(&[a, d, c], material);
                }
            }
        }
    }
    Some(DrawMesh::new(&builder.build().ok()?, Transform::IDENTITY))
}

/// Whether each point is worth its room in a file that holds every frame's.
fn points_to_keep(points: &[RibbonPoint]) -> Vec<bool> {
    let top = |point: &RibbonPoint| {
        Vec3::from(point.position) + Vec3::from(point.across.unwrap_or_default()) * point.half_width
    };
    let tops = Vec::from_iter(points.iter().map(top));
    let longest = tops.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f32>() / LEAST_CHORDS;
    let mut last = tops[0];
    let is_kept = |index: usize| {
        let (here, is_seam) = (tops[index], matches!(points[index].u, 0.0 | 1.0));
        let goes_straight_on =
            |next: &Vec3| last.distance(*next) < longest && (here - last).angle_between(*next - here) < BEND;
        let is_kept = index == 0 || is_seam || !tops.get(index + 1).is_some_and(goes_straight_on);
        last = if is_kept { here } else { last };
        is_kept
    };
    (0..points.len()).map(is_kept).collect()
}
