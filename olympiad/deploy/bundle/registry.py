"""An image from a registry, as an OCI archive that containerd imports. crane does the fetching."""

import hashlib
import json
import os
import shutil
import subprocess
import tarfile
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from olympiad.atomic_write import replacing
from olympiad.config.stack.values.images import Reference
from olympiad.deploy.downloads.download import Downloader
from olympiad.deploy.downloads.tools import tool
from olympiad.errors import OlympiadError
from olympiad.prose import printable

_INDEX = "application/vnd.oci.image.index.v1+json"


def pull(
    downloader: Downloader,
    image: str,
    archive: Path,
    mirrors: Mapping[str, Sequence[str]],
    login: str | None = None,
) -> None:
    """Fetch an image into an archive.

    `login` is a Docker config. Without one, crane uses that of `docker login`, if any.
    """
    wanted, progress = Reference.parse(image), downloader.progress
    # This folder survives an interruption, so finished layers are not fetched again.
    layout = archive.with_suffix(".layout")
    (blobs := layout / "blobs/sha256").mkdir(parents=True, exist_ok=True)
    task, failures = progress.add_task(wanted.repository, total=None), []
    try:
        for endpoint in (*mirrors.get(wanted.registry, mirrors.get("*", ())), None):
            crane = _Crane.at(endpoint, wanted, login)
            try:
                crane.save(layout, lambda: progress.update(task, completed=_size(blobs)))
                break
            except OlympiadError as error:
                failures.append(f"{crane.image.registry}: {error}")
        else:
            raise OlympiadError("; ".join(failures))
        top = _top_manifest(crane, layout)
    finally:
        progress.remove_task(task)

    named = top | {"annotations": {"io.containerd.image.name": str(wanted.tagged)}}
    (layout / "index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": [named]}))
    with replacing(archive) as draft, tarfile.open(draft, "w") as tar:
        for part in (layout / "index.json", layout / "oci-layout", *sorted(blobs.glob("?" * 64))):
            tar.add(part, part.relative_to(layout))
    shutil.rmtree(layout)


@dataclass(frozen=True)
class _Crane:
    """The program crane, set up for one image at one registry's address."""

    image: Reference
    options: tuple[str, ...]
    login: str | None = field(repr=False)

    @classmethod
    def at(cls, mirror: str | None, image: Reference, login: str | None) -> "_Crane":
        if not mirror:
            return cls(image, (), login)
        address = urlsplit(mirror)
        options = ("--insecure",) if address.scheme == "http" else ()
        return cls(replace(image, registry=address.netloc), options, login)

    def save(self, layout: Path, meanwhile: Callable[[], None]) -> None:
        how = ("--format=oci", "--platform=linux/amd64")
        self.run("pull", *how, str(self.image), str(layout), meanwhile=meanwhile)

    def run(self, *arguments: str, meanwhile: Callable[[], None] = lambda: None) -> bytes:
        """Run crane, and return what it printed. `meanwhile` is called every half second."""
        with TemporaryDirectory() as private:
            Path(private, "config.json").write_text(self.login or "{}")
            with subprocess.Popen(
                [tool("crane"), *self.options, *arguments],
                env=os.environ | ({"DOCKER_CONFIG": private} if self.login else {}),
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            ) as crane:
                while True:
                    try:
                        printed, said = crane.communicate(timeout=0.5)
                        break
                    except subprocess.TimeoutExpired:
                        meanwhile()
        if crane.returncode:
            raise OlympiadError(printable(said.decode(errors="replace").rpartition("Error: ")[2]))
        return printed


def _top_manifest(crane: _Crane, layout: Path) -> dict[str, Any]:
    """The descriptor of the image's top manifest. An image that was named by the digest of an index
    must keep that digest.
    """
    pulled: dict[str, Any] = json.loads((layout / "index.json").read_bytes())["manifests"][-1]
    if not crane.image.version.startswith("sha256:") or pulled["digest"] == crane.image.version:
        return pulled
    index = crane.run("manifest", str(crane.image))
    (layout / "blobs/sha256" / hashlib.sha256(index).hexdigest()).write_bytes(index)
    kind = json.loads(index).get("mediaType", _INDEX)
    return {"mediaType": kind, "digest": crane.image.version, "size": len(index)}


def _size(folder: Path) -> int:
    """The bytes fetched so far. crane renames each file when it is whole."""
    total = 0
    for file in folder.iterdir():
        with suppress(FileNotFoundError):
            total += file.stat().st_size
    return total
