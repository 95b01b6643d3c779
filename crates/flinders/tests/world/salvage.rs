use flinders::*;

use crate::support::*;

const DOWN: [f32; 3] = [0.0, -1.0, 0.0];

fn fanned(mesh: Result<Mesh, Error>) -> ObjectDef {
    let fracture = Fracture::new(&mesh.unwrap(), &CutDef::default().cut(Cut::Fan).thickness(0.0)).unwrap();
    ObjectDef::breakable(&fracture).shatter(ShatterDef::default().collectable(true))
}

pub(crate) fn cube_at(position: [f32; 3]) -> ObjectDef {
    fanned(Mesh::cuboid([1.0; 3])).transform(Transform::at(position))
}

/// Drops a small cube's 24 fragments straight down.
fn heap(world: &mut World, position: [f32; 3]) {
    let limp = ShatterDef::default().collectable(true).speed(0.0).lift(0.0).scatter(0.0).spin(0.0);
    world
        .add_object(&fanned(Mesh::cuboid([0.2; 3])).transform(Transform::at(position)).shatter(limp).fuse(0.0))
        .unwrap();
}

#[test]
fn a_fuse_or_a_click_sets_a_shape_off_and_a_ray_picks_the_nearest() {
    let mut world = floored();
    let timed = world
        .add_object(&fanned(Mesh::dodecahedron(0.5)).transform(Transform::at([30.0, 1.0, 0.0])).fuse(1.0))
        .unwrap();
    let lower = world.add_object(&cube_at([0.0, 0.5, 0.0])).unwrap();
    let upper = world.add_object(&cube_at([0.0, 3.0, 0.0]).explosive(true).tag(4)).unwrap();
    let pick = world.click([0.1, 9.0, 0.2], DOWN).unwrap().unwrap();
    assert_eq!((pick.target, pick.position, pick.distance, pick.tag), (Target::Object(upper), [0.1, 3.5, 0.2], 5.5, 4));
    assert_eq!(world.flight_count(), 24);
    assert!(matches!(world.pick([0.1, 9.0, 0.2], DOWN).unwrap().target, Target::Fragment(_)));
    assert_eq!(world.pick([0.1, 2.0, 0.2], DOWN).unwrap().target, Target::Object(lower));
    assert_eq!(world.click([0.1, 2.0, 0.2], DOWN), Ok(None));
    run(&mut world, 59);
    assert_eq!(world.flight_count(), 24);
    assert_eq!(run(&mut world, 1)[0].kind, EventKind::Exploded(timed));
    assert_eq!(world.flight_count(), 24 + 60);
}

#[test]
fn with_all_collected_the_reconstruction_is_the_object_as_it_exploded() {
    let mut world = floored();
    let attitude = Transform::new([1.0, 2.0, 3.0], [0.5; 4], [1.0, -2.0, 0.5]);
    let object = world.add_object(&cube_at([0.0; 3])).unwrap();
    world.move_object(object, &attitude).unwrap();
    let whole = corners(&drawn(&world).meshes[0]);
    let launch = world.explode(object, None).unwrap();
    let fragments: Vec<_> = world.flights().map(|flight| flight.id()).collect();
    assert!(world.collect(fragments[0]).is_err(), "it is still flying");
    run(&mut world, 300);
    let mut share = 0.0;
    for fragment in fragments {
        let (fracture, piece) = world.flight(fragment).unwrap().piece().unwrap();
        share += piece.area() / fracture.source().area();
        assert_eq!(piece.faces().len(), 1);
        world.collect(fragment).unwrap();
        assert!((f64::from(world.wreck(launch).unwrap().share) - share).abs() < 1e-4);
    }
    let mut list = DrawList::default();
    world.draw_reconstruction(&mut list);
    let (outline, pieces) = list.meshes.split_last().unwrap();
    assert_eq!((outline.style, pieces.len()), (DrawStyle::Outline, 24));
    assert!(corners(outline).into_iter().zip(&whole).all(|(point, &corner)| distance(point, corner) < 0.003));
    for piece in pieces {
        let on_corners =
            corners(piece).into_iter().filter(|&point| whole.iter().any(|&corner| distance(point, corner) < 1e-4));
        assert_eq!(on_corners.count(), 2);
    }
    assert_eq!(world.wreck(launch).unwrap().share, 1.0);
    world.discard(launch).unwrap();
    assert_eq!((world.wrecks().count(), world.collected_count()), (0, 0));
}

