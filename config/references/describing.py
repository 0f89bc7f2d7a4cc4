"""What a manual's name and its own files say about it: where it starts, and what it describes."""

import re
from collections.abc import Collection, Mapping

from packaging.utils import canonicalize_name

from olympiad.config.tasks.local_files import LocalFile, opened, reading
from olympiad.errors import BadInput
from olympiad.marshal.references.model.catalogue import Reference
from olympiad.marshal.tasks.model.pushed import folder_of

_OF_A_DOWNLOAD = re.compile(r"(?i)[-_ ](docs?|html)(?![a-z])")
"""The words in a name like `python-3.13-docs-html` that tell a reader nothing."""
_VERSION = re.compile(r"[0-9]+\.[0-9]+")
_PACKAGES = {"pytorch": "torch", "sklearn": "scikit-learn"}


def describe(name: str, place: str, files: Mapping[str, LocalFile]) -> Reference:
    """`files` are by their paths within the manual, and `place` is what messages call it."""
    start, title = _first_page(place, files), _OF_A_DOWNLOAD.sub("", name) or name
    top = f"{folder_of(start)}/".lstrip("/")
    # Sphinx begins its inventory with the project and version in plain text.
    inventory = _beginning(files.get(f"{top}objects.inv"))
    options = _beginning(files.get(f"{top}_static/documentation_options.js"))
    stated = _found(r"# Version: (.*)", inventory), _found(r"VERSION: (.*)", options), name
    version = next((it[0] for it in map(_VERSION.search, stated) if it), "")
    project = _found(r"# Project: (.*)", inventory) or _VERSION.split(title)[0]
    package: str = canonicalize_name(project.strip("-_ "))
    if version and not _VERSION.search(title):
        title += f" {version}"
    return Reference(name, title, start, _PACKAGES.get(package, package), version)


def _first_page(place: str, paths: Collection[str]) -> str:
    """The index.html that is nearest to the top, or else the only page or PDF that is."""
    for pattern in (r"(.*/)?index\.html?", r"(?i).*\.(html?|pdf)"):
        if pages := sorted(filter(re.compile(pattern).fullmatch, paths)):
            depth = min(page.count("/") for page in pages)
            first, *others = (page for page in pages if page.count("/") == depth)
            if not others:
                return first
            raise BadInput(
                f"{place} has no single first page: it could be {first!r} or {others[0]!r}. Put "
                "an index.html at its top, or give each manual a folder of its own"
            )
    raise BadInput(f"{place} has no index.html, and no other page or PDF to open")


def _beginning(file: LocalFile | None) -> str:
    if not file:
        return ""
    with reading(), opened(file) as content:
        return content.read(1000).decode(errors="replace")


def _found(pattern: str, text: str) -> str:
    return match[1] if (match := re.search(pattern, text)) else ""
