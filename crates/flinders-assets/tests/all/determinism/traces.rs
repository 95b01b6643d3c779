use flinders::{ClassicLaunch, Rules, World, WorldDef};
use flinders_assets::{Error, TraceDiff, TraceDiffDef, write_trace_line};
use flinders_math::Stream;

use super::game::Dice;

const OURS: &str = r#"{"version":1,"step":1,"hash":"a","flights":[{"id":4,"position":[0,1,2],"frame":0},{"id":5,"position":[3,4,5],"frame":0}]}
{"version":1,"step":2,"hash":"b","flights":[{"id":5,"position":[6,7,8],"frame":1}]}
"#;

fn diff(theirs: impl AsRef<[u8]>, def: &TraceDiffDef) -> Result<TraceDiff, Error> {
    TraceDiff::of_readers([("ours", &mut OURS.as_bytes()), ("theirs", &mut theirs.as_ref())], def)
}

fn first(theirs: &str, def: &TraceDiffDef) -> String {
    diff(theirs, def).unwrap().first.map_or("same".into(), |found| {
        let [a, b] = found.values.each_ref().map(|value| value.as_deref().unwrap_or("none"));
        format!("{found}: {a:.7} {b:.7}")
    })
}

#[test]
fn a_classic_line_has_the_whole_numbers_of_the_worked_example() {
    let mut world = World::new(&WorldDef::default().rules(Rules::classic())).unwrap();
    let launch = ClassicLaunch::default().flags(0x700).direction([-1000, -2896, 2718]).speed(100).life_ms(500);
    world.launch_classic(&launch.half_size([3, 4])).unwrap();
    world.step_ticks(10).unwrap();
    let mut line = Vec::new();
    write_trace_line(&mut line, &world, 1, 255, &Default::default()).unwrap();
    let flight = r#"{"id":1,"position":[-42,-111,113],"velocity":[-267,-643,724],"half_size":[3,4],"life_ms":467,"frame":0,"frame_ms_left":0}"#;
    let expected = format!("{{\"version\":1,\"step\":1,\"hash\":\"00000000000000ff\",\"flights\":[{flight}]}}\n");
    assert_eq!(String::from_utf8(line).unwrap(), expected);
}

#[test]
fn the_first_step_flight_and_field_are_named_with_both_values() {
    let exact = &TraceDiffDef::default();
    assert_eq!(first(&OURS.replace("[6,7,8]", "[6.0, 7e0, 8]"), exact), "same");
    assert_eq!(
        first(&OURS.replace("6,7,8", "6,-7,9").replace("\"b\"", "\"c\""), exact),
        "step 2, flight 5, position[1]: 7 -7"
    );
    assert_eq!(
        first(&OURS.replace(r#"{"id":4,"position":[0,1,2],"frame":0},"#, ""), exact),
        r#"step 1, flight 4: {"id":4 none"#
    );
    assert_eq!(first(&OURS.replace(r#","frame":1"#, ""), exact), "step 2, flight 5, frame: 1 none");
    assert_eq!(first(OURS.lines().next().unwrap(), exact), r#"step 2: {"versi none"#);

    let found = diff(OURS.replace("\"a\"", "\"x\"").replace("8]", "9]"), exact).unwrap();
    let places = [found.first, found.first_visible].map(|place| place.unwrap().to_string());
    assert_eq!(places, ["step 1, hash", "step 2, flight 5, position[2]"]);
}

#[test]
fn another_programs_trace_is_compared_on_what_both_have() {
    let common = TraceDiffDef::default().common_fields(true);
    let theirs = r#"{"flights":[{"position":[3,4,5],"id":5.0},{"id":4,"position":[0,1,2]}],"pc":9}
                    {"flights":[{"position":[6,7,8.25]}]}"#;
    assert_eq!(first(theirs, &common), "step 2, flight 5, position[2]: 8 8.25");
    let found = diff(theirs, &common.clone().tolerance(0.25)).unwrap();
    assert_eq!((found.first, found.unshared_fields), (None, ["frame", "hash", "id", "pc"].map(String::from).to_vec()));

    let sampled = r#"{"step":2,"flights":[{"id":63,"frame":1}]}"#;
    assert_eq!(first(sampled, &common), r#"step 1: {"versi none"#);
    assert_eq!(first(sampled, &common.clone().common_steps(true).ignore(["id"])), "same");
    let unrelated = diff("{\"pc\":1}\n{\"pc\":2}", &common).unwrap_err();
    assert_eq!(unrelated.to_string(), "ours: it has no field to compare with theirs");
}

#[test]
fn any_encoding_and_line_end_is_read() {
    let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    let marked = format!("\u{feff}{}", OURS.replace('\n', "\r\n\r\n"));
    for theirs in [wide(&marked), marked.into_bytes(), OURS.replace('\n', "\r").into_bytes(), OURS.trim().into()] {
        assert_eq!(diff(theirs, &TraceDiffDef::default()).map(|found| (found.first, found.same_steps)), Ok((None, 2)));
    }
}

#[test]
fn a_bad_trace_is_refused_with_its_line() {
    let refusal = |theirs: &str| diff(theirs, &TraceDiffDef::default()).unwrap_err().to_string();
    assert_eq!(refusal("\n"), "theirs: it is empty");
    assert_eq!(refusal(&OURS[..OURS.len() - 9]), "theirs: line 2: its JSON is cut short");
    assert!(refusal("[1]").starts_with("theirs: line 1: it is not a JSON object"));
    assert!(
        refusal(&OURS.replace("\"version\":1", "\"version\":2")).contains("version 2, and this release reads up to")
    );

    let dice = &mut Dice(Stream::new(0));
    for _ in 0..2000 {
        let (mut theirs, index) = (OURS.as_bytes().to_vec(), dice.below(OURS.len()));
        theirs[index] = dice.pick(*b"\0\xff\n\"[]{},:9x").unwrap();
        let is_harmless = theirs == OURS.as_bytes() || (index == OURS.len() - 1 && theirs[index] == 0);
        assert_eq!(
            diff(theirs, &TraceDiffDef::default()).is_ok_and(|found| found.first.is_none()),
            is_harmless,
            "{index}"
        );
    }
}
