use flinders::track::{RaceEvent, Track, TrackRules};

use super::*;

/// The built-in track, and any files listed in `TRACK_FILES` as in `PATH`.
fn tracks() -> Vec<Track> {
    let listed = std::env::var_os("TRACK_FILES");
    let files = listed.iter().flat_map(std::env::split_paths).map(|path| TrackFile::load(path).unwrap().track);
    files.chain([flinders_demo::built_in_track()]).collect()
}

#[test]
fn a_car_turned_backwards_at_every_point_of_a_track_is_put_back_along_the_path() {
    for track in tracks() {
        for (rules, is_modern) in [(TrackRules::classic(), false), (TrackRules::modern(), true)] {
            let start = Race::new(&track, &RaceDef::default().cars(1).rules(rules)).unwrap();
            for (link, given) in (0..).zip(track.to_def().links) {
                let mut along = 0.0;
                for pair in given.points.windows(2) {
                    let step = (0..3)
                        .map(|axis| (pair[1].position[axis] - pair[0].position[axis]).powi(2))
                        .sum::<f64>()
                        .sqrt();
                    if !pair[0].gap {
                        turn_and_put_back(start.clone(), link, along + step / 4.0, is_modern);
                    }
                    along += step;
                }
            }
        }
    }
}

fn turn_and_put_back(mut race: Race, link: u32, along: f64, is_modern: bool) {
    let track = race.track().clone();
    let mut pose = track.pose_along(link, along).unwrap();
    let heading = pose.forward;
    pose.forward = heading.map(|component| -component);
    race.place(0, &pose).unwrap();
    race.report(0, &pose, track.ground(pose.position, 1.0, 1.0).map(|ground| ground.face)).unwrap();
    race.ask_put_back(0).unwrap();
    let before = race.status(0).unwrap().progress;
    race.step(0.0).unwrap();

    let Some(RaceEvent::PutBack { pose: back, .. }) = race.events().next() else { panic!("no put-back") };
    let (after, place) = (race.status(0).unwrap(), format!("{track:?}, link {link} at {along}: {back:?}"));
    let path = if is_modern { track.pose_along(after.beside.0, after.beside.1).unwrap().forward } else { heading };
    let dot = |a: [f32; 3], b: [f32; 3]| (0..3).map(|axis| a[axis] * b[axis]).sum::<f32>();
    assert!(back.up == pose.up && dot(back.forward, back.up) == 0.0 && dot(back.forward, path) > 0.85, "{place}");
    assert!(track.ground(back.position, 0.1, 0.1).is_some(), "{place}");
    assert!(!is_modern || (before - 40.0..=before).contains(&after.progress), "{place}");
}
