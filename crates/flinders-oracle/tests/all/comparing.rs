use flinders_console::{CLibrary, GteCommand, Rand};
use flinders_oracle::{Cause, Check, Cpu, Error, Input, Machine, Missed, Recording, Scalar, Value};

use crate::calling::Actor;
use crate::{CODE, Outcome, assert_refused, mismatch, open, running};

fn pair(function: &str, input: Input) -> Check {
    Check::new(function).arg("a", input.clone()).arg("b", input).cases(3000)
}

fn loot() -> Check {
    Check::new("roll_loot").arg("luck", Input::range(0..=100)).global("seed", Input::any::<u32>()).cases(300)
}

fn moving() -> Check {
    Check::new("move_actor").arg("actor", Input::any::<Actor>()).arg("ticks", Input::range(0..=60)).cases(500)
}

fn roll_loot(game: &mut Machine, luck: i32) -> Result<i32, Error> {
    let mut rand = Rand::new(CLibrary::PlayStation, game.read::<u32>("seed")?.into());
    let entry = game.address("loot_table")? + 2 * ((rand.draw() + luck) as u32 & 7);
    let loot = i32::from(game.read::<i16>(entry)?);
    game.write("seed", &(rand.state() as u32))?;
    game.write("last_loot", &entry)?;
    game.write("gold", &game.read::<i32>("gold")?.wrapping_add(loot))?;
    Ok(loot)
}

/// Right if `halve` is a shift.
fn move_actor(halve: fn(i32) -> i32) -> impl Fn(&mut Machine, (u32, i32)) -> Result<(), Error> {
    move |game, (address, ticks)| {
        let mut actor: Actor = game.read(address)?;
        for (position, velocity) in actor.position.iter_mut().zip(actor.velocity) {
            *position = position.wrapping_add((i32::from(velocity) * ticks) >> 6);
        }
        if actor.position[1] > 0 {
            (actor.position[1], actor.velocity[1]) = (0, halve(-i32::from(actor.velocity[1])) as i16);
        }
        game.write(address, &actor)
    }
}

#[test]
fn a_logical_shift_for_an_arithmetic_one_is_caught() -> Outcome {
    let (game, check) = (&mut open("game.elf"), pair("scale", Input::any::<i32>()));
    assert_eq!(check.against(game, |_, (a, b): (i32, i32)| Ok(a.wrapping_mul(b) >> 12))?.cases, 3000);
    let found = mismatch(check.against(game, |_, (a, b): (i32, i32)| Ok((a.wrapping_mul(b) as u32 >> 12) as i32)));
    assert!(found.args == [1.into(), (-1).into()] || found.args == [(-1).into(), 1.into()], "{found}");
    assert_eq!([found.difference.original, found.difference.other], ["-1 (0xffffffff)", "1048575 (0xfffff)"]);
    Ok(())
}

#[test]
fn a_missing_saturation_is_caught_at_its_edge() -> Outcome {
    let (game, check) = (&mut open("game.elf"), pair("heal", Input::any::<i16>()));
    assert_eq!(check.against(game, |_, (a, b): (i16, i16)| Ok(a.saturating_add(b)))?.unreached, []);
    let found =
        mismatch(check.against(game, |_, (a, b): (i16, i16)| Ok((i32::from(a) + i32::from(b)).max(-32768) as i16)));
    assert_eq!(found.args.iter().map(|value| value.bits()).sum::<u64>(), 32768, "{found}");
    Ok(())
}

#[test]
fn a_rare_branch_is_caught_from_any_seed_and_reported_when_out_of_reach() -> Outcome {
    let (game, careless) = (&mut open("game.elf"), |_: &mut Machine, (a, b): (i32, i32)| Ok(a & b));
    for seed in 1..=10 {
        let found = mismatch(pair("bonus", Input::any::<i32>()).cases(10_000).seed(seed).against(game, careless));
        assert_eq!(found.args, [7_654_321.into(), 99.into()]);
    }
    let agreement = pair("bonus", Input::range(0..=1000)).against(game, careless)?;
    assert_eq!(
        (agreement.branches, agreement.unreached.len(), agreement.unreached[1].missed),
        (2, 2, Missed::Branch),
        "{agreement}"
    );
    Ok(())
}

