//! Shapes to pixels.

use std::ops::Range;

use super::shapes::{Draw, HEIGHT, MASK_BIT, Rect, Shape, Style, Vertex, WIDTH, index_of};

type Pixels = [u16; (WIDTH * HEIGHT) as usize];
/// Red, green, blue, u and v, with `FRACTION` bits below the point.
type Attributes = [i32; 5];

const FRACTION: u32 = 12;
const HALF: i32 = 1 << (FRACTION - 1);
/// Pixels are painted so many at a time.
const GROUP: usize = 8;
const DITHER: [[i16; 4]; 4] = [[-4, 0, -3, 1], [2, -2, 3, -1], [-3, 1, -4, 0], [3, -1, 2, -2]];
/// The tint that changes nothing.
const NEUTRAL: [u8; 3] = [128; 3];

pub(super) fn draw(pixels: &mut Pixels, draw: &Draw) {
    let (mut pen, bounds) = (Pen::new(pixels, draw.style), draw.bounds);
    match &draw.shape {
        Shape::Triangle(vertices) => pen.triangle(*vertices, bounds),
        Shape::Line(ends) => pen.line(*ends, bounds),
        Shape::Sprite(corner) => pen.sprite(*corner, bounds),
        Shape::Copy([x, y]) => {
            for row in 0..bounds.height {
                let line: Vec<_> = (0..bounds.width).map(|column| pen.pixels[index_of(x + column, y + row)]).collect();
                (bounds.x..).zip(line).for_each(|(x, pixel)| pen.put(index_of(x, bounds.y + row), pixel));
            }
        }
        Shape::Pixels(source) => bounds.indices().zip(source.iter()).for_each(|(index, &pixel)| pen.put(index, pixel)),
    }
}

fn attributes(vertex: Vertex) -> Attributes {
    let ([red, green, blue], [u, v]) = (vertex.colour, vertex.uv);
    [red, green, blue, u, v].map(i32::from)
}

/// A number for each pixel of a group, in a form that compilers give to vector instructions.
type Lanes = [i16; GROUP];

#[inline(always)]
fn lanes(each: impl Fn(usize) -> i16) -> Lanes {
    [each(0), each(1), each(2), each(3), each(4), each(5), each(6), each(7)]
}

/// All ones if true.
#[inline(always)]
const fn flag(truth: bool) -> i16 {
    -(truth as i16)
}

#[inline(always)]
const fn choose(flag: i16, yes: i16, no: i16) -> i16 {
    yes & flag | no & !flag
}

/// Three levels of 8 bits, which may have gone out of range, as a pixel.
#[inline(always)]
fn pack(red: i16, green: i16, blue: i16) -> i16 {
    let part = |level: i16| level.clamp(0, 255) >> 3;
    part(red) | part(green) << 5 | part(blue) << 10
}

#[inline(always)]
fn blend(back: Lanes, front: Lanes, way: u16) -> Lanes {
    // In quarters, of the back and of the front.
    let [kept, added] = [[2, 2], [4, 4], [4, -4], [4, 1]][usize::from(way & 3)];
    lanes(|lane| {
        let level = |shift: u16| (back[lane] >> shift & 31) * kept + (front[lane] >> shift & 31) * added;
        let part = |shift: u16| (level(shift) >> 2).clamp(0, 31) << shift;
        part(0) | part(5) | part(10) | front[lane] & MASK_BIT as i16
    })
}

/// The part of a group's colours that lies at `SHIFT` in a texel, from its first level and any step.
#[inline(always)]
fn levels<const TEXTURED: bool, const SHIFT: u8>(
    (first, step): (i32, Option<i32>),
    texels: Lanes,
    dither: Lanes,
) -> Lanes {
    let mut level = match step {
        Some(step) => lanes(|lane| (first.wrapping_add(step.wrapping_mul(lane as i32)) >> FRACTION) as i16),
        None => [(first >> FRACTION) as i16; GROUP],
    };
    if TEXTURED {
        level = lanes(|lane| (texels[lane] >> SHIFT & 31).wrapping_mul(level[lane]) >> 4);
    }
    lanes(|lane| level[lane].wrapping_add(dither[lane]))
}

struct Pen<'a> {
    pixels: &'a mut Pixels,
    style: Style,
    mask: u16,
    /// The bits of u and v that the texture window keeps, and those that it sets.
    kept: [i32; 2],
    forced: [i32; 2],
}

impl<'a> Pen<'a> {
    fn new(pixels: &'a mut Pixels, style: Style) -> Self {
        let field = |shift: u32| (style.window >> shift & 31) as i32 * 8;
        let (kept, forced) = ([0, 5].map(|at| !field(at) & 255), [0, 5].map(|at| field(at) & field(at + 10)));
        Self { pixels, style, mask: if style.sets_mask { MASK_BIT } else { 0 }, kept, forced }
    }

