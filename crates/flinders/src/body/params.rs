//! What never changes about a body. It is worked out from its launch when it is needed.

use flinders_body::{Aabb, Mat3, Placed, Quat, Shape, Shapes, Vec3};

use super::{Body, UNIT};
use crate::Mesh;
use crate::collide::Mask;
use crate::flight::{Launch, Launches};
use crate::shatter::Break;
use crate::space::{Distortion, Placement};
use crate::span::{Purpose, from_fixed};

/// From the coordinates of a fracture's shapes to metres, as a break was placed.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Scale {
    axes: Mat3,
    stretch: f32,
    /// What it does to a volume.
    pub volume: f32,
}

impl Scale {
    pub(crate) fn new(placement: &Placement, distortion: &Distortion, mesh: &Mesh) -> Self {
        let whole = (1.0 / Shapes::UNIT) as i32;
        let axis = |axis: usize| {
            let image = placement.offset(mesh, [0, 1, 2].map(|index| i32::from(index == axis) * whole).into());
            Vec3::new(image.x as f32, image.y as f32, image.z as f32) * UNIT
        };
        let axes = Mat3([0, 1, 2].map(axis));
        Self { axes, stretch: distortion.length(whole) as f32 * UNIT, volume: axes.determinant().abs() }
    }

    pub(crate) fn place<'a>(&self, shape: Shape<'a>, rotation: Quat) -> Placed<'a> {
        Placed::new(shape, rotation.to_matrix().after(&self.axes), self.stretch)
    }
}

/// One piece of a break.
#[derive(Clone, Copy)]
pub(crate) struct BodyParams<'a> {
    pub launch: &'a Launch,
    pub broken: &'a Break,
    pub part: u32,
}

impl<'a> BodyParams<'a> {
    #[inline(always)]
    pub(crate) fn of(launches: &'a Launches, body: &Body) -> Self {
        let launch = &launches[body.launch];
        Self { launch, broken: launch.as_break().expect("only a break throws bodies"), part: body.part }
    }

    /// `None` unless the launch is a break.
    pub(crate) fn of_part(launch: &'a Launch, part: u32) -> Option<Self> {
        Some(Self { launch, broken: launch.as_break()?, part })
    }

    pub(crate) fn turned(&self, rotation: Quat) -> Placed<'a> {
        self.broken.scale.place(self.broken.fracture.shapes().get(self.part), rotation)
    }

    /// Its shape's axes, when it has turned so.
    #[inline(always)]
    pub(super) fn axes(&self, body: &Body) -> Mat3 {
        body.rotation().to_matrix().after(&self.broken.scale.axes)
    }

    #[inline(always)]
    pub(super) fn along(&self, axes: Mat3) -> Placed<'a> {
        Placed::new(self.broken.fracture.shapes().get(self.part), axes, self.broken.scale.stretch)
    }

    #[inline(always)]
    pub(crate) fn placed(&self, body: &Body) -> Placed<'a> {
        self.along(self.axes(body))
    }

    /// As it was in the model.
    #[inline(always)]
    pub(super) fn unturned(&self) -> Placed<'a> {
        self.along(self.broken.scale.axes)
    }

    /// The mass that it has against other bodies. With true masses a boulder would crush a chip through the floor
    /// before the solver had noticed; with their roots it still shoves it aside.
    #[inline(always)]
    pub(super) fn solver_mass(&self) -> f32 {
        libm::sqrtf(self.broken.mass_of(self.part).clamp(1e-6, 1e12))
    }

    #[inline(always)]
    pub(super) fn friction(&self) -> f32 {
        from_fixed(self.broken.friction(self.part).pick(self.launch.flight_stream(self.part), Purpose::Friction)) as f32
    }

    pub(super) fn bounce(&self) -> f32 {
        from_fixed(self.broken.bounce(self.part).pick(self.launch.flight_stream(self.part), Purpose::Bounce)) as f32
    }

    #[inline(always)]
    pub(crate) fn mask(&self) -> Mask {
        self.broken.throw.mask()
    }

    /// Whether they collide with each other.
    #[inline(always)]
    pub(super) fn meets(&self, other: &Self) -> bool {
        let (own, others) = (&self.broken.throw, &other.broken.throw);
        own.collision_mask & others.collision_layers != 0 && others.collision_mask & own.collision_layers != 0
    }

    /// Whether they were parts of one model in one place.
    #[inline(always)]
    pub(super) fn is_beside(&self, other: &Self) -> bool {
        let (own, others) = (self.broken, other.broken);
        core::ptr::eq(own, others)
    }

    /// Where it was in the model, from the centre of another piece of it.
    pub(super) fn first_offset_from(&self, other: &Self) -> Vec3 {
        let centre =
            |part: u32| Vec3::from_units(self.broken.fracture.pieces()[part as usize].body.centre, Shapes::UNIT);
        self.broken.scale.axes.apply(centre(self.part) - centre(other.part))
    }
}

/// The box from one corner to another, both in metres from a point, grown by a margin.
#[inline(always)]
pub(crate) fn box_about(position: [i32; 3], [least, greatest]: [Vec3; 2], margin: f32) -> Aabb {
    let margin = Vec3::new(margin, margin, margin);
    let corner = |offset: Vec3| {
        let [x, y, z] = offset.to_units(1.0 / UNIT);
        [position[0].saturating_add(x), position[1].saturating_add(y), position[2].saturating_add(z)]
    };
    Aabb { least: corner(least - margin), greatest: corner(greatest + margin) }
}
