//! The part of the level that is near a body, in floats and as the body sees it.

use alloc::vec::Vec;

use flinders_body::{Point, Rod, Sides, Surfaces, Triangle, Vec3};
use flinders_math::{ONE, Vector};

use super::mesh::CollisionMesh;
use super::path::SLACK;
use super::round::Round;
use super::shape::Solid;
use super::{Bounds, Collider, Feature, Level, Mask, rough_length};
use crate::body::UNIT;
use crate::space::METRE;

/// So that a [`Nearby`] fills two lines of the processor's cache.
const MOST_CACHED: usize = 25;
/// A smaller mesh is searched as fast as it is recalled, and would put the level out of the cache.
const LEAST_CACHED_MESH: usize = 64;

/// A ball that moves, in metres but for its centre.
#[derive(Clone, Copy)]
pub(crate) struct Search {
    pub centre: Vector,
    pub way: Vec3,
    pub reach: f32,
    pub mask: Mask,
    /// Whether colliders are taken where they end the step, and not where they begin it.
    pub is_at_end: bool,
}

/// The triangles of a mesh that may be within a ball. That is true whatever else changes, so it is never stale.
#[derive(Clone, Copy, Default)]
pub(crate) struct Nearby {
    mesh: u64,
    centre: [i32; 3],
    radius: i32,
    count: u32,
    triangles: [u32; MOST_CACHED],
}

/// What a search found.
#[derive(Clone, Default)]
pub(crate) struct NearbyLevel {
    pub surfaces: Surfaces,
    features: Vec<Feature>,
    colliders: Vec<u32>,
    candidates: Vec<u32>,
}

/// A search in a collider's own frame.
pub(super) struct LocalSearch {
    pub centre: Vector,
    pub way: Vector,
    /// From that frame's directions to the world's.
    pub rotation: Option<flinders_body::Mat3>,
    /// How far the collider moves where the body is.
    pub carry: Vec3,
}

impl LocalSearch {
    #[inline(always)]
    fn turn(&self, direction: Vec3) -> Vec3 {
        self.rotation.as_ref().map_or(direction, |rotation| rotation.apply(direction))
    }

    #[inline(always)]
    fn place(&self, point: Vector) -> Vec3 {
        let offset = point - self.centre;
        self.turn(Vec3::new(offset.x as f32, offset.y as f32, offset.z as f32) * UNIT)
    }
}

impl NearbyLevel {
    /// Makes room for all that a piece usually has near it.
    pub(crate) fn reserve(&mut self) {
        self.surfaces.reserve(256);
        self.features.reserve(256);
        self.colliders.reserve(64);
        self.candidates.reserve(1024);
    }

    /// What a point is on.
    #[inline(always)]
    pub(crate) fn feature(&self, point: &Point) -> Feature {
        self.features[point.source as usize]
    }

    pub(crate) fn gather(&mut self, level: &Level<'_>, search: &Search, nearby: &mut Nearby) {
        self.surfaces.clear();
        self.features.clear();
        self.colliders.clear();
        let end = search.centre + search.way.to_units(1.0 / UNIT).into();
        level.broad.near(
            level.colliders,
            &Bounds::between(search.centre, end),
            (search.reach / UNIT) as i64,
            |index| {
                self.colliders.push(index);
            },
        );
        // The tree's order depends on when it was built.
        self.colliders.sort_unstable();
        for place in 0..self.colliders.len() {
            let index = self.colliders[place];
            self.add(&level.colliders[index as usize], index, search, nearby);
        }
    }

    pub(crate) fn gather_one(&mut self, collider: &Collider, search: &Search) {
        self.surfaces.clear();
        self.features.clear();
        self.add(collider, 0, search, &mut Nearby::default());
    }

    #[inline(always)]
    fn source(&mut self, collider: u32, part: u32) -> u32 {
        self.features.push(Feature { collider, part });
        self.features.len() as u32 - 1
    }

    #[inline(always)]
    fn add(&mut self, collider: &Collider, index: u32, search: &Search, nearby: &mut Nearby) {
        if !collider.is_in(search.mask) {
            return;
        }
        let (local, reach) = (collider.localise(search), (search.reach / UNIT) as i64);
        match *collider.solid() {
            Solid::Triangles(ref mesh) => self.add_mesh(mesh, index, &local, reach, nearby),
            Solid::Floor { up } => {
                let height = local.centre.y * up;
                if height + (local.way.y * up).min(0) < reach {
                    let side = 4 * (reach + rough_length(local.way)) + METRE;
                    let corner =
                        |(x, z)| local.place(Vector::new(local.centre.x + x * side * up, 0, local.centre.z + z * side));
                    let (corners, normal) = ([(-2, -1), (0, 2), (2, -1)].map(corner), local.turn(Vec3::Y * up as f32));
                    let (height, way, source) = (height as f32 * UNIT, local.carry, self.source(index, 0));
                    let sides = Sides::HalfSpace;
                    self.surfaces.triangles.push(Triangle { corners, normal, height, way, ridges: 0, sides, source });
                }
            }
            Solid::Round(Round { radius, half_length }) => {
                let ends = [-half_length, half_length].map(|y| local.place(Vector::new(0, y, 0)));
                let (radius, source) = (radius as f32 * UNIT, self.source(index, 0));
                self.surfaces.rods.push(Rod { ends, radius, way: local.carry, source });
            }
        }
    }

