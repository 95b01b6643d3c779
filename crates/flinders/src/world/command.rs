use alloc::{boxed::Box, vec::Vec};

use flinders_body::Vec3;

use super::{Scratch, State, World};
use crate::body::UNIT;
use crate::classic::launch_raw;
use crate::collide::{Collider, ColliderPose};
use crate::decal::Anchor;
use crate::effect::{Firing, Tuned};
use crate::flight::Detonation;
use crate::object::{Morph, Object};
use crate::salvage::Robot;
use crate::shatter::Break;
use crate::space::Placement;
use crate::span::FIXED_ONE;
use crate::structure::Strike;
use crate::track::in_world::NO_RACE;
use crate::track::{Race, RaceCommand};
use crate::{Blast, Blow, ClassicLaunch, ColliderId, Error, FlightId, LaunchId, ObjectId, RobotId};

/// Every way that a world can change, in integers. The same commands give the same world.
#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a box would make each new object allocate")]
pub(crate) enum Command {
    /// By this many ticks.
    Step(u32),
    AddCollider(Collider),
    ReshapeCollider(Collider),
    MoveCollider(ColliderId, ColliderPose),
    RemoveCollider(ColliderId),
    Shatter(Break),
    Emit(Firing),
    MoveEmitter {
        launch: LaunchId,
        position: [i32; 3],
        axes: [[i32; 3]; 3],
    },
    TuneEmitter(LaunchId, Tuned),
    AimEmitter(LaunchId, [i32; 3]),
    PassDecals(ColliderId, LaunchId),
    Stop(LaunchId),
    Discard(LaunchId),
    RemoveFlight(FlightId),
    /// Over this many ticks.
    Fade(LaunchId, u32),
    /// The spin is in 65,536ths of a radian a step.
    Push {
        flight: FlightId,
        velocity: [i32; 3],
        spin: [i32; 3],
    },
    Blast([i32; 3], Blast),
    BreakPiece(FlightId, Option<[i32; 3]>),
    Hit {
        point: [i32; 3],
        toward: Option<[i32; 3]>,
        blow: Blow,
    },
    LaunchClassic(ClassicLaunch),
    AddObject(Object),
    MoveObject(ObjectId, Placement),
    SetMorph(ObjectId, Morph),
    RemoveObject(ObjectId),
    Explode(ObjectId, Option<[i32; 3]>),
    Collect(FlightId),
    AddRobot(Robot),
    RemoveRobot(RobotId),
    SetRace(Option<Box<Race>>),
    Race(RaceCommand),
    SetHostState(Vec<u8>),
}

impl World {
    /// Carries out a command, or changes nothing. Gives the id of what it made, or else 0.
    pub(crate) fn run(&mut self, command: Command) -> Result<u64, Error> {
        let copy = self.recording.0.is_some().then(|| command.clone());
        let made = self.state.carry_out(&mut self.scratch, command)?;
        if self.state.emitters.has_fired() {
            self.state.settle_effects(&mut self.scratch);
        }
        if let (Some(recorder), Some(command)) = (&mut self.recording.0, &copy) {
            recorder.note(command, &self.state);
        }
        Ok(made)
    }
}

impl State {
    pub(super) fn carry_out(&mut self, scratch: &mut Scratch, command: Command) -> Result<u64, Error> {
        let Self { context, flights, emitters, colliders, objects, salvage, race, host_state } = self;
        match command {
            Command::AddCollider(collider) => return Ok(self.add_collider(scratch, collider)?.0),
            Command::ReshapeCollider(collider) => {
                let old = colliders.replace(&mut scratch.level, collider)?;
                let change = (colliders.get(old.id)?, Some(&old));
                flights.make_way_for(context, change, &colliders.list, &mut scratch.flights.due);
                self.shake(old.bounds(), None);
            }
            Command::AddObject(object) => return Ok(self.add_object(scratch, object)?.0),
            Command::BreakPiece(piece, struck) => {
                context.rulebook().check_acting()?;
                let index = flights.pool.find(piece).ok_or(Error::StaleId("flight"))?;
                return Ok(self.break_again(index, struck, false)?.0);
            }
            Command::Hit { point, toward, blow } => {
                let strike = Strike::of_blow(context, point, toward, &blow);
                return Ok(self.strike(scratch, &strike).into());
            }
            Command::AddRobot(robot) => return Ok(salvage.add_robot(context, robot)?.0),
            Command::Explode(object, struck) => return Ok(self.explode(scratch, object, struck)?.0),
            Command::LaunchClassic(launch) => return Ok(launch_raw(context, flights, launch)?.0),
            Command::Shatter(broken) => {
                let slot = broken.launch(context, flights)?;
                let launch = flights.launches[slot].id;
                flights.launches.release(slot);
                return Ok(launch.0);
            }
            Command::Emit(firing) => {
                context.rulebook().check_effect(&firing.effect)?;
                return Ok(emitters.emit(context, flights, firing).0);
            }
            Command::Step(ticks) => self.step(scratch, ticks),
            Command::MoveCollider(collider, pose) => colliders.move_to(collider, pose)?,
            Command::RemoveCollider(collider) => self.remove_collider(scratch, collider)?,
            Command::MoveEmitter { launch, position, axes } => emitters.move_to(flights, launch, position, axes)?,
            Command::TuneEmitter(launch, tuned) => emitters.tune(flights, launch, tuned)?,
            Command::AimEmitter(launch, target) => emitters.aim(flights, launch, target)?,
            Command::PassDecals(collider, launch) => self.pass_decals(Anchor::Collider(collider), launch),
            Command::Stop(launch) => emitters.stop(flights, launch)?,
            Command::Discard(launch) => {
                let had_marks = emitters.discard_marks(launch);
                let Some(slot) = flights.launches.find(launch) else {
                    return had_marks.then_some(0).ok_or(Error::StaleId("launch"));
                };
                // It may have nothing more to throw.
                emitters.stop(flights, launch).ok();
                salvage.discard(flights, slot);
                flights.end_launch(context, slot);
            }
            Command::RemoveFlight(flight) => {
                flights.end(context, flights.pool.find(flight).ok_or(Error::StaleId("flight"))?, None)
            }
            Command::Fade(launch, ticks) => {
                context.rulebook().check_acting()?;
                flights.fade(context, launch, ticks)?;
            }
            Command::Push { flight, velocity, spin } => {
                context.rulebook().check_acting()?;
                let index = flights.pool.find(flight).ok_or(Error::StaleId("flight"))?;
                flights.push(index, velocity.into(), Vec3::from_units(spin, UNIT), context.now());
            }
            Command::Blast(position, blast) => {
                context.rulebook().check_acting()?;
                let detonation =
                    Detonation { blast: &blast, centre: position.into(), scale: FIXED_ONE, spares_newborn: false };
                self.detonate(scratch, &detonation);
            }
            Command::MoveObject(object, placement) => self.move_object(object, placement)?,
            Command::SetMorph(object, morph) => objects.set_morph(object, morph)?,
            Command::RemoveObject(object) => self.remove_object(scratch, object)?,
            Command::Collect(flight) => salvage.collect(context, flights, flight, None)?,
            Command::RemoveRobot(robot) => salvage.remove_robot(robot)?,
            Command::SetRace(new) => *race = new.map(|race| *race),
            Command::Race(command) => race.as_mut().ok_or(NO_RACE)?.apply(&command)?,
            Command::SetHostState(bytes) => *host_state = bytes,
        }
        // Here, and not in the step, as a host may launch and remove for ever without stepping.
        self.flights.pool.compact();
        Ok(0)
    }

