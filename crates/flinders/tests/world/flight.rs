use flinders::*;
use proptest::prelude::*;

use crate::support::*;

#[test]
fn a_ten_second_arc_follows_the_formula_at_every_step_rate() {
    for rate in [30, 60, 64, 120, 144, 240] {
        let mut world = World::new(&WorldDef::default().step_rate(rate)).unwrap();
        let flight = throw(&mut world, ball(), [0.0; 3], [0.2, 30.0, -7.0]);
        run(&mut world, 10 * rate);
        let expected = [2.0, 300.0 - 9.81 * 50.0, -70.0];
        for (actual, expected) in position(&world, flight).into_iter().zip(expected) {
            assert!((actual / expected - 1.0).abs() < 0.001, "{rate} Hz: {actual}, not {expected}");
        }
    }
}

#[test]
fn drag_slows_by_a_factor_of_e_in_its_time() {
    for rate in [30, 144] {
        let mut world = World::new(&WorldDef::default().step_rate(rate)).unwrap();
        let flight = throw(&mut world, Layer::default().life(0.0).drag(2.0), [0.0; 3], [10.0, 0.0, -10.0]);
        run(&mut world, rate / 2);
        let [x, _, z] = world.flight(flight).unwrap().velocity();
        assert!((x - 10.0 / std::f32::consts::E).abs() < 0.01 && x == -z, "{rate} Hz: {x}");
    }
}

#[test]
fn a_flight_that_leaves_the_world_ends() {
    for def in [WorldDef::default(), WorldDef::default().bounds([[-5.0; 3], [5.0; 3]])] {
        let mut world = World::new(&def).unwrap();
        world.shatter(&crate_in(20), &ShatterDef::default().reports_ends(true)).unwrap();
        let count = world.flight_count() as usize;
        let events = run(&mut world, 60 * 70);
        assert_eq!(world.flight_count(), 0);
        let left = |event: &&Event| matches!(event.kind, EventKind::Ended { cause: EndCause::LeftTheWorld, .. });
        assert_eq!(events.iter().filter(left).count(), count);
    }
}

#[test]
fn pieces_take_the_objects_velocity_and_fly_from_the_point_struck() {
    let mut world = World::default();
    let def =
        ShatterDef::default().velocity([0.0, 0.0, 20.0]).struck([-3.0, 0.0, 0.0]).speed(4.0).lift(0.0).scatter(0.0);
    world.shatter(&crate_in(30), &def).unwrap();
    for flight in world.flights() {
        let ([x, y, z], away) = (flight.position(), distance(flight.position(), [-3.0, 0.0, 0.0]) as f32);
        assert!(distance(flight.velocity(), [4.0 * (x + 3.0) / away, 4.0 * y / away, 20.0 + 4.0 * z / away]) < 0.001);
    }
}

#[test]
fn a_world_far_away_and_at_another_scale_breaks_alike() {
    let positions = |origin: [f32; 3], scale: f32| {
        let mut world = World::new(&WorldDef::default().origin(origin).units_per_metre(scale)).unwrap();
        world.add_collider(&ColliderDef::floor(origin[1])).unwrap();
        let transform = Transform::new([origin[0], origin[1] + scale, origin[2]], UNTURNED, [scale; 3]);
        world.shatter(&crate_in(30), &ShatterDef::default().transform(transform).key(1)).unwrap();
        run(&mut world, 200);
        let relative =
            |point: [f64; 3]| [0, 1, 2].map(|axis| (point[axis] - f64::from(origin[axis])) / f64::from(scale));
        world.flights().map(|flight| relative(flight.precise_position())).collect::<Vec<_>>()
    };
    assert_eq!(positions([0.0; 3], 1.0), positions([8e6, -1024.0, 4e6], 128.0));
}

