"""Rewording pydantic's errors in terms of the stack file's keys.

The messages never repeat a value, because it could be a secret.
"""

from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from typing import get_args

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from olympiad.config.stack.secrets import SECRETS
from olympiad.errors import Problem
from olympiad.prose import listed

_PLAIN_WORDS = {
    "missing": "is required",
    "model_type": "must be a group of `key: value` settings",
    "dict_type": "must be a group of `key: value` settings",
    "too_short": "must not be empty",
    "string_type": "must be text; put it in quotes",
    "path_type": "must be a path",
    "int_type": "must be a whole number",
    "int_parsing": "must be a whole number",
    "int_from_float": "must be a whole number",
}


def explain(error: ValidationError, root: type[BaseModel]) -> Iterator[Problem]:
    for detail in error.errors():
        steps = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in detail["loc"])
        yield Problem("".join(steps).removesuffix(".[key]").lstrip("."), _message(detail, root))


def _message(detail: ErrorDetails, root: type[BaseModel]) -> str:
    *parents, key = detail["loc"]
    if detail["type"] in ("extra_forbidden", "invalid_key"):
        if key == "secure":
            return f"only {listed(SECRETS)} can be encrypted"
        known = _keys_at(root, parents)
        if nearest := get_close_matches(str(key).lower(), known, n=1):
            return f"unknown key; did you mean '{nearest[0]}'?"
        return f"unknown key; the keys here are {listed(known, most=20)}"
    message = detail["msg"].removeprefix("Value error, ").replace("Input should be", "must be")
    return _PLAIN_WORDS.get(detail["type"], message)


def _keys_at(model: type[BaseModel], path: Sequence[str | int]) -> list[str]:
    fields = {field.alias or name: field for name, field in model.model_fields.items()}
    if not path:
        return list(fields)
    annotation = fields[str(path[0])].annotation
    is_collection = getattr(annotation, "__origin__", None) in (dict, tuple)
    return _keys_at(next(_models_in(annotation)), path[2 if is_collection else 1 :])


def _models_in(annotation: object) -> Iterator[type[BaseModel]]:
    for argument in get_args(annotation):
        yield from _models_in(argument)
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
