//! Turning standing pieces into flights.

use alloc::vec::Vec;

use flinders_body::Vec3;
use flinders_math::{ONE, Vector, digest};

use super::Strike;
use crate::body::{FINE, UNIT};
use crate::collide::{Collider, Mask, OBJECTS, first_hit};
use crate::decal::Anchor;
use crate::event::{EventData, RawLoss};
use crate::flight::{Launch, LaunchOptions, Origin, Source, Tumble};
use crate::geometry::{self, Bounds};
use crate::shatter::{Break, Drive, Throw};
use crate::space::METRE;
use crate::world::{Scratch, State};
use crate::{ColliderId, FlightId, ObjectId, Span};

/// At most this many pieces of a hit break into chips, and only those this share of its reach from its point.
const MOST_CHIPPED: usize = 3;
const CHIPPED_REACH: f32 = 0.5;
/// A falling group turns at this share of the rate at which it would topple.
const TILT: f32 = 0.55;

/// The structure that a break is of.
#[derive(Clone, Copy)]
pub(crate) struct Home {
    pub object: ObjectId,
    pub collider: Option<ColliderId>,
    /// How many collapses led to its latest loss.
    pub generation: u32,
}

digest!(Home { object, collider, generation });
stored!(Home as StoredHome { object: ObjectId, collider: Option<ColliderId>, generation: u32 = 0..=1 << 31 });

