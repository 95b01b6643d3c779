use std::f32::consts::PI;

use flinders::*;

use crate::support::*;

fn of(ribbon: Ribbon) -> Effect {
    Effect::new(EffectDef::default().ribbon(ribbon)).unwrap()
}

fn at_rate(rate: u32) -> World {
    World::new(&WorldDef::default().step_rate(rate)).unwrap()
}

#[test]
fn a_trail_lies_on_its_flights_arc_and_is_as_long_at_any_step_rate() {
    for rate in [10, 60, 240] {
        let (mut world, mut list) = (at_rate(rate), DrawList::default());
        throw(
            &mut world,
            Layer::default().gravity(1.0).life(5.0).trail(Ribbon::default().length(0.5)),
            [0.0; 3],
            [4.0, 5.0, 0.0],
        );
        run(&mut world, rate);
        world.draw_between(0.5, &mut list);
        let (now, points) = (1.0 - 0.5 / rate as f32, &list.ribbon_points);
        assert!((points[0].position[0] - 4.0 * now).abs() < 0.01, "{rate}: {:?}", points[0]);
        assert!((points.last().unwrap().position[0] - 4.0 * (now - 0.5)).abs() < 0.01, "{rate}");
        for RibbonPoint { position: [x, y, _], .. } in points {
            let time = x / 4.0;
            assert!((y - (5.0 * time - 4.905 * time * time)).abs() < 0.005, "{rate}: {x}, {y}");
        }
    }
}

#[test]
fn a_trail_starts_where_its_flight_was_born_reaches_the_wall_and_drains_away() {
    let mut world = floored();
    let layer = ball().gravity(0.0).radius(0.0).delay(0.025).ends_on(EndsOn::Hit).trail(Ribbon::default().length(0.5));
    throw(&mut world, layer, [0.0, 3.0, 0.0], [0.0, -30.0, 0.0]);
    run(&mut world, 12);
    let points = drawn(&world).ribbon_points;
    assert_eq!((world.flight_count(), world.ribbon_count()), (0, 1));
    assert!(points[0].position[1] < 0.01 && (points.last().unwrap().position[1] - 3.0).abs() < 0.01, "{points:?}");
    run(&mut world, 30);
    assert!(world.ribbon_count() == 0 && world.is_still());
}

#[test]
fn a_blade_sweeps_a_round_arc_even_in_three_steps() {
    for rate in [10, 60] {
        let mut world = at_rate(rate);
        let blade = Ribbon::default().kind(RibbonKind::Sweep).from([0.0, 0.0, 0.5]).to([0.0, 0.0, 1.5]).length(1.0);
        let swing = world.emit(&of(blade), &EmitDef::default()).unwrap();
        let steps = rate * 3 / 10;
        for step in 1..=steps {
            let (sin, cos) = (PI * step as f32 / steps as f32 / 2.0).sin_cos();
            world.move_emitter(swing, &Transform::new([0.0; 3], [0.0, sin, 0.0, cos], [1.0; 3])).unwrap();
            run(&mut world, 1);
        }
        let list = drawn(&world);
        let edges = Vec::from_iter(list.ribbon_edges(&list.ribbons[0], [0.0, 5.0, 0.0]).map(|(_, edges)| edges));
        for [tip, hilt] in &edges {
            assert!((distance(*tip, [0.0; 3]) - 1.5).abs() < 1e-3 && (distance(*hilt, [0.0; 3]) - 0.5).abs() < 1e-3);
        }
        assert!(edges.windows(2).all(|pair| distance(pair[0][0], pair[1][0]) < 0.3), "{rate}");
        assert!(
            distance(edges[0][0], [0.0, 0.0, -1.5]) < 1e-3
                && distance(edges.last().unwrap()[0], [0.0, 0.0, 1.5]) < 1e-3
        );
    }
}

#[test]
fn a_beam_follows_its_target_and_repeats_its_sprite() {
    let mut world = World::default();
    let beam = Ribbon::default()
        .kind(RibbonKind::Beam)
        .tile(2.0)
        .width(0.2)
        .width_along(Curve::new([(0.0, [1.0]), (1.0, [0.0])]));
    let launch = world.emit(&of(beam), &EmitDef::default().target([1.0, 0.0, 0.0])).unwrap();
    world.aim_emitter(launch, [0.0, 0.0, 7.0]).unwrap();
    run(&mut world, 1);
    let points = drawn(&world).ribbon_points;
    let seams = points.windows(2).filter(|pair| pair[1].u < pair[0].u);
    assert_eq!(Vec::from_iter(seams.map(|pair| (pair[0].position[2] * 100.0).round())), [200.0, 400.0, 600.0]);
    let (head, tail) = (points[0], points[points.len() - 1]);
    assert!((head.half_width - 0.1).abs() < 1e-6 && tail.half_width == 0.0 && (tail.u - 0.5).abs() < 1e-4);
    world.stop(launch).unwrap();
    run(&mut world, 1);
    assert_eq!(world.ribbon_count(), 0);
}

