//! The pieces of a model are baked in its own materials.

use flinders::{Blend, Cut, CutDef, Fracture, Material, Mesh, Texture};
use flinders_assets::mesh_to_glb;
use glam::Vec4;
use serde_json::{Value, json};

use crate::bake::Glb;
use crate::samples::{BLUE, Gltf, JPEG_RAMP, RED, WEBP_RAMP, WHITE, model, png};

fn bake(mesh: &Mesh) -> Glb {
    Glb::new(&mesh_to_glb(mesh, [0.0; 3]).unwrap())
}

fn quartered(mesh: &Mesh) -> Mesh {
    Fracture::new(mesh, &CutDef::default().cut(Cut::Quarter).pieces(4).thickness(0.0)).unwrap().mesh().clone()
}

/// The bytes and the sampler of a use of a texture.
fn map<'a>(glb: &'a Glb, used: &Value) -> (&'a [u8], Value) {
    let texture = glb.entry("textures", &used["index"]);
    let source = texture.get("source").unwrap_or(&texture["extensions"]["EXT_texture_webp"]["source"]);
    let sampler = texture.get("sampler").map_or(Value::Null, |index| glb.entry("samplers", index).clone());
    (glb.view(&glb.entry("images", source)["bufferView"]), sampler)
}

fn attribute(glb: &Glb, name: &str) -> Vec<Vec4> {
    glb.floats(&glb.json["meshes"][0]["primitives"][0]["attributes"][name])
}

/// The triangle, with u = x / 2 and v = y, and a texture for each picture.
fn with_pictures(pictures: &[&[u8]]) -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.texture(Value::Null);
    gltf.json["images"] = pictures.iter().map(|bytes| json!({ "bufferView": gltf.view(bytes) })).collect();
    gltf.json["textures"] = (0..pictures.len()).map(|source| json!({ "source": source })).collect();
    gltf
}

#[test]
fn pieces_keep_every_factor_map_picture_sampler_and_extension() {
    let normals = png(1, &[[128, 128, 255, 255]]);
    let mut gltf = with_pictures(&[JPEG_RAMP, &normals, WEBP_RAMP]);
    let sampler = json!({ "magFilter": 9728, "minFilter": 9984, "wrapT": 33_648 });
    (gltf.json["samplers"], gltf.json["textures"][0]["sampler"]) = (json!([sampler]), 0.into());
    let material = |[colour, normal, coat]: [&Value; 3]| {
        json!({
            "name": "gold",
            "pbrMetallicRoughness": { "baseColorFactor": [0.3, 0.2, 0.1, 1], "baseColorTexture": { "index": colour }, "roughnessFactor": 0.1 },
            "normalTexture": { "index": normal, "scale": 2 },
            "emissiveTexture": { "index": colour },
            "emissiveFactor": [1, 0.2, 0],
            "extensions": { "KHR_materials_clearcoat": { "clearcoatFactor": 1, "clearcoatTexture": { "index": coat } } },
            "extras": { "sound": "clang", "soundTexture": 5 },
        })
    };
    gltf.json["materials"] = json!([material([&0.into(), &1.into(), &2.into()])]);
    let glb = bake(&quartered(&gltf.read().unwrap().mesh));
    let baked = &glb.json["materials"][0];
    let coat = &baked["extensions"]["KHR_materials_clearcoat"]["clearcoatTexture"];
    let uses = [&baked["pbrMetallicRoughness"]["baseColorTexture"], &baked["normalTexture"], coat];
    assert_eq!(*baked, material(uses.map(|used| &used["index"])));
    assert_eq!(
        uses.map(|used| map(&glb, used)),
        [(JPEG_RAMP, sampler), (&normals[..], Value::Null), (WEBP_RAMP, Value::Null)]
    );
    assert_eq!(glb.json["images"].as_array().unwrap().len(), 3);
    assert_eq!(glb.json["extensionsUsed"], json!(["EXT_texture_webp", "KHR_materials_clearcoat"]));
    // The picture's top is towards -y, and the normal's cross product with +x is +y.
    assert!(attribute(&glb, "TANGENT").iter().all(|tangent| tangent.abs_diff_eq(Vec4::new(1.0, 0.0, 0.0, -1.0), 1e-4)));
}

#[test]
fn each_map_keeps_its_own_coordinates_and_transform() {
    let mut gltf = with_pictures(&[&png(1, &[RED])]);
    gltf.attribute("TEXCOORD_1", &[[5.0, 0.0], [7.0, 0.0], [5.0, -1.0]]);
    let moved = json!({ "index": 0, "extensions": { "KHR_texture_transform": { "offset": [0.5, 1], "rotation": 1, "scale": [2, 3] } } });
    gltf.json["materials"] = json!([{
        "pbrMetallicRoughness": { "baseColorTexture": moved, "metallicRoughnessTexture": { "index": 0 } },
        "occlusionTexture": { "index": 0, "texCoord": 1 },
    }]);
    let glb = bake(&quartered(&gltf.read().unwrap().mesh));
    assert_eq!(glb.json["materials"], gltf.json["materials"]);
    let [points, first, second] = ["POSITION", "TEXCOORD_0", "TEXCOORD_1"].map(|name| attribute(&glb, name));
    assert_eq!(points.len(), 12);
    for ((point, first), second) in points.into_iter().zip(first).zip(second) {
        assert!(first.abs_diff_eq(Vec4::new(point.x / 2.0, point.y, 0.0, 0.0), 1e-4), "{first} at {point}");
        assert!(second.abs_diff_eq(Vec4::new(point.x + 5.0, -point.y, 0.0, 0.0), 1e-4), "{second} at {point}");
    }
}

