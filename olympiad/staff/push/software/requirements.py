"""Reading `packages`: requirements as pip, `pip freeze` and people write them.

The result is one flat list that uv accepts. A line that cannot work is refused here, with its file,
its number and what to write instead, because uv's message would name only a temporary file.
"""

import hashlib
import json
import os
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import InvalidWheelFilename, canonicalize_name, parse_wheel_filename

from olympiad.deploy.downloads.bundle import checksum
from olympiad.errors import BadInput, file_errors

BUILD_A_WHEEL = "Build one with `pip wheel`, and list its path."
_LONG = {
    "-r": "--requirement",
    "-c": "--constraint",
    "-e": "--editable",
    "-i": "--index-url",
    "-f": "--find-links",
}
_OPTION = re.compile(r"(?:^|\s+)(-[A-Za-z]|--[a-z-]+)[\s=]*")
_INDEXES = ("--index-url", "--extra-index-url", "--find-links")
_OF_AN_INSTALLATION = ("-U", "--upgrade", "-q", "--quiet", "--user", "--no-cache-dir")
"""Options that are ignored.

They appear when someone pastes a `pip install` command, and do not affect which versions are
chosen.
"""
_PIP_INSTALL = re.compile(r"[!%]?(python3? -m |uv )?pip3? install\s+")
_CONDA_BUILD = re.compile(r"file:.*(/(croots?|conda-bld|build_artifacts)/|_\d{10,}/work\b)")
"""Matches the folder in which conda built a package.

`pip freeze` prints that instead of a version.
"""
_CONDA_LIST = re.compile(r"@EXPLICIT|[\w.-]+=[\w.!+*]+(=\S+)?|[\w.-]+\s+\d\S*(\s+\w\S*){0,2}")
_ADDRESS = re.compile(
    r"(?:(?P<name>[\w.-]+(?:\[.*?\])?)\s*@\s*)?(?P<where>.+?)(?P<extras>\[[\w,. -]*\])?"
    r"(?P<marker>\s*;\s*[(\w].*['\"].*)?"
)


@dataclass(frozen=True)
class Line:
    text: str
    """The line as it is passed to uv."""
    requirement: Requirement | None = None
    """The package that the line asks for, or None if the line is an option."""
    indexes: tuple[str, ...] = ()
    """The options on the same line that say which index the package comes from."""
    is_constraint: bool = False


