"""Choosing exact wheels for `seats.packages` that fit the image's Python and the image's packages.

uv does the resolving. Each package of the image is offered to uv as an empty wheel, and as the only
version of that package. So none of them is downloaded again, and uv reports a clash with one like
any other conflict.
"""

import hashlib
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from contextlib import suppress
from copy import copy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename
from uv import find_uv_bin

from olympiad.config.stack.sections.seats import Seats
from olympiad.deploy.downloads.bundle import checksum
from olympiad.errors import BadInput, OlympiadError
from olympiad.staff.push.software.lock import (
    ImageContents,
    Installed,
    LockedPackages,
    Wheel,
    file_name,
)
from olympiad.staff.push.software.requirements import BUILD_A_WHEEL, Line, Requirements

PLATFORM = "x86_64-manylinux_2_34"
"""The platform that wheels must suit. It matches Ubuntu 22.04, Debian 12, RHEL 9 and later."""
_OUTPUT = "pylock.toml"


def asked(seats: Seats, folder: Path) -> str:
    """A digest of the image's name, the requirements, and the files that they name or include.

    The digest is stored in the lock file. So if the way it is computed changes, the packages of
    existing events are resolved again, which needs the package index.
    """
    found = Requirements.read(seats.packages, folder)
    digest = hashlib.sha256("\n".join([seats.image, *found.text.splitlines()]).encode())
    named = [folder / word for word in found.text.split()]
    included = [file for file in found.files if file not in (seats.packages, *named)]
    for file in (*named, *included):
        with suppress(OSError, ValueError):
            digest.update(checksum(file).encode())
    return digest.hexdigest()


def is_current(chosen: LockedPackages | None, seats: Seats, folder: Path) -> bool:
    """Whether the packages fit the present requirements, and no local wheel has changed."""
    if not chosen or chosen.asked != asked(seats, folder):
        return False
    own = ((folder / each.source, each.sha256) for each in chosen.wheels if each.source)
    return all(file.is_file() and checksum(file) == sha256 for file, sha256 in own)


def resolve(
    seats: Seats, folder: Path, image: ImageContents, before: LockedPackages | None
) -> LockedPackages:
    """Choose wheels for the requirements, keeping the versions from `before` if they fit."""
    wanted = Requirements.read(seats.packages, folder)
    with TemporaryDirectory() as temporary:
        scratch, named = Path(temporary), wanted.names
        if before and before.wheels:
            (scratch / _OUTPUT).write_text(_preferences(before))
        chosen = _choose(wanted, image, scratch)
        wheels = [_wheel(each, each["name"] in named, scratch, folder) for each in chosen]
    return LockedPackages(asked=asked(seats, folder), python=image.python, wheels=wheels)


def addresses(
    seats: Seats, folder: Path, image: ImageContents, locked: LockedPackages
) -> dict[str, str]:
    """Ask this machine's package index for the URLs of the locked wheels, by their file names."""
    wanted = Requirements.read(seats.packages, folder)
    wanted.lines += (Line(f"{w.name}=={w.version}", is_constraint=True) for w in locked.wheels)
    with TemporaryDirectory() as temporary:
        chosen = _choose(wanted, image, Path(temporary))
    urls = (file["url"] for each in chosen for file in _files(each) if "url" in file)
    return {file_name(url): url for url in urls}


def _choose(wanted: Requirements, image: ImageContents, scratch: Path) -> list[Any]:
    """Run uv, and return the packages in its pylock.toml, except for those that the image has."""
    _require_no_clash(wanted, image)
    lines: dict[bool, list[str]] = {False: [], True: []}
    for line in wanted.lines:
        text, needed = line.text, line.requirement
        if not (needed and canonicalize_name(needed.name) in image.packages):
            lines[False] += line.indexes
        elif needed.url:
            text = str(_by_version(needed))
        lines[line.is_constraint].append(text)
    for name, each in image.packages.items():
        lines[True].append(f"{name} @ {_empty_wheel(scratch, name, each).as_uri()}")
    requirements, constraints = scratch / "packages.txt", scratch / "constraints.txt"
    for file, texts in ((requirements, lines[False]), (constraints, lines[True])):
        file.write_text("\n".join([*dict.fromkeys(texts), ""]), encoding="utf-8")
    options = "--constraints", constraints, "--output-file", scratch / _OUTPUT
    _compile(wanted.folder, image, requirements, *options)
    chosen = tomllib.loads((scratch / _OUTPUT).read_text("utf-8")).get("packages", [])
    return [each for each in chosen if each["name"] not in image.packages]


