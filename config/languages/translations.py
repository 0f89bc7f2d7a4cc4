"""The versions of each task's statement: what they are, whom they suit, and what is wrong."""

import hashlib
import json
import posixpath
from codecs import BOM_UTF8
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from olympiad.config.languages.language_names import code_of_translation, is_a_country
from olympiad.config.languages.translation_record import Sighting, Standing, TranslationRecord
from olympiad.config.stack.event import About
from olympiad.config.tasks.local_files import LocalFile, opened, reading
from olympiad.errors import BadInput
from olympiad.marshal.tasks.model.ended_rounds import path_of
from olympiad.marshal.tasks.model.public_files import shown_by
from olympiad.marshal.tasks.model.pushed import TASKS, is_the_jurys
from olympiad.marshal.tasks.model.statements import INDEX, stand_ins, version_name
from olympiad.marshal.tasks.model.task_rules import TaskKey
from olympiad.marshal.web.model.language_codes import best_match
from olympiad.prose import listed


@dataclass(frozen=True)
class Version:
    path: str
    """Its path in the task."""
    name: str
    """As in its file's or folder's name."""
    language: str
    is_official: bool
    standing: Standing = Standing.CURRENT


@dataclass(frozen=True)
class Statement:
    task: TaskKey
    versions: tuple[Version, ...]
    """The official one comes first, and then the delegations' own."""

    @property
    def label(self) -> str:
        return "/".join(self.task)

    @property
    def translations(self) -> list[Version]:
        return [each for each in self.versions if not each.is_official]

    def names(self, standing: Standing) -> list[str]:
        return [*dict.fromkeys(it.name for it in self.translations if it.standing is standing)]

    def version_for(self, language: str) -> Version | None:
        """The version that opens for a person of that language, if one is in their language."""
        return self._by_language.get(best_match([language], self._by_language) or "-")

    @cached_property
    def _by_language(self) -> dict[str, Version]:
        found: dict[str, Version] = {}
        for each in self.versions:
            found.setdefault(each.language, each)
        return found


def read_statements(about: About, folder: Path, files: Mapping[str, LocalFile]) -> list[Statement]:
    """Every task's statement. This also notes in the record which translations are new."""
    paths = defaultdict[TaskKey, dict[str, str]](dict)
    for path in sorted(it for it in files if it.startswith(TASKS) and "/statement." in it.lower()):
        _, round, task, *inside = path.split("/", 3)
        if inside and not is_the_jurys(task) and (name := version_name(inside[0])) is not None:
            paths[round, task][inside[0]] = name
    statements = [Statement(task, _versions(about, names)) for task, names in paths.items()]
    if not any(each.translations for each in statements):
        return statements
    record = TranslationRecord(folder)
    statements = [_with_standings(each, files, record) for each in statements]
    with suppress(BadInput):  # The folder may be read-only.
        record.save()
    return statements


def as_seats_get(
    statements: list[Statement], files: Mapping[str, LocalFile]
) -> dict[str, LocalFile]:
    """What a push adds or replaces in the tasks that have translations.

    Each gets an index of its versions. Markdown loses the mark that Notepad puts at its start, with
    which JupyterLab would not show its first heading as one.
    """
    made: dict[str, bytes] = {}
    for statement in (each for each in statements if each.translations):
        for path in (path_of(statement.task, each.path) for each in statement.versions):
            if path.lower().endswith(".md") and (data := _read(path, files)).startswith(BOM_UTF8):
                made[path] = data.removeprefix(BOM_UTF8)
        index = {
            it.path: {
                "language": it.language,
                "isOfficial": it.is_official,
                "isBehind": it.standing is Standing.BEHIND,
            }
            for it in statement.versions
        }
        made[path_of(statement.task, INDEX)] = json.dumps(index).encode()
    return {path: LocalFile(data, len(data), 0) for path, data in made.items()}


