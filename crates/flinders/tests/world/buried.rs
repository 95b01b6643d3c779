//! Pieces that start in the level, or are caught in it.

use flinders::*;
use flinders_measure::{Findings, Level, scenes};

use crate::support::*;

fn at(position: [f32; 3]) -> ShatterDef {
    ShatterDef::default().transform(Transform::at(position))
}

fn places(world: &World) -> Vec<[f32; 3]> {
    world.flights().map(|flight| flight.position()).collect()
}

fn on(level: &Mesh, def: &ShatterDef) -> World {
    let mut world = World::default();
    world.add_collider(&ColliderDef::mesh(level)).unwrap();
    world.shatter(&block_in(30), def).unwrap();
    settle(&mut world);
    world
}

#[test]
fn every_piece_of_a_model_sunk_in_stairs_comes_to_rest_on_them() {
    let stairs = scenes::stairs().unwrap();
    // The tread at x = 0.1 is 1.125 high, so the last has its middle in the stairs.
    for height in [1.6, 1.2, 0.9] {
        let found = watch(&stairs, 480, |world| _ = world.shatter(&block_in(30), &at([0.1, height, 0.0])).unwrap());
        assert_sound(&Findings { slow: 0, ..found }, "the stairs");
        let (world, level) = (on(&stairs, &at([0.1, height, 0.0])), Level::new(&stairs));
        assert_eq!(places(&world).into_iter().filter(|&place| !level.holds(place)).count(), 30, "from {height}");
    }
}

#[test]
fn a_model_part_way_into_a_wall_leaves_all_its_pieces_on_its_own_side() {
    let gentle = limp([0.0, 0.5, 0.0]);
    let (mesh, cuboid) =
        (ColliderDef::mesh(&Mesh::cuboid([0.3, 9.0, 9.0]).unwrap()), ColliderDef::cuboid([0.3, 9.0, 9.0]));
    for (wall, is_grit) in [(&mesh, false), (&cuboid, false), (&mesh, true), (&cuboid, true)] {
        let mut world = floored();
        world.add_collider(&wall.clone().position([0.35, 4.0, 0.0])).unwrap();
        world.shatter(&block_in(30), &gentle.clone().grit(is_grit)).unwrap();
        assert!(places(&world).iter().filter(|place| place[0] > 0.2).count() > 5);
        settle(&mut world);
        assert_eq!(places(&world).iter().filter(|place| place[0] < 0.2).count(), 30, "{:?}", places(&world));
    }
}

#[test]
fn a_model_sunk_past_its_middle_in_a_sheet_of_ground_loses_nothing() {
    let world = on(&ground(200.0, 1, |_, _| 0.0), &at([0.0, -0.15, 0.0]));
    assert_eq!(places(&world).iter().filter(|place| place[1] > 0.0).count(), 30);
}

#[test]
fn a_model_that_pokes_through_an_awning_stays_under_it() {
    let mut world = floored();
    world.add_collider(&ColliderDef::mesh(&ground(9.0, 1, |_, _| 0.7))).unwrap();
    world.shatter(&block_in(30), &limp([0.0, 0.5, 0.0])).unwrap();
    let before = places(&world);
    settle(&mut world);
    let low = Vec::from_iter(before.iter().zip(places(&world)).filter(|(was, _)| was[1] < 0.4));
    assert!(low.len() > 8 && low.iter().all(|(_, is)| is[1] < 0.7), "{low:?}");
}

#[test]
fn stairs_of_many_blocks_that_are_added_over_sleepers_push_them_out() {
    let mut world = floored();
    world.shatter(&block_in(30), &at([-0.5, 0.5, 0.0]).speed(0.3).lift(0.5)).unwrap();
    settle(&mut world);
    let stairs = scenes::stairs().unwrap();
    let steps: Vec<_> = stairs.triangles()[12..].to_vec();
    let steps = Mesh::from_triangles(&Vec::from_iter(stairs.vertices().map(|vertex| vertex.position)), &steps).unwrap();
    let (level, buried) = (Level::new(&steps), |world: &World, level: &Level| {
        places(world).into_iter().filter(|&at| level.holds(at)).count()
    });
    assert!(buried(&world, &level) > 20);
    world.add_collider(&ColliderDef::mesh(&steps)).unwrap();
    settle(&mut world);
    assert_eq!((buried(&world, &level), world.flight_count()), (0, 30));
}

#[test]
fn a_piece_between_walls_that_close_on_it_gets_out() {
    let mut world = floored();
    let block = Fracture::new(&Mesh::cuboid([0.5; 3]).unwrap(), &CutDef::default().pieces(1)).unwrap();
    world.shatter(&block, &limp([0.0, 0.26, 0.0])).unwrap();
    settle(&mut world);
    for x in [-0.6, 0.6] {
        world
            .add_collider(&ColliderDef::mesh(&Mesh::cuboid([1.0, 1.0, 8.0]).unwrap()).position([x, 0.5, 0.0]))
            .unwrap();
    }
    settle(&mut world);
    assert!((places(&world)[0][1] - 1.25).abs() < 0.02, "{:?}", places(&world));
}
