"""Checking every function of a port that is compiled for the console."""

from __future__ import annotations

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

from . import _native
from ._machine import Path, Paths, listed


@dataclass(frozen=True)
class Counterexample:
    """An input on which a ported function differs."""

    inputs: dict[str, int | float | str]
    what: str
    original: str
    port: str
    frame: int | None
    """That of the captured call which the input starts from."""


@dataclass(frozen=True)
class FunctionReport:
    """The verdict on one function, and how much it rests on."""

    name: str
    verdict: Literal["agrees", "differs", "unchecked"]
    cases: int
    captured: int
    branches: int
    branches_reached: int
    unreached: list[str]
    notes: list[str]
    overlay: str | None = None
    counterexample: Counterexample | None = None
    reason: str | None = None
    help: str | None = None


@dataclass(frozen=True)
class PortReport:
    """The verdict on each function that both the port and the original have. Index it with a name."""

    functions: list[FunctionReport]
    warnings: list[str]
    text: str = field(repr=False)
    junit: str = field(repr=False)

    def __str__(self) -> str:
        return self.text

    def __getitem__(self, name: str) -> FunctionReport:
        return {function.name: function for function in self.functions}[name]

    @property
    def differing(self) -> list[str]:
        """The names of the functions that differ."""
        return [function.name for function in self.functions if function.verdict == "differs"]


def _function(entry: dict[str, Any]) -> FunctionReport:
    if found := entry.get("counterexample"):
        sides = found["what"], found["original"], found["other"]
        entry["counterexample"] = Counterexample(found["inputs"], *sides, found["frame"])
    return FunctionReport(**{name: entry[name] for name in FunctionReport.__dataclass_fields__ if name in entry})


def check_port(
    original: Path,
    files: Paths = (),
    *,
    symbols: Paths = (),
    only: str | Iterable[str] = (),
    cases: int | None = None,
    seed: int | None = None,
    frames: int | None = None,
    presses: str | Iterable[str] = (),
) -> PortReport:
    """As `flinders oracle check`: `original` is an executable or a manifest, and `files` are the port's objects."""
    options = {"files": listed(files), "symbols": listed(symbols), "only": listed(only), "presses": listed(presses)}
    data, text, junit = _native.check_port(original, {**options, "cases": cases, "seed": seed, "frames": frames})
    report = json.loads(data)
    return PortReport([_function(entry) for entry in report["functions"]], report["warnings"], text, junit)
