use flinders::Mesh;
use flinders_scene::{Body, Cue, Game, Prop, Round, Scene, View};

#[test]
fn a_script_reaches_the_object_that_it_names_wherever_it_is_and_though_its_middle_is_empty() {
    let corners = [[0.0, 0.0], [1.0, 0.0], [1.0, 0.1], [0.1, 0.1], [0.1, 1.0], [0.0, 1.0]];
    let bracket = Mesh::polygon(&corners.map(|[x, y]| [x, y, 0.0])).unwrap();
    for (at, turn) in [([0.0; 3], 0.0), ([2.0, 0.0, 0.0], 40.0), ([-30.0, 5.0, 20.0], 180.0)] {
        let (mut scene, mut prop, mut cue) = (Scene::default(), Prop::new(Body::new(&bracket)), Cue::default());
        (prop.explosive, prop.body.at, prop.body.turn[1], cue.click) = (true, at, turn, Some(0));
        (scene.objects, scene.script) = (vec![prop], vec![cue]);
        scene.camera = Some(View::new([0.5, 0.5, 6.0], [0.5, 0.5, 0.0]));
        let mut round = Round::new(Game::new(&scene).unwrap());
        round.step(None).unwrap();
        assert!(round.game().objects().all(|object| !object.is_standing), "at {at:?}");
    }
}
