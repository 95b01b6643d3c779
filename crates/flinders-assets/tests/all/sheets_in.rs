use flinders_assets::{GridDef, Sheet};
use serde_json::{Value, json};

use crate::samples::{RED, assert_says, png, source};

fn frame(x: u32) -> Value {
    json!({ "frame": { "x": x, "y": 0, "w": 1, "h": 1 }, "duration": 10 + x })
}

fn read(frames: Value, tags: Value) -> Result<Sheet, flinders_assets::Error> {
    let text = json!({ "frames": frames, "meta": { "image": "D:\\art\\Strip.png", "frameTags": tags } }).to_string();
    Sheet::read(&source(&[("s.json", text.as_bytes()), ("strip.png", &png(12, &[RED; 48]))]), "s.json")
}

fn lefts(frames: &[(flinders::Sprite, u32)]) -> Vec<u32> {
    frames.iter().map(|(sprite, _)| sprite.region[0]).collect()
}

#[test]
fn both_forms_keep_their_frames_in_order() {
    let mut named: Vec<_> = (0..12).map(|x| (format!("run {x}.aseprite"), frame(x))).collect();
    let array = read((0..12).map(frame).collect(), json!([])).unwrap();
    assert_eq!(lefts(&array.frames), Vec::from_iter(0..12));
    assert_eq!(array.sequence(true).unwrap().total_ms(), 120 + 66);
    assert_eq!(read(named.iter().cloned().collect(), json!([])).unwrap().frames, array.frames);
    named.sort_by(|a, b| a.0.cmp(&b.0));
    assert_eq!(read(named.into_iter().collect(), json!([])).unwrap().frames, array.frames);
}

#[test]
fn tags_play_in_each_direction_with_their_repeats() {
    let cases: [(&str, Value, &[u32], bool); 7] = [
        ("forward", Value::Null, &[1, 2, 3], true),
        ("reverse", "2".into(), &[3, 2, 1, 3, 2, 1], false),
        ("pingpong", Value::Null, &[1, 2, 3, 2], true),
        ("pingpong", 1.into(), &[1, 2, 3], false),
        ("pingpong", "3".into(), &[1, 2, 3, 2, 1, 2, 3], false),
        ("pingpong_reverse", "0".into(), &[3, 2, 1, 2], true),
        ("pingpong_reverse", "2".into(), &[3, 2, 1, 2, 3], false),
    ];
    for (direction, repeat, order, looping) in cases {
        let tags = json!([{ "name": "Go", "from": 1, "to": 3, "direction": direction, "repeat": repeat }]);
        let sheet = read((0..5).map(frame).collect(), tags).unwrap();
        let sequence = sheet.tag_sequence("Go").unwrap();
        assert_eq!((&lefts(sequence.frames())[..], sequence.is_looping()), (order, looping), "{direction}");
        assert_says(sheet.tag_sequence("Stop").unwrap_err(), "no tag \"Stop\"; it has \"Go\"");
    }
}

#[test]
fn trimming_is_kept_and_inner_padding_is_not() {
    let padded = json!([{
        "frame": { "x": 2, "y": 0, "w": 5, "h": 4 },
        "spriteSourceSize": { "x": 6, "y": 1, "w": 3, "h": 2 },
        "sourceSize": { "w": 32, "h": 16 },
        "duration": 50,
    }]);
    let (sprite, _) = &read(padded, json!([])).unwrap().frames[0];
    assert_eq!((sprite.region, sprite.trim), ([3, 1, 3, 2], Some([6, 1, 32, 16])));
    assert_says(read(json!([frame(0), frame(12)]), json!([])).unwrap_err(), "s.json: frame 1: ");
}

#[test]
fn a_grid_runs_across_and_then_down() {
    let cut = |grid: GridDef| Sheet::grid(&source(&[("g.png", &png(6, &[RED; 24]))]), "g.png", &grid);
    let frames = cut(GridDef::new(2, 2).frames(3).frame_ms(40)).unwrap().frames;
    let regions: Vec<_> = frames.iter().map(|(sprite, ms)| (sprite.region, *ms)).collect();
    assert_eq!(regions, [([0, 0, 3, 2], 40), ([3, 0, 3, 2], 40), ([0, 2, 3, 2], 40)]);
    assert_says(cut(GridDef::new(4, 1)).unwrap_err(), "do not divide evenly");
    assert!(
        [GridDef::new(0, 1), GridDef::new(1, 1).frames(2), GridDef::new(1, 1).frames(0)]
            .map(cut)
            .iter()
            .all(Result::is_err)
    );
}

#[test]
fn tags_count_the_sprites_frames_whichever_were_exported() {
    let tags = json!([{ "name": "flash", "from": 0, "to": 2 }, { "name": "smoke", "from": 3, "to": 5 }]);
    type Frames = &'static [u32];
    let cases: [(&str, Frames, Frames, Frames); 9] = [
        ("fx {}.aseprite", &[0, 1, 3, 4, 5, 6, 7], &[0, 1], &[2, 3, 4]),
        ("fx {}.aseprite", &[1, 2, 3, 4, 5, 6], &[0, 1], &[2, 3, 4]),
        ("fx {}.ase", &[0, 1, 2, 3], &[0, 1, 2], &[3]),
        ("fx2 {}.aseprite", &[4, 5], &[], &[0, 1]),
        ("fx #smoke {}.aseprite", &[0, 2], &[], &[0, 1]),
        ("{}", &[0, 2, 3, 5], &[0, 1], &[2, 3]),
        ("fx_{}.png", &[1, 2, 3, 4, 5, 6], &[0, 1, 2], &[3, 4, 5]),
        ("fx_{}.png", &[1, 2, 4, 5, 6], &[0, 1], &[2, 3, 4]),
        ("fx_{}.png", &[0, 1, 2, 0, 1, 2], &[0, 1, 2], &[3, 4, 5]),
    ];
    for (pattern, numbers, flash, smoke) in cases {
        let named = numbers.iter().zip(0..).map(|(number, x)| {
            let mut frame = frame(x);
            frame["filename"] = pattern.replace("{}", &number.to_string()).into();
            frame
        });
        let sheet = read(named.collect(), tags.clone()).unwrap();
        let played = |tag| sheet.tag_sequence(tag).map_or(vec![], |sequence| lefts(sequence.frames()));
        assert_eq!([played("flash"), played("smoke")], [flash, smoke], "{pattern} {numbers:?}");
        assert_eq!(sheet.warnings.len(), usize::from(flash.is_empty()));
    }
}

#[test]
fn a_rotated_frame_is_turned_back() {
    // Upright, its rows are 1 2 3 and 4 5 6.
    let stored = [0, 4, 1, 0, 0, 0, 5, 2, 0, 0, 0, 6, 3, 0, 0].map(|level| [level; 4]);
    let text = json!({ "frames": [{ "frame": { "x": 1, "y": 0, "w": 3, "h": 2 }, "rotated": true }] }).to_string();
    let sheet = Sheet::read(&source(&[("s.json", text.as_bytes()), ("s.png", &png(5, &stored))]), "s.json").unwrap();
    let flinders::Sprite { texture, region: [left, top, width, height], .. } = &sheet.frames[0].0;
    let level = |x, y| texture.rgba()[((top + y) * texture.width() + left + x) as usize * 4];
    let rows = Vec::from_iter((0..*height).map(|y| Vec::from_iter((0..*width).map(|x| level(x, y)))));
    assert_eq!(rows, [[1, 2, 3], [4, 5, 6]]);
}
