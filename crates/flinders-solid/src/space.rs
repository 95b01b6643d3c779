//! Points, boxes and oriented boxes. Only IEEE's exact operations are used, so every machine agrees.

use alloc::vec::Vec;
use core::ops::{Add, AddAssign, Index, Mul, Neg, Sub};

use flinders_math::Stream;

use crate::sets::Buckets;

/// Enough for an edge of ten degrees.
const MITRE_ROUNDS: usize = 48;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Point(pub [f64; 3]);

pub(crate) const AXES: [Point; 3] = [Point([1.0, 0.0, 0.0]), Point([0.0, 1.0, 0.0]), Point([0.0, 0.0, 1.0])];

impl Point {
    pub(crate) const ZERO: Self = Self([0.0; 3]);

    #[inline(always)]
    pub(crate) fn zip(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self([combine(self[0], other[0]), combine(self[1], other[1]), combine(self[2], other[2])])
    }

    #[inline(always)]
    pub(crate) fn map(self, change: impl Fn(f64) -> f64) -> Self {
        Self([change(self[0]), change(self[1]), change(self[2])])
    }

    #[inline(always)]
    pub(crate) fn dot(self, other: Self) -> f64 {
        self[0] * other[0] + self[1] * other[1] + self[2] * other[2]
    }

    #[inline(always)]
    pub(crate) fn cross(self, other: Self) -> Self {
        let ([a, b, c], [x, y, z]) = (self.0, other.0);
        Self([b * z - c * y, c * x - a * z, a * y - b * x])
    }

    #[inline(always)]
    pub(crate) fn squared(self) -> f64 {
        self.dot(self)
    }

    #[inline(always)]
    pub(crate) fn length(self) -> f64 {
        libm::sqrt(self.squared())
    }

    /// Zero stays zero.
    #[inline]
    pub(crate) fn unit(self) -> Self {
        let length = self.length();
        if length > 0.0 { self * (1.0 / length) } else { self }
    }

    #[inline(always)]
    pub(crate) fn towards(self, other: Self, share: f64) -> Self {
        self + (other - self) * share
    }

    #[inline]
    pub(crate) fn longest_axis(self) -> usize {
        let [x, y, z] = self.map(f64::abs).0;
        if x >= y && x >= z { 0 } else { 1 + usize::from(z > y) }
    }

    /// The nearest whole point. Halves are common in tidy models, so the boundary is set just off them.
    #[inline]
    pub(crate) fn rounded(self) -> [i32; 3] {
        const SHIFT: i64 = 1 << 31;
        let round = |value: f64| ((value + (SHIFT as f64 + 0.4871)) as i64 - SHIFT) as i32;
        [round(self[0]), round(self[1]), round(self[2])]
    }
}

impl From<[i32; 3]> for Point {
    #[inline(always)]
    fn from([x, y, z]: [i32; 3]) -> Self {
        Self([x.into(), y.into(), z.into()])
    }
}

impl Index<usize> for Point {
    type Output = f64;

    #[inline(always)]
    fn index(&self, axis: usize) -> &f64 {
        &self.0[axis]
    }
}

impl Add for Point {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }
}

impl AddAssign for Point {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Point {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a - b)
    }
}

impl Neg for Point {
    type Output = Self;

    #[inline(always)]
    fn neg(self) -> Self {
        self.map(|value| -value)
    }
}

impl Mul<f64> for Point {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f64) -> Self {
        self.map(|value| value * factor)
    }
}

/// Out of the front, and twice the area long.
#[inline(always)]
pub(crate) fn normal([a, b, c]: [Point; 3]) -> Point {
    (b - a).cross(c - a)
}

/// Off the lines on which tidy models have their edges.
#[inline]
pub(crate) fn near_middle([a, b, c]: [Point; 3]) -> Point {
    a * 0.3137 + b * 0.2764 + c * 0.4099
}

#[inline(always)]
pub(crate) fn corners_at(points: &[Point], [a, b, c]: [u32; 3]) -> [Point; 3] {
    [points[a as usize], points[b as usize], points[c as usize]]
}

/// For each point, the way that takes it a unit out of all its triangles, or as near as `longest` units allow.
pub(crate) fn mitres(points: &[Point], triangles: &[[u32; 3]], longest: f64) -> Vec<Point> {
    let outs: Vec<_> = triangles.iter().map(|&corners| normal(corners_at(points, corners)).unit()).collect();
    let around = Buckets::new(points.len(), triangles.as_flattened().iter().copied());
    let way = |corners: &[u32]| {
        let outs = || corners.iter().map(|&corner| outs[corner as usize / 3]).filter(|&out| out != Point::ZERO);
        let mut way = outs().fold(Point::ZERO, |sum, out| sum + out).unit();
        // Each triangle in turn pushes the point on until it is far enough out of that one.
        for _ in 0..MITRE_ROUNDS {
            let before = way;
            outs().for_each(|out| way += out * (1.0 - way.dot(out)).max(0.0));
            if (way - before).squared() < 1e-4 {
                break;
            }
        }
        way * (longest / way.length().max(longest))
    };
    around.iter().map(way).collect()
}

/// Even from 0 up to 1.
#[inline]
pub(crate) fn random(stream: &mut Stream) -> f64 {
    f64::from(stream.next_u32()) / 4_294_967_296.0
}

