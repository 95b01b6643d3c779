//! Robots that collect fragments.

use flinders::{FlightId, RobotDef, RobotId, RobotInfo};

use crate::boundary::{Out, definition, initialise};
use crate::handle::Handle;
use crate::mesh::FlnMesh;
use crate::status::{FlnStatus, Outcome, guard};
use crate::vector::{FlnTransform, FlnVec3};
use crate::world::{FlnFlightId, FlnWorld};

/// A robot of a world. Never 0.
pub type FlnRobotId = u64;

/// A robot that goes for the nearest fragment at rest. But for its position and mesh, it is in metres, seconds and degrees.
#[repr(C)]
pub struct FlnRobotDef {
    size: u32,
    /// It drops from here to the ground.
    position: FlnVec3,
    /// Default: 2.
    speed: f32,
    /// Default: 360.
    turn_rate: f32,
    /// How far it stays from walls. Default: 0.25.
    radius: f32,
    /// How near it must be to pick a fragment up. Default: 0.45.
    reach: f32,
    /// The highest step that it takes. Default: 0.15.
    climb: f32,
    /// How far away it notices fragments. Default: 100.
    range: f32,
    /// It gives up on a fragment after getting no nearer for this long. Default: 3.
    patience: f32,
    /// What it looks like, standing on y = 0 and facing +z. Default: none, so you draw it.
    mesh: FlnMesh,
    tag: u64,
}

impl Default for FlnRobotDef {
    fn default() -> Self {
        let RobotDef { position, speed, turn_rate, radius, reach, climb, range, patience, tag, .. } =
            RobotDef::default();
        let (size, position, mesh) = (own_size!(), position.into(), FlnMesh::new(0));
        Self { size, position, speed, turn_rate, radius, reach, climb, range, patience, mesh, tag }
    }
}

impl FlnRobotDef {
    fn resolve(&self) -> Outcome<RobotDef> {
        let mut def = RobotDef::default()
            .position(self.position)
            .speed(self.speed)
            .turn_rate(self.turn_rate)
            .radius(self.radius)
            .reach(self.reach)
            .climb(self.climb)
            .range(self.range)
            .patience(self.patience)
            .tag(self.tag);
        def.mesh = self.mesh.get_any()?;
        Ok(def)
    }
}

/// A robot as it is now.
#[repr(C)]
pub struct FlnRobot {
    id: FlnRobotId,
    /// The fragment that it is going for, or 0.
    target: FlnFlightId,
    tag: u64,
    /// It faces its +z.
    transform: FlnTransform,
    collected: u32,
    /// How many of the fragments that are still there it has given up on.
    given_up: u32,
}

/// See `fln_robot_def()`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_robot_def_init(def: *mut FlnRobotDef, size: usize) -> FlnStatus {
    unsafe { initialise(def, size) }
}

/// Adds a robot.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_add_robot(
    world: FlnWorld,
    def: *const FlnRobotDef,
    robot: *mut FlnRobotId,
) -> FlnStatus {
    guard(|| unsafe {
        let def = definition(def, "def")?.resolve()?;
        Out::new(robot, "robot")?.put(world.run(|world| world.add_robot(&def))?.to_bits())
    })
}

/// Removes a robot.
#[unsafe(no_mangle)]
pub extern "C" fn fln_world_remove_robot(world: FlnWorld, robot: FlnRobotId) -> FlnStatus {
    guard(|| world.run(|world| world.remove_robot(RobotId::from_bits(robot))))
}

/// Writes up to `capacity` robots of `size` bytes each. `count` gets how many there are in all.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn fln_world_robots(
    world: FlnWorld,
    robots: *mut FlnRobot,
    size: usize,
    capacity: usize,
    count: *mut usize,
) -> FlnStatus {
    let describe = |robot: RobotInfo| FlnRobot {
        id: robot.id.to_bits(),
        target: robot.target.map_or(0, FlightId::to_bits),
        tag: robot.tag,
        transform: robot.transform.into(),
        collected: robot.collected,
        given_up: robot.given_up,
    };
    guard(|| unsafe {
        let robots = Out::array(robots, size, capacity, "robots")?;
        Out::new(count, "count")?.put(world.run(|world| Ok(robots.fill(world.robots().map(describe))))?)
    })
}