    pub(crate) fn detonate(&mut self, scratch: &mut Scratch, detonation: &Detonation<'_>) {
        detonation.throw(&self.context, &mut self.flights, &self.colliders.list, &mut scratch.flights.due);
        self.strike(scratch, &Strike::of_blast(&self.context, detonation.centre, detonation.blast, detonation.scale));
    }

    fn add_collider(&mut self, scratch: &mut Scratch, collider: Collider) -> Result<ColliderId, Error> {
        let Self { context, flights, colliders, .. } = self;
        let id = colliders.add(context, &mut scratch.level, collider);
        flights.make_way_for(context, (colliders.get(id)?, None), &colliders.list, &mut scratch.flights.due);
        Ok(id)
    }

    fn add_object(&mut self, scratch: &mut Scratch, object: Object) -> Result<ObjectId, Error> {
        let own = object
            .structure
            .as_ref()
            .map(|it| it.collider(object.throw.tag, &mut scratch.level.surfaces))
            .transpose()?;
        let id = self.objects.add(&mut self.context, object)?;
        if let Some(own) = own {
            let collider = self.add_collider(scratch, own)?;
            self.objects.list.last_mut().into_iter().for_each(|object| object.collider = Some(collider));
        }
        Ok(id)
    }

    fn move_object(&mut self, id: ObjectId, placement: Placement) -> Result<(), Error> {
        let Object { mesh, structure, collider, .. } = self.objects.get(id)?;
        if let Some(structure) = structure {
            placement.check(mesh)?;
            let pose = structure.pose_at(&placement)?;
            // The host may have removed it.
            collider
                .filter(|&id| self.colliders.get(id).is_ok())
                .map_or(Ok(()), |id| self.colliders.move_to(id, pose))?;
        }
        self.objects.move_to(id, placement)
    }

    fn remove_collider(&mut self, scratch: &mut Scratch, id: ColliderId) -> Result<(), Error> {
        let removed = self.colliders.remove(&mut scratch.level, id)?;
        self.flights.wake_touching(&self.context, &removed, &mut scratch.flights.due);
        self.shake(removed.bounds(), None);
        Ok(())
    }

    pub(crate) fn remove_object(&mut self, scratch: &mut Scratch, id: ObjectId) -> Result<(), Error> {
        let Object { structure, collider, .. } = self.objects.remove(id)?;
        if let Some(slot) = structure.and_then(|structure| self.flights.launches.find(structure.launch?)) {
            self.flights.launches.release(slot);
        }
        if let Some(collider) = collider {
            // The host may have removed it already.
            self.remove_collider(scratch, collider).ok();
        }
        Ok(())
    }

    pub(super) fn explode(
        &mut self,
        scratch: &mut Scratch,
        id: ObjectId,
        struck: Option<[i32; 3]>,
    ) -> Result<LaunchId, Error> {
        if let Some(launch) = self.objects.get(id)?.structure.as_ref().and_then(|structure| structure.launch) {
            self.explode_structure(scratch, id, struck);
            return Ok(launch);
        }
        let (launch, firing) =
            self.objects.get(id)?.explode(&mut self.context, &mut self.flights, struck, scratch.simd)?;
        self.pass_decals(Anchor::Object(id), launch);
        self.remove_object(scratch, id)?;
        if let Some(firing) = firing {
            self.emitters.emit(&mut self.context, &mut self.flights, firing);
        }
        Ok(launch)
    }
}
