//! The demo race.

use std::f64::consts::TAU;

use flinders::DrawList;
use flinders::track::{Face, PathPoint, PutBackCause, RaceEvent, Track, TrackDef, Up};
use flinders_demo::{DemoRace, DemoRaceDef, RaceControls, built_in_track};

fn demo(track: &Track, [cars, laps, mishaps]: [u32; 3], classic: bool) -> DemoRace {
    let mut def = DemoRaceDef::default();
    (def.cars, def.laps, def.mishaps, def.classic) = (cars, laps, mishaps, classic);
    DemoRace::new(track, &def).unwrap()
}

/// Runs it to its end, and gives the cause of every put-back.
fn finish(demo: &mut DemoRace) -> Vec<PutBackCause> {
    let mut causes = Vec::new();
    while !demo.is_over() {
        assert!(demo.race().seconds() < demo.time_limit(), "{:#?}", demo.statuses().collect::<Vec<_>>());
        demo.step(None).unwrap();
        causes.extend(demo.race().events().filter_map(|event| match event {
            RaceEvent::PutBack { cause, .. } => Some(cause),
            _ => None,
        }));
    }
    assert!(demo.statuses().all(|car| car.laps == demo.race().laps()));
    causes
}

#[test]
fn the_built_in_track_has_a_bridge_a_fork_and_a_jump() {
    let track = built_in_track();
    let has_ground = |x, y| track.ground([x, y, 0.0], 2.0, 2.0).is_some();
    assert!(has_ground(70.0, 0.0) && has_ground(70.0, 8.0));
    assert!(has_ground(170.0, 2.0) && !has_ground(180.0, 2.0) && has_ground(190.0, 1.0));
    assert_eq!((track.link(0).unwrap().next.len(), track.problems().len()), (2, 0));
}

#[test]
fn left_alone_the_cars_take_both_branches_and_stay_on_the_road() {
    let (mut demo, mut links) = (demo(&built_in_track(), [8, 1, 0], false), [false; 4]);
    for _ in 0..600 {
        demo.step(None).unwrap();
        demo.statuses().for_each(|car| links[car.beside.0 as usize] = true);
    }
    assert_eq!((links, finish(&mut demo).len()), ([true; 4], 0));
}

#[test]
fn every_mishap_is_a_real_fall_or_roll_and_all_finish_under_both_rules() {
    for classic in [false, true] {
        let mut demo = demo(&built_in_track(), [8, 2, 3], classic);
        let causes = finish(&mut demo);
        assert!(causes.contains(&PutBackCause::Fell) && causes.contains(&PutBackCause::UpsideDown));
        assert!(demo.statuses().all(|car| car.put_backs >= 3 && car.damage.overall() > 0.0));
    }
}

#[test]
fn a_crash_throws_debris_and_dents_the_car() {
    let (mut demo, mut list) = (demo(&built_in_track(), [1, 1, 1], false), DrawList::default());
    let mut shell = |demo: &DemoRace| {
        demo.draw(&mut list);
        list.meshes[list.meshes.len() - 5].mesh.clone()
    };
    let new = shell(&demo);
    while demo.display().status.damage.overall() < 0.05 {
        demo.step(None).unwrap();
    }
    assert!(demo.world().flights().any(|flight| flight.piece().is_some()));
    assert!(
        shell(&demo)
            .vertices()
            .zip(new.vertices())
            .any(|(a, b)| (0..3).any(|i| (a.position[i] - b.position[i]).abs() > 0.1))
    );
}

#[test]
fn a_person_can_drive_off_the_edge_and_a_clone_does_the_same() {
    let mut demo = demo(&built_in_track(), [3, 1, 0], false);
    let mut twin = demo.clone();
    for demo in [&mut demo, &mut twin] {
        (0..420).for_each(|step| {
            demo.step(Some(RaceControls::new(1.0, if step < 200 { 0.0 } else { 0.3 }, false))).unwrap()
        });
    }
    assert!(demo.display().status.put_backs >= 1);
    assert_eq!(demo.hash(), twin.hash());
}

#[test]
fn odd_tracks_are_finished() {
    let ring = |radius: f64, width| {
        let angles = (0..40).map(|point| f64::from(point) / 40.0 * TAU);
        angles.map(move |angle| PathPoint::at([5e5 + radius * angle.cos(), radius * angle.sin(), 0.0]).width(width))
    };
    let corners = [[0.0, 0.0, 0.0], [200.0, 0.0, 0.0], [200.0, 9.0, 90.0], [200.0, 9.0, 90.0], [60.0, 0.0, 140.0]];
    let floor = Face::new([[-50.0, -3.0, -50.0], [700.0, -3.0, -50.0], [-50.0, -3.0, 700.0]], Face::GROUND);
    let tracks = [
        ("tiny and z up", TrackDef::circuit(ring(2.0, 0.3)).up(Up::Z)),
        ("with no road", TrackDef::circuit(ring(80.0, 0.0)).up(Up::Z)),
        ("sharp", TrackDef::circuit(corners.map(|at| PathPoint::at(at).width(10.0)))),
        ("walled", TrackDef::circuit(corners.map(|at| PathPoint::at(at).width(10.0).walls(true)))),
        ("a sprint", TrackDef::sprint(corners.map(|at| PathPoint::at(at).width(10.0)))),
        ("on a floor", TrackDef::circuit(corners.map(|[x, _, z]| PathPoint::at([x, 0.0, z]))).faces([floor])),
    ];
    for (name, def) in tracks {
        let causes = finish(&mut demo(&Track::new(&def).unwrap(), [4, 2, 1], false));
        assert!((4..=12).contains(&causes.len()), "{name}: {causes:?}");
    }
}

#[test]
fn the_cars_get_round_hairpins() {
    for [third_x, third_z] in [[100.0, 60.0], [200.0, -267.0], [200.0, 200.0], [0.0, 55.0]] {
        for (width, walls) in [(10.0, false), (10.0, true), (6.0, false)] {
            let corners = [[0.0, 0.0, 0.0], [200.0, 0.0, 0.0], [third_x, 0.0, third_z]];
            let def = TrackDef::circuit(corners.map(|at| PathPoint::at(at).width(width).walls(walls)));
            let track = Track::new(&def).unwrap();
            assert_eq!(finish(&mut demo(&track, [1, 2, 0], false)), [], "{corners:?}, {width}, {walls}");
            for (mishaps, classic) in [(0, false), (1, true)] {
                let causes = finish(&mut demo(&track, [8, 2, mishaps], classic));
                assert!(causes.len() as u32 <= 4 + 10 * mishaps, "{corners:?}, {width}, {walls}: {causes:?}");
            }
        }
    }
}
