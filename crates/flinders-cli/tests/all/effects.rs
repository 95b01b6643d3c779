//! `flinders effect` and `flinders run`.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::{Value, json};

const FOLDER: &str = env!("CARGO_TARGET_TMPDIR");

fn flinders(line: &str) -> Output {
    Command::new(env!("CARGO_BIN_EXE_flinders")).args(line.split(' ')).current_dir(FOLDER).output().unwrap()
}

fn printed(line: &str) -> String {
    let output = flinders(line);
    assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn write(name: &str, text: &str) {
    std::fs::write(Path::new(FOLDER).join(name), text).unwrap();
}

#[test]
fn the_flame_is_the_one_recorded_from_the_game() {
    let trace = printed(
        "effect flame --rules classic --at 25448,-3687,-8423 --toward 2118,-446,3485 --dt 20,20,15,20,20,20,15 --trace -",
    );
    let recorded = [
        ([25571, -3714, -8220], 1434, 830, 0, 134),
        ([25694, -3741, -8017], 1368, 910, 0, 68),
        ([25786, -3761, -7865], 1318, 970, 0, 18),
        ([25909, -3788, -7662], 1252, 1050, 1, 152),
        ([26032, -3815, -7459], 1186, 1130, 1, 86),
        ([26155, -3842, -7256], 1120, 1210, 1, 20),
        ([26247, -3862, -7104], 1070, 1270, 2, 170),
    ];
    let expected = recorded.map(|(position, life_ms, half, frame, frame_ms_left)| {
        json!([{
            "id": 1, "position": position, "velocity": [395, -84, 650], "life_ms": life_ms,
            "half_size": [half, half], "frame": frame, "frame_ms_left": frame_ms_left,
        }])
    });
    let flights = trace.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["flights"].take());
    assert_eq!(Vec::from_iter(flights), expected);
}

#[test]
fn a_printed_preset_or_scene_runs_as_the_built_in_one_does() {
    for (command, name) in [("effect", "sparks"), ("run", "green")] {
        write("printed.toml", &printed(&format!("{command} {name} --print")));
        let summary = |what: &str| printed(&format!("{command} {what} --seconds 0.5 --json"));
        assert_eq!(summary("printed.toml"), summary(name));
        assert_ne!(summary("printed.toml --seed 1"), summary(name));
    }
}

#[test]
fn a_mistake_is_bad_input_and_a_full_pool_is_a_warning() {
    write("wrong.toml", "version = 1\n[[object]]\nmodle = 'crate'");
    let output = flinders("run wrong.toml --json");
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    assert!(String::from_utf8_lossy(&output.stderr).starts_with("error: wrong.toml:3:1: unknown key `modle`"));

    write("many.toml", "version = 1\n[[classic]]\nflags = 0\ncount = 70");
    let output = flinders("effect many.toml --rules classic --dt 10 --json");
    assert!(String::from_utf8_lossy(&output.stderr).contains("the pool was full: 6 flights were not made"));
}

#[test]
fn a_break_that_was_cut_more_coarsely_is_not_said_to_have_lost_flights() {
    write("tight.toml", "version = 1\nworld.capacity = 5\n[[object]]\nshape = 'cuboid'\nfuse = 0");
    let said = String::from_utf8(flinders("run tight.toml --seconds 0.1 --json").stderr).unwrap();
    assert_eq!(said, "warning: the pool was full: what broke was cut more coarsely, into 19 fewer pieces\n");
}

#[test]
fn a_preview_ends_when_nothing_is_left_to_see_but_the_run_goes_on() {
    let json = |line: &str| serde_json::from_str::<Value>(&printed(line)).unwrap();
    let shown_ms = |options: &str| {
        let summary = json(&format!("effect burst --rules classic --size 64x64 --json -o trimmed.png{options}"));
        assert!(summary["seconds"].as_f64().unwrap() > 2.9);
        json("inspect trimmed.json --json")["total_ms"].as_u64().unwrap()
    };
    assert!((600..1000).contains(&shown_ms("")));
    assert_eq!(shown_ms(" --seconds 3"), 3000);
}

#[test]
fn a_preview_gives_a_wall_and_a_swing_and_a_baked_file_says_what_it_lost() {
    let count =
        |line: &str, field: &str| serde_json::from_str::<Value>(&printed(line)).unwrap()[field].as_u64().unwrap();
    assert_eq!(count("effect bullet-hole --json", "decals"), 2);
    assert_eq!(count("effect bullet-hole --json --no-floor", "decals"), 0);
    assert_eq!(count("effect slash --json", "ribbons"), 2);
    write("lone.toml", "version = 1\n[[decal]]");
    assert_eq!(count("effect lone.toml --json", "decals"), 1);
    assert!(count("run flame --rules classic --seconds 0.5 --json", "most_flights") > 10);

    let said = String::from_utf8(flinders("effect bullet-hole -o hole.glb").stderr).unwrap();
    assert!(["colour", "crossed strips", "lights are left out"].iter().all(|words| said.contains(words)), "{said}");
    let baked = String::from_utf8_lossy(&std::fs::read(Path::new(FOLDER).join("hole.glb")).unwrap()).into_owned();
    assert!(baked.contains("decal.0") && baked.contains("ribbons.0"));
}

#[test]
fn in_a_scene_an_effect_rides_as_many_pieces_as_it_is_told() {
    let scene = "version = 1\n[[effect.streak.ribbon]]\n[[object]]\nshape = 'cuboid'\nfuse = 0.1\n";
    write("riders.toml", &format!("{scene}effects = {{ effect = 'streak', on_pieces = 5, seconds = 0.5 }}"));
    let summary: Value = serde_json::from_str(&printed("run riders.toml --seconds 1 --json")).unwrap();
    assert_eq!(summary["ribbons"], 5);
}
