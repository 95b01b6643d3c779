//! Watching a world's pieces from step to step.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use flinders::{DrawList, FlightId, World};

use crate::{Level, Piece, Shape, filled_twice, unheld};

/// Pieces have this long to get out of whatever their model stood in.
const FIRST_SECONDS: f64 = 0.25;

/// What has been seen. Depths are shares of a piece's size, and lengths are in metres.
#[derive(Clone, Debug, Default)]
pub struct Findings {
    /// How many pieces there have been.
    pub pieces: usize,
    /// The deepest that one has been in the level while it moved.
    pub moving_depth: f32,
    /// How many have been over a tenth in.
    pub deep_while_moving: usize,
    /// The deepest that one is at rest.
    pub resting_depth: f32,
    /// How many have gone through the level.
    pub passed_through: usize,
    /// How many have ended.
    pub ended: usize,
    /// The most that one has moved in a step in which it fell asleep, or while it slept.
    pub last_move: f32,
    /// How many were awake five seconds after they were thrown.
    pub slow: usize,
    /// How many were awake five seconds after they were thrown and had last fallen a metre.
    pub late: usize,
    /// How many are awake.
    pub awake: usize,
    /// How many sleep with nothing under them.
    pub floating: usize,
    /// How many sleep and would topple.
    pub toppling: usize,
    /// The share of the sleepers' volume that is in another.
    pub filled_twice: f32,
    /// The height of the sleepers' centre of volume: half that of a heap in a pit.
    pub mean_height: f32,
}

impl Findings {
    /// Takes in what was seen in another world. The heaps' height is not kept.
    pub fn add(&mut self, other: &Self) {
        self.pieces += other.pieces;
        self.filled_twice += (other.filled_twice - self.filled_twice) * other.pieces as f32 / self.pieces as f32;
        self.deep_while_moving += other.deep_while_moving;
        self.passed_through += other.passed_through;
        self.ended += other.ended;
        self.slow += other.slow;
        self.late += other.late;
        self.awake += other.awake;
        self.floating += other.floating;
        self.toppling += other.toppling;
        self.moving_depth = self.moving_depth.max(other.moving_depth);
        self.resting_depth = self.resting_depth.max(other.resting_depth);
        self.last_move = self.last_move.max(other.last_move);
    }

    /// Each way in which they fall short of what the manual promises.
    pub fn faults(&self) -> Vec<&'static str> {
        let faults = [
            (self.moving_depth > 0.1, "deep while moving"),
            (self.resting_depth > 0.03, "deep at rest"),
            (self.passed_through > 0, "passed through"),
            (self.last_move >= 0.01, "jumped"),
            (self.floating > 0, "floating"),
            (self.toppling > 0, "toppling"),
            (self.filled_twice >= 0.03, "filled twice"),
            (100 * self.slow > self.pieces || self.awake > 0, "restless"),
        ];
        faults.into_iter().filter_map(|(is_so, fault)| is_so.then_some(fault)).collect()
    }
}

struct Seen {
    piece: Piece,
    born: f64,
    was_deep: bool,
    /// The time and the height at which it was thrown, or had last fallen a metre.
    fall: (f64, f32),
    /// From its throw, and from that fall.
    was_timed: [bool; 2],
    axes: [[f32; 3]; 3],
    translation: [f32; 3],
}

/// It expects a world that draws only pieces.
pub struct Watch<'a> {
    level: &'a Level,
    list: DrawList,
    shapes: HashMap<(u64, u32), Arc<Shape>>,
    seen: BTreeMap<FlightId, Seen>,
    findings: Findings,
}

impl<'a> Watch<'a> {
    /// For pieces on a level.
    pub fn new(level: &'a Level) -> Self {
        Self {
            level,
            list: DrawList::default(),
            shapes: HashMap::new(),
            seen: BTreeMap::new(),
            findings: Findings::default(),
        }
    }

