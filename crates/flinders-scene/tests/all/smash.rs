use flinders::{Mesh, Rules};
use flinders_scene::{Footing, Smash, SmashDef, SmashLevel};

/// Level rectangles from z = -50 to 50, each given as two values of x and a height. One faces up if its x rises.
fn terraces(strips: &[[f32; 3]]) -> Mesh {
    let corners =
        strips.iter().flat_map(|&[from, to, y]| [[from, y, -50.0], [from, y, 50.0], [to, y, 50.0], [to, y, -50.0]]);
    let triangles =
        (0..strips.len() as u32).flat_map(|strip| [[0, 1, 2], [0, 2, 3]].map(|face| face.map(|at| at + 4 * strip)));
    Mesh::from_triangles(&Vec::from_iter(corners), &Vec::from_iter(triangles)).unwrap()
}

/// The point of a level on which a buried unit cube is stood.
fn stand(level: &Mesh) -> [f32; 3] {
    let mut def = SmashDef::default();
    def.level = Some(SmashLevel::new(level));
    let smash = Smash::new(&Mesh::cuboid([1.0; 3]).unwrap(), &def).unwrap();
    assert_eq!(smash.footing, Footing::Unburied);
    let offset = smash.level.as_ref().unwrap().transform.translation;
    [0, 1, 2].map(|axis| smash.foot()[axis] - offset[axis])
}

#[test]
fn a_buried_model_is_stood_well_back_from_a_drop() {
    assert_eq!(stand(&terraces(&[[-50.0, 50.0, 20.0]])), [0.0, 20.0, 0.0]);
    let [x, y, z] = stand(&terraces(&[[-50.0, 1.0, 20.0], [1.0, 50.0, 11.0]]));
    assert!((-4.0..-2.0).contains(&x) && (y, z) == (20.0, 0.0), "{x} {y} {z}");
}

#[test]
fn a_model_in_a_block_is_buried_but_one_in_a_room_is_not() {
    assert_eq!(stand(&Mesh::cuboid([64.0, 0.5, 64.0]).unwrap()), [0.0, 0.25, 0.0]);
    let mut def = SmashDef::default();
    def.level = Some(SmashLevel::new(&Mesh::cuboid([4.0; 3]).unwrap()));
    assert_eq!(Smash::new(&Mesh::cuboid([1.0; 3]).unwrap(), &def).unwrap().footing, Footing::Sound);
}

#[test]
fn a_buried_model_is_stood_in_a_room_but_not_under_the_ground() {
    let [bedrock, floor, ceiling, roof] =
        [[-50.0, 50.0, 10.0], [-50.0, 50.0, 20.0], [50.0, -50.0, 24.0], [-50.0, 50.0, 25.0]];
    assert_eq!(stand(&terraces(&[bedrock, floor, ceiling, roof])), [0.0, 20.0, 0.0]);
}

#[test]
fn a_console_model_keeps_its_size_under_classic_rules() {
    for side in [60.0, 60_000.0] {
        let (mut def, model) = (SmashDef::default(), Mesh::cuboid([side; 3]).unwrap());
        (def.rules, def.y_down) = (Rules::classic(), true);
        let smash = Smash::new(&model, &def).unwrap();
        assert_eq!((smash.stance, smash.fracture.source().bounds()), ([1.0; 3], model.bounds()));
    }
}
