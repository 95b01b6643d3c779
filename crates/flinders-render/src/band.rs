//! Draws one band of the picture.
//!
//! Solid triangles first only record which of them is nearest at each sample, so that a pixel is
//! shaded once for each triangle that shows in it. Layered ones then blend over that.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x8, mask32x8, u32x8};
use flinders::Blend;

use crate::geometry::{BAND_ROWS, Band, Primitive, Source};
use crate::lanes::{Block, Four, LANES, columns, floats, gather, pack, product, scaled, splat, spread, sum, unpack};
use crate::raster::{Spans, shift};
use crate::shade::{Frame, Shader};

const NOTHING: u32 = u32::MAX;

/// A thread's working space. Each list has the samples of a block of pixels together.
#[derive(Default)]
pub(crate) struct Samples {
    /// The inverse depth.
    nearness: Vec<[f32; LANES]>,
    /// The nearest solid triangle, and later the colour.
    contents: Vec<Block>,
    /// For each solid triangle, its shader's index.
    shader_of: Vec<u32>,
    spans: Spans,
}

/// A band with `N` samples to a pixel, each on a row of its own.
struct Canvas<'a, S, const N: usize> {
    simd: S,
    frame: &'a Frame<'a>,
    nearness: &'a mut [[[f32; LANES]; N]],
    contents: &'a mut [[Block; N]],
    spans: &'a mut Spans,
    /// Blocks in a row.
    stride: usize,
    /// Of pixels.
    rows: Range<usize>,
}

/// Draws a band's triangles over `pixels`, whose first row is `top`.
#[inline(always)]
pub(crate) fn draw<S: Simd, const N: usize>(
    simd: S,
    frame: &Frame<'_>,
    band: &Band,
    top: usize,
    samples: &mut Samples,
    pixels: &mut [Block],
) {
    let reaches = band.solid.iter().chain(&band.layered).map(|primitive| primitive.triangle.columns(frame.view.width));
    let Some(reach) = reaches.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)) else { return };
    let (blocks, stride) = (blocks_over(reach), frame.view.width.div_ceil(LANES));
    let Samples { nearness, contents, shader_of, spans } = samples;
    nearness.resize(stride * BAND_ROWS * N, [0.0; LANES]);
    contents.resize(stride * BAND_ROWS * N, Block::default());
    let (nearness, contents) = (nearness.as_chunks_mut().0, contents.as_chunks_mut().0);
    nearness.chunks_mut(stride).for_each(|row| row[blocks.clone()].fill([[0.0; LANES]; N]));
    contents.chunks_mut(stride).for_each(|row| row[blocks.clone()].fill([[NOTHING; LANES]; N]));
    shader_of.clear();
    shader_of.resize(band.solid.len(), NOTHING);

    let rows = top..top + pixels.len() / stride;
    let mut canvas = Canvas::<S, N> { simd, frame, nearness, contents, spans, stride, rows };
    for (owner, primitive) in band.solid.iter().enumerate() {
        canvas.claim(primitive, owner as u32);
    }
    let mut shaders = Shaders { frame, band, shader_of, made: Vec::new() };
    let paired = if N == 1 && !frame.psx { canvas.rows.len() / 2 * 2 } else { 0 };
    for row in (0..paired).step_by(2) {
        for block in blocks.clone() {
            canvas.shade_two_rows(&mut shaders, row, block, pixels);
        }
    }
    for row in paired..canvas.rows.len() {
        for block in blocks.clone() {
            canvas.shade_solid(&mut shaders, row, block, pixels[row * stride + block]);
        }
    }
    for primitive in &band.layered {
        canvas.layer(primitive);
    }
    for (row, samples) in pixels.chunks_mut(stride).zip(canvas.contents.chunks(stride)) {
        for (block, samples) in row[blocks.clone()].iter_mut().zip(&samples[blocks.clone()]) {
            *block = mean(simd, samples);
        }
    }
}

#[inline(always)]
fn blocks_over(columns: Range<usize>) -> Range<usize> {
    columns.start / LANES..columns.end.div_ceil(LANES)
}

#[inline(always)]
fn mean<S: Simd, const N: usize>(simd: S, samples: &[Block; N]) -> Block {
    let mut total = [u32x8::splat(simd, 0x0001_0001 * (N as u32 / 2)); 2];
    for sample in samples {
        let [even, odd] = spread(u32x8::load_array_ref(simd, sample));
        total = [total[0] + even, total[1] + odd];
    }
    gather(total, N.ilog2()).to_array()
}

/// The shaders of a band's solid triangles, each made when it is first seen.
struct Shaders<'a> {
    frame: &'a Frame<'a>,
    band: &'a Band,
    shader_of: &'a mut [u32],
    made: Vec<Shader<'a>>,
}

