//! Collecting fragments, by a command or by a robot, and seeing them put back together.

mod def;
mod robot;
mod set;
mod stored;
mod wreck;

pub use def::{RobotDef, RobotInfo};
pub(crate) use robot::Robot;
pub(crate) use set::Salvage;
pub use wreck::Wreck;

use crate::world::Command;
use crate::{Error, FlightId, RobotId, World};

impl World {
    /// Picks up a [collectable](crate::ShatterDef::collectable) fragment that is at rest.
    pub fn collect(&mut self, fragment: FlightId) -> Result<(), Error> {
        self.run(Command::Collect(fragment)).map(drop)
    }

    /// How many fragments have been collected and not [discarded](Self::discard).
    pub fn collected_count(&self) -> u32 {
        self.state.salvage.collected.len() as u32
    }

    /// Adds a robot, which finds fragments at rest and collects them.
    pub fn add_robot(&mut self, def: &RobotDef) -> Result<RobotId, Error> {
        let robot = Robot::new(def, &self.state.context.settings.space, self.state.context.settings.timebase)?;
        self.run(Command::AddRobot(robot)).map(RobotId)
    }

    /// Removes a robot. What it collected stays collected.
    pub fn remove_robot(&mut self, robot: RobotId) -> Result<(), Error> {
        self.run(Command::RemoveRobot(robot)).map(drop)
    }

    /// Every robot, oldest first.
    pub fn robots(&self) -> impl Iterator<Item = RobotInfo> + '_ {
        self.state.salvage.robots.iter().map(|robot| robot.describe(&self.state.context.settings.space))
    }
}
