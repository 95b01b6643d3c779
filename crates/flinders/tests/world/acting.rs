//! Acting on debris, and asking about it.

use flinders::*;

use crate::support::*;

/// Cubes of 20 cm and 8 kg, asleep on the floor at these places along x.
fn cubes(places: &[f32]) -> (World, Vec<FlightId>) {
    let (mut world, cube) =
        (floored(), Fracture::new(&Mesh::cuboid([0.2; 3]).unwrap(), &CutDef::default().pieces(1)).unwrap());
    places.iter().for_each(|&x| _ = world.shatter(&cube, &limp([x, 0.101, 0.0]).tag(7)).unwrap());
    settle(&mut world);
    let ids = world.flights().map(|flight| flight.id()).collect();
    (world, ids)
}

fn speed(world: &World, piece: FlightId) -> f64 {
    distance(world.flight(piece).unwrap().velocity(), [0.0; 3])
}

#[test]
fn a_blast_falls_off_with_distance_and_a_wall_shelters() {
    let (mut world, ids) = cubes(&[1.0, 3.0, 5.0, -2.0]);
    world.add_collider(&ColliderDef::cuboid([0.2, 4.0, 4.0]).position([-1.0, 0.0, 0.0])).unwrap();
    world.blast([0.0, 0.1, 0.0], &Blast::default().radius(4.0).speed(8.0)).unwrap();
    for (&piece, expected) in ids.iter().zip([6.0, 2.0, 0.0, 0.0]) {
        assert!((speed(&world, piece) - expected).abs() < 0.05, "{} and not {expected}", speed(&world, piece));
    }
    let near = world.flight(ids[0]).unwrap();
    assert!(near.velocity()[0] > 0.0 && near.velocity()[1] > 0.0 && distance(near.spin(), [0.0; 3]) > 1.0);
    assert_eq!(world.resting_count(), 2);
}

#[test]
fn an_effect_can_have_a_blast() {
    let (mut world, ids) = cubes(&[1.0]);
    let bomb = Effect::new(EffectDef::default().blast(Blast::default().radius(2.0).speed(8.0))).unwrap();
    world.emit(&bomb, &EmitDef::at([0.0, 0.1, 0.0])).unwrap();
    assert!((speed(&world, ids[0]) - 4.0).abs() < 0.05);
}

#[test]
fn an_impulse_off_centre_spins_a_piece() {
    let (mut world, ids) = cubes(&[0.0]);
    assert!((world.flight(ids[0]).unwrap().mass().unwrap() - 8.0).abs() < 0.01);
    world.apply_impulse(ids[0], [0.0, 24.0, 0.0], Some([0.1, 0.1, 0.0])).unwrap();
    let (piece, true_spin) = (world.flight(ids[0]).unwrap(), 24.0 * 0.1 / (8.0 * 0.04 / 6.0));
    // The solver's inertia is somewhat more than the true one.
    assert!(
        (piece.velocity()[1] - 3.0).abs() < 0.01 && (0.7..1.0).contains(&(piece.spin()[2] / true_spin)),
        "{:?}",
        piece.spin()
    );
}

#[test]
fn rays_and_overlaps_find_pieces_and_colliders() {
    let (world, ids) = cubes(&[1.0, 3.0]);
    let hit = world.cast_ray([-1.0, 0.1, 0.0], [2.0, 0.0, 0.0], 9.0, &QueryDef::default()).unwrap().unwrap();
    assert_eq!((hit.found, hit.tag), (Found::Piece(ids[0]), 7));
    assert!((hit.distance - 1.9).abs() < 0.005 && distance(hit.normal, [-1.0, 0.0, 0.0]) < 0.01, "{hit:?}");
    let down =
        |query: QueryDef| world.cast_ray([3.0, 1.0, 0.0], [0.0, -1.0, 0.0], 9.0, &query).unwrap().unwrap().distance;
    assert!(
        (down(QueryDef::default()) - 0.8).abs() < 0.005 && (down(QueryDef::default().pieces(false)) - 1.0).abs() < 1e-3
    );

    let (mut found, pieces) = (Vec::new(), QueryDef::default().colliders(Meets::Nothing));
    for (radius, count) in [(0.45, 0), (0.55, 1), (1.45, 2)] {
        world.overlap(&ColliderDef::sphere(radius).position([1.6, 0.1, 0.0]), &pieces, &mut found).unwrap();
        assert!(found.iter().copied().eq(ids[..count].iter().map(|&id| Found::Piece(id))), "{radius}: {found:?}");
    }
}

