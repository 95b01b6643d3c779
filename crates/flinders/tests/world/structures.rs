//! Holes, support and collapse.

use std::collections::BTreeSet;

use flinders::*;
use flinders_math::Stream;

use crate::support::*;

const AWAY: [f32; 3] = [0.0, 0.0, -1.0];

fn standing_at(size: [f32; 3], substance: Substance, foot: [f32; 3]) -> ObjectDef {
    let fracture = Fracture::new(&Mesh::cuboid(size).unwrap(), &CutDef::default().made_of(substance)).unwrap();
    let place = Transform::at([foot[0], foot[1] + size[1] / 2.0, foot[2]]);
    ObjectDef::breakable(&fracture).transform(place).structure(StructureDef::default().chips(false))
}

fn wall_def() -> ObjectDef {
    standing_at([4.0, 2.5, 0.2], Substance::brickwork(), [0.0; 3])
}

fn with(def: &ObjectDef) -> (World, ObjectId) {
    let mut world = floored();
    let object = world.add_object(def).unwrap();
    (world, object)
}

fn share(world: &World, object: ObjectId) -> f32 {
    world.remains(object).map_or(0.0, |remains| remains.share())
}

fn reach(metres: f32) -> Blow {
    Blow::default().reach(metres)
}

fn is_open(world: &World, [x, y]: [f32; 2]) -> bool {
    let by_ray = world.cast_ray([x, y, 3.0], AWAY, 6.0, &QueryDef::default().pieces(false)).unwrap().is_none();
    assert_eq!(by_ray, !matches!(world.pick([x, y, 3.0], AWAY), Some(Pick { target: Target::Object(_), .. })));
    by_ray
}

#[test]
fn a_hit_makes_a_hole_of_its_size_that_rays_and_debris_go_through() {
    let (mut world, wall) = with(&wall_def());
    assert_eq!(drawn(&world).meshes[0].triangles.len(), 12);
    let count = world.hit([0.5, 1.3, 0.1], AWAY, &reach(0.6)).unwrap();
    let events = run(&mut world, 1);
    let losses = Vec::from_iter(
        events.iter().filter_map(|event| if let EventKind::Loosened(loss) = event.kind { Some(loss) } else { None }),
    );
    assert!(
        losses.iter().flat_map(Loss::flights).eq(world.flights().map(|flight| flight.id()))
            && count == world.flight_count()
    );
    assert!((losses.last().unwrap().share - share(&world, wall)).abs() < 1e-6);
    let hole = (1.0 - share(&world, wall)) * 4.0 * 2.5;
    assert!((0.75..1.35).contains(&(hole / (std::f32::consts::PI * 0.36))), "{hole} square metres");
    settle(&mut world);
    assert!(is_open(&world, [0.5, 1.3]) && !is_open(&world, [-1.0, 1.3]) && !is_open(&world, [0.5, 2.4]));
    let [through, stopped] =
        [0.5, -1.0].map(|x| throw(&mut world, ball().gravity(0.0), [x, 1.4, 1.0], [0.0, 0.0, -6.0]));
    run(&mut world, 30);
    assert!(position(&world, through)[2] < -1.0 && position(&world, stopped)[2] > 0.1);
}

#[test]
fn what_stands_is_drawn_closed_without_the_faces_that_are_hidden() {
    let (mut world, wall) = with(&wall_def());
    world.hit([0.5, 1.3, 0.1], AWAY, &reach(0.6)).unwrap();
    let remains = world.remains(wall).unwrap();
    let pieces = Vec::from_iter(remains.pieces().map(|piece| &remains.fracture().pieces()[piece as usize]));
    // The outside of what stands, and what it shared with what has gone.
    let exposed = pieces.iter().flat_map(|piece| piece.neighbours()).filter(|neighbour| !remains.has(neighbour.piece));
    let area =
        pieces.iter().map(|piece| piece.area()).sum::<f64>() + exposed.map(|neighbour| neighbour.area).sum::<f64>();
    // A brick that lay under two shows all of its top when one has gone. With every face there would be 200% more.
    assert!((0.999..1.05).contains(&(remains.mesh().area() / area)), "{} and {area}", remains.mesh().area());
    assert!(drawn(&world).meshes[0].mesh == *remains.mesh());
}

