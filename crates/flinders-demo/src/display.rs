//! What is drawn over the race.

use flinders::track::{Up, Zone};
use flinders_render::Picture;
use glam::Vec2;

use crate::RaceDisplay;
use crate::track_map::{MapProjection, disc};

const WHITE: [u8; 4] = [255, 255, 255, 255];
const GOLD: [u8; 4] = [255, 214, 72, 255];
const PANEL: [u8; 4] = [14, 22, 48, 170];
/// The picture's height for each pixel in a dot of the display.
const ROWS_IN_DOT: u32 = 270;

/// Draws in dots, which are whole pixels, from whichever corner is nearer.
struct Panel<'a> {
    picture: &'a mut Picture,
    dot: i32,
    corner: [i32; 2],
}

impl<'a> Panel<'a> {
    /// A negative place is measured from the right or the bottom.
    fn new(picture: &'a mut Picture, place: [i32; 2], size: [i32; 2]) -> Self {
        let dot = (picture.size()[1] / ROWS_IN_DOT).max(1) as i32;
        let corner = [0, 1].map(|axis| match place[axis] {
            ..0 => picture.size()[axis] as i32 + (place[axis] - size[axis]) * dot,
            _ => place[axis] * dot,
        });
        let mut panel = Self { picture, dot, corner };
        panel.rectangle([0, 0], size, PANEL);
        panel
    }

    fn pixel(&self, at: [i32; 2]) -> [i32; 2] {
        [0, 1].map(|axis| self.corner[axis] + at[axis] * self.dot)
    }

    fn rectangle(&mut self, at: [i32; 2], size: [i32; 2], colour: [u8; 4]) {
        self.picture.rectangle(self.pixel(at), size.map(|dots| (dots * self.dot) as u32), colour);
    }

    /// Gives the dot after its end.
    fn text(&mut self, at: [i32; 2], text: &str, scale: i32, colour: [u8; 4]) -> i32 {
        self.picture.text(self.pixel(at), text, (scale * self.dot) as u32, colour);
        at[0] + 6 * scale * text.len() as i32
    }
}

impl RaceDisplay {
    /// Draws the position, lap, time, map, speed and damage.
    pub fn draw(&self, picture: &mut Picture) {
        let RaceDisplay { status, laps, seconds, .. } = *self;
        let (position, of) = (status.position.to_string(), format!("/{}", self.cars.len()));
        let mut panel = Panel::new(picture, [6, 6], [(position.len() * 18 + of.len() * 12) as i32 + 11, 41]);
        panel.text([5, 4], "POS", 1, WHITE);
        let end = panel.text([5, 15], &position, 3, GOLD);
        panel.text([end + 1, 22], &of, 2, WHITE);

        let lap = format!("{}/{laps}", (status.laps + 1).min(laps));
        let mut panel = Panel::new(picture, [-6, 6], [lap.len() as i32 * 12 + 31, 36]);
        panel.text([5, 11], "LAP", 1, WHITE);
        panel.text([27, 4], &lap, 2, GOLD);
        let tenths = (seconds * 10.0) as u64;
        panel.text([5, 24], &format!("{}:{:02}.{}", tenths / 600, tenths / 10 % 60, tenths % 10), 1, WHITE);

        draw_map(&mut Panel::new(picture, [6, -6], [76, 58]), self);
        let mut panel = Panel::new(picture, [-6, -6], [84, 58]);
        panel.text([5, 5], &format!("{:3.0}", self.speed * 3.6), 2, GOLD);
        panel.text([17, 21], "km/h", 1, WHITE);
        panel.text([5, 36], "DAMAGE", 1, WHITE);
        panel.text([17, 46], &format!("{:3.0}%", (status.damage.overall() * 100.0).ceil()), 1, GOLD);
        draw_damage(&mut panel, self);

        if let Some(message) = &self.message {
            announce(picture, message);
        }
    }
}

/// On a dark panel, as the chequered gantry and the scenery would swallow bare letters.
fn announce(picture: &mut Picture, message: &str) {
    let [width, height] = picture.size();
    let scale = (height / ROWS_IN_DOT).max(1) * if message.len() < 4 { 4 } else { 2 };
    let (size, margin) = (Picture::text_size(message, scale), 2 * scale);
    let corner = [(width as i32 - size[0] as i32) / 2, height as i32 / 5];
    // The text's own size has room below it for descenders.
    let panel = [size[0] + 2 * margin, size[1] + margin];
    picture.rectangle(corner.map(|at| at - margin as i32), panel, [14, 22, 48, 240]);
    picture.text(corner, message, scale, GOLD);
}

fn draw_map(panel: &mut Panel<'_>, display: &RaceDisplay) {
    let (dot, centre) = (panel.dot as f32, Vec2::from(panel.pixel([38, 29]).map(|pixel| pixel as f32)));
    let plan = MapProjection::new(Up::Y, display.paths.iter().flatten().copied(), centre, Vec2::new(66.0, 48.0) * dot);
    for pair in display.paths.iter().flat_map(|path| path.windows(2)) {
        panel.picture.line(
            plan.place(pair[0]).into(),
            plan.place(pair[1]).into(),
            panel.dot as u32,
            [214, 222, 240, 255],
        );
    }
    for (index, &(position, [red, green, blue])) in display.cars.iter().enumerate() {
        if index + 1 == display.cars.len() {
            disc(panel.picture, plan.place(position), 3.6 * dot, WHITE);
        }
        disc(panel.picture, plan.place(position), 2.4 * dot, [red, green, blue, 255]);
    }
}

/// The car from above, each zone from green through yellow to red. The underside is behind the roof.
fn draw_damage(panel: &mut Panel<'_>, display: &RaceDisplay) {
    for (x, y) in [(48, 11), (75, 11), (48, 38), (75, 38)] {
        panel.rectangle([x, y], [4, 9], [150, 158, 180, 255]);
    }
    let zones = [
        (Zone::Front, [53, 5], [21, 12]),
        (Zone::Left, [53, 18], [4, 24]),
        (Zone::Right, [70, 18], [4, 24]),
        (Zone::Roof, [58, 18], [11, 18]),
        (Zone::Underside, [58, 37], [11, 5]),
        (Zone::Back, [53, 43], [21, 10]),
    ];
    for (zone, at, size) in zones {
        let damage = display.status.damage.zone(zone);
        let (red, green) = (80.0 + 700.0 * damage, 220.0 - 240.0 * (damage - 0.25).max(0.0));
        panel.rectangle(at, size, [red as u8, green as u8, (110.0 - 60.0 * damage.sqrt()) as u8, 255]);
    }
}
