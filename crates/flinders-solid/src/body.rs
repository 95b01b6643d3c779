//! Bodies: the regions of a model that each get a pattern of their own, as polyhedra.

use alloc::{vec, vec::Vec};

use hashbrown::HashMap;

use crate::arrange::{Arrangement, Probe, Soup, SoupTriangle, VOID};
use crate::clip::{Edge, Faces, Origin, Polyhedron};
use crate::edges::each_bundle;
use crate::flats::Flats;
use crate::mend::Part;
use crate::sets::{Buckets, NONE};
use crate::space::{Bounds, Point, near_middle, normal};
use crate::tree::Tree;
use crate::welder::Welder;
use crate::{Model, Pattern, Stuff};

/// Each part is tried against each body, so there are no more than this.
const MOST_BODIES: usize = 256;

pub(crate) struct Body {
    pub stuff: u32,
    /// Its number in the [`Probe`].
    pub owner: u32,
    pub shape: Polyhedron,
    pub area: f64,
    /// The soup's triangles that have some of its boundary, in order.
    pub triangles: Vec<u32>,
    /// Whether it has a cavity, or is the wall of one.
    pub is_hollow: bool,
}

pub(crate) struct Bodies {
    pub list: Vec<Body>,
    pub faces: Faces,
    pub soup: Soup,
    pub probe: Probe,
    /// The soup's triangles that are one face, by the first of them.
    pub alike: Buckets,
    /// See [`Flats::other_halves`].
    pub other_halves: Vec<u32>,
    pub tolerance: f64,
}

impl Bodies {
    /// `parts` are in order, from the largest.
    pub(crate) fn new(
        model: &Model<'_>,
        stuffs: &[Stuff],
        parts: Vec<Part>,
        pieces: u32,
        tolerance: f64,
    ) -> Option<Self> {
        let (owners, leaders) = group(&parts, stuffs, pieces);
        let mut soup = Soup::default();
        for ((part, &body), number) in parts.iter().zip(&owners).zip(0..) {
            let first = soup.points.len() as u32;
            soup.points.extend_from_slice(&part.points);
            soup.triangles.extend(part.triangles.iter().map(|triangle| SoupTriangle {
                corners: triangle.corners.map(|corner| corner + first),
                source: triangle.source,
                part: number,
                body,
            }));
        }
        let hollow: Vec<_> = leaders.iter().map(|&part| stuffs[parts[part].stuff as usize].wall > 0.0).collect();
        let arrangement = (!leaders.is_empty()).then(|| soup.arrange(&hollow, tolerance))??;
        let Flats { firsts, other_halves } = Flats::find(model, &soup, &arrangement.twins, tolerance);
        let (faces, mut list) = bound(&soup, &arrangement, &firsts, leaders.len(), tolerance);
        for (body, &leader) in list.iter_mut().zip(&leaders) {
            (body.stuff, body.is_hollow) = (parts[leader].stuff, parts[leader].is_hollow);
        }
        let mut probe = arrangement.probe;
        for film in list.extract_if(.., |body| body.shape.volume(&faces) <= body.area * tolerance / 4.0) {
            film.triangles.iter().for_each(|&triangle| probe.is_bare[triangle as usize] = true);
        }
        let alike = Buckets::new(firsts.len(), firsts.iter().copied());
        (!list.is_empty()).then_some(Self { list, faces, soup, probe, alike, other_halves, tolerance })
    }

    /// The model's triangles that bound none of them.
    pub(crate) fn left_out(&self) -> impl Iterator<Item = u32> {
        let mut is_used = vec![false; self.soup.triangles.len()];
        self.list.iter().flat_map(|body| &body.triangles).for_each(|&triangle| is_used[triangle as usize] = true);
        let unused = self.soup.triangles.iter().zip(is_used).filter(|(_, is_used)| !is_used);
        unused.map(|(triangle, _)| triangle.source).filter(|&source| source != NONE)
    }

    /// For each of the model's triangles, whether all of it is known to be in them or on them.
    pub(crate) fn covered(&self, count: usize) -> Vec<bool> {
        let mut is_covered = vec![false; count];
        for wanted in [false, true] {
            for (triangle, _) in self.soup.triangles.iter().zip(&self.probe.is_bare).filter(|(_, it)| **it == wanted) {
                is_covered.get_mut(triangle.source as usize).into_iter().for_each(|is_covered| *is_covered = !wanted);
            }
        }
        is_covered
    }

