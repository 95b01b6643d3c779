//! `flinders shatter` and the options that it shares, run as a user runs them.

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

const SMALL: &str = "--size 64x40 --pieces 12";

pub(crate) struct Folder(TempDir);

impl Folder {
    pub(crate) fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// With a box `box.obj` of this side, whose least corner is given.
    fn with_box(side: f64, corner: [f64; 3]) -> Self {
        let folder = Self::new();
        let vertex =
            |index: usize| [0, 1, 2].map(|axis| (corner[axis] + side * (index >> axis & 1) as f64).to_string());
        let vertices: String = (0..8).map(|index| format!("v {}\n", vertex(index).join(" "))).collect();
        folder.write("box.obj", &(vertices + "f 1 3 4 2\nf 5 6 8 7\nf 1 2 6 5\nf 3 7 8 4\nf 1 5 7 3\nf 2 4 8 6\n"));
        folder
    }

    pub(crate) fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    fn names(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub(crate) fn run(&self, line: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_flinders"));
        command.args(line.split(' ')).current_dir(self.0.path()).output().unwrap()
    }

    #[track_caller]
    fn printed(&self, line: &str) -> String {
        let output = self.run(line);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    #[track_caller]
    pub(crate) fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.printed(line)).unwrap()
    }

    /// Where each piece is in the last line of a trace.
    fn ends(&self, line: &str) -> Vec<[f64; 3]> {
        let trace = self.printed(&format!("{line} --trace -"));
        let last: Value = serde_json::from_str(trace.lines().last().unwrap()).unwrap();
        let flights = last["flights"].as_array().unwrap().iter();
        flights.map(|flight| serde_json::from_value(flight["position"].clone()).unwrap()).collect()
    }
}

#[test]
fn with_no_output_named_it_writes_a_gif_and_replaces_nothing() {
    let folder = Folder::new();
    folder.write("crate.gif", "mine");
    assert!(folder.printed(&format!("shatter {SMALL}")).ends_with("wrote crate-2.gif\n"));
    assert!(folder.read("crate-2.gif").starts_with(b"GIF89a\x40\x00\x28\x00"));
    assert_eq!(folder.read("crate.gif"), b"mine");
}

#[test]
fn one_run_writes_every_format_and_looking_changes_nothing() {
    let folder = Folder::new();
    let line = format!("shatter {SMALL} --seconds 0.5 --json");
    let summary = folder.json(&format!("{line} -o a.GIF -o a.apng -o a.png -o a.glb --trace a.jsonl --look psx"));
    assert_eq!(folder.names(), ["a.GIF", "a.apng", "a.glb", "a.json", "a.jsonl", "a.png"]);
    assert_eq!((&summary, &summary["steps"]), (&folder.json(&line), &30.into()));
    assert_ne!(summary["hash"], folder.json(&format!("{line} --seed 1"))["hash"]);

    let trace = String::from_utf8(folder.read("a.jsonl")).unwrap();
    let last: Value = serde_json::from_str(trace.lines().last().unwrap()).unwrap();
    assert_eq!((trace.lines().count(), &last["hash"]), (30, &summary["hash"]));
    // The whole model, and then half a second at 30 frames a second.
    let sheet = folder.json("inspect a.json --json");
    assert_eq!((&sheet["frames"], &sheet["total_ms"]), (&16.into(), &533.into()));
}

#[test]
fn a_model_of_any_size_anywhere_breaks_alike_in_its_own_coordinates() {
    for (side, corner) in
        [(1.0, [0.0; 3]), (0.005, [0.0; 3]), (5000.0, [-9000.0, 700.0, 0.0]), (2.0, [4e6, -300.0, 5.0])]
    {
        let folder = Folder::with_box(side, corner);
        let summary = folder.json("shatter box.obj --thickness 0 --seconds 5 -o a.glb --json");
        assert_eq!(summary["resting"], summary["pieces"]);
        let baked = folder.json("inspect a.glb --json");
        assert!((baked["area"].as_f64().unwrap() / (6.0 * side * side) - 1.0).abs() < 1e-4);
        assert!((0..3).all(|axis| (baked["min"][axis].as_f64().unwrap() - corner[axis]).abs() < side * 1e-4));

        let ends = folder.ends("shatter box.obj --seconds 5");
        let spread = ends.iter().map(|end| (end[0] - corner[0]) / side - 0.5).fold(0.0, |far: f64, x| far.max(x.abs()));
        assert!((1.0..3.5).contains(&spread), "{spread} sides at {side}");
        assert!(ends.iter().all(|end| (0.0..0.7).contains(&((end[1] - corner[1]) / side))));
    }
}

