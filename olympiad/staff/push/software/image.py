"""Finding out which Python and which packages the seats' image has.

The answer comes from a pod that runs the image, or from the image's archive in the bundle.
"""

import json
import re
import tarfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from email import message_from_string
from pathlib import Path
from posixpath import dirname, normpath
from typing import IO, Any

from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from olympiad.cluster.kube import Access
from olympiad.errors import OlympiadError
from olympiad.marshal.hall.model.kube_objects import OWN_PODS, is_ready
from olympiad.names import APP_LABEL, IMAGE_KEEPER, SYSTEM_NAMESPACE
from olympiad.staff.push.software.lock import ImageContents, Installed

_ASK = """
import json, sys
from importlib.metadata import distributions
texts = (each.read_text("METADATA") or each.read_text("PKG-INFO") for each in distributions())
print(json.dumps(["%d.%d" % sys.version_info[:2], [t.split("\\n\\n")[0] for t in texts if t]]))
"""
_METADATA = re.compile(
    r"(?P<prefix>.*)/lib/python(?P<python>3\.\d+)/(site|dist)-packages/"
    r"[^/]+\.(dist-info/METADATA|egg-info/PKG-INFO)"
)


async def in_the_hall(access: Access, image: str) -> ImageContents:
    pods = (await access.read(f"{OWN_PODS}?labelSelector={APP_LABEL}={IMAGE_KEEPER}"))["items"]
    for pod in pods:
        if is_ready(pod) and pod["spec"]["containers"][0]["image"] == image:
            name, ask = pod["metadata"]["name"], ["python", "-I", "-c", _ASK]
            async with access.client() as client:
                done = await client.exec(
                    name, namespace=SYSTEM_NAMESPACE, command=ask, stdout=True, stderr=True
                )
            if done.exit_code:
                raise OlympiadError(f"{image} cannot list its packages: {done.stderr!s}")
            return _contents(image, *json.loads(done.stdout or ""))
    raise OlympiadError(
        f"packages are chosen to fit {image}, which no worker runs yet; run `olympiad up`"
    )


def in_an_archive(archive: Path, image: str) -> ImageContents:
    """Read from an image's archive the packages of the first Python on the image's PATH."""
    found: dict[str, tuple[re.Match[str], str]] = {}
    with tarfile.open(archive) as whole:
        manifest = _manifest(whole, json.load(_member(whole, "index.json")))
        config = json.load(_blob(whole, manifest["config"]))["config"]
        for layer in manifest["layers"]:
            added, removed = _layer(_blob(whole, layer))
            found = {p: each for p, each in found.items() if not f"{p}/".startswith(removed)}
            found |= added
    path = dict(each.split("=", 1) for each in config.get("Env", ())).get("PATH", "")
    for prefix in map(dirname, path.split(":")):
        if own := [(at["python"], text) for at, text in found.values() if at["prefix"] == prefix]:
            return _contents(image, own[0][0], (text for _, text in own))
    raise OlympiadError(f"no Python with packages is on the PATH of {image}")


def _layer(blob: IO[bytes]) -> tuple[dict[str, tuple[re.Match[str], str]], tuple[str, ...]]:
    """The packages' metadata in a layer, and the folders of earlier layers that it removes."""
    added, removed = {}, []
    with tarfile.open(fileobj=blob, mode="r|*") as layer:
        for member in layer:
            folder, _, name = (path := normpath(f"/{member.name}")).rpartition("/")
            if name.startswith(".wh."):
                removed.append(f"{folder}/" if name == ".wh..wh..opq" else f"{folder}/{name[4:]}/")
            elif (at := _METADATA.fullmatch(path)) and (member.isfile() or member.islnk()):
                added[path] = at, _text(layer, member, path)
    return added, tuple(removed)


def _text(layer: tarfile.TarFile, member: tarfile.TarInfo, path: str) -> str:
    """Read a package's metadata from a layer.

    If the file is a hard link, the stream has already passed its content. The package's name and
    version are then taken from the folder's name.
    """
    if member.isfile() and (file := layer.extractfile(member)):
        return file.read().decode(errors="replace")
    name, version, *_ = (*path.split("/")[-2].rpartition(".")[0].split("-"), "")
    return f"Name: {name}\nVersion: {version}\n"


def _manifest(archive: tarfile.TarFile, listing: Any) -> Any:
    while "layers" not in listing:
        for_us = (
            each
            for each in listing["manifests"]
            if each.get("platform", {}).get("architecture", "amd64") == "amd64"
        )
        listing = json.load(_blob(archive, next(for_us)))
    return listing


def _blob(archive: tarfile.TarFile, descriptor: Any) -> IO[bytes]:
    return _member(archive, "blobs/" + descriptor["digest"].replace(":", "/"))


def _member(archive: tarfile.TarFile, name: str) -> IO[bytes]:
    if not (file := archive.extractfile(name)):
        raise OlympiadError(f"{archive.name!s} is damaged")
    return file


def _contents(image: str, python: str, metadata: Iterable[str]) -> ImageContents:
    packages = dict(reversed([*installed(metadata)]))  # Of two, Python finds the first.
    return ImageContents(name=image, python=python, packages=dict(sorted(packages.items())))


def installed(metadata: Iterable[str]) -> Iterator[tuple[str, Installed]]:
    """The packages that these METADATA files describe, with their names."""
    for fields in map(message_from_string, metadata):
        with suppress(InvalidVersion):
            yield (
                canonicalize_name(fields.get("Name", "")),
                Installed(
                    version=str(Version(fields.get("Version", ""))),
                    extras=fields.get_all("Provides-Extra", []),
                    requires=[r for r in fields.get_all("Requires-Dist", []) if "extra ==" in r],
                    needs=[r for r in fields.get_all("Requires-Dist", []) if "extra ==" not in r],
                ),
            )
