import array
import ctypes
import gc
import pickle
import signal
import struct
import weakref
from typing import Annotated

import pytest

from flinders_oracle import (
    EeFloat,
    Fault,
    FormatError,
    Gte,
    Machine,
    Struct,
    UnknownSymbol,
    f32,
    i16,
    i32,
    i64,
    sizeof,
    u8,
    u32,
)

CODE = 0x80010000


class Actor(Struct):
    kind: u8
    position: Annotated[list[i32], 3]
    velocity: Annotated[list[i16], 3]
    health: i16


def spinning():
    machine = Machine()
    machine.write(CODE, [0x1000FFFF, 0], "u32[2]")  # b .; nop
    machine.set_instruction_limit(10**15)
    return machine


def test_calls_take_and_give_each_kind_of_number(game):
    assert game.call("scale", 4096, -3) == -3
    assert game.call("scale", 4096, -3, returns=u32) == 2**32 - 3
    assert game.call("tick", returns=None) is None
    ps2 = Machine.open("arguments-eabi.elf")
    assert ps2.call("many_floats", 1.5, 2.5, returns=f32) == 2.5
    assert ps2.call("many_floats", 1.5, EeFloat(2.5), returns=EeFloat).bits == 0x40200000
    ps2.write(CODE, [0x03E00008, 0x0085102D], "u32[2]")  # jr $ra; daddu $v0, $a0, $a1
    assert ps2.function(CODE, i64, i64, returns=i64)(2**40, -1) == 2**40 - 1
    with pytest.raises(ValueError, match="does not fit in 32 bits"):
        game.call("scale", 2**40, 1)
    with pytest.raises(TypeError, match="takes 2 arguments"):
        game.function("scale", i32, i32)(1)


def test_a_structure_is_laid_out_as_c_does_and_its_padding_is_left_alone(game):
    assert sizeof(Actor) == 24
    game.write_bytes("actors", b"\xee" * 24)
    game.write("actors", Actor(7, [1, -2, 3], [64, 0, 0], 70000))
    assert game.read_bytes("actors", 24) == b"\x07\xee\xee\xee" + struct.pack("<3i4h", 1, -2, 3, 64, 0, 0, 4464)
    game.call("move_actor", "actors", 10)
    assert game.read("actors", Actor) == Actor(7, [11, -2, 3], [64, 0, 0], 4464)
    assert game.read("actors", "{kind: u8, position: i32[3]}") == {"kind": 7, "position": [11, -2, 3]}
    assert Actor.from_bytes(bytes(game.read("actors", Actor))).health == 4464
    with pytest.raises(ValueError, match="has 3 elements, and 2"):
        game.write("actors", Actor(0, [1, 2], [0, 0, 0], 0))


def test_memory_is_read_and_written_as_buffers(game):
    start = game.address("loot_table")
    assert list(memoryview(game.memory[start : start + 6]).cast("h")) == [0, 5, 10]
    game.memory[start : start + 4] = array.array("h", [-1, 2])
    assert (game.read(start, "i16[2]"), game.memory[start + 2]) == ([-1, 2], 2)
    with game.view("seed", 8) as view:
        ctypes.c_uint32.from_buffer(view).value = 99
        game.write("gold", 5, i32)
    assert (game.read("seed", u32), game.read("gold", i32)) == (99, 5)
    assert game.read_string(game.place(b"text")) == b"text"
    game.registers["a0"] = -1
    assert game.registers["a0"] == 0xFFFFFFFF


def test_faults_carry_their_facts():
    with pytest.raises(Fault, match="bad address") as caught:
        Machine.open("system.elf").call("peek_twice", 0x1234568)
    fault = pickle.loads(pickle.dumps(caught.value))
    assert (fault.kind, fault.address, fault.location.symbol) == ("bad_address", 0x1234568, "peek")
    assert [call.symbol for call in fault.call_stack] == ["peek_twice"]
    assert fault.recent[-1] == (fault.location.address, "lw $v0, 0x0($a0)")
    with pytest.raises(UnknownSymbol, match="roll_loot"):
        Machine.open("game.elf").call("roll")
    with pytest.raises(FileNotFoundError):
        Machine.open("nothing.elf")
    with pytest.raises(FormatError, match="neither"):
        Machine.open("game.c")


