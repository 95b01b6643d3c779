"""Types in guest memory: text such as `i16[3]`, the aliases here, `EeFloat`, and subclasses of `Struct`."""

from __future__ import annotations

import dataclasses
import functools
import sys
import typing
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

from ._native import EeFloat, Type

if TYPE_CHECKING:
    from typing_extensions import Buffer, Self, dataclass_transform
elif sys.version_info >= (3, 11):
    from typing import dataclass_transform
else:

    def dataclass_transform() -> Any:
        return lambda decorated: decorated


i8: TypeAlias = Annotated[int, "i8"]
u8: TypeAlias = Annotated[int, "u8"]
i16: TypeAlias = Annotated[int, "i16"]
u16: TypeAlias = Annotated[int, "u16"]
i32: TypeAlias = Annotated[int, "i32"]
u32: TypeAlias = Annotated[int, "u32"]
i64: TypeAlias = Annotated[int, "i64"]
u64: TypeAlias = Annotated[int, "u64"]
f32: TypeAlias = Annotated[float, "f32"]
f64: TypeAlias = Annotated[float, "f64"]
pointer: TypeAlias = u32

# Type checkers have no way yet to say that an argument is itself an annotation.
TypeLike: TypeAlias = object


@dataclass_transform()
class Struct:
    """The base of dataclasses that are laid out as a C compiler for the consoles would.

    A field is a number (`u8`), an `EeFloat`, another `Struct`, or an array: `Annotated[list[i32], 3]`.
    """

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        dataclasses.dataclass(cls)

    @classmethod
    def from_bytes(cls, data: Buffer) -> Self:
        """Reads one from the start of any buffer."""
        return typing.cast("Self", resolve(cls).decode(bytes(memoryview(data))))

    def __bytes__(self) -> bytes:
        return resolve(type(self)).encode(self)


def resolve(spec: TypeLike) -> Type:
    return spec if isinstance(spec, Type) else _resolve(spec)


@functools.lru_cache(maxsize=1024)
def _resolve(spec: TypeLike) -> Type:
    if isinstance(spec, str):
        return Type.parse(spec)
    if spec is EeFloat:
        return Type.ee_float()
    if typing.get_origin(spec) is Annotated:
        base, *_, note = typing.get_args(spec)
        if isinstance(note, int) and typing.get_origin(base) is list:
            return resolve(typing.get_args(base)[0]).array(note)
        return resolve(note)
    if isinstance(spec, type) and issubclass(spec, Struct):
        hints = typing.get_type_hints(spec, include_extras=True)
        fields = dataclasses.fields(typing.cast(Any, spec))
        return Type.structure(spec, [(field.name, resolve(hints[field.name])) for field in fields])
    raise TypeError(f"{spec!r} has no size in guest memory: use a type such as i32, f32, 'i16[3]' or a Struct")


def array(element: TypeLike, count: int) -> Type:
    """The type of `count` things in a row."""
    return resolve(element).array(count)


def sizeof(type: TypeLike) -> int:
    """In bytes, padding included."""
    return resolve(type).size


def wrap(value: int, type: TypeLike) -> int:
    """An integer cut to a type's bits, as a cast in C would: `wrap(40000, i16)` is -25536."""
    layout = resolve(type)
    return int(layout.decode(layout.encode(value)))
