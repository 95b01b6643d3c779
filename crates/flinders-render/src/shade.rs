//! The colour of a triangle at a point of the picture.

use fearless_simd::prelude::*;
use fearless_simd::{Simd, f32x8, mask32x8, u32x8};
use flinders::{Blend, DrawList, DrawStyle, Wrap};
use glam::{DVec3, Vec3A, Vec4, Vec4Swizzles};

use crate::camera::{NEAR, Viewport};
use crate::colour::{factors, opaque, rounded};
use crate::geometry::{MaterialRun, ResolvedList, Source, sprite_corners};
use crate::lamps::{Lamp, reaching, shine};
use crate::lanes::{self, Four, LANES, along, product, scaled, splat, sum, unpack};
use crate::mips::Mips;
use crate::patches::Patch;
use crate::prepared::Meshlet;
use crate::raster::unit;
use crate::shadow::Shadows;
use crate::{Sky, Stage};

// Amounts of linear light.
const SUN: Vec3A = Vec3A::new(1.08, 0.96, 0.74);
const FROM_SKY: Vec3A = Vec3A::new(0.40, 0.45, 0.57);
const FROM_GROUND: Vec3A = Vec3A::new(0.24, 0.23, 0.25);
const FROM_CAMERA: Vec3A = Vec3A::new(0.22, 0.21, 0.20);
/// Sunlight is more than 1, so colours paler than this are dimmed, or white would lose all its shading.
const PALE: f32 = 0.55;
/// By this share for each unit of paleness beyond that.
const DIMMING: f32 = 0.42;
/// The alpha of the haze inside an outline.
const HAZE: f32 = 0.16;

/// All that shading reads.
pub(crate) struct Frame<'a> {
    pub list: &'a DrawList,
    pub resolved: &'a ResolvedList,
    pub view: &'a Viewport,
    pub stage: &'a Stage,
    pub shadows: &'a Shadows,
    pub sun: Vec3A,
    pub psx: bool,
}

/// Four values that change evenly across the screen.
#[derive(Clone, Copy, Default)]
struct Plane {
    at_origin: Vec4,
    across: Vec4,
    down: Vec4,
}

impl Plane {
    #[inline(always)]
    fn at<S: Simd>(&self, x: f32x8<S>, y: f32x8<S>) -> Four<S> {
        let down = self.down;
        sum(along(self.at_origin, self.across, x), [y * down.x, y * down.y, y * down.z, y * down.w])
    }
}

/// How much each corner of a triangle counts at each point of the screen, divided by the depth.
struct Weights {
    origin: [f32; 2],
    corners: [Vec3A; 3],
    is_clockwise: bool,
}

impl Weights {
    /// From corners as the projection gives them, which may be behind the eye.
    #[inline]
    fn new(corners: [Vec4; 3], origin: [f32; 2]) -> Self {
        let [a, b, c] = each(|at| {
            let corner = corners[at].as_dvec4();
            DVec3::new(corner.x - corner.w * f64::from(origin[0]), corner.y - corner.w * f64::from(origin[1]), corner.w)
        });
        let determinant = a.dot(b.cross(c));
        let scale = determinant.recip();
        let rows = [b.cross(c), c.cross(a), a.cross(b)];
        let corners = each(|at| (rows[at] * scale).as_vec3a());
        Self { origin, corners, is_clockwise: determinant > 0.0 }
    }

    #[inline]
    fn plane(&self, [a, b, c]: [Vec4; 3]) -> Plane {
        let [p, q, r] = self.corners;
        Plane {
            at_origin: a * p.z + b * q.z + c * r.z,
            across: a * p.x + b * q.x + c * r.x,
            down: a * p.y + b * q.y + c * r.y,
        }
    }
}

/// One triangle, ready to be coloured. Each plane is divided by the depth.
#[derive(Default)]
pub(crate) struct Shader<'a> {
    origin: [f32; 2],
    /// u, v, the depth and 1.
    place: Plane,
    /// The colour out of the sun, and alpha.
    shade: Plane,
    sunlit: Option<Sunlight>,
    lamplit: Option<Lamplight<'a>>,
    /// Whether `shade` and the sun's gain hold the squares of the colours, so that vertex colours mix as light does.
    is_squared: bool,
    texture: Option<&'a Mips>,
    wrap: [Wrap; 2],
    glow: Option<Emission<'a>>,
    is_sharp: bool,
    is_mipped: bool,
    is_lit: bool,
    fog: Option<Fog>,
    pub blend: Blend,
    pub cutoff: f32,
}

