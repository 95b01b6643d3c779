"""A console's processor and memory."""

from __future__ import annotations

import contextlib
import inspect
import os
import typing
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar, overload

from . import _native
from ._results import HardwareAccess, Screen
from ._types import Struct, TypeLike, resolve

if TYPE_CHECKING:
    from typing_extensions import Buffer, Self

Path: TypeAlias = str | os.PathLike[str]
Paths: TypeAlias = Path | Iterable[Path]
Place: TypeAlias = int | str
Cpu: TypeAlias = Literal["r3000", "ee"]
Function = TypeVar("Function", bound=Callable[..., Any])
Structure = TypeVar("Structure", bound=Struct)

# Long enough for a game that reads its pad only every other frame.
_TAP_FRAMES = 4
_POSITIONAL = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)


def listed(paths: Paths) -> list[Path]:
    return [paths] if isinstance(paths, str | os.PathLike) else list(paths)


def _hints(function: Callable[..., Any]) -> dict[str, Any]:
    return typing.get_type_hints(function, include_extras=True) if inspect.isroutine(function) else {}


def _guest_type(hint: object) -> _native.Type:
    plain: dict[object, str] = {int: "i32", bool: "i32", float: "f32"}
    return resolve(plain.get(hint, hint))


def argument_types(function: Callable[..., Any]) -> list[_native.Type]:
    """Those of the parameters after the machine, from their annotations. With none, a parameter is an `i32`."""
    hints = _hints(function)
    parameters = list(inspect.signature(function).parameters.values())[1:]
    wanted = [each for each in parameters if each.kind in _POSITIONAL and each.default is each.empty]
    return [_guest_type(hints.get(parameter.name, int)) for parameter in wanted]


def result_type(function: Callable[..., Any], given: TypeLike) -> _native.Type | None:
    """`given`, unless that is `...`; or else what the function is annotated with, or `i32`."""
    hint = _hints(function).get("return", int) if given is ... else given
    return None if hint is None or hint is type(None) else _guest_type(hint)


class Memory:
    """A machine's memory, sliced by address or by symbol: `memory["seed":"gold"]`."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine

    def _span(self, key: slice) -> tuple[int, int]:
        if key.start is None or key.stop is None or key.step is not None:
            raise ValueError("a slice of memory needs a start and an end, and no step")
        start = self._machine.address(key.start)
        return start, max(self._machine.address(key.stop) - start, 0)

    @overload
    def __getitem__(self, key: Place) -> int: ...
    @overload
    def __getitem__(self, key: slice) -> bytes: ...
    def __getitem__(self, key: Place | slice) -> int | bytes:
        if isinstance(key, slice):
            return self._machine.read_bytes(*self._span(key))
        return self._machine.read_bytes(key, 1)[0]

    def __setitem__(self, key: Place | slice, value: int | Buffer) -> None:
        data = bytes([value]) if isinstance(value, int) else bytes(memoryview(value))
        start, size = self._span(key) if isinstance(key, slice) else (key, 1)
        if len(data) != size:
            raise ValueError(f"there is room for {size} bytes, and {len(data)} were given")
        self._machine.write_bytes(start, data)


class Registers:
    """A machine's registers by name: `registers["gp"]`. They read as unsigned numbers."""

    def __init__(self, machine: Machine) -> None:
        self._machine = machine

    def __getitem__(self, name: str) -> int:
        return self._machine._register(name)

    def __setitem__(self, name: str, value: int) -> None:
        self._machine._set_register(name, value % (1 << 64) if value < 0 else value)


