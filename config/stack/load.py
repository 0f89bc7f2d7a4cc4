"""Validating a stack's `config` mapping into an `Event`, and reporting all its mistakes at once."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from inspect import signature
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from olympiad.config.stack.certificate import certificate_serves_the_hall
from olympiad.config.stack.checks import CHECKS
from olympiad.config.stack.event import Event
from olympiad.config.stack.explain import explain
from olympiad.config.stack.secrets import SECRETS
from olympiad.errors import InvalidEvent, Problem

PROJECT = "olympiad"
SECRET_KEY = f"{PROJECT}:secret"
_OTHER_NAMESPACES = ("pulumi:", "kubernetes:", "command:")


def load_event(config: Mapping[str, object], folder: Path, *, checked: bool = True) -> Event:
    """Validate `config`, whose relative paths start at `folder`. Secrets are not read.

    With `checked=False`, the sections are not checked against each other or against the files that
    they name. That suits settings which have been deployed already.
    """
    settings, problems = sections_in(config)
    context = {"folder": folder.absolute()}
    try:
        event = Event.model_validate(settings, context=context)
    except ValidationError as error:
        problems += explain(error, Event)
        raise InvalidEvent([*problems, *_check(_valid_sections(settings, context))]) from None
    if problems := [*problems, *(_check(dict(event)) if checked else ())]:
        raise InvalidEvent(problems)
    return event


def sections_in(config: Mapping[str, object]) -> tuple[dict[str, object], list[Problem]]:
    """Our own settings by the names of their sections, without the secrets."""
    problems = []
    settings: dict[str, object] = {}
    for key, value in config.items():
        section = key.removeprefix(f"{PROJECT}:")  # Pulumi takes a bare key as the project's.
        if section in settings:
            problems.append(Problem(section, f"is given both with and without '{PROJECT}:'"))
        elif section not in SECRETS and not key.startswith(_OTHER_NAMESPACES):
            settings[section] = value
    return settings, problems


def _valid_sections(settings: Mapping[str, object], context: dict[str, Path]) -> dict[str, Any]:
    sections = {}
    for name, field in Event.model_fields.items():
        value = settings.get(field.alias or name) or field.default
        adapter: TypeAdapter[object] = TypeAdapter(field.rebuild_annotation())
        with suppress(ValidationError):
            sections[name] = adapter.validate_python(value, context=context)
    return sections


def _check(sections: Mapping[str, Any]) -> Iterator[Problem]:
    for check in (*CHECKS, certificate_serves_the_hall):
        needed = signature(check).parameters
        if all(name in sections for name in needed):
            yield from check(**{name: sections[name] for name in needed})
