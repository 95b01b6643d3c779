use flinders_math::{ONE, Quaternion, UNIT_BITS, Vector, isqrt, mul_unit};

use crate::Mesh;
use crate::fracture::{Rest, RestShape};
use crate::space::{Distortion, GREATEST_SIZE, Placement};

/// The gap that is kept between a flight and a surface, to stay clear of rounding: 0.09 mm.
pub(super) const SKIN: i64 = 6;
/// The sine of a tilt that counts as lying flat.
const FLAT: i64 = ONE / 400;

/// A flight's shape as contact sees it, in world units and as turned at launch.
///
/// It stands off a surface as would a cylinder about the nearer of its two ways to lie. That is
/// exact when it lies flat, and keeps every vertex out while it tumbles.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Hull {
    pub radius: i32,
    /// `None` for a ball.
    rests: Option<[Rest; 2]>,
}

/// How a hull stands against a surface.
#[derive(Clone, Copy, Default)]
pub(super) struct Stance {
    /// How far the centre must be from the surface.
    pub distance: i64,
    /// The axis, in the hull's frame, about which it would fall flat; its length is `sine`.
    axis: Vector,
    sine: i64,
    cosine: i64,
    depth: i64,
}

impl Hull {
    pub(crate) fn ball(radius: i64) -> Self {
        Self { radius: radius.clamp(0, GREATEST_SIZE) as i32, rests: None }
    }

    /// The hull of a part of a mesh, once the mesh is placed.
    pub(crate) fn placed(body: &RestShape, mesh: &Mesh, placement: &Placement, distortion: &Distortion) -> Self {
        let ball = Self::ball(distortion.length(body.radius) + 1);
        let place = |rest: Rest| {
            let down = distortion.normal(rest.down.into()).unwrap_or(Vector::new(0, -ONE, 0));
            let depth = if distortion.is_even {
                distortion.length(rest.depth)
            } else {
                Vector::from(placement.offset(mesh, Vector::from(rest.down).scale(rest.depth.into())).narrow())
                    .along(down)
            };
            Rest { down: down.narrow(), depth: depth.clamp(0, ball.radius.into()) as i32 }
        };
        Self { rests: Some([place(body.rests[0]), place(body.rests[1])]), ..ball }
    }

    /// The hull of a whole model, scaled to a radius.
    pub(crate) fn scaled(body: &RestShape, radius: i64) -> Self {
        let ball = Self::ball(radius);
        let scale = |depth: i32| (i64::from(depth) * i64::from(ball.radius) / i64::from(body.radius.max(1))) as i32;
        Self { rests: Some(body.rests.map(|rest| Rest { depth: scale(rest.depth), ..rest })), ..ball }
    }

    #[inline(always)]
    pub(super) fn is_ball(&self) -> bool {
        self.rests.is_none()
    }

    /// No surface that is farther from the centre matters.
    #[inline(always)]
    pub(crate) fn reach(&self) -> i64 {
        i64::from(self.radius) + SKIN
    }

    #[inline(always)]
    pub(super) fn stance(&self, attitude: Quaternion, normal: Vector) -> Stance {
        let Some(rests) = &self.rests else {
            return Stance { distance: self.reach(), cosine: ONE, ..Stance::default() };
        };
        let ground = attitude.inverse().rotate(-normal);
        let cosines = rests.map(|rest| ground.along(rest.down.into()));
        let nearer = usize::from(cosines[1] > cosines[0]);
        let (cosine, depth) = (cosines[nearer], i64::from(rests[nearer].depth));
        let axis = Vector::from(rests[nearer].down).cross(ground).shift_round(UNIT_BITS);
        let square = axis.dot(axis);
        let sine = if square < FLAT * FLAT { 0 } else { isqrt(square as u64) as i64 };
        Stance { distance: self.distance(depth, sine, cosine), axis, sine, cosine, depth }
    }

    #[inline(always)]
    fn distance(&self, depth: i64, sine: i64, cosine: i64) -> i64 {
        let radius = i64::from(self.radius);
        SKIN + if cosine > 0 { (mul_unit(depth, cosine) + mul_unit(radius, sine)).min(radius) } else { radius }
    }

    /// Tips towards lying flat by at most an angle. Gives the new attitude and distance, and
    /// whether it is now flat. `tip` is the sine and cosine of half that angle.
    #[inline(always)]
    pub(super) fn topple(&self, attitude: Quaternion, stance: &Stance, tip: (i64, i64)) -> (Quaternion, i64, bool) {
        let (tip_sine, tip_cosine) = (2 * mul_unit(tip.0, tip.1), ONE - 2 * mul_unit(tip.0, tip.0));
        if stance.sine == 0 && stance.cosine > 0 {
            return (attitude, stance.distance, true);
        }
        if stance.cosine >= tip_cosine {
            // The half angle, by the series that normalises (axis, 1 + cosine) / 2.
            let rest = Quaternion { vector: stance.axis.shift_round(1), scalar: (ONE + stance.cosine) / 2 };
            return (rest.renormalize().then(attitude), SKIN + stance.depth, true);
        }
        // Balanced exactly upside down, it falls about any axis that is level.
        let (axis, length) = match self.rests {
            Some([rest, _]) if stance.sine == 0 => {
                (Quaternion::between(rest.down.into(), -Vector::from(rest.down)).vector, ONE)
            }
            _ => (stance.axis, stance.sine),
        };
        let step = Quaternion { vector: axis.scale((tip.0 << UNIT_BITS) / length), scalar: tip.1 };
        let sine = mul_unit(stance.sine, tip_cosine) - mul_unit(stance.cosine, tip_sine);
        let cosine = mul_unit(stance.cosine, tip_cosine) + mul_unit(stance.sine, tip_sine);
        (step.then(attitude), self.distance(stance.depth, sine, cosine), false)
    }
}