#[test]
fn the_entries_of_a_jump_table_that_no_input_reached_are_reported() -> Outcome {
    let check = Check::new("order").arg("command", Input::range(2..=6)).arg("x", Input::any::<i32>()).cases(200);
    let agreement = check.against_machine(&mut open("game.elf"), &mut open("rebuilt.elf"), Some(Scalar::I32))?;
    assert_eq!(
        agreement.unreached.iter().map(|unreached| unreached.missed).collect::<Vec<_>>(),
        [Missed::Case; 2],
        "{agreement}"
    );
    Ok(())
}

#[test]
fn globals_and_tables_are_part_of_the_comparison() -> Outcome {
    let game = &mut open("game.elf");
    loot().global("loot_table", Input::any::<[i16; 8]>()).against(game, roll_loot)?;
    let forgetful =
        |game: &mut Machine, luck| roll_loot(game, luck).and_then(|loot| game.write("gold", &0).map(|()| loot));
    assert!(mismatch(loot().against(game, forgetful)).difference.what.starts_with("the byte at gold"));
    loot().ignore("gold").against(game, forgetful)?;
    assert_eq!(game.read::<u32>("seed")?, 1);
    Ok(())
}

#[test]
fn a_structure_is_compared_by_field_and_its_padding_is_not() -> Outcome {
    let game = &mut open("game.elf");
    moving().against(game, |game, (actor, ticks): (u32, i32)| {
        game.write(actor + 1, &0xff_u8)?;
        move_actor(|speed| speed >> 1)(game, (actor, ticks))
    })?;
    let found = mismatch(moving().against(game, move_actor(|speed| speed / 2)));
    assert_eq!(found.difference.what, "actor.velocity[1]");
    let set: Vec<_> = found
        .inputs
        .iter()
        .filter(|(_, value)| value.bits() != 0)
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    assert!(
        set.len() == 2 && set.contains(&"actor.position[1]=1".into()) && set.contains(&"actor.velocity[1]=1".into()),
        "{found}"
    );
    moving().ignore("actor.velocity").against(game, move_actor(|speed| speed / 2)).map(drop)
}

#[test]
fn invalid_inputs_are_discarded_and_a_panic_is_a_difference() -> Outcome {
    let (game, share) = (&mut open("game.elf"), || pair("share", Input::any::<i32>()));
    let divide = |_: &mut Machine, (a, b): (i32, i32)| Ok(a.wrapping_div(b));
    assert_eq!(share().against(game, divide)?.first_fault.map(|fault| fault.cause), Some(Cause::Break { code: 7 }));
    let agreement = share().assume(|_, (_, b): (i32, i32)| Ok(b != 0)).against(game, divide)?;
    assert!(agreement.discarded > 0 && agreement.first_fault.is_none());
    assert_eq!(
        mismatch(share().cases(20_000).against(game, |_, (a, b): (i32, i32)| Ok(a / b))).args,
        [i32::MIN.into(), (-1).into()]
    );
    assert_refused(pair("share", Input::constant(0)).against(game, divide), "0 were valid");
    assert_refused(
        pair("share", Input::any::<Actor>().field("health", 0..=70_000)).against(game, divide),
        "cannot run from",
    );
    assert_refused(pair("share", Input::any::<Actor>().field("helth", 0..=1)).against(game, divide), "no part `helth`");
    Ok(())
}

#[test]
fn a_port_sees_the_gte_and_must_leave_its_control_registers_alike() -> Outcome {
    let check =
        Check::new("project").arg("vertex", Input::any::<[i16; 4]>()).arg("distance", Input::range(1_u16..=1000));
    let check =
        ["r11r12", "r22r23", "r33", "trz"].iter().fold(check, |check, name| check.register(name, Input::any::<i32>()));
    let project = |game: &mut Machine, (vertex, distance): (u32, u16)| {
        game.gte_mut().vectors[0] = game.read(vertex)?;
        game.gte_mut().projection_distance = distance;
        game.gte_mut().execute(GteCommand::RTPS);
        Ok(game.gte().read(14))
    };
    let (game, check) = (&mut open("game.elf"), check.compare("flag").cases(500));
    check.against(game, project)?;
    let tidy =
        |game: &mut Machine, arguments| project(game, arguments).inspect(|_| game.gte_mut().projection_distance = 0);
    assert_eq!(mismatch(check.against(game, tidy)).difference.what, "the register h");
    Ok(())
}

