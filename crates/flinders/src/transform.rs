use mint::{ColumnMatrix4, Quaternion, Vector3};

/// Where something is: any affine map, so uneven and negative scales too.
///
/// ```
/// use flinders::Transform;
///
/// let quarter_turn_about_y = [0.0, 0.5f32.sqrt(), 0.0, 0.5f32.sqrt()];
/// let pose = Transform::new([0.0, 5.0, 0.0], quarter_turn_about_y, [2.0; 3]);
/// assert_eq!(pose.apply([1.0, 0.0, 0.0]).map(f32::round), [0.0, 5.0, -2.0]);
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(C)]
pub struct Transform {
    /// Where the x, y and z axes go: the columns of the matrix.
    pub axes: [[f32; 3]; 3],
    /// Where the origin goes.
    pub translation: [f32; 3],
}

impl Default for Transform {
    fn default() -> Self {
        Self::IDENTITY
    }
}

impl Transform {
    /// Leaves everything where it is.
    pub const IDENTITY: Self =
        Self { axes: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]], translation: [0.0; 3] };

    /// Only moves.
    pub fn at(translation: impl Into<Vector3<f32>>) -> Self {
        Self { translation: translation.into().into(), ..Self::IDENTITY }
    }

    /// Scales, then rotates by a unit quaternion (x, y, z, w), then moves.
    pub fn new(
        translation: impl Into<Vector3<f32>>,
        rotation: impl Into<Quaternion<f32>>,
        scale: impl Into<Vector3<f32>>,
    ) -> Self {
        let [x, y, z, w]: [f32; 4] = rotation.into().into();
        let scale: [f32; 3] = scale.into().into();
        let turned = [
            [1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y)],
            [2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + w * x)],
            [2.0 * (x * z + w * y), 2.0 * (y * z - w * x), 1.0 - 2.0 * (x * x + y * y)],
        ];
        Self { axes: [0, 1, 2].map(|axis| turned[axis].map(|entry| entry * scale[axis])), ..Self::at(translation) }
    }

    /// From a 4 by 4 matrix of columns, whose last row is ignored.
    pub fn from_matrix(matrix: impl Into<ColumnMatrix4<f32>>) -> Self {
        let columns: [[f32; 4]; 4] = matrix.into().into();
        let [x, y, z, translation] = columns.map(|[x, y, z, _]| [x, y, z]);
        Self { axes: [x, y, z], translation }
    }

    /// As a 4 by 4 matrix of columns.
    pub fn to_matrix(&self) -> [[f32; 4]; 4] {
        let column = |[x, y, z]: [f32; 3], w| [x, y, z, w];
        [column(self.axes[0], 0.0), column(self.axes[1], 0.0), column(self.axes[2], 0.0), column(self.translation, 1.0)]
    }

    /// Maps a point.
    #[inline]
    pub fn apply(&self, point: [f32; 3]) -> [f32; 3] {
        let turned = self.apply_to_direction(point);
        [0, 1, 2].map(|row| turned[row] + self.translation[row])
    }

    /// Maps a direction, which does not move with the origin.
    #[inline]
    pub fn apply_to_direction(&self, [x, y, z]: [f32; 3]) -> [f32; 3] {
        [0, 1, 2].map(|row| self.axes[0][row] * x + self.axes[1][row] * y + self.axes[2][row] * z)
    }

    /// This map, and then `next`.
    #[must_use]
    pub fn then(&self, next: &Self) -> Self {
        Self { axes: self.axes.map(|axis| next.apply_to_direction(axis)), translation: next.apply(self.translation) }
    }
}
