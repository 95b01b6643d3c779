use alloc::vec::Vec;
use core::ops::Range;

use flinders_math::clone_in_place;

use super::Robot;
use crate::collide::Level;
use crate::context::Context;
use crate::draw::NOT_A_FLIGHT;
use crate::error::{Error, ensure};
use crate::event::EventData;
use crate::flight::{Flights, Phase};
use crate::space::Space;
use crate::{DrawMesh, FlightId, LaunchId, RobotId};

/// What has been collected, and the robots that collect.
#[derive(Default)]
pub(crate) struct Salvage {
    /// Each fragment's launch and piece, in order. Each holds its launch.
    pub collected: Vec<(LaunchId, u32)>,
    /// In order of id.
    pub robots: Vec<Robot>,
}

clone_in_place!(Salvage { collected, robots });

impl Salvage {
    fn range(&self, launch: LaunchId) -> Range<usize> {
        self.collected.partition_point(|&(id, _)| id < launch)..self.collected.partition_point(|&(id, _)| id <= launch)
    }

    pub(super) fn collected_of(&self, launch: LaunchId) -> &[(LaunchId, u32)] {
        &self.collected[self.range(launch)]
    }

    pub(crate) fn collect(
        &mut self,
        context: &mut Context,
        flights: &mut Flights,
        flight: FlightId,
        robot: Option<RobotId>,
    ) -> Result<(), Error> {
        let index = flights.pool.find(flight).ok_or(Error::StaleId("fragment"))?;
        let record = flights.pool.record(index);
        let launch = &mut flights.launches[record.launch];
        ensure(launch.is_collectable(), "the flight is not a collectable fragment")?;
        // Taking one wakes those that lie on it, but until the next step they have not stirred.
        let is_unstirred = record.body().is_some_and(|slot| flights.pool.bodies.is_unstirred(slot));
        ensure(record.phase() == Phase::Asleep || is_unstirred, "the fragment is not at rest")?;
        let entry = (launch.id, record.part);
        self.collected.insert(self.collected.partition_point(|other| *other < entry), entry);
        launch.holders += 1;
        context.notify(
            launch,
            record.part,
            flights.pool.entry(record).motion.position,
            EventData::Collected(flight, robot),
        );
        flights.end(context, index, None);
        Ok(())
    }

    /// Forgets the fragments of the launch in a slot.
    pub(crate) fn discard(&mut self, flights: &mut Flights, slot: u32) {
        self.collected.drain(self.range(flights.launches[slot].id)).for_each(|_| flights.launches.release(slot));
    }

    pub(crate) fn add_robot(&mut self, context: &mut Context, mut robot: Robot) -> Result<RobotId, Error> {
        context.rulebook().check_robot()?;
        let id = RobotId(context.next_id());
        robot.id = id;
        self.robots.push(robot);
        Ok(id)
    }

    pub(crate) fn remove_robot(&mut self, id: RobotId) -> Result<(), Error> {
        let index = self.robots.binary_search_by_key(&id, |robot| robot.id).map_err(|_| Error::StaleId("robot"))?;
        self.robots.remove(index);
        Ok(())
    }

    /// The robots as they were `lag` of a step ago.
    pub(crate) fn draw(&self, space: &Space, lag: f64) -> impl Iterator<Item = DrawMesh> {
        self.robots.iter().filter_map(move |robot| {
            let drawn = DrawMesh::new(robot.mesh.as_ref()?, robot.transform(space, lag));
            Some(drawn.identity(robot.id.0 | NOT_A_FLIGHT).tag(robot.tag))
        })
    }

    pub(crate) fn step(&mut self, context: &mut Context, flights: &mut Flights, level: &Level<'_>) {
        for index in 0..self.robots.len() {
            let resting_place = |flight| {
                let record = flights.pool.record(flights.pool.find(flight)?);
                (record.phase() == Phase::Asleep).then(|| flights.pool.entry(record).motion.position.into())
            };
            self.robots[index].forget(|flight| resting_place(flight).is_none());
            if self.robots[index].errand.is_none() && flights.collectable_count > 0 {
                let fragment = self.nearest_free_fragment(flights, &self.robots[index]);
                self.robots[index].set_out(fragment);
            }
            let robot = &mut self.robots[index];
            let goal = robot.errand.and_then(|errand| resting_place(errand.fragment));
            if let (Some(fragment), id) = (robot.drive(level, goal), robot.id) {
                self.collect(context, flights, fragment, Some(id)).ok();
            }
        }
    }

    fn nearest_free_fragment(&self, flights: &Flights, robot: &Robot) -> Option<FlightId> {
        let mut nearest = None;
        for (index, position) in flights.pool.sleepers() {
            let record = flights.pool.record(index);
            let candidate = (robot.distance_to(position), record.id);
            let is_taken = |other: &Robot| other.errand.is_some_and(|errand| errand.fragment == record.id);
            if nearest.is_none_or(|best| candidate < best)
                && robot.would_fetch(record.id, candidate.0)
                && flights.launches[record.launch].is_collectable()
                && !self.robots.iter().any(is_taken)
            {
                nearest = Some(candidate);
            }
        }
        nearest.map(|(_, fragment)| fragment)
    }
}
