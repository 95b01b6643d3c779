//! What the GPU has been asked to draw, with all the settings that it depends on.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

/// Of video memory, in 16-bit pixels.
pub(super) const WIDTH: i32 = 1024;
pub(super) const HEIGHT: i32 = 512;
pub(super) const MASK_BIT: u16 = 0x8000;

/// Video memory wraps round at its edges.
#[inline(always)]
pub(super) const fn index_of(x: i32, y: i32) -> usize {
    ((y & (HEIGHT - 1)) * WIDTH + (x & (WIDTH - 1))) as usize
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Rect {
    pub(super) x: i32,
    pub(super) y: i32,
    pub(super) width: i32,
    pub(super) height: i32,
}

impl Rect {
    /// From its top left corner up to, but without, the other.
    pub(super) const fn between([x, y]: [i32; 2], [right, bottom]: [i32; 2]) -> Self {
        Self { x, y, width: right - x, height: bottom - y }
    }

    pub(super) const fn right(self) -> i32 {
        self.x + self.width
    }

    pub(super) const fn bottom(self) -> i32 {
        self.y + self.height
    }

    pub(super) const fn is_empty(self) -> bool {
        self.width <= 0 || self.height <= 0
    }

    pub(super) const fn area(self) -> usize {
        if self.is_empty() { 0 } else { self.width as usize * self.height as usize }
    }

    pub(super) fn within(self, other: Self) -> Self {
        let corner = [self.right().min(other.right()), self.bottom().min(other.bottom())];
        Self::between([self.x.max(other.x), self.y.max(other.y)], corner)
    }

    pub(super) fn joined(self, other: Self) -> Self {
        let corner = [self.right().max(other.right()), self.bottom().max(other.bottom())];
        Self::between([self.x.min(other.x), self.y.min(other.y)], corner)
    }

    pub(super) fn indices(self) -> impl DoubleEndedIterator<Item = usize> {
        (self.y..self.bottom()).flat_map(move |y| (self.x..self.right()).map(move |x| index_of(x, y)))
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Vertex {
    pub(super) x: i16,
    pub(super) y: i16,
    pub(super) colour: [u8; 3],
    pub(super) uv: [u8; 2],
}

/// How a shape's pixels are coloured and written.
#[derive(Clone, Copy, Default)]
pub(super) struct Style {
    /// Command 0xe1's: the texture's page and depth, the way of blending, and a sprite's flips.
    pub(super) mode: u16,
    pub(super) palette: u16,
    pub(super) window: u32,
    pub(super) textured: bool,
    /// The texture is tinted by the vertices' colours.
    pub(super) tinted: bool,
    pub(super) shaded: bool,
    pub(super) blended: bool,
    pub(super) dithered: bool,
    pub(super) sets_mask: bool,
    pub(super) obeys_mask: bool,
}

impl Style {
    pub(super) const fn page(self) -> [i32; 2] {
        [(self.mode as i32 & 15) * 64, (self.mode as i32 & 16) * 16]
    }

    pub(super) const fn palette_at(self) -> [i32; 2] {
        [(self.palette as i32 & 63) * 16, self.palette as i32 >> 6 & 511]
    }

    /// A pixel of video memory holds `1 << packing` texels.
    pub(super) const fn packing(self) -> u8 {
        [2, 1, 0, 0][self.mode as usize >> 7 & 3]
    }
}

#[derive(Clone)]
pub(super) enum Shape {
    Triangle([Vertex; 3]),
    Line([Vertex; 2]),
    /// By its top left corner. A fill is one too.
    Sprite(Vertex),
    /// From this place.
    Copy([i32; 2]),
    /// They may be fewer than fill the bounds.
    Pixels(Arc<[u16]>),
}

#[derive(Clone)]
pub(super) struct Draw {
    pub(super) shape: Shape,
    pub(super) style: Style,
    /// It writes nothing outside this, which has been clipped to the drawing area if that applies.
    pub(super) bounds: Rect,
}

impl Draw {
    /// Whether it leaves nothing of what was within its bounds.
    pub(super) fn hides_bounds(&self) -> bool {
        let whole = match &self.shape {
            Shape::Sprite(_) | Shape::Copy(_) => true,
            Shape::Pixels(pixels) => pixels.len() >= self.bounds.area(),
            Shape::Triangle(_) | Shape::Line(_) => false,
        };
        whole && !(self.style.textured || self.style.blended || self.style.obeys_mask)
    }

    /// What it may read, apart from the pixels that it writes.
    pub(super) fn sources(&self) -> [Rect; 2] {
        let (style, bounds) = (self.style, self.bounds);
        let [(left, right), (top, bottom)] = match &self.shape {
            &Shape::Copy([x, y]) => return [Rect { x, y, ..bounds }, Rect::default()],
            _ if !style.textured => return [Rect::default(); 2],
            Shape::Triangle(vertices) if style.window == 0 => [0, 1].map(|axis| {
                let [a, b, c] = vertices.map(|vertex| i32::from(vertex.uv[axis]));
                (a.min(b).min(c), a.max(b).max(c))
            }),
            Shape::Sprite(corner) if style.window == 0 && style.mode >> 12 & 3 == 0 => {
                let reach = [bounds.right() - i32::from(corner.x), bounds.bottom() - i32::from(corner.y)];
                let span = |first: i32, last: i32| if last > 255 { (0, 255) } else { (first, last) };
                [0, 1].map(|axis| span(corner.uv[axis].into(), i32::from(corner.uv[axis]) + reach[axis] - 1))
            }
            _ => [(0, 255); 2],
        };
        let ([x, y], [palette_x, palette_y], packing) = (style.page(), style.palette_at(), style.packing());
        [
            Rect::between([x + (left >> packing), y + top], [x + (right >> packing) + 1, y + bottom + 1]),
            Rect { x: palette_x, y: palette_y, width: [0, 256, 16][usize::from(packing)], height: 1 },
        ]
    }
}
