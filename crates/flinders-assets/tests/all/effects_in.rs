//! Effect files and the presets.

use flinders::{ColliderDef, Effect, EmitDef, EventKind, LayerLook, Rules, Sequence, World, WorldDef};
use flinders_assets::{EffectFile, Error, ErrorKind};
use serde_json::Value;

use crate::samples::{BLUE, GREEN, RED, WHITE, assert_says, png, source};

const SHEET: &str = r#"{"frames":[{"frame":{"x":0,"y":0,"w":2,"h":1},"duration":30},
    {"frame":{"x":0,"y":1,"w":2,"h":1},"duration":70}],
    "meta":{"image":"grid.png","frameTags":[{"name":"Back","from":0,"to":1,"direction":"reverse"}]}}"#;

fn read_text(text: &str) -> Result<EffectFile, Error> {
    let files: [(&str, &[u8]); 5] = [
        ("fx/main.toml", text.as_bytes()),
        ("fx/grid.png", &png(2, &[RED, GREEN, BLUE, WHITE])),
        ("fx/sheet.json", SHEET.as_bytes()),
        ("fx/chip.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"),
        ("other/echo.toml", b"version = 1\nsound = 'echo'\n[[layer]]\nlife = 0.1\non_end = '../fx/main.toml'"),
    ];
    EffectFile::read(&source(&files), "fx/main.toml")
}

fn read(body: &str) -> Result<Effect, Error> {
    read_text(&format!("version = 1\n{body}")).map(|file| file.effect)
}

fn sprites(sprite: &str) -> Vec<Sequence> {
    match &read(&format!("[[layer]]\nsprite = {sprite}")).unwrap().def().layers[0].look {
        LayerLook::Sprites(sequences) => sequences.clone(),
        other => panic!("{other:?}"),
    }
}

#[test]
fn the_classic_presets_have_the_published_numbers() {
    use flinders::Aim::{Down, Forward, Toward, Up};
    // Count, flags, half size, radius, greatest speed, modulus, cone, life, bounce, spin and sprites.
    let table = [
        ("flame", Toward, [1, 0x8030b, 750, 750, 70, 0, 0, 1500, 0, 0, 1]),
        ("explosion", Forward, [1, 0x7, 3000, 3000, 0, 0, 120, 5000, 0, 0, 1]),
        ("burst", Forward, [1, 0x9, 1500, 1500, 0, 0, 120, 3000, 0, 0, 1]),
        ("debris", Up, [10, 0x30705, 200, 200, 100, 200, 2048, 1000, 2048, 3391, 10]),
        ("splat", Toward, [5, 0x30705, 200, 200, 50, 150, 2048, 2000, 1000, 3391, 1]),
        ("toy-bits", Up, [5, 0x10505, 600, 600, 399, 400, 1024, 1000, 2048, 3391, 5]),
        ("sparks", Down, [3, 0x30305, 200, 0, 99, 100, 4096, 500, 2048, 0, 1]),
    ];
    for (name, aim, numbers) in table {
        let effect = EffectFile::load(name).unwrap().effect;
        let [layer] = &effect.def().classic_layers[..] else { panic!("{name} has not one classic layer") };
        let (launch, modulus) = (&layer.launch, layer.speed_modulus.map_or(0, i32::from));
        let speed = if modulus > 0 { launch.speed.min(modulus - 1) } else { launch.speed };
        let cone = layer.cone.map_or(0, |[least, greatest]| least * 10_000 + greatest);
        let first = [layer.count as i32, launch.flags as i32, launch.half_size[1], launch.radius, speed, modulus, cone];
        let rest = [launch.life_ms, launch.bounce, launch.spin, layer.sprites.len() as i32];
        assert_eq!((layer.aim, [&first[..], &rest].concat()), (aim, numbers.to_vec()), "{name}");
        assert_eq!(layer.reset_stream, (name == "sparks").then_some(0xbe5c));
        assert_eq!(launch.damage > 0, matches!(name, "flame" | "toy-bits"));
    }
}

#[test]
fn every_preset_shows_something_and_ends_under_the_rules_that_it_has() {
    for ((name, _), rules) in
        EffectFile::presets().flat_map(|preset| [(preset, Rules::modern()), (preset, Rules::classic())])
    {
        let (mut world, mut list) = (World::new(&WorldDef::default().rules(rules)).unwrap(), Default::default());
        let effect = EffectFile::load(name).unwrap().effect;
        if world.rules().is_classic() && effect.def().classic_layers.is_empty() {
            assert!(world.emit(&effect, &EmitDef::default()).is_err(), "{name}");
            continue;
        }
        let launch = world.emit(&effect, &EmitDef::default()).unwrap();
        (0..6).for_each(|_| world.step());
        world.draw(&mut list);
        assert!(!list.sprites.is_empty(), "{name}");
        if matches!(name, "rain" | "torch" | "whirlwind") {
            world.stop(launch).unwrap();
        }
        while world.seconds() < 5.6 {
            world.step();
        }
        assert!(world.is_still() && world.flight_count() == 0, "{name}");
    }
}