    /// To be called after each step.
    pub fn look(&mut self, world: &World) {
        world.draw(&mut self.list);
        let (findings, now) = (&mut self.findings, world.seconds());
        for (flight, drawn) in world.flights().zip(&self.list.meshes) {
            let (is_resting, flinders::Transform { axes, translation }) = (flight.is_resting(), drawn.transform);
            let known = self.seen.get_mut(&flight.id());
            let is_same = known.as_ref().is_some_and(|seen| (seen.axes, seen.translation) == (axes, translation));
            let mut place = || {
                let shape = self.shapes.entry((drawn.mesh.key(), drawn.triangles.start));
                Piece::new(
                    shape.or_insert_with(|| Shape::new(&drawn.mesh, drawn.triangles.clone()).into()),
                    &drawn.transform,
                )
            };
            let Some(seen) = known else {
                let (fall, was_timed) = ((now, flight.position()[1]), [false; 2]);
                let seen = Seen { piece: place(), born: now, was_deep: false, fall, was_timed, axes, translation };
                self.seen.insert(flight.id(), seen);
                continue;
            };
            if flight.position()[1] < seen.fall.1 - 1.0 {
                seen.fall = (now, flight.position()[1]);
            }
            let counts = [(seen.born, &mut findings.slow), (seen.fall.0, &mut findings.late)];
            for ((since, count), was_timed) in counts.into_iter().zip(&mut seen.was_timed) {
                *count += usize::from(now - since >= 5.0 && !std::mem::replace(was_timed, true) && !is_resting);
            }
            if is_same {
                continue;
            }
            let piece = place();
            findings.passed_through += usize::from(self.level.was_passed(&seen.piece, &piece));
            if is_resting {
                findings.last_move = findings.last_move.max(piece.distance_from(&seen.piece));
            } else if now - seen.born > FIRST_SECONDS {
                let depth = self.level.depth(&piece);
                findings.moving_depth = findings.moving_depth.max(depth);
                findings.deep_while_moving += usize::from(depth > 0.1 && !std::mem::replace(&mut seen.was_deep, true));
            }
            (seen.piece, seen.axes, seen.translation) = (piece, axes, translation);
        }
    }

    /// The pieces that a world has now, as they were last seen.
    pub fn pieces(&self, world: &World) -> Vec<Piece> {
        world.flights().map(|flight| self.seen[&flight.id()].piece.clone()).collect()
    }

    /// All that was seen, with how things lie now.
    pub fn finish(&self, world: &World) -> Findings {
        let (pieces, is_resting): (_, Vec<_>) =
            (self.pieces(world), world.flights().map(|flight| flight.is_resting()).collect());
        let sleepers: Vec<_> =
            pieces.iter().zip(&is_resting).filter(|(_, rests)| **rests).map(|(piece, _)| piece.clone()).collect();
        let [floating, leaning] = unheld(&pieces, |index| is_resting[index], self.level);
        let (floating, toppling) =
            (floating.len(), leaning.iter().filter(|&&it| falls(world, it, pieces[it].size)).count());
        Findings {
            pieces: self.seen.len(),
            ended: self.seen.len() - pieces.len(),
            awake: pieces.len() - sleepers.len(),
            resting_depth: sleepers.iter().map(|piece| self.level.depth(piece)).fold(0.0, f32::max),
            filled_twice: filled_twice(&sleepers),
            mean_height: sleepers.iter().map(|piece| piece.centre.y * piece.volume()).sum::<f32>()
                / sleepers.iter().map(Piece::volume).sum::<f32>(),
            floating,
            toppling,
            ..self.findings.clone()
        }
    }
}

/// Friction can hold a piece whose centre is outside its footing. This says whether one falls when it is kept awake.
fn falls(world: &World, index: usize, size: f32) -> bool {
    let Some(flight) = world.flights().nth(index) else { return false };
    let mut later = world.clone();
    while later.seconds() < world.seconds() + 1.0 && later.apply_impulse(flight.id(), [0.0, -1e-6, 0.0], None).is_ok() {
        later.step();
    }
    later.flight(flight.id()).is_none_or(|then| flight.position()[1] - then.position()[1] > 0.03 * size)
}
