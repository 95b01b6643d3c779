//! An engine's meshes as one, in the pose that they have.

use flinders::{Blend, Material, Mesh, MeshBuilder, Texture, Transform, Vertex};
use glam::{DAffine3, DMat3, DVec3, Vec3};

use crate::{Error, invalid};

const NO_JOINT: u16 = u16::MAX;

/// Doubles, as `glam`'s singles sum in another order on each processor.
pub(crate) fn affine(transform: &Transform) -> DAffine3 {
    let [x, y, z] = transform.axes.map(|axis| Vec3::from(axis).as_dvec3());
    DAffine3::from_cols(x, y, z, Vec3::from(transform.translation).as_dvec3())
}

/// As much of an engine's material as a cut needs.
#[derive(Clone, Debug, Default)]
pub struct Sketch {
    /// Its colour, blend, sides and what it is made of.
    pub material: Material,
    /// A small copy of its texture. It only shades the insides as they are drawn, and stays out of the world, since
    /// browsers and graphics cards decode one picture to different bits.
    pub thumbnail: Option<Texture>,
}

/// How the vertices of a [`Part`] follow their joints.
#[derive(Clone, Copy, Debug)]
pub struct Skin<'a> {
    /// For each joint, from the part's coordinates to the node's, in place of the part's own transform.
    pub poses: &'a [Transform],
    /// The same number for each vertex.
    pub joints: &'a [u32],
    /// One for each of those.
    pub weights: &'a [f32],
}

/// Triangles of one material.
#[derive(Clone, Debug)]
pub struct Part<'a> {
    /// In its own coordinates.
    pub vertices: &'a [Vertex],
    /// Three for each triangle, anticlockwise from the front.
    pub indices: &'a [u32],
    /// From [`ModelBuilder::add_material`].
    pub material: u32,
    /// From its coordinates to the node's.
    pub transform: Transform,
    /// If it has one.
    pub skin: Option<Skin<'a>>,
}

/// Meshes that break as one.
#[derive(Clone, Debug)]
pub struct Model {
    pub(crate) mesh: Mesh,
    /// The mean sRGB colour of its surface, without its textures and with them.
    pub(crate) colours: [[f32; 3]; 2],
    /// What was baked into it of its node's scale.
    scale: DVec3,
}

impl Model {
    /// Each material's tag is one more than its index.
    pub fn mesh(&self) -> &Mesh {
        &self.mesh
    }

    /// Where its mesh is, when its node has a transform.
    pub fn placed(&self, node: &Transform) -> Transform {
        let axis = |index: usize| node.axes[index].map(|entry| (f64::from(entry) / self.scale[index]) as f32);
        Transform { axes: [0, 1, 2].map(axis), ..*node }
    }
}

/// Gathers a [`Model`].
pub struct ModelBuilder {
    scale: DVec3,
    builder: MeshBuilder,
    sketches: Vec<Sketch>,
    joints: Vec<u16>,
    /// Each skin's joints are numbered after those of the skins before it, unless its poses are the same.
    skins: Vec<Vec<Transform>>,
    area: f32,
    colours: [Vec3; 2],
}

impl ModelBuilder {
    /// For a node with this transform. Its scale is baked in, so that a stretched box has bricks of the right size.
    pub fn new(node: &Transform) -> Self {
        // Rounded, so that one shape has one cut however it is turned.
        let rounded = |length: f64| f64::from_bits((length.to_bits() + (1 << 37)) & !((1 << 38) - 1));
        let length = |axis| Some(rounded(Vec3::from(axis).as_dvec3().length())).filter(|length| length.is_normal());
        let (builder, sketches, joints, skins, area, colours) = Default::default();
        let scale = node.axes.map(|axis| length(axis).unwrap_or(1.0)).into();
        Self { scale, builder, sketches, joints, skins, area, colours }
    }

    /// Gives its index, which [`Look::Own`](crate::Look::Own) gives back.
    pub fn add_material(&mut self, sketch: Sketch) -> u32 {
        let mut material = sketch.material.clone().tag(self.sketches.len() as u64 + 1);
        // Where its holes are is not known, so all of it is taken to be leaves, which get no solid backs.
        if material.blend == Blend::Mask && material.texture.is_none() {
            (material.colour[3], material.cutoff) = (0, 128);
        }
        self.sketches.push(sketch);
        self.builder.add_material(material)
    }

