use std::f32::consts::FRAC_PI_2;

use bevy::camera::primitives::Aabb;
use bevy::gltf::{GltfMaterialName, GltfMeshName, GltfSceneName};
use bevy::mesh::morph::{MeshMorphWeights, MorphAttributes};
use bevy::mesh::skinning::SkinnedMeshInverseBindposes;
use bevy_flinders::flinders;

use super::*;

#[test]
fn pieces_keep_the_material_and_the_transform() {
    let mut app = app();
    let (mesh, material) = solid(&mut app, Cuboid::new(2.0, 1.0, 1.0));
    let parent = app.world_mut().spawn((Transform::from_xyz(10.0, 0.0, 0.0), Visibility::default())).id();
    let transform = Transform::from_xyz(0.0, 3.0, 0.0)
        .with_rotation(Quat::from_rotation_z(FRAC_PI_2))
        .with_scale(Vec3::new(2.0, 1.0, -1.0));
    let entity = app.world_mut().spawn((mesh, material.clone(), transform, frozen(30), ChildOf(parent))).id();
    shatter(&mut app, Shatter::new(entity));
    shatter(&mut app, Shatter::new(entity));
    app.update();
    assert!(app.world().get_entity(entity).is_err());
    assert_eq!((simulation(&app).flight_count(), batches(&mut app).len()), (30, 2));
    let outside = batch_of(&mut app, &material);
    assert_bounds(&outside, [9.5, 1.0, -0.5], [10.5, 5.0, 0.5]);
    let faces_outwards = |triangle: Triangle3d| {
        triangle.normal().ok().is_none_or(|normal| normal.dot(triangle.centroid() - Vec3::new(10.0, 3.0, 0.0)) > 0.0)
    };
    assert!(outside.triangles().unwrap().all(faces_outwards));
}

#[test]
fn many_breaks_share_meshes_but_not_each_others_materials() {
    let mut app = app();
    let looks = [(); 2].map(|()| solid(&mut app, Cuboid::default()));
    for index in 0..10 {
        let place = Transform::from_xyz(index as f32 * 2.0, (index % 2) as f32 * 5.0, 0.0);
        let entity = app.world_mut().spawn((looks[index % 2].clone(), place, frozen(10))).id();
        shatter(&mut app, Shatter::new(entity));
    }
    app.update();
    assert_eq!((simulation(&app).flight_count(), batches(&mut app).len()), (100, 3));
    let mut meshes = app.world_mut().query_filtered::<&Mesh3d, With<DebrisBatch>>();
    assert_eq!(std::collections::HashSet::<_>::from_iter(meshes.iter(app.world()).map(|mesh| mesh.id())).len(), 2);
    assert_bounds(&batch_of(&mut app, &looks[0].1), [-0.5; 3], [16.5, 0.5, 0.5]);
    assert_bounds(&batch_of(&mut app, &looks[1].1), [1.5, 4.5, -0.5], [18.5, 5.5, 0.5]);
}

#[test]
fn a_skinned_and_morphed_mesh_breaks_in_its_pose() {
    let mut app = app();
    let bar = Mesh::from(Cuboid::new(1.0, 2.0, 1.0));
    let corners = bar.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().unwrap().to_vec();
    let joints = corners.iter().map(|corner| [u16::from(corner[1] > 0.0), 0, 0, 0]).collect();
    let deeper =
        corners.iter().map(|corner| MorphAttributes::new(Vec3::Z * corner[2], Vec3::ZERO, Vec3::ZERO)).collect();
    let bar = bar
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_INDEX, VertexAttributeValues::Uint16x4(joints))
        .with_inserted_attribute(Mesh::ATTRIBUTE_JOINT_WEIGHT, vec![[1.0f32, 0.0, 0.0, 0.0]; corners.len()])
        .with_morph_targets(deeper);
    let (mesh, material) = solid(&mut app, bar);
    let inverse_bindposes =
        add::<SkinnedMeshInverseBindposes>(&mut app, vec![Mat4::IDENTITY, Mat4::from_translation(-Vec3::Y)]);

    let world = app.world_mut();
    let root = world.spawn((Transform::from_xyz(0.0, 10.0, 0.0), frozen(12))).id();
    let hip = world.spawn((Transform::IDENTITY, ChildOf(root))).id();
    let neck = world.spawn((Transform::from_xyz(0.0, 1.0, 0.0), ChildOf(hip))).id();
    let skin = SkinnedMesh { inverse_bindposes, joints: vec![hip, neck] };
    world.spawn((mesh, material.clone(), skin, MeshMorphWeights::Value { weights: vec![1.0] }, ChildOf(root)));
    app.update();
    app.world_mut().entity_mut(neck).insert(Transform::from_xyz(2.0, 3.0, 0.0));
    shatter(&mut app, Shatter::new(root));
    app.update();
    assert_bounds(&batch_of(&mut app, &material), [-0.5, 9.0, -1.0], [2.5, 13.0, 1.0]);
}

