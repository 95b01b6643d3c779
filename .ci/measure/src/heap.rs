//! Pieces against each other.

use glam::{Vec2, Vec3A, Vec3Swizzles};

use crate::triangle::{Bounds, Triangle, places_near, winding};
use crate::{Level, Piece};

/// Points that are tried in each piece's box.
const SAMPLES: u16 = 100;
/// Things touch if they are within this share of the larger one's size: the deepest dent that each one's hulls fill.
const TOUCHING: f32 = 0.1;
/// A centre may be this share of its piece's size outside its footing: the depth that is allowed at rest.
const LEANING: f32 = 0.03;

/// For each piece, the others whose boxes come near its own.
fn neighbours(pieces: &[Piece]) -> Vec<Vec<usize>> {
    let bounds: Vec<_> = pieces.iter().map(|piece| piece.bounds.grow(TOUCHING * piece.size)).collect();
    let (mut order, mut found): (Vec<_>, _) = ((0..pieces.len()).collect(), vec![Vec::new(); pieces.len()]);
    order.sort_by(|&one, &other| bounds[one].0.x.total_cmp(&bounds[other].0.x));
    for (place, &one) in order.iter().enumerate() {
        let later = order[place + 1..].iter().take_while(|&&other| bounds[other].0.x <= bounds[one].1.x);
        for &other in later.filter(|&&other| bounds[one].meets(bounds[other])) {
            found[one].push(other);
            found[other].push(one);
        }
    }
    found
}

/// The share of the pieces' volume that is also in another piece.
pub fn filled_twice(pieces: &[Piece]) -> f32 {
    let holds = |piece: &Piece, point: Vec3A| {
        piece.volume() > 0.0
            && piece.bounds.meets(Bounds(point, point))
            && winding(piece.triangles(), point).abs() > 0.5
    };
    let mut twice = 0.0;
    for (index, (piece, near)) in pieces.iter().zip(neighbours(pieces)).enumerate() {
        // Roberts's sequence, which spreads points evenly.
        let spread =
            |sample: u16| (Vec3A::new(0.819_172, 0.671_044, 0.549_700) * f32::from(sample + index as u16 % 97)).fract();
        let Bounds(least, greatest) = piece.bounds;
        let points = (0..SAMPLES).map(|sample| least + (greatest - least) * spread(sample));
        let is_in_earlier = |point| near.iter().any(|&other| other < index && holds(&pieces[other], point));
        let count = points.filter(|&point| is_in_earlier(point) && holds(piece, point)).count();
        twice += count as f32 / f32::from(SAMPLES) * (greatest - least).element_product();
    }
    twice / pieces.iter().map(Piece::volume).sum::<f32>().max(1e-20)
}

/// Of the chosen pieces, those that no chain of others joins to the level, and then those that would topple: whose
/// centres are outside all that they touch, with nothing on them to weigh them down.
pub fn unheld(pieces: &[Piece], is_chosen: impl Fn(usize) -> bool, level: &Level) -> [Vec<usize>; 2] {
    let (mut grounded, mut touched, mut toppling) = (Vec::new(), vec![Vec::new(); pieces.len()], Vec::new());
    for (index, (piece, near)) in pieces.iter().zip(neighbours(pieces)).enumerate() {
        let (mut places, mut is_pinned, mut is_laden) = (Vec::new(), false, false);
        let mut touches = |others: &mut dyn Iterator<Item = Triangle>, distance: f32| {
            let (count, reach) = (places.len(), piece.bounds.grow(distance));
            for other in others.filter(|&other| Bounds::around(other).meets(reach)) {
                let reach = Bounds::around(other).grow(distance);
                for own in piece.triangles().filter(|&own| Bounds::around(own).meets(reach)) {
                    places_near(own, other, distance, &mut |place| places.push(place));
                }
            }
            places[count..].iter().map(|place: &Vec3A| place.y).reduce(f32::max)
        };
        let distance = TOUCHING * piece.size;
        if touches(&mut level.near(piece.bounds.grow(distance)).into_iter(), distance).is_some() {
            grounded.push(index);
        }
        for other in near {
            if let Some(top) = touches(&mut pieces[other].triangles(), distance.max(TOUCHING * pieces[other].size)) {
                is_laden |= pieces[other].centre.y > top;
                touched[other].push(index);
                is_pinned |= pieces[other].centre.y > piece.bounds.0.y;
            }
        }
        let is_wedged = places.iter().any(|place| place.y > piece.centre.y);
        let is_outside = |turn: u8| {
            let way = Vec2::from_angle(f32::from(turn) * std::f32::consts::TAU / 32.0);
            places.iter().all(|&place| (piece.centre - place).xz().dot(way) > LEANING * piece.size)
        };
        toppling.extend(
            (is_chosen(index) && (0..32).any(is_outside) && !is_laden && !(is_pinned && is_wedged)).then_some(index),
        );
    }
    let mut is_held = vec![false; pieces.len()];
    while let Some(index) = grounded.pop() {
        if !std::mem::replace(&mut is_held[index], true) {
            grounded.extend(&touched[index]);
        }
    }
    [(0..pieces.len()).filter(|&index| is_chosen(index) && !is_held[index]).collect(), toppling]
}
