//! A camera that finds the action by itself.

use std::collections::HashMap;

use flinders::{DrawContents, DrawList, DrawMesh};
use glam::{DVec3, Vec3A};

use crate::cutaway::Cutaway;
use crate::{Camera, Ray};

/// No more points than this are kept: beyond it, every other one is dropped.
const MOST_POINTS: usize = 1 << 17;
/// The share of the action that may be beyond each edge of the picture. No mesh may be above the top.
const STRAYS: f32 = 0.025;
/// The share of the picture's width and height that the action fills.
const FILL: f32 = 0.89;
/// A long lens keeps near pieces from crowding out the subject.
const FOV_DEGREES: f32 = 30.0;
/// Turns and tilts to try, in degrees, when something is in the way.
const DETOURS: [f32; 8] = [0.0, -60.0, 45.0, -105.0, 90.0, -150.0, 135.0, 180.0];
const CLIMBS: [f32; 3] = [0.0, 18.0, 38.0];
/// Scores for what is hidden: one that needs no other view, and the worst that needs no cutaway.
const CLEAR: usize = 2;
const TOLERABLE: usize = 4;

/// Gathers where things go over a whole run, and finds one still camera that shows them.
///
/// ```
/// let mut framing = flinders_render::Framing::default();
/// framing.keep_box([[-1.0, 0.0, -1.0], [1.0, 2.0, 1.0]]);
/// let camera = framing.camera([640, 400]);
/// let [x, y] = camera.project([1.0, 2.0, 1.0], [640, 400]).unwrap();
/// assert!((0.0..640.0).contains(&x) && (0.0..400.0).contains(&y));
/// ```
#[derive(Clone, Debug)]
pub struct Framing {
    yaw_degrees: f32,
    pitch_degrees: f32,
    y_down: bool,
    within: [Vec3A; 2],
    strays: f32,
    kept: Vec<Ball>,
    action: Vec<Ball>,
    /// One of every `1 << thinning` points offered is taken.
    thinning: u32,
    offered: u64,
    /// Around each run of triangles seen, in its mesh's coordinates.
    balls: HashMap<(u64, u32, u32), Ball>,
    obstacles: DrawList,
}

#[derive(Clone, Copy, Debug)]
struct Ball {
    centre: Vec3A,
    radius: f32,
    is_mesh: bool,
}

impl Default for Framing {
    fn default() -> Self {
        Self::from_angles(28.0, 24.0)
    }
}

impl Framing {
    /// For a camera turned from +z towards +x, and looking down. The default is 28 and 24 degrees.
    pub fn from_angles(yaw_degrees: f32, pitch_degrees: f32) -> Self {
        Self {
            yaw_degrees,
            pitch_degrees,
            y_down: false,
            within: [Vec3A::MIN, Vec3A::MAX],
            strays: STRAYS,
            kept: Vec::new(),
            action: Vec::new(),
            thinning: 0,
            offered: 0,
            balls: HashMap::new(),
            obstacles: DrawList::default(),
        }
    }

    /// Says whether the sky is towards -y, as under classic rules.
    #[must_use]
    pub fn y_down(self, y_down: bool) -> Self {
        Self { y_down, ..self }
    }

    /// Does not follow anything outside a box, given its least and greatest corners.
    #[must_use]
    pub fn within(self, corners: [[f32; 3]; 2]) -> Self {
        Self { within: corners.map(Vec3A::from), ..self }
    }

    /// Keeps the whole of a box in the picture, given its least and greatest corners.
    pub fn keep_box(&mut self, corners: [[f32; 3]; 2]) {
        let corner = |index: usize| Vec3A::from([0, 1, 2].map(|axis| corners[index >> axis & 1][axis]));
        self.kept.extend(
            (0..8).map(|index| Ball { centre: corner(index), radius: 0.0, is_mesh: true }).filter(Ball::is_finite),
        );
    }

