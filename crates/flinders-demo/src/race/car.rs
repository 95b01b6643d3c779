use flinders::track::Status;
use flinders_math::digest;

use super::body::{Body, Pedals};
use super::course::Course;
use super::driver::Driver;
use super::mishap::Mishaps;
use super::units::{UNIT, fixed, mul};

/// The speed at which a car is put back, and the speed if there is a gap to clear.
const ROLLING_START: i64 = fixed(6.0);
const FLYING_START: i64 = fixed(30.0);

#[derive(Clone, Copy, Debug)]
pub(super) struct Car {
    pub body: Body,
    pub driver: Driver,
    pub mishaps: Mishaps,
    /// The angle of the front wheels, from minus to plus one, and how far the wheels have rolled.
    pub steering: i64,
    pub rolled: i64,
    /// Steps since it last threw debris, and since it was put back.
    pub since_debris: u32,
    pub since_put_back: u32,
    /// It has reached the end of a sprint, and is out of the way.
    pub is_parked: bool,
}

digest!(Car { body, driver, mishaps, steering, rolled, since_debris, since_put_back, is_parked });

impl Car {
    pub(super) fn new(body: Body, driver: Driver, mishaps: Mishaps) -> Self {
        let (since_debris, since_put_back) = (u32::MAX, u32::MAX);
        Self { body, driver, mishaps, steering: 0, rolled: 0, since_debris, since_put_back, is_parked: false }
    }

    pub(super) fn turn_wheels(&mut self, pedals: Pedals, time: i64) {
        self.steering += (pedals.steer - self.steering) / 4;
        self.rolled = (self.rolled + mul(self.body.speed(), time)).rem_euclid(UNIT << 12);
        self.since_debris = self.since_debris.saturating_add(1);
        self.since_put_back = self.since_put_back.saturating_add(1);
    }

    pub(super) fn put_back(&mut self, course: &Course, status: &Status) {
        let before_gap = course.station(course.cursor(status.beside, 0)).before_gap;
        self.body = Body::new(&status.pose, if before_gap { FLYING_START } else { ROLLING_START });
        self.driver.restart(course, status, &self.body);
        self.mishaps.put_back();
        self.since_put_back = 0;
    }
}
