"""Choosing among languages by their codes, such as `pl`, `pt-BR` and `zh-Hant`. Pure.

Seats get a copy of this file, so it imports nothing of ours.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache

_CODE = re.compile(r"(?ai)[a-z]{2,3}(-[a-z]{4})?(-([a-z]{2}|[0-9]{3}))?|x-[a-z0-9]{1,8}")
_TRADITIONAL = {"TW", "HK", "MO"}


def as_code(text: str) -> str | None:
    """A code in its usual spelling, so that `PT_br` becomes `pt-BR`. None if it is no code."""
    if not _CODE.fullmatch(text := text.replace("_", "-")):
        return None
    if is_private(text.lower()):
        return text.lower()
    language, *rest = text.split("-")
    return "-".join(
        [language.lower(), *(it.title() if len(it) == 4 else it.upper() for it in rest)]
    )


def is_private(code: str) -> bool:
    """Whether the code stands for a translation whose name says nothing of its language."""
    return code.startswith("x-")


def best_match(wishes: Iterable[str], offered: Iterable[str]) -> str | None:
    """The offered code that suits the first wish that any suits.

    For `pt-BR` that is `pt-BR`, or else `pt`, or else another country's Portuguese. A language in
    another script never suits. Of two that suit equally, the one that is offered first is taken.
    """
    offered = list(offered)
    for wish in filter(None, map(as_code, wishes)):
        if wish in offered:
            return wish
        distances = {it: far for it in offered if (far := _distance(wish, it)) is not None}
        if distances:
            return min(distances, key=distances.__getitem__)
    return None


def _distance(wish: str, offer: str) -> tuple[int, bool, bool] | None:
    (language, script, region), (theirs, its_script, its_region) = _parts(wish), _parts(offer)
    if language != theirs or is_private(wish) or (script and its_script and script != its_script):
        return None
    is_its_homeland = its_region == language.upper()  # As for fr-FR and es-ES.
    by_region = 0 if region == its_region else 2 if its_region else 1
    return by_region, script != its_script, not is_its_homeland


@lru_cache(maxsize=1024)
def _parts(code: str) -> tuple[str, str, str]:
    language, *rest = code.split("-")
    script = next((it for it in rest if len(it) == 4), "")
    region = next((it for it in rest if len(it) != 4), "")
    if language == "zh" and not script:
        script = "Hant" if region in _TRADITIONAL else "Hans"
    return language, script, region