def doubts_about(statement: Statement, files: Mapping[str, LocalFile]) -> Iterator[str]:
    label, confirm = statement.label, f"`olympiad language confirm {statement.label}`"
    if behind := statement.names(Standing.BEHIND):
        yield (
            f"The statement of {label} was corrected, and these translations are behind it: "
            f"{listed(behind, most=100)}. Their readers are told so. Update them, or run "
            f"{confirm} if they need no change."
        )
    if older := statement.names(Standing.OLDER):
        yield (
            f"These translations of {label} are dated before its statement, so they may be behind "
            f"it: {listed(older, most=100)}. If they are not, run {confirm}."
        )
    if statement.translations and not statement.versions[0].is_official:
        yield f"No statement of {label} is the official one. Call that one statement.md."
    for name in dict.fromkeys(each.name for each in statement.translations):
        first = statement.version_for(code := code_of_translation(name))
        if first and first.name != name and not (first.is_official or is_a_country(first.name)):
            yield f"In {label}, {first.name} and {name} are both in {code}. The first one opens."
    if lost := [*_lost_pictures(statement, files)]:
        yield f"These translations of {label} show a picture that it lacks: {listed(lost)}."


def _versions(about: About, names: Mapping[str, str]) -> tuple[Version, ...]:
    """A task's versions, given their names by path.

    The official one names no language. If there is none such, it is the file in the official
    language.
    """
    official = about.statement_language or about.language
    codes = {path: code_of_translation(name) for path, name in names.items() if name}
    if len(codes) == len(names):
        found = [
            Version(path, names[path], code, code == official and "/" not in path)
            for path, code in codes.items()
        ]
    else:
        if not about.statement_language and official in codes.values():
            official = ""  # It is hardly in the same language as one of its translations.
        found = [Version(it, name, codes.get(it, official), not name) for it, name in names.items()]
    return tuple(
        sorted(found, key=lambda each: (not each.is_official, not is_a_country(each.name)))
    )


def _with_standings(
    statement: Statement, files: Mapping[str, LocalFile], record: TranslationRecord
) -> Statement:
    def seen(version: Version) -> Sighting:
        path = path_of(statement.task, version.path)
        with reading():
            date = Path(f"{files[path].source!s}{files[path].rest}").stat().st_mtime
        content = _content(path, files, must_be_text=not version.is_official)
        return Sighting(hashlib.sha256(content).hexdigest()[:16], date)

    translations = {each.path: seen(each) for each in statement.translations}
    if not (translations and (own := [seen(it) for it in statement.versions if it.is_official])):
        return statement
    official = Sighting("+".join(it.digest for it in own), max(it.date for it in own))
    standings = record.note(statement.label, official, translations)
    versions = (
        replace(it, standing=standings.get(it.path, it.standing)) for it in statement.versions
    )
    return replace(statement, versions=tuple(versions))


def _read(path: str, files: Mapping[str, LocalFile]) -> bytes:
    with reading(), opened(files[path]) as file:
        return file.read()


def _content(path: str, files: Mapping[str, LocalFile], *, must_be_text: bool = False) -> bytes:
    """What a statement says. Its line ends and a notebook's outputs are no part of that."""
    data = _read(path, files).removeprefix(BOM_UTF8)
    if path.lower().endswith(".ipynb"):
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            return ascii(["".join(cell["source"]) for cell in json.loads(data)["cells"]]).encode()
    if must_be_text and not data.strip():
        raise BadInput(f"{path} is empty; delete it until the translation has arrived")
    if must_be_text and path.lower().endswith(".md"):
        try:
            data.decode()
        except UnicodeDecodeError:
            raise BadInput(
                f"{path} is not in UTF-8, so no seat could open it; save it as that"
            ) from None
    return data.replace(b"\r\n", b"\n").strip()


def _lost_pictures(statement: Statement, files: Mapping[str, LocalFile]) -> Iterator[str]:
    for version in statement.translations:
        if (path := path_of(statement.task, version.path)).lower().endswith(".md"):
            for link in dict.fromkeys(shown_by(path, _content(path, files).decode())):
                if not any(each in files for each in (link, *stand_ins(link))):
                    yield f"{version.name} ({posixpath.basename(link)})"
