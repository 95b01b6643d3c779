//! Whatever is wrong with a mesh, its pieces are closed and fill it once.

use flinders_math::Stream;
use flinders_solid::{Focus, Pattern, Plan, Stuff};

use crate::measure::{self, each, errors, is_closed, parts, winding};
use crate::shapes::*;

/// Sound parts that overlap or touch. Some lie on a grid, so that their faces and edges coincide.
fn sound_parts(stream: &mut Stream) -> Vec<Vec<Triangle>> {
    let (is_tidy, tilt) = (stream.between(0, 1) == 0, stream.between(0, 1) as f64);
    let part = |_| {
        let mut point = |least, greatest| [(); 3].map(|()| between(stream, least, greatest));
        let (half, middle, angles) = (point(0.25, 0.8), point(-0.3, 0.3), point(0.0, 6.0));
        if is_tidy {
            let [least, greatest] =
                [-1.0, 1.0].map(|side| [0, 1, 2].map(|axis| ((middle[axis] + side * half[axis]) * 4.0).round() / 4.0));
            return mapped(&cuboid(least, greatest), |at| turned(at, [0.3 * tilt, 0.7 * tilt, 0.0]));
        }
        let shape = match stream.between(0, 2) {
            0 => cuboid([-1.0; 3], [1.0; 3]),
            1 => ball(1.0, 10),
            _ => lathe(&[[0.0, -1.0], [1.0, -1.0], [0.4, 0.0], [1.0, 1.0], [0.0, 0.5]], 7),
        };
        let placed = |at: Point| turned([0, 1, 2].map(|axis| at[axis] * half[axis]), angles);
        mapped(&shape, |at| measure::minus(placed(at), middle))
    };
    (0..1 + tilt as u32 + 2 * u32::from(is_tidy)).map(part).collect()
}

/// Spoils a part in a way that leaves what it encloses plain to see.
fn spoil(part: &[Triangle], may_mirror: bool, stream: &mut Stream) -> Vec<Triangle> {
    let (mut part, chosen) = (part.to_vec(), stream.between(0, part.len() as i64 - 1) as usize);
    let [a, b, c] = part[chosen];
    let middle = [0, 1, 2].map(|axis| (a[axis] + b[axis]) / 2.0);
    match stream.between(0, 7) {
        0 => _ = part.remove(chosen),
        1 if may_mirror => part.iter_mut().for_each(|triangle| triangle.swap(0, 1)),
        2 => part[chosen].swap(0, 1),
        3 => part.extend([[a, b, c], [a, c, b], [a, a, b]]),
        4 => _ = part.splice(chosen..=chosen, [[a, middle, c], [middle, b, c]]),
        5 => part.push([a, b, middle.map(|value| value * 1.5 + 0.1)]),
        6 => part
            .as_flattened_mut()
            .as_flattened_mut()
            .iter_mut()
            .for_each(|value| *value += between(stream, -1e-6, 1e-6)),
        _ => {}
    }
    part
}

/// Those of some triangles that have the union of some parts behind them, and not in front.
fn on_the_outside(triangles: &[Triangle], parts: &[Vec<Triangle>]) -> Vec<Triangle> {
    let is_on_it = |&[a, b, c]: &Triangle| {
        let (middle, out) =
            ([0, 1, 2].map(|axis| 0.3137 * a[axis] + 0.2871 * b[axis] + 0.3992 * c[axis]), measure::out([a, b, c]));
        let is_in = |depth: f64| {
            parts.iter().any(|part| winding(part, measure::minus(middle, out.map(|value| value * depth))) > 0.5)
        };
        is_in(1e-4) && !is_in(-1e-4)
    };
    triangles.iter().copied().filter(is_on_it).collect()
}

fn cases() -> std::ops::Range<u64> {
    0..std::env::var("PROPTEST_CASES").map_or(120, |cases| cases.parse().unwrap())
}

#[test]
fn pieces_are_closed_and_fill_a_spoiled_mesh_once() {
    for seed in cases() {
        let mut stream = Stream::new(seed);
        let sound = sound_parts(&mut stream);
        // A part inside another that faces the other way is a cavity.
        let holds = |outer: &Vec<Triangle>, inner: &Vec<Triangle>| {
            inner.iter().flatten().all(|&at| winding(outer, at.map(|value| value * 0.999)) > 0.5)
        };
        let is_nested = (0..sound.len()).any(|a| (0..sound.len()).any(|b| a != b && holds(&sound[a], &sound[b])));
        let mesh: Vec<_> = sound.iter().flat_map(|part| spoil(part, !is_nested, &mut stream)).collect();
        let patterns = [Pattern::Lumps, Pattern::Splinters, Pattern::Shards, Pattern::Limbs, bricks([0.5, 0.25, 0.25])];
        let most = stream.between(1, 60) as u32;
        let foci = Vec::from_iter((seed % 2 == 0).then_some(Focus { point: [METRE / 2.0; 3], reach: METRE }));
        let made = cut(&mesh, stuff(patterns[seed as usize % 5]), &Plan { foci, seed, ..plan(most) });
        let pieces = each(&made);
        assert!(
            pieces.len() <= most as usize && pieces.len() >= most.min(8) as usize / 2,
            "seed {seed}: {} of {most}",
            pieces.len()
        );
        for piece in &pieces {
            assert!(is_closed(piece) && measure::volume(piece) > 0.0, "seed {seed}: {}", measure::volume(piece));
            assert_eq!(
                parts(piece).iter().filter(|&&volume| volume > 0.0).count(),
                1,
                "seed {seed}: {:?}",
                parts(piece)
            );
        }
        let wrong = errors(&pieces, |point| sound.iter().any(|part| winding(part, point) > 0.5));
        assert!(wrong[0] < 0.01 && wrong[1] == 0.0 && wrong[2] < 0.01, "seed {seed}: {wrong:?}");
        // What shows at the first instant lies on the model, and faces out of it.
        let shown = measure::exposed(&made);
        let right = on_the_outside(&shown, &sound);
        assert!(measure::area(&right) > 0.995 * measure::area(&shown), "seed {seed}");
    }
}

