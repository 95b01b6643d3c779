//! From a mesh as it was drawn to closed parts that face outwards, and the sheets that are left over.

mod close;
mod hollow;
mod parts;
mod weld;

use alloc::{vec, vec::Vec};

use crate::arrange::pierce;
use crate::sets::NONE;
use crate::space::{Bounds, Point, corners_at, normal};
use crate::tree::Tree;
use crate::{Model, Stuff};

/// An open part is flat if its volume is less than this share of its area to the power 1.5.
const FLAT: f64 = 1e-4;
/// A part whose holes are more than this share of its area is a bent sheet, unless something hides them. A bowl has a half.
const WIDE_OPEN: f64 = 0.75;
/// How many points of a lid are asked whether it is inside another part.
const SOUNDINGS: usize = 8;
/// Takes a point off the lines on which tidy models have their edges.
const NUDGE: Point = Point([0.0, 0.293, 0.577]);

/// A triangle of a closed surface.
#[derive(Clone, Copy)]
pub(crate) struct Triangle {
    pub corners: [u32; 3],
    /// The model's triangle that it is, or is part of; none if it closes a hole.
    pub source: u32,
}

impl Triangle {
    fn lining(corners: [u32; 3]) -> Self {
        Self { corners, source: NONE }
    }
}

/// One connected, closed surface. It may cross itself and others.
pub(crate) struct Part {
    pub points: Vec<Point>,
    pub triangles: Vec<Triangle>,
    /// All the model's triangles that it stands for, with those that were drawn twice.
    sources: Vec<u32>,
    pub stuff: u32,
    pub bounds: Bounds,
    /// Negative for the wall of a cavity that was drawn.
    pub volume: f64,
    /// Of what was drawn, and of what closes it.
    pub area: f64,
    lid_area: f64,
    /// Whether it was given an inner wall.
    pub is_hollow: bool,
    /// Whether it is such a wall, which takes from all that is hollow.
    pub is_void: bool,
}

impl Part {
    fn new(points: Vec<Point>, triangles: Vec<Triangle>, sources: Vec<u32>, stuff: u32) -> Self {
        let (bounds, [volume, area, lid_area], [is_hollow, is_void]) = (Bounds::EMPTY, [0.0; 3], [false; 2]);
        Self { points, triangles, sources, stuff, bounds, volume, area, lid_area, is_hollow, is_void }
    }

    fn at(&self, triangle: &Triangle) -> [Point; 3] {
        corners_at(&self.points, triangle.corners)
    }

    fn measure(&mut self) {
        self.bounds = Bounds::around(self.points.iter().copied());
        let (middle, mut volume, mut areas) = (self.bounds.centre(), 0.0, [0.0; 2]);
        for triangle in &self.triangles {
            let at = self.at(triangle);
            volume += normal(at).dot(at[0] - middle) / 6.0;
            areas[usize::from(triangle.source == NONE)] += normal(at).length() / 2.0;
        }
        (self.volume, [self.area, self.lid_area]) = (volume, areas);
    }

    /// The model's triangles in it, if it had to be closed.
    pub(crate) fn beside_lids(&self) -> impl Iterator<Item = u32> {
        self.sources.iter().copied().filter(|_| self.lid_area > 0.0)
    }

    fn flip(&mut self) {
        self.triangles.iter_mut().for_each(|triangle| triangle.corners.swap(1, 2));
        self.volume = -self.volume;
    }

    fn contains(&self, point: Point) -> bool {
        let point = point + NUDGE;
        let hits = self.triangles.iter().filter_map(|triangle| pierce(self.at(triangle), point, 0));
        self.bounds.gap(point) == 0.0 && hits.filter(|hit| hit.0 > point[0]).count() % 2 == 1
    }

    /// Whether another part is wholly inside it, as far as some of its points can say.
    fn holds(&self, other: &Self) -> bool {
        let mut tried = other.points.iter().step_by(other.points.len().div_ceil(8 * SOUNDINGS));
        self.bounds.holds(&other.bounds) && tried.all(|&point| self.contains(point))
    }

    /// Whether most of its lid is in other parts or against them, like that of a hoop or a boss.
    fn is_backed_by(&self, others: &[Self], boxes: &Tree) -> bool {
        let lid: Vec<_> = self.triangles.iter().filter(|triangle| triangle.source == NONE).collect();
        let gap = (self.bounds.size().length() / 100.0).copysign(self.volume);
        let vote = |triangle: &&Triangle| {
            let at = self.at(triangle);
            let beyond = (at[0] + at[1] + at[2]) * (1.0 / 3.0) + normal(at).unit() * gap;
            let mut is_inside = false;
            boxes.search(&Bounds::around([beyond + NUDGE]), |other| {
                is_inside = is_inside || others[other as usize].contains(beyond);
            });
            normal(at).length() * if is_inside { 1.0 } else { -1.0 }
        };
        lid.iter().step_by(lid.len().div_ceil(SOUNDINGS)).map(vote).sum::<f64>() > 0.0
    }
}