#[test]
fn a_gltf_scene_breaks_with_each_of_its_materials() {
    let folder = tempfile::tempdir().unwrap();
    let domino = flinders::Mesh::domino(2.0, [3, 5]).unwrap();
    std::fs::write(folder.path().join("domino.glb"), flinders_assets::mesh_to_glb(&domino, [0.0; 3]).unwrap()).unwrap();
    let mut app = app_in(folder.path(), FlindersPlugin::default());
    // What Bevy's `reflect_auto_register` feature would do.
    macro_rules! register { ($($kind:ty),*) => { $(app.register_type::<$kind>();)* } }
    register!(
        Transform,
        GlobalTransform,
        TransformTreeChanged,
        Visibility,
        InheritedVisibility,
        ViewVisibility,
        Name,
        Children,
        ChildOf
    );
    register!(Mesh3d, Aabb, GltfMeshName, GltfMaterialName, GltfSceneName, bevy::camera::visibility::VisibilityClass);

    let scene = app.world().resource::<AssetServer>().load("domino.glb#Scene0");
    let entity = app.world_mut().spawn((WorldAssetRoot(scene), frozen(20))).id();
    shatter(&mut app, Shatter::new(entity));
    assert_eq!(simulation(&app).flight_count(), 0, "it has not loaded, and stays whole");
    let mut parts = app.world_mut().query::<&MeshMaterial3d<StandardMaterial>>();
    run_until(&mut app, "the scene", |app| parts.iter(app.world()).count() == 2);
    let materials: Vec<_> = parts.iter(app.world()).map(|material| material.0.clone()).collect();
    shatter(&mut app, Shatter::new(entity));
    app.update();
    let found: Vec<_> = materials.iter().map(|material| bounds(&batch_of(&mut app, material))).collect();
    let [least, greatest] = domino.bounds().map(Vec3::from);
    assert!(
        found[0][0].min(found[1][0]).abs_diff_eq(least, 0.01)
            && found[0][1].max(found[1][1]).abs_diff_eq(greatest, 0.01)
    );
}

#[test]
fn drawing_moves_between_steps() {
    let mut app = app();
    let (mesh, material) = solid(&mut app, Cuboid::default());
    let entity = app.world_mut().spawn((mesh, material.clone(), frozen(4))).id();
    shatter(&mut app, Shatter::new(entity).velocity(Vec3::X * 6.4));
    run(&mut app, 2);
    app.insert_resource(TimeUpdateStrategy::ManualDuration(STEP / 4));
    let places = [(); 9].map(|()| {
        app.update();
        bounds(&batch_of(&mut app, &material))[0].x
    });
    assert!(places.windows(2).all(|pair| (pair[1] - pair[0] - 0.025).abs() < 0.001), "{places:?}");
}

#[test]
fn a_normal_map_gets_the_tangents_that_bevy_would_make() {
    let mut app = app();
    let normal_map_texture = Some(add(&mut app, Image::default()));
    let material = add(&mut app, StandardMaterial { normal_map_texture, ..default() });
    let mesh = add(&mut app, Cuboid::default());
    let entity = app.world_mut().spawn((Mesh3d(mesh), MeshMaterial3d(material.clone()), frozen(1))).id();
    shatter(&mut app, Shatter::new(entity));
    app.update();
    let ours = batch_of(&mut app, &material);
    let theirs = ours.clone().with_generated_tangents().unwrap();
    let [ours, theirs] = [ours, theirs].map(|mesh| match mesh.attribute(Mesh::ATTRIBUTE_TANGENT) {
        Some(VertexAttributeValues::Float32x4(tangents)) => tangents.clone(),
        _ => panic!("there are no tangents"),
    });
    assert!(ours.into_iter().zip(theirs).all(|(a, b)| Vec4::from(a).abs_diff_eq(b.into(), 0.01)));
}

#[derive(Asset, TypePath, bevy::render::render_resource::AsBindGroup, Clone)]
struct Toon {}

impl Material for Toon {}

#[test]
fn pieces_keep_a_custom_material() {
    let mut app =
        app_in(Path::new("assets"), (MaterialPlugin::<Toon>::default(), FlindersPlugin::default().material::<Toon>()));
    let (mesh, toon) = (add(&mut app, Cuboid::default()), add::<Toon>(&mut app, Toon {}));
    let entity = app.world_mut().spawn((Mesh3d(mesh), MeshMaterial3d(toon.clone()), frozen(5))).id();
    shatter(&mut app, Shatter::new(entity));
    app.update();
    let mut query = app.world_mut().query_filtered::<&MeshMaterial3d<Toon>, With<DebrisBatch>>();
    assert_eq!(query.single(app.world()).unwrap().0, toon);
}