    /// Takes note of a frame's sprites, meshes, decals and ribbons. A few strays may be left out of the picture.
    pub fn follow(&mut self, list: &DrawList) {
        let DrawContents { meshes, sprites, decals, ribbons, lights: _ } = list.contents();
        for draw in meshes {
            let key = (draw.mesh.key(), draw.triangles.start, draw.triangles.end);
            let ball = *self.balls.entry(key).or_insert_with(|| Ball::around(draw));
            let stretch = draw.transform.axes.map(|axis| Vec3A::from(axis).length()).into_iter().fold(0.0, f32::max);
            let centre = draw.transform.apply(ball.centre.into()).into();
            self.offer(Ball { centre, radius: ball.radius * stretch, ..ball });
        }
        for sprite in sprites {
            let radius = sprite.half_size[0].abs().max(sprite.half_size[1].abs());
            self.offer(Ball { centre: sprite.position.into(), radius, is_mesh: false });
        }
        for decal in decals {
            let radius = Vec3A::from(decal.transform.axes[1]).length();
            self.offer(Ball { centre: decal.transform.translation.into(), radius, is_mesh: false });
        }
        for point in ribbons.iter().flat_map(|ribbon| list.points_of(ribbon).iter().step_by(4)) {
            self.offer(Ball { centre: point.position.into(), radius: point.half_width, is_mesh: false });
        }
    }

    /// Takes note of scenery, which the camera goes round or over if it is in the way.
    pub fn avoid(&mut self, scenery: &DrawMesh) {
        self.obstacles.meshes.push(scenery.clone());
    }

    /// The nearest camera that shows it all in a picture of this size.
    pub fn camera(&self, size: [u32; 2]) -> Camera {
        self.clearest(&DETOURS, &self.obstacles, size).1
    }

    /// A camera, and what is left of the scenery if it has to be cut open: when no camera can see past
    /// it, or when a roof would leave the whole picture in shadow.
    pub(crate) fn camera_or_cutaway(&self, size: [u32; 2]) -> (Camera, Option<Vec<DrawMesh>>) {
        let (hidden, uncut) = self.clearest(&DETOURS, &self.obstacles, size);
        let is_roofed = |origin: [f32; 3]| Ray { origin, direction: uncut.up }.pick(&self.obstacles).is_some();
        let is_indoors = is_roofed(self.middle().into()) && is_roofed(uncut.eye);
        if hidden <= TOLERABLE && !is_indoors {
            return (uncut, None);
        }
        let Camera { eye, up, .. } = self.fit(0.0, 0.0, size);
        let [subject, action] = [self.subject(), &self.action].map(|balls| balls.iter().map(|ball| ball.centre));
        let cutaway = Cutaway::new(&self.obstacles, [eye.into(), self.middle(), up.into()], subject, action);
        let mut left = DrawList::default();
        left.meshes.extend(self.obstacles.meshes.iter().filter_map(|draw| cutaway.open(draw)));
        match self.clearest(&[0.0], &left, size) {
            (still_hidden, camera) if still_hidden < hidden.max(CLEAR + 1) => (camera, Some(left.meshes)),
            _ => (uncut, None),
        }
    }

    /// The first camera that has a clear view, or else the best, with its score.
    fn clearest(&self, detours: &[f32], scenery: &DrawList, size: [u32; 2]) -> (usize, Camera) {
        let mut best = (usize::MAX, self.fit(0.0, 0.0, size));
        for (climb, &detour) in CLIMBS.into_iter().flat_map(|climb| detours.iter().map(move |detour| (climb, detour))) {
            let camera = self.fit(detour, climb, size);
            let hidden = self.hidden_from(&camera, scenery);
            if hidden < best.0 {
                best = (hidden, camera);
            }
            if hidden <= CLEAR {
                break;
            }
        }
        best
    }

    fn subject(&self) -> &[Ball] {
        if self.kept.is_empty() { &self.action } else { &self.kept }
    }

    fn middle(&self) -> Vec3A {
        (self.subject().iter().map(|ball| ball.centre.as_dvec3()).sum::<DVec3>() / self.subject().len() as f64)
            .as_vec3a()
    }

    pub(crate) fn without_strays(self) -> Self {
        Self { strays: 0.0, ..self }
    }

    fn offer(&mut self, ball: Ball) {
        if (ball.centre.cmplt(self.within[0]) | ball.centre.cmpgt(self.within[1])).any() {
            return;
        }
        self.offered += 1;
        // Scrambled, so that the same piece is not the one dropped from every frame.
        if ball.is_finite() && self.offered.wrapping_mul(0x9e37_79b9_7f4a_7c15).leading_zeros() >= self.thinning {
            self.action.push(ball);
        }
        if self.action.len() == MOST_POINTS {
            self.action = self.action.iter().copied().step_by(2).collect();
            self.thinning += 1;
        }
    }