#[test]
fn a_speck_breaks_in_the_smallest_world() {
    let summary = Folder::with_box(1e-4, [0.0; 3]).json("shatter box.obj --pieces 12 --seconds 0.1 --json");
    assert_eq!(summary["pieces"], 12);
}

#[test]
fn a_negative_hexadecimal_argument_is_a_value() {
    let folder = Folder::new();
    // jr $ra; move $v0, $a0
    fs::write(folder.0.path().join("ram.bin"), [0x08, 0, 0xe0, 0x03, 0x21, 0x10, 0x80, 0]).unwrap();
    let summary = folder.json("oracle call ram.bin 0x80010000 -0x10 --base 0x80010000 --cpu r3000 --json");
    assert_eq!(summary["result"], -16);
}

#[test]
fn pieces_fly_away_from_the_point_struck() {
    let folder = Folder::with_box(1.0, [-0.5; 3]);
    for side in [-9.0, 9.0] {
        // One may bounce back off another.
        let ends = folder.ends(&format!("shatter box.obj --at {side},0,0"));
        let behind = ends.iter().filter(|end| end[0] * side > 4.5).count();
        let mean = ends.iter().map(|end| -end[0] * side / 9.0).sum::<f64>() / ends.len() as f64;
        assert!(behind * 20 <= ends.len() && mean > 0.25, "{ends:?}");
    }
}

#[test]
fn pieces_land_on_a_level_or_fall_off_it_and_end() {
    let folder = Folder::with_box(1.0, [0.0; 3]);
    let ground = |x: f32, y: f32| {
        format!("v {0} {y} -50\nv {0} {y} 50\nv {1} {y} 50\nv {1} {y} -50\nf 1 2 3 4\n", x - 50.0, x + 50.0)
    };
    let lie_at = |line: &str, y: f64| {
        let ends = folder.ends(line);
        assert!(!ends.is_empty() && ends.iter().all(|end| (y..y + 0.7).contains(&end[1])), "{line}: {ends:?}");
    };
    folder.write("below.obj", &ground(0.0, -3.0));
    lie_at("shatter box.obj --level below.obj", -3.0);
    folder.write("above.obj", &ground(0.0, 20.0));
    lie_at("shatter box.obj --level above.obj", 0.0);
    folder.write("aside.obj", &ground(200.0, 7.0));
    lie_at("shatter box.obj --level aside.obj --place 200,9,0", 0.0);
    let summary = folder.json("shatter box.obj --level aside.obj --json");
    assert_eq!((&summary["ended"], &summary["resting"]), (&summary["pieces"], &0.into()));
}

#[test]
fn classic_rules_take_the_steps_given_and_make_ten_shards() {
    let summary = Folder::new().json("shatter --rules classic --dt 20,20,15 --json");
    assert_eq!((&summary["steps"], &summary["pieces"]), (&3.into(), &10.into()));
}

#[test]
fn results_in_other_coordinates_come_with_a_warning() {
    let folder = Folder::with_box(1.0, [0.0; 3]);
    let said = |line: &str| String::from_utf8(folder.run(&format!("shatter {line} --seconds 0.1")).stderr).unwrap();
    let warning = said("--rules classic --trace a.jsonl");
    assert!(
        warning.contains("own coordinates: it was turned upright (y and z are negated) and scaled by"),
        "{warning}"
    );
    assert_eq!([said("--rules classic --json"), said("box.obj --trace a.jsonl -o a.glb")], ["", ""]);
}

#[test]
fn a_tmd_is_traced_in_its_own_axes_and_baked_upright() {
    // One object with one flat triangle, whose corners have y from 100 to 160 and z of 900.
    let header = [0x41, 0, 1, 44, 3, 68, 1, 28, 1, 0];
    let packet = [0x2000_0304, 0x2080_8080, 0, 2 << 16 | 1];
    let vertices = [100 << 16, 900, 100 << 16 | 60, 900, 160 << 16, 900, 0, 4096];
    let folder = Folder::new();
    let words = header.into_iter().chain(packet).chain(vertices);
    std::fs::write(folder.0.path().join("sign.tmd"), words.flat_map(u32::to_le_bytes).collect::<Vec<_>>()).unwrap();
    let ends = folder.ends("shatter sign.tmd --force 0 --thickness 0");
    assert!(
        !ends.is_empty() && ends.iter().all(|end| (end[1] - 160.0).abs() < 1.0 && (end[2] - 900.0).abs() < 60.0),
        "{ends:?}"
    );

    folder.printed("shatter sign.tmd --seconds 0.1 -o sign.glb");
    let baked = folder.json("inspect sign.glb --json");
    assert!(
        (baked["min"][1].as_f64().unwrap() + 160.0).abs() < 1.0 && baked["max"][2].as_f64().unwrap() < -890.0,
        "{baked}"
    );
}

