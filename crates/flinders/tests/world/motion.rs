//! Where flights start, how they are turned, and all that moves them besides gravity.

use std::f64::consts::{E, PI};

use flinders::*;

use crate::support::*;

fn fire(layer: Layer, def: &EmitDef) -> (World, LaunchId) {
    let mut world = World::default();
    let launch = world.emit(&effect(layer), def).unwrap();
    (world, launch)
}

fn places(world: &World) -> Vec<[f64; 3]> {
    world.flights().map(|flight| flight.precise_position()).collect()
}

fn shown() -> Layer {
    Layer::default().life(9.0).look(LayerLook::Sprites(vec![sequence(1, 1, false)]))
}

fn about_y(degrees: f32, at: [f32; 3]) -> Transform {
    let (sin, cos) = (degrees.to_radians() / 2.0).sin_cos();
    Transform::new(at, [0.0, sin, 0.0, cos], [1.0; 3])
}

fn ramp(from: f32, to: f32) -> Curve<1> {
    Curve::new([(0.0, [from]), (1.0, [to])])
}

#[test]
fn shapes_are_filled_evenly() {
    let share = |layer: Layer, is_on: fn([f64; 3]) -> bool, is_counted: fn([f64; 3]) -> bool| {
        let points = places(&fire(layer.count(4000.0), &EmitDef::default()).0);
        assert!(points.iter().all(|&point| is_on(point)));
        points.iter().filter(|&&point| is_counted(point)).count() as f64 / 4000.0
    };
    fn out(point: [f64; 3]) -> f64 {
        distance(point, [0.0; 3])
    }
    let from = |shape| Layer::default().emit_from(shape).emit_size(2.0);
    let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [-3.0, 0.0, 0.0]];
    let model = Layer::default().emit_model(&Mesh::from_triangles(&corners, &[[0, 1, 2], [0, 2, 3]]).unwrap());
    let shares = [
        (share(from(EmitShape::Sphere), |at| (out(at) - 2.0).abs() < 1e-3, |at| at[1] > 1.0), 0.25),
        (share(from(EmitShape::Sphere).emit_size(0.0..=2.0), |at| out(at) < 2.001, |at| out(at) < 1.0), 0.125),
        (share(from(EmitShape::Disc), |at| at[1].abs() < 1e-3 && out(at) < 2.001, |at| out(at) < 1.0), 0.25),
        (
            share(from(EmitShape::Ring), |at| at[1].abs() < 1e-3 && (out(at) - 2.0).abs() < 1e-3, |at| at[0] > 1.0),
            1.0 / 3.0,
        ),
        (share(from(EmitShape::Line), |[x, y, z]| x.abs() < 2.001 && y == 0.0 && z == 0.0, |at| at[0] > 1.0), 0.25),
        (share(model, |[x, y, z]| z == 0.0 && y >= 0.0 && y + x.max(-x / 3.0) < 1.001, |at| at[0] > 0.0), 0.25),
    ];
    assert!(shares.iter().all(|(found, wanted)| (found - wanted).abs() < 0.025), "{shares:?}");

    let (world, _) = fire(from(EmitShape::Ring).count(9.0).outward(4.0), &EmitDef::default());
    assert!(world.flights().all(|flight| distance(flight.velocity(), flight.position().map(|at| at * 2.0)) < 1e-3));
}

#[test]
fn flights_are_spaced_by_distance_at_any_speed() {
    let (mut world, launch) = fire(Layer::default().spacing(0.25).life(9.0), &EmitDef::default());
    for x in [0.0, 0.1, 0.1, 1.3, 1.4, 3.1] {
        world.move_emitter(launch, &Transform::at([x, 0.0, 0.0])).unwrap();
        run(&mut world, 1);
    }
    assert_eq!(
        Vec::from_iter(places(&world).iter().map(|at| (at[0] * 100.0).round() as u32)),
        Vec::from_iter((25..=300).step_by(25))
    );
}

