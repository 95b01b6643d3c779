use flinders::{Blend, Glow, Material};
use flinders_assets::{ErrorKind, Lines};
use serde_json::{Value, json};

use crate::samples::{self, Gltf, RED, assert_says, halves, model, png, positions, source};

const QUARTER_TURN_ABOUT_Z: [f64; 4] = [0.0, 0.0, std::f64::consts::FRAC_1_SQRT_2, std::f64::consts::FRAC_1_SQRT_2];

#[test]
fn nodes_scale_then_turn_then_move_and_then_follow_their_parents() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = json!([
        { "children": [1], "matrix": [2, 0, 0, 0, 0, 2, 0, 0, 0, 0, 2, 0, 0, 0, 5, 1] },
        { "mesh": 0.0, "scale": [3, 1, 1], "rotation": QUARTER_TURN_ABOUT_Z, "translation": [1, 0, 0] },
        { "mesh": 0 },
    ]);
    let mesh = gltf.read().unwrap().mesh;
    assert_eq!(mesh.face_count(), 1);
    assert_eq!(positions(&mesh, 0), [[2.0, 0.0, 5.0], [2.0, 12.0, 5.0], [0.0, 0.0, 5.0]]);
}

#[test]
fn a_mirror_keeps_the_front_and_the_normal_together() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 3]);
    gltf.json["nodes"][0]["scale"] = json!([1, 1, -4]);
    let mesh = gltf.read().unwrap().mesh;
    assert_eq!(positions(&mesh, 0), [[0.0, 0.0, 0.0], [0.0, 1.0, 0.0], [2.0, 0.0, 0.0]]);
    assert_eq!(mesh.vertex(0).normal, [0.0, 0.0, -1.0]);
}

#[test]
fn strips_fans_and_lines_follow_their_modes() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("POSITION", &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [1.0, 1.0, 0.0]]);
    for (mode, triangles) in [(5, [[0, 1, 2], [1, 3, 2]]), (6, [[1, 2, 0], [2, 3, 0]])] {
        gltf.primitive()["mode"] = mode.into();
        assert_eq!(gltf.read().unwrap().mesh.triangles(), triangles);
    }
    gltf.json["nodes"][0]["translation"] = json!([0, 0, 7]);
    for (mode, count, end) in [(1, 2, [1.0, 1.0, 7.0]), (2, 4, [0.0, 0.0, 7.0]), (3, 3, [1.0, 1.0, 7.0])] {
        gltf.primitive()["mode"] = mode.into();
        let segments = Lines::read(&source(&[("a.glb", &gltf.glb())]), "a.glb").unwrap().segments;
        assert_eq!((segments.len(), segments[count - 1][1]), (count, end));
        assert_says(gltf.read().unwrap_err(), "no faces");
    }
}

#[test]
fn sparse_and_quantised_values_are_read_and_unused_vertices_are_not() {
    let mut gltf = Gltf::triangle();
    let dense = gltf.view(&halves(&[0, 0, 0, 0, 9, 9, 9, 0, 0x7FFF, 0, 0, 0, 0, 0, 0, 0]));
    gltf.json["bufferViews"][dense]["byteStride"] = 8.into();
    let (at, values, indices) = (gltf.view(&[3]), gltf.view(&halves(&[0, 0x8000, 0])), gltf.view(&[0, 2, 3]));
    gltf.json["accessors"] = json!([]);
    let sparse = json!({ "count": 1, "indices": { "bufferView": at, "componentType": 5121 }, "values": { "bufferView": values } });
    gltf.push("accessors", json!({ "bufferView": dense, "componentType": 5122, "normalized": true, "count": 4, "type": "VEC3", "sparse": sparse }));
    gltf.push("accessors", json!({ "bufferView": indices, "componentType": 5121, "count": 3, "type": "SCALAR" }));
    gltf.primitive()["indices"] = 1.into();
    let mesh = gltf.read().unwrap().mesh;
    assert_eq!(mesh.vertex_count(), 3);
    assert_eq!(positions(&mesh, 0), [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, -1.0, 0.0]]);
}

