"""Putting people's names in alphabetical order, in whatever script."""

import re
import unicodedata
from functools import cache

from pyuca import Collator

_SURNAME_FIRST = ("CYRILLIC", "CJK", "HANGUL", "HIRAGANA", "KATAKANA")
"""The scripts in which a list of people usually gives the surname first."""


def surname_of(name: str, given: str = "") -> str:
    """The part of a name under which it is filed.

    `given` is the roster's cell for the surname, if it has such a column. Otherwise the surname is
    taken to be what stands before a comma, or the word at the end where the script usually has it.
    """
    if given and given in name:
        return given
    before, comma, _ = name.partition(",")
    if (comma and before) or not (words := re.sub(r"\(.*?\)", " ", name).split()):
        return before
    is_first = unicodedata.name(words[0][0], "").startswith(_SURNAME_FIRST)
    return words[0 if is_first else -1]


def alphabetical(text: str) -> tuple[int, ...]:
    """A key that sorts by the Unicode Collation Algorithm, so that Émile comes before Zoe."""
    return tuple(_collator().sort_key(text))


@cache
def _collator() -> Collator:
    return Collator()
