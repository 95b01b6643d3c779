//! glTF 2, as JSON or GLB.

mod accessor;
mod affine;
mod animation;
mod compression;
mod document;
mod extras;
mod material;
mod merge;
mod primitive;
mod scene;
mod schema;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use animation::TargetRuns;
use document::Document;
use material::Materials;
use primitive::{Primitive, Shape};
use scene::Scene;

use super::vector::wide;
use super::{Draft, Segments};
use crate::error::Parsed;
use crate::files::Files;
use crate::limits::{self, Limit, MemoryNeed};

/// The primitives that have something wanted, for each mesh that the scene shows.
type Chosen<'a> = BTreeMap<u32, Vec<&'a schema::Primitive>>;

pub(super) fn model(bytes: &[u8], files: &Files) -> Parsed<Draft> {
    let document = Document::parse(bytes, files)?;
    let scene = Scene::walk(&document)?;
    let chosen = choose(&document, &scene, limits::TRIANGLES, |(triangles, _)| triangles)?;
    let mut draft = Draft::default();
    let (mut materials, mut deltas) = (Materials::new(&document), 0);
    let shapes = read_each(&document, &chosen, |primitive, json| {
        primitive.shape(&materials.bind(json.material, &mut draft)?, &mut deltas)
    })?;
    let runs = place(&document, &scene, &shapes, &mut draft)?;
    draft.weight_animations = animation::read(&document, &runs)?;
    draft.most_targets_on_a_primitive = document.root.meshes.iter().map(merge::target_count).max().unwrap_or(0) as u32;
    document.note_named_files();
    Ok(draft)
}

pub(super) fn lines(bytes: &[u8], files: &Files) -> Parsed<Segments> {
    let document = Document::parse(bytes, files)?;
    let scene = Scene::walk(&document)?;
    let chosen = choose(&document, &scene, limits::SEGMENTS, |(_, segments)| segments)?;
    let local = read_each(&document, &chosen, |primitive, _| primitive.segments())?;
    let mut segments = Vec::new();
    for placement in &scene.placements {
        for world in scene.instances(placement)? {
            let lines = local.get(&placement.mesh.0).into_iter().flatten().flatten();
            segments.extend(lines.map(|ends| ends.map(|end| world.point(wide(end)))));
            limits::SEGMENTS.check(segments.len())?;
        }
    }
    document.note_named_files();
    Ok(segments)
}

/// Holds the whole scene to a limit, from the JSON alone.
fn choose<'a>(
    document: &'a Document,
    scene: &Scene,
    limit: Limit,
    wanted: fn((u64, u64)) -> u64,
) -> Parsed<Chosen<'a>> {
    let mut copies = BTreeMap::<u32, u64>::new();
    for placement in &scene.placements {
        *copies.entry(placement.mesh.0).or_default() += u64::from(scene.copies(placement)?);
    }
    let (mut chosen, mut total) = (Chosen::new(), 0u64);
    for (mesh, copies) in copies {
        for json in &document.root.meshes[mesh as usize].primitives {
            let count = wanted(primitive::promised(&document.root, json)?).saturating_mul(copies);
            total = total.saturating_add(count);
            if count > 0 {
                chosen.entry(mesh).or_default().push(json);
            }
        }
    }
    limit.check(total)?;
    MemoryNeed::default().add_triangles(total).map(|()| chosen)
}

fn read_each<'a, T>(
    document: &'a Document<'a>,
    chosen: &Chosen<'a>,
    mut read: impl FnMut(Primitive<'a>, &schema::Primitive) -> Parsed<T>,
) -> Parsed<BTreeMap<u32, Vec<T>>> {
    let mut meshes = BTreeMap::new();
    for (&mesh, primitives) in chosen {
        let each = primitives.iter().map(|json| read(Primitive::open(document, json)?, json));
        meshes.insert(mesh, each.collect::<Parsed<_>>().map_err(|fault| fault.within(format_args!("mesh {mesh}")))?);
    }
    Ok(meshes)
}

fn place(
    document: &Document,
    scene: &Scene,
    shapes: &BTreeMap<u32, Vec<Shape>>,
    draft: &mut Draft,
) -> Parsed<TargetRuns> {
    let placed = scene.placements.iter().filter_map(|placement| Some((placement, shapes.get(&placement.mesh.0)?)));
    let mesh_of = |placement: &scene::Placement| &document.root.meshes[placement.mesh.index()];
    let (mut vertices, mut targets, mut deltas) = (0, 0, 0);
    for (placement, shapes) in placed.clone() {
        let own: u64 = shapes.iter().map(|shape| shape.vertices.len() as u64).sum();
        let (count, morphs) = (own * u64::from(scene.copies(placement)?), merge::target_count(mesh_of(placement)));
        limits::VERTICES.spend(&mut vertices, count)?;
        limits::MORPH_TARGETS.spend(&mut targets, morphs)?;
        limits::MORPH_DELTAS.spend(&mut deltas, count * morphs as u64)?;
    }
    MemoryNeed::default().add_morph_deltas(deltas)?;
    draft.reserve_vertices(vertices)?;

    let (mut runs, mut skins) = (TargetRuns::new(), BTreeMap::<u32, Vec<_>>::new());
    for (placement, shapes) in placed {
        let joints: &[_] = match placement.node.and_then(|(_, node)| node.skin) {
            None => &[],
            Some(skin) => match skins.entry(skin.0) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(unknown) => unknown.insert(scene.joints(skin)?),
            },
        };
        let mut targets = merge::empty_targets(mesh_of(placement), placement, draft.vertex_count());
        let said = [&mesh_of(placement).extras].into_iter().chain(placement.made_as.map(|node| &node.extras));
        let word = said.filter_map(extras::made_of).next();
        let materials = shapes.iter().map(|shape| draft.material_made_of(shape.material, word.as_deref()));
        let materials = materials.collect::<Parsed<Vec<_>>>()?;
        for world in scene.instances(placement)? {
            for (shape, &material) in shapes.iter().zip(&materials) {
                merge::add_shape(draft, (shape, material), &world, joints, &mut targets)?;
            }
        }
        if let Some((node, _)) = placement.node.filter(|_| !targets.is_empty()) {
            let first = draft.morph_targets.len() as u32;
            runs.entry(node.0).or_default().push(first..first + targets.len() as u32);
        }
        for target in targets {
            draft.morph_targets.push(merge::finish_target(target)?);
        }
    }
    Ok(runs)
}
