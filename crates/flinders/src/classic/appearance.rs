//! How flights are seen under classic rules: from their records, and not by their age.

use core::f64::consts::TAU;

use flinders_math::{ONE, Quaternion};

use super::{Classic, ClassicFlight, ClassicRecord};
use crate::context::Context;
use crate::flight::{DrawnPose, Flights};
use crate::rules::Appearance;
use crate::space::to_floats;
use crate::{DrawList, DrawMesh, DrawSprite, Flight, Transform};

/// The most quads that the classic rules draw, and how far ahead of the eye.
const CLASSIC_QUADS: (usize, f32) = (64, 65_536.0);

impl Appearance for Classic {
    fn resting_count(&self, flights: &Flights) -> u32 {
        flights.classic.iter().flat_map(|classic| &classic.records).filter(|record| record.is_stopped).count() as u32
    }

    fn is_resting(&self, flight: &Flight<'_>) -> bool {
        flight.classic_record().is_some_and(|record| record.is_stopped)
    }

    fn is_waiting(&self, flight: &Flight<'_>) -> bool {
        flight.classic_record().is_some_and(ClassicRecord::is_waiting)
    }

    fn is_turning(&self, flight: &Flight<'_>) -> bool {
        flight.classic_record().is_some_and(|record| record.rate != 0 && record.values.spin_axis != [0; 3])
    }

    fn life_ms(&self, flight: &Flight<'_>) -> Option<u32> {
        u32::try_from(flight.classic_record()?.values.life_ms).ok().filter(|&ms| ms > 0)
    }

    fn half_size(&self, flight: &Flight<'_>) -> [f64; 2] {
        flight.classic_record().map_or([0.0; 2], |record| record.values.half_size.map(f64::from))
    }

    fn frame(&self, flight: &Flight<'_>) -> Option<(u32, u32)> {
        flight.flights.classic.as_ref()?.sequences.frame(flight.classic_record()?.sequence?)
    }

    fn shard_pose(&self, flight: &Flight<'_>) -> (DrawnPose, f64) {
        (flight.classic_pose(), 1.0)
    }

    fn has_still_shards(&self) -> bool {
        false
    }

    fn draw(&self, context: &Context, flights: &Flights, lag: f64, list: &mut DrawList) {
        for flight in flights.views(context).rev().map(|flight| Flight { lag, ..flight }) {
            let Some(record) = flight.classic_record().filter(|record| !record.is_waiting()) else { continue };
            let mesh = flight.draw_shard().or_else(|| flight.draw_classic(record, list));
            list.meshes.extend(mesh.map(|mesh| mesh.identity(flight.id().0).tag(flight.tag())));
        }
        list.sprite_limit = Some(CLASSIC_QUADS);
    }
}

impl<'a> Flight<'a> {
    /// Its exact values, under classic rules.
    pub fn classic(&self) -> Option<ClassicFlight> {
        self.classic_record().map(|record| record.exact(&self.entry.motion))
    }

    fn classic_record(&self) -> Option<&'a ClassicRecord> {
        let classic = self.flights.classic.as_ref()?;
        Some(&classic.records[classic.find(self.record.id)?])
    }

    /// It moves smoothly, but turns step by step.
    fn classic_pose(&self) -> DrawnPose {
        let attitude = self.classic_record().map_or(Quaternion::IDENTITY, classic_attitude);
        let has_flown = self.ticks_flown() > 0.0;
        let before = self
            .classic_record()
            .filter(|_| has_flown)
            .map_or(self.entry.motion.position, |record| record.values.position);
        self.pose_between(attitude, (to_floats(before.into()), attitude))
    }

    fn draw_classic(&self, record: &ClassicRecord, list: &mut DrawList) -> Option<DrawMesh> {
        let tint = |unchanged: f32| {
            let [red, green, blue] = record.values.colour.map(|level| f32::from(level) / unchanged);
            [red, green, blue, 1.0]
        };
        if record.flags().is_model() {
            let model = record.values.model.as_ref()?;
            return Some(
                DrawMesh::new(
                    model,
                    self.classic_pose().place(model, [0; 3], Transform::IDENTITY.axes.map(|axis| axis.map(f64::from))),
                )
                .tint(tint(255.0)),
            );
        }
        let running = record.sequence.and_then(|sequence| self.flights.classic.as_ref()?.sequences.sprite(sequence));
        let sprite = running.or(record.values.sprite.as_ref()).filter(|_| record.flags().is_quad())?;
        let quad =
            DrawSprite::new(sprite, self.classic_pose().position.map(|coordinate| coordinate as f32), self.half_size());
        let roll = -(f64::from(record.angles[0]) * TAU / 4096.0) as f32;
        list.sprites.push(
            quad.roll(roll)
                .tint(tint(128.0))
                .blend(record.flags().blend(record.values.face_word))
                .identity(self.id().0)
                .tag(self.tag()),
        );
        None
    }
}

/// Which axis each angle turns about, but for the roll, and in what order, is a guess.
fn classic_attitude(record: &ClassicRecord) -> Quaternion {
    let turn = |axis: [i64; 3], angle: i32| Quaternion::from_axis_angle(axis.into(), (angle as u32) << 20);
    let [roll, yaw, pitch] = record.angles;
    turn([0, 0, ONE], roll).then(turn([ONE, 0, 0], pitch)).then(turn([0, ONE, 0], yaw))
}
