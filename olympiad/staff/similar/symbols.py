"""Reducing a work to a string that a copier's usual disguises do not change. Pure.

copydetect drops a program's comments and spacing, and makes one symbol of each name and string.
Prose keeps only its letters. A fingerprint is the hash of `RUN` symbols in a row.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from copydetect.utils import filter_code, hashed_kgrams
from numpy.typing import NDArray

from olympiad.staff.similar.texts import Text

RUN = 40
"""The shortest match that counts, in symbols. It is about three lines of code."""
Numbers = NDArray[np.int64]


@dataclass(frozen=True)
class Symbols:
    texts: Sequence[Text]
    string: str
    lines: Numbers
    """For each symbol, the line that it is on. The lines of all texts are counted together."""

    @classmethod
    def of(cls, texts: Sequence[Text]) -> "Symbols":
        """Reduce a work's texts to one string of symbols.

        All code goes before the prose, so that text between code cells does not break a match.
        """
        texts = sorted(texts, key=lambda text: not text.language)
        strings, lines, before = [], [np.empty(0, np.int64)], 0
        for text in texts:
            string, own = _reduced(text.source, text.language)
            strings.append(string)
            lines.append(own + before)
            before += text.source.count("\n") + 1
        return cls(texts, "".join(strings), np.concatenate(lines))

    def fingerprints(self) -> Numbers:
        """The hash of the `RUN` symbols at each position. Hashes differ between processes."""
        return np.asarray(hashed_kgrams(self.string, RUN), np.int64)

    def without(self, is_left_out: NDArray[np.bool_]) -> "Symbols":
        """Take out every symbol of the runs that start at the marked positions."""
        if not is_left_out.any():
            return self
        kept = np.flatnonzero(np.convolve(is_left_out, np.ones(RUN, bool)) == 0)
        string = "".join(map(self.string.__getitem__, kept.tolist()))
        return Symbols(self.texts, string, self.lines[kept])


@lru_cache(maxsize=4096)  # Most notebooks have the starter's cells.
def _reduced(source: str, language: str | None) -> tuple[str, Numbers]:
    """The symbols of one text, and the line of each."""
    if language:
        # The lexer would strip these newlines too, but not count them in its offsets.
        code = source.lstrip("\n")
        string, offsets = filter_code(code, "", language)
        # copydetect's offset at a class's name is not the running total that the others are.
        removed, places = np.maximum.accumulate(offsets[1:, 1]), np.arange(len(string))
        entries = np.searchsorted(offsets[1:, 0], places).clip(max=len(removed) - 1)
        places += removed[entries] + len(source) - len(code)
    else:
        places = np.array([at for at, each in enumerate(source) if each.isalpha()], np.int64)
        string = "".join(source[at].lower()[0] for at in places.tolist())
    ends = np.cumsum([len(line) + 1 for line in source.split("\n")])
    return string, np.searchsorted(ends, places, side="right").clip(max=len(ends) - 1)