#[test]
fn hollowing_keeps_the_outside_and_leaves_closed_pieces() {
    for seed in cases().step_by(3) {
        let mut stream = Stream::new(seed);
        let sound = sound_parts(&mut stream);
        let mesh = sound.concat();
        let solid = stuff([Pattern::Lumps, Pattern::Splinters][seed as usize % 2]);
        let [whole, hollow] = [0.0, 0.04].map(|wall| cut(&mesh, Stuff { wall: wall * METRE, ..solid }, &plan(30)));
        let [before, after] =
            [&whole, &hollow].map(|pieces| measure::area(&on_the_outside(&measure::exposed(pieces), &sound)));
        assert!((after / before - 1.0).abs() < 1e-3, "seed {seed}: {before} became {after}");
        assert!(each(&hollow).iter().all(|piece| is_closed(piece)), "seed {seed}");
        let wall = measure::volume(&each(&hollow).concat()) / before;
        assert!((0.025..0.065).contains(&wall), "seed {seed}: the wall is {wall}");
    }
}

#[test]
fn a_surface_that_passes_through_itself_is_filled_once() {
    // A tube that goes one and a quarter times round a ring.
    let profile = Vec::from_iter(
        [[0.0, 0.0]].into_iter().chain((0..=25).map(|step| [0.3, f64::from(step) * 0.31])).chain([[0.0, 7.75]]),
    );
    let coil = mapped(&lathe(&profile, 8), |[x, y, z]| [(1.0 + x) * y.cos(), (1.0 + x) * y.sin(), z + y * 0.02]);
    let pieces = each(&cut(&coil, stuff(Pattern::Lumps), &plan(30)));
    assert_eq!(errors(&pieces, |point| winding(&coil, point) > 0.5), [0.0; 3]);
    assert!(measure::volume(&pieces.concat()) < 0.92 * measure::volume(&coil));
}

#[test]
fn any_heap_of_triangles_gives_closed_pieces_or_none() {
    for seed in cases() {
        let mut stream = Stream::new(seed);
        let points = [(); 9].map(|()| [(); 3].map(|()| stream.between(0, 2 + seed as i64 % 9) as f64 / 4.0));
        let mesh: Vec<_> =
            (0..seed % 60 + 1).map(|_| [(); 3].map(|()| points[stream.between(0, 8) as usize])).collect();
        let pattern = [Pattern::Lumps, Pattern::Splinters, Pattern::Shards, bricks([0.5; 3])][seed as usize % 4];
        let stuff = Stuff { wall: (seed % 3 / 2) as f64 * METRE / 50.0, ..stuff(pattern) };
        if let Some((pieces, _)) = cut_skinned(&mesh, None, stuff, &plan(12)) {
            assert!(pieces.pieces.len() <= 12 && each(&pieces).iter().all(|piece| is_closed(piece)), "seed {seed}");
        }
    }
}

#[test]
fn sheets_are_told_from_solids() {
    let flag = lathe(&[[1.0, 2.0], [1.0, 3.0]], 24)[..8].to_vec();
    let bowl = mapped(&ball(1.0, 12)[..72], |[x, y, z]| [x + 3.0, y, z]);
    let (pieces, sheets) = cut_skinned(&[flag.clone(), bowl].concat(), None, stuff(Pattern::Lumps), &plan(9)).unwrap();
    assert_eq!((pieces.pieces.len(), sheets), (9, Vec::from_iter(0..8)));
    assert!(cut_skinned(&flag, None, stuff(Pattern::Lumps), &plan(9)).is_none());
}

#[test]
fn a_face_that_a_lid_leaves_nothing_behind_stays_a_sheet() {
    // A drum with no bottom, whose top is dented to a point below its rim.
    let drum = lathe(&[[1.0, 0.0], [1.0, 1.0], [0.2, -0.1], [0.0, -0.3]], 8);
    let (_, sheets) = cut_skinned(&drum, None, stuff(Pattern::Lumps), &plan(9)).unwrap();
    assert!((32..48).step_by(2).all(|tip| sheets.contains(&tip)) && sheets[0] >= 16, "{sheets:?}");
}

#[test]
fn parts_that_were_rounded_apart_are_one_solid() {
    // A wheel, whose dished hub is 2 mm out of place.
    let tyre = lathe(&[[0.0, 0.0], [1.0, 0.0], [1.0, 0.5], [0.6, 0.5]], 12);
    let hub = mapped(&lathe(&[[0.6, 0.5], [0.5, 0.3], [0.0, 0.3]], 12), |[x, y, z]| [x + 0.002, y - 0.001, z]);
    let (pieces, sheets) = cut_skinned(&[tyre, hub].concat(), None, stuff(Pattern::Lumps), &plan(1)).unwrap();
    let wheel = each(&pieces).concat();
    assert!(
        sheets.is_empty() && winding(&wheel, [0.1, 0.4, 0.1]).abs() < 0.1 && winding(&wheel, [0.1, 0.2, 0.1]) > 0.9
    );
}
