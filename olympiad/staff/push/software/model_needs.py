"""The other repositories that a Hugging Face model cannot be loaded without. Pure."""

import json
from collections.abc import Iterator
from posixpath import basename
from typing import NamedTuple

_ADAPTER = "adapter_config.json"


class Need(NamedTuple):
    model: str
    """The repository's name, with `@revision` if a revision is asked for."""
    code_only: bool
    """Whether only the repository's Python files are needed, and not its weights."""


def may_name_others(file: str) -> bool:
    """Whether a file may name other repositories.

    That is so for the configuration of a model, an adapter, a tokenizer or a processor.
    """
    return basename(file) == "config.json" or file.endswith("_config.json")


def needs_in(file: str, content: bytes) -> Iterator[Need]:
    """Yield the repositories that a configuration file names.

    They are an adapter's base model, and those from which `auto_map` takes code.
    """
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
    """Yield every string in a JSON value.

    An entry of `auto_map` is not always a string: a tokenizer's is a pair of its slow class and its
    fast class, and either may be null.
    """
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _texts(each)
