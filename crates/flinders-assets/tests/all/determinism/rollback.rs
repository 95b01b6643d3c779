use std::collections::BTreeSet;

use flinders::{EventKind, OnceFilter, RewindCheck, ShatterDef, Simd, Snapshot, World};
use flinders_assets::Saved;
use flinders_math::Stream;

use super::game::{Dice, Game, ROOM_TAG};
use super::kit::Kit;

const FRAMES: u64 = 260;

/// `FLINDERS_TEST_SEEDS=500` makes a longer search.
pub(super) fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("FLINDERS_TEST_SEEDS").map_or(8, |count| count.parse().unwrap())
}

/// What a rollback from `now` to `then` has to get right.
fn hazards(then: &World, now: &World) -> impl Iterator<Item = &'static str> + use<> {
    let has_room = |world: &World| world.colliders().any(|collider| collider.tag == ROOM_TAG);
    let cuts =
        |world: &World| world.flights().filter_map(|flight| Some(flight.piece()?.0.key())).collect::<BTreeSet<_>>();
    let put_backs = |world: &World| world.race().and_then(|race| Some(race.status(0)?.put_backs));
    [
        ("a spawn", now.flights().any(|flight| !then.contains(flight.launch()))),
        ("heavy contact", then.events().filter(|event| matches!(event.kind, EventKind::Hit(_))).count() >= 6),
        ("a room's loading", has_room(now) && !has_room(then)),
        ("a room's unloading", has_room(then) && !has_room(now)),
        ("a freed shape", !cuts(then).is_subset(&cuts(now))),
        ("sleepers", then.resting_count() > 0),
        ("delays", then.flights().any(|flight| flight.is_waiting())),
        ("sequences", then.rules().is_classic() && then.flights().any(|flight| flight.frame().is_some())),
        ("a robot's errand", then.robots().any(|robot| robot.target.is_some())),
        ("collecting", now.collected_count() > then.collected_count()),
        ("a morph", then.objects().any(|object| then.morph_weights(object.id) != now.morph_weights(object.id))),
        ("a put-back", put_backs(then).is_some() && put_backs(now) > put_backs(then)),
    ]
    .into_iter()
    .filter_map(|(name, is_met)| is_met.then_some(name))
}

pub(super) fn through_a_file(snapshot: &Snapshot) -> Snapshot {
    Saved::world_from_bytes(&Saved::from(snapshot.clone()).to_bytes().unwrap()).unwrap()
}

#[test]
fn a_run_that_rolls_back_at_random_matches_one_that_never_did() {
    let mut met = BTreeSet::new();
    for seed in seeds() {
        let (game, dice) = (Game::new(seed), &mut Dice(Stream::new(!seed)));
        let straight = game.run(FRAMES, Simd::default()).1;
        let mut world = game.start(Simd::default());
        let (mut ring, mut frame, mut newest) = (vec![world.snapshot(); 32], 0, 0);
        while frame < FRAMES {
            world.snapshot_into(&mut ring[frame as usize % 32]);
            if frame > newest && dice.one_in(6) {
                newest = frame;
                // A wrong guess at the inputs, which the rollback must leave no trace of.
                (0..dice.below(4) as u64).for_each(|guess| game.frame(&mut world, 1000 + frame + guess));
                frame -= dice.below(frame.min(31) as usize + 1) as u64;
                let snapshot = &ring[frame as usize % 32];
                met.extend(hazards(&World::from(snapshot.clone()), &world));
                match dice.below(4) {
                    0 => world = World::from(through_a_file(snapshot)),
                    1 => {
                        world = World::default();
                        world.restore(snapshot);
                    }
                    _ => world.restore(snapshot),
                }
                assert_eq!(world.hash(), straight[frame as usize], "seed {seed}, back at frame {frame}");
            }
            game.frame(&mut world, frame);
            frame += 1;
            assert_eq!(world.hash(), straight[frame as usize], "seed {seed}, after {frame} frames");
        }
    }
    assert_eq!(met.len(), 12, "the rollbacks met only {met:?}");
}

#[test]
fn every_simd_level_gives_the_same_hashes() {
    for game in seeds().map(Game::new) {
        let runs: Vec<_> = Simd::available().into_iter().map(|simd| game.run(FRAMES, simd).1).collect();
        assert!(runs.len() > 1 && runs.iter().all(|hashes| *hashes == runs[0]));
    }
}

