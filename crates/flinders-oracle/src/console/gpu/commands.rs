//! The words written to GP0, as shapes and settings.

use super::shapes::{Draw, HEIGHT, Rect, Shape, Style, Vertex, WIDTH};
use super::{Gpu, Transfer};
use crate::console::interrupts::{Interrupts, Irq};

const RAW: u32 = 1 << 24;
const BLENDED: u32 = 1 << 25;
const TEXTURED: u32 = 1 << 26;
/// A quad, or a line of many parts.
const LONG: u32 = 1 << 27;
const SHADED: u32 = 1 << 28;
const DITHERS: u32 = 1 << 9;

/// How many words a command has, or its first part if it is a polyline or an upload.
const fn length(command: u32) -> usize {
    let (textured, shaded) = ((command & TEXTURED != 0) as usize, (command & SHADED != 0) as usize);
    match command >> 29 {
        0 if command >> 24 == 2 => 3,
        1 => (if command & LONG != 0 { 4 } else { 3 }) * (1 + textured + shaded) + 1 - shaded,
        2 => 3 + shaded,
        3 => 2 + textured + (command >> 27 & 3 == 0) as usize,
        4 => 4,
        5 | 6 => 3,
        _ => 1,
    }
}

const fn eleven_bits(bits: u32) -> i16 {
    ((bits << 5) as i16) >> 5
}

const fn colour(word: u32) -> [u8; 3] {
    [word as u8, (word >> 8) as u8, (word >> 16) as u8]
}

/// The rectangle of a copy, in which a size of 0 is the largest.
const fn copied(place: u32, size: u32) -> Rect {
    Rect {
        x: place as i32 & (WIDTH - 1),
        y: (place >> 16) as i32 & (HEIGHT - 1),
        width: (size.wrapping_sub(1) as i32 & (WIDTH - 1)) + 1,
        height: ((size >> 16).wrapping_sub(1) as i32 & (HEIGHT - 1)) + 1,
    }
}

/// The box round some vertices, without its right and bottom edges, unless they are too far apart to be drawn.
fn extent(vertices: &[Vertex]) -> Option<Rect> {
    let points = vertices.iter().map(|vertex| Rect { x: vertex.x.into(), y: vertex.y.into(), width: 0, height: 0 });
    points.reduce(Rect::joined).filter(|rect| rect.width < WIDTH && rect.height < HEIGHT)
}

impl Gpu {
    /// A write to GP0.
    pub(crate) fn write(&mut self, word: u32, interrupts: &mut Interrupts) {
        if let Some(upload) = &mut self.upload {
            upload.pixels.extend([word as u16, (word >> 16) as u16]);
            if upload.pixels.len() >= upload.rect.area() {
                self.end_upload();
            }
            return;
        }
        if self.in_polyline && self.words.len() == 2 && word & 0xf000_f000 == 0x5000_5000 {
            self.in_polyline = false;
            return self.words.clear();
        }
        self.words.push(word);
        if self.words.len() >= length(self.words[0]) {
            let mut words = std::mem::take(&mut self.words);
            self.run(&mut words, interrupts);
            words.truncate(if self.in_polyline { 2 } else { 0 });
            self.words = words;
        }
    }

    /// As [`write`](Self::write) of each word, but a command that has all come is run where it lies.
    pub(crate) fn write_all(&mut self, mut words: &mut [u32], interrupts: &mut Interrupts) {
        while let Some(&first) = words.first() {
            let is_line = first >> 29 == 2;
            let whole = self.upload.is_none() && self.words.is_empty() && !is_line && length(first) <= words.len();
            let command;
            (command, words) = words.split_at_mut(if whole { length(first) } else { 1 });
            if whole { self.run(command, interrupts) } else { self.write(first, interrupts) }
        }
    }

    fn run(&mut self, words: &mut [u32], interrupts: &mut Interrupts) {
        let command = words[0];
        match command >> 24 {
            0x02 => self.fill(words),
            0x1f if !std::mem::replace(&mut self.requests, true) => interrupts.raise(Irq::Gpu),
            0x20..0x40 => self.polygon(words),
            0x40..0x60 => self.line(words),
            0x60..0x80 => self.sprite(words),
            0x80..0xa0 => {
                let from = copied(words[1], 0);
                let (shape, bounds) = (Shape::Copy([from.x, from.y]), copied(words[2], words[3]));
                self.canvas.add(Draw { shape, style: self.plain_style(), bounds });
            }
            0xa0..0xc0 => self.upload = Some(Transfer { rect: copied(words[1], words[2]), pixels: Vec::new() }),
            0xc0..=0xdf => {
                let pixels = self.canvas.pixels();
                self.download = copied(words[1], words[2]).indices().rev().map(|index| pixels[index]).collect();
            }
            0xe1 => self.set_draw_mode(command & 0x3fff),
            0xe2 => self.texture_window = command & 0xf_ffff,
            0xe3 => self.top_left = command & 0xf_ffff,
            0xe4 => self.bottom_right = command & 0xf_ffff,
            0xe5 => self.offset = command & 0x3f_ffff,
            0xe6 => self.mask = command & 3,
            _ => {}
        }
    }

    pub(super) fn end_upload(&mut self) {
        if let Some(Transfer { rect, pixels }) = self.upload.take() {
            self.canvas.add(Draw { shape: Shape::Pixels(pixels.into()), style: self.plain_style(), bounds: rect });
        }
    }

