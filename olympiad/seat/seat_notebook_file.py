"""A notebook's file, put together from parts. This file runs in the seat's image.

A cell's *bulk* is its outputs or its attachments, which may be very large and seldom change. It is
encoded once, and used in every later save. The file is laid out as Jupyter lays it out.
"""

import json
import re
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

_LARGEST_INDENTED = 2**18
"""Python indents JSON slowly, so anything larger is written on one line."""
_LINED = re.compile(r"text/|application/javascript$|image/svg\+xml$")
_RICH = ("display_data", "execute_result")


@dataclass(frozen=True)
class Bulk:
    outputs: bytes = b"[]"
    attachments: bytes | None = None
    execution_count: int | None = None
    is_rich: bool = False
    """Whether it has an output that could hold a script."""

    @classmethod
    def of(cls, cell: Mapping[str, Any]) -> "Bulk":
        outputs, attached = cell.get("outputs", []), cell.get("attachments")
        return cls(
            _member([_output_in_lines(each) for each in outputs]),
            None if attached is None else _member({n: _in_lines(attached[n]) for n in attached}),
            cell.get("execution_count"),
            any(each["output_type"] in _RICH for each in outputs),
        )

    @property
    def size(self) -> int:
        return len(self.outputs) + len(self.attachments or b"")


def pieces(notebook: Mapping[str, Any], bulks: Sequence[Bulk]) -> list[bytes]:
    """The bytes of the file. `notebook` has no bulk of its own, and `bulks` has each cell's."""
    gap, cells, fillings = uuid.uuid4().hex, [], []
    for given, bulk in zip(notebook["cells"], bulks, strict=True):
        cell = given | {"source": given["source"].splitlines(keepends=True)}
        cell["metadata"] = _without(given["metadata"], "trusted")
        if cell["cell_type"] == "code":
            cell |= {"outputs": gap, "execution_count": bulk.execution_count}
            fillings.append(bulk.outputs)
        elif bulk.attachments is not None:
            cell["attachments"] = gap
            fillings.append(bulk.attachments)
        cells.append(cell if notebook["nbformat_minor"] >= 5 else _without(cell, "id"))
    metadata = _without(notebook["metadata"], "orig_nbformat", "orig_nbformat_minor", "signature")
    frame = _encoded({**notebook, "cells": cells, "metadata": metadata}, 1) + b"\n"
    between = frame.split(f'"{gap}"'.encode())
    return [each for pair in zip(between, [*fillings, b""], strict=True) for each in pair]


def is_trusted(notebook: Mapping[str, Any], bulks: Sequence[Bulk]) -> bool:
    """Whether every rich output comes from a cell that the contestant ran or has trusted."""
    pairs = zip(notebook["cells"], bulks, strict=True)
    return all(cell["metadata"].get("trusted") for cell, bulk in pairs if bulk.is_rich)


def _member(value: object) -> bytes:
    plain = _encoded(value, None)
    return plain if len(plain) > _LARGEST_INDENTED else _encoded(value, 1).replace(b"\n", b"\n   ")


def _encoded(value: object, indent: int | None) -> bytes:
    """A value as JSON in UTF-8. Half of an emoji, which UTF-8 cannot hold, is escaped."""
    text = json.dumps(value, indent=indent, sort_keys=True, ensure_ascii=False)
    return text.encode(errors="backslashreplace")


def _output_in_lines(output: dict[str, Any]) -> dict[str, Any]:
    if isinstance(text := output.get("text"), str):
        return output | {"text": text.splitlines(keepends=True)}
    return output | {"data": _in_lines(output["data"])} if "data" in output else output


def _in_lines(bundle: Mapping[str, Any]) -> dict[str, Any]:
    return {
        type: it.splitlines(keepends=True) if isinstance(it, str) and _LINED.match(type) else it
        for type, it in bundle.items()
    }


def _without(table: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: value for key, value in table.items() if key not in keys}
