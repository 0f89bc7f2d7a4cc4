"""Keeping an event's lock file up to date, and listing the software that the share should have."""

import asyncio
from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path

from rich.console import Console

from olympiad.cluster.kube import Access
from olympiad.config.plan.assistant_places import require_room
from olympiad.config.plan.seat_plan import Plan
from olympiad.config.stack.event import Event
from olympiad.deploy.downloads.bundle import Bundle, image_entry
from olympiad.deploy.downloads.cache import cache_folder
from olympiad.errors import OlympiadError
from olympiad.marshal.tasks.model.pushed import ASSISTANT, HUB, PACKAGES, ROUND_MODELS, TASKS
from olympiad.prose import counted
from olympiad.staff.push.software import image, models, resolve, task_packages
from olympiad.staff.push.software.lock import ImageContents, Lock, LockedTask
from olympiad.staff.push.software.model_set import ModelSet
from olympiad.staff.push.software.requirements import Requirements
from olympiad.staff.push.software.supply import PackageSet, Supply, model_supplies
from olympiad.staff.push.software.task_software import tasks_in


def is_software(path: str) -> bool:
    area, *rest = path.split("/", 3)
    return area in (PACKAGES, HUB, ASSISTANT) or (area == TASKS and rest[1:2] == [ROUND_MODELS])


def all_models(event: Event) -> list[str]:
    return list(dict.fromkeys((*seats_models(event), *_served(event))))


def seats_models(event: Event) -> list[str]:
    """The models that seats can load, in one round or in all."""
    return [*event.seats.models, *(model for each in event.rounds for model in each.models)]


def _served(event: Event) -> list[str]:
    """The assistant's model, if the hall serves it."""
    return [model] if event.assistant and (model := event.assistant.own_model) else []


def is_locked(lock: Lock, event: Event, folder: Path) -> bool:
    """Whether the lock has all that the stack file and the tasks ask for."""
    return (
        _has_the_packages(lock, event, folder)
        and lock.models.keys() >= set(all_models(event))
        and all(task.is_locked(lock, event.seats.image) for task in tasks_in(folder))
    )


def locked(lock: Lock, event: Event, folder: Path, access: Access | None) -> Lock:
    """Return the lock, updated with whatever is new in the stack file and the tasks.

    Only what is new needs the internet. Choosing packages needs the list of the image's own
    packages. If that is not yet known, and there is no `access` or bundle to get it from, the
    packages are left for later.
    """
    store = store_of(event)
    kept = {name: lock.models[name] for name in all_models(event) if name in lock.models}
    try:  # With a bundle, `olympiad bundle` does this.
        kept = kept if event.sources.bundle else models.completed(kept, store)
    except models.Gated:
        raise
    except OlympiadError:
        pass  # What is locked can be pushed with no internet.
    pinned = {name: kept.get(name) or models.pin(name, store) for name in all_models(event)}
    for name in (name for name in _served(event) if pinned[name].weights is None):
        pinned[name].weights = models.weights_of(name, pinned[name], store)
    lock = lock.model_copy(update={"models": pinned})
    if not event.seats.packages:
        lock.packages = None
    elif not _has_the_packages(lock, event, folder) and (
        known := _image_contents(lock.image, event, access)
    ):
        wanted = Requirements.read(event.seats.packages, folder)
        lock.packages, lock.image = resolve.resolve(wanted, known, lock.packages), known

    @cache
    def beneath() -> ImageContents | None:
        """What a task's packages lie over: the image's packages and the event's."""
        is_whole = lock.image and all(it.needs is not None for it in lock.image.packages.values())
        if not (known := _image_contents(lock.image if is_whole else None, event, access)):
            return None
        lock.image, own = known, event_packages(lock, event, folder)
        wheels = own.wheels(store, Console(stderr=True)) if own else []
        return task_packages.with_wheels(known, wheels)

    # A task that cannot be read just now, or that is on another laptop, keeps its versions.
    tasks = dict(lock.tasks or {})
    for task in tasks_in(folder):
        tasks[task.name] = task.locked(lock, event.seats.image, store, beneath)
        lock.tasks = {name: it for name, it in sorted(tasks.items()) if it != LockedTask()} or None
    return lock


def require_room_for_the_model(lock: Lock, plan: Plan) -> None:
    """Refuse an assistant's model that plainly cannot fit, if the lock says how large it is."""
    for name in _served(plan.event):
        if name in lock.models and (weights := lock.models[name].weights):
            require_room(name, weights, plan.servers)


def event_packages(lock: Lock, event: Event, folder: Path) -> PackageSet | None:
    if not (event.seats.packages and lock.packages):
        return None
    read = partial(Requirements.read, event.seats.packages, folder)
    return PackageSet(lock.packages, folder, read)


def model_sets(lock: Lock, event: Event) -> dict[str, ModelSet]:
    """By their folder on the share: the models of all rounds, those that each round adds, and the
    assistant's.
    """
    sets = {HUB: (common := ModelSet.of(lock, event.seats.models))}
    sets[ASSISTANT] = ModelSet.of(lock, _served(event))
    for each in event.rounds:
        in_the_round = ModelSet.of(lock, (*event.seats.models, *each.models))
        sets[f"{TASKS}/{each.name}/{ROUND_MODELS}"] = in_the_round.beyond(common)
    return sets


def supplies(lock: Lock, event: Event, folder: Path) -> Iterator[Supply]:
    store = store_of(event)
    if own := event_packages(lock, event, folder):
        yield own.supply(counted(len(own.chosen.wheels), "package"), store, PACKAGES)
    for place, found in model_sets(lock, event).items():
        yield from model_supplies(found, store, place)
    for task in tasks_in(folder):
        yield from task.supplies(lock, store)


def store_of(event: Event) -> Path:
    """The folder in which downloads are kept: the bundle, or else the cache."""
    return event.sources.bundle or cache_folder() / "software"


def _has_the_packages(lock: Lock, event: Event, folder: Path) -> bool:
    return not (packages := event.seats.packages) or resolve.is_current(
        lock.packages, Requirements.read(packages, folder), event.seats.image
    )


def _image_contents(
    known: ImageContents | None, event: Event, access: Access | None
) -> ImageContents | None:
    name, bundle = event.seats.image, event.sources.bundle
    if known and known.name == name:
        return known
    if access:
        return asyncio.run(image.in_the_hall(access, name))
    if bundle and (entry := image_entry(name)) in Bundle(bundle).sums():
        return image.in_an_archive(Bundle(bundle).file(entry).path, name)
    return None
