use flinders::*;
use flinders_host::*;

use crate::{BOX, corners, floored, model};

const UNTURNED: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

#[test]
fn a_nodes_scale_is_baked_in_however_it_is_turned() {
    let node = |angle: f32| Transform::new([1.0; 3], [0.0, angle.sin(), 0.0, angle.cos()], [4.0, 2.5, 0.25]);
    let [straight, turned] = [0.0, 0.7].map(|angle| model([1.0; 3], &node(angle), Sketch::default()));
    assert_eq!((straight.mesh().bounds()[1], straight.mesh()), ([2.0, 1.25, 0.125], turned.mesh()));
    assert_eq!(straight.placed(&node(0.0)), Transform::at([1.0; 3]));
}

#[test]
fn a_skin_puts_each_vertex_between_its_joints() {
    let mut builder = ModelBuilder::new(&Transform::IDENTITY);
    let (material, poses) =
        (builder.add_material(Sketch::default()), [Transform::IDENTITY, Transform::at([0.0, 4.0, 0.0])]);
    let weights: Vec<_> = (0..8).flat_map(|index| if index & 2 == 0 { [1.0, 0.0] } else { [0.25, 0.75] }).collect();
    let skin = Skin { poses: &poses, joints: &[0, 1].repeat(8), weights: &weights };
    let part = Part {
        vertices: &corners([1.0; 3]),
        indices: &BOX,
        material,
        transform: Transform::at([9.0; 3]),
        skin: Some(skin),
    };
    assert!(builder.add(&Part { indices: &[0, 1, 8], ..part.clone() }).is_err());
    builder.add(&part).unwrap();
    let model = builder.build().unwrap();
    assert_eq!(model.mesh().bounds(), [[-0.5; 3], [0.5, 3.5, 0.5]]);
    assert_eq!(model.mesh().joints(), [0, 0, 1, 1, 0, 0, 1, 1]);
}

#[test]
fn a_mirrored_part_still_faces_out() {
    let mut builder = ModelBuilder::new(&Transform::IDENTITY);
    let (material, transform) =
        (builder.add_material(Sketch::default()), Transform::new([0.0; 3], UNTURNED, [-1.0, 1.0, 1.0]));
    builder.add(&Part { vertices: &corners([1.0; 3]), indices: &BOX, material, transform, skin: None }).unwrap();
    let drawn = DrawMesh::new(builder.build().unwrap().mesh(), Transform::IDENTITY);
    assert!(drawn.cast([0.1, 0.2, 5.0], [0.0, 0.0, -1.0]).unwrap().is_front);
}

#[test]
fn a_texture_shades_the_inside_and_leaves_the_hash_alone() {
    let broken = |texel: [u8; 4]| {
        let sketch = Sketch { thumbnail: Texture::new(1, 1, texel.into()).ok(), ..Sketch::default() };
        let (mut stage, mut instancer) = (floored(), Instancer::default());
        let thing = Thing::Breakable(model([1.0; 3], &Transform::IDENTITY, sketch), Breakable::default());
        let key = stage.add(thing, Transform::IDENTITY, "box").unwrap();
        stage.shatter(key, &Impact::default()).unwrap();
        instancer.update(stage.world(), 1.0);
        let (_, looks) = stage.looks(instancer.instances().next().unwrap()).unwrap();
        let Look::Made(inside) = &looks[1] else { panic!("the inside comes after the surface") };
        (stage.world().hash(), inside.material.colour)
    };
    let texel = [200, 30, 30, 255];
    let ((hash, shaded), (other_hash, _)) = (broken(texel), broken([255; 4]));
    assert_eq!(hash, other_hash);

    let painted = Mesh::cuboid([1.0; 3]).unwrap().with_material(0, Material::default().colour(texel)).unwrap();
    let seen = Fracture::new(&painted, &CutDef::default()).unwrap().mesh().materials()[1].colour;
    assert!(shaded.iter().zip(seen).all(|(level, wanted)| level.abs_diff(wanted) <= 2), "{shaded:?} is not {seen:?}");
}

#[test]
fn a_hull_leaves_out_what_is_inside() {
    let points: Vec<_> = corners([2.0; 3]).iter().map(|corner| corner.position).chain([[0.1, 0.2, 0.3]]).collect();
    assert_eq!(hull(&points).unwrap().area(), 24.0);
}

#[test]
fn an_effect_is_read_with_all_that_it_names() {
    let text = |path: &std::path::Path| match path.to_str()? {
        "fx/main.toml" => Some("version = 1\n[[layer]]\ncount = 1\non_end = \"next.toml\"\n"),
        "fx/next.toml" => Some("version = 1\n[[layer]]\ncount = 7\n"),
        _ => None,
    };
    let read = |name: &str| read_effect(name.as_ref(), |path| text(path).map(Vec::from));
    assert_eq!(read("fx/main.toml").unwrap().files.len(), 2);
    assert!(read("fx/none.toml").is_err_and(|error| error.to_string().contains("none.toml")));
}
