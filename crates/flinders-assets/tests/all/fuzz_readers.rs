//! Damaged files get an answer, and never a panic. `FLINDERS_FUZZ_ROUNDS` makes the search longer.

use std::panic::{AssertUnwindSafe, catch_unwind};

use flinders_assets::{Error, Image, Lines, Model, Sheet, Source, SubstanceFile};
use flinders_math::Stream;
use serde_json::{Value, json};

use crate::samples::{self, Gltf, RED, png, source, tmd};
use crate::{pictures_in, tmd_in};

const OBJ: &str = "mtllib a.mtl\nv 0 0 0 1 0 0\nv 1 0 0\nv 1 1 0\nv 0.6 0.2 0\nvt 0 1\nvn 0 0 1\nusemtl m\ns 1\n\
    f 1/1/1 2/1/1 \\\n 3/1/1 -1/1/1\nf 1 2 3 # x\nl 1 2 3\n";
const MTL: &str = "newmtl m\nKd 1 0.5 0\nd 0.5\nmap_Kd -s 1 2 -o 3 -clamp on .\\A.png\nmap_d a.tim\n";
const SHEET: &str = r#"{"frames":{"a 1":{"frame":{"x":0,"y":0,"w":2,"h":2},"spriteSourceSize":{"x":1,"y":1,"w":2,"h":2},
    "sourceSize":{"w":4,"h":4},"duration":9},"a 2":{"frame":{"x":1,"y":1,"w":1,"h":1}}},"meta":{"image":"a.png",
    "frameTags":[{"name":"t","from":0,"to":1,"direction":"pingpong","repeat":"3"}]}}"#;
const WORDS: [&str; 14] =
    ["0", "-1", "4294967295", "2147483647", "1e39", "1e-46", "nan", "#", "\\\n", "/", " ", "\n", "é", "../"];

pub(crate) fn pick(stream: &mut Stream, count: usize) -> usize {
    stream.between(0, count as i64 - 1) as usize
}

fn damage(bytes: &[u8], stream: &mut Stream) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    for _ in 0..=pick(stream, 3) {
        let (at, other) = (pick(stream, bytes.len()), pick(stream, bytes.len()));
        match pick(stream, 12) {
            0 => bytes.truncate(at + 1),
            1..=3 => bytes[at] = [0, 1, 0x7F, 0x80, 0xFF][pick(stream, 5)],
            4..=6 => bytes[at] ^= 1 << pick(stream, 8),
            7..=9 => bytes[at] = bytes[other],
            _ => drop(bytes.splice(at..=at, WORDS[pick(stream, WORDS.len())].bytes())),
        }
    }
    bytes
}

/// Changes a value and leaves the JSON sound, which reaches further than changing bytes does.
fn damage_value(value: &mut Value, stream: &mut Stream) {
    let mut children: Vec<&mut Value> = match value {
        Value::Array(items) => items.iter_mut().collect(),
        Value::Object(fields) => fields.values_mut().collect(),
        _ => Vec::new(),
    };
    if !children.is_empty() && pick(stream, 16) != 0 {
        let child = pick(stream, children.len());
        return damage_value(children[child], stream);
    }
    let wild = json!([null, [], {}, 65_536, 4_294_967_295u32, 1e300, -1e-300, 5121, 5122, 5126, "VEC2", "MAT4"]);
    *value = if pick(stream, 2) == 0 { pick(stream, 13).into() } else { wild[pick(stream, 12)].clone() };
}

fn read_anything(source: &Source, path: &str) -> Result<(), Error> {
    match path {
        "a.json" | "a.ase" => Sheet::read(source, path)?.tag_sequence("t").map(drop),
        "a.toml" => SubstanceFile::read(source, path).map(drop),
        "picture" => Image::read(source, path).map(drop),
        _ => Lines::read(source, path).map(drop).and(Model::read(source, path).map(drop)),
    }
}

