"""The texts of the pages and slips in each language: ours, and the organiser's over them. Pure."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from unicodedata import bidirectional

from olympiad.marshal.hall.model.config_map_text import pack, unpack
from olympiad.marshal.web.model.language_codes import best_match

Texts = Mapping[str, str]
"""A language's texts, by their names."""

ENGLISH = "en"
OWN_NAME = "language"
"""The name of the text that is a language's name for itself."""
LABEL_VALUE = "language"
"""The value of the marshal's label on the ConfigMap of one of the organiser's languages."""
LONGEST_TEXT = 1000
_BLANK = re.compile(r"{\w+}")
_NOT_TEXT = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


@dataclass(frozen=True)
class Language:
    code: str
    words: Texts
    """Every text. One that the language lacks is in English."""
    direction: str
    """`ltr` or `rtl`."""
    edition: str
    """A value that changes whenever the organiser changes one of these texts."""


class Phrasebook:
    def __init__(self, ours: Mapping[str, Texts], added: Mapping[str, Texts]) -> None:
        """`added` are the organiser's. A text of theirs that does not fit this release is skipped,
        as happens while a hall is being upgraded.
        """
        self._ours, self._added = ours, added
        self.has_additions = bool(added)
        self._languages: dict[str, Language] = {}
        self.codes = sorted({*ours, *added}, key=lambda code: (code != ENGLISH, code))

    def __getitem__(self, code: str) -> Language:
        """A language. `pt-BR` takes what it lacks from `pt`, and then from English."""
        if code not in self._languages:
            own = self._layers(code.partition("-")[0], code)
            words = self._layers(ENGLISH) | own
            edition = code if words == self._ours.get(code) else f"{code}.{digest_of(words)}"
            self._languages[code] = Language(code, words, _direction(own.values()), edition)
        return self._languages[code]

    def best_for(self, *wishes: str) -> Language:
        return self[best_match(wishes, self.codes) or ENGLISH]

    def every(self, name: str) -> dict[str, str]:
        """One text in each language that has it, by code. It leaves the others unprepared."""
        layers = (*self._ours.items(), *self._added.items())
        found = {code: texts[name] for code, texts in layers if name in texts}
        return {code: found[code] for code in self.codes if code in found}

    def _layers(self, *codes: str) -> dict[str, str]:
        found: dict[str, str] = {}
        for code in dict.fromkeys(codes):
            found |= self._ours.get(code, {})
            found |= {n: it for n, it in self._added.get(code, {}).items() if self._fits(n, it)}
        return found

    def _fits(self, name: str, text: str) -> bool:
        return name in (english := self._ours[ENGLISH]) and not fault_of(text, english[name])


def fault_of(text: object, english: str) -> str | None:
    """Why a text cannot stand for that English one, if it cannot.

    Texts are filled in by `str.format`, which would follow anything in braces. So a text may have
    only the English one's blanks.
    """
    if not isinstance(text, str):
        return "must be a text in double quotes"
    if len(text) > LONGEST_TEXT:
        return f"has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}"
    if odd := _NOT_TEXT.search(text):
        return f"has the character U+{ord(odd[0]):04X}, which cannot be shown"
    wanted, found = set(_BLANK.findall(english)), set(_BLANK.findall(text))
    blanks = " and ".join(sorted(wanted))
    if strange := found - wanted:
        allowed = f"its blanks are {blanks}, untranslated" if wanted else "it has no blanks"
        return f"has {min(strange)}, but {allowed}"
    if {"{", "}"} & set(_BLANK.sub("", text)):
        return "has a brace that is not part of a blank" + f" like {blanks}" * bool(wanted)
    return f"lacks the blank {min(wanted - found)}" if wanted - found else None


def digest_of(value: Mapping[str, object]) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:8]


def to_data(code: str, texts: Texts) -> dict[str, str]:
    """The data of a language's ConfigMap. Each has its own, so their number has no limit."""
    return {"code": code, "texts": pack(json.dumps(texts, ensure_ascii=False, sort_keys=True))}


def from_data(data: Mapping[str, str]) -> tuple[str, Texts]:
    return data["code"], json.loads(unpack(data["texts"]))


def _direction(texts: Iterable[str]) -> str:
    kinds = Counter(map(bidirectional, _BLANK.sub("", "".join(texts))))
    return "rtl" if kinds["R"] + kinds["AL"] > kinds["L"] else "ltr"