#[test]
fn draco_and_meshopt_give_back_the_plate() {
    for bytes in [samples::DRACO_PLATE, samples::MESHOPT_PLATE] {
        let mesh = model(&[("plate.glb", bytes)]).unwrap().mesh;
        assert_eq!(mesh.triangles().len(), 8);
        assert!((mesh.area() - 8.0).abs() < 0.01);
        for vertex in mesh.vertices() {
            let [x, y, _] = vertex.position;
            assert!((vertex.uv[0] - x / 4.0).abs() < 0.002 && (vertex.uv[1] - y / 2.0).abs() < 0.002, "{vertex:?}");
            assert!(vertex.normal[2] > 0.999 && vertex.colour == RED, "{vertex:?}");
        }
    }
}

#[test]
fn instances_are_placed_inside_their_node() {
    let mut gltf = Gltf::triangle();
    let moves = gltf.floats(&[[0.0, 0.0, 0.0], [0.0, 0.0, 3.0]]);
    gltf.json["nodes"][0]["scale"] = json!([2, 2, 2]);
    gltf.json["nodes"][0]["extensions"] =
        json!({ "EXT_mesh_gpu_instancing": { "attributes": { "TRANSLATION": moves } } });
    let mesh = gltf.read().unwrap().mesh;
    assert_eq!((mesh.area(), mesh.bounds()), (8.0, [[0.0; 3], [4.0, 2.0, 6.0]]));
}

#[test]
fn a_skin_follows_its_joints_and_not_its_node() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("JOINTS_0", &[[0.0, 1.0, 9.0, 9.0]; 3]);
    gltf.attribute("WEIGHTS_0", &[[1.0, 0.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0]]);
    let back = |z| [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, z, 1.0];
    gltf.json["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": gltf.floats(&[back(-1.0), back(-2.0)]) }]);
    gltf.json["nodes"] = json!([
        { "mesh": 0, "skin": 0, "translation": [50, 0, 0] },
        { "translation": [0, 0, 1], "children": [2] },
        { "translation": [0, 0, 5] },
    ]);
    assert_eq!(positions(&gltf.read().unwrap().mesh, 0), [[0.0, 0.0, 0.0], [2.0, 0.0, 2.0], [0.0, 1.0, 4.0]]);
}

#[test]
fn a_model_far_from_the_origin_keeps_its_detail() {
    let mut gltf = Gltf::triangle();
    assert_eq!(gltf.read().unwrap().offset, [0.0; 3]);
    gltf.json["nodes"][0] = json!({ "mesh": 0, "translation": [6_378_137.25, 0, -1e9], "scale": [0.125, 0.125, 1] });
    let model = gltf.read().unwrap();
    assert_eq!(model.mesh.area(), 0.125 * 0.125);
    assert_eq!([0, 2].map(|axis| f64::from(model.mesh.bounds()[1][axis]) + model.offset[axis]), [6_378_137.5, -1e9]);
}

#[test]
fn the_texture_takes_its_own_uv_set_and_transform_and_keeps_its_bytes() {
    let (mut gltf, picture) = (Gltf::triangle(), png(1, &[RED]));
    let view = gltf.view(&picture);
    gltf.texture(json!({ "bufferView": view }));
    gltf.push("images", json!({ "uri": "data:image/png;base64,never decoded" }));
    gltf.attribute("TEXCOORD_1", &[[1.0, 0.0]; 3]);
    let transform = json!({ "offset": [0.25, 1], "rotation": std::f64::consts::FRAC_PI_2, "scale": [0.5, 9] });
    gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"] =
        json!({ "index": 0, "texCoord": 1, "extensions": { "KHR_texture_transform": transform } });
    let model = gltf.read().unwrap();
    assert_eq!(model.mesh.vertex(0).uv, [0.25, 0.5]);
    assert_eq!(model.mesh.materials()[0].texture.as_ref().unwrap().file(), Some(&picture[..]));
    assert_eq!(model.warnings, [""; 0]);
}

