use flinders::track::{Face, Problem, Tracker, Up};
use proptest::prelude::*;

use super::*;

#[test]
fn the_lap_is_the_sum_of_the_segments() {
    let chords = 120.0 * 200.0 * (TAU / 240.0).sin();
    assert!((ring().lap_length() - chords).abs() < 0.005);
    assert_eq!(forked().lap_links(), [0, 1, 3]);
}

#[test]
fn trackers_are_placed_by_the_published_distance_for_either_up_axis() {
    // From the origin the greatest of (x, y, 4 height) is 3, 4 and 4.4; the sum would choose another.
    let by_height = [[4.0, 0.0, 0.0], [3.0, 3.0, 0.0], [0.0, 0.0, 1.1], [50.0, 50.0, 0.0]];
    for (up, points) in [(Up::Z, by_height), (Up::Y, by_height.map(|[x, y, height]| [x, height, y]))] {
        let track = Track::new(&TrackDef::circuit(points.map(PathPoint::at)).up(up)).unwrap();
        assert_eq!(track.nearest([0.0; 3]), Tracker { link: 0, point: 1 });
    }
}

#[test]
fn every_car_starts_with_its_tracker_at_the_nearest_point() {
    let track = figure_of_eight(8.0);
    let points: Vec<_> = track.to_def().links[0].points.iter().map(|point| point.position).collect();
    let race = race(&track, 8, TrackRules::classic());
    for car in (0..8).map(|car| race.status(car).unwrap()) {
        let distance = |point: &[f64; 3]| {
            let [x, y, z] = [0, 1, 2].map(|axis| (point[axis] - car.pose.position[axis]).abs());
            x.max(z).max(4.0 * y)
        };
        assert_eq!(distance(&points[car.tracker.point as usize]), points.iter().map(distance).fold(f64::MAX, f64::min));
        assert!((-60.0..0.0).contains(&car.progress));
        assert!(track.ground(car.pose.position, 0.01, 0.01).is_some());
    }
}

#[test]
fn the_two_next_points_differ_only_at_the_end_of_a_link() {
    let at = |x, z| PathPoint::at([x, 0.0, z]);
    let def = TrackDef::default().nodes([Node::at([0.0; 3]), Node::at([30.0, 0.0, 0.0])]).links([
        Link::new(0, 1, [at(10.0, 0.0), at(20.0, 0.0)]),
        Link::new(1, 0, [at(20.0, 20.0)]),
        Link::new(0, 1, [at(15.0, -9.0)]),
    ]);
    let track = Track::new(&def).unwrap();
    let both = |link, point| {
        let tracker = Tracker { link, point };
        [track.next_point(tracker), track.put_back_next_point(tracker)]
    };
    assert_eq!(both(0, 0), [Some([20.0, 0.0, 0.0]); 2]);
    assert_eq!(both(0, 1), [Some([30.0, 0.0, 0.0]), Some([20.0, 0.0, 20.0])]);
    assert_eq!(both(1, 0), [Some([0.0; 3]); 2], "two links leave that node");
    assert_eq!(both(1, 1), [None; 2]);
}

#[test]
fn problems_are_found() {
    assert_eq!(forked().problems(), []);
    let mut def = ring_def(100.0, 12);
    let repeated = def.links[0].points[4];
    def.links[0].points.insert(4, repeated);
    def.nodes.extend([[150.0, 0.0, 0.0], [0.0, 0.0, 1.0], [0.0, 0.0, 9.0]].map(Node::at));
    def.links.extend([Link::new(0, 1, []), Link::new(2, 3, [])]);
    def.starts = vec![Pose::new([99.0, 0.0, -1.0], [0.0; 3], UP), Pose::new([0.0; 3], [1.0, 0.0, 0.0], UP)];
    let problems = Track::new(&def).unwrap().problems();
    assert!(
        matches!(
            problems[..],
            [
                Problem::DeadEnd { node: 1, .. },
                Problem::DeadEnd { node: 3, .. },
                Problem::RepeatedPoint { tracker: Tracker { link: 0, point: 5 }, .. },
                Problem::Disconnected { link: 2, .. },
                Problem::NoHeading { start: 0, .. },
                Problem::NoGround { start: 1, .. },
            ]
        ),
        "{problems:?}"
    );
}

