"""A setting that names a language."""

from typing import Annotated

from pydantic import AfterValidator

from olympiad.config.languages.language_files import built_in
from olympiad.config.languages.language_names import language_called


def _language(text: str) -> str:
    if not (code := text if text in built_in() else language_called(text)):
        raise ValueError("must be a language's code, like pl or pt-BR")
    return code


Language = Annotated[str, AfterValidator(_language)]
