use flinders_player::{Button, Event, Key, Player};

use crate::script::{MAIN_BUTTON, Script, file, open, open_from};

fn position(player: &Player) -> [f64; 3] {
    player.world().race().unwrap().status(1).unwrap().pose.position
}

fn distance(a: [f64; 3], b: [f64; 3]) -> f64 {
    (a[0] - b[0]).hypot(a[2] - b[2])
}

#[test]
fn the_car_goes_only_when_it_is_driven() {
    let mut player = open("race");
    player.frames(1);
    let grid = position(&player);
    player.frames(60);
    assert!(distance(position(&player), grid) < 0.5);
    player.hold(Key::Up, 120);
    assert!(distance(position(&player), grid) > 10.0);

    player.click(MAIN_BUTTON);
    player.frames(2);
    assert_eq!(player.world().race().unwrap().status(1).unwrap().put_backs, 1);
}

#[test]
fn it_steers_the_way_that_the_key_says() {
    let across = |key| {
        let mut player = open("race");
        player.hold(Key::Up, 60);
        let camera = player.camera();
        player.hold(key, 20);
        camera.project(position(&player).map(|coordinate| coordinate as f32), [100, 100]).unwrap()[0]
    };
    assert!(across(Key::Left) < across(Key::Up) && across(Key::Up) < across(Key::Right));
}

#[test]
fn a_centre_line_is_raced() {
    let source = file("loop.CSV", "x,y,width\n0,0,12\n300,0,12\n300,200,12\n0,200,12\n");
    assert!(open_from(&source, "loop.CSV").world().race().is_some());
}

#[test]
fn a_held_click_drives_towards_the_pointer() {
    let across = |x| {
        let mut player = open("race");
        player.handle(Event::PointerMoved([240.0, 150.0]));
        player.handle(Event::ButtonDown(Button::Left));
        player.frames(60);
        let camera = player.camera();
        player.handle(Event::PointerMoved([x, 150.0]));
        player.frames(20);
        camera.project(position(&player).map(|coordinate| coordinate as f32), [100, 100]).unwrap()[0]
    };
    assert!(across(40.0) < across(240.0) && across(240.0) < across(440.0));
}
