//! Shooting a wall, and walking into things.

use flinders_player::Key;

use crate::script::{Script, file, open_from};

#[test]
fn a_click_shoots_a_hole_of_the_scenes_size() {
    let scene = "version = 1
camera = { eye = [0, 1, 6], target = [0, 1, 0] }
shot = { reach = 0.5 }
[[object]]
shape = 'cuboid'
size = [4, 2, 0.2]
stand_at = [0, 0, 0]
made_of = 'brick'
structure = true
";
    let mut player = open_from(&file("wall.toml", scene), "wall.toml");
    player.click_on([0.5, 1.0, 0.1]);
    player.frames(2);
    let wall = player.world().objects().next().unwrap().id;
    let hole = (1.0 - player.world().remains(wall).unwrap().share()) * 8.0;
    assert!((0.5..1.3).contains(&hole), "{hole} square metres");
}

#[test]
fn the_figure_kicks_debris_and_a_wall_stops_it() {
    let scene = |wall: f32| {
        format!(
            "version = 1
camera = {{ eye = [0, 6, 9], target = [0, 0, 0] }}
player = {{ at = [0, 0, 2] }}
[[level]]
shape = 'cuboid'
size = [20, 2, 0.2]
stand_at = [0, 0, {wall}]
[[object]]
shape = 'cuboid'
size = 0.2
stand_at = [0.05, 0, 0]
fuse = 0
break = {{ cut = 'solid', pieces = 1, speed = 0, lift = 0, scatter = 0, spin = 0 }}
"
        )
    };
    for (wall, is_kicked) in [(-9.0, true), (1.0, false)] {
        let mut player = open_from(&file("yard.toml", &scene(wall)), "yard.toml");
        player.frames(30);
        player.hold(Key::Character('w'), 90);
        let [x, _, z] = player.world().flights().next().unwrap().position();
        assert_eq!((x - 0.05).hypot(z) > 0.2, is_kicked, "{x}, {z}");
    }
}
