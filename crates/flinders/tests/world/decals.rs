use flinders::*;

use crate::support::*;

const UP: [f32; 3] = [0.0, 1.0, 0.0];

fn stain(decal: Decal) -> Effect {
    Effect::new(EffectDef::default().decal(decal)).unwrap()
}

fn mark(world: &mut World, decal: Decal, at: [f32; 3], normal: [f32; 3]) -> LaunchId {
    world.emit(&stain(decal), &EmitDef::at(at).toward(normal)).unwrap()
}

/// Each triangle's corners in the world, with their places in the picture.
fn triangles(list: &DrawList) -> Vec<[([f32; 3], [f32; 2]); 3]> {
    let of = |decal: &DrawDecal| -> Vec<_> {
        let place = |corner: DecalVertex| (decal.transform.apply(corner.position), corner.uv);
        list.vertices_of(decal).as_chunks::<3>().0.iter().map(|corners| corners.map(place)).collect()
    };
    list.decals.iter().flat_map(of).collect()
}

fn points(world: &World) -> Vec<[f32; 3]> {
    triangles(&drawn(world)).into_iter().flatten().map(|corner| corner.0).collect()
}

/// By Heron's formula.
fn area(world: &World) -> f64 {
    let one = |[a, b, c]: [([f32; 3], [f32; 2]); 3]| {
        let sides = [distance(a.0, b.0), distance(b.0, c.0), distance(c.0, a.0)];
        let half = sides.iter().sum::<f64>() / 2.0;
        sides.iter().fold(half, |product, side| product * (half - side)).max(0.0).sqrt()
    };
    triangles(&drawn(world)).into_iter().map(one).sum()
}

#[test]
fn one_on_flat_ground_is_a_square_however_the_ground_is_divided() {
    for collider in [ColliderDef::floor(0.0), ColliderDef::mesh(&ground(4.0, 37, |_, _| 0.0))] {
        let mut world = World::default();
        world.add_collider(&collider).unwrap();
        mark(&mut world, Decal::default().size(0.5).aspect(2.0).roll(30.0), [0.1, 0.0, 0.2], UP);
        assert!((area(&world) - 2.0).abs() < 1e-3, "{}", area(&world));
        assert!(points(&world).iter().all(|point| point[1].abs() < 1e-4));
    }
}

#[test]
fn it_folds_over_an_edge_with_no_stretch_and_no_overhang() {
    let mut world = World::default();
    world.add_collider(&ColliderDef::cuboid([2.0; 3]).position([0.0, -1.0, 0.0])).unwrap();
    mark(&mut world, Decal::default().size(0.3), [0.9, 0.0, 0.0], UP);
    assert!((area(&world) - 0.36).abs() < 1e-3, "{}", area(&world));
    for [a, b, c] in triangles(&drawn(&world)) {
        for ((from, from_uv), (to, to_uv)) in [(a, b), (b, c), (c, a)] {
            let in_picture = 0.6 * (from_uv[0] - to_uv[0]).hypot(from_uv[1] - to_uv[1]);
            assert!((distance(from, to) - f64::from(in_picture)).abs() < 1e-3);
            assert!(
                from[0] < 1.0001 && from[1] < 1e-4 && (from[0] > 0.9999 || from[1] > -1e-4),
                "{from:?} is off the box"
            );
        }
    }
    let lowest = points(&world).iter().map(|point| point[1]).fold(0.0, f32::min);
    assert!((lowest + 0.2).abs() < 1e-3, "{lowest}");
}

#[test]
fn it_climbs_the_near_side_of_a_wall_and_not_the_far_side() {
    let mut world = floored();
    world.add_collider(&ColliderDef::cuboid([0.1, 2.0, 2.0]).position([0.25, 1.0, 0.0])).unwrap();
    mark(&mut world, Decal::default().size(0.5), [0.0; 3], UP);
    let raised = Vec::from_iter(points(&world).into_iter().filter(|point| point[1] > 0.01));
    assert!(
        !raised.is_empty() && raised.iter().all(|point| (point[0] - 0.2).abs() < 1e-3 && point[1] < 0.301),
        "{raised:?}"
    );
    assert_eq!(world.decal_count(), 1);
}

#[test]
fn it_lies_on_a_ball_and_on_the_back_of_a_sheet_and_not_in_the_air() {
    let mut world = World::default();
    world.add_collider(&ColliderDef::sphere(1.0)).unwrap();
    mark(&mut world, Decal::default().size(0.3), [3.0, 0.0, 0.0], [1.0, 0.0, 0.0]);
    assert_eq!(world.decal_count(), 0);
    mark(&mut world, Decal::default().size(0.3), [1.0, 0.0, 0.0], [1.0, 0.0, 0.0]);
    assert!(points(&world).iter().all(|&point| (distance(point, [0.0; 3]) - 1.0).abs() < 0.005));
    assert!((area(&world) - 0.36).abs() < 0.02, "{}", area(&world));

    let mut world = World::default();
    world.add_collider(&ColliderDef::mesh(&ground(4.0, 3, |_, _| 0.0))).unwrap();
    mark(&mut world, Decal::default().size(0.5), [0.0; 3], [0.0, -1.0, 0.0]);
    let list = drawn(&world);
    assert!((area(&world) - 1.0).abs() < 1e-3);
    assert!(list.decals[0].transform.apply_to_direction(list.decal_vertices[0].normal)[1] < 0.0);
}

