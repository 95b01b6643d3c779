//! What there is to see: the cars, the camera and the display.

use std::sync::Arc;

use flinders::track::{Status, Zone};
use flinders::{DrawList, DrawMesh, Transform};
use flinders_math::Vector;
use flinders_render::{Camera, Floor, Sky, Stage};

use super::DemoRace;
use super::art::{WHEEL_RADIUS, WHEELS};
use super::body::Body;
use super::car::Car;
use super::units::{UNIT, cross, ease, fixed, flat, float, point_f32, raised, unit_out};

/// A car that has been put back blinks for this many steps.
const BLINK_STEPS: u32 = 54;
/// The parts of cars have identities above those of flights.
const FIRST_IDENTITY: u64 = 1 << 62;

/// What the display shows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RaceDisplay {
    /// The player's position, laps and damage.
    pub status: Status,
    /// How many laps the race has.
    pub laps: u32,
    /// Since the start.
    pub seconds: f64,
    /// The player's, in metres a second.
    pub speed: f64,
    /// The countdown, or news.
    pub message: Option<String>,
    /// Each car's place on the map and its colour. The player's is last.
    pub cars: Vec<([f64; 3], [u8; 3])>,
    /// The map: a line for each link.
    pub paths: Arc<[Vec<[f64; 3]>]>,
}

/// Where the camera has got to. It changes no result.
#[derive(Clone, Copy, Debug)]
pub(super) struct Chase {
    heading: Vector,
    /// The point that it stands behind, which does not follow a car that falls.
    anchor: Vector,
}

impl Chase {
    pub(super) fn new(body: &Body) -> Self {
        Self { heading: body.heading(), anchor: body.centre }
    }

    pub(super) fn follow(&mut self, body: &Body, cuts: bool) {
        if cuts {
            *self = Self::new(body);
        } else if body.is_tumbling || body.face.is_none() && body.velocity.y < -fixed(9.0) {
            self.anchor += flat(body.centre - self.anchor).div_round(5);
        } else {
            self.heading = ease(self.heading, body.heading(), UNIT / 9);
            self.anchor = Vector { y: self.anchor.y + (body.centre.y - self.anchor.y) / 5, ..body.centre };
        }
    }
}

impl DemoRace {
    /// All that stands still.
    pub fn scenery(&self) -> &[DrawMesh] {
        &self.setting.art.scenery
    }

    /// A sunny day at sea.
    pub fn stage(&self) -> Stage {
        let sky = Sky::new([52, 126, 226], [198, 228, 246], [[30, 138, 204], [27, 132, 199]]);
        let sea = Floor::new([0.0, self.setting.art.sea_level, 0.0], 12.0).reach(1e6);
        Stage::default().sky(Some(sky)).floor(sea).fog(120.0, 720.0)
    }

    /// Refills a draw list with all that moves: the cars, dented as they are damaged, and the debris.
    pub fn draw(&self, list: &mut DrawList) {
        self.world.draw(list);
        for ((index, car), status) in (0..).zip(&self.cars).zip(self.statuses()) {
            if !car.is_parked || index == self.player() {
                self.draw_car(index, car, &status, list);
            }
        }
    }

    fn draw_car(&self, index: u32, car: &Car, status: &Status, list: &mut DrawList) {
        let (body, art) = (&car.body, &self.setting.art);
        let axes = [cross(body.up, body.forward), body.up, body.forward].map(unit_out);
        let frame = Transform { axes, translation: body.pose().position.map(|value| value as f32) };
        let dents: Vec<f32> = Zone::ALL.iter().map(|&zone| status.damage.zone(zone).sqrt()).collect();
        let shell = &art.livery(index).shell;
        let dented = shell.pose_under(&self.setting.morph_rules, &dents).unwrap_or_else(|_| shell.base().clone());
        let blinks = car.since_put_back < BLINK_STEPS && (car.since_put_back / 6).is_multiple_of(2);
        let wheels = WHEELS.map(|centre| {
            let half_turn = if centre[2] > 0.0 { float(car.steering) as f32 * -0.18 } else { 0.0 };
            let half_roll = float(car.rolled) as f32 / WHEEL_RADIUS / 2.0;
            let rolled = Transform::new([0.0; 3], [half_roll.sin(), 0.0, 0.0, half_roll.cos()], [1.0; 3]);
            let turned = Transform::new(centre, [0.0, half_turn.sin(), 0.0, half_turn.cos()], [1.0; 3]);
            DrawMesh::new(&art.wheel, rolled.then(&turned).then(&frame))
        });
        for (part, draw) in (0..).zip([DrawMesh::new(&dented, frame)].into_iter().chain(wheels)) {
            let draw = draw.identity(FIRST_IDENTITY + u64::from(index) * 8 + part).tag(index.into());
            list.meshes.push(if blinks { draw.tint([1.9, 1.9, 1.9, 1.0]) } else { draw });
        }
    }

    /// Behind and above the player's car. It widens with speed.
    pub fn camera(&self) -> Camera {
        let (Chase { heading, anchor }, body) = (self.chase, &self.cars[self.player() as usize].body);
        let eye = raised(anchor - heading.scale(fixed(8.0)), fixed(2.9));
        let target = raised(body.centre + heading.scale(fixed(5.0)), fixed(0.5));
        let fov_degrees = 48.0 + float(flat(body.velocity).length()).min(60.0) as f32 / 6.0;
        Camera::new(point_f32(eye), point_f32(target)).fov_degrees(fov_degrees)
    }

    /// The player's position, laps, speed and damage, and a map.
    pub fn display(&self) -> RaceDisplay {
        let (statuses, art): (Vec<Status>, _) = (self.statuses().collect(), &self.setting.art);
        let (status, car) = (statuses[self.player() as usize], &self.cars[self.player() as usize]);
        let message = match status {
            _ if self.waiting > 0 => Some(self.waiting.div_ceil(Self::STEP_RATE).to_string()),
            _ if self.world.steps() < u64::from(Self::STEP_RATE) => Some("GO!".into()),
            Status { finished: Some(_), .. } => Some("FINISHED".into()),
            _ if car.since_put_back < 2 * BLINK_STEPS => Some("BACK ON TRACK".into()),
            Status { wrong_way: true, .. } if !car.body.is_tumbling => Some("WRONG WAY".into()),
            _ => None,
        };
        RaceDisplay {
            status,
            laps: self.race().laps(),
            seconds: status.finished.unwrap_or(self.race().seconds()),
            speed: float(flat(car.body.velocity).length()),
            message,
            cars: (0..).zip(&statuses).map(|(car, status)| (status.pose.position, art.livery(car).colour)).collect(),
            paths: art.paths.clone(),
        }
    }
}