class Machine(_native.Machine):
    """A PlayStation or a PlayStation 2. It belongs to the thread that made it."""

    def __init__(self, cpu: Cpu = "r3000") -> None:
        """One with empty memory."""
        self._create(cpu)

    @classmethod
    def open(cls, path: Path, symbols: Paths = (), *, cpu: Cpu | None = None) -> Self:
        """One with a program loaded, to call its functions: an ELF file, a PS-X EXE, a CPE or a disc's."""
        machine = cls.__new__(cls)
        machine._open(path, cpu)
        machine.load_symbols(symbols)
        return machine

    @classmethod
    def boot(cls, path: Path, symbols: Paths = (), *, disc: Path | None = None, bios: Path | None = None) -> Self:
        """A PlayStation that is about to run a disc or a program. No BIOS is needed."""
        machine = cls.__new__(cls)
        machine._boot(path, disc, bios)
        machine.load_symbols(symbols)
        return machine

    def __repr__(self) -> str:
        return f"<Machine {self.cpu}>"

    def load_symbols(self, paths: Paths, *, overlay: str | None = None) -> None:
        """Reads symbol files from splat, GNU ld, Psy-Q, Ghidra or nm. An odd line gets a warning."""
        for path in listed(paths):
            for warning in self._load_symbols(path, overlay):
                warnings.warn(warning, stacklevel=2)

    @property
    def symbols(self) -> dict[str, int]:
        """The address of each name that no overlay hides."""
        return dict(self._symbols())

    @property
    def memory(self) -> Memory:
        return Memory(self)

    @property
    def registers(self) -> Registers:
        return Registers(self)

    @overload
    def read(self, place: Place, type: type[Structure]) -> Structure: ...
    @overload
    def read(self, place: Place, type: TypeLike) -> Any: ...
    def read(self, place: Place, type: TypeLike) -> Any:
        """A copy of a number, an array or a structure."""
        return self._read(place, resolve(type))

    def write(self, place: Place, value: object, type: TypeLike = None) -> None:
        """Writes a number, an array or a structure. A `Struct` needs no type. Integers wrap to theirs."""
        self._write(place, resolve(value.__class__ if type is None else type), value)

    def write_bytes(self, place: Place, data: Buffer) -> None:
        """Copies any buffer into memory."""
        self._write_bytes(place, bytes(memoryview(data)))

    @contextlib.contextmanager
    def view(self, place: Place, size: int) -> Iterator[memoryview]:
        """Memory as a writable buffer, for `numpy`, `ctypes` or `struct`. What changes is written back at the end."""
        start = self.address(place)
        before = self.read_bytes(start, size)
        after = bytearray(before)
        yield memoryview(after)
        # Only the bytes that changed, so that what a call wrote meanwhile is kept.
        now = self.read_bytes(start, size)
        if now != before:
            after = bytearray(new if new != old else kept for old, new, kept in zip(before, after, now, strict=True))
        if after != now:
            self.write_bytes(start, after)

    def place(self, value: object, type: TypeLike = None) -> int:
        """Puts a `Struct`, a buffer, or a value of a type in fresh memory, and gives its address.

        A buffer is followed by a zero, so that it can be a C string.
        """
        if type is None and not isinstance(value, Struct):
            data = bytes(memoryview(typing.cast("Buffer", value))) + b"\0"
        else:
            data = resolve(value.__class__ if type is None else type).encode(value)
        address = self.allocate(len(data))
        self.write_bytes(address, data)
        return address

    def function(self, place: Place, *types: TypeLike, returns: TypeLike = "i32") -> Callable[..., Any]:
        """A guest function as a Python one, with the types of its arguments."""
        address, result = self.address(place), None if returns is None else resolve(returns)
        ready = [resolve(each) for each in types]
        return lambda *args: self.call(address, *args, returns=result, types=ready)

    @contextlib.contextmanager
    def aside(self) -> Iterator[None]:
        """Puts the whole console back as it was, at the end of the block."""
        before = self.save()
        try:
            yield
        finally:
            self.restore(before)

    def _keep(self, callback: Function) -> Function:
        # The native side holds it weakly, so that a hook may refer to its machine.
        self.__dict__.setdefault("_callbacks", []).append(callback)
        return callback

    def hook(self, function: Place, *, returns: TypeLike = ...) -> Callable[[Function], Function]:
        """A decorator that runs `replacement(machine, *arguments)` in place of a function.

        Its annotations give the types, which are otherwise `i32`. If it calls the function, the original runs.
        """

        def add(replacement: Function) -> Function:
            def run(*args: object) -> object:
                result = replacement(self, *args)
                return 0 if result is None else result

            self._hook(function, self._keep(run), argument_types(replacement), result_type(replacement, returns))
            return replacement

        return add

    def watch(self, function: Place, *, returns: TypeLike = "i32") -> Callable[[Function], Function]:
        """A decorator that calls `watcher(machine, *arguments)` at each entry of a function.

        If it is a generator, its `yield` waits for the function to return, and gives the result.
        """

        def add(watcher: Function) -> Function:
            def enter(*args: object) -> Callable[[object], None] | None:
                steps = watcher(self, *args)
                if not isinstance(steps, Generator) or next(steps, steps) is steps:
                    return None

                def leave(result: object) -> None:
                    with contextlib.suppress(StopIteration):
                        steps.send(result)

                return leave

            self._watch(function, self._keep(enter), argument_types(watcher), result_type(watcher, returns))
            return watcher

        return add

    def hook_hardware(self, address: int, size: int = 4) -> Callable[[Function], Function]:
        """A decorator for `serve(access)`, which gives the value of a read. It cannot use the machine."""

        def add(serve: Function) -> Function:
            def run(address: int, size: int, written: int | None) -> int:
                return int(serve(HardwareAccess(address, size, written)) or 0) % (1 << 128)

            self._hook_hardware(address, size, self._keep(run))
            return serve

        return add

    def unhook(self, function: Place) -> None:
        """Removes a function's replacements, stand-ins, watchers and captures."""
        self._unhook(function)

    def press(self, buttons: str | Sequence[str], frames: int | range | None = None, *, port: int = 1) -> None:
        """Holds buttons, such as `"up+cross"`, for a range of frames; or taps them at a frame, or now."""
        if not isinstance(frames, range):
            first = self.frame if frames is None else frames
            frames = range(first, first + _TAP_FRAMES)
        if frames.step != 1:
            raise ValueError("buttons are held through frames in a row, so the range can have no step")
        self._press(frames.start, frames.stop, port, buttons if isinstance(buttons, str) else "+".join(buttons))

    def frames(self, count: int) -> Iterator[int]:
        """Runs the game for so many frames, stopping at each vertical blank to give its number."""
        for _ in range(count):
            self.run_frames(1)
            yield self.frame

    def run_until(self, condition: Callable[[Self], object], most_frames: int) -> bool:
        """Runs the game until a condition holds at a vertical blank, or for `most_frames`, and says whether it did."""
        return any(condition(self) for _ in self.frames(most_frames))

    def screen(self) -> Screen:
        """The part of video memory that is displayed."""
        return Screen(*self._screen())