    #[inline(always)]
    fn put(&mut self, index: usize, pixel: u16) {
        if !self.style.obeys_mask || self.pixels[index] & MASK_BIT == 0 {
            self.pixels[index] = self.mask | pixel;
        }
    }

    #[inline(always)]
    fn texel<const PACKING: u8>(&self, u: i32, v: i32) -> u16 {
        let (u, v) = (u & self.kept[0] | self.forced[0], v & self.kept[1] | self.forced[1]);
        let ([x, y], [palette_x, palette_y]) = (self.style.page(), self.style.palette_at());
        let packed = self.pixels[index_of(x + (u >> PACKING), y + v)];
        let entry = match PACKING {
            0 => return packed,
            1 => packed >> ((u & 1) * 8) & 255,
            _ => packed >> ((u & 3) * 4) & 15,
        };
        self.pixels[index_of(palette_x + i32::from(entry), palette_y)]
    }

    /// Part of a row, with the attributes of its first pixel and their change for each next.
    fn span(&mut self, y: i32, xs: Range<i32>, start: Attributes, step: Attributes) {
        let Style { textured, tinted, shaded, dithered, blended, obeys_mask, .. } = self.style;
        let colour = [0, 1, 2].map(|part| start[part] >> FRACTION);
        if !(textured || shaded || dithered || blended || obeys_mask) && xs.end <= WIDTH {
            let pixel = pack(colour[0] as i16, colour[1] as i16, colour[2] as i16);
            return self.pixels[index_of(xs.start, y)..][..xs.len()].fill(pixel as u16 | self.mask);
        }
        let tinted = tinted && (shaded || dithered || colour != NEUTRAL.map(i32::from));
        match (textured.then(|| self.style.packing()), tinted) {
            (None, _) => self.paint::<false, 0, true>(y, xs, start, step),
            (Some(0), false) => self.paint::<true, 0, false>(y, xs, start, step),
            (Some(0), true) => self.paint::<true, 0, true>(y, xs, start, step),
            (Some(1), false) => self.paint::<true, 1, false>(y, xs, start, step),
            (Some(1), true) => self.paint::<true, 1, true>(y, xs, start, step),
            (_, false) => self.paint::<true, 2, false>(y, xs, start, step),
            (_, true) => self.paint::<true, 2, true>(y, xs, start, step),
        }
    }

    #[inline(always)]
    fn paint<const TEXTURED: bool, const PACKING: u8, const COLOURED: bool>(
        &mut self,
        y: i32,
        xs: Range<i32>,
        start: Attributes,
        step: Attributes,
    ) {
        let style = self.style;
        let dither = if style.dithered { lanes(|lane| DITHER[y as usize & 3][lane % 4]) } else { [0; GROUP] };
        // Groups are aligned, so that none leaves its row.
        let mut left = xs.start & -(GROUP as i32);
        while left < xs.end {
            let (first, end) = ((xs.start - left).max(0), (xs.end - left).min(GROUP as i32));
            let at = |part: usize, lane: i32| start[part].wrapping_add(step[part].wrapping_mul(left - xs.start + lane));
            let mut texels = [0; GROUP];
            if TEXTURED {
                let (mut u, mut v) = (at(3, first), at(4, first));
                for texel in &mut texels[first as usize..end as usize] {
                    *texel = self.texel::<PACKING>(u >> FRACTION, v >> FRACTION) as i16;
                    (u, v) = (u.wrapping_add(step[3]), v.wrapping_add(step[4]));
                }
            }
            let mut front = texels;
            if COLOURED {
                let shade = |part: usize| (at(part, 0), style.shaded.then_some(step[part]));
                let red = levels::<TEXTURED, 0>(shade(0), texels, dither);
                let green = levels::<TEXTURED, 5>(shade(1), texels, dither);
                let blue = levels::<TEXTURED, 10>(shade(2), texels, dither);
                front = lanes(|lane| pack(red[lane], green[lane], blue[lane]) | texels[lane] & MASK_BIT as i16);
            }
            let group = &mut self.pixels.as_chunks_mut::<GROUP>().0[index_of(left, y) / GROUP];
            let back = lanes(|lane| group[lane] as i16);
            if style.blended {
                let blended = blend(back, front, style.mode >> 5);
                front = lanes(|lane| choose(flag(!TEXTURED || texels[lane] < 0), blended[lane], front[lane]));
            }
            // A texel of 0 is clear, and so are those outside the span.
            let inside = lanes(|lane| flag((first as i16..end as i16).contains(&(lane as i16))));
            let painted = lanes(|lane| {
                let covered = if TEXTURED { flag(texels[lane] != 0) } else { inside[lane] };
                let masked = flag(style.obeys_mask) & back[lane] >> 15;
                choose(covered & !masked, front[lane] | self.mask as i16, back[lane])
            });
            *group = painted.map(i16::cast_unsigned);
            left += GROUP as i32;
        }
    }

