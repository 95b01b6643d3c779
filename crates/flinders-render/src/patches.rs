//! The triangles of decals and ribbons, which are made anew for each frame.

use std::sync::Arc;

use flinders::{Blend, DrawDecal, DrawList, DrawRibbon};
use glam::{Vec3A, Vec4};

use crate::camera::Viewport;
use crate::mips::Mips;

/// One triangle, in relative coordinates.
pub(crate) struct Patch {
    pub points: [Vec3A; 3],
    pub uvs: [[f32; 2]; 3],
    pub colours: [Vec4; 3],
    /// Its index among the textures.
    pub texture: usize,
    pub blend: Blend,
    pub is_decal: bool,
    pub is_lit: bool,
}

#[derive(Default)]
pub(crate) struct Patches {
    pub list: Vec<Patch>,
    pub textures: Vec<Arc<Mips>>,
}

impl Patch {
    /// The unit normal of its front.
    pub(crate) fn normal(&self) -> Vec3A {
        let [a, b, c] = self.points;
        (b - a).cross(c - a).normalize_or_zero()
    }
}

impl Patches {
    pub(crate) fn clear(&mut self) {
        self.list.clear();
        self.textures.clear();
    }

    pub(crate) fn add_decal(&mut self, list: &DrawList, decal: &DrawDecal, texture: Arc<Mips>, view: &Viewport) {
        let transform = view.relative_transform(&decal.transform);
        let order = if transform.matrix3.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
        let patches = list.vertices_of(decal).as_chunks::<3>().0.iter().map(|corners| Patch {
            points: order.map(|at| transform.transform_point3a(corners[at].position.into())),
            uvs: order.map(|at| corners[at].uv),
            colours: [decal.tint.into(); 3],
            texture: self.textures.len(),
            blend: decal.blend,
            is_decal: true,
            is_lit: !decal.unlit,
        });
        self.list.extend(patches.filter(|patch| patch.normal().dot(patch.points[0]) < 0.0));
        self.textures.push(texture);
    }

    pub(crate) fn add_ribbon(&mut self, list: &DrawList, ribbon: &DrawRibbon, texture: Arc<Mips>, view: &Viewport) {
        let mut last = None;
        for (point, [top, bottom]) in list.ribbon_edges(ribbon, view.eye.into()) {
            let [c, d] =
                [(top, 0.0), (bottom, 1.0)].map(|(at, v)| (view.relative(at), [point.u, v], Vec4::from(point.tint)));
            let Some([a, b]) = last.replace([c, d]) else { continue };
            self.list.extend([[a, b, d], [a, d, c]].map(|corners| Patch {
                points: corners.map(|corner| corner.0),
                uvs: corners.map(|corner| corner.1),
                colours: corners.map(|corner| corner.2),
                texture: self.textures.len(),
                blend: ribbon.blend,
                is_decal: false,
                is_lit: false,
            }));
        }
        self.textures.push(texture);
    }
}