@dataclass
class Requirements:
    folder: Path
    """The folder of the event or the task, at which the paths of wheels start."""
    key: str
    """What an error calls the setting."""
    text: str = ""
    """The requirements as they are written, without the files that they include."""
    lines: list[Line] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    """The requirements files that were read, the outermost first."""
    _is_a_file: bool = False
    _read: set[tuple[Path, bool]] = field(default_factory=set)

    @classmethod
    def read(
        cls, packages: Path | tuple[str, ...], folder: Path, key: str = "seats.packages"
    ) -> "Requirements":
        found = cls(folder.absolute(), key)
        if isinstance(packages, Path):
            found.text, found._is_a_file = found._add_file(packages, is_constraint=False), True
        else:
            found.text = "\n".join(packages)
            found._add_text(found.text, None, is_constraint=False)
        return found

    @property
    def names(self) -> set[str]:
        """The packages that are asked for by name."""
        wanted = (line.requirement for line in self.lines if not line.is_constraint)
        return {canonicalize_name(each.name) for each in wanted if each}

    def digest(self, start: str) -> str:
        """A digest of `start`, the requirements, and the files that they name or include.

        It is stored in the lock file. So if the way it is computed changes, the packages of
        existing events are resolved again, which needs the package index.
        """
        digest = hashlib.sha256("\n".join([start, *self.text.splitlines()]).encode())
        named = [self.folder / word for word in self.text.split()]
        included = [file for file in self.files[self._is_a_file :] if file not in named]
        for file in (*named, *included):
            with suppress(OSError, ValueError):
                digest.update(checksum(file).encode())
        return digest.hexdigest()

    def _add_file(self, file: Path, *, is_constraint: bool) -> str:
        """Add a file's lines and return its text, unless the file has been added already."""
        if (key := (file.resolve(), is_constraint)) in self._read:
            return ""
        self._read.add(key)
        with file_errors(f"{self.key}: cannot read {file}"):
            data = file.read_bytes()
        self.files.append(file)
        # PowerShell writes `pip freeze > FILE` in UTF-16.
        text = data.decode(json.detect_encoding(data), "replace")
        self._add_text(text, file, is_constraint=is_constraint)
        return text

    def _add_text(self, text: str, file: Path | None, *, is_constraint: bool) -> None:
        for number, line in _logical_lines(text):
            try:
                self._add_line(line, file.parent if file else self.folder, is_constraint)
            except ValueError as error:
                place = f"{file}, line {number}: " if file else ""
                # Leave any login in a URL out of the message.
                shown = re.sub(r"(?<=://)[^/\s]+@", "", line)[:200]
                raise BadInput(f"{self.key}: {place}'{shown}': {error}") from None

    def _add_line(self, line: str, beside: Path, is_constraint: bool) -> None:
        if _CONDA_LIST.fullmatch(line):
            raise ValueError(
                "this is a line of `conda list` or `pip list`. Write NAME==VERSION, as "
                "`pip list --format=freeze` does"
            )
        words, *rest = _OPTION.split(_PIP_INSTALL.sub("", line))
        indexes, hashes = [], ""
        for flag, given in zip(rest[::2], rest[1::2], strict=True):
            option, value = _LONG.get(flag, flag), given.strip("'\"")
            if option in _OF_AN_INSTALLATION:
                words = f"{words} {given}".strip()
            elif option == "--editable":
                raise ValueError(f"only wheels will do. {BUILD_A_WHEEL}")
            elif option in ("--requirement", "--constraint") and "://" not in value:
                nested = beside / os.path.expandvars(value).replace("\\", "/")
                self._add_file(nested, is_constraint=is_constraint or option == "--constraint")
            elif option == "--hash":
                hashes += f" --hash={value}"
            elif option in _INDEXES:
                is_local = option == "--find-links" and (beside / value).exists()
                indexes.append(f"{option} {(beside / value).as_uri() if is_local else value}")
            elif words:
                raise ValueError(f"{option} cannot be given for one package. Remove it")
            else:
                self.lines.append(Line(f"{option} {given}".strip()))
        if not words:
            self.lines += map(Line, indexes)
            return
        # Beside a package, an index is that package's. The others must still find theirs.
        own = tuple(each.replace("--index-url", "--extra-index-url", 1) for each in indexes)
        for each in self._requirements(words, beside):
            self.lines.append(Line(f"{each}{hashes}", each, own, is_constraint))

    def _requirements(self, text: str, beside: Path) -> list[Requirement]:
        if text == "pkg-resources==0.0.0" or text == "pkg_resources==0.0.0":
            return []  # Debian's pip lists it, and no index has it.
        if re.match(r"[^;]*([/\\]|\.whl\b)|\.", text):
            return [self._at_an_address(text, beside)]
        try:
            return [Requirement(text)]
        except InvalidRequirement:
            pass
        try:  # Several, as after `pip install`.
            return [Requirement(word) for word in shlex.split(text)]
        except ValueError:
            raise ValueError("cannot parse it. Write it like timm, or like nltk>=3") from None

    def _at_an_address(self, text: str, beside: Path) -> Requirement:
        parts = _ADDRESS.fullmatch(text)
        assert parts  # The pattern matches any text.
        name, where, marker = parts["name"], parts["where"].strip("'\""), parts["marker"] or ""
        if name and _CONDA_BUILD.match(where):
            return Requirement(f"{name}{marker}")
        is_remote = "://" in where and not where.startswith("file:")
        path = unquote(urlsplit(where).path) if "://" in where else where.replace("\\", "/")
        try:
            project = parse_wheel_filename(path.rpartition("/")[2])[0]
        except InvalidWheelFilename:
            raise ValueError(f"this is not a wheel. {BUILD_A_WHEEL}") from None
        if not is_remote:
            local = url2pathname(urlsplit(where).path) if where.startswith("file:") else path
            places = (start / os.path.expandvars(local) for start in (self.folder, beside))
            if not (file := next((each for each in places if each.is_file()), None)):
                start = "the event folder" if self.key == "seats.packages" else "the task's folder"
                raise ValueError(f"there is no such file. Give its path from {start}")
            where = file.resolve().as_uri()
        return Requirement(f"{name or project}{parts['extras'] or ''} @ {where} {marker.strip()}")


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, each with its number, joined up and without comments."""
    parts: list[str] = []
    for number, written in enumerate([*text.splitlines(), ""], 1):
        line = re.sub(r"(^|\s)#.*", "", written).strip()
        parts.append(line.removesuffix("\\").strip())
        if not line.endswith("\\"):
            if whole := " ".join(parts).strip():
                yield number - len(parts) + 1, whole
            parts = []
