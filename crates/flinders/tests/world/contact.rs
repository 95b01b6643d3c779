use flinders::*;

use crate::support::*;

#[test]
fn nothing_gets_out_of_a_closed_room_at_any_speed() {
    let rooms = [Mesh::cuboid([3.0; 3]).unwrap(), Mesh::sphere(2.0, 24).unwrap(), Mesh::dodecahedron(2.0).unwrap()];
    for (room, speed) in rooms.iter().flat_map(|room| [3.0, 60.0, 1800.0].map(|speed| (room, speed))) {
        let mut world = World::default();
        world.add_collider(&ColliderDef::mesh(room)).unwrap();
        world
            .shatter(&crate_in(100), &ShatterDef::default().speed(0.0..=speed).bounce(0.0..=1.0).friction(0.0..=1.0))
            .unwrap();
        // Points, aimed exactly at every corner, where the seams meet.
        for corner in room.vertices() {
            let point = ball().radius(0.0).gravity(0.0).bounce(0.9).speed(speed);
            world.emit(&effect(point), &EmitDef::default().toward(corner.position)).unwrap();
        }
        let count = world.flight_count();
        run(&mut world, 240);
        assert_eq!(world.flight_count(), count);
        let farthest = world.flights().map(|flight| distance(flight.position(), [0.0; 3])).fold(0.0, f64::max);
        assert!(farthest < 2.6, "{room:?} at {speed} m/s: {farthest}");
    }
}

#[test]
fn a_slope_gives_the_same_slide_however_it_is_meshed() {
    let slide = |cells| {
        let mut world = World::default();
        world.add_collider(&ColliderDef::mesh(&ground(20.0, cells, |x, _| -0.5 * x))).unwrap();
        let flight = throw(&mut world, ball().friction(0.2).bounce(0.0), [-8.0, 4.056, 0.3], [0.0, 0.0, 1.0e-3]);
        run(&mut world, 150);
        position(&world, flight)
    };
    let (coarse, fine) = (slide(1), slide(10));
    assert!(distance(coarse, fine) < 0.001, "{coarse:?} and {fine:?}");
    let (sin, cos) = 0.5f64.atan().sin_cos();
    let expected = 0.5 * 9.81 * (sin - 0.2 * cos) * 2.5 * 2.5 * cos;
    assert!(((coarse[0] + 8.0) / expected - 1.0).abs() < 0.02, "{coarse:?}, not {expected} along");
}

#[test]
fn a_bounce_keeps_its_share_of_speed_and_never_gains() {
    for (bounce, rate) in [(0.5, 60), (0.5, 30), (1.0, 60), (0.8, 144)] {
        let mut world = World::new(&WorldDef::default().step_rate(rate)).unwrap();
        world.add_collider(&ColliderDef::floor(0.0)).unwrap();
        let flight = throw(&mut world, ball().bounce(bounce), [0.0, 2.05, 0.0], [0.0; 3]);
        run(&mut world, rate * 7 / 10);
        let step = |_| {
            world.step();
            position(&world, flight)[1] - 0.05
        };
        let highest = (0..20 * rate).map(step).fold(0.0, f64::max);
        assert!((highest / f64::from(2.0 * bounce * bounce) - 1.0).abs() < 0.01, "{bounce} at {rate} Hz: {highest}");
    }
}

/// Checks each piece against a plane through the origin that rises by `slope` along x.
fn assert_lying(world: &World, slope: f32, what: &str) {
    assert!(world.resting_count() * 100 >= world.flight_count() * 99, "{what}: only {} rest", world.resting_count());
    for item in &drawn(world).meshes {
        let points = corners(item);
        let size = points.iter().map(|&point| distance(point, points[0])).fold(0.0, f64::max) as f32;
        let height = |&[x, y, _]: &[f32; 3]| (y - slope * x) / slope.hypot(1.0);
        let lowest = points.iter().map(height).fold(f32::INFINITY, f32::min);
        assert!(lowest.abs() < 0.03 * size, "{what}: a piece of {size} is {lowest} off the ground");
        let touching: Vec<_> = points.iter().filter(|point| height(point) < 0.02 * size).collect();
        let breadth = touching.iter().map(|&&point| distance(point, *touching[0])).fold(0.0, f64::max) as f32;
        assert!(breadth > 0.1 * size, "{what}: a piece of {size} stands on {breadth}");
    }
}

#[test]
fn pieces_that_miss_each_other_settle_lying_on_the_ground_within_five_seconds() {
    let (ball, cube) = (Mesh::sphere(0.5, 16).unwrap(), Mesh::cuboid([1.0; 3]).unwrap());
    let cuts = [
        (Cut::Chunks, 6, 0.05),
        (Cut::Chunks, 200, 0.02),
        (Cut::Chunks, 40, 0.0),
        (Cut::Fan, 600, 0.0),
        (Cut::Quarter, 300, 0.01),
    ];
    for (mesh, (cut, pieces, thickness)) in [&ball, &cube].into_iter().flat_map(|mesh| cuts.map(|cut| (mesh, cut))) {
        let fracture = Fracture::new(mesh, &CutDef::default().cut(cut).pieces(pieces).thickness(thickness)).unwrap();
        for (slope, scale, rate) in [(0.0, [1.0; 3], 60), (0.2, [-1.5, 1.0, 0.7], 30), (0.0, [1.0; 3], 144)] {
            let mut world = World::new(&WorldDef::default().step_rate(rate)).unwrap();
            world.add_collider(&ColliderDef::mesh(&ground(40.0, 7, |x, _| slope * x))).unwrap();
            let transform = Transform::new([0.0, 0.5 + slope, 0.0], UNTURNED, scale);
            world
                .shatter(&fracture, &ShatterDef::default().transform(transform).collision_layers(2).collision_mask(1))
                .unwrap();
            run(&mut world, 5 * rate);
            assert_lying(&world, slope, &format!("{mesh:?} as {pieces} of {cut:?} at {rate} Hz"));
        }
    }
}

