use flinders::*;

use crate::support::*;

/// The pieces pass through each other, so each lies on the platform itself.
fn on_platform() -> (World, ColliderId) {
    thrown_on_platform(&standing().collision_layers(2).collision_mask(1))
}

fn thrown_on_platform(throw: &ShatterDef) -> (World, ColliderId) {
    let mut world = World::default();
    let platform = world.add_collider(&ColliderDef::cuboid([16.0, 0.2, 16.0]).position([0.0, -0.1, 0.0])).unwrap();
    world.shatter(&crate_in(30), throw).unwrap();
    run(&mut world, 300);
    assert!(world.is_still());
    (world, platform)
}

fn positions(world: &World) -> Vec<[f32; 3]> {
    world.flights().map(|flight| flight.position()).collect()
}

#[test]
fn pieces_ride_a_lift_and_sleep_again_when_it_stops() {
    let ways = [[0.0, 3.0, 0.0], [0.0, -2.0, 0.0], [1.0, 0.5, -1.0]];
    for (way, is_heap) in ways.into_iter().flat_map(|way| [(way, false), (way, true)]) {
        // A heap settles a little as it is carried.
        let ((mut world, lift), slip) =
            if is_heap { (thrown_on_platform(&standing()), 0.05) } else { (on_platform(), 0.02) };
        let before = positions(&world);
        for step in 1..=180 {
            let eased = (1.0 - (step as f32 / 180.0 * std::f32::consts::PI).cos()) / 2.0;
            world.move_collider(lift, [way[0] * eased, way[1] * eased - 0.1, way[2] * eased], UNTURNED).unwrap();
            world.step();
        }
        run(&mut world, 30);
        assert!(world.is_still());
        for (before, after) in before.iter().zip(positions(&world)) {
            assert!(
                distance([0, 1, 2].map(|axis| before[axis] + way[axis]), after) < slip,
                "{way:?}: {before:?} to {after:?}"
            );
        }
    }
}

#[test]
fn pieces_turn_with_a_turntable() {
    let (mut world, table) = on_platform();
    let before = drawn(&world);
    for step in 1..=600 {
        let (sin, cos) =
            ((1.0 - (step as f32 / 600.0 * std::f32::consts::PI).cos()) * std::f32::consts::FRAC_PI_8).sin_cos();
        world.move_collider(table, [0.0, -0.1, 0.0], [0.0, sin, 0.0, cos]).unwrap();
        world.step();
    }
    for (before, after) in before.meshes.iter().zip(&drawn(&world).meshes) {
        let ([x, y, z], actual) = (corners(before)[0], corners(after)[0]);
        assert!(distance([z, y, -x], actual) < 0.03, "{:?} is not {actual:?}", [z, y, -x]);
    }
}

#[test]
fn pieces_wake_and_fall_when_their_collider_goes() {
    let (mut world, platform) = on_platform();
    world.add_collider(&ColliderDef::floor(-3.0)).unwrap();
    world.remove_collider(platform).unwrap();
    run(&mut world, 240);
    assert!(world.is_still() && positions(&world).iter().all(|point| (-3.0..-2.7).contains(&point[1])));
    assert_eq!(world.remove_collider(platform), Err(Error::StaleId("collider")));
}

#[test]
fn a_fast_wall_pushes_pieces_and_does_not_pass_them() {
    let (mut world, _) = on_platform();
    let wall = world.add_collider(&ColliderDef::cuboid([0.02, 100.0, 100.0]).position([-9.0, 0.0, 0.0])).unwrap();
    for step in 1..=10 {
        world.move_collider(wall, [step as f32 * 1.5 - 9.0, 0.0, 0.0], UNTURNED).unwrap();
        world.step();
    }
    assert!(positions(&world).iter().all(|point| point[0] > 6.0));
}