    fn sprite(&mut self, corner: Vertex, bounds: Rect) {
        let [across, down] = [12, 13].map(|bit| if self.style.mode >> bit & 1 == 0 { 1 } else { -1 });
        let [red, green, blue, u, v] = attributes(corner);
        // A console shows that a flipped sprite starts from the odd texel of its pair.
        let u = (u | i32::from(across < 0)) + across * (bounds.x - i32::from(corner.x));
        for y in bounds.y..bounds.bottom() {
            let start = [red, green, blue, u, v + down * (y - i32::from(corner.y))].map(|value| value << FRACTION);
            self.span(y, bounds.x..bounds.right(), start, [0, 0, 0, across << FRACTION, 0]);
        }
    }

    /// Both ends are drawn.
    fn line(&mut self, mut ends: [Vertex; 2], bounds: Rect) {
        if ends[0].x > ends[1].x {
            ends.reverse();
        }
        let [from, to] = ends.map(|end| [end.x, end.y].map(i32::from));
        let steps = (to[0] - from[0]).max((to[1] - from[1]).abs());
        let [first, last] = ends.map(attributes);
        let slope: Attributes = std::array::from_fn(|part| ((last[part] - first[part]) << FRACTION) / steps.max(1));
        for step in 0..=steps {
            // The nearest pixel. Half way between two, x takes the lesser, and y the one further on.
            let along = |part: usize, tie: i32| {
                from[part] + (2 * (to[part] - from[part]) * step + steps - tie.min(steps)).div_euclid(2 * steps.max(1))
            };
            let (x, y) = (along(0, 1), along(1, i32::from(to[1] < from[1])));
            if (bounds.x..bounds.right()).contains(&x) && (bounds.y..bounds.bottom()).contains(&y) {
                let colour = std::array::from_fn(|part| (first[part] << FRACTION) + HALF + slope[part] * step);
                self.span(y, x..x + 1, colour, [0; 5]);
            }
        }
    }

    /// Pixels are sampled at their top left corners, and those on a right or bottom edge are left out.
    fn triangle(&mut self, mut vertices: [Vertex; 3], bounds: Rect) {
        vertices.sort_by_key(|vertex| vertex.y);
        let [top, middle, bottom] = vertices.map(|vertex| [i32::from(vertex.x), i32::from(vertex.y)]);
        let [(x1, y1), (x2, y2)] = [middle, bottom].map(|[x, y]| (x - top[0], y - top[1]));
        let area = x1 * y2 - x2 * y1;
        if area == 0 {
            return;
        }
        let [a, b, c] = vertices.map(attributes);
        let slope = |first: i32, second: i32| -> Attributes {
            std::array::from_fn(|part| {
                let change = (b[part] - a[part]) * first - (c[part] - a[part]) * second;
                ((i64::from(change) << FRACTION) / i64::from(area)) as i32
            })
        };
        let (across, down) = (slope(y2, y1), slope(-x2, -x1));
        // Attributes are counted from the leftmost vertex, with errors of less than half a level.
        let origin = vertices.into_iter().min_by_key(|vertex| vertex.x).unwrap_or_default();
        let base = attributes(origin).map(|value| (value << FRACTION) + HALF);
        // The first pixel of a row that is not left of an edge.
        let crossing = |[x0, y0]: [i32; 2], [x1, y1]: [i32; 2], y: i32| {
            x0 + ((x1 - x0) * (y - y0) + y1 - y0 - 1).div_euclid(y1 - y0)
        };
        for y in bounds.y..bounds.bottom() {
            let long = crossing(top, bottom, y);
            let short = if y < middle[1] { crossing(top, middle, y) } else { crossing(middle, bottom, y) };
            let xs = long.min(short).max(bounds.x)..long.max(short).min(bounds.right());
            if !xs.is_empty() {
                let (dx, dy) = (xs.start - i32::from(origin.x), y - i32::from(origin.y));
                let start = std::array::from_fn(|part| {
                    base[part].wrapping_add(across[part].wrapping_mul(dx)).wrapping_add(down[part].wrapping_mul(dy))
                });
                self.span(y, xs, start, across);
            }
        }
    }
}
