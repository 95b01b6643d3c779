use alloc::vec::Vec;
use core::ops::Range;

use mint::Vector3;

use super::viewpoint::{dot, unit};
use super::{DecalVertex, DrawDecal, DrawLight, DrawRibbon, RibbonPoint};
use crate::{Blend, Mesh, Sprite, Transform};

/// Everything to draw for one frame, in the host's coordinates. Keep one and refill it.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct DrawList {
    /// Objects, shards and small models.
    pub meshes: Vec<DrawMesh>,
    /// Quads, to draw after the meshes and decals. See [`sort_sprites`](Self::sort_sprites).
    pub sprites: Vec<DrawSprite>,
    /// Pictures on surfaces, to draw in order after the solid meshes.
    pub decals: Vec<DrawDecal>,
    /// What the decals point into.
    pub decal_vertices: Vec<DecalVertex>,
    /// Strips, to draw with the sprites.
    pub ribbons: Vec<DrawRibbon>,
    /// What the ribbons point into.
    pub ribbon_points: Vec<RibbonPoint>,
    /// Those that layers give.
    pub lights: Vec<DrawLight>,
    /// The most quads that the rules draw in a frame, and how far ahead of the eye.
    pub(crate) sprite_limit: Option<(usize, f32)>,
}

/// Each kind of thing in a [`DrawList`]. Whatever consumes a whole list takes this apart by name, so that a
/// new kind does not compile until it is handled. It gains fields in any release.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct DrawContents<'a> {
    pub meshes: &'a [DrawMesh],
    pub sprites: &'a [DrawSprite],
    pub decals: &'a [DrawDecal],
    pub ribbons: &'a [DrawRibbon],
    pub lights: &'a [DrawLight],
}

impl DrawList {
    #[doc(hidden)]
    pub fn contents(&self) -> DrawContents<'_> {
        let Self { meshes, sprites, decals, decal_vertices: _, ribbons, ribbon_points: _, lights, sprite_limit: _ } =
            self;
        DrawContents { meshes, sprites, decals, ribbons, lights }
    }

    /// Empties the list and keeps its storage.
    pub fn clear(&mut self) {
        let Self { meshes, sprites, decals, decal_vertices, ribbons, ribbon_points, lights, sprite_limit } = self;
        meshes.clear();
        sprites.clear();
        decals.clear();
        decal_vertices.clear();
        ribbons.clear();
        ribbon_points.clear();
        lights.clear();
        *sprite_limit = None;
    }

    /// Puts the sprites in drawing order for a camera, farthest first. `forward` is a unit vector.
    ///
    /// Under classic rules it first keeps only the quads that the original draws: the first 64
    /// that are from 0 to 65,536 units ahead of the eye.
    pub fn sort_sprites(&mut self, eye: impl Into<Vector3<f32>>, forward: impl Into<Vector3<f32>>) {
        let (eye, forward): ([f32; 3], [f32; 3]) = (eye.into().into(), forward.into().into());
        let ahead = |sprite: &DrawSprite| -> f32 { (0..3).map(|i| (sprite.position[i] - eye[i]) * forward[i]).sum() };
        if let Some((count, farthest)) = self.sprite_limit {
            self.sprites.retain(|sprite| (0.0..=farthest).contains(&ahead(sprite)));
            self.sprites.truncate(count);
        }
        self.sprites.sort_by(|a, b| ahead(b).total_cmp(&ahead(a)));
    }
}

/// How the triangles of a [`DrawMesh`] are shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DrawStyle {
    /// As their materials say.
    #[default]
    Solid,
    /// As their materials say, but from both sides: a piece with no thickness has no back.
    TwoSided,
    /// As a fogged outline in the tint: lines along the creases, over a faint haze.
    Outline,
}

/// Some triangles of a mesh, somewhere.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DrawMesh {
    /// The mesh. All the shards of a break share one.
    pub mesh: Mesh,
    /// Which of its triangles. Default: all.
    pub triangles: Range<u32>,
    /// From the mesh's coordinates to the host's. It may mirror, which reverses the winding.
    pub transform: Transform,
    /// Multiplies the sRGB colour and the alpha. Default: all 1.
    pub tint: [f32; 4],
    /// Default: solid.
    pub style: DrawStyle,
    /// The same from frame to frame for one flight or object, and unlike any other's. Default: 0.
    pub identity: u64,
    /// The host's tag of the launch or object. Default: 0.
    pub tag: u64,
}

