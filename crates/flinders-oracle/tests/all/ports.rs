//! Checks of whole ports, on `fixtures/dungeon.c`.

use std::path::Path;

use flinders_oracle::{Failure, Port, PortReport, Verdict};

use crate::{Outcome, assert_refused, fixture};

const RIGHT: [&str; 8] = ["armour", "copy_monster", "pick", "recall", "remember", "share", "state_name", "tip"];
const FAULTY: [&str; 12] = [
    "count_angry",
    "damage",
    "end_combo",
    "is_ally",
    "midpoint",
    "name_length",
    "price",
    "sixth",
    "slay",
    "sum",
    "tile_at",
    "unlink_monster",
];
const HARD: [&str; 2] = ["roar", "wait_for"];

fn dungeon(file: &str) -> Port {
    Port::new(fixture("dungeon.elf")).file(fixture(file)).cases(600)
}

fn named<'a>(report: &'a PortReport, verdict: &str) -> Vec<&'a str> {
    let chosen = report.functions.iter().filter(|function| function.verdict.word() == verdict);
    let mut names: Vec<_> = chosen.map(|function| function.name.as_str()).collect();
    names.sort_unstable();
    names
}

fn failure<'a>(report: &'a PortReport, name: &str) -> &'a Failure {
    let Verdict::Differs { counterexample } = &report.function(name).unwrap().verdict else {
        panic!("{name}: {report}")
    };
    counterexample
}

/// The inputs that are not 0, and then the difference.
fn told(report: &PortReport, name: &str) -> String {
    let failure = failure(report, name);
    let inputs = failure.inputs().filter(|(_, value)| value != "0").map(|(name, value)| format!("{name} = {value}; "));
    let difference = &failure.difference;
    format!("{}{}: {} / {}", inputs.collect::<String>(), difference.what, difference.original, difference.other)
}

fn reason(report: &PortReport, name: &str) -> String {
    let Verdict::Unchecked { reason, help } = &report.function(name).unwrap().verdict else {
        panic!("{name}: {report}")
    };
    format!("{reason}; {help}")
}

/// A manifest in which `@` stands for the fixtures' folder.
fn manifest(folder: &Path, text: &str) -> Result<Port, flinders_oracle::Error> {
    let fixtures = fixture("").display().to_string().replace('\\', "/");
    std::fs::write(folder.join("port.toml"), text.replace('@', &fixtures)).unwrap();
    Port::open(folder.join("port.toml"))
}

#[test]
fn a_right_port_agrees_as_an_object_or_linked_beside_or_over_the_original() -> Outcome {
    for (file, unported) in
        [("dungeon.o", &[][..]), ("dungeon-apart.elf", &[]), ("dungeon-rebuilt.elf", &["play_sound"])]
    {
        let report = dungeon(file).check()?;
        assert_eq!((named(&report, "differs"), &report.warnings), (vec![], &vec![]), "{file}: {report}");
        let mut unchecked = named(&report, "unchecked");
        unchecked.retain(|name| *name != "start");
        assert_eq!(unchecked, [unported, &HARD].concat(), "{file}: {report}");
        for function in RIGHT.iter().chain(&FAULTY).map(|name| report.function(name).unwrap()) {
            assert!(function.cases >= 100 && function.branches_reached == function.branches, "{file}: {function:?}");
        }
    }
    Ok(())
}

#[test]
fn each_planted_fault_is_found_and_told_in_the_source_s_names() -> Outcome {
    let report = dungeon("dungeon-faulty.o").check()?;
    assert_eq!((named(&report, "agrees"), named(&report, "differs")), (RIGHT.to_vec(), FAULTY.to_vec()), "{report}");
    assert_eq!(told(&report, "damage"), "weapon = 4; the result: 31 (0x1f) / 30 (0x1e)");
    assert_eq!(told(&report, "price"), "item = 2; the result: 100 (0x64) / 110 (0x6e)");
    assert_eq!(told(&report, "end_combo"), "combo = 1; combo: 0 / 1");
    assert_eq!(told(&report, "count_angry"), "room->first->next->state = 2; the result: 1 / 0");
    let teams = ["11; the result: 1 / 0", "13; the result: 0 / 1"].map(|rest| format!("monster->alive|team = {rest}"));
    assert!(teams.contains(&told(&report, "is_ally")), "{report}");
    assert!(told(&report, "unlink_monster").ends_with("; room->count: -1 (0xffffffff) / 0"), "{report}");
    assert!(told(&report, "midpoint").ends_with(".z = -1; result.z: -1 (0xffff) / 0"), "{report}");
    assert!(failure(&report, "slay").difference.other.starts_with("monster->on_death(0x"), "{report}");
    assert_eq!(report.warnings.len(), 2, "the two tables: {:?}", report.warnings);
    assert!(reason(&report, "roar").contains("`[stand_ins]`"), "{report}");
    assert!(
        reason(&report, "wait_for").starts_with("no input was valid")
            || reason(&report, "wait_for").contains("went only 1 of"),
        "{report}"
    );
    assert_eq!(report, dungeon("dungeon-faulty.o").threads(1).check()?);
    Ok(())
}