    /// A score for how much is behind scenery, in which the subject counts most.
    fn hidden_from(&self, camera: &Camera, scenery: &DrawList) -> usize {
        let is_hidden = |point: Vec3A| {
            let sight = point - Vec3A::from(camera.eye);
            let ray = Ray { origin: camera.eye, direction: sight.normalize_or_zero().into() };
            ray.pick(scenery).is_some_and(|(_, distance)| distance < sight.length() * 0.97)
        };
        let middle = self.middle();
        let subject = self.kept.iter().take(8).filter(|ball| is_hidden(ball.centre.lerp(middle, 0.3))).count();
        let action = self.action.iter().step_by(self.action.len() / 12 + 1).filter(|ball| is_hidden(ball.centre));
        subject * 3 + action.count()
    }

    fn fit(&self, detour: f32, climb: f32, [width, height]: [u32; 2]) -> Camera {
        let (yaw, pitch) =
            ((self.yaw_degrees + detour).to_radians(), (self.pitch_degrees + climb).min(89.0).to_radians());
        let sky = if self.y_down { -1.0 } else { 1.0 };
        let back = [yaw.sin() * pitch.cos(), pitch.sin() * sky, yaw.cos() * pitch.cos()];
        let camera = Camera::new(back, [0.0; 3]).up([0.0, sky, 0.0]).fov_degrees(FOV_DEGREES);
        let Some(origin) = self.kept.first().or(self.action.first()).map(|ball| ball.centre) else { return camera };
        let [right, up, forward] = camera.axes().map(Vec3A::from);
        let tall = camera.half_height() * FILL;
        // Two opposite sides of the view, pushed in until they touch, meet along a line through the eye.
        let meet = |axis: Vec3A, slope: f32| {
            let [high, low] = [axis, -axis].map(|side| self.reach(origin, side - forward * slope, side == up));
            (axis * ((high - low) / 2.0), (high + low) / 2.0 / slope)
        };
        let ((across, wide_by), (above, tall_by)) = (meet(right, tall * width as f32 / height as f32), meet(up, tall));
        let eye = origin + across + above - forward * wide_by.max(tall_by);
        let all = self.kept.iter().chain(&self.action);
        let mut depths: Vec<f32> = all.map(|ball| (ball.centre - eye).dot(forward)).collect();
        let middle = depths.len() / 2;
        let depth = *depths.select_nth_unstable_by(middle, f32::total_cmp).1;
        let eye = if depth > 0.0 { eye } else { eye - forward };
        let target = eye + forward * if depth > 0.0 { depth } else { 1.0 };
        Camera { eye: eye.into(), target: target.into(), ..camera }
    }

    /// How far along a direction all that is kept reaches, and nearly all the action.
    fn reach(&self, origin: Vec3A, direction: Vec3A, is_top: bool) -> f32 {
        let length = direction.length();
        let along = |ball: &Ball| (ball.centre - origin).dot(direction) + ball.radius * length;
        let mut action: Vec<f32> = self.action.iter().map(along).collect();
        let strays = (action.len() as f32 * self.strays) as usize;
        let most = (!action.is_empty()).then(|| *action.select_nth_unstable_by(strays, |a, b| b.total_cmp(a)).1);
        // The peak of a burst is over in a few frames, so it would always be among the strays.
        let peak = self.action.iter().filter(|ball| is_top && ball.is_mesh);
        self.kept.iter().chain(peak).map(along).chain(most).fold(f32::MIN, f32::max)
    }
}

impl Ball {
    fn around(draw: &DrawMesh) -> Self {
        let triangles = draw.mesh.triangles().get(draw.triangles.start as usize..draw.triangles.end as usize);
        let corners = triangles.unwrap_or_default().as_flattened();
        let points = corners.iter().step_by(corners.len() / 256 + 1).map(|&at| draw.mesh.vertex(at).position.into());
        let (min, max) = points.fold((Vec3A::NAN, Vec3A::NAN), |(min, max), point: Vec3A| {
            if min.is_nan() { (point, point) } else { (min.min(point), max.max(point)) }
        });
        Self { centre: (min + max) / 2.0, radius: (max - min).max_element() / 2.0, is_mesh: true }
    }

    fn is_finite(&self) -> bool {
        self.centre.is_finite() && self.radius.is_finite()
    }
}
