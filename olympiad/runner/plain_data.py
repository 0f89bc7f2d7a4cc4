"""What crosses between a judge and a contestant's code. This file runs in the seats' image.

A value travels as JSON, followed by the raw bytes of its arrays. What JSON lacks is written as
{"$": KIND, "v": ...}. Reading a value runs none of the sender's code, and is bounded in memory.
"""

import json
import math
import numbers
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Set, ValuesView
from functools import lru_cache
from itertools import accumulate
from typing import Any

DEEPEST, _MOST_CONTAINERS = 200, 2_000_000
"""The limits of the JSON. A tuple takes two levels of it, and a dict with other keys than text
takes two as well, so a value may be nested nearly 100 deep.
"""
_SMALL = 2**12
"""Fewer bytes are quicker to copy than to make a view of."""
_ATOMS = frozenset({type(None), bool, int, float, str})
_DTYPE = re.compile(r"[<>|][biufcSU][1-9]\d{0,5}")
_STRINGS = re.compile(rb'"[^"]*"')
_STEPS = bytes.maketrans(b"[{]}", b"\x01\x01\xff\xff")
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[{]}"))
_to_json = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class NotPlain(TypeError):
    """A value cannot cross."""


class TooLarge(ValueError):
    """A message is past a limit."""


class Reference:
    """A value that stands for something on the contestant's side, and crosses as its key."""

    def _key(self) -> list[Any]:
        raise NotImplementedError


def encode(message: list[Any], buffers: list[Any]) -> bytes:
    """Return the JSON of a message, and add to `buffers` the bytes that must follow it."""
    try:
        is_flat = _ATOMS.issuperset(map(type, message))
        return _to_json(message if is_flat else _written(message, buffers)).encode()
    except RecursionError:
        raise NotPlain("a value that is nested too deeply, or holds itself") from None


def _written(value: Any, buffers: list[Any]) -> Any:
    if type(value) in _ATOMS:
        return value
    if isinstance(value, list):
        is_flat = _ATOMS.issuperset(map(type, value))
        return value if is_flat else [_written(each, buffers) for each in value]
    if hasattr(type(value), "__array__") and not hasattr(value, "columns"):  # Not a data frame.
        return _written_array(value, buffers)
    if isinstance(value, Mapping):
        if all(type(key) is str for key in value) and "$" not in value:
            return {key: _written(each, buffers) for key, each in value.items()}
        return {"$": "dict", "v": _written([it for pair in value.items() for it in pair], buffers)}
    if isinstance(value, tuple):
        return {"$": "tuple", "v": _written(list(value), buffers)}
    if isinstance(value, Reference):
        return {"$": "reference", "v": value._key()}
    if isinstance(value, bytes | bytearray):
        buffers.append(value)
        return {"$": "bytes", "v": len(value)}
    if isinstance(value, Set):
        return {"$": "set", "v": _written(list(value), buffers)}
    if isinstance(value, Iterator | range | ValuesView):
        return _written(list(value), buffers)
    if isinstance(value, str | int | float):
        return value
    if isinstance(value, numbers.Real):
        return float(value)
    if isinstance(value, complex):
        return {"$": "complex", "v": [value.real, value.imag]}
    kind = f"{type(value).__module__}.{type(value).__qualname__}"
    if isinstance(value, os.PathLike) or kind == "torch.device":
        return str(value)
    raise NotPlain(f"a value of the type {kind}")


def _written_array(value: Any, buffers: list[Any]) -> Any:
    import numpy

    device = None
    if (torch := sys.modules.get("torch")) and isinstance(value, torch.Tensor):
        is_widened = value.dtype == torch.bfloat16  # NumPy has no such type.
        device, value = value.device.type, value.float() if is_widened else value
        value = value.detach().cpu().resolve_conj().numpy()
    array = numpy.asarray(value)
    if isinstance(value, numpy.generic) or not (name := _name_of(array.dtype)):
        if isinstance(items := array.tolist(), numpy.generic):  # It has no type in Python.
            items = float(array)
        return _written(items, buffers)
    is_small = array.nbytes < _SMALL
    buffers.append(array.tobytes() if is_small else _bytes_of(numpy.ascontiguousarray(array)))
    return {"$": "array", "v": [name, array.shape, device]}


