"""Packages and models in the bundle, from which a push needs no internet."""

from collections.abc import Iterator

from rich.console import Console

from olympiad.downloads.bundle import Bundle, checksum
from olympiad.materials import models, packages, software
from olympiad.materials.lock import Lock
from olympiad.materials.push import Materials


def gather_software(materials: Materials, bundle: Bundle, console: Console) -> None:
    """The bundle must have the seats' image already: packages are chosen to fit it."""
    lock = materials.lock(None)
    sound = {entry for entry in _entries(lock) if not bundle.fault(entry)}
    for entry in bundle.sums().keys() & set(_entries(lock)) - sound:
        (bundle.folder / entry).unlink(missing_ok=True)
    if lock.packages:
        packages.fetch_wheels(lock.packages, materials.folder, bundle.folder, console)
    for name, model in lock.models.items():
        models.fetch_model(name, model, bundle.folder)
    for entry in _entries(lock):
        if entry not in sound:
            bundle.enter(entry, checksum(bundle.folder / entry))
        console.print(f"{'had' if entry in sound else 'fetched':9}{entry}")


def software_faults(materials: Materials, bundle: Bundle) -> list[str]:
    lock = Lock.read(materials.stack_file)
    if not software.is_locked(lock, materials.event, materials.folder):
        return ["the stack file names new packages or models; run `olympiad bundle`"]
    return list(filter(None, map(bundle.fault, _entries(lock))))


def _entries(lock: Lock) -> Iterator[str]:
    wheels = lock.packages.wheels if lock.packages else ()
    yield from (packages.wheel_entry(each) for each in wheels if "://" in each.source)
    for name, model in lock.models.items():
        yield from models.model_entries(name, model).values()
