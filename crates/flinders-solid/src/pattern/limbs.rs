//! Flesh: a seed in each limb, and one on either side of each joint, so that the crack between those two is the joint's plane.

use alloc::{collections::BTreeMap, vec::Vec};

use super::voronoi::Zone;
use super::{Cell, Label, Room, Site};
use crate::sets::NONE;
use crate::space::{Point, corners_at, normal};

/// Points, each with a weight.
#[derive(Default)]
struct Cloud {
    sum: Point,
    weight: f64,
}

impl Cloud {
    fn add(&mut self, point: Point, weight: f64) {
        self.sum += point * weight;
        self.weight += weight;
    }

    fn middle(&self) -> Point {
        self.sum * (1.0 / self.weight)
    }
}

pub(super) fn lay(site: &Site<'_>, room: &mut Room<'_>) -> Vec<Cell> {
    let (model, soup) = (site.model, &site.bodies.soup);
    let (mut limbs, mut joints) = (BTreeMap::<u16, Cloud>::new(), BTreeMap::<[u16; 2], Vec<[Point; 2]>>::new());
    let sources = site.body.triangles.iter().map(|&triangle| soup.triangles[triangle as usize].source);
    for corners in sources.filter(|&source| source != NONE).map(|source| model.triangles[source as usize]) {
        let at = corners_at(&corners.map(|corner| model.positions[corner as usize].into()), [0, 1, 2]);
        let follows = corners.map(|corner| model.joints[corner as usize]);
        for (corner, next) in [(0, 1), (1, 2), (2, 0)] {
            limbs.entry(follows[corner]).or_default().add(at[corner], normal(at).length() + 1.0);
            let [low, high] = if follows[corner] < follows[next] { [corner, next] } else { [next, corner] };
            if follows[low] != follows[high] {
                joints.entry([follows[low], follows[high]]).or_default().push([at[low], at[high]]);
            }
        }
    }
    let mut seeds: Vec<_> = limbs.iter().map(|(&limb, cloud)| (cloud.middle(), limb)).collect();
    for ([low, high], edges) in joints {
        let mut ring = Cloud::default();
        edges.iter().for_each(|&[from, to]| ring.add(from.towards(to, 0.5), 1.0));
        let (middle, [from, to]) = (ring.middle(), [low, high].map(|limb| limbs[&limb].middle()));
        let across = edges.iter().fold(Point::ZERO, |sum, &[from, to]| sum + (to - from).unit()).unit();
        let step = (across + (to - from).unit()).unit() * ((to - from).length() / 8.0);
        seeds.extend([(middle - step, low), (middle + step, high)]);
    }
    let cells = Zone::everywhere().cells(&seeds.iter().map(|seed| seed.0).collect::<Vec<_>>(), room);
    cells
        .into_iter()
        .zip(seeds)
        .filter_map(|(cell, (_, limb))| Some(Cell { label: Label::Limb(limb), ..cell? }))
        .collect()
}
