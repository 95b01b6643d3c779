//! A piece as its triangles.

use std::ops::Range;
use std::sync::Arc;

use flinders::{Mesh, Transform};
use glam::{Affine3A, Mat3A, Vec3A};

use crate::triangle::{Bounds, Triangle};

/// A piece as it was in its model.
pub struct Shape {
    /// Each once.
    pub points: Vec<Vec3A>,
    triangles: Vec<[usize; 3]>,
    /// Of its mass, or of its area if it is a sheet.
    pub centre: Vec3A,
    /// 0 for a sheet.
    pub volume: f32,
    /// The greatest distance across it.
    pub size: f32,
}

impl Shape {
    /// Some of a mesh's triangles.
    pub fn new(mesh: &Mesh, triangles: Range<u32>) -> Self {
        let mut points = Vec::new();
        let mut weld = |vertex: u32| {
            let point = Vec3A::from(mesh.vertex(vertex).position);
            points.iter().position(|&known| known == point).unwrap_or_else(|| {
                points.push(point);
                points.len() - 1
            })
        };
        let triangles: Vec<_> = triangles.map(|triangle| mesh.triangles()[triangle as usize].map(&mut weld)).collect();
        let size = points.iter().flat_map(|a| points.iter().map(|b| a.distance(*b))).fold(0.0, f32::max);
        let (origin, mut solid, mut sheet, mut opening) =
            (points[0], (0.0, Vec3A::ZERO), (0.0, Vec3A::ZERO), Vec3A::ZERO);
        for corners in &triangles {
            let [a, b, c] = corners.map(|corner| points[corner] - origin);
            let (volume, area) = (a.dot(b.cross(c)) / 6.0, (b - a).cross(c - a));
            solid = (solid.0 + volume, solid.1 + (a + b + c) * volume / 4.0);
            sheet = (sheet.0 + area.length(), sheet.1 + (a + b + c) * area.length() / 3.0);
            opening += area;
        }
        let is_solid = opening.length() < sheet.0 / 1000.0 && solid.0 > size.powi(3) / 1e5;
        let (volume, centre) =
            if is_solid { (solid.0, solid.1 / solid.0) } else { (0.0, sheet.1 / sheet.0.max(1e-20)) };
        Self { points, triangles, centre: origin + centre, volume, size }
    }
}

/// A piece where it is. It has been turned and moved, and perhaps scaled evenly.
#[derive(Clone)]
pub struct Piece {
    pub(crate) shape: Arc<Shape>,
    pub(crate) points: Vec<Vec3A>,
    pub(crate) bounds: Bounds,
    /// Of its mass.
    pub centre: Vec3A,
    /// The greatest distance across it.
    pub size: f32,
}

impl Piece {
    /// A shape, put somewhere.
    pub fn new(shape: &Arc<Shape>, transform: &Transform) -> Self {
        let matrix3 = Mat3A::from_cols_array_2d(&transform.axes);
        let map = Affine3A { matrix3, translation: transform.translation.into() };
        let points: Vec<_> = shape.points.iter().map(|&point| map.transform_point3a(point)).collect();
        let (centre, size) = (map.transform_point3a(shape.centre), shape.size * matrix3.x_axis.length());
        Self { shape: shape.clone(), bounds: Bounds::around(points.iter().copied()), points, centre, size }
    }

    pub(crate) fn triangles(&self) -> impl Iterator<Item = Triangle> + Clone {
        self.shape.triangles.iter().map(|corners| corners.map(|corner| self.points[corner]))
    }

    /// Its own.
    pub fn volume(&self) -> f32 {
        self.shape.volume * (self.size / self.shape.size).powi(3)
    }

    /// The height of its highest point.
    pub fn top(&self) -> f32 {
        self.bounds.1.y
    }

    /// The farthest that any of its points is from where it was.
    pub fn distance_from(&self, before: &Self) -> f32 {
        self.points.iter().zip(&before.points).map(|(now, then)| now.distance(*then)).fold(0.0, f32::max)
    }
}
