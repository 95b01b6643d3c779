//! Drawing between steps.

use std::collections::BTreeMap;

use flinders::{DrawList, Effect, EffectDef, EmitDef, FlightId, Layer, LayerLook, Simd, World};

use super::game::Game;
use super::kit::Kit;

/// The middle of the triangles of each mesh and of each sprite, by identity.
fn places(world: &World, fraction: f32) -> BTreeMap<u64, [f32; 3]> {
    let mut list = DrawList::default();
    world.draw_between(fraction, &mut list);
    let meshes = list.meshes.iter().map(|draw| {
        let corners = draw.mesh.triangles()[draw.triangles.start as usize..draw.triangles.end as usize].as_flattened();
        let sum = |axis: usize| corners.iter().map(|&corner| draw.mesh.vertex(corner).position[axis]).sum::<f32>();
        (draw.identity, draw.transform.apply([0, 1, 2].map(|axis| sum(axis) / corners.len() as f32)))
    });
    meshes.chain(list.sprites.iter().map(|sprite| (sprite.identity, sprite.position))).collect()
}

#[test]
fn a_steady_flight_is_drawn_along_its_line_at_any_fraction() {
    let look = LayerLook::Sprites(vec![Kit::new(false).unwrap().flicker]);
    let rising = Effect::new(EffectDef::default().layer(Layer::default().look(look).speed(6.0))).unwrap();
    let mut world = World::default();
    world.emit(&rising, &EmitDef::default()).unwrap();
    (0..10).for_each(|_| world.step());
    for (fraction, steps) in [(0.0, 9.0), (0.25, 9.25), (1.0, 10.0), (-3.0, 9.0), (7.0, 10.0), (f32::NAN, 10.0)] {
        let height = places(&world, fraction)[&1][1];
        assert!((height - 6.0 * steps / 60.0).abs() < 1e-4, "{fraction}: {height}");
    }
}

#[test]
fn a_step_is_drawn_from_where_the_last_ended_and_drawing_changes_nothing() {
    for (seed, tolerance) in [(0, 0.01), (1, 0.01), (2, 0.01), (3, 40.0)] {
        let game = Game::new(seed);
        let (mut world, straight) = (game.start(Simd::default()), game.run(150, Simd::default()).1);
        let (mut compared, mut jumps) = (0, Vec::new());
        for frame in 0..150 {
            let before = places(&world, 1.0);
            game.frame(&mut world, frame);
            for (identity, start) in places(&world, 0.0) {
                // What has just fallen asleep is drawn at rest for the whole step.
                let is_asleep = world.flight(FlightId::from_bits(identity)).is_some_and(|flight| flight.is_resting());
                // The middle of a wall's triangles moves when it loses some.
                let is_wall = world.remains(flinders::ObjectId::from_bits(identity ^ 1 << 63)).is_some();
                let Some(end) = before.get(&identity).filter(|_| !is_asleep && !is_wall) else { continue };
                let jump = (0..3).map(|axis| (start[axis] - end[axis]).abs()).fold(0.0, f32::max);
                compared += 1;
                jumps.extend((jump > tolerance).then_some((frame, identity, jump)));
            }
            assert_eq!(world.hash(), straight[frame as usize + 1]);
        }
        assert!(compared > 1000 && jumps.is_empty(), "seed {seed}: of {compared}, these jump: {jumps:.3?}");
    }
}