#[test]
fn a_hit_leaves_one_that_rides_its_collider_and_goes_with_it() {
    let mut world = World::default();
    let lift = world.add_collider(&ColliderDef::cuboid([4.0, 1.0, 4.0]).position([0.0, -0.5, 0.0])).unwrap();
    throw(&mut world, ball().ends_on(EndsOn::Hit).on_hit(&stain(Decal::default())), [1.0, 0.5, 0.0], [0.0; 3]);
    run(&mut world, 30);
    assert!(distance(drawn(&world).decals[0].transform.translation, [1.0, 0.0, 0.0]) < 1e-3 && world.is_still());

    let half = 0.5f32.sqrt();
    world.move_collider(lift, [0.0, 1.5, 0.0], [0.0, half, 0.0, half]).unwrap();
    run(&mut world, 1);
    assert!(distance(drawn(&world).decals[0].transform.translation, [0.0, 2.0, -1.0]) < 1e-3);
    let mut list = DrawList::default();
    world.draw_between(0.5, &mut list);
    assert!((list.decals[0].transform.translation[1] - 1.0).abs() < 1e-3);

    world.remove_collider(lift).unwrap();
    assert!(world.decal_count() == 0 && drawn(&world).decals.is_empty());
}

#[test]
fn it_breaks_with_what_it_is_on_and_each_part_stays_on_its_piece() {
    for is_object in [true, false] {
        let (mut world, pieces, place) = (floored(), crate_in(30), Transform::at([0.0, 0.5, 0.0]));
        let collider =
            world.add_collider(&ColliderDef::cuboid([1.0; 3]).position([0.0, 0.5, 0.0]).object(true)).unwrap();
        let object = is_object
            .then(|| world.add_object(&ObjectDef::breakable(&pieces).transform(place).collider(collider)).unwrap());
        mark(&mut world, Decal::default().size(0.4), [0.0, 0.5, 0.5], [0.0, 0.0, 1.0]);
        if let Some(object) = object {
            world.explode(object, None).unwrap();
        } else {
            let launch = world.shatter(&pieces, &standing()).unwrap();
            world.pass_decals(collider, launch).unwrap();
            world.remove_collider(collider).unwrap();
        }
        assert!(drawn(&world).decals.len() > 2 && world.decal_count() == 1);
        run(&mut world, 20);
        assert!((area(&world) - 0.64).abs() < 0.01, "{}", area(&world));
        let list = drawn(&world);
        for [a, b, c] in triangles(&list).into_iter().map(|corners| corners.map(|corner| corner.0.map(f64::from))) {
            let cross = |i: usize, j: usize| (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]);
            let normal = [cross(1, 2), cross(2, 0), cross(0, 1)];
            let length = distance(normal, [0.0; 3]);
            let normal = normal.map(|entry| entry / length);
            let above = [0, 1, 2].map(|axis| (a[axis] + b[axis] + c[axis]) / 3.0 + normal[axis] * 0.01);
            let is_under = |piece: &DrawMesh| {
                piece.cast(above, normal.map(|entry| -entry)).is_some_and(|hit| (hit.distance - 0.01).abs() < 1e-3)
            };
            assert!(length < 1e-4 || list.meshes.iter().any(is_under));
        }
    }
}

#[test]
fn it_waits_grows_plays_fades_and_ends() {
    let mut world = floored();
    let look = LayerLook::Sprites(vec![sequence(4, 10, false)]);
    mark(
        &mut world,
        Decal::default().look(look).size(0.5).delay(0.5).grow(1.0).life(4.0).fit_frames(true),
        [0.0; 3],
        UP,
    );
    run(&mut world, 29);
    assert!(drawn(&world).decals.is_empty());
    run(&mut world, 31);
    assert!((area(&world) - 0.875 * 0.875).abs() < 1e-3, "{}", area(&world));
    run(&mut world, 180);
    let decal = &drawn(&world).decals[0];
    assert!((area(&world) - 1.0).abs() < 1e-3 && (decal.tint[3] - 0.5).abs() < 1e-3 && decal.sprite == sprite(3));
    run(&mut world, 29);
    assert!(world.decal_count() == 1 && !world.is_still());
    run(&mut world, 1);
    assert!(world.decal_count() == 0 && world.is_still());
}

#[test]
fn the_oldest_make_room_and_a_launch_takes_its_own_away() {
    let mut world = World::new(&WorldDef::default().most_decals(3)).unwrap();
    world.add_collider(&ColliderDef::floor(0.0)).unwrap();
    let launches = [0.0, 1.0, 2.0, 3.0, 4.0].map(|x| mark(&mut world, Decal::default(), [x, 0.0, 0.0], UP));
    let places = |world: &World| Vec::from_iter(drawn(world).decals.iter().map(|decal| decal.transform.translation[0]));
    assert_eq!(places(&world), [2.0, 3.0, 4.0]);
    world.discard(launches[3]).unwrap();
    assert_eq!((places(&world), world.discard(launches[3])), (vec![2.0, 4.0], Err(Error::StaleId("launch"))));
}

#[test]
fn a_batch_has_it_lit_and_just_in_front_of_its_surface() {
    let (mut world, mut batcher) = (floored(), Batcher::default());
    (0..5).for_each(|x| _ = mark(&mut world, Decal::default(), [x as f32, 0.0, 0.0], UP));
    batcher.fill(&drawn(&world), &Viewpoint::looking_at([0.0, 2.0, 3.0], [0.0; 3], UP).unwrap());
    let [batch] = batcher.batches() else { panic!("they share a look") };
    assert!(batch.is_decals() && batch.blend() == Blend::Alpha && !batch.material().unwrap().unlit);
    assert!(batcher.vertices().iter().all(|vertex| (1e-3..1e-2).contains(&vertex.position[1]) && vertex.normal == UP));
}
