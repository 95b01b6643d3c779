use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};

use super::*;

fn bricks() -> Breakable {
    Breakable::made_of(Substance::brickwork()).structure(StructureDef::default())
}

fn simulation_mut(app: &mut App) -> Mut<'_, FlindersWorld> {
    app.world_mut().resource_mut()
}

fn found_at(app: &mut App, x: f32) -> Option<Entity> {
    let world = simulation_mut(app);
    let hit = world.cast_ray([x, 1.0, 3.0], [0.0, 0.0, -1.0], 9.0, &QueryDef::default().pieces(false)).unwrap()?;
    let bevy_flinders::flinders::Found::Collider(collider) = hit.found else { return None };
    world.collider_entity(collider)
}

#[test]
fn a_wall_is_holed_rolled_back_mended_and_shattered() {
    let mut app = app();
    let (mesh, material) = solid(&mut app, Cuboid::new(3.0, 2.0, 0.2));
    app.world_mut().spawn(DebrisCollider::new(DebrisShape::Floor));
    let parts = (mesh, material.clone(), Transform::from_xyz(0.0, 1.0, 0.0), DebrisCollider::default());
    let wall = app.world_mut().spawn((parts, bricks().keep(true))).id();
    let is_whole = |app: &mut App| {
        let entity = app.world().entity(wall);
        !entity.contains::<Holed>() && entity.get() == Some(&Visibility::Inherited) && found_at(app, 0.0) == Some(wall)
    };
    run(&mut app, 2);
    assert!(is_whole(&mut app) && batches(&mut app).is_empty());
    let snapshot = simulation(&app).clone();

    let hole = |app: &mut App| {
        simulation_mut(app).hit([0.0, 1.0, 0.1], [0.0, 0.0, -1.0], &Blow::default()).unwrap();
        run(app, 2);
        assert!((0.7..0.98).contains(&app.world().get::<Holed>(wall).unwrap().share()));
        assert_eq!([0.0, 1.2].map(|x| found_at(app, x)), [None, Some(wall)]);
        assert_eq!(app.world().get(wall), Some(&Visibility::Hidden));
    };
    hole(&mut app);
    let [least, greatest] = bounds(&batch_of(&mut app, &material));
    assert!((greatest - least).xy().abs_diff_eq(Vec2::new(3.0, 2.0), 0.01));
    app.insert_resource(snapshot);
    app.update();
    assert!(is_whole(&mut app) && batches(&mut app).is_empty());

    hole(&mut app);
    simulation_mut(&mut app).mend(wall);
    app.update();
    assert!(is_whole(&mut app));

    shatter(&mut app, Shatter::new(wall));
    app.update();
    assert!(app.world().entity(wall).contains::<Broken>() && found_at(&mut app, 1.2).is_none());
    app.world_mut().entity_mut(wall).remove::<Broken>();
    app.update();
    assert!(is_whole(&mut app));
    app.world_mut().despawn(wall);
    app.update();
    assert_eq!(simulation(&app).objects().count(), 0);
}

#[test]
fn a_structure_of_which_nothing_stands_is_despawned() {
    let mut app = app();
    let look = solid(&mut app, Cuboid::new(0.5, 0.25, 0.2));
    let wall = app.world_mut().spawn((look, bricks())).id();
    run(&mut app, 2);
    simulation_mut(&mut app).hit([0.0; 3], [0.0, 0.0, -1.0], &Blow::default().reach(2.0)).unwrap();
    run(&mut app, 2);
    assert!(app.world().get_entity(wall).is_err() && simulation(&app).flight_count() > 0);
}

#[test]
fn the_scene_that_every_host_plays_has_the_same_hash() {
    let mut app = app_in(Path::new("assets"), FlindersPlugin::default().in_schedule(Last));
    app.insert_resource(FlindersWorld::new(&WorldDef::default()).unwrap());
    let mut add_box = |size: [f32; 3], at: [f32; 3], breakable: Breakable| {
        let corner = |index: usize| [0, 1, 2].map(|axis| size[axis] * ((index >> axis & 1) as f32 - 0.5));
        let indices = [
            0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6,
        ];
        let mesh = Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, Vec::from_iter((0..8).map(corner)))
            .with_inserted_indices(Indices::U16(indices.into()));
        let mesh = Mesh3d(add(&mut app, mesh));
        app.world_mut().spawn((mesh, Transform::from_translation(at.into()), breakable)).id()
    };
    add_box([3.0, 2.0, 0.25], [0.0, 1.0, -2.0], bricks());
    let stone = CutDef::default().made_of(Substance::stone()).pieces(24);
    let block = add_box([1.0; 3], [0.0, 0.5, 1.0], Breakable::default().cut(stone));
    app.world_mut().spawn(DebrisCollider::new(DebrisShape::Floor));
    run(&mut app, 10);
    shatter(&mut app, Shatter::new(block).struck(Vec3::new(0.0, 0.5, 1.5)));
    run(&mut app, 30);
    simulation_mut(&mut app).hit([0.5, 1.25, -1.875], [0.0, 0.0, -1.0], &Blow::default()).unwrap();
    run(&mut app, 30);
    simulation_mut(&mut app).emit(&EffectAsset::preset("explosion").unwrap(), &EmitDef::at([0.0, 0.25, 0.0])).unwrap();
    run(&mut app, 110);
    assert_eq!(format!("{:016x}", simulation(&app).hash()), include_str!("../../../scene.hash").trim());
}
