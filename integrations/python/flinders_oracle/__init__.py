"""Runs PlayStation and PlayStation 2 machine code to check a port against the original."""

from ._check import Check, Input, check_recording
from ._machine import Machine, Memory, Registers
from ._native import Captures, EeFloat, Gte, Snapshot, Writes
from ._port import Counterexample, FunctionReport, PortReport, check_port
from ._results import (
    Agreement,
    Fault,
    FormatError,
    HardwareAccess,
    Location,
    Mismatch,
    OracleError,
    Screen,
    UnknownSymbol,
    Write,
)
from ._types import Struct, array, f32, f64, i8, i16, i32, i64, pointer, sizeof, u8, u16, u32, u64, wrap

__all__ = [
    "Agreement",
    "Captures",
    "Check",
    "Counterexample",
    "EeFloat",
    "Fault",
    "FormatError",
    "FunctionReport",
    "Gte",
    "HardwareAccess",
    "Input",
    "Location",
    "Machine",
    "Memory",
    "Mismatch",
    "OracleError",
    "PortReport",
    "Registers",
    "Screen",
    "Snapshot",
    "Struct",
    "UnknownSymbol",
    "Write",
    "Writes",
    "array",
    "check_port",
    "check_recording",
    "f32",
    "f64",
    "i8",
    "i16",
    "i32",
    "i64",
    "pointer",
    "sizeof",
    "u8",
    "u16",
    "u32",
    "u64",
    "wrap",
]