/// The sun on a triangle that faces it.
struct Sunlight {
    /// What full sun adds to the shade.
    gain: Plane,
    /// Where on the shadow map to look.
    on_map: Plane,
    /// How the triangle's height changes across that map.
    slope: [f32; 2],
}

/// The lamps on a triangle.
struct Lamplight<'a> {
    /// With a bit for each that reaches it.
    lamps: (&'a [Lamp], u8),
    point: Plane,
    /// Its colour before any light.
    albedo: Plane,
    normal: Vec3A,
}

#[derive(Clone, Copy)]
struct Fog {
    /// The depth at which it starts.
    start: f32,
    /// How much of the colour it takes in each unit of depth from there.
    density: f32,
    colour: Vec4,
}

/// A material's glow on one triangle.
struct Emission<'a> {
    colour: Vec4,
    texture: Option<&'a Mips>,
    wrap: [Wrap; 2],
    /// As [`Shader::place`].
    place: Plane,
}

impl<'a> Shader<'a> {
    /// `origin` is a point of the picture near which it will be used.
    pub(crate) fn new(frame: &Frame<'a>, source: Source, origin: [usize; 2]) -> Self {
        let origin = [origin[0] as f32, origin[1] as f32];
        let mut shader = match source {
            Source::Mesh { surface, meshlet, triangle } => {
                let surface = &frame.resolved.surfaces[surface as usize];
                Self::for_mesh(
                    frame,
                    surface,
                    &frame.resolved.meshlets(surface)[meshlet as usize],
                    triangle.into(),
                    origin,
                )
            }
            Source::Sprite { sprite } => Self::for_sprite(frame, sprite as usize, origin),
            Source::Patch { patch } => Self::for_patch(frame, &frame.resolved.patches.list[patch as usize], origin),
            Source::Line { object } => Self::flat(frame.list.meshes[object as usize].tint.into()),
        };
        shader.is_sharp |= frame.psx;
        shader.is_mipped = !frame.psx;
        shader.fog = frame.stage.fog.map(|[start, end]| {
            let colour = match shader.blend {
                Blend::Add | Blend::AddQuarter | Blend::Subtract => Vec4::ZERO,
                _ => opaque(frame.stage.sky.unwrap_or(Sky::DUSK).horizon),
            };
            Fog {
                start: start * frame.view.scale,
                density: ((end - start) * frame.view.scale).max(1e-6).recip(),
                colour,
            }
        });
        shader
    }

    fn flat(colour: Vec4) -> Self {
        let constant = |at_origin| Plane { at_origin, ..Plane::default() };
        Self { place: constant(Vec4::W), shade: constant(colour), blend: Blend::Alpha, ..Self::default() }
    }

    fn for_sprite(frame: &Frame<'a>, index: usize, origin: [f32; 2]) -> Self {
        let (sprite, texture) = (&frame.list.sprites[index], &*frame.resolved.sprites[index]);
        let [a, b, c, _] = sprite_corners(sprite, frame.view).map(|corner| frame.view.projection * corner.extend(1.0));
        let weights = Weights::new([a, b, c], origin);
        Self {
            origin,
            place: weights
                .plane([(0.0, 1.0, a), (1.0, 1.0, b), (1.0, 0.0, c)].map(|(u, v, at)| Vec4::new(u, v, at.w, 1.0))),
            shade: weights.plane([sprite.tint.into(); 3]),
            texture: Some(texture),
            wrap: [Wrap::Clamp; 2],
            is_sharp: texture.is_cut_out,
            blend: sprite.blend,
            cutoff: 127.5,
            ..Self::default()
        }
    }

