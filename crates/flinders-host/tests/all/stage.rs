use flinders::*;
use flinders_host::*;
use serde_json::json;

use crate::{add_box, floored};

const CRATE: [[f32; 3]; 2] = [[1.0; 3], [0.0, 0.5, 0.0]];

fn under(stage: &Stage<&'static str>, [x, z]: [f32; 2]) -> Option<&'static str> {
    let hit =
        stage.world().cast_ray([x, 9.0, z], [0.0, -1.0, 0.0], 20.0, &QueryDef::default().pieces(false)).unwrap()?;
    stage.owner_of(hit.found)
}

#[test]
fn a_restore_makes_a_breakable_whole_with_its_collider() {
    let mut stage = floored();
    let key = add_box(&mut stage, "crate", CRATE, json!({ "pieces": 8 }));
    stage.add(Thing::Collider(ColliderDef::cuboid([1.0; 3]), Some(key)), Transform::at(CRATE[1]), "shape").unwrap();
    let whole = stage.snapshot();
    assert!(stage.shatter(key, &Impact::default()).unwrap().is_some());
    assert!(stage.shatter(key, &Impact::default()).unwrap().is_none());
    assert_eq!((stage.take_changes(), under(&stage, [0.0; 2])), (vec![(key, Condition::Gone)], Some("floor")));
    stage.restore(&whole);
    assert_eq!((stage.take_changes(), under(&stage, [0.0; 2])), (vec![(key, Condition::Whole)], Some("shape")));

    stage.shatter(key, &Impact::default()).unwrap();
    stage.reset(key).unwrap();
    assert_eq!(
        (stage.take_changes(), under(&stage, [0.0; 2]), stage.world().flight_count()),
        (vec![], Some("shape"), 8)
    );
}

#[test]
fn after_a_restore_the_world_has_what_the_scene_has() {
    let (mut stage, block) = (floored(), || Thing::Collider(ColliderDef::cuboid([1.0; 3]), None));
    let old = stage.add(block(), Transform::at([5.0, 0.0, 0.0]), "old").unwrap();
    let before = stage.snapshot();
    stage.remove(old);
    stage.add(block(), Transform::at([9.0, 0.0, 0.0]), "new").unwrap();
    stage.restore(&before);
    stage.step();
    assert_eq!([5.0, 9.0].map(|x| under(&stage, [x, 0.0])), [Some("floor"), Some("new")]);
}

#[test]
fn events_say_whose_they_are_once_however_often_a_step_is_taken() {
    let mut stage = floored();
    let key = add_box(&mut stage, "crate", CRATE, json!({ "pieces": 4, "rebreak_speed": 0.5, "lift": 5 }));
    stage.shatter(key, &Impact::default()).unwrap();
    stage.remove(key);
    let start = stage.snapshot();
    let hits = |stage: &mut Stage<_>| {
        let told = (0..100).flat_map(|_| stage.step()).filter(|told| matches!(told.event.kind, EventKind::Hit(_)));
        Vec::from_iter(told.map(|told| (told.source, told.target)))
    };
    let first = hits(&mut stage);
    assert!(first.len() > 4 && stage.world().flight_count() > 4, "they land and break again");
    assert!(first.iter().all(|&owners| owners == (Some("crate"), Some("floor"))), "{first:?}");
    stage.restore(&start);
    assert_eq!(hits(&mut stage), []);
}

#[test]
fn the_engine_draws_a_wall_until_it_is_holed_and_its_materials_go_to_the_chips() {
    let (mut stage, mut instancer) = (floored(), Instancer::default());
    let how = json!({ "made_of": "stone", "pieces": 30, "structure": true });
    let key = add_box(&mut stage, "wall", [[3.0, 2.0, 0.3], [0.0, 1.0, 0.0]], how);
    instancer.update(stage.world(), 1.0);
    assert!(instancer.instances().all(|instance| stage.looks(instance).is_none()));

    assert!(stage.strike(key, [0.0, 1.5, 0.15], [0.0, 0.0, -1.0], &Blow::default().strength(1e6)).unwrap());
    assert!(matches!(stage.take_changes()[..], [(_, Condition::Holed(_))]));
    (0..130).for_each(|_| _ = stage.step());
    instancer.update(stage.world(), 1.0);
    assert!(instancer.instances().count() >= 2);
    for instance in instancer.instances() {
        let (owner, looks) = stage.looks(instance).unwrap();
        assert!(owner == "wall" && matches!(looks[0], Look::Own(0)) && matches!(looks.last(), Some(Look::Made(_))));
        assert_eq!(stage.surfaces(instance).len(), looks.len());
    }
}

#[test]
fn an_owner_is_let_go_when_its_last_piece_has() {
    let (mut stage, owner) = (Stage::new(&WorldDef::default()).unwrap(), std::rc::Rc::new(()));
    let model = crate::model([1.0; 3], &Transform::IDENTITY, Sketch::default());
    let key = stage.add(Thing::Breakable(model, Breakable::default()), Transform::IDENTITY, owner.clone()).unwrap();
    stage.shatter(key, &Impact::default()).unwrap();
    stage.remove(key);
    stage.clear_debris(0.2).unwrap();
    assert_eq!(std::rc::Rc::strong_count(&owner), 2);
    (0..70).for_each(|_| _ = stage.step());
    assert_eq!(std::rc::Rc::strong_count(&owner), 1);
}

#[test]
fn a_mistake_in_the_options_is_named() {
    let refusal = |how| Breakable::read(Options::new(how).unwrap()).unwrap_err().to_string();
    assert_eq!(refusal(json!({ "peices": 3 })), "`peices` is not an option: did you mean `pieces`?");
    assert_eq!(refusal(json!({ "made_of": "wod" })), "there is no substance called `wod`: did you mean `wood`?");
    assert_eq!(refusal(json!({ "speed": "fast" })), "`speed` cannot be \"fast\"");
    assert_eq!(substance(json!({ "like": "wood", "density": 90 })).unwrap().density, 90.0);
}
