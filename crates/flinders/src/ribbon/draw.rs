//! From ribbons to a draw list.

use core::f64::consts::{PI, TAU};

use super::spline::Segment;
use super::{NO_END, Ribbon, RibbonKind, Ribbons, Strip};
use crate::context::Context;
use crate::draw::NOT_A_FLIGHT;
use crate::effect::pick_colour;
use crate::geometry::{Affine, Vec3};
use crate::space::METRE;
use crate::span::{Purpose, from_fixed};
use crate::time::TICK;
use crate::{DrawList, DrawRibbon, RibbonPoint};

/// A ribbon has at least this many chords, so that its curves of width and colour show.
const LEAST_CHORDS: u32 = 12;
const JAGGED_CHORDS: u32 = 24;
const RING_CHORDS: u32 = 48;
/// A sprite repeats at most this often along one chord.
const MOST_REPEATS: f64 = 32.0;

impl Ribbons {
    /// Adds every ribbon as it was `lag` of a step ago.
    pub(crate) fn draw(&self, context: &Context, lag: f64, list: &mut DrawList) {
        let mut rest = &self.rows[..];
        for strip in &self.strips {
            let rows;
            (rows, rest) = rest.split_at(strip.rows as usize);
            strip.draw(rows, context, lag, list);
        }
    }
}

/// Writes one ribbon's points, from its head.
struct Pen<'a> {
    def: &'a Ribbon,
    list: &'a mut DrawList,
    to_host: Affine,
    /// What the whole ribbon's curves and the host multiply its width by.
    size: f64,
    half_width: f64,
    tint: [f32; 4],
    /// Repeats of the sprite in a unit of length, or 0 to stretch it.
    repeats: f64,
    /// Where the sprite is at the head, or if it repeats, at the last point.
    phase: f64,
    /// The last point as it is in the world and in the list, and where the sprite was there.
    last: Option<(Vec3, RibbonPoint, f64)>,
}

impl Pen<'_> {
    /// A point that faces the camera, or with `across` lies along that unit vector.
    fn band(&mut self, position: Vec3, across: Option<Vec3>, share: f64) {
        self.add(position, across, self.half_width * self.narrowing(share), share);
    }

    fn edge(&mut self, from: Vec3, to: Vec3, share: f64) {
        let half = (to - from) * (self.narrowing(share) / 2.0);
        self.add(to - half, (to - from).try_normalize(), half.length(), share);
    }

    fn narrowing(&self, share: f64) -> f64 {
        self.size * f64::from(self.def.width_along.at(share as f32)[0])
    }

    fn add(&mut self, position: Vec3, across: Option<Vec3>, half_width: f64, share: f64) {
        let along = self.def.colour_along.at(share as f32);
        let point = RibbonPoint {
            position: self.to_host.apply(position).to_f32(),
            across: across.map(Vec3::to_f32),
            half_width: (half_width * self.to_host.axes[0].x) as f32,
            u: 0.0,
            tint: [0, 1, 2, 3].map(|channel| self.tint[channel] * along[channel]),
        };
        if let Some((last, ..)) = self.last.filter(|_| self.repeats > 0.0) {
            self.phase += ((position - last).length() * self.repeats).min(MOST_REPEATS);
        }
        let u = if self.repeats > 0.0 { self.phase } else { self.phase + share };
        let mut repeat = libm::floor(self.last.map_or(u, |(.., from)| from));
        // A sprite may be a part of a sheet, so it cannot wrap: the ribbon has two points wherever it starts again.
        while let Some((_, last, from)) = self.last.filter(|_| u > repeat + 1.0 + 1e-9) {
            repeat += 1.0;
            let seam = last.lerp(&point, ((repeat - from) / (u - from)) as f32);
            self.list.ribbon_points.extend([1.0, 0.0].map(|u| RibbonPoint { u, ..seam }));
        }
        self.list.ribbon_points.push(RibbonPoint { u: (u - repeat).min(1.0) as f32, ..point });
        self.last = Some((position, point, u.min(repeat + 1.0 - 1e-9)));
    }
}