/// Why pieces are freed, and the hit that led to it.
#[derive(Clone, Copy)]
pub(super) enum Cause<'a> {
    Struck(&'a Strike),
    /// They were at a section that bore too much.
    Crushed(Option<&'a Strike>),
    /// They are a group that no anchor holds.
    Unheld(Option<&'a Strike>),
    /// With any point struck.
    Exploded(Option<[i32; 3]>),
}

impl<'a> Cause<'a> {
    fn strike(self) -> Option<&'a Strike> {
        match self {
            Self::Struck(strike) => Some(strike),
            Self::Crushed(strike) | Self::Unheld(strike) => strike,
            Self::Exploded(_) => None,
        }
    }
}

impl State {
    /// Throws all that stands of a structure, or as much as there is room for. The rest follows when there is.
    pub(crate) fn explode_structure(&mut self, scratch: &mut Scratch, id: ObjectId, struck: Option<[i32; 3]>) {
        let pieces = self.objects.structure_mut(id).map(|(_, structure)| Vec::from_iter(structure.remains.pieces()));
        self.free(scratch, id, &pieces.unwrap_or_default(), Cause::Exploded(struck));
    }

    pub(super) fn free(&mut self, scratch: &mut Scratch, id: ObjectId, pieces: &[u32], cause: Cause<'_>) {
        self.try_to_free(scratch, id, pieces, cause);
    }

    fn try_to_free(&mut self, scratch: &mut Scratch, id: ObjectId, pieces: &[u32], cause: Cause<'_>) -> Option<()> {
        let room = self.flights.room(&self.context.settings) as usize;
        let (pieces, waiting) = pieces.split_at(pieces.len().min(room));
        let structure = self.objects.structure_mut(id)?.1;
        for &piece in waiting {
            alloc::sync::Arc::make_mut(&mut structure.damage)[piece as usize] = u16::MAX;
            structure.is_waiting = true;
        }
        let slot =
            (!pieces.is_empty()).then(|| self.open_break(id, cause.strike().map(|strike| strike.generation)))??;
        let (own, (placement, structure)) = (self.objects.get(id).ok()?.collider, self.objects.structure_mut(id)?);
        structure.remains = structure.remains.without(pieces);
        let (remains, motion) = (structure.remains.clone(), structure.motion(&placement));
        let corners = pieces.iter().flat_map(|&piece| Bounds::from(structure.graph.bounds(piece)).corners());
        let bounds = Bounds::around(corners.map(|corner| motion.apply(geometry::Vec3::of(corner)).round()));
        own.into_iter().for_each(|own| self.colliders.set_remains(&mut scratch.level, own, &remains));

        self.flights.make_room(&mut self.context, slot, bounds.centre(), pieces.len() as u32);
        self.flights.wake_within(&self.context, &bounds.grow(METRE / 50), &mut scratch.flights.due);
        let (first_record, first) = (self.flights.pool.record_count(), FlightId(self.flights.pool.last_id + 1));
        self.throw_freed(id, slot, pieces, cause)?;
        self.hand_down_decals(Anchor::Object(id), first_record);
        self.cut_decals_again(Anchor::Object(id));
        self.shake(&bounds, Some(id));

        let (launch, count) = (&self.flights.launches[slot], pieces.len() as u32);
        let share = (remains.share() * RawLoss::WHOLE as f32) as u32;
        let loss = RawLoss { object: id, first, count, standing: remains.count(), share };
        self.context.notify(launch, pieces[0], bounds.centre(), EventData::Loosened(loss));
        if let Cause::Struck(strike) = cause {
            launch.as_break()?.sound_of(&mut self.context, launch, pieces[0], strike.point);
            self.chip(id, strike, first_record);
        }
        if remains.count() == 0 {
            self.context.notify(&self.flights.launches[slot], Launch::WHOLE, bounds.centre(), EventData::Exploded(id));
            let firing = self.objects.get(id).ok()?.last_effect(&self.context, bounds.centre());
            self.remove_object(scratch, id).ok()?;
            self.emitters.emit(&mut self.context, &mut self.flights, firing?);
        }
        Some(())
    }

    /// Gives the slot of a structure's break, which it starts if this is its first loss.
    fn open_break(&mut self, id: ObjectId, generation: Option<u32>) -> Option<u32> {
        let object = self.objects.get(id).ok()?;
        let (structure, flights) = (object.structure.as_ref()?, &mut self.flights);
        let slot = structure.launch.and_then(|launch| flights.launches.find(launch)).unwrap_or_else(|| {
            let Throw { key, tag, reports_ends, .. } = object.throw;
            let (options, fracture) = (LaunchOptions { key, tag, reports_ends }, structure.remains.fracture());
            let mut broken = Break::new(fracture.clone(), structure.first_placement, object.throw.clone());
            broken.home = Some(Home { object: id, collider: object.collider, generation: 0 });
            let stream = flights.stream_for(&self.context, fracture.source().key(), broken.middle.narrow(), options);
            flights.open_launch(&mut self.context, Source::Break(broken), stream, options)
        });
        if let Source::Break(Break { home: Some(home), .. }) = &mut flights.launches[slot].source {
            home.generation = generation.unwrap_or(home.generation);
        }
        self.objects.structure_mut(id)?.1.launch = Some(flights.launches[slot].id);
        Some(slot)
    }

    fn throw_freed(&mut self, id: ObjectId, slot: u32, pieces: &[u32], cause: Cause<'_>) -> Option<()> {
        let (object, launch) = (self.objects.get(id).ok()?, self.flights.launches[slot].clone());
        let (structure, broken, now) = (object.structure.as_ref()?, launch.as_break()?, self.context.now());
        let (timebase, turn) = (self.context.settings.timebase, structure.turn(&object.placement));
        let centre = |piece: u32| {
            object.placement.point(broken.fracture.mesh(), broken.fracture.pieces()[piece as usize].body.centre)
        };
        let mass: f64 = pieces.iter().map(|&piece| f64::from(broken.mass_of(piece)) + 1e-12).sum();
        let share = |piece: u32| {
            geometry::Vec3::of(broken.centre_of(piece)) * ((f64::from(broken.mass_of(piece)) + 1e-12) / mass)
        };
        let pivot = pieces.iter().fold(geometry::Vec3::ZERO, |sum, &piece| sum + share(piece));
        let middle = structure.motion(&object.placement).apply(pivot).round();
        let mut stream = launch.flight_stream(pieces[0]).branch(Launch::WHOLE.into());
        let toward = cause.strike().and_then(|it| it.toward.map(Vector::from).or((middle - it.point).try_normalize()));
        let toward = toward.unwrap_or_else(|| stream.direction());
        let own = object.collider.and_then(|id| self.colliders.get(id).ok());

        let gentle = |speed: Span, lift: f32, spin: f32| Throw {
            speed,
            lift: Span::new(0.2 * lift, lift),
            scatter: Span::new(-0.25 * lift, 0.25 * lift),
            spin: Span::new(0.2 * spin, spin),
            ..broken.throw.clone()
        };
        let (throw, drive) = match cause {
            Cause::Struck(strike) => (gentle(strike.speed, 1.2, 360.0), None),
            Cause::Crushed(_) => (gentle(Span::new(0.9, 2.0), 0.4, 160.0), None),
            Cause::Unheld(_) => {
                let gravity = (broken.throw.gravity.least() + broken.throw.gravity.greatest()) / 2.0;
                (Throw { gravity: gravity.into(), drag: 0.0.into(), ..gentle(0.0.into(), 0.0, 0.0) }, None)
            }
            Cause::Exploded(struck) => {
                let throw = Throw { struck: struck.or(broken.throw.struck), ..broken.throw.clone() };
                let drive = Drive::of(&Break::new(broken.fracture.clone(), object.placement, throw.clone()));
                (throw, Some(drive))
            }
        };
        let first_serial = (self.flights.pool.last_id + 1) as u32;
        let mut slots = Vec::with_capacity(pieces.len());
        for &part in pieces {
            let (centre, radius) = (centre(part), (structure.graph.member(part).radius / UNIT) as i64);
            let way = match (&drive, cause) {
                (Some(drive), _) => drive.way(centre),
                (_, Cause::Unheld(_)) => Vector::ZERO,
                (_, Cause::Struck(strike)) => way_out(own, centre, strike.point, toward, 2 * strike.reach + 3 * radius),
                _ => way_out(own, centre, middle, toward, 3 * radius),
            };
            let mut entry = throw.piece(centre, way, launch.flight_stream(part), timebase, now);
            entry.tumble = Tumble::new(turn, entry.tumble.spin.into(), now);
            slots.extend(broken.add_flight(&mut self.flights, Origin { slot, part, born: now }, &entry));
        }
        if let Cause::Unheld(_) = cause {
            let size = pieces
                .iter()
                .map(|&piece| (centre(piece) - middle).length() + (structure.graph.member(piece).radius / UNIT) as i64);
            let size = 2.0 * size.max()?.max(1) as f32 * UNIT;
            let fall = timebase.gravity(crate::span::FIXED_ONE) as f32 * FINE;
            let lean = Vec3::from_units((toward + stream.direction().scale(ONE / 3)).narrow(), 1.0 / ONE as f32);
            let axis = (Vec3::Y * -fall).cross(lean).try_normalize().unwrap_or(Vec3::ZERO);
            let spin = axis * (TILT * libm::sqrtf(fall.abs() / size.max(1.0)));
            self.flights.bodies().bind(&slots, first_serial, pivot.round().narrow(), spin);
        } else {
            slots.into_iter().for_each(|slot| self.flights.pool.bodies.loose(slot));
        }
        Some(())
    }

    /// Breaks the nearest of the pieces that a hit has just freed, whose records start at `first`.
    fn chip(&mut self, id: ObjectId, strike: &Strike, first: u32) {
        if !strike.makes_chips() || self.objects.structure_mut(id).is_none_or(|(_, structure)| !structure.chips) {
            return;
        }
        let pool = &self.flights.pool;
        let distance =
            |index: u32| (Vector::from(pool.entry(pool.record(index)).motion.position) - strike.point).length();
        let mut near = Vec::from_iter((first..pool.record_count()).map(|index| (distance(index), index)));
        near.sort_unstable();
        let is_near = |&(rank, &(distance, _)): &(usize, &(i64, u32))| {
            rank == 0 || (distance as f32) < CHIPPED_REACH * strike.reach as f32
        };
        for (_, &(_, index)) in near.iter().enumerate().take(MOST_CHIPPED).filter(is_near) {
            // One that is too small, or that there is no room for, flies whole.
            self.break_again(index, Some(strike.point.narrow()), true).ok();
        }
    }
}

/// The way in which a freed piece can leave what stands: with the blow if that is open, and else back out of the crater.
fn way_out(own: Option<&Collider>, centre: Vector, from: Vector, toward: Vector, distance: i64) -> Vector {
    let spread = (centre - from).try_normalize().unwrap_or_default().scale(ONE * 2 / 5);
    let ways = [toward + spread, toward, spread - toward, -toward].map(|way| way.try_normalize().unwrap_or(toward));
    let is_open = |way: &Vector| first_hit(own, centre, centre + way.scale(distance), Mask::from(OBJECTS)).is_none();
    ways.into_iter().find(is_open).unwrap_or(-toward)
}