#[test]
fn an_effect_that_starts_running_is_as_one_that_has_run() {
    let layer = ball()
        .rate(70.0)
        .every(0.4)
        .count(2.0)
        .speed(2.0)
        .drag(0.5)
        .life(1.2)
        .orbit(90.0)
        .offset([1.0.into(); 3])
        .ends_on(EndsOn::Hit);
    let heights = |prewarm: f32| {
        let mut world = floored();
        world
            .emit(
                &Effect::new(EffectDef::default().layer(layer.clone()).prewarm(prewarm)).unwrap(),
                &EmitDef::default(),
            )
            .unwrap();
        run(&mut world, 190 - 60 * prewarm as u32);
        places(&world)
    };
    let (warm, run) = (heights(3.0), heights(0.0));
    assert!(warm.len() > 40 && warm.len() == run.len(), "{} and {}", warm.len(), run.len());
    let miss = |&a: &[f64; 3]| run.iter().map(|&b| distance(a, b)).fold(f64::MAX, f64::min);
    assert!(warm.iter().all(|place| miss(place) < 1e-3), "{:?}", Vec::from_iter(warm.iter().map(miss)));
}

#[test]
fn local_flights_keep_their_places_in_a_frame_that_turns_moves_and_jumps() {
    let layer = shown().count(3.0).rate(45.0).local(true).offset([Span::new(-1.0, 1.0); 3]).speed(1.0..=2.0);
    let (layer, def) = (layer.drag(1.0).delay(0.0..=0.1), EmitDef::default().toward([1.0, 1.0, 0.0]).key(1));
    let ((mut still, _), (mut moved, launch)) = (fire(layer.clone(), &def), fire(layer, &def));
    let frame = |step: f32| about_y(step * 7.0, [step * 0.3, 0.0, if step > 20.0 { 500.0 } else { 0.0 }]);
    for step in 1..=60 {
        moved.move_emitter(launch, &frame(step as f32)).unwrap();
        run(&mut still, 1);
        run(&mut moved, 1);
    }
    for (fraction, step, slack) in [(1.0, 60.0, 2e-3), (0.5, 59.5, 0.02)] {
        let [own, carried] = [&still, &moved].map(|world| {
            let mut list = DrawList::default();
            world.draw_between(fraction, &mut list);
            list.sprites
        });
        assert!(own.len() > 40 && own.len() == carried.len());
        let apart =
            own.iter().zip(carried).map(|(own, carried)| distance(frame(step).apply(own.position), carried.position));
        let apart = Vec::from_iter(apart);
        assert!(apart.iter().all(|&metres| metres < slack), "{apart:?}");
    }
}

#[test]
fn a_shield_goes_with_its_owner_after_it_has_all_been_thrown() {
    let (mut world, launch) = fire(
        shown().local(true).facing(Facing::Emitter).offset([0.0.into(), 0.0.into(), 1.0.into()]),
        &EmitDef::default(),
    );
    assert!(!world.is_emitting(launch) && world.is_following(launch));
    world.move_emitter(launch, &about_y(90.0, [0.0, 2.0, 0.0])).unwrap();
    run(&mut world, 5);
    let quad = &drawn(&world).sprites[0];
    let SpriteFacing::Fixed([right, up]) = quad.facing else { panic!("it is fixed") };
    assert!(
        distance(quad.position, [1.0, 2.0, 0.0]) + distance(right, [0.0, 0.0, -1.0]) + distance(up, [0.0, 1.0, 0.0])
            < 1e-3
    );
}

