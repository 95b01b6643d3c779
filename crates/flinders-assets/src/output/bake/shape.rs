//! The geometry of one node.

use std::collections::{BTreeMap, HashMap};

use flinders::{Blend, DrawMesh, DrawSprite, DrawStyle, Material, MeshBuilder, SpriteFacing, Transform, Vertex};
use glam::{DAffine3, DMat3, DQuat, DVec3, Vec3};

use super::{affine, marks};

/// Some triangles in their first pose, about a pivot.
pub(super) struct NodeGeometry {
    pub draw: DrawMesh,
    /// From the node's coordinates to the mesh's.
    pub to_source: DAffine3,
    /// Where the node starts.
    pub pivot: DVec3,
    /// No vertex is farther from the pivot.
    pub radius: f32,
}

/// The triangles of one material, in the node's coordinates.
#[derive(Default)]
pub(super) struct Primitive {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

impl NodeGeometry {
    /// With its pivot at the centre of what it encloses, or else of its surface, about which a piece tumbles.
    pub(super) fn of_mesh(draw: &DrawMesh) -> Option<Self> {
        let place = affine(&draw.transform);
        let triangles = draw.mesh.triangles().get(draw.triangles.start as usize..draw.triangles.end as usize)?;
        let point = |index: u32| place.transform_point3(Vec3::from(draw.mesh.vertex(index).position).as_dvec3());
        let (mut moment, mut area) = (DVec3::ZERO, 0.0);
        let (first, mut gap, mut inner_moment, mut volume) =
            (point(triangles.first()?[0]), DVec3::ZERO, DVec3::ZERO, 0.0);
        for [a, b, c] in triangles.iter().map(|triangle| triangle.map(|index| point(index) - first)) {
            let out = (b - a).cross(c - a);
            (moment, area, gap) = (moment + (a + b + c) / 3.0 * out.length(), area + out.length(), gap + out);
            (inner_moment, volume) = (inner_moment + (a + b + c) / 4.0 * out.dot(a), volume + out.dot(a));
        }
        let is_solid = gap.length() < 1e-4 * area && volume.abs() > 1e-3 * area * area.sqrt();
        let centre = if is_solid { inner_moment / volume } else { moment / area.max(f64::MIN_POSITIVE) };
        let pivot = (first + centre).as_vec3().as_dvec3();
        let radius =
            triangles.as_flattened().iter().map(|&index| point(index).distance(pivot)).fold(0.0, f64::max) as f32;
        let to_source = place.inverse() * DAffine3::from_translation(pivot);
        (to_source.is_finite() && radius.is_finite()).then(|| Self { draw: draw.clone(), to_source, pivot, radius })
    }

    /// With the mesh's own coordinates.
    pub(super) fn in_place(draw: &DrawMesh) -> Self {
        Self { draw: draw.clone(), to_source: DAffine3::IDENTITY, pivot: DVec3::ZERO, radius: 0.0 }
    }

    /// Three crossed quads, since glTF has nothing that turns to face the camera; or one, if it is fixed in a plane.
    pub(super) fn of_sprite(sprite: &DrawSprite, y_down: bool) -> Option<Self> {
        let mut builder = MeshBuilder::default();
        let material = marks::material("sprite", &sprite.sprite, sprite.blend);
        let material = builder.add_material(material.unlit(true).double_sided(true));
        let (unit, up) =
            (DrawSprite::new(&sprite.sprite, [0.0; 3], [1.0; 2]), [0.0, if y_down { -1.0 } else { 1.0 }, 0.0]);
        let quads = if matches!(sprite.facing, SpriteFacing::Fixed(_)) { 1 } else { 3 };
        for right in [[1.0, 0.0, 0.0], [0.5, 0.0, 0.866], [-0.5, 0.0, 0.866]].into_iter().take(quads) {
            let corners = unit.corners(right, up).map(|(position, uv)| builder.add_vertex(Vertex::at(position).uv(uv)));
            builder.add_face(&corners, material);
        }
        let [width, height] = sprite.half_size.map(f32::abs);
        let place = Transform::new(sprite.position, [0.0, 0.0, 0.0, 1.0], [width, height, width]);
        let (draw, pivot) = (DrawMesh::new(&builder.build().ok()?, place), Vec3::from(sprite.position).as_dvec3());
        let to_source = DAffine3::from_mat3(affine(&place).matrix3.inverse());
        (to_source.is_finite() && pivot.is_finite()).then(|| Self {
            draw,
            to_source,
            pivot,
            radius: width.hypot(height),
        })
    }