#[test]
fn an_outline_lies_just_behind_the_faces_that_fragments_fill() {
    let sheet = Mesh::polygon(&[[0.0, 0.0, 0.5], [1.0, 0.0, 0.5], [0.0, 1.0, 0.5]]);
    for mesh in [Mesh::cuboid([1.0; 3]), sheet] {
        let (mut world, mut list) = (floored(), DrawList::default());
        let object = world.add_object(&fanned(mesh)).unwrap();
        world.explode(object, None).unwrap();
        world.draw_reconstruction(&mut list);
        let front = corners(&list.meshes[0]).into_iter().map(|[.., z]| z).fold(0.0, f32::max);
        assert!((0.498..0.4995).contains(&front), "{front}");
    }
}

#[test]
fn a_click_collects_a_fragment_at_rest() {
    let mut world = floored();
    world.add_object(&cube_at([0.0, 0.5, 0.0]).fuse(0.0)).unwrap();
    run(&mut world, 300);
    let [x, _, z] = world.flights().next().unwrap().position();
    assert!(world.click([x, 5.0, z], DOWN).unwrap().is_some());
    assert_eq!((world.flight_count(), world.collected_count()), (23, 1));
}

#[test]
fn robots_clear_hilly_ground_and_never_chase_the_same_fragment() {
    let (mut world, height) = (World::default(), |x: f32, z: f32| 0.3 * (0.8 * x).sin() * (0.6 * z).cos());
    world.add_collider(&ColliderDef::mesh(&ground(30.0, 60, height))).unwrap();
    world.add_object(&cube_at([0.0, 1.0, 0.0]).fuse(0.0)).unwrap();
    [-6.0, 6.0].iter().for_each(|&x| _ = world.add_robot(&RobotDef::default().position([x, 0.5, 0.0])).unwrap());
    run(&mut world, 30);
    for _ in 0..60 * 30 {
        world.step();
        let robots: Vec<_> = world.robots().collect();
        assert!(robots[0].target.is_none() || robots[0].target != robots[1].target);
        let [x, y, z] = robots[0].transform.translation;
        assert!((y - height(x, z)).abs() < 0.02, "the robot is off the ground");
    }
    assert_eq!(world.collected_count(), 24);
    assert!(world.robots().all(|robot| robot.collected > 0));
}

#[test]
fn a_robot_goes_round_a_block_and_gives_up_on_what_is_out_of_reach() {
    let mut world = floored();
    world.add_collider(&ColliderDef::cuboid([0.6, 2.0, 2.0]).position([2.0, 1.0, 0.0])).unwrap();
    heap(&mut world, [4.0, 0.2, 0.0]);
    heap(&mut world, [2.0, 2.2, 0.0]);
    run(&mut world, 120);
    world.add_robot(&RobotDef::default().patience(2.0)).unwrap();
    for _ in 0..60 * 80 {
        world.step();
        let [x, _, z] = world.robots().next().unwrap().transform.translation;
        assert!((x - 2.0).abs() > 0.3 || z.abs() > 1.0, "the robot is in the block");
    }
    let robot = world.robots().next().unwrap();
    assert_eq!((robot.collected, robot.given_up, robot.target), (24, 24, None));
}

#[test]
fn a_robot_drops_a_fragment_that_someone_else_takes() {
    let mut world = floored();
    heap(&mut world, [9.0, 0.2, 0.0]);
    world.add_robot(&RobotDef::default()).unwrap();
    run(&mut world, 90);
    let target = world.robots().next().unwrap().target.unwrap();
    world.collect(target).unwrap();
    world.step();
    assert!(world.robots().next().unwrap().target.is_some_and(|next| next != target));
}

#[test]
fn a_wall_stops_a_pick_and_a_click_but_an_objects_own_collider_does_not() {
    let sheet = ground(4.0, 1, |_, _| 0.0);
    let walls = [
        ColliderDef::mesh(&sheet),
        ColliderDef::mesh(&sheet).scale([1.0, -1.0, 1.0]),
        ColliderDef::cuboid([4.0, 0.1, 4.0]).object(true),
        ColliderDef::sphere(0.5),
        ColliderDef::floor(0.0),
    ];
    for (wall, height) in walls.into_iter().flat_map(|wall| [5.0, 1e6].map(|height| (wall.clone(), height))) {
        let mut world = floored();
        let own = world.add_collider(&ColliderDef::cuboid([1.5; 3])).unwrap();
        world.add_collider(&ColliderDef::cuboid([1.2; 3]).object(true)).unwrap();
        world.add_collider(&ColliderDef::mesh(&Mesh::cuboid([1.0; 3]).unwrap())).unwrap();
        world.add_object(&ObjectDef::breakable(&crate_in(4)).explosive(true).collider(own)).unwrap();
        let (eye, wall) = ([0.1, height, 0.2], world.add_collider(&wall.position([0.0, 2.0, 0.0])).unwrap());
        assert_eq!((world.pick(eye, DOWN), world.click(eye, DOWN)), (None, Ok(None)));
        world.remove_collider(wall).unwrap();
        assert!(world.click(eye, DOWN).unwrap().is_some());
    }
}
