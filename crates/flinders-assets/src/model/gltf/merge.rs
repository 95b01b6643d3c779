//! Carries each placed mesh into the one that the model has.

use flinders::MorphTarget;

use super::affine::Affine;
use super::primitive::Shape;
use super::scene::Placement;
use super::schema::Mesh;
use crate::error::{Parsed, invalid};
use crate::model::Draft;
use crate::model::vector::{narrow, scaled, to_unit, wide};

/// The targets of one placement, as yet with no vertices.
pub(super) fn empty_targets(mesh: &Mesh, placement: &Placement, first_vertex: u32) -> Vec<MorphTarget> {
    let weights = placement.node.and_then(|(_, node)| node.weights.as_ref()).unwrap_or(&mesh.weights);
    let target = |index: usize| {
        let name = mesh.extras["targetNames"][index].as_str().unwrap_or_default();
        let weight = weights.get(index).copied().filter(|weight| weight.is_finite()).unwrap_or(0.0);
        MorphTarget::default().name(name).weight(weight).first_vertex(first_vertex)
    };
    (0..target_count(mesh)).map(target).collect()
}

pub(super) fn target_count(mesh: &Mesh) -> usize {
    mesh.primitives.iter().map(|primitive| primitive.targets.len()).max().unwrap_or(0)
}

/// Adds one copy of a shape. A skinned vertex follows its joints, and not its node's `world`.
pub(super) fn add_shape(
    draft: &mut Draft,
    (shape, material): (&Shape, u32),
    world: &Affine,
    joints: &[Affine],
    targets: &mut [MorphTarget],
) -> Parsed<()> {
    let (first, rigid) = (draft.vertex_count(), (*world, world.for_normals()));
    let mut mirrored_vertices = 0;
    let world_mirrors = world.mirrors();
    for (index, &vertex) in shape.vertices.iter().enumerate() {
        let skinned = skin(shape, index, joints)?.map(|skin| (skin, skin.for_normals()));
        let (points, normals) = skinned.as_ref().unwrap_or(&rigid);
        mirrored_vertices += usize::from(skinned.as_ref().map_or(world_mirrors, |(skin, _)| skin.mirrors()));
        let normal = normals.direction(wide(vertex.normal));
        let unit = to_unit(normal);
        draft.add_vertex(points.point(wide(vertex.position)), vertex.normal(narrow(scaled(normal, unit))));
        if skinned.is_some() {
            let pairs = shape.influences.iter().flat_map(|set| std::iter::zip(set[index].0, set[index].1));
            let (joint, _) = pairs.fold((0.0, 0.0), |most, pair| if pair.1 > most.1 { pair } else { most });
            draft.follow_joint(joint as u16);
        }
        for (number, target) in targets.iter_mut().enumerate() {
            let deltas = shape.targets.get(number);
            let at =
                |list: Option<&Vec<[f32; 3]>>| list.and_then(|list| list.get(index)).map_or([0.0; 3], |&d| wide(d));
            target.positions.push(narrow(points.direction(at(deltas.map(|deltas| &deltas.positions)))));
            target.normals.push(narrow(scaled(normals.direction(at(deltas.map(|deltas| &deltas.normals))), unit)));
        }
    }
    let mirrored = mirrored_vertices * 2 > shape.vertices.len();
    shape.triangles.iter().try_for_each(|&[a, b, c]| {
        let (b, c) = if mirrored { (c, b) } else { (b, c) };
        draft.add_face(&[first + a, first + b, first + c], material)
    })
}

/// Drops normals that never move, and refuses positions that are not numbers.
pub(super) fn finish_target(mut target: MorphTarget) -> Parsed<MorphTarget> {
    if !target.positions.as_flattened().iter().all(|delta| delta.is_finite()) {
        return Err(invalid("a morph target has a position that is NaN or infinite"));
    }
    target.normals.as_flattened_mut().iter_mut().filter(|delta| !delta.is_finite()).for_each(|delta| *delta = 0.0);
    if target.normals.as_flattened().iter().all(|&delta| delta == 0.0) {
        target.normals = Vec::new();
    }
    Ok(target)
}

/// The blend of a vertex's joints, if any has weight.
#[inline]
fn skin(shape: &Shape, vertex: usize, joints: &[Affine]) -> Parsed<Option<Affine>> {
    if joints.is_empty() {
        return Ok(None);
    }
    let pairs = shape.influences.iter().flat_map(|set| std::iter::zip(set[vertex].0, set[vertex].1));
    let pairs = pairs.filter(|&(_, weight)| weight > 0.0);
    let total: f64 = pairs.clone().map(|(_, weight)| f64::from(weight)).sum();
    let mut blend = None;
    for (joint, weight) in pairs {
        let missing = || invalid(format_args!("joint {joint} does not exist: there are {}", joints.len()));
        let joint = joints.get(joint as usize).ok_or_else(missing)?;
        blend = Some(blend.unwrap_or(Affine::ZERO).plus(joint, f64::from(weight) / total));
    }
    Ok(blend)
}
