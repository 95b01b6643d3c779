"""Comparing an original function with a port in Python."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from . import _native
from ._machine import Machine, Path, Place, argument_types, result_type
from ._results import Agreement
from ._types import TypeLike, resolve

Limits: TypeAlias = range | tuple[float, float] | float


@dataclass(frozen=True)
class Input:
    """What to generate: a type, and what its numbers may be."""

    type: TypeLike
    within: Limits | None = None
    """For every number in it: a `range`, the least and the greatest, or one value."""
    fields: Mapping[str, Limits] = field(default_factory=dict)
    """The same for parts of it: `life`, `position[1]`, or `targets.weight` for every element's."""
    points: Mapping[str, str] = field(default_factory=dict)
    """Parts that hold the address of a block or a symbol."""


def _ends(limits: Limits) -> tuple[float, float]:
    if not isinstance(limits, range):
        return limits if isinstance(limits, tuple) else (limits, limits)
    if limits.step != 1:
        raise ValueError(f"{limits} has a step: discard the numbers between with `assume`")
    return limits.start, limits.stop - 1


def _input(spec: Input | TypeLike) -> Input:
    return spec if isinstance(spec, Input) else Input("i32", spec) if isinstance(spec, range) else Input(spec)


@dataclass(frozen=True)
class Check:
    """A comparison of one function with its port: which inputs to generate, and what to ignore.

    Each input is a type, an `Input`, or a `range` of `i32`. An array or a structure is passed by its address.
    """

    function: Place
    args: Mapping[str, Input | TypeLike] = field(default_factory=dict)
    returns: TypeLike = ...
    """The type of the result, or `None`. Without it, the port's annotation says, or it is an `i32`."""
    globals: Mapping[str, Input | TypeLike] = field(default_factory=dict)
    blocks: Mapping[str, Input | TypeLike] = field(default_factory=dict)
    """Things in memory that other inputs point to."""
    registers: Mapping[str, Input | TypeLike] = field(default_factory=dict)
    ignore: Iterable[str] = ()
    compare: Iterable[str] = ()
    assume: Callable[..., object] | None = None
    """Takes what the port does, and says whether the case is valid."""
    prepare: Callable[..., object] | None = None
    """Takes what the port does, and adjusts the generated state before each side runs."""
    captures: _native.Captures | None = None
    cases: int = 10_000
    seed: int = 1
    instruction_limit: int = 10_000_000

    def _argument_types(self, function: Callable[..., Any]) -> list[_native.Type]:
        return [resolve(_input(spec).type) for spec in self.args.values()] or argument_types(function)

    def _build(self, machine: Machine) -> tuple[_native.Check, list[object]]:
        """Also gives the callbacks, which the native check holds weakly."""
        check = _native.Check(self.function, self.cases, self.seed, self.instruction_limit)
        roles = {"block": self.blocks, "arg": self.args, "global": self.globals, "register": self.registers}
        for role, inputs in roles.items():
            for name, spec in inputs.items():
                given = _input(spec)
                limits = {**({} if given.within is None else {"": given.within}), **given.fields}
                ends = [(part, *_ends(each)) for part, each in limits.items()]
                check.add(role, name, resolve(given.type), ends, list(given.points.items()))
        for names, add in ((self.ignore, check.ignore), (self.compare, check.compare)):
            for name in [names] if isinstance(names, str) else names:
                add(name)
        if self.captures is not None:
            check.start_from(self.captures)
        callbacks: list[object] = []
        for step, decides in ((self.prepare, False), (self.assume, True)):
            if step is not None:
                callbacks.append(functools.partial(_run_step, step, decides, machine))
                check.prepare(machine, callbacks[-1], self._argument_types(step))
        return check, callbacks

    def against(self, machine: Machine, port: Callable[..., Any]) -> Agreement:
        """Compares the original with `port(machine, *arguments)`, and raises a `Mismatch` if they differ.

        The machine is left as it was.
        """
        __tracebackhide__ = True
        (check, _callbacks), bound = self._build(machine), functools.partial(port, machine)
        return check.against(machine, bound, self._argument_types(port), result_type(port, self.returns))

    def record(self, machine: Machine, path: Path) -> Agreement:
        """Runs the original alone, and writes its cases to a file for `check_recording`."""
        check, _callbacks = self._build(machine)
        return check.record(machine, path)


def _run_step(step: Callable[..., object], decides: bool, *args: object) -> bool:
    return bool(step(*args)) or not decides


def check_recording(path: Path, port: Callable[..., Any], *, returns: TypeLike = ...) -> int:
    """Checks a port against recorded cases, with no need of the game's files, and gives how many there are.

    The port's annotations give the types of its arguments, which are `i32` where there are none.
    """
    __tracebackhide__ = True
    machine = Machine.__new__(Machine)
    bound = functools.partial(port, machine)
    return _native.check_recording(path, machine, bound, argument_types(port), result_type(port, returns))