/// Some values that a schema allows, as TOML.
fn samples(schema: &Value) -> Vec<String> {
    let numbers = || [3.0, 0.25].map(|number: f64| number.min(schema["maximum"].as_f64().unwrap()).to_string());
    let items = |index| samples(schema["items"].get(index).unwrap_or(&schema["items"])).remove(0);
    match schema["type"].as_str() {
        _ if schema.get("anyOf").is_some() => samples(&schema["anyOf"][0]),
        _ if schema.get("$ref").is_some() => vec!["{}".into()],
        _ if schema.get("enum").is_some() => schema["enum"].as_array().unwrap().iter().map(Value::to_string).collect(),
        Some("boolean") => vec!["true".into(), "false".into()],
        Some("string") => ["'#123'", "'glow'", "'rock'", "'sparks'"].map(String::from).into(),
        Some("array") => {
            let count = schema["maxItems"].as_u64().unwrap_or(1) as usize;
            vec![format!("[{}]", Vec::from_iter((0..count).map(items)).join(", "))]
        }
        _ => numbers().into(),
    }
}

#[test]
fn every_key_in_the_schema_changes_the_effect() {
    let schema: Value = serde_json::from_str(&EffectFile::schema()).unwrap();
    for (table, name) in [
        ("layer", "LayerTable"),
        ("classic", "ClassicTable"),
        ("decal", "DecalTable"),
        ("ribbon", "RibbonTable"),
        ("force", "ForceTable"),
        ("blast", "BlastTable"),
    ] {
        // `up` needs a model file, and is tested with those.
        for (key, schema) in
            schema["definitions"][name]["properties"].as_object().unwrap().iter().filter(|it| it.0 != "up")
        {
            let base = match (table, key.as_str()) {
                ("layer", "meets") => "",
                ("layer", _) => "meets = 'everything'",
                ("ribbon", "radius" | "radius_curve" | "lean") => "kind = 'ring'",
                ("ribbon", "jitter" | "jitter_rate") => "kind = 'beam'",
                ("force", "height" | "pull" | "lift") => "kind = 'vortex'",
                ("force", "eddy" | "churn") => "kind = 'turbulence'",
                ("decal" | "ribbon" | "force" | "blast", _) => "",
                (_, "model") => "flags = 2",
                (_, "model_scale") => "flags = 2\nmodel = 'rock'",
                _ => "flags = 5",
            };
            let (without, base) =
                (read(&format!("[[{table}]]\n{base}")).unwrap(), if key == "flags" { "" } else { base });
            let changes = |value: &String| {
                read(&format!("[[{table}]]\n{base}\n{key} = {value}")).is_ok_and(|with| with != without)
            };
            assert!(samples(schema).iter().any(changes), "{table}.{key} is not read");
        }
    }
}

#[test]
fn sprites_come_from_grids_and_from_tags() {
    let frames =
        |sequence: &Sequence| Vec::from_iter(sequence.frames().iter().map(|(sprite, ms)| (sprite.region, *ms)));
    let grid = sprites("{ file = 'grid.png', columns = 2, rows = 2, frames = 3, frame_ms = 40, loop = false }");
    assert_eq!(frames(&grid[0]), [([0, 0, 1, 1], 40), ([1, 0, 1, 1], 40), ([0, 1, 1, 1], 40)]);
    assert!(!grid[0].is_looping());
    assert_eq!(frames(&sprites("{ file = 'sheet.json', tag = 'Back' }")[0]), [([0, 1, 2, 1], 70), ([0, 0, 2, 1], 30)]);
    assert_eq!(sprites("[{ file = 'grid.png', columns = 2, variants = true }, 'sheet.json', 'debris']").len(), 13);
    let dim = sprites("{ file = 'grid.png', brightness = 0.5 }");
    assert_eq!(dim[0].frames()[0].0.texture.rgba()[..4], [128, 0, 0, 255]);

    let file = read_text("version = 1\n[[layer]]\nsprite = 'sheet.json'\n[[layer]]\nmodel = 'chip.obj'").unwrap();
    assert_eq!(file.effect.def().layers[0].aspect, 2.0.into());
    assert_eq!(
        file.files,
        ["fx/main.toml", "fx/sheet.json", "fx/grid.png", "fx/chip.obj"].map(std::path::PathBuf::from)
    );
}

