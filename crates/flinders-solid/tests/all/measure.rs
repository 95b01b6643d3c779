//! Volumes, areas and winding numbers, in metres.

use std::collections::{BTreeMap, BTreeSet};

use flinders_math::Stream;
use flinders_solid::{Patch, Piece, Pieces};

use crate::shapes::{METRE, Point, Triangle, between};

pub(crate) fn minus(a: Point, b: Point) -> Point {
    [0, 1, 2].map(|axis| a[axis] - b[axis])
}

pub(crate) fn dot(a: Point, b: Point) -> f64 {
    (0..3).map(|axis| a[axis] * b[axis]).sum()
}

fn cross(a: Point, b: Point) -> Point {
    [1, 2, 0].map(|axis| a[axis] * b[(axis + 1) % 3] - a[(axis + 1) % 3] * b[axis])
}

pub(crate) fn area(triangles: &[Triangle]) -> f64 {
    triangles.iter().map(|&[a, b, c]| cross(minus(b, a), minus(c, a))).map(|out| dot(out, out).sqrt() / 2.0).sum()
}

pub(crate) fn volume(triangles: &[Triangle]) -> f64 {
    triangles.iter().map(|&[a, b, c]| dot(a, cross(b, c)) / 6.0).sum()
}

/// By solid angles (Van Oosterom and Strackee, 1983).
pub(crate) fn winding(triangles: &[Triangle], point: Point) -> f64 {
    let angle = |triangle: &Triangle| {
        let [a, b, c] = triangle.map(|corner| minus(corner, point));
        let [u, v, w] = [a, b, c].map(|arm| dot(arm, arm).sqrt());
        dot(a, cross(b, c)).atan2(u * v * w + dot(a, b) * w + dot(b, c) * u + dot(c, a) * v)
    };
    triangles.iter().map(angle).sum::<f64>() / std::f64::consts::TAU
}

pub(crate) fn bounds(triangles: &[Triangle]) -> [Point; 2] {
    [f64::min, f64::max]
        .map(|pick| [0, 1, 2].map(|axis| triangles.iter().flatten().map(|at| at[axis]).reduce(pick).unwrap()))
}

pub(crate) fn size(triangles: &[Triangle]) -> Point {
    minus(bounds(triangles)[1], bounds(triangles)[0])
}

pub(crate) fn of_patch(pieces: &Pieces, patch: &Patch) -> Vec<Triangle> {
    let at = |corner: u32| pieces.points[corner as usize].map(|value| f64::from(value) / METRE);
    patch.triangles.clone().map(|triangle| pieces.triangles[triangle as usize].map(at)).collect()
}

pub(crate) fn each(pieces: &Pieces) -> Vec<Vec<Triangle>> {
    let own = |piece: &Piece| piece.patches.iter().flat_map(|patch| of_patch(pieces, patch)).collect();
    pieces.pieces.iter().map(own).collect()
}

pub(crate) fn exposed(pieces: &Pieces) -> Vec<Triangle> {
    let patches = pieces.pieces.iter().flat_map(|piece| &piece.patches);
    patches.filter(|patch| patch.is_exposed).flat_map(|patch| of_patch(pieces, patch)).collect()
}

fn edges(triangles: &[Triangle]) -> Vec<[[u64; 3]; 2]> {
    let keys = triangles.iter().map(|triangle| triangle.map(|corner| corner.map(f64::to_bits)));
    keys.flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]).collect()
}

pub(crate) fn is_closed(triangles: &[Triangle]) -> bool {
    let mut forwards = edges(triangles);
    let mut backwards: Vec<_> = forwards.iter().map(|&[from, to]| [to, from]).collect();
    forwards.sort_unstable();
    backwards.sort_unstable();
    !forwards.is_empty() && forwards == backwards
}

/// The volume of each connected surface. That of a cavity is negative.
pub(crate) fn parts(triangles: &[Triangle]) -> Vec<f64> {
    let mut around = BTreeMap::<_, Vec<usize>>::new();
    edges(triangles).iter().enumerate().for_each(|(half, edge)| around.entry(edge[0]).or_default().push(half / 3));
    let (mut left, mut volumes) = (BTreeSet::from_iter(0..triangles.len()), Vec::new());
    while let Some(first) = left.pop_first() {
        let (mut waiting, mut part) = (vec![first], Vec::new());
        while let Some(next) = waiting.pop() {
            part.push(triangles[next]);
            let touching = triangles[next].iter().flat_map(|corner| &around[&corner.map(f64::to_bits)]);
            waiting.extend(touching.filter(|other| left.remove(other)));
        }
        volumes.push(volume(&part));
    }
    volumes
}

/// The shares of a solid that the pieces miss and that they fill twice, and what they add as a share of it.
pub(crate) fn errors(pieces: &[Vec<Triangle>], is_inside: impl Fn(Point) -> bool) -> [f64; 3] {
    let boxes: Vec<_> = pieces.iter().map(|piece| bounds(piece)).collect();
    let ([least, greatest], mut stream) = (bounds(&pieces.concat()), Stream::new(7));
    let (mut inside, mut wrong) = (0.0, [0.0; 3]);
    while inside < 400.0 {
        let point = [0, 1, 2].map(|axis| between(&mut stream, least[axis] - 0.01, greatest[axis] + 0.01));
        let is_near =
            |[least, greatest]: &[Point; 2]| (0..3).all(|axis| (least[axis]..greatest[axis]).contains(&point[axis]));
        let near = pieces.iter().zip(&boxes).filter(|(_, bounds)| is_near(bounds));
        let (count, is_inside) =
            (near.map(|(piece, _)| winding(piece, point).round().abs()).sum::<f64>(), is_inside(point));
        inside += f64::from(is_inside);
        for (wrong, is) in wrong.iter_mut().zip([is_inside && count == 0.0, count > 1.0, !is_inside && count > 0.0]) {
            *wrong += f64::from(is);
        }
    }
    wrong.map(|wrong| wrong / inside)
}

/// A triangle's unit normal.
pub(crate) fn out([a, b, c]: Triangle) -> Point {
    let out = cross(minus(b, a), minus(c, a));
    out.map(|value| value / dot(out, out).sqrt().max(1e-30))
}
