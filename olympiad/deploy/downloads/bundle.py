"""What a bundle holds, and where. Its one index is a SHA256SUMS file that `sha256sum -c` reads."""

import hashlib
import platform
import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from olympiad.atomic_write import write_atomically
from olympiad.config.plan.charts import Chart, charts_of
from olympiad.config.stack.event import Event
from olympiad.config.stack.values.images import Reference
from olympiad.errors import BadInput

RKE2_PROGRAM = "rke2.linux-amd64.tar.gz"
RKE2_IMAGES = "rke2-images.linux-amd64.tar.zst"
_IMPORTS = "/var/lib/rancher/rke2/agent/images"


def rke2_entry(event: Event, name: str) -> str:
    return f"rke2/{event.versions.rke2}/{name}"


def chart_entry(chart: Chart) -> str:
    return f"charts/{chart.name}-{chart.version}.tgz"


def image_list_entry(chart: Chart) -> str:
    """The file that names the images which a chart runs, one on each line."""
    return f"charts/{chart.name}-{chart.version}.images"


def image_entry(image: str) -> str:
    """The image's archive. One that is named by digest has the name of its tag in the archive."""
    name = str(Reference.parse(image).tagged) if "@" in image else image
    return f"images/{re.sub(r'[/:]', '_', name)}.tar"


def plugin_entries() -> dict[str, str]:
    """The providers' files for this kind of machine, by the name and version that Pulumi knows."""
    processor = "arm64" if platform.machine().lower() in ("aarch64", "arm64") else "amd64"
    system = f"{platform.system().lower()}-{processor}"
    releases = {name: f"v{version(f'pulumi-{name}')}" for name in ("command", "kubernetes")}
    return {
        f"{name} {release}": f"plugins/pulumi-resource-{name}-{release}-{system}.tar.gz"
        for name, release in releases.items()
    }


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@dataclass(frozen=True)
class File:
    path: Path
    sha256: str


@dataclass(frozen=True)
class Bundle:
    folder: Path

    def sums(self) -> dict[str, str]:
        index = self.folder / "SHA256SUMS"
        text = index.read_text("utf-8", "replace") if index.exists() else ""
        return {entry: sha256 for sha256, entry in re.findall(r"([0-9a-f]{64})  (.*\S)", text)}

    def enter(self, entry: str, sha256: str) -> None:
        sums = sorted((self.sums() | {entry: sha256}).items())
        text = "".join(f"{sha256}  {entry}\n" for entry, sha256 in sums)
        write_atomically(self.folder / "SHA256SUMS", text.encode())

    def file(self, entry: str) -> File:
        path, sha256 = self.folder / entry, self.sums().get(entry)
        if not sha256 or not path.is_file():
            raise BadInput(f"{self.folder} lacks {entry}; run `olympiad bundle`")
        return File(path, sha256)

    def verified(self, entry: str) -> File:
        file = self.file(entry)
        if checksum(file.path) != file.sha256:
            raise BadInput(f"{file.path} is damaged; run `olympiad bundle`")
        return file

    def fault(self, entry: str) -> str | None:
        """Why an entry of the bundle cannot be used, or None if it is sound."""
        try:
            self.verified(entry)
        except BadInput as error:
            return str(error)
        return None

    def chart(self, chart: Chart) -> File:
        return self.verified(chart_entry(chart))

    def images(self, event: Event) -> list[str]:
        """Every image that the event needs, except RKE2's own. The bundle must already have the
        charts' lists of images.
        """
        lists = (self.verified(image_list_entry(each)).path for each in charts_of(event).values())
        named = (image for file in lists for image in file.read_text().split())
        return sorted(
            {event.seats.image, event.versions.marshal_image, *event.servers_images, *named}
        )

    def for_host(self, event: Event, host: str) -> Iterator[tuple[File, str]]:
        """The files that one host is sent, each with its path there. The host checks their hashes.

        Workers are sent only RKE2 and its images. They get the other images from the servers, and
        from each other.
        """
        yield (
            self.file(rke2_entry(event, RKE2_PROGRAM)),
            f"/var/lib/olympiad/{event.versions.rke2}/{RKE2_PROGRAM}",
        )
        images = self.images(event) if host in event.cluster.servers else []
        for entry in (rke2_entry(event, RKE2_IMAGES), *map(image_entry, images)):
            file = self.file(entry)
            yield file, f"{_IMPORTS}/{file.sha256[:12]}-{file.path.name}"
