"""An image from a registry, as an OCI archive that containerd imports."""

import hashlib
import json
import re
import shutil
import tarfile
from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import httpx2

from olympiad.bundle.download import Downloader
from olympiad.errors import OlympiadError

_MANIFESTS = (
    "application/vnd.oci.image.index.v1+json",
    "application/vnd.oci.image.manifest.v1+json",
    "application/vnd.docker.distribution.manifest.list.v2+json",
    "application/vnd.docker.distribution.manifest.v2+json",
)


@dataclass(frozen=True)
class Reference:
    registry: str
    repository: str
    version: str
    """A tag or a digest."""

    @classmethod
    def parse(cls, image: str) -> "Reference":
        """By Docker's rules, as the kubelet does."""
        name, _, digest = image.partition("@")
        registry, slash, rest = name.partition("/")
        if not slash or not (re.search("[.:]", registry) or registry == "localhost"):
            registry, rest = "docker.io", name
        repository, _, tag = rest.partition(":")
        if registry == "docker.io" and "/" not in repository:
            repository = f"library/{repository}"
        return cls(registry, repository, digest or tag or "latest")

    def __str__(self) -> str:
        return (
            f"{self.registry}/{self.repository}{'@' if ':' in self.version else ':'}{self.version}"
        )


def pull(
    downloader: Downloader, image: str, archive: Path, mirrors: Mapping[str, Sequence[str]]
) -> None:
    wanted = Reference.parse(image)
    origin = "registry-1.docker.io" if wanted.registry == "docker.io" else wanted.registry
    layout = archive.with_suffix(".layout")  # Kept if this is cut off, to carry on from.
    failures = []
    for endpoint in (*mirrors.get(wanted.registry, mirrors.get("*", ())), f"https://{origin}"):
        try:
            _Repository(downloader, endpoint, wanted, layout / "blobs/sha256").save(layout)
            break
        except httpx2.HTTPError as error:
            failures.append(
                f"{endpoint}: {str(error).splitlines()[0] if str(error) else 'no answer'}"
            )
    else:
        raise OlympiadError("; ".join(failures))
    with tarfile.open(draft := archive.with_suffix(".part"), "w") as tar:
        for part in sorted(layout.iterdir()):
            tar.add(part, part.name)
    draft.replace(archive)
    shutil.rmtree(layout)


class _Repository:
    def __init__(
        self, downloader: Downloader, endpoint: str, image: Reference, blobs: Path
    ) -> None:
        self._downloader, self._image, self._blobs = downloader, image, blobs
        self._url = f"{endpoint.removesuffix('/v2')}/v2/{image.repository}"
        self._auth = _AnonymousToken()

    def save(self, layout: Path) -> None:
        top, manifest = self._manifest(self._image.version)
        if "manifests" in manifest:
            ours = [each for each in manifest["manifests"] if _is_for_the_hosts(each)]
            if not ours:
                raise OlympiadError("it has no build for linux/amd64")
            one, manifest = self._manifest(ours[0]["digest"])
            top = top if ":" in self._image.version else one  # A digest must stay what it was.
        for blob in (manifest["config"], *manifest["layers"]):
            if not (path := self._place(blob["digest"])).exists():
                url, label = f"{self._url}/blobs/{blob['digest']}", self._image.repository
                self._downloader.save(url, path, path.name, label, self._auth)
        named = top | {"annotations": {"io.containerd.image.name": str(self._image)}}
        (layout / "index.json").write_text(json.dumps({"schemaVersion": 2, "manifests": [named]}))
        (layout / "oci-layout").write_text(json.dumps({"imageLayoutVersion": "1.0.0"}))

    def _manifest(self, version: str) -> tuple[dict[str, Any], Any]:
        """Its descriptor and its contents."""
        response = self._downloader.http.get(
            f"{self._url}/manifests/{version}",
            headers={"Accept": ", ".join(_MANIFESTS)},
            auth=self._auth,
        ).raise_for_status()
        kind = response.headers.get("Content-Type", "").partition(";")[0]
        digest = f"sha256:{hashlib.sha256(response.content).hexdigest()}"
        if kind not in _MANIFESTS or (":" in version and version != digest):
            raise OlympiadError(f"{response.url} is not the manifest that was asked for")
        self._blobs.mkdir(parents=True, exist_ok=True)
        size = self._place(digest).write_bytes(response.content)
        return {"mediaType": kind, "digest": digest, "size": size}, response.json()

    def _place(self, digest: str) -> Path:
        if not re.fullmatch("sha256:[0-9a-f]{64}", digest):
            raise OlympiadError(f"the registry names a layer {digest!r}, which is no SHA-256")
        return self._blobs / digest.removeprefix("sha256:")


def _is_for_the_hosts(descriptor: Mapping[str, Any]) -> bool:
    platform = descriptor.get("platform", {})
    return (platform.get("os"), platform.get("architecture")) == ("linux", "amd64")


class _AnonymousToken(httpx2.Auth):
    """Public registries want one too, and say where to get it."""

    def auth_flow(
        self, request: httpx2.Request
    ) -> Generator[httpx2.Request, httpx2.Response, None]:
        response = yield request
        asked = dict(re.findall(r'(\w+)="([^"]*)"', response.headers.get("WWW-Authenticate", "")))
        if response.status_code == httpx2.codes.UNAUTHORIZED and "://" in asked.get("realm", ""):
            granted = yield httpx2.Request("GET", asked.pop("realm"), params=asked)
            granted.read()
            tokens = granted.raise_for_status().json()
            request.headers["Authorization"] = (
                f"Bearer {tokens.get('token') or tokens['access_token']}"
            )
            yield request
