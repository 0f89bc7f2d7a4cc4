"""Keeping an event's lock file up to date, and listing the software that the share should have."""

import asyncio
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rich.console import Console

from olympiad.cluster.kube import Access
from olympiad.config.stack.event import Event
from olympiad.config.tasks.local_files import LocalFile
from olympiad.deploy.downloads.bundle import Bundle, image_entry
from olympiad.deploy.downloads.cache import cache_folder
from olympiad.errors import OlympiadError
from olympiad.marshal.tasks.model.pushed import HUB, PACKAGES, ROUND_MODELS, TASKS
from olympiad.prose import counted, listed, printable
from olympiad.staff.push.software import image, models, packages, resolve
from olympiad.staff.push.software.lock import ImageContents, Lock, LockedModel
from olympiad.staff.push.software.model_set import ModelSet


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


def is_software(path: str) -> bool:
    area, *rest = path.split("/", 3)
    return area in (PACKAGES, HUB) or (area == TASKS and rest[1:2] == [ROUND_MODELS])


def all_models(event: Event) -> list[str]:
    of_rounds = (model for each in event.rounds for model in each.models)
    return list(dict.fromkeys((*event.seats.models, *of_rounds)))


def is_locked(lock: Lock, event: Event, folder: Path) -> bool:
    """Whether the lock has all that the stack file asks for."""
    has_packages = not event.seats.packages or resolve.is_current(
        lock.packages, event.seats, folder
    )
    return has_packages and lock.models.keys() >= set(all_models(event))


def locked(lock: Lock, event: Event, folder: Path, access: Access | None) -> Lock:
    """Return the lock, updated with whatever is new in the stack file.

    Only what is new needs the internet. Choosing packages needs the list of the image's own
    packages. If that is not yet known, and there is no `access` or bundle to get it from, the
    packages are left for later.
    """
    store = store_of(event)
    kept = {name: lock.models[name] for name in all_models(event) if name in lock.models}
    try:  # With a bundle, `olympiad bundle` does this.
        kept = kept if event.sources.bundle else completed(kept, store)
    except models.Gated:
        raise
    except OlympiadError:
        pass  # What is locked can be pushed with no internet.
    pinned = {name: kept.get(name) or models.pin(name, store) for name in all_models(event)}
    if not event.seats.packages:
        return Lock(models=pinned, image=lock.image)
    chosen, contents = lock.packages, lock.image
    is_stale = not resolve.is_current(chosen, event.seats, folder)
    if is_stale and (known := _image_contents(lock, event, access)):
        chosen, contents = resolve.resolve(event.seats, folder, known, chosen), known
    return Lock(models=pinned, packages=chosen, image=contents)


def completed(pinned: Mapping[str, LockedModel], store: Path) -> dict[str, LockedModel]:
    """Fill in the names and needs of models that an earlier release locked without them.

    Each model keeps its commit. A need that the hub did not have is asked for again, since HF_TOKEN
    may have been set meanwhile.
    """
    found = dict(pinned)
    for name, each in pinned.items():
        if not each.name or each.lacks:
            found[name] = models.pin(name, store, each.commit)
            found[name].needs |= each.needs
    return found


def model_sets(lock: Lock, event: Event) -> dict[str, ModelSet]:
    """The models of all rounds, and those that each round adds, by their folder on the share."""
    sets = {HUB: (common := ModelSet.of(lock, event.seats.models))}
    for each in event.rounds:
        in_the_round = ModelSet.of(lock, (*event.seats.models, *each.models))
        sets[f"{TASKS}/{each.name}/{ROUND_MODELS}"] = in_the_round.beyond(common)
    return sets


def locator(lock: Lock, event: Event, folder: Path) -> packages.Locate:
    def locate() -> dict[str, str]:
        if not (lock.packages and lock.image):
            raise OlympiadError(
                "the lock file lacks the image's packages. Delete it to choose anew"
            )
        return resolve.addresses(event.seats, folder, lock.image, lock.packages)

    return locate


def supplies(lock: Lock, event: Event, folder: Path) -> Iterator[Supply]:
    store = store_of(event)
    if event.seats.packages and (chosen := lock.packages):
        label, text = counted(len(chosen.wheels), "package"), packages.listing(chosen)
        fetch = partial(packages.package_files, chosen, folder, store, locator(lock, event, folder))
        yield Supply(label, PACKAGES, f"{PACKAGES}/requirements.txt", text, fetch)
    for place, found in model_sets(lock, event).items():
        yield from (_model(name, each, store, place) for name, each in found.models.items())
        yield from (_alias(alias, name, place) for alias, name in found.aliases.items())


def store_of(event: Event) -> Path:
    """The folder in which downloads are kept: the bundle, or else the cache."""
    return event.sources.bundle or cache_folder() / "software"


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


def _image_contents(lock: Lock, event: Event, access: Access | None) -> ImageContents | None:
    name, bundle = event.seats.image, event.sources.bundle
    if lock.image and lock.image.name == name:
        return lock.image
    if access:
        return asyncio.run(image.in_the_hall(access, name))
    if bundle and (entry := image_entry(name)) in Bundle(bundle).sums():
        return image.in_an_archive(Bundle(bundle).file(entry).path, name)
    return None
