//! Files that a release wrote, kept for good and never written again. Beside each is what that release
//! found in it, as [`contents`] gives it.

use std::path::PathBuf;

use flinders::{ReplayPlayer, World};
use flinders_assets::Saved;
use serde_json::Value;

use super::contents::contents;

fn path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "data", name].iter().collect()
}

/// A replay is looked at where it has a saved world.
fn open(saved: Saved) -> World {
    match saved {
        Saved::World(snapshot) => World::from(*snapshot),
        Saved::Replay(replay) => {
            let mut player = ReplayPlayer::new(&replay);
            while player.step() {}
            assert_eq!((player.position(), player.world().steps()), (130, 130));
            player.seek(120);
            player.world().clone()
        }
        _ => unreachable!(),
    }
}

fn assert_alike(found: &Value, expected: &Value, place: &str) {
    match (found, expected) {
        (Value::Object(found), Value::Object(expected)) => {
            expected.iter().for_each(|(key, value)| assert_alike(&found[key], value, &format!("{place}.{key}")));
        }
        (Value::Array(found), Value::Array(expected)) if found.len() == expected.len() => {
            for (index, (found, expected)) in found.iter().zip(expected).enumerate() {
                assert_alike(found, expected, &format!("{place}[{index}]"));
            }
        }
        (Value::Number(found), Value::Number(expected)) => {
            // Format 1 rounded a life to the nearest step, of at most 33 ms, and a shard shrinks as its life ends.
            let tolerance = if place.ends_with("life_ms") {
                17.0
            } else if place.contains(".box") {
                0.01
            } else {
                0.0021
            };
            assert!(
                (found.as_f64().unwrap() - expected.as_f64().unwrap()).abs() <= tolerance,
                "{place}: {found}, not {expected}"
            );
        }
        _ => assert_eq!(found, expected, "{place}"),
    }
}

#[test]
fn files_of_format_1_open_to_what_the_release_found_in_them_and_so_does_a_new_copy() {
    let worlds =
        ["modern", "classic", "classic-packets", "chunks", "quarter", "fan"].map(|name| format!("v1-{name}.fworld"));
    for name in worlds.into_iter().chain(["v1-modern.freplay".into(), "v1-classic.freplay".into()]) {
        let expected: Value = serde_json::from_slice(&std::fs::read(path(&format!("{name}.json"))).unwrap()).unwrap();
        assert!(expected["flights"].as_array().unwrap().iter().any(Value::is_object), "{name}");
        let saved = Saved::load(path(&name)).unwrap();
        let copy = Saved::from_bytes(&saved.to_bytes().unwrap()).unwrap();
        for mut world in [saved, copy].map(open) {
            assert_alike(&contents(&world), &expected, &name);
            (0..60).for_each(|_| world.step());
            world.check_invariants().unwrap();
        }
    }
}

#[test]
fn an_effect_of_format_1_throws_each_burst_once_and_its_drag_goes_on() {
    // Saved after 3 steps at 60 Hz. It has thrown one flight at 10 m/s with a drag of 2. Its next two
    // are due at 0.045 and 0.1 s, and the first of those was being put off until step 4.
    let mut world = open(Saved::load(path("v1-emitter.fworld")).unwrap());
    let first = world.flights().next().unwrap();
    let (id, reach) = (first.id(), first.position()[1] + first.velocity()[1] / 2.0);
    assert_eq!(world.flight_count(), 1);
    assert!((first.velocity()[1] - 10.0 * (-0.1f32).exp()).abs() < 0.002);
    (0..600).for_each(|_| world.step());
    assert_eq!(world.flight_count(), 3);
    assert!((world.flight(id).unwrap().position()[1] - reach).abs() < 0.002);
}
