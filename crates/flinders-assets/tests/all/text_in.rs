//! Text as people save or paste it is read, or the message names the character at fault.

use flinders_assets::{CircuitDef, EffectFile, Sheet, Source, TrackFile};

use crate::samples::{RED, assert_says, model, png, source};

#[test]
fn toml_names_them() {
    let cases = [
        ("count =\u{A0}1", "3:8: this is a no-break space (U+00A0)"),
        ("\u{202F}\u{202F}count = 1", "the file has 1 more"),
        ("sprite = “smoke”", "3:10: this is a curly quote"),
        ("colour = “#ff8800”", "3:10: this is a curly quote"),
        ("sprite = 'smoke’", "3:16: this is a curly quote"),
        ("gravity = −1 # a “note”", "3:11: this is a typographic dash or minus"),
        ("cou\u{200B}nt = 1", "3:4: this is an invisible character"),
        ("speed = [1，2]", "3:11: this is a full-width character"),
        ("sprite = 'smoke\u{A0}'", "it holds a no-break space"),
        ("hit_sound = '“a”' 3", "write `key = value`"),
    ];
    let read = |line| {
        EffectFile::read(&source(&[("a.toml", format!("version = 1\n[[layer]]\n{line}\n").as_bytes())]), "a.toml")
    };
    cases.into_iter().for_each(|(line, words)| assert_says(read(line).unwrap_err(), words));
    let effect = read("hit_sound = '“a\u{A0}b”' # –").unwrap().effect;
    assert_eq!(effect.def().layers[0].hit_sound.as_deref(), Some("“a\u{A0}b”"));
}

#[test]
fn json_names_them() {
    let read = |text: &str| Sheet::read(&source(&[("a.json", text.as_bytes())]), "a.json").unwrap_err();
    assert_says(read("{\n\u{A0}\"frames\": []}"), "line 2: column 1 is a no-break space");
    assert_says(read("{\"frames”: []\n}"), "column 9 is a curly quote");
    assert_says(model(&[("a.gltf", "{“asset”: {}}".as_bytes())]).unwrap_err(), "column 2 is a curly quote");
}

#[test]
fn obj_and_csv_read_them() {
    let plain = "mtllib b.mtl\nusemtl m\nv 0 0 0\nv -1 0 0\nv 0 1 0\nvt 0 0\nf -3/1 -2/1 -1/1\n";
    let read = |obj: &str, mtl: &str| {
        let model = model(&[("a.obj", obj.as_bytes()), ("b.mtl", mtl.as_bytes()), ("c.png", &png(1, &[RED]))]).unwrap();
        (model.mesh, model.warnings)
    };
    let pasted =
        plain.replace(' ', "\u{A0}").replace('-', "–").replace("\nv", "\n\u{200B}v").replace("b.mtl", "“b.mtl”");
    assert_eq!(read(&pasted, "newmtl\u{A0}m\nmap_Kd\u{A0}“c.png”"), read(plain, "newmtl m\nmap_Kd c.png"));

    let csv = "“x”,\u{A0}“y”\n“0”,“0”\n‑300,\u{A0}0\u{200B}\n−300,\u{202F}400\n";
    let track = TrackFile::read(&source(&[("a.csv", csv.as_bytes())]), "a.csv", &CircuitDef::default()).unwrap().track;
    assert_eq!(track.lap_length(), 1200.0);
}

#[test]
fn every_mark_and_line_end_gives_the_same_text() {
    let plain = "v 1 2\n\nnewmtl café 💥\n";
    for end in ["\n", "\r\n", "\r", "\r\r\n"] {
        let text = plain.replace('\n', end);
        let marked = format!("\u{FEFF}{text}");
        let wide = [u16::to_le_bytes, u16::to_be_bytes].map(|order| marked.encode_utf16().flat_map(order).collect());
        for bytes in [format!("{text}\u{1A}").into_bytes(), marked.into_bytes()].into_iter().chain(wide) {
            assert_eq!(source(&[("a", &bytes)]).read_text("a", 100).unwrap(), plain, "{bytes:?}");
        }
    }
}

#[test]
fn a_byte_that_is_not_unicode_matters_only_in_a_name_or_a_value() {
    let effect = |text: &[u8]| EffectFile::read(&source(&[("a.toml", text)]), "a.toml");
    let track = |text: &[u8]| TrackFile::read(&source(&[("a.csv", text)]), "a.csv", &CircuitDef::default());
    let obj = |lines: &[u8]| model(&[("a.obj", &[b"v 0 0 0\nv 1 0 0\nv 0 1 0\n", lines, b"\nf 1 2 3\n"].concat())]);
    assert!(effect(b"version = 1 # caf\xE9\nsound = 'a'").is_ok());
    assert_eq!(track(b"x,y,note\n0,0,caf\xE9\n3,0,\n3,4,").unwrap().track.lap_length(), 12.0);
    assert_eq!(obj(b"# caf\xE9\ng caf\xE9").unwrap().warnings, [""; 0]);
    let messages = [
        effect(b"version = 1\nsound = 'caf\xE9'").unwrap_err().to_string(),
        effect(b"version =\xA01").unwrap_err().to_string(),
        effect(b"v\0e\0r\0").unwrap_err().to_string(),
        track(b"x;y\n0;0\n1\xA0200;0\n3;4").unwrap_err().to_string(),
        track(b"x;y\n1\xA0200;0\n0;0\n3;4\n0;4").unwrap_err().to_string(),
        obj(b"usemtl caf\xE9").unwrap_err().to_string(),
        obj(b"mtllib caf\xE9.mtl").unwrap().warnings.concat(),
        Sheet::read(&source(&[("a.json", b"{\"caf\xE9\": 1}")]), "a.json").unwrap_err().to_string(),
    ];
    messages.into_iter().for_each(|message| assert_says(message, "save the file as UTF-8"));
}

#[test]
fn a_file_that_cannot_be_read_is_named_with_the_cause() {
    let folder = tempfile::tempdir().unwrap();
    let (disk, path) = (Source::disk(), folder.path().join("a.bin"));
    assert_says(disk.read(&path, 3).unwrap_err(), "a.bin: no such file");
    std::fs::write(&path, "four").unwrap();
    assert_says(disk.read(&path, 3).unwrap_err(), "its 4 bytes are more than the limit of 3");
    assert_eq!(*disk.read(&path, 4).unwrap(), *b"four");
    assert_says(disk.read(folder.path(), 4).unwrap_err(), "it is a folder");
}
