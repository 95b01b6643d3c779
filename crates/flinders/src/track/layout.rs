use alloc::{collections::VecDeque, sync::Arc, vec, vec::Vec};
use core::fmt;

use flinders_math::{Digest, Digester, Vector, digest};
use serde::{Deserialize, Serialize};

use super::fixed::{level, query_length, to_float, tracker_distance};
use super::graph::{Graph, Segment};
use super::pose::FixedPose;
use super::road::build_road;
use super::shape::{StoredFace, StoredTrack};
use super::surface::{FacePoint, FaceTree};
use super::{Face, Pose, TrackDef, Up};
use crate::Error;

/// The paths, faces and starts of a race track. It never changes, and is cheap to clone.
#[derive(Clone)]
pub struct Track(pub(super) Arc<Layout>);

pub(super) struct Layout {
    pub shape: StoredTrack,
    pub graph: Graph,
    pub surface: FaceTree,
    road: Vec<StoredFace>,
    key: u64,
}

/// A point of a link: where a driver is on the paths.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Tracker {
    /// An index into [`TrackDef::links`].
    pub link: u32,
    /// An index into that link's points.
    pub point: u32,
}

digest!(Tracker { link, point });

/// A point on a face.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Contact {
    /// The face's index.
    pub face: u32,
    /// The point.
    pub position: [f64; 3],
    /// A unit vector out of the face: upwards for ground, and back the way one came for a wall.
    pub normal: [f32; 3],
}

/// What a [`Track`] has worked out about a link.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct LinkInfo<'a> {
    /// From node to node.
    pub length: f64,
    /// The links that leave its end.
    pub next: &'a [u32],
    /// Whether the finish can be reached by way of it.
    pub leads_on: bool,
}

impl Track {
    /// The most path points, and the most nodes.
    pub const MAX_POINTS: usize = 1_000_000;
    /// The most faces that a definition may give.
    pub const MAX_FACES: usize = 4_000_000;

    /// Builds a track. Coordinates must be within ±16,777,216. What is wrong but can be raced on
    /// is left to [`problems`](Self::problems).
    pub fn new(def: &TrackDef) -> Result<Self, Error> {
        Self::from_stored(StoredTrack::new(def)?)
    }

    pub(crate) fn from_stored(shape: StoredTrack) -> Result<Self, Error> {
        shape.check()?;
        let graph = Graph::new(&shape)?;
        let road = build_road(&shape, &graph);
        let surface = FaceTree::new(shape.faces.iter().chain(&road));
        Ok(Self(Arc::new(Layout { key: Digester::of(&shape), shape, graph, surface, road })))
    }

    pub(crate) fn stored(&self) -> &StoredTrack {
        &self.0.shape
    }

    /// Its definition, with the numbers as they were rounded.
    pub fn to_def(&self) -> TrackDef {
        self.stored().to_def()
    }

    /// A hash of the contents.
    pub fn key(&self) -> u64 {
        self.0.key
    }

    /// Which axis is height.
    pub fn up(&self) -> Up {
        self.0.shape.up
    }

    /// The length of the shortest way round from the line, or to the end if it is not a circuit.
    pub fn lap_length(&self) -> f64 {
        to_float(self.0.graph.lap)
    }

    /// Whether the path comes back to the line. If not, a race is one run to its end.
    pub fn is_circuit(&self) -> bool {
        self.0.graph.closed
    }

    /// The links of the lap that [`lap_length`](Self::lap_length) measures, from the line on.
    pub fn lap_links(&self) -> &[u32] {
        &self.0.graph.route
    }

    /// A link's length and what follows it.
    pub fn link(&self, link: u32) -> Option<LinkInfo<'_>> {
        let span = self.0.graph.links.get(link as usize)?;
        Some(LinkInfo { length: to_float(span.length), next: self.0.graph.links_after(link), leads_on: span.leads_on })
    }

    /// A level pose on a link, heading along it, at a distance from its first node.
    pub fn pose_along(&self, link: u32, distance: f64) -> Option<Pose> {
        let graph = &self.0.graph;
        let along = query_length(distance).clamp(0, graph.links.get(link as usize)?.length);
        Some(FixedPose::upright(graph.point_at(link, along), graph.heading_at(link, along)).to_pose(self.up()))
    }

    /// Every face in order of index: the definition's, then the road built from the widths. That has
    /// a quad for each stretch, with corners left, right, next right and next left, then its walls.
    /// Triangles, each from the path to two points of the edge, round off the outside of a hairpin.
    pub fn faces(&self) -> impl Iterator<Item = Face> + '_ {
        self.0.shape.faces.iter().chain(&self.0.road).map(|face| face.to_face(self.up()))
    }

    /// The ground nearest in height to a point, no more than `above` over it or `below` under it.
    pub fn ground(&self, point: [f64; 3], above: f64, below: f64) -> Option<Contact> {
        let touch = self.0.surface.ground(self.up().query_in(point), query_length(above), query_length(below));
        touch.map(|touch| self.contact(touch))
    }

    /// The first wall on the straight line between two points.
    pub fn wall(&self, from: [f64; 3], to: [f64; 3]) -> Option<Contact> {
        self.0.surface.wall(self.up().query_in(from), self.up().query_in(to)).map(|touch| self.contact(touch))
    }

    fn contact(&self, FacePoint { face, position, normal }: FacePoint) -> Contact {
        Contact { face, position: self.up().point_out(position), normal: self.up().direction_out(normal) }
    }

    /// The nearest point of any link, by the greatest of the two level distances and four times
    /// the difference in height. Of equals, the first.
    pub fn nearest(&self, point: [f64; 3]) -> Tracker {
        self.0.nearest(0..self.0.shape.links.len() as u32, self.up().query_in(point))
    }

    /// Where a tracker is.
    pub fn point(&self, tracker: Tracker) -> Option<[f64; 3]> {
        self.0.point(tracker).map(|point| self.up().point_out(point))
    }

    /// The point after a tracker, for racing: after a link's last comes its end node.
    pub fn next_point(&self, tracker: Tracker) -> Option<[f64; 3]> {
        self.0.point(tracker).map(|_| self.up().point_out(self.0.next_point(tracker, false)))
    }

    /// The point after a tracker, for the put-back: after a link's last comes the first of the link
    /// that leaves its end node if there is only one, and otherwise that node.
    pub fn put_back_next_point(&self, tracker: Tracker) -> Option<[f64; 3]> {
        self.0.point(tracker).map(|_| self.up().point_out(self.0.next_point(tracker, true)))
    }
}

