"""Whether a changed name is a corrected spelling, or may be another person's. Pure."""

import re
import unicodedata
from difflib import SequenceMatcher

_OF_A_WORD, _OF_THE_WHOLE = 0.7, 0.9
"""The least similarity, from 0 to 1, at which two spellings count as one."""


def are_alike(one: str, other: str) -> bool:
    """Whether each word of the shorter name is, nearly or as an initial, a word of the longer.

    A shared surname is not enough, since relatives and strangers have that. Names in two scripts
    cannot be compared, and count as alike: a roster that changes script has been transliterated.
    """
    shorter, longer = sorted(map(_words, (one, other)), key=len)
    if not _scripts(shorter) & _scripts(longer):
        return True
    return _similarity("".join(shorter), "".join(longer)) >= _OF_THE_WHOLE or all(
        any(_is_one_word(word, each) for each in longer) for word in shorter
    )


def _words(name: str) -> list[str]:
    """The words of a name, in lower case and without accents."""
    letters = unicodedata.normalize("NFKD", name).casefold()
    return re.findall(r"\w+", "".join(it for it in letters if unicodedata.category(it)[0] != "M"))


def _scripts(words: list[str]) -> set[str]:
    return {unicodedata.name(it, "").partition(" ")[0] for it in "".join(words) if it.isalpha()}


def _is_one_word(one: str, other: str) -> bool:
    return one == other[0] or other == one[0] or _similarity(one, other) >= _OF_A_WORD


def _similarity(one: str, other: str) -> float:
    return SequenceMatcher(None, one, other).ratio()