impl Strip {
    fn draw(&self, rows: &[[i32; 3]], context: &Context, lag: f64, list: &mut DrawList) {
        let (def, rate) = (self.def(), f64::from(context.settings.step_rate));
        // In ticks.
        let (now, start) = (self.age as f64 / TICK as f64 - lag, self.pick(def.start, Purpose::Start) * rate);
        let Some(sequence) = def.look.pick(self.stream).filter(|_| !self.is_waiting && now >= start) else { return };
        let seconds = (now - start) / rate;
        let life =
            self.effect.def().layers.get(self.index as usize).filter(|_| self.is_of_layer).map(|layer| layer.life);
        let duration = Some(self.pick(def.duration, Purpose::Duration)).filter(|&duration| duration > 0.0);
        let duration = duration.or(life.map(|life| self.pick(life, Purpose::Life))).filter(|&duration| duration > 0.0);
        let share = duration.map_or(0.0, |duration| (seconds / duration) as f32);

        let metre = from_fixed(self.scale) * METRE as f64;
        let tile = self.pick(def.tile, Purpose::Aspect) * metre;
        let first = list.ribbon_points.len();
        let mut pen = Pen {
            def,
            list,
            to_host: Affine::to_host(&context.settings.space),
            size: f64::from(def.width_curve.at(share)[0]) * from_fixed(self.tuned.size),
            half_width: self.pick(def.width, Purpose::Size) * metre / 2.0,
            tint: self.tuned.tint(pick_colour(&def.colours, self.stream), def.colour_curve.at(share)),
            repeats: if tile > 0.0 { 1.0 / tile } else { 0.0 },
            phase: -self.pick(def.scroll, Purpose::Growth) * seconds,
            last: None,
        };
        let row = |row: usize| Vec3::of(rows[row]).lerp(Vec3::of(rows[self.stride() + row]), lag);
        match def.kind {
            RibbonKind::Beam => self.draw_beam([row(0), row(1)], metre, seconds, &mut pen),
            RibbonKind::Ring => {
                let radius = self.pick(def.radius, Purpose::Radius) * f64::from(def.radius_curve.at(share)[0]);
                self.draw_ring([row(0), row(1), row(2)], radius * metre * from_fixed(self.tuned.size), &mut pen);
            }
            RibbonKind::Trail | RibbonKind::Sweep => {
                pen.phase -= (self.travelled as f64 - (row(0) - Vec3::of(rows[0])).length()) * pen.repeats;
                let length = (self.length(context.settings.timebase) as f64 / TICK as f64).min(now - start);
                let ended = if self.end == NO_END { 0.0 } else { (now - self.end as f64 / TICK as f64).max(0.0) };
                self.draw_past(rows, [lag, lag + ended, lag + length], &mut pen);
            }
        }
        let points = &list.ribbon_points[first..];
        if points.windows(2).all(|pair| (pair[0].position, pair[0].across) == (pair[1].position, pair[1].across)) {
            return list.ribbon_points.truncate(first);
        }
        list.ribbons.push(DrawRibbon {
            sprite: sequence.frames()[sequence.frame_at((seconds * 1000.0) as u64).0 as usize].0.clone(),
            points: first as u32..list.ribbon_points.len() as u32,
            blend: def.blend,
            identity: self.id | NOT_A_FLIGHT,
            tag: self.tag,
        });
    }

    /// The times are ticks before the newest sample: the moment that is drawn, and the ribbon's head and tail.
    fn draw_past(&self, rows: &[[i32; 3]], [moment, head, tail]: [f64; 3], pen: &mut Pen<'_>) {
        let stride = self.stride();
        // Samples from before it began, or after it ended, are only copies.
        let newest = (self.age.saturating_sub(self.end) / TICK) as usize;
        let count = (rows.len() / stride).min(self.age.div_ceil(TICK) as usize + 1);
        let mut time = head;
        while time < tail && (time as usize).max(newest) + 1 < count {
            let index = (time as usize).max(newest);
            let segment = |row: usize| {
                Segment::new(|sample| Vec3::of(rows[(newest + sample) * stride + row]), index - newest, count - newest)
            };
            let (path, arms) = (segment(0), (stride > 1).then(|| [segment(1), segment(2)]));
            let until = tail.min(index as f64 + 1.0);
            let bends = arms.iter().flatten().map(Segment::chords).fold(path.chords(), f64::max);
            let chords =
                libm::ceil((until - time) * bends.max(f64::from(LEAST_CHORDS) / (tail - moment))).max(1.0) as u32;
            for chord in u32::from(time > head)..=chords {
                let time = time + (until - time) * f64::from(chord) / f64::from(chords);
                let (within, share) = (time - index as f64, (time - moment) / (tail - moment));
                match arms.map(|arms| arms.map(|arm| path.at(within) + arm.arm_at(within))) {
                    Some([from, to]) => pen.edge(from, to, share),
                    None => pen.band(path.at(within), None, share),
                }
            }
            time = until;
        }
    }

    fn draw_beam(&self, [from, to]: [Vec3; 2], metre: f64, seconds: f64, pen: &mut Pen<'_>) {
        let jitter = self.pick(pen.def.jitter, Purpose::Reach) * metre;
        let chords = if jitter > 0.0 { JAGGED_CHORDS } else { LEAST_CHORDS };
        let path = self.stream.branch((seconds * self.pick(pen.def.jitter_rate, Purpose::Rate)) as u64);
        let axis = (to - from).try_normalize().unwrap_or(Vec3::Y);
        let stray = |key: u32| Vec3::of_unit(path.branch(key.into()).direction()).reject(axis);
        for chord in 0..=chords {
            let share = f64::from(chord) / f64::from(chords);
            // A few great bends, with small ones on them.
            let great = stray(1000 + chord / 4).lerp(stray(1001 + chord / 4), f64::from(chord % 4) / 4.0);
            let off = (great * 0.7 + stray(chord) * 0.3) * (jitter * (3.0 * libm::sin(PI * share)).min(1.0));
            pen.band(from.lerp(to, share) + off, None, share);
        }
    }

    fn draw_ring(&self, [centre, x, y]: [Vec3; 3], radius: f64, pen: &mut Pen<'_>) {
        let [Some(x), Some(y)] = [x, y].map(Vec3::try_normalize) else { return };
        let (rise, spread) = libm::sincos(self.pick(pen.def.lean, Purpose::Roll).to_radians());
        if pen.repeats > 0.0 {
            // A whole number of repeats leaves no seam.
            let round = f64::from(2 * RING_CHORDS) * radius * libm::sin(PI / f64::from(RING_CHORDS));
            pen.repeats = libm::round(round * pen.repeats).max(1.0) / round.max(1.0);
        }
        for chord in 0..=RING_CHORDS {
            let share = f64::from(chord) / f64::from(RING_CHORDS);
            let (sin, cos) = libm::sincos(TAU * f64::from(chord % RING_CHORDS) / f64::from(RING_CHORDS));
            let out = x * cos + y * sin;
            pen.band(centre + out * radius, Some(out * spread + x.cross(y) * rise), share);
        }
    }
}
