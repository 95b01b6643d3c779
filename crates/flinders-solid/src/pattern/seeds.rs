//! Where cells go: inside the body, without clumps, and closer near each focus.

use alloc::vec::Vec;

use flinders_math::Stream;

use super::Site;
use crate::space::{Bounds, Point, normal, random};

/// Each seed is the most central of this many random points. More would be more regular.
const POINTS_FOR_SEED: usize = 3;
/// No piece is meant to be more than this many times as wide as those at a focus.
const WIDEST: f64 = 4.0;
/// How often a point is drawn again for being far from every focus.
const REDRAWS: usize = 24;

pub(super) struct Sampler<'a> {
    site: &'a Site<'a>,
    /// Twice the area up to the end of each of the body's triangles.
    running_areas: Vec<f64>,
    /// For each focus, how far it is outside the body's box.
    gaps: Vec<f64>,
    pub stream: Stream,
}

impl<'a> Sampler<'a> {
    pub(super) fn new(site: &'a Site<'a>, stream: Stream) -> Self {
        let mut total = 0.0;
        let running = |at| {
            total += normal(at).length();
            total
        };
        let bounds = site.body.shape.bounds();
        let gaps = site.plan.foci.iter().map(|focus| libm::sqrt(bounds.gap(Point(focus.point)))).collect();
        Self { site, running_areas: site.triangles().map(running).collect(), gaps, stream }
    }

    /// In proportion to the width that a piece should have here.
    pub(super) fn width(&self, at: Point) -> f64 {
        let widths = self.site.plan.foci.iter().zip(&self.gaps);
        let widths = widths.map(|(focus, gap)| 1.0 + 2.0 * ((at - Point(focus.point)).length() - gap) / focus.reach);
        widths.fold(WIDEST, f64::min).max(1.0)
    }

    fn keeps(&mut self, at: Point, width: f64) -> bool {
        let ratio = width / self.width(at);
        self.gaps.is_empty() || random(&mut self.stream) < ratio * ratio
    }

    /// A point of the surface, and the axis that the surface faces there.
    fn on_surface(&mut self) -> (Point, usize) {
        let chosen = self.running_areas.last().unwrap_or(&0.0) * random(&mut self.stream);
        let index = self.running_areas.partition_point(|&area| area <= chosen).min(self.running_areas.len() - 1);
        let at = self.site.bodies.soup.at(self.site.body.triangles[index]);
        let [u, v] = [(); 2].map(|()| random(&mut self.stream));
        let [u, v] = if u + v > 1.0 { [1.0 - u, 1.0 - v] } else { [u, v] };
        (at[0] + (at[1] - at[0]) * u + (at[2] - at[0]) * v, normal(at).longest_axis())
    }

    /// Starting from the surface gives a thin part more points than its volume would, so it breaks too.
    fn inside(&mut self) -> Option<Point> {
        let (mut start, mut axis) = self.on_surface();
        for _ in 0..REDRAWS {
            if self.keeps(start, 1.0) {
                break;
            }
            (start, axis) = self.on_surface();
        }
        let mut nearest: Option<(f64, [Point; 2])> = None;
        self.site.bodies.probe.chords(start, axis, Bounds::FAR, |owner, chord| {
            let gap = (chord[0][axis] - start[axis]).max(start[axis] - chord[1][axis]);
            if owner == self.site.body.owner && nearest.is_none_or(|(least, _)| gap < least) {
                nearest = Some((gap, chord));
            }
        });
        let ((_, [from, to]), width) = (nearest?, self.width(start));
        let mut point = from;
        for _ in 0..REDRAWS {
            point = from.towards(to, 0.05 + 0.9 * random(&mut self.stream));
            if self.keeps(point, 0.7 * width) {
                break;
            }
        }
        Some(point)
    }

    /// Enough points to [`spread`] so many seeds among.
    pub(super) fn draw(&mut self, seeds: u32) -> Vec<Point> {
        let wanted = if seeds > 1 { seeds as usize * POINTS_FOR_SEED } else { 0 };
        (0..4 * wanted).filter_map(|_| self.inside()).take(wanted).collect()
    }
}

/// Chooses `count` of some points, or all if there are no more.
pub(super) fn spread(points: &mut [Point], count: u32) -> Vec<Point> {
    let (mut seeds, count) = (Vec::new(), points.len().min(count as usize));
    choose(points, count, &mut seeds);
    seeds
}

fn choose(points: &mut [Point], count: usize, seeds: &mut Vec<Point>) {
    if count > 1 {
        let axis = Bounds::around(points.iter().copied()).size().longest_axis();
        points.sort_by(|a, b| a[axis].total_cmp(&b[axis]));
        let (low, high) = points.split_at_mut((points.len() as u64 * (count / 2) as u64 / count as u64) as usize);
        choose(low, count / 2, seeds);
        choose(high, count - count / 2, seeds);
    } else if count == 1 {
        let mean = points.iter().fold(Point::ZERO, |sum, &point| sum + point) * (1.0 / points.len() as f64);
        seeds.extend(points.iter().min_by(|&&a, &&b| (a - mean).squared().total_cmp(&(b - mean).squared())));
    }
}