#[test]
fn a_ring_spreads_across_its_direction_and_ends_by_itself() {
    let mut world = World::default();
    let ring = Ribbon::default()
        .kind(RibbonKind::Ring)
        .duration(1.0)
        .radius(4.0)
        .radius_curve(Curve::new([(0.0, [0.0]), (1.0, [1.0])]));
    world.emit(&of(ring), &EmitDef::default().toward([1.0, 0.0, 0.0])).unwrap();
    run(&mut world, 30);
    let list = drawn(&world);
    for (_, [outer, inner]) in list.ribbon_edges(&list.ribbons[0], [9.0, 0.0, 0.0]) {
        assert!(
            outer[0].abs() < 1e-4
                && (distance(outer, [0.0; 3]) - 2.05).abs() < 1e-3
                && (distance(inner, [0.0; 3]) - 1.95).abs() < 1e-3
        );
    }
    run(&mut world, 31);
    assert!(world.is_still());
}

#[test]
fn an_effect_rides_a_piece_until_it_ends() {
    let mut world = World::default();
    world.shatter(&crate_in(8), &standing().life(0.5)).unwrap();
    let piece = world.flights().next().unwrap().id();
    let smoke = Layer::default().spacing(0.05).life(9.0).look(LayerLook::Sprites(vec![sequence(1, 1, false)]));
    let burning = Effect::new(EffectDef::default().ribbon(Ribbon::default()).layer(smoke)).unwrap();
    let launch = world.emit(&burning, &EmitDef::default().rides(piece)).unwrap();
    run(&mut world, 20);
    let (list, here) = (drawn(&world), world.flight(piece).unwrap().position());
    assert!(
        distance(list.ribbon_points[0].position, here) < 1e-4
            && distance(list.sprites.last().unwrap().position, here) < 0.06
    );
    run(&mut world, 40);
    assert!(!world.is_emitting(launch) && world.ribbon_count() == 0);
}

#[test]
fn the_oldest_make_room_and_every_triangle_of_a_batch_faces_the_eye() {
    let (mut world, mut batcher) = (World::new(&WorldDef::default().most_ribbons(10)).unwrap(), Batcher::default());
    let layer = Layer::default().count(50.0).cone(0.0..=180.0).speed(3.0).orbit(400.0).trail(Ribbon::default());
    world.emit(&effect(layer), &EmitDef::default()).unwrap();
    run(&mut world, 20);
    let list = drawn(&world);
    let heads = list.ribbons.iter().map(|ribbon| list.points_of(ribbon)[0].position);
    assert!(
        list.ribbons.len() == 10
            && heads.zip(world.flights().skip(40)).all(|(head, flight)| distance(head, flight.position()) < 1e-5)
    );
    batcher.fill(&list, &Viewpoint::looking_at([0.0, 0.0, 9.0], [0.0; 3], [0.0, 1.0, 0.0]).unwrap());
    for corners in batcher.indices().as_chunks::<3>().0 {
        let [a, b, c] = corners
            .map(|index| batcher.vertices()[index as usize].position)
            .map(|[x, y, z]| [x / (9.0 - z), y / (9.0 - z)]);
        assert!((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0]) > -1e-8);
    }
    assert_eq!(batcher.batches().len(), 1);
}

#[test]
fn a_trail_that_starts_already_running_lies_on_its_orbit() {
    let mut world = World::default();
    let layer = Layer::default().life(9.0).offset([2.0, 0.0, 0.0].map(Span::from)).orbit(360.0);
    let def = EffectDef::default().layer(layer.trail(Ribbon::default().length(0.5))).prewarm(1.0);
    world.emit(&Effect::new(def).unwrap(), &EmitDef::default()).unwrap();
    let points = drawn(&world).ribbon_points;
    assert!(points.iter().all(|point| (distance(point.position, [0.0; 3]) - 2.0).abs() < 0.01), "{points:?}");
    assert!(distance(points.last().unwrap().position, [-2.0, 0.0, 0.0]) < 0.01);
}

#[test]
fn the_least_of_a_range_is_allowed_and_less_is_not() {
    let with = |length| Effect::new(EffectDef::default().ribbon(Ribbon::default().length(length)));
    assert!(with(0.001).is_ok() && with(0.00099).is_err());
}
