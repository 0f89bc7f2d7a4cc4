"""The marshal's source, as a ConfigMap that mounts as a package. So no image has to be built."""

import hashlib
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable

from pulumi_kubernetes.core import v1 as core

CONFIG_MAP = "marshal"


def _sources(folder: Traversable, path: str) -> Iterator[tuple[str, str]]:
    for entry in sorted(folder.iterdir(), key=lambda each: each.name):
        if entry.is_dir():
            yield from _sources(entry, f"{path}/{entry.name}")
        elif entry.name.endswith((".css", ".html", ".js", ".py")):
            yield f"{path}/{entry.name}", entry.read_text("utf-8")


_BY_PATH = dict(_sources(files("olympiad.marshal"), "olympiad/marshal"))
FILES = {path.replace("/", "."): text for path, text in _BY_PATH.items()}
REVISION = hashlib.sha256(repr(FILES).encode()).hexdigest()[:8]
VOLUME = core.ConfigMapVolumeSourceArgs(
    name=CONFIG_MAP,
    items=[
        core.KeyToPathArgs(key=key, path=path) for key, path in zip(FILES, _BY_PATH, strict=True)
    ],
)
