use flinders_player::{Button, Event, Key};

use crate::script::{MAIN_BUTTON, Script, open};

#[test]
fn clicks_explode_a_cube_and_collect_all_of_it() {
    let mut player = open("cube.toml");
    player.click([20.0, 200.0]);
    assert_eq!(player.world().flight_count(), 0);
    player.click_on([0.0, 0.5, 0.0]);
    assert_eq!(player.world().flight_count(), 24);
    player.frames(400);
    for collected in 1..=24 {
        let point = player.world().flights().next().unwrap().position();
        player.click_on(point);
        assert_eq!(player.world().collected_count(), collected);
        // What lay on it settles.
        player.frames(90);
    }
    assert_eq!(player.world().wrecks().next().unwrap().share, 1.0);
}

#[test]
fn a_drag_looks_round_and_is_no_click() {
    let mut player = open("cube.toml");
    let before = player.camera();
    player.drag([200.0, 138.0], [240.0, 138.0]);
    assert!(player.camera().eye[0] < -1.0 && player.camera().target == before.target);
    assert_eq!(player.world().flight_count(), 0);
    player.tap('c');
    assert_eq!(player.camera(), before);
}

#[test]
fn keys_move_the_camera_until_the_focus_is_lost() {
    let mut player = open("cube.toml");
    player.handle(Event::KeyDown(Key::Character('d')));
    player.frames(10);
    let moved = player.camera();
    assert!(moved.target[0] > 0.5 && moved.target[2].abs() < 1e-4);
    player.handle(Event::FocusLost);
    player.frames(10);
    assert_eq!(player.camera(), moved);
}

#[test]
fn a_visit_to_the_reconstruction_leaves_no_mark() {
    for name in ["green", "toybox"] {
        let [mut visitor, mut stayer] = [open(name), open(name)];
        visitor.frames(200);
        let (before, world) = (visitor.camera(), visitor.draw().clone());
        visitor.click(MAIN_BUTTON);
        assert!(visitor.title().contains("reconstruction at step 200,"), "{}", visitor.title());
        assert_ne!(visitor.draw(), &world);
        visitor.click_on([0.2, 1.15, 0.2]);
        visitor.tap('.');
        visitor.hold(Key::Up, 30);
        assert_ne!(visitor.camera().eye, before.eye);
        visitor.tap('r');
        visitor.frames(60);
        stayer.frames(260);
        assert_eq!((visitor.world().steps(), visitor.hash()), (260, stayer.hash()));
    }
}

#[test]
fn walking_on_to_a_toy_breaks_it() {
    let mut player = open("toybox");
    let standing = player.world().objects().count();
    player.hold(Key::Down, 45);
    assert_eq!(player.world().objects().count(), standing - 1);
}

#[test]
fn the_keys_that_move_go_by_their_place() {
    assert_eq!(Key::from_names("KeyW", "z"), Some(Key::Character('w')));
    assert_eq!(Key::from_names("KeyO", "R"), Some(Key::Character('r')));
    assert_eq!(Key::from_names("KeyR", "к"), Some(Key::Character('r')));
    assert_eq!(Key::from_names("ShiftLeft", "Shift"), None);
}

#[test]
fn no_jumble_of_events_upsets_it() {
    const KEYS: [char; 16] = ['w', 'q', 'n', ',', ' ', '.', 't', 'r', 'r', 'h', 'l', 'c', 'm', '?', 'a', 'é'];
    const NUMBERS: [f32; 8] = [f32::NAN, f32::MAX, -1e9, 0.0, 30.0, 90.0, 140.0, 240.0];
    for name in ["green", "race"] {
        let (mut player, mut state) = (open(name), 1u64);
        let mut below = |limit: usize| {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 33) as usize % limit
        };
        for round in 0..600 {
            let button = [Button::Left, Button::Right][below(2)];
            let key = [Key::Character(KEYS[below(16)]), Key::Backspace, Key::Enter][below(8).saturating_sub(5)];
            match below(8) {
                0 => player.handle(Event::ButtonDown(button)),
                1 => player.handle(Event::ButtonUp(button)),
                2 | 3 => player.handle(Event::PointerMoved([NUMBERS[below(8)], NUMBERS[below(8)]])),
                4 => player.handle(Event::Wheel(NUMBERS[below(8)])),
                5 => player.handle(Event::Resized([0, 1].map(|_| [0, 1, 37, 151][below(4)]))),
                6 => player.hold(key, 2),
                _ => _ = player.advance(NUMBERS[below(8)].into()),
            }
            if round % 20 == 0 {
                assert!(player.draw().pixels().iter().all(|pixel| pixel[3] == 255));
            }
            assert!(player.camera().eye.iter().all(|coordinate| coordinate.is_finite()));
        }
    }
}
