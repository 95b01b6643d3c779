//! Finding the surfaces for an effect's decals.

use alloc::vec::Vec;

use flinders_math::Stream;

use super::anchor::{Landing, surfaces_near};
use super::{Anchor, Decal, MOST_PARTS, Mark, Seek};
use crate::effect::{Fired, Nozzle, direction_in_cone};
use crate::geometry::{Affine, Vec3};
use crate::space::{EXTENT, METRE};
use crate::span::{FIXED_BITS, FIXED_ONE, Purpose, from_fixed};
use crate::world::State;
use crate::{ColliderId, Span};

/// A look starts this far back, so that a point which a host found on the surface is in front of it.
const BACK: f64 = METRE as f64 / 50.0;

impl State {
    /// Leaves the decals of an effect that has just been fired.
    pub(crate) fn leave_decals(&mut self, fired: &Fired) {
        for (index, def) in (0u32..).zip(&fired.effect.def().decals) {
            let stream = Purpose::Decal.branch(fired.stream).branch(index.into());
            for number in 0..(def.count.pick(stream, Purpose::Count) + FIXED_ONE / 2) >> FIXED_BITS {
                let Fired { launch, tag, tuned, .. } = *fired;
                self.leave_decal(
                    &fired.nozzle,
                    Mark {
                        id: self.context.last_id + 1,
                        launch,
                        tag,
                        effect: fired.effect.clone(),
                        index,
                        stream: stream.branch(number as u64),
                        tuned,
                        born: self.context.clock,
                        anchor: Anchor::Collider(ColliderId(0)),
                        projector: [[0; 3]; 4],
                        is_reversed: false,
                    },
                );
            }
        }
        self.emitters.decals.keep_newest(self.context.settings.most_decals as usize);
    }

    /// `mark` is yet to have its anchor and projector.
    fn leave_decal(&mut self, nozzle: &Nozzle, mark: Mark) {
        let def = mark.def();
        let length = |span: Span, purpose| mark.pick(span, purpose) * from_fixed(nozzle.scale) * METRE as f64;
        let Some((centre, landing)) = self.seek(def, nozzle, mark.stream, length(def.reach, Purpose::Reach)) else {
            return;
        };
        let size = length(def.size, Purpose::Size) * from_fixed(mark.tuned.size);
        let right = Affine::standing_on(landing.normal).axes[0];
        let right = right.turned(landing.normal, mark.pick(def.roll, Purpose::Roll).to_radians());
        let projector =
            Affine { axes: [right, landing.normal.cross(right), landing.normal], origin: centre }.scaled(size);

        let parts = surfaces_near(self, centre, size * mark.proportions()[2], def.meets.mask()).filter_map(|surface| {
            let is_reversed = landing.is_back && surface.anchor() == landing.anchor;
            Mark { is_reversed, ..mark.clone() }.projected(self, &projector, &surface)
        });
        let parts = Vec::from_iter(parts.take(MOST_PARTS));
        if !parts.is_empty() {
            self.context.next_id();
            self.emitters.decals.list.extend(parts);
        }
    }

    fn seek(&self, def: &Decal, nozzle: &Nozzle, stream: Stream, reach: f64) -> Option<(Vec3, Landing)> {
        let (mouth, toward) = (Vec3::of(nozzle.mouth()), Vec3::of(nozzle.turn(nozzle.toward)).try_normalize()?);
        let all = [-toward, -Vec3::Y, Vec3::Y, -Vec3::X, Vec3::X, -Vec3::Z, Vec3::Z];
        let ways = match def.seek {
            Seek::Behind => &all[..1],
            Seek::Ahead => &[toward],
            Seek::Below => &all[1..2],
            Seek::Nearest => &all,
        };
        let Vec3 { x, y, z } = Vec3::of_unit(direction_in_cone(def.cone, &mut Purpose::Shape.branch(stream)));
        let mut first: Option<(Vec3, Landing)> = None;
        for surface in surfaces_near(self, mouth, reach + BACK, def.meets.mask()) {
            for &way in ways {
                let way = Affine::standing_on(way).turn(Vec3::new(x, z, y));
                let [from, to] =
                    [-BACK, reach].map(|far| (mouth + way * far).round().map(|at| at.clamp(-EXTENT, EXTENT)));
                // A surface that is passed before the mouth is reached, from its far side, is not one to mark.
                let is_seen =
                    |landing: &Landing| landing.normal.dot(toward) > 0.0 || landing.share * (reach + BACK) > BACK * 1.1;
                if let Some(landing) =
                    surface.cast(from, to).filter(|landing| def.seek != Seek::Nearest || is_seen(landing))
                    && first.is_none_or(|(_, best)| landing.share < best.share)
                {
                    first = Some((Vec3::of(from).lerp(Vec3::of(to), landing.share), landing));
                }
            }
        }
        first
    }
}
