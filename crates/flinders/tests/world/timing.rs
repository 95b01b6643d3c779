//! No time in a definition is rounded to steps, and drag follows its formula at any step rate.

use flinders::*;

use crate::support::*;

const RATES: [u32; 7] = [10, 30, 50, 60, 64, 144, 240];

fn fired(rate: u32, layer: Layer) -> World {
    let mut world = World::new(&WorldDef::default().step_rate(rate)).unwrap();
    world.emit(&effect(layer), &EmitDef::default()).unwrap();
    world
}

/// Rises at a metre a second for ever, so that its height is its age.
fn clock() -> Layer {
    Layer::default().speed(1.0).life(0.0)
}

fn heights(world: &World) -> Vec<f64> {
    world.flights().map(|flight| flight.precise_position()[1]).collect()
}

#[test]
fn bursts_and_flows_come_at_their_times_at_any_step_rate() {
    let times =
        |first: f64, apart: f64, count: u32| Vec::from_iter((0..count).map(|index| first + apart * f64::from(index)));
    let cases = [
        (clock().every(0.025).duration(2.0), times(0.0, 0.025, 80)),
        (clock().every(0.1).duration(0.7).start(0.013), times(0.013, 0.1, 7)),
        (clock().every(0.001).duration(0.1), times(0.0, 0.001, 100)),
        (clock().every(1.0 / 60.0).duration(1.0), times(0.0, 1.0 / 60.0, 60)),
        (clock().every(0.3).duration(1.0).delay(0.007), times(0.007, 0.3, 4)),
        (clock().rate(1000.0).duration(0.025).start(0.7), times(0.701, 0.001, 25)),
        (clock().rate(30.0).duration(0.3), times(1.0 / 30.0, 1.0 / 30.0, 9)),
        (clock().rate(0.7).duration(2.9), times(1.0 / 0.7, 1.0 / 0.7, 2)),
        (clock().start(0.001), times(0.001, 0.0, 1)),
    ];
    for (rate, (layer, times)) in RATES.into_iter().flat_map(|rate| cases.clone().map(|case| (rate, case))) {
        let mut world = fired(rate, layer);
        run(&mut world, 3 * rate);
        let (found, expected) = (heights(&world), times.iter().map(|time| 3.0 - time));
        assert_eq!(found.len(), times.len(), "at {rate} Hz: {times:?}");
        assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 2e-4), "at {rate} Hz: {found:?} for {times:?}");
    }
}

#[test]
fn a_life_ends_in_its_step_and_starts_its_effect_at_its_place_and_time() {
    for (rate, life) in RATES.into_iter().flat_map(|rate| [0.004, 0.1, 0.33, 0.7].map(|life| (rate, life))) {
        let mut world = fired(rate, clock().speed(5.0).life(life as f32).on_end(&effect(clock())));
        let first = world.flights().next().unwrap().id();
        while let Some(flight) = world.flight(first) {
            assert!((f64::from(flight.life_ms().unwrap()) - (life - world.seconds()) * 1000.0).abs() <= 0.51);
            world.step();
        }
        assert_eq!(world.steps() as f64, (life * f64::from(rate) - 1e-9).ceil(), "{life} s at {rate} Hz");
        let expected = 5.0 * life + world.seconds() - life;
        assert!((heights(&world)[0] - expected).abs() < 2e-4, "{life} s at {rate} Hz: {:?}", heights(&world));
    }
}

#[test]
fn a_fuse_keeps_its_time() {
    let mut world = World::default();
    let object = world.add_object(&ObjectDef::breakable(&crate_in(4)).fuse(0.02)).unwrap();
    world.step();
    assert!((world.object(object).unwrap().fuse.unwrap() - (0.02 - 1.0 / 60.0)).abs() < 1e-6);
    world.step();
    assert_eq!(world.flight_count(), 4);
}

#[test]
fn a_flight_that_is_born_between_steps_meets_what_is_in_its_way() {
    for rate in RATES {
        let mut world = fired(rate, clock().rate(500.0).duration(0.2).speed(100.0).bounce(1.0).drag(1.0));
        world.add_collider(&ColliderDef::mesh(&ground(4.0, 1, |_, _| 0.05))).unwrap();
        // Nor does it meet what is behind it.
        world.add_collider(&ColliderDef::mesh(&ground(4.0, 1, |_, _| -0.05))).unwrap();
        run(&mut world, rate / 2);
        assert_eq!(world.flight_count(), 100);
        assert!(heights(&world).iter().all(|height| height.abs() < 0.05), "at {rate} Hz");
    }
}