impl Shaders<'_> {
    #[inline(always)]
    fn get(&mut self, owner: usize, origin: [usize; 2]) -> &Shader<'_> {
        if self.shader_of[owner] == NOTHING {
            self.shader_of[owner] = self.made.len() as u32;
            self.made.push(Shader::new(self.frame, self.band.solid[owner].source, origin));
        }
        &self.made[self.shader_of[owner] as usize]
    }
}

impl<S: Simd, const N: usize> Canvas<'_, S, N> {
    /// Finds a triangle's spans, and gives the rows of samples that it crosses, from the band's first.
    #[inline(always)]
    fn scan(&mut self, primitive: &Primitive) -> Range<usize> {
        let top = self.rows.start * N;
        let rows = primitive.triangle.rows(top..self.rows.end * N);
        let rows = rows.start - top..rows.end - top;
        self.spans.fill::<S, N>(self.simd, &primitive.triangle, top, &rows, self.frame.view.width);
        rows
    }

    #[inline(always)]
    fn claim(&mut self, primitive: &Primitive, owner: u32) {
        let (simd, owner) = (self.simd, u32x8::splat(self.simd, owner));
        for row in self.scan(primitive) {
            for block in blocks_over(self.spans.columns(row)) {
                let at = row / N * self.stride + block;
                let (nearness, owners) = (&mut self.nearness[at][row % N], &mut self.contents[at][row % N]);
                let ((inside, here), nearest) =
                    (self.spans.cover(simd, row, block), f32x8::load_array_ref(simd, nearness));
                let wins = inside & here.simd_gt(nearest);
                *nearness = wins.select(here, nearest).to_array();
                *owners = wins.select(owner, u32x8::load_array_ref(simd, owners)).to_array();
            }
        }
    }

    /// Turns a block's owners into colours.
    #[inline(always)]
    fn shade_solid(&mut self, shaders: &mut Shaders<'_>, row: usize, block: usize, behind: Block) {
        let (simd, at) = (self.simd, row * self.stride + block);
        let (owners, mut colours) = (self.contents[at], [u32x8::load_array(simd, behind); N]);
        let mut left = 0;
        for (sample, owners) in owners.iter().enumerate() {
            left |= u32x8::load_array_ref(simd, owners).simd_ne(NOTHING).to_bitmask() << (sample * LANES);
        }
        while left != 0 {
            let owner = owners.as_flattened()[left.trailing_zeros() as usize];
            let mut covered = [mask32x8::splat(simd, false); N];
            for sample in 0..N {
                covered[sample] = u32x8::load_array_ref(simd, &owners[sample]).simd_eq(owner);
                left &= !(covered[sample].to_bitmask() << (sample * LANES));
            }
            let shader = shaders.get(owner as usize, [block * LANES, self.rows.start + row]);
            let colour = pack(self.shade(shader, row, block, &covered));
            for sample in 0..N {
                colours[sample] = covered[sample].select(colour, colours[sample]);
            }
        }
        for (stored, colour) in self.contents[at].iter_mut().zip(colours) {
            *stored = colour.to_array();
        }
    }

    /// As [`shade_solid`](Self::shade_solid) with one sample, for a block and the one under it. Light changes slowly
    /// across a triangle, so they share theirs.
    #[inline(always)]
    fn shade_two_rows(&mut self, shaders: &mut Shaders<'_>, row: usize, block: usize, pixels: &[Block]) {
        let (simd, places) = (self.simd, [row, row + 1].map(|row| row * self.stride + block));
        let owners = [self.contents[places[0]][0], self.contents[places[1]][0]];
        let (upper, lower) = (u32x8::load_array_ref(simd, &owners[0]), u32x8::load_array_ref(simd, &owners[1]));
        let mut colours = [u32x8::load_array(simd, pixels[places[0]]), u32x8::load_array(simd, pixels[places[1]])];
        let mut left = upper.simd_ne(NOTHING).to_bitmask() | lower.simd_ne(NOTHING).to_bitmask() << LANES;
        let (x, y) = (floats(columns(simd, block)) + 0.5, splat(simd, (self.rows.start + row) as i32 as f32 + 0.5));
        while left != 0 {
            let owner = owners.as_flattened()[left.trailing_zeros() as usize];
            let covered = [upper.simd_eq(owner), lower.simd_eq(owner)];
            left &= !(covered[0].to_bitmask() | covered[1].to_bitmask() << LANES);
            let shader = shaders.get(owner as usize, [block * LANES, self.rows.start + row]);
            let lit_at = [x, covered[0].select(y, y + 1.0)];
            let light = shader.light(simd, self.frame.shadows, lit_at, covered[0] | covered[1]);
            for (half, y) in [(0, y), (1, y + 1.0)] {
                if covered[half].any_true() {
                    let colour = pack(shader.colour(simd, &light, [x, y], covered[half]));
                    colours[half] = covered[half].select(colour, colours[half]);
                }
            }
        }
        (self.contents[places[0]][0], self.contents[places[1]][0]) = (colours[0].to_array(), colours[1].to_array());
    }

    /// Shades a pixel at its centre if all its samples are covered, else at one that is, since
    /// beyond a triangle's edge its texture may be anything.
    #[inline(always)]
    fn shade(&self, shader: &Shader<'_>, row: usize, block: usize, covered: &[mask32x8<S>; N]) -> Four<S> {
        let (simd, centre) = (self.simd, splat(self.simd, 0.5));
        let (mut x, mut y, mut any, mut all) = (centre, centre, covered[0], covered[0]);
        for (sample, &covered) in covered.iter().enumerate() {
            x = covered.select(splat(simd, 0.5 + shift::<N>(sample)), x);
            y = covered.select(splat(simd, (sample as f32 + 0.5) / N as f32), y);
            (any, all) = (any | covered, all & covered);
        }
        let x = all.select(centre, x) + floats(columns(simd, block));
        let at = [x, all.select(centre, y) + (self.rows.start + row) as i32 as f32];
        shader.colour(simd, &shader.light(simd, self.frame.shadows, at, any), at, any)
    }

    #[inline(always)]
    fn layer(&mut self, primitive: &Primitive) {
        let rows = self.scan(primitive);
        let origin = [primitive.triangle.columns(self.frame.view.width).start, self.rows.start];
        let shader = Shader::new(self.frame, primitive.source, origin);
        for row in rows.start / N..rows.end.div_ceil(N) {
            let spans = (row * N..row * N + N).map(|row| self.spans.columns(row)).filter(|span| !span.is_empty());
            for block in blocks_over(spans.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or(0..0)) {
                self.layer_block(
                    &shader,
                    !matches!(primitive.source, Source::Sprite { .. } | Source::Patch { .. }),
                    row,
                    block,
                );
            }
        }
    }

    #[inline(always)]
    fn layer_block(&mut self, shader: &Shader<'_>, can_hide: bool, row: usize, block: usize) {
        let (simd, at) = (self.simd, row * self.stride + block);
        let (mut covered, mut depths, mut any) = ([mask32x8::splat(simd, false); N], [splat(simd, 0.0); N], false);
        for sample in 0..N {
            let (inside, here) = self.spans.cover(simd, row * N + sample, block);
            (covered[sample], depths[sample]) = (inside & here.simd_gt(self.nearness[at][sample]), here);
            any |= covered[sample].any_true();
        }
        if !any {
            return;
        }
        let (added, kept) = blend(simd, shader, self.shade(shader, row, block, &covered));
        let hides = kept[0].simd_lt(0.02) & mask32x8::splat(simd, can_hide);
        let (mut behind, mut blended) = (u32x8::splat(simd, 0), u32x8::splat(simd, 0));
        for sample in 0..N {
            let colours = u32x8::load_array_ref(simd, &self.contents[at][sample]);
            if sample == 0 || colours.simd_ne(behind).any_true() {
                (behind, blended) = (colours, pack(sum(added, product(unpack(colours), kept))));
            }
            self.contents[at][sample] = covered[sample].select(blended, colours).to_array();
            let nearness = &mut self.nearness[at][sample];
            *nearness =
                (covered[sample] & hides).select(depths[sample], f32x8::load_array_ref(simd, nearness)).to_array();
        }
    }
}

/// What a blend adds to the colour behind, and how much of that colour it keeps.
#[inline(always)]
fn blend<S: Simd>(simd: S, shader: &Shader<'_>, front: Four<S>) -> (Four<S>, Four<S>) {
    let (zero, one) = (splat(simd, 0.0), splat(simd, 1.0));
    let strength = match shader.blend {
        Blend::Mask => front[3].simd_ge(shader.cutoff.max(0.5)).select(front[3].recip() * 255.0, zero),
        Blend::Average => splat(simd, 0.5),
        Blend::AddQuarter => splat(simd, 0.25),
        _ => one,
    };
    let front = scaled(front, strength);
    if !matches!(shader.blend, Blend::Add | Blend::AddQuarter | Blend::Subtract) {
        return (front, [one - front[3] * (1.0 / 255.0); 4]);
    }
    // Light or dark on a transparent background needs enough alpha to show.
    let alpha = front[0].max(front[1]).max(front[2]).min(255.0);
    let [r, g, b, _] = if shader.blend == Blend::Subtract { scaled(front, -one) } else { front };
    ([r, g, b, alpha], [one, one, one, one - alpha * (1.0 / 255.0)])
}
