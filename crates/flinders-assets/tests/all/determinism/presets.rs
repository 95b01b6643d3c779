//! Each preset, on the move beside something that breaks, through a save, a rollback and a replay.

use flinders::{
    ColliderDef, CutDef, DrawList, EmitDef, Fracture, Mesh, ObjectDef, ReplayPlayer, Transform, Tuning, World,
};
use flinders_assets::{EffectFile, Saved, Source};

fn look(world: &World) -> String {
    let mut list = DrawList::default();
    world.draw(&mut list);
    format!("{:?}", (list.sprites, list.decals, list.decal_vertices, list.ribbon_points, list.lights))
}

#[test]
fn every_preset_is_the_same_after_a_save_a_rollback_and_a_replay() {
    let pieces = Fracture::new(&Mesh::cuboid([1.0; 3]).unwrap(), &CutDef::default().pieces(8)).unwrap();
    for (name, _) in EffectFile::presets() {
        let mut world = World::default();
        world.start_recording();
        world.add_collider(&ColliderDef::floor(0.0)).unwrap();
        world.add_object(&ObjectDef::breakable(&pieces).transform(Transform::at([0.0, 0.5, 0.0])).fuse(0.4)).unwrap();
        let def = EmitDef::at([0.0, 1.05, 0.0]).tuning(Tuning::default().rate(0.7).size(1.5));
        let launch = world.emit(&EffectFile::load(name).unwrap().effect, &def).unwrap();
        let run = |world: &mut World| {
            for _ in 0..30 {
                if world.is_following(launch) {
                    world.move_emitter(launch, &Transform::at([world.seconds() as f32, 1.05, 0.0])).unwrap();
                }
                world.step();
                world.check_invariants().unwrap();
            }
            (world.hash(), look(world))
        };
        let (_, halfway) = run(&mut world);
        let source =
            Source::memory().with_file("a.fworld", Saved::from(world.snapshot()).to_bytes().unwrap().as_slice());
        let Saved::World(saved) = Saved::read(&source, "a.fworld").unwrap() else { panic!("it is a world") };
        let mut loaded = World::from(*saved);
        assert!(look(&loaded) == halfway, "{name}");
        assert!(run(&mut loaded) == run(&mut world), "{name}");
        ReplayPlayer::check_rewinds(&world.replay().unwrap(), 3).unwrap();
    }
}
