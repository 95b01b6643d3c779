//! The random game goes on for long, with rollbacks. `FLINDERS_SOAK_SECONDS=3600` makes it an hour.
//!
//! Memory is counted on this thread alone, so a long run needs `RAYON_NUM_THREADS=1`: what it allocates for rayon's queue is
//! freed by the workers, and would look like a leak.

use std::collections::VecDeque;

use flinders::{Instancer, Simd, World};
use flinders_math::Stream;

use super::game::{Dice, Game};
use super::rollback::through_a_file;

/// Ten seconds, after which the game clears up, as one does between levels.
const ROUND: u64 = 600;
const REMEMBERED: usize = 32;

fn frame(game: &Game, world: &mut World, frame: u64) {
    game.frame(world, frame);
    if frame % ROUND == ROUND - 1 {
        let objects = Vec::from_iter(world.objects().map(|object| object.id));
        objects.into_iter().for_each(|object| world.remove_object(object).unwrap());
        let colliders = Vec::from_iter(world.colliders().skip(2).map(|collider| collider.id));
        colliders.into_iter().for_each(|collider| world.remove_collider(collider).unwrap());
        let launches = world.flights().map(|flight| flight.launch()).chain(world.wrecks().map(|wreck| wreck.launch));
        Vec::from_iter(launches).into_iter().for_each(|launch| _ = world.discard(launch));
    }
}

#[test]
fn a_long_game_with_rollbacks_never_desyncs_and_keeps_its_size() {
    let seconds: u64 = std::env::var("FLINDERS_SOAK_SECONDS").map_or(60, |seconds| seconds.parse().unwrap());
    let (game, dice) = (Game::new(0), &mut Dice(Stream::new(7)));
    let (mut straight, mut world) = (game.start(Simd::default()), game.start(Simd::default()));
    let (mut past, mut instancer, mut rollbacks) = (VecDeque::new(), Instancer::default(), [0; 2]);
    let (mut held, mut sizes) = (0, Vec::new());
    for round in 0..seconds * 60 / ROUND {
        let play = || {
            for now in round * ROUND..(round + 1) * ROUND {
                past.truncate(REMEMBERED - 1);
                past.push_front(world.snapshot());
                frame(&game, &mut straight, now);
                let mut back = 0;
                if dice.one_in(40) {
                    // A wrong guess at the inputs comes first.
                    game.frame(&mut world, !now);
                    let is_filed;
                    (back, is_filed) = (dice.below(past.len()), dice.one_in(4));
                    world.restore(&if is_filed { through_a_file(&past[back]) } else { past[back].clone() });
                    rollbacks[usize::from(is_filed)] += 1;
                }
                (now - back as u64..=now).for_each(|again| frame(&game, &mut world, again));
                instancer.update(&world, 0.5);
                assert_eq!(world.hash(), straight.hash(), "frame {now}");
            }
            past.clear();
        };
        held += allocation_counter::measure(play).bytes_current;
        sizes.push(held);
    }
    let [early, late] =
        [0, 1].map(|half| *sizes.chunks(sizes.len().div_ceil(2)).nth(half).unwrap().iter().max().unwrap());
    println!(
        "{rollbacks:?} rollbacks in memory and by files; {early} bytes more held in the first half, and {late} then"
    );
    assert!(rollbacks.iter().all(|&count| count > seconds / 8) && late < early + (2 << 20), "{sizes:?}");
}
