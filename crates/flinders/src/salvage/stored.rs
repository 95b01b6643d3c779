use alloc::{boxed::Box, vec::Vec};

use flinders_math::ONE;

use super::robot::{Errand, Robot, RobotSpec};
use crate::space::METRE;
use crate::stored::{FARTHEST, about_zero, check_ids, check_unit};
use crate::{Error, FlightId, Mesh, RobotId};

const ROBOT_LENGTHS: core::ops::RangeInclusive<i64> = 0..=100 * METRE;
const ROBOT_COUNTS: core::ops::RangeInclusive<i64> = 0..=1 << 31;

stored!(RobotSpec as StoredRobotSpec {
    speed: i32 = ROBOT_LENGTHS,
    turn: u32 = 0..=1 << 30,
    radius: i32 = ROBOT_LENGTHS,
    reach: i32 = ROBOT_LENGTHS,
    climb: i32 = ROBOT_LENGTHS,
    range: i32,
    patience: u32 = ROBOT_COUNTS,
});

stored!(Errand as StoredErrand {
    fragment: FlightId,
    nearest: i64 = 0..=i64::MAX,
    steps_without_progress: u32 = ROBOT_COUNTS,
    side: i32 = -1..=1,
});

stored!(Robot as StoredRobot, Box<StoredRobot> {
    id: RobotId,
    build: RobotSpec,
    position: [i32; 3] = about_zero(FARTHEST),
    heading: [i32; 3],
    last: [[i32; 3]; 2] = about_zero(FARTHEST),
    errand: Option<Errand>,
    given_up: Vec<FlightId>,
    collected: u32 = ROBOT_COUNTS,
    mesh: Option<Mesh>,
    tag: u64,
}, check_robot);

fn check_robot(robot: &Robot, _is_classic: bool) -> Result<(), Error> {
    check_unit(&robot.heading, ONE)?;
    check_ids(robot.given_up.iter().map(|flight| flight.0), u64::MAX)
}
