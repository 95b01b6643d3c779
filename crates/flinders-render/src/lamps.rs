//! The point lights of a draw list.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x8};
use flinders::DrawLight;
use glam::Vec3A;

use crate::camera::Viewport;
use crate::lanes::{splat, unit};

/// Each costs something at every lit pixel, so only those that matter most to the picture shine.
const MOST_LAMPS: usize = u8::BITS as usize;

/// In relative coordinates and linear light.
#[derive(Clone, Copy)]
pub(crate) struct Lamp {
    position: Vec3A,
    light: Vec3A,
    range: f32,
}

pub(crate) fn choose(lights: &[DrawLight], view: &Viewport, lamps: &mut Vec<Lamp>) {
    let lamp = |light: &DrawLight| {
        let colour = Vec3A::from(light.colour);
        Lamp {
            position: view.relative(light.position),
            light: colour * colour * light.intensity,
            range: light.range * view.scale,
        }
    };
    let weight = |lamp: &Lamp| lamp.light.element_sum() * (lamp.range / lamp.position.length().max(lamp.range)).powi(2);
    lamps.clear();
    lamps.extend(lights.iter().map(lamp).filter(|lamp| lamp.position.is_finite() && weight(lamp) > 0.0));
    lamps.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    lamps.truncate(MOST_LAMPS);
}

/// A bit for each lamp that may reach a triangle.
#[inline]
pub(crate) fn reaching(lamps: &[Lamp], [a, b, c]: [Vec3A; 3], normal: Vec3A) -> u8 {
    let (least, greatest) = (a.min(b).min(c), a.max(b).max(c));
    let reaches = |lamp: &Lamp| {
        let (height, nearest) = ((lamp.position - a).dot(normal), lamp.position.max(least).min(greatest));
        height > 0.0 && height < lamp.range && nearest.distance_squared(lamp.position) < lamp.range * lamp.range
    };
    lamps.iter().rev().fold(0, |bits, lamp| bits << 1 | u8::from(reaches(lamp)))
}

/// The linear light that falls on points of a flat surface, from the lamps that have a bit in `chosen`.
#[inline(always)]
pub(crate) fn shine<S: Simd>(
    simd: S,
    (lamps, mut chosen): (&[Lamp], u8),
    point: [f32x8<S>; 3],
    normal: Vec3A,
) -> [f32x8<S>; 3] {
    let mut total = [splat(simd, 0.0); 3];
    while let Some(lamp) = lamps.get(chosen.trailing_zeros() as usize) {
        chosen &= chosen - 1;
        let way = [-point[0] + lamp.position.x, -point[1] + lamp.position.y, -point[2] + lamp.position.z];
        let square = way[0] * way[0] + way[1] * way[1] + way[2] * way[2];
        if !square.simd_lt(lamp.range * lamp.range).any_true() {
            continue;
        }
        let distance = square.sqrt().max(1e-9);
        let near = unit(distance * -lamp.range.recip() + 1.0);
        let share = near * near * unit((way[0] * normal.x + way[1] * normal.y + way[2] * normal.z) / distance * 1.5);
        for (channel, light) in total.iter_mut().zip(lamp.light.to_array()) {
            *channel += share * light;
        }
    }
    total
}