#[test]
fn pieces_fall_at_the_earths_gravity_and_a_guess_at_the_units_is_announced() {
    for (side, option, per_metre, said) in [
        (0.3, "", 1.0, ""),
        (9.0, "", 1.0, ""),
        (90.0, "", 100.0, "guessed to be cm"),
        (900.0, "", 1000.0, "guessed to be mm"),
        (9.0, " --units in", 39.37, ""),
        (900.0, " --units 50", 50.0, ""),
    ] {
        let output = Folder::with_box(side, [0.0; 3])
            .run(&format!("shatter box.obj --grit --force 0 --seconds 0.03 --trace -{option}"));
        let steps: Vec<Value> =
            serde_json::Deserializer::from_slice(&output.stdout).into_iter().map(Result::unwrap).collect();
        let fastest = |step: &Value| {
            step["flights"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| -it["velocity"][1].as_f64().unwrap())
                .fold(0.0, f64::max)
        };
        let gravity = (fastest(&steps[1]) - fastest(&steps[0])) * 60.0 / per_metre;
        let warning = String::from_utf8(output.stderr).unwrap();
        assert!((gravity - 9.81).abs() < 0.01, "{gravity} at {side}{option}");
        assert!(warning.contains(said) && warning.is_empty() == said.is_empty(), "{warning}");
    }
}

#[test]
fn a_model_with_z_up_is_traced_in_its_own_axes_and_baked_upright() {
    let folder = Folder::with_box(1.0, [0.0, 3.0, 7.0]);
    folder.write("ground.obj", "v -50 -50 2\nv 50 -50 2\nv 50 50 2\nv -50 50 2\nf 1 2 3 4\n");
    for (option, ground) in [("", 7.0), (" --level ground.obj", 2.0), (" --level ground.obj --place 9,9,5", 7.0)] {
        let ends = folder.ends(&format!("shatter box.obj --up z --at 0.5,-9,7.5{option}"));
        let mean = |axis: usize| ends.iter().map(|end| end[axis]).sum::<f64>() / ends.len() as f64;
        // A heap that is lower than the box was.
        assert!(ends.iter().all(|end| (ground..ground + 1.0).contains(&end[2])), "{ends:?}");
        assert!(mean(2) < ground + 0.4 && mean(1) > 3.75, "{ends:?}");
    }
    folder.printed("shatter box.obj --up z --thickness 0 --seconds 0 -o a.glb");
    let least = folder.json("inspect a.glb --json")["min"].clone();
    assert_eq!([0, 1, 2].map(|axis| least[axis].as_f64().unwrap().round()), [0.0, 7.0, -4.0]);
}

#[test]
fn loose_edges_in_a_model_are_not_taken_for_a_race_track() {
    let folder = Folder::new();
    folder.write("sign.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 5 0 0\nv 6 0 0\nv 6 2 0\nf 1 2 3\nl 4 5 6 4\nl 1 2\n");
    let report = folder.json("inspect sign.obj --json");
    assert_eq!((&report["warnings"], &report["problems"]), (&serde_json::json!([]), &Value::Null));
}

#[test]
fn mistakes_are_named_and_leave_nothing_behind() {
    let folder = Folder::with_box(1.0, [0.0; 3]);
    folder.write("empty.glb", "");
    folder.printed("shatter box.obj --seconds 0 -o model.glb");
    let (names, model) = (folder.names(), folder.read("model.glb"));
    for (options, message) in [
        ("missing.obj", "missing.obj"),
        ("empty.glb", "empty.glb"),
        ("--level empty.glb", "empty.glb"),
        ("model.glb -o ./model.glb", "model.glb"),
        ("model.glb --trace model.glb", "model.glb"),
        ("-o b.mp4", "b.mp4"),
        ("-o nowhere/b.gif", "nowhere"),
        ("-o b.png --trace b.json", "two outputs"),
        ("--dt 10", "--rules classic"),
        ("--json --trace -", "standard output"),
        ("--fps 60", "50 frames"),
        ("--seconds nan", "--seconds"),
        ("--seconds -1", "--seconds"),
        ("--pieces 0", "--pieces"),
        ("--thickness -1", "--thickness"),
        ("--units furlong", "--units"),
        ("--units 1e9", "1 mm to 1 km"),
        ("--at 1,2", "three numbers"),
        ("--size 0x10", "--size"),
        ("--rules classic --cut fan", "quarter"),
    ] {
        let output = folder.run(&format!("shatter {options} -o a.gif"));
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(
            output.status.code() == Some(2) && output.stdout.is_empty() && said.contains(message),
            "{options}: {said}"
        );
        assert_eq!((folder.names(), folder.read("model.glb")), (names.clone(), model.clone()), "{options}");
    }
}
