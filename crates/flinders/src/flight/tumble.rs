use flinders_math::{Digest, Digester, ONE, Quaternion, UNIT_BITS, Vector, mul_unit, shift_round, sin_cos};

/// So that each part fits an `i16`. It is good to about a hundredth of a degree.
const ATTITUDE_BITS: u32 = 14;
/// The fastest spin: a quarter of a turn a tick.
const GREATEST_SPIN: i64 = 1 << 14;

/// How a flight turns. A steady spin needs no stepping, so this changes only on contact.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Tumble {
    /// The rotation since launch, as it was at `since`.
    pub attitude: [i16; 4],
    /// The axis times the rate, in 65,536ths of a turn a tick.
    pub spin: [i16; 3],
    /// For how many ticks it has been in contact and slow.
    pub calm: u16,
    pub since: u32,
}

impl Digest for Tumble {
    #[inline]
    fn digest(&self, digester: &mut Digester) {
        let Self { attitude, spin: [x, y, z], calm, since } = *self;
        let pack = |parts: [i16; 4]| parts.iter().fold(0, |word, &part| word << 16 | u64::from(part as u16));
        [pack(attitude), pack([x, y, z, calm as i16]), since.into()].digest(digester);
    }
}

impl Tumble {
    /// A unit of spin.
    pub(crate) const RADIANS: f32 = core::f32::consts::TAU / 65_536.0;

    #[inline(always)]
    pub(crate) fn new(attitude: Quaternion, spin: Vector, now: u32) -> Self {
        let narrow = |component: i64| shift_round(component, UNIT_BITS - ATTITUDE_BITS) as i16;
        let Quaternion { vector, scalar } = attitude;
        Self {
            attitude: [narrow(vector.x), narrow(vector.y), narrow(vector.z), narrow(scalar)],
            spin: spin.to_array().map(|rate| rate.clamp(-GREATEST_SPIN, GREATEST_SPIN) as i16),
            calm: 0,
            since: now,
        }
    }

    /// The rotation since launch, at a tick.
    #[inline(always)]
    pub(crate) fn attitude_at(&self, now: u32) -> Quaternion {
        let base = Quaternion::from(self.attitude.map(|part| i32::from(part) << (UNIT_BITS - ATTITUDE_BITS)));
        if self.spin == [0; 3] {
            return base.renormalize();
        }
        base.then(spun(self.spin.into(), now.wrapping_sub(self.since))).renormalize()
    }
}

/// The rotation that a spin makes in some ticks.
#[inline(always)]
fn spun(spin: Vector, ticks: u32) -> Quaternion {
    /// Half the radians in one unit of spin, as a fraction of `ONE`: pi / 65,536.
    const HALF_RADIANS: i64 = 51_472;
    if spin.max_abs() * i64::from(ticks) < 4096 {
        // A short series spares the square root for the small turns of sliding.
        let half_angle = spin * (i64::from(ticks) * HALF_RADIANS);
        let square = half_angle.dot(half_angle) >> UNIT_BITS;
        let scalar = ONE - square / 2 + mul_unit(square, square) / 24;
        return Quaternion { vector: half_angle.scale(ONE - square / 6), scalar };
    }
    let rate = (spin * (1 << 15)).length();
    let (sin, cos) = sin_cos((rate as u32).wrapping_mul(ticks));
    Quaternion { vector: (spin * ((sin << UNIT_BITS) / rate)).shift_round(15), scalar: cos }
}