#[test]
fn paths_with_no_heading_or_bad_numbers_are_refused() {
    let refusal = |points: &[[f64; 3]]| {
        Track::new(&TrackDef::circuit(points.iter().copied().map(PathPoint::at))).unwrap_err().to_string()
    };
    assert!(refusal(&[]).contains("no path"));
    assert!(refusal(&[[1.0; 3]; 4]).contains("no length"));
    assert!(refusal(&[[0.0; 3], [0.0, 9.0, 0.0]]).contains("up and down"));
    assert!(refusal(&[[0.0; 3], [f64::NAN, 0.0, 0.0]]).contains("NaN"));
    assert!(refusal(&[[0.0; 3], [1e12, 0.0, 0.0]]).contains("must be from"));
}

#[test]
fn ground_and_walls_are_found_on_the_right_deck() {
    let track = figure_of_eight(8.0);
    let height = |y| track.ground([0.0, y, 0.0], 2.0, 100.0).map(|ground| ground.position[1].round());
    assert_eq!([height(9.0), height(3.0), height(-5.0)], [Some(8.0), Some(0.0), None]);

    let wall = Face::new([[5.0, 0.0, -1.0], [5.0, 0.0, 1.0], [5.0, 2.0, 0.0]], Face::WALL);
    let track = Track::new(&ring_def(100.0, 12).faces([wall])).unwrap();
    let hit = track.wall([0.0, 1.0, 0.0], [8.0, 1.0, 0.0]).unwrap();
    assert_eq!((hit.face, hit.position, hit.normal), (0, [5.0, 1.0, 0.0], [-1.0, 0.0, 0.0]));
    assert_eq!(track.wall([0.0, 1.0, 0.9], [8.0, 1.0, 0.9]), None);
}

fn any_position() -> impl Strategy<Value = [f64; 3]> {
    let coordinate = prop_oneof![4 => (-3..3).prop_map(|x| f64::from(x) * 20.0), 1 => -16e6..16e6, 1 => -0.01..0.01];
    proptest::array::uniform3(coordinate)
}

#[test]
fn any_graph_is_refused_or_raced_on_with_level_put_backs() {
    let graphs = (
        proptest::array::uniform4(any_position()),
        proptest::collection::vec((0..4u32, 0..4u32, proptest::collection::vec(any_position(), 0..3)), 1..7),
        proptest::collection::vec(any_position(), 3),
        any::<bool>(),
    );
    let (cases, raced) = (200, std::cell::Cell::new(0));
    let rng_seed = proptest::test_runner::RngSeed::Fixed(8);
    let config = ProptestConfig { cases, rng_seed, failure_persistence: None, ..ProptestConfig::default() };
    let result = proptest::test_runner::TestRunner::new(config).run(&graphs, |(nodes, links, visits, classic)| {
        let links = links.into_iter().map(|(from, to, points)| {
            Link::new(from, to, points.into_iter().map(|[x, y, z]| road(x, y, z).walls(x > 0.0)))
        });
        let rules = if classic { TrackRules::classic() } else { TrackRules::modern() };
        let Ok(track) = Track::new(&TrackDef::default().nodes(nodes.map(Node::at)).links(links)) else { return Ok(()) };
        prop_assert!(track.problems().iter().all(|problem| !problem.to_string().contains("NaN")));
        let Ok(mut race) = Race::new(&track, &RaceDef::default().cars(2).rules(rules)) else { return Ok(()) };
        raced.set(raced.get() + 1);
        for position in visits {
            step_to(&mut race, &Pose::precise(position, [0.0; 3], [0.0; 3]));
            race.ask_put_back(0).unwrap();
            race.step(STEP).unwrap();
            let (pose, _) = put_back_of(&race, 0).unwrap();
            prop_assert!(
                pose.up == UP && pose.forward[1] == 0.0 && (dot(pose.forward, pose.forward) - 1.0).abs() < 1e-5
            );
        }
        Ok(())
    });
    result.unwrap();
    assert!((cases / 5..cases).contains(&raced.get()), "{} of {cases} were raced on", raced.get());
}