#[test]
fn weak_hits_add_up_and_stone_takes_more() {
    let hits_needed = |substance| {
        let (mut world, _) = with(&standing_at([4.0, 2.5, 0.2], substance, [0.0; 3]));
        (1..99).find(|_| world.hit([0.0, 1.3, 0.1], AWAY, &reach(0.3).strength(110.0)).unwrap() > 0)
    };
    assert_eq!([Substance::brickwork(), Substance::stone()].map(hits_needed), [Some(4), Some(19)]);
}

#[test]
fn hits_along_its_foot_bring_a_wall_down_into_a_heap() {
    let (mut world, wall) = with(&wall_def());
    let count = world.remains(wall).unwrap().count();
    for x in [-1.6, -0.8, 0.0, 0.8, 1.6] {
        world.hit([x, 0.3, 0.1], AWAY, &reach(0.6)).unwrap();
        assert!(x > -1.0 || share(&world, wall) > 0.8, "one hit brought it down");
        run(&mut world, 60);
    }
    settle(&mut world);
    assert!(share(&world, wall) < 0.1);
    assert_eq!(world.resting_count() + world.remains(wall).map_or(0, |remains| remains.count()), count);
    let highest = world.flights().map(|flight| flight.position()[1]).fold(0.0, f32::max);
    assert!((0.3..1.3).contains(&highest), "{highest}");
}

#[test]
fn the_top_of_a_pillar_falls_as_one_and_leaves_the_stump() {
    let (mut world, pillar) = with(&standing_at([0.6, 4.0, 0.6], Substance::stone(), [0.0; 3]));
    world.hit([0.0, 1.8, 0.3], AWAY, &reach(0.7)).unwrap();
    let top = Vec::from_iter(world.flights().filter(|flight| flight.position()[1] > 2.8).map(|flight| flight.id()));
    let spans =
        |world: &World| Vec::from_iter(top.iter().map(|&id| distance(position(world, id), position(world, top[0]))));
    let before = spans(&world);
    run(&mut world, 15);
    assert!(top.len() > 8 && spans(&world).iter().zip(before).all(|(now, was)| (now - was).abs() < 0.002));
    assert!(world.flight(top[0]).unwrap().velocity()[1] < -2.0);
    settle(&mut world);
    assert!((0.2..0.4).contains(&share(&world, pillar)), "{}", share(&world, pillar));
}

#[test]
fn a_wall_does_not_hang_by_one_brick_but_a_sturdy_one_can() {
    let left = |sturdiness: f32| {
        let (mut world, wall) = with(&wall_def().structure(StructureDef::default().sturdiness(sturdiness)));
        for x in (0..8u8).map(|index| -1.9 + 0.4 * f32::from(index)) {
            world.hit([x, 0.4, 0.0], AWAY, &reach(0.35).strength(1e10)).unwrap();
        }
        share(&world, wall)
    };
    assert!(left(1.0) < 0.3 && left(1e5) > 0.6, "{} and {}", left(1.0), left(1e5));
}

#[test]
fn it_hangs_where_it_is_anchored_and_falls_when_its_ground_goes() {
    let hung = StructureDef::default().grounded(false).anchor([-9.0, 1.2, -9.0], [9.0, 9.0, 9.0]);
    let (mut world, banner) = with(&wall_def().structure(hung));
    (0..5u8).for_each(|index| _ = world.hit([0.8 * f32::from(index) - 1.6, 1.0, 0.0], AWAY, &reach(0.6)).unwrap());
    assert!(is_open(&world, [0.0, 0.05]) && !is_open(&world, [0.0, 2.3]) && share(&world, banner) > 0.3);

    let (mut world, upper) = with(&standing_at([1.0, 1.0, 0.2], Substance::brickwork(), [0.0, 2.0, 0.0]));
    let shelf = world.add_collider(&ColliderDef::cuboid([2.0; 3]).position([0.0, 1.0, 0.0])).unwrap();
    settle(&mut world);
    assert_eq!(share(&world, upper), 1.0);
    world.remove_collider(shelf).unwrap();
    settle(&mut world);
    assert!(world.object(upper).is_none() && world.flights().all(|flight| flight.position()[1] < 1.0));
}