    fn drawing_area(&self) -> Rect {
        let corner = |bits: u32| [bits as i32 & (WIDTH - 1), ((bits >> 10) as i32).min(HEIGHT - 1)];
        Rect::between(corner(self.top_left), corner(self.bottom_right).map(|last| last + 1))
    }

    fn plain_style(&self) -> Style {
        Style { sets_mask: self.mask & 1 != 0, obeys_mask: self.mask & 2 != 0, ..Style::default() }
    }

    /// For a shape with no shading, and with a texture if it has the word that names a palette.
    fn style(&self, command: u32, first_uv: Option<u32>) -> Style {
        Style {
            mode: self.draw_mode as u16,
            palette: first_uv.map_or(0, |word| (word >> 16) as u16),
            window: self.texture_window,
            textured: first_uv.is_some(),
            tinted: first_uv.is_some() && command & RAW == 0,
            blended: command & BLENDED != 0,
            ..self.plain_style()
        }
    }

    fn vertex(&self, colour_word: u32, place: u32, uv: u32) -> Vertex {
        Vertex {
            x: eleven_bits(place) + eleven_bits(self.offset),
            y: eleven_bits(place >> 16) + eleven_bits(self.offset >> 11),
            colour: colour(colour_word),
            uv: [uv as u8, (uv >> 8) as u8],
        }
    }

    fn draw(&mut self, shape: Shape, style: Style, extent: Rect) {
        self.canvas.add(Draw { shape, style, bounds: extent.within(self.drawing_area()) });
    }

    /// It heeds neither the drawing area nor the mask.
    fn fill(&mut self, words: &[u32]) {
        let bounds = Rect {
            x: words[1] as i32 & 0x3f0,
            y: (words[1] >> 16) as i32 & 0x1ff,
            width: ((words[2] as i32 & 0x3ff) + 15) & !15,
            height: (words[2] >> 16) as i32 & 0x1ff,
        };
        let shape = Shape::Sprite(Vertex { colour: colour(words[0]), ..Vertex::default() });
        self.canvas.add(Draw { shape, style: Style::default(), bounds });
    }

    fn polygon(&mut self, words: &[u32]) {
        let command = words[0];
        let (textured, shaded) = (command & TEXTURED != 0, command & SHADED != 0);
        let (stride, count) =
            (1 + usize::from(textured) + usize::from(shaded), if command & LONG != 0 { 4 } else { 3 });
        if textured {
            self.set_draw_mode(self.draw_mode & !0x9ff | words[2 + stride] >> 16 & 0x9ff);
        }
        let mut style = self.style(command, textured.then(|| words[2]));
        style.shaded = shaded && (style.tinted || !textured);
        style.dithered = self.draw_mode & DITHERS != 0 && (style.shaded || style.tinted);
        let mut vertices = [Vertex::default(); 4];
        for (index, vertex) in vertices[..count].iter_mut().enumerate() {
            let at = index * stride;
            *vertex = self.vertex(
                words[if shaded { at } else { 0 }],
                words[at + 1],
                if textured { words[at + 2] } else { 0 },
            );
        }
        let [a, b, c, d] = vertices;
        // Many games clear the screen with an upright quad, which the canvas can only tell from this.
        let upright = (a.y, a.x, d.x, d.y) == (b.y, c.x, b.x, c.y) || (a.x, a.y, d.y, d.x) == (b.x, c.y, b.y, c.x);
        if count == 4
            && upright
            && !(textured || style.blended || style.obeys_mask)
            && let Some(extent) = extent(&vertices)
        {
            self.draw(Shape::Sprite(a), Style { shaded: false, dithered: false, ..style }, extent);
            if !shaded {
                return;
            }
        }
        for triangle in [[a, b, c], [b, c, d]].into_iter().take(count - 2) {
            if let Some(extent) = extent(&triangle) {
                self.draw(Shape::Triangle(triangle), style, extent);
            }
        }
    }

    /// Leaves the line's end in the first two words, as the start of a next part.
    fn line(&mut self, words: &mut [u32]) {
        let (command, shaded) = (words[0], words[0] & SHADED != 0);
        let (end_colour, end) = if shaded { (words[2], words[3]) } else { (command, words[2]) };
        let ends = [self.vertex(command, words[1], 0), self.vertex(end_colour, end, 0)];
        if let Some(extent) = extent(&ends) {
            let style = Style { shaded, dithered: self.draw_mode & DITHERS != 0, ..self.style(command, None) };
            self.draw(Shape::Line(ends), style, Rect { width: extent.width + 1, height: extent.height + 1, ..extent });
        }
        self.in_polyline = command & LONG != 0;
        (words[0], words[1]) = (command & 0xff00_0000 | end_colour & 0xff_ffff, end);
    }

    fn sprite(&mut self, words: &[u32]) {
        let (command, uv) = (words[0], (words[0] & TEXTURED != 0).then(|| words[2]));
        let mut corner = self.vertex(command, words[1], uv.unwrap_or(0));
        (corner.x, corner.y) = (eleven_bits(corner.x as u32), eleven_bits(corner.y as u32));
        let size = [words[words.len() - 1], 0x1_0001, 0x8_0008, 0x10_0010][command as usize >> 27 & 3];
        let (width, height) = (size as i32 & 0x3ff, (size >> 16) as i32 & 0x1ff);
        self.draw(
            Shape::Sprite(corner),
            self.style(command, uv),
            Rect { x: corner.x.into(), y: corner.y.into(), width, height },
        );
    }
}
