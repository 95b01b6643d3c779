//! The part of the level that is near a body, in floats and as the body sees it.

use alloc::vec::Vec;

use fearless_simd::Level as Instructions;
use flinders_body::{Aabb, Placed, Point, Rod, Sides, Surfaces, Travel, Triangle, Vec3, each_bit};
use flinders_math::{ONE, Vector};

use super::mesh::{CollisionMesh, Face};
use super::path::SLACK;
use super::prefilter::GROUP;
use super::round::Round;
use super::shape::Solid;
use super::{Bounds, Collider, Feature, Level, Mask, rough_length};
use crate::body::UNIT;
use crate::space::METRE;

/// So that a [`Nearby`] fills a line of the processor's cache.
const MOST_CACHED: usize = 7;
/// A smaller mesh is searched as fast as it is recalled, and would put the level out of the cache.
const LEAST_CACHED_MESH: usize = 64;

/// What is within a ball and within a box, as they move. It is in metres but for its centre.
#[derive(Clone, Copy)]
pub(crate) struct Search {
    pub centre: Vector,
    pub way: Vec3,
    pub reach: f32,
    /// The box's least and greatest corner.
    pub extent: [Vec3; 2],
    pub mask: Mask,
    /// Whether colliders are taken where they end the step, and not where they begin it.
    pub is_at_end: bool,
    pub simd: Instructions,
}

impl Search {
    /// For all that a body may touch as it travels. `bounds` hold it while it turns.
    #[inline(always)]
    pub(crate) fn new(centre: Vector, body: &Placed<'_>, bounds: [Vec3; 2], travel: &Travel, mask: Mask) -> Self {
        let margin = body.skin + travel.margin;
        let reach = body.radius * (1.0 + travel.turn.square() / 2.0) + margin;
        let extent = Surfaces::extent(body, bounds, travel);
        Self { centre, way: travel.way, reach, extent, mask, is_at_end: false, simd: crate::simd::BASELINE }
    }
}

/// The triangles of a mesh that meet a box. That is true whatever else changes, so it is never stale.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(crate) struct Nearby {
    mesh: u64,
    bounds: Aabb,
    count: u32,
    groups: [Members; MOST_CACHED],
}

/// A group, above a bit for each of its triangles that is meant.
type Members = u32;

/// What a search found.
#[derive(Clone, Default)]
pub(crate) struct NearbyLevel {
    pub surfaces: Surfaces,
    /// What each source is.
    pub features: Vec<Feature>,
    colliders: Vec<u32>,
    groups: Vec<Members>,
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
        self.groups.reserve(256);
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
        if let [only] = level.colliders {
            return self.add(only, 0, search, nearby);
        }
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
            Solid::Triangles(ref mesh) => self.add_mesh(mesh, index, search, &local, nearby),
            Solid::Floor { up } => {
                let height = local.centre.y * up;
                if height + (local.way.y * up).min(0) < reach {
                    let side = 4 * (reach + rough_length(local.way)) + METRE;
                    let corner =
                        |(x, z)| local.place(Vector::new(local.centre.x + x * side * up, 0, local.centre.z + z * side));
                    let (corners, normal) = ([(-2, -1), (0, 2), (2, -1)].map(corner), local.turn(Vec3::Y * up as f32));
                    let mut floor = Triangle::new(corners, normal, height as f32 * UNIT);
                    (floor.way, floor.sides, floor.source) = (local.carry, Sides::HalfSpace, self.source(index, 0));
                    self.surfaces.triangles.push(floor);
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
    fn add_mesh(
        &mut self,
        mesh: &CollisionMesh,
        collider: u32,
        search: &Search,
        local: &LocalSearch,
        nearby: &mut Nearby,
    ) {
        let (reach, end) = ((search.reach / UNIT) as i64 + SLACK, local.centre + local.way);
        let units =
            |offset: Vec3| Vector::new((offset.x / UNIT) as i64, (offset.y / UNIT) as i64, (offset.z / UNIT) as i64);
        let [least, greatest] = match local.rotation {
            Some(_) => [Vector::splat(-reach), Vector::splat(reach)],
            None => [units(search.extent[0]), units(search.extent[1])],
        };
        let Bounds { min, max } = Bounds::between(local.centre, end);
        let bounds = Bounds { min: min + least, max: max + greatest }.grow(SLACK);
        let (wanted, mut found) = (Aabb::from(bounds), core::mem::take(&mut self.groups));
        found.clear();
        let mut note = |group: u32, members: u8| found.push(group << GROUP | u32::from(members));
        let groups = if rough_length(local.way) > 2 * reach + METRE / 4 {
            mesh.tree.leaves_along(search.simd, [local.centre.to_array(), end.to_array()], reach, &mut note);
            &found[..]
        } else if mesh.faces.len() < LEAST_CACHED_MESH {
            mesh.tree.leaves_meeting(search.simd, &wanted, &mut note);
            &found[..]
        } else if nearby.mesh == mesh.key && nearby.bounds.holds(&wanted) {
            &nearby.groups[..nearby.count as usize]
        } else {
            // Far enough for some steps more.
            let ahead = Bounds { min: bounds.min + local.way * 5, max: bounds.max + local.way * 5 };
            let wide = bounds.union(ahead).grow(reach / 3).into();
            mesh.tree.leaves_meeting(search.simd, &wide, &mut note);
            if let Some(kept) = nearby.groups.get_mut(..found.len()) {
                kept.copy_from_slice(&found);
                (nearby.mesh, nearby.bounds, nearby.count) = (mesh.key, wide, found.len() as u32);
            }
            &found[..]
        };
        let farthest = search.reach + (search.way - local.carry).length();
        for &members in groups {
            let faces = &mesh.faces[(members >> GROUP) as usize * GROUP..];
            // It does not branch on what it reads, so that the faces are all fetched at once.
            let mut near = 0;
            for lane in each_bit((members as u8).into()) {
                near |= u64::from(Aabb::around(faces[lane].corners).meets(&wanted)) << lane;
            }
            for face in each_bit(near).map(|lane| &faces[lane]).filter(|face| mesh.has(face.index)) {
                let Face { corners: [a, b, c], normal, ridges, index } = *face;
                let height = (local.centre - a.into()).along(normal.into()) as f32 * UNIT;
                let normal = local.turn(Vec3::from_units(normal, 1.0 / ONE as f32));
                let rise = normal.dot(search.way - local.carry) / 2.0;
                if (height + rise).abs() > search.reach + rise.abs() {
                    continue;
                }
                let corners = [local.place(a.into()), local.place(b.into()), local.place(c.into())];
                let mut triangle = Triangle::new(corners, normal, height);
                if triangle.outside() > farthest {
                    continue;
                }
                (triangle.way, triangle.ridges) = (local.carry, ridges.felt_by(2 * reach));
                triangle.sides = if mesh.one_sided { Sides::Front } else { Sides::Both };
                triangle.source = self.source(collider, index);
                self.surfaces.triangles.push(triangle);
            }
        }
        self.groups = found;
    }
}
