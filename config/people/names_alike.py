"""Whether a changed name is a corrected spelling, or may be another person's. Pure."""

import re
import unicodedata
from difflib import SequenceMatcher

_OF_A_WORD, _OF_THE_WHOLE = 0.7, 0.9
"""The least similarity, from 0 to 1, at which two words or two whole names count as the same."""


def are_alike(one: str, other: str) -> bool:
    """Whether two names may be spellings of the same person's name.

    They are if each word of the shorter name is nearly the same as a word of the longer, or is its
    initial. So `A. Lovelace` is like `Ada Lovelace`. A shared surname is not enough, since
    relatives and strangers share those. Names in two different scripts cannot be compared. They
    count as alike, because a roster that changes its script has been transliterated.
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
