import pytest

from flinders_oracle import Check, Machine, Mismatch, check_port, check_recording, i16, i32, pointer, u32, wrap

SCALE = Check("scale", {"value": i32, "factor": i32}, cases=1000)


def test_a_difference_is_shrunk_and_is_an_assertion_error(game):
    assert SCALE.against(game, lambda _, value, factor: wrap(value * factor, i32) >> 12).cases == 1000
    with pytest.raises(AssertionError) as caught:
        SCALE.against(game, lambda _, value, factor: int(wrap(value * factor, i32) / 4096))
    assert sorted(caught.value.inputs.values()) == [-1, 1]
    assert (caught.value.what, caught.value.port) == ("the result", "0")


def test_an_exception_in_the_port_is_shrunk_and_is_the_cause(game):
    def heal(_, health, amount):
        return max(-32768, min(32767, health + amount)) if health < 100 else 1 // 0

    with pytest.raises(Mismatch, match="ZeroDivisionError") as caught:
        Check("heal", {"health": i16, "amount": i16}).against(game, heal)
    assert caught.value.arguments == (100, 0)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_ctrl_c_in_a_port_and_a_forgotten_result_are_not_differences(game):
    def interrupted(*_):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        SCALE.against(game, interrupted)
    with pytest.raises(TypeError, match="returns=None"):
        SCALE.against(game, lambda *_: None)


def test_assumptions_discard_and_captured_calls_are_replayed(game):
    check = Check("share", {"total": range(100), "players": range(-5, 5)}, assume=lambda _, __, players: players > 0)
    assert check.against(game, lambda _, total, players: total // players).discarded > 0

    live = Machine.boot("flames.elf")
    captures = live.capture("move_flame", 20)
    live.press("circle", 10)
    live.run_frames(30)
    assert len(captures) == 20

    def frozen(game, flame: pointer) -> None:
        pass

    with pytest.raises(Mismatch, match="from captured call 1"):
        Check("move_flame", captures=captures).against(live, frozen)


def test_recorded_cases_check_a_port_without_the_game(game, tmp_path):
    def next_random(game, multiplier=1103515245):
        game.write("seed", game.read("seed", u32) * multiplier + 12345, u32)
        return game.read("seed", u32) >> 16 & 0x7FFF

    Check("next_random", globals={"seed": u32}, cases=200).record(game, tmp_path / "cases.json")
    assert check_recording(tmp_path / "cases.json", next_random) == 200
    with pytest.raises(Mismatch) as caught:
        check_recording(tmp_path / "cases.json", lambda game: next_random(game, 5))
    assert caught.value.inputs == {"seed": 1}


def test_a_whole_port_is_checked():
    report = check_port("game.exe", "faulty.o", symbols="symbol_addrs.txt", only=["heal", "share"], cases=500)
    assert (report.differing, report["share"].verdict) == (["heal"], "agrees")
    assert sum(report["heal"].counterexample.inputs.values()) == 32768
    assert "<failure" in report.junit
