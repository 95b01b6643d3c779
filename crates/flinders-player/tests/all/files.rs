use std::path::Path;

use flinders_assets::{Model, SceneFile, Source};
use flinders_player::{LoneModel, Player, Request, Settings};

use crate::script::{BAR, CUBE, Script, file, open, open_from};

fn stars(count: &str) -> Source {
    file("stars.toml", &format!("version = 1\n[[layer]]\nsprite = 'star'\ncount = {count}\n"))
}

fn tetrahedron(side: f32, x: f32) -> Source {
    let corners = format!("v {x} 0 0\nv {} 0 0\nv {x} {side} 0\nv {x} 0 {side}\n", x + side);
    file("tetra.obj", &format!("{corners}f 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"))
}

fn click_newest(player: &mut Player) {
    let object = player.world().objects().last().unwrap();
    let corners = Vec::from_iter(object.mesh.vertices().map(|vertex| object.transform.apply(vertex.position)));
    player
        .click_on([0, 1, 2].map(|axis| corners.iter().map(|corner| corner[axis]).sum::<f32>() / corners.len() as f32));
}

#[test]
fn a_mistake_is_shown_while_the_last_good_version_runs() {
    let mut player = open_from(&stars("5"), "stars.toml");
    assert_eq!(Vec::from_iter(player.files()), [Path::new("stars.toml")]);
    player.frames(2);
    let before = player.draw().clone();

    player.reload(&stars("'many'"));
    player.reload(&stars("'many'"));
    assert_ne!(player.draw(), &before);
    assert!(matches!(&player.take_requests()[..], [Request::Warn(text)] if text.starts_with("stars.toml:4:")));
    player.frames(2);
    assert_eq!((player.world().steps(), player.world().flight_count()), (4, 5));

    player.drag([100.0, 100.0], [200.0, 120.0]);
    let camera = player.camera();
    player.reload(&stars("9"));
    player.frames(1);
    assert_eq!((player.mistake().is_some(), player.world().flight_count(), player.camera()), (false, 9, camera));
}

#[test]
fn a_model_of_any_size_and_place_is_there_to_smash() {
    for (side, x) in [(1.0, 0.0), (0.001, 0.0), (5000.0, -90_000.0), (2.0, 1e6)] {
        let mut player = open_from(&tetrahedron(side, x), "tetra.obj");
        click_newest(&mut player);
        player.frames(420);
        let world = player.world();
        assert!(world.flight_count() > 0 && world.resting_count() == world.flight_count(), "{side} at {x}");
    }
}

#[test]
fn a_models_own_scene_file_gives_it_the_size_that_it_is_played_at() {
    for (side, per_metre) in [(0.4, 1.0), (300.0, 100.0)] {
        let source = tetrahedron(side, 0.0);
        let lone = LoneModel::new(Model::read(&source, "tetra.obj").unwrap(), None).unwrap();
        let source = source.with_file("a.toml", lone.scene_file().into_bytes());
        let world = SceneFile::read(&source, "a.toml").unwrap().scene.world;
        assert_eq!((world.units_per_metre, world.gravity), (per_metre, 9.81));
        let mut player = open_from(&source, "tetra.obj");
        assert_eq!(player.world().objects().next().unwrap().transform.axes[0][0], 1.0 / per_metre);
        assert_eq!(warnings(&mut player).len(), usize::from(per_metre != 1.0));
    }
}

#[test]
fn a_dropped_model_joins_the_scene_and_its_past() {
    let mut player = open("cube.toml");
    player.frames(10);
    player.drop_file(&tetrahedron(300.0, 0.0), "tetra.obj");
    assert_eq!(player.world().objects().count(), 2);
    click_newest(&mut player);
    assert_eq!(Vec::from_iter(player.world().wrecks().map(|wreck| wreck.tag)), [2]);

    let smashed = player.hash();
    player.click(BAR[0]);
    assert_eq!((player.world().objects().count(), player.world().flight_count()), (1, 0));
    player.click(BAR[1]);
    assert_eq!(player.hash(), smashed);
    player.reload(&file("cube.toml", CUBE));
    assert_eq!(player.world().objects().count(), 2);
}

