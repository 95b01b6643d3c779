use flinders::track::Up;

use super::*;

const PLAIN: &str = "# x_m,y_m,w_tr_right_m,w_tr_left_m\n0.5,0,4.25,6\n1200.5,0,4.25,6\n1200.5,-500,5,7.125\n";

#[test]
fn the_road_is_built_from_the_widths() {
    let file = read("plain.csv", PLAIN).unwrap();
    assert_eq!((file.track.lap_length(), file.track.up(), file.warnings.len()), (3000.0, Up::Z, 0));
    let straight =
        read("a.csv", "x,y,right,left\n0,0,4,6\n100,0,4,6\n200,0,4,6\n300,0,4,6\n150,200,4,6").unwrap().track;
    // Heading east with z up, the left is north.
    let has_ground = |y| straight.ground([150.0, y, 0.0], 1.0, 1.0).is_some();
    assert_eq!([6.1, 5.9, -3.9, -4.1].map(has_ground), [false, true, true, false]);
}

#[test]
fn files_as_people_save_them_give_the_same_track() {
    let utf16: Vec<u8> = format!("\u{FEFF}{PLAIN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        format!("\u{FEFF}{}", PLAIN.replace('\n', " \r\n\r\n")),
        PLAIN.replace(',', ";").replace('.', ","),
        PLAIN.replace(',', "\t"),
        PLAIN.replace(',', "   "),
        PLAIN.replace(',', " ").replace('.', ","),
        PLAIN.replace(',', ", "),
        format!("Lap of 2024, by bike,,,\n,,,\n{PLAIN},,,\n"),
        "sep=;\nLeft (m);X [m];note;Y;Right\n6;0,5;pits;0;4,25\n6;1.200,5;;0;4,25\n7,125;1 200,5;;\u{2212}500;5\n"
            .into(),
        "\"x\",\"y\",\"right\",\"left\"\n\"0,5\",0,\"4,25\",6\n\"1200,5\",0,\"4,25\",6\n\"1200,5\",-5e2,5,\"7,125\""
            .into(),
        "x,y,right,left,note\n0.5,0,4.25,6,\"two\nlines\"\n1200.5, \"0\",4.25,6,5\" kerb\n1200.5,-500,5,7.125 # end"
            .into(),
        PLAIN.lines().skip(1).collect::<Vec<_>>().join("\n"),
    ];
    let expected = read("plain.csv", PLAIN).unwrap().track;
    for bytes in texts.into_iter().map(String::into_bytes).chain([utf16]) {
        assert_eq!(read("SAVED.CSV", &bytes).unwrap().track, expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_height_column_counts_in_the_lap() {
    let rows = "0,0,0\n40,0,30\n40,120,30\n";
    for name in ["z_m", "height", "Elevation (m)"] {
        assert_eq!(read("hill.csv", format!("x,y,{name}\n{rows}")).unwrap().track.lap_length().round(), 300.0);
    }
    let level = read("engine.csv", "x,y,z\n0,1,0\n40,1,0\n40,1,30\n").unwrap();
    assert!(level.track.up() == Up::Y && level.warnings.iter().any(|warning| warning.contains("y is taken")));
}

#[test]
fn what_is_wrong_or_ambiguous_is_named() {
    for (text, cause) in [
        ("", "no rows of numbers"),
        ("0,0,1\n9,0,1\n9,9,1", "not clear what its 3 columns are"),
        ("a,b\n0,0\n9,0\n9,9", "names no columns x and y"),
        ("lat,lon\n34.8,136.5\n34.9,136.5\n34.9,136.6", "latitude"),
        ("x,y,note\n0,0,a\n\n9,0,\"b\n9,9,c\n0,9,d", "line 4: a quote is opened and not closed"),
        ("x,y\n0,0\n9,0", "at least 3 points"),
        ("x,y\n0,0\n9,NaN\n9,9", "line 3: y is \"NaN\""),
        ("x,y\n0,0\n#N/A,4\n9,0\n9,9", "line 3: x is \"#N/A\""),
        ("x,y\n0,0\n9,1e300\n9,9", "limit"),
        ("x,y\n0,0\n9,0\n9", "line 4: it has no value for y"),
        ("x,y\n0,5,0,5\n9,5,0,5\n9,5,9,5", "decimal commas"),
        ("x,y\n0,0\n\"1,200\",0\n9,9", "thousands"),
        ("x;y\n0,5;0\n9.5;0\n9;9", "another decimal mark"),
        ("x,y,width\n0,0,-1\n9,0,1\n9,9,1", "negative"),
        ("x,y,left\n0,0,1\n9,0,1\n9,9,1", "only one side"),
        ("x_m,y_ft\n0,0\n9,0\n9,9", "is in ft"),
        ("x,y\n1,1\n1,1\n1,1", "no length"),
    ] {
        assert_refused("bad.csv", text, cause);
    }
}

#[test]
fn a_point_that_may_mark_thousands_is_never_read_in_silence() {
    let cause = "line 3: x is \"1.200\", which could be read with thousands or with decimals";
    for delimiter in [";", "\t"] {
        assert_refused("bad.csv", "x;y;w\n0;0;10\n1.200;0;10\n1.200;500;10".replace(';', delimiter), cause);
    }
    let file = read("a.csv", "x;y;w\n1.000;1.000;1\n4.000;1.000;1\n4.000;5.000;1").unwrap();
    assert_eq!(file.track.lap_length().round(), 12.0);
    assert!(file.warnings[0].contains("\"1.000\" is taken to mark decimals"), "{:?}", file.warnings);
}

#[test]
fn any_number_that_can_be_read_only_one_way_settles_the_points() {
    let rows = |last: &str| format!("x;y;w\n0;0;10\n1.125;0;10\n{last}");
    let settled = ["3.14159;500;10", "0.250;500;10", "7;500;9.5", "1200.125;500;10", "1200;500;10", "1.1250;500;10"];
    for text in settled.map(rows).into_iter().chain([rows("1.125;500;10").replace(';', ",")]) {
        let file = read("a.csv", &text).unwrap();
        assert_eq!((file.track.to_def().links[0].points[1].position[0], file.warnings.len()), (1.125, 0), "{text}");
    }
    let far = read("a.csv", "x;y;w\n0;5.400.000;9\n300;5.400.000;9\n300;5.400.400;9").unwrap();
    assert_eq!(far.track.lap_length(), 1200.0);
}

#[test]
fn changed_files_never_panic() {
    fuzz("a.csv", PLAIN.as_bytes(), b"0123456789,;.-e\"\n\t #xyz\xff\xe2", |bytes| bytes);
}
