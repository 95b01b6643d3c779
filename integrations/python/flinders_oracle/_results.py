"""What the oracle gives back and raises."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Location:
    """An address, with the symbol that it lies in and how far in."""

    address: int
    symbol: str | None
    offset: int

    def __str__(self) -> str:
        if self.symbol is None:
            return f"{self.address:#010x}"
        return f"{self.symbol}{f'+{self.offset:#x}' if self.offset else ''} ({self.address:#010x})"


class OracleError(Exception):
    """The base of the oracle's exceptions. Alone, it is a request that makes no sense."""

    def __str__(self) -> str:
        # The other arguments are the facts, which are there so that the exception can be pickled.
        return str(self.args[0]) if self.args else ""


class FormatError(OracleError, ValueError):
    """A program, symbol file, manifest or recording is malformed."""


class UnknownSymbol(OracleError, LookupError):
    """No symbol has this `name`."""

    def __init__(self, message: str, name: str) -> None:
        super().__init__(message, name)
        self.name = name


class Fault(OracleError):
    """Guest code stopped, or Python asked for memory that is not there."""

    def __init__(
        self,
        message: str,
        kind: str,
        address: int | None,
        location: Location | None = None,
        call_stack: tuple[Location, ...] = (),
        recent: tuple[tuple[int, str], ...] = (),
        instructions: int = 0,
    ) -> None:
        super().__init__(message, kind, address, location, call_stack, recent, instructions)
        self.kind = kind
        """Why, such as `bad_address`, `unaligned`, `hardware`, `instruction_limit` or `break`."""
        self.address = address
        """The address that could not be used, if that is why."""
        self.location = location
        """The instruction that could not run."""
        self.call_stack = call_stack
        """The calls that led there, innermost first."""
        self.recent = recent
        """The last instructions, oldest first, with their addresses."""
        self.instructions = instructions


class Mismatch(OracleError, AssertionError):
    """The simplest input found on which a port differs. If the port raised an exception, that is its cause."""

    def __init__(
        self,
        message: str,
        function: str,
        arguments: tuple[int | float, ...],
        inputs: dict[str, int | float],
        what: str,
        original: str,
        port: str,
    ) -> None:
        super().__init__(message, function, arguments, inputs, what, original, port)
        self.function = function
        self.arguments = arguments
        """An array or a structure appears as its address."""
        self.inputs = inputs
        """Every number that was generated, by name."""
        self.what = what
        """What differs: `the result`, a field, a byte, a register, or `how the call ended`."""
        self.original = original
        self.port = port


@dataclass(frozen=True)
class Agreement:
    """A check that found no difference, and what it did not try."""

    cases: int
    discarded: int
    branches: int
    unreached: tuple[str, ...]
    """Where no valid input went. Agreement says nothing of that code."""
    first_fault: Fault | None
    text: str = field(repr=False)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class HardwareAccess:
    """A read or a write of a hooked register."""

    address: int
    size: int
    written: int | None


@dataclass(frozen=True)
class Write:
    """A write to watched memory."""

    frame: int
    address: int
    before: bytes
    after: bytes
    writer: str
    """`instruction`, `kernel`, `hook`, or `dma0` to `dma6`."""
    location: Location


@dataclass(frozen=True)
class Screen:
    """A picture, with red, green and blue for each pixel in rows from the top."""

    width: int
    height: int
    rgb: bytes = field(repr=False)

    def pixel(self, x: int, y: int) -> tuple[int, int, int]:
        if not (0 <= x < self.width and 0 <= y < self.height):
            raise IndexError(f"({x}, {y}) is outside a picture of {self.width} by {self.height}")
        red, green, blue = self.rgb[3 * (y * self.width + x) :][:3]
        return red, green, blue