#[test]
fn blasts_damage_and_heavy_pieces_are_hits_within_the_limit_on_chains() {
    let (mut world, wall) = with(&wall_def());
    world.blast([0.0, 1.3, 0.3], &Blast::default().radius(2.0)).unwrap();
    assert!(is_open(&world, [0.0, 1.3]) && share(&world, wall) > 0.6);

    let (mut world, wall) = with(&wall_def());
    throw(&mut world, ball().gravity(0.0).damage(40.0), [0.0, 1.3, 1.0], [0.0, 0.0, -20.0]);
    run(&mut world, 5);
    assert!((0.9..1.0).contains(&share(&world, wall)));

    for (depth, is_broken) in [(4, true), (0, false)] {
        let mut world = World::new(&WorldDef::default().chain_depth(depth)).unwrap();
        let wall = world.add_object(&wall_def()).unwrap();
        world.shatter(&block_in(1), &limp([0.0, 1.8, 1.0]).velocity([0.0, 0.0, -9.0])).unwrap();
        let is_told = run(&mut world, 10).iter().any(|event| event.kind == EventKind::ChainLimit);
        assert_eq!((share(&world, wall) < 1.0, !is_told), (is_broken, is_broken));
    }
}

#[test]
fn glass_keeps_its_jagged_edge_in_the_frame() {
    let (mut world, pane) = with(&standing_at([1.2, 1.2, 0.01], Substance::glass(), [0.0; 3]));
    for (size, at) in [([0.1, 1.2, 0.1], [-0.65, 0.6]), ([0.1, 1.2, 0.1], [0.65, 0.6]), ([1.4, 0.1, 0.1], [0.0, 1.25])]
    {
        world.add_collider(&ColliderDef::cuboid(size).position([at[0], at[1], 0.0])).unwrap();
    }
    world.hit([0.0, 0.6, 0.0], AWAY, &reach(0.9)).unwrap();
    assert!(is_open(&world, [0.0, 0.6]) && (0.1..0.85).contains(&share(&world, pane)), "{}", share(&world, pane));
    assert!([[-0.595, 0.6], [0.595, 0.6], [0.0, 1.195], [0.0, 0.005]].iter().all(|&at| !is_open(&world, at)));
}

#[test]
fn the_pieces_at_the_point_of_a_hit_are_finer_and_no_mass_is_lost() {
    let def = standing_at([4.0, 2.5, 0.2], Substance::stone(), [0.0; 3]);
    let [(plain, mass), (chipped, same_mass)] = [false, true].map(|chips| {
        let (mut world, _) = with(&def.clone().structure(StructureDef::default().chips(chips)));
        world.hit([0.0, 1.3, 0.1], AWAY, &reach(0.8)).unwrap();
        (world.flight_count(), world.flights().filter_map(|flight| flight.mass()).sum::<f32>())
    });
    assert!(
        chipped >= plain + 3 && (same_mass / mass - 1.0).abs() < 0.002,
        "{plain} of {mass}, and {chipped} of {same_mass}"
    );
}

#[test]
fn a_moved_structure_takes_its_hole_along_and_loses_pieces_where_it_is() {
    let (mut world, wall) = with(&wall_def());
    world.hit([1.0, 1.3, 0.1], AWAY, &reach(0.5)).unwrap();
    let launch = world.flights().next().unwrap().launch();
    world.discard(launch).unwrap();
    world.move_object(wall, &Transform::new([10.0, 1.25, 0.0], [0.0, 1.0, 0.0, 0.0], [1.0; 3])).unwrap();
    run(&mut world, 2);
    assert!(is_open(&world, [9.0, 1.3]) && !is_open(&world, [11.0, 1.3]));
    assert!(world.hit([11.0, 1.3, 0.1], AWAY, &reach(0.4)).unwrap() > 0);
    for item in &drawn(&world).meshes[1..] {
        assert!(corners(item).iter().all(|&[x, y, z]| (x - 11.0).hypot(y - 1.3) < 1.1 && z.abs() < 0.101));
    }
    assert!(world.move_object(wall, &Transform::new([0.0; 3], UNTURNED, [2.0; 3])).is_err());
}