#[test]
fn colliders_can_be_added_however_far_the_origin_is_from_zero() {
    let origin = [1e9, 0.0, -1e12];
    let mut world = World::new(&WorldDef::default().origin(origin)).unwrap();
    world.add_collider(&ColliderDef::floor(-1.0)).unwrap();
    world.add_collider(&ColliderDef::cuboid([1.0; 3]).position([origin[0], -0.75, origin[2]])).unwrap();
    let flight = throw(&mut world, ball(), origin, [0.0; 3]);
    run(&mut world, 200);
    assert!((position(&world, flight)[1] + 0.2).abs() < 1e-3);
}

#[test]
fn numbers_that_cannot_be_simulated_are_refused_and_change_nothing() {
    let (mut world, pieces) = (floored(), crate_in(4));
    let before = world.hash();
    for bad in [f32::NAN, f32::INFINITY, -1e30] {
        assert!(world.shatter(&pieces, &ShatterDef::default().speed(bad)).is_err());
        assert!(bad.is_finite() || world.shatter(&pieces, &ShatterDef::default().velocity([bad; 3])).is_err());
        assert!(
            world
                .shatter(&pieces, &ShatterDef::default().transform(Transform::new([0.0; 3], UNTURNED, [bad; 3])))
                .is_err()
        );
        assert!(world.emit(&effect(ball()), &EmitDef::at([0.0, bad, 0.0])).is_err());
        assert!(world.add_collider(&ColliderDef::sphere(bad)).is_err());
        assert!(world.add_robot(&RobotDef::default().speed(bad)).is_err());
        assert!(Effect::new(EffectDef::default().layer(ball().life(0.0..=bad))).is_err());
        assert!(World::new(&WorldDef::default().gravity(bad)).is_err());
    }
    assert_eq!(world.hash(), before);
    let error = Effect::new(EffectDef::default().layer(ball().bounce(2.0))).unwrap_err();
    assert_eq!(error.to_string(), "bounce is 2, but must be from 0 to 1");
}

#[test]
fn a_large_world_has_the_same_hash_on_one_thread_or_several() {
    let hash_on = |threads: usize| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
            let mut world = World::new(&WorldDef::default().capacity(30_000)).unwrap();
            world.add_collider(&ColliderDef::mesh(&ground(8.0, 16, |x, z| 0.1 * (x + z).sin()))).unwrap();
            let spray = ball().count(12_000.0).cone(0.0..=180.0).speed(1.0..=6.0).life(0.5..=2.0).drag(0.0..=1.0);
            for layer in [spray.clone(), spray.meets(Meets::Nothing)] {
                world.emit(&effect(layer), &EmitDef::at([0.0, 0.5, 0.0])).unwrap();
            }
            (run(&mut world, 60), world.hash())
        })
    };
    assert_eq!(hash_on(1), hash_on(3));
}

/// Every kind of collider, some moving, and flights of every lane.
fn busy_run(simd: Simd, seed: u64, speed: f32, gravity: f32) -> Vec<u64> {
    let mut world = World::new(&WorldDef::default().simd(simd).seed(seed).gravity(gravity)).unwrap();
    world.add_collider(&ColliderDef::mesh(&ground(16.0, 24, |x, z| 0.3 * (x * 1.3).sin() * z.cos() - 0.3))).unwrap();
    world.add_collider(&ColliderDef::floor(-3.0)).unwrap();
    world.add_collider(&ColliderDef::sphere(0.6).position([1.2, 0.2, 0.0])).unwrap();
    let paddle = world.add_collider(&ColliderDef::cuboid([2.0, 0.6, 0.2])).unwrap();
    world.shatter(&crate_in(40), &standing().speed(0.0..=speed).drag(0.0..=1.0)).unwrap();
    let spray = ball().count(20.0).rate(30.0).cone(0.0..=180.0).speed(0.0..=speed).life(0.2..=2.0).delay(0.0..=0.2);
    world.emit(&effect(spray.clone().meets(Meets::Nothing).drag(0.0..=9.0)), &EmitDef::at([0.0, 1.0, 0.0])).unwrap();
    world.emit(&effect(spray), &EmitDef::at([0.0, 1.0, 0.0])).unwrap();
    let step = |step: i32| {
        let (sin, cos) = ((step - 100).max(0) as f32 * 0.05).sin_cos();
        world.move_collider(paddle, [(step - 50).clamp(0, 70) as f32 * 0.02, 0.0, -1.0], [0.0, sin, 0.0, cos]).unwrap();
        world.step();
        world.hash()
    };
    (0..150).map(step).collect()
}

