//! A scene, played by its script.

use std::sync::Arc;

use flinders::{DrawList, Error, World};
use flinders_render::{Camera, Floor, Overlay, Picture, Sky, Stage};
use flinders_scene::{Backdrop, Round, Scene, View};

use super::{Plan, Simulation};

/// How long the mark of a click stays.
const POINTER_SECONDS: f64 = 0.3;

impl Plan {
    /// A scene on its own stage, for as long as its script lasts.
    pub fn for_round(name: impl Into<String>, round: &Round) -> Self {
        let (stage, scenery) = (stage_of(round.game().scene()), round.game().scenery().to_vec());
        Self { stage, scenery, fps: 25.0, ..Self::new(name, round.length()) }
    }
}

/// A scene's sky and floor.
pub(crate) fn stage_of(scene: &Scene) -> Stage {
    let (sky, reach) = match scene.backdrop {
        Backdrop::Day => (Sky::DAY, 30.0),
        Backdrop::Night => (Sky::NIGHT, 9.0),
        _ => (Sky::DUSK, 9.0),
    };
    let (metre, [x, _, z]) = (scene.world.units_per_metre, scene.camera.map_or([0.0; 3], |view| view.target));
    let floor = scene.floor.map(|height| Floor::new([x, height, z], metre).reach(reach * metre));
    floor.into_iter().fold(Stage::default().sky(Some(sky)), Stage::floor)
}

pub(crate) fn camera_of(view: View) -> Camera {
    Camera::new(view.eye, view.target).fov_degrees(view.fov_degrees)
}

impl Simulation for Round {
    fn world(&self) -> &World {
        self.game().world()
    }

    fn world_mut(&mut self) -> &mut World {
        self.game_mut().world_mut()
    }

    fn step(&mut self, ticks: Option<u32>) -> Result<f64, Error> {
        let before = self.seconds();
        Round::step(self, ticks).map(|()| self.seconds() - before)
    }

    fn is_suspended(&self) -> bool {
        self.game().is_reconstructing()
    }

    fn draw(&self, list: &mut DrawList) {
        Round::draw(self, list);
    }

    fn camera(&self) -> Option<Camera> {
        Some(camera_of(Round::camera(self)))
    }

    fn overlay(&self, camera: Option<Camera>) -> Option<Overlay> {
        let (caption, collected) = (self.caption().to_owned(), self.world().collected_count());
        let pointer = self.pointer().filter(|(_, age)| *age < POINTER_SECONDS).zip(camera);
        Some(Arc::new(move |picture: &mut Picture| {
            if let Some(((point, age), camera)) = pointer {
                camera.project(point, picture.size()).inspect(|&pixel| mark_click(picture, pixel, age));
            }
            label(picture, &caption, false);
            if collected > 0 {
                label(picture, &format!("{collected} collected"), true);
            }
        }))
    }
}

/// Words on a dark plate, in the middle of the picture's bottom or at its top right.
fn label(picture: &mut Picture, text: &str, is_on_top: bool) {
    let [width, height] = picture.size();
    let (scale, margin) = ((width / 320).max(1), (width / 100) as i32);
    let [across, down] = Picture::text_size(text, scale).map(|pixels| pixels as i32);
    let corner = if is_on_top {
        [width as i32 - across - 3 * margin, 3 * margin]
    } else {
        [(width as i32 - across) / 2, height as i32 - down - 3 * margin]
    };
    if !text.is_empty() {
        let plate = [across, down].map(|pixels| (pixels + 2 * margin) as u32);
        picture.rectangle(corner.map(|pixels| pixels - margin), plate, [16, 20, 32, 170]);
        picture.text(corner, text, scale, [255; 4]);
    }
}

/// Cross hairs that spread as they age.
fn mark_click(picture: &mut Picture, [x, y]: [f32; 2], age: f64) {
    let unit = picture.size()[0] as f32 / 640.0;
    let (inner, outer) = (unit * (4.0 + 30.0 * age as f32), unit * (12.0 + 30.0 * age as f32));
    for (thickness, colour) in [(4.0, [16, 20, 32, 255]), (2.0, [255; 4])] {
        for [across, down] in [[1.0, 0.0], [-1.0, 0.0], [0.0, 1.0], [0.0, -1.0]] {
            let [from, to] = [inner, outer].map(|reach| [x + across * reach, y + down * reach]);
            picture.line(from, to, (thickness * unit).ceil() as u32, colour);
        }
    }
}