#[test]
fn drag_gives_the_formulas_place_and_velocity_at_any_step_rate() {
    for (rate, drag) in RATES.into_iter().flat_map(|rate| [0.01, 0.3, 5.0, 100.0, 1000.0].map(|drag| (rate, drag))) {
        for delay in [0.0, 0.013] {
            let mut world = World::new(&WorldDef::default().step_rate(rate)).unwrap();
            let layer = Layer::default().life(0.0).gravity(1.0).drag(drag as f32).delay(delay as f32);
            let flight = throw(&mut world, layer, [0.0; 3], [20.0, 6.0, 0.0]);
            for _ in 0..2 * rate {
                world.step();
                let time = (world.seconds() - delay).max(0.0);
                let (left, terminal) = ((-drag * time).exp(), -9.81 / drag);
                let expected =
                    [20.0 * (1.0 - left) / drag, terminal * time + (6.0 - terminal) * (1.0 - left) / drag, 0.0];
                let error = distance(position(&world, flight), expected);
                assert!(error < 1e-4 + 0.002 * distance(expected, [0.0; 3]), "{drag} at {rate} Hz: {error} at {time}");
                let velocity = world.flight(flight).unwrap().velocity().map(f64::from);
                let error = distance(velocity, [20.0 * left, terminal + (6.0 - terminal) * left, 0.0]);
                // Past 16 a step, drag leaves too little of a velocity to tell what it was.
                assert!(error < 0.02 || drag > 16.0 * f64::from(rate), "{drag} at {rate} Hz: {velocity:?}");
            }
        }
    }
}

#[test]
fn an_emitter_that_turns_fast_throws_an_even_fan() {
    for degrees in [40.0f32, 170.0] {
        let mut world = World::default();
        let def = EmitDef::default().toward([1.0, 0.0, 0.0]).offset([0.5, 0.0, 0.0]);
        let launch = world.emit(&effect(clock().rate(4000.0)), &def).unwrap();
        for step in 1..=9 {
            let (sin, cos) = (degrees * step as f32 / 2.0).to_radians().sin_cos();
            world.move_emitter(launch, &Transform::new([0.0; 3], [0.0, sin, 0.0, cos], [1.0; 3])).unwrap();
            world.step();
        }
        assert_eq!(world.flight_count(), 600);
        for (flight, number) in world.flights().zip(1..) {
            let (sin, cos) = (degrees * 60.0 * number as f32 / 4000.0).to_radians().sin_cos();
            let out = 0.5 + 0.15 - number as f32 / 4000.0;
            assert!(distance(flight.velocity(), [cos, 0.0, -sin]) < 1e-3, "{degrees}: {number}");
            assert!(distance(flight.position(), [out * cos, 0.0, -out * sin]) < 1e-3, "{degrees}: {number}");
        }
    }
}

#[test]
fn what_hangs_in_the_air_for_good_is_still() {
    let hanging = || Layer::default().life(0.0);
    let is_still = |layer| {
        let mut world = fired(60, layer);
        run(&mut world, 600);
        world.is_still()
    };
    assert!(
        is_still(hanging()) && is_still(hanging().meets(Meets::Everything)) && is_still(hanging().speed(3.0).drag(4.0))
    );
    for layer in [
        hanging().speed(0.01),
        hanging().spin(90.0),
        hanging().gravity(0.01),
        hanging().delay(20.0),
        hanging().life(20.0),
    ] {
        assert!(!is_still(layer));
    }
}

#[test]
fn a_launch_that_is_too_fast_is_slowed_and_keeps_its_direction() {
    let mut world = World::default();
    throw(&mut world, clock().speed(0.0), [0.0; 3], [4000.0, 2000.0, 0.0]);
    world.emit(&effect(clock().speed(9000.0)), &EmitDef::default().toward([2.0, 1.0, 0.0])).unwrap();
    world
        .shatter(&crate_in(2), &ShatterDef::default().velocity([2e30, 1e30, 0.0]).speed(0.0).lift(0.0).scatter(0.0))
        .unwrap();
    assert!(world.flights().all(|flight| distance(flight.velocity(), [1920.0, 960.0, 0.0]) < 0.01));
    assert!(world.emit(&effect(clock()), &EmitDef::default().velocity([f32::NAN; 3])).is_err());
}