#[test]
fn a_hit_gives_its_point_normal_speed_surface_and_tags() {
    let mut builder = MeshBuilder::default();
    let [_, stone] = [(); 2].map(|()| builder.add_material(Material::default()));
    let wall =
        [[2.0, -5.0, -5.0], [2.0, 5.0, -5.0], [2.0, 0.0, 5.0]].map(|corner| builder.add_vertex(Vertex::at(corner)));
    builder.add_face(&wall, stone);
    let shapes = [
        ColliderDef::mesh(&builder.build().unwrap()),
        ColliderDef::sphere(1.0).position([3.0, 0.0, 0.0]),
        ColliderDef::cuboid([2.0; 3]).position([3.0, 0.0, 0.0]),
    ];
    for (shape, surface) in shapes.into_iter().zip([stone, 0, 0]) {
        let mut world = World::default();
        let collider = world.add_collider(&shape.tag(7).damageable(true)).unwrap();
        let dart = effect(ball().gravity(0.0).speed(9.0).damage(25.0).hit_sound("thud"));
        let launch = world.emit(&dart, &EmitDef::default().toward([1.0, 0.0, 0.0]).tag(3)).unwrap();
        let events = run(&mut world, 60);
        let [(event, hit)] = hits(&events)[..] else { panic!("{events:?}") };
        assert!(distance(event.position, [2.0, 0.0, 0.0]) < 0.001 && distance(hit.normal, [-1.0, 0.0, 0.0]) < 0.001);
        assert!((hit.speed - 9.0).abs() < 0.001);
        assert_eq!(
            (event.launch, event.tag, hit.collider, hit.collider_tag, hit.surface, hit.damage),
            (launch, 3, collider, 7, surface, 25)
        );
        assert_eq!((&events[1].kind, events[1].position), (&EventKind::Sound("thud".into()), event.position));
    }
}

#[test]
fn hits_have_a_least_speed_and_a_cap_that_keeps_the_hardest() {
    let mut world = World::new(&WorldDef::default().most_hits(3).least_hit_speed(2.0)).unwrap();
    world.add_collider(&ColliderDef::floor(0.0)).unwrap();
    let flights = [5.0, 9.0, 3.0, 8.0, 7.0, 4.0]
        .map(|speed| throw(&mut world, ball().bounce(0.0), [0.0, 0.06, 0.0], [0.0, -speed, 0.0]));
    throw(&mut world, ball(), [0.0, 0.2, 0.0], [0.0; 3]);
    let events = run(&mut world, 60);
    assert_eq!(
        hits(&events).iter().map(|(_, hit)| hit.flight).collect::<Vec<_>>(),
        [flights[1], flights[3], flights[4]]
    );
}

#[test]
fn a_flight_meets_only_the_colliders_that_it_asks_for() {
    let kinds = [(Meets::Everything, 3.0), (Meets::Objects, 3.0), (Meets::Level, 2.0), (Meets::Damageable, 1.0)];
    for (meets, height) in kinds {
        let mut world = World::default();
        world.add_collider(&ColliderDef::floor(2.0).tag(2)).unwrap();
        world.add_collider(&ColliderDef::floor(3.0).object(true)).unwrap();
        world.add_collider(&ColliderDef::floor(1.0).damageable(true)).unwrap();
        let flight = throw(&mut world, ball().meets(meets), [0.0, 4.0, 0.0], [0.0; 3]);
        run(&mut world, 200);
        assert!((position(&world, flight)[1] - height - 0.05).abs() < 0.001, "{meets:?}");
    }
}

#[test]
fn a_model_breaks_in_the_pose_that_the_host_gives() {
    let rest = Mesh::cuboid([1.0; 3]).unwrap();
    let leaning: Vec<_> = rest.vertices().map(|Vertex { position: [x, y, z], .. }| [x + 4.0 * y, y, z]).collect();
    let pieces = Fracture::new(&rest.posed(&leaning, None).unwrap(), &CutDef::default().thickness(0.0)).unwrap();
    let mut world = World::default();
    world.shatter(&pieces, &ShatterDef::default()).unwrap();
    let points: Vec<_> = drawn(&world).meshes.iter().flat_map(corners).collect();
    assert!(points.iter().all(|[x, y, _]| (x - 4.0 * y).abs() < 0.501) && points.iter().any(|point| point[0] > 2.49));
}
