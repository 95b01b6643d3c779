//! A shape as it is scaled and turned in the world.

use super::{Block, Face, HullData, LANES, MOST_CORNERS, Shape};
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
    pub corners: [Vec3; MOST_CORNERS],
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
            blocks: &all.blocks[data.first_block as usize..][..(data.vertex_count as usize).div_ceil(LANES)],
        })
    }

    /// A point inside each hull. So long as none of these passes through a surface, the body does not.
    #[inline(always)]
    pub fn centres(&self) -> impl Iterator<Item = Vec3> {
        self.hulls().map(|hull| hull.centre())
    }

    /// How far it reaches along a unit vector, without its skin.
    pub fn reach(&self, direction: Vec3) -> f32 {
        self.hulls().fold(f32::MIN, |reach, hull| hull.support(direction).dot(direction).max(reach))
    }

    /// The least and greatest corner of the box around it, without its skin.
    pub fn bounds(&self) -> [Vec3; 2] {
        let (mut least, mut greatest) = ([[f32::MAX; LANES]; 3], [[f32::MIN; LANES]; 3]);
        let rows = self.axes.rows();
        for block in self.hulls().flat_map(|hull| hull.blocks) {
            for axis in 0..3 {
                let along = dots(block, rows[axis]);
                for lane in 0..LANES {
                    least[axis][lane] = lesser(along[lane], least[axis][lane]);
                    greatest[axis][lane] = greater(along[lane], greatest[axis][lane]);
                }
            }
        }
        let end = |[x, y, z]: [[f32; LANES]; 3], pick: fn(f32, f32) -> f32| {
            let of = |[a, b, c, d]: [f32; LANES]| pick(pick(a, b), pick(c, d));
            Vec3::new(of(x), of(y), of(z))
        };
        [end(least, lesser), end(greatest, greater)]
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

#[inline(always)]
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn dots(block: &Block, direction: Vec3) -> [f32; LANES] {
    core::array::from_fn(|lane| block.x[lane] * direction.x + block.y[lane] * direction.y + block.z[lane] * direction.z)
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

    #[inline(always)]
    pub(crate) fn vertex(&self, index: usize) -> Vec3 {
        let (block, lane) = (&self.blocks[index / LANES], index % LANES);
        self.body.axes.apply(Vec3::new(block.x[lane], block.y[lane], block.z[lane]))
    }

    /// A bit for each vertex that is less than `limit` along either of two directions.
    #[inline(always)]
    pub(crate) fn vertices_below(&self, directions: [Vec3; 2], limits: [f32; 2]) -> u64 {
        let (one, other) =
            (self.body.axes.apply_transposed(directions[0]), self.body.axes.apply_transposed(directions[1]));
        let mut bits = 0;
        for (index, block) in self.blocks.iter().enumerate() {
            let (one, other) = (dots(block, one), dots(block, other));
            let mut four = 0u32;
            for lane in 0..LANES {
                four |= u32::from((one[lane] < limits[0]) | (other[lane] < limits[1])) << lane;
            }
            bits |= u64::from(four) << (index * LANES);
        }
        bits & (u64::MAX >> (64 - self.data.vertex_count))
    }

    /// The least and the greatest that it reaches along a direction.
    #[inline(always)]
    pub(crate) fn extent(&self, direction: Vec3) -> [f32; 2] {
        let direction = self.body.axes.apply_transposed(direction);
        let (mut least, mut greatest) = ([f32::MAX; LANES], [f32::MIN; LANES]);
        for block in self.blocks {
            let along = dots(block, direction);
            least = core::array::from_fn(|lane| lesser(along[lane], least[lane]));
            greatest = core::array::from_fn(|lane| greater(along[lane], greatest[lane]));
        }
        let ([a, b, c, d], [e, f, g, h]) = (least, greatest);
        [lesser(lesser(a, b), lesser(c, d)), greater(greater(e, f), greater(g, h))]
    }

    /// `direction` is in the shape's own coordinates.
    #[inline(always)]
    fn farthest(&self, direction: Vec3) -> usize {
        let (mut best, mut found) = ([f32::MIN; LANES], [0u32; LANES]);
        for (index, block) in self.blocks.iter().enumerate() {
            let along = dots(block, direction);
            for lane in 0..LANES {
                let is_farther = u32::from(along[lane] > best[lane]).wrapping_neg();
                found[lane] = found[lane] & !is_farther | index as u32 & is_farther;
                best[lane] = greater(along[lane], best[lane]);
            }
        }
        let (low, high) = (usize::from(best[1] > best[0]), 2 + usize::from(best[3] > best[2]));
        let lane = core::hint::select_unpredictable(best[high] > best[low], high, low);
        found[lane] as usize * LANES + lane
    }

    /// Its farthest vertex in a direction.
    #[inline(always)]
    pub(crate) fn support(&self, direction: Vec3) -> Vec3 {
        self.vertex(self.farthest(self.body.axes.apply_transposed(direction)))
    }

    #[inline(always)]
    fn faces(&self) -> &[Face] {
        &self.body.shape.all.faces[self.data.first_face as usize..][..self.data.face_count as usize]
    }

    /// The unit normals of its faces.
    pub(crate) fn normals(&self) -> impl Iterator<Item = Vec3> {
        let (cofactors, sign) = (self.body.axes.cofactors(), 1f32.copysign(self.body.axes.determinant()));
        self.faces().iter().filter_map(move |face| (cofactors.apply(face.normal) * sign).try_normalize())
    }

    /// Of the faces at its farthest vertex along a unit vector, the one that looks most that way.
    #[inline(always)]
    pub(crate) fn face_toward(&self, direction: Vec3) -> Option<Polygon> {
        let (all, own) = (self.body.shape.all, self.body.axes.apply_transposed(direction));
        let place = self.data.first_block as usize * LANES + self.farthest(own);
        let (faces, mut best) = (self.faces(), (f32::MIN, usize::MAX));
        for &index in &all.vertex_faces[all.first_faces[place] as usize..all.first_faces[place + 1] as usize] {
            let along = faces[index as usize].normal.dot(own);
            best = core::hint::select_unpredictable(along > best.0, (along, index as usize), best);
        }
        let face = faces.get(best.1).filter(|face| face.corner_count >= 3)?;
        let (mut corners, count) = ([Vec3::ZERO; MOST_CORNERS], face.corner_count as usize);
        for (corner, &index) in corners.iter_mut().zip(&face.corners[..count]) {
            *corner = self.vertex(index as usize);
        }
        let vector = (corners[count / 2] - corners[0]).cross(corners[count - 1] - corners[(count - 1) / 3]);
        let winding = if vector.dot(direction) < 0.0 { -1.0 } else { 1.0 };
        Some(Polygon { corners, count, normal: (vector * winding).try_normalize()?, winding })
    }
}
