"""`event.language`, and the translations for printed slips, which are shared with the web pages."""

import json
from importlib.resources import files
from typing import Annotated

from pydantic import AfterValidator

from olympiad.prose import listed

_FOLDER = files("olympiad.marshal") / "web" / "languages"


def words_in(language: str) -> dict[str, str]:
    """The texts of a language, by key. English is used for any text that the language lacks."""
    english, own = (
        json.loads((_FOLDER / f"{each}.json").read_bytes()) for each in ("en", language)
    )
    return dict(english | own)


def languages() -> list[str]:
    return sorted(file.name.removesuffix(".json") for file in _FOLDER.iterdir())


def _language(text: str) -> str:
    if text.lower() not in (known := languages()):
        raise ValueError(f"must be one of {listed(known)}")
    return text.lower()


Language = Annotated[str, AfterValidator(_language)]
