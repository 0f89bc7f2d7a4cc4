"""The other repositories that a Hugging Face model cannot be loaded without. Pure."""

import json
from collections.abc import Iterator
from posixpath import basename
from typing import NamedTuple

_ADAPTER = "adapter_config.json"


class Need(NamedTuple):
    model: str
    """Its name, with `@revision` if one is asked for."""
    code_only: bool
    """Whether its Python files will do, without its weights."""


def may_name_others(file: str) -> bool:
    """Whether this is the configuration of a model, an adapter, a tokenizer or a processor."""
    return basename(file) == "config.json" or file.endswith("_config.json")


def needs_in(file: str, content: bytes) -> Iterator[Need]:
    """An adapter's base model, and the repositories from which `auto_map` takes code."""
    try:
        config = json.loads(content)
    except ValueError:
        return  # Whatever loads the model cannot follow it either.
    if not isinstance(config, dict):
        return
    if basename(file) == _ADAPTER and (base := config.get("base_model_name_or_path")):
        revision = config.get("revision")
        yield Need(f"{base}@{revision}" if revision else str(base), code_only=False)
    for reference in _texts(config.get("auto_map")):  # Like owner/name--module.Class.
        if "--" in reference:
            yield Need(reference.partition("--")[0], code_only=True)


def _texts(value: object) -> Iterator[str]:
    """A tokenizer's entry is a pair, of its slow class and its fast one, and either may be null."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