/// Drops the axis that a plane faces most, keeping what is anticlockwise so.
#[derive(Clone, Copy)]
pub(crate) struct Projection([usize; 2]);

impl Projection {
    #[inline]
    pub(crate) fn along(normal: Point) -> Self {
        let axis = normal.longest_axis();
        let (u, v) = ((axis + 1) % 3, (axis + 2) % 3);
        Self(if normal[axis] < 0.0 { [v, u] } else { [u, v] })
    }

    #[inline(always)]
    pub(crate) fn of(self, point: Point) -> [f64; 2] {
        [point[self.0[0]], point[self.0[1]]]
    }
}

/// Twice the area of a flat triangle; positive if it is anticlockwise.
#[inline(always)]
pub(crate) fn turn(a: [f64; 2], b: [f64; 2], c: [f64; 2]) -> f64 {
    (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub min: Point,
    pub max: Point,
}

impl Bounds {
    /// Far beyond any coordinate, and finite even when squared.
    pub(crate) const FAR: f64 = 1e30;
    pub(crate) const EMPTY: Self = Self { min: Point([Self::FAR; 3]), max: Point([-Self::FAR; 3]) };

    #[inline]
    pub(crate) fn around(points: impl IntoIterator<Item = Point>) -> Self {
        points.into_iter().fold(Self::EMPTY, |bounds, point| bounds.with(Self { min: point, max: point }))
    }

    #[inline(always)]
    pub(crate) fn with(self, other: Self) -> Self {
        Self {
            min: self.min.zip(other.min, |a, b| if a < b { a } else { b }),
            max: self.max.zip(other.max, |a, b| if a > b { a } else { b }),
        }
    }

    #[inline]
    pub(crate) fn grown(self, margin: f64) -> Self {
        Self { min: self.min.map(|value| value - margin), max: self.max.map(|value| value + margin) }
    }

    #[inline(always)]
    pub(crate) fn meets(&self, other: &Self) -> bool {
        let on = |axis| (self.min[axis] <= other.max[axis]) & (other.min[axis] <= self.max[axis]);
        on(0) & on(1) & on(2)
    }

    pub(crate) fn holds(&self, other: &Self) -> bool {
        (0..3).all(|axis| self.min[axis] <= other.min[axis] && other.max[axis] <= self.max[axis])
    }

    /// The squared distance from a point to the box.
    pub(crate) fn gap(&self, point: Point) -> f64 {
        (self.min - point)
            .zip(point - self.max, |below, above| {
                if below > 0.0 {
                    below
                } else if above > 0.0 {
                    above
                } else {
                    0.0
                }
            })
            .squared()
    }

    #[inline]
    pub(crate) fn size(&self) -> Point {
        self.max - self.min
    }

    #[inline]
    pub(crate) fn centre(&self) -> Point {
        (self.min + self.max) * 0.5
    }
}

/// A box with axes of its own.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub axes: [Point; 3],
    /// Measured along the axes.
    pub bounds: Bounds,
}

impl Frame {
    /// How many of the largest triangles suggest axes.
    const TRIED: usize = 6;
    /// The model's own axes are kept unless others give a box this much smaller.
    const BETTER: f64 = 0.9;

    pub(crate) fn along(axes: [Point; 3], points: impl Iterator<Item = Point>) -> Self {
        Self { axes, bounds: Bounds::around(points.map(|point| Point(axes.map(|axis| axis.dot(point))))) }
    }

    /// A tight box about some triangles, square to one of the largest of them or to the model.
    pub(crate) fn fit(triangles: &[[Point; 3]]) -> Self {
        let mut largest: Vec<_> = triangles.iter().map(|&at| (normal(at).squared(), at)).collect();
        largest.sort_by(|a, b| b.0.total_cmp(&a.0));
        largest.truncate(Self::TRIED);
        let along = |axes| Self::along(axes, triangles.as_flattened().iter().copied());
        let mut best = along(AXES);
        // So that flat things compare by their areas.
        let least = best.bounds.size().length() / 1000.0;
        let volume = |frame: &Self| frame.bounds.size().0.iter().map(|side| side + least).product::<f64>();
        let mut to_beat = volume(&best) * Self::BETTER;
        for &(_, at) in largest.iter().filter(|largest| largest.0 > 0.0) {
            for edge in 0..3 {
                let (x, z) = ((at[(edge + 1) % 3] - at[edge]).unit(), normal(at).unit());
                let frame = along([x, z.cross(x), z]);
                if volume(&frame) < to_beat {
                    (best, to_beat) = (frame, volume(&frame));
                }
            }
        }
        best
    }

    pub(crate) fn local(&self, point: Point) -> Point {
        Point(self.axes.map(|axis| axis.dot(point)))
    }

    pub(crate) fn global(&self, local: Point) -> Point {
        self.axes[0] * local[0] + self.axes[1] * local[1] + self.axes[2] * local[2]
    }

    /// Its axes from the shortest to the longest.
    pub(crate) fn by_length(&self) -> [usize; 3] {
        let (mut order, size) = ([0, 1, 2], self.bounds.size());
        order.sort_by(|&a, &b| size[a].total_cmp(&size[b]));
        order
    }

    /// The axis that is nearest to upright.
    pub(crate) fn upright(&self) -> usize {
        self.local(AXES[1]).longest_axis()
    }
}
