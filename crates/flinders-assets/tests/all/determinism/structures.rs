//! A wall with stains on it is shot, blown up and brought down, through saves, rollbacks and a replay.

use flinders::*;
use flinders_assets::{EffectFile, Saved};

fn look(world: &World) -> String {
    let mut list = DrawList::default();
    world.draw_between(0.5, &mut list);
    let meshes = Vec::from_iter(list.meshes.iter().map(|drawn| (drawn.mesh.key(), &drawn.triangles, drawn.transform)));
    format!("{:?}", (meshes, &list.decals, &list.decal_vertices))
}

#[test]
fn a_collapse_goes_on_alike_from_a_file_saved_at_any_moment() {
    let bricks = CutDef::default().made_of(Substance::brickwork());
    let wall = ObjectDef::breakable(&Fracture::new(&Mesh::cuboid([2.0, 1.5, 0.2]).unwrap(), &bricks).unwrap());
    let [splat, explosion] = ["splat", "explosion"].map(|name| EffectFile::load(name).unwrap().effect);
    let mut world = World::default();
    world.start_recording();
    world.add_collider(&ColliderDef::floor(-0.75)).unwrap();
    let wall = world.add_object(&wall.structure(StructureDef::default())).unwrap();
    let step = |world: &mut World| {
        match world.steps() {
            2 => _ = world.emit(&splat, &EmitDef::at([0.3, 0.2, 0.15]).toward([0.0, 0.0, -1.0])).unwrap(),
            12 => _ = world.hit([0.4, 0.2, 0.1], [0.0, 0.0, -1.0], &Blow::default().reach(0.25)).unwrap(),
            22 => _ = world.hit([-0.6, -0.5, 0.1], [0.0; 3], &Blow::default().reach(0.6)).unwrap(),
            32 => _ = world.hit([0.6, -0.5, 0.1], [0.0; 3], &Blow::default().reach(0.6)).unwrap(),
            72 => _ = world.emit(&explosion, &EmitDef::at([0.0, -0.5, 0.5])).unwrap(),
            _ => {}
        }
        world.step();
        world.check_invariants().unwrap();
    };
    for _ in 0..9 {
        let Saved::World(saved) = Saved::from_bytes(&Saved::from(world.snapshot()).to_bytes().unwrap()).unwrap() else {
            panic!("it is a world")
        };
        let mut loaded = World::from(*saved);
        for world in [&mut world, &mut loaded] {
            (0..9).for_each(|_| step(world));
        }
        assert!(loaded.hash() == world.hash() && look(&loaded) == look(&world), "step {}", world.steps());
    }
    assert!(world.remains(wall).is_none_or(|remains| remains.share() < 0.2) && world.decal_count() > 0);
    let Saved::Replay(replay) = Saved::from_bytes(&Saved::from(world.replay().unwrap()).to_bytes().unwrap()).unwrap()
    else {
        panic!("it is a replay")
    };
    ReplayPlayer::check_rewinds(&replay, 3).unwrap();
}
