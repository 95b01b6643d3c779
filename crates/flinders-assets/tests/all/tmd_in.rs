use flinders::{Blend, Fracture};

use crate::samples::{BLUE, GREEN, RED, WHITE, assert_says, model, positions, tim, tmd, words};

/// The palette at (16, 481), and a 4-bit page at (320, 256).
const PALETTE: u16 = 481 << 6 | 1;
const PAGE: u16 = 0x15;
pub(crate) const FLAT_TEXTURED: (u8, u8, &[u16]) = (0, 0x24, &[8, PALETTE, 11, PAGE, 8, 0, 0, 0, 1, 2]);

/// Every polygon in the published description, with red first and then green, blue and white where it
/// has colours.
pub(crate) const POLYGONS: [(u8, u8, &[u16]); 20] = [
    (0, 0x20, &[255, 0x2000, 0, 0, 1, 2]),
    (0, 0x30, &[255, 0x3000, 0, 0, 0, 1, 0, 2]),
    (4, 0x20, &[255, 0x2000, 0xFF00, 0, 0, 255, 0, 0, 1, 2]),
    (4, 0x30, &[255, 0x3000, 0xFF00, 0, 0, 255, 0, 0, 0, 1, 0, 2]),
    FLAT_TEXTURED,
    (0, 0x34, &[8, PALETTE, 11, PAGE, 8, 0, 0, 0, 0, 1, 0, 2]),
    (1, 0x21, &[255, 0x2100, 0, 1, 2, 0]),
    (1, 0x31, &[255, 0x3100, 0xFF00, 0, 0, 255, 0, 1, 2, 0]),
    (1, 0x25, &[8, PALETTE, 11, PAGE, 8, 0, 128, 0, 0, 1, 2, 0]),
    (1, 0x35, &[8, PALETTE, 11, PAGE, 8, 0, 128, 0, 0x8000, 0, 0, 128, 0, 1, 2, 0]),
    (0, 0x28, &[255, 0x2800, 0, 0, 1, 2, 3, 0]),
    (0, 0x38, &[255, 0x3800, 0, 0, 0, 1, 0, 2, 0, 3]),
    (4, 0x28, &[255, 0x2800, 0xFF00, 0, 0, 255, 0xFFFF, 255, 0, 0, 1, 2, 3, 0]),
    (4, 0x38, &[255, 0x3800, 0xFF00, 0, 0, 255, 0xFFFF, 255, 0, 0, 0, 1, 0, 2, 0, 3]),
    (0, 0x2C, &[8, PALETTE, 11, PAGE, 8, 0, 11, 0, 0, 0, 1, 2, 3, 0]),
    (0, 0x3C, &[8, PALETTE, 11, PAGE, 8, 0, 11, 0, 0, 0, 0, 1, 0, 2, 0, 3]),
    (1, 0x29, &[255, 0x2900, 0, 1, 2, 3]),
    (1, 0x39, &[255, 0x3900, 0xFF00, 0, 0, 255, 0xFFFF, 255, 0, 1, 2, 3]),
    (1, 0x2D, &[8, PALETTE, 11, PAGE, 8, 0, 11, 0, 128, 0, 0, 1, 2, 3]),
    (1, 0x3D, &[8, PALETTE, 11, PAGE, 8, 0, 11, 0, 128, 0, 0x8000, 0, 0, 128, 0x8080, 128, 0, 1, 2, 3]),
];

/// Four texels from u = 8 on. With its second palette they are blue and then white, which blends.
pub(crate) fn texture() -> Vec<u8> {
    let palettes = [&[16, 480, 16, 2][..], &[0x1F; 16], &[0x7C00], &[0xFFFF; 15]].concat();
    tim(8, &[&palettes, &[322, 256, 1, 1, 0x1110]])
}

