//! Scene files, and the games that they make.

use flinders::{DrawList, DrawStyle, Event, EventKind, Rules};
use flinders_assets::{EffectFile, Error, SceneFile};
use flinders_math::Stream;
use flinders_scene::{Game, Input, Round, Scene};
use serde_json::json;

use crate::fuzz_readers::pick;
use crate::samples::{Gltf, assert_says, source};

const CUBE: &str = "[[object]]\nname = 'cube'\nshape = 'cuboid'\nstand_at = [2, 0, 0]\n";

/// A triangle 1 high, whose tip rises by its weight. `rise` takes that from 0 to 2 in a second.
fn morphing_triangle() -> Vec<u8> {
    let mut gltf = Gltf::triangle();
    let target = gltf.floats(&[[0.0; 3], [0.0; 3], [0.0, 1.0, 0.0]]);
    gltf.primitive()["targets"] = json!([{ "POSITION": target }]);
    let sampler = json!({ "input": gltf.floats(&[[0.0], [1.0]]), "output": gltf.floats(&[[0.0], [2.0]]) });
    let channel = json!({ "sampler": 0, "target": { "node": 0, "path": "weights" } });
    gltf.json["animations"] = json!([{ "name": "rise", "samplers": [sampler], "channels": [channel] }]);
    gltf.glb()
}

fn read(body: &str) -> Result<Scene, Error> {
    let text = format!("version = 1\n{body}");
    let files = source(&[("scene.toml", text.as_bytes()), ("sail.glb", &morphing_triangle())]);
    SceneFile::read(&files, "scene.toml").map(|file| file.scene)
}

fn game(body: &str) -> Game {
    Game::new(&read(body).unwrap()).unwrap()
}

fn under_both_rules(body: &str) -> [Game; 2] {
    ["modern", "classic"].map(|rules| game(&format!("world.rules = '{rules}'\n{body}")))
}

fn click() -> Input {
    Input::default().click([2.1, 0.6, 9.0], [0.0, 0.0, -1.0])
}

fn cue(event: Event) -> Option<(String, [f32; 3])> {
    if let EventKind::Sound(cue) = event.kind { Some((cue.to_string(), event.position)) } else { None }
}

/// Each sound of some steps, and where in the scene it was.
fn play(game: &mut Game, input: Input, steps: u32) -> Vec<(String, [f32; 3])> {
    let step = |_| {
        game.step(&input).unwrap();
        Vec::from_iter(game.world().events().filter_map(cue).map(|(cue, at)| (cue, game.point_in_scene(at))))
    };
    (0..steps).flat_map(step).collect()
}

fn standing(game: &Game) -> Vec<bool> {
    game.objects().map(|object| object.is_standing).collect()
}

#[test]
fn a_trigger_that_repeats_faster_than_the_steps_fires_for_each_repeat() {
    let mut game = game("[[trigger]]\non = 'time'\nevery = 0.005\nsound = 'tick'");
    // The last step starts at one second.
    assert_eq!(play(&mut game, Input::default(), 61).len(), 201);
}

#[test]
fn one_click_shatters_fires_and_sounds_together() {
    let body = format!("{CUBE}trigger = {{ on = 'click', shatter = true, effects = 'explosion', sound = 'crack' }}");
    for mut game in under_both_rules(&body) {
        assert_eq!(play(&mut game, Input::default().click([0.0, 0.6, 9.0], [0.0, 0.0, -1.0]), 1), []);
        let middle = [2.0, 0.5, 0.0];
        assert_eq!(play(&mut game, click(), 2), [("explosion".into(), middle), ("crack".into(), middle)]);
        let shards = game.world().flights().filter(|flight| flight.piece().is_some()).count();
        assert_eq!((standing(&game), shards), (vec![false], if game.world().rules().is_classic() { 10 } else { 24 }));
    }
}

#[test]
fn the_level_blocks_a_click() {
    for (z, stands) in [(3, true), (-3, false)] {
        let mut game = game(&format!(
            "level = {{ shape = 'cuboid', size = [9, 9, 1], at = [0, 0, {z}] }}\n{CUBE}explosive = true"
        ));
        play(&mut game, click(), 1);
        assert_eq!(standing(&game), [stands]);
    }
}