/// Pieces that keep to their arcs, over tilted ground that is still until it starts to rise.
fn calm_run(simd: Simd, seed: u64, speed: f32, gravity: f32) -> Vec<u64> {
    let mut world = World::new(&WorldDef::default().simd(simd).seed(seed).gravity(gravity)).unwrap();
    let (hills, tilt) = (ground(24.0, 30, |x, z| 0.5 * (x * 1.3).sin() * z.cos() - 1.0), [0.1, 0.3, 0.05, 0.95]);
    let hills = world.add_collider(&ColliderDef::mesh(&hills).rotation(tilt)).unwrap();
    world.add_collider(&ColliderDef::mesh(&ground(24.0, 9, |x, _| 2.5 + 0.5 * x.sin()))).unwrap();
    world.shatter(&crate_in(60), &standing().speed(0.0..=speed).drag(0.0).bounce(0.0..=0.9)).unwrap();
    let step = |step: i32| {
        match step {
            60 => _ = world.add_collider(&ColliderDef::cuboid([3.0; 3]).position([2.0, -1.0, 0.0])).unwrap(),
            90..=100 => world.move_collider(hills, [0.0, (step - 89) as f32 * 0.03, 0.0], tilt).unwrap(),
            _ => {}
        }
        world.step();
        world.hash()
    };
    (0..200).map(step).collect()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 12, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn every_simd_level_equals_the_scalar_path(seed: u64, speed in prop_oneof![1f32..8.0, 100f32..3000.0], gravity in prop_oneof![Just(9.81), -1000f32..1000.0]) {
        for scene in [busy_run, calm_run] {
            let scalar = scene(Simd::OFF, seed, speed, gravity);
            for simd in Simd::available() {
                prop_assert_eq!(&scene(simd, seed, speed, gravity), &scalar, "{:?}", simd);
            }
        }
    }

    #[test]
    fn at_the_first_instant_the_pieces_are_the_model(axes in prop::array::uniform3(prop::array::uniform3(-3f32..3.0)), at in prop::array::uniform3(-9f32..9.0)) {
        let (mut world, pieces, transform) = (floored(), crate_in(25), Transform { axes, translation: at });
        world.shatter(&pieces, &ShatterDef::default().transform(transform)).unwrap();
        for (item, piece) in drawn(&world).meshes.iter().zip(pieces.pieces()) {
            let expected = corners(&DrawMesh::new(pieces.mesh(), transform).triangles(piece.triangles()));
            prop_assert!(corners(item).into_iter().zip(expected).all(|(a, b)| distance(a, b) < 3e-5));
        }
        run(&mut world, 30);
    }

    #[test]
    fn mirrored_throws_give_mirrored_paths(velocity in prop::array::uniform3(-8f32..8.0), drag in 0f32..1.0) {
        let path = |sign: f32| {
            let mut world = World::default();
            world.add_collider(&ColliderDef::mesh(&ground(60.0, 30, |x, z| 0.2 * x.sin() + 0.05 * z)).scale([sign, 1.0, 1.0])).unwrap();
            let flight = throw(&mut world, ball().drag(drag), [sign * 0.3, 2.0, 0.1], [sign * velocity[0], velocity[1], velocity[2]]);
            let step = |_| {
                world.step();
                let [x, y, z] = position(&world, flight);
                [f64::from(sign) * x, y, z]
            };
            (0..200).map(step).collect::<Vec<_>>()
        };
        prop_assert_eq!(path(1.0), path(-1.0));
    }
}
