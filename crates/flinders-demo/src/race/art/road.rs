//! The road, as a causeway on piers.

use flinders::track::{Face, Track};
use glam::{DVec3, Vec3};

use super::sketch::{Colour, Sketch, Tiles, shade};

const ASPHALT: [Colour; 2] = [[92, 96, 110], [86, 90, 104]];
pub(super) const PAINT: Colour = [240, 240, 232];
pub(super) const RED: Colour = [222, 52, 56];
pub(super) const CONCRETE: Colour = [206, 200, 188];
const HAZARD: [Colour; 2] = [[255, 208, 40], [40, 40, 48]];
/// The length of a stripe, and the depth of the deck.
const STRIPE: f32 = 4.0;
const DECK: f32 = 0.9;
const STRIPES_TO_A_PIER: u32 = 6;

fn corners(face: &Face) -> Vec<Vec3> {
    face.corners.iter().map(|&corner| DVec3::from(corner).as_vec3()).collect()
}

/// A face that the track's file gave, with no model to show for it.
pub(super) fn plain_face(face: &Face, tiles: &mut Tiles) {
    let corners = corners(face);
    let colour = match face.bits {
        bits if bits & Face::GROUND != 0 => ASPHALT[0],
        bits if bits & Face::WALL != 0 => CONCRETE,
        _ => [126, 150, 108],
    };
    // Neighbours differ a little, or there would be nothing to see the speed by.
    let variation = (corners[0].element_sum() * 7.3).rem_euclid(1.0);
    tiles.at(corners[0]).polygon(&corners, shade(colour, 0.9 + variation / 5.0));
}

/// The faces that the track built from its widths, which are those from `first` on.
pub(super) fn causeway(track: &Track, first: usize, sea_level: f32, tiles: &mut Tiles) {
    let (count, mut stripe) = (track.faces().count() - first, 0);
    for (index, face) in track.faces().skip(first).enumerate() {
        let corners = corners(&face);
        if face.bits & Face::WALL != 0 {
            barrier([corners[0], corners[1]], stripe, tiles.at(corners[0]));
            continue;
        }
        // Roads that overlap at forks and crossings are at slightly different heights, so as not to flicker.
        let sunk = Vec3::NEG_Y * 0.04 * index as f32 / count as f32;
        if let [centre, from, to] = corners[..] {
            wedge(track, [centre, from, to].map(|corner| corner + sunk), stripe, tiles.at(centre));
            stripe += 1;
        }
        let [a, b, c, d] = corners[..] else { continue };
        let pieces = (a.midpoint(b).distance(c.midpoint(d)) / STRIPE).round().max(1.0);
        for piece in 0..pieces as u32 {
            let across = |at: u32| [a.lerp(d, at as f32 / pieces) + sunk, b.lerp(c, at as f32 / pieces) + sunk];
            let slab = Slab { near: across(piece), far: across(piece + 1), stripe };
            slab.draw(track, sea_level, tiles.at(slab.near[0]));
            stripe += 1;
        }
    }
}

/// A slice of the outside of a hairpin.
fn wedge(track: &Track, [centre, from, to]: [Vec3; 3], stripe: u32, sketch: &mut Sketch) {
    let inset = |point: Vec3, metres: f32| point.move_towards(centre, metres);
    let is_edge = track.ground(inset(from.midpoint(to), -0.4).as_dvec3().into(), 0.6, 0.6).is_none();
    let kerb = if is_edge { [RED, PAINT][stripe as usize % 2] } else { ASPHALT[0] };
    sketch.polygon(&[centre, inset(from, 0.8), inset(to, 0.8)], ASPHALT[0]);
    sketch.polygon(&[inset(from, 0.8), from, to, inset(to, 0.8)], kerb);
    let under = [centre, inset(from, 0.6), inset(to, 0.6)].map(|at| at - Vec3::Y * DECK);
    sketch.polygon(&under, shade(CONCRETE, 0.8));
    sketch.polygon(&[from, to, under[2], under[1]], CONCRETE);
}

