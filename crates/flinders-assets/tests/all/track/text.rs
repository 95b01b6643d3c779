use flinders_assets::ErrorKind;

use super::*;

const FORKED: &str = r#"version = 1
[track]
width = 8
[[node]]
name = "line"
at = [0, 0, 0]
[[node]]
name = "fork"
at = [300, 0, 0]
[[link]]
from = "line"
to = "fork"
points = [{ at = [100, 0, 0], gap = true }, [120, 0, 0]]
[[link]]
from = "fork"
to = "line"
points = [[300, 0, 400]]
walls = true
[[link]]
from = "fork"
to = "line"
points = [[400, 0, 300], [0, 0, 600]]
[[start]]
at = [5, 0, 1]
forward = [1, 0, 0]
"#;

#[test]
fn a_graph_has_its_links_gaps_walls_and_starts() {
    let track = read("forked.toml", FORKED).unwrap().track;
    assert_eq!((track.lap_length().round(), track.link(0).unwrap().next), (1200.0, &[1, 2][..]));
    assert_eq!([90.0, 110.0, 130.0].map(|x| track.ground([x, 0.0, 0.0], 1.0, 1.0).is_some()), [true, false, true]);
    assert!(track.wall([300.0, 0.5, 200.0], [290.0, 0.5, 200.0]).is_some());
    let race = Race::new(&track, &RaceDef::default()).unwrap();
    assert_eq!(race.status(0).unwrap().pose.position, [5.0, 0.0, 1.0]);
    assert!(TrackFile::is_track(&Source::memory().with_file("A.TOML", FORKED.as_bytes()), "A.TOML"));
}

#[test]
fn four_smoothed_points_make_nearly_a_circle() {
    let text = "version = 1\n[track]\nsmooth = 2\npoints = [[100, 0, 0], [0, 0, 100], [-100, 0, 0], [0, 0, -100]]";
    assert!((read("ring.toml", text).unwrap().track.lap_length() / std::f64::consts::TAU - 100.0).abs() < 3.0);
}

#[test]
fn a_model_beside_it_gives_the_ground() {
    let text = "version = 1\n[track]\nmodel = 'art/floor.obj'\npoints = [[0, 0, 0], [90, 0, 0], [0, 0, 90]]";
    let floor = "v -9 0 -9\nv 200 0 -9\nv -9 0 200\nf 1 2 3";
    let source = Source::memory().with_file("a/t.toml", text.as_bytes()).with_file("a/art/floor.obj", floor.as_bytes());
    let file = TrackFile::read(&source, "a/t.toml", &CircuitDef::default()).unwrap();
    assert_eq!((file.track.faces().count(), file.files.len(), file.track.problems().len()), (1, 2, 0));
}

#[test]
fn mistakes_are_named() {
    let newer = read("new.toml", "version = 2\nloops = true").unwrap_err();
    assert_eq!(newer.kind(), ErrorKind::Unsupported);
    for (from, to, line, cause) in [
        ("version = 1", "", 1, "add `version = 1`"),
        ("width", "widht", 3, "3 | widht = 8\n  | ^^^^^\n  |\n  = help: did you mean `width`?"),
        ("width = 8", "width = -8", 3, "`width` is out of range"),
        ("width = 8", "width = 8 m", 3, "^"),
        ("width = 8", "up = 'Z'", 3, "did you mean `z`?"),
        ("width = 8", "line = 'lien'", 3, "did you mean `line`?"),
        ("width = 8", "model = 'road.obj'", 3, "`road.obj` was not found"),
        ("width = 8", "points = [[0, 0, 0]]", 3, "cannot go with nodes and links"),
        ("width = 8", "smooth = 0.001", 3, "limit"),
        ("to = \"fork\"", "to = \"frok\"", 12, "did you mean `fork`?"),
        ("to = \"fork\"", "", 10, "this link has no `to`"),
        ("name = \"fork\"", "name = \"line\"", 8, "already a node called `line`"),
        ("gap", "gaps", 13, "did you mean `gap`?"),
        ("[120, 0, 0]", "[120, 0]", 13, "a list of 3"),
        ("[120, 0, 0]", "[120, nan, 0]", 13, "out of range"),
        ("[[start]]", "[[face]]\ncorners = [[0, 0, 0]]\n[[start]]", 24, "fewer than three corners"),
    ] {
        let error = read("bad.toml", FORKED.replace(from, to)).unwrap_err();
        let message = error.to_string();
        assert!(message.starts_with(&format!("bad.toml:{line}:")) && message.contains(cause), "{message}");
    }
}

#[test]
fn a_track_is_known_however_its_tables_are_written() {
    let is_track = |text: &str| TrackFile::is_track(&Source::memory().with_file("a.toml", text.as_bytes()), "a.toml");
    let tracks = ["track.points = []", "track = { width = 3 }", "[ 'track' ]", "link = []", "track.points = [[0,"];
    assert_eq!(tracks.map(is_track), [true; 5]);
    assert_eq!(["[[layer]]", "[[object]]\nname = '''\n[track]\n'''", "[[object]"].map(is_track), [false; 3]);
}

#[test]
fn a_track_may_have_more_points_than_a_list_in_a_scene() {
    let points: String = (0..12_000).map(|x| format!("[{x}, 0, 0], ")).collect();
    let track = read("long.toml", format!("version = 1\ntrack.points = [{points}[0, 0, 90]]")).unwrap().track;
    assert_eq!(track.to_def().links[0].points.len(), 12_001);
}

#[test]
fn changed_files_never_panic() {
    fuzz("a.toml", FORKED.replace("width = 8", "smooth = 40").as_bytes(), b"0123456789-.e, ", |bytes| bytes);
}
