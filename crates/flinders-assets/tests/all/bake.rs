//! Baked files are played by the rules of glTF, and held to the draw lists that they came from.

use flinders::{DrawList, DrawMesh, DrawSprite, Mesh, Sprite, Texture, Transform};
use flinders_assets::{Bake, mesh_to_glb, wooden_crate};
use glam::{Affine3A, Quat, Vec3, Vec4};
use serde_json::{Value, json};

const CORNERS: [[f32; 3]; 3] = [[1.0, 0.0, 0.0], [2.0, 0.0, 0.0], [1.0, 1.0, 0.5]];

pub(crate) struct Glb {
    pub json: Value,
    buffer: Vec<u8>,
}

impl Glb {
    pub(crate) fn new(bytes: &[u8]) -> Self {
        let word = |at: usize| u32::from_le_bytes(bytes[at..at + 4].try_into().unwrap()) as usize;
        assert_eq!(word(8), bytes.len());
        Self {
            json: serde_json::from_slice(&bytes[20..20 + word(12)]).unwrap(),
            buffer: bytes[28 + word(12)..].to_vec(),
        }
    }

    pub(crate) fn entry(&self, list: &str, index: &Value) -> &Value {
        &self.json[list][index.as_u64().unwrap() as usize]
    }

    pub(crate) fn floats(&self, accessor: &Value) -> Vec<Vec4> {
        let accessor = self.entry("accessors", accessor);
        let number = |value: &Value| value.as_u64().unwrap() as usize;
        let start =
            number(&accessor["byteOffset"]) + number(&self.entry("bufferViews", &accessor["bufferView"])["byteOffset"]);
        let width = ["SCALAR", "VEC2", "VEC3", "VEC4"].iter().position(|name| accessor["type"] == *name).unwrap() + 1;
        let values = self.buffer[start..].as_chunks().0.chunks(width).take(number(&accessor["count"]));
        values
            .map(|value| Vec4::from_array([0, 1, 2, 3].map(|at| value.get(at).map_or(0.0, |b| f32::from_le_bytes(*b)))))
            .collect()
    }

    pub(crate) fn view(&self, index: &Value) -> &[u8] {
        let [start, length] = ["byteOffset", "byteLength"]
            .map(|field| self.entry("bufferViews", index)[field].as_u64().unwrap() as usize);
        &self.buffer[start..][..length]
    }

    fn keys(&self, node: usize, path: &str) -> Option<(Vec<Vec4>, Vec<Vec4>)> {
        let animation = &self.json["animations"][0];
        let mut channels = animation["channels"].as_array().unwrap().iter();
        let channel =
            channels.find(|channel| channel["target"]["node"] == node && channel["target"]["path"] == path)?;
        let sampler = &animation["samplers"][channel["sampler"].as_u64().unwrap() as usize];
        Some((self.floats(&sampler["input"]), self.floats(&sampler["output"])))
    }

    fn sample(&self, node: usize, path: &str, time: f32, otherwise: Vec4) -> Vec4 {
        let Some((times, values)) = self.keys(node, path) else { return otherwise };
        match times.partition_point(|key| key.x <= time) {
            0 => values[0],
            next if next == times.len() => values[next - 1],
            next => {
                let share = (time - times[next - 1].x) / (times[next].x - times[next - 1].x);
                match path {
                    "rotation" => Quat::from_vec4(values[next - 1]).slerp(Quat::from_vec4(values[next]), share).into(),
                    _ => values[next - 1].lerp(values[next], share),
                }
            }
        }
    }

    fn points(&self, node: usize, time: f32) -> Vec<Vec3> {
        let pose = Affine3A::from_scale_rotation_translation(
            self.sample(node, "scale", time, Vec4::ONE).truncate(),
            Quat::from_vec4(self.sample(node, "rotation", time, Vec4::W)),
            self.sample(node, "translation", time, Vec4::NAN).truncate(),
        );
        let mesh = self.entry("meshes", &self.json["nodes"][node]["mesh"]);
        let positions = self.floats(&mesh["primitives"][0]["attributes"]["POSITION"]);
        positions.iter().map(|position| pose.transform_point3(position.truncate())).collect()
    }
}

