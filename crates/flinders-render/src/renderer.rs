use fearless_simd::Simd;
use flinders::DrawList;

use crate::band::{self, Samples};
use crate::camera::Viewport;
use crate::colour::{dither_to_15_bits, straighten};
use crate::enlarge::enlarge;
use crate::geometry::{BAND_ROWS, Band, Caches, Geometry, ResolvedList};
use crate::lanes::{Block, LANES};
use crate::project::Grid;
use crate::shade::Frame;
use crate::shadow::Shadows;
use crate::threads::share;
use crate::{Camera, Picture, Stage, backdrop};

/// The lines of a PlayStation's picture.
const PSX_LINES: u32 = 240;

/// A style of picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Look {
    /// Smooth edges from four samples in each pixel, and filtered textures.
    #[default]
    Smooth,
    /// One sample in each pixel, and one light for two, for a window that must keep up.
    Fast,
    /// A PlayStation's: about 240 lines of large pixels, snapped vertices, affine unfiltered
    /// textures and dithered 15-bit colour.
    Psx,
}

/// Draws frames. Keep one: it reuses its buffers, and remembers the meshes and textures of recent frames.
///
/// A clone shares what is remembered, so give each thread a clone to draw different frames at once.
#[derive(Default)]
pub struct Renderer {
    look: Look,
    helpers: usize,
    /// The share of a picture's width and height that [`Look::Fast`] goes without.
    coarseness: f32,
    caches: Caches,
    resolved: ResolvedList,
    geometry: Geometry,
    shadows: Shadows,
    desks: Vec<Desk>,
    /// The sky and floor with no shadows, which last while the camera is still.
    backdrop: Vec<Block>,
    backdrop_of: Option<(Viewport, Stage)>,
    small: Vec<u32>,
}

/// What one thread draws a band on.
#[derive(Default)]
struct Desk {
    samples: Samples,
    pixels: Vec<Block>,
}

/// A band to draw.
struct Job<'a> {
    band: &'a Band,
    top: usize,
    backdrop: &'a mut [Block],
    repaints: bool,
    look: Look,
}

impl Clone for Renderer {
    fn clone(&self) -> Self {
        Self { look: self.look, helpers: self.helpers, caches: self.caches.clone(), ..Self::default() }
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Renderer").field("look", &self.look).finish_non_exhaustive()
    }
}

impl Renderer {
    /// A renderer that draws on the caller's thread alone.
    pub fn new(look: Look) -> Self {
        Self { look, ..Self::default() }
    }

    /// Shares each frame among this many threads, the caller's included. Where threads cannot be
    /// started, as in a browser, the caller does it all.
    #[must_use]
    pub fn threads(self, threads: usize) -> Self {
        Self { helpers: threads.clamp(1, 64) - 1, ..self }
    }

    /// The style that it draws in.
    pub fn look(&self) -> Look {
        self.look
    }

    /// Changes the style.
    pub fn set_look(&mut self, look: Look) {
        self.look = look;
    }

    /// Has [`Look::Fast`] draw at a share of the picture's width and height, from 0.25 to 1, and enlarge that.
    pub fn set_resolution(&mut self, share: f32) {
        self.coarseness = if share < 1.0 { 1.0 - share.max(0.25) } else { 0.0 };
    }

    /// Draws a list over the whole of a picture, first sorting its sprites for the camera.
    /// Whatever is not finite is left out.
    pub fn render(&mut self, list: &mut DrawList, camera: &Camera, stage: &Stage, picture: &mut Picture) {
        list.sort_sprites(camera.eye, camera.axes()[2]);
        let size = picture.size();
        let zoom = ((size[1] + PSX_LINES / 2) / PSX_LINES).max(1);
        let drawn = match self.look {
            Look::Psx => size.map(|side| side.div_ceil(zoom)),
            Look::Fast => size.map(|side| side - (side as f32 * self.coarseness) as u32),
            Look::Smooth => size,
        };
        let view = Viewport::new(camera, drawn);
        if drawn == size {
            return self.draw(list, &view, stage, picture.words_mut());
        }
        let mut small = std::mem::take(&mut self.small);
        small.resize(view.width * view.height, 0);
        self.draw(list, &view, stage, &mut small);
        if self.look == Look::Psx {
            for (y, row) in picture.words_mut().chunks_mut(size[0] as usize).enumerate() {
                let source = &small[y / zoom as usize * view.width..];
                row.chunks_mut(zoom as usize).zip(source).for_each(|(block, &pixel)| block.fill(pixel));
            }
        } else {
            enlarge((&small, view.width), (picture.words_mut(), size[0] as usize), self.helpers + 1);
        }
        self.small = small;
    }

