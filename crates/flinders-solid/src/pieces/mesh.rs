//! The triangles of each piece: its islands' rings, less the cracks that healed and the corners that those left.

use alloc::{vec, vec::Vec};

use super::{Islands, Ring};
use crate::body::Bodies;
use crate::clip::{Faces, Origin};
use crate::polygon::{Outline, overlaps};
use crate::sets::{Buckets, NONE};
use crate::space::{Bounds, Point, Projection, corners_at, normal};
use crate::{Patch, Piece, Pieces};

/// A face, and the ends of an edge that runs forwards round it.
type Half = (u32, [u32; 2]);

/// A patch that may be against others.
pub(super) struct Side {
    pub face: u32,
    pub piece: u32,
    pub patch: u32,
}

pub(super) fn mesh(
    islands: &Islands<'_>,
    bodies: &Bodies,
    faces: &Faces,
    piece_of: &[u32],
    count: usize,
) -> (Pieces, Vec<Side>) {
    let points = &islands.welder.points;
    let mut made = Pieces { points: points.iter().map(|point| point.rounded()).collect(), ..Pieces::default() };
    made.triangles.reserve(islands.corners.len().saturating_sub(islands.rings.len()));
    let members = Buckets::new(count, piece_of.iter().copied());
    let rings = Buckets::new(count, islands.rings.iter().map(|ring| piece_of[ring.island as usize]));
    let (mut outline, mut sides, mut halves, mut edges) = (Outline::default(), Vec::new(), Vec::new(), Vec::new());
    let mut leaving = vec![[NONE; 3]; points.len()];
    for ((members, rings), number) in members.iter().zip(rings.iter()).zip(0..) {
        let has_healed = |ring: &Ring| {
            islands.rings.get(ring.twin as usize).is_some_and(|twin| piece_of[twin.island as usize] == number)
        };
        halves.clear();
        for ring in rings.iter().map(|&ring| &islands.rings[ring as usize]).filter(|ring| !has_healed(ring)) {
            let corners = islands.corners_of(ring);
            halves.extend(
                corners.iter().zip(corners[1..].iter().chain(corners)).map(|(&from, &to)| (ring.face, [from, to])),
            );
        }
        if members.len() > 1 {
            cancel(&mut halves);
        }
        straighten(&mut halves, points, &mut leaving, islands.tolerance);

        let all = members.iter().map(|&island| &islands.list[island as usize]);
        let Some(main) = all.max_by(|a, b| a.volume.total_cmp(&b.volume)) else { continue };
        let stuff = bodies.list[main.body as usize].stuff;
        let mut piece = Piece { stuff, axes: main.axes.map(|axis| axis.0), ..Piece::default() };
        piece.patches.reserve(rings.len());
        piece.sources.reserve(2 * rings.len());
        for halves in halves.chunk_by(|a, b| a.0 == b.0) {
            let (face, start) = (&faces[halves[0].0], made.triangles.len());
            edges.clear();
            edges.extend(halves.iter().map(|half| half.1));
            outline.trace(&mut edges, points, face.normal);
            outline.triangulate(islands.tolerance, |corners| made.triangles.push(corners));
            if made.triangles.len() == start {
                continue;
            }
            let (source, other_half) = match face.origin {
                Origin::Surface(first) | Origin::Contact(first) => {
                    add_sources(&mut piece.sources, bodies, first, &made.triangles[start..], points);
                    let other_half = Some(bodies.other_halves[first as usize]).filter(|&half| half != NONE);
                    (Some(bodies.soup.triangles[first as usize].source), other_half)
                }
                Origin::Inside => (None, None),
            };
            let is_exposed = matches!(face.origin, Origin::Surface(_));
            sides.extend((!is_exposed).then_some(Side {
                face: halves[0].0,
                piece: number,
                patch: piece.patches.len() as u32,
            }));
            let triangles = start as u32..made.triangles.len() as u32;
            piece.patches.push(Patch {
                triangles,
                source,
                other_half,
                is_exposed,
                normal: face.normal.0,
                neighbours: Vec::new(),
            });
        }
        piece.sources.sort_unstable();
        piece.sources.dedup();
        made.pieces.push(piece);
    }
    (made, sides)
}

/// Drops the edges that have one face on both sides, and sorts the rest by face.
pub(super) fn cancel(halves: &mut Vec<Half>) {
    halves.sort_unstable_by_key(|&(face, [from, to])| (face, from.min(to), from.max(to), from));
    let mut kept = 0;
    for index in 0..halves.len() {
        let (face, [from, to]) = halves[index];
        if kept > 0 && halves[kept - 1] == (face, [to, from]) {
            kept -= 1;
        } else {
            halves[kept] = halves[index];
            kept += 1;
        }
    }
    halves.truncate(kept);
}

/// Drops each corner that is in the middle of a straight edge between two faces. `leaving` is left as it was found.
fn straighten(halves: &mut Vec<Half>, points: &[Point], leaving: &mut [[u32; 3]], tolerance: f64) {
    for (&(_, [from, _]), index) in halves.iter().zip(0..) {
        let slots = &mut leaving[from as usize];
        slots[usize::from(slots[0] != NONE) + usize::from(slots[1] != NONE)] = index;
    }
    let is_needless = |&(_, [point, _]): &Half| {
        let [one, other, third] = leaving[point as usize];
        if other == NONE || third != NONE {
            return false;
        }
        let ((left, [_, ahead]), (right, [_, behind])) = (halves[one as usize], halves[other as usize]);
        let [a, b, c] = corners_at(points, [behind, point, ahead]);
        left != right
            && (b - a).dot(c - b) > 0.0
            && normal([a, b, c]).squared() <= 4.0 * tolerance * tolerance * (c - a).squared()
    };
    let mut needless: Vec<_> = halves.iter().map(is_needless).collect();
    for index in (0..halves.len()).filter(|&index| !needless[index]) {
        let (face, [_, mut to]) = halves[index];
        let onward = |point: u32| {
            leaving[point as usize][..2]
                .iter()
                .find(|&&half| half != NONE && needless[half as usize] && halves[half as usize].0 == face)
        };
        while let Some(&next) = onward(to) {
            to = halves[next as usize].1[1];
        }
        halves[index].1[1] = to;
    }
    halves.iter().for_each(|&(_, [from, _])| leaving[from as usize] = [NONE; 3]);
    needless.reverse();
    halves.retain(|&(_, [from, to])| needless.pop() == Some(false) && from != to);
}

/// Adds those of a face's triangles that some of a piece's lie on.
fn add_sources(sources: &mut Vec<u32>, bodies: &Bodies, first: u32, triangles: &[[u32; 3]], points: &[Point]) {
    let (soup, all) = (&bodies.soup, bodies.alike.get(first));
    let source = |&member: &u32| soup.triangles[member as usize].source;
    if let [only] = all {
        return sources.push(source(only));
    }
    let projection = Projection::along(normal(soup.at(first)));
    let flat = |[a, b, c]: [Point; 3]| [projection.of(a), projection.of(b), projection.of(c)];
    let bounds = Bounds::around(triangles.as_flattened().iter().map(|&point| points[point as usize]))
        .grown(4.0 * bodies.tolerance);
    let is_under = |member: &&u32| {
        let at = flat(soup.at(**member));
        Bounds::around(soup.at(**member)).meets(&bounds)
            && triangles.iter().any(|&corners| overlaps(flat(corners_at(points, corners)), at, bodies.tolerance / 2.0))
    };
    sources.extend(all.iter().filter(is_under).map(source));
}