def test_a_hook_uses_the_machine_and_may_call_the_original(game):
    @game.hook("next_random")
    def loaded(game):
        game.write("gold", 1000, i32)
        return game.call("next_random") & ~7 | 5

    assert (game.call("roll_loot", 0), game.read("gold", i32)) == (50, 1050)
    game.unhook("next_random")
    assert game.call("next_random") != 5


def test_an_exception_in_any_hook_reaches_the_caller_and_the_machine_goes_on(game):
    error = KeyError("mine")

    def fail(*_):
        raise error

    game.hook("next_random")(fail)
    game.watch("scale")(fail)
    system = Machine.open("system.elf")
    system.hook_hardware(0x1F801810, 8)(fail)
    for run in (lambda: game.call("roll_loot", 0), lambda: game.call("scale", 1, 1), lambda: system.call("draw", 7)):
        with pytest.raises(KeyError) as caught:
            run()
        assert caught.value is error
    assert game.call("heal", 1, 2) == 3


def test_a_watcher_sees_the_entry_and_the_result(game):
    seen = []

    @game.watch("roll_loot")
    def note(game, luck):
        before = game.read("gold", i32)
        result = yield
        seen.append((luck, result, game.read("gold", i32) - before))

    game.call("roll_loot", 3)
    assert seen == [(3, 5, 5)]


def test_a_machine_that_its_hooks_refer_to_is_freed():
    machine = Machine.open("game.elf")
    machine.hook("scale")(lambda _, kept=machine: 0)
    reference = weakref.ref(machine)
    del machine
    gc.collect()
    assert reference() is None


@pytest.mark.parametrize("run", [lambda: spinning().call(CODE), lambda: Machine.boot("flames.elf").run_frames(10**12)])
def test_ctrl_c_stops_a_run(run):
    before = signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    try:
        with pytest.raises(KeyboardInterrupt):
            run()
    finally:
        signal.signal(signal.SIGALRM, before)


def test_a_game_runs_answers_the_pad_and_goes_back(tmp_path):
    game = Machine.boot("flames.elf")
    writes = game.watch_writes("launches", 4)
    game.press("circle", range(20, 22))
    assert game.run_to("launch_flame", 100)
    assert 20 <= game.frame <= 22
    game.save_state(tmp_path / "state")
    assert game.run_until(lambda game: game.read("launches", i32) == 2, 10)
    assert {(write.writer, write.location.symbol) for write in writes.take()} == {("instruction", "launch_flame")}
    screen = game.screen()
    assert (screen.width, screen.height, len(screen.rgb)) == (320, 240, 320 * 240 * 3)
    assert screen.pixel(0, 100) != (0, 0, 0)
    game.load_state(tmp_path / "state")
    assert game.read("launches", i32) == 0


def test_floats_are_the_ps2_s():
    greatest = EeFloat.from_bits(0x7FFFFFFF)
    assert (greatest + greatest, 1 / EeFloat(0), float(greatest)) == (greatest, greatest, (2 - 2**-23) * 2**128)
    # A conversion truncates where IEEE would round up.
    assert int(EeFloat(2**24 + 3)) == 2**24 + 2
    assert (EeFloat(1).madd(2, 3), EeFloat(-2.75).to_fixed(1), EeFloat(6).rsqrt(4)) == (7, -5, 3)
    assert {EeFloat(1.5): 1}[EeFloat(1.5)] == 1
    assert EeFloat(1) != "one"


def test_the_gte_projects_alone_and_in_a_machine(game):
    for gte in (Gte(), game.gte):
        gte.rotation = [[4096, 0, 0], [0, 4096, 0], [0, 0, 4096]]
        gte.translation, gte.projection_distance = (0, 0, 1000), 250
        gte.vectors = [(400, -200, 0), (0, 0, 0), (0, 0, 0)]
        gte.execute("rtps")
        assert (gte.screen_xy[2], gte.flag, gte[14]) == ((100, -50), 0, 100 | -50 % 65536 << 16)
    assert game.call("project", game.place([800, 0, 0, 0], "i16[4]"), 250) == 200
    with pytest.raises(ValueError, match="choose from rtps"):
        Gte().execute("rtpz")
