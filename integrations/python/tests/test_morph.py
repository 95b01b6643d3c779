"""The PS2's vertex blend, ported from its description, against the R5900 routine in `morph.s`."""

import random
from typing import Annotated

import pytest

from flinders_oracle import Check, EeFloat, Input, Machine, Mismatch, Struct, array, i16, i32, pointer, wrap


class Target(Struct):
    positions: pointer
    scale: EeFloat
    weight: EeFloat


class Morpher(Struct):
    base: pointer
    out: pointer
    vertices: i32
    target_count: i32
    scale: EeFloat
    targets: Annotated[list[Target], 4]


def lane_weights(weight):
    fixed = weight.to_fixed(12)
    low, high, above = fixed & 0xFFFF, fixed >> 16 & 0xFFFF, 0xFFFF * (weight.bits >> 31)
    return [wrap(lane, i16) for lane in (low, low | high, low | high | above)]


def morph(game, address, divide=EeFloat.__truediv__) -> None:
    morpher = game.read(address, Morpher)
    shape = array(i16, 3 * morpher.vertices)
    base = game.read(morpher.base, shape)
    sums = [0] * len(base)
    for target in morpher.targets[: morpher.target_count]:
        positions, weights = game.read(target.positions, shape), lane_weights(target.weight)
        if target.scale != morpher.scale:
            ratio = divide(target.scale, morpher.scale)
            positions = [int(EeFloat(component) * ratio) for component in positions]
        for index, (start, end) in enumerate(zip(base, positions, strict=True)):
            sums[index] += wrap(end - start, i16) * weights[index % 3]
    moved = [start + wrap(wrap(total, i32) >> 12, i16) for start, total in zip(base, sums, strict=True)]
    game.write(morpher.out, [max(-32768, min(32767, component)) for component in moved], shape)


def random_cases():
    draw = random.Random(1)

    def shape(count):
        return [draw.randint(-32768, 32767) for _ in range(3 * count)]

    def target(count):
        return shape(count), draw.choice([1.5, draw.uniform(0.01, 4)]), draw.random() * draw.choice([1, 1, 12, -2])

    counts = [draw.randint(1, 100) for _ in range(300)]
    return [(shape(count), [target(count) for _ in range(1 + count % 4)], None) for count in counts]


# 60,000 wraps to -5,536, and 30,000 + 4,000 does not fit.
WRAPS = ([-30000] * 3, [([30000] * 3, 1.5, 0.25)], [-31384] * 3)
SATURATES = ([30000, -30000, 0], [([32000, -32000, 1], 1.5, 2.0)], [32767, -32768, 2])


def test_all_302_morphers_agree():
    game, cases = Machine.open("morph.elf"), [*random_cases(), WRAPS, SATURATES]
    assert len(cases) == 302
    for base, shapes, expected in cases:
        with game.aside():
            shape = array(i16, len(base))
            targets = [Target(game.place(at, shape), EeFloat(scale), EeFloat(weight)) for at, scale, weight in shapes]
            targets += [Target(0, EeFloat(), EeFloat())] * (4 - len(shapes))
            out = game.allocate(shape.size)
            morpher = Morpher(game.place(base, shape), out, len(base) // 3, len(shapes), EeFloat(1.5), targets)
            address = game.place(morpher)
            assert Check("morph", {"morpher": Input(pointer, address)}, cases=1).against(game, morph).cases == 1
            game.call("morph", address)
            assert expected in (None, game.read(out, shape))


def test_generated_morphers_agree_and_a_port_that_divides_as_ieee_does_is_caught():
    parts = ["base", "out", *(f"targets[{index}].positions" for index in range(4))]
    limits = {"vertices": (1, 2), "target_count": (1, 4), "scale": (0.25, 4.0), "targets.scale": (0.25, 4.0)}
    limits["targets.weight"] = (-2.0, 10.0)
    morpher = Input(Morpher, fields=limits, points={part: f"*{part}" for part in parts})
    check = Check("morph", {"morpher": morpher}, None, blocks={f"*{part}": "i16[2][3]" for part in parts}, cases=3000)
    game = Machine.open("morph.elf")
    assert check.against(game, morph).unreached == ()
    with pytest.raises(Mismatch, match=r"first difference, in \*out\["):
        check.against(game, lambda game, at: morph(game, at, lambda a, b: EeFloat(float(a) / float(b))))
