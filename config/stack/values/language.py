"""`event.language`, and the words for what is printed in it. They are those of the pages."""

import json
from importlib.resources import files
from typing import Annotated

from pydantic import AfterValidator

from olympiad.prose import listed

_FOLDER = files("olympiad.marshal") / "web" / "languages"


def words_in(language: str) -> dict[str, str]:
    """What it lacks is said in English."""
    english, own = (
        json.loads((_FOLDER / f"{each}.json").read_bytes()) for each in ("en", language)
    )
    return dict(english | own)


def _language(text: str) -> str:
    known = sorted(file.name.removesuffix(".json") for file in _FOLDER.iterdir())
    if text.lower() not in known:
        raise ValueError(f"must be one of {listed(known)}")
    return text.lower()


Language = Annotated[str, AfterValidator(_language)]
