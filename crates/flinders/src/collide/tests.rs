//! The grid and the tree are held against looking at every triangle.

use alloc::{collections::BTreeSet, vec::Vec};

use flinders_math::{ONE, Stream, Vector};

use super::facet::{Triangle, crossing};
use super::mesh::{CollisionMesh, Triangles};
use super::shape::Shape;
use super::*;
use crate::Simd;
use crate::space::METRE;

fn near(centre: Vector, spread: i64, random: &mut Stream) -> Vector {
    centre + [(); 3].map(|()| random.between(-spread, spread)).into()
}

/// A 2 km quad, with walls, slivers and a patch of centimetre details on it.
fn mixed_level(random: &mut Stream) -> Vec<Triangle> {
    let far = 1000 * METRE as i32;
    let mut triangles =
        alloc::vec![[[-far, 0, -far], [-far, 0, far], [far, 0, far]], [[-far, 0, -far], [far, 0, far], [far, 0, -far]]];
    for (count, spread, size) in
        [(400, METRE / 4, METRE / 100), (100, 10 * METRE, METRE), (10, 200 * METRE, 100 * METRE)]
    {
        for index in 0..count {
            let corner = near(Vector::ZERO, spread, random);
            let thinness = if index % 5 == 0 { 1000 } else { 1 };
            triangles.push(
                [corner, near(corner, size, random), near(corner, size / thinness + 1, random)].map(Vector::narrow),
            );
        }
    }
    triangles
}

fn surface(triangles: &[Triangle]) -> CollisionMesh {
    CollisionMesh {
        all: Triangles::new(triangles.iter().map(|&triangle| (triangle, [0, 0])), false).into(),
        remains: None,
    }
}

fn random_move(random: &mut Stream) -> (Vector, Vector) {
    let from = near(Vector::ZERO, 1 << random.between(12, 26), random);
    (from, near(from, 1 << random.between(4, 27), random))
}

#[test]
fn a_cast_finds_what_brute_force_finds() {
    let random = &mut Stream::new(1);
    let surface = surface(&mixed_level(random));
    let mut hits = 0;
    for _ in 0..3000 {
        let (from, to) = random_move(random);
        let every = surface
            .triangles
            .iter()
            .zip(0..)
            .filter_map(|(triangle, index)| Some((crossing(triangle, from, to)?, index)));
        let expected = every.min();
        assert_eq!(surface.cast(from, to), expected, "{from:?} to {to:?}");
        hits += u32::from(expected.is_some());
    }
    assert!(hits > 300, "only {hits} casts hit");
}

#[test]
fn a_sweep_touches_what_brute_force_touches_and_sees_every_exact_crossing() {
    let random = &mut Stream::new(2);
    let surface = surface(&mixed_level(random));
    for _ in 0..2000 {
        let ((from, to), reach) = (random_move(random), 1 << random.between(3, 15));
        let touch = |index: u32, (from, to)| surface.touch(index, (from, to), surface.measure(index, to), reach);
        let touched = |path| {
            (0..surface.facets.len() as u32).filter(|&index| touch(index, path).is_some()).collect::<BTreeSet<_>>()
        };
        let mut found = BTreeSet::new();
        let room = surface.sweep(Simd::default(), &Path::straight(from, to), reach, |index, _| _ = found.insert(index));
        let clearance = room.less(path::SLACK).any_way;
        assert_eq!(found, touched((from, to)), "{from:?} to {to:?} within {reach}");
        assert!(clearance <= 0 || touched((to, to + random.direction().scale(clearance))).is_subset(&found));
        for (triangle, index) in
            surface.triangles.iter().zip(0..).filter(|(triangle, _)| crossing(triangle, from, to).is_some())
        {
            assert!(touch(index, (from, to)).is_some_and(|touch| touch.crossing.is_some()), "{triangle:?}");
        }
    }
}

#[test]
fn an_arc_touches_nothing_within_the_room_ahead() {
    let random = &mut Stream::new(4);
    let (surface, mut steps_gained) = (surface(&mixed_level(random)), 0);
    for _ in 0..4000 {
        let (start, reach) = (near(Vector::ZERO, 1 << random.between(12, 21), random), 1 << random.between(3, 13));
        let velocity = near(Vector::ZERO, 1 << random.between(8, 21), random);
        let pull = near(Vector::ZERO, 1 << random.between(0, 17), random);
        let at = |step: i64| start + (velocity * (2 * step) + pull * (step * step)).shift_round(9);
        let path = Path { from: at(-1), to: start, velocity, pull, goes_on: true };
        let mut is_touching = false;
        let room = surface.sweep(Simd::default(), &path, reach, |_, _| is_touching = true).less(path::SLACK);
        let mut gone = 0;
        for step in 1..=room.steps {
            gone += rough_length(at(step) - at(step - 1));
            if is_touching || gone >= room.ahead {
                break;
            }
            steps_gained += u32::from(gone >= room.any_way);
            let next = Path::straight(at(step - 1), at(step));
            surface.sweep(Simd::OFF, &next, reach, |index, _| panic!("{path:?} touches {index} in step {step}"));
        }
    }
    assert!(steps_gained > 1000, "only {steps_gained} steps were gained");
}

#[test]
fn the_exact_test_agrees_with_geometry_worked_by_hand() {
    let triangle = [[0, 0, 0], [0, 0, 100], [100, 0, 0]];
    let drop = |x, z| crossing(&triangle, Vector::new(x, 30, z), Vector::new(x, -10, z));
    assert_eq!([drop(10, 10), drop(50, 50), drop(0, 0)], [Some(ONE * 3 / 4); 3]);
    assert_eq!([drop(51, 50), drop(-1, 10)], [None; 2]);
}

#[test]
fn the_tree_of_colliders_misses_none() {
    let (random, cache) = (&mut Stream::new(3), &mut MeshCache::default());
    let mut place = |shape| {
        let pose =
            ColliderPose { position: near(Vector::ZERO, 20 * METRE, random).to_array(), rotation: [ONE as i32 / 2; 4] };
        Collider::new(shape, pose, cache).unwrap()
    };
    let shapes = [Shape::Sphere { radius: 100_000 }, Shape::Box { half_size: [200_000, 9000, 60_000] }];
    let colliders: Vec<_> = shapes.iter().cycle().take(90).cloned().map(&mut place).collect();
    let mut broad = Broad::default();
    broad.rebuild(&colliders);
    let level = Level { colliders: &colliders, broad: &broad, travel: 0 };
    let mut hits = 0;
    for _ in 0..1000 {
        let (from, to) = (near(Vector::ZERO, 20 * METRE, random), near(Vector::ZERO, 20 * METRE, random));
        let expected =
            colliders.iter().zip(0..).filter_map(|(collider, index)| Some((collider.cast(from, to)?.0, index))).min();
        assert_eq!(level.cast(from, to, LEVEL).map(|cast| cast.item.collider), expected.map(|(_, index)| index));
        hits += u32::from(expected.is_some());
    }
    assert!(hits > 100, "only {hits} casts hit");
}