#[test]
fn every_kind_of_polygon_has_its_corners_colours_and_normal() {
    for packet @ (flag, mode, _) in POLYGONS {
        let model = model(&[("a.tmd", &tmd(&[packet]))]).unwrap();
        let (quad, lit, textured) = (mode & 8 != 0, flag & 1 == 0, mode & 4 != 0);
        assert_eq!((model.mesh.area(), model.y_down), (if quad { 10_000.0 } else { 5000.0 }, true), "{mode:#x}");
        let graded = flag & 4 != 0 || !lit && mode & 0x10 != 0;
        for vertex in model.mesh.vertices() {
            let corner = (vertex.position[0] / 100.0 + vertex.position[1] / 50.0) as usize;
            let colour =
                if lit && textured { WHITE } else { [RED, GREEN, BLUE, WHITE][if graded { corner } else { 0 }] };
            assert_eq!((vertex.colour, vertex.normal[2]), (colour, if lit { -1.0 } else { 0.0 }), "{mode:#x}");
        }
        let [a, b, c] = positions(&model.mesh, 0)[..3] else { unreachable!() };
        assert!((b[0] - a[0]) * (c[1] - a[1]) < (b[1] - a[1]) * (c[0] - a[0]), "the front faces -z, like the normal");
    }
}

#[test]
fn classic_shattering_walks_the_runs_of_packets() {
    let pieces = |packets: &[(u8, u8, &[u16])]| {
        let mesh = model(&[("a.tmd", &tmd(packets))]).unwrap().mesh;
        Fracture::classic(&mesh, Some(1000), 100).unwrap().pieces().len()
    };
    assert_eq!(pieces(&[FLAT_TEXTURED, FLAT_TEXTURED, POLYGONS[14], POLYGONS[5], FLAT_TEXTURED]), 3);
    let line = (1, 0x40, &[0, 0x4000, 0, 1][..]);
    assert_eq!(pieces(&[FLAT_TEXTURED, line, FLAT_TEXTURED, line]), 1);
    assert_eq!(pieces(&[&[FLAT_TEXTURED; 40][..], &[POLYGONS[14]]].concat()), 33);
}

#[test]
fn the_texture_is_the_tim_that_lies_in_its_page() {
    let elsewhere = tim(2, &[&[0, 0, 1, 1, 0x1F]]);
    let read = |packet| model(&[("a.tmd", &tmd(&[packet])), ("a.tim", &elsewhere), ("WALL.TIM", &texture())]).unwrap();
    let mesh = read(FLAT_TEXTURED).mesh;
    assert_eq!(mesh.materials()[0].texture.as_ref().unwrap().rgba(), [BLUE, WHITE, WHITE, WHITE].as_flattened());
    assert_eq!(mesh.vertices().map(|vertex| vertex.uv[0]).collect::<Vec<_>>(), [0.125, 0.125, 0.875]);
    let blended = read((0, 0x26, FLAT_TEXTURED.2)).mesh.materials()[0].clone();
    assert_eq!(
        (&blended.texture.unwrap().rgba()[..8], blended.blend),
        (&[0, 0, 255, 255, 255, 255, 255, 128][..], Blend::Alpha)
    );
    assert_says(&model(&[("a.tmd", &tmd(&[FLAT_TEXTURED]))]).unwrap().warnings[0], "texture page 21");
}

#[test]
fn a_model_copied_out_of_memory_reads_like_its_file() {
    let file = tmd(&POLYGONS);
    let mut mapped = file.clone();
    mapped[4..36].copy_from_slice(&words(&[1, 1, 0x8010_0028, 4, 0x8010_0048, 1, 0x8010_0050, 20]));
    assert_eq!(model(&[("a.bin", &mapped)]).unwrap().mesh, model(&[("a.tmd", &file)]).unwrap().mesh);
}

#[test]
fn faults_name_the_primitive() {
    let read = |packet| model(&[("a.tmd", &tmd(&[POLYGONS[0], packet]))]).unwrap_err();
    assert_says(read((0, 0x20, &[0, 0, 0, 0, 1, 4])), "object 0: primitive 1: vertex 4 does not exist");
    assert_says(read((0, 0x28, &[0, 0])), "it has 1 words, but its mode 0x28 needs 4");
}

