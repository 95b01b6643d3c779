//! Race paths, trackers and the put-back, for a game that has its own car physics.
//!
//! A [`Track`] is a graph of paths with the faces of the road. A [`Race`] follows cars round it:
//! each step, report where every car is and which face it touches, and read back its progress,
//! laps, place, time scale and, when one is due, the pose to put it back in.
//!
//! ```
//! use flinders::track::{PathPoint, Pose, Race, RaceDef, RaceEvent, Track, TrackDef};
//!
//! let corners = [[0.0, 0.0, 0.0], [300.0, 0.0, 0.0], [300.0, 0.0, 200.0], [0.0, 0.0, 200.0]];
//! let track = Track::new(&TrackDef::circuit(corners.map(|corner| PathPoint::at(corner).width(12.0))))?;
//! assert_eq!(track.lap_length(), 1000.0);
//!
//! let mut race = Race::new(&track, &RaceDef::default().cars(1).laps(3))?;
//! for x in 0..100 {
//!     let pose = Pose::new([x as f32, 0.0, 1.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]);
//!     let face = track.ground(pose.position, 1.0, 1.0).map(|ground| ground.face);
//!     race.report(0, &pose, face)?;
//!     race.step(1.0 / 60.0)?;
//! }
//! assert_eq!(race.status(0).unwrap().progress, 99.0);
//!
//! // The car leaves the road and falls.
//! race.report(0, &Pose::new([110.0, -20.0, 30.0], [0.0, -1.0, 0.0], [1.0, 0.0, 0.0]), None)?;
//! race.step(1.0 / 60.0)?;
//! let Some(RaceEvent::PutBack { pose, .. }) = race.events().next() else { unreachable!() };
//! assert_eq!((pose.position, pose.forward), ([99.0, 0.0, 0.0], [1.0, 0.0, 0.0]));
//! # Ok::<(), flinders::Error>(())
//! ```
//!
//! A race works alone, or inside a [`World`](crate::World::set_race).
//!
//! Lengths are in the track's own units and axes, and are kept as integers with 16 fraction bits.
//! They cross the API as `f64`, which holds them exactly.

mod car;
mod command;
mod damage;
mod def;
mod fixed;
mod follow;
mod graph;
mod grid;
pub(crate) mod in_world;
mod joint;
mod layout;
mod pose;
mod problems;
mod put_back;
mod race;
mod road;
mod route;
mod rules;
mod shape;
mod smooth;
mod status;
mod surface;

pub(crate) use command::RaceCommand;
pub use damage::{Damage, Zone};
pub use def::{Face, Link, Node, PathPoint, TrackDef, Up};
pub use layout::{Contact, LinkInfo, Track, Tracker};
pub use pose::Pose;
pub use problems::Problem;
pub(crate) use race::StoredRace;
pub use race::{Race, RaceDef};
pub use rules::{CatchUp, TrackRules};
pub(crate) use shape::StoredTrack;
pub use status::{PutBackCause, RaceEvent, Status};
