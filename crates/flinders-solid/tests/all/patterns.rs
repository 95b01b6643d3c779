//! What makes each pattern itself, and which pieces touch.

use flinders_solid::{Focus, Pattern, Plan, Stuff};

use crate::measure::{area, bounds, each, exposed, is_closed, of_patch, size, volume};
use crate::shapes::*;

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn struck(point: Point, reach: f64, pieces: u32) -> Plan {
    Plan { foci: vec![Focus { point: point.map(|value| value * METRE), reach: reach * METRE }], ..plan(pieces) }
}

#[test]
fn a_box_makes_as_many_pieces_as_were_asked_for_and_few_triangles() {
    for count in [1, 2, 7, 50, 600] {
        let pieces = cut(&cuboid([0.0; 3], [1.0, 2.0, 1.5]), stuff(Pattern::Lumps), &plan(count));
        assert_eq!(pieces.pieces.len(), count as usize);
        assert!(pieces.triangles.len() <= 24 + 50 * count as usize);
        assert!((volume(&each(&pieces).concat()) - 3.0).abs() < 1e-4);
        assert!((area(&exposed(&pieces)) - 13.0).abs() < 1e-4);
    }
}

#[test]
fn lumps_are_finer_at_a_focus() {
    let pieces =
        each(&cut(&cuboid([0.0; 3], [4.0, 1.0, 1.0]), stuff(Pattern::Lumps), &struck([0.0, 0.5, 0.5], 2.0, 80)));
    let [near, far] = [0.0..1.0, 3.0..4.1].map(|range| {
        median(pieces.iter().filter(|piece| range.contains(&bounds(piece)[1][0])).map(|piece| volume(piece)))
    });
    assert!(far > 4.0 * near, "{near} and {far}");
}

#[test]
fn bricks_lie_in_a_running_bond_in_ones_and_clumps() {
    let wall = cuboid([0.0; 3], [2.0, 1.0, 0.1]);
    let singles = each(&cut(&wall, stuff(bricks([0.2, 0.1, 0.1])), &plan(1000)));
    // Every other course has nine bricks and two halves.
    assert_eq!(singles.len(), 105);
    for brick in &singles {
        let ([x, y, _], [length, height, _]) =
            (bounds(brick)[0].map(|value| (value * 10.0).round() as i32), size(brick));
        assert!(brick.len() == 12 && (height - 0.1).abs() < 1e-5);
        assert!((x + y) % 2 == 1 && (length - 0.2).abs() < 1e-5 || (length - 0.1).abs() < 1e-5 && (x == 0 || x == 19));
    }
    let made = cut(&wall, stuff(bricks([0.2, 0.1, 0.1])), &Plan::default());
    let counts: Vec<_> = each(&made).iter().map(|clump| volume(clump) / 0.001).collect();
    assert!(counts.iter().all(|halves| (halves - halves.round()).abs() < 1e-3));
    assert!(counts.iter().any(|&halves| halves < 2.5) && counts.iter().any(|&halves| halves > 5.5));
    assert!(made.triangles.len() < 40 * counts.len());
}

#[test]
fn splinters_run_along_each_plank() {
    let planks = [cuboid([0.0; 3], [2.0, 0.2, 0.05]), cuboid([0.9, -1.0, 0.05], [1.1, 1.0, 0.1])];
    let pieces = each(&cut(&planks.concat(), stuff(Pattern::Splinters), &plan(30)));
    let slenderness = |is_upright: bool| {
        let own = pieces.iter().filter(|piece| (bounds(piece)[0][2] > 0.049) == is_upright);
        median(own.map(|piece| size(piece)[0] / size(piece)[1]))
    };
    assert!(slenderness(false) > 3.0 && slenderness(true) < 1.0 / 3.0);
}

#[test]
fn shards_go_right_through_a_pane_and_meet_at_the_blow() {
    let made = cut(&cuboid([0.0; 3], [1.6, 1.2, 0.008]), stuff(Pattern::Shards), &struck([0.4, 0.5, 0.1], 1.0, 60));
    let pieces = each(&made);
    assert!((50..=60).contains(&pieces.len()));
    assert!(
        made.pieces
            .iter()
            .flat_map(|piece| &piece.patches)
            .all(|patch| patch.is_exposed || patch.normal[2].abs() < 1e-9)
    );
    let is_at_blow = |piece: &&Vec<Triangle>| piece.iter().flatten().any(|at| (at[0] - 0.4).hypot(at[1] - 0.5) < 0.02);
    assert!(pieces.iter().filter(is_at_blow).count() >= 10);
}

