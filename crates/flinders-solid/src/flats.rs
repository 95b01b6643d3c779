//! Which triangles are one flat face. A crack crosses a face with no corner between its triangles.

use alloc::{vec, vec::Vec};

use crate::arrange::Soup;
use crate::sets::NONE;
use crate::space::normal;
use crate::{Likeness, Model};

/// The most triangles that are taken as one face.
const MOST_IN_FACE: usize = 64;

/// Each has an entry for each of the soup's triangles.
pub(crate) struct Flats {
    /// The first triangle of its face.
    pub firsts: Vec<u32>,
    /// For the first half of a quad whose halves are only [near](Likeness::Near), the model's triangle of the second.
    pub other_halves: Vec<u32>,
}

impl Flats {
    /// A skin's triangles stay apart, since each says whose limb it is.
    pub(crate) fn find(model: &Model<'_>, soup: &Soup, twins: &[u32], tolerance: f64) -> Self {
        let (mut firsts, mut other_halves) = (vec![NONE; soup.triangles.len()], vec![NONE; soup.triangles.len()]);
        let mut found = Vec::new();
        // A face has the plane and the shading of its first triangle, which are surest for a large one.
        let size = |triangle: u32| (normal(soup.at(triangle)).squared() as f32).to_bits() >> 20;
        let mut order = Vec::from_iter((0..firsts.len() as u32).map(|triangle| (!size(triangle), triangle)));
        order.sort_unstable();
        for (_, first) in order {
            if firsts[first as usize] != NONE {
                continue;
            }
            let (at, source) = (soup.at(first), soup.triangles[first as usize].source);
            let up = normal(at).unit();
            let likeness = |triangle: u32| {
                let (other, corners) = (soup.triangles[triangle as usize].source, soup.at(triangle));
                let is_level = model.joints.is_empty()
                    && corners.iter().all(|&corner| (corner - at[0]).dot(up).abs() <= tolerance / 2.0)
                    && normal(corners).dot(up) > 0.0;
                match is_level {
                    true if source == other => Likeness::Same,
                    true if source.max(other) != NONE => (model.likeness)(source, other),
                    _ => Likeness::Unlike,
                }
            };
            firsts[first as usize] = first;
            found.clear();
            found.push(first);
            let (mut next, mut half) = (0, (0.0, NONE));
            while let Some(&triangle) = found.get(next).filter(|_| found.len() < MOST_IN_FACE) {
                next += 1;
                for (edge, &twin) in twins[3 * triangle as usize..][..3].iter().enumerate() {
                    if twin == NONE || firsts[twin as usize / 3] != NONE {
                        continue;
                    }
                    let length = (at[(edge + 1) % 3] - at[edge]).squared();
                    match likeness(twin / 3) {
                        Likeness::Same => {
                            firsts[twin as usize / 3] = first;
                            found.push(twin / 3);
                        }
                        // The longest edge is the one that most cracks cross.
                        Likeness::Near if length > half.0 => half = (length, twin / 3),
                        _ => {}
                    }
                }
            }
            if found.len() == 1 && half.1 != NONE {
                firsts[half.1 as usize] = first;
                other_halves[first as usize] = soup.triangles[half.1 as usize].source;
            }
        }
        Self { firsts, other_halves }
    }
}
