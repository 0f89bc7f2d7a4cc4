"""Putting the event's packages and models into the bundle, so that a push needs no internet."""

from collections.abc import Iterator

from rich.console import Console

from olympiad.deploy.downloads.bundle import Bundle, checksum
from olympiad.staff.push.send import Materials
from olympiad.staff.push.software import event_software, models, packages
from olympiad.staff.push.software.lock import Lock, LockedModel
from olympiad.staff.push.software.supply import PackageSet
from olympiad.staff.push.software.task_software import tasks_in


def gather_software(materials: Materials, bundle: Bundle, console: Console) -> None:
    """Download the packages and models that the bundle lacks.

    The bundle must already have the seats' image, because packages are chosen to fit that image.
    """
    lock = materials.lock(None)
    lock = lock.model_copy(update={"models": models.completed(lock.models, bundle.folder)})
    lock.save(materials.stack_file)
    entries = _entries(lock, materials)
    sound = {entry for entry in entries if not bundle.fault(entry)}
    for entry in bundle.sums().keys() & set(entries) - sound:
        (bundle.folder / entry).unlink(missing_ok=True)
    for each in _packages(lock, materials):
        each.wheels(bundle.folder, console)
    for name, model in _models(lock, materials):
        models.fetch_model(name, model, bundle.folder)
    for entry in entries:
        if entry not in sound:
            bundle.enter(entry, checksum(bundle.folder / entry))
        console.print(f"{'had' if entry in sound else 'fetched':9}{entry}")


def software_faults(materials: Materials, bundle: Bundle) -> list[str]:
    lock = Lock.read(materials.stack_file)
    if not event_software.is_locked(lock, materials.event, materials.folder):
        return ["the stack file or a task names new packages or models; run `olympiad bundle`"]
    return list(filter(None, map(bundle.fault, _entries(lock, materials))))


def _entries(lock: Lock, materials: Materials) -> list[str]:
    wheels = (wheel for each in _packages(lock, materials) for wheel in each.chosen.wheels)
    entries = [packages.wheel_entry(each) for each in wheels if not each.source]
    for name, model in _models(lock, materials):
        entries += models.model_entries(name, model).values()
    return list(dict.fromkeys(entries))


def _packages(lock: Lock, materials: Materials) -> Iterator[PackageSet]:
    own = event_software.event_packages(lock, materials.event, materials.folder)
    return filter(None, (own, *(task.package_set(lock) for task in tasks_in(materials.folder))))


def _models(lock: Lock, materials: Materials) -> Iterator[tuple[str, LockedModel]]:
    of_tasks = (task.model_set(lock) for task in tasks_in(materials.folder))
    for found in (*event_software.model_sets(lock, materials.event).values(), *of_tasks):
        yield from found.models.items()