#[test]
fn the_same_faults_are_found_on_the_ps2() -> Outcome {
    let report = Port::new(fixture("dungeon-eabi.elf")).file(fixture("dungeon-eabi.o")).cases(600).check()?;
    assert_eq!((named(&report, "agrees"), named(&report, "differs")), (RIGHT.to_vec(), FAULTY.to_vec()), "{report}");
    Ok(())
}

#[test]
fn a_disc_executable_is_checked_through_its_symbol_list() -> Outcome {
    let port = Port::new(fixture("game.exe")).file(fixture("faulty.o"));
    assert_refused(port.check(), "give it a symbol file");
    let report = port.symbols(fixture("symbol_addrs.txt")).cases(2000).check()?;
    assert_eq!(named(&report, "differs"), ["bonus", "heal", "move_actor", "roll_loot", "scale", "tick"], "{report}");
    assert_eq!(named(&report, "agrees"), ["next_random", "order", "project", "share"], "{report}");
    assert_eq!(told(&report, "bonus"), "score = 7654321; level = 99; the result: 1000 (0x3e8) / 33 (0x21)");
    assert_eq!(report.function("tick").unwrap().notes, ["it calls `move_actor`, which differs too"]);
    Ok(())
}

#[test]
fn what_the_symbols_lack_leaves_a_function_unchecked_and_never_different() -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let game = crate::open("dungeon.elf");
    std::fs::write(folder.path().join("ram.bin"), game.read_bytes(0x8001_0000, 0x2000)?).unwrap();
    let line = |name: &str, place: &str| format!("{name} = {:#x};\n", game.address(place).unwrap());
    let names = ["_gp", "tip", "purse", "remember", "armour"].map(|name| line(name, name)).concat();
    std::fs::write(folder.path().join("names.txt"), names).unwrap();
    let text = "original = 'ram.bin'\nbase = 0x80010000\ncpu = 'r3000'\nsymbols = 'names.txt'\nport = '@dungeon.o'\ncases = 300";
    let report = manifest(folder.path(), text)?.check()?;
    assert_eq!(named(&report, "agrees"), ["armour"], "{report}");
    assert!(reason(&report, "tip").contains("the port uses `pay`"), "{report}");
    assert!(reason(&report, "remember").contains("the original has no symbol for"), "{report}");
    assert!(report.only_in_port.contains(&"slay".into()));
    Ok(())
}

#[test]
fn a_manifest_gives_stand_ins_ranges_types_and_what_to_ignore() -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let text = "original = '@dungeon.elf'\nport = ['@dungeon-faulty.o']\ncases = 300\nignore = ['combo']\n\
        stand_ins = { play_sound = 'nop' }\n\
        [functions]\n\
        damage.ranges.weapon = [0, 3]\n\
        is_ally.ranges.'monster->alive' = [0, 7]\n\
        midpoint.ignore = ['result']\n\
        unlink_monster.ignore = ['room->count']\n\
        wait_for.skip = 'it never ends'\n";
    let report = manifest(folder.path(), text)?.check()?;
    for name in ["damage", "is_ally", "midpoint", "unlink_monster", "end_combo"] {
        assert_eq!(report.function(name).unwrap().verdict, Verdict::Agrees, "{name}: {report}");
    }
    assert_eq!(told(&report, "roar"), "outgoing call 1: play_sound(0, 100) / play_sound(0, 99)");
    assert!(reason(&report, "wait_for").starts_with("skipped: it never ends"));

    let text = "original = '@game.elf'\nport = '@faulty.elf'\n\
        [types]\nActor = '{kind: u8, position: i32[3], velocity: i16[3], health: i16}'\n\
        [globals]\nseed = 'u32'\n\
        [functions]\nmove_actor.type = 'fn(actor: *Actor, ticks: i32)'\nnext_random.type = 'fn() -> i32'";
    let report = manifest(folder.path(), text)?.check()?;
    assert_eq!(failure(&report, "move_actor").difference.what, "actor->velocity[1]");
    assert!(
        report.function("next_random").is_some_and(|it| it.verdict == Verdict::Agrees && it.cases >= 5000),
        "{report}"
    );
    assert!(reason(&report, "scale").contains("compile it with -g"));
    Ok(())
}

