"""Putting the event's packages and models into the bundle, so that a push needs no internet."""

from collections.abc import Iterator

from rich.console import Console

from olympiad.config.stack.event import Event
from olympiad.deploy.downloads.bundle import Bundle, checksum
from olympiad.staff.push.send import Materials
from olympiad.staff.push.software import event_software, models, packages
from olympiad.staff.push.software.lock import Lock, LockedModel


def gather_software(materials: Materials, bundle: Bundle, console: Console) -> None:
    """Download the packages and models that the bundle lacks.

    The bundle must already have the seats' image, because packages are chosen to fit that image.
    """
    lock = materials.lock(None)
    lock = lock.model_copy(update={"models": event_software.completed(lock.models, bundle.folder)})
    lock.save(materials.stack_file)
    entries = _entries(lock, materials.event)
    sound = {entry for entry in entries if not bundle.fault(entry)}
    for entry in bundle.sums().keys() & set(entries) - sound:
        (bundle.folder / entry).unlink(missing_ok=True)
    if lock.packages:
        locate = event_software.locator(lock, materials.event, materials.folder)
        packages.fetch_wheels(lock.packages, materials.folder, bundle.folder, locate, console)
    for name, model in _models(lock, materials.event):
        models.fetch_model(name, model, bundle.folder)
    for entry in entries:
        if entry not in sound:
            bundle.enter(entry, checksum(bundle.folder / entry))
        console.print(f"{'had' if entry in sound else 'fetched':9}{entry}")


def software_faults(materials: Materials, bundle: Bundle) -> list[str]:
    lock = Lock.read(materials.stack_file)
    if not event_software.is_locked(lock, materials.event, materials.folder):
        return ["the stack file names new packages or models; run `olympiad bundle`"]
    return list(filter(None, map(bundle.fault, _entries(lock, materials.event))))


def _entries(lock: Lock, event: Event) -> list[str]:
    wheels = lock.packages.wheels if lock.packages else ()
    entries = [packages.wheel_entry(each) for each in wheels if not each.source]
    for name, model in _models(lock, event):
        entries += models.model_entries(name, model).values()
    return list(dict.fromkeys(entries))


def _models(lock: Lock, event: Event) -> Iterator[tuple[str, LockedModel]]:
    for found in event_software.model_sets(lock, event).values():
        yield from found.models.items()