#[test]
fn touching_and_standing_fire_as_they_begin_and_at_the_object() {
    let triggers = "trigger = [{ on = 'touch', sound = 'touch' }, { on = 'stand', sound = 'stand', once = true }]";
    for mut game in under_both_rules(&format!("{CUBE}{triggers}")) {
        let mut visit = |feet| play(&mut game, Input::default().player(feet), 3);
        let [touch, stand] = ["touch", "stand"].map(|cue| vec![(cue.to_owned(), [2.0, 0.5, 0.0])]);
        assert_eq!(visit([1.0, 0.0, 0.0]), []);
        assert_eq!(visit([1.2, 0.0, 0.0]), touch);
        assert_eq!(visit([2.2, 1.0, 0.1]), stand);
        assert_eq!(visit([2.2, 3.0, 0.1]), []);
        assert_eq!(visit([2.2, 1.0, 0.1]), touch);
    }
}

#[test]
fn times_and_fuses_keep_to_the_clock_at_any_step_rate() {
    for rate in [30, 60, 144] {
        let clock = "trigger = { time = 0.5, every = 0.25, sound = 'tick' }";
        let mut game = game(&format!("world.step_rate = {rate}\n{clock}\n{CUBE}fuse = 1\nsound = 'pop'"));
        assert_eq!(play(&mut game, Input::default(), rate / 2).len(), 0);
        assert_eq!((play(&mut game, Input::default(), rate / 2).len(), standing(&game)), (2, vec![true]));
        assert_eq!((play(&mut game, Input::default(), 1).len(), standing(&game)), (2, vec![false]));
    }
}

const GUN: &str = "effect.shot.layer = { speed = 20, damage = 40, ends_on = 'hit' }
effect.shot.classic = { flags = 0x20000000, speed = 400, damage = 40, life_ms = 500 }
trigger = { every = 0.5, at = [0, 0.5, 0], effects = { effect = 'shot', toward = [1, 0, 0] } }\n";

#[test]
fn damage_uses_up_health_and_a_snapshot_gives_it_back() {
    for mut game in under_both_rules(&format!("{GUN}{CUBE}health = 100\nspin = 30\nsound = 'gone'")) {
        let half_second = game.world().step_rate() / 2;
        let health = |game: &mut Game| {
            play(game, Input::default(), half_second);
            (game.objects().next().unwrap().health, standing(game)[0])
        };
        assert_eq!(health(&mut game), (Some(60), true));
        let snapshot = game.world().snapshot();
        let hashes = [(); 2].map(|()| {
            game.world_mut().restore(&snapshot);
            assert_eq!([health(&mut game), health(&mut game)], [(Some(20), true), (Some(0), false)]);
            game.world().hash()
        });
        assert_eq!(hashes[0], hashes[1]);
    }
}

#[test]
fn a_destroyed_trigger_fires_once_in_place_of_the_shattering() {
    let other = "[[object]]\nname = 'other'\nshape = 'domino'\nat = [9, 1, 0]";
    let trigger = "trigger = { on = 'destroyed', shatter = 'other', sound = 'ow' }";
    let mut game = game(&format!("{GUN}{CUBE}health = 50\n{trigger}\n{other}"));
    assert_eq!((play(&mut game, Input::default(), 150).len(), standing(&game)), (1, vec![true, false]));
}

#[test]
fn an_emitter_follows_its_object_until_it_is_stopped() {
    let dots = "effect.dot.layer = { life = 0 }\neffect.dot.classic = { flags = 0 }\n";
    let firing = "{ effect = 'dot', offset = [0, 1, 2], each_step = true, seconds = 1 }";
    for mut game in under_both_rules(&format!("{dots}{CUBE}spin = 90\ntrigger.effects = {firing}")) {
        let rate = game.world().step_rate();
        play(&mut game, Input::default(), 2 * rate);
        let dots = Vec::from_iter(game.world().flights().map(|flight| game.point_in_scene(flight.position())));
        assert_eq!((dots.len() as u32, dots[0]), (rate, [2.0, 1.5, 2.0]));
        assert_eq!(dots[dots.len() - 1].map(|coordinate| (coordinate * 2.0).round() / 2.0), [4.0, 1.5, 0.0]);
    }
}

