//! Which instance shows each piece, and which pieces need a look.

use alloc::{collections::BTreeSet, vec::Vec};

use flinders_math::Digester;

use super::instances::{Instances, Owner};
use super::placing::{Fit, Group};
use crate::context::Context;
use crate::flight::{Flights, Launch, Record};
use crate::shatter::Break;
use crate::space::Placement;
use crate::{Flight, FlightId, LaunchId, Piece, Transform};

/// The flights, as they were `lag` of a step ago.
#[derive(Clone, Copy)]
pub(super) struct Moment<'a> {
    pub context: &'a Context,
    pub flights: &'a Flights,
    pub lag: f64,
}

impl<'a> Moment<'a> {
    pub(super) fn view(self, index: u32) -> Flight<'a> {
        Flight { lag: self.lag, ..self.flights.view(self.context, self.flights.pool.record(index)) }
    }

    fn find(self, id: FlightId) -> Option<Flight<'a>> {
        self.flights.pool.find(id).map(|index| self.view(index))
    }
}

/// How one break is shown.
#[derive(Clone, Debug)]
struct Shown {
    launch: LaunchId,
    /// After a restore, another break may have its id.
    likeness: (u64, Placement, Owner),
    fit: Fit,
    instance: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Pieces {
    /// By the launch's slot.
    breaks: Vec<Option<Shown>>,
    /// Those that will shrink of age, by the millisecond at which they start.
    mortal: BTreeSet<(u64, FlightId)>,
    /// Those that shrink or have dust, and so change even in their sleep.
    shrinking: BTreeSet<FlightId>,
    dusty: BTreeSet<FlightId>,
}

fn likeness(launch: &Launch, broken: &Break) -> (u64, Placement, Owner) {
    let owner = Owner { lineage: launch.lineage(), object: broken.home.map(|home| home.object), tag: launch.tag };
    (broken.fracture.key(), broken.placement, owner)
}

impl Shown {
    fn new(flight: &Flight<'_>, broken: &Break, instances: &mut Instances) -> Self {
        let (fracture, likeness @ (.., owner)) = (&broken.fracture, likeness(flight.launch, broken));
        let fit = Fit::of(flight.context.settings.space.host_transform(&broken.placement).axes);
        let about_its_centre = |piece: &Piece| {
            let centred = Transform::at(piece.centre().map(|along| -along));
            fracture.draw_piece(piece, centred.then(&Transform { axes: fit.baked, translation: [0.0; 3] }))
        };
        let (key, pieces) =
            (Digester::of(&(fracture, fit.baked_bits())), fracture.pieces().iter().map(about_its_centre));
        let instance = instances.add(key, || pieces.collect(), owner, flight.position());
        Self { launch: flight.launch.id, likeness, fit, instance }
    }

    /// Takes away those of its pieces that fail a test, and gives whether any is left.
    fn retain(&self, instances: &mut Instances, keeps: impl Fn(u32, FlightId) -> bool) -> bool {
        let gone = Vec::from_iter(instances.flights(self.instance).filter(|&(piece, flight)| !keeps(piece, flight)));
        gone.into_iter().for_each(|(piece, _)| instances.seat(self.instance, piece, 0));
        !instances.is_empty(self.instance)
    }
}

impl Pieces {
    pub(super) fn clear(&mut self, instances: &mut Instances) {
        core::mem::take(self).breaks.iter().flatten().for_each(|shown| _ = shown.retain(instances, |_, _| false));
    }

    /// Looks at every piece, when there is no telling what has changed. What lies where it lay is left alone.
    pub(super) fn catch_up(&mut self, moment: Moment<'_>, instances: &mut Instances) {
        let Flights { pool, launches, .. } = moment.flights;
        (self.mortal, self.shrinking, self.dusty) = Default::default();
        for (slot, place) in (0u32..).zip(&mut self.breaks) {
            let Some(shown) = place else { continue };
            let launch = launches.find(shown.launch).filter(|&found| found == slot).map(|slot| &launches[slot]);
            let is_same = launch.and_then(|it| Some(likeness(it, it.as_break()?))) == Some(shown.likeness);
            let is_there = |piece, id| {
                let record = pool.find(id).map(|index| pool.record(index));
                is_same && record.is_some_and(|record| (record.launch, record.part) == (slot, piece))
            };
            place.take_if(|shown| !shown.retain(instances, is_there));
        }
        for flight in pool.iter().map(|(index, _)| moment.view(index)).filter(|flight| flight.piece().is_some()) {
            self.place(&flight, instances);
            self.watch(&flight);
        }
    }

