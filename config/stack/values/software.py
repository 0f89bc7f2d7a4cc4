"""The field types of `seats.packages`, `seats.models` and `rounds[].models`."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, PlainValidator, ValidationInfo

from olympiad.config.stack.values.fields import local_file

_NO_PACKAGE = re.compile(r"(?i)\S*(\.txt|\.yml|(environment|env|conda)\.yaml|pyproject\.toml)")


def _packages(value: object, info: ValidationInfo) -> Path | tuple[str, ...]:
    if isinstance(value, str) and value.strip().lower().endswith((".txt", ".in")):
        return local_file(value, info)
    items = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str) and re.fullmatch(r"[\w.][^\n]*", item) for item in items):
        raise ValueError("must be a requirements file, or a list like [timm, nltk>=3]")
    if file := next((item for item in items if _NO_PACKAGE.fullmatch(str(item))), None):
        raise ValueError(
            f"'{file}' is not a package. Give one requirements file by itself, as pip reads it; "
            "`pip list --format=freeze` writes one, in a conda environment too"
        )
    return tuple(map(str, items))


def is_a_model(text: str) -> bool:
    """Whether the text has the form of a name on Hugging Face, with or without a revision."""
    name = r"[A-Za-z0-9_][\w.-]*"
    return (
        bool(re.fullmatch(rf"({name}/)?{name}(@\w[\w./-]*)?", text, re.ASCII)) and "--" not in text
    )


def _model(text: str) -> str:
    if not is_a_model(text):
        raise ValueError(f"'{text}' is not a model's name; write it like microsoft/resnet-50")
    return text


Packages = Annotated[
    Path | tuple[str, ...], PlainValidator(_packages, json_schema_input_type=str | list[str])
]
Model = Annotated[str, AfterValidator(_model)]
"""A Hugging Face name, with `@revision` if wanted."""
