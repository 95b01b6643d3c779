//! Triangles, segments and boxes.

use glam::Vec3A;

pub(crate) type Triangle = [Vec3A; 3];

#[derive(Clone, Copy)]
pub(crate) struct Bounds(pub Vec3A, pub Vec3A);

impl Bounds {
    pub(crate) fn around(points: impl IntoIterator<Item = Vec3A>) -> Self {
        points.into_iter().fold(Self(Vec3A::MAX, Vec3A::MIN), |all, point| Self(all.0.min(point), all.1.max(point)))
    }

    pub(crate) fn grow(self, margin: f32) -> Self {
        Self(self.0 - margin, self.1 + margin)
    }

    pub(crate) fn meets(self, other: Self) -> bool {
        (self.0.cmple(other.1) & other.0.cmple(self.1)).all()
    }
}

pub(crate) fn edges([a, b, c]: Triangle) -> [[Vec3A; 2]; 3] {
    [[a, b], [b, c], [c, a]]
}

pub(crate) fn normal([a, b, c]: Triangle) -> Vec3A {
    (b - a).cross(c - a).normalize_or_zero()
}

/// The share of the way at which a segment passes through a triangle.
pub(crate) fn crossing([from, to]: [Vec3A; 2], triangle: Triangle) -> Option<f32> {
    let (way, [a, b, c]) = (to - from, triangle.map(|corner| corner - from));
    let sides = Vec3A::new(way.dot(a.cross(b)), way.dot(b.cross(c)), way.dot(c.cross(a)));
    let across = (triangle[1] - triangle[0]).cross(triangle[2] - triangle[0]);
    let share = across.dot(a) / across.dot(way);
    ((sides.min_element() >= 0.0 || sides.max_element() <= 0.0) && (0.0..=1.0).contains(&share)).then_some(share)
}

pub(crate) fn intersect(one: Triangle, other: Triangle) -> bool {
    let pierces = |one, other| edges(one).into_iter().any(|edge| crossing(edge, other).is_some());
    Bounds::around(one).meets(Bounds::around(other)) && (pierces(one, other) || pierces(other, one))
}

fn nearest_on_segment([from, to]: [Vec3A; 2], point: Vec3A) -> Vec3A {
    from.lerp(to, ((point - from).dot(to - from) / from.distance_squared(to).max(1e-20)).clamp(0.0, 1.0))
}

/// Visits places on one triangle that are within a distance of another: enough to span all such places.
pub(crate) fn places_near(one: Triangle, other: Triangle, distance: f32, visit: &mut impl FnMut(Vec3A)) {
    for (corners, face) in [(one, other), (other, one)] {
        let way = normal(face) * distance;
        corners.into_iter().filter(|&at| crossing([at - way, at + way], face).is_some()).for_each(&mut *visit);
        for edge in edges(corners) {
            crossing(edge, face).into_iter().for_each(|share| visit(edge[0].lerp(edge[1], share)));
        }
    }
    for (own, others) in edges(one).into_iter().flat_map(|own| edges(other).map(|others| (own, others))) {
        let across = (others[1] - others[0]).cross((own[1] - own[0]).cross(others[1] - others[0]));
        let share = across.dot(others[0] - own[0]) / across.dot(own[1] - own[0]);
        let lines_nearest = own[0].lerp(own[1], if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.0 });
        let places = [own[0], lines_nearest, nearest_on_segment(own, others[0])];
        places.into_iter().filter(|&at| nearest_on_segment(others, at).distance(at) < distance).for_each(&mut *visit);
    }
}

/// How many times some triangles wind round a point.
pub(crate) fn winding(triangles: impl Iterator<Item = Triangle>, point: Vec3A) -> f32 {
    let half_angle = |triangle: Triangle| {
        let [a, b, c] = triangle.map(|corner| (corner - point).normalize_or_zero());
        a.dot(b.cross(c)).atan2(1.0 + a.dot(b) + b.dot(c) + c.dot(a))
    };
    triangles.map(half_angle).sum::<f32>() / std::f32::consts::TAU
}