/// The parts that enclose something, from the largest, and the model's triangles that are in none of them.
pub(crate) fn mend(model: &Model<'_>, stuffs: &[Stuff], tolerance: f64) -> (Vec<Part>, Vec<u32>) {
    let (mut solids, mut open, mut sheets) = (Vec::new(), Vec::new(), Vec::new());
    for mut part in parts::of(&mut weld::Welded::of(model, tolerance), model) {
        let rim = close::rim(&part);
        close::fill(&mut part, &rim, tolerance);
        part.measure();
        let least = if rim.is_empty() { part.area * tolerance } else { FLAT * part.area * libm::sqrt(part.area) };
        let is_flat = part.volume.abs() <= least;
        let is_cut_out = || part.sources.iter().any(|&source| model.facets[source as usize].cut_out);
        if is_flat && rim.is_empty() || !rim.is_empty() && is_cut_out() || part.area == 0.0 {
            sheets.extend(part.sources);
        } else if !is_flat && part.lid_area <= WIDE_OPEN * part.area {
            solids.push(part);
        } else {
            open.push((part, is_flat));
        }
    }
    // Only what is mostly sheets, as a pane is, is given a depth. Among solids a sheet is trim, whose back would poke out.
    let mut excess = vec![0.0; stuffs.len()];
    open.iter().for_each(|(part, _)| excess[part.stuff as usize] += part.area);
    solids.iter().for_each(|part| excess[part.stuff as usize] -= part.area);
    let (mut doubtful, mut slabs) = (Vec::new(), Vec::new());
    for (part, is_flat) in open {
        let stuff = &stuffs[part.stuff as usize];
        if stuff.wall.max(stuff.sheet_depth) > 16.0 * tolerance && excess[part.stuff as usize] > 0.0 {
            slabs.push(part);
        } else if is_flat {
            sheets.extend(part.sources);
        } else {
            doubtful.push(part);
        }
    }
    let boxes = boxes_of(&solids);
    let (backed, bare): (Vec<_>, Vec<_>) = doubtful.into_iter().partition(|part| part.is_backed_by(&solids, &boxes));
    sheets.extend(bare.into_iter().flat_map(|part| part.sources));
    solids.extend(backed);
    face_outwards(&mut solids);
    let mut voids = Vec::new();
    for part in solids.iter_mut().filter(|part| part.volume > 0.0 && stuffs[part.stuff as usize].wall > 0.0) {
        voids.extend(hollow::hollow(part, stuffs[part.stuff as usize].wall.max(16.0 * tolerance)));
    }
    for mut part in slabs {
        let stuff = &stuffs[part.stuff as usize];
        close::back(&mut part, if stuff.wall > 0.0 { stuff.wall } else { stuff.sheet_depth }, stuff.wall == 0.0);
        solids.push(part);
    }
    solids.extend(voids);
    (solids, sheets)
}

fn boxes_of(parts: &[Part]) -> Tree {
    Tree::new(&Vec::from_iter(parts.iter().map(|part| part.bounds)))
}

/// A part that faces inwards is a cavity if it is inside another, and else was mirrored.
fn face_outwards(parts: &mut [Part]) {
    parts.sort_by(|a, b| b.volume.abs().total_cmp(&a.volume.abs()));
    let (mut flipped, mut is_any_flipped) = (vec![false; parts.len()], false);
    let (boxes, mut around) = (boxes_of(parts), Vec::new());
    for index in 0..parts.len() {
        let (larger, [part, ..]) = parts.split_at_mut(index) else { continue };
        if part.volume > 0.0 && !is_any_flipped {
            continue;
        }
        around.clear();
        boxes.search(&Bounds::around([part.bounds.centre()]), |outer| around.push(outer as usize));
        around.retain(|&outer| outer < index && (part.volume < 0.0 || flipped[outer]));
        around.sort_unstable();
        let outer = around.iter().copied().rfind(|&outer| larger[outer].holds(part));
        flipped[index] = match outer {
            Some(outer) if larger[outer].volume > 0.0 => flipped[outer],
            _ => part.volume < 0.0,
        };
        if flipped[index] {
            part.flip();
            is_any_flipped = true;
        }
    }
}
