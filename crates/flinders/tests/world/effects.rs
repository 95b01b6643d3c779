use flinders::*;

use crate::support::*;

fn velocities(world: &World, launch: LaunchId) -> Vec<[f32; 3]> {
    world.flights().filter(|flight| flight.launch() == launch).map(|flight| flight.velocity()).collect()
}

fn spray() -> Layer {
    Layer::default().count(12.0).cone(0.0..=90.0).speed(1.0..=5.0).life(0.1)
}

#[test]
fn the_first_burst_and_the_thousandth_are_as_full_and_old_ids_reach_nothing() {
    let (mut world, spray) = (World::new(&WorldDef::default().capacity(100)).unwrap(), effect(spray()));
    let first = world.emit(&spray, &EmitDef::default()).unwrap();
    let first_flight = world.flights().next().unwrap().id();
    assert_eq!(world.flight_count(), 12);
    for _ in 0..1000 {
        assert!(run(&mut world, 3).is_empty());
        let launch = world.emit(&spray, &EmitDef::default()).unwrap();
        assert_eq!(velocities(&world, launch).len(), 12);
    }
    assert!(world.flight(first_flight).is_none() && !world.contains(first));
    assert!(world.stop(first).is_err() && world.discard(first).is_err() && world.remove_flight(first_flight).is_err());
    assert_eq!(world.flight_count(), 24);
}

#[test]
fn an_emitter_gives_the_same_count_each_second_at_any_step_rate() {
    for rate in [30, 60, 144] {
        let mut world = World::new(&WorldDef::default().step_rate(rate)).unwrap();
        let flow = Layer::default().count(0.0).rate(47.0).life(0.0).duration(3.0);
        let bursts = Layer::default().count(5.0).start(0.5).every(0.5).duration(2.0).life(0.0);
        let launch = world
            .emit(&Effect::new(EffectDef::default().layer(flow).layer(bursts)).unwrap(), &EmitDef::default())
            .unwrap();
        for expected in [47 + 5, 94 + 15, 141 + 20, 141 + 20] {
            run(&mut world, rate);
            assert_eq!(world.flight_count(), expected, "{rate} Hz");
        }
        assert!(!world.is_emitting(launch));
    }
}

#[test]
fn twins_differ_a_rerun_repeats_both_and_another_effect_changes_neither() {
    let twins = |with_another: bool| {
        let mut world = World::default();
        if with_another {
            world
                .emit(&Effect::new(EffectDef::default().name("another").layer(spray())).unwrap(), &EmitDef::default())
                .unwrap();
        }
        [(); 2]
            .map(|()| world.emit(&effect(spray()), &EmitDef::default()).unwrap())
            .map(|launch| velocities(&world, launch))
    };
    assert_ne!(twins(false)[0], twins(false)[1]);
    assert_eq!(twins(false), twins(false));
    assert_eq!(twins(false), twins(true));
}

#[test]
fn a_cone_is_even_over_its_cap() {
    let mut world = World::default();
    let cone = Layer::default().count(8000.0).cone(0.0..=60.0).speed(1.0);
    let launch = world.emit(&effect(cone), &EmitDef::default().toward([-5.0, 0.0, 0.0])).unwrap();
    let cosines: Vec<_> = velocities(&world, launch).iter().map(|velocity| -velocity[0]).collect();
    assert!(cosines.iter().all(|&cosine| cosine > 0.499));
    // The cosine is even over 0.5 to 1 on a sphere, so half lie on each side of 0.75.
    assert!((3800..4200).contains(&cosines.iter().filter(|&&cosine| cosine > 0.75).count()));
}

