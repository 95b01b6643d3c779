//! `flinders shatter --hit`, and structures in scenes.

use serde_json::Value;

use crate::shatter::Folder;

/// With `wall.obj`: 3 m long, 2 m high and 20 cm thick.
fn with_wall() -> Folder {
    let folder = Folder::new();
    let vertex =
        |index: usize| format!("v {} {} {}\n", [-1.5, 1.5][index & 1], [0, 2][index >> 1 & 1], [-0.1, 0.1][index >> 2]);
    let vertices: String = (0..8).map(vertex).collect();
    folder.write("wall.obj", &(vertices + "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n"));
    folder
}

fn counts(summary: &Value) -> [u64; 3] {
    ["pieces", "standing", "resting"].map(|field| summary[field].as_u64().unwrap())
}

#[test]
fn a_hit_leaves_the_wall_standing_and_the_baked_file_has_each_piece_once() {
    let folder = with_wall();
    let [pieces, standing, resting] =
        counts(&folder.json("shatter wall.obj --made-of brick --hit -0.5,1.2,0.1,0.4 -o wall.glb --json"));
    assert!(
        standing + resting == pieces && (pieces / 2..pieces).contains(&standing),
        "{standing} and {resting} of {pieces}"
    );
    let glb = folder.read("wall.glb");
    let json: Value =
        serde_json::from_slice(&glb[20..][..u32::from_le_bytes(glb[12..16].try_into().unwrap()) as usize]).unwrap();
    let is_piece = |node: &&Value| node["name"].as_str().unwrap().starts_with("piece.");
    assert_eq!(json["nodes"].as_array().unwrap().iter().filter(is_piece).count() as u64, pieces);
}

#[test]
fn hits_come_a_second_apart_and_along_the_foot_bring_it_down() {
    let (folder, line) =
        (with_wall(), "shatter wall.obj --made-of brick --hit -1,0.2,0,0.6 --hit 0,0.2,0,0.6 --hit 1,0.2,0,0.6 --json");
    let [pieces, standing, _] = counts(&folder.json(&format!("{line} --seconds 0.9")));
    assert!(standing > pieces / 2);
    let [pieces, standing, resting] = counts(&folder.json(line));
    assert!(standing < pieces / 10 && standing + resting == pieces, "{standing} and {resting} of {pieces}");
}

#[test]
fn a_mistaken_hit_is_named() {
    let folder = with_wall();
    for (hit, status, words) in
        [("0,1,0", 2, "four numbers"), ("0,1,0,-1", 2, "radius"), ("9,1,0,0.5", 0, "misses the model")]
    {
        let output = folder.run(&format!("shatter wall.obj --hit {hit} --json"));
        let said = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(status) && said.contains(words), "{hit}: {said}");
    }
}
