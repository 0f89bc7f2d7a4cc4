"""Choosing a task's packages, which lie over the image's and the event's and may replace them.

As little as possible is replaced: what the task's pins rule out, and what would then stop working.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from installer.sources import WheelFile
from packaging.requirements import InvalidRequirement, Requirement

from olympiad.errors import BadInput
from olympiad.staff.push.software.image import installed
from olympiad.staff.push.software.lock import ImageContents, LockedPackages
from olympiad.staff.push.software.requirements import Line, Requirements
from olympiad.staff.push.software.resolve import clashes, name_in, resolve

_KERNEL = "ipykernel"


def with_wheels(image: ImageContents, wheels: Iterable[Path]) -> ImageContents:
    """The image's contents, as if these wheels were installed in it."""
    packages = image.packages | dict(installed(map(_metadata, wheels)))
    return image.model_copy(update={"packages": packages})


def choose(
    wanted: Requirements, beneath: ImageContents, before: LockedPackages | None
) -> LockedPackages:
    """Choose the wheels that a task needs beyond what is `beneath` it.

    A package beneath that needs another version of something than the task gets is chosen anew too.
    If it has no version that fits, it is listed as `broken`.
    """
    beneath = _as_it_works(beneath)
    wanted = _with(wanted, *{_KERNEL} & beneath.packages.keys())
    chosen, broken = _replacing_little(wanted, beneath, before), set[str]()
    while name := min(_stranded(beneath, chosen) - wanted.names - broken, default=None):
        try:
            chosen = _replacing_little(_with(wanted, name), beneath, chosen, name)
            wanted = _with(wanted, name)
        except BadInput:
            broken.add(name)
    return chosen.model_copy(update={"broken": sorted(broken) or None})


def _replacing_little(
    wanted: Requirements, beneath: ImageContents, before: LockedPackages | None, *stranded: str
) -> LockedPackages:
    """Resolve while replacing as few of the packages `beneath` as possible.

    Left to itself, uv would replace torch in order to get the newest version of timm.
    """
    ruled_out = {*map(name_in, clashes(wanted, beneath)), *stranded}
    ruled_out |= {it.name for it in before.wheels} & beneath.packages.keys() if before else set()
    with suppress(BadInput):
        return resolve(wanted, beneath, before, ruled_out)
    return resolve(wanted, beneath, before, beneath.packages)


def _with(wanted: Requirements, *names: str) -> Requirements:
    return replace(wanted, lines=[*wanted.lines, *(Line(it, Requirement(it)) for it in names)])


def _stranded(beneath: ImageContents, chosen: LockedPackages) -> set[str]:
    """The packages beneath that do not accept a version that the task has."""
    versions = {each.name: each.version for each in chosen.wheels}
    return {
        name
        for name, each in beneath.packages.items()
        for need in _parsed(each.needs or (), beneath.python)
        if name not in versions and name_in(need) in versions and not _is_met(need, versions)
    }


def _as_it_works(image: ImageContents) -> ImageContents:
    """The image without the needs that it does not meet. An image made by conda has some."""
    versions = {name: each.version for name, each in image.packages.items()}
    packages = {}
    for name, each in image.packages.items():
        met = [str(it) for it in _parsed(each.needs or (), image.python) if _is_met(it, versions)]
        packages[name] = each.model_copy(update={"needs": met})
    return image.model_copy(update={"packages": packages})


def _is_met(need: Requirement, versions: Mapping[str, str]) -> bool:
    version = versions.get(name_in(need))
    return bool(version and need.specifier.contains(version, prereleases=True))


def _parsed(needs: Iterable[str], python: str) -> Iterator[Requirement]:
    """Those requirements that apply in a seat."""
    seat = {"python_version": python, "python_full_version": f"{python}.0", "os_name": "posix"}
    seat |= {"sys_platform": "linux", "platform_system": "Linux", "platform_machine": "x86_64"}
    for text in needs:
        with suppress(InvalidRequirement):
            if not (need := Requirement(text)).marker or need.marker.evaluate(seat):
                need.url = None
                yield need


def _metadata(wheel: Path) -> str:
    with WheelFile.open(wheel) as source:
        return source.read_dist_info("METADATA")
