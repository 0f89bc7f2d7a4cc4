"""A task's files as its Jobs see them. Each view is made once, and named by what it holds."""

import shutil
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from olympiad.marshal.grading import folders
from olympiad.marshal.storage import fresh, share
from olympiad.marshal.tasks.mirror import link_or_copy, listing
from olympiad.marshal.tasks.model.pushed import JURY_FOLDER, TASKS
from olympiad.marshal.tasks.model.task_rules import TaskRules, hash_of_files
from olympiad.marshal.tasks.public import public_listing


class Views(NamedTuple):
    round: str
    """What a seat has in /tasks/<round>."""
    data: str
    """The task's data/, with jury/data/ laid over it."""
    jury: str
    """Its jury/, which only a scorer mounts."""

    @classmethod
    def of(cls, rules: TaskRules) -> "Views":
        def name(kind: str, *digests: str) -> str:
            return f"{kind}-{hash_of_files({rules.round: repr(digests)})[:20]}"

        data, jury = name("input", rules.name, rules.data), (rules.name, rules.data, rules.scorer)
        return cls(name("public", rules.files), data, name("jury", *jury))


class ViewMaker:
    def __init__(self) -> None:
        self._made: set[str] = set()

    def has(self, rules: TaskRules) -> bool:
        return self._made >= {*Views.of(rules)}

    def make(self, tasks: Iterable[TaskRules]) -> None:
        tasks = list(tasks)
        for rules in (each for each in tasks if not self.has(each)):
            round, views = share.OWN / TASKS / rules.round, Views.of(rules)
            jury = round / rules.name / JURY_FOLDER
            mount_points = [f"{each.name}/data" for each in tasks if each.round == rules.round]
            public, data = {it: round / it for it in public_listing(round)}, f"{rules.name}/data/"
            shared = {it.removeprefix(data): public[it] for it in public if it.startswith(data)}
            self._make(views.round, public.items(), mount_points)
            self._make(views.data, chain(shared.items(), _files(jury / "data")))
            self._make(views.jury, _files(jury), ["answers"])

    def remove_all_but(self, tasks: Iterable[TaskRules]) -> None:
        """For when no Job runs."""
        wanted = {name for rules in tasks for name in Views.of(rules)}
        if self._made - wanted:
            self._made &= wanted
            for folder in folders.of_view("").iterdir():
                if folder.name not in wanted:
                    shutil.rmtree(folder, ignore_errors=True)

    def _make(
        self, name: str, files: Iterable[tuple[str, Path]], empty: Iterable[str] = ()
    ) -> None:
        if not fresh.path(folders.of_view(name)).exists():
            with folders.whole(folders.of_view(name)) as draft:
                sources = dict(files)
                for folder in {*map(Path, empty), *(Path(path).parent for path in sources)}:
                    (draft / folder).mkdir(parents=True, exist_ok=True)
                for path, source in sources.items():
                    link_or_copy(source, draft / path)
        self._made.add(name)


def _files(folder: Path) -> Iterator[tuple[str, Path]]:
    for path in listing(folder):
        yield path, folder / path
