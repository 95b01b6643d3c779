//! A shape as it is scaled and turned in the world.

use fearless_simd::{Level, dispatch, f32x8, prelude::*};

use super::block::farthest;
use super::{BLOCK, Block, HullData, MOST_CORNERS, ROWS, Shape};
use crate::wide::Lanes;
use crate::{Mass, Mat3, Symmetric, Vec3};

/// The skin is this share of a body's size, between two limits: ten of the world's units, and what would show.
const SKIN: f32 = 0.004;
const THINNEST_SKIN: f32 = 0.000_15;
const THICKEST_SKIN: f32 = 0.002;
/// No body is taken to be smaller, so that one which a transform has flattened to nothing still has an inertia.
const LEAST_SIZE: f32 = 0.000_5;

/// A shape in the world's directions, about its own centre.
#[derive(Clone, Copy)]
pub struct Placed<'a> {
    shape: Shape<'a>,
    axes: Mat3,
    stretch: f32,
    /// Its hulls keep this far from everything, so that they seldom cross and distances can be used.
    pub skin: f32,
    /// No point of its hulls is farther from its centre.
    pub radius: f32,
    /// The greatest distance across it, nearly.
    pub size: f32,
}

/// One convex part of a placed shape.
#[derive(Clone, Copy)]
pub(crate) struct Hull<'a> {
    body: &'a Placed<'a>,
    data: &'a HullData,
    pub blocks: &'a [Block],
}

/// A face in the world's directions.
pub(crate) struct Polygon {
    /// Any that are left over repeat the first.
    pub corners: Vec3<Lanes>,
    pub count: usize,
    /// Of unit length, and outwards.
    pub normal: Vec3,
    /// 1 if the corners go anticlockwise from outside, or else -1.
    pub winding: f32,
}

impl<'a> Placed<'a> {
    /// `axes` maps the shape's coordinates to metres, and makes none longer by more than `stretch`.
    #[inline(always)]
    pub fn new(shape: Shape<'a>, axes: Mat3, stretch: f32) -> Self {
        let size = (shape.data.size * stretch).max(LEAST_SIZE);
        // The skin makes up for most of what a hull of few vertices misses.
        let skin = (size * SKIN).clamp(THINNEST_SKIN, THICKEST_SKIN).max(0.7 * shape.data.error * stretch);
        Self { shape, axes, stretch, skin, radius: (shape.data.radius * stretch).max(LEAST_SIZE / 2.0), size }
    }

    #[inline(always)]
    pub(crate) fn hulls(&self) -> impl Iterator<Item = Hull<'_>> {
        let Shape { all, data } = self.shape;
        all.hulls[data.first_hull as usize..][..data.hull_count as usize].iter().map(|data| Hull {
            body: self,
            data,
            blocks: &all.blocks[data.first_block as usize..][..(data.vertex_count as usize).div_ceil(BLOCK)],
        })
    }

    /// A point inside each hull. So long as none of these passes through a surface, the body does not.
    #[inline(always)]
    pub fn centres(&self) -> impl Iterator<Item = Vec3> {
        self.hulls().map(|hull| hull.centre())
    }

    /// How far it reaches along a unit vector, without its skin.
    pub fn reach(&self, direction: Vec3) -> f32 {
        let reach = |hull: Hull<'_>| hull.plain_support(direction).dot(direction);
        self.hulls().map(reach).fold(f32::MIN, f32::max)
    }

    /// The least and greatest corner of the box around it, without its skin.
    pub fn bounds(&self, level: Level) -> [Vec3; 2] {
        dispatch!(level, simd => self.measure(simd))
    }

    #[inline(always)]
    fn measure<S: Simd>(&self, simd: S) -> [Vec3; 2] {
        let (mut least, mut greatest) = ([f32x8::splat(simd, f32::MAX); 3], [f32x8::splat(simd, f32::MIN); 3]);
        for hull in self.hulls() {
            for block in hull.blocks {
                for row in 0..ROWS {
                    let vertices = self.axes.apply_wide(simd, block.row(simd, row)).to_array();
                    for axis in 0..3 {
                        least[axis] = least[axis].min(vertices[axis]);
                        greatest[axis] = greatest[axis].max(vertices[axis]);
                    }
                }
            }
        }
        let ([x, y, z], [right, top, front]) = (least, greatest);
        // Adding zero leaves one sign of zero, whichever the machine chose.
        [
            Vec3::new(x.reduce_min(), y.reduce_min(), z.reduce_min()) + Vec3::ZERO,
            Vec3::new(right.reduce_max(), top.reduce_max(), front.reduce_max()) + Vec3::ZERO,
        ]
    }

    /// How it answers an impulse, if it has this mass.
    pub fn mass(&self, mass: f32) -> Mass {
        let per_radius = 1.0 / self.radius;
        let axes = Mat3(self.axes.0.map(|axis| axis * per_radius));
        let Symmetric { diagonal, products } = self.shape.data.covariance.mapped(&axes);
        // A splinter's true inertia about its length is so small that any touch would set it whirling.
        let whole = (diagonal.x + diagonal.y + diagonal.z) * 1.04 + 0.004;
        let inertia = Symmetric { diagonal: Vec3::new(whole, whole, whole) - diagonal, products: -products };
        let inverse = 1.0 / mass;
        Mass { inverse, inverse_inertia: inertia.inverse().scaled(inverse * per_radius * per_radius) }
    }
}