    /// Whether a triangle is inside them at its middle and near each corner.
    pub(crate) fn bury(&self, corners: [Point; 3]) -> bool {
        self.probe.holds(near_middle(corners)) && self.soundings(corners, 0.02).all(|share| share > 0.95)
    }

    /// Whether some of a triangle is neither in them nor on them.
    pub(crate) fn miss(&self, corners: [Point; 3]) -> bool {
        self.soundings(corners, 0.3).any(|share| share == 0.0)
    }

    /// How much of a short line through a triangle is inside them: at its middle, and at each corner moved towards that.
    fn soundings(&self, [a, b, c]: [Point; 3], inwards: f64) -> impl Iterator<Item = f64> {
        let (middle, axis) = (near_middle([a, b, c]), normal([a, b, c]).longest_axis());
        [middle, a, b, c].into_iter().map(move |corner| {
            let (point, mut depth, margin) = (corner.towards(middle, inwards), 0.0, 8.0 * self.tolerance);
            self.probe.chords(point, axis, margin, |_, [from, to]| {
                depth += (to[axis].min(point[axis] + margin) - from[axis].max(point[axis] - margin)).max(0.0);
            });
            depth / (2.0 * margin)
        })
    }
}

/// Each part's body, and each body's first part. A plank or a limb is a body, but a nail goes with what it is in.
fn group(parts: &[Part], stuffs: &[Stuff], pieces: u32) -> (Vec<u32>, Vec<usize>) {
    let area: f64 = parts.iter().filter(|part| !part.is_void).map(|part| part.area).sum();
    let (mut owners, mut leaders) = (Vec::new(), Vec::<usize>::new());
    for (index, part) in parts.iter().enumerate() {
        let shared = |body: &usize| {
            let (own, other) = (&part.bounds, &parts[leaders[*body]].bounds);
            let common = Bounds { min: own.min.zip(other.min, f64::max), max: own.max.zip(other.max, f64::min) };
            common.size().0.iter().sum::<f64>()
        };
        let kin = (0..leaders.len()).rev().filter(|&body| parts[leaders[body]].stuff == part.stuff);
        let is_alone = !matches!(stuffs[part.stuff as usize].pattern, Pattern::Lumps | Pattern::Bricks { .. })
            && part.volume > 0.0
            && part.area * f64::from(pieces) > 0.6 * area
            && leaders.len() < MOST_BODIES.min(pieces as usize);
        owners.push(match kin.max_by(|a, b| shared(a).total_cmp(&shared(b))) {
            _ if part.is_void => VOID,
            Some(body) if !is_alone => body as u32,
            _ => {
                leaders.push(index);
                leaders.len() as u32 - 1
            }
        });
    }
    (owners, leaders)
}

/// Pairs the stretches that bound each body into the edges of its polyhedron.
fn bound(soup: &Soup, arrangement: &Arrangement, firsts: &[u32], count: usize, tolerance: f64) -> (Faces, Vec<Body>) {
    // Wide enough to close the slivers that swelling left.
    let mut welder = Welder::new(3.0 * tolerance, arrangement.points.len());
    let numbers: Vec<u32> = arrangement.points.iter().map(|&point| welder.number(point)).collect();
    let (mut faces, mut exposed, mut others) = (Faces::default(), vec![NONE; firsts.len()], HashMap::new());
    let mut halves = vec![(Vec::new(), Vec::new(), Vec::new()); count];
    let (junctions, mut stops) = (Junctions::new(soup, arrangement, &numbers, &welder.points), Vec::new());
    for stretch in &arrangement.stretches {
        let (first, [from, to]) = (firsts[stretch.triangle as usize], stretch.ends.map(|end| numbers[end as usize]));
        if from == to {
            continue;
        }
        let is_outside = stretch.front == NONE;
        let face = match is_outside {
            true => &mut exposed[first as usize],
            false => others.entry([first, stretch.back, stretch.front]).or_insert(NONE),
        };
        if *face == NONE {
            let origin = match soup.triangles[first as usize].source {
                NONE => Origin::Inside,
                _ if is_outside => Origin::Surface(first),
                _ => Origin::Contact(first),
            };
            *face = faces.add(normal(soup.at(first)), soup.at(first)[0], origin);
        }
        junctions.along([from, to], 3.0 * tolerance, &mut stops);
        for (body, side) in [(stretch.back, 0), (stretch.front, 1)] {
            if let Some((edges, sides, triangles)) = halves.get_mut(body as usize) {
                edges.extend(stops.windows(2).map(|ends| [ends[side], ends[1 - side]]));
                sides.resize(edges.len(), *face ^ side as u32);
                triangles.extend((triangles.last() != Some(&stretch.triangle)).then_some(stretch.triangle));
            }
        }
    }
    let body = |((edges, sides, mut triangles), owner): ((Vec<_>, Vec<_>, Vec<u32>), u32)| {
        triangles.sort_unstable();
        triangles.dedup();
        let shape = pair(&edges, &sides, &welder);
        Body { stuff: 0, owner, area: shape.area(&faces), shape, triangles, is_hollow: false }
    };
    let list = halves.into_iter().zip(0..).map(body).collect();
    (faces, list)
}