#[test]
fn a_hollow_ball_has_the_wall_that_was_asked_for_and_an_open_pot_keeps_its_mouth() {
    let hollow = Stuff { wall: 0.05 * METRE, ..stuff(Pattern::Lumps) };
    for count in [1, 30] {
        let pieces = each(&cut(&ball(1.0, 32), hollow, &plan(count)));
        assert!((volume(&pieces.concat()) / (volume(&ball(1.0, 32)) - volume(&ball(0.95, 32))) - 1.0).abs() < 0.03);
    }
    let pot = each(&cut(&lathe(&[[0.0, 0.0], [0.5, 0.0], [0.5, 1.0]], 16), hollow, &plan(20)));
    assert!(pot.iter().all(|sherd| is_closed(sherd)));
    assert!(pot.iter().flatten().flatten().all(|at| at[1] < 0.07 || at[0].hypot(at[2]) > 0.42));
}

#[test]
fn limbs_part_at_the_joints() {
    let profile = Vec::from_iter(
        [[0.0, 0.0]].into_iter().chain((0..=9).map(|step| [0.2, f64::from(step) / 3.0])).chain([[0.0, 3.0]]),
    );
    let joint = |at: Point| u16::from(at[1] > 0.8) + u16::from(at[1] > 2.5);
    let (pieces, _) = cut_skinned(&lathe(&profile, 8), Some(joint), stuff(Pattern::Limbs), &Plan::default()).unwrap();
    let mut tops: Vec<_> = each(&pieces).iter().map(|limb| bounds(limb)[1][1]).collect();
    tops.sort_by(f64::total_cmp);
    assert!(
        tops.len() == 3 && tops.iter().zip([5.0 / 6.0, 2.5, 3.0]).all(|(top, joint)| (top - joint).abs() < 0.03),
        "{tops:?}"
    );
}

#[test]
fn a_plane_slices_in_two_even_through_corners() {
    for (point, normal, lesser) in [
        ([0.25, 0.0, 0.0], [1.0, 0.0, 0.0], 0.25),
        ([0.0; 3], [1.0, -1.0, 0.0], 0.5),
        ([1.0, 0.0, 0.0], [1.0; 3], 1.0 / 6.0),
    ] {
        let plan = Plan { slice: Some([point.map(|value| value * METRE), normal]), ..Plan::default() };
        let volumes: Vec<_> = each(&cut(&cuboid([0.0; 3], [1.0; 3]), stuff(Pattern::Lumps), &plan))
            .iter()
            .map(|half| volume(half))
            .collect();
        assert!(volumes.len() == 2 && (volumes[0].min(volumes[1]) - lesser).abs() < 1e-4, "{volumes:?}");
    }
}

#[test]
fn neighbours_cover_every_crack_and_agree_on_its_area() {
    let cross = [cuboid([0.0; 3], [2.0, 0.6, 0.3]), cuboid([0.7, -1.0, 0.1], [1.2, 1.0, 0.5])].concat();
    for pattern in [Pattern::Lumps, Pattern::Splinters, Pattern::Shards, bricks([0.3, 0.14, 0.2])] {
        let made = cut(&cross, stuff(pattern), &plan(50));
        for (piece, number) in made.pieces.iter().zip(0..) {
            let cracks = || piece.patches.iter().filter(|patch| !patch.is_exposed);
            let cracked: f64 = cracks().map(|patch| area(&of_patch(&made, patch))).sum();
            let shared = piece.neighbours.iter().map(|neighbour| neighbour.1).sum::<f64>() / METRE / METRE;
            assert!((shared - cracked).abs() < 1e-4, "{pattern:?}: {shared} of {cracked}");
            for &(other, area) in &piece.neighbours {
                assert!(made.pieces[other as usize].neighbours.contains(&(number, area)));
                assert!(cracks().any(|patch| patch.neighbours.contains(&other)));
            }
        }
    }
}