@lru_cache(maxsize=64)
def _name_of(dtype: Any) -> str | None:
    """NumPy's name for a type, or None if arrays of that type cannot cross as raw bytes."""
    return str(dtype.str) if _DTYPE.fullmatch(dtype.str) else None


@lru_cache(maxsize=64, typed=True)
def _layout(name: str, *shape: int) -> tuple[Any, int]:
    """An array's type, and the bytes that it counts as. A judge asks for the same ones often."""
    import numpy

    if not _DTYPE.fullmatch(name) or {*map(type, shape)} - {int}:
        raise ValueError("a malformed array")
    # An empty array takes no bytes, but a loop over its rows might never end.
    dtype = numpy.dtype(name)
    return dtype, math.prod(max(1, each) for each in shape) * dtype.itemsize


def _bytes_of(array: Any) -> memoryview:
    return memoryview(array.ravel().view("u1"))


class Decoder:
    """Reads messages. `fill` must fill a buffer with the next of the bytes that follow the JSON."""

    def __init__(
        self, fill: Callable[[memoryview], None], resolve: Callable[..., Any] | None = None
    ) -> None:
        self._fill, self._resolve, self._room = fill, resolve, 0.0
        self._from_json = json.JSONDecoder(object_hook=self._read).raw_decode

    def decode(self, text: bytes, room: float) -> Any:
        """The message. Its arrays and bytes may take `room` bytes in all."""
        if len(text) > DEEPEST:
            _check_nesting(text)
        self._room = room
        if type(message := self._from_json(text.decode("ascii"))[0]) is not list:
            raise ValueError("a malformed message")
        return message

    def _read(self, written: dict[str, Any]) -> Any:
        if "$" not in written:
            return written
        kind, value = written["$"], written["v"]
        if kind == "bytes":
            self._fill(memoryview(data := bytearray(self._take(value))))
            return bytes(data)
        if type(value) is not list:  # As a tuple, an array would take many times its size.
            raise ValueError("a malformed value")
        if kind == "tuple":
            return tuple(value)
        # Keys can be chosen to make these two very slow. Other threads can run during a
        # comprehension, so the time limit still holds.
        if kind == "dict":
            return {value[at]: value[at + 1] for at in range(0, len(value), 2)}
        if kind == "set":
            return {each for each in value}  # noqa: C416
        if kind == "complex":
            return complex(*value)
        if kind == "array":
            return self._read_array(*value)
        if kind == "reference" and self._resolve:
            return self._resolve(*value)
        raise ValueError("an unknown kind of value")

    def _read_array(self, name: str, shape: list[int], device: str | None) -> Any:
        import numpy

        if len(shape) > 32:
            raise ValueError("a malformed array")
        dtype, size = _layout(name, *shape)
        self._take(size)
        self._fill(_bytes_of(array := numpy.empty(shape, dtype)))
        # Clamp booleans to 0 or 1, or a byte such as 2 could count double in a score.
        if dtype.kind == "b":
            numpy.minimum(array.view("u1"), 1, out=array.view("u1"))
        if not (device and (torch := sys.modules.get("torch"))):
            return array
        tensor = torch.from_numpy(array)
        return tensor.cuda() if device == "cuda" and torch.cuda.is_available() else tensor

    def _take(self, size: int) -> int:
        if type(size) is not int or size < 0:
            raise ValueError("a malformed size")
        if size > self._room:
            raise TooLarge
        self._room -= size
        return size


def _check_nesting(text: bytes) -> None:
    """Refuse JSON that would overflow the parser's stack, or take far more memory than its size."""
    if text.count(b"[") + text.count(b"{") > DEEPEST:
        unescaped = text.replace(b"\\\\", b"").replace(b'\\"', b"")
        steps = _STRINGS.sub(b"", unescaped).translate(_STEPS, _NOT_BRACKETS)
        if len(steps) > 2 * _MOST_CONTAINERS:
            raise TooLarge
        if max(accumulate(memoryview(steps).cast("b")), default=0) > DEEPEST:
            raise TooLarge