/// The points of the triangles that cross others. Where parts are flush, a face of no width is left between edges that
/// lie along each other. Once each stops at the points of the other, they cancel.
struct Junctions<'a> {
    points: &'a [Point],
    is_one: Vec<bool>,
    list: Vec<u32>,
    tree: Tree,
}

impl<'a> Junctions<'a> {
    fn new(soup: &Soup, arrangement: &Arrangement, numbers: &[u32], points: &'a [Point]) -> Self {
        let (mut is_crossed, mut is_one) = (vec![false; soup.triangles.len()], vec![false; points.len()]);
        for stretch in &arrangement.stretches {
            is_crossed[stretch.triangle as usize] |= stretch.ends[0] as usize >= soup.points.len();
        }
        for stretch in arrangement.stretches.iter().filter(|stretch| is_crossed[stretch.triangle as usize]) {
            is_one[numbers[stretch.ends[0] as usize] as usize] = true;
        }
        let list: Vec<_> = (0..points.len() as u32).filter(|&point| is_one[point as usize]).collect();
        let tree = Tree::new(&list.iter().map(|&point| Bounds::around([points[point as usize]])).collect::<Vec<_>>());
        Self { points, is_one, list, tree }
    }

    /// An edge's ends, with the junctions on it between them. They are the same whichever way it runs.
    fn along(&self, [from, to]: [u32; 2], reach: f64, stops: &mut Vec<u32>) {
        let (first, last) = (from.min(to), from.max(to));
        let [start, end] = [first, last].map(|point| self.points[point as usize]);
        let share = |point: u32| (self.points[point as usize] - start).dot(end - start) / (end - start).squared();
        stops.clear();
        stops.push(first);
        if self.is_one[from as usize] && self.is_one[to as usize] {
            self.tree.search(&Bounds::around([start, end]).grown(reach), |index| {
                let (point, share) = (self.list[index as usize], share(self.list[index as usize]));
                let is_on = (start.towards(end, share) - self.points[point as usize]).squared() <= reach * reach;
                stops.extend((is_on && point != last && 0.0 < share && share < 1.0).then_some(point));
            });
            stops[1..].sort_by(|&a, &b| share(a).total_cmp(&share(b)));
        }
        stops.push(last);
        if from > to {
            stops.reverse();
        }
    }
}

fn pair(halves: &[[u32; 2]], sides: &[u32], welder: &Welder) -> Polyhedron {
    let (mut shape, mut renumbered) = (Polyhedron::default(), vec![NONE; welder.points.len()]);
    let (mut forwards, mut backwards) = (Vec::new(), Vec::new());
    each_bundle(halves, welder.points.len(), |bundle| {
        let ends = halves[bundle[0] as usize];
        for &half in bundle {
            let is_forwards = halves[half as usize] == ends;
            let (own, other) =
                if is_forwards { (&mut forwards, &mut backwards) } else { (&mut backwards, &mut forwards) };
            // An edge with one face on both sides is no edge.
            match other.iter().position(|&side| side == sides[half as usize]) {
                Some(twin) => _ = other.swap_remove(twin),
                None => own.push(sides[half as usize]),
            }
        }
        for (left, right) in forwards.drain(..).zip(backwards.drain(..)) {
            let [from, to] = ends.map(|end| {
                if renumbered[end as usize] == NONE {
                    renumbered[end as usize] = shape.points.len() as u32;
                    shape.points.push(welder.points[end as usize]);
                }
                renumbered[end as usize]
            });
            shape.edges.push(Edge { from, to, left, right });
        }
    });
    shape
}
