//! What the picture writers make is read back with the `gif` and `png` decoders.

use std::io::Cursor;

use flinders_render::{AnimationEncoder, SheetWriter};
use serde_json::{Value, json};

const SIZE: [u32; 2] = [64, 40];
const WIDTH: usize = SIZE[0] as usize;

/// A gradient of thousands of colours, crossed by a square.
fn frame(time: usize, square: [u8; 4]) -> Vec<u8> {
    let pixel = |x: usize, y: usize| match (x.wrapping_sub(time * 5), y.wrapping_sub(10)) {
        (0..8, 0..8) => square,
        _ => [x as u8 * 2, 40 + y as u8 * 2, 90, 255],
    };
    (0..WIDTH * SIZE[1] as usize).flat_map(|at| pixel(at % WIDTH, at / WIDTH)).collect()
}

fn write(encoder: &AnimationEncoder, frames: &[Vec<u8>], milliseconds: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = encoder.writer(&mut bytes, frames.len() as u32).unwrap();
    for (index, rgba) in frames.iter().enumerate() {
        let previous = index.checked_sub(1).map(|index| frames[index].as_slice());
        writer.push(encoder.encode(previous, rgba).unwrap(), milliseconds).unwrap();
    }
    writer.finish().unwrap();
    bytes
}

/// Lays a patch on a frame, apart from any clear pixels if `over`.
fn paste(screen: &mut [u8], patch: &[u8], [left, top, width]: [usize; 3], over: bool) {
    for (at, pixel) in patch.chunks(4).enumerate().filter(|(_, pixel)| !over || pixel[3] > 0) {
        screen[((top + at / width) * WIDTH + left + at % width) * 4..][..4].copy_from_slice(pixel);
    }
}

#[test]
fn a_gif_is_close_to_its_frames_keeps_time_and_stores_only_changes() {
    let frames: Vec<_> = (0..9).map(|time| frame(time, [250, 200, 10, 255])).collect();
    let bytes = write(&AnimationEncoder::gif(SIZE, [&frames[0][..], &frames[8][..]], true).unwrap(), &frames, 33);
    let mut options = gif::DecodeOptions::new();
    options.set_color_output(gif::ColorOutput::RGBA);
    let mut decoder = options.read_info(bytes.as_slice()).unwrap();
    let (mut screen, mut hundredths, mut corners) = (vec![0; frames[0].len()], 0, Vec::new());
    for (index, wanted) in frames.iter().enumerate() {
        let patch = decoder.read_next_frame().unwrap().unwrap();
        assert_eq!([patch.width, patch.height], if index == 0 { [64, 40] } else { [13, 8] });
        paste(&mut screen, &patch.buffer, [patch.left, patch.top, patch.width].map(usize::from), true);
        assert!(screen.iter().zip(wanted).all(|(a, b)| a.abs_diff(*b) <= 12));
        hundredths += patch.delay;
        corners.push(screen[..WIDTH * 4 * 9].to_vec());
    }
    assert!(decoder.read_next_frame().unwrap().is_none());
    assert_eq!((hundredths, decoder.repeat()), (30, gif::Repeat::Infinite));
    assert!(corners.iter().all(|corner| *corner == corners[0]), "what is still does not flicker");
}

#[test]
fn an_apng_is_exact_even_where_it_turns_clear_or_stands_still() {
    let frames = [(0, [9, 9, 9, 255]), (1, [0, 0, 255, 255]), (1, [0, 0, 255, 255]), (2, [255, 0, 0, 70]), (3, [0; 4])];
    let frames = frames.map(|(time, square)| frame(time, square));
    let bytes = write(&AnimationEncoder::apng(SIZE).unwrap(), &frames, 33);
    let mut reader = png::Decoder::new(Cursor::new(bytes)).read_info().unwrap();
    assert_eq!(reader.info().animation_control.unwrap().num_frames, 5);
    let (mut screen, mut patch) = (vec![0; frames[0].len()], vec![0; frames[0].len()]);
    for wanted in &frames {
        let length = reader.next_frame(&mut patch).unwrap().buffer_size();
        let control = reader.info().frame_control.unwrap();
        let place = [control.x_offset, control.y_offset, control.width].map(|value| value as usize);
        paste(&mut screen, &patch[..length], place, control.blend_op == png::BlendOp::Over);
        assert_eq!((&screen, control.delay_num, control.delay_den), (wanted, 33, 1000));
    }
}

#[test]
fn a_sheet_has_each_frame_where_its_json_says() {
    let frames: Vec<_> = (0..7).map(|time| frame(time, [0; 4])).collect();
    let mut sheet = SheetWriter::new(SIZE, 7).unwrap();
    frames.iter().zip(30..).for_each(|(rgba, milliseconds)| sheet.push(rgba, milliseconds).unwrap());
    let description: Value = serde_json::from_str(&sheet.json("a.png")).unwrap();
    let mut reader = png::Decoder::new(Cursor::new(sheet.png().unwrap())).read_info().unwrap();
    let mut pixels = vec![0; reader.output_buffer_size().unwrap()];
    let image = reader.next_frame(&mut pixels).unwrap();
    assert_eq!(description["meta"]["size"], json!({ "w": image.width, "h": image.height }));
    for (index, wanted) in frames.iter().enumerate() {
        let entry = &description["frames"][index];
        let [x, y] = ["x", "y"].map(|key| entry["frame"][key].as_u64().unwrap() as usize);
        let rows = pixels.chunks(image.line_size).skip(y).take(SIZE[1] as usize);
        assert_eq!(&rows.flat_map(|row| row[x * 4..][..WIDTH * 4].to_vec()).collect::<Vec<_>>(), wanted);
        assert_eq!(entry["duration"], 30 + index);
    }
}

#[test]
fn wrong_sizes_and_counts_are_refused() {
    let encoder = AnimationEncoder::gif(SIZE, [], true).unwrap();
    assert!(encoder.encode(None, &[0; 4]).is_err());
    assert!(encoder.writer(Vec::new(), 1).unwrap().finish().is_err());
    assert!(AnimationEncoder::apng([0, 5]).is_err() && AnimationEncoder::apng([70_000, 5]).is_err());
    assert!(SheetWriter::new([4096, 4096], 5).is_err() && SheetWriter::new([9000, 1], 1).is_err());
}

#[test]
fn a_frame_may_show_for_a_whole_day() {
    let (frames, day_ms) = ([frame(0, [9, 9, 9, 255])], 86_400_120);
    let bytes = write(&AnimationEncoder::gif(SIZE, [&frames[0][..]], true).unwrap(), &frames, day_ms);
    let patches = gif::DecodeOptions::new()
        .read_info(bytes.as_slice())
        .unwrap()
        .into_iter()
        .map(Result::unwrap)
        .collect::<Vec<_>>();
    assert_eq!(patches.iter().map(|patch| u32::from(patch.delay) * 10).sum::<u32>(), day_ms);
    assert!(patches[1..].iter().all(|patch| *patch.buffer == [patch.transparent.unwrap()]));

    let bytes = write(&AnimationEncoder::apng(SIZE).unwrap(), &frames, day_ms);
    let (mut reader, mut patch) = (png::Decoder::new(Cursor::new(bytes)).read_info().unwrap(), frames[0].clone());
    let delays = (0..reader.info().animation_control.unwrap().num_frames).map(|_| {
        reader.next_frame(&mut patch).unwrap();
        let control = reader.info().frame_control.unwrap();
        u32::from(control.delay_num) * 1000 / u32::from(control.delay_den)
    });
    assert_eq!(delays.sum::<u32>(), day_ms);
}
