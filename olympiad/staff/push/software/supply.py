"""Locked packages and models, as things to put on the share and into a bundle."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rich.console import Console

from olympiad.config.tasks.local_files import LocalFile
from olympiad.prose import listed, printable
from olympiad.staff.push.software import models, packages, resolve
from olympiad.staff.push.software.lock import LockedModel, LockedPackages
from olympiad.staff.push.software.model_set import ModelSet
from olympiad.staff.push.software.requirements import Requirements


@dataclass(frozen=True)
class Supply:
    """Something to put on the share: all the packages, or one model.

    It is fetched only if the file `marker` on the share does not already hold `text`.
    """

    label: str
    prefix: str
    marker: str
    text: bytes
    fetch: Callable[[Console], dict[str, LocalFile]]


@dataclass(frozen=True)
class PackageSet:
    """The wheels that were chosen for the event, or for one task."""

    chosen: LockedPackages
    folder: Path
    read: Callable[[], Requirements]

    def wheels(self, store: Path, console: Console) -> list[Path]:
        return packages.fetch_wheels(self.chosen, self.folder, store, self._locate, console)

    def supply(self, label: str, store: Path, prefix: str) -> Supply:
        how = self.chosen, self.folder, store, self._locate, prefix
        text, fetch = packages.listing(self.chosen), partial(packages.package_files, *how)
        return Supply(label, prefix, f"{prefix}/requirements.txt", text, fetch)

    def _locate(self) -> dict[str, str]:
        return resolve.addresses(self.read(), self.chosen)


def model_supplies(found: ModelSet, store: Path, place: str) -> Iterator[Supply]:
    yield from (_model(name, each, store, place) for name, each in found.models.items())
    yield from (_alias(alias, name, place) for alias, name in found.aliases.items())


def _model(name: str, pinned: LockedModel, store: Path, place: str) -> Supply:
    prefix = f"{place}/{models.folder_name(name, 'code' if pinned.code_only else 'models')}"
    label = f"the code of {name}" if pinned.code_only else name
    if pinned.lacks:
        label += f" (it needs {printable(listed(pinned.lacks))}, which Hugging Face does not have)"

    def fetch(console: Console) -> dict[str, LocalFile]:
        console.print(f"Getting {label}")
        return models.model_files(name, pinned, store, prefix)

    return Supply(label, prefix, f"{prefix}/refs/main", pinned.commit.encode(), fetch)


def _alias(alias: str, name: str, place: str) -> Supply:
    prefix, target = f"{place}/{models.folder_name(alias, 'alias')}", models.cache_name(name)
    return Supply(f"{name} as {alias}", prefix, f"{prefix}/target", target.encode(), lambda _: {})
