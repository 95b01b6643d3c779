//! Pieces as bodies.

use flinders::*;
use flinders_measure::scenes;

use crate::support::*;

fn whole(mesh: Result<Mesh, Error>) -> Fracture {
    Fracture::new(&mesh.unwrap(), &CutDef::default().pieces(1)).unwrap()
}

fn heights(world: &World) -> Vec<f32> {
    world.flights().map(|flight| flight.position()[1]).collect()
}

/// Three boxes of half a metre, one on another.
fn stack() -> (World, Vec<FlightId>) {
    let (mut world, block) = (floored(), whole(Mesh::cuboid([0.5; 3])));
    (0..3u8).for_each(|level| _ = world.shatter(&block, &limp([0.0, 0.26 + 0.51 * f32::from(level), 0.0])).unwrap());
    settle(&mut world);
    let ids = world.flights().map(|flight| flight.id()).collect();
    (world, ids)
}

#[test]
fn rubble_fills_a_pit_to_the_height_that_its_volume_asks() {
    let found = watch(&scenes::pit(1.5, 8.0).unwrap(), 420, |world| {
        for level in 0..3u8 {
            let at = Transform::at([0.0, 0.8 + 1.2 * f32::from(level), 0.0]);
            world.shatter(&block_in(40), &ShatterDef::default().transform(at)).unwrap();
        }
    });
    assert_sound(&found, "a pit");
    // Three cubic metres, and loose rubble is from 35 to 60% air.
    assert!((0.4..0.65).contains(&(3.0 / (1.5 * 1.5 * 2.0 * found.mean_height))), "{found:?}");
}

#[test]
fn boxes_stack_and_fall_when_the_lowest_is_taken() {
    let (mut world, ids) = stack();
    for (height, expected) in heights(&world).into_iter().zip([0.25, 0.75, 1.25]) {
        assert!((height - expected).abs() < 0.01, "{height}");
    }
    world.remove_flight(ids[0]).unwrap();
    settle(&mut world);
    for (height, expected) in heights(&world).into_iter().zip([0.25, 0.75]) {
        assert!((height - expected).abs() < 0.01, "{height}");
    }
}

#[test]
fn pieces_that_start_face_to_face_do_not_spring_apart() {
    let mut world = World::new(&WorldDef::default().gravity(0.0)).unwrap();
    world.shatter(&block_in(40), &limp([0.0; 3])).unwrap();
    let before: Vec<_> = world.flights().map(|flight| flight.position()).collect();
    run(&mut world, 60);
    let farthest =
        world.flights().zip(before).map(|(flight, was)| distance(flight.position(), was)).fold(0.0, f64::max);
    assert!(farthest < 0.001, "{farthest}");
}

#[test]
fn a_heap_never_gains_energy() {
    let mut world = floored();
    world.shatter(&block_in(60), &limp([0.0, 2.0, 0.0]).bounce(0.6)).unwrap();
    // It starts with no spin, so what goes into spin can only make this less.
    let energy = |world: &World| -> f32 {
        let of = |it: Flight<'_>| {
            9.81 * it.position()[1] + it.velocity().iter().map(|speed| speed * speed).sum::<f32>() / 2.0
        };
        world.flights().map(|flight| flight.mass().unwrap() * of(flight)).sum()
    };
    let first = energy(&world);
    assert!((first / (1000.0 * 9.81 * 2.0) - 1.0).abs() < 0.001, "{first}");
    for _ in 0..300 {
        world.step();
        assert!(energy(&world) < first * 1.005, "{} at step {}", energy(&world), world.steps());
    }
}

