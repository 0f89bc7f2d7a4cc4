"""Sending only what has changed in a large JSON object, to a reader who says which version it has.

web/desk/copies.js is the other end.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

JsonObject = dict[str, Any]


@dataclass(frozen=True)
class Changes:
    """JSON merge patches (RFC 7386) that lead from the version `since` to `version`.

    If the reader's version is not known, `since` is empty and the patches apply to an empty object.
    """

    since: str
    version: str
    patches: list[JsonObject]


def difference(old: Mapping[str, Any], new: Mapping[str, Any]) -> JsonObject:
    """The merge patch from `old` to `new`, in which None removes a key. A list is sent whole."""
    patch: JsonObject = dict.fromkeys(old.keys() - new.keys())
    for key, value in new.items():
        if value != (before := old.get(key)):
            is_nested = isinstance(value, dict) and isinstance(before, dict)
            patch[key] = difference(old[key], value) if is_nested else value
    return patch