def _by_version(needed: Requirement) -> Requirement:
    """If the requirement names a wheel's file, return one for that wheel's version instead."""
    if not needed.url:
        return needed
    plain, version = copy(needed), parse_wheel_filename(file_name(needed.url))[1]
    plain.url, plain.specifier = None, SpecifierSet(f"=={version}")
    return plain


def _require_no_clash(wanted: Requirements, image: ImageContents) -> None:
    """Refuse versions that conflict with the image's packages, and list them all.

    The output of `pip freeze` may have dozens of such pins, and uv would report only the first.
    """
    clashes = [
        f"\n  {each.name}{each.specifier}, and the image has {name} {has.version}, "
        "which cannot be replaced"
        for each in (_by_version(line.requirement) for line in wanted.lines if line.requirement)
        if (has := image.packages.get(name := canonicalize_name(each.name)))
        and not (each.marker or each.specifier.contains(has.version, prereleases=True))
    ]
    if clashes:
        raise BadInput(
            f"seats.packages does not fit {image.name}. It asks for{''.join(clashes)}\n"
            "Remove these lines, or their versions."
        )


def _compile(folder: Path, image: ImageContents, *arguments: object) -> None:
    target = ("--python-version", image.python, "--python-platform", PLATFORM, "--no-build")
    quietly = ("--quiet", "--color", "never", "--python", sys.executable, "--no-python-downloads")
    command = [find_uv_bin(), "pip", "compile", *target, *quietly, *map(str, arguments)]
    environment = os.environ | {"UV_NO_WRAP": "1"}
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", check=False
    )
    if not done.returncode:
        return
    said = re.sub(r"file://\S+?\.whl", "the image", done.stderr.strip())
    if re.search("Failed to fetch|Request failed", said):
        raise OlympiadError(f"seats.packages cannot be resolved without the package index:\n{said}")
    theirs = [
        f"{name} {each.version}"
        for name, each in image.packages.items()
        if re.search(rf"(?<![\w-]){re.escape(name)}(\[.*?\])?[=<>!~]", said)
    ]
    fixed = f"\n{image.name} has {', '.join(theirs)}, which cannot be replaced." * bool(theirs)
    advice = f"\n{BUILD_A_WHEEL}" * ("no usable wheels" in said)
    if re.search("matching platform tag|was not found", said):
        advice += (
            "\nIf `pip freeze` listed it, and it is conda's or not for Linux, remove its line."
        )
    raise BadInput(
        f"seats.packages cannot be met for Python {image.python}:\n{said}{fixed}{advice}"
    )


def _empty_wheel(folder: Path, name: str, package: Installed) -> Path:
    stem = f"{name.replace('-', '_')}-{package.version}"
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {package.version}"]
    lines += [f"Provides-Extra: {extra}" for extra in package.extras]
    for requirement in package.requires:
        with suppress(InvalidRequirement):
            lines.append(f"Requires-Dist: {Requirement(requirement)}")
    with zipfile.ZipFile(file := folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{stem}.dist-info/METADATA", "\n".join(lines) + "\n")
        wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        wheel.writestr(f"{stem}.dist-info/RECORD", "")
    return file


def _preferences(before: LockedPackages) -> str:
    """A pylock.toml with the versions that were chosen before. uv prefers the versions that it
    finds in its output file.
    """
    return 'lock-version = "1.0"\ncreated-by = "olympiad"\n' + "".join(
        f'[[packages]]\nname = "{each.name}"\nversion = "{each.version}"\n'
        for each in before.wheels
    )


def _files(package: Any) -> list[Any]:
    return [*package.get("wheels", ()), *filter(None, [package.get("archive")])]


def _wheel(package: Any, asked_for: bool, scratch: Path, folder: Path) -> Wheel:
    """Pick the wheel to lock for a package.

    If several fit, a compiled one is preferred to pure Python.
    """
    files = {file_name(each.get("url") or each["path"]): each for each in _files(package)}
    if not (names := [name for name in files if name.endswith(".whl")]):
        raise BadInput(f"seats.packages: {package['name']} is not a wheel. {BUILD_A_WHEEL}")
    file, source = files[name := min(names, key=lambda each: each.endswith("-any.whl"))], None
    if "path" in file or file["url"].startswith("file:"):
        local = file.get("path") or url2pathname(urlsplit(file["url"]).path)
        path = (scratch / local).resolve()
        source, sha256 = Path(os.path.relpath(path, folder.resolve())).as_posix(), checksum(path)
    elif not (sha256 := file.get("hashes", {}).get("sha256")):
        raise BadInput(f"seats.packages: its index gives no checksum for {package['name']}")
    return Wheel(
        name=package["name"],
        version=package["version"],
        source=source,
        file=name,
        sha256=sha256,
        asked_for=asked_for or "archive" in package,
    )
