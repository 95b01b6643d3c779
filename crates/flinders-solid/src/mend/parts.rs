//! Divides a welded mesh into parts whose triangles agree on which side is out.

use alloc::{vec, vec::Vec};

use super::weld::Welded;
use super::{Part, Triangle};
use crate::Model;
use crate::edges::{each_bundle, of_triangles};
use crate::sets::{Buckets, NONE, Sets};
use crate::space::{Point, corners_at, normal};

/// With more solids than this round an edge, they are all one part.
const MOST_ON_EDGE: usize = 16;

/// Triangles joined by edges that just two of them have.
#[derive(Clone, Default)]
struct Patch {
    area: f64,
    /// The sum of its normals, which is as long as its area only if it is flat.
    facing: Point,
    /// Whether it has an edge of three or five triangles, and one of four or six.
    has_odd_edge: bool,
    has_even_edge: bool,
}

impl Patch {
    /// A fin on a surface, or a wall inside it: the surface is closed without it.
    fn is_extra(&self) -> bool {
        self.has_odd_edge && !self.has_even_edge && self.facing.length() >= 0.99 * self.area
    }
}

pub(super) fn of(mesh: &mut Welded, model: &Model<'_>) -> Vec<Part> {
    let edges = of_triangles(mesh.triangles.iter().map(|triangle| triangle.corners));
    let (mut twins, mut others) = (vec![NONE; edges.len()], Vec::new());
    each_bundle(&edges, mesh.points.len(), |bundle| match *bundle {
        [a, b] => (twins[a as usize], twins[b as usize]) = (b, a),
        _ => others.push(bundle.to_vec()),
    });
    let (patch_of, mut patches) = orient(mesh, &edges, &twins);
    for bundle in &others {
        for half in bundle {
            let patch = &mut patches[patch_of[*half as usize / 3] as usize];
            patch.has_odd_edge |= bundle.len() > 1 && bundle.len() % 2 == 1;
            patch.has_even_edge |= bundle.len() % 2 == 0;
        }
    }
    let mut joined = Sets::new(patches.len());
    for bundle in &others {
        let triangles = bundle.iter().map(|half| *half as usize / 3);
        let fins = triangles.filter(|&triangle| !patches[patch_of[triangle] as usize].is_extra());
        let ends = edges[bundle[0] as usize];
        join_round_edge(fins.map(|triangle| Fin::new(mesh, triangle, ends, patch_of[triangle])).collect(), &mut joined);
    }
    let (part_of, count) = joined.numbered();
    let by_part = Buckets::new(count, patch_of.iter().map(|&patch| part_of[patch as usize]));
    let repeats = Buckets::new(model.triangles.len(), mesh.repeats.iter().map(|repeat| repeat[0]));
    let mut renumbered = vec![(NONE, 0); mesh.points.len()];
    let part = |(members, number): (&[u32], u32)| {
        let mut points = Vec::new();
        let mut point = |old: u32| {
            if renumbered[old as usize].0 != number {
                renumbered[old as usize] = (number, points.len() as u32);
                points.push(mesh.points[old as usize]);
            }
            renumbered[old as usize].1
        };
        let (mut triangles, mut sources) = (Vec::with_capacity(members.len()), Vec::with_capacity(members.len()));
        for &member in members {
            let Triangle { corners, source } = mesh.triangles[member as usize];
            let copies = repeats.get(source).iter().map(|&repeat| mesh.repeats[repeat as usize][1]);
            sources.extend([source].into_iter().chain(copies));
            triangles.push(Triangle { corners: corners.map(&mut point), source });
        }
        let stuff = model.facets[sources[0] as usize].stuff;
        Part::new(points, triangles, sources, stuff)
    };
    by_part.iter().zip(0..).map(part).collect()
}

/// One of the triangles round an edge.
struct Fin {
    patch: u32,
    is_forwards: bool,
    /// Unit vectors: out of its front, and along it away from the edge.
    out: Point,
    away: Point,
}

impl Fin {
    fn new(mesh: &Welded, triangle: usize, [from, to]: [u32; 2], patch: u32) -> Self {
        let corners = mesh.triangles[triangle].corners;
        let is_forwards = (0..3).any(|corner| corners[corner] == from && corners[(corner + 1) % 3] == to);
        let (out, along) =
            (normal(corners_at(&mesh.points, corners)).unit(), mesh.points[to as usize] - mesh.points[from as usize]);
        Self { patch, is_forwards, out, away: out.cross(if is_forwards { along } else { -along }).unit() }
    }

    /// Grows with the angle behind it to another. Two that lie on each other are of solids that touch: a whole turn.
    fn angle_to(&self, other: &Self) -> f64 {
        let (cos, sin) = (self.away.dot(other.away), -self.out.dot(other.away));
        if sin > 1e-4 { 1.0 - cos } else { 3.0 + cos }
    }
}

/// Joins each triangle to the one that bounds the same wedge, so that solids which only share the edge stay apart.
fn join_round_edge(fins: Vec<Fin>, joined: &mut Sets) {
    let (mut forwards, mut backwards): (Vec<_>, Vec<_>) = fins.into_iter().partition(|fin| fin.is_forwards);
    if forwards.len() <= MOST_ON_EDGE {
        forwards.retain(|fin| {
            let own = backwards.iter().position(|other| other.patch == fin.patch);
            own.map(|own| backwards.swap_remove(own)).is_none()
        });
    }
    if forwards.len() != backwards.len() || forwards.len() > MOST_ON_EDGE {
        let all: Vec<_> = forwards.iter().chain(&backwards).collect();
        return all.windows(2).for_each(|pair| joined.join(pair[0].patch, pair[1].patch));
    }
    for fin in forwards {
        let next =
            (0..backwards.len()).min_by(|&a, &b| fin.angle_to(&backwards[a]).total_cmp(&fin.angle_to(&backwards[b])));
        next.into_iter().for_each(|next| joined.join(fin.patch, backwards.swap_remove(next).patch));
    }
}

/// Turns over the triangles that disagree with most of their patch. Gives each one's patch.
fn orient(mesh: &mut Welded, edges: &[[u32; 2]], twins: &[u32]) -> (Vec<u32>, Vec<Patch>) {
    let (mut patch_of, mut patches) = (vec![NONE; mesh.triangles.len()], Vec::new());
    let mut found = Vec::new();
    for seed in 0..mesh.triangles.len() {
        if patch_of[seed] != NONE {
            continue;
        }
        patch_of[seed] = patches.len() as u32;
        found.clear();
        found.push((seed, false));
        let (mut patch, mut turned_area, mut next) = (Patch::default(), 0.0, 0);
        while let Some(&(triangle, turned)) = found.get(next) {
            next += 1;
            let normal = normal(corners_at(&mesh.points, mesh.triangles[triangle].corners));
            let area = normal.length();
            patch.area += area;
            patch.facing += if turned { -normal } else { normal };
            turned_area += if turned { area } else { 0.0 };
            for half in 3 * triangle..3 * triangle + 3 {
                let twin = twins[half] as usize;
                if twins[half] != NONE && patch_of[twin / 3] == NONE {
                    patch_of[twin / 3] = patch_of[seed];
                    found.push((twin / 3, turned != (edges[half] == edges[twin])));
                }
            }
        }
        let seed_is_wrong = 2.0 * turned_area > patch.area;
        for &(triangle, _) in found.iter().filter(|found| found.1 != seed_is_wrong) {
            mesh.triangles[triangle].corners.swap(1, 2);
        }
        patches.push(patch);
    }
    (patch_of, patches)
}
