"""The marshal's source and Tornado's, as ConfigMaps that its pods mount, so no image is built."""

import base64
import hashlib
import io
import zipfile
from collections.abc import Iterator
from importlib.resources import files
from importlib.resources.abc import Traversable

from pulumi_kubernetes.core import v1 as core

CONFIG_MAP, TORNADO_CONFIG_MAP = "marshal", "tornado"
TORNADO_ZIP = "tornado.zip"


def _sources(folder: Traversable, path: str) -> Iterator[tuple[str, str]]:
    for entry in sorted(folder.iterdir(), key=lambda each: each.name):
        if entry.is_dir() and entry.name != "test":
            yield from _sources(entry, f"{path}/{entry.name}")
        elif entry.name.endswith((".css", ".html", ".js", ".json", ".py")):
            yield f"{path}/{entry.name}", entry.read_text("utf-8")


def _zipped(sources: dict[str, str]) -> str:
    """A zip of the sources, in base64. The files themselves would not fit a ConfigMap."""
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as whole:
        for path, text in sources.items():
            whole.writestr(zipfile.ZipInfo(path), text, zipfile.ZIP_DEFLATED)
    return base64.b64encode(archive.getvalue()).decode()


_TORNADO = dict(_sources(files("tornado"), "tornado"))
TORNADO_FILES = {TORNADO_ZIP: _zipped(_TORNADO)}
_BY_PATH = dict(_sources(files("olympiad.marshal"), "olympiad/marshal"))
FILES = {path.replace("/", "."): text for path, text in _BY_PATH.items()}
REVISION = hashlib.sha256(repr((FILES, _TORNADO)).encode()).hexdigest()[:8]
VOLUME = core.ConfigMapVolumeSourceArgs(
    name=CONFIG_MAP,
    items=[
        core.KeyToPathArgs(key=key, path=path) for key, path in zip(FILES, _BY_PATH, strict=True)
    ],
)
