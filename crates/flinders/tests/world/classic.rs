use flinders::*;
use flinders_math::classic::Generator;

use crate::support::*;

fn world() -> World {
    World::new(&WorldDef::default().rules(Rules::classic())).unwrap()
}

fn exact(world: &World, flight: FlightId) -> ClassicFlight {
    world.flight(flight).unwrap().classic().unwrap()
}

#[test]
fn a_flame_flies_as_recorded_from_the_game() {
    let mut world = world();
    let flame = ClassicLaunch::default().flags(0x8030b).position([25448, -3687, -8423]).direction([2118, -446, 3485]);
    let flame =
        world.launch_classic(&flame.speed(70).radius(750).life_ms(1500).sequence(sequence(8, 200, true))).unwrap();
    assert_eq!(exact(&world, flame).velocity, [395, -84, 650]);
    let recorded = [
        (20, [25571, -3714, -8220], 1434, 830, (0, 134)),
        (20, [25694, -3741, -8017], 1368, 910, (0, 68)),
        (15, [25786, -3761, -7865], 1318, 970, (0, 18)),
        (20, [25909, -3788, -7662], 1252, 1050, (1, 152)),
        (20, [26032, -3815, -7459], 1186, 1130, (1, 86)),
        (20, [26155, -3842, -7256], 1120, 1210, (1, 20)),
        (15, [26247, -3862, -7104], 1070, 1270, (2, 170)),
    ];
    for (ticks, position, life, half, frame) in recorded {
        world.step_ticks(ticks).unwrap();
        let (flight, values) = (world.flight(flame).unwrap(), exact(&world, flame));
        assert_eq!(
            (values.position, flight.life_ms(), values.half_size, flight.frame()),
            (position, Some(life), [half; 2], Some(frame))
        );
    }
}

#[test]
fn the_worked_example_comes_out() {
    let mut world = world();
    let launch =
        ClassicLaunch::default().flags(0x3701).direction([-1000, -2896, 2718]).speed(100).colour([255, 128, 32]);
    let flight = world.launch_classic(&launch.spin(3391).spin_axis([4096, 2048, -1024])).unwrap();
    assert_eq!(exact(&world, flight).velocity, [-267, -773, 724]);
    let published = [
        (10, [-42, -111, 113], -643, [112, 56, 4068], [247, 123, 31]),
        (10, [-84, -202, 226], -513, [224, 112, 4040], [239, 119, 30]),
        (15, [-147, -300, 395], -318, [393, 196, 3997], [226, 112, 29]),
        (20, [-231, -359, 621], -58, [618, 308, 3940], [209, 103, 27]),
        (10, [-273, -358, 734], 72, [730, 364, 3912], [201, 99, 26]),
    ];
    for (ticks, position, rise, angles, colour) in published {
        world.step_ticks(ticks).unwrap();
        let values = exact(&world, flight);
        assert_eq!(
            (values.position, values.velocity[1], values.angles, values.colour),
            (position, rise, angles, colour)
        );
    }
}

#[test]
fn a_hit_backs_off_by_the_reach_and_reflects_what_speed_is_left() {
    let mut world = world();
    world.add_collider(&ColliderDef::floor(500.0)).unwrap();
    let dropped = ClassicLaunch::default().flags(0x10005).direction([0, 4096, 0]).radius(200).bounce(2048).spin(3000);
    let fast = world.launch_classic(&dropped.clone().speed(200)).unwrap();
    let slow = world.launch_classic(&dropped.clone().speed(40).position([0, 290, 0])).unwrap();
    let brittle = world.launch_classic(&dropped.flags(0x201_0005).speed(200)).unwrap();
    let events = run(&mut world, 1);
    // 200 gives 2184 in 64ths a tick, whose unit vector is 4117 long. That makes the reach 201, and
    // (2184 - 95) * 2048 >> 12, which is 1044, a velocity of -1050.
    let values = exact(&world, fast);
    assert_eq!((values.position, values.velocity, values.rate), ([0, 299, 0], [0, -1050, 0], 320));
    assert_eq!((exact(&world, slow).position, exact(&world, slow).velocity), ([0, 300, 0], [0; 3]));
    assert_eq!((world.resting_count(), world.flight(brittle).is_none()), (1, true));
    let reported: Vec<_> = hits(&events).iter().map(|(event, hit)| (hit.flight, event.position, hit.normal)).collect();
    assert_eq!(reported, [fast, slow, brittle].map(|flight| (flight, [0.0, 500.0, 0.0], [0.0, -1.0, 0.0])));
}

