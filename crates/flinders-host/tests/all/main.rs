//! A stage, as an engine's layer uses it.

mod models;
mod scene;
mod stage;

use flinders::{ColliderDef, Transform, Vertex, WorldDef};
use flinders_host::{Breakable, Key, Model, ModelBuilder, Options, Part, Sketch, Stage, Thing};

const BOX: [u32; 36] =
    [0, 4, 6, 0, 6, 2, 1, 3, 7, 1, 7, 5, 0, 1, 5, 0, 5, 4, 2, 6, 7, 2, 7, 3, 0, 2, 3, 0, 3, 1, 4, 5, 7, 4, 7, 6];

fn corners(size: [f32; 3]) -> [Vertex; 8] {
    std::array::from_fn(|index| Vertex::at([0, 1, 2].map(|axis| size[axis] * ((index >> axis & 1) as f32 - 0.5))))
}

fn model(size: [f32; 3], node: &Transform, sketch: Sketch) -> Model {
    let mut builder = ModelBuilder::new(node);
    let (material, transform) = (builder.add_material(sketch), Transform::IDENTITY);
    builder.add(&Part { vertices: &corners(size), indices: &BOX, material, transform, skin: None }).unwrap();
    builder.build().unwrap()
}

fn floored() -> Stage<&'static str> {
    let mut stage = Stage::new(&WorldDef::default()).unwrap();
    stage.add(Thing::Collider(ColliderDef::floor(0.0), None), Transform::IDENTITY, "floor").unwrap();
    stage
}

fn add_box(
    stage: &mut Stage<&'static str>,
    name: &'static str,
    [size, at]: [[f32; 3]; 2],
    how: serde_json::Value,
) -> Key {
    let (at, how) = (Transform::at(at), Breakable::read(Options::new(how).unwrap()).unwrap());
    stage.add(Thing::Breakable(model(size, &at, Sketch::default()), how), at, name).unwrap()
}