#[test]
fn a_leaning_post_topples_and_a_ball_rolls_where_a_box_stays() {
    let (mut world, tilt) = (floored(), 0.1f32.sin_cos());
    let leaning = limp([0.0; 3]).transform(Transform::new([0.0, 1.01, 0.0], [0.0, 0.0, tilt.0, tilt.1], [1.0; 3]));
    world.shatter(&whole(Mesh::cuboid([0.1, 2.0, 0.1])), &leaning).unwrap();
    settle(&mut world);
    assert!((heights(&world)[0] - 0.05).abs() < 0.01);

    let way_down = |mesh| {
        let mut world = World::default();
        world.add_collider(&ColliderDef::mesh(&ground(40.0, 4, |x, _| -0.35 * x))).unwrap();
        world.shatter(&whole(mesh), &limp([0.0, 0.36, 0.0])).unwrap();
        run(&mut world, 180);
        world.flights().next().unwrap().position()[0]
    };
    let (ball, block) = (way_down(Mesh::sphere(0.25, 24)), way_down(Mesh::cuboid([0.5; 3])));
    assert!(ball > 2.0 && block < 0.5, "{ball} and {block}");
}

#[test]
fn a_box_slides_as_far_as_its_friction_lets_it_over_any_seams() {
    for cells in [1, 40] {
        let mut world = World::default();
        world.add_collider(&ColliderDef::mesh(&ground(20.0, cells, |_, _| 0.0))).unwrap();
        let sliding = limp([-5.0, 0.101, 0.1]).velocity([5.0, 0.0, 0.0]).friction(0.3).bounce(0.0);
        world.shatter(&whole(Mesh::cuboid([0.6, 0.2, 0.6])), &sliding).unwrap();
        settle(&mut world);
        let [x, _, z] = world.flights().next().unwrap().position();
        assert!(
            ((x + 5.0) / (25.0 / (2.0 * 0.3 * 9.81)) - 1.0).abs() < 0.03 && (z - 0.1).abs() < 0.02,
            "{cells}: {x}, {z}"
        );
    }
}

#[test]
fn a_piece_that_falls_out_of_the_level_ends_soon() {
    let mut world = World::default();
    world.add_collider(&ColliderDef::cuboid([1.0; 3]).position([9.0, 0.0, 0.0])).unwrap();
    world.shatter(&block_in(5), &limp([0.0; 3])).unwrap();
    run(&mut world, 180);
    assert_eq!(world.flight_count(), 0);
}

fn rubble() -> World {
    let mut world = floored();
    let small = Transform::new([0.0, 0.3, 0.0], UNTURNED, [0.5; 3]);
    world.shatter(&block_in(24), &ShatterDef::default().transform(small).speed(0.5).lift(1.0)).unwrap();
    settle(&mut world);
    world
}

/// How many pieces have their centres in a box about the y axis.
fn count_in(world: &World, half_width: f32, [least, greatest]: [f32; 2]) -> usize {
    let is_in = |[x, y, z]: [f32; 3]| x.abs().max(z.abs()) < half_width && (least..greatest).contains(&y);
    world.flights().filter(|flight| is_in(flight.position())).count()
}

#[test]
fn a_collider_that_appears_or_grows_over_sleepers_pushes_them_out() {
    let slab = |height: f32| ColliderDef::mesh(&Mesh::cuboid([1.2, height, 1.2]).unwrap());
    for is_growing in [false, true] {
        let mut world = rubble();
        assert!(count_in(&world, 0.6, [0.0, 0.5]) > 8);
        if is_growing {
            let collider = world.add_collider(&slab(0.002).position([0.0, -0.01, 0.0])).unwrap();
            for step in 1..=10u8 {
                world.reshape_collider(collider, &slab(f32::from(step) / 10.0)).unwrap();
                run(&mut world, 3);
            }
        } else {
            world.add_collider(&slab(1.0)).unwrap();
        }
        settle(&mut world);
        assert_eq!((count_in(&world, 0.6, [-9.0, 0.5]), world.flight_count()), (0, 24), "growing: {is_growing}");
    }
}

#[test]
fn a_mesh_lift_that_comes_down_on_debris_does_not_take_it_up() {
    let mut world = rubble();
    let lift = world
        .add_collider(&ColliderDef::mesh(&Mesh::cuboid([1.6, 0.5, 1.6]).unwrap()).position([0.0, 1.25, 0.0]))
        .unwrap();
    for step in (0..100u8).rev().chain([0; 40]).chain(0..200) {
        world.move_collider(lift, [0.0, 0.25 + f32::from(step) / 100.0, 0.0], UNTURNED).unwrap();
        run(&mut world, 1);
    }
    settle(&mut world);
    assert!(
        world.flight_count() == 24 && heights(&world).iter().all(|y| (0.0..0.6).contains(y)),
        "{:?}",
        heights(&world)
    );
}

