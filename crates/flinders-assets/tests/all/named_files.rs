use std::fs;
use std::path::PathBuf;

use flinders_assets::Model;
use serde_json::json;

use crate::samples::{Gltf, RED, assert_says, model, png};

fn naming(uri: &str) -> Vec<u8> {
    let mut gltf = Gltf::triangle();
    gltf.texture(json!({ "uri": uri }));
    gltf.glb()
}

#[test]
fn a_texture_is_found_however_its_path_is_spelt() {
    let folder = tempfile::tempdir().unwrap();
    let (picture, main) = (folder.path().join("Textures/Old Wood é.png"), folder.path().join("a.glb"));
    fs::create_dir(picture.parent().unwrap()).unwrap();
    fs::write(&picture, png(1, &[RED])).unwrap();
    let spellings = [
        "Textures/Old Wood é.png",
        "Textures%2FOld%20Wood%20%C3%A9.png",
        ".\\Textures\\\\Old Wood é.png",
        "TEXTURES/old wood É.PNG",
        "C:\\Users\\someone\\project\\textures\\Old Wood é.png",
        "file:///home/someone/art/Old%20Wood%20%C3%A9.png",
        "../../elsewhere/Old Wood é.png",
    ];
    for uri in spellings {
        fs::write(&main, naming(uri)).unwrap();
        let on_disk = Model::load(&main).unwrap();
        assert_eq!((on_disk.files.len(), on_disk.warnings), (2, vec![]), "{uri}");
        assert_eq!(on_disk.mesh.materials()[0].texture.as_ref().unwrap().rgba(), RED);
        let in_memory = model(&[("m/a.glb", &naming(uri)), ("m/Textures/Old Wood é.png", &png(1, &[RED]))]);
        assert_eq!(in_memory.unwrap().mesh, on_disk.mesh, "{uri}");
    }
}

#[test]
fn a_texture_that_cannot_be_had_is_a_warning() {
    let cases = [
        ("gone.png", "\"gone.png\" was not found"),
        ("https://example.invalid/gone.png", "nothing is ever fetched"),
        ("bad.png", "bad.png: the PNG is damaged"),
        ("good.dds", "so good.png is used"),
    ];
    for (uri, words) in cases {
        let good = png(1, &[RED]);
        let model = model(&[("a.glb", &naming(uri)), ("bad.png", &good[..40]), ("good.png", &good)]).unwrap();
        assert_says(&model.warnings[0], words);
    }
}

#[test]
fn a_buffer_cannot_lift_a_private_file() {
    for (name, allowed) in [("../shared.bin", true), ("../secret", false), ("%2E%2E/secret", false), ("/secret", false)]
    {
        let mut gltf = Gltf::triangle();
        gltf.json["buffers"][0]["uri"] = name.into();
        let others = ["shared.bin", "secret", "/secret"].map(|path| (path, &[0; 36][..]));
        assert_eq!(model(&[&[("models/a.glb", &gltf.glb()[..])], &others[..]].concat()).is_ok(), allowed, "{name}");
    }
}

#[test]
fn files_that_are_named_but_not_read_count_as_inputs() {
    let mut gltf = Gltf::triangle();
    gltf.json["images"] = json!([{ "uri": "normals.png" }]);
    let model = model(&[("a.glb", &gltf.glb()), ("normals.png", b"never decoded")]).unwrap();
    assert_eq!((model.files, model.warnings), (["a.glb", "normals.png"].map(PathBuf::from).to_vec(), vec![]));
}

#[test]
fn a_picture_is_found_in_a_folder_beside_the_models() {
    let picture = png(1, &[RED]);
    let cases = [
        ("wood.png", "game/image/wood.png", 0),
        ("C:/work/Art/wood.png", "game/art/Wood.png", 0),
        ("wood.png", "game/gfx/wood.png", 1),
        ("wood.png", "game/models/skins/wood.png", 1),
    ];
    for (uri, path, warnings) in cases {
        let model = model(&[("game/models/a.glb", &naming(uri)), (path, &picture)]).unwrap();
        assert_eq!(model.mesh.materials()[0].texture.as_ref().unwrap().rgba(), RED, "{path}");
        assert_eq!(model.warnings.len(), warnings, "{path}");
    }
    let anothers = [("truck/a.glb", &naming("wood.png")[..]), ("brick/b.obj", b""), ("brick/wood.png", &picture)];
    assert_says(&model(&anothers).unwrap().warnings[0], "was not found");
}