#[test]
fn sprites_and_models_face_as_they_are_told() {
    let def = EmitDef::default().toward([1.0, 0.0, 0.0]);
    let corners = |facing| {
        let (world, _) = fire(
            shown().size(1.0).facing(facing).aim(if facing == Facing::Axis { Aim::Up } else { Aim::Toward }).speed(2.0),
            &def,
        );
        // A camera that looks down at 45 degrees.
        drawn(&world).sprites[0].corners([1.0, 0.0, 0.0], [0.0, 0.5f32.sqrt(), -(0.5f32.sqrt())])[2].0
    };
    assert!(distance(corners(Facing::Axis), [1.0, 1.0, 0.0]) < 1e-3);
    assert!(distance(corners(Facing::Surface), [0.0, 1.0, -1.0]) < 1e-3);
    assert!(distance(corners(Facing::Emitter), [1.0, 1.0, 0.0]) < 1e-3);
    assert!(distance(corners(Facing::Velocity), [1.0, -(0.5f32.sqrt()), 0.5f32.sqrt()]) < 1e-3);

    let arrow =
        Layer::default().look(LayerLook::Models(vec![Mesh::cuboid([1.0; 3]).unwrap()])).facing(Facing::Velocity);
    let (mut world, _) = fire(arrow.speed(4.905).gravity(1.0).spin(100.0), &def);
    run(&mut world, 30);
    let [x, y, z] = drawn(&world).meshes[0].transform.axes[1];
    assert!(x > 0.0 && (x + y).abs() < 1e-4 && z.abs() < 1e-4);
}

#[test]
fn speed_and_spin_follow_their_curves_and_orbits_keep_their_circles() {
    for rate in [20, 60, 240] {
        let after_a_second = |layer: Layer| {
            let mut world = World::new(&WorldDef::default().step_rate(rate)).unwrap();
            world.emit(&effect(layer.life(2.0)), &EmitDef::default()).unwrap();
            run(&mut world, rate);
            drawn(&world).sprites.remove(0)
        };
        let slowed =
            after_a_second(shown().speed(4.0).speed_curve(ramp(1.0, 0.0)).spin(90.0).spin_curve(ramp(0.0, 4.0)));
        assert!(distance(slowed.position, [0.0, 3.0, 0.0]) < 1e-3 && (f64::from(slowed.roll) - PI / 2.0).abs() < 1e-3);
        let orbit = shown().offset([2.0.into(), 0.0.into(), 0.0.into()]).orbit(450.0).speed(1.0);
        assert!(distance(after_a_second(orbit.clone()).position, [0.0, 1.0, -2.0]) < 1e-3);
        assert!(distance(after_a_second(orbit.radial(-1.5)).position, [0.0, 1.0, -0.5]) < 1e-3);
    }
}

#[test]
fn forces_do_what_their_equations_say() {
    let after = |force: Force, at: [f32; 3], steps| {
        let (mut world, _) =
            fire(Layer::default().life(0.0).offset(at.map(Span::from)).force(force), &EmitDef::default());
        run(&mut world, steps);
        world.flights().map(|flight| (flight.position(), flight.velocity())).next().unwrap()
    };
    let (_, velocity) = after(Force::default().direction([0.0, 0.0, 2.0]).strength(5.0).grip(1.0), [0.0; 3], 60);
    assert!(distance(velocity.map(f64::from), [0.0, 0.0, 5.0 * (1.0 - 1.0 / E)]) < 1e-3);
    let attractor = Force::default().kind(ForceKind::Attractor).strength(2.0);
    assert!(distance(after(attractor.clone(), [9.0, 0.0, 0.0], 60).1, [-2.0, 0.0, 0.0]) < 1e-3);
    assert_eq!(after(attractor.radius(8.0), [9.0, 0.0, 0.0], 60).1, [0.0; 3]);
    let ([x, _, z], velocity) =
        after(Force::default().kind(ForceKind::Vortex).strength(3.0).lift(4.0), [2.0, 0.0, 0.0], 600);
    assert!(
        (x.hypot(z) - 2.0).abs() < 0.1
            && (distance(velocity, [0.0; 3]) - 5.0).abs() < 0.05
            && z * velocity[0] - x * velocity[2] > 0.0
    );
}