#[test]
fn a_rebuilt_binary_agrees_and_each_fault_in_another_is_caught() -> Outcome {
    let [game, rebuilt, faulty] = &mut ["game.elf", "rebuilt.elf", "faulty.elf"].map(open);
    let word = || Input::any::<i32>();
    for (check, returns) in [
        (pair("scale", word()), Some(Scalar::I32)),
        (pair("heal", Input::any::<i16>()), Some(Scalar::I16)),
        (pair("bonus", word()).cases(10_000), Some(Scalar::I32)),
        (loot(), Some(Scalar::I32)),
        (moving(), None),
    ] {
        assert_eq!(check.against_machine(game, rebuilt, returns)?.unreached, []);
        mismatch(check.against_machine(game, faulty, returns));
    }
    Ok(())
}

#[test]
fn captured_calls_are_replayed_and_then_varied() -> Outcome {
    let game = &mut open("game.elf");
    let captures = game.capture("move_actor", 30)?;
    for _ in 0..10 {
        game.call("tick", ())?;
    }
    let as_captured = Check::new("move_actor").starting_from(&captures);
    assert_eq!(as_captured.against(game, move_actor(|speed| speed >> 1))?.cases, 30);
    assert!(mismatch(as_captured.against(game, move_actor(|speed| speed / 2))).capture.is_some());
    let found = mismatch(moving().starting_from(&captures).against(game, move_actor(|speed| speed / 2)));
    assert_eq!(game.locate(found.args[0].bits() as u32).symbol.unwrap().0, "actors");
    moving().starting_from(&captures).against_machine(game, &mut open("rebuilt.elf"), None)?;
    mismatch(as_captured.against_machine(game, &mut open("faulty.elf"), None));
    Ok(())
}

#[test]
fn recorded_cases_check_a_port_without_the_game() -> Outcome {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("roll_loot.json");
    loot().record(&mut open("game.elf"))?.0.save(&path)?;
    let recording = Recording::open(&path)?;
    assert_eq!(recording.against(roll_loot)?, 300);
    assert_eq!(mismatch(recording.against(|game, luck: i32| roll_loot(game, luck.max(1)))).args, [Value::from(0)]);
    let (moves, _) = moving().record(&mut open("game.elf"))?;
    moves.against(move_actor(|speed| speed >> 1))?;
    let stray =
        mismatch(recording.against(|game, luck: i32| Ok(roll_loot(game, luck)? + 1 + game.read::<i32>(0x8010_0000)?)));
    assert!(stray.notes[0].contains("read 0x80100000, which the original did not"), "{stray}");
    let text = std::fs::read_to_string(&path).unwrap();
    assert_refused(Recording::parse(&text.replace("\"version\":1", "\"version\":2")), "reads only version 1");
    assert_refused(Recording::parse(&text[..text.len() / 2]), "not a whole file");
    Ok(())
}

#[test]
fn a_failure_against_recorded_cases_is_as_simple_as_a_live_one() -> Outcome {
    let game = &mut open("game.elf");
    for seed in 1..=5 {
        let check = pair("heal", Input::any::<i16>()).cases(500).seed(seed);
        let unsaturated = |_: &mut Machine, (a, b): (i16, i16)| Ok((i32::from(a) + i32::from(b)).max(-32768) as i16);
        let found = mismatch(check.record(game)?.0.against(unsaturated));
        assert_eq!(found.args.iter().map(|value| value.bits()).sum::<u64>(), 32768, "{found}");

        // A bounce needs a height, and rounding shows on the least odd speed.
        let found = mismatch(moving().seed(seed).record(game)?.0.against(move_actor(|speed| speed / 2)));
        let set: Vec<_> = found.inputs.iter().filter(|(_, value)| value.bits() != 0).collect();
        let set: Vec<_> = set.iter().map(|(name, value)| (name.as_str(), value.bits())).collect();
        assert_eq!(set, [("actor.position[1]", 1), ("actor.velocity[1]", 1)], "{found}");
        assert_eq!(found.difference.what, "actor.velocity[1]");
        assert!(found.notes[0].contains("recorded cases"), "{found}");
    }
    Ok(())
}

#[test]
fn few_inputs_are_wasted_on_a_loop_that_counts_its_argument() -> Outcome {
    // bnez $a0, .; addiu $a0, $a0, -1
    let game = &mut running(Cpu::R3000, &[0x1480_ffff, 0x2484_ffff]);
    let check = Check::new(CODE).arg("count", Input::any::<i32>()).cases(2000).instruction_limit(10_000);
    let agreement = check.against(game, |_, ()| Ok(()))?;
    assert!((1..=30).contains(&agreement.discarded), "{agreement}");
    Ok(())
}