    /// By the index of their material.
    pub(super) fn primitives(&self) -> BTreeMap<u32, Primitive> {
        let (mesh, place) = (&self.draw.mesh, affine(&self.draw.transform));
        let (for_normals, mirrors) = (place.matrix3.inverse().transpose(), place.matrix3.determinant() < 0.0);
        let (mut primitives, mut numbers) = (BTreeMap::<u32, Primitive>::new(), HashMap::new());
        for triangle in self.draw.triangles.clone() {
            let material = mesh.face_material(mesh.triangle_face(triangle));
            let primitive = primitives.entry(material).or_default();
            let [a, b, c] = mesh.triangles()[triangle as usize];
            let corners = if mirrors { [a, c, b] } else { [a, b, c] };
            let points =
                corners.map(|index| place.transform_point3(Vec3::from(mesh.vertex(index).position).as_dvec3()));
            let flat = (points[1] - points[0]).cross(points[2] - points[0]).normalize_or(DVec3::Y);
            for (index, point) in corners.into_iter().zip(points) {
                let vertex = mesh.vertex(index);
                let normal = turned(&for_normals, vertex.normal);
                // A vertex with no normal takes its face's, so faces cannot share it.
                let face = normal.is_none().then(|| mesh.triangle_face(triangle));
                primitive.indices.push(*numbers.entry((material, index, face)).or_insert_with(|| {
                    let mut vertex = vertex.normal(normal.unwrap_or(flat).as_vec3().to_array());
                    vertex.position = (point - self.pivot).as_vec3().into();
                    primitive.vertices.push(vertex);
                    primitive.vertices.len() as u32 - 1
                }));
            }
        }
        primitives
    }

    /// How one of its materials is shown.
    pub(super) fn material(&self, index: u32) -> Material {
        let material = self.draw.mesh.materials()[index as usize].clone();
        match self.draw.style {
            DrawStyle::TwoSided => material.double_sided(true),
            DrawStyle::Outline => {
                Material::default().name("outline").colour([255, 255, 255, 64]).blend(Blend::Alpha).unlit(true)
            }
            _ => material,
        }
    }
}

fn turned(matrix: &DMat3, normal: [f32; 3]) -> Option<DVec3> {
    (*matrix * Vec3::from(normal).as_dvec3()).try_normalize()
}

/// Where the unit quads of a sprite are.
pub(super) fn sprite_place(sprite: &DrawSprite) -> DAffine3 {
    let [width, height] = sprite.half_size.map(|half| f64::from(half.abs()));
    let (roll, centre) = (DQuat::from_rotation_z(sprite.roll.into()), Vec3::from(sprite.position).as_dvec3());
    let facing = match sprite.facing {
        SpriteFacing::About(axis) => {
            DQuat::from_rotation_arc(DVec3::Y, Vec3::from(axis).as_dvec3().normalize_or(DVec3::Y))
        }
        SpriteFacing::Fixed(axes) => {
            let [right, up] = axes.map(|axis| Vec3::from(axis).as_dvec3());
            let up = up.normalize_or(DVec3::Y);
            let right = right.reject_from_normalized(up).normalize_or(up.any_orthonormal_vector());
            DQuat::from_mat3(&DMat3::from_cols(right, up, right.cross(up)))
        }
        _ => DQuat::IDENTITY,
    };
    DAffine3::from_scale_rotation_translation(DVec3::new(width, height, width), facing * roll, centre)
}
