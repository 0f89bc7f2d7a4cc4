"""The reference of all settings, as a JSON Schema for editors and as docs/settings.md.

Both are made from the pydantic models and their fields' docstrings.
"""

import json
from collections.abc import Iterator
from typing import Any

from olympiad.config.stack.event import Event
from olympiad.config.stack.load import PROJECT
from olympiad.config.stack.secrets import SECRETS

Schema = dict[str, Any]

_INTRODUCTION = """\
# Settings

This page lists every key of [the stack file](stack-file.md). `olympiad settings` generates it.

Each section is a key `olympiad:<section>` under `config:`. For example, `seats.cpu` is the key
`cpu` under `olympiad:seats`. In a key, `<name>` stands for a name that you choose, and `[]` for an
item of a list. A required key in an optional group, such as `ssh.bastion`, is needed only if you
use that group.

Paths on your machine are relative to the stack file. A list of one item needs no brackets.
Sizes are written like `64Gi` or `500MB`, CPU like `8`, `0.5` or `500m`, and times like `1h30m`.
"""
_HEAD = "| Key | Default | Meaning |\n|---|---|---|"


def json_schema() -> Schema:
    """The JSON Schema of a stack file.

    It checks only the type of each value, and `olympiad plan` checks the rest.
    """
    event = Event.model_json_schema()
    encrypted = {"type": "object", "required": ["secure"]}
    sections = event["properties"] | {n: encrypted | {"description": d} for n, d in SECRETS.items()}
    config = {
        "type": "object",
        "properties": {f"{PROJECT}:{name}": section for name, section in sections.items()},
        "patternProperties": {"^(pulumi|kubernetes|command):": {}},
        "additionalProperties": False,
        "required": [f"{PROJECT}:{name}" for name in event["required"]],
    }
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "An olympiad stack file",
        "properties": {"config": config},
        "required": ["config"],
        "$defs": event["$defs"],
    }


def markdown() -> str:
    event = Event.model_json_schema()
    seen: dict[str, str] = {}
    parts = [_INTRODUCTION]
    for name, section in event["properties"].items():
        rows = list(_rows(name, section, event["$defs"], seen))
        told = [section["description"], ""] if "description" in section else []
        parts += [f"## {name}\n", *told, *([_HEAD, *rows, ""] if rows else [])]
    parts += ["## Secrets\n", "Set each with `olympiad pulumi config set --secret KEY`.\n"]
    parts += ["| Key | Meaning |\n|---|---|", *(f"| `{n}` | {d} |" for n, d in SECRETS.items())]
    return "\n".join(parts) + "\n"


def _rows(key: str, field: Schema, models: Schema, seen: dict[str, str]) -> Iterator[str]:
    if not (found := _model_in(field)):
        return
    step, name = found
    if seen.setdefault(name, key) != key:
        yield f"| `{key}{step}.*` | | The same keys as in `{seen[name]}`. |"
        return
    for child, schema in models[name]["properties"].items():
        path = f"{key}{step}.{child}"
        if not _model_in(schema) or "description" in schema:
            default = "required" if child in models[name].get("required", ()) else _default(schema)
            choices = [each for part in _parts(schema) for each in part.get("enum", ())]
            among = f" The choices are: {', '.join(dict.fromkeys(choices))}." if choices else ""
            meaning = " ".join(schema["description"].split())
            yield f"| `{path}` | {default} | {meaning}{among} |"
        yield from _rows(path, schema, models, seen)


def _model_in(field: Schema) -> tuple[str, str] | None:
    """Find the model that a field holds.

    Returns what to add to the field's key to reach that model, and the model's name. What is added
    is `[]` for a list, `.<name>` for a mapping, and otherwise nothing.
    """
    if "$ref" in field:
        return "", field["$ref"].rpartition("/")[2]
    inner = [("", option) for option in field.get("anyOf", ())]
    inner += [("[]", field.get("items")), (".<name>", field.get("additionalProperties"))]
    for step, schema in inner:
        if isinstance(schema, dict) and (found := _model_in(schema)):
            return step + found[0], found[1]
    return None


def _parts(field: Schema) -> list[Schema]:
    return [field, *field.get("anyOf", ())]


def _default(field: Schema) -> str:
    if (value := field.get("default")) in (None, [], {}):
        return ""
    return f"`{value if isinstance(value, str) else json.dumps(value)}`"
