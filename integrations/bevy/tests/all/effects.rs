use std::fs::write;

use super::*;

fn puffs(count: u32) -> String {
    format!("version = 1\nsound = \"puff\"\n[[layer]]\nsprite = \"../art/dot.png\"\ncount = {count}\nlife = 0\n")
}

fn write_dot(path: &Path, side: u32) {
    let dot = bevy_flinders::flinders::Texture::new(side, side, vec![255; (side * side * 4) as usize]).unwrap();
    flinders_assets::write_png(path, &dot).unwrap();
}

fn has_texture(app: &App, side: u32) -> bool {
    app.world().resource::<Assets<Image>>().iter().any(|(_, image)| image.size() == UVec2::splat(side))
}

#[test]
fn an_effect_reloads_when_it_or_its_picture_is_edited() {
    let folder = tempfile::tempdir().unwrap();
    let [effect, picture] = ["effects/puff.effect.toml", "art/dot.png"].map(|name| folder.path().join(name));
    [&effect, &picture].iter().for_each(|path| std::fs::create_dir(path.parent().unwrap()).unwrap());
    write(&effect, puffs(3)).unwrap();
    write_dot(&picture, 5);
    let mut app = app_in(folder.path(), FlindersPlugin::default());
    let handle = app.world().resource::<AssetServer>().load("effects/puff.effect.toml");
    app.world_mut().spawn((Emitter::new(handle), Transform::from_xyz(1.0, 2.0, 3.0)));

    run_until(&mut app, "the effect", |app| simulation(app).flight_count() == 3);
    let sounds: Vec<_> = drain::<EffectSound>(&mut app).into_iter().map(|sound| (sound.name, sound.position)).collect();
    assert_eq!(sounds, [("puff".into(), Vec3::new(1.0, 2.0, 3.0))]);
    assert!(has_texture(&app, 5));
    assert_eq!(batches(&mut app).iter().map(|(_, mesh)| mesh.count_vertices()).collect::<Vec<_>>(), [12]);

    write(&effect, puffs(50)).unwrap();
    run_until(&mut app, "the edited effect", |app| simulation(app).flight_count() == 53);
    write_dot(&picture, 7);
    run_until(&mut app, "the edited picture", |app| has_texture(app, 7));
}

#[test]
fn a_missing_picture_fails_the_load_by_name() {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path().join("puff.effect.toml"), puffs(3).replace("../", "")).unwrap();
    let mut app = app_in(folder.path(), FlindersPlugin::default());
    let assets = app.world().resource::<AssetServer>().clone();
    let handle: Handle<EffectAsset> = assets.load("puff.effect.toml");
    run_until(&mut app, "the failure", |_| assets.load_state(&handle).is_failed());
    assert!(format!("{:?}", assets.load_state(&handle)).contains("dot.png"));
}

#[test]
fn an_emitter_follows_its_entity_and_stops_with_it() {
    use bevy_flinders::flinders::{Effect, EffectDef, Layer};

    let mut app = app();
    let trail = Effect::new(EffectDef::default().layer(Layer::default().count(0.0).rate(64.0).life(0.25))).unwrap();
    let trail = add(&mut app, trail);
    let entity = app.world_mut().spawn(Emitter::new(trail)).id();
    for step in 0..=40 {
        app.world_mut().entity_mut(entity).insert(Transform::from_xyz(step as f32, 0.0, 0.0));
        app.update();
    }
    assert!(simulation(&app).flights().last().unwrap().position()[0] >= 39.0);
    app.world_mut().despawn(entity);
    run(&mut app, 20);
    assert_eq!(simulation(&app).flight_count(), 0);
}

#[test]
fn a_one_shot_clears_up_after_itself() {
    let mut app = app();
    let sparks = add(&mut app, EffectAsset::preset("sparks").unwrap());
    let entity = app.world_mut().spawn(Emitter::once(sparks)).id();
    run(&mut app, 5);
    assert!(simulation(&app).flight_count() > 20 && (1..4).contains(&batches(&mut app).len()));
    run(&mut app, 160);
    assert!(app.world().get_entity(entity).is_err() && batches(&mut app).is_empty());
}

#[test]
fn a_light_and_a_beam_follow_what_the_game_changes() {
    use bevy_flinders::flinders::{Effect, EffectDef, Layer, Ribbon, RibbonKind};

    let mut app = app();
    let laser = EffectDef::default().ribbon(Ribbon::default().kind(RibbonKind::Beam).width(0.001));
    let laser = add(&mut app, Effect::new(laser.layer(Layer::default().life(0.25).light(2.0))).unwrap());
    let entity = app.world_mut().spawn((Emitter::new(laser), Transform::from_xyz(0.0, 0.0, -3.0))).id();
    let lights = |app: &mut App| {
        let mut query = app.world_mut().query::<(&PointLight, &Transform)>();
        Vec::from_iter(query.iter(app.world()).map(|(light, transform)| (light.range, transform.translation.z)))
    };
    run(&mut app, 3);
    assert_eq!(lights(&mut app), [(2.0, -3.0)]);

    app.world_mut().get_mut::<Emitter>(entity).unwrap().def =
        EmitDef::default().target([5.0, 0.0, -3.0]).tuning(Tuning::default().size(2.0));
    run(&mut app, 3);
    assert_eq!(lights(&mut app), [(4.0, -3.0)]);
    assert_bounds(&batches(&mut app)[0].1, [0.0, 0.0, -3.0], [5.0, 0.0, -3.0]);
    run(&mut app, 20);
    assert_eq!(lights(&mut app), []);
}

#[test]
fn a_decal_goes_with_the_pieces_of_what_it_was_on() {
    use bevy_flinders::flinders::{Decal, Effect, EffectDef};

    let mut app = app();
    let (cube, at) = (solid(&mut app, Cuboid::default()), Transform::from_xyz(0.0, -1.5, 0.0));
    let cube = app.world_mut().spawn((cube, at, frozen(12), DebrisCollider::default())).id();
    let stain = add(&mut app, Effect::new(EffectDef::default().decal(Decal::default().size(0.25))).unwrap());
    app.world_mut().spawn((Emitter::once(stain), Transform::from_xyz(0.0, -1.0, 0.0)));
    run(&mut app, 3);
    let (material, _) = batches(&mut app).remove(0);
    shatter(&mut app, Shatter::new(cube));
    run(&mut app, 3);
    assert_bounds(&batch_of(&mut app, &material), [-0.25, -1.0, -0.25], [0.25, -1.0, 0.25]);
}
