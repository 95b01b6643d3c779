use flinders::{DrawContents, DrawList, DrawMesh, Transform};
use glam::{Affine3A, Mat3A, Mat4, Vec3, Vec3A, Vec4};

/// The near plane's distance, as a share of the distance to the target.
pub(crate) const NEAR: f32 = 0.004;

/// A perspective camera. It has no far plane, and its near plane follows the target's distance.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// Where it is.
    pub eye: [f32; 3],
    /// What it looks at. Shadows are drawn around this point.
    pub target: [f32; 3],
    /// Which way is up in the picture. Default: +y. For classic rules, give -y.
    pub up: [f32; 3],
    /// The angle from the bottom of the picture to the top, in degrees. Default: 36.
    pub fov_degrees: f32,
}

impl Camera {
    /// An upright camera.
    pub fn new(eye: [f32; 3], target: [f32; 3]) -> Self {
        Self { eye, target, up: [0.0, 1.0, 0.0], fov_degrees: 36.0 }
    }

    /// Sets [`up`](#structfield.up).
    #[must_use]
    pub fn up(self, up: [f32; 3]) -> Self {
        Self { up, ..self }
    }

    /// Sets [`fov_degrees`](#structfield.fov_degrees).
    #[must_use]
    pub fn fov_degrees(self, fov_degrees: f32) -> Self {
        Self { fov_degrees, ..self }
    }

    /// The unit vectors to its right, to its top and ahead.
    pub fn axes(&self) -> [[f32; 3]; 3] {
        let forward = (Vec3::from(self.target) - Vec3::from(self.eye)).normalize_or(Vec3::NEG_Z);
        let right = forward.cross(self.up.into()).normalize_or(forward.any_orthonormal_vector());
        [right, right.cross(forward), forward].map(Vec3::into)
    }

    /// The ray through a point of a picture of this size. (0, 0) is the top left corner.
    pub fn ray(&self, [x, y]: [f32; 2], size: [u32; 2]) -> Ray {
        Ray { origin: self.eye, direction: Viewport::new(self, size).ray(x, y).normalize().into() }
    }

    /// Where a point falls in a picture of this size, or `None` if it is behind the camera.
    pub fn project(&self, point: [f32; 3], size: [u32; 2]) -> Option<[f32; 2]> {
        let view = Viewport::new(self, size);
        let placed = view.projection * view.relative(point).extend(1.0);
        (placed.w > 0.0).then(|| [placed.x / placed.w, placed.y / placed.w])
    }

    pub(crate) fn half_height(&self) -> f32 {
        (self.fov_degrees.clamp(0.1, 170.0).to_radians() / 2.0).tan()
    }
}

/// A half line, for picking.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: [f32; 3],
    /// A unit vector.
    pub direction: [f32; 3],
}

impl Ray {
    /// The point at a distance along it.
    pub fn at(&self, distance: f32) -> [f32; 3] {
        (Vec3::from(self.origin) + Vec3::from(self.direction) * distance).into()
    }

    /// The nearest mesh of a list that it meets from either side, and how far away. It tries every
    /// triangle.
    pub fn pick<'a>(&self, list: &'a DrawList) -> Option<(&'a DrawMesh, f32)> {
        let DrawContents { meshes, sprites: _, decals: _, ribbons: _, lights: _ } = list.contents();
        let [origin, direction] = [self.origin, self.direction].map(|vector| vector.map(f64::from));
        let hits = meshes.iter().filter_map(|draw| Some((draw, draw.cast(origin, direction)?.distance as f32)));
        hits.min_by(|a, b| a.1.total_cmp(&b.1))
    }
}

/// A camera fitted to a picture.
///
/// Drawing is done in *relative* coordinates: the eye is the origin and the target is 1 away, so
/// that scenes of every size and place are equally precise.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Viewport {
    pub width: usize,
    pub height: usize,
    pub eye: Vec3A,
    /// Relative units in one of the host's.
    pub scale: f32,
    pub right: Vec3A,
    pub up: Vec3A,
    pub forward: Vec3A,
    /// Pixels across something 1 wide and 1 away.
    pub focal: f32,
    /// From relative coordinates to (x, y, 1 / depth, 1) times the depth.
    pub projection: Mat4,
}

impl Viewport {
    pub(crate) fn new(camera: &Camera, [width, height]: [u32; 2]) -> Self {
        let [right, up, forward] = camera.axes().map(Vec3A::from);
        let distance = Vec3::from(camera.eye).as_dvec3().distance(Vec3::from(camera.target).as_dvec3());
        let focal = height as f32 / 2.0 / camera.half_height();
        let across = right * focal + forward * (width as f32 / 2.0);
        let down = forward * (height as f32 / 2.0) - up * focal;
        let rows = Mat4::from_cols(across.extend(0.0), down.extend(0.0), Vec4::W, forward.extend(0.0));
        Self {
            width: width as usize,
            height: height as usize,
            eye: camera.eye.into(),
            scale: if distance > 0.0 { distance.recip() as f32 } else { 1.0 },
            right,
            up,
            forward,
            focal,
            projection: rows.transpose(),
        }
    }

    pub(crate) fn relative(&self, point: [f32; 3]) -> Vec3A {
        (Vec3A::from(point) - self.eye) * self.scale
    }

    /// A transform that goes on to relative coordinates.
    pub(crate) fn relative_transform(&self, transform: &Transform) -> Affine3A {
        let matrix3 = Mat3A::from_cols_array_2d(&transform.axes) * self.scale;
        Affine3A { matrix3, translation: self.relative(transform.translation) }
    }

    /// The relative point at depth 1 behind a point of the picture.
    #[inline]
    pub(crate) fn ray(&self, x: f32, y: f32) -> Vec3A {
        let [across, down] = self.ray_steps();
        self.forward + across * (x - self.width as f32 / 2.0) + down * (y - self.height as f32 / 2.0)
    }

    /// How [`ray`](Self::ray) changes for a pixel to the right, and for a pixel down.
    #[inline]
    pub(crate) fn ray_steps(&self) -> [Vec3A; 2] {
        [self.right / self.focal, -self.up / self.focal]
    }
}
