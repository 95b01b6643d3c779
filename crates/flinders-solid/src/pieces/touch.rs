//! Which pieces touch, and over what area.

use alloc::vec::Vec;

use super::mesh::Side;
use crate::Pieces;
use crate::polygon::overlap;
use crate::space::{Bounds, Point, Projection, normal, turn};

pub(super) fn find_neighbours(made: &mut Pieces, mut sides: Vec<Side>, tolerance: f64) {
    sides.sort_unstable_by_key(|side| (side.face, side.piece));
    let mut touches = Vec::new();
    for plane in sides.chunk_by(|a, b| a.face >> 1 == b.face >> 1) {
        let (fronts, backs) = plane.split_at(plane.partition_point(|side| side.face & 1 == 0));
        let patch = |side: &Side| &made.pieces[side.piece as usize].patches[side.patch as usize];
        let triangles = |side: &Side| {
            let range = &patch(side).triangles;
            let all = made.triangles[range.start as usize..range.end as usize].iter();
            all.map(|corners| corners.map(|corner| Point::from(made.points[corner as usize])))
        };
        if let ([front], [back]) = (fronts, backs) {
            touches.push((front, back, triangles(front).map(|at| normal(at).length()).sum::<f64>() / 2.0));
            continue;
        }
        let out = Point(patch(&plane[0]).normal);
        let (projection, slant) = (Projection::along(out), out[out.longest_axis()].abs());
        let flat = |at: [Point; 3]| {
            let [a, b, c] = at.map(|corner| projection.of(corner));
            if turn(a, b, c) < 0.0 { [a, c, b] } else { [a, b, c] }
        };
        let around = |side| Bounds::around(triangles(side).flatten()).grown(4.0 * tolerance);
        let boxes: Vec<_> = backs.iter().map(around).collect();
        for front in fronts.iter().filter(|_| slant > 0.0) {
            let bounds = around(front);
            for (back, other) in backs.iter().zip(&boxes).filter(|(_, other)| other.meets(&bounds)) {
                let shared = |one| triangles(back).map(|other| overlap(one, flat(other))).sum::<f64>();
                let area = triangles(front).map(flat).map(shared).sum::<f64>() / (2.0 * slant);
                // Less is what rounding leaves along an edge that they share.
                if area > 2.0 * tolerance * bounds.size().length().min(other.size().length()) {
                    touches.push((front, back, area));
                }
            }
        }
    }
    for (front, back, area) in touches.into_iter().filter(|touch| touch.2 > 0.0) {
        for (own, other) in [(front, back), (back, front)].into_iter().filter(|_| front.piece != back.piece) {
            let piece = &mut made.pieces[own.piece as usize];
            piece.patches[own.patch as usize].neighbours.push(other.piece);
            piece.neighbours.push((other.piece, area));
        }
    }
    for piece in &mut made.pieces {
        piece.neighbours.sort_by_key(|neighbour| neighbour.0);
        piece.neighbours.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 += next.1).is_some());
    }
}