#[test]
fn what_cannot_break_stays_whole() {
    let mut app = app();
    let wrong_index = Mesh::from(Cuboid::default()).with_inserted_indices(bevy::mesh::Indices::U16(vec![0, 1, 999]));
    let cases = [
        (wrong_index, Vec3::ZERO),
        (Cuboid::default().into(), Vec3::NAN),
        (Cuboid::default().into(), Vec3::splat(1e9)),
    ];
    for (mesh, place) in cases {
        let look = solid(&mut app, mesh);
        let entity = app
            .world_mut()
            .spawn((look, Transform::from_translation(place), Breakable::default(), DebrisCollider::default()))
            .id();
        shatter(&mut app, Shatter::new(entity));
        app.update();
        assert!(app.world().get_entity(entity).is_ok());
    }
    assert_eq!((simulation(&app).flight_count(), simulation(&app).colliders().count()), (0, 0));
}

#[derive(Asset, TypePath, bevy::render::render_resource::AsBindGroup, Clone)]
struct Wobble {}

impl Material for Wobble {
    fn vertex_shader() -> bevy::shader::ShaderRef {
        Handle::default().into()
    }
}

#[test]
fn a_vertex_shader_of_the_games_own_gets_no_joints() {
    let plugins = (MaterialPlugin::<Wobble>::default(), FlindersPlugin::default().material::<Wobble>());
    let mut app = app_in(Path::new("assets"), plugins);
    let (mesh, wobble) = (add(&mut app, Cuboid::default()), add::<Wobble>(&mut app, Wobble {}));
    let entity = app.world_mut().spawn((Mesh3d(mesh), MeshMaterial3d(wobble), frozen(5))).id();
    shatter(&mut app, Shatter::new(entity).velocity(Vec3::X * 6.4));
    run(&mut app, 11);
    let mut query =
        app.world_mut().query_filtered::<(&Mesh3d, &Transform, Has<SkinnedMesh>), With<MeshMaterial3d<Wobble>>>();
    let (mut least, mut count) = (Vec3::MAX, 0);
    for (mesh, &transform, is_skinned) in query.iter(app.world()) {
        let mesh = app.world().resource::<Assets<Mesh>>().get(mesh).unwrap();
        (least, count) =
            (least.min(bounds(&posed(app.world(), mesh, transform, None))[0]), count + u32::from(!is_skinned));
    }
    assert!(count == 5 && least.abs_diff_eq(Vec3::new(0.5, -0.5, -0.5), 0.02), "{count} {least}");
}

#[test]
fn more_pieces_than_a_skin_has_joints_are_drawn_again_after_the_game_despawns_them() {
    let mut app = app();
    let (mesh, material) = solid(&mut app, Cuboid::new(4.0, 2.0, 1.0));
    let entity = app.world_mut().spawn((mesh, material.clone(), frozen(300))).id();
    shatter(&mut app, Shatter::new(entity));
    for _ in 0..2 {
        app.update();
        let area: f32 = batch_of(&mut app, &material).triangles().unwrap().map(|triangle| triangle.area()).sum();
        assert!((area - 28.0).abs() < 0.01, "{area}");
        let mut query = app.world_mut().query_filtered::<(Entity, &SkinnedMesh), With<DebrisBatch>>();
        assert!(query.iter(app.world()).all(|(_, skin)| skin.joints.len() <= 256));
        let entity = query.iter(app.world()).next().unwrap().0;
        app.world_mut().despawn(entity);
    }
}

#[test]
fn what_is_asleep_is_not_touched_and_a_piece_that_breaks_again_keeps_its_material() {
    let mut app = app();
    let (mesh, material) = solid(&mut app, Cuboid::default());
    app.world_mut().spawn(DebrisCollider::new(DebrisShape::Floor));
    let entity =
        app.world_mut().spawn((mesh, material.clone(), Transform::from_xyz(0.0, 0.5, 0.0), Breakable::pieces(2))).id();
    shatter(&mut app, Shatter::new(entity));
    run(&mut app, 400);
    let mut moved = app.world_mut().query_filtered::<(), Changed<GlobalTransform>>();
    app.world_mut().clear_trackers();
    app.world_mut().run_schedule(PostUpdate);
    assert_eq!((simulation(&app).resting_count(), moved.iter(app.world()).count()), (2, 0));

    let mut world = app.world_mut().resource_mut::<FlindersWorld>();
    for flight in Vec::from_iter(world.flights().map(|flight| flight.id())) {
        world.break_piece(flight, None).unwrap();
    }
    run(&mut app, 2);
    let area: f32 = batch_of(&mut app, &material).triangles().unwrap().map(|triangle| triangle.area()).sum();
    assert!((area - 6.0).abs() < 0.05, "{area}");
    assert!(simulation(&app).flights().all(|flight| simulation(&app).launch_entity(flight.launch()) == Some(entity)));
}
