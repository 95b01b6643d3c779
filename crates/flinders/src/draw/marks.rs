//! Decals, ribbons and lights, as a draw list has them.

use core::ops::Range;

use super::DrawList;
use super::viewpoint::{cross, dot, minus, unit};
use crate::{Blend, Sprite, Transform};

/// Triangles that lie on a surface, with a picture on them. Draw it after what is solid, a little nearer to the eye,
/// without writing depth.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DrawDecal {
    /// What it shows.
    pub sprite: Sprite,
    /// Its part of [`DrawList::decal_vertices`]: three for each triangle, anticlockwise from the front.
    pub vertices: Range<u32>,
    /// From its vertices' coordinates to the host's.
    pub transform: Transform,
    /// Multiplies the sRGB colour and the alpha.
    pub tint: [f32; 4],
    /// It is never opaque or a mask.
    pub blend: Blend,
    /// Whether it ignores light.
    pub unlit: bool,
    /// The same from frame to frame. The parts of a decal that lies across several surfaces share one.
    pub identity: u64,
    /// The host's tag of the launch.
    pub tag: u64,
}

/// A corner of a [`DrawDecal`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DecalVertex {
    /// Before the decal's transform.
    pub position: [f32; 3],
    /// The surface's, before that transform.
    pub normal: [f32; 3],
    /// From (0, 0) at the top left of the sprite's region to (1, 1). See [`Sprite::on_sheet`].
    pub uv: [f32; 2],
}

/// A strip that takes no light, and is seen from both sides. See [`DrawList::ribbon_edges`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DrawRibbon {
    /// What it shows.
    pub sprite: Sprite,
    /// Its part of [`DrawList::ribbon_points`]: at least two, from its head.
    pub points: Range<u32>,
    /// How it combines with what is behind it.
    pub blend: Blend,
    /// The same from frame to frame, and unlike any other's.
    pub identity: u64,
    /// The host's tag of the launch.
    pub tag: u64,
}

/// A point on the middle line of a [`DrawRibbon`].
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RibbonPoint {
    /// Where it is.
    pub position: [f32; 3],
    /// The unit vector to the top of the sprite, unless the ribbon faces the camera.
    pub across: Option<[f32; 3]>,
    /// How far each edge is.
    pub half_width: f32,
    /// From 0 at the left of the sprite's region to 1. Where the sprite repeats, two points are in one place.
    pub u: f32,
    /// Multiplies the sRGB colour and the alpha.
    pub tint: [f32; 4],
}

impl RibbonPoint {
    pub(crate) fn lerp(&self, other: &Self, share: f32) -> Self {
        fn mix<const N: usize>(from: [f32; N], to: [f32; N], share: f32) -> [f32; N] {
            core::array::from_fn(|index| from[index] + (to[index] - from[index]) * share)
        }
        let [half_width, u] = mix([self.half_width, self.u], [other.half_width, other.u], share);
        Self {
            position: mix(self.position, other.position, share),
            across: self.across.zip(other.across).map(|(from, to)| mix(from, to, share)),
            half_width,
            u,
            tint: mix(self.tint, other.tint, share),
        }
    }
}

/// A point light for the host to add to its own.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DrawLight {
    /// Where it is.
    pub position: [f32; 3],
    /// sRGB, which may be above 1.
    pub colour: [f32; 3],
    /// At 1, what faces it from nearby is about as bright as in sunlight.
    pub intensity: f32,
    /// The distance at which it has died away.
    pub range: f32,
    /// Its flight's.
    pub identity: u64,
    /// The host's tag of the launch.
    pub tag: u64,
}

impl Sprite {
    /// The texture coordinates of a point of its region, whose top left is (0, 0) and bottom right (1, 1).
    pub fn on_sheet(&self, [u, v]: [f32; 2]) -> [f32; 2] {
        let [left, top, width, height] = self.region.map(|pixels| pixels as f32);
        [(left + u * width) / self.texture.width() as f32, (top + v * height) / self.texture.height() as f32]
    }
}

impl DrawList {
    /// A decal's vertices.
    pub fn vertices_of(&self, decal: &DrawDecal) -> &[DecalVertex] {
        self.decal_vertices.get(decal.vertices.start as usize..decal.vertices.end as usize).unwrap_or_default()
    }

    /// A ribbon's points.
    pub fn points_of(&self, ribbon: &DrawRibbon) -> &[RibbonPoint] {
        self.ribbon_points.get(ribbon.points.start as usize..ribbon.points.end as usize).unwrap_or_default()
    }

    /// Each point of a ribbon with its two edges as an eye sees them: the top of the sprite, and then the bottom.
    pub fn ribbon_edges(
        &self,
        ribbon: &DrawRibbon,
        eye: [f32; 3],
    ) -> impl Iterator<Item = (&RibbonPoint, [[f32; 3]; 2])> {
        let (points, mut last) = (self.points_of(ribbon), [0.0; 3]);
        points.iter().enumerate().map(move |(index, point)| {
            let across = point.across.unwrap_or_else(|| {
                let is_apart = |other: &&RibbonPoint| other.position != point.position;
                let before = points[..index].iter().rev().take(2).find(is_apart).unwrap_or(point);
                let after = points[index + 1..].iter().take(2).find(is_apart).unwrap_or(point);
                let across =
                    unit(cross(minus(eye, point.position), minus(after.position, before.position))).unwrap_or(last);
                // Where it doubles back, as at a bounce that is seen from above, it does not twist.
                last = if dot(across, last) < 0.0 { across.map(|entry| -entry) } else { across };
                last
            });
            let edge = |width: f32| [0, 1, 2].map(|axis| point.position[axis] + across[axis] * width);
            (point, [edge(point.half_width), edge(-point.half_width)])
        })
    }
}
