//! Stains, holes and the strips that ribbons show.

use glam::{Vec2, Vec3};

use super::paint::{Pixel, bearing, chance, heading, mix, noise, ramp, rgb, smooth};

/// A wet stain with a ragged rim and specks round it. White, to be tinted.
pub(super) fn stain(point: Vec2, variant: u32) -> Pixel {
    let rim = 0.2 + 0.42 * noise(point.normalize_or_zero() * 1.6 + 5.0, 80 + variant);
    let speck = |number: i32| {
        let draw = |which| chance(90 + variant, number * 4 + which);
        let (way, far) = (heading(draw(0)), 0.4 + 0.48 * draw(1));
        // The near ones are still joined to the stain by a neck.
        let along = (point.dot(way) / far).clamp(if draw(3) < 0.4 { 0.0 } else { 0.94 }, 1.0);
        let width = (0.03 + 0.11 * draw(2) * (1.1 - far)) * (0.55 + 5.0 * (along - 0.7) * (along - 0.7)).min(1.0);
        width - point.distance(way * far * along)
    };
    let blend = |a: f32, b: f32| (a + b + ((a - b) * (a - b) + 0.0006).sqrt()) / 2.0;
    let depth = blend(rim - point.length(), (0..22).map(speck).fold(f32::MIN, f32::max));
    let level = 1.0 - 0.3 * smooth(0.02, 0.25, depth) * (0.5 + noise(point * 3.0, variant));
    Pixel(Vec3::splat(level), smooth(-0.012, 0.016, depth) * 0.96)
}

/// A black hole in a pale crater, with cracks.
pub(super) fn hole(point: Vec2, variant: u32) -> Pixel {
    let (reach, way) = (point.length(), point.normalize_or_zero());
    let crater = smooth(0.04, -0.04, reach - 0.2 - 0.42 * noise(way * 2.5 + 4.0, 100 + variant));
    let round = bearing(point) * 7.0 + 0.5 * noise(point * 3.0, 105 + variant);
    let (ray, across) = (round as i32 % 7, (round.fract() - 0.5).abs() * reach);
    let crack = smooth(0.035, 0.0, across + 0.035 * reach / (0.5 + 0.45 * chance(110 + variant, ray)) - 0.012)
        * smooth(0.95, 0.8, reach);
    let core = smooth(0.24, 0.17, reach + 0.08 * (noise(way * 2.0, variant) - 0.5));
    let chipped = rgb(0xd8d2c6) * (0.62 + 0.3 * noise(point * 7.0, variant) + 0.2 * way.dot(Vec2::new(0.5, -0.85)));
    let dark = core.max(crack).max(1.0 - crater);
    Pixel(mix(chipped, rgb(0x141216), dark), crater.max(crack * 0.85).max(0.45 * smooth(0.95, 0.2, reach)))
}

/// Soot, thrown out in streaks.
pub(super) fn scorch(point: Vec2, variant: u32) -> Pixel {
    let (reach, streaks) = (point.length(), noise(point.normalize_or_zero() * 5.0 + 9.0, 120 + variant));
    let soot = smooth(0.45 + 0.6 * streaks, 0.15, reach) * smooth(1.0, 0.85, reach);
    Pixel(ramp(&[0x2c221c, 0x0c0a0c], soot), soot * (0.75 + 0.3 * noise(point * 5.0, variant)).min(0.95))
}

/// Two thin rings. White, to be tinted.
pub(super) fn ripple(point: Vec2, _: u32) -> Pixel {
    let wave = |radius: f32| smooth(0.09, 0.0, (point.length() - radius).abs());
    Pixel(Vec3::ONE, wave(0.88) + 0.45 * wave(0.56))
}

/// A bright line with soft edges, which repeats along its length. White, to be tinted.
pub(super) fn band(point: Vec2, _: u32) -> Pixel {
    let near = 1.0 - point.y.abs();
    Pixel(Vec3::ONE, 0.55 * near * near + 0.45 * smooth(0.55, 0.9, near))
}

/// The wake of a blade: sharp at the top, where the tip goes, and torn into streaks below. White, to be tinted.
pub(super) fn swish(point: Vec2, _: u32) -> Pixel {
    let (out, behind) = ((point.y + 1.0) / 2.0, (point.x + 1.0) / 2.0);
    let streaks = noise(Vec2::new(point.x * 0.35, point.y * 7.0), 130);
    let body = smooth(0.0, 0.9, out * (0.5 + streaks) - 0.55 * behind);
    Pixel(Vec3::ONE, body.max(smooth(0.8, 0.93, out - 0.06 * behind)) * smooth(1.0, 0.95, out))
}

/// A leaf with a rib. Pale, to be tinted.
pub(super) fn leaf(point: Vec2, _: u32) -> Pixel {
    let half_width = 0.5 * (1.0 - point.y * point.y * 1.2) * (1.0 - 0.3 * point.y);
    let level = if point.x > 0.0 { 0.78 } else { 1.0 } - 0.3 * smooth(0.07, 0.02, point.x.abs());
    Pixel(Vec3::splat(level), smooth(-0.04, 0.04, half_width - point.x.abs()))
}