    #[inline(always)]
    fn add_mesh(&mut self, mesh: &CollisionMesh, collider: u32, local: &LocalSearch, reach: i64, nearby: &mut Nearby) {
        let (length, middle) = (rough_length(local.way), local.centre + local.way.shift_round(1));
        let (is_long, radius) = (length > 2 * reach + METRE / 4, reach + length / 2);
        let mut candidates = core::mem::take(&mut self.candidates);
        let is_known = nearby.mesh == mesh.key
            && rough_length(middle - nearby.centre.into()) + radius + SLACK <= nearby.radius.into();
        let list = if is_known && !is_long {
            &nearby.triangles[..nearby.count as usize]
        } else {
            candidates.clear();
            if is_long {
                mesh.along_way(local.centre, local.centre + local.way, reach, &mut candidates);
            } else if mesh.triangles.len() < LEAST_CACHED_MESH {
                mesh.within(middle, radius + SLACK, &mut candidates);
            } else {
                // Far enough for some steps more.
                let centre = middle + local.way * 2;
                let wide = radius + SLACK + (reach / 3).max(3 * length);
                mesh.within(centre, wide, &mut candidates);
                if let (Some(kept), Ok(wide)) = (nearby.triangles.get_mut(..candidates.len()), wide.try_into()) {
                    kept.copy_from_slice(&candidates);
                    (nearby.mesh, nearby.centre, nearby.radius, nearby.count) =
                        (mesh.key, centre.narrow(), wide, kept.len() as u32);
                }
            }
            &candidates
        };
        let sides = if mesh.one_sided { Sides::Front } else { Sides::Both };
        for &index in list {
            let facet = &mesh.facets[index as usize];
            if !mesh.has(index) || (!is_long && !mesh.is_within(index, middle, radius)) {
                continue;
            }
            let [a, b, c] = mesh.triangles[index as usize];
            let triangle = Triangle {
                corners: [local.place(a.into()), local.place(b.into()), local.place(c.into())],
                normal: local.turn(Vec3::from_units(facet.normal, 1.0 / ONE as f32)),
                height: facet.height(local.centre) as f32 * UNIT,
                way: local.carry,
                ridges: mesh.ridges[index as usize].felt_by(2 * reach),
                sides,
                source: self.source(collider, index),
            };
            self.surfaces.triangles.push(triangle);
        }
        self.candidates = candidates;
    }
}

impl CollisionMesh {
    /// Adds, in order, every triangle within a ball and perhaps others.
    fn within(&self, centre: Vector, radius: i64, found: &mut Vec<u32>) {
        self.grid.around(centre, radius, &mut |index| {
            let facet = &self.facets[index as usize];
            if facet.height(centre).abs() <= radius && facet.outside(centre) <= radius {
                found.push(index);
            }
        });
        found.sort_unstable();
        found.dedup();
    }

    /// Adds, in order, every triangle within reach of a segment and perhaps others.
    fn along_way(&self, from: Vector, to: Vector, reach: i64, found: &mut Vec<u32>) {
        self.grid.along(from, to, reach, &mut |index| {
            let [start, end] = [from, to].map(|point| self.facets[index as usize].height(point));
            if start.min(end) <= reach && start.max(end) >= -reach {
                found.push(index);
            }
        });
        found.sort_unstable();
        found.dedup();
    }

    /// By the true distance, so that what is found does not depend on how wide a cached search was.
    #[inline(always)]
    fn is_within(&self, index: u32, centre: Vector, radius: i64) -> bool {
        let facet = &self.facets[index as usize];
        if facet.height(centre).abs() > radius {
            return false;
        }
        let outside = facet.outside(centre);
        let reaches_edge = || {
            let [a, b, c] =
                self.triangles[index as usize].map(|corner| crate::space::to_floats(Vector::from(corner) - centre));
            let dot = |a: [f64; 3], b: [f64; 3]| a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
            [(a, b), (b, c), (c, a)].into_iter().any(|(from, to)| {
                let along = [to[0] - from[0], to[1] - from[1], to[2] - from[2]];
                let (part, whole) = (-dot(from, along), dot(along, along));
                let part = part.clamp(0.0, whole);
                dot(from, from) * whole + part * (part + 2.0 * dot(from, along))
                    <= (radius as f64) * (radius as f64) * whole
            })
        };
        outside <= 0 || (outside <= radius && reaches_edge())
    }
}