#[test]
fn a_mesh_lift_crushes_the_grit_under_it_and_no_other() {
    let mut world = floored();
    for x in [0.0, 5.0] {
        let small = Transform::new([x, 0.2, 0.0], UNTURNED, [0.3; 3]);
        world.shatter(&block_in(24), &limp([0.0; 3]).transform(small).grit(true)).unwrap();
    }
    settle(&mut world);
    let lift = ColliderDef::mesh(&Mesh::cuboid([1.6, 0.5, 1.6]).unwrap()).position([0.0, 1.25, 0.0]);
    let lift = world.add_collider(&lift).unwrap();
    for step in (0..100u8).rev().chain([0; 40]).chain(0..200) {
        world.move_collider(lift, [0.0, 0.24 + f32::from(step) / 100.0, 0.0], UNTURNED).unwrap();
        run(&mut world, 1);
    }
    assert!(
        world.flight_count() == 24 && world.flights().all(|flight| flight.position()[0] > 4.0),
        "{:?}",
        heights(&world)
    );
}

#[test]
fn layers_say_which_pieces_and_colliders_meet() {
    let (mut world, block) = (floored(), whole(Mesh::cuboid([0.5; 3])));
    world.add_collider(&ColliderDef::cuboid([4.0, 0.1, 4.0]).position([0.0, 2.0, 0.0]).collision_layers(4)).unwrap();
    for (height, layers, mask) in [(0.3, 2, 3), (1.0, 8, 1), (3.0, 1, 4), (3.6, 2, 3)] {
        world
            .shatter(&block, &limp([0.0, height, 0.0]).collision_layers(layers).collision_mask(mask).bounce(0.0))
            .unwrap();
    }
    settle(&mut world);
    for (height, expected) in heights(&world).into_iter().zip([0.25, 0.25, 2.3, 0.75]) {
        assert!((height - expected).abs() < 0.02, "{:?}", heights(&world));
    }
}

#[test]
fn a_heap_goes_on_alike_from_any_snapshot_and_at_any_vector_width() {
    let start = |simd| {
        let mut world = World::new(&WorldDef::default().simd(simd)).unwrap();
        world.add_collider(&ColliderDef::mesh(&scenes::pit(1.5, 4.0).unwrap())).unwrap();
        world.shatter(&block_in(50), &standing()).unwrap();
        world
    };
    let (mut steady, mut restored) = (start(Simd::default()), start(Simd::OFF));
    for step in 0..240 {
        if step == 150 {
            for world in [&mut steady, &mut restored] {
                world.blast([0.2, 0.1, 0.0], &Blast::default()).unwrap();
            }
        }
        let (snapshot, mut lists) = (restored.snapshot(), [DrawList::default(), DrawList::default()]);
        run(&mut restored, step % 3);
        restored.restore(&snapshot);
        steady.draw_between(0.4, &mut lists[0]);
        restored.draw_between(0.4, &mut lists[1]);
        assert!(lists[0].meshes.iter().zip(&lists[1].meshes).all(|(one, other)| one.transform == other.transform));
        steady.step();
        restored.step();
        assert_eq!(steady.hash(), restored.hash(), "step {step}");
    }
}

#[test]
fn nine_hundred_pieces_in_a_pit_have_one_hash_on_any_number_of_threads() {
    let hash_on = |threads: usize| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let (mut world, block) = (World::default(), block_in(100));
            world.add_collider(&ColliderDef::mesh(&scenes::pit(4.0, 4.0).unwrap())).unwrap();
            for index in 0..9u8 {
                let at = [1.2 * f32::from(index % 3) - 1.2, 0.6, 1.2 * f32::from(index / 3) - 1.2];
                world.shatter(&block, &ShatterDef::default().transform(Transform::at(at))).unwrap();
            }
            run(&mut world, 25);
            assert!(world.flight_count() - world.resting_count() > 600, "too few are awake for threads to be used");
            run(&mut world, 55);
            world.hash()
        })
    };
    assert_eq!(hash_on(1), hash_on(3));
}
