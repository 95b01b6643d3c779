//! Where a level has ground to stand on. Heights are measured towards the sky.

use flinders::{DrawMesh, Mesh, Transform};

use super::Point;

/// Ground is looked for on a grid, with this many points to each side of the first place tried.
const REACH: i32 = 30;
const SIDE: usize = 2 * REACH as usize + 1;
/// The grid's spacing, in model sizes.
const SPACING: f32 = 0.5;
/// Pieces land within this many points of the model.
const SPREAD: i32 = 4;
/// The steepest slope that counts as level.
const GENTLE: f32 = 0.15;

/// A surface on a vertical line.
#[derive(Clone, Copy)]
struct Crossing {
    height: f32,
    faces_up: bool,
}

/// How high each surface is that lies straight above or below a point.
pub(super) fn heights(mesh: &Mesh, [x, _, z]: Point, up: f32) -> Vec<f32> {
    triangles(mesh).filter_map(|triangle| Some(crossing(&triangle, [x, z], up)?.height)).collect()
}

/// The height of the top of the solid that the middle of a model with these sides is in. One whose faces keep clear of
/// the model is a room.
pub(super) fn top_of_solid(mesh: &Mesh, middle: Point, sides: Point, up: f32) -> Option<f32> {
    // Off the diagonals of quads, which would count twice.
    let line = [middle[0] + sides[0] / 997.0, middle[2] + sides[2] / 499.0];
    let (mut depths, mut top) = ([0; 2], f32::MAX);
    for Crossing { height, faces_up } in triangles(mesh).filter_map(|triangle| crossing(&triangle, line, up)) {
        let is_above = height > middle[1] * up;
        depths[usize::from(is_above)] += if faces_up == is_above { 1 } else { -1 };
        top = if is_above && faces_up { top.min(height) } else { top };
    }
    let whole = DrawMesh::new(mesh, Transform::IDENTITY);
    let is_cramped = [(0, 1.0), (0, -1.0), (2, 1.0), (2, -1.0), (1, up)].into_iter().any(|(axis, sign)| {
        let way = [0, 1, 2].map(|along| if along == axis { sign.into() } else { 0.0 });
        whole.cast(middle.map(f64::from), way).is_some_and(|hit| hit.distance < f64::from(sides[axis]) / 2.0)
    });
    (depths.iter().all(|&depth| depth > 0) && is_cramped).then_some(top)
}

/// The nearest point to `spot` that has level ground all round it, for a model of this size, or else the one that
/// has most. There must be ground above or below `spot`.
pub(super) fn open_ground(mesh: &Mesh, spot: Point, up: f32, size: f32) -> Point {
    let step = size * SPACING;
    let place = |[x, z]: [i32; 2]| [spot[0] + x as f32 * step, spot[2] + z as f32 * step];
    let slot = |[x, z]: [i32; 2]| (x + REACH) as usize * SIDE + (z + REACH) as usize;
    let mut lines = vec![Vec::new(); SIDE * SIDE];
    for triangle in triangles(mesh) {
        let corners = mesh.triangles()[triangle.triangles.start as usize].map(|index| mesh.vertex(index).position);
        let covered = [0, 2].map(|axis| {
            let [a, b, c] = corners.map(|corner| (f64::from(corner[axis]) - f64::from(spot[axis])) / f64::from(step));
            [(a.min(b).min(c).floor() as i32).max(-REACH), (a.max(b).max(c).ceil() as i32).min(REACH)]
        });
        for point in grid(covered) {
            lines[slot(point)].extend(crossing(&triangle, place(point), up));
        }
    }
    let floors: Vec<Option<f32>> = lines.into_iter().map(|line| floor(line, size)).collect();
    let judge = |[x, z]: [i32; 2]| {
        let height = floors[slot([x, z])]?;
        let flaws = grid([[-SPREAD, SPREAD]; 2]).map(|[across, along]| {
            let steps = across.abs().max(along.abs());
            let allowed = steps as f32 * step * GENTLE;
            let is_level = floors[slot([x + across, z + along])].is_some_and(|other| (other - height).abs() <= allowed);
            // More pieces land near the model.
            if is_level { 0 } else { SPREAD + 1 - steps }
        });
        let [east, south] = place([x, z]);
        Some(((flaws.sum::<i32>(), x * x + z * z), [east, height * up, south]))
    };
    let best = grid([[SPREAD - REACH, REACH - SPREAD]; 2]).filter_map(judge).min_by_key(|(rank, _)| *rank);
    best.map_or(spot, |(_, point)| point)
}

/// The lowest floor that has a ceiling well above it, or else the top surface.
fn floor(mut line: Vec<Crossing>, headroom: f32) -> Option<f32> {
    line.sort_by(|a, b| a.height.total_cmp(&b.height));
    let is_room =
        |pair: &&[Crossing]| pair[0].faces_up && !pair[1].faces_up && pair[1].height - pair[0].height >= headroom;
    line.windows(2).find(is_room).map(|pair| &pair[0]).or(line.last()).map(|crossing| crossing.height)
}

/// The points between a least and a greatest x, and a least and a greatest z.
fn grid([x, z]: [[i32; 2]; 2]) -> impl Iterator<Item = [i32; 2]> {
    (x[0]..=x[1]).flat_map(move |x| (z[0]..=z[1]).map(move |z| [x, z]))
}

/// Each triangle by itself, since a cast gives only the nearest of those that it is given.
fn triangles(mesh: &Mesh) -> impl Iterator<Item = DrawMesh> {
    (0..mesh.triangles().len() as u32).map(|index| DrawMesh::new(mesh, Transform::IDENTITY).triangles(index..index + 1))
}

/// Where a vertical line meets a triangle, looking both ways from a height of 0.
fn crossing(triangle: &DrawMesh, [x, z]: [f32; 2], up: f32) -> Option<Crossing> {
    [-1.0, 1.0].into_iter().find_map(|skyward: f32| {
        let hit = triangle.cast([x.into(), 0.0, z.into()], [0.0, (skyward * up).into(), 0.0])?;
        Some(Crossing { height: hit.distance as f32 * skyward, faces_up: hit.is_front == (skyward < 0.0) })
    })
}