    fn for_patch(frame: &Frame<'a>, patch: &Patch, origin: [f32; 2]) -> Self {
        let (placed, texture) = (
            each(|at| frame.view.projection * patch.points[at].extend(1.0)),
            &*frame.resolved.patches.textures[patch.texture],
        );
        let weights = Weights::new(if frame.psx { flattened(placed) } else { placed }, origin);
        let plain = Self {
            origin,
            place: weights.plane(each(|at| Vec4::new(patch.uvs[at][0], patch.uvs[at][1], placed[at].w, 1.0))),
            shade: weights.plane(patch.colours),
            texture: Some(texture),
            wrap: [Wrap::Clamp; 2],
            is_sharp: texture.is_cut_out,
            blend: patch.blend,
            cutoff: 127.5,
            ..Self::default()
        };
        if patch.is_lit {
            plain.lit(frame, &weights, patch.points, [patch.normal(); 3], patch.normal(), patch.colours)
        } else {
            plain
        }
    }

    fn mixable(&self, colour: Vec4) -> Vec4 {
        if self.is_squared { colour * colour.with_w(1.0) } else { colour }
    }

    /// The same in the light of the sky, the sun and the lamps. `face` is the normal of the side that is seen.
    #[inline]
    fn lit(
        mut self,
        frame: &Frame<'a>,
        weights: &Weights,
        points: [Vec3A; 3],
        normals: [Vec3A; 3],
        face: Vec3A,
        colours: [Vec4; 3],
    ) -> Self {
        let lights = each(|at| frame.light(normals[at], face));
        if face.dot(frame.sun) > 0.0 {
            let (slope, bias) = frame.shadows.receiver(face);
            let on_map = each(|at| frame.shadows.matrix * points[at].extend(1.0) + bias);
            let gain = |(ambient, sun): (Vec4, Vec4), colour: Vec4| {
                self.mixable(colour * (ambient + sun)) - self.mixable(colour * ambient)
            };
            let gain = weights.plane(each(|at| gain(lights[at], colours[at])));
            self.sunlit = Some(Sunlight { gain, on_map: weights.plane(on_map), slope });
        }
        let lamps = (&frame.resolved.lamps[..], reaching(&frame.resolved.lamps, points, face));
        if lamps.1 != 0 {
            let (point, albedo) = (weights.plane(each(|at| points[at].extend(0.0))), weights.plane(colours));
            self.lamplit = Some(Lamplight { lamps, point, albedo, normal: face });
        }
        Self { shade: weights.plane(each(|at| self.mixable(colours[at] * lights[at].0))), is_lit: true, ..self }
    }

    fn for_mesh(
        frame: &Frame<'a>,
        surface: &'a MaterialRun,
        meshlet: &Meshlet,
        triangle: usize,
        origin: [f32; 2],
    ) -> Self {
        let (draw, object) = (&frame.list.meshes[surface.object], &frame.resolved.objects[surface.object]);
        if draw.style == DrawStyle::Outline {
            return Self::flat(Vec4::from(draw.tint) * Vec4::new(1.0, 1.0, 1.0, HAZE));
        }
        let material = &draw.mesh.materials()[surface.material];
        let vertices = meshlet.vertices(&draw.mesh, triangle);
        let points = each(|at| {
            object.transform.transform_point3a(meshlet.positions[usize::from(meshlet.corners[triangle][at])])
        });
        let placed = each(|at| frame.view.projection * points[at].extend(1.0));
        let weights = Weights::new(if frame.psx { flattened(placed) } else { placed }, origin);
        let tint = factors(material.colour) * Vec4::from(draw.tint);
        let mut colours = each(|at| factors(vertices[at].colour) * tint);
        if material.blend == Blend::Opaque {
            colours = each(|at| colours[at].with_w(draw.tint[3].min(1.0)));
        }
        // The console mixes the encoded values.
        let is_squared = !frame.psx && vertices.iter().any(|vertex| vertex.colour[..3] != vertices[0].colour[..3]);
        let place = |uvs: [[f32; 2]; 3]| weights.plane(each(|at| Vec4::new(uvs[at][0], uvs[at][1], placed[at].w, 1.0)));
        let glow = material.glow.as_ref().map(|glow| Emission {
            colour: opaque(glow.colour) / 255.0 * Vec4::from(draw.tint),
            texture: surface.glow_texture.as_deref(),
            wrap: glow.wrap,
            place: place(each(|at| if glow.uses_second_uv { vertices[at].second_uv } else { vertices[at].uv })),
        });
        let plain = Self {
            origin: weights.origin,
            place: place(each(|at| vertices[at].uv)),
            is_squared,
            glow,
            texture: surface.texture.as_deref(),
            wrap: material.wrap,
            is_sharp: material.pixelated,
            blend: surface.blend,
            cutoff: f32::from(material.cutoff) - 0.5,
            ..Self::default()
        };
        if material.unlit {
            return Self { shade: weights.plane(each(|at| plain.mixable(colours[at]))), ..plain };
        }
        if surface.texture.is_none() {
            colours = each(|at| dimmed(colours[at]));
        }
        let front = (points[1] - points[0]).cross(points[2] - points[0]).normalize_or_zero();
        let normals = each(|at| object.normals * Vec3A::from(vertices[at].normal));
        plain.lit(frame, &weights, points, normals, if weights.is_clockwise { -front } else { front }, colours)
    }