#[test]
fn a_pie_splats_where_it_hits_the_wall() {
    let pie = read("[[layer]]\nmodel = 'pie'\nspeed = 10\nends_on = 'hit'\non_hit = 'splat'").unwrap();
    let mut world = World::default();
    world.add_collider(&ColliderDef::cuboid([1.0, 10.0, 10.0]).position([3.5, 0.0, 0.0])).unwrap();
    world.emit(&pie, &EmitDef::default().toward([1.0, 0.0, 0.0])).unwrap();
    let sounds = Vec::from_iter((0..30).flat_map(|_| {
        world.step();
        Vec::from_iter(world.events().filter(|event| event.kind == EventKind::Sound("splat".into())))
    }));
    assert!(matches!(&sounds[..], [sound] if (sound.position[0] - 3.0).abs() < 0.05), "{sounds:?}");
}

#[test]
fn effects_that_start_one_another_in_a_circle_stop_at_the_limit() {
    for (link, generations) in [("main", 5), ("../other/echo.toml", 3)] {
        let effect = read(&format!("sound = 'main'\n[[layer]]\nlife = 0.1\non_end = '{link}'")).unwrap();
        let (mut world, mut events) = (World::default(), Vec::new());
        world.emit(&effect, &EmitDef::default()).unwrap();
        for _ in 0..120 {
            world.step();
            events.extend(world.events().map(|event| event.kind));
        }
        assert_eq!(events.iter().filter(|&kind| *kind == EventKind::Sound("main".into())).count(), generations);
        assert_eq!((events.last(), world.flight_count()), (Some(&EventKind::ChainLimit), 0));
    }
}

#[test]
fn a_chain_of_more_than_16_links_is_refused_by_name() {
    let chain = |links: u32| {
        let link = |index| format!("[[effect.e{index}.layer]]\non_end = 'e{}'\n", index + 1);
        read(&format!("[[layer]]\non_end = 'e1'\n{}[[effect.e{links}.layer]]", String::from_iter((1..links).map(link))))
    };
    let links = std::iter::successors(chain(16).ok(), |effect| effect.def().layers[0].on_end.clone());
    assert_eq!(links.last().unwrap().def().name, "e16");
    assert!(chain(17).unwrap_err().to_string().contains("`e17` would be link 17 of a chain, and the limit is 16"));
}

#[test]
fn a_mistake_gets_the_file_the_line_a_caret_and_a_suggestion() {
    let expected = "fx/main.toml:4:3: unknown key `sped` in this layer
  |
4 |   sped = 3
  |   ^^^^
  |
  = help: did you mean `speed`?";
    assert_eq!(read("[[layer]]\r\ncount = 2\r\n  sped = 3\r\n").unwrap_err().to_string(), expected);

    let mistakes = [
        ("color = '#fff'", 1, "`colour`"),
        ("colour = 'red'", 10, "#ff8020"),
        ("blend = 'additive'", 9, "did you mean `add`"),
        ("bounce = [0, 2]", 14, "from 0 to 1"),
        ("speed = nan", 9, "out of range"),
        ("speed = 'fast'", 9, "a number, or a range"),
        ("sprite = 'smok'", 10, "`smoke`"),
        ("sprite = 'gird.png'", 10, "`grid.png`"),
        ("sprite = 'é' # é", 10, "unknown sprite"),
        ("sprite = { file = 'sheet.json', tag = 'back' }", 39, "`Back`"),
        ("sprite = { file = 'grid.png', columns = 3 }", 19, "do not divide"),
        ("sprite = { art = 'glow', rows = 2 }", 26, "does nothing here"),
        ("on_hit = 'splatt'", 10, "`splat`"),
        ("size_curve = [[1, 1], [0.5, 1]]", 24, "in order"),
        ("life = ", 7, "help:"),
    ];
    for (line, column, words) in mistakes {
        let error = read(&format!("[[layer]]\n{line}")).unwrap_err();
        assert!(
            error.line_and_column().is_some_and(|[row, at]| row == 3 && (column..=column + 1).contains(&at)),
            "{error}"
        );
        assert_says(&error, words);
    }
    assert_says(read("sound = 'a'\n[[effect.unused.layer]]\nsprite = 'x'").unwrap_err(), ":4:10: unknown sprite");
    assert_says(read_text("").unwrap_err(), "add `version = 1`");
    assert_eq!(read_text("novelty = 1\nversion = 2").unwrap_err().kind(), ErrorKind::Unsupported);
    assert_says(EffectFile::read(&source(&[]), "flme").unwrap_err(), "did you mean `flame`?");
}