impl Layout {
    pub(super) fn face(&self, face: u32) -> Option<&StoredFace> {
        let given = &self.shape.faces;
        given.get(face as usize).or_else(|| self.road.get(face as usize - given.len()))
    }

    pub(super) fn face_count(&self) -> usize {
        self.shape.faces.len() + self.road.len()
    }

    pub(super) fn point(&self, Tracker { link, point }: Tracker) -> Option<Vector> {
        Some(self.shape.links.get(link as usize)?.points.get(point as usize)?.position.into())
    }

    fn next_point(&self, tracker: Tracker, for_put_back: bool) -> Vector {
        let over_the_node = || match self.graph.links_after(tracker.link) {
            &[link] if for_put_back => self.point(Tracker { link, point: 0 }),
            _ => None,
        };
        let node = self.shape.nodes[self.graph.link(tracker.link).to as usize].position;
        self.point(Tracker { point: tracker.point + 1, ..tracker }).or_else(over_the_node).unwrap_or(node.into())
    }

    /// How far along its link a tracker's point is.
    pub(super) fn along(&self, tracker: Tracker) -> i64 {
        let (segments, point) = (self.graph.segments_of(tracker.link), self.point(tracker));
        let later = &segments[segments.partition_point(|segment| segment.point < tracker.point)..];
        let from_it = later.iter().take(2).find(|segment| Some(segment.start) == point);
        from_it.map_or(self.graph.link(tracker.link).length, |segment| segment.along)
    }

    /// The classic put-back's heading. Where that would be a zero vector, the path's next one.
    pub(super) fn put_back_heading(&self, tracker: Tracker) -> Vector {
        let step = self.point(tracker).and_then(|point| level(self.next_point(tracker, true) - point));
        step.unwrap_or_else(|| self.graph.heading_at(tracker.link, self.along(tracker)))
    }

    /// Of those that are equally near, `tie` chooses by the offset, and then the first wins.
    fn nearest_of(&self, trackers: impl Iterator<Item = Tracker>, position: Vector, tie: fn(Vector) -> i64) -> Tracker {
        let points = trackers.filter_map(|tracker| Some((tracker, self.point(tracker)?)));
        let nearest = points.min_by_key(|&(_, point)| (tracker_distance(point, position), tie(point - position)));
        nearest.map_or_else(Tracker::default, |(tracker, _)| tracker)
    }

    pub(super) fn nearest(&self, links: impl Iterator<Item = u32>, position: Vector) -> Tracker {
        let points = |link: u32| {
            (0..self.shape.links[link as usize].points.len() as u32).map(move |point| Tracker { link, point })
        };
        self.nearest_of(links.flat_map(points), position, |_| 0)
    }

    /// The tracker of a car that is beside a segment.
    pub(super) fn tracker_beside(&self, segment: &Segment, position: Vector) -> Tracker {
        let link = segment.link;
        let around = (segment.point.saturating_sub(1)..segment.point + 3).map(|point| Tracker { link, point });
        let at_end = self.point(Tracker { link, point: segment.point + 1 }).is_none();
        let next = match self.graph.links_after(link) {
            &[link] if at_end => Some(Tracker { link, point: 0 }),
            _ => None,
        };
        // To a car that has fallen far, all the points near by are equally near.
        self.nearest_of(around.chain(next), position, |offset| offset.x.abs() + offset.z.abs())
    }

    /// The nearest point that the graph joins to a tracker. Of equals, the fewest links away.
    pub(super) fn search(&self, from: Tracker, position: Vector) -> Tracker {
        let (mut seen, mut order) = (vec![false; self.graph.nodes.len()], vec![from.link]);
        let mut queue = VecDeque::from([self.graph.link(from.link).to]);
        while let Some(node) = queue.pop_front() {
            if !core::mem::replace(&mut seen[node as usize], true) {
                let junction = &self.graph.nodes[node as usize];
                order.extend(junction.links_out.iter().filter(|&&link| self.graph.link(link).connected));
                queue.extend(junction.links_out.iter().map(|&link| self.graph.link(link).to));
                queue.extend(junction.links_in.iter().map(|&link| self.graph.link(link).from));
            }
        }
        self.nearest(order.into_iter(), position)
    }
}

impl PartialEq for Track {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Digest for Track {
    fn digest(&self, digester: &mut Digester) {
        digester.word(self.key());
    }
}

impl fmt::Debug for Track {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Track({} links, lap {})", self.0.shape.links.len(), self.lap_length())
    }
}
