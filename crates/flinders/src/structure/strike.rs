//! What a hit does to the pieces that it reaches.

use alloc::{sync::Arc, vec::Vec};

use flinders_body::{Aabb, Rounded, Vec3};
use flinders_math::{Digester, Quaternion, Vector};

use super::Structure;
use super::footing::Anchor;
use crate::body::UNIT;
use crate::collide::{Collider, LEVEL, Mask, shelters};
use crate::context::Context;
use crate::geometry::{self, Affine, Bounds};
use crate::space::METRE;
use crate::span::{from_fixed, times_fixed};
use crate::time::Timebase;
use crate::{Blast, Blow, Span};

/// In kilopascals for each point of a flight's damage, and how far that reaches.
const DAMAGE_STRENGTH: f32 = 20.0;
const DAMAGE_REACH: i64 = METRE / 4;
/// The energy that frees a piece is its strength times its volume times this.
const TOUGHNESS: f32 = 0.05;
/// A landing that does less than this share of that leaves no mark, or rubble would wear a wall away.
const LEAST_DENT: f32 = 0.15;
/// Glass that its frame holds is reached from only this share as far, so its jagged edge stays.
const FRAMED_REACH: f32 = 0.3;

/// A hit of any kind.
#[derive(Clone, Copy)]
pub(crate) struct Strike {
    pub(super) point: Vector,
    pub(super) toward: Option<[i32; 3]>,
    pub(super) reach: i64,
    power: Power,
    pub(super) speed: Span,
    /// How many collapses led to it.
    pub(super) generation: u32,
    pub(super) layers: u32,
}

#[derive(Clone, Copy)]
enum Power {
    /// These two are in kilopascals.
    Blow(f32),
    Blast {
        strength: f32,
        sheltered: bool,
    },
    /// In joules, shared among all that it reaches.
    Landing(f32),
}

/// A flight's hit on a structure, for the end of the step.
#[derive(Clone, Copy)]
pub(crate) struct Knock {
    pub point: [i32; 3],
    pub normal: [i32; 3],
    pub damage: u32,
    /// These are of a piece: joules, metres a second, world units, and its break's generation.
    pub energy: f32,
    pub speed: f32,
    pub radius: i64,
    pub generation: u32,
}

impl Knock {
    /// In joules: a brick from the height of a house. Less is not looked at.
    pub(crate) const LEAST_ENERGY: f32 = 100.0;
}

impl Strike {
    pub(crate) fn of_blow(context: &Context, point: [i32; 3], toward: Option<[i32; 3]>, blow: &Blow) -> Self {
        let stream = &mut context.settings.stream.branch(Digester::of(&(point, context.clock)));
        let (reach, strength) = (Timebase::length(blow.reach.next(stream)), from_fixed(blow.strength.next(stream)));
        let (point, power) = (point.into(), Power::Blow(strength as f32));
        Self { point, toward, reach, power, speed: blow.speed, generation: 0, layers: u32::MAX }
    }

    pub(crate) fn of_blast(context: &Context, point: Vector, blast: &Blast, scale: i64) -> Self {
        let stream = &mut context.settings.stream.branch(Digester::of(&(point.narrow(), context.clock)));
        let reach = Timebase::length(times_fixed(blast.radius.next(stream), scale));
        let power =
            Power::Blast { strength: from_fixed(blast.strength.next(stream)) as f32, sheltered: blast.sheltered };
        let speed = Span::new(0.35 * blast.speed.least().abs(), 0.7 * blast.speed.greatest().abs());
        Self { point, toward: None, reach, power, speed, generation: 0, layers: blast.collision_mask }
    }

    pub(super) fn of_knock(knock: &Knock) -> Self {
        let (reach, power, speed, generation) = match knock.damage {
            0 => (knock.radius, Power::Landing(knock.energy), knock.speed.min(1000.0) * 0.4, knock.generation + 1),
            damage => (DAMAGE_REACH, Power::Blow(damage as f32 * DAMAGE_STRENGTH), 3.0, 0),
        };
        let (toward, speed) = (Some(knock.normal.map(|part| -part)), Span::new(speed * 0.6, speed * 1.2));
        Self { point: knock.point.into(), toward, reach, power, speed, generation, layers: u32::MAX }
    }

