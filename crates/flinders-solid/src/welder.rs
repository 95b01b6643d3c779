//! Gives points that are nearly the same one number, and one whole position.

use alloc::vec::Vec;

use hashbrown::HashMap;

use crate::sets::NONE;
use crate::space::Point;

/// The side of a cell of the grid, in reaches. Most points are then well inside one cell.
const CELL: f64 = 32.0;
/// Puts every coordinate above zero, and the origin in the middle of a cell.
const SHIFT: f64 = 2_147_483_648.0;

pub(crate) struct Welder {
    pub points: Vec<Point>,
    reach: f64,
    /// The last point in each cell, and for each point the one before it there.
    newest: HashMap<[u32; 3], u32>,
    earlier: Vec<u32>,
}

impl Welder {
    pub(crate) fn new(reach: f64, room: usize) -> Self {
        let (points, earlier) = (Vec::with_capacity(room), Vec::with_capacity(room));
        Self { points, reach, newest: HashMap::with_capacity(room), earlier }
    }

    pub(crate) fn number(&mut self, point: Point) -> u32 {
        let (reach, scale) = (self.reach, 1.0 / (CELL * self.reach));
        let middle = (SHIFT * scale) as u32 as f64 + 0.4871;
        let cell = |by: f64| point.0.map(|value| ((value + by) * scale + middle) as u32);
        let (least, greatest) = (cell(-reach), cell(reach));
        for x in least[0]..greatest[0] + 1 {
            for y in least[1]..greatest[1] + 1 {
                for z in least[2]..greatest[2] + 1 {
                    let mut other = self.newest.get(&[x, y, z]).copied().unwrap_or(NONE);
                    while other != NONE {
                        if (self.points[other as usize] - point).squared() <= reach * reach {
                            return other;
                        }
                        other = self.earlier[other as usize];
                    }
                }
            }
        }
        let number = self.points.len() as u32;
        self.earlier.push(self.newest.insert(cell(0.0), number).unwrap_or(NONE));
        self.points.push(point.rounded().into());
        number
    }
}
