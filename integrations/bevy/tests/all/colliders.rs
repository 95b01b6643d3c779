use super::*;

fn heights(app: &App) -> impl Iterator<Item = f32> {
    simulation(app).flights().map(|flight| flight.position()[1])
}

#[test]
fn pieces_land_on_a_lift_ride_it_and_fall_when_it_goes() {
    let mut app = app();
    let (slab, cube) = (solid(&mut app, Cuboid::new(20.0, 1.0, 20.0)), solid(&mut app, Cuboid::from_length(0.5)));
    let world = app.world_mut();
    let lift = world
        .spawn((
            Transform::default(),
            Visibility::default(),
            DebrisCollider::default(),
            children![(slab, Transform::from_xyz(0.0, 1.5, 0.0))],
        ))
        .id();
    let entity = world.spawn((cube, Transform::from_xyz(0.0, 3.0, 0.0), Breakable::pieces(8))).id();
    shatter(&mut app, Shatter::new(entity));
    let mut hits = Vec::new();
    for _ in 0..240 {
        app.update();
        hits.extend(drain::<DebrisHit>(&mut app));
    }
    assert!(hits.len() >= 8);
    for hit in hits {
        assert_eq!((hit.collider, hit.source), (Some(lift), Some(entity)));
        assert!(hit.normal.y > 0.99 && (hit.position.y - 2.0).abs() < 0.01, "{hit:?}");
    }
    assert!(heights(&app).all(|y| (2.0..2.3).contains(&y)));

    for _ in 0..50 {
        app.world_mut().get_mut::<Transform>(lift).unwrap().translation.y += 0.01;
        app.update();
    }
    assert!(heights(&app).all(|y| (2.5..2.8).contains(&y)));
    app.world_mut().despawn(lift);
    run(&mut app, 64);
    assert!(heights(&app).count() == 8 && heights(&app).all(|y| y < 0.0));
}

#[test]
fn a_collider_follows_its_mesh_its_scale_and_its_being_broken() {
    let mut app = app();
    let (mesh, material) = solid(&mut app, Cuboid::default());
    let entity = app.world_mut().spawn((mesh.clone(), material, DebrisCollider::default(), frozen(2).keep(true))).id();
    let widths = |app: &mut App| -> Vec<f32> {
        run(app, 2);
        simulation(app)
            .colliders()
            .map(|collider| (2.0 * collider.transform.apply(collider.mesh.unwrap().bounds()[1])[0]).round())
            .collect()
    };
    assert_eq!(widths(&mut app), [1.0]);
    app.world_mut().resource_mut::<Assets<Mesh>>().insert(&mesh.0, Cuboid::from_length(3.0).into()).unwrap();
    assert_eq!(widths(&mut app), [3.0]);
    app.world_mut().entity_mut(entity).insert(Transform::from_scale(Vec3::splat(2.0)));
    assert_eq!(widths(&mut app), [6.0]);

    shatter(&mut app, Shatter::new(entity));
    assert_eq!((widths(&mut app), app.world().get(entity)), (vec![], Some(&Visibility::Hidden)));
    app.world_mut().entity_mut(entity).remove::<Broken>();
    assert_eq!((widths(&mut app), app.world().get(entity)), (vec![6.0], Some(&Visibility::Inherited)));
}

#[test]
fn the_hash_does_not_depend_on_entities_or_asset_ids() {
    let hash = |order: [f32; 3], spare: usize| {
        let mut app = app();
        for _ in 0..spare {
            let unused = solid(&mut app, Cuboid::default());
            app.world_mut().spawn(unused);
        }
        for x in order {
            app.world_mut().spawn((Transform::from_xyz(x, -1.0, 0.0), DebrisCollider::new(DebrisShape::Sphere(0.5))));
        }
        let cube = solid(&mut app, Cuboid::default());
        let entity = app.world_mut().spawn((cube, Breakable::pieces(8))).id();
        shatter(&mut app, Shatter::new(entity));
        run(&mut app, 10);
        simulation(&app).hash()
    };
    assert_eq!(hash([-1.0, 0.0, 1.0], 0), hash([1.0, -1.0, 0.0], 3));
}

#[test]
fn the_world_takes_the_fixed_rate() {
    let faster = |app: &mut App| _ = app.insert_resource(Time::<Fixed>::from_hz(128.0));
    let mut app = app_in(Path::new("assets"), (FlindersPlugin::default(), faster));
    run(&mut app, 8);
    assert_eq!((simulation(&app).step_rate(), simulation(&app).seconds()), (128, 0.125));
}

#[test]
fn a_capsule_is_met_on_its_own_layers() {
    use bevy_flinders::flinders::QueryDef;

    let mut app = app();
    let figure = DebrisCollider::new(DebrisShape::Capsule(0.3, 1.8)).collision_layers(4);
    app.world_mut().spawn((figure, Transform::from_xyz(0.0, 0.9, 0.0)));
    run(&mut app, 3);
    let top = |mask| {
        let hit = simulation(&app).cast_ray(
            [0.0, 5.0, 0.0],
            [0.0, -1.0, 0.0],
            9.0,
            &QueryDef::default().collision_mask(mask),
        );
        hit.unwrap().map(|hit| (hit.position[1] * 100.0).round())
    };
    assert_eq!([top(4), top(1)], [Some(180.0), None]);
}
