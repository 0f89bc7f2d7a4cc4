"""A task's own `packages` and `models`: locking them, and their files on the share.

<task>/.software/python/   the packages, as in Python's user folder
<task>/.software/hub/      the models from Hugging Face, as in its cache
<task>/.software/files/    the models that are files in the task's `models/`
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from unicodedata import normalize

from rich.console import Console

from olympiad.config.stack import yaml_text
from olympiad.config.stack.yaml_limits import checked_yaml
from olympiad.config.tasks.local_files import Guard, LocalFile, files_in
from olympiad.config.tasks.task_settings import TaskSettings
from olympiad.errors import BadInput
from olympiad.marshal.tasks.model.pushed import MODELS, TASK_SOFTWARE, TASKS, within
from olympiad.marshal.tasks.model.task_rules import SETTINGS, TaskRules
from olympiad.prose import counted, listed
from olympiad.staff.push.software import models, packages, resolve, task_packages
from olympiad.staff.push.software.lock import ImageContents, Lock, LockedModel, LockedTask
from olympiad.staff.push.software.model_set import ModelSet
from olympiad.staff.push.software.requirements import Requirements
from olympiad.staff.push.software.supply import PackageSet, Supply, model_supplies

_THEN_THE_EVENTS = b'import os, site; p = os.getenv("SEAT_PACKAGES"); p and site.addsitedir(p)\n'
"""A .pth file that puts the event's packages on the path, after the task's and before the image's.
"""


@dataclass(frozen=True)
class TaskSoftware:
    rules: TaskRules
    folder: Path

    @property
    def name(self) -> str:
        return "/".join(self.rules.key)

    @property
    def place(self) -> str:
        return f"{TASKS}/{self.name}/{TASK_SOFTWARE}"

    @property
    def has_packages(self) -> bool:
        return bool(self.rules.packages or self.rules.requirements)

    @property
    def of_the_hub(self) -> list[str]:
        return [each for each in self.rules.models if not each.startswith(f"{MODELS}/")]

    def requirements(self) -> Requirements:
        given = self.rules.packages or self.folder / self.rules.requirements
        return Requirements.read(given, self.folder, f"{TASKS}/{self.name}/{SETTINGS}: packages")

    def is_locked(self, lock: Lock, image: str) -> bool:
        has_models = self._in(lock).models.keys() >= {*self.of_the_hub}
        return has_models and self._has_its_packages(lock, image)

    def locked(
        self, lock: Lock, image: str, store: Path, beneath: Callable[[], ImageContents | None]
    ) -> LockedTask:
        """The task's entry for the lock, brought up to date.

        A model that the lock has elsewhere gets the same commit, so that its files are shared.
        """
        chosen = self._in(lock).packages if self.has_packages else None
        if not self._has_its_packages(lock, image) and (known := beneath()):
            chosen = task_packages.choose(wanted := self.requirements(), known, chosen)
            chosen.asked = wanted.digest(_basis(lock, image))
        return LockedTask(models=self.pinned(lock, store), packages=chosen)

    def pinned(self, lock: Lock, store: Path) -> dict[str, LockedModel]:
        entries: list[Lock | LockedTask] = [*(lock.tasks or {}).values(), lock, self._in(lock)]
        known = {name: it for each in entries for name, it in each.models.items() if it.name}
        return {name: known.get(name) or models.pin(name, store) for name in self.of_the_hub}

    def package_set(self, lock: Lock) -> PackageSet | None:
        if not (self.has_packages and (chosen := self._in(lock).packages)):
            return None
        return PackageSet(chosen, self.folder, self.requirements)

    def model_set(self, lock: Lock) -> ModelSet:
        return ModelSet.of(self._in(lock), self.of_the_hub)

    def supplies(self, lock: Lock, store: Path) -> Iterator[Supply]:
        if own := self.package_set(lock):
            label = f"{counted(len(own.chosen.wheels), 'package')} of {self.name}"
            plain = own.supply(label, store, f"{self.place}/python")
            pth = f"{plain.prefix}/lib/python{own.chosen.python}/site-packages/~olympiad.pth"

            def fetch(console: Console) -> dict[str, LocalFile]:
                made = LocalFile(_THEN_THE_EVENTS, len(_THEN_THE_EVENTS), 0)
                return plain.fetch(console) | {pth: made}

            yield replace(plain, fetch=fetch)
        yield from model_supplies(self.model_set(lock), store, f"{self.place}/hub")

    def model_files(self, guard: Guard) -> dict[str, LocalFile]:
        """The files in the task's `models/` that `task.yaml` lists, by their paths in a push."""
        if not (names := within(MODELS, self.rules.models)):
            return {}
        start, folder = f"{TASKS}/{self.name}/{MODELS}", self.folder / MODELS
        there = files_in(folder, start, guard) if folder.is_dir() else {}
        found: dict[str, LocalFile] = {}
        for name in names:
            paths = [it for it in within(start, there) if f"{it}/".startswith(f"{name}/")]
            if not paths:
                raise BadInput(
                    f"{TASKS}/{self.name}/{SETTINGS}: models: there is no {start}/{name}"
                )
            found |= {f"{self.place}/files/{it}": there[f"{start}/{it}"] for it in paths}
        return found

    def doubt(self, lock: Lock) -> str | None:
        if not ((own := self.package_set(lock)) and own.chosen.broken):
            return None
        return (
            f"In {TASKS}/{self.name}, {listed(own.chosen.broken)} may not work, since the package "
            "index has no version that fits the task's packages."
        )

    def _in(self, lock: Lock) -> LockedTask:
        return (lock.tasks or {}).get(self.name) or LockedTask()

    def _has_its_packages(self, lock: Lock, image: str) -> bool:
        return not self.has_packages or resolve.is_current(
            self._in(lock).packages, self.requirements(), _basis(lock, image)
        )


def tasks_in(event_folder: Path) -> Iterator[TaskSoftware]:
    """Every task with a readable `task.yaml`. `read_contents` says what is wrong with any other.

    It reads nothing else, since listing the tasks' data may take long.
    """
    for file in sorted((event_folder / TASKS).glob(f"[!.]*/[!.]*/{SETTINGS}")):
        key = [normalize("NFC", name) for name in file.parts[-3:-1]]
        with suppress(OSError, ValueError, RecursionError, yaml_text.YAMLError):
            given = checked_yaml().load(file.read_bytes()) or {}
            settings = TaskSettings.model_validate(given, context={"folder": Path()})
            yield TaskSoftware(settings.rules(key[0], key[1]), file.parent)


def _basis(lock: Lock, image: str) -> str:
    """What a task's packages are chosen to fit: the image, and the event's packages."""
    listing = packages.listing(lock.packages) if lock.packages else b""
    return f"{image} {hashlib.sha256(listing).hexdigest()}"
