//! Godot's collision shapes as colliders.

use flinders::{ColliderDef, Mesh};
use flinders_host::{Error, hull};
use godot::classes::{BoxShape3D, CapsuleShape3D, ConcavePolygonShape3D, ConvexPolygonShape3D, CylinderShape3D};
use godot::classes::{GridMap, HeightMapShape3D, Shape3D, SphereShape3D, WorldBoundaryShape3D};
use godot::prelude::*;

use crate::Result;

/// A boundary that is not level is a slab of this size.
const SLAB: [f32; 3] = [2000.0, 10.0, 2000.0];
const SEGMENTS: u32 = 16;

/// A shape's collider, and where that is in the shape's coordinates. A separation ray has none.
pub(crate) fn collider(shape: &Gd<Shape3D>, global: Transform3D) -> Result<Option<(ColliderDef, Transform3D)>> {
    let def = match_class! { shape.clone(),
        it @ BoxShape3D => ColliderDef::cuboid(it.get_size().to_array()),
        it @ SphereShape3D => ColliderDef::sphere(it.get_radius()),
        it @ CapsuleShape3D => ColliderDef::capsule(it.get_radius(), it.get_height()),
        it @ WorldBoundaryShape3D => return Ok(Some(boundary(it.get_plane(), global))),
        other => return Ok(mesh(&other)?.map(|mesh| (ColliderDef::mesh(&mesh), Transform3D::IDENTITY))),
    };
    Ok(Some((def, Transform3D::IDENTITY)))
}

fn boundary(Plane { normal, d }: Plane, global: Transform3D) -> (ColliderDef, Transform3D) {
    let across = normal.cross(Vector3::BACK).try_normalized().unwrap_or(Vector3::RIGHT);
    let basis = Basis::from_cols(across, normal, across.cross(normal));
    match (global.basis * normal).normalized_or_zero().distance_to(Vector3::UP) < 1e-5 {
        true => (ColliderDef::floor(0.0), Transform3D::new(basis, normal * d)),
        false => (ColliderDef::cuboid(SLAB), Transform3D::new(basis, normal * (d - SLAB[1] / 2.0))),
    }
}

fn points(packed: &PackedVector3Array) -> Vec<[f32; 3]> {
    packed.as_slice().iter().map(|point| point.to_array()).collect()
}

/// Each three points are a triangle.
fn soup(corners: &[[f32; 3]]) -> Result<Option<Mesh>> {
    let triangles: Vec<_> =
        (0..corners.len() as u32 / 3).map(|index| [0, 1, 2].map(|corner| 3 * index + corner)).collect();
    Ok((!triangles.is_empty()).then(|| Mesh::from_triangles(corners, &triangles)).transpose()?)
}

fn mesh(shape: &Gd<Shape3D>) -> Result<Option<Mesh>> {
    Ok(Some(match_class! { shape.clone(),
        it @ BoxShape3D => Mesh::cuboid(it.get_size().to_array())?,
        it @ SphereShape3D => Mesh::sphere(it.get_radius(), SEGMENTS)?,
        it @ CapsuleShape3D => Mesh::capsule(it.get_radius(), it.get_height(), SEGMENTS)?,
        it @ CylinderShape3D => cylinder(it.get_radius(), it.get_height())?,
        it @ ConvexPolygonShape3D => hull(&points(&it.get_points()))?,
        it @ ConcavePolygonShape3D => return soup(&points(&it.get_faces())),
        it @ HeightMapShape3D => return terrain(&it),
        _ => return Ok(None),
    }))
}

/// From a sphere's equator, as the platform's sines may differ from machine to machine.
fn cylinder(radius: f32, height: f32) -> Result<Mesh> {
    let ball = Mesh::sphere(radius, SEGMENTS)?;
    let rim = ball.vertices().map(|vertex| vertex.position).filter(|[_, y, _]| y.abs() < radius / 100.0);
    hull(&Vec::from_iter(rim.flat_map(|[x, _, z]| [[x, height / 2.0, z], [x, -height / 2.0, z]])))
}

/// A height that is not a number is a hole.
fn terrain(map: &Gd<HeightMapShape3D>) -> Result<Option<Mesh>> {
    let (width, depth, heights) = (map.get_map_width() as usize, map.get_map_depth() as usize, map.get_map_data());
    if 2 * width * depth > Mesh::MAX_TRIANGLES {
        return Err(Error::Invalid(format!("a height map of {width} by {depth} has too many triangles for debris")));
    }
    let along = |index: usize, count: usize| index as f32 - (count - 1) as f32 / 2.0;
    let point = |index: usize| [along(index % width, width), heights[index], along(index / width, depth)];
    let cells = (0..width * (depth - 1)).filter(|index| index % width + 1 < width);
    let triangles = cells.flat_map(|at| [[at, at + width, at + 1], [at + 1, at + width, at + width + 1]]);
    let whole = triangles.filter(|corners| corners.iter().all(|&corner| heights[corner].is_finite()));
    soup(&Vec::from_iter(whole.flatten().map(point)))
}

/// The shapes of all its cells as one.
pub(crate) fn grid(map: &Gd<GridMap>) -> Result<Option<Mesh>> {
    let Some(library) = map.get_mesh_library() else { return Ok(None) };
    let (mut corners, mut items) = (Vec::new(), std::collections::BTreeMap::<i32, Vec<Vector3>>::new());
    let mut cells: Vec<_> = map.get_used_cells().iter_shared().collect();
    cells.sort_by_key(|cell| cell.to_array());
    for cell in cells {
        let item = map.get_cell_item(cell);
        if let std::collections::btree_map::Entry::Vacant(vacant) = items.entry(item) {
            let (own, shapes) =
                (vacant.insert(Vec::new()), Vec::from_iter(library.get_item_shapes(item).iter_shared()));
            for [shape, transform] in shapes.as_chunks().0 {
                let Some(mesh) = mesh(&shape.to())? else { continue };
                let place = |&corner| transform.to::<Transform3D>() * Vector3::from_array(mesh.vertex(corner).position);
                own.extend(mesh.triangles().as_flattened().iter().map(place));
            }
        }
        let basis = map.get_cell_item_basis(cell).scaled(Vector3::splat(map.get_cell_scale()));
        let placed = Transform3D::new(basis, map.map_to_local(cell));
        corners.extend(items[&item].iter().map(|&corner| (placed * corner).to_array()));
    }
    soup(&corners)
}