/// Reads `main` again and again, with `damaged` as the file at `path`.
fn fuzz(main: &str, path: &str, mut damaged: impl FnMut(&mut Stream) -> Vec<u8>) {
    let rounds = std::env::var("FLINDERS_FUZZ_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap());
    let (picture, texture, model) = (png(2, &[RED; 4]), tmd_in::texture(), tmd(&tmd_in::POLYGONS));
    let sound = [
        ("a.obj", OBJ.as_bytes()),
        ("a.mtl", MTL.as_bytes()),
        ("a.png", &picture),
        ("a.tim", &texture),
        ("a.tmd", &model),
    ];
    let sound = source(&sound);
    for seed in 0..rounds {
        let bytes = damaged(&mut Stream::new(seed));
        let source = sound.clone().with_file(path, &bytes[..]);
        let answer = catch_unwind(AssertUnwindSafe(|| read_anything(&source, main)));
        let answer = answer.unwrap_or_else(|_| panic!("{path} with seed {seed}: {}", bytes.escape_ascii()));
        assert!(answer.err().is_none_or(|error| error.to_string().starts_with(main)));
    }
}

fn gltf_with_everything() -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.texture(json!({ "uri": "a.png" }));
    for name in ["NORMAL", "COLOR_0", "JOINTS_0", "WEIGHTS_0"] {
        gltf.attribute(name, &[[1.0, 0.0, 0.0, 0.0]; 3]);
    }
    let (indices, binds) = (gltf.floats(&[[0.0], [1.0], [2.0]]), gltf.floats(&[[1.0; 16]; 2]));
    let at = gltf.view(&[1]);
    gltf.json["accessors"][1]["sparse"] =
        json!({ "count": 1, "indices": { "bufferView": at, "componentType": 5121 }, "values": { "bufferView": 0 } });
    gltf.primitive()["indices"] = indices.into();
    gltf.primitive()["mode"] = 4.into();
    gltf.primitive()["targets"] = json!([{ "POSITION": 0, "NORMAL": 0 }]);
    let instances = json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": 0, "ROTATION": 2 } } });
    gltf.json["nodes"] = json!([
        { "mesh": 0, "skin": 0, "children": [1], "weights": [0.5] },
        { "mesh": 0, "scale": [1, 2, 3], "rotation": [0, 0, 0, 1], "translation": [1, 1, 1], "extensions": instances },
    ]);
    gltf.json["nodes"][1]["extras"] = json!({ "made_of": "wood", "hollow": true });
    gltf.json["materials"][0]["extras"] = json!({ "made_of": "glass" });
    gltf.json["skins"] = json!([{ "joints": [0, 1], "inverseBindMatrices": binds }]);
    gltf.json["animations"] = json!([{
        "channels": [{ "sampler": 0, "target": { "node": 1, "path": "weights" } }],
        "samplers": [{ "input": indices, "output": indices }],
    }]);
    gltf
}

#[test]
fn gltf() {
    assert_eq!(gltf_with_everything().read().unwrap().weight_animations.len(), 1);
    fuzz("a.glb", "a.glb", |stream| {
        let mut gltf = gltf_with_everything();
        (0..=pick(stream, 3)).for_each(|_| damage_value(&mut gltf.json, stream));
        gltf.glb()
    });
    for sound in [&gltf_with_everything().glb()[..], samples::DRACO_PLATE, samples::MESHOPT_PLATE] {
        fuzz("a.glb", "a.glb", |stream| damage(sound, stream));
    }
}

#[test]
fn obj_and_mtl() {
    fuzz("a.obj", "a.obj", |stream| damage(OBJ.as_bytes(), stream));
    fuzz("a.obj", "a.mtl", |stream| damage(MTL.as_bytes(), stream));
}

#[test]
fn tmd_and_its_textures() {
    fuzz("a.tmd", "a.tmd", |stream| damage(&tmd(&tmd_in::POLYGONS), stream));
    fuzz("a.tmd", "a.tim", |stream| damage(&tmd_in::texture(), stream));
}

#[test]
fn pictures() {
    let lossy = [samples::JPEG_RAMP, samples::WEBP_RAMP, samples::GIF_RAMP].map(<[u8]>::to_vec);
    for sound in pictures_in::quartered().into_iter().chain(lossy).chain([tmd_in::texture(), png(2, &[RED; 4])]) {
        fuzz("picture", "picture", |stream| damage(&sound, stream));
    }
}

#[test]
fn sheets() {
    fuzz("a.ase", "a.ase", |stream| damage(&crate::aseprite_in::sprite(), stream));
    fuzz("a.json", "a.json", |stream| damage(SHEET.as_bytes(), stream));
    fuzz("a.json", "a.json", |stream| {
        let mut sheet: Value = serde_json::from_str(SHEET).unwrap();
        damage_value(&mut sheet, stream);
        sheet.to_string().into_bytes()
    });
}

#[test]
fn substances() {
    const SUBSTANCE: &str = "version = 1\nlike = 'brick'\npieces = 30\ndensity = 2700\ninside = '#f2efe8'\nwall = 0.1\n\
        brick = [0.2, 0.1, 0.1]\nbounce = [0.1, 0.2]\nbreak_sound = 'crack'\n";
    SubstanceFile::read(&source(&[("a.toml", SUBSTANCE.as_bytes())]), "a.toml").unwrap();
    fuzz("a.toml", "a.toml", |stream| damage(SUBSTANCE.as_bytes(), stream));
}