    /// Deals with a flight that has come to rest or ended, and gives it if it is still there.
    pub(super) fn follow<'a>(
        &mut self,
        moment: Moment<'a>,
        was: &Record,
        instances: &mut Instances,
    ) -> Option<Flight<'a>> {
        if let Some(flight) = moment.find(was.id) {
            self.place(&flight, instances);
            return Some(flight);
        }
        let place = self.breaks.get_mut(was.launch as usize)?;
        let instance =
            place.as_ref().map(|shown| shown.instance).filter(|&id| instances.flight_in(id, was.part) == was.id.0)?;
        instances.seat(instance, was.part, 0);
        place.take_if(|_| instances.is_empty(instance));
        None
    }

    /// Shows a flight where it is, if it is a piece.
    pub(super) fn place(&mut self, flight: &Flight<'_>, instances: &mut Instances) {
        let (Some(broken), &Record { launch: slot, part, .. }) = (flight.launch.as_break(), flight.record) else {
            return;
        };
        self.breaks.resize_with(self.breaks.len().max(slot as usize + 1), || None);
        let place = &mut self.breaks[slot as usize];
        let shown = place.get_or_insert_with(|| Shown::new(flight, broken, instances));
        debug_assert_eq!(
            shown.launch, flight.launch.id,
            "the journal has told of any launch that had this slot before"
        );
        let is_new = instances.flight_in(shown.instance, part) != flight.id().0;
        if is_new {
            instances.seat(shown.instance, part, flight.id().0);
        }
        let pose = flight.pose();
        let transform = shown.fit.place(pose.rotation(), flight.shrinkage() as f32, pose.position.map(|at| at as f32));
        instances.set_if_moved(shown.instance, part, transform);
        if is_new {
            self.watch(flight);
        }
    }

    fn watch(&mut self, flight: &Flight<'_>) {
        self.mortal.extend(flight.shrinks_from().map(|seconds| ((seconds * 1000.0) as u64, flight.id())));
        self.dusty.extend(flight.dust().map(|_| flight.id()));
    }

    /// Places the bodies that are awake, at their whole size.
    pub(super) fn place_bodies(&mut self, moment: Moment<'_>, instances: &mut Instances) {
        let (space, mut group) = (&moment.context.settings.space, Group::default());
        // Bodies of one break mostly come together.
        let (mut launch, mut known) = (u32::MAX, None);
        for (body, awake) in moment.flights.pool.bodies.each_awake() {
            if core::mem::replace(&mut launch, body.launch) != body.launch {
                let shown = self.breaks.get(launch as usize).and_then(Option::as_ref);
                known = shown.map(|shown| (shown.instance, shown.fit, instances.is_full(shown.instance)));
            }
            match &known {
                Some((instance, fit, is_full)) if *is_full || instances.flight_in(*instance, body.part) != 0 => {
                    if group.add(*instance, body, awake, fit) {
                        group.drain(space, moment.lag, instances);
                    }
                }
                _ => self.place(&moment.view(body.record), instances),
            }
        }
        group.drain(space, moment.lag, instances);
    }

    /// Shrinks those that are on their way out, and adds the record index of each that has dust.
    pub(super) fn age(&mut self, moment: Moment<'_>, instances: &mut Instances, dusty: &mut Vec<u32>) {
        let Moment { context, flights, .. } = moment;
        let now = context.clock * 1000 / u64::from(context.settings.timebase.ticks_per_second);
        while let Some(&(_, id)) = self.mortal.first().filter(|&&(from, _)| from <= now) {
            self.mortal.pop_first();
            self.shrinking.insert(id);
        }
        // A piece that is removed early would else be remembered for all the life that it had left.
        if self.mortal.len() > 2 * flights.pool.len() as usize {
            self.mortal.retain(|&(_, id)| flights.pool.find(id).is_some());
        }
        for slot in flights.fades.iter().filter_map(|fade| flights.launches.find(fade.launch)) {
            let Some(Some(shown)) = self.breaks.get(slot as usize) else { continue };
            self.shrinking.extend(instances.flights(shown.instance).map(|(_, flight)| flight));
        }
        let mut shrinking = core::mem::take(&mut self.shrinking);
        shrinking.retain(|&id| moment.find(id).inspect(|flight| self.place(flight, instances)).is_some());
        self.shrinking = shrinking;

        self.dusty.retain(|&id| {
            // As it was at the start of the step, since a later update may draw an earlier moment in it.
            let has_dust = |&index: &u32| Moment { lag: 1.0, ..moment }.view(index).dust().is_some();
            flights.pool.find(id).filter(has_dust).inspect(|&index| dusty.push(index)).is_some()
        });
    }
}
