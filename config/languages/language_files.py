"""The event folder's `languages/<code>.json`, which add languages to the pages and slips."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from olympiad.atomic_write import write_atomically
from olympiad.config.languages.language_names import language_called, own_name
from olympiad.errors import BadInput, file_errors
from olympiad.marshal.tasks.model.public_files import is_clutter
from olympiad.marshal.web.model.language_codes import best_match
from olympiad.marshal.web.model.phrasebook import ENGLISH, OWN_NAME, Phrasebook, Texts, fault_of
from olympiad.prose import printable

FOLDER = "languages"
_MOST_BYTES, _MOST_SHOWN = 2**19, 10


@cache
def built_in() -> dict[str, Texts]:
    found = (files("olympiad.marshal") / "web" / "languages").iterdir()
    return {it.name.removesuffix(".json"): json.loads(it.read_bytes()) for it in found}


def phrasebook(added: Mapping[str, Texts]) -> Phrasebook:
    return Phrasebook(built_in(), added)


def read_languages(event_folder: Path) -> dict[str, Texts]:
    """The texts that the organiser has translated, by language. What is wrong is refused."""
    return {code: _translated(code, _read(file)) for code, file in _files_in(event_folder).items()}


def require_texts(code: str, added: Mapping[str, Texts]) -> None:
    """Refuse an `event.language` in which no slip could be printed."""
    if not best_match([code], {*built_in(), *added}):
        raise BadInput(
            f"event.language: there is no {FOLDER}/{code}.json. `olympiad language new {code}` "
            "writes one to translate"
        )


def write_for_translating(event_folder: Path, code: str) -> tuple[Path, int, int]:
    """Write a language's file with every text, keeping those that it has.

    Returns the file, how many of its texts are still in English, and how many it has in all.
    """
    file = _files_in(event_folder).get(code, event_folder / FOLDER / f"{code}.json")
    english, own = built_in()[ENGLISH], _read(file) if file.exists() else {}
    texts = {**english, **built_in().get(code, {}), **_translated(code, own)}
    with file_errors(f"cannot write {file}"):
        file.parent.mkdir(exist_ok=True)
        write_atomically(file, f"{json.dumps(texts, ensure_ascii=False, indent=2)}\n".encode())
    return file, sum(text == english[name] for name, text in texts.items()), len(texts)


def _files_in(event_folder: Path) -> dict[str, Path]:
    found: dict[str, Path] = {}
    for file in sorted((event_folder / FOLDER).glob("[!.]*")):
        if is_clutter(file.name) or not file.name.lower().endswith((".json", ".json.txt")):
            continue
        if file.suffix.lower() != ".json" or not (code := language_called(file.stem)):
            raise BadInput(
                f"{file} is not named after a language; call it like pl.json or pt-BR.json"
            )
        if (other := found.setdefault(code, file)) != file:
            raise BadInput(f"{other} and {file} are both for the language {code}; keep one")
    return found


def _translated(code: str, texts: Texts) -> dict[str, str]:
    """The texts that are neither empty nor as they were handed out, and the language's name."""
    given = built_in().get(code, built_in()[ENGLISH])
    own = {name: text for name, text in texts.items() if text.strip() and text != given[name]}
    return own if OWN_NAME in own or code in built_in() else {OWN_NAME: own_name(code)} | own


def _read(file: Path) -> dict[str, str]:
    with file_errors(f"cannot read {file}"):
        if file.stat().st_size > _MOST_BYTES:
            raise BadInput(f"{file} is larger than 512 KiB, which is the limit")
        data = file.read_bytes()
    try:
        pairs = json.loads(data, object_pairs_hook=tuple)
    except json.JSONDecodeError as error:
        where = f"line {error.lineno}, column {error.colno}"
        raise BadInput(f"{file} is not JSON: {error.msg.removesuffix(' at')} at {where}") from None
    except UnicodeDecodeError:
        raise BadInput(f"{file} is not in UTF-8; save it as that") from None
    except (RecursionError, ValueError):
        pairs = None
    if not isinstance(pairs, tuple):
        raise BadInput(f'{file} must be one JSON object, like {{"seat": "Miejsce"}}')
    if problems := list(_problems(pairs)):
        rest = [f"and {len(problems) - _MOST_SHOWN} more"] * (len(problems) > _MOST_SHOWN)
        raise BadInput("\n  ".join([f"{file} cannot be used:", *problems[:_MOST_SHOWN], *rest]))
    return dict(pairs)


def _problems(pairs: tuple[tuple[str, Any], ...]) -> Iterator[str]:
    english, times, hints = built_in()[ENGLISH], Counter(name for name, _ in pairs), _MOST_SHOWN
    for name, text in dict(pairs).items():
        if name not in english:
            near = (
                get_close_matches(name[:80], english, 1, 0.75) if (hints := hints - 1) >= 0 else []
            )
            hint = f'did you mean "{near[0]}"?' if near else "translate only what follows a colon"
            yield f'"{printable(name, 80)}" is not the name of a text; {hint}'
        elif times[name] > 1:
            yield f'"{name}" is given {times[name]} times; keep one'
        elif not (isinstance(text, str) and not text.strip()) and (
            fault := fault_of(text, english[name])
        ):
            yield f'"{name}" {fault}'
