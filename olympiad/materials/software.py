"""An event's packages and models: keeping the lock up to date, and what the share needs of them."""

import asyncio
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from rich.console import Console

from olympiad.cluster.kube import Access
from olympiad.config.event import Event
from olympiad.config.local_files import LocalFile
from olympiad.downloads.bundle import Bundle, image_entry
from olympiad.downloads.cache import cache_folder
from olympiad.marshal.model.push import HUB, PACKAGES, ROUND_MODELS, TASKS
from olympiad.materials import image, models, packages, resolve
from olympiad.materials.lock import ImageContents, Lock
from olympiad.prose import counted


@dataclass(frozen=True)
class Supply:
    """The packages, or one model. It is fetched only if the share's `marker` says another thing."""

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
    asked = resolve.asked(event.seats, folder) if event.seats.packages else None
    has_packages = not asked or (lock.packages and lock.packages.asked == asked)
    return bool(has_packages) and lock.models.keys() >= set(all_models(event))


def locked(lock: Lock, event: Event, folder: Path, access: Access | None) -> Lock:
    """The lock, with what is new in the stack file. Only that needs the internet.

    With no `access` and no bundle, packages for an image that is not yet known are left for later.
    """
    pinned = {name: lock.models.get(name) or models.pin(name) for name in all_models(event)}
    if not event.seats.packages:
        return Lock(models=pinned, image=lock.image)
    chosen, contents = lock.packages, lock.image
    is_stale = not chosen or chosen.asked != resolve.asked(event.seats, folder)
    if is_stale and (known := _image_contents(lock, event, access)):
        chosen, contents = resolve.resolve(event.seats, folder, known, chosen), known
    return Lock(models=pinned, packages=chosen, image=contents)


def supplies(lock: Lock, event: Event, folder: Path) -> Iterator[Supply]:
    store = store_of(event)
    if event.seats.packages and (chosen := lock.packages):
        label, text = counted(len(chosen.wheels), "package"), packages.listing(chosen)
        fetch = partial(packages.package_files, chosen, folder, store)
        yield Supply(label, PACKAGES, f"{PACKAGES}/requirements.txt", text, fetch)
    places = {HUB: event.seats.models}
    places |= {f"{TASKS}/{each.name}/{ROUND_MODELS}": each.models for each in event.rounds}
    for place, names in places.items():
        for name in filter(lock.models.__contains__, names):
            yield _model(name, lock, store, f"{place}/{models.cache_name(name)}")


def store_of(event: Event) -> Path:
    """Where downloads are kept."""
    return event.sources.bundle or cache_folder() / "software"


def _model(name: str, lock: Lock, store: Path, prefix: str) -> Supply:
    pinned = lock.models[name]

    def fetch(console: Console) -> dict[str, LocalFile]:
        console.print(f"Getting {name}")
        return models.model_files(name, pinned, store, prefix)

    return Supply(name, prefix, f"{prefix}/refs/main", pinned.commit.encode(), fetch)


def _image_contents(lock: Lock, event: Event, access: Access | None) -> ImageContents | None:
    name, bundle = event.seats.image, event.sources.bundle
    if lock.image and lock.image.name == name:
        return lock.image
    if access:
        return asyncio.run(image.in_the_hall(access, name))
    if bundle and (entry := image_entry(name)) in Bundle(bundle).sums():
        return image.in_an_archive(Bundle(bundle).file(entry).path, name)
    return None
