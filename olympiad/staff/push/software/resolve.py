"""Choosing exact wheels for `packages` that fit the image's Python and the image's packages.

uv does the resolving. Each package of the image is offered to uv as an empty wheel, and as the only
version of that package. So none of them is downloaded again, and uv reports a clash with one like
any other conflict. One that may be replaced is offered beside the index's versions, and preferred.
"""

import os
import re
import subprocess
import sys
import tomllib
import zipfile
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from copy import copy
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.requirements import InvalidRequirement, Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name, parse_wheel_filename
from packaging.version import Version
from uv import find_uv_bin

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


def is_current(chosen: LockedPackages | None, wanted: Requirements, basis: str) -> bool:
    """Whether the packages fit the present requirements, and no local wheel has changed.

    `basis` names what they were chosen to fit, such as the image.
    """
    if not chosen or chosen.asked != wanted.digest(basis):
        return False
    own = ((wanted.folder / each.source, each.sha256) for each in chosen.wheels if each.source)
    return all(file.is_file() and checksum(file) == sha256 for file, sha256 in own)


def resolve(
    wanted: Requirements,
    image: ImageContents,
    before: LockedPackages | None,
    replaceable: Collection[str] = (),
) -> LockedPackages:
    """Choose wheels for the requirements, keeping the versions from `before` if they fit.

    Those of the image's packages that are `replaceable` keep their versions too, if they can.
    """
    with TemporaryDirectory() as temporary:
        scratch, named = Path(temporary), wanted.names
        preferred = {each.name: each.version for each in before.wheels} if before else {}
        own = {name: image.packages[name].version for name in replaceable}
        if own or preferred:
            (scratch / _OUTPUT).write_text(_preferences(own | preferred))
        chosen = _choose(wanted, image, scratch, replaceable)
        wheels = [_wheel(each, each["name"] in named, scratch, wanted) for each in chosen]
    return LockedPackages(asked=wanted.digest(image.name), python=image.python, wheels=wheels)


def addresses(wanted: Requirements, locked: LockedPackages) -> dict[str, str]:
    """Ask this machine's package index for the URLs of the locked wheels, by their file names."""
    names = {each.name for each in locked.wheels}
    lines = [it for it in wanted.lines if not it.requirement or name_in(it.requirement) in names]
    lines += (Line(f"{each.name}=={each.version}") for each in locked.wheels if not each.source)
    nothing = ImageContents(name="", python=locked.python, packages={})
    with TemporaryDirectory() as temporary:
        chosen = _choose(replace(wanted, lines=lines), nothing, Path(temporary), (), "--no-deps")
    urls = (file["url"] for each in chosen for file in _files(each) if "url" in file)
    return {file_name(url): url for url in urls}


def name_in(requirement: Requirement) -> str:
    return canonicalize_name(requirement.name)


def clashes(wanted: Requirements, image: ImageContents) -> list[Requirement]:
    """The requirements that the image's version of the same package does not satisfy."""
    return [
        each
        for each in (_by_version(line.requirement) for line in wanted.lines if line.requirement)
        if (has := image.packages.get(name_in(each)))
        and not (each.marker or each.specifier.contains(has.version, prereleases=True))
    ]


def _choose(
    wanted: Requirements,
    image: ImageContents,
    scratch: Path,
    replaceable: Collection[str],
    *options: object,
) -> list[Any]:
    """Run uv, and return the packages in its pylock.toml, except for those that the image has."""
    kept = {name: each for name, each in image.packages.items() if name not in replaceable}
    _require_no_clash(wanted, fixed := image.model_copy(update={"packages": kept}))
    lines: dict[bool, list[str]] = {False: [], True: []}
    for line in wanted.lines:
        text, needed = line.text, line.requirement
        if not (needed and name_in(needed) in kept):
            lines[False] += line.indexes
        elif needed.url:
            text = str(_by_version(needed))
        lines[line.is_constraint].append(text)
    (offered := scratch / "image").mkdir()
    for name, each in image.packages.items():
        empty = _empty_wheel(offered, name, each, each.needs or () if replaceable else ())
        lines[True] += [f"{name} @ {empty.as_uri()}"] * (name in kept)
    if replaceable:
        lines[False].append(f"--find-links {offered.as_uri()}")
    requirements, constraints = scratch / "packages.txt", scratch / "constraints.txt"
    for file, texts in ((requirements, lines[False]), (constraints, lines[True])):
        file.write_text("\n".join([*dict.fromkeys(texts), ""]), encoding="utf-8")
    options += "--constraints", constraints, "--output-file", scratch / _OUTPUT
    _compile(wanted, fixed, requirements, *options)
    chosen = tomllib.loads((scratch / _OUTPUT).read_text("utf-8")).get("packages", [])
    return [
        each
        for each in chosen
        if (name := each["name"]) not in kept
        and not (name in replaceable and Version(each["version"]) == _version_of(image, name))
    ]


