//! 255 colours to stand for those of a whole animation.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

/// The index left over, which lets the frame before show through.
pub(super) const UNCHANGED: u8 = 255;
/// Colours that agree in their top seven bits share a cell, and are treated alike.
const CELLS: usize = 1 << 21;
/// Samples with more cells than this are grouped more coarsely.
const MOST_SHADES: usize = 12_000;
/// A coarse cube of colours, for a flash or a caption that falls between the samples.
const SPARES: usize = 27;
const REFINEMENTS: usize = 3;
/// How much an error in red, green and blue shows.
const VISIBILITY: [f32; 3] = [0.85, 1.15, 0.7];
const BAYER: [[u8; 4]; 4] = [[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]];

/// A colour scaled by [`VISIBILITY`].
type Point = [f32; 3];

pub(super) struct Palette {
    colours: Vec<[u8; 3]>,
    points: Vec<Point>,
    dither: bool,
    /// For each cell, once it has been needed: two indices, the second's share in 16ths, and 1.
    mixes: Vec<AtomicU32>,
}

/// Some nearly equal pixels.
#[derive(Clone, Copy)]
struct Shade {
    point: Point,
    weight: f32,
}

impl Palette {
    pub(super) fn new<'a>(samples: impl IntoIterator<Item = &'a [u8]>, dither: bool) -> Self {
        let mut shades = shades(samples);
        let mut centres = split(&mut shades);
        for _ in 0..REFINEMENTS {
            let mut groups = vec![Vec::new(); centres.len()];
            shades.iter().for_each(|shade| groups[nearest(&centres, shade.point)].push(*shade));
            centres = groups.iter().filter(|group| !group.is_empty()).map(|group| centre(group)).collect();
        }
        centres.extend((0..SPARES).map(|at| point([at / 9, at / 3 % 3, at % 3].map(|level| level as f32 * 127.5))));
        let colours: Vec<_> =
            centres.iter().map(|at| [0, 1, 2].map(|c| (at[c] / VISIBILITY[c]).round() as u8)).collect();
        let points = colours.iter().map(|colour| point(colour.map(f32::from))).collect();
        Self { colours, points, dither, mixes: (0..CELLS).map(|_| AtomicU32::new(0)).collect() }
    }

    /// Red, green and blue for all 256 indices.
    pub(super) fn table(&self) -> Vec<u8> {
        let mut table = self.colours.concat();
        table.resize(256 * 3, 0);
        table
    }

    /// It depends only on the colour and the place, so what is still in a picture stays still.
    #[inline]
    pub(super) fn index(&self, pixel: [u8; 4], x: usize, y: usize) -> u8 {
        let cell = cell(pixel);
        let mut mix = self.mixes[cell].load(Relaxed);
        if mix == 0 {
            mix = self.mix(cell);
            self.mixes[cell].store(mix, Relaxed);
        }
        let [first, second, share, _] = mix.to_le_bytes();
        if BAYER[y % 4][x % 4] < share { second } else { first }
    }

    /// The nearest colour, and whichever other best mends its error without looking speckled.
    #[cold]
    fn mix(&self, cell: usize) -> u32 {
        let wanted = point([14, 7, 0].map(|shift| ((cell >> shift & 127) * 2) as f32 + 0.5));
        let first = nearest(&self.points, wanted);
        let error = minus(wanted, self.points[first]);
        let mut best = (dot(error, error), first, 0.0);
        // Most of a cell's width is no error at all.
        if self.dither && best.0 > 1.0 {
            for (second, &other) in self.points.iter().enumerate() {
                let step = minus(other, self.points[first]);
                let (along, length) = (dot(error, step), dot(step, step));
                if along > 0.0 {
                    let share = along / length;
                    let cost =
                        dot(error, error) - along * share + 0.1 * length * share * (1.0 - share) + length * 0.002;
                    best = if cost < best.0 { (cost, second, share) } else { best };
                }
            }
        }
        u32::from_le_bytes([first as u8, best.1 as u8, (best.2 * 16.0).round() as u8, 1])
    }
}