impl DrawMesh {
    /// A whole mesh.
    pub fn new(mesh: &Mesh, transform: Transform) -> Self {
        let triangles = 0..mesh.triangles().len() as u32;
        Self { mesh: mesh.clone(), triangles, transform, tint: [1.0; 4], style: DrawStyle::Solid, identity: 0, tag: 0 }
    }
}

setters!(DrawMesh { triangles: Range<u32>, tint: [f32; 4], style: DrawStyle, identity: u64, tag: u64 });

/// How a [`DrawSprite`] is turned.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum SpriteFacing {
    /// To the camera.
    #[default]
    Camera,
    /// Its top is along this unit vector, about which it turns to the camera.
    About([f32; 3]),
    /// Its right and its top are along these unit vectors, and it is seen from both sides.
    Fixed([[f32; 3]; 2]),
}

/// A quad that takes no light.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DrawSprite {
    /// What it shows.
    pub sprite: Sprite,
    /// Its centre.
    pub position: [f32; 3],
    /// Half its width and height.
    pub half_size: [f32; 2],
    /// Default: to the camera.
    pub facing: SpriteFacing,
    /// Radians anticlockwise on the screen. Default: 0.
    pub roll: f32,
    /// A direction along which the quad's width lies, and is longer by this length as the camera
    /// sees it. It takes the place of the roll. Default: zero, for none.
    pub streak: [f32; 3],
    /// Multiplies the sRGB colour and the alpha, and may be above 1. Default: all 1.
    pub tint: [f32; 4],
    /// Default: alpha.
    pub blend: Blend,
    /// The same from frame to frame for one flight, and unlike any other's. Default: 0.
    pub identity: u64,
    /// The host's tag of the launch. Default: 0.
    pub tag: u64,
}

impl DrawSprite {
    /// An upright, untinted quad.
    pub fn new(sprite: &Sprite, position: impl Into<Vector3<f32>>, half_size: [f32; 2]) -> Self {
        let position = position.into().into();
        Self {
            sprite: sprite.clone(),
            position,
            half_size,
            facing: SpriteFacing::Camera,
            roll: 0.0,
            streak: [0.0; 3],
            tint: [1.0; 4],
            blend: Blend::Alpha,
            identity: 0,
            tag: 0,
        }
    }

    /// The corners as (position, texture coordinates), anticlockwise from the bottom left, for a
    /// camera with these unit vectors to its right and up.
    pub fn corners(&self, right: [f32; 3], up: [f32; 3]) -> [([f32; 3], [f32; 2]); 4] {
        let [right, up] = match self.facing {
            SpriteFacing::Camera => [right, up],
            SpriteFacing::About(axis) => {
                let across = [0, 1, 2].map(|index| right[index] * dot(axis, up) - up[index] * dot(axis, right));
                [unit(across).unwrap_or(right), axis]
            }
            SpriteFacing::Fixed(axes) => axes,
        };
        let [left, top, width, height] = self.sprite.region.map(|pixels| pixels as f32);
        let [inset_x, inset_y, across, down] =
            self.sprite.trim.map_or([0.0, 0.0, width, height], |trim| trim.map(|pixels| pixels as f32));
        let sheet = [self.sprite.texture.width() as f32, self.sprite.texture.height() as f32];
        let seen = [right, up].map(|axis| (0..3).map(|index| axis[index] * self.streak[index]).sum::<f32>());
        let length = libm::hypotf(seen[0], seen[1]);
        let (sin, cos) = if length > 0.0 { (seen[1] / length, seen[0] / length) } else { libm::sincosf(self.roll) };
        [(0.0, height), (width, height), (width, 0.0), (0.0, 0.0)].map(|(x, y)| {
            let uv = [(left + x) / sheet[0], (top + y) / sheet[1]];
            let x = ((inset_x + x) / across * 2.0 - 1.0) * (self.half_size[0] + length / 2.0);
            let y = (1.0 - (inset_y + y) / down * 2.0) * self.half_size[1];
            let (x, y) = (x * cos - y * sin, x * sin + y * cos);
            ([0, 1, 2].map(|axis| self.position[axis] + right[axis] * x + up[axis] * y), uv)
        })
    }
}

setters!(DrawSprite {
    facing: SpriteFacing,
    roll: f32,
    streak: [f32; 3],
    tint: [f32; 4],
    blend: Blend,
    identity: u64,
    tag: u64
});