    /// Adds some triangles. Only the vertices that they use are kept.
    pub fn add(&mut self, part: &Part<'_>) -> Result<(), Error> {
        let count = part.vertices.len();
        if part.indices.iter().any(|&index| index as usize >= count) || part.material as usize >= self.sketches.len() {
            return invalid("a mesh has an index past the end of its vertices or materials");
        }
        let first_joint = part.skin.map_or(0, |skin| self.first_joint(skin.poses));
        let (own, mut is_used, mut placed) = (affine(&part.transform), vec![false; count], Vec::with_capacity(count));
        part.indices.iter().for_each(|&index| is_used[index as usize] = true);
        for (index, &vertex) in part.vertices.iter().enumerate() {
            if !is_used[index] {
                placed.push((0, vertex, false));
                continue;
            }
            let skinned = part.skin.map(|skin| skin.follow(index, count)).transpose()?.flatten();
            let pose = DAffine3::from_scale(self.scale) * skinned.map_or(own, |(pose, _)| pose);
            let vertex = place(vertex, &pose);
            self.joints.push(skinned.and_then(|(_, joint)| (first_joint + joint).try_into().ok()).unwrap_or(NO_JOINT));
            placed.push((self.builder.add_vertex(vertex), vertex, pose.matrix3.determinant() < 0.0));
        }
        for corners in part.indices.as_chunks::<3>().0 {
            let face @ [(a, _, is_mirrored), (b, ..), (c, ..)] = corners.map(|index| placed[index as usize]);
            self.builder.add_face(&if is_mirrored { [a, c, b] } else { [a, b, c] }, part.material);
            self.sample(face.map(|(_, vertex, _)| vertex), part.material);
        }
        Ok(())
    }

    fn first_joint(&mut self, poses: &[Transform]) -> usize {
        let index = self.skins.iter().position(|known| known == poses).unwrap_or_else(|| {
            self.skins.push(poses.to_vec());
            self.skins.len() - 1
        });
        self.skins[..index].iter().map(Vec::len).sum()
    }

    fn sample(&mut self, corners: [Vertex; 3], material: u32) {
        let Sketch { material, thumbnail } = &self.sketches[material as usize];
        let shares = |levels: &[u8]| Vec3::from([0, 1, 2].map(|channel| f32::from(levels[channel]) / 255.0));
        let [a, b, c] = corners.map(|corner| Vec3::from(corner.position));
        let (area, plain) = ((b - a).cross(c - a).length(), shares(&material.colour) * shares(&corners[0].colour));
        for weights in [[2.0, 2.0, 2.0], [4.0, 1.0, 1.0], [1.0, 4.0, 1.0], [1.0, 1.0, 4.0]] {
            let texel = |texture: &Texture| {
                let at = |axis: usize, size: u32| {
                    let along: f32 = corners.iter().zip(weights).map(|(corner, weight)| corner.uv[axis] * weight).sum();
                    (((along / 6.0).rem_euclid(1.0) * size as f32) as u32).min(size - 1)
                };
                shares(
                    &texture.rgba()
                        [4 * (at(1, texture.height()) * texture.width() + at(0, texture.width())) as usize..],
                )
            };
            self.area += area;
            self.colours[0] += plain * area;
            self.colours[1] += plain * thumbnail.as_ref().map_or(Vec3::ONE, texel) * area;
        }
    }

    /// Fails if it has no triangles, or a number is out of range.
    pub fn build(mut self) -> Result<Model, Error> {
        if self.joints.is_empty() {
            return invalid("it has no visible mesh with triangles");
        }
        if self.joints.iter().any(|&joint| joint != NO_JOINT) {
            self.builder.set_joints(self.joints);
        }
        let colours = self.colours.map(|sum| (sum / self.area.max(f32::MIN_POSITIVE)).into());
        Ok(Model { mesh: self.builder.build()?, colours, scale: self.scale })
    }
}

impl Skin<'_> {
    /// One of `count` vertices' blend of poses, and the joint that it follows most; unless it has no weight.
    fn follow(&self, vertex: usize, count: usize) -> Result<Option<(DAffine3, usize)>, Error> {
        let each = self.joints.len().min(self.weights.len()) / count;
        let (mut sum, mut total, mut most) = (DAffine3::ZERO, 0.0, (0.0, 0));
        for at in (vertex * each..(vertex + 1) * each).filter(|&at| self.weights[at] > 0.0) {
            let (joint, weight) = (self.joints[at] as usize, f64::from(self.weights[at]));
            let Some(pose) = self.poses.get(joint).map(affine) else {
                return invalid("a vertex follows a joint that its skeleton lacks");
            };
            (sum.matrix3, sum.translation) =
                (sum.matrix3 + pose.matrix3 * weight, sum.translation + pose.translation * weight);
            (total, most) = (total + weight, if weight > most.0 { (weight, joint) } else { most });
        }
        let blend = DAffine3::from_mat3_translation(sum.matrix3 / total, sum.translation / total);
        Ok((total > 0.0).then_some((blend, most.1)))
    }
}

fn place(mut vertex: Vertex, pose: &DAffine3) -> Vertex {
    let (DMat3 { x_axis: x, y_axis: y, z_axis: z }, wide) = (pose.matrix3, |of: [f32; 3]| Vec3::from(of).as_dvec3());
    let normals = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y)) * pose.matrix3.determinant().signum();
    vertex.position = pose.transform_point3(wide(vertex.position)).as_vec3().into();
    vertex.normal = DVec3::normalize_or_zero(normals * wide(vertex.normal)).as_vec3().into();
    vertex
}