#[test]
fn what_is_changed_after_reading_is_baked_as_changed() {
    let mut gltf = with_pictures(&[JPEG_RAMP]);
    gltf.json["materials"][0]["pbrMetallicRoughness"]["roughnessFactor"] = 0.25.into();
    let mesh = gltf.read().unwrap().mesh;
    let changed =
        |change: fn(Material) -> Material| bake(&mesh.with_material(0, change(mesh.materials()[0].clone())).unwrap());
    let glass = &changed(|material| material.colour([255, 0, 0, 0]).blend(Blend::Alpha)).json["materials"][0];
    let surface = &glass["pbrMetallicRoughness"];
    assert_eq!(
        (&surface["baseColorFactor"], &surface["roughnessFactor"]),
        (&json!([1.0, 0.0, 0.0, 0.0]), &json!(0.25))
    );
    assert_eq!(glass["alphaMode"], "BLEND");

    let glb = changed(|material| material.texture(Texture::new(1, 1, BLUE.into()).unwrap()).pixelated(true));
    let (picture, sampler) = map(&glb, &glb.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]);
    assert!(
        picture.starts_with(b"\x89PNG") && sampler["magFilter"] == 9728 && sampler["minFilter"] == 9984,
        "{sampler}"
    );
}

#[test]
fn an_mtl_becomes_the_same_material_in_gltf() {
    let obj = "mtllib a.mtl\nusemtl steel\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";
    let (normals, grey) = (png(1, &[[128, 128, 255, 255]]), png(1, &[[64, 64, 64, 255]]));
    let read = |mtl: &str| {
        let files = [
            ("a.obj", obj.as_bytes()),
            ("a.mtl", mtl.as_bytes()),
            ("c.jpg", JPEG_RAMP),
            ("n.png", &normals),
            ("g.png", &grey),
        ];
        bake(&model(&files).unwrap().mesh)
    };
    let glb = read("newmtl steel\nPm 1\nPr 0.25\nKe 1 0 0\nmap_Kd -s 2 2 c.jpg\nmap_Bump -bm 0.5 n.png\nmap_Ke c.jpg");
    let (material, surface) = (&glb.json["materials"][0], &glb.json["materials"][0]["pbrMetallicRoughness"]);
    assert_eq!(
        [&surface["metallicFactor"], &surface["roughnessFactor"], &material["normalTexture"]["scale"]],
        [1.0, 0.25, 0.5]
    );
    assert_eq!((&material["name"], &material["emissiveFactor"]), (&json!("steel"), &json!([1.0, 0.0, 0.0])));
    let uses = [&surface["baseColorTexture"], &material["emissiveTexture"], &material["normalTexture"]];
    assert_eq!(uses.map(|used| map(&glb, used).0), [JPEG_RAMP, JPEG_RAMP, &normals]);
    assert_eq!(uses[0]["extensions"]["KHR_texture_transform"], json!({ "offset": [0.0, -1.0], "scale": [2.0, 2.0] }));
    assert_eq!(attribute(&glb, "TEXCOORD_0")[1], Vec4::new(1.0, 1.0, 0.0, 0.0));
    assert_eq!(attribute(&glb, "TANGENT")[0], Vec4::new(1.0, 0.0, 0.0, 1.0));

    assert_eq!(
        read("# Blender\nnewmtl steel\nNs 250").json["materials"][0]["pbrMetallicRoughness"]["roughnessFactor"],
        0.5
    );
    let glb = read("newmtl steel\nmap_Pr g.png\nbump g.png");
    let material = &glb.json["materials"][0];
    let pixel = |used: &Value| {
        let source = crate::samples::source(&[("a.png", map(&glb, used).0)]);
        flinders_assets::Image::read(&source, "a.png").unwrap().texture.rgba().to_vec()
    };
    assert_eq!(pixel(&material["pbrMetallicRoughness"]["metallicRoughnessTexture"]), [255, 64, 255, 255]);
    assert_eq!(pixel(&material["normalTexture"]), [128, 128, 255, 255], "an even height is flat");
}

#[test]
fn vertex_colours_are_cut_in_linear_light() {
    let mut gltf = Gltf::triangle();
    gltf.attribute("COLOR_0", &[[0.0; 3], [1.0; 3], [0.0; 3]]);
    let halfway = quartered(&gltf.read().unwrap().mesh).vertices().find(|vertex| vertex.position[0] == 1.0).unwrap();
    // Half of the light is 187.5 in sRGB.
    assert_eq!(halfway.colour, [188, 188, 188, WHITE[3]]);
}
