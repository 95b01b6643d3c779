//! Video memory, and the drawing that has been put off until somebody looks at it.
//!
//! Most frames are painted over before anybody does. Their shapes are dropped undrawn, unless
//! something that is kept reads from where they would have been.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::raster;
use super::shapes::{Draw, HEIGHT, Rect, Shape, WIDTH};

const PIXELS: usize = (WIDTH * HEIGHT) as usize;
/// These bound the memory that waiting shapes take to a few megabytes.
const LONGEST_BATCH: usize = 1024;
const MOST_WAITING: usize = 1 << 15;
/// What a batch, or 32 uploaded pixels, count as among the waiting shapes.
const BATCH_WEIGHT: usize = 32;
/// A shape must hide this many pixels to be worth a batch of its own.
const LEAST_HIDDEN: usize = 2048;

/// Shapes in a row, which are kept or dropped together.
#[derive(Clone, Default)]
struct Batch {
    draws: Vec<Draw>,
    bounds: Rect,
    weight: usize,
}

/// A bit for each 16 pixels of each row.
struct Cells([u64; HEIGHT as usize]);

impl Cells {
    /// The bits from the cell `first` up to `end`, wrapping round as video memory does.
    fn columns(first: i32, end: i32) -> u64 {
        if end <= first { 0 } else { (u64::MAX >> (64 - (end - first).min(64))).rotate_left(first as u32) }
    }

    fn touched(rect: Rect) -> u64 {
        if rect.is_empty() { 0 } else { Self::columns(rect.x >> 4, (rect.right() + 15) >> 4) }
    }

    fn rows(rect: Rect) -> impl Iterator<Item = usize> {
        (rect.y..rect.bottom()).map(|y| (y & (HEIGHT - 1)) as usize)
    }

    fn any_in(&self, rect: Rect) -> bool {
        let columns = Self::touched(rect);
        Self::rows(rect).any(|y| self.0[y] & columns != 0)
    }

    fn add(&mut self, rect: Rect) {
        let columns = Self::touched(rect);
        Self::rows(rect).for_each(|y| self.0[y] |= columns);
    }

    fn remove(&mut self, rect: Rect) {
        let columns = Self::columns((rect.x + 15) >> 4, rect.right() >> 4);
        Self::rows(rect).for_each(|y| self.0[y] &= !columns);
    }
}

/// It is saved only when nothing waits.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Canvas {
    pixels: Arc<Vec<u16>>,
    #[serde(skip)]
    closed: Vec<Arc<Batch>>,
    #[serde(skip)]
    open: Batch,
    #[serde(skip)]
    weight: usize,
}

impl Default for Canvas {
    fn default() -> Self {
        Self { pixels: Arc::new(vec![0; PIXELS]), closed: Vec::new(), open: Batch::default(), weight: 0 }
    }
}

impl Canvas {
    pub(super) fn is_whole(&self) -> bool {
        self.pixels.len() == PIXELS
    }

    pub(super) fn add(&mut self, draw: Draw) {
        if draw.bounds.is_empty() {
            return;
        }
        let weight = if let Shape::Pixels(pixels) = &draw.shape { 1 + pixels.len() / BATCH_WEIGHT } else { 1 };
        // A transfer goes anywhere, and would stretch its batch over what is never painted again.
        let alone = matches!(draw.shape, Shape::Pixels(_) | Shape::Copy(_));
        if alone || self.open.draws.len() == LONGEST_BATCH || draw.bounds.area() >= LEAST_HIDDEN && draw.hides_bounds()
        {
            self.close();
        }
        let open = &mut self.open;
        open.bounds = if open.draws.is_empty() { draw.bounds } else { open.bounds.joined(draw.bounds) };
        open.weight += weight;
        open.draws.push(draw);
        if alone {
            self.close();
        }
    }

    fn close(&mut self) {
        if self.open.draws.is_empty() {
            return;
        }
        self.open.weight += BATCH_WEIGHT;
        self.weight += self.open.weight;
        self.closed.push(Arc::new(std::mem::take(&mut self.open)));
        if self.weight > MOST_WAITING {
            self.drop_hidden();
            if self.weight > MOST_WAITING / 2 {
                self.draw_closed();
            }
        }
    }

    /// Goes back through the batches, keeping track of which pixels can still matter.
    fn drop_hidden(&mut self) {
        let mut needed = Cells([u64::MAX; HEIGHT as usize]);
        self.closed.reverse();
        self.closed.retain(|batch| {
            if !needed.any_in(batch.bounds) {
                return false;
            }
            let (first, rest) = (&batch.draws[0], &batch.draws[1..]);
            rest.iter().flat_map(Draw::sources).for_each(|source| needed.add(source));
            if first.hides_bounds() {
                needed.remove(first.bounds);
            }
            first.sources().into_iter().for_each(|source| needed.add(source));
            true
        });
        self.closed.reverse();
        self.weight = self.closed.iter().map(|batch| batch.weight).sum();
    }

    fn draw_closed(&mut self) {
        if !self.closed.is_empty()
            && let Some(pixels) = Arc::make_mut(&mut self.pixels).first_chunk_mut()
        {
            self.closed.drain(..).for_each(|batch| batch.draws.iter().for_each(|draw| raster::draw(pixels, draw)));
        }
        self.weight = 0;
    }

    /// Video memory, with everything drawn.
    pub(super) fn pixels(&mut self) -> &[u16] {
        self.close();
        self.drop_hidden();
        self.draw_closed();
        &self.pixels
    }
}