#[inline]
fn cell([r, g, b, _]: [u8; 4]) -> usize {
    usize::from(r >> 1) << 14 | usize::from(g >> 1) << 7 | usize::from(b >> 1)
}

fn shades<'a>(samples: impl IntoIterator<Item = &'a [u8]>) -> Vec<Shade> {
    // Each cell's place in `found`, plus 1; and there its first colour and its count.
    let (mut places, mut found) = (vec![0u32; CELLS], Vec::<([u8; 4], f32)>::new());
    for &pixel in samples.into_iter().flat_map(|rgba| rgba.as_chunks().0) {
        let place = &mut places[cell(pixel)];
        if *place == 0 {
            found.push((pixel, 0.0));
            *place = found.len() as u32;
        }
        found[*place as usize - 1].1 += 1.0;
    }
    let shade = |&([r, g, b, _], weight): &([u8; 4], f32)| Shade { point: point([r, g, b].map(f32::from)), weight };
    let mut shades: Vec<_> = found.iter().map(shade).collect();
    for dropped_bits in 2..5 {
        if shades.len() > MOST_SHADES {
            let coarse = |found: &([u8; 4], f32)| [0, 1, 2].map(|channel| found.0[channel] >> dropped_bits);
            found.sort_by_key(coarse);
            let groups =
                found.chunk_by(|a, b| coarse(a) == coarse(b)).map(|run| run.iter().map(shade).collect::<Vec<_>>());
            shades =
                groups.map(|run| Shade { point: centre(&run), weight: run.iter().map(|s| s.weight).sum() }).collect();
        }
    }
    // A large plain background should not starve a small, colourful subject.
    shades.iter().map(|shade| Shade { weight: shade.weight.sqrt(), ..*shade }).collect()
}

/// Halves the group with the greatest error, across its longest axis, until there are enough.
fn split(shades: &mut [Shade]) -> Vec<Point> {
    fn measured(group: &mut [Shade]) -> (Point, &mut [Shade]) {
        let middle = centre(group);
        let spread = |axis: usize| group.iter().map(|s| (s.point[axis] - middle[axis]).powi(2) * s.weight).sum();
        (if group.len() > 1 { [0, 1, 2].map(spread) } else { [0.0; 3] }, group)
    }
    let total = |spread: &Point| spread.iter().sum::<f32>();
    let mut groups = vec![measured(shades)];
    while groups.len() < usize::from(UNCHANGED) - SPARES {
        let errors = groups.iter().map(|group| total(&group.0)).enumerate().filter(|(_, error)| *error > 0.0);
        let Some((worst, _)) = errors.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        let (spread, group) = groups.swap_remove(worst);
        let axis = (0..3).max_by(|&a, &b| spread[a].total_cmp(&spread[b])).unwrap_or(0);
        let middle = centre(group)[axis];
        group.sort_by(|a, b| a.point[axis].total_cmp(&b.point[axis]));
        let cut = group.partition_point(|shade| shade.point[axis] < middle).clamp(1, group.len() - 1);
        let (low, high) = group.split_at_mut(cut);
        groups.extend([measured(low), measured(high)]);
    }
    groups.iter().filter(|group| !group.1.is_empty()).map(|group| centre(group.1)).collect()
}

fn centre(shades: &[Shade]) -> Point {
    let weight: f32 = shades.iter().map(|shade| shade.weight).sum();
    [0, 1, 2].map(|axis| shades.iter().map(|shade| shade.point[axis] * shade.weight).sum::<f32>() / weight)
}

fn nearest(points: &[Point], wanted: Point) -> usize {
    // A distance's bits sort as it does, and its lowest eight can carry the index.
    let keys = points.iter().enumerate().map(|(index, &point)| {
        let error = minus(point, wanted);
        dot(error, error).to_bits() & !0xff | index as u32
    });
    keys.min().unwrap_or(0) as usize & 0xff
}

fn point(colour: [f32; 3]) -> Point {
    [0, 1, 2].map(|channel| colour[channel] * VISIBILITY[channel])
}

#[inline]
fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline]
fn dot(a: Point, b: Point) -> f32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}