#[test]
fn materials_come_down_to_one_srgb_colour() {
    let read = |material: Value| {
        let mut gltf = Gltf::triangle();
        gltf.primitive()["material"] = 0.into();
        gltf.json["materials"] = json!([material]);
        let mut material = gltf.read().unwrap().mesh.materials()[0].clone();
        material.source = None;
        material
    };
    let base = |colour: [f32; 4]| json!({ "baseColorFactor": colour });
    let plain = Material::default;
    assert_eq!(
        read(json!({ "pbrMetallicRoughness": base([0.5, 0.18, 0.002, 0.5]), "alphaMode": "BLEND", "name": null })),
        plain().colour([188, 118, 7, 128]).blend(Blend::Alpha)
    );
    assert_eq!(
        read(json!({ "extensions": { "KHR_materials_pbrSpecularGlossiness": { "diffuseFactor": [1, 0, 0, 1] } } })),
        plain().colour(RED)
    );
    assert_eq!(
        read(json!({ "pbrMetallicRoughness": base([0.0, 0.0, 0.0, 1.0]), "emissiveFactor": [1, 0, 0] })),
        plain().colour(RED).unlit(true)
    );
    assert_eq!(read(json!({ "extensions": { "KHR_materials_unlit": {} } })), plain().unlit(true));
    let strength = json!({ "KHR_materials_emissive_strength": { "emissiveStrength": 4 } });
    assert_eq!(
        read(json!({ "emissiveFactor": [0.125, 1, 0], "extensions": strength })),
        plain().glow(Glow::new([188, 255, 0]))
    );
    let unlit = json!({ "KHR_materials_unlit": {} });
    assert_eq!(read(json!({ "emissiveFactor": [1, 0, 0], "extensions": unlit })), plain().unlit(true));
    let glass = read(json!({ "extensions": { "KHR_materials_transmission": { "transmissionFactor": 1 } } }));
    assert!(glass.blend == Blend::Alpha && (1..128).contains(&glass.colour[3]));
}

#[test]
fn a_glow_keeps_the_cut_out_and_its_own_map() {
    let (mut gltf, picture) = (Gltf::triangle(), png(2, &[RED, [0; 4]]));
    let view = gltf.view(&picture);
    gltf.texture(json!({ "bufferView": view }));
    let material = &mut gltf.json["materials"][0];
    material["pbrMetallicRoughness"]["baseColorFactor"] = json!([0, 0, 0, 1]);
    (material["emissiveFactor"], material["alphaMode"]) = (json!([0, 1, 0]), json!("MASK"));
    let cut_out = gltf.read().unwrap().mesh.materials()[0].clone();
    assert_eq!((cut_out.blend, cut_out.texture.unwrap().rgba()[7]), (Blend::Mask, 0));
    assert_eq!(cut_out.glow, Some(Glow::new([0, 255, 0])));

    gltf.attribute("TEXCOORD_1", &[[0.25, 0.5]; 3]);
    gltf.json["materials"][0]["emissiveTexture"] = json!({ "index": 0, "texCoord": 1 });
    let mesh = gltf.read().unwrap().mesh;
    let glow = mesh.materials()[0].glow.clone().unwrap();
    assert_eq!((glow.texture.unwrap().width(), glow.uses_second_uv, mesh.vertex(1).second_uv), (2, true, [0.25, 0.5]));
}

#[test]
fn what_a_viewer_would_not_show_counts_for_nothing() {
    let mut gltf = Gltf::triangle();
    let scales = gltf.floats(&[[0.0; 3]]);
    let visible = |visible: bool| json!({ "KHR_node_visibility": { "visible": visible } });
    (gltf.json["extensionsRequired"], gltf.json["scenes"][0]["nodes"]) =
        (json!(["KHR_node_visibility"]), json!([0, 1, 3, 4]));
    gltf.json["nodes"] = json!([
        { "mesh": 0, "extensions": visible(true) },
        { "mesh": 0, "translation": [9, 0, 0], "children": [2], "extensions": visible(false) },
        { "mesh": 0, "extensions": visible(true) },
        { "mesh": 0, "translation": [9, 0, 0], "scale": [0, 0, 0] },
        { "mesh": 0, "translation": [9, 0, 0], "extensions": { "EXT_mesh_gpu_instancing": { "attributes": { "SCALE": scales } } } },
    ]);
    let mesh = gltf.read().unwrap().mesh;
    assert_eq!((mesh.face_count(), mesh.bounds()[1]), (1, [2.0, 1.0, 0.0]));
}

