"""The field types of `seats.packages`, `seats.models` and `rounds[].models`."""

import re
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, PlainValidator, ValidationInfo

from olympiad.config.fields import local_file


def _packages(value: object, info: ValidationInfo) -> Path | tuple[str, ...]:
    if isinstance(value, str) and value.strip().endswith((".txt", ".in")):
        return local_file(value, info)
    items = value if isinstance(value, list | tuple) else [value]
    if not all(isinstance(item, str) and re.fullmatch(r"[\w.][^\n]*", item) for item in items):
        raise ValueError("must be a requirements file, or a list like [timm, nltk>=3]")
    return tuple(map(str, items))


def _model(text: str) -> str:
    name = r"[A-Za-z0-9_][\w.-]*"
    if not re.fullmatch(rf"({name}/)?{name}(@\w[\w./-]*)?", text, re.ASCII) or "--" in text:
        raise ValueError(f"'{text}' is not a model's name; write it like microsoft/resnet-50")
    return text


Packages = Annotated[
    Path | tuple[str, ...], PlainValidator(_packages, json_schema_input_type=str | list[str])
]
Model = Annotated[str, AfterValidator(_model)]
"""A Hugging Face name, with `@revision` if wanted."""