#[test]
fn a_delayed_record_flies_from_the_step_in_which_its_delay_ends() {
    let mut world = world();
    let flight = world.launch_classic(&ClassicLaunch::default().speed(100).delay_ms(66).life_ms(100)).unwrap();
    world.step();
    assert_eq!(exact(&world, flight).position, [0; 3]);
    world.step();
    assert_eq!((exact(&world, flight).position, world.flight(flight).unwrap().life_ms()), ([0, -171, 0], Some(67)));
}

#[test]
fn there_are_64_flights_and_32_sequences_and_a_flight_without_one_shows_its_still() {
    let mut world = world();
    let animated = ClassicLaunch::default().flags(7).sequence(sequence(2, 100, true)).sprite(sprite(9)).life_ms(50);
    (0..64).for_each(|_| _ = world.launch_classic(&animated).unwrap());
    assert_eq!(world.launch_classic(&animated), Err(Error::PoolFull { capacity: 64 }));
    world.step();
    let shown: Vec<_> = drawn(&world).sprites.into_iter().map(|quad| quad.sprite).collect();
    assert_eq!(shown, [vec![sprite(9); 32], vec![sprite(0); 32]].concat(), "newest first");
    world.step();
    let flight = world.launch_classic(&animated).unwrap();
    assert_eq!(world.flight(flight).unwrap().frame(), Some((0, 100)));
}

#[test]
fn ten_shards_take_six_draws_each_and_their_slots_come_back() {
    let mut world = world();
    let pieces = Fracture::classic(&Mesh::cuboid([1024.0; 3]).unwrap(), Some(400), 64).unwrap();
    world.shatter(&pieces, &ShatterDef::default()).unwrap();
    world.shatter(&pieces, &ShatterDef::default()).unwrap();
    let (mut game, mut direction) = (Generator::effect(0x02dc_f1a5), Generator::effect(1_092_843));
    let mut assert_draws = |world: &World| {
        assert_eq!(world.flight_count(), 10);
        for values in world.flights().filter_map(|flight| flight.classic()) {
            let draws = [(); 6].map(|()| game.draw() & 255);
            assert_eq!((values.bounce, values.rate), (768 + draws[0], ((3072 + draws[4]) << 6) / 300));
            assert_eq!(values.spin_axis, [(); 3].map(|()| (direction.draw() & 0x1fff) - 4096));
        }
    };
    assert_draws(&world);
    run(&mut world, 31);
    world.shatter(&pieces, &ShatterDef::default()).unwrap();
    assert_draws(&world);
}

#[test]
fn a_preset_draws_its_sprite_and_then_its_speed_from_its_own_stream() {
    let mut world = world();
    let layer =
        ClassicLayer::default().count(10).launch(ClassicLaunch::default().flags(5).speed(100)).speed_modulus(200);
    let debris = Effect::new(EffectDef::default().classic_layer(layer.sprites((0..10).map(sprite).collect()))).unwrap();
    world.emit(&debris, &EmitDef::default().toward([4096.0, 0.0, 0.0])).unwrap();
    let mut stream = Generator::effect(48_732);
    for (flight, quad) in world.flights().zip(drawn(&world).sprites.iter().rev()) {
        assert_eq!(quad.sprite, sprite((stream.draw() % 10) as u8));
        assert_eq!(flight.classic().unwrap().velocity, [((stream.draw() % 200).min(100) << 16) / 6000, 0, 0]);
    }
}