#[test]
fn a_morphing_object_plays_its_animation_and_breaks_in_its_pose() {
    let top = |game: &Game| {
        let mut list = DrawList::default();
        game.draw(&mut list);
        list.meshes[0].mesh.bounds()[1][1]
    };
    let sail = "[[object]]\nmodel = 'sail.glb'\nbreak.thickness = 0\ncolour = '#f00'\n";
    assert!((top(&game(&format!("{sail}weights = [-0.5]"))) - 0.5).abs() < 0.01);
    let trigger = "trigger = [{ time = 1, animation = 'rise', animation_speed = 0.5 }, { time = 2, shatter = true }]";
    let mut game = game(&format!("{sail}animation = false\n{trigger}"));
    for height in [1.0, 1.0, 1.5, 2.0, 2.0] {
        play(&mut game, Input::default(), 30);
        assert!((top(&game) - height).abs() < 0.02, "{} is not {height}", top(&game));
    }
    let (fracture, _) = game.world().flights().find_map(|flight| flight.piece()).unwrap();
    assert!((fracture.source().bounds()[1][1] - 2.0).abs() < 0.02);
}

#[test]
fn the_toybox_plays_every_combination_under_both_rules() {
    let mut scene = SceneFile::load("toybox").unwrap().scene;
    for rules in [Rules::modern(), Rules::classic()] {
        scene.world.rules = rules;
        let (mut round, mut cues) = (Round::new(Game::new(&scene).unwrap()), Vec::new());
        while round.seconds() < 11.5 {
            round.step(None).unwrap();
            cues.extend(round.game().world().events().filter_map(cue).map(|(cue, _)| cue));
        }
        cues.retain(|cue| cue != "tink" && cue != "clatter" && !cue.starts_with("wood-"));
        assert_eq!(cues.join(" "), "crack squeak crunch explosion crunch pop splat flame explosion explosion");
        let left = round.game().objects().filter(|object| object.is_standing).map(|object| object.prop.name.as_str());
        assert_eq!(Vec::from_iter(left), ["cannon", "dragon"]);
    }
}

#[test]
fn the_dungeon_breaks_five_substances_and_its_wall_is_holed_before_it_falls() {
    let (mut round, mut cues) =
        (Round::new(Game::new(&SceneFile::load("dungeon").unwrap().scene).unwrap()), Vec::new());
    let mut wall_at = |seconds| {
        while round.seconds() < seconds {
            round.step(None).unwrap();
            cues.extend(round.game().world().events().filter_map(cue).map(|(cue, _)| cue));
        }
        let world = round.game().world();
        let wall = world.objects().find(|object| object.transform.translation[0] == 0.0);
        wall.and_then(|wall| world.remains(wall.id)).map_or(0.0, |remains| remains.share())
    };
    let shares = [4.9, 7.5, 10.0].map(&mut wall_at);
    assert!(shares[0] == 1.0 && (0.6..0.97).contains(&shares[1]) && shares[2] < 0.4, "{shares:?}");
    for substance in ["wood", "pottery", "glass", "stone", "brick"] {
        assert!(cues.contains(&format!("{substance}-break")), "{substance}");
    }
}

#[test]
fn the_pie_leaves_a_stain_on_the_wall() {
    let mut round = Round::new(Game::new(&SceneFile::load("toybox").unwrap().scene).unwrap());
    while round.seconds() < 13.0 {
        round.step(None).unwrap();
    }
    let mut list = DrawList::default();
    round.draw(&mut list);
    let is_on_wall = |[x, y, z]: [f32; 3]| (x + 3.8).hypot(z + 2.6) < 1.0 && (0.7..2.0).contains(&y);
    assert!(list.decals.iter().any(|decal| is_on_wall(decal.transform.translation)));
}

#[test]
fn the_green_is_exploded_collected_and_reconstructed_and_the_visit_leaves_no_mark() {
    let mut round = Round::new(Game::new(&SceneFile::load("green").unwrap().scene).unwrap());
    while !round.game().is_reconstructing() {
        assert!(round.seconds() < round.length());
        round.step(None).unwrap();
    }
    let (mut unvisited, mut list) = (round.game().clone(), DrawList::default());
    let (collected, by_robot) =
        (unvisited.world().collected_count(), unvisited.world().robots().next().unwrap().collected);
    assert!(0 < by_robot && by_robot < collected);
    round.draw(&mut list);
    let outlines = list.meshes.iter().filter(|drawn| drawn.style == DrawStyle::Outline).count();
    assert_eq!((outlines, list.meshes.len()), (3, 3 + collected as usize));

    while round.game().is_reconstructing() {
        round.step(None).unwrap();
    }
    unvisited.set_reconstructing(false);
    unvisited.step(&Input::default()).unwrap();
    assert_eq!(round.game().world().hash(), unvisited.world().hash());
}