    fn draw(&mut self, list: &DrawList, view: &Viewport, stage: &Stage, pixels: &mut [u32]) {
        let (look, sun) = (self.look, stage.sunward());
        let rows_per_pixel = if look == Look::Smooth { 4.0 } else { 1.0 };
        let grid =
            Grid { width: view.width as f32, height: view.height as f32, rows_per_pixel, snap: look == Look::Psx };
        self.resolved.gather(list, view, &mut self.caches);
        let Self { resolved, geometry, shadows, .. } = self;
        let mut place = || geometry.build(list, resolved, view, &grid);
        let mut cast = || {
            shadows.place(view, sun);
            if stage.shadows { shadows.cast(list, resolved) } else { shadows.clear() }
        };
        let jobs: [&mut (dyn FnMut() + Send); 2] = [&mut place, &mut cast];
        share(jobs.into_iter(), &mut [(); 2][..self.helpers.min(1) + 1], |job, ()| job());

        let repaints = self.backdrop_of.replace((*view, *stage)) != Some((*view, *stage));
        let stride = view.width.div_ceil(LANES);
        self.backdrop.resize(stride * view.height, Block::default());
        self.desks.resize_with(self.helpers + 1, Desk::default);
        let frame = Frame { list, resolved, view, stage, shadows, sun, psx: look == Look::Psx };
        let bands = geometry.bands.iter().zip(self.backdrop.chunks_mut(stride * BAND_ROWS)).enumerate();
        let jobs =
            bands.map(|(index, (band, backdrop))| Job { band, top: index * BAND_ROWS, backdrop, repaints, look });
        share(jobs.zip(pixels.chunks_mut(view.width * BAND_ROWS)), &mut self.desks, |(mut job, pixels), desk| {
            with_best_simd!(simd => job.draw(simd, &frame, desk));
            for ((row, drawn), y) in pixels.chunks_mut(view.width).zip(desk.pixels.chunks(stride)).zip(job.top..) {
                row.copy_from_slice(&drawn.as_flattened()[..view.width]);
                finish_row(&frame, y, row);
            }
        });
    }
}

impl Job<'_> {
    fn draw<S: Simd>(&mut self, simd: S, frame: &Frame<'_>, Desk { samples, pixels }: &mut Desk) {
        let stride = frame.view.width.div_ceil(LANES);
        if self.repaints {
            for (row, y) in self.backdrop.chunks_mut(stride).zip(self.top..) {
                vectorised!(simd, backdrop::paint(simd, frame, y, row));
            }
        }
        pixels.clear();
        pixels.extend_from_slice(self.backdrop);
        for (row, y) in pixels.chunks_mut(stride).zip(self.top..) {
            vectorised!(simd, backdrop::shade(simd, frame, y, row));
        }
        match self.look {
            Look::Smooth => vectorised!(simd, band::draw::<S, 4>(simd, frame, self.band, self.top, samples, pixels)),
            _ => vectorised!(simd, band::draw::<S, 1>(simd, frame, self.band, self.top, samples, pixels)),
        }
    }
}

fn finish_row(frame: &Frame<'_>, y: usize, row: &mut [u32]) {
    if frame.stage.sky.is_none() {
        row.iter_mut().for_each(|pixel| *pixel = straighten(*pixel));
    }
    if frame.psx {
        row.iter_mut().enumerate().for_each(|(x, pixel)| *pixel = dither_to_15_bits(*pixel, x, y));
    }
    row.iter_mut().for_each(|pixel| *pixel = pixel.to_le());
}