#[test]
fn turbulence_pushes_every_way_alike() {
    let (mut world, _) = fire(
        Layer::default()
            .count(4000.0)
            .scatter(0.0..=30.0)
            .force(Force::default().kind(ForceKind::Turbulence).strength(60.0)),
        &EmitDef::default(),
    );
    run(&mut world, 1);
    for axis in 0..3 {
        let mean = |power| world.flights().map(|flight| flight.velocity()[axis].powi(power)).sum::<f32>() / 4000.0;
        assert!(mean(1).abs() < 0.06 && (0.6..0.95).contains(&mean(2).sqrt()), "{} {}", mean(1), mean(2));
    }
}

#[test]
fn a_wind_in_the_world_wakes_what_is_light_and_walls_still_stop_it() {
    let hashes = [Simd::OFF, Simd::default()].map(|simd| {
        let mut world = World::new(&WorldDef::default().simd(simd)).unwrap();
        world.add_collider(&ColliderDef::floor(0.0)).unwrap();
        world.add_collider(&ColliderDef::cuboid([0.1, 9.0, 9.0]).position([3.0, 0.0, 0.0])).unwrap();
        let [leaf, stone] =
            [1.0, 0.05].map(|lightness| throw(&mut world, ball().lightness(lightness), [0.0, 0.1, 0.0], [0.0; 3]));
        run(&mut world, 60);
        assert_eq!(world.resting_count(), 2);
        let gale = Effect::new(EffectDef::default().force(Force::default().strength(15.0).duration(2.0))).unwrap();
        world.emit(&gale, &EmitDef::default().toward([1.0, 0.0, 0.0])).unwrap();
        run(&mut world, 240);
        assert!(
            (2.5..2.95).contains(&position(&world, leaf)[0]) && position(&world, stone)[0] == 0.0 && world.is_still()
        );
        world.hash()
    });
    assert_eq!(hashes[0], hashes[1]);
}

#[test]
fn a_game_tunes_a_running_effect_and_is_given_its_light() {
    let (mut world, launch) =
        fire(shown().rate(25.0).speed(2.0).size(0.5).light(4.0).light_intensity(3.0), &EmitDef::default());
    // The rate rises evenly from 0 to 4 times in two seconds.
    for step in 0..120 {
        let tuning =
            Tuning::default().rate((step as f32 + 0.5) / 30.0).speed(3.0).size(2.0).colour([1.0, 0.5, 0.0, 0.5]);
        world.tune_emitter(launch, &tuning).unwrap();
        run(&mut world, 1);
    }
    let list = drawn(&world);
    assert!(
        (99..=100).contains(&world.flight_count())
            && world.flights().all(|flight| distance(flight.velocity(), [0.0, 6.0, 0.0]) < 1e-3)
    );
    assert_eq!((list.sprites[0].half_size, list.sprites[0].tint), ([1.0; 2], [1.0, 0.5, 0.0, 0.5]));
    let DrawLight { position, colour, intensity, range, .. } = list.lights[0];
    assert_eq!((position, colour, intensity, range), (list.sprites[0].position, [1.0, 0.5, 0.0], 1.5, 8.0));
    assert!(world.tune_emitter(launch, &Tuning::default().rate(f32::NAN)).is_err());
}

#[test]
fn steering_and_trails_allocate_nothing_in_a_steady_step() {
    let sparks = effect(Layer::default().rate(30.0).life(0.2));
    let layer = shown()
        .rate(50.0)
        .life(0.5)
        .speed(2.0)
        .local(true)
        .force(Force::default())
        .trail(Ribbon::default())
        .carries(&sparks);
    let ((mut world, _), mut list) = (fire(layer, &EmitDef::default()), DrawList::default());
    let mut snapshot = world.snapshot();
    let mut step = |_| {
        world.step();
        world.snapshot_into(&mut snapshot);
        world.draw(&mut list);
    };
    (0..300).for_each(&mut step);
    assert_eq!(allocation_counter::measure(|| (0..100).for_each(&mut step)).count_total, 0);
}