#[test]
fn the_functions_of_each_overlay_are_checked_with_it_loaded() -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let text = "original = '@overlays.elf'\nport = '@overlays.elf'\n\
        [functions]\ncave_enemies.type = 'fn() -> i32'\ncastle_enemies.type = 'fn() -> i32'";
    let report = manifest(folder.path(), text)?.check()?;
    let overlays: Vec<_> = report
        .functions
        .iter()
        .filter(|it| it.verdict == Verdict::Agrees)
        .map(|it| (it.name.as_str(), it.overlay.as_deref()))
        .collect();
    assert_eq!(overlays, [("cave_enemies", Some("cave")), ("castle_enemies", Some("castle"))], "{report}");
    Ok(())
}

#[test]
fn a_manifest_s_mistakes_are_shown_in_place_with_a_suggestion() {
    let folder = tempfile::tempdir().unwrap();
    let check = |line: &str| {
        manifest(folder.path(), &format!("original = '@dungeon.elf'\nport = '@dungeon.o'\n{line}"))?.check()
    };
    assert_refused(
        check("casse = 3"),
        "port.toml:3:1: unknown key `casse` in this manifest\n  |\n3 | casse = 3\n  | ^^^^^",
    );
    for (line, words) in [
        ("casse = 3", "did you mean `cases`?"),
        ("cases = 0", "3:9: a check needs at least one case"),
        ("cpu = 'r300'", "did you mean `r3000`?"),
        ("symbols = ['nothing.txt']", "3:11: "),
        ("symbols = 3", "a path in quotes"),
        ("[functions.slya]", "did you mean `slay`?"),
        ("functions.slay.ranges.monstr = [0, 1]", "did you mean `monster`?"),
        ("functions.slay.ranges.'monster->positon.x' = [0, 1]", "did you mean `position`?"),
        ("functions.slay.ranges.'monster->kind' = [0, 256]", "the type u8 cannot run from 0 to 256"),
        ("ranges.purse = [2, 1]", "nothing lies from 2 up to 1"),
        ("ignore = ['pursy']", "did you mean `purse`?"),
        ("functions.slay.type = 'fn(m: *monstre)'", "did you mean `monster`?"),
        ("functions.slay.type = 'i32'", "not a function's type"),
        ("globals.pursy = 'i32'", "did you mean `purse`?"),
        ("stand_ins.pay = 'nopp'", "did you mean `nop`?"),
        ("stand_ins.paying = 'nop'", "there is no symbol `paying`"),
        ("types.Loop = '{inner: Loop}'", "`inner` has no size"),
        ("[[overlays]]\nname = 'cave'", "there is no overlay `cave`"),
        ("cases = ", "3:9: "),
    ] {
        assert_refused(check(line), words);
    }
}

#[test]
fn files_that_cannot_be_linked_are_refused_with_the_cure() {
    assert_refused(dungeon("dungeon-eabi.o").check(), "-march=mips1");
    assert_refused(dungeon("dungeon.c").check(), "it is not an ELF file");
    assert_refused(dungeon("dungeon.o").file(fixture("dungeon-faulty.o")).check(), "and so does");
    assert_refused(dungeon("dungeon.o").file(fixture("dungeon-apart.elf")).check(), "the port's only file");
    assert_refused(dungeon("dungeon.o").only("armor").check(), "did you mean `armour`?");
}

