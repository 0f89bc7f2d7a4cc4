"""The base of every kind of journal entry.

An entry is stored as a JSON object. Its `id` and the time `at` which it happened are added where it
is sent; its `kind` and the other fields are those of one subclass of `TypedEntry`.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any, ClassVar, Self, TypeVar, dataclass_transform

from olympiad.marshal.errors import Declined

_LONGEST_REASON = 500


@dataclass_transform(frozen_default=True, kw_only_default=True)
@dataclass(frozen=True)
class TypedEntry:
    kind: ClassVar[str]
    """Its name in the journal. A subclass with no `kind` of its own only shares fields."""
    sentence: ClassVar[str]
    """What a report says of it. `{span}` is its `seconds`; any other name is a field's."""
    repeats: ClassVar[bool] = False
    """Whether a report gives several in a row as one line."""
    looks_back: ClassVar[bool] = False
    """Whether an entry that is made between two rounds belongs to the earlier round."""
    spans_rounds: ClassVar[bool] = False
    """Whether it belongs to every round."""

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True)(cls)

    def stored(self) -> dict[str, Any]:
        """Its kind and its fields, less those that are None."""
        return {"kind": self.kind} | {k: v for k, v in vars(self).items() if v is not None}

    @classmethod
    def read(cls, entry: Mapping[str, Any]) -> Self:
        """Parse a stored entry. Raises TypeError if a field with no default is missing."""
        return cls(**{each.name: entry[each.name] for each in fields(cls) if each.name in entry})

    @classmethod
    def matches(cls, entry: Mapping[str, Any]) -> bool:
        return bool(entry["kind"] == cls.kind)


class StaffAction(TypedEntry):
    by: str | None = None
    reason: str | None = None


def whole_reason(reason: str) -> str:
    """The reason that a member of staff gave. One that is too long is refused, and never cut."""
    if (length := len(reason)) > _LONGEST_REASON:
        why = f"the reason has {length:,} characters, and the limit is {_LONGEST_REASON}"
        raise Declined("over the limit", why, length=length, most=_LONGEST_REASON)
    return reason


_T = TypeVar("_T", bound=TypedEntry)


def kinds_among(definitions: Iterable[object], base: type[_T]) -> dict[str, type[_T]]:
    """The subclasses of `base` that are kinds, by their names in the journal."""
    classes = (each for each in definitions if isinstance(each, type) and issubclass(each, base))
    return {each.kind: each for each in classes if "kind" in vars(each)}
