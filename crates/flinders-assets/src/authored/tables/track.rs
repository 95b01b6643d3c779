//! The tables of a track file.

use std::ops::RangeInclusive;

use super::{Axis, Either, VERSIONS};

const COORDINATE: RangeInclusive<f64> = -16_777_216.0..=16_777_216.0;
const WIDTH: RangeInclusive<f64> = 0.0..=2e6;
const HALF_WIDTH: RangeInclusive<f64> = 0.0..=1e6;
const VALUE: RangeInclusive<f64> = i32::MIN as f64..=i32::MAX as f64;

type Position = [f64; 3];
pub(in crate::authored) type Point = Either<Position, PointTable>;

tables! {
    TrackFileTable as "track file" {
        /// The version of the file's format.
        version: u32, in VERSIONS;
        /// The settings of the whole track.
        track: Option<TrackTable>;
        /// Where links meet.
        node: Option<Vec<NodeTable>>;
        /// One-way paths from node to node.
        link: Option<Vec<LinkTable>>;
        /// Ground and walls.
        face: Option<Vec<FaceTable>>;
        /// The grid, in order. Cars beyond these line up behind.
        start: Option<Vec<StartTable>>;
    }

    #[derive(Default)]
    TrackTable as "track" {
        /// The axis of height. Default: y.
        up: Option<Axis>;
        /// A metre in the file's units. Default: 1.
        metre: Option<f64>, in 0.001..=10_000.0;
        /// Of the road that is built. Default: 10 m, or 0 if there is a model or a ground face.
        width: Option<f64>, in WIDTH;
        /// Curves the paths, with points about this far apart.
        smooth: Option<f64>, in 0.001..=16_777_216.0;
        /// The node where laps begin. Default: the first.
        line: Option<String>;
        /// A model whose triangles are ground and walls.
        model: Option<String>;
        /// One closed loop, in place of nodes and links.
        points: Option<Vec<Point>>, in COORDINATE;
    }

    NodeTable as "node" {
        /// What links call it.
        name: String;
        /// Where it is.
        at: Position, in COORDINATE;
        /// A number of the game's own. Default: 0.
        value: Option<i32>, in VALUE;
    }

    LinkTable as "link" {
        /// The node that it leaves.
        from: String;
        /// The node that it leads to.
        to: String;
        /// The points between them.
        points: Option<Vec<Point>>, in COORDINATE;
        /// Of its road. Default: the track's.
        width: Option<f64>, in WIDTH;
        /// Whether it has a wall on each side. Default: false.
        walls: Option<bool>;
    }

    PointTable as "point" {
        /// Where it is.
        at: Position, in COORDINATE;
        /// Of the road there. Default: the link's.
        width: Option<f64>, in WIDTH;
        /// To the left edge. Default: half the width.
        left: Option<f64>, in HALF_WIDTH;
        /// To the right edge. Default: half the width.
        right: Option<f64>, in HALF_WIDTH;
        /// Whether the road is missing as far as the next point. Default: false.
        gap: Option<bool>;
        /// Whether there are walls as far as the next point. Default: as the link says.
        walls: Option<bool>;
        /// A number of the game's own. Default: 0.
        value: Option<i32>, in VALUE;
    }

    FaceTable as "face" {
        /// A convex polygon.
        corners: Vec<Position>, in COORDINATE;
        /// Whether it is a wall, and not ground. Default: false.
        wall: Option<bool>;
    }

    StartTable as "start" {
        /// Where the car stands.
        at: Position, in COORDINATE;
        /// The way that it faces. Default: along the path.
        forward: Option<[f32; 3]>, in -1e9..=1e9;
    }
}