    pub(super) fn makes_chips(&self) -> bool {
        !matches!(self.power, Power::Landing(_))
    }
}

impl Structure {
    /// Damages the pieces that a hit reaches. Gives those that it has freed, in order. `motion` is the structure's.
    pub(super) fn take(&mut self, strike: &Strike, motion: &Affine, colliders: &[Collider]) -> Vec<u32> {
        let Some(point) = motion.inverse().map(|back| back.apply(geometry::Vec3::of(strike.point)).round()) else {
            return Vec::new();
        };
        let (bounds, mut reached) =
            (Aabb::from(Bounds::between(point, point).grow(strike.reach + METRE / 50)), Vec::new());
        self.graph.tree.meeting(crate::simd::BASELINE, &bounds, |piece| {
            reached.extend(self.nearness(piece, point, strike.reach as f32 * UNIT).map(|share| (piece, share)))
        });
        reached.sort_unstable_by_key(|&(piece, _)| piece);
        let volume: f32 = reached.iter().map(|&(piece, _)| self.graph.member(piece).volume).sum();
        let mut freed = Vec::new();
        for (piece, nearness) in reached {
            let member = self.graph.member(piece);
            let is_sheltered = || {
                let centre = motion.apply(geometry::Vec3::of(member.position)).round();
                shelters(colliders, strike.point, centre, Mask { kinds: LEVEL, layers: strike.layers })
            };
            let strength = (member.strength * from_fixed(self.sturdiness) as f32).max(1e-6);
            let share = match strike.power {
                Power::Blow(pressure) => pressure * (0.25 + 1.5 * nearness).min(1.0) / strength,
                Power::Blast { sheltered: true, .. } if is_sheltered() => 0.0,
                Power::Blast { strength: pressure, .. } => {
                    pressure * (nearness * nearness) * (nearness * nearness) / strength
                }
                Power::Landing(joules) => Some(joules / (1000.0 * TOUGHNESS * volume.max(1e-9) * strength))
                    .filter(|&it| it > LEAST_DENT)
                    .unwrap_or(0.0),
            };
            let added = libm::ceilf(share.min(1.0) * f32::from(u16::MAX)) as u16;
            if added > 0 {
                let damage = &mut Arc::make_mut(&mut self.damage)[piece as usize];
                *damage = damage.saturating_add(added);
                freed.extend((*damage == u16::MAX).then_some(piece));
            }
        }
        freed
    }

    /// From 1 for a piece at a point to 0 for one at the edge of a reach in metres; none for one that is not reached.
    fn nearness(&self, piece: u32, point: Vector, reach: f32) -> Option<f32> {
        let (member, anchor) = (self.graph.member(piece), self.anchors[piece as usize]);
        if !self.remains.has(piece) || anchor == Anchor::Buried {
            return None;
        }
        let offset = self.graph.offset_from(point, piece);
        let reach = if member.is_framed || (member.is_glass && anchor.holds()) { FRAMED_REACH * reach } else { reach };
        let reach = reach.max(0.02 * member.radius);
        // A piece that is large beside the reach may be struck far from its centre.
        let is_within = |share: f32| {
            let ball = Rounded { points: &[Vec3::ZERO], radius: share * reach };
            offset.length() < member.radius + ball.radius
                && ball.overlaps_body(&self.graph.placed(piece, Quaternion::IDENTITY), offset)
        };
        let by_centre = 1.0 - offset.length() / reach;
        match by_centre {
            _ if by_centre < 0.9 && is_within(0.1) => Some(0.9),
            _ if by_centre < 0.1 && is_within(0.45) => Some(0.1),
            _ => (by_centre >= 0.0).then_some(by_centre),
        }
    }
}