#[test]
fn a_bad_file_is_named_and_changes_nothing() {
    let (source, mut player) = (file("bad.glb", "glTF, but no more"), open("green"));
    let before = player.hash();
    player.drop_file(&source, "bad.glb");
    assert!(matches!(&player.take_requests()[..], [Request::Warn(text)] if text.starts_with("bad.glb: ")));
    assert_eq!(player.hash(), before);
    assert!(Player::open(&source, "bad.glb", &Settings::default()).unwrap_err().to_string().starts_with("bad.glb: "));
}

#[test]
fn a_model_plays_its_weight_animation_and_then_its_other_morphs() {
    let gltf = r#"{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 0}]}], "weights": [0.75]}],
        "animations": [{"channels": [{"sampler": 0, "target": {"node": 0, "path": "weights"}}],
            "samplers": [{"input": 1, "output": 1}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"},
            {"bufferView": 0, "byteOffset": 8, "componentType": 5126, "count": 2, "type": "SCALAR"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}], "buffers": [{"uri": "sail.bin", "byteLength": 36}]}"#;
    let floats = [0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0].map(f32::to_le_bytes).concat();
    let mut player = open_from(&file("sail.gltf", gltf).with_file("sail.bin", floats), "sail.gltf");
    let weights = |player: &Player| player.world().morph_weights(player.world().objects().next().unwrap().id).unwrap();
    player.frames(30);
    assert_eq!(weights(&player), [0.5]);
    player.tap('m');
    player.frames(30);
    assert_eq!(weights(&player), [0.75]);
}

fn warnings(player: &mut Player) -> Vec<String> {
    let text = |request| if let Request::Warn(text) = request { Some(text) } else { None };
    player.take_requests().into_iter().filter_map(text).collect()
}

#[test]
fn no_file_of_a_drop_is_passed_over_in_silence() {
    let source = tetrahedron(1.0, 0.0)
        .with_file("b.obj", b"mtllib b.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n".as_slice())
        .with_file("b.mtl", b"newmtl red\nKd 1 0 0\n".as_slice())
        .with_file("notes.md", b"# To do".as_slice())
        .with_file("cube.toml", CUBE.as_bytes())
        .with_file("other.toml", CUBE.as_bytes());
    let mut player = open("race");
    player.drop_files(&source, &["b.mtl", "tetra.obj", "notes.md", "b.obj"].map(Into::into));
    assert_eq!(player.world().objects().count(), 2);
    assert!(matches!(&warnings(&mut player)[..], [text] if text.starts_with("notes.md: ") && text.contains("OBJ")));

    player.drop_files(&source, &["b.obj", "other.toml", "cube.toml"].map(Into::into));
    assert_eq!((player.title().as_str(), player.world().objects().count()), ("cube - Flinders", 2));
    assert!(matches!(&warnings(&mut player)[..], [text] if text.starts_with("other.toml: it was not opened")));

    player.frames(5);
    player.drop_file(&source, "notes.md");
    assert_eq!((player.world().steps(), warnings(&mut player).len()), (6, 1), "the round goes on");
}

#[test]
fn a_world_that_is_too_small_says_so() {
    let text = CUBE.replace("collectable = true", "cut = 'chunks', pieces = 90") + "[world]\ncapacity = 20";
    let mut player = open_from(&file("cube.toml", &text), "cube.toml");
    assert!(warnings(&mut player)[0].contains("`pieces` is 90, but the world holds only 20"));
    click_newest(&mut player);
    player.frames(5);
    assert!(matches!(&warnings(&mut player)[..], [text] if text.contains("the world is full")));
}

#[test]
fn an_alias_stands_for_a_preset_or_for_a_missing_file() {
    let scene = b"version = 1\n[[trigger]]\neffects = ['explosion', 'elsewhere.toml']";
    let source = stars("7").with_file("scene.toml", scene.as_slice()).with_alias("explosion", "stars.toml");
    let source = source.with_alias("elsewhere.toml", "stars.toml");
    let mut player = open_from(&source, "scene.toml");
    player.frames(1);
    assert_eq!(player.world().flight_count(), 14);
}