#[test]
fn salvage_puts_a_partly_broken_structure_back_together() {
    let (mut world, wall) = with(&wall_def().shatter(ShatterDef::default().collectable(true)));
    for x in [-1.0, 1.0] {
        world.hit([x, 1.3, 0.1], AWAY, &reach(0.4)).unwrap();
    }
    settle(&mut world);
    Vec::from_iter(world.flights().map(|flight| flight.id())).into_iter().for_each(|id| world.collect(id).unwrap());
    let (wrecks, mut list) = (Vec::from_iter(world.wrecks()), DrawList::default());
    world.draw_reconstruction(&mut list);
    assert!(wrecks.len() == 1 && wrecks[0].share == 1.0 && share(&world, wall) < 1.0);
    assert_eq!(list.meshes.len(), wrecks[0].fracture.pieces().len() + 1);
}

#[test]
fn what_a_full_pool_has_no_room_for_falls_when_it_has() {
    let mut world = World::new(&WorldDef::default().capacity(30).when_full(WhenFull::Refuse)).unwrap();
    let wall = world.add_object(&wall_def().shatter(ShatterDef::default().life(0.1))).unwrap();
    world.hit([0.0; 3], AWAY, &reach(9.0)).unwrap();
    assert_eq!(world.flight_count(), 30);
    settle(&mut world);
    assert!(world.object(wall).is_none());
}

#[test]
fn after_any_run_of_hits_no_piece_is_lost_doubled_or_left_hanging() {
    let kinds = [
        ([3.0, 2.0, 0.2], Substance::brickwork()),
        ([0.8, 3.0, 0.8], Substance::stone()),
        ([1.5; 3], Substance::wood().hollow(true)),
    ];
    for (seed, (size, substance)) in (0..9).zip(kinds.into_iter().cycle()) {
        let (mut stream, (mut world, object)) = (Stream::new(seed), with(&standing_at(size, substance, [0.0; 3])));
        let fracture = world.remains(object).unwrap().fracture().clone();
        let mut random = || stream.next_u32() as f32 / u32::MAX as f32;
        for _ in 0..10 {
            let point = [(random() - 0.5) * size[0], random() * size[1], (random() - 0.5) * size[2]];
            let (blow, toward) = (
                reach(0.1 + 0.4 * random()).strength(200.0 + 9000.0 * random()),
                [random() - 0.5, 0.0, random() - 0.5],
            );
            let snapshot = world.snapshot();
            let hashes = [(); 2].map(|()| {
                world.restore(&snapshot);
                world.hit(point, toward, &blow).unwrap();
                run(&mut world, 6);
                world.hash()
            });
            assert_eq!(hashes[0], hashes[1]);

            let standing = BTreeSet::from_iter(world.remains(object).iter().flat_map(|remains| remains.pieces()));
            let starts = world.flights().map(|flight| flight.piece().unwrap().1.triangles().start);
            let mut all = Vec::from_iter(
                starts.chain(standing.iter().map(|&piece| fracture.pieces()[piece as usize].triangles().start)),
            );
            all.sort_unstable();
            assert!(all.into_iter().eq(fracture.pieces().iter().map(|piece| piece.triangles().start)), "seed {seed}");

            let is_on_ground = |&piece: &u32| {
                let corners = fracture.pieces()[piece as usize]
                    .triangles()
                    .flat_map(|triangle| fracture.mesh().triangles()[triangle as usize]);
                corners.into_iter().any(|vertex| fracture.mesh().vertex(vertex).position[1] < 0.04 - size[1] / 2.0)
            };
            let (mut held, mut queue) =
                (BTreeSet::new(), Vec::from_iter(standing.iter().copied().filter(is_on_ground)));
            while let Some(piece) = queue.pop() {
                if standing.contains(&piece) && held.insert(piece) {
                    queue
                        .extend(fracture.pieces()[piece as usize].neighbours().iter().map(|neighbour| neighbour.piece));
                }
            }
            assert_eq!(held, standing, "seed {seed}");
        }
    }
}
