//! The project's own props and levels, in metres.

use std::f32::consts::TAU;

use flinders::{Error, Mesh};

/// Triangles, as they are gathered.
#[derive(Default)]
struct Soup {
    points: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
}

impl Soup {
    /// A sheet of quads. It faces the side from which rows go to the right and columns up.
    fn sheet(&mut self, rows: u32, columns: u32, place: impl Fn(u32, u32) -> [f32; 3]) {
        let first = self.points.len() as u32;
        self.points.extend(
            (0..=rows).flat_map(|row| (0..=columns).map(move |column| (row, column))).map(|(r, c)| place(r, c)),
        );
        for corner in (0..rows).flat_map(|row| (0..columns).map(move |column| first + row * (columns + 1) + column)) {
            let next = corner + columns + 1;
            self.triangles.extend([[corner, next, next + 1], [corner, next + 1, corner + 1]]);
        }
    }

    /// An outline of radii and heights, from the bottom up, turned about y.
    fn lathe(&mut self, sides: u32, outline: &[[f32; 2]]) {
        self.sheet(sides, outline.len() as u32 - 1, |side, ring| {
            let ((sin, cos), [radius, y]) =
                (((side % sides) as f32 * TAU / sides as f32).sin_cos(), outline[ring as usize]);
            [radius * sin, y, radius * cos]
        });
    }

    fn block(&mut self, least: [f32; 3], size: [f32; 3]) {
        for (axis, side) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
            self.sheet(1, 1, |row, column| {
                let mut corner = if side == 1 { [side, row, column] } else { [side, column, row] };
                corner.rotate_right(axis);
                [0, 1, 2].map(|axis| least[axis] + size[axis] * corner[axis] as f32)
            });
        }
    }

    fn build(&self) -> Result<Mesh, Error> {
        Mesh::from_triangles(&self.points, &self.triangles)
    }
}

/// A barrel with hoops, an urn on a foot and a crate of slats: each about a metre, of 500 to 1,500 triangles.
pub fn props() -> Result<[Mesh; 3], Error> {
    let (mut barrel, mut urn, mut slatted) = (Soup::default(), Soup::default(), Soup::default());
    let staves = (0..=14u8).map(|ring| f32::from(ring) / 14.0);
    let staves =
        staves.zip(0..).map(|(y, ring)| [0.36 + 0.4 * y * (1.0 - y) + if ring % 4 == 1 { 0.012 } else { 0.0 }, y]);
    barrel.lathe(20, &[[0.0, 0.0]].into_iter().chain(staves).chain([[0.33, 0.97], [0.0, 0.97]]).collect::<Vec<_>>());
    let belly = (0..=16u8)
        .map(|ring| f32::from(ring) / 16.0)
        .map(|along| [0.2 + 0.26 * (3.3 * along).sin(), 0.12 + 0.8 * along]);
    let foot = [[0.0, 0.0], [0.3, 0.0], [0.3, 0.06]].into_iter();
    urn.lathe(24, &foot.chain(belly).chain([[0.24, 1.0], [0.0, 1.0]]).collect::<Vec<_>>());
    slatted.block([-0.44, 0.01, -0.44], [0.88; 3]);
    for (slat, side) in (0..11u8).flat_map(|slat| [-0.46, 0.43].map(|side| (f32::from(slat) * 0.082, side))) {
        slatted.block([-0.45, slat, side], [0.9, 0.07, 0.03]);
        slatted.block([side, slat, -0.45], [0.03, 0.07, 0.9]);
    }
    Ok([barrel.build()?, urn.build()?, slatted.build()?])
}

/// Half the side of a [`yard`].
pub fn yard_reach(area: u8) -> f32 {
    (8.0 * f32::from(area).sqrt()).round() * 5.0
}

/// Gently uneven ground with walls and flights of stairs, in a wall: about 30,000 triangles for each unit of area.
pub fn yard(area: u8) -> Result<Mesh, Error> {
    let (mut soup, reach) = (Soup::default(), yard_reach(area));
    let plots = reach as u32 / 5;
    let cells = 13 * plots;
    soup.sheet(cells, cells, |row, column| {
        let [z, x] = [row, column].map(|line| reach * (2.0 * line as f32 / cells as f32 - 1.0));
        [x, 0.12 * (0.5 * x).sin() * (0.6 * z).cos() + 0.03 * (1.7 * x + 1.3 * z).sin(), z]
    });
    for plot in 0..plots * plots {
        let [x, z] = [plot % plots, plot / plots].map(|line| line as f32 * 10.0 - reach);
        soup.block([x, -0.5, z], [6.0, 3.0, 0.3]);
        soup.block([x, -0.5, z], [0.3, 3.0, 6.0]);
        for stair in (0..9u8).map(f32::from) {
            soup.block([x + 0.3 + 0.28 * stair, -0.5, z + 0.3], [0.28, 2.2 - 0.18 * stair, 2.5]);
        }
    }
    for side in [-reach - 0.3, reach] {
        soup.block([-reach, -0.5, side], [2.0 * reach, 5.0, 0.3]);
        soup.block([side, -0.5, -reach], [0.3, 5.0, 2.0 * reach]);
    }
    soup.build()
}

/// Flat ground at 0.
pub fn flat() -> Result<Mesh, Error> {
    let mut soup = Soup::default();
    soup.sheet(1, 1, |row, column| [column as f32 * 200.0 - 100.0, 0.0, row as f32 * 200.0 - 100.0]);
    soup.build()
}

/// Four walls round a square about the origin, on flat ground.
pub fn pit(side: f32, height: f32) -> Result<Mesh, Error> {
    let (mut soup, outer) = (Soup::default(), side / 2.0 + 0.5);
    soup.block([-40.0, -1.0, -40.0], [80.0, 1.0, 80.0]);
    for wall in [-outer, side / 2.0] {
        soup.block([-outer, 0.0, wall], [2.0 * outer, height, 0.5]);
        soup.block([wall, 0.0, -outer], [0.5, height, 2.0 * outer]);
    }
    soup.build()
}

/// Sixteen stairs that go up along x from -2, each a block of its own, on flat ground.
pub fn stairs() -> Result<Mesh, Error> {
    let mut soup = Soup::default();
    soup.block([-40.0, -1.0, -40.0], [80.0, 1.0, 80.0]);
    for stair in (0..16u8).map(f32::from) {
        soup.block([0.25 * stair - 2.0, 0.0, -5.0], [0.25, 0.125 * (stair + 1.0), 10.0]);
    }
    soup.build()
}

/// The `index`th of some points that spread evenly over a square, from -1 to 1.
pub fn spread(index: u32) -> [f32; 2] {
    [0.754_877_67, 0.569_840_3].map(|step: f64| ((0.5 + step * f64::from(index)).fract() * 2.0 - 1.0) as f32)
}
