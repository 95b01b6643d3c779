"""Times calls of one small function here and through Unicorn's binding, in CPU time. It needs `pip install unicorn`."""

import struct
import time
from collections.abc import Callable
from typing import Any

import unicorn
from unicorn import mips_const

from flinders_oracle import Machine

START, END = 0x10000, 0x20000
# `a * b >> 12`: mult $a0, $a1; mflo $v0; jr $ra; sra $v0, $v0, 12
CODE = struct.pack("<4I", 0x00850018, 0x00001012, 0x03E00008, 0x00021303)


def microseconds(call: Callable[[int, int], int], count: int) -> float:
    """The best of five rounds."""
    rounds = []
    for _ in range(5):
        started = time.process_time()
        for number in range(count):
            if call(number, 4096) != number:
                raise SystemExit("a call gave the wrong result")
        rounds.append(time.process_time() - started)
    return min(rounds) / count * 1e6


def main() -> None:
    machine = Machine()
    machine.write_bytes(START, CODE)
    peer: Any = unicorn.Uc(unicorn.UC_ARCH_MIPS, unicorn.UC_MODE_MIPS32 | unicorn.UC_MODE_LITTLE_ENDIAN)
    peer.mem_map(0, 1 << 21)
    peer.mem_write(START, CODE)
    peer.reg_write(mips_const.UC_MIPS_REG_RA, END)

    def through_unicorn(value: int, factor: int) -> int:
        peer.reg_write(mips_const.UC_MIPS_REG_A0, value)
        peer.reg_write(mips_const.UC_MIPS_REG_A1, factor)
        peer.emu_start(START, END)
        return int(peer.reg_read(mips_const.UC_MIPS_REG_V0))

    print(f"flinders-oracle  {microseconds(lambda a, b: int(machine.call(START, a, b)), 100_000):6.2f} us a call")
    print(f"unicorn          {microseconds(through_unicorn, 5_000):6.2f} us a call")


if __name__ == "__main__":
    main()
