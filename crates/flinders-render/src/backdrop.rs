//! The sky and the endless floor.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x8, u32x8};
use glam::{Vec3A, Vec4};

use crate::colour::opaque;
use crate::lamps::shine;
use crate::lanes::{Block, Four, along, columns, floats, pack, product, remainder, scaled, splat, sum, unit, unpack};
use crate::shade::Frame;
use crate::{Floor, Sky};

/// What is left of the floor's colour in full shadow.
const SHADE: Vec4 = Vec4::new(0.50, 0.53, 0.64, 1.0);
/// The alpha of a full shadow on a transparent background.
const SHADOW_ALPHA: f32 = 100.0;

/// Paints a row with no shadows.
#[inline(always)]
pub(crate) fn paint<S: Simd>(simd: S, frame: &Frame<'_>, y: usize, row: &mut [Block]) {
    let Some(sky) = frame.stage.sky else { return row.fill(Block::default()) };
    let (first, step) = (frame.view.ray(0.5, y as f32 + 0.5), frame.view.ray_steps()[0]);
    let (horizon, zenith, skyward) = (opaque(sky.horizon), opaque(sky.zenith), frame.stage.skyward().y);
    let ground = frame.stage.floor.and_then(|floor| Ground::new(frame, &floor, &sky));
    for (index, block) in row.iter_mut().enumerate() {
        let ray = along(first.extend(0.0), step.extend(0.0), floats(columns(simd, index)));
        let rise = ray[1] * skyward;
        let is_down = rise.simd_lt(0.0);
        let mut pixels = u32x8::splat(simd, crate::colour::pack(horizon));
        if !is_down.all_true() {
            let height = rise.max(0.0) / (ray[0] * ray[0] + ray[1] * ray[1] + ray[2] * ray[2]).sqrt();
            pixels = pack(along(horizon, zenith - horizon, height * 1.3 / (height + 0.3)));
        }
        if let Some(ground) = ground.as_ref().filter(|_| rise[0] < 0.0 || rise[7] < 0.0) {
            pixels = is_down.select(pack(ground.colour(ray, horizon)), pixels);
        }
        *block = pixels.to_array();
    }
}

/// Darkens a painted row where the floor is in shadow, and lights it where lamps shine.
#[inline(always)]
pub(crate) fn shade<S: Simd>(simd: S, frame: &Frame<'_>, y: usize, row: &mut [Block]) {
    let Some(level) = frame.stage.floor.and_then(|floor| floor_level(frame, &floor)) else { return };
    let (first, step) = (frame.view.ray(0.5, y as f32 + 0.5), frame.view.ray_steps()[0]);
    let (slope, bias) = frame.shadows.receiver(frame.stage.skyward());
    // With the inverse of the floor's depth in the last place.
    let on_map = |ray: Vec3A| frame.shadows.matrix.transform_vector3a(ray).extend(ray.y / level);
    let sight = (first.extend(0.0), step.extend(0.0));
    let (first, step, eye) = (on_map(first), on_map(step), frame.shadows.matrix.w_axis + bias);
    for (index, block) in row.iter_mut().enumerate() {
        let ray = along(first, step, floats(columns(simd, index)));
        let depth = ray[3].recip();
        let point = [ray[0] * depth + eye.x, ray[1] * depth + eye.y, ray[2] * depth + eye.z];
        let (is_floor, lamps) = (ray[3].simd_gt(0.0), &frame.resolved.lamps);
        let light = frame.shadows.light(simd, point, slope, is_floor);
        let Some(light) = light.or((!lamps.is_empty()).then_some(splat(simd, 1.0))) else { continue };
        let colour = match frame.stage.sky {
            Some(_) => {
                let mut factors = along(SHADE, 1.0 - SHADE, light);
                if !lamps.is_empty() {
                    let [x, y, z, _] = scaled(along(sight.0, sight.1, floats(columns(simd, index))), depth);
                    for (factor, lamp) in
                        factors.iter_mut().zip(shine(simd, (lamps, u8::MAX), [x, y, z], frame.stage.skyward()))
                    {
                        *factor = is_floor.select((*factor * *factor + lamp).sqrt(), *factor);
                    }
                }
                product(unpack(u32x8::load_array(simd, *block)), factors)
            }
            None => along(Vec4::W * SHADOW_ALPHA, Vec4::NEG_W * SHADOW_ALPHA, light),
        };
        *block = pack(colour).to_array();
    }
}

/// The floor's relative y, if the eye is above it.
fn floor_level(frame: &Frame<'_>, floor: &Floor) -> Option<f32> {
    Some(frame.view.relative(floor.centre).y).filter(|level| level * frame.stage.skyward().y < 0.0)
}

/// The floor in relative coordinates.
struct Ground {
    centre: Vec3A,
    steps: [Vec3A; 2],
    /// Of pairs of squares.
    frequency: f32,
    inverse_reach: f32,
    /// The mean of the squares' colours, and how far each is from it.
    colours: [Vec4; 2],
    fog: [f32; 2],
}

impl Ground {
    fn new(frame: &Frame<'_>, floor: &Floor, sky: &Sky) -> Option<Self> {
        floor_level(frame, floor)?;
        let ([light, dark], scale) = (sky.ground.map(opaque), frame.view.scale);
        Some(Self {
            centre: frame.view.relative(floor.centre),
            steps: frame.view.ray_steps(),
            frequency: (floor.square * scale * 2.0).recip(),
            inverse_reach: (floor.reach * scale).recip(),
            colours: [(light + dark) / 2.0, (light - dark) / 2.0],
            fog: frame.stage.fog.map_or([0.0; 2], |[start, end]| [start * scale, ((end - start) * scale).recip()]),
        })
    }

    #[inline(always)]
    fn colour<S: Simd>(&self, ray: Four<S>, horizon: Vec4) -> Four<S> {
        let (one, inverse_drop) = (splat(ray[0].simd, 1.0), ray[1].recip());
        let depth = inverse_drop * self.centre.y;
        let (x, z) = (ray[0] * depth - self.centre.x, ray[2] * depth - self.centre.z);
        let chequer =
            self.stripes(0, x, ray[0] * inverse_drop, depth) * self.stripes(2, z, ray[2] * inverse_drop, depth);
        let far = (x * x + z * z) * (self.inverse_reach * self.inverse_reach);
        let clear = unit((one - unit((depth - self.fog[0]) * self.fog[1])) / (far * (far * 0.3 + 0.7) + 1.0));
        sum(scaled(along(self.colours[0] - horizon, self.colours[1], chequer), clear), along(horizon, Vec4::ZERO, one))
    }

    /// A square wave from -1 to 1 along an axis, averaged over each pixel's footprint so that it
    /// melts in the distance instead of shimmering.
    #[inline(always)]
    fn stripes<S: Simd>(&self, axis: usize, place: f32x8<S>, lean: f32x8<S>, depth: f32x8<S>) -> f32x8<S> {
        let [across, down] = self.steps;
        let travel = (lean * across.y - across[axis]).abs() + (lean * down.y - down[axis]).abs();
        let (middle, half) = (place * self.frequency, travel * depth * (self.frequency / 2.0));
        ((remainder(middle + half).abs() - remainder(middle - half).abs()) / (half + half)).max(-1.0).min(1.0)
    }
}