#[test]
fn only_what_a_change_could_affect_is_checked_again() -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let (object, record) = (folder.path().join("port.o"), folder.path().join("record.json"));
    let port = ["armour", "share", "tip"]
        .iter()
        .fold(Port::new(fixture("dungeon.elf")).file(folder.path()), |port, name| port.only(name));
    let port = port.cases(200).changed_since(&record);
    let reused = |port: &Port| {
        let mut functions = port.check().unwrap().functions;
        functions.sort_by(|first, second| first.name.cmp(&second.name));
        functions.iter().map(|function| (function.reused, function.verdict.word())).collect::<Vec<_>>()
    };
    let mut bytes = std::fs::read(fixture("dungeon.o")).unwrap();
    std::fs::write(&object, &bytes).unwrap();
    assert_eq!(reused(&port), [(false, "agrees"); 3]);
    assert_eq!(reused(&port), [(true, "agrees"); 3]);
    let table =
        bytes.windows(16).position(|bytes| bytes == [2_u32, 4, 8, 9].map(u32::to_le_bytes).as_flattened()).unwrap();
    bytes[table + 8] = 7;
    std::fs::write(&object, &bytes).unwrap();
    assert_eq!(reused(&port), [(false, "differs"), (true, "agrees"), (true, "agrees")]);
    assert_eq!(reused(&port.clone().seed(2)), [(false, "differs"), (false, "agrees"), (false, "agrees")]);
    assert_refused(port.changed_since(&object).check(), "not the record of an earlier check");
    Ok(())
}

#[test]
fn a_report_is_json_and_junit() -> Outcome {
    let report = dungeon("dungeon-faulty.o").only("tip").only("count_angry").only("roar").check()?;
    let json: serde_json::Value = serde_json::from_str(&report.to_json()).unwrap();
    assert_eq!((&json["differs"], &json["functions"][1]["verdict"]), (&1.into(), &"differs".into()));
    assert_eq!(json["functions"][1]["counterexample"]["inputs"]["room->first->next->state"], 2);
    let xml = report.to_junit();
    let xml = roxmltree::Document::parse(&xml).unwrap();
    let cases = xml.descendants().filter(|node| node.has_tag_name("testcase"));
    let cases: Vec<_> = cases
        .map(|case| (case.attribute("name").unwrap(), case.first_element_child().unwrap().tag_name().name()))
        .collect();
    assert_eq!(cases, [("tip", "system-out"), ("count_angry", "failure"), ("roar", "skipped")]);
    assert!(
        xml.descendants().any(|node| node.text().is_some_and(|text| text.contains("room->first->next->state = 2")))
    );
    Ok(())
}

#[test]
fn a_damaged_object_is_refused_or_checked() {
    let file = tempfile::NamedTempFile::new().unwrap();
    crate::hostile::damage(&std::fs::read(fixture("dungeon.o")).unwrap(), 150, |bytes| {
        std::fs::write(file.path(), bytes).unwrap();
        Port::new(fixture("dungeon.elf")).file(file.path()).only("slay").cases(2).check().is_ok()
    });
}

#[test]
fn a_function_that_needs_a_live_game_is_checked_on_the_calls_that_it_gets() -> Outcome {
    let port = |file| Port::new(fixture("garden.elf")).file(fixture(file)).cases(300);
    let report = port("garden-faulty.o").check()?;
    assert_eq!(report.function("grow").unwrap().verdict.word(), "unchecked", "{report}");
    let report = port("garden-faulty.o").frames(10).check()?;
    let found = failure(&report, "grow");
    assert!(found.is_real && found.difference.what.contains("beds"), "{report}");
    let found = failure(&report, "weed");
    assert!(found.is_real && found.difference.what.contains("0x80000000"), "{report}");
    let report = port("garden.o").frames(10).check()?;
    assert!(report.function("grow").is_some_and(|it| it.verdict == Verdict::Agrees && it.captured > 5), "{report}");
    assert!(reason(&report, "stopwatch").contains("own call, what the original does depends on the time"), "{report}");
    assert_eq!(named(&report, "differs"), [""; 0], "{report}");
    Ok(())
}

#[test]
fn a_damaged_manifest_is_refused_or_followed() {
    let (folder, files) = (tempfile::tempdir().unwrap(), "original = '@game.elf'\nport = '@faulty.elf'\n");
    let rest = "ignore = ['seed']\n[types]\nActor = '{kind: u8, position: i32[3], next: *Actor}'\n[globals]\nseed = 'u32'\n\
        [functions.move_actor]\ntype = 'fn(actor: *Actor, ticks: i32)'\nranges.ticks = [0, 3]";
    crate::hostile::damage(rest.as_bytes(), 300, |bytes| {
        let port = manifest(folder.path(), &format!("{files}{}", String::from_utf8_lossy(bytes)));
        port.and_then(|port| port.only("move_actor").cases(2).check()).is_ok()
    });
}