#[test]
fn a_face_word_picks_the_blend_and_only_quads_ahead_of_the_eye_are_drawn() {
    let mut world = world();
    for (word, z) in
        [(0, 10), (0x200_0000, 20), (0x220_0000, 30), (0x240_0000, 40), (0x260_0000, 50), (0, -1), (0, 65_537)]
    {
        world
            .launch_classic(&ClassicLaunch::default().flags(5).sprite(sprite(1)).face_word(word).position([0, 0, z]))
            .unwrap();
    }
    let mut list = drawn(&world);
    list.sort_sprites([0.0; 3], [0.0, 0.0, 1.0]);
    let blends: Vec<_> = list.sprites.iter().map(|quad| quad.blend).collect();
    assert_eq!(blends, [Blend::AddQuarter, Blend::Subtract, Blend::Add, Blend::Average, Blend::Mask]);
}

#[test]
fn the_first_debris_and_the_first_shard_are_as_the_description_gives() {
    let mut world = world();
    let launch = ClassicLaunch::default().flags(0x30705).speed(100).spin(3391);
    let layer = ClassicLayer::default().launch(launch).speed_modulus(200).aim(Aim::Up).cone([0, 2048]);
    let debris = Effect::new(EffectDef::default().classic_layer(layer.sprites((0..10).map(sprite).collect()))).unwrap();
    world.emit(&debris, &EmitDef::default()).unwrap();
    let first = world.flights().next().unwrap().id();
    assert_eq!(exact(&world, first).velocity, [-281, 271, 1019]);
    run(&mut world, 5);
    assert_eq!(exact(&world, first).angles, [0; 3], "with no axis nothing turns");

    world
        .shatter(&Fracture::classic(&Mesh::cuboid([1024.0; 3]).unwrap(), None, 1).unwrap(), &ShatterDef::default())
        .unwrap();
    let shard = world.flights().next_back().unwrap().classic().unwrap();
    assert_eq!((shard.bounce, shard.rate), (942, (3139 << 6) / 300));
}

#[test]
fn a_flag_skips_the_level_and_kind_6_has_its_own_size_and_is_opaque() {
    let mut world = world();
    world.add_collider(&ColliderDef::floor(200.0)).unwrap();
    let dropped =
        ClassicLaunch::default().direction([0, 4096, 0]).speed(100).radius(10).half_size([10; 2]).bounce(4096);
    let [bounces, passes, sixth] = [0x1_0305, 0x1001_0305, 0x306].map(|flags| {
        world.launch_classic(&dropped.clone().flags(flags).sprite(sprite(1)).face_word(0x220_0000)).unwrap()
    });
    run(&mut world, 3);
    assert_eq!([bounces, passes].map(|flight| exact(&world, flight).velocity[1]), [-1003, 1092]);
    assert_eq!((exact(&world, sixth).half_size, drawn(&world).sprites[0].blend), ([225; 2], Blend::Mask));
}

#[test]
fn a_shard_starts_at_its_centre_and_then_stops_its_radius_above_the_floor() {
    let mut world = world();
    world.add_collider(&ColliderDef::floor(400.0)).unwrap();
    let corners =
        [[-600.0, -300.0, 0.0], [0.0, 600.0, 0.0], [600.0, -300.0, 0.0]].map(|point| point.map(|value| value / 2.0));
    let piece = Fracture::classic(&Mesh::from_triangles(&corners, &[[0, 1, 2]]).unwrap(), Some(1024), 1).unwrap();
    world.shatter(&piece, &ShatterDef::default().classic_speed(0).transform(Transform::at([0.0, 100.0, 0.0]))).unwrap();
    let mut height = || {
        world.step();
        world.flights().next().unwrap().position()[1]
    };
    // Its farthest corner is 335 from its centre, and the library's unit vectors are up to 0.8% long.
    assert_eq!(height(), 100.0);
    assert!((62.0..=65.0).contains(&height()));
}
