"""From `seats.packages` to exact wheels, for the image's Python and beside what the image has.

uv does the resolving. Each package of the image is offered to it as an empty wheel, the only
version there is, so none is fetched again and a clash with one is a conflict like any other.
"""

import hashlib
import os
import re
import subprocess
import sys
import tomllib
import zipfile
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name
from uv import find_uv_bin

from olympiad.config.seats import Seats
from olympiad.downloads.bundle import checksum
from olympiad.errors import BadInput, OlympiadError
from olympiad.materials.lock import ImageContents, Installed, LockedPackages, Wheel

PLATFORM = "x86_64-manylinux_2_34"
"""Ubuntu 22.04, Debian 12, RHEL 9 and later."""


def asked(seats: Seats, folder: Path) -> str:
    """A digest of all that the choice depends on, the files that the requirements name included."""
    lines = _text(seats).splitlines()
    digest = hashlib.sha256("\n".join([seats.image, *lines]).encode())
    for word in (word for line in lines for word in line.split()):
        with suppress(OSError, ValueError):
            digest.update(checksum(folder / word).encode())
    return digest.hexdigest()


def resolve(
    seats: Seats, folder: Path, image: ImageContents, before: LockedPackages | None
) -> LockedPackages:
    """Versions that were chosen `before` stay, where they can."""
    with TemporaryDirectory() as temporary:
        scratch = Path(temporary)
        if not isinstance(requirements := seats.packages, Path):
            (requirements := scratch / "packages.txt").write_text(_text(seats), encoding="utf-8")
        (constraints := scratch / "image.txt").write_text(
            "".join(
                f"{name} @ {_empty_wheel(scratch, name, each).as_uri()}\n"
                for name, each in image.packages.items()
            )
        )
        output = scratch / "pylock.toml"
        if before and before.wheels:
            output.write_text(_preferences(before))
        _compile(folder, image, requirements, "--constraints", constraints, "--output-file", output)
        chosen = tomllib.loads(output.read_text("utf-8")).get("packages", [])
        named = {canonicalize_name(name) for name in re.findall(r"(?m)^[\w.-]+", _text(seats))}
        wheels = [
            _wheel(each, each["name"] in named, scratch, folder)
            for each in chosen
            if each["name"] not in image.packages
        ]
    return LockedPackages(asked=asked(seats, folder), python=image.python, wheels=wheels)


def _text(seats: Seats) -> str:
    if not isinstance(seats.packages, Path):
        return "\n".join(seats.packages)
    try:  # uv reads the file itself, in whatever encoding. Here only its ASCII matters.
        return seats.packages.read_bytes().decode("ascii", "ignore").replace("\0", "")
    except OSError as error:
        raise BadInput(f"seats.packages: cannot read {seats.packages}: {error.strerror}") from None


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
    build = "\nBuild one with `pip wheel`, and list its path." * ("no usable wheels" in said)
    raise BadInput(f"seats.packages cannot be met for Python {image.python}:\n{said}{fixed}{build}")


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
    """uv keeps to the versions that it finds in its output file."""
    return 'lock-version = "1.0"\ncreated-by = "olympiad"\n' + "".join(
        f'[[packages]]\nname = "{each.name}"\nversion = "{each.version}"\n'
        for each in before.wheels
    )


def _wheel(package: Any, asked_for: bool, scratch: Path, folder: Path) -> Wheel:
    """Of several that fit, one that is compiled."""
    files = [*package.get("wheels", ()), *filter(None, [package.get("archive")])]
    if not (files := [f for f in files if f.get("url", f.get("path")).endswith(".whl")]):
        raise BadInput(
            f"seats.packages: {package['name']} is not a wheel. "
            "Build one with `pip wheel`, and list its path."
        )
    file = min(files, key=lambda each: each.get("url", "").endswith("-any.whl"))
    if "path" in file:
        path = (scratch / file["path"]).resolve()
        source, sha256 = Path(os.path.relpath(path, folder.resolve())).as_posix(), checksum(path)
    elif not (sha256 := file.get("hashes", {}).get("sha256")):
        raise BadInput(f"seats.packages: its index gives no checksum for {package['name']}")
    else:
        source = file["url"]
    version, asked_for = package["version"], asked_for or "archive" in package
    return Wheel(
        name=package["name"], version=version, source=source, sha256=sha256, asked_for=asked_for
    )