fn bake(steps: u32, fill: impl Fn(f32, &mut DrawList)) -> Glb {
    let mut bake = Bake::default();
    for step in 0..steps {
        let mut list = DrawList::default();
        fill(step as f32 / 60.0, &mut list);
        bake.record(f64::from(step) / 60.0, &list).unwrap();
    }
    Glb::new(&bake.to_glb().unwrap())
}

fn triangle(transform: Transform) -> DrawMesh {
    DrawMesh::new(&Mesh::from_triangles(&CORNERS, &[[0, 1, 2]]).unwrap(), transform)
}

#[test]
fn a_mirrored_uneven_piece_tumbles_as_it_was_drawn() {
    let pose = |time: f32| {
        let spin = Quat::from_axis_angle(Vec3::new(0.6, 0.0, 0.8), 0.4 + time * 14.0);
        Transform::new([time, 5.0 * time * (1.0 - time), 7.0], spin.to_array(), [-2.0, 1.0, 0.5])
    };
    let glb = bake(90, |time, list| list.meshes.push(triangle(pose(time))));
    assert_eq!(glb.json["nodes"][0]["name"], "piece.0");
    for time in (0..90).map(|step| step as f32 / 60.0) {
        // A mirror swaps two corners, so that the front stays the front.
        let wanted = [0, 2, 1].map(|corner| Vec3::from(pose(time).apply(CORNERS[corner])));
        let tolerance = if time == 0.0 { 1e-5 } else { 0.03 };
        assert!(glb.points(0, time).iter().zip(wanted).all(|(a, b)| a.distance(b) < tolerance), "at {time}");
    }
    assert!(glb.keys(0, "rotation").unwrap().0.len() < 20 && glb.keys(0, "scale").is_none());
}

#[test]
fn steady_motion_and_rest_need_no_keys_but_the_last() {
    let glb = bake(300, |time, list| list.meshes.push(triangle(Transform::at([time.min(1.0), 0.0, 0.0]))));
    assert_eq!(
        glb.keys(0, "translation").unwrap().0.iter().map(|time| time.x).collect::<Vec<_>>(),
        [0.0, 1.0, 299.0 / 60.0]
    );
    assert_eq!(glb.json["animations"][0]["channels"].as_array().unwrap().len(), 1);
}

#[test]
fn pieces_are_followed_by_identity_and_have_no_size_while_absent() {
    let glb = bake(60, |time, list| {
        if (0.25..0.5).contains(&time) {
            list.meshes.push(triangle(Transform::at([0.0, 9.0, 0.0])).identity(2));
        }
        list.meshes.push(triangle(Transform::IDENTITY).identity(1));
    });
    let size = |node, time| glb.points(node, time)[0].distance(glb.points(node, time)[1]).round();
    assert_eq!([0.0, 0.24, 0.25, 0.49, 0.5, 0.9].map(|time| size(1, time)), [0.0, 0.0, 1.0, 1.0, 0.0, 0.0]);
    assert_eq!(
        [0, 1].map(|node| &glb.json["nodes"][node]["scale"]),
        [&Value::Null, &json!([0.0, 0.0, 0.0])],
        "before it plays"
    );
    assert!(glb.points(0, 0.3)[0].distance(CORNERS[0].into()) < 1e-6);
}

#[test]
fn a_sprite_becomes_unlit_quads_that_grow_with_it() {
    let sprite = Sprite::new(Texture::new(1, 1, vec![255; 4]).unwrap());
    let glb = bake(61, |time, list| list.sprites.push(DrawSprite::new(&sprite, [0.0, 3.0, 0.0], [time * 2.0; 2])));
    assert!(glb.points(0, 1.0)[0].distance(Vec3::new(-2.0, 1.0, 0.0)) < 1e-3);
    assert_eq!(glb.json["extensionsUsed"][0], "KHR_materials_unlit");
}

#[test]
fn a_still_model_carries_its_texture_and_nothing_is_not_baked() {
    let glb = Glb::new(&mesh_to_glb(&wooden_crate(), [0.0; 3]).unwrap());
    assert!(glb.json["animations"].is_null() && glb.json["images"][0]["bufferView"].is_u64());
    assert!(Bake::default().to_glb().is_err());
    assert!(Bake::default().record(f64::NAN, &DrawList::default()).is_err());
}