impl Hull<'_> {
    #[inline(always)]
    pub(crate) fn centre(&self) -> Vec3 {
        self.body.axes.apply(self.data.centre)
    }

    /// About its [`centre`](Self::centre).
    #[inline(always)]
    pub(crate) fn radius(&self) -> f32 {
        self.data.radius * self.body.stretch
    }

    /// One of its blocks in the world's directions, and a bit for each vertex of it that is no repeat.
    #[inline(always)]
    pub(crate) fn turned_block<S: Simd>(&self, simd: S, index: usize) -> (Block, u64) {
        let mut turned = Block::default();
        for row in 0..ROWS {
            turned.set_row(row, self.body.axes.apply_wide(simd, self.blocks[index].row(simd, row)));
        }
        (turned, (1 << BLOCK.min(self.data.vertex_count as usize - index * BLOCK)) - 1)
    }

    /// Whether it has vertices both below one distance along a direction, and above another.
    #[inline(always)]
    pub(crate) fn spans<S: Simd>(&self, simd: S, direction: Vec3, below: f32, above: f32) -> bool {
        let (direction, mut is_below, mut is_above) =
            (self.body.axes.apply_transposed(direction).splat(simd), false, false);
        for block in self.blocks {
            let [a, b, c] = block.dots(simd, direction);
            is_below |= a.min(b).min(c).simd_lt(below).any_true();
            is_above |= a.max(b).max(c).simd_gt(above).any_true();
        }
        is_below & is_above
    }

    /// Its farthest vertex in a direction.
    #[inline(always)]
    pub(crate) fn support<S: Simd>(&self, simd: S, direction: Vec3) -> Vec3 {
        let (block, place) = farthest(simd, self.blocks, self.body.axes.apply_transposed(direction));
        self.body.axes.apply(self.blocks[block].get(place))
    }

    /// The same, for what is seldom done.
    pub(crate) fn plain_support(&self, direction: Vec3) -> Vec3 {
        dispatch!(Level::baseline(), simd => self.support(simd, direction))
    }

    #[inline(always)]
    fn normal_blocks(&self) -> &[Block] {
        let first = self.data.first_block as usize + self.blocks.len();
        &self.body.shape.all.blocks[first..][..(self.data.face_count as usize).div_ceil(BLOCK)]
    }

    /// The unit normals of its faces.
    pub(crate) fn normals(&self) -> impl Iterator<Item = Vec3> {
        let (cofactors, sign) = (self.body.axes.cofactors(), 1f32.copysign(self.body.axes.determinant()));
        let own = (0..self.data.face_count as usize).map(|face| self.normal_blocks()[face / BLOCK].get(face % BLOCK));
        own.filter_map(move |normal| (cofactors.apply(normal) * sign).try_normalize())
    }

    /// The face that looks most along a unit vector.
    #[inline(always)]
    pub(crate) fn face_toward<S: Simd>(&self, simd: S, direction: Vec3) -> Option<Polygon> {
        let normals = Some(self.normal_blocks()).filter(|normals| !normals.is_empty())?;
        let (block, place) = farthest(simd, normals, self.body.axes.apply_transposed(direction));
        let face = &self.body.shape.all.faces[self.data.first_face as usize + block * BLOCK + place];
        let (mut corners, count) = (Vec3::<Lanes>::default(), face.corner_count as usize);
        for lane in 0..MOST_CORNERS {
            let index = face.corners[lane];
            corners.set(lane, self.blocks[usize::from(index / BLOCK as u8)].get(usize::from(index % BLOCK as u8)));
        }
        let corners = self.body.axes.apply_wide(simd, corners.load(simd)).to_lanes();
        let last = count.checked_sub(1)?;
        let vector = (corners.get(count / 2) - corners.get(0)).cross(corners.get(last) - corners.get(last / 3));
        let winding = 1f32.copysign(vector.dot(direction));
        Some(Polygon { corners, count, normal: (vector * winding).try_normalize()?, winding })
    }
}
