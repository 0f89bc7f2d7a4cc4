"""What `olympiad task check` hands in of a task's own files, and the files that it watches. Pure.

Paths are relative to the task's folder.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from olympiad.marshal.tasks.model.data_sets import DATA, SOLUTIONS, DataSet
from olympiad.marshal.tasks.model.pushed import folder_of, within
from olympiad.marshal.tasks.model.task_rules import TaskRules, is_a_pattern

STARTER = "starter"
"""The folder of a task's starter, and the name of its trial."""
_MOST_WATCHED = 50


class BadOutput(StrEnum):
    """The trials that give a task's scorer or judge something that should not score."""

    MISSING = "missing output"
    EMPTY = "empty output"
    MALFORMED = "malformed output"
    NO_CODE = "empty solution"


_CONTENTS = {BadOutput.EMPTY: b"", BadOutput.MALFORMED: b"this is,not\nan output\n{of,this,task\n"}


@dataclass(frozen=True)
class Solution:
    name: str
    files: Mapping[str, str | bytes]
    """Each of its files, as a path in the task or as the content itself."""
    run: str | None = None
    """The file to run, if it is a script where the task runs a notebook, or the reverse."""

    @property
    def is_bad_output(self) -> bool:
        return isinstance(self.name, BadOutput)

    @property
    def on_its_receipt(self) -> dict[str, Any]:
        """What its entry in the journal has beyond a contestant's."""
        return {"trial": self.name, "run": self.run, "is_bad_output": self.is_bad_output or None}

    def handed_in(self, rules: TaskRules) -> dict[str, str | bytes]:
        """Those of its files that make up a hand-in."""
        names = [*rules.select(self.files), *filter(None, [self.run])]
        return {name: self.files[name] for name in (self.files if self.is_bad_output else names)}


def solutions_of(rules: TaskRules, paths: Collection[str]) -> list[Solution]:
    """The starter, and then each reference solution with the starter's files beneath its own."""
    starter = {name: f"{STARTER}/{name}" for name in within(STARTER, paths)}
    starter |= {it: it for it in paths if fnmatchcase(it, "statement.*ipynb") and "/" not in it}
    found = {STARTER: Solution(STARTER, starter)}
    for path in sorted(within(SOLUTIONS, paths)):
        (name, _, inside), source = path.partition("/"), f"{SOLUTIONS}/{path}"
        if inside:
            found[name] = Solution(name, {**found.get(name, found[STARTER]).files, inside: source})
        elif not rules.run:
            found[name] = Solution(name, starter | {_place_of(name, rules): source})
        elif name.endswith((".ipynb", ".py")):
            own = None if name.endswith(PurePosixPath(rules.run).suffix) else name
            found[name] = Solution(name, starter | {own or rules.run: source}, own)
    return list(found.values())


def bad_outputs(rules: TaskRules) -> Iterator[Solution]:
    """Outputs that go straight to the scorer. A judge gets code that does nothing instead."""
    wanted = rules.every_output or rules.submit
    names = [re.sub(r"[*?]|\[.*?\]", "x", it) for it in wanted]
    files = [it for it in names if not any(other.startswith(f"{it}/") for other in names)]
    if rules.has_a_judge:
        script = f"{PurePosixPath(rules.run).with_suffix('.py')}" if rules.run else None
        yield Solution(BadOutput.NO_CODE, dict.fromkeys([script] if script else files, b""), script)
        return
    yield Solution(BadOutput.MISSING, {})
    for kind, content in _CONTENTS.items():
        yield Solution(kind, dict.fromkeys(files, content))


def hidden_files(
    rules: TaskRules, paths: Collection[str], are_alike: Callable[[str, str], bool]
) -> list[str]:
    """Some hidden files that seats do not have. A run that uses the hidden data opens one.

    Each folder gives one before any gives a second, and one that replaces a public file is first.
    With two sets, each name begins with its set's. A judge may send the code all that it needs, so
    none is watched for one.
    """

    def of(data_set: DataSet) -> Iterator[str]:
        taken, places, folder = Counter[str](), {}, str(data_set.overlay)
        for name in sorted(within(folder, paths), key=lambda it: (f"{DATA}/{it}" not in paths, it)):
            places[name] = taken[folder_of(name)]
            taken[folder_of(name)] += 1
        for name in sorted(places, key=places.__getitem__):
            if not (f"{DATA}/{name}" in paths and are_alike(f"{DATA}/{name}", f"{folder}/{name}")):
                yield f"{data_set}/{name}" if rules.has_two_sets else name

    sets = rules.hidden_sets if rules.is_run and not rules.has_a_judge else ()
    return [name for each in sets for name in islice(of(each), _MOST_WATCHED)]


def _place_of(name: str, rules: TaskRules) -> str:
    """What a solution of one file is called in a hand-in, in a task that has no `run`."""
    if not rules.is_run:
        return rules.output or name
    only, *others = rules.submit or [name]
    return name if others or is_a_pattern(only) else only