#[test]
fn a_snapshot_between_commands_and_their_step_keeps_the_pending_events() {
    let (kit, mut world) = (Kit::new(false).unwrap(), World::default());
    world.emit(&kit.effects[0], &Default::default()).unwrap();
    world.shatter(&kit.bricks, &ShatterDef::default()).unwrap();
    let mut loaded = World::from(through_a_file(&world.snapshot()));
    drop(kit);
    world.step();
    loaded.step();
    assert_eq!(loaded.events().next().unwrap().kind, EventKind::Sound("sparks".into()));
    assert!(loaded.events().eq(world.events()) && loaded.hash() == world.hash());
}

#[test]
fn each_event_gets_through_a_filter_once_however_often_its_step_is_run() {
    let (game, dice) = (Game::new(0), &mut Dice(Stream::new(1)));
    let (mut world, mut filter) = (game.start(Simd::default()), OnceFilter::new(16));
    let (mut snapshots, mut happened, mut heard) = (Vec::new(), Vec::new(), Vec::new());
    for frame in 0..FRAMES {
        snapshots.push(world.snapshot());
        let first = frame - dice.below(frame.min(8) as usize + 1) as u64;
        world.restore(&snapshots[first as usize]);
        for again in first..=frame {
            game.frame(&mut world, again);
            heard.extend(world.events().filter(|event| filter.is_new(event)));
        }
        happened.extend(world.events());
    }
    assert!(happened.len() > 300 && heard == happened);
}

#[test]
fn a_corrected_past_is_heard_only_where_it_differs() {
    let (kit, mut world, mut filter) = (Kit::new(false).unwrap(), World::default(), OnceFilter::default());
    let start = world.snapshot();
    let mut hear = |effects: &[usize]| {
        world.restore(&start);
        effects.iter().for_each(|&index| _ = world.emit(&kit.effects[index], &Default::default()).unwrap());
        world.step();
        world.events().filter(|event| filter.is_new(event)).map(|event| event.kind).collect::<Vec<_>>()
    };
    assert_eq!(hear(&[0]), [EventKind::Sound("sparks".into())]);
    // The sparks now have another id, and are still known.
    assert_eq!(hear(&[2, 0]), [EventKind::Sound("rubble".into())]);
}

#[test]
fn the_rewind_check_passes_a_sound_game_and_changes_nothing() {
    let game = Game::new(1);
    let (mut world, mut check) = (game.start(Simd::default()), RewindCheck::new(4));
    (0..100).for_each(|_| check.frame(&mut world, |world, frame| game.frame(world, frame)).unwrap());
    assert_eq!(world.hash(), game.run(100, Simd::default()).0.hash());
}

#[test]
fn the_rewind_check_catches_a_generator_that_is_not_rolled_back() {
    let (kit, mut outside) = (Kit::new(false).unwrap(), Stream::new(5));
    let (mut world, mut check) = (World::default(), RewindCheck::new(4));
    let mut faulty = |world: &mut World, frame| {
        if frame == 17 {
            world.shatter(&kit.bricks, &ShatterDef::default().key(outside.next_u64())).unwrap();
        }
        world.step();
    };
    let desync = (0..30).find_map(|_| check.frame(&mut world, &mut faulty).err()).unwrap();
    assert_eq!((desync.frame, desync.step, desync.part), (17, 18, "the breaks and effects"));
    assert_eq!(desync.flight, world.flights().next().map(|flight| flight.id()));
    assert_eq!(world.hash(), desync.first);
}

#[test]
fn the_rewind_check_catches_a_flag_that_leaks_into_earlier_frames() {
    let (mut world, mut check, mut door_is_open) = (World::default(), RewindCheck::new(3), false);
    let mut faulty = |world: &mut World, frame| {
        door_is_open |= frame == 9;
        world.set_host_state(&[door_is_open.into()]);
        world.step();
    };
    let desync = (0..30).find_map(|_| check.frame(&mut world, &mut faulty).err()).unwrap();
    assert_eq!((desync.frame, desync.part, desync.flight), (7, "the host's state", None));
}