#[test]
fn a_walking_capsule_kicks_debris_aside() {
    let (mut world, ids) = cubes(&[0.0, 1.0]);
    let figure = world.add_collider(&ColliderDef::capsule(0.3, 1.8).position([-1.0, 0.8, 0.2])).unwrap();
    for step in 0..120u8 {
        let x = -1.0 + f32::from(step) / 20.0;
        world.move_collider(figure, [x, 0.8, 0.2], UNTURNED).unwrap();
        run(&mut world, 1);
        for [along, y, z] in world.flights().map(|flight| flight.position()) {
            assert!(
                y > 0.08 && (along - x).hypot(z - 0.2) > 0.25,
                "a piece is in the floor or the figure at step {step}"
            );
        }
    }
    assert!(ids.iter().all(|&id| position(&world, id)[2] < -0.15));
}

#[test]
fn wind_blows_light_sleepers_along_and_leaves_heavy_ones() {
    let mut world = floored();
    for (side, z) in [(0.05, 0.0), (1.0, 2.0)] {
        let cube = Fracture::new(&Mesh::cuboid([side; 3]).unwrap(), &CutDef::default().pieces(1)).unwrap();
        world.shatter(&cube, &limp([0.0, side * 0.51, z])).unwrap();
    }
    settle(&mut world);
    let wind = Force::default().direction([1.0, 0.0, 0.0]).strength(20.0).radius(30.0).duration(1.0);
    world.emit(&Effect::new(EffectDef::default().force(wind)).unwrap(), &EmitDef::default()).unwrap();
    run(&mut world, 60);
    let gone: Vec<_> = world.flights().map(|flight| flight.position()[0]).collect();
    assert!(gone[0] > 0.5 && gone[1].abs() < 0.001, "{gone:?}");
}

#[test]
fn a_faded_launch_shrinks_and_then_is_gone() {
    let (mut world, ids) = cubes(&[0.0]);
    let launch = world.flight(ids[0]).unwrap().launch();
    world.fade(launch, 1.0).unwrap();
    run(&mut world, 30);
    assert!((distance(drawn(&world).meshes[0].transform.axes[0], [0.0; 3]) - 0.5).abs() < 1e-3);
    run(&mut world, 30);
    assert!(!world.contains(launch) && world.is_still());
}

#[test]
fn a_piece_fires_its_effect_only_on_a_hard_hit() {
    let thud = Effect::new(EffectDef::default().sound("thud")).unwrap();
    // It lands at 1.4 or at 4.4 m/s.
    for (drop, count) in [(0.1, 0), (1.0, 1)] {
        let mut world = floored();
        world.shatter(&block_in(1), &limp([0.0, 0.5 + drop, 0.0]).bounce(0.0).on_hit(&thud)).unwrap();
        assert_eq!(
            run(&mut world, 60).iter().filter(|event| event.kind == EventKind::Sound("thud".into())).count(),
            count
        );
    }
}

#[test]
fn a_piece_breaks_again_where_it_is_down_to_the_least_size() {
    let mut world = floored();
    world.shatter(&block_in(3), &standing().least_size(0.7)).unwrap();
    run(&mut world, 20);
    let weigh = |world: &World| {
        let add = |sum: [f32; 4], it: Flight<'_>| {
            let ([x, y, z], mass) = (it.position(), it.mass().unwrap());
            [sum[0] + mass * x, sum[1] + mass * y, sum[2] + mass * z, sum[3] + mass]
        };
        world.flights().fold([0.0; 4], add)
    };
    let before = weigh(&world);
    while Vec::from_iter(world.flights().map(|flight| flight.id()))
        .into_iter()
        .any(|id| world.break_piece(id, None).is_ok())
    {}
    assert!(world.flight_count() > 12 && world.flights().all(|flight| flight.half_size()[0] < 0.35));
    assert!(
        weigh(&world).iter().zip(before).all(|(now, was)| (now - was).abs() < 2.0),
        "{:?} and {before:?}",
        weigh(&world)
    );
    world.check_invariants().unwrap();
}

#[test]
fn only_a_hard_landing_breaks_a_piece() {
    for (drop, is_broken) in [(1.0, false), (3.0, true)] {
        let mut world = floored();
        world.shatter(&block_in(1), &limp([0.0, 0.5 + drop, 0.0]).rebreak_speed(6.0)).unwrap();
        settle(&mut world);
        let mass: f32 = world.flights().filter_map(|flight| flight.mass()).sum();
        assert!((world.flight_count() > 1) == is_broken && (mass - 1000.0).abs() < 2.0, "{drop}: {mass}");
    }
}
