//! A collider as a body sees it: what is near, what is inside, and the way out.

use flinders_body::{Quat, Rounded, Vec3};
use flinders_math::{ONE, Vector};

use super::{Collider, Shape, Solid};
use crate::Remains;
use crate::body::UNIT;
use crate::collide::OBJECTS;
use crate::collide::mesh::CollisionMesh;
use crate::collide::near::{LocalSearch, Search};
use crate::space::METRE;

/// A point is not taken to be inside a mesh whose walls are farther off than this.
const WIDEST_SOLID: i64 = 32 * METRE;

impl Collider {
    #[inline(always)]
    pub(in crate::collide) fn solid(&self) -> &Solid {
        &self.derived.solid
    }

    fn two_sided(&self) -> Option<&CollisionMesh> {
        match &self.derived.solid {
            Solid::Triangles(mesh) if !mesh.one_sided => Some(mesh),
            _ => None,
        }
    }

    /// Whether it keeps in what is inside it.
    pub(crate) fn is_two_sided(&self) -> bool {
        self.two_sided().is_some()
    }

    /// Whether it is a box or a ball that is an object, and so likely stands for a model.
    pub(crate) fn is_stand_in(&self) -> bool {
        let is_convex = matches!(self.shape, Shape::Box { .. } | Shape::Sphere { .. } | Shape::Capsule { .. });
        is_convex && self.mask & OBJECTS != 0
    }

    pub(crate) fn is_round(&self) -> bool {
        matches!(self.derived.solid, Solid::Round(_))
    }

    pub(crate) fn is_structure(&self) -> bool {
        matches!(self.shape, Shape::Remains { .. })
    }

    /// Whether it stands for a figure, whose real shape is another.
    pub(crate) fn is_figure(&self) -> bool {
        matches!(self.shape, Shape::Capsule { .. }) && self.mask & OBJECTS != 0
    }

    /// Gives a structure's collider what stands now. Its triangles stay as they were built.
    pub(in crate::collide) fn set_remains(&mut self, new: &Remains) {
        if let (Shape::Remains { remains, .. }, Solid::Triangles(mesh)) = (&mut self.shape, &mut self.derived.solid)
            && remains.fracture() == new.fracture()
        {
            (*remains, mesh.remains) = (new.clone(), Some(new.clone()));
        }
    }

    #[inline(always)]
    pub(in crate::collide) fn localise(&self, search: &Search) -> LocalSearch {
        let frame = if search.is_at_end { &self.derived.frame } else { &self.derived.last_frame };
        let carry = if self.is_moving() && !search.is_at_end { self.carry(search.centre) } else { Vector::ZERO };
        let way = (Vector::from(search.way.to_units(1.0 / UNIT)) - carry).narrow();
        LocalSearch {
            centre: frame.local(search.centre),
            way: frame.turn_back(way.into()),
            rotation: frame.rotation.map(|rotation| Quat::from_units(rotation.narrow()).to_matrix()),
            carry: Vec3::from_units(carry.narrow(), UNIT),
        }
    }

    /// Whether a point is in its solid. A mesh need not have a bottom: its faces must look away above and all round.
    /// `up` is the sign of y above.
    pub(crate) fn contains(&self, point: Vector, up: i64) -> bool {
        let (frame, local) = (&self.derived.frame, self.derived.frame.local(point));
        match (&self.derived.solid, &self.shape) {
            (Solid::Floor { up }, _) => local.y * up < 0,
            (Solid::Round(round), _) => round.distance(local) < 0,
            (Solid::Triangles(_), Shape::Box { half_size }) => {
                (0..3).all(|axis| local[axis].abs() < half_size[axis].into())
            }
            (Solid::Triangles(mesh), _) => {
                let looks_away = |way: [i64; 3]| {
                    mesh.exit(local, local + frame.turn_back(Vector::from(way) * WIDEST_SOLID)).is_some()
                };
                self.bounds().gap_to(point) <= 0
                    && [[0, up, 0], [1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]].into_iter().all(looks_away)
            }
        }
    }

    /// Whether it overlaps a shape, whose points are in metres from `origin` and within `reach` of it. Only the
    /// triangles of a mesh count, and not what they enclose.
    pub(crate) fn overlaps(&self, shape: &Rounded<'_>, origin: Vector, reach: i64) -> bool {
        let frame = &self.derived.frame;
        let place = |local: Vector| {
            let offset = frame.turn(local) + frame.origin - origin;
            Vec3::new(offset.x as f32, offset.y as f32, offset.z as f32) * UNIT
        };
        match &self.derived.solid {
            &Solid::Floor { up } => {
                let normal = Vec3::from_units(frame.turn(Shape::floor_normal(up)).narrow(), 1.0 / ONE as f32);
                (frame.local(origin).y * up) as f32 * UNIT + shape.support(-normal).dot(normal) <= shape.radius
            }
            Solid::Round(round) => {
                let ends = [-1, 1].map(|side| place(Vector::new(0, side * round.half_length, 0)));
                shape.overlaps(&Rounded { points: &ends, radius: round.radius as f32 * UNIT })
            }
            Solid::Triangles(mesh) => {
                let mut is_met = mesh.one_sided && self.contains(origin, 1);
                mesh.around(frame.local(origin), reach, |index| {
                    let corners = || mesh.triangles[index as usize].map(|corner| place(corner.into()));
                    is_met =
                        is_met || (mesh.has(index) && shape.overlaps(&Rounded { points: &corners(), radius: 0.0 }));
                });
                is_met
            }
        }
    }

    /// Where a segment from inside it comes out.
    pub(crate) fn exit(&self, inside: Vector, far: Vector, up: i64) -> Option<Vector> {
        let (frame, first) = (&self.derived.frame, |from, to| Some((from, to, self.cast(from, to)?.0)));
        // Only a mesh is solid from inside. The rest are convex, and are met from the far end.
        let (from, to, time) = match self.two_sided() {
            Some(mesh) if self.contains(inside, up) => {
                Some((inside, far, mesh.exit(frame.local(inside), frame.local(far))?))
            }
            Some(_) => first(inside, far),
            None => first(far, inside),
        }?;
        Some(from + (to - from).scale(time))
    }

    /// How many more of its solids one point is in than another. What starts in a convex one may leave, so leaving
    /// that does not count.
    pub(in crate::collide) fn winding(&self, from: Vector, to: Vector) -> i32 {
        match self.two_sided() {
            Some(mesh) => mesh.winding(self.derived.frame.local(from), self.derived.frame.local(to)),
            None => (self.contains(to, 1) && !self.contains(from, 1)).into(),
        }
    }
}
