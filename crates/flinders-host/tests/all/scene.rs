//! The scene that every host plays, which `docs/reference/determinism.md` describes.

use flinders::*;
use flinders_host::{Impact, preset};
use serde_json::json;

use crate::{BOX, add_box, corners, floored};

const PINNED: &str = include_str!("../../../../integrations/scene.hash");

fn play(world: &mut World, step: u32) {
    match step {
        40 => assert!(world.hit([0.5, 1.25, -1.875], [0.0, 0.0, -1.0], &Blow::default()).unwrap() > 0),
        70 => _ = world.emit(&preset("explosion").unwrap(), &EmitDef::at([0.0, 0.25, 0.0])).unwrap(),
        _ => {}
    }
}

#[test]
fn the_library_alone_gives_the_pinned_hash() {
    let cut = |size, def: CutDef| {
        let mut builder = MeshBuilder::default();
        let material = builder.add_material(Material::default().tag(1));
        corners(size).into_iter().for_each(|corner| _ = builder.add_vertex(corner));
        BOX.chunks(3).for_each(|face| builder.add_face(face, material));
        Fracture::new(&builder.build().unwrap(), &def).unwrap()
    };
    let wall = cut([3.0, 2.0, 0.25], CutDef::default().made_of(Substance::brickwork()));
    let block = cut([1.0; 3], CutDef::default().made_of(Substance::stone()).pieces(24));
    let mut world = World::default();
    world.add_collider(&ColliderDef::floor(0.0)).unwrap();
    let wall = ObjectDef::breakable(&wall).structure(StructureDef::default());
    world.add_object(&wall.transform(Transform::at([0.0, 1.0, -2.0]))).unwrap();
    for step in 0..180 {
        if step == 10 {
            let def = ShatterDef::default().transform(Transform::at([0.0, 0.5, 1.0]));
            world.shatter(&block, &def.struck([0.0, 0.5, 1.5])).unwrap();
        }
        play(&mut world, step);
        world.step();
    }
    assert_eq!(format!("{:016x}", world.hash()), PINNED.trim());
}

#[test]
fn so_does_a_stage_that_is_rolled_back() {
    let mut stage = floored();
    add_box(&mut stage, "wall", [[3.0, 2.0, 0.25], [0.0, 1.0, -2.0]], json!({ "made_of": "brick", "structure": true }));
    let block = add_box(&mut stage, "block", [[1.0; 3], [0.0, 0.5, 1.0]], json!({ "made_of": "stone", "pieces": 24 }));
    let start = stage.snapshot();
    for steps in [60, 180] {
        stage.restore(&start);
        for step in 0..steps {
            if step == 10 {
                stage.shatter(block, &Impact { point: Some([0.0, 0.5, 1.5]), ..Impact::default() }).unwrap().unwrap();
            }
            play(stage.world_mut(), step);
            stage.step();
        }
    }
    assert_eq!(format!("{:016x}", stage.world().hash()), PINNED.trim());
}
