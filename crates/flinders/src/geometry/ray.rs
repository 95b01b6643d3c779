//! The one test of a line against a triangle.

use core::ops::{Add, Mul, Sub};

use flinders_math::Vector;

/// Where a line meets a triangle's plane: `volume / approach` lengths of its direction from its start.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Meeting<N> {
    /// The start's height behind the triangle, times twice its area.
    pub volume: N,
    /// Below 0 if the line goes in at the front, and 0 if it lies in the plane.
    pub approach: N,
}

/// Where a line from the origin passes through a triangle, if it does. Edges count as inside, and two
/// triangles work out the same product for the edge that they share, so even in floats no line slips
/// between them.
#[inline]
pub(crate) fn line_meets<N>([a, b, c]: [[N; 3]; 3], direction: [N; 3]) -> Option<Meeting<N>>
where
    N: Copy + Default + PartialOrd + Add<Output = N> + Sub<Output = N> + Mul<Output = N>,
{
    let volume = |a: [N; 3], b: [N; 3], c: [N; 3]| {
        (a[1] * b[2] - a[2] * b[1]) * c[0] + (a[2] * b[0] - a[0] * b[2]) * c[1] + (a[0] * b[1] - a[1] * b[0]) * c[2]
    };
    let (turns, zero) = ([volume(a, b, direction), volume(b, c, direction), volume(c, a, direction)], N::default());
    let is_inside = turns.iter().all(|&turn| turn >= zero) || turns.iter().all(|&turn| turn <= zero);
    is_inside.then(|| Meeting { volume: volume(a, b, c), approach: turns[0] + turns[1] + turns[2] })
}

/// [`line_meets`] with no rounding, for the line through two points. Coordinates have up to 40 bits.
#[inline]
pub(crate) fn line_meets_exactly(triangle: [Vector; 3], from: Vector, to: Vector) -> Option<Meeting<i128>> {
    let wide = |point: Vector| (point - from).to_array().map(i128::from);
    line_meets(triangle.map(wide), wide(to))
}
