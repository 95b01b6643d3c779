use alloc::{boxed::Box, vec::Vec};

use super::{UNIT, about_zero};
use crate::collide::{Collider, ColliderPose};
use crate::effect::{Firing, Tuned};
use crate::object::{Morph, Object};
use crate::salvage::Robot;
use crate::shatter::Break;
use crate::space::{EXTENT, GREATEST_VELOCITY, Placement};
use crate::track::{Race, RaceCommand};
use crate::world::Command;
use crate::{Blast, Blow, ClassicLaunch, ColliderId, FlightId, LaunchId, ObjectId, RobotId};

stored_enum!(Command as StoredCommand {
    Step(ticks: u32 = 0..=3000),
    AddCollider(collider: Collider),
    ReshapeCollider(collider: Collider),
    MoveCollider(collider: ColliderId, pose: ColliderPose),
    RemoveCollider(collider: ColliderId),
    Shatter(broken: Break),
    Emit(firing: Firing),
    MoveEmitter { launch: LaunchId, position: [i32; 3] = about_zero(EXTENT), axes: [[i32; 3]; 3] = about_zero(UNIT) },
    TuneEmitter(launch: LaunchId, tuned: Tuned),
    AimEmitter(launch: LaunchId, target: [i32; 3] = about_zero(EXTENT)),
    PassDecals(collider: ColliderId, launch: LaunchId),
    Stop(launch: LaunchId),
    Discard(launch: LaunchId),
    RemoveFlight(flight: FlightId),
    Fade(launch: LaunchId, ticks: u32 = 1..=u32::MAX.into()),
    Push { flight: FlightId, velocity: [i32; 3] = about_zero(GREATEST_VELOCITY), spin: [i32; 3] },
    Blast(position: [i32; 3] = about_zero(EXTENT), blast: Blast),
    BreakPiece(piece: FlightId, struck: Option<[i32; 3]> = about_zero(EXTENT)),
    Hit { point: [i32; 3] = about_zero(EXTENT), toward: Option<[i32; 3]> = about_zero(UNIT), blow: Blow },
    LaunchClassic(launch: ClassicLaunch),
    AddObject(object: Object),
    MoveObject(object: ObjectId, placement: Placement),
    SetMorph(object: ObjectId, morph: Morph),
    RemoveObject(object: ObjectId),
    Explode(object: ObjectId, struck: Option<[i32; 3]> = about_zero(EXTENT)),
    Collect(flight: FlightId),
    AddRobot(robot: Robot),
    RemoveRobot(robot: RobotId),
    SetRace(race: Option<Box<Race>>),
    Race(command: RaceCommand),
    SetHostState(bytes: Vec<u8>),
});
