//! A model stands as a viewer shows it, wherever it is named.

use flinders::LayerLook;
use flinders_assets::{EffectFile, SceneFile};
use serde_json::json;

use crate::samples::{Gltf, source};

/// A triangle that is 1 along y, and whose own weight lifts its tip by 3 along z.
fn leaning() -> Vec<u8> {
    let mut gltf = Gltf::triangle();
    let target = gltf.floats(&[[0.0; 3], [0.0; 3], [0.0, 0.0, 3.0]]);
    (gltf.primitive()["targets"], gltf.json["meshes"][0]["weights"]) = (json!([{ "POSITION": target }]), json!([1]));
    gltf.glb()
}

#[test]
fn scenes_and_effects_take_the_files_weights_and_its_up_axis() {
    for (up, wanted) in [("y", [[0.0; 3], [2.0, 1.0, 3.0]]), ("z", [[0.0, 0.0, -1.0], [2.0, 3.0, 0.0]])] {
        let tables = |names: &[&str]| {
            let tables = names.iter().map(|name| format!("{name}\nmodel = 'a.glb'\nup = '{up}'\n"));
            source(&[
                ("a.toml", format!("version = 1\n{}", String::from_iter(tables)).as_bytes()),
                ("a.glb", &leaning()),
            ])
        };
        let scene =
            SceneFile::read(&tables(&["[[level]]", "[[object]]", "[[robot]]", "[player]"]), "a.toml").unwrap().scene;
        let mut list = flinders::DrawList::default();
        flinders_scene::Game::new(&scene).unwrap().world().draw(&mut list);
        let effect = EffectFile::read(&tables(&["[[layer]]"]), "a.toml").unwrap().effect;
        let LayerLook::Models(thrown) = &effect.def().layers[0].look else { panic!("it throws no model") };
        let others = [
            &scene.level[0].mesh,
            scene.robots[0].mesh.as_ref().unwrap(),
            scene.player.mesh.as_ref().unwrap(),
            &thrown[0],
        ];
        for mesh in others.into_iter().chain([&list.meshes[0].mesh]) {
            assert_eq!(mesh.bounds().map(|corner| corner.map(|value| (value * 100.0).round() / 100.0)), wanted);
        }
    }
}