def _version_of(image: ImageContents, name: str) -> Version:
    return Version(image.packages[name].version)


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
    lines = [
        f"\n  {each.name}{each.specifier}, and the image has {name_in(each)} "
        f"{image.packages[name_in(each)].version}, which cannot be replaced"
        for each in clashes(wanted, image)
    ]
    if lines:
        raise BadInput(
            f"{wanted.key} does not fit {image.name}. It asks for{''.join(lines)}\n"
            "Remove these lines, or their versions."
        )


def _compile(wanted: Requirements, image: ImageContents, *arguments: object) -> None:
    target = ("--python-version", image.python, "--python-platform", PLATFORM, "--no-build")
    quietly = ("--quiet", "--color", "never", "--python", sys.executable, "--no-python-downloads")
    command = [find_uv_bin(), "pip", "compile", *target, *quietly, *map(str, arguments)]
    environment = os.environ | {"UV_NO_WRAP": "1"}
    folder = wanted.folder
    done = subprocess.run(
        command, cwd=folder, env=environment, capture_output=True, encoding="utf-8", check=False
    )
    if not done.returncode:
        return
    said = re.sub(r"file://\S+?\.whl", "the image", done.stderr.strip())
    if re.search("Failed to fetch|Request failed", said):
        raise OlympiadError(f"{wanted.key} cannot be resolved without the package index:\n{said}")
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
    raise BadInput(f"{wanted.key} cannot be met for Python {image.python}:\n{said}{fixed}{advice}")


def _empty_wheel(folder: Path, name: str, package: Installed, needs: Iterable[str]) -> Path:
    stem = f"{name.replace('-', '_')}-{package.version}"
    lines = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {package.version}"]
    lines += [f"Provides-Extra: {extra}" for extra in package.extras]
    for requirement in (*package.requires, *needs):
        with suppress(InvalidRequirement):
            lines.append(f"Requires-Dist: {Requirement(requirement)}")
    with zipfile.ZipFile(file := folder / f"{stem}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{stem}.dist-info/METADATA", "\n".join(lines) + "\n")
        wheel.writestr(f"{stem}.dist-info/WHEEL", "Wheel-Version: 1.0\nTag: py3-none-any\n")
        wheel.writestr(f"{stem}.dist-info/RECORD", "")
    return file


def _preferences(versions: Mapping[str, str]) -> str:
    """A pylock.toml with these versions. uv prefers those that it finds in its output file."""
    return 'lock-version = "1.0"\ncreated-by = "olympiad"\n' + "".join(
        f'[[packages]]\nname = "{name}"\nversion = "{version}"\n'
        for name, version in versions.items()
    )


def _files(package: Any) -> list[Any]:
    return [*package.get("wheels", ()), *filter(None, [package.get("archive")])]


def _wheel(package: Any, asked_for: bool, scratch: Path, wanted: Requirements) -> Wheel:
    """Pick the wheel to lock for a package.

    If several fit, a compiled one is preferred to pure Python.
    """
    files = {file_name(each.get("url") or each["path"]): each for each in _files(package)}
    if not (names := [name for name in files if name.endswith(".whl")]):
        raise BadInput(f"{wanted.key}: {package['name']} is not a wheel. {BUILD_A_WHEEL}")
    file, source = files[name := min(names, key=lambda each: each.endswith("-any.whl"))], None
    if "path" in file or file["url"].startswith("file:"):
        local = file.get("path") or url2pathname(urlsplit(file["url"]).path)
        path = (scratch / local).resolve()
        source = Path(os.path.relpath(path, wanted.folder.resolve())).as_posix()
        sha256 = checksum(path)
    elif not (sha256 := file.get("hashes", {}).get("sha256")):
        raise BadInput(f"{wanted.key}: its index gives no checksum for {package['name']}")
    return Wheel(
        name=package["name"],
        version=package["version"],
        source=source,
        file=name,
        sha256=sha256,
        asked_for=asked_for or "archive" in package,
    )
