use super::Generator;
use crate::trig::{series_sine, sine_table};

static SINES: [i32; 4096] = sine_table(4096.0);
static ARCSINES: [i16; 4097] = inverse_table(false);
static ARCTANGENTS: [i16; 1025] = inverse_table(true);

/// For `N` even steps from 0 to 1, the nearest angle with that sine or tangent.
const fn inverse_table<const N: usize>(tangent: bool) -> [i16; N] {
    let mut table = [0; N];
    let (mut index, mut angle) = (0, 0);
    while index < N {
        let halfway = (angle as f64 + 0.5) / 4096.0;
        let limit = series_sine(halfway) / if tangent { series_sine(halfway + 0.25) } else { 1.0 };
        if angle < 1024 && index as f64 / (N - 1) as f64 > limit {
            angle += 1;
        } else {
            table[index] = angle;
            index += 1;
        }
    }
    table
}

/// The sine of any angle.
pub fn sin(angle: i32) -> i32 {
    SINES[(angle & 4095) as usize]
}

/// The cosine of any angle.
pub fn cos(angle: i32) -> i32 {
    sin(angle.wrapping_add(1024))
}

/// The angle from -1024 to 1024 with this sine. A sine beyond 4096 counts as 4096.
pub fn asin(sine: i32) -> i32 {
    sine.signum() * i32::from(ARCSINES[sine.unsigned_abs().min(4096) as usize])
}

/// The angle from 0 to 2048 with this cosine.
pub fn acos(cosine: i32) -> i32 {
    1024 - asin(cosine)
}

/// The angle from -2048 to 2048 whose tangent is `opposite / adjacent`; 0 when both are 0.
pub fn atan2(opposite: i32, adjacent: i32) -> i32 {
    let (rise, run) = (i64::from(opposite).abs(), i64::from(adjacent).abs());
    let octant = |small: i64, large: i64| i32::from(ARCTANGENTS[((small << 10) / large.max(1)) as usize]);
    let quadrant = if rise <= run { octant(rise, run) } else { 1024 - octant(run, rise) };
    let half = if adjacent < 0 { 2048 - quadrant } else { quadrant };
    if opposite < 0 { -half } else { half }
}

/// The vector at a length of about 4096, as the console's library makes it, or `None` for zero.
///
/// The library keeps 7 or 8 bits of the squared length, so the result may be 0.8% too long.
pub fn normalize(vector: [i32; 3]) -> Option<[i32; 3]> {
    let largest = vector.iter().map(|component| component.unsigned_abs()).max().filter(|&largest| largest > 0)?;
    let vector = vector.map(|component| component >> (u32::BITS - (largest >> 12).leading_zeros()));
    let square: i32 = vector.iter().map(|component| component * component).sum();
    let zeros = square.leading_zeros() & !1;
    let leading = if zeros < 24 { square >> (24 - zeros) } else { square << (zeros - 24) };
    let inverse_root = ((1 << 30) / leading).isqrt();
    Some(vector.map(|component| (component * inverse_root) >> ((31 - zeros) >> 1)))
}

/// A random direction tilted from `axis` by at least `least` and less than `greatest`.
///
/// Takes two draws. The tilt is even, so the directions bunch at the axis.
pub fn cone(axis: [i32; 3], least: i32, greatest: i32, generator: &mut Generator) -> [i32; 3] {
    let tilt = ((generator.draw() & 4095) % greatest.max(1)).max(least);
    let turn = generator.draw() & 4095;
    let times = |a: i32, b: i32| (a * b) >> 12;
    let about_z = [times(sin(tilt), sin(turn)), times(sin(tilt), cos(turn)), cos(tilt)];
    let (yaw, pitch) = (atan2(axis[0], axis[2]), -asin(axis[1]));
    // The turn about y times the turn about x. Rounding them together is not the same as one by one.
    let to_axis = [
        [cos(yaw), times(sin(yaw), sin(pitch)), times(sin(yaw), cos(pitch))],
        [0, cos(pitch), -sin(pitch)],
        [-sin(yaw), times(cos(yaw), sin(pitch)), times(cos(yaw), cos(pitch))],
    ];
    to_axis.map(|row| (row[0] * about_z[0] + row[1] * about_z[1] + row[2] * about_z[2]) >> 12)
}

#[cfg(test)]
mod tests {
    use core::f64::consts::TAU;

    use super::*;
    use crate::Vector;

    fn in_turns(radians: f64) -> i32 {
        libm::round(radians / TAU * 4096.0) as i32
    }

    #[test]
    fn the_tables_hold_the_nearest_values() {
        for step in -4096..=4096 {
            let fraction = f64::from(step) / 4096.0;
            assert_eq!(sin(step), libm::round(libm::sin(fraction * TAU) * 4096.0) as i32);
            assert_eq!(asin(step), in_turns(libm::asin(fraction)));
            assert_eq!(acos(step), in_turns(libm::acos(fraction)));
        }
        for step in -1024..=1024 {
            for (opposite, adjacent) in [(step, 1024), (step, -1024), (1024, step), (-1024, step)] {
                assert_eq!(atan2(opposite, adjacent), in_turns(libm::atan2(opposite.into(), adjacent.into())));
            }
        }
    }

    #[test]
    fn unit_vectors_are_as_long_as_the_library_leaves_them() {
        // 1092 squared is 72 times 2^14, and the root of 2^30 / 72 is 3861: 1092 * 3861 >> 10.
        assert_eq!(normalize([0, 1092, 0]), Some([0, 4117, 0]));
        assert_eq!([normalize([0, 0, -1]), normalize([0; 3])], [Some([0, 0, -4096]), None]);
        for size in [1, 5, 700, 4095, 4096, 1 << 20, i32::MAX / 6] {
            let length = Vector::from(normalize([2 * size, -3 * size, 6 * size]).unwrap()).length();
            assert!((4090..=4130).contains(&length), "{size}: {length}");
        }
    }

    #[test]
    fn a_cone_stays_within_its_angles_of_the_axis() {
        let (axis, mut generator) = ([2118, -446, 3485], Generator::effect(1));
        for _ in 0..500 {
            let cosine = Vector::from(cone(axis, 200, 400, &mut generator)).dot(axis.into()) >> 12;
            assert!((190..410).contains(&acos(cosine as i32)), "{cosine}");
        }
    }
}