    /// What multiplies the texture in the lanes wanted, with alpha. Unless the blend is opaque, it has been multiplied by that.
    #[inline(never)]
    pub(crate) fn light<S: Simd>(&self, simd: S, shadows: &Shadows, at: [f32x8<S>; 2], wanted: mask32x8<S>) -> Four<S> {
        vectorised!(simd, self.light_lanes(simd, shadows, at, wanted))
    }

    #[inline(always)]
    fn light_lanes<S: Simd>(&self, simd: S, shadows: &Shadows, [x, y]: [f32x8<S>; 2], wanted: mask32x8<S>) -> Four<S> {
        let (x, y) = (x - self.origin[0], y - self.origin[1]);
        let place = self.place.at(x, y);
        let depth = place[3].recip();
        let mut light = self.shade.at(x, y);
        if let Some(Sunlight { gain, on_map, slope }) = &self.sunlit {
            let (gain, [across, down, height, _]) = (gain.at(x, y), scaled(on_map.at(x, y), depth));
            light = match shadows.light(simd, [across, down, height], *slope, wanted) {
                Some(share) => sum(light, scaled(gain, share)),
                None => sum(light, gain),
            };
        }
        if self.is_squared {
            for channel in &mut light[..3] {
                *channel = (*channel * depth).max(0.0).sqrt() * place[3];
            }
        }
        if let Some(Lamplight { lamps, point, albedo, normal }) = &self.lamplit {
            let ([across, up, ahead, _], albedo) = (scaled(point.at(x, y), depth), albedo.at(x, y));
            for (channel, lamp) in shine(simd, *lamps, [across, up, ahead], *normal).into_iter().enumerate() {
                light[channel] = (light[channel] * light[channel] + albedo[channel] * albedo[channel] * lamp).sqrt();
            }
        }
        let alpha = if self.blend == Blend::Opaque { splat(simd, 1.0) } else { lanes::unit(light[3] * depth) };
        light = scaled(light, depth * alpha);
        light[3] = alpha;
        light
    }

    /// The colours from 0 to 255 in the lanes wanted, in some [light](Self::light).
    #[inline(never)]
    pub(crate) fn colour<S: Simd>(&self, simd: S, light: &Four<S>, at: [f32x8<S>; 2], wanted: mask32x8<S>) -> Four<S> {
        vectorised!(simd, self.colour_lanes(simd, *light, at, wanted))
    }