#[test]
fn a_sprite_waits_grows_spins_fades_animates_and_ends() {
    let layer =
        Layer::default().look(LayerLook::Sprites(vec![sequence(4, 150, true)])).delay(0.5).life(1.0).blend(Blend::Add);
    let layer = layer
        .size(0.2)
        .growth(0.4)
        .aspect(2.0)
        .size_curve(Curve::new([(0.0, [1.0]), (1.0, [3.0])]))
        .roll(10.0)
        .spin(90.0);
    let layer = layer
        .colours(vec![[255, 102, 0, 255]])
        .fade(1.0)
        .colour_curve(Curve::new([(0.25, [1.0; 4]), (0.75, [1.0, 1.0, 1.0, 0.0])]));
    let mut world = World::default();
    world.emit(&effect(layer), &EmitDef::default()).unwrap();
    run(&mut world, 29);
    assert!(drawn(&world).sprites.is_empty() && world.flights().all(|flight| flight.is_waiting()));
    run(&mut world, 31);
    let (quad, flight) = (&drawn(&world).sprites[0], world.flights().next().unwrap());
    assert_eq!(
        (flight.life_ms(), flight.frame(), &quad.sprite, quad.blend),
        (Some(500), Some((3, 100)), &sprite(3), Blend::Add)
    );
    let actual = quad.half_size.into_iter().chain(quad.tint).chain([quad.roll.to_degrees() / 100.0]);
    for (actual, expected) in actual.zip([1.6, 0.8, 0.5, 0.2, 0.0, 0.5, 0.55]) {
        assert!((actual - expected).abs() < 0.002, "{actual} is not {expected}");
    }
    run(&mut world, 29);
    assert_eq!(world.flight_count(), 1);
    world.step();
    assert_eq!(world.flight_count(), 0);
}

#[test]
fn small_models_take_their_size_and_lie_on_the_floor() {
    let mut world = floored();
    let dice =
        ball().count(20.0).look(LayerLook::Models(vec![Mesh::cuboid([7.0; 3]).unwrap()])).size(0.1 * 3f32.sqrt());
    world
        .emit(&effect(dice.roll(0.0..=360.0).spin(300.0).speed(3.0).cone(0.0..=40.0)), &EmitDef::at([0.0, 1.0, 0.0]))
        .unwrap();
    run(&mut world, 300);
    for point in drawn(&world).meshes.iter().flat_map(corners) {
        assert!(point[1].abs() < 0.003 || (point[1] - 0.2).abs() < 0.003, "{point:?}");
    }
    assert_eq!(world.resting_count(), 20);
}

#[test]
fn an_emitter_follows_a_bone_until_it_is_stopped() {
    let mut world = World::default();
    let breath = effect(Layer::default().count(0.0).rate(60.0).speed(2.0).inherit(0.5).life(0.0));
    let launch = world.emit(&breath, &EmitDef::default().offset([0.0, 1.0, 0.0]).toward([0.0, 0.0, 1.0])).unwrap();
    let quarter_turn = [0.0, 0.5f32.sqrt(), 0.0, 0.5f32.sqrt()];
    for step in 1..=10 {
        world.move_emitter(launch, &Transform::new([0.0, 0.0, step as f32 * 0.1], quarter_turn, [5.0; 3])).unwrap();
        world.step();
    }
    let newest = world.flights().next_back().unwrap();
    assert!(
        distance(newest.velocity(), [2.0, 0.0, 3.0]) < 0.01 && distance(newest.position(), [0.0, 1.0, 1.0]) < 0.01,
        "{newest:?}"
    );
    world.stop(launch).unwrap();
    run(&mut world, 10);
    assert_eq!(world.flight_count(), 10);
}

#[test]
fn a_pie_splats_where_it_hits_the_wall() {
    let mut world = World::default();
    world.add_collider(&ColliderDef::cuboid([2.0, 18.0, 18.0]).position([4.0, 0.0, 0.0])).unwrap();
    let splat = Effect::new(EffectDef::default().sound("splat").layer(Layer::default().count(5.0).speed(1.0))).unwrap();
    let pie = effect(ball().gravity(0.0).speed(30.0).ends_on(EndsOn::Hit).on_hit(&splat));
    world.emit(&pie, &EmitDef::default().toward([1.0, 0.0, 0.0]).tag(9)).unwrap();
    let events = run(&mut world, 6);
    let sound = events.iter().find(|event| event.kind == EventKind::Sound("splat".into())).unwrap();
    assert!(distance(sound.position, [3.0, 0.0, 0.0]) < 0.02 && sound.tag == 9);
    assert_eq!(world.flight_count(), 5);
    assert!(world.flights().all(|flight| distance(flight.velocity(), [-1.0, 0.0, 0.0]) < 0.001));
}