#[test]
fn no_vertex_sinks_into_the_floor_while_pieces_tumble() {
    let mut world = floored();
    world.shatter(&crate_in(60), &ShatterDef::default().transform(Transform::at([0.0, 1.5, 0.0]))).unwrap();
    for _ in 0..240 {
        world.step();
        let lowest = drawn(&world).meshes.iter().flat_map(corners).map(|point| point[1]).fold(f32::INFINITY, f32::min);
        assert!(lowest > -0.002, "{lowest} at step {}", world.steps());
    }
}

#[test]
fn pieces_sleep_in_grooves_corners_and_on_bumps() {
    let grounds = [
        ground(20.0, 40, |x, z| (x.abs() + z.abs()) * 0.9 - 1.0),
        ground(20.0, 80, |x, z| 0.15 * (5.0 * x).sin() * (4.0 * z).cos() - 0.2),
    ];
    for level in grounds.into_iter().chain([Mesh::cuboid([1.6, 4.0, 1.6]).unwrap()]) {
        for (pieces, throw) in [(block_in(100), standing()), (crate_in(300), standing().grit(true))] {
            let mut world = World::default();
            world.add_collider(&ColliderDef::mesh(&level)).unwrap();
            world.shatter(&pieces, &throw).unwrap();
            run(&mut world, 300);
            assert!(
                world.resting_count() * 100 >= world.flight_count() * 99,
                "{level:?}: {} rest",
                world.resting_count()
            );
        }
    }
}

#[test]
fn large_pieces_end_on_uneven_ground_and_not_in_it_or_over_it() {
    let heights: [fn(f32, f32) -> f32; 3] = [
        |x, z| 0.15 * (3.0 * x).sin() * (2.3 * z).cos() - 0.2,
        |x, z| 0.15 * (x * x + z * z) - 0.3,
        |x, z| 0.1 * (4.0 * x).sin().abs() + 0.05 * z - 0.2,
    ];
    let shells =
        Fracture::new(&Mesh::sphere(0.9, 16).unwrap(), &CutDef::default().cut(Cut::Chunks).pieces(40)).unwrap();
    for (index, height) in heights.into_iter().enumerate() {
        let throw = ShatterDef::default().transform(Transform::at([0.0, 1.0, 0.0])).speed(1.0..=2.0);
        let found = watch(&ground(16.0, 80, height), 400, |world| _ = world.shatter(&shells, &throw).unwrap());
        assert_sound(&found, &format!("ground {index}"));
    }
}

#[test]
fn pieces_that_start_inside_each_other_do_not_end_in_the_walls_of_a_room() {
    let mut world = World::default();
    world.add_collider(&ColliderDef::mesh(&Mesh::cuboid([2.4; 3]).unwrap()).position([0.0, 1.2, 0.0])).unwrap();
    for _ in 0..6 {
        world.shatter(&crate_in(24), &standing().speed(2.0..=4.0).bounce(0.1).key(0)).unwrap();
    }
    run(&mut world, 400);
    assert_eq!(world.resting_count(), 144);
    let farthest = |item: &DrawMesh| corners(item).iter().map(|[x, _, z]| x.abs().max(z.abs())).fold(0.0, f32::max);
    let reaches: Vec<_> = drawn(&world).meshes.iter().map(farthest).collect();
    assert!(reaches.iter().filter(|&&reach| reach > 1.15).count() > 20, "few are by a wall: {reaches:?}");
    assert!(reaches.iter().all(|&reach| reach < 1.22), "{reaches:?}");
}

#[test]
fn a_model_on_or_half_in_the_ground_loses_nothing_through_it() {
    let thin =
        Fracture::new(&Mesh::cuboid([1.0; 3]).unwrap(), &CutDef::default().cut(Cut::Fan).thickness(0.0)).unwrap();
    for (height, flip) in [(0.5, 1.0), (0.5, -1.0), (0.48, 1.0), (0.1, -1.0)] {
        let mut world = World::default();
        world.add_collider(&ColliderDef::mesh(&ground(2000.0, 1, |_, _| 0.0)).scale([1.0, flip, 1.0])).unwrap();
        let apart = ShatterDef::default().collision_layers(2).collision_mask(1);
        world.shatter(&thin, &apart.transform(Transform::at([0.0, height, 0.0])).lift(0.0)).unwrap();
        run(&mut world, 240);
        assert_lying(&world, 0.0, "a sunk crate");
    }
}