    #[inline(always)]
    fn colour_lanes<S: Simd>(&self, simd: S, light: Four<S>, [x, y]: [f32x8<S>; 2], wanted: mask32x8<S>) -> Four<S> {
        let (x, y) = (x - self.origin[0], y - self.origin[1]);
        let place = self.place.at(x, y);
        let depth = place[3].recip();
        let mut colour = match self.texture {
            Some(mips) => {
                let texels = unpack(self.texels(mips, self.wrap, &self.place, scaled(place, depth), depth, wanted));
                product(light, if self.is_lit { dimmed_texels(texels) } else { texels })
            }
            None => scaled(light, splat(simd, 255.0)),
        };
        if let Some(glow) = &self.glow {
            let texels = match glow.texture {
                Some(mips) => {
                    unpack(self.texels(mips, glow.wrap, &glow.place, scaled(glow.place.at(x, y), depth), depth, wanted))
                }
                None => [splat(simd, 255.0); 4],
            };
            let light = scaled(texels, colour[3] / 255.0);
            for channel in 0..3 {
                let emitted = light[channel] * glow.colour[channel];
                colour[channel] = (colour[channel] * colour[channel] + emitted * emitted).sqrt();
            }
        }
        if let Some(Fog { start, density, colour: fog }) = self.fog {
            let thickness = lanes::unit((place[2] * depth - start) * density);
            let alpha = colour[3];
            for (channel, fog) in colour[..3].iter_mut().zip(fog.to_array()) {
                *channel += (alpha * (fog / 255.0) - *channel) * thickness;
            }
        }
        colour
    }

    /// All the lanes take the level of detail of the first that is wanted.
    #[inline(always)]
    fn texels<S: Simd>(
        &self,
        mips: &Mips,
        wrap: [Wrap; 2],
        place: &Plane,
        [u, v, ..]: Four<S>,
        depth: f32x8<S>,
        wanted: mask32x8<S>,
    ) -> u32x8<S> {
        let (across, down, lane) = (place.across, place.down, wanted.to_bitmask().trailing_zeros() as usize % LANES);
        let nearing = Vec4::new(u[lane], v[lane], 0.0, 0.0).xyxy() * Vec4::new(across.w, across.w, down.w, down.w);
        let steps = (Vec4::new(across.x, across.y, down.x, down.y) - nearing) * depth[lane];
        match if self.is_mipped { mips.level_for(steps) } else { 0 } {
            0 if self.is_sharp => mips.nearest(u, v, wrap),
            level => mips.bilinear(level, u, v, wrap),
        }
    }
}

impl Frame<'_> {
    /// The factors on an sRGB colour out of the sun, and what the sun adds to them. A square root
    /// stands in for the sRGB curve.
    #[inline]
    fn light(&self, normal: Vec3A, face: Vec3A) -> (Vec4, Vec4) {
        let normal = normal.normalize_or(face);
        let normal = if normal.dot(face) < 0.0 { -normal } else { normal };
        let ambient = FROM_GROUND.lerp(FROM_SKY, normal.dot(self.stage.skyward()) * 0.5 + 0.5)
            + FROM_CAMERA * unit(normal.dot(self.view.right * 0.6 - self.view.forward * 0.8));
        // Smooth normals must not carry light on to a face that the shadow map cannot judge.
        let sun = unit(normal.dot(self.sun)) * unit(face.dot(self.sun) * 6.0);
        let encode = |light: Vec3A| light.extend(1.0).map(f32::sqrt);
        (encode(ambient), encode(ambient + SUN * sun) - encode(ambient))
    }
}

#[inline(always)]
fn dimmed(colour: Vec4) -> Vec4 {
    let excess = (unit(colour.xyz().min_element()) - PALE).max(0.0);
    (colour * (1.0 - excess * DIMMING)).with_w(colour.w)
}

/// As [`dimmed`], for colours from 0 to 255.
#[inline(always)]
fn dimmed_texels<S: Simd>([red, green, blue, alpha]: Four<S>) -> Four<S> {
    let factor = (red.min(green).min(blue) - PALE * 255.0).max(0.0) * (-DIMMING / 255.0) + 1.0;
    [red * factor, green * factor, blue * factor, alpha]
}

/// Snapped corners with no depth, across which textures are affine. A triangle that reaches far
/// into the distance keeps its perspective, as a game of the time would have divided it.
fn flattened(corners: [Vec4; 3]) -> [Vec4; 3] {
    let depths = Vec3A::from(corners.map(|corner| corner.w));
    if depths.min_element() < NEAR || depths.max_element() > depths.min_element() * 1.6 {
        return corners;
    }
    corners.map(|corner| rounded(corner / corner.w))
}

/// A value for each corner. Unlike `map` on an array, this is always inlined.
#[inline(always)]
fn each<T>(value: impl Fn(usize) -> T) -> [T; 3] {
    [value(0), value(1), value(2)]
}
