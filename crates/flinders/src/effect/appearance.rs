//! From a layer's flights to a draw list.

use flinders_math::Stream;

use super::{Facing, Layer, Tuned};
use crate::geometry::{Affine, Vec3};
use crate::span::{Purpose, from_fixed};
use crate::{DrawLight, DrawList, DrawMesh, DrawSprite, DrawStyle, Flight, Span, SpriteFacing};

/// One of a list, or white.
pub(crate) fn pick_colour(colours: &[[u8; 4]], stream: Stream) -> [f32; 4] {
    let colour = if colours.is_empty() { [255; 4] } else { colours[Purpose::Colour.choose(stream, colours.len())] };
    colour.map(|level| f32::from(level) / 255.0)
}

impl Flight<'_> {
    pub(crate) fn draw_layer(&self, layer: &Layer, list: &mut DrawList) {
        let (half_size, tint, pose) = (self.half_size(), self.tint(layer), self.pose());
        let (position, identity, tag) = (pose.position.map(|coordinate| coordinate as f32), self.id().0, self.tag());
        if layer.light != Span::default() {
            let metres = self.pick(layer.light, Purpose::Reach)
                * from_fixed(self.launch.scale())
                * from_fixed(self.tuned().size);
            let range = self.context.settings.space.host_length(metres * crate::space::METRE as f64);
            let intensity = self.pick(layer.light_intensity, Purpose::Light) as f32 * tint[3];
            list.lights.push(DrawLight {
                position,
                colour: [tint[0], tint[1], tint[2]],
                intensity,
                range,
                identity,
                tag,
            });
        }
        let axes = || self.turned(layer, pose.axes().map(Vec3::from));
        if let Some((mesh, body)) = self.launch.model(self.record.part) {
            let scaled =
                axes().scaled(self.unfaded() * f64::from(half_size[1]) / (f64::from(body.radius.max(1)) * mesh.step()));
            let origin = Vec3::from(pose.position) - scaled.turn(Vec3::of(body.centre) * mesh.step());
            let draw = DrawMesh::new(mesh, Affine { origin, ..scaled }.to_transform());
            return list.meshes.push(draw.tint(tint).style(DrawStyle::TwoSided).identity(identity).tag(tag));
        }
        let Some(sequence) = self.sequence() else { return };
        let sprite = &sequence.frames()[self.frame().map_or(0, |(frame, _)| frame as usize)].0;
        let mut quad =
            DrawSprite::new(sprite, position, half_size).tint(tint).blend(layer.blend).identity(identity).tag(tag);
        let seconds = self.pick(layer.streak, Purpose::Streak).min(self.age()) as f32;
        let streak = if seconds > 0.0 { self.velocity().map(|speed| speed * seconds) } else { [0.0; 3] };
        match layer.facing {
            Facing::Camera => {
                let spun = if layer.spin_curve.keys().is_empty() { 0.0 } else { self.spun(layer) };
                (quad.roll, quad.streak) = (pose.roll() + spun as f32, streak);
            }
            Facing::Axis | Facing::Velocity => {
                quad.facing = SpriteFacing::About(axes().axes[1].to_f32());
                quad.half_size[1] += Vec3::from(streak).length() as f32 / 2.0;
            }
            Facing::Surface | Facing::Emitter => {
                let [x, y, z] = axes().axes;
                quad.facing =
                    SpriteFacing::Fixed([x, if layer.facing == Facing::Surface { -z } else { y }].map(Vec3::to_f32));
            }
        }
        list.sprites.push(quad);
    }

    pub(crate) fn tuned(&self) -> Tuned {
        self.launch.as_emitter().map_or_else(Tuned::default, |emitter| emitter.guide.tuned)
    }

    /// Its axes as they are drawn, from those of its attitude.
    fn turned(&self, layer: &Layer, attitude: [Vec3; 3]) -> Affine {
        let mut axes = Affine::linear(attitude);
        if !layer.spin_curve.keys().is_empty() {
            let own = layer.spin_axis().map_or_else(|| Purpose::Roll.branch(self.stream()).direction(), Into::into);
            let (axis, angle) = (axes.turn(Vec3::of_unit(own)), self.spun(layer));
            axes.axes = attitude.map(|each| each.turned(axis, angle));
        }
        let course = self.launch.as_emitter().and_then(|emitter| emitter.course.as_ref());
        match course.filter(|_| layer.local) {
            _ if layer.facing == Facing::Velocity => {
                let heading = Vec3::from(self.velocity()).try_normalize();
                axes.then(&Affine::standing_on(heading.unwrap_or(Vec3::Y)))
            }
            Some(course) => {
                let between = course.frames[1].affine().lerp(&course.frames[0].affine(), self.lag);
                axes.then(&Affine::linear(between.axes.map(|axis| axis.try_normalize().unwrap_or_default())))
            }
            None => axes,
        }
    }

    /// The radians that it has turned by, in a layer whose spin follows a curve.
    fn spun(&self, layer: &Layer) -> f64 {
        let since_contact = self.context.now().wrapping_sub(self.entry.tumble.since);
        let resting = if self.is_resting() { f64::from(since_contact) - self.lag } else { 0.0 };
        let age = self.age() - resting.max(0.0) / f64::from(self.context.settings.step_rate);
        let seconds = match self.life() {
            Some(life) => life * f64::from(layer.spin_curve.area_to((age / life) as f32)),
            None => age * f64::from(layer.spin_curve.at(0.0)[0]),
        };
        self.pick(layer.spin, Purpose::Spin).to_radians() * seconds
    }

    fn tint(&self, layer: &Layer) -> [f32; 4] {
        let colour = pick_colour(&layer.colours, self.stream());
        let value = colour[0].max(colour[1]).max(colour[2]).max(f32::MIN_POSITIVE);
        let faded = (value - (self.pick(layer.fade, Purpose::Fade) * self.age()) as f32).max(0.0) / value;
        let level = faded * self.pick(layer.brightness, Purpose::Brightness) as f32;
        let [red, green, blue, alpha] = self.tuned().tint(colour, layer.colour_curve.at(self.share_of_life()));
        // A model shrinks instead.
        let left = if layer.look.models().is_empty() { self.unfaded() as f32 } else { 1.0 };
        [red * level, green * level, blue * level, alpha * left]
    }
}