#[test]
fn a_lacking_extension_or_version_is_named() {
    let mut gltf = Gltf::triangle();
    gltf.json["extensionsRequired"] = json!(["KHR_texture_basisu"]);
    assert_says(&gltf.read().unwrap().warnings[0], "KHR_texture_basisu");
    gltf.json["extensionsRequired"] = json!(["KHR_mesh_quantization", "ACME_folded_space"]);
    assert_says(
        gltf.read().unwrap_err(),
        "thing.glb: it requires an extension that Flinders lacks: \"ACME_folded_space\"",
    );
    let old = br#"{ "asset": { "version": "1.0" }, "meshes": { "box": {} } }"#;
    assert_says(model(&[("old.gltf", old)]).unwrap_err(), "glTF version \"1.0\"");
}

#[test]
fn broken_files_name_the_cause() {
    let whole = Gltf::triangle().glb();
    assert_says(model(&[("a.glb", &whole[..whole.len() - 1])]).unwrap_err(), "a.glb: it is cut short");
    assert_says(model(&[("a.glb", b"")]).unwrap_err(), "a.glb: the file is empty");
    assert_says(model(&[("a.glb", b"version https://git-lfs.example")]).unwrap_err(), "Git LFS");
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = json!([{ "children": [1] }, { "children": [0], "mesh": 0 }]);
    assert_says(gltf.read().unwrap_err(), "form a loop");
    let mut gltf = Gltf::triangle();
    gltf.attribute("POSITION", &[[0.0, f32::NAN, 0.0]; 3]);
    assert_says(gltf.read().unwrap_err(), "NaN");
}

#[test]
fn a_small_file_that_promises_too_much_is_refused() {
    let mut gltf = Gltf::triangle();
    gltf.json["accessors"][0] = json!({ "componentType": 5126, "count": 4_000_000_000u32, "type": "VEC3" });
    assert_says(gltf.read().unwrap_err(), "1333333333 triangles are more than the limit");
    let mut gltf = Gltf::triangle();
    let doubling = (1..64).map(|next| json!({ "children": [next, next] }));
    gltf.json["nodes"] = doubling.chain([json!({})]).collect();
    assert_eq!(gltf.read().unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn a_long_chain_of_nodes_needs_no_stack() {
    let mut gltf = Gltf::triangle();
    gltf.json["nodes"] = (1..20_000).map(|next| json!({ "children": [next] })).chain([json!({ "mesh": 0 })]).collect();
    assert_eq!(gltf.read().unwrap().mesh.area(), 1.0);
}

#[test]
fn each_morphing_node_has_targets_of_its_own_in_the_scenes_space() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("NORMAL", &[[0.0, 0.0, 1.0]; 3]);
    let (up, times) = (gltf.floats(&[[0.0, 1.0, 0.0]; 3]), gltf.floats(&[[0.0], [2.0]]));
    gltf.primitive()["targets"] = json!([{ "POSITION": up, "NORMAL": up }]);
    gltf.json["meshes"][0]["weights"] = json!([0.25]);
    gltf.json["meshes"][0]["extras"] = json!({ "targetNames": ["Lift"] });
    gltf.json["scenes"][0]["nodes"] = json!([0, 1]);
    gltf.json["nodes"] =
        json!([{ "mesh": 0 }, { "mesh": 0, "scale": [1, 4, 1], "translation": [9, 9, 9], "weights": [1] }]);
    let cubic = gltf.floats(&[[0.0], [0.5], [0.0], [0.0], [1.0], [0.0]]);
    let animation = |interpolation| {
        json!({
            "channels": [{ "sampler": 0, "target": { "node": 1, "path": "weights" } }],
            "samplers": [{ "input": times, "output": cubic, "interpolation": interpolation }],
        })
    };
    gltf.json["animations"] = json!([animation("CUBICSPLINE"), animation("STEP")]);

    let model = gltf.read().unwrap();
    let [first, second] = &model.morph_targets[..] else { panic!("{:?}", model.morph_targets) };
    assert_eq!((first.name.as_str(), first.weight, second.weight), ("Lift", 0.25, 1.0));
    assert_eq!((second.first_vertex, second.positions[0], second.normals[0]), (3, [0.0, 4.0, 0.0], [0.0, 0.25, 0.0]));
    assert_eq!((model.most_targets_on_a_primitive, model.weight_animations.len()), (1, 1));
    let track = &model.weight_animations[0].tracks[0];
    assert_eq!((track.first_target, track.interpolation, track.values[1]), (1, flinders::Interpolation::Cubic, 0.5));
    assert_says(&model.warnings[0], "animation 1 is left out: it has 6 values for 2 keys");
}