fn barrier([from, to]: [Vec3; 2], stripe: u32, sketch: &mut Sketch) {
    let (along, thickness) = ((to - from) / 2.0, (to - from).cross(Vec3::Y).normalize_or_zero());
    let colour = if stripe.is_multiple_of(2) { PAINT } else { [44, 124, 226] };
    sketch.block(from.midpoint(to) + Vec3::Y * 0.5, [along, Vec3::Y * 0.5, thickness * 0.12], colour);
}

/// One stripe's length of road, by its left and right edges.
struct Slab {
    near: [Vec3; 2],
    far: [Vec3; 2],
    stripe: u32,
}

impl Slab {
    /// The strip between two shares of the way across.
    fn strip(&self, from: f32, to: f32) -> [Vec3; 4] {
        let at = |[left, right]: [Vec3; 2], share| left.lerp(right, share);
        [at(self.near, from), at(self.near, to), at(self.far, to), at(self.far, from)]
    }

    fn middle(&self, share: f32) -> Vec3 {
        let [near, _, _, far] = self.strip(share, share);
        near.midpoint(far)
    }

    fn draw(&self, track: &Track, sea_level: f32, sketch: &mut Sketch) {
        let has_ground = |point: Vec3| track.ground(point.as_dvec3().into(), 0.6, 0.6).is_some();
        let (metre, odd) = (1.0 / self.near[0].distance(self.near[1]).max(3.0), self.stripe as usize % 2);
        let ahead = (self.far[0] + self.far[1] - self.near[0] - self.near[1]) / 2.0;
        let is_brink = [-1.0, 1.0].iter().any(|way| !has_ground(self.middle(0.5) + ahead * 0.7 * *way));
        let is_edge = [-0.4 * metre, 1.0 + 0.4 * metre].map(|share| !has_ground(self.middle(share)));
        let asphalt = ASPHALT[self.stripe as usize / 2 % 2];
        let kerb = |side: usize| if is_edge[side] { [RED, PAINT][odd] } else { asphalt };
        let line = if odd == 0 && is_edge == [true; 2] { PAINT } else { asphalt };
        let cuts = [0.0, 0.8 * metre, 0.5 - 0.12 * metre, 0.5 + 0.12 * metre, 1.0 - 0.8 * metre, 1.0];
        if is_brink {
            (0..10)
                .for_each(|at| sketch.polygon(&self.strip(at as f32 / 10.0, (at + 1) as f32 / 10.0), HAZARD[at % 2]));
        } else {
            for (cut, colour) in cuts.windows(2).zip([kerb(0), asphalt, line, asphalt, kerb(1)]) {
                sketch.polygon(&self.strip(cut[0], cut[1]), colour);
            }
        }
        let (top, under) =
            (self.strip(0.0, 1.0), self.strip(0.6 * metre, 1.0 - 0.6 * metre).map(|at| at - Vec3::Y * DECK));
        sketch.polygon(&under, shade(CONCRETE, 0.8));
        for (from, to, is_seen) in [(3, 0, is_edge[0]), (1, 2, is_edge[1]), (0, 1, is_brink), (2, 3, is_brink)] {
            if is_seen {
                sketch.polygon(&[top[from], top[to], under[to], under[from]], CONCRETE);
            }
        }
        if self.stripe.is_multiple_of(STRIPES_TO_A_PIER) || is_brink {
            [0.2, 0.8].into_iter().for_each(|share| {
                pier(track, self.middle(share), ahead.with_y(0.0).normalize_or_zero(), sea_level, sketch)
            });
        }
    }
}

fn pier(track: &Track, deck: Vec3, ahead: Vec3, sea_level: f32, sketch: &mut Sketch) {
    let is_over_road =
        |offset: Vec3| track.ground((deck + offset - Vec3::Y * 2.0).as_dvec3().into(), 0.0, 1e4).is_some();
    if ![ahead * 2.5, Vec3::ZERO, ahead * -2.5].into_iter().any(is_over_road) {
        let (top, across) = (deck.y - DECK / 2.0, ahead.cross(Vec3::Y));
        sketch.block(
            deck.with_y((top + sea_level) / 2.0),
            [across * 0.6, Vec3::Y * (top - sea_level) / 2.0, ahead * 0.8],
            CONCRETE,
        );
        sketch.block(deck.with_y(sea_level + 0.2), [across * 1.1, Vec3::Y * 0.2, ahead * 1.3], shade(CONCRETE, 0.75));
    }
}