#[test]
fn a_chain_stops_at_the_limits_and_says_so() {
    let doubling = Layer::default().count(2.0).life(0.05);
    let chain = (0..20).fold(effect(doubling.clone()), |inner, _| effect(doubling.clone().on_end(&inner)));
    for (def, most) in
        [(WorldDef::default().chain_depth(3), 16), (WorldDef::default().chain_depth(99).most_chained(5), 10)]
    {
        let mut world = World::new(&def).unwrap();
        world.emit(&chain, &EmitDef::default()).unwrap();
        let (mut peak, mut reports) = (0, 0);
        while !world.is_still() {
            reports += run(&mut world, 1).iter().filter(|event| event.kind == EventKind::ChainLimit).count();
            peak = peak.max(world.flight_count());
        }
        assert!(peak == most && reports > 0, "{peak} flights, {reports} reports");
    }
}

#[test]
fn rain_does_not_drown_a_break_and_can_be_silent() {
    let heard = |rain: Option<Layer>| {
        let mut world = floored();
        if let Some(rain) = rain {
            world.emit(&effect(rain), &EmitDef::at([0.0, 1.0, 0.0]).tag(1)).unwrap();
        }
        world.shatter(&crate_in(40), &standing()).unwrap();
        let mut counts = [0; 2];
        for _ in 0..180 {
            let events = run(&mut world, 1);
            assert!(hits(&events).len() <= 64);
            hits(&events).iter().for_each(|(event, _)| counts[event.tag as usize] += 1);
        }
        counts
    };
    let rain = Layer::default().rate(4800.0).aim(Aim::Down).speed(20.0).ends_on(EndsOn::Hit);
    let [alone, _] = heard(None);
    let [in_rain, drops] = heard(Some(rain.clone()));
    assert!(alone > 40 && in_rain == alone && drops > 10_000, "{alone}, {in_rain}, {drops}");
    assert_eq!(heard(Some(rain.silent(true))), [alone, 0]);
}

#[test]
fn defaults_that_depend_on_other_fields_are_the_same_in_any_order() {
    let settled = |layer: Layer| effect(layer).def().layers[0].clone();
    let (plain, puff) = (Layer::default, effect(Layer::default()));
    assert_eq!(
        [plain().rate(5.0), plain().rate(5.0).count(1.0), plain().count(1.0).rate(5.0)]
            .map(|layer| settled(layer).count.least()),
        [0.0, 1.0, 1.0]
    );
    for layer in [
        plain().on_hit(&puff),
        plain().bounce(0.3),
        plain().friction(1.0),
        plain().ends_on(EndsOn::Rest),
        plain().damage(2.0),
        plain().hit_sound("tink"),
    ] {
        assert_eq!(settled(layer.clone()).meets, Meets::Everything);
        assert_eq!(settled(layer.meets(Meets::Nothing)).meets, Meets::Nothing);
    }
    let mut assigned = plain();
    (assigned.rate, assigned.on_hit) = (5.0.into(), Some(puff));
    assert_eq!((settled(assigned.clone()).count.least(), settled(assigned).meets), (0.0, Meets::Everything));

    let wide = Sequence::still(Sprite::new(Texture::new(3, 1, vec![0; 12]).unwrap())).unwrap();
    let wide = plain().look(LayerLook::Sprites(vec![wide]));
    assert_eq!([wide.clone(), wide.aspect(1.0)].map(|layer| settled(layer).aspect.least()), [3.0, 1.0]);

    let top_speed =
        |layer| Effect::new(EffectDef::default().classic_layer(layer)).unwrap().def().classic_layers[0].launch.speed;
    let random = ClassicLayer::default().speed_modulus(400);
    assert_eq!([random.clone(), random.launch(ClassicLaunch::default().speed(0))].map(top_speed), [32_767, 0]);
}