/// What shows at each corner of a model's first face, before any light.
fn shown(files: &[(&str, &[u8])]) -> Vec<[u8; 3]> {
    let model = model(files).unwrap();
    assert_eq!(model.warnings, [""; 0]);
    let texture = model.mesh.materials()[0].texture.clone().unwrap();
    let at_corner = |vertex: flinders::Vertex| {
        let (x, y) = (vertex.uv[0] * texture.width() as f32, vertex.uv[1] * texture.height() as f32);
        let texel = &texture.rgba()[(y as usize * texture.width() as usize + x as usize) * 4..];
        [0, 1, 2].map(|channel| (u32::from(texel[channel]) * u32::from(vertex.colour[channel]) / 255) as u8)
    };
    model.mesh.vertices().map(at_corner).collect()
}

#[test]
fn a_tim_is_a_block_of_video_memory_whatever_it_says_it_holds() {
    let (pixels, palette) = (&[322, 256, 1, 1, 0x1110][..], &[16, 481, 2, 1, 0x7C00, 0x1F][..]);
    let mut dump = [&[0, 256, 512, 256][..], &[0; 512 * 256]].concat();
    (dump[4 + 322], dump[4 + 225 * 512 + 16], dump[4 + 225 * 512 + 17]) = (0x1110, 0x7C00, 0x1F);
    let pairs = [
        [tim(0, &[pixels]), tim(8, &[palette])],
        [tim(2, &[pixels]), tim(9, &[palette, &[0; 4]])],
        [tim(4, &[pixels]), tim(2, &[palette])],
        [[tim(8, &[palette]), tim(1, &[pixels])].concat(), tim(2, &[&[0, 0, 1, 1, 9]])],
        [tim(2, &[&dump]), tim(2, &[&[0, 0, 1, 1, 9]])],
    ];
    let triangle = tmd(&[FLAT_TEXTURED]);
    for (index, [first, second]) in pairs.iter().enumerate() {
        for [one, other] in [["m/b.tim", "m/c.tim"], ["tim/b.tim", "m/palettes/c.tim"]] {
            let corners = shown(&[("m/a.tmd", &triangle), (one, first), (other, second)]);
            assert_eq!(corners, [[0, 0, 255], [0, 0, 255], [255, 0, 0]], "{index}");
        }
    }
}

#[test]
fn a_polygon_may_lie_across_pictures() {
    let across = tmd(&[(0, 0x24, &[0, 0, 3, 0x100, 0, 0, 0, 0, 1, 2])]);
    let [left, right] = [(0, 0x1F), (2, 0x3E0)].map(|(x, colour)| tim(2, &[&[x, 0, 2, 1, colour, colour]]));
    assert_eq!(
        shown(&[("a.tmd", &across), ("l.tim", &left), ("r.tim", &right)]),
        [[255, 0, 0], [255, 0, 0], [0, 255, 0]]
    );
}

#[test]
fn a_colour_above_128_brightens_the_texture() {
    // The texel is (66, 66, 198). The console shows it times the colour over 128, up to 255.
    let texel = tim(2, &[&[0, 0, 1, 1, 0x6108]]);
    for (colour, expected) in [([128; 3], [66, 66, 198]), ([255; 3], [131, 131, 255]), ([200, 64, 128], [103, 33, 198])]
    {
        let [red, green, blue]: [u16; 3] = colour;
        let triangle = tmd(&[(1, 0x24, &[0, 0, 0, 0x100, 0, 0, green << 8 | red, blue, 0, 1, 2, 0])]);
        let corner = shown(&[("a.tmd", &triangle), ("a.tim", &texel)])[0];
        assert!(corner.iter().zip(expected).all(|(shown, expected)| shown.abs_diff(expected) <= 1), "{corner:?}");
    }
}