#[test]
fn a_mistake_in_a_scene_is_pointed_at() {
    let mistakes = [
        ("helth = 3", ":6:1: unknown key `helth`", "`health`"),
        ("trigger.on = 'clik'", ":6:14:", "`click`"),
        ("trigger.on = 'destroyed'", ":6:14:", "no health"),
        ("trigger = { on = 'touch', every = 1 }", ":6:27:", "does nothing here"),
        ("trigger.shatter = ['cub']", ":6:20: unknown object", "`cube`"),
        ("effects = 'explode'", ":6:11: unknown effect", "`explosion`"),
        ("weights = [1]", ":6:1:", "morph targets"),
        ("model = 'crate'", ":6:1:", "cannot go with `shape`"),
        ("scale = [1, 0, 1]", ":6:13:", "out of range"),
        ("[[object]]\nname = 'cube'", ":7:8:", "already an object"),
        ("[[object]]\nat = [0, 0, 0]", ":6:1:", "no `model` or `shape`"),
        ("[[object]]\nmodel = 'sail.glb'\nanimation = 'rice'", ":8:13:", "`rise`"),
        ("[[trigger]]\non = 'click'", ":7:6:", "no object"),
        ("[camera]\neye = [0, 0, 1]", ":6:1:", "add `target = "),
    ];
    for (lines, place, words) in mistakes {
        let error = read(&format!("{CUBE}{lines}")).unwrap_err();
        assert_says(&error, &format!("scene.toml{place}"));
        assert_says(&error, words);
    }
    let modern_only = read("world.rules = 'classic'\neffect.puff.layer = {}\ntrigger.effects = 'puff'").unwrap();
    assert_says(Game::new(&modern_only).unwrap_err(), "the effect `puff`: it has no layers for the classic rules");
}

#[test]
fn damaged_effects_and_scenes_get_an_answer_and_never_a_panic() {
    const VALUES: [&str; 12] =
        ["0", "-1", "1e9", "1e-6", "86400", "nan", "[]", "{}", "''", "'é", "[0, 0, 0]", "[1e9, 1e-6, 1000]"];
    let small = format!(
        "version = 1\n{GUN}{CUBE}fuse = 0\nscale = 1\nspin = 9\nswing = [9, 1]\nsize = 1\n[[robot]]\nspeed = 1\n[world]\nunits_per_metre = 1\ncapacity = 9\n[[script]]\ntime = 0\nseconds = 0\nwalk = [1, 0, 0]\nclick = 'cube'\ncollect = 1"
    );
    let wall = format!(
        "version = 1\n{GUN}{CUBE}made_of = 'mine'\nbreak.pieces = 9\nscale = 1\nstructure.sturdiness = 1\n\
        [substance.mine]\nlike = 'brick'\nbrick = [0.5, 0.5, 0.5]\nwall = 0.2\ndensity = 9\n"
    );
    SceneFile::read(&source(&[("a.toml", wall.as_bytes())]), "a.toml").unwrap();
    let own = [small.as_str(), small.as_str(), wall.as_str()].repeat(4);
    let texts = Vec::from_iter(EffectFile::presets().map(|(_, text)| text).chain(own));
    let rounds = std::env::var("FLINDERS_FUZZ_ROUNDS").map_or(400, |rounds| rounds.parse().unwrap());
    let (stream, mut played) = (&mut Stream::new(3), 0);
    for _ in 0..rounds {
        let mut lines = Vec::from_iter(texts[pick(stream, texts.len())].lines().map(String::from));
        let (at, other) = (pick(stream, lines.len()), lines[pick(stream, lines.len())].clone());
        lines[at] = match lines[at].split_once('=').filter(|_| pick(stream, 4) > 0) {
            Some((key, _)) => format!("{key}= {}", VALUES[pick(stream, VALUES.len())]),
            None => other,
        };
        let Ok(SceneFile { mut scene, .. }) =
            SceneFile::read(&source(&[("a.toml", lines.join("\n").as_bytes())]), "a.toml")
        else {
            continue;
        };
        scene.world.rules = [Rules::modern(), Rules::classic()][pick(stream, 2)].clone();
        if let Ok(mut round) = Game::new(&scene).map(Round::new) {
            played += u32::from((0..3).all(|_| round.step(None).is_ok()));
            round.draw(&mut DrawList::default());
        }
    }
    assert!(played > rounds / 10, "only {played} got as far as playing");
}
